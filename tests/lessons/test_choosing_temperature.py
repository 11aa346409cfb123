"""Each number and claim in lesson 03, at the settings that its text gives."""

import numpy as np
import pytest
from pytest import approx

import lessonlib as ll
from lessonlib import Status
from lessonlib.lessons.choosing_temperature import (
    ALPHA,
    RANGE,
    RANGE_RATE,
    changing_leaders,
    halving,
    proof,
    stress_test,
    temperature,
    worked_example,
)
from sweeps import readings


def test_worked_example_reads_as_printed():
    assert readings(temperature)["C₁/λ"] == "6.93147"
    assert readings(temperature, rate=0.1)["C₁/λ"] == "13.8629"
    assert readings(temperature, mass=0.05)["C₁/λ"] == "14.9787"
    tuned = readings(temperature, rate=RANGE_RATE)
    assert (tuned["λ_range"], tuned["range bound"]) == ("0.10531", "26.328")
    assert ll.bounds.complexity(1 / 4) == approx(1.38629, abs=5e-6)


def test_the_lead_changes_hands_and_regret_is_mostly_negative():
    run = worked_example(ALPHA)
    assert run.weights[[250, 580, 999]].argmax(axis=1).tolist() == [1, 2, 0]
    assert run.losses.sum(axis=0).argmin() == 0
    assert np.mean(run.regret[:, 0] < 0) > 0.6


def test_smaller_temperature_is_sluggish_and_smaller_prior_takes_over_later():
    def takeover(run):
        return np.argmax(run.weights[:, 0] > 0.5)

    assert worked_example(0.1).weights[250, 1] < worked_example(0.2).weights[250, 1]
    assert takeover(worked_example(ALPHA, mass=0.05)) > takeover(worked_example(ALPHA))


def test_three_states():
    states = [temperature.picture(rate=rate).status for rate in (0.1, 0.2, 1, 2)]
    assert states == [Status.GUARANTEED, Status.GUARANTEED, Status.HELD, Status.EXCEEDED]


def test_a_large_temperature_lowers_this_regret_but_not_as_far_as_the_formula():
    assert readings(temperature)["final regret"] == "5.5754"
    assert [readings(temperature, rate=2)[name] for name in ("final regret", "C₁/λ")] == ["0.77621", "0.693147"]


@pytest.mark.parametrize("B", RANGE.stops)
def test_range_moves_the_weights_but_not_alpha(B):
    assert temperature.picture(B=B).status is Status.GUARANTEED
    assert temperature.picture(B=B, rate=0.25).status is not Status.GUARANTEED
    assert readings(temperature, B=B)["C₁/λ"] == "6.93147"
    assert np.allclose(worked_example(ALPHA, B=B).weights, worked_example(ALPHA).weights) == (B == 1)


@pytest.mark.parametrize("rate", [0.1, 0.2, 1, 2])
@pytest.mark.parametrize("t", [1, 700, 1000])
def test_steps_two_and_three_hold_at_every_temperature(t, rate):
    own, mix, potential, ceiling = proof.picture(t=t, rate=rate).numbers.values()
    assert mix == approx(potential)
    assert mix <= ceiling + 1e-9
    assert own <= mix or rate > ALPHA


def test_slack_in_the_proof():
    assert "step 3 is 7.6" in proof.picture(t=700).verdict
    assert worked_example(ALPHA).weights[700, 0] < 0.25
    assert "step 3 is 0.0387" in proof.picture(t=1000).verdict
    assert "holds in every round" in proof.picture(t=1000).verdict
    assert "first fails in round 3," in proof.picture(t=1000, rate=1).verdict
    for rate, overtakes in (1, False), (2, True):
        own, mix, *_ = proof.picture(t=1000, rate=rate).numbers.values()
        assert (own > mix) == overtakes


def test_the_proof_judges_only_the_rounds_played():
    assert proof.picture(t=1, rate=2).status is Status.HELD
    assert "regret to expert 2 passes" in proof.picture(t=700, rate=2).verdict
    assert "regret to expert 1 passes" in proof.picture(t=1000, rate=2).verdict


@pytest.mark.parametrize(("rate", "high"), [(0.3, 1), (0.2, 0.9)])
def test_suggested_edits_withdraw_the_guarantee(rate, high):
    run = ll.aggregate(*changing_leaders(), loss=ll.losses.power(5 / 4, 0, high), rate=rate)
    assert not run.guarantee("exp-concave").applies


@pytest.mark.parametrize(
    ("preset", "status", "bound", "regret", "words"),
    [
        ("Nearly tight", Status.GUARANTEED, "1.3863", "1.3803", "within"),
        ("Just above α", Status.EXCEEDED, "1.2603", "1.2611", "round 143"),
        ("Far exceeded", Status.EXCEEDED, "0.69315", "11.437", "round 39"),
        ("Lucky", Status.HELD, "0.69315", "−107.78", "yet"),
    ],
)
def test_stress_presets(preset, status, bound, regret, words):
    picture = stress_test.picture(**stress_test.presets[preset])
    assert (picture.status, picture.numbers["C₂/λ"], picture.numbers["final regret"]) == (status, bound, regret)
    assert words in picture.verdict


def test_luck_runs_out_and_swapping_grows_linearly():
    assert stress_test.picture(rate=1.8, experts="0 and 1").status is Status.HELD
    assert stress_test.picture(rate=1.9, experts="0 and 1").status is Status.EXCEEDED
    assert stress_test.picture(experts="swapping").status is Status.GUARANTEED
    assert readings(stress_test, experts="swapping")["final regret"] == "−14.113"
    regret = ll.aggregate(*ll.sequences.swapping(), loss=ll.losses.squared(), rate=1).regret[:, 1]
    assert regret[999] == approx(2 * regret[499])


def test_halving_doubles_the_bound_only():
    assert list(readings(halving, rate=0.2).values()) == ["6.93147", "211.24", "210.00", "1.24"]
    assert list(readings(halving, rate=0.1).values()) == ["13.8629", "211.71", "210.00", "1.71"]
