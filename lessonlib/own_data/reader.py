"""Read a student's own forecasts from a CSV file: one outcome column, and one column for each expert."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lessonlib.maths.arrays import Array, first
from lessonlib.own_data.columns import LABELS, SET_ASIDE, WORDS, reasons_against
from lessonlib.own_data.dates import READINGS, trend
from lessonlib.own_data.rounds import BY_HAND, RESHAPE, oldest_first, without_summaries
from lessonlib.own_data.sheet import Sheet, Source

ORDERS = *READINGS, *BY_HAND


@dataclass(frozen=True, eq=False)
class Table:
    """The rounds of a file, oldest first, with an account of every column and line that was not used."""

    forecasts: Array  # (n, M), NaN where an expert is asleep
    outcomes: Array  # (n,)
    next_forecasts: Array  # (k, M), of the rows that follow the last outcome
    names: list[str]  # of the M experts
    outcome: str  # the outcome column's name as the file spells it
    columns: list[str]  # every column, in the file's order
    unused: dict[str, str]  # column: why it is not an expert
    lines: NDArray[np.int64]  # (n,), each round's line in the file, counted from 1
    next_lines: NDArray[np.int64]  # (k,)
    dates: dict[str, list[str]]  # column: its n + k cells, for the columns that tell the time
    order: str  # how the rounds were put in order, in words
    left_out: dict[int, str]  # line: why it is not a round

    def __repr__(self) -> str:
        return (
            f"<Table of {len(self.outcomes):,} rounds, {self.order}, and {len(self.names)} experts; "
            f"unused columns: {list(self.unused)}; lines left out: {len(self.left_out):,}>"
        )


class ColumnError(ValueError):
    """A refusal that a choice of experts can settle, with a choice to start from."""

    def __init__(self, message: str, experts: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.experts = experts


def read_forecasts(
    source: Source,
    outcome: str = "y",
    experts: Sequence[str] | None = None,
    decimal: str | None = None,
    order: str | None = None,
) -> Table:
    """Read a CSV file from its path or its bytes. An empty cell or NA means that the expert is asleep.

    By default the file shows which columns are `experts`, whether `decimal` is "." or ",", and the `order` of the
    rounds. Whatever cannot be read for certain raises a ValueError that says where it is and what to do.
    """
    for name, given, choices in ("decimal", decimal, (".", ",")), ("order", order, ORDERS):
        if given not in (None, *choices):
            raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {given!r}.")
    sheet = Sheet(source, outcome)
    y, *chosen = map(sheet.find, [outcome, *([experts] if isinstance(experts, str) else experts or [])])
    if y in chosen:
        raise ValueError(f"Column {sheet.names[y]!r} is the outcome, so it cannot be an expert too.")
    sheet.read(decimal, yes_or_no=[y, *chosen])
    names, values, lines = sheet.names, sheet.values, sheet.lines
    if not (rows := without_summaries(sheet, y)).size:
        raise ValueError("The file has no rounds below its header.")

    reasons = reasons_against(sheet, rows, y) | dict.fromkeys(chosen, "")
    labels = [j for j in reasons if reasons[j] in (WORDS, LABELS)]
    rows, clocks = oldest_first(sheet, rows, labels, order)
    used = list(dict.fromkeys(chosen)) or [j for j in reasons if not reasons[j]]
    unused = {names[j]: reason or "not chosen" for j, reason in reasons.items() if j not in used}
    doubts = [f"Column {name!r}: {why}." for name, why in unused.items() if why not in SET_ASIDE or not used]
    kinds = {names[j]: len(set(sheet.cells[rows, j])) for j in labels if j not in clocks and len(used) == 1}
    if groups := [name for name in kinds if 1 < kinds[name] <= len(rows) / 2]:
        models = min(groups, key=kinds.__getitem__)
        doubts.append(f"Column {models!r} may name the models, as only one column has forecasts. {RESHAPE}")
    expert_names, needed = [names[j] for j in used], sorted([y, *used])
    if doubts and not chosen:
        advice = f"To go on with this file, choose the experts (in code, experts={expert_names!s:.200})."
        raise ColumnError(f"{' '.join(doubts[:6])} {advice}", expert_names)
    if at := first(np.isinf(values)[np.ix_(rows, needed)]):
        where = sheet.where(int(rows[at[0]]), needed[at[1]])
        raise ColumnError(f"{where} is not a number. Mend it, empty the cell, or leave the column out.", expert_names)

    known, awake = ~np.isnan(values[rows, y]), ~np.isnan(values)[np.ix_(rows, used)].all(axis=1)
    if not (past := rows[known & awake]).size:
        raise ValueError(f"No round has both an outcome in column {names[y]!r} and a forecast.")
    coming = rows[awake & (np.arange(len(rows)) > np.flatnonzero(known)[-1])]
    left_out = sheet.left_out | dict.fromkeys(np.delete(lines, rows).tolist(), "totals, scores or no date")
    left_out |= dict.fromkeys(lines[rows[~awake]].tolist(), "nobody is awake")
    left_out |= dict.fromkeys(lines[rows[~known]].tolist(), "no outcome")
    how = {1.0: "in the file's order", -1.0: "read from the last row up"}.get(trend(rows), "sorted")
    return Table(
        forecasts=values[past[:, None], used],
        outcomes=values[past, y],
        next_forecasts=values[coming[:, None], used],
        names=expert_names,
        outcome=names[y],
        columns=names,
        unused=unused,
        lines=lines[past],
        next_lines=lines[coming],
        dates={names[j]: sheet.cells[np.r_[past, coming], j].tolist() for j in clocks},
        order=how if trend(rows) == 1 or order in BY_HAND else f"{how} to follow {names[clocks[0]]!r}",
        left_out=dict(sorted(left_out.items())),
    )
