"""What an explorer shows, as plain data: panels of marks, some numbers and a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import floor, log10
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lessonlib.interface.theme import FORECASTER, GUIDE, MUTED, Style
from lessonlib.maths.guarantee import Status

type Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Axis:
    """A labelled range. `ticks` holds (position, text) pairs, where the automatic ones will not do."""

    label: str
    low: float
    high: float
    log: bool = False
    ticks: tuple[tuple[float, str], ...] | None = None

    @classmethod
    def around(cls, label: str, *values: ArrayLike) -> Axis:
        """An axis that holds 0 and every finite value. Its limits move in steps, so a drag seldom changes them."""
        numbers = np.concatenate([np.ravel(part) for part in (0.0, *values)])
        numbers = numbers[np.isfinite(numbers)]
        below, above = -numbers.min(), numbers.max()
        margin = round_up(max(below, above) or 1) / 10
        return cls(label, -round_up(max(below, margin)), round_up(max(above * 1.03, margin)))

    def share(self, values: ArrayLike) -> Floats:
        """Where values lie along the axis: 0 at its low end and 1 at its high end."""
        numbers, low, high = np.atleast_1d(np.asarray(values, float)), self.low, self.high
        if np.isnan(numbers).any():
            raise ValueError(f"A value to draw on the axis '{self.label}' is NaN.")
        if self.log:
            numbers, low, high = np.log10(np.maximum(numbers, 1e-300)), log10(low), log10(high)
        span = high - low
        return np.asarray((np.clip(numbers, low - 100 * span, high + 100 * span) - low) / span)


def round_up(value: float) -> float:
    """The least of 1, 2, 3, 5, 10, 20, … (or 0.5, 0.3, …) that is at least `value`."""
    decade = 10.0 ** floor(log10(value))
    return next(step * decade for step in (1, 2, 3, 5, 10) if step * decade >= value * (1 - 1e-9))


@dataclass(frozen=True)
class Line:
    x: ArrayLike
    y: ArrayLike
    style: Style = FORECASTER
    label: str = ""


@dataclass(frozen=True)
class Points:
    x: ArrayLike
    y: ArrayLike
    style: Style = FORECASTER
    label: str = ""


@dataclass(frozen=True)
class Area:
    """The region between two curves."""

    x: ArrayLike
    bottom: ArrayLike
    top: ArrayLike
    style: Style = MUTED
    label: str = ""


@dataclass(frozen=True)
class Bars:
    """Rectangles centred on `x`, from `bottom` to `top`."""

    x: ArrayLike
    top: ArrayLike
    style: Style = MUTED
    label: str = ""
    width: ArrayLike = 0.8
    bottom: ArrayLike = 0.0


@dataclass(frozen=True)
class Rule:
    """A vertical line at `x`, with text beside it at `height`, a share of the panel's height."""

    x: float
    text: str = ""
    height: float = 0.95
    style: Style = GUIDE
    text_on_left: bool = False  # where there is room on both sides


@dataclass(frozen=True)
class Text:
    x: float
    y: float
    text: str
    align: str = "center"


type Mark = Line | Points | Area | Bars | Rule | Text


@dataclass(frozen=True)
class Panel:
    """One pair of axes. `alt` says in words what it shows at these settings; marks with a label enter the legend."""

    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    alt: str


@dataclass(frozen=True)
class Picture:
    """One to three panels and what to read from them. The first row of `table` is its header."""

    panels: Sequence[Panel]
    verdict: str
    numbers: Mapping[str, float | str] = field(default_factory=dict)
    status: Status | None = None
    table: Sequence[Sequence[float | str]] = ()


def number(value: float | str, digits: int = 6) -> str:
    """A number as the course prints it. Rounding dust becomes 0, so the text is the same on every machine."""
    if isinstance(value, str):
        return value
    if np.isnan(value):
        raise ValueError("A number to show is NaN.")
    return f"{0 if abs(value) < 1e-11 else value:.{digits}g}".replace("inf", "∞").replace("-", "−")


def shortened(text: str, room: float) -> str:
    """Printable text, cut to about the width of `room` ordinary letters."""
    text = "".join(letter if letter.isprintable() else "?" for letter in text)
    widths = (1.8 if c in "mwMW@%" or east_asian_width(c) == "W" else 1.3 if c.isupper() else 1 for c in text)
    fits = sum(width <= room for width in accumulate(widths))
    return text if fits == len(text) else text[: fits - 1] + "…"
