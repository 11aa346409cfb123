"""Weights kept as logarithms, so that none overflows and none is lost to underflow. Experts lie along the last axis."""

from typing import Any

import numpy as np

from lessonlib.maths.arrays import Array


def log_sum_exp(terms: Array) -> Any:
    """ln Σ exp(terms)."""
    top = np.maximum(terms.max(axis=-1), -np.finfo(float).max)
    with np.errstate(divide="ignore"):
        return top + np.log(np.exp(terms - top[..., None]).sum(axis=-1))


def as_factor(rate: Any) -> Any:
    """The rate, with 0 and ∞ moved just inside the reals: formulas then give their limits, and never 0·∞."""
    return np.clip(rate, 1e-200, 1e200)


def log_weights(prior: Array, rate: Any, totals: Array) -> Array:
    """ln p for p ∝ π·exp(−λ·totals). An infinite total gives weight 0."""
    with np.errstate(divide="ignore", over="ignore"):
        totals = np.where(prior > 0, totals, np.inf)
        # Subtracting the leader's total first leaves a tie to the prior, however large the rate.
        scores = np.log(prior) - as_factor(rate)[..., None] * (totals - totals.min(axis=-1, keepdims=True))
    normalised: Array = scores - log_sum_exp(scores)[..., None]
    return normalised


def mean_loss(log_p: Array, losses: Array) -> Any:
    """Σ p·ℓ. An expert with no weight adds nothing, even if its loss is infinite."""
    return (np.exp(log_p) * np.where(np.exp(log_p) > 0, losses, 0)).sum(axis=-1)


def mix_loss(log_p: Array, rate: Any, losses: Array) -> Any:
    """−(1/λ) ln Σ p·exp(−λℓ), for losses ≥ 0."""
    rate = as_factor(rate)
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        exponents = -rate[..., None] * losses
        drop = (np.exp(log_p) * np.expm1(exponents)).sum(axis=-1)
        # log1p keeps the digits at a tiny rate; log space keeps them at a huge one.
        return -np.where(drop > -0.5, np.log1p(drop), log_sum_exp(log_p + exponents)) / rate
