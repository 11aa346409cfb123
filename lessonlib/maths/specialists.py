"""What sleeping buys: infinitely many experts, and a best expert that changes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lessonlib.maths import bounds, hypotheses
from lessonlib.maths.arrays import Array, rounds
from lessonlib.maths.game import ForecastGame
from lessonlib.maths.guarantee import Guarantee
from lessonlib.maths.inputs import (
    checked_prior,
    checked_schedule,
    checked_size,
    either_game,
    forecast_game,
    loss_game,
    require_every_loss,
)
from lessonlib.maths.losses import Loss
from lessonlib.maths.rules import play
from lessonlib.maths.run import Run
from lessonlib.maths.sharing import shared_log_weights
from lessonlib.maths.weights import weigh


def countable(
    table: Any,
    outcomes: Any = None,
    loss: Loss | None = None,
    *,
    rate: float,
    centre: str = "mix",
    names: Sequence[str] | None = None,
) -> Run:
    """Infinitely many experts under π_i = 1/(i(i + 1)), of whom the table holds the first k.

    The others have not woken, so their weights have not moved: one last column carries their mass, 1/(k + 1).
    """
    game = either_game(table, outcomes, loss, names)
    n, k = game.table.shape
    game = replace(game, table=np.vstack([game.table.T, np.full(n, np.nan)]).T, names=(*game.names, "all the rest"))
    return play(game, rate, np.append(_waking_prior(k), 1 / (k + 1)), centre)


def specialist_copies(table: Any) -> tuple[Array, Array]:
    """For each round s and expert j, a copy of j that wakes in round s; and the copies' prior 1/(M·s(s + 1)).

    Copy (j, s) is column (s − 1)·M + j. The table has n²M cells, so this is for seeing what `tracking` computes.
    """
    table = loss_game(table, None).table
    n, M = table.shape
    if n * n * M > 2e7:
        raise ValueError(f"{n} rounds of {n * M} copies pass the limit of 20 million cells: use ll.tracking")
    awake = rounds(n)[:, None] >= rounds(n).repeat(M)
    return np.where(awake, np.tile(table, n), np.nan), _waking_prior(n).repeat(M) / M


def tracking(forecasts: Any, outcomes: Any, loss: Loss, rate: float, *, names: Sequence[str] | None = None) -> Run:
    """Exponential weights over `specialist_copies` with "mix" centring, each expert's copies summed.

    The copies that wake in round t hold 1/t² of the awake weight, so this is fixed share with that schedule.
    """
    game = forecast_game(forecasts, outcomes, loss, names)
    run = _share("Tracking by specialists", game, rate, 1 / rounds(len(game.table)) ** 2)
    return replace(run, theorems=lambda run: [_on_intervals(run, game)])


def fixed_share(
    forecasts: Any,
    outcomes: Any,
    loss: Loss,
    rate: float,
    share: Any,
    *,
    switches: int = 0,
    names: Sequence[str] | None = None,
) -> Run:
    """Before each round, p ← (1 − share)·p + share/M. `share` is one number, or one for each round.

    With one number, the guarantee is against the best path of experts with at most `switches` switches.
    """
    game = forecast_game(forecasts, outcomes, loss, names)
    shares = checked_schedule("share", share, len(game.table))
    if shares.max() > 1:
        raise ValueError(f"share must be at most 1, not {shares.max():g}")
    if not checked_size("switches", switches).is_integer():
        raise ValueError(f"switches must be a whole number, not {switches}")
    run = _share("Fixed share", game, rate, shares)
    if np.ndim(share):
        return run
    return replace(run, theorems=lambda run: [_on_paths(run, game, shares[0], int(switches))])


def _waking_prior(k: int) -> Array:
    return 1 / (rounds(k) * (rounds(k) + 1))


def _share(rule: str, game: ForecastGame, rate: float, shares: Array) -> Run:
    require_every_loss(game, rule.lower())
    rate, prior = checked_size("rate", rate), checked_prior(None, game.names)
    weights = weigh(prior, 1.0, -shared_log_weights(shares, rate * game.excess))
    return Run(rule, game, prior, np.full(len(shares), rate), weights, lambda run: ())


def _on_intervals(run: Run, game: ForecastGame) -> Guarantee:
    """For each round and expert, the interval ending there on which the regret comes closest to its bound."""
    n, M = run.regret.shape
    allowed = bounds.interval(M, rounds(n), run.rate)
    before = np.vstack([np.zeros(M), run.regret[:-1]])
    ceiling = before + allowed[:, None]
    is_lowest = ceiling == np.minimum.accumulate(ceiling)
    start = np.maximum.accumulate(np.where(is_lowest, np.arange(n)[:, None], 0))
    guarantee = run.claim("interval", allowed[start], *hypotheses.exp_concave(game, run.rate))
    return replace(guarantee, regret=run.regret - np.take_along_axis(before, start, axis=0))


def _on_paths(run: Run, game: ForecastGame, share: float, switches: int) -> Guarantee:
    """For each round and expert, the regret to the best path that ends there."""
    n, M = run.regret.shape
    regret = run.regret
    for _ in range(min(switches, n - 1)):
        gain_by_switching = np.maximum.accumulate(regret.max(axis=1, keepdims=True) - run.regret)
        regret = run.regret.copy(order="F")
        regret[1:] += gain_by_switching[:-1]
    bound = bounds.switching(M, rounds(n)[:, None], switches, share, run.rate)
    return replace(run.claim("switching", bound, *hypotheses.exp_concave(game, run.rate)), regret=regret)
