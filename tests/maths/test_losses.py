import math

import numpy as np
import pytest

import lessonlib as ll

pytestmark = pytest.mark.filterwarnings("error")
CONSTANTS = [
    (ll.losses.squared(), 0.5, 1),
    (ll.losses.squared(-1, 2), 1 / 18, 9),
    (ll.losses.power(1.25), 0.2, 1),
    (ll.losses.power(5 / 3), 0.4, 1),
    (ll.losses.power(3, 0, 2), 1 / 12, 8),
    (ll.losses.absolute(0, 4), 0, 4),
    (ll.losses.log(0.1), 1, math.log(9)),
    (ll.losses.log(0.1).scaled(2), 0.5, math.log(81)),
    (ll.losses.squared().scaled(4), 0.125, 4),
    (ll.losses.with_constants(0.2, 3), 0.2, 3),
]


def is_exp_concave(loss, rate):
    u, y = np.linspace(loss.low, loss.high, 801), np.linspace(*loss.outcome_domain, 11)[:, None]
    return np.diff(np.exp(-rate * loss(y, u)), n=2).max() <= 1e-14


@pytest.mark.parametrize(("loss", "alpha", "B"), CONSTANTS, ids=repr)
def test_the_constants_hold_and_are_the_best(loss, alpha, B):
    assert (loss.alpha, loss.range) == pytest.approx((alpha, B))
    assert is_exp_concave(loss, loss.alpha)
    assert not is_exp_concave(loss, 1.02 * loss.alpha or 0.01)
    values = loss(np.linspace(*loss.outcome_domain, 11)[:, None], np.linspace(loss.low, loss.high, 11))
    assert np.ptp(values, axis=1).max() == pytest.approx(B)


def test_log_loss_of_a_certain_forecast():
    assert ll.losses.log()([1, 1, 0, 0], [1, 0, 1, 0]).tolist() == [0, math.inf, math.inf, 0]
    assert ll.losses.log().range == math.inf


@pytest.mark.parametrize("B", np.arange(0.05, 5, 0.35))
def test_the_rate_alpha_is_admissible_at_every_range(B):
    run = ll.aggregate(*ll.sequences.seven_in_ten(50), ll.losses.with_constants(0.2, B), rate=0.2)
    assert [guarantee.status for guarantee in run.guarantees] == [ll.Status.GUARANTEED] * 2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ll.losses.power(0.5), "not convex"),
        (lambda: ll.losses.squared(1, 1), "low < high"),
        (lambda: ll.losses.absolute(0, math.inf), "finite"),
        (lambda: ll.losses.log(0.5), "epsilon"),
        (lambda: ll.losses.with_constants(0.2, 5), "alpha·B < 1"),
        (lambda: ll.losses.squared().scaled(0), "positive"),
    ],
)
def test_an_impossible_loss_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
