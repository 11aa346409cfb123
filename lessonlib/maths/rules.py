"""Exponential weights at a fixed temperature, with or without sleepers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lessonlib.maths import bounds, hypotheses
from lessonlib.maths.arrays import first, rounds
from lessonlib.maths.game import ForecastGame, Game
from lessonlib.maths.guarantee import Guarantee
from lessonlib.maths.inputs import (
    checked_prior,
    checked_range,
    checked_size,
    forecast_game,
    loss_game,
)
from lessonlib.maths.losses import Loss
from lessonlib.maths.run import Run
from lessonlib.maths.sleeping import sleeping_weights
from lessonlib.maths.weights import Weights, as_factor, weigh_history


def aggregate(
    forecasts: Any,
    outcomes: Any,
    loss: Loss,
    rate: float,
    prior: Any = None,
    centre: str = "mean",
    *,
    names: Sequence[str] | None = None,
) -> Run:
    """Predict each outcome with the exponentially weighted average of the experts' forecasts.

    `forecasts` has a row a round and a column an expert; NaN or None means asleep. With sleepers, the update is
    centred at the "mean" loss, the "mix" loss, the loss of the "mixture" itself, or at zero ("none").
    """
    return play(forecast_game(forecasts, outcomes, loss, names), rate, prior, centre)


def hedge(
    losses: Any,
    rate: float,
    prior: Any = None,
    centre: str = "mean",
    B: float | None = None,
    *,
    names: Sequence[str] | None = None,
) -> Run:
    """Spread a unit of weight over the experts in each round, and suffer their mean loss.

    `B` is the range to assume: by default the widest spread of the losses in a round.
    """
    return play(loss_game(losses, names), rate, prior, centre, checked_range(B))


@np.errstate(invalid="ignore", over="ignore")
def play(game: Game, rate: float, prior: Any, centre: str, B: float | None = None) -> Run:
    rate, prior = checked_size("rate", rate), checked_prior(prior, game.names)
    centres = ("mean", "mix", "mixture", "none") if isinstance(game, ForecastGame) else ("mean", "mix", "none")
    if centre not in centres:
        raise ValueError(f"centre must be one of {centres}, not {centre!r}")
    if game.has_sleepers and centre == "mean" and game.largest_loss == np.inf and (at := first(np.isinf(game.excess))):
        raise ValueError(f'the loss of {game.cell(*at)} is infinite, so the mean is no centre: use centre="mix"')
    if game.has_sleepers:
        weights = sleeping_weights(game, prior, as_factor(rate), centre)
    else:  # the centre is common to everyone, and cancels
        weights = weigh_history(prior, rate, game.excess)
    _require_defined(weights)
    rates = np.full(len(game.table), rate)
    return Run("Exponential weights", game, prior, rates, weights, lambda run: _theorems(run, B), centre)


def _require_defined(weights: Weights) -> None:
    if at := first(np.isnan(weights.p[:, 0])):  # a round's weights share one denominator, so one column tells
        cause = "zero priors or infinite losses have ruled out every awake expert"
        raise ValueError(f"the weights are undefined in round {at[0] + 1}: {cause}")


def _theorems(run: Run, B: float | None) -> Iterator[Guarantee]:
    game, B = run.game, run.game.assumed_range(B)
    if isinstance(game, ForecastGame):
        centred = hypotheses.centred(game, run.centre, ("mix", "mixture"))
        bound = bounds.exp_concave(run.prior, run.rate)
        yield run.claim("exp-concave", bound, *hypotheses.exp_concave(game, run.rate), centred)
    centred = hypotheses.centred(game, run.centre, ("mean", "mix", "mixture"))
    charged = run.awake.cumsum(axis=0) if run.centre == "mix" else rounds(len(run.awake))[:, None]
    bound = bounds.bounded_range(run.prior, run.rate, charged, B)
    yield run.claim("range", bound, *hypotheses.bounded_range(game, B), centred)
