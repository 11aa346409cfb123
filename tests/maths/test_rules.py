"""Each rule against its definition, written as a plain loop, and the numerical traps."""

import itertools
from math import log

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lessonlib as ll

pytestmark = pytest.mark.filterwarnings("error")
SQUARED, LOG = ll.losses.squared(), ll.losses.log()
CENTRES = ["mean", "mix", "mixture", "none"]
WIDTHS = [3, 64]


def data(n, M, asleep=0.0):
    rng = np.random.default_rng(M)
    forecasts = rng.random((n, M))
    forecasts[:, 1:][rng.random((n, M - 1)) < asleep] = np.nan
    return forecasts, rng.integers(0, 2, n).astype(float)


@pytest.mark.parametrize("loss", [SQUARED, LOG], ids=["squared", "log"])
@pytest.mark.parametrize("asleep", [0, 0.4])
@pytest.mark.parametrize("M", WIDTHS)
@pytest.mark.parametrize("centre", CENTRES)
def test_the_centred_update(centre, M, asleep, loss):
    forecasts, outcomes = data(300, M, asleep)
    w = np.arange(1.0, M + 1) * (np.arange(M) != 1)
    run, w = ll.aggregate(forecasts, outcomes, loss, 0.7, w, centre), w / w.sum()
    weights, total = np.zeros((300, M)), [0]
    for row, y, out in zip(forecasts, outcomes, weights, strict=True):
        awake = ~np.isnan(row)
        out[awake] = p = w[awake] / w[awake].sum()
        losses = loss(y, row[awake])
        c = {"mean": p @ losses, "mix": -log(p @ np.exp(-0.7 * losses)) / 0.7, "mixture": loss(y, p @ row[awake])}
        w[awake] *= np.exp(-0.7 * (losses - c.get(centre, 0)))
        total.append(log(w.sum()))
    assert_allclose(run.weights, weights, atol=1e-12)
    assert_allclose(np.exp(run.log_weights), weights, atol=1e-12)
    assert_allclose(run.log_total_weight, total, atol=1e-10)


@pytest.mark.parametrize("M", WIDTHS)
@pytest.mark.parametrize(("forecast", "outcome"), [(0, 1), (1, 0)])
def test_an_infinite_loss_at_either_extreme_is_no_mean(forecast, outcome, M):
    forecasts, outcomes = data(20, M, asleep=0.4)
    forecasts[-1, 2], outcomes[-1] = forecast, outcome
    with pytest.raises(ValueError, match="the loss of expert 3 in round 20 is infinite"):
        ll.aggregate(forecasts, outcomes, LOG, 1)


@pytest.mark.parametrize("M", WIDTHS)
def test_undefined_weights_are_refused_even_while_the_first_expert_sleeps(M):
    losses = np.ones((3, M))
    losses[2, 0] = np.nan
    with pytest.raises(ValueError, match="undefined in round 3"):
        ll.hedge(losses, 1, prior=np.arange(M) == 0)


@pytest.mark.parametrize(("centre", "third"), [("mean", 1 / 3), ("mixture", 0.3910)])
def test_two_rounds_by_hand(centre, third):
    run = ll.aggregate([[0, 1, None], [0, 1, 0.5]], [0.5, 0.5], SQUARED, 1, centre=centre)
    assert_allclose(run.weights[1], [(1 - third) / 2, (1 - third) / 2, third], atol=5e-5)


@pytest.mark.parametrize("rate", [30, 1e6, 1e300])
@pytest.mark.parametrize("M", WIDTHS)
def test_sleepers_at_a_huge_rate(M, rate):
    losses, _ = data(200, M, asleep=0.4)
    regret, weights = np.zeros(M), np.zeros((200, M))
    for row, out in zip(losses, weights, strict=True):
        awake = ~np.isnan(row)
        p = np.exp(rate * (regret[awake] - regret[awake].max()))
        out[awake] = p = p / p.sum()
        regret[awake] += p @ row[awake] - row[awake]
    assert_allclose(ll.hedge(losses, rate).weights, weights, atol=1e-9)


