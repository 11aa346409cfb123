"""A search for a chord that shows exp(−αL) not to be concave. It can refute a constant, but never certify one."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lessonlib.maths.arrays import Array

CELLS, END_CELLS, END_SHARE = 1000, 200, 0.004  # the ends get grids of their own, since constants fail there first
FLOOR = 1e-13  # a gap smaller than this share of the losses is put down to rounding
MARGIN = 10  # so is a gap within this many times the noise measured in the loss
# Noise is measured at several steps, as shares of the domain. They are irrational, since round inputs can hide it.
STEPS = math.sqrt(2) * np.array([1e-6, 1e-5, 1e-4, 1e-3])

Outcome = Any  # a number or a label, which reaches the loss as it was listed


@dataclass(frozen=True)
class Violation:
    """On outcome y, the forecast (u + v)/2 loses `gap` more than a concave exp(−αL) would allow."""

    alpha: float
    y: Outcome
    u: float
    v: float
    gap: float

    def __repr__(self) -> str:
        return (
            f"Violating chord: for y = {_shown(self.y)}, from u = {self.u:.15g} to v = {self.v:.15g}.\n"
            f"Its midpoint loses {self.gap:.3g} more than concavity allows, so α = {self.alpha:g} is refuted."
        )


@dataclass(frozen=True)
class NoneFound:
    """A search that refuted nothing. It is false in an `if`. `skipped` holds the (y, u) where L had no value."""

    alpha: float
    skipped: tuple[tuple[Outcome, float], ...]

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        text = f"None found for α = {self.alpha:g}. That is no proof: a chord that was not tried may violate it."
        if self.skipped:
            y, u = self.skipped[0]
            text += (
                f"\nSkipped {len(self.skipped)} point(s) where the loss has no value, such as L({_shown(y)}, {u:g})."
            )
        return text


def find_violation(
    loss: Callable[[Outcome, float], Any],
    alpha: float,
    low: float | None = None,
    high: float | None = None,
    outcomes: Any = None,
) -> Violation | NoneFound:
    """Look for forecasts u and v in [low, high] whose chord of exp(−α·loss(y, ·)) passes above the curve.

    `loss` is called with one outcome and one forecast at a time. The domain defaults to that of a `Loss`, or to
    [0, 1], and the outcomes to nine spread evenly over it.
    """
    if not 0 < alpha < math.inf:
        raise ValueError(f"alpha must be positive and finite, not {alpha}")
    low, high = _domain(loss, low, high)
    if outcomes is None:
        least, most = getattr(loss, "outcome_ends", None) or (low, high)
        outcomes = np.linspace(least, most, 9)
    outcomes = np.array([outcomes] if np.isscalar(outcomes) else [*outcomes])
    if not outcomes.size or (outcomes.dtype.kind == "f" and not np.isfinite(outcomes).all()):
        raise ValueError(f"outcomes must be one or more labels or finite numbers, not {outcomes.tolist()}")
    curves = [_Curve(loss, y, low, high) for y in outcomes.tolist()]
    for curve in curves:
        if found := curve.violation(float(alpha)):
            return found
    if not any(np.isfinite([*curve.seen.values()]).any() for curve in curves):
        raise ValueError(f"the loss has no finite value on [{low:g}, {high:g}]: call it once yourself to see why")
    return NoneFound(alpha, tuple((curve.y, u) for curve in curves for u, at in curve.seen.items() if math.isnan(at)))


def widest_span(loss: Callable[[Outcome, float], Any], y: Outcome, low: float, high: float) -> float:
    """The most by which the losses of two forecasts on a grid over [low, high] differ: the range is at least this."""
    near = (high - low) * np.geomspace(1e-15, 1e-3, 13)  # a loss may have no value at an end, and soar beside it
    values = _Curve(loss, y, low, high)(np.r_[np.linspace(low, high, CELLS + 1), low + near, high - near])
    return float(np.fmax.reduce(values, initial=-np.inf)) - float(np.fmin.reduce(values, initial=np.inf))


def _domain(loss: object, low: float | None, high: float | None) -> tuple[float, float]:
    usual = getattr(loss, "low", 0), getattr(loss, "high", 1)
    low, high = float(usual[0] if low is None else low), float(usual[1] if high is None else high)
    if not 0 < high - low < math.inf:
        raise ValueError(f"the domain needs finite ends with low < high, not [{low}, {high}]")
    if math.ulp(max(-low, high)) > STEPS[0] * (high - low):
        raise ValueError(f"the domain [{low}, {high}] holds too few floating-point numbers: shift it towards 0")
    return low, high


@dataclass
class _Curve:
    """The loss on one outcome, as a function of the forecast."""

    loss: Callable[[Outcome, float], Any]
    y: Outcome
    low: float
    high: float
    seen: dict[float, float] = field(default_factory=dict)

    def __call__(self, forecasts: Array) -> Array:
        self.seen |= {u: _value(self.loss, self.y, u) for u in forecasts.tolist() if u not in self.seen}
        return np.array([self.seen[u] for u in forecasts.tolist()])

    def violation(self, alpha: float) -> Violation | None:
        """The largest of the candidates' gaps that rounding cannot explain."""
        whole, end = np.linspace(self.low, self.high, CELLS + 1), END_SHARE * (self.high - self.low)
        ends = np.linspace([self.low, self.high - end], [self.low + end, self.high], END_CELLS + 1).T
        candidates = [chord for grid in (whole, *ends) for chord in _worst_chords(grid, self(grid), alpha)]
        for gap, u, v in sorted(candidates, reverse=True):
            if all(gap > MARGIN * self._noise(at, step) for step in STEPS for at in (u, (u + v) / 2, v)):
                return Violation(alpha, self.y, u, v, gap)
        return None

    def _noise(self, u: float, step: float) -> float:
        """The rounding error near u. Sixth differences cancel a smooth curve, and their median passes over a kink."""
        inwards = math.copysign(step * (self.high - self.low), (self.low + self.high) / 2 - u)
        with np.errstate(all="ignore"):
            differences = np.abs(np.diff(self(u + inwards * np.arange(25)), 6))
        finite = differences[np.isfinite(differences)]
        return float(np.median(finite)) if finite.size else 0


