"""Weights p ∝ π·exp(−λ·totals), and averages under them. Experts lie along the last axis."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lessonlib.maths.arrays import Array, Indices, totals_before


@dataclass(eq=False)
class Weights:
    """The weights of one round or of many. Their logarithms come from the totals, and only when asked for."""

    p: Array
    prior: Array
    rate: Any
    totals: Callable[[], Array]

    @cached_property
    def log(self) -> Array:
        """ln p, exact even where p has underflowed to 0."""
        with np.errstate(all="ignore"):
            scores = np.log(self.prior) + _exponents(self.rate, self.totals())
        return np.asarray(scores - log_sum_exp(scores)[..., None])

    def average(self, values: Array) -> Any:
        """Σ p·values, for finite values."""
        return self.p.dot(values) if self.p.ndim == 1 else np.einsum("tj,tj->t", self.p, values)

    def mean_loss(self, losses: Array) -> Any:
        """Σ p·ℓ. An infinite loss counts only if its expert has weight."""
        infinite = np.isinf(losses)
        if not infinite.any():
            return self.average(losses)
        counts = (infinite & (self.log > -np.inf)).any(axis=-1)
        return np.where(counts, np.inf, self.average(np.where(infinite, 0, losses)))

    def mix_loss(self, losses: Array, rate: Any) -> Any:
        """−(1/λ) ln Σ p·exp(−λℓ), for losses ≥ 0."""
        exponents = (losses.T * -rate).T
        drop = self.average(np.expm1(exponents))
        # log1p keeps the digits at a tiny rate; log space keeps them at a huge one.
        log_sum, steep = np.log1p(np.maximum(drop, -0.99)), drop < -0.99
        if steep.any():
            log_sum = np.where(steep, log_sum_exp(self.log + exponents), log_sum)
        return log_sum / -rate


def weigh(prior: Array, rate: Any, totals: Array) -> Weights:
    """`rate` is one λ, or one for each round. A sleeper or a zero prior needs an infinite total."""
    return Weights(_normalised(prior, _exponents(rate, totals)), prior, rate, lambda: totals)


def weigh_awake(prior: Array, rate: float, totals: Array, awake: Indices, p: Array) -> Weights:
    """`weigh` for one round, into a row `p` of zeros. `totals` holds those of the `awake` experts alone.

    This runs once a round, so it uses the quickest NumPy calls and takes no exponential for a sleeper.
    """
    exponents = totals[totals.argmin()] - totals
    exponents *= rate
    p[awake] = np.exp(exponents, exponents)
    total = p.dot(prior)
    p *= prior
    p /= total

    def every_total() -> Array:
        spread = np.full(len(p), np.inf)
        spread[awake] = totals
        return spread

    return Weights(p, prior, rate, every_total)


def weigh_history(prior: Array, rate: Any, losses: Array) -> Weights:
    """The weights before each round, when everyone is awake: the totals are just cumulative losses."""

    def totals() -> Array:
        return totals_before(losses, starting_totals(prior))

    rate, scratch = as_factor(rate), totals()
    return Weights(_normalised(prior, _exponents(rate, scratch, out=scratch)), prior, rate, totals)


def starting_totals(prior: Array) -> Array:
    """0, or ∞ for an expert with no prior mass, who must never count as the leader."""
    return np.where(prior > 0, 0.0, np.inf)


def as_factor(rate: Any) -> Any:
    """The rate, with 0 and ∞ moved just inside the reals: formulas then give their limits, and never 0·∞."""
    return min(max(rate, 1e-200), 1e200) if isinstance(rate, float) else rate.clip(1e-200, 1e200)


def log_sum_exp(terms: Array) -> Any:
    """ln Σ exp(terms), without overflow."""
    top = terms.max(axis=-1, initial=-1e308)
    with np.errstate(divide="ignore"):
        return top + np.log(np.exp(terms - top[..., None]).sum(axis=-1))


def _exponents(rate: Any, totals: Array, out: Array | None = None) -> Array:
    # Measuring from the leader prevents overflow, and leaves a tie to the prior however large the rate.
    by_expert = totals.T
    exponents: Array = np.subtract(np.minimum.reduce(by_expert), by_expert, out=None if out is None else out.T)
    exponents *= rate
    return exponents.T


def _normalised(prior: Array, exponents: Array) -> Array:
    """π·exp(exponents), scaled to sum to 1. It works in place: fresh memory costs as much as the arithmetic."""
    p = np.exp(exponents, out=exponents)
    p *= prior
    by_expert = p.T
    by_expert /= np.add.reduce(by_expert)
    return p
