"""Each number and claim in lesson 08, at the settings that its text gives, and each theorem as the text states it."""

import numpy as np
import pytest
from pytest import approx

import lessonlib as ll
from lessonlib import Status
from lessonlib.lessons.unknown_constants import bayes, easy_or_hard, horizon, mixable, three_rules, trap
from sweeps import readings


def generated_losses(count=60):
    """Tables of losses with their range: smooth or all-or-nothing, with a better expert or none, in any units."""
    random = np.random.default_rng(0)
    for _ in range(count):
        n, M, B = random.integers(1, 120), random.integers(2, 7), 10 ** random.uniform(-2, 2)
        losses = random.random((n, M)) ** random.choice([1, 1, 3], M)
        yield B * (losses.round() if random.random() < 0.5 else losses), B
    yield ll.sequences.leader_trap(300), 1
    yield np.vstack([np.ones((5, 2)), ll.sequences.incremental_trap(300)]), 1


@pytest.mark.parametrize("guess", horizon.controls["guess"].stops)
def test_a_wrong_guess_multiplies_the_bound(guess):
    picture = horizon.picture(guess=guess)
    assert picture.status is Status.GUARANTEED
    assert picture.numbers["bound ÷ best bound"] == f"{(np.sqrt(1000 / guess) + np.sqrt(guess / 1000)) / 2:.3g}"


def test_horizon_reads_as_printed():
    assert list(readings(horizon, guess=1000).values())[1:] == ["18.62", "1", "17"]
    assert list(readings(horizon, guess=10).values())[2:] == ["5.05", "72.4"]
    assert {readings(horizon, guess=guess)["bound ÷ best bound"] for guess in (500, 2000)} == {"1.06"}


def test_the_incremental_trap():
    assert list(readings(trap).values()) == ["never", "4000.8", "82.95"]
    assert list(readings(trap, rule="reweigh the past").values()) == ["6002", "2.2", "82.95"]
    assert (trap.picture().status, trap.picture(rule="reweigh the past").status) == (Status.EXCEEDED, Status.GUARANTEED)
    assert readings(trap, turn=1000)["forgiven in round"] == "3911"
    totals = ll.sequences.incremental_trap(10_000, 0.1).cumsum(axis=0)
    assert np.argmax(totals[:, 0] < totals[:, 1]) + 1 == 2001


@pytest.mark.parametrize("early", [0.1, 0.3, 0.45])
def test_incremental_regret_is_linear(early):
    runs = [ll.decreasing_rate(ll.sequences.incremental_trap(n, early), incremental=True) for n in (10_000, 20_000)]
    assert runs[1].regret[-1, 0] == approx(2 * runs[0].regret[-1, 0], rel=0.02)


def test_the_lemma_and_the_bound_for_a_decreasing_rate():
    for losses, B in generated_losses():
        run, t, log_M = ll.decreasing_rate(losses, B=B), np.arange(1, len(losses) + 1), np.log(losses.shape[1])
        assert np.all(run.mix_loss.cumsum() <= losses.cumsum(axis=0).min(axis=1) + log_M / run.rates + 1e-9)
        assert np.all(run.regret.max(axis=1) <= B * np.sqrt(t * log_M))


def test_adahedge_meets_its_proved_and_its_stated_bounds():
    for losses, B in generated_losses():
        run, t, log_M = ll.adahedge(losses), np.arange(1, len(losses) + 1), np.log(losses.shape[1])
        twice_the_gap = 2 * np.cumsum(run.mean_loss - run.mix_loss)
        variance = np.sum(run.weights * (losses - run.mean_loss[:, None]) ** 2, axis=1).cumsum()
        assert np.all(run.regret.max(axis=1) <= twice_the_gap + 1e-9)
        assert np.all(twice_the_gap <= B * np.sqrt(t * log_M) + 2 * B)
        assert np.all(twice_the_gap <= 2 * np.sqrt(variance * log_M) + B * (4 / 3 * log_M + 2))


@pytest.mark.parametrize(
    ("data", "regrets"),
    [
        ("one clear best", ["2.77", "5.37", "1.67"]),
        ("all alike", ["19.08", "17.93", "20.25"]),
        ("leader trap", ["13.17", "12.89", "499.75"]),
    ],
)
def test_easy_and_hard_data(data, regrets):
    assert list(readings(easy_or_hard, data=data).values())[1:] == regrets


def test_adahedge_stops_cooling_only_on_easy_data():
    assert all("is 0.771," in easy_or_hard.picture(t=t).verdict for t in (80, 1000))
    assert "is 0.0527," in easy_or_hard.picture(data="leader trap").verdict
    adahedge, decreasing, _ = three_rules("leader trap")
    assert np.all(np.diff(adahedge.rates[1:]) < 0)
    assert adahedge.rates[100:] == approx(decreasing.rates[100:], rel=0.02)


def test_the_same_weights_with_two_predictions():
    assert list(readings(mixable).values()) == ["0.2449", "0.0137", "0.0137", "0.3466", "−14.09"]
    assert list(readings(mixable, rule="weighted average").values()) == ["0.2", "0.0336", "−0.0561", "0.3466", "56.77"]
    states = [mixable.picture(rate=rate).status for rate in (0.25, 2, 2.125, 3.375, 3.5)]
    assert states == [Status.GUARANTEED, Status.GUARANTEED, Status.HELD, Status.HELD, Status.EXCEEDED]
    assert list(readings(mixable, rate=4).values())[1:] == ["−0.00897", "−0.00897", "0.1733", "3.504"]


@pytest.mark.parametrize("rate", [0.1, 1, 2])
def test_each_step_of_the_proof_of_mixability(rate):
    random, y = np.random.default_rng(1), np.linspace(0, 1, 21)
    for forecasts, p in zip(random.random((100, 3)), random.dirichlet([1] * 3, 100), strict=True):
        u = ll.aggregating_algorithm([forecasts], [0], rate=rate, prior=p).predictions[0]
        slack = -np.log(np.exp(-rate * (y[:, None] - forecasts) ** 2) @ p) / rate - (y - u) ** 2
        q = p * np.exp(-rate * forecasts**2)
        assert np.exp(2 * rate * u) == approx(np.average(np.exp(2 * rate * forecasts), weights=q))
        assert np.all(np.diff(slack, 2) <= 1e-12)
        assert slack[0] == approx(slack[-1], abs=1e-12)
        assert slack[0] >= -1e-12


def test_the_guide_rescales_the_aggregating_algorithm():
    run = ll.aggregating_algorithm(*ll.sequences.wrong_domain(), low=0, high=3)
    assert (run.rate, run.guarantee("mixable").bound[-1, 0]) == approx((2 / 9, np.log(2) * 9 / 2))


@pytest.mark.parametrize("t", bayes.controls["t"].stops)
def test_the_weights_are_the_posterior_only_at_one(t):
    weight, posterior, regret, log_ratio = readings(bayes, t=t).values()
    assert (weight, regret) == (posterior, log_ratio)
    for rate, word in (0.9, "flatter"), (1, "equal"), (1.2, "sharper"):
        assert word in bayes.picture(t=t, rate=rate).verdict


def test_bayes_reads_as_printed():
    assert [readings(bayes, t=t)["regret to 0.7"] for t in (10, 40)] == ["1.086", "1.571"]
    assert ll.bounds.exp_concave(1 / 5, 1) == approx(1.609, abs=5e-4)
