"""Each number and claim in lesson 07, at the settings that its text gives."""

from itertools import pairwise, product

import numpy as np
import pytest
from pytest import approx

import lessonlib as ll
from lessonlib.lessons.sleeping_experts import clinic_run
from lessonlib.lessons.specialists import (
    CENTRES,
    LATECOMERS,
    SQUARED,
    centrings,
    endless,
    late_run,
    mean_loss_guarantee,
    own_rounds,
    releases,
    taking_turns,
    tracking,
)
from sweeps import corners, readings, single_moves


def test_the_bound_counts_awake_rounds():
    assert list(readings(own_rounds).values()) == ["120", "1.0904", "1", "16.65", "10.82"]
    assert [readings(own_rounds, season=season)["bound with n₁"] for season in (0, 100)] == ["8.33", "16.65"]
    assert list(readings(own_rounds, rate=0.3).values())[3:] == ["19.62", "9.12"]
    run = clinic_run(centre="mix")
    assert ((np.diff(run.guarantee("range").bound[:, 0]) > 0) == run.awake[1:, 0]).all()


def test_the_total_weight_stays_at_one():
    for values in single_moves(own_rounds):
        assert clinic_run(**values, centre="mix").log_total_weight == approx(0, abs=1e-10)


def test_the_fixed_axes_hold_every_curve():
    for explorer in own_rounds, tracking:
        for values in corners(explorer):
            for panel in explorer.draw(**values).panels:
                assert all(panel.y.low < np.min(line.y) <= np.max(line.y) < panel.y.high for line in panel.marks), (
                    values
                )


@pytest.mark.parametrize(("other", "holds"), [("mixture", True), ("mean", False)])
def test_a_centre_halfway_from_the_mix_loss(other, holds):
    weights, regret = np.full(3, 1 / 3), 0
    for forecasts, outcome in zip(*ll.sequences.mean_centring_fails(300), strict=True):
        awake = ~np.isnan(forecasts)
        p, losses = weights[awake] / weights[awake].sum(), (forecasts[awake] - outcome) ** 2
        own, mix = (p @ forecasts[awake] - outcome) ** 2, -2 * np.log(p @ np.exp(-losses / 2))
        centre = (mix + {"mixture": own, "mean": p @ losses}[other]) / 2
        weights[awake] *= np.exp((centre - losses) / 2)
        regret += own * awake[2]  # expert 3 loses nothing once awake
    assert (regret <= 2 * np.log(3)) == holds


@pytest.mark.parametrize("centre", CENTRES)
def test_a_round_multiplies_the_awake_weight_as_stated(centre):
    run = late_run(100, "right", centre)
    c = {"mean": run.mean_loss, "mixture": run.forecaster_loss, "mix": run.mix_loss}[centre]
    weights = np.exp(run.log_unnormalised_weights)
    before, after = ((part * run.awake).sum(axis=1) for part in (weights[:-1], weights[1:]))
    assert after / before == approx(np.exp(0.5 * (c - run.mix_loss)))
    assert ((run.forecaster_loss < run.mix_loss) & (run.mix_loss < run.mean_loss))[:100].all()


def cells(**settings):
    """The shares on waking, the final regrets and the bounds, each for the three centres."""
    return [row[1:] for row in centrings.picture(**settings).table[1:]]


def test_where_the_centrings_part():
    assert cells() == [["0.00005", "1.00000", "0.33333"], ["18.26", "0.00", "1.10"], ["2.20 ✗", "2.20 ✓", "2.20 ✓"]]
    _, regrets, bounds = cells(**centrings.presets["Mixture fails"])
    assert (regrets[1], bounds) == ("71.86", ["39.70 ✓", "39.70 ✗", "39.70 ✓"])
    assert cells(latecomer="wrong")[2][1] == "2.20 ✓"
    _, regrets, bounds = cells(scored="the mean loss", asleep=400)
    assert (regrets[0], bounds[2]) == ("26.38", "14.70 ✓")


