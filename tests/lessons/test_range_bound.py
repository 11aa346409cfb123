"""Each number and claim in lesson 04, at the settings that its text gives."""

import numpy as np
import pytest
from pytest import approx

import lessonlib as ll
from lessonlib import Status
from lessonlib.lessons.choosing_temperature import changing_leaders
from lessonlib.lessons.range_bound import balance, crossover, hoeffding, tilt, units, worst_case
from sweeps import corners, readings, single_moves


def preset(explorer, name):
    return readings(explorer, **explorer.presets[name])


def test_the_two_terms_balance():
    assert list(readings(balance).values()) == ["13.164", "13.164", "26.328", "0.02633", "0.10531", "12.788"]
    bounds = {rate: float(readings(balance, rate=rate)["range bound"]) for rate in balance.controls["rate"].stops}
    assert min(bounds, key=bounds.get) == balance.defaults["rate"]


def test_the_run_on_losses_is_the_averaging_forecaster():
    run = ll.aggregate(*changing_leaders(), ll.losses.absolute().scaled(2), rate=0.2)
    assert float(readings(balance, rate=0.2, B=2)["final regret"]) == approx(run.regret[-1, 0], rel=1e-4)


def test_every_setting_is_guaranteed():
    settings = [*single_moves(balance), *corners(balance)]
    assert {balance.picture(**values).status for values in settings} == {Status.GUARANTEED}


def test_what_moves_the_best_temperature():
    jumpy, wide = readings(balance, rate=1), readings(balance, B=2)
    assert (jumpy["range bound"], jumpy["final regret"]) == ("126.39", "1.6594")
    assert (wide["λ_range"], float(wide["λnB²/8"])) == ("0.052655", approx(4 * 13.164, abs=0.002))
    assert readings(balance, mass=0.05)["λ_range"] == "0.15481"


@pytest.mark.parametrize(
    ("name", "terms", "minimiser"),
    [
        ("C₁ = 0", ("0", "13.164"), "none: λ → 0"),
        ("B = 0", ("13.164", "0"), "none: λ → ∞"),
        ("Both 0", ("0", "0"), "any λ"),
    ],
)
def test_degenerate_cases(name, terms, minimiser):
    shown = preset(balance, name)
    assert ((shown["C₁/λ"], shown["λnB²/8"]), shown["λ_range"], shown["final regret"]) == (terms, minimiser, "0")


def test_hoeffding_reads_as_printed():
    assert list(readings(hoeffding).values()) == ["0.65", "0.3052", "0.1033", "0.5163", "1.125"]
    assert list(preset(hoeffding, "Fair coin").values())[-2:] == ["0.1201", "0.125"]
    assert readings(hoeffding, s=0, masses=(0.5, 0, 0, 0, 0.5))["tilted variance ψ″(s)"] == "0.25"
    assert preset(hoeffding, "Rare zero")["tilted variance ψ″(s)"] == "0.2498"
    assert preset(hoeffding, "No spread")["ψ(s)"] == "0"


def test_the_second_derivative_is_the_tilted_variance_and_the_lemma_holds():
    random, s, step = np.random.default_rng(0), np.linspace(-8, 8, 33), 1e-3
    for masses in random.dirichlet([0.3] * 5, 200):
        _, variance, psi = tilt(masses, s)
        assert (tilt(masses, s + step)[2] - 2 * psi + tilt(masses, s - step)[2]) / step**2 == approx(variance, abs=1e-6)
        assert variance.max() <= 0.25
        assert np.all(psi <= s**2 / 8 + 1e-12)


def test_the_bound_is_nearly_tight():
    assert worst_case.defaults["rate"] == approx(0.074466, abs=5e-7)
    assert worst_case.picture().status is Status.GUARANTEED
    assert list(readings(worst_case).values()) == ["8.956", "9.308", "18.15", "18.62"]
    assert readings(worst_case, run_in=0)["final regret"] == "9.304"


def test_how_the_sequence_collects_each_term():
    short, long = (
        ll.aggregate(*ll.sequences.range_nearly_tight(1000, run_in), ll.losses.absolute(), worst_case.defaults["rate"])
        for run_in in (64, 400)
    )
    assert short.weights[:936] == approx(0.5, abs=0.02)
    assert short.weights[-1, 1] > 0.99
    assert long.regret[-1, 1] == approx(long.regret[750, 1], abs=0.001)


@pytest.mark.parametrize(
    ("name", "regret", "bound", "words"),
    [("B too small", "18.15", "11.64", "round 943"), ("Not convex", "35.22", "18.62", "not convex")],
)
def test_each_hypothesis_is_needed(name, regret, bound, words):
    picture = worst_case.picture(**worst_case.presets[name])
    assert (picture.numbers["final regret"], picture.numbers["range bound"]) == (regret, bound)
    assert picture.status is Status.EXCEEDED
    assert words in picture.verdict


@pytest.mark.parametrize(
    ("n", "winner", "tuned"),
    [(1000, "exp-concavity", "26.33"), (70, "exp-concavity", "6.966"), (69, "the range bound", "6.916")],
)
def test_who_wins(n, winner, tuned):
    assert f"{winner} wins: C/α is 6.931, and the tuned range bound is {tuned}." in crossover.picture(n=n).verdict
    assert (float(readings(crossover, n=n)["λ_range"]) > 0.4) == (n == 69)


def test_the_crossover_moves_with_the_range():
    assert [readings(crossover, B=B)["crossover n"] for B in (0.5, 1, 2)] == ["277.3", "69.3", "17.3"]
    assert {readings(crossover, B=B)["your run: C₁/λ"] for B in crossover.controls["B"].stops} == {"6.9315"}


def test_the_range_optimal_rate_is_no_limit_and_no_certificate():
    assert readings(crossover)["your run: range bound"] == "31.931"
    assert preset(crossover, "λ_range as a limit")["your run: C₁/λ"] == "13.164"
    assert readings(crossover, n=50, choice="λ = λ_range")["your run: C₁/λ"] == "does not apply"


@pytest.mark.parametrize("c", units.controls["c"].stops)
def test_new_units_leave_the_weights_alone(c):
    picture = units.picture(c=c)
    assert (picture.status, picture.numbers["largest weight change"]) == (Status.GUARANTEED, "0")
    assert float(picture.numbers["α"]) * picture.numbers["range B"] == approx(0.2, rel=1e-3)
    assert float(picture.numbers["C₁/λ"]) == approx(c * 6.9315, rel=1e-4)


def test_an_old_temperature_in_new_units():
    assert readings(units)["C₁/λ"] == "27.726"
    picture = units.picture(**units.presets["New units, old λ"])
    assert [picture.numbers[name] for name in ("α", "C₁/λ", "final regret")] == ["0.02", "6.9315", "7.7621"]
    assert picture.status is Status.EXCEEDED
