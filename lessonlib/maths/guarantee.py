"""What one theorem says about one run."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from lessonlib.maths.arrays import TOLERANCE, Array, Mask, first


class Status(Enum):
    GUARANTEED = "guaranteed"
    HELD = "not guaranteed, but held this time"
    EXCEEDED = "not guaranteed, and exceeded"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True, eq=False, repr=False)
class Guarantee:
    """A theorem's bound on a run's regret. The bound is given even where the theorem does not apply."""

    name: str
    bound: Array  # (n, M), after each round
    regret: Array  # (n, M), the regret that the theorem bounds
    hypotheses: str  # what the theorem needs, in words
    failures: tuple[str, ...]  # each hypothesis that fails, and where
    rounding: Array  # (n, 1), how far rounding may have moved the regret
    against: str = "{}"  # whom the regret is to, with {} for an expert's name

    @property
    def applies(self) -> bool:
        return not self.failures

    @property
    def reason(self) -> str:
        """Why the theorem applies, or why it does not."""
        return "; ".join(self.failures) or self.hypotheses

    @cached_property
    def above(self) -> Mask:
        """(n, M): where the regret is above the bound by more than rounding."""
        limit: Array = self.bound * (1 + TOLERANCE) + self.rounding
        return self.regret > limit

    def culprit(self, comparator: int) -> int:
        """The expert to show: the comparator, unless the bound is exceeded only for others; then the first of those."""
        at = first(self.above)
        return at[1] if at and not self.above[:, comparator].any() else comparator

    @property
    def first_exceeded(self) -> int | None:
        """The first round, counted from 1, in which the regret to some expert is above the bound."""
        at = first(self.above)
        return at[0] + 1 if at else None

    @property
    def exceeded(self) -> bool:
        return self.first_exceeded is not None

    @property
    def status(self) -> Status:
        if self.exceeded:
            return Status.EXCEEDED
        return Status.GUARANTEED if self.applies else Status.HELD

    def __repr__(self) -> str:
        when = f", first in round {self.first_exceeded}" if self.exceeded else ""
        return f"{self.name} bound: {self.status}{when} ({self.reason})"
