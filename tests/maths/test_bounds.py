from math import inf, log, nan

import numpy as np
import pytest

from lessonlib import bounds

pytestmark = pytest.mark.filterwarnings("error")


def test_the_worked_examples():
    assert bounds.complexity([0.25, 0.05, 0.2]) == pytest.approx([1.38629, 2.99573, 1.60944], abs=5e-6)
    assert bounds.exp_concave(0.25, [0.2, 0.1]) == pytest.approx([6.93147, 13.86294], abs=5e-6)
    assert bounds.exp_concave([0.05, 0.2], 0.4) == pytest.approx([7.48933, 4.02359], abs=5e-6)
    rate = bounds.range_optimal_rate(0.25, 1000, 1)
    assert rate == pytest.approx(0.10531, abs=5e-6)
    assert bounds.bounded_range(0.25, rate, 1000, 1) == pytest.approx(26.328, abs=5e-4)


def test_the_optimal_rate_minimises_the_range_bound():
    rates = bounds.range_optimal_rate(0.1, 300, 2.5) * np.array([0.99, 1, 1.01])
    assert bounds.bounded_range(0.1, rates, 300, 2.5).argmin() == 1


def test_the_exp_concave_bound_wins_from_round_seventy():
    n = np.array([69, 70])
    tuned = bounds.bounded_range(0.25, bounds.range_optimal_rate(0.25, n, 1), n, 1)
    assert (bounds.exp_concave(0.25, 0.2) < tuned).tolist() == [False, True]


@pytest.mark.parametrize(
    ("mass", "B", "rate", "least"), [(1, 1, 0, 0), (0.5, 0, inf, 0), (1, 0, 0, 0), (0, 1, inf, inf)]
)
def test_degenerate_cases_give_their_limits(mass, B, rate, least):
    assert bounds.range_optimal_rate(mass, 100, B) == rate
    assert bounds.bounded_range(mass, rate, 100, B) == least


def test_admissible_forgives_only_rounding():
    assert bounds.admissible([0.1, 0.2, 0.2 + 1e-9], 1 - 1 / 1.25).tolist() == [True, True, False]
    assert not bounds.admissible(1e-300, 0)


def test_the_tracking_bounds():
    assert bounds.interval(4, 10, 0.5) == pytest.approx(2 * log(440))
    gamma = 0.02 * 3 / 4
    assert bounds.switching(4, 100, 2, 0.02, 1) == pytest.approx(log(4) + 2 * log(3 / gamma) - 97 * log(1 - gamma))
    assert bounds.switching(4, 100, [0, 1], 0, 1).tolist() == [log(4), inf]


@pytest.mark.parametrize(
    ("arguments", "name"),
    [((1.5, 1, 1, 1), "prior_mass"), ((0.5, -1, 1, 1), "rate"), ((0.5, 1, nan, 1), "n"), ((0.5, 1, 1, -1), "B")],
)
def test_a_bad_argument_is_named(arguments, name):
    with pytest.raises(ValueError, match=f"^{name} must"):
        bounds.bounded_range(*arguments)