def _worst_chords(grid: Array, losses: Array, alpha: float) -> Iterator[tuple[float, float, float]]:
    """For each of a range of widths, the gap and the ends of the chord that passes furthest above the curve."""
    for k in np.unique(np.geomspace(1, len(grid) // 2, 16).round().astype(int)):
        left, middle, right = losses[: -2 * k], losses[k:-k], losses[2 * k :]
        with np.errstate(all="ignore"):
            # The chord's height as a loss, −ln(½exp(−α·left) + ½exp(−α·right))/α, in a form that cannot underflow.
            least = np.minimum(left, right)
            gaps = middle - least + np.log1p(np.expm1(-alpha * np.abs(left - right)) / 2) / alpha
            real = gaps > FLOOR * (np.abs(least) + min(1, 1 / alpha))
        if real.any():
            at = np.where(real, gaps, 0).argmax()
            yield float(gaps[at]), float(grid[at]), float(grid[at + 2 * k])


def _shown(y: Outcome) -> str:
    return f"{y:.15g}" if isinstance(y, float) else repr(y)


def _value(loss: Callable[[Outcome, float], Any], y: Outcome, u: float) -> float:
    """L(y, u), or NaN where the arithmetic breaks down. An infinity counts only if the loss returns it on purpose."""
    mishaps: list[str] = []
    try:
        with np.errstate(all="call", call=lambda kind, _: mishaps.append(kind)):
            result = loss(y, u)
    except ArithmeticError, ValueError:
        return math.nan
    value = np.asarray(result)
    if value.size != 1 or value.dtype.kind not in "biuf":
        raise ValueError(f"the loss must return one real number, but L({_shown(y)}, {u:g}) is {result!r}")
    number = float(value.item())
    return number if math.isfinite(number) or (number > 0 and not mishaps) else math.nan
