"""The hypotheses of the theorems. Each check says how and where it fails, or returns None."""

import numpy as np

from lessonlib.maths.arrays import TOLERANCE, Array, Mask, at_most, first
from lessonlib.maths.bounds import admissible
from lessonlib.maths.game import ForecastGame, Game


def exp_concave(game: ForecastGame, rate: float) -> tuple[str, str | None, str | None]:
    """What every bound of the form C/λ needs, in words, followed by its checks."""
    words = f"λ ≤ α = {game.loss.alpha:.6g}, and the data stay in the loss's domain"
    return words, rate_at_most_alpha(game, rate), inside_domain(game)


def bounded_range(game: Game, B: float) -> tuple[str, str | None]:
    """What every bound with a B² term needs, in words, followed by its check."""
    return f"each round's losses span at most B = {B:.6g}", within_range(game, B)


def rate_at_most_alpha(game: ForecastGame, rate: float) -> str | None:
    if admissible(rate, game.loss.alpha):
        return None
    if game.loss.alpha == 0:
        return f"{game.loss.name} is not exp-concave for any α > 0"
    return "λ = {} is above α = {}".format(*_told_apart(rate, game.loss.alpha))


def inside_domain(game: ForecastGame) -> str | None:
    low, high = game.loss.low, game.loss.high
    if at := first(_outside(game.table, low, high)):
        return f"the forecast of {game.cell(*at)} is {_stray(game.table[at], low, high)}"
    low, high = game.loss.outcome_domain
    if at := first(_outside(game.outcomes, low, high)):
        return f"the outcome in round {at[0] + 1} is {_stray(game.outcomes[at], low, high)}"
    return None


def within_range(game: Game, B: float) -> str | None:
    if np.isinf(B):
        return "the losses have no finite range B"
    if isinstance(game, ForecastGame) and game.loss.range <= B:
        return inside_domain(game)
    spread = game.excess.max(axis=1)
    if at := first(spread > B * (1 + TOLERANCE) + np.spacing(np.abs(game.floor))):
        return "the losses in round {} span {}, more than B = {}".format(at[0] + 1, *_told_apart(spread[at], B))
    return None


def centred(game: Game, centre: str, allowed: tuple[str, ...]) -> str | None:
    if centre in allowed or not game.has_sleepers:
        return None
    needed = " or ".join(f'"{name}"' for name in allowed)
    return f'{game.first_sleeper()}, and with sleepers this bound needs centre={needed}, not "{centre}"'


def never_rising(rates: Array) -> str | None:
    at = first(~at_most(rates[1:], rates[:-1]))
    return f"the rate rises in round {at[0] + 2}" if at else None


def _outside(values: Array, low: float, high: float) -> Mask:
    slack = TOLERANCE * (high - low)
    return (values < low - slack) | (values > high + slack)


def _stray(value: float, low: float, high: float) -> str:
    return "{}, outside the loss's domain [{}, {}]".format(*_told_apart(value, low, high))


def _told_apart(*values: float) -> list[str]:
    """The values to six digits, or to as many as it takes to show that they differ."""
    short = [f"{value:.6g}" for value in values]
    return short if len(set(short)) == len(short) else [f"{value:.15g}" for value in values]
