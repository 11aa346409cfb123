"""Which columns are experts. Text and counters are set aside, and anything else unlike a forecast is asked about."""

import re

import numpy as np

from lessonlib.own_data.dates import has_year, trend
from lessonlib.own_data.scores import is_score
from lessonlib.own_data.sheet import Sheet

SET_ASIDE = EMPTY, WORDS, LABELS = "empty", "dates or other text", "it counts, dates or labels the rounds"
CLOCK = re.compile("date|time(stamp)?|t|round|year|season|quarter|month|week|day|hour", re.IGNORECASE)
_LABEL = re.compile(rf"(.*[ _.])?id|column 1|{CLOCK.pattern}", re.IGNORECASE)
# 0.5o, O.5, 3.5 mm and #DIV/0!, but not the date 29.1.
_MISTYPED = re.compile(r"(?!(\d\d|[1-9])\.\d\d?\.$)\W*[\dO]*[.,]+\d+[^\d.,]*\.?|#[A-Z/0]+[!?]|-?inf")
_NEARBY = 25  # columns on each side in which a score's forecast is sought; trying all pairs is slow on a wide table


def reasons_against(sheet: Sheet, rows: np.ndarray, y: int) -> dict[int, str]:
    """For each column but the outcome's, why it is no expert, or "" if it is one."""
    reasons = {j: _reason(sheet, rows, j, y) for j in range(len(sheet.names)) if j != y}
    experts, sample = [j for j in reasons if not reasons[j]], sheet.values[rows[:30]]
    for at, j in reversed([*enumerate(experts)]):  # a forecast is also its own miss's miss, but it comes first
        nearby = experts[max(at - _NEARBY, 0) : at] + experts[at + 1 : at + 1 + _NEARBY]
        if is_score(sample[:, [j]], sample[:, nearby], sample[:, [y]]):
            reasons[j] = "it is the error or score of a forecast"
            del experts[at]
    return reasons


def _reason(sheet: Sheet, rows: np.ndarray, j: int, y: int) -> str:
    name, column, outcomes = sheet.names[j], sheet.values[rows, j], np.ma.masked_invalid(sheet.values[rows, y])
    numbers, words = column[np.isfinite(column)], set(sheet.cells[rows[np.isinf(column)], j].tolist())
    whole, mistyped = not (numbers % 1).any(), any(_MISTYPED.fullmatch(word[:40]) for word in words)
    if name.casefold() == "date" or (whole and not mistyped and len(words) > len(set(numbers))):
        return WORDS
    if not numbers.size:
        return "" if words else EMPTY
    far = len(rows) > 2 and _on_another_scale(np.ma.masked_invalid(column), outcomes)
    steps = np.diff(numbers)[np.diff(numbers) != 0]
    enough = len(steps) > (1 if far or j < y else 7)  # a few regular steps may be chance
    counts = enough and (np.mean(steps == np.median(steps)) >= 0.7 or (far and abs(trend(numbers)) == 1))
    if (counts and (whole or j == 0)) or (whole and _LABEL.fullmatch(name)) or (far and has_year(numbers).all()):
        return LABELS
    if far:
        return "it is on another scale than the outcomes"
    if whole and len(numbers) > 9 and np.ptp(numbers) > 7 and abs(trend(numbers)) == 1 and abs(trend(outcomes)) < 0.5:
        return "it only ever moves one way, as a serial number does"
    if len(steps) > 3 and np.isin(numbers, [0, 1]).all() and outcomes.max() > 1:
        return "it is a flag of 0 or 1, and the outcomes are not"
    if outcomes.count() > 9 and outcomes.std() and np.ma.allequal(column, outcomes):
        return "it is a copy of the outcome"
    return "it shares its name with another column" if name.endswith(f" (column {j + 1})") else ""


def _on_another_scale(column: np.ma.MaskedArray, outcomes: np.ma.MaskedArray) -> bool:
    """No probability, if the outcomes are 0 or 1. Otherwise much further off than a blind guess, or far too small."""
    if np.isin(outcomes.compressed(), [0, 1]).all():
        return bool((abs(column - 0.5) > 0.75).mean() > 0.1)
    level, spread = abs(outcomes.mean()), outcomes.std()
    wide_of_the_mark = (abs(column - outcomes) > max(2 * spread, level / 2)).mean() > 0.5
    return bool(wide_of_the_mark or (level > spread and 0 < abs(column).max() < level / 5))