def test_a_bound_marked_as_exceeded_is_seen_to_be():
    for settings in product(centrings.controls["asleep"].stops, LATECOMERS, centrings.controls["scored"].options):
        for panel in centrings.draw(*settings).panels:
            bound, regret, _ = panel.marks
            assert bound.label.endswith("✗") == (regret.y > bound.y).any(), settings
            assert panel.y.low <= regret.y.min() <= regret.y.max() <= panel.y.high, settings


def test_both_failures_grow_in_step_with_the_sleep():
    steps = np.diff([float(cells(asleep=asleep)[1][0]) for asleep in (200, 300, 400)])
    assert steps == approx(6.12, abs=0.02)
    excess = []
    for n in 500, 1000, 1500:
        run = ll.aggregate(*ll.sequences.mixture_centring_fails(n, n // 4), SQUARED, 0.5, centre="mixture")
        excess.append((mean_loss_guarantee(run).regret - run.guarantee("range").bound)[-1, 0])
    assert np.diff(excess) == approx(excess[0], rel=0.1)
    assert excess[0] > 50


def test_infinitely_many_experts():
    assert list(readings(endless).values()) == ["0.923077", "0.0769231", "1"]
    for k in range(1, 25):
        assert list(endless.picture(k=k).numbers.values()) == approx([k / (k + 1), 1 / (k + 1), 1])
    assert "9.41, to model 15, whose bound is 10.96" in endless.picture(k=24).verdict
    run = ll.countable(*releases(24), SQUARED, rate=0.5)
    assert run.prior[14] == approx(1 / 240)
    assert np.exp(run.log_unnormalised_weights[-1, 14]) > 0.5
    assert np.array_equal(releases(24)[0][:240, :12], releases(12)[0], equal_nan=True)
    assert run.weights[20 * 14, 14] == approx(1 / 15**2)


def test_tracking_finds_each_expert_in_turn():
    plain, run = (rule(*taking_turns(), SQUARED, 0.5) for rule in (ll.aggregate, ll.tracking))
    assert run.weights[99::100].argmax(axis=1).tolist() == [0, 1, 2, 0]
    assert plain.weights[100:195, 1].max() < 0.5
    assert plain.weights[:, 2].max() < 0.5
    assert list(readings(tracking).values()) == ["107.11", "72.91", "106.89"]
    assert (run.weights >= (1 - 1e-12) / (3 * np.arange(1, 401)[:, None] ** 2)).all()


def test_longer_and_shorter_spells():
    for spell, quick, slow in (100, "15.47", "42.40"), (200, "18.17", "87.27"):
        verdict = tracking.picture(spell=spell).verdict
        assert f"regret {quick}" in verdict and f"have {slow}" in verdict
    plain, tracked, _ = map(float, readings(tracking, spell=10).values())
    assert 0 < plain - tracked < 0.2


def test_the_regret_drawn_stays_within_its_bound():
    for values in single_moves(tracking):
        bound, _, regret = tracking.picture(**values).panels[2].marks
        assert regret.y.max() <= bound.y


def test_three_switches_suggest_a_share_of_a_hundredth():
    shares = np.arange(1, 101) / 100
    assert shares[np.argmin([ll.bounds.switching(3, 400, 3, share, 0.5) for share in shares])] == 0.01


def test_a_constant_share_is_exponential_weights_over_paths():
    forecasts, outcomes = (part[:5] for part in taking_turns(2))
    paths, gamma = np.array(list(product(range(3), repeat=5))), 0.3 * 2 / 3
    prior = [np.prod([1 - gamma if a == b else gamma / 2 for a, b in pairwise(path)]) / 3 for path in paths]
    over_paths = ll.aggregate(forecasts[np.arange(5), paths].T, outcomes, SQUARED, 0.5, prior)
    assert over_paths.predictions == approx(ll.fixed_share(forecasts, outcomes, SQUARED, 0.5, 0.3).predictions)
