"""Each number and claim in lesson 01, at the settings that its text gives."""

from functools import cache
from math import comb, exp, log

import nbformat
import numpy as np
import pytest
from pytest import approx

import lessonlib as ll
from jupyterlab_harness import REPOSITORY
from lessonlib import Status
from lessonlib.lessons.exponential_weights import (
    GAME,
    LOWEST_EXPONENT,
    TUNED,
    adversary,
    by_hand,
    leader,
    rain_run,
    twenty_days,
    underflow,
)
from sweeps import readings

SQUARED = ll.losses.squared()


def ledger(**settings):
    """The table's rows without their labels: before, w, p, forecast, loss, after, regret."""
    return [row[1:] for row in by_hand.picture(**settings).table[1:]]


def test_the_first_two_rounds_by_hand():
    _, _, p, forecasts, losses, _, _ = ledger(t=1)
    assert p[:3] == ["0.3333"] * 3
    assert (forecasts, losses) == (["0.8", "0.2", "0.5", "0.5"], ["0.04", "0.64", "0.25", "0.25"])
    assert ledger()[1][:3] == ["0.3203", "0.1758", "0.2596"]
    assert readings(by_hand) == {"total weight Wₜ": "0.7556"}


@pytest.mark.parametrize("t", range(2, 21))
def test_each_round_starts_from_the_last_and_its_weights_are_shares(t):
    before, w, p, *_ = ledger(t=t)
    assert before == ledger(t=t - 1)[5]
    total = float(readings(by_hand, t=t)["total weight Wₜ"])
    assert np.array(w[:3], float) / total == approx(np.array(p[:3], float), rel=2e-3)


def test_the_radar_takes_over_in_round_14_at_every_positive_temperature():
    assert rain_run(1).losses.argmin(axis=1).tolist() == [0] * 5 + [1] * 15
    assert ledger(t=13)[5][:2] == ["2.73", "2.7"]
    for rate in by_hand.controls["rate"].stops[1:]:
        assert rain_run(rate).weights[1:].argmax(axis=1).tolist() == [0] * 12 + [1] * 7
    assert rain_run(0).weights == approx(1 / 3)
    assert rain_run(5).weights[[5, 19]].max(axis=1).min() > 0.99


def test_the_last_round():
    before, _, p, _, _, after, regret = ledger(t=20)
    assert (before[:2], after[1], after[3], regret[1]) == (["4.55", "2.9"], "2.94", "3.368", "0.4276")
    assert float(p[1]) / float(p[0]) == approx(5.2, abs=0.05)
    assert (rain_run(1).regret[[12, 19]] < 0).tolist() == [[True, True, True], [True, False, True]]


def ten_lines():
    cells = nbformat.read(REPOSITORY / "notebooks/01_exponential_weights.ipynb", as_version=4).cells
    return next(cell.source for cell in cells if cell.source.startswith("def exponential_weights")).splitlines()


def defined_by(lines):
    names = {"np": np}
    exec("\n".join(lines), names)
    return names["exponential_weights"]


def test_the_ten_lines_agree_with_the_library_even_where_exp_underflows():
    random, prior = np.random.default_rng(1), [0.1, 0.2, 0.3, 0.4]
    forecasts, outcomes = random.random((500, 4)), random.random(500)
    assert len(ten_lines()) == 10
    for rate in 0.5, 100:
        expected = ll.aggregate(forecasts, outcomes, SQUARED, rate, prior).predictions
        assert defined_by(ten_lines())(forecasts, outcomes, SQUARED, rate, prior) == approx(expected)


def test_looking_ahead_flatters_the_loss():
    lines, (forecasts, outcomes) = ten_lines(), twenty_days()
    peeking = defined_by([*lines[:4], *lines[7:9], *lines[4:7], lines[9]])
    assert SQUARED(outcomes, peeking(forecasts, outcomes, SQUARED, 1, [1 / 3] * 3)).sum() == approx(3.005, abs=5e-4)


def computed_weights(**settings):
    return np.column_stack([line.y for line in underflow.picture(**settings).panels[1].marks[:3]])


