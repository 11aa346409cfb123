"""The array types, and the one tolerance, that the maths shares."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[np.float64]]
Mask = np.ndarray[Any, np.dtype[np.bool_]]

TOLERANCE = 1e-12


def at_most(value: Any, limit: Any) -> Any:
    """Whether value ≤ limit, forgiving rounding: 1 − 1/1.25 is a hair below 0.2."""
    return np.less_equal(value, limit + TOLERANCE * np.abs(limit))


def first(mask: Mask) -> tuple[int, ...] | None:
    """The index of the earliest True, or None."""
    return tuple(int(i) for i in np.unravel_index(mask.argmax(), mask.shape)) if mask.any() else None