RULES = {
    **{centre: (0.4, lambda f, y, c=centre: ll.aggregate(f, y, SQUARED, 2, centre=c)) for centre in CENTRES},
    "awake": (0, lambda f, y: ll.aggregate(f, y, SQUARED, 2)),
    "leader": (0, lambda f, y: ll.follow_the_leader(f, y, SQUARED)),
    "decreasing": (0, lambda f, y: ll.decreasing_rate(f, y, SQUARED)),
    "adahedge": (0, lambda f, y: ll.adahedge(f, y, SQUARED)),
    "aggregating": (0.4, ll.aggregating_algorithm),
    "countable": (0.4, lambda f, y: ll.countable(f, y, SQUARED, rate=0.5)),
    "share 1/t": (0, lambda f, y: ll.fixed_share(f, y, SQUARED, 0.5)),
    "own rates": (0, lambda f, y: ll.decreasing_rate(f, y, SQUARED, rates=lambda t: 1 / t, incremental=True)),
    "own rule": (0.4, lambda f, y: ll.play(lambda past: 1 / (1 + np.nansum(past, axis=0)), f, y, SQUARED)),
    "tracking": (0, lambda f, y: ll.tracking(f, y, SQUARED, 0.5)),
    "fixed share": (0, lambda f, y: ll.fixed_share(f, y, SQUARED, 0.5, 0.05)),
}


@pytest.mark.parametrize("name", RULES)
def test_no_rule_looks_ahead(name):
    asleep, rule = RULES[name]
    forecasts, outcomes = data(300, 4, asleep)
    run = rule(forecasts, outcomes)
    for t in 0, 17, 250:
        other = rule(forecasts, np.where(np.arange(300) == t, 1 - outcomes, outcomes))
        assert_array_equal(other.weights[: t + 1], run.weights[: t + 1])
        assert_array_equal(other.predictions[: t + 1], run.predictions[: t + 1])
        assert not np.array_equal(other.regret, run.regret)


@pytest.mark.parametrize("name", RULES)
def test_every_rule_plays_one_round_with_one_expert(name):
    run = RULES[name][1]([[0.25]], [1])
    assert run.predictions == pytest.approx([0.25])
    assert not any(guarantee.exceeded for guarantee in run.guarantees)
    assert "nan" not in repr(run)


def test_at_rate_zero_the_prediction_is_the_plain_average():
    forecasts, outcomes = data(50, 4, asleep=0.4)
    for centre in CENTRES:
        run = ll.aggregate(forecasts, outcomes, SQUARED, 0, centre=centre)
        assert_allclose(run.predictions, np.nanmean(forecasts, axis=1))
        assert_allclose(run.mix_loss, run.mean_loss)


def test_a_long_run_at_a_large_offset_loses_no_digits():
    losses = np.round(np.random.default_rng(0).random((200_000, 2)) * 2**30) / 2**30
    plain, shifted = ll.hedge(losses, 0.01), ll.hedge(losses + 1e6, 0.01)
    assert_array_equal(shifted.weights, plain.weights)
    assert_array_equal(shifted.regret, plain.regret)


def test_an_average_of_ones_is_one():
    run = ll.aggregate(np.ones((3, 7)), [1, 1, 1], LOG, 1, prior=np.random.default_rng(1).random(7))
    assert run.predictions.tolist() == [1, 1, 1]
    assert {ll.aggregate(np.ones((1, M)), [1], LOG, 1).predictions[0] for M in range(1, 60)} == {1}


@pytest.mark.parametrize("centre", ["mix", "mixture"])
def test_an_infinite_loss_rules_out_only_its_expert(centre):
    run = ll.aggregate([[0, 0.5, None], [0.5, 0.5, 0.5]], [1, 1], LOG, 1, centre=centre)
    assert_allclose(run.weights[1], [0, 2 / 3, 1 / 3])
    assert run.guarantee("exp-concave").status is ll.Status.GUARANTEED


@pytest.mark.parametrize("M", WIDTHS)
@pytest.mark.parametrize("centre", CENTRES)
def test_a_round_that_every_awake_expert_loses_infinitely(centre, M):
    forecasts = np.full((3, M), 0.5)
    forecasts[1] = 0, *[np.nan] * (M - 1)
    run = ll.aggregate(forecasts, [1, 1, 1], LOG, 1, centre=centre)
    assert run.weights[2, 0] == pytest.approx(
        0 if centre == "none" else 1 / M
    )  # centred, it was no worse than the rest
    assert_allclose(np.exp(run.log_weights), run.weights)
    assert_allclose(np.exp(run.log_unnormalised_weights[2] - run.log_total_weight[2]), run.weights[2])
    assert_allclose(run.regret, 0, atol=1e-12)
    assert "nan" not in repr(run)


