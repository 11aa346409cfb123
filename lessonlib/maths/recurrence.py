"""Solves a round-by-round recurrence in NumPy-sized steps, instead of one Python step a round."""

from collections.abc import Callable

import numpy as np

from lessonlib.maths.arrays import Array

# A window reaches this many sweeps ahead at the recent pace, but holds no more cells than stay in the cache.
SWEEPS_AHEAD = 48
WINDOW_CELLS = 8000
# A guess has settled when it moves by no more than rounding.
SETTLED = 1e-14


def settle(improve: Callable[[slice, Array], Array], n: int, M: int) -> Array:
    """The n numbers that `improve(rounds, guesses)` leaves unchanged, where each depends only on those before it.

    A sweep recomputes a window of guesses at once. Up to the first guess that moves, all were right, and that one
    is now right too. So every sweep gains at least a round; in practice it gains dozens.
    """
    values, start, pace = np.zeros(n), 0, 1.0
    values[:1] = improve(slice(0, 1), values[:1])
    while start < n - 1:
        window = slice(start, start + 2 + int(min(SWEEPS_AHEAD * pace, WINDOW_CELLS / M)))
        better = improve(window, values[window])
        moved = np.abs(better - values[window])[1:] > SETTLED * np.abs(better[1:])
        values[window] = better
        moved[-1] = True
        gained = 1 + int(moved.argmax())
        start, pace = start + gained, 0.8 * pace + 0.2 * gained
    return values
