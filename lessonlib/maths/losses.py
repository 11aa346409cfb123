"""Loss functions L(y, u), each with its domain and its best constants on that domain."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lessonlib.maths.arrays import Array
from lessonlib.maths.weights import Weights, log_sum_exp

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Loss:
    """A loss that is convex in the forecast. Its constants hold for forecasts in [low, high]."""

    name: str
    formula: Callable[[Array, Array], Array] = field(repr=False)
    alpha: float  # the largest α for which exp(−αL) is concave in the forecast; 0 if there is none
    range: float  # the most by which two forecasts' losses can differ on one outcome
    low: float
    high: float
    scale: float = field(default=1.0, repr=False)

    def __call__(self, y: ArrayLike, u: ArrayLike) -> Any:
        value = self.formula(np.asarray(y, dtype=float), np.asarray(u, dtype=float))
        return value if self.scale == 1 else self.scale * value

    @property
    def outcome_domain(self) -> tuple[float, float]:
        """The interval of outcomes for which the constants hold."""
        return self.low, self.high

    def scaled(self, c: float) -> Loss:
        """c·L, a change of units: the range becomes cB and the constant α/c."""
        if not 0 < c < math.inf:
            raise ValueError(f"the scale c must be positive and finite, not {c}")
        name = self.name if c == 1 else f"{c:g} × {self.name}"
        return replace(self, name=name, alpha=self.alpha / c, range=self.range * c, scale=self.scale * c)

    def of_average(self, y: Array, u: Array, forecasts: Array, weights: Weights) -> Any:
        """L(y, u), where u is the weighted average of the forecasts."""
        return self(y, u)

    def last_digit(self, y: Array, u: Array) -> Any:
        """How much `of_average` changes with the last digit of the average."""
        inwards = np.where(u < (self.low + self.high) / 2, self.high, self.low)
        return self(y, np.nextafter(u, inwards)) - self(y, u)


class LogLoss(Loss):
    """Log loss, whose outcomes reach 0 and 1 even where its forecasts do not."""

    @property
    def outcome_domain(self) -> tuple[float, float]:
        return 0.0, 1.0

    def of_average(self, y: Array, u: Array, forecasts: Array, weights: Weights) -> Any:
        """Averages in log space: u = 1 − 10⁻²⁰ rounds to 1, which would turn a loss of 46 into infinity."""
        with np.errstate(divide="ignore"):
            log_yes = log_sum_exp(weights.log + np.log(forecasts))
            log_no = log_sum_exp(weights.log + np.log1p(-forecasts))
        return self.scale * _cross_entropy(y, log_yes, log_no)

    def last_digit(self, y: Array, u: Array) -> Any:
        return np.full_like(u, 1e-15 * self.scale)


def power(p: float, low: float = 0, high: float = 1) -> Loss:
    """|y − u|^p for p ≥ 1. On an interval of width D its range is D^p and its constant (1 − 1/p)/D^p."""
    if not 1 <= p < math.inf:
        raise ValueError(f"p must be finite and at least 1, or the loss is not convex; got {p}")
    if not -math.inf < low < high < math.inf:
        raise ValueError(f"the domain needs finite ends with low < high, not [{low}, {high}]")
    span = float(high - low) ** p
    name = {1.0: "absolute loss", 2.0: "squared loss"}.get(p, f"|y − u|^{p:.4g}")
    formula = (lambda y, u: (y - u) ** 2) if p == 2 else (lambda y, u: abs(y - u) ** p)
    return Loss(name, formula, alpha=(p - 1) / p / span, range=span, low=float(low), high=float(high))


def squared(low: float = 0, high: float = 1) -> Loss:
    """(y − u)². On [0, 1], α = ½ and B = 1."""
    return power(2, low, high)


def absolute(low: float = 0, high: float = 1) -> Loss:
    """|y − u|: convex and bounded, but exp-concave for no α > 0."""
    return power(1, low, high)


def with_constants(alpha: float, B: float) -> Loss:
    """B·|y − u|^p on [0, 1] with p = 1/(1 − αB): a loss with exactly this best constant and this range."""
    if not (alpha >= 0 and B > 0 and alpha * B < 1):
        raise ValueError(f"a power loss needs alpha ≥ 0, B > 0 and alpha·B < 1; got alpha = {alpha}, B = {B}")
    return replace(power(1 / (1 - alpha * B)).scaled(B), alpha=float(alpha))


def log(epsilon: float = 0) -> Loss:
    """−y ln u − (1 − y) ln(1 − u), with α = 1. Its range is finite only for forecasts in [ε, 1 − ε] with ε > 0."""
    if not 0 <= epsilon < 0.5:
        raise ValueError(f"epsilon must be at least 0 and below ½, not {epsilon}")
    span = math.log1p(-epsilon) - math.log(epsilon) if epsilon else math.inf
    return LogLoss("log loss", _log_loss, alpha=1.0, range=span, low=float(epsilon), high=1.0 - epsilon)


def _log_loss(y: Array, u: Array) -> Any:
    for name, values in ("outcomes", y), ("forecasts", u):
        if (stray := values[(values < 0) | (values > 1)]).size:
            raise ValueError(f"log loss needs {name} between 0 and 1, not {stray[0]:.15g}")
    with np.errstate(divide="ignore"):
        return _cross_entropy(y, np.log(u), np.log1p(-u))


def _cross_entropy(y: Array, log_yes: Array, log_no: Array) -> Any:
    # Masking keeps 0·∞ from becoming NaN when a certain forecast comes true.
    return 0.0 - y * np.where(y == 0, 0, log_yes) - (1 - y) * np.where(y == 1, 0, log_no)
