"""Figures worked out from the table are no part of it: neither a column of scores, nor a row of totals."""

import numpy as np

from lessonlib.maths.arrays import Array, Mask, round_numbers

_LONGEST_GROUP = 400  # a year of days; it ends the search early in a table with no subtotals


@np.errstate(all="ignore")
def is_score(column: Array, forecasts: Array, outcomes: Array) -> bool:
    """Whether, give or take rounding, the column scores a forecast or their average, by round or so far."""
    given = np.isfinite(column + outcomes).ravel()
    column, forecasts, outcomes = abs(column[given]), forecasts[given], outcomes[given]
    average = np.ma.masked_invalid(forecasts).mean(axis=1).filled(np.nan)
    scores = abs(np.hstack(_scores(np.c_[forecasts, average], outcomes)))
    totals = scores.cumsum(axis=0)
    gaps = abs(np.c_[scores, totals, totals / round_numbers(len(column))[:, None]] - column)
    return len(column) > 3 and bool((gaps.mean(axis=0) < 0.08 * column.std()).any())


@np.errstate(all="ignore")
def sums_up(table: Array, y: int) -> bool:
    """Whether the last row is closer than chance to a total or average of the columns above, or of their scores."""
    given, rounds = np.flatnonzero(np.isfinite(table[-1]))[:4], np.flatnonzero(np.isfinite(table[:-1, y]))
    row, columns = table[-1, given], np.ma.masked_invalid(table[np.ix_(rounds, given)])
    last_digit = 0.1 ** sum(not np.array_equal(row.round(decimals), row) for decimals in range(9))
    distance = np.ma.median(abs(columns[-5:] - row), axis=0)  # how far off the last few rounds are
    leeway = np.maximum(distance / 40, last_digit * 0.501)
    by_chance = np.minimum(2 * leeway / distance, 1)[row != 0].prod()  # a zero is common, and so no evidence
    if len(rounds) < 3 or not (by_chance < 1 / 150 or (row > columns).all(axis=0).sum() > 1):
        return False
    figures = [*_totals_and_means(columns.data), np.ma.median(columns, axis=0)]
    if y not in given or table[-1, y] == 0:  # the outcome scores nothing against itself
        totals, means = zip(*map(_totals_and_means, _scores(columns.data, table[rounds, y, None])), strict=True)
        figures += [*totals, *means, np.sqrt(means[0]), 1 + means[0].argsort().argsort()]  # RMSE and rank
    return bool((abs(np.vstack(figures) - row) <= leeway).all(axis=1).any())


@np.errstate(all="ignore")
def subtotals(table: Array, y: int) -> list[int]:
    """The rows that each add up the group just above, if such groups make up most of the table."""
    found, telling, start = [], 0, 0
    for i, row in enumerate(table):
        if len(group := table[start:i]) > _LONGEST_GROUP:
            break
        fewest = 2 if 1 < i < len(table) - 2 else 1  # only the first or last period is cut short
        if len(group) >= fewest and _adds_up(group[:, y], row[y]):
            figures = np.isfinite(row) & (row != 0)  # a zero is common, and so no evidence
            agree = figures & _adds_up(group, row)
            if agree.sum() > max(1, figures.sum() / 2):  # not all: the row may also hold its year or a score
                by_chance = np.isin(abs(row), range(10)) | (group == row).any(axis=0)  # 1 + 2, or 0 + 25
                telling += (agree & ~by_chance).sum() > 1
                found.append(i)
                start = i + 1
    return found if telling > 1 and 2 * start > len(table) else []


def _adds_up(group: Array, figures: Array) -> Mask:
    """Rounding can move a sum a little. A group of one must be copied exactly, or like neighbours would pass."""
    return np.asarray(abs(np.nansum(group, axis=0) - figures) <= abs(figures) / 200 * (len(group) > 1))


def _totals_and_means(table: Array) -> tuple[Array, Array]:
    """Down to each of the last few rows, since those may be summaries too."""
    totals, counts = np.nancumsum(table, axis=0)[2:], np.cumsum(~np.isnan(table), axis=0)[2:]
    return totals[-4:].copy(), totals[-4:] / counts[-4:]  # a view would keep the whole table in memory


def _scores(forecasts: Array, outcomes: Array) -> tuple[Array, ...]:
    """The squared error and twice it, as Brier had it; absolute, signed and relative errors; log loss; and hits."""
    miss = abs(error := forecasts - outcomes)
    relative, log_loss, hit = miss / abs(outcomes), -np.log(1 - miss), np.heaviside(0.5 - miss, 0)
    return miss**2, 2 * miss**2, miss, error, -error, relative, 100 * relative, log_loss, hit
