"""Small sequences that each make one point.

Those that return (forecasts, outcomes) are for `aggregate(*sequence, loss=..., rate=...)`. Those that return one
table of losses are for `hedge`. NaN means asleep. Squared loss on [0, 1] is meant unless another is named.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lessonlib.maths.arrays import Array

ASLEEP = np.nan


def constant_experts(forecasts: Sequence[float], outcomes: Sequence[float], n: int) -> tuple[Array, Array]:
    """Experts who never change their forecasts, against outcomes that repeat in a cycle."""
    return _cycle([forecasts], n), _cycle(outcomes, n)


def exactly_tight() -> tuple[Array, Array]:
    """Log loss at λ = 1: half of the remaining experts are certain and wrong each round, so the regret is ln 4."""
    return _cycle([[1, 1, 0, 0], [1, 0, 1, 0]], 2), np.ones(2)


def nearly_tight(n: int = 200) -> tuple[Array, Array]:
    """Two similar experts, one always a little better: at λ = α the regret almost reaches C/λ."""
    return constant_experts([0, 0.1], [1], n)


def swapping(n: int = 1000) -> tuple[Array, Array]:
    """Two experts swap forecasts every round: at λ = 1 the regret passes C/λ and keeps growing."""
    return _cycle([[0, 0.4], [0.4, 0]], n), np.ones(n)


def just_above_alpha(n: int = 1000) -> tuple[Array, Array]:
    """Even λ = 0.55, a tenth above α, exceeds C/λ here."""
    return constant_experts([0, 0.05], [1], n)


def alternating(n: int = 1000) -> tuple[Array, Array]:
    """Experts 0 and 1 against alternating outcomes: C/λ holds well beyond α, though nothing guarantees it."""
    return constant_experts([0, 1], [0, 1], n)


def wrong_domain(n: int = 100) -> tuple[Array, Array]:
    """The same on [0, 3], where α is 1/18 and the λ = ½ that suits [0, 1] fails."""
    return constant_experts([0, 3], [0, 3], n)


def range_nearly_tight(n: int = 1000, run_in: int = 64) -> tuple[Array, Array]:
    """Absolute loss: alternating outcomes use up λn/8, then a final run of 1s uses up C/λ."""
    forecasts, outcomes = alternating(n)
    outcomes[max(n - run_in, 0) :] = 1
    return forecasts, outcomes


def seven_in_ten(n: int = 1000) -> tuple[Array, Array]:
    """Four constant experts and seven 1s in every ten outcomes: halving λ doubles the bound, not the loss."""
    return constant_experts([0.1, 0.4, 0.7, 0.9], [1] * 7 + [0] * 3, n)


def mean_centring_fails(opening: int = 2000, ending: int = 200) -> tuple[Array, Array]:
    """A third expert sleeps while "mean" centring inflates the others' weights, then wakes and is right."""
    return _after_alternating(opening, [0, 0, 1], ending)


def mixture_centring_fails(opening: int = 4000, ending: int = 4000) -> tuple[Array, Array]:
    """A third expert sleeps while "mixture" centring deflates the others' weights, then wakes and is wrong."""
    return _after_alternating(opening, [1, 1, 0], ending)


def leader_trap(n: int = 1000) -> Array:
    """Losses under which whoever leads is wrong next, so follow the leader has regret about n/2."""
    losses = _cycle([[1, 0], [0, 1]], n)
    losses[0, 0] = 0.5
    return losses


def poor_specialist(n: int = 1000, every: int = 10) -> Array:
    """A generalist loses 0.3. A specialist loses 0.9 but is seldom awake, so it looks best if sleep is free."""
    return _cycle([[0.3, ASLEEP]] * (every - 1) + [[0.3, 0.9]], n)


def hard_rounds_alone(alone: int = 500, together: int = 500) -> Array:
    """One expert faces the hard rounds alone, then beats a newcomer. Without centring it is never forgiven."""
    return np.vstack([_cycle([[1, ASLEEP]], alone), _cycle([[0, 1]], together)])


def incremental_trap(n: int = 10_000, early: float = 0.3) -> Array:
    """One expert loses the early rounds and the other the rest. An incremental update overweights the early ones."""
    turn = round(early * n)
    return np.vstack([_cycle([[1, 0]], turn), _cycle([[0, 1]], n - turn)])


def _after_alternating(opening: int, last: Sequence[float], ending: int) -> tuple[Array, Array]:
    before, after = constant_experts([0, 1, ASLEEP], [0, 1], opening), constant_experts(last, [1], ending)
    return np.vstack([before[0], after[0]]), np.concatenate([before[1], after[1]])


def _cycle(rows: Any, n: int) -> Array:
    return np.array(rows, dtype=float)[np.arange(n) % len(rows)]
