"""What a rule is played on: a table of losses, or of forecasts with their outcomes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lessonlib.maths.arrays import Array, Mask
from lessonlib.maths.losses import Loss

PART_CELLS = 120_000  # few enough to stay in the cache


@dataclass(eq=False)
class Game:
    """n rounds of M experts, known by their losses alone."""

    table: Array  # (n, M), NaN where an expert sleeps
    names: tuple[str, ...]

    @cached_property
    def has_sleepers(self) -> bool:
        return math.isnan(self.table.max())

    @cached_property
    def lowest(self) -> Array:
        """Each round's smallest entry."""
        return np.asarray(np.fmin.reduce(self.table, axis=1))

    @cached_property
    def highest(self) -> Array:
        return np.asarray(np.fmax.reduce(self.table, axis=1))

    @cached_property
    def awake(self) -> Mask:
        return np.asarray(self.table == self.table)

    @cached_property
    def losses(self) -> Array:
        return self._score(self.table)

    @cached_property
    def largest_loss(self) -> float:
        """A convex loss is largest at one of a round's extreme entries."""
        return float(self._score(np.column_stack([self.lowest, self.highest])).max())

    @property
    def floor(self) -> Array:
        """Each round's smallest loss."""
        return self._floor_and_excess[0]

    @property
    def excess(self) -> Array:
        """The losses above their round's floor, 0 for a sleeper. Sums of these lose no digits to an offset."""
        return self._floor_and_excess[1]

    @cached_property
    def _floor_and_excess(self) -> tuple[Array, Array]:
        excess = self._score(self.table)
        floor = np.fmin.reduce(excess, axis=1)
        if self.has_sleepers or floor.max() == np.inf:
            with np.errstate(invalid="ignore"):  # ∞ − ∞ counts as 0 too
                excess -= floor[:, None]
            return floor, np.fmax(excess, 0, out=excess)
        excess -= floor[:, None]
        return floor, excess

    def above_floor(self, loss: Any, rounds: int | slice = slice(None)) -> Any:
        """A forecaster's loss, measured as `excess` is: 0 in a round that every awake expert loses infinitely."""
        floor = self.floor[rounds]
        return np.subtract(loss, floor, out=np.zeros(floor.shape), where=floor < np.inf)

    def _score(self, entries: Array) -> Array:
        return entries.copy(order="K")

    def parts(self) -> Iterator[tuple[slice, Self]]:
        """A few rounds at a time. Fresh memory for a whole large table costs more than the arithmetic on it."""
        step = max(1, PART_CELLS // len(self.names))
        for start in range(0, len(self.table), step):
            rounds = slice(start, start + step)
            part = self._part(rounds)
            part.has_sleepers, part.lowest, part.highest = self.has_sleepers, self.lowest[rounds], self.highest[rounds]
            yield rounds, part

    def _part(self, rounds: slice) -> Self:
        return replace(self, table=self.table[rounds])

    def assumed_range(self, B: float | None) -> float:
        """The B for a range bound: the caller's, or else the widest spread of the losses in a round."""
        return float(self.excess.max()) if B is None else B

    def cell(self, t: int, j: int) -> str:
        return f"{self.names[j]} in round {t + 1}"

    def first_sleeper(self) -> str:
        t, j = np.argwhere(~self.awake)[0]
        return f"{self.names[j]} sleeps in round {t + 1}"


@dataclass(eq=False)
class ForecastGame(Game):
    """A game whose table holds forecasts, which a loss function scores against the outcomes."""

    outcomes: Array
    loss: Loss

    def _score(self, entries: Array) -> Array:
        return np.asarray(self.loss(self.outcomes[:, None], entries))

    def _part(self, rounds: slice) -> Self:
        return replace(self, table=self.table[rounds], outcomes=self.outcomes[rounds])

    def average(self, p: Array) -> Array:
        """Each round's average forecast under the weights p."""
        if len(p) > 1 and p.size > PART_CELLS:
            return np.concatenate([part.average(p[rounds]) for rounds, part in self.parts()])
        average = np.add.reduce((p * self.filled).T)
        # Rounding can carry an average past every forecast, and so out of the domain.
        return np.asarray(np.minimum(np.maximum(average, self.lowest), self.highest))

    @cached_property
    def filled(self) -> Array:
        """The forecasts, with a stand-in for each sleeper so that its zero weight can multiply it."""
        return np.fmax(self.table, self.lowest[:, None]) if self.has_sleepers else self.table

    def assumed_range(self, B: float | None) -> float:
        return self.loss.range if B is None else B
