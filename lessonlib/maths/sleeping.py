"""The centred update: an awake expert's total moves by its loss minus the round's centre, and a sleeper's stays."""

from typing import Any

import numpy as np

from lessonlib.maths.arrays import MANY_EXPERTS, Array
from lessonlib.maths.game import ForecastGame, Game
from lessonlib.maths.recurrence import settle
from lessonlib.maths.weights import Weights, starting_totals, weigh


def sleeping_weights(game: Game, prior: Array, rate: float, centre: str) -> Weights:
    method = _round_by_round if len(prior) >= MANY_EXPERTS else _in_sweeps
    return method(game, prior, rate, centre)


def _round_by_round(game: Game, prior: Array, rate: float, centre: str) -> Weights:
    result = Weights(np.zeros(game.table.shape), prior, rate, np.full(game.table.shape, np.inf))
    totals = starting_totals(prior)
    for t, (is_awake, excess) in enumerate(zip(game.awake, game.excess, strict=True)):
        awake = is_awake.nonzero()[0]
        weights, excess = weigh(prior[awake], rate, totals[awake]), excess[awake]
        result.p[t][awake], result.totals[t][awake] = weights.p, weights.totals
        totals[awake] = weights.totals + (excess - _centre(centre, game, (t, awake), weights, excess))
    return result


def _in_sweeps(game: Game, prior: Array, rate: float, centre: str) -> Weights:
    """Given the centres, the totals are a cumulative sum; given the totals, each centre is an average."""
    awake, hidden = game.awake.astype(float), np.where(game.awake, 0, np.inf)
    totals = np.empty_like(game.excess)
    totals[0] = starting_totals(prior)

    def improve(rounds: slice, centres: Array) -> Any:
        excess, window = game.excess[rounds], totals[rounds]
        window[1:] = (excess - awake[rounds] * centres[:, None])[:-1]
        np.add.accumulate(window, out=window)
        return _centre(centre, game, (rounds,), weigh(prior, rate, window + hidden[rounds]), excess)

    settle(improve, *totals.shape)
    return weigh(prior, rate, totals + hidden)


def _centre(centre: str, game: Game, cells: tuple[Any, ...], weights: Weights, excess: Array) -> Any:
    """The centre of one round or of several, measured like `excess` from the round's smallest loss."""
    if centre == "mean":
        return weights.average(excess)
    if centre == "mix":
        return weights.mix_loss(excess, weights.rate)
    if centre == "mixture" and isinstance(game, ForecastGame):
        y, forecasts = game.outcomes[cells[0]], game.filled[cells]
        return game.loss.of_average(y, weights.average(forecasts), forecasts, weights) - game.floor[cells[0]]
    return -game.floor[cells[0]]