@pytest.mark.parametrize("centre", CENTRES)
def test_experts_who_never_wake_change_nothing(centre):
    """Not even with infinite losses and zero priors."""

    def weights_or_refusal(M):
        padded = np.pad(forecasts, ((0, 0), (0, M - 4)), constant_values=np.nan)
        try:
            run = ll.aggregate(padded, outcomes, LOG, rate, np.resize(prior, M), centre)
        except ValueError as error:
            return str(error)
        assert not any(guarantee.applies and guarantee.exceeded for guarantee in run.guarantees)
        return run.weights[:, :4]

    rng = np.random.default_rng(0)
    for _ in range(60):
        forecasts = rng.choice([0, 0.2, 0.5, 0.9, np.nan], (6, 4), p=[0.05, 0.2, 0.2, 0.25, 0.3])
        forecasts[0, 0], outcomes = np.nan, rng.integers(0, 2, 6)
        rate, prior = rng.choice([0, 0.5, 30]), rng.permutation([0, 1, 2, 3])
        assert weights_or_refusal(4) == pytest.approx(weights_or_refusal(64))


def test_log_loss_at_rate_one_is_bayes_rule_even_when_the_prediction_rounds_to_one():
    forecasts, outcomes = ll.sequences.constant_experts([1, 0.5], [1] * 2000 + [0, 1], 2002)
    run = ll.aggregate(forecasts, outcomes, LOG, 1, prior=[0.75, 0.25])
    assert run.predictions[2000] == 1
    assert_allclose(run.regret[:-1, 1], run.log_weights[1:, 1] - log(0.25), atol=1e-9)
    assert run.regret[-1, 1] == pytest.approx(log(4))
    assert run.guarantee("exp-concave").status is ll.Status.GUARANTEED


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_adahedge_follows_its_definition_in_any_units(scale):
    losses, _ = data(400, 3)
    losses[:5] = 0.5  # while the experts agree, Δ stays 0
    gap, totals, weights = 0, np.zeros(3), []
    for row in losses:
        if gap:
            rate = log(3) / gap
            p = np.exp(-rate * (totals - totals.min()))
            mix = -log(p @ np.exp(-rate * row) / p.sum()) / rate
        else:
            p, mix = totals == totals.min(), (totals + row).min() - totals.min()
        weights.append(p / p.sum())
        gap, totals = gap + max(weights[-1] @ row - mix, 0), totals + row
    run = ll.adahedge(scale * losses)
    assert_allclose(run.weights, weights, atol=1e-11)
    assert run.guarantee("gap").bound[-1, 0] == pytest.approx(2 * gap * scale)


def test_the_decreasing_rate_earns_root_n_log_m():
    run = ll.decreasing_rate(data(500, 4)[0], B=1)
    assert run.rate == pytest.approx(2 * np.sqrt(log(4) / 500))
    assert 0.98 < run.guarantee("range").bound[-1, 0] / np.sqrt(500 * log(4)) <= 1


def test_one_tail_mass_stands_for_every_expert_yet_to_wake():
    forecasts, outcomes = data(60, 30)
    forecasts[np.arange(60)[:, None] < 10 * np.arange(30)] = np.nan
    few, many = (ll.countable(forecasts[:, :k], outcomes, SQUARED, rate=0.5) for k in (6, 30))
    assert_allclose(few.prior, [1 / 2, 1 / 6, 1 / 12, 1 / 20, 1 / 30, 1 / 42, 1 / 7])
    assert_allclose(few.predictions, many.predictions)
    assert_allclose(few.log_total_weight, 0, atol=1e-12)


def test_tracking_sums_the_copies_of_each_expert():
    forecasts, outcomes = data(40, 3)
    copies, prior = ll.specialist_copies(forecasts)
    spelt_out = ll.aggregate(copies, outcomes, SQUARED, 0.5, prior, "mix").weights.reshape(40, 40, 3).sum(axis=1)
    assert_allclose(ll.tracking(forecasts, outcomes, SQUARED, 0.5).weights, spelt_out)


def test_the_interval_guarantee_reports_the_tightest_interval():
    run = ll.tracking(*data(30, 2), SQUARED, 8)
    steps = run.forecaster_loss[:, None] - run.losses
    margins = [[steps[s : t + 1].sum(axis=0) - log(2 * (s + 1) * (s + 2)) / 8 for s in range(t + 1)] for t in range(30)]
    guarantee = run.guarantee("interval")
    assert_allclose(guarantee.regret - guarantee.bound, [np.max(options, axis=0) for options in margins])


