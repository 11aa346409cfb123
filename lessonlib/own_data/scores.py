"""Figures worked out from the table are no part of it: neither a column of scores, nor a closing row of totals."""

import numpy as np

from lessonlib.maths.arrays import Array, round_numbers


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


def _totals_and_means(table: Array) -> tuple[Array, Array]:
    """Down to each of the last few rows, since those may be summaries too."""
    totals, counts = np.nancumsum(table, axis=0)[2:], np.cumsum(~np.isnan(table), axis=0)[2:]
    return totals[-4:].copy(), totals[-4:] / counts[-4:]  # a view would keep the whole table in memory


def _scores(forecasts: Array, outcomes: Array) -> tuple[Array, ...]:
    """The squared error and twice it, as Brier had it; absolute, signed and relative errors; log loss; and hits."""
    miss = abs(error := forecasts - outcomes)
    relative, log_loss, hit = miss / abs(outcomes), -np.log(1 - miss), np.heaviside(0.5 - miss, 0)
    return miss**2, 2 * miss**2, miss, error, -error, relative, 100 * relative, log_loss, hit