def test_underflow_and_its_cure():
    assert "From round 16" in underflow.picture().verdict
    assert computed_weights() == approx(rain_run(1).weights[:15])
    assert len(computed_weights(fee=55)) < 15
    for fee in underflow.controls["fee"].stops:
        assert computed_weights(fee=fee, code="shifted") == approx(rain_run(1).weights)
    assert exp(-745) > exp(-746) == 0
    assert round(-LOWEST_EXPONENT / 0.25, -2) == 3000


def attack(preset, **changes):
    return list(readings(adversary, **adversary.presets[preset] | changes).values())


def test_the_three_attacks():
    assert attack("Always rain") == ["1.647", "3.261", "50%"]
    assert attack("Alternate") == ["1.837", "3.261", "56%"]
    assert attack("A strong attack") == ["2.993", "3.261", "92%"]
    assert "next prediction is 0.622" in adversary.picture(outcomes=(1,)).verdict
    assert float(attack("Always rain", rate=0.45)[0]) > 1.647
    assert float(attack("Alternate", rate=0.55)[0]) > 1.837


@pytest.mark.parametrize("pair", [(1, 0), (0, 1)])
def test_the_order_of_the_attack_matters(pair):
    assert readings(adversary, outcomes=pair * 12 + (1,) * 6)["regret"] == "2.993"
    assert float(readings(adversary, outcomes=(1,) * 6 + pair * 12)["regret"]) < 2


def test_the_best_score_can_be_reached_from_the_rounds_already_played():
    outcomes = adversary.defaults["outcomes"] + (1, 0) * 10 + (1,) * 6
    assert readings(adversary, outcomes=outcomes)["regret"] == "2.993"


def most_regret(rate):
    """The largest final regret over all 2³⁰ sequences, by working back from the last round."""

    @cache
    def to_come(wet, dry):
        if wet + dry == GAME:
            return -min(wet, dry)
        u = 1 / (1 + exp(-rate * (wet - dry)))
        return max(1 - u + to_come(wet + 1, dry), u + to_come(wet, dry + 1))

    return to_come(0, 0)


def test_no_sequence_beats_the_strong_attack_or_crosses_the_bound():
    strong = ll.aggregate([[0, 1]] * GAME, adversary.presets["A strong attack"]["outcomes"], ll.losses.absolute(), 0.5)
    assert most_regret(0.5) == approx(strong.regret[-1].max())
    for rate in adversary.controls["rate"].stops:
        assert most_regret(rate) < log(2) / rate + rate * GAME / 8


@pytest.mark.parametrize("rate", [0.01, 0.5])
def test_the_two_costs_approach_the_two_terms(rate):
    assert np.sum(1 / (1 + np.exp(rate * np.arange(1000)))) == approx(log(2) / rate + 1 / 4, abs=0.011)
    assert 1 / (1 + exp(-rate)) - 1 / 2 == approx(rate / 4, rel=0.021)


def test_coin_tosses_force_regret_on_everyone():
    better = sum(comb(GAME, heads) * min(heads, GAME - heads) for heads in range(GAME + 1)) / 2**GAME
    assert (round(better, 2), round(GAME / 2 - better, 2)) == (12.83, 2.17)


@pytest.mark.parametrize(
    ("rate", "losses", "expected"),
    [
        (TUNED, "the trap", ["9.55", "18.62", "499.75"]),
        (20, "the trap", ["499.70", "2500.03", "499.75"]),
        (0.01, "the trap", ["1.50", "70.56", "499.75"]),
        (0.01, "a clear winner", ["69.56", "70.56", "0.50"]),
        (TUNED, "a clear winner", ["9.56", "18.62", "0.50"]),
    ],
)
def test_the_leader_against_exponential_weights(rate, losses, expected):
    picture = leader.picture(rate=rate, losses=losses)
    assert (list(picture.numbers.values()), picture.status) == (expected, Status.GUARANTEED)


def test_the_trap_is_as_tabulated():
    run = ll.follow_the_leader(ll.sequences.leader_trap())
    assert run.losses[:5].T.tolist() == [[0.5, 0, 1, 0, 1], [0, 1, 0, 1, 0]]
    assert run.forecaster_loss.tolist() == [0.25] + [1] * 999
    assert run.losses.sum(axis=0).tolist() == [499.5, 500]
    assert round(TUNED, 4) == 0.0745
