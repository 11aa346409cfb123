"""The centred update: an awake expert's total moves by its loss minus the round's centre, and a sleeper's stays."""

from typing import Any

import numpy as np

from lessonlib.maths.arrays import MANY_EXPERTS, Array, totals_before
from lessonlib.maths.game import ForecastGame, Game
from lessonlib.maths.recurrence import settle
from lessonlib.maths.weights import Weights, starting_totals, weigh, weigh_awake


def sleeping_weights(game: Game, prior: Array, rate: float, centre: str) -> Weights:
    # Sweeps cannot tell whether an infinite centre has settled.
    method = _in_sweeps if len(prior) < MANY_EXPERTS and game.largest_loss < np.inf else _round_by_round
    return method(game, prior, rate, centre)


def _round_by_round(game: Game, prior: Array, rate: float, centre: str) -> Weights:
    p: Array = np.zeros(game.table.shape)
    centres, start = np.empty(len(p)), starting_totals(prior)
    totals = start.copy()
    for rounds, part in game.parts():
        for t, (row, is_awake, excess) in enumerate(zip(p[rounds], part.awake, part.excess, strict=True)):
            awake = is_awake.nonzero()[0]
            before, after = totals[awake], excess[awake]
            weights = weigh_awake(prior, rate, before, awake, row)
            centres[rounds.start + t] = c = _centre(centre, part, t, weights, excess)
            after -= c
            after += before
            totals[awake] = after

    def every_total() -> Array:
        steps = np.where(game.awake, game.excess - centres[:, None], 0)
        return np.where(game.awake, totals_before(steps, start), np.inf)

    return Weights(p, prior, rate, every_total)


def _in_sweeps(game: Game, prior: Array, rate: float, centre: str) -> Weights:
    """Given the centres, the totals are a cumulative sum; given the totals, each centre is an average."""
    awake, hidden = game.awake.astype(float), np.where(game.awake, 0, np.inf)
    totals = np.empty_like(game.excess)
    totals[0] = starting_totals(prior)

    def improve(rounds: slice, centres: Array) -> Any:
        excess, window = game.excess[rounds], totals[rounds]
        window[1:] = (excess - awake[rounds] * centres[:, None])[:-1]
        np.add.accumulate(window, out=window)
        return _centre(centre, game, rounds, weigh(prior, rate, window + hidden[rounds]), excess)

    settle(improve, *totals.shape)
    return weigh(prior, rate, totals + hidden)


def _centre(centre: str, game: Game, rounds: int | slice, weights: Weights, excess: Array) -> Any:
    """The centre of one round or of several, measured like `excess` from the round's smallest loss."""
    if centre == "mean":
        return weights.average(excess)
    if centre == "mix":
        return weights.mix_loss(excess, weights.rate)
    if centre == "mixture" and isinstance(game, ForecastGame):
        y, forecasts = game.outcomes[rounds], game.filled[rounds]
        return game.above_floor(game.loss.of_average(y, weights.average(forecasts), forecasts, weights), rounds)
    return -game.floor[rounds]
