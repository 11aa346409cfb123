"""Rules that set the temperature themselves. Each takes a table of losses, or forecasts with outcomes and a loss."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lessonlib.maths import bounds, hypotheses
from lessonlib.maths.arrays import Array, rounds, totals_before
from lessonlib.maths.game import ForecastGame, Game
from lessonlib.maths.guarantee import Guarantee
from lessonlib.maths.inputs import (
    checked_prior,
    checked_range,
    checked_schedule,
    either_game,
    require_every_loss,
)
from lessonlib.maths.losses import Loss
from lessonlib.maths.recurrence import settle
from lessonlib.maths.run import Run
from lessonlib.maths.weights import as_factor, weigh, weigh_history


def follow_the_leader(
    table: Any, outcomes: Any = None, loss: Loss | None = None, *, names: Sequence[str] | None = None
) -> Run:
    """Put all the weight on the experts with the least loss so far: λ = ∞, with no guarantee."""
    game = either_game(table, outcomes, loss, names)
    require_every_loss(game, "follow the leader")
    prior, rates = checked_prior(None, game.names), np.full(len(game.table), np.inf)
    return Run("Follow the leader", game, prior, rates, weigh_history(prior, rates, game.excess), lambda run: ())


def decreasing_rate(
    table: Any,
    outcomes: Any = None,
    loss: Loss | None = None,
    *,
    rates: Any = None,
    prior: Any = None,
    B: float | None = None,
    incremental: bool = False,
    names: Sequence[str] | None = None,
) -> Run:
    """Weigh the whole past at this round's rate, by default λ_t = 2√(ln M/t)/B, which needs no horizon.

    With `incremental`, each loss keeps the rate of its own round. That is a different rule, with no guarantee.
    """
    game, B = either_game(table, outcomes, loss, names), checked_range(B)
    require_every_loss(game, "a decreasing rate")
    prior = checked_prior(prior, game.names)
    rates = _anytime_rates(game, B) if rates is None else checked_schedule("rates", rates, len(game.table))
    if incremental:
        weights = weigh_history(prior, 1.0, rates[:, None] * game.excess)
        return Run("Incremental update", game, prior, rates, weights, lambda run: ())
    weights = weigh_history(prior, rates, game.excess)
    return Run("Decreasing rate", game, prior, rates, weights, lambda run: [_anytime(run, B)])


def adahedge(table: Any, outcomes: Any = None, loss: Loss | None = None, *, names: Sequence[str] | None = None) -> Run:
    """λ_t = ln M/Δ, where Δ sums the gaps between mean loss and mix loss so far. It needs neither n, B nor α."""
    game = either_game(table, outcomes, loss, names)
    require_every_loss(game, "AdaHedge")
    prior = checked_prior(None, game.names)
    rates = _adahedge_rates(game, prior)
    return Run("AdaHedge", game, prior, rates, weigh_history(prior, rates, game.excess), _adahedge_theorems)


def _anytime_rates(game: Game, B: float | None) -> Array:
    if B is None:  # not the widest spread in the table: the weights must not look ahead
        B = game.loss.range if isinstance(game, ForecastGame) else 1.0
    if not 0 < B < np.inf:
        raise ValueError(f"the default rates need a range B that is positive and finite, not {B}: give B or rates")
    return np.asarray(2 * np.sqrt(np.log(len(game.names)) / rounds(len(game.table))) / B)


def _anytime(run: Run, B: float | None) -> Guarantee:
    B, rates = run.game.assumed_range(B), run.rates[:, None]
    # C/λ_t + (B²/8)·Σ λ_s
    bound = bounds.exp_concave(run.prior, rates) + bounds.bounded_range(1, rates.cumsum(axis=0), 1, B)
    return run.claim("range", bound, *hypotheses.bounded_range(run.game, B), hypotheses.never_rising(run.rates))


def _adahedge_rates(game: Game, prior: Array) -> Array:
    totals, log_M = totals_before(game.excess), np.log(len(prior))

    def rate_at(gap: Array) -> Array:
        return np.divide(log_M, gap, out=np.full_like(gap, np.inf), where=gap > 1e-200)

    def improve(window: slice, gaps: Array) -> Array:
        rates, excess = as_factor(rate_at(np.maximum.accumulate(gaps))), game.excess[window]
        weights = weigh(prior, rates, totals[window])
        return totals_before(np.maximum(weights.average(excess) - weights.mix_loss(excess, rates), 0), gaps[0])

    return rate_at(settle(improve, *totals.shape))


def _adahedge_theorems(run: Run) -> Iterator[Guarantee]:
    excess, log_M = run.game.excess, np.log(len(run.names))
    gap = np.maximum(run.mean_excess - run.mix_excess, 0).cumsum()
    yield run.claim("gap", 2 * gap[:, None], "2Δ bounds the regret on any finite losses")
    variance = (run.weights * (excess - run.mean_excess[:, None]) ** 2).sum(axis=1).cumsum()
    B = np.maximum.accumulate(excess.max(axis=1))
    bound = 2 * np.sqrt(variance * log_M) + B * (4 / 3 * log_M + 2)
    yield run.claim("variance", bound[:, None], f"B is the widest spread of the losses so far, in the end {B[-1]:.6g}")