@pytest.mark.parametrize("share", [0, 0.1, 1])
@pytest.mark.parametrize("M", WIDTHS)
def test_fixed_share_follows_its_definition(M, share):
    run, p = ll.fixed_share(*data(151, M), SQUARED, 2, share), np.full(M, 1 / M)
    for weights, losses in zip(run.weights, run.losses, strict=True):
        assert_allclose(weights, p)
        w = p * np.exp(-2 * losses)
        p = (1 - share) * w / w.sum() + share / M


@pytest.mark.parametrize("M", WIDTHS)
def test_fixed_share_at_a_huge_rate_backs_the_last_winner(M):
    run = ll.fixed_share(*data(100, M), SQUARED, 1e20, 0.1)
    assert_allclose(run.weights[1:], 0.9 * np.eye(M)[run.losses[:-1].argmin(axis=1)] + 0.1 / M)


@pytest.mark.parametrize("switches", [0, 1, 2, 9])
def test_the_switching_guarantee_finds_the_best_path(switches):
    run = ll.fixed_share(*data(6, 3), SQUARED, 0.5, 0.1, switches=switches)
    paths = [path for path in itertools.product(range(3), repeat=6) if np.count_nonzero(np.diff(path)) <= switches]
    best = [min(run.losses[range(6), path].sum() for path in paths if path[-1] == j) for j in range(3)]
    assert_allclose(run.guarantee("switching").regret[-1], run.forecaster_loss.sum() - best)


@pytest.mark.parametrize("name", RULES)
def test_predict_gives_what_a_longer_run_would(name):
    asleep, rule = RULES[name]
    forecasts, outcomes = data(30, 4, asleep)
    forecasts[:5] = data(5, 4)[0]  # so that the first sleeper comes in a predicted round
    predicted = [rule(forecasts[:t], outcomes[:t]).predict(forecasts[t]) for t in range(1, 30)]
    assert_allclose(predicted, rule(forecasts, outcomes).predictions[1:], rtol=1e-13)


def test_predict_matches_names_and_needs_no_outcome():
    run = ll.aggregate([[0.2, None], [0.2, 0.6]], [1, 1], LOG, 1, names=["dry", "wet"])
    assert run.predict({"wet": 1, "dry": 0}) == pytest.approx(0.75)
    assert run.predict([None, 0.3]) == 0.3


@pytest.mark.parametrize(
    ("run", "forecasts", "message"),
    [
        (ll.aggregate([[0, 1]], [1], SQUARED, 1), [0], "next_forecasts must hold 2"),
        (ll.aggregate([[0, 1]], [1], SQUARED, 1), [None, None], "nobody is awake in round 2"),
        (ll.aggregate([[0, 1]], [1], SQUARED, 1), [0, np.inf], "finite"),
        (ll.aggregating_algorithm([[0, 1]], [1]), [0, 3], "low and high"),
        (ll.adahedge([[0, 1]], [1], SQUARED), [0, None], "expert 2 sleeps in round 2"),
        (ll.fixed_share([[0, 1]] * 2, [1, 1], SQUARED, 1, [0.5, 0.2]), [0, 1], "a function of t, or 3 numbers"),
        (ll.hedge([[0, 1]], 1), [0, 1], "predicts nothing"),
    ],
    ids=range(7),
)
def test_predict_refuses_by_name(run, forecasts, message):
    with pytest.raises(ValueError, match=message):
        run.predict(forecasts)


@pytest.mark.parametrize("asleep", [0, np.nan])
def test_a_tie_is_left_to_the_prior_at_any_rate(asleep):
    run = ll.hedge([[1, 1, 0, asleep], [0, 0, 2, 2], [0, 0, 0, 0]], 1e30, [3, 1, 1, 0])
    assert_allclose(run.weights[2], [0.75, 0.25, 0, 0])


def test_predict_takes_the_last_row_of_a_data_frame():
    frame = pd.DataFrame({"dry": [0.1, 0.2], "wet": [0.9, 0.6]})
    run = ll.aggregate(frame, [1, 0], ll.losses.squared(), 0.5)
    assert run.predict(frame.tail(1)[["wet", "dry"]]) == run.predict([0.2, 0.6])
    with pytest.raises(ValueError, match="not a table of 2 rows"):
        run.predict(frame)
