"""Which rows are rounds, and in what order: time runs forwards, and a row is one round of one series."""

import re

import numpy as np

from lessonlib.maths.arrays import Array, first
from lessonlib.own_data.columns import CLOCK
from lessonlib.own_data.dates import has_year, read_dates, trend
from lessonlib.own_data.scores import subtotals, sums_up
from lessonlib.own_data.sheet import Sheet

BY_HAND = "as in the file", "reversed"
RESHAPE = "Save one series to a file, with a column for each model: a pivot table or DataFrame.pivot does that."
_OVERRULE = "set the order to 'as in the file' (oldest at the top) or 'reversed'."
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)


def without_summaries(sheet: Sheet, y: int) -> np.ndarray:
    """All but subtotals, rows called Total, and closing rows with a label for their first figure or that sum up."""
    rows = np.arange(len(sheet.values))
    for way in np.s_[:], np.s_[::-1], np.s_[-2::-1]:  # a pivot table has subtotals on top, and perhaps a grand total
        if found := subtotals(sheet.values[way], y):
            rows = np.delete(rows, rows[way][found])
            break
    leading, values, end = sheet.cells[rows, 0].tolist(), sheet.values[rows], len(rows)
    text, figures = np.isinf(values[:, 0]), np.array([cell.lstrip("-.")[:1].isdigit() for cell in leading], bool)
    dated, labelled = text & figures, text & ~figures & (2 * figures.sum() > end)
    while end and not dated[end - 1] and (labelled[end - 1] or sums_up(values[:end], y)):
        end -= 1
    # A total or mean of five or more outcomes is strong evidence, so the rows below it go too, recognised or not.
    with_outcomes = [i for i in range(max(end - 5, 5), end) if not dated[i] and np.nan_to_num(values[i, y])]
    end = next((i for i in with_outcomes if sums_up(values[: i + 1], y)), end)
    return rows[[i for i in range(end) if not _TOTAL.fullmatch(leading[i])]]


def oldest_first(sheet: Sheet, rows: np.ndarray, labels: list[int], order: str | None) -> tuple[np.ndarray, list[int]]:
    """The rows in order, and the columns that tell the time. Dates are sorted; a counter can only turn a file round."""
    clocks = {j: times for j in labels if np.isfinite(times := _times(sheet, rows, j, order))[:2].any()}
    dated = [j for j, times in clocks.items() if has_year(times)[sheet.cells[rows, j] != ""].mean() > 0.5]
    dated.sort(key=lambda j: -len(np.unique(clocks[j])))  # the finest first
    hours = [j for j, times in clocks.items() if np.nanmax(times) < 1]
    known = list(dict.fromkeys([*dated, *(j for j in clocks if CLOCK.fullmatch(sheet.names[j])), *hours]))
    dates = np.zeros(len(rows))
    if dated:
        dates = clocks[dated[0]] + sum(np.nan_to_num(clocks[j]) for j in hours)
        end = np.count_nonzero(has_year(dates))  # closing rows have a label or nothing for a date
        if has_year(dates)[:end].all() and not any(cell[:1].isdigit() for cell in sheet.cells[rows[end:], dated[0]]):
            rows, dates, clocks = rows[:end], dates[:end], {j: times[:end] for j, times in clocks.items()}
    if order in BY_HAND:
        return rows[:: -1 if order == "reversed" else 1], known or [*clocks]
    if dated and (at := first(~has_year(dates))):
        raise ValueError(f"{sheet.where(rows[at[0]], dated[0])} is not a date like the rest. Mend it, or {_OVERRULE}")

    moving = [times for times in [dates, *(clocks[j] for j in known)] if np.nanmax(times) > np.nanmin(times)]
    places = np.arange(len(rows))[:: -1 if moving and trend(moving[0]) < 0 else 1]
    places = places[np.argsort(dates[places], kind="stable")]  # so rounds on one date go the way of the file
    for j in known if moving else clocks:
        if trend(clocks[j][places], np.diff(dates[places]) == 0) < (0.3 if moving else -0.5):
            raise ValueError(f"Column {sheet.names[j]!r} does not run forwards. To say what came first, {_OVERRULE}")
    for columns in [known] if known else [[j] for j in clocks]:
        _refuse_several_series({j: clocks[j] for j in columns}, sheet, rows, [j for j in labels if j not in columns])
    return rows[places], known or [*clocks]


def _times(sheet: Sheet, rows: np.ndarray, j: int, order: str | None) -> Array:
    numbers: Array = sheet.values[rows, j]
    if np.isfinite(numbers).mean() > 0.5:
        return np.where(np.isinf(numbers), np.nan, numbers)
    return read_dates(sheet.names[j], sheet.cells[rows, j].tolist(), order)


def _refuse_several_series(clocks: dict[int, Array], sheet: Sheet, rows: np.ndarray, labels: list[int]) -> None:
    """Many rounds may share a moment. But not the same groups, once each, at one moment and again at the next."""
    n, moments = len(rows), np.unique([*clocks.values()], axis=1, return_inverse=True)[1].ravel()
    if not 1 < moments.max() + 1 < 0.9 * n:  # a stray repeat is no pattern
        return
    whole_or_text = np.flatnonzero(sheet.values[rows[0]] == sheet.values[rows[0]].round())
    groups = {f"in column {sheet.names[j]!r}": sheet.cells[rows, j] for j in whole_or_text}
    groups["that the labels make together"] = np.array([*map(" ".join, sheet.cells[np.ix_(rows, labels)])], "T")
    if abs(trend(moments)) > 0.6:
        restarts = np.diff(moments, prepend=0) * trend(moments) < 0
        groups[f"that start {sheet.names[min(clocks)]!r} afresh"] = restarts.cumsum()
    for where, group in groups.items():
        pairs = np.unique(moments * n + np.unique(group, return_inverse=True)[1])
        if len(pairs) > 0.95 * n and np.isin(pairs + n, pairs).sum() > 0.66 * np.count_nonzero(moments):
            fault = f"The groups {where} are several series, or models with a row each."
            raise ValueError(f"{fault} {RESHAPE} If these are the rounds of one series, {_OVERRULE}")
