"""Exponential weights at a fixed temperature, with or without sleepers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lessonlib.maths import bounds, hypotheses, logspace
from lessonlib.maths.arrays import Array, first
from lessonlib.maths.game import ForecastGame, Game, checked_prior, checked_size, forecast_game, loss_game
from lessonlib.maths.guarantee import Guarantee
from lessonlib.maths.losses import Loss
from lessonlib.maths.run import Run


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
    return _play(forecast_game(forecasts, outcomes, loss, names), rate, prior, centre, None)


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
    return _play(loss_game(losses, names), rate, prior, centre, None if B is None else checked_size("B", B))


def _play(game: Game, rate: float, prior: Any, centre: str, B: float | None) -> Run:
    rate, prior = checked_size("rate", rate), checked_prior(prior, game.names)
    centres = ("mean", "mix", "mixture", "none") if isinstance(game, ForecastGame) else ("mean", "mix", "none")
    if centre not in centres:
        raise ValueError(f"centre must be one of {centres}, not {centre!r}")
    if game.has_sleepers and centre == "mean" and (at := first(np.isinf(game.excess))):
        raise ValueError(f'the loss of {game.cell(*at)} is infinite, so the mean is no centre: use centre="mix"')
    with np.errstate(invalid="ignore"):
        if game.has_sleepers:
            log_weights = _with_sleepers(game, rate, prior, centre)
        else:
            log_weights = logspace.log_weights(prior, rate, np.pad(game.excess[:-1], ((1, 0), (0, 0))).cumsum(axis=0))
    if at := first(np.isnan(log_weights[:, 0])):
        raise ValueError(f"no awake expert has any weight in round {at[0] + 1}: each has a zero prior or infinite loss")
    rates = np.full(len(log_weights), rate)
    return Run("Exponential weights", game, prior, rates, log_weights, lambda run: _theorems(run, B), centre)


def _with_sleepers(game: Game, rate: float, prior: Array, centre: str) -> Array:
    totals, result = np.zeros_like(prior), np.empty_like(game.table)
    for t, (awake, excess) in enumerate(zip(game.awake, game.excess, strict=True)):
        result[t] = log_p = logspace.log_weights(prior, rate, np.where(awake, totals, np.inf))
        if centre == "mean":
            c = logspace.mean_loss(log_p, excess)
        elif centre == "mix":
            c = logspace.mix_loss(log_p, rate, excess)
        elif centre == "mixture" and isinstance(game, ForecastGame):
            forecasts = game.filled[t]
            c = game.loss.of_average(game.outcomes[t], np.exp(log_p) @ forecasts, forecasts, log_p) - game.floor[t]
        else:
            c = -game.floor[t]
        totals += np.where(awake, excess - c, 0)
    return result


def _theorems(run: Run, B: float | None) -> Iterator[Guarantee]:
    game = run.game
    if isinstance(game, ForecastGame):
        B = game.loss.range
        yield run.claim(
            "exp-concave",
            bounds.exp_concave(run.prior, run.rate),
            f"λ ≤ α = {game.loss.alpha:.6g}, and the data stay in the loss's domain",
            hypotheses.rate_at_most_alpha(game, run.rate),
            hypotheses.inside_domain(game),
            hypotheses.centred(game, run.centre, ("mix", "mixture")),
        )
    elif B is None:
        B = float(game.excess.max())
    rounds = run.awake.cumsum(axis=0) if run.centre == "mix" else np.arange(1, len(run.awake) + 1)[:, None]
    yield run.claim(
        "range",
        bounds.bounded_range(run.prior, run.rate, rounds, B),
        f"each round's losses span at most B = {B:.6g}",
        hypotheses.within_range(game, B),
        hypotheses.centred(game, run.centre, ("mean", "mix", "mixture")),
    )
