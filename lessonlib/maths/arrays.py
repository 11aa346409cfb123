"""The array types, and the one tolerance, that the maths shares."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[np.float64]]
Mask = np.ndarray[Any, np.dtype[np.bool_]]
Indices = np.ndarray[Any, np.dtype[np.intp]]

TOLERANCE = 1e-12

# From this many experts on, one round is enough work for a NumPy call. With fewer, the work is done by column.
MANY_EXPERTS = 64


def at_most(value: Any, limit: Any) -> Any:
    """Whether value ≤ limit, forgiving rounding: 1 − 1/1.25 is a hair below 0.2."""
    return np.less_equal(value, limit + TOLERANCE * np.abs(limit))


def first(mask: Mask | np.bool_) -> tuple[int, ...] | None:
    """The index of the earliest True, or None."""
    return tuple(int(i) for i in np.unravel_index(mask.argmax(), mask.shape)) if np.count_nonzero(mask) else None


def totals_before(steps: Array, start: Any = 0.0) -> Array:
    """Row t holds `start` plus the rows before t."""
    totals = np.empty_like(steps)
    totals[0] = start
    if steps[0].size >= MANY_EXPERTS:  # several times faster than cumsum, which goes down one column at a time
        for t in range(1, len(steps)):
            np.add(totals[t - 1], steps[t - 1], out=totals[t])
        return totals
    totals[1:] = steps[:-1]
    return np.add.accumulate(totals, out=totals)


def rounds(n: int) -> Array:
    """t = 1, …, n."""
    return np.arange(1.0, n + 1)
