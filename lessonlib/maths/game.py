"""What a rule is played on: a table of losses, or of forecasts with their outcomes."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lessonlib.maths.arrays import Array, Mask
from lessonlib.maths.losses import Loss


@dataclass(eq=False)
class Game:
    """n rounds of M experts, known by their losses alone."""

    table: Array  # (n, M), NaN where an expert sleeps
    names: tuple[str, ...]

    def __post_init__(self) -> None:
        self.has_sleepers = math.isnan(self.table.max())
        self.lowest: Array = np.fmin.reduce(self.table, axis=1)  # each round's extreme entries
        self.highest: Array = np.fmax.reduce(self.table, axis=1)

    @cached_property
    def awake(self) -> Mask:
        return np.asarray(self.table == self.table)

    @cached_property
    def losses(self) -> Array:
        return self._score()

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
        excess = self._score()
        floor = np.fmin.reduce(excess, axis=1)
        with np.errstate(invalid="ignore"):
            excess -= floor[:, None]
        if math.isnan(excess.max()):  # a sleeper, or ∞ − ∞
            np.fmax(excess, 0, out=excess)
        return floor, excess

    def _score(self) -> Array:
        return self.table.copy(order="K")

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

    def _score(self) -> Array:
        return np.asarray(self.loss(self.outcomes[:, None], self.table))

    @cached_property
    def filled(self) -> Array:
        """The forecasts, with a stand-in for each sleeper so that its zero weight can multiply it."""
        return np.fmax(self.table, self.lowest[:, None]) if self.has_sleepers else self.table

    def assumed_range(self, B: float | None) -> float:
        return self.loss.range if B is None else B
