"""Read dates and times as numbers that sort as they do: 20240131.5 is noon on a day, and 202403 is Q3 2024."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
from babel.dates import get_month_names
from dateutil.parser import parse

from lessonlib.maths.arrays import Array, Mask

READINGS = {"day first": "dmy", "month first": "mdy", "year first": "ymd"}
_TIME_OF_DAY = re.compile(r"(\d\d?(?:[:h]\d\d| ?[ap]m\b).*)", re.IGNORECASE)
_MONTHS = {"mrz": 3} | {  # the first is German Excel's own
    name.casefold().strip("."): month
    for language in ["tr", "ru", "pl", "cs", "hu", "fi", "da", "sv", "nl", "pt", "it", "es", "fr", "de", "en"]
    for width in ("wide", "abbreviated")
    for month, name in get_month_names(width, locale=language).items()
}


def read_dates(name: str, cells: list[str], order: str | None) -> Array:
    """The times, with NaN for other text, by the reading that fits most cells. Rivals must agree on the order."""
    keys = [key for key in READINGS if np.isfinite([_time(cell, READINGS[key]) for cell in cells[:2]]).any()]
    times = {key: np.array([_time(cell, READINGS[key]) for cell in cells]) for key in keys}
    unread = {key: np.isnan(times[key]).sum() for key in keys}
    fit = [order] if order in keys else [key for key in keys if unread[key] == min(unread.values())]
    fit = [key for key in fit if key != "year first" or abs(trend(times[key])) == 1] or fit  # 24-01-05 is rare
    if order is None and len({times[key].argsort(kind="stable").tobytes() for key in fit}) > 1:
        raise ValueError(f"The dates in column {name!r} have two readings. Set the order to one of {fit}.")
    return times[fit[0]] if fit else np.full(len(cells), np.nan)


def has_year(times: Array) -> Mask:
    """Which numbers start with a year, as 2024, 202401 and 20240131 do, and are as long as most of the others."""
    pairs_after_the_year = np.clip(np.log10(max(np.nanmedian(times), 1)) // 2 - 1, 0, 2)
    years = times / 100**pairs_after_the_year
    return np.asarray((years >= 1800) & (years < 2200))


def trend(times: np.ndarray, steps: Mask | bool = True) -> float:
    """From 1, if none of these steps goes backwards, to −1, if every change does."""
    back, forth = np.sum(steps & (np.diff(times) < 0)), np.sum(steps & (np.diff(times) > 0))
    return float(1 - 2 * back / max(back + forth, 1))


def _time(cell: str, reading: str) -> float:
    """Three fields make a date. Fewer make a period, such as Week 7, unless they stand among a label's words."""
    text, clock, *_ = *_TIME_OF_DAY.split(cell[:60]), "0:00"
    words = re.findall(r"[^\W\d_]{2,}", text.casefold())
    month = [_MONTHS[word] for word in words if word in _MONTHS][-1:]
    numbers = [int(digits) for digits in re.findall(r"\d+", text)] + month
    with suppress(ValueError, OverflowError):
        if len(numbers) == 3 and len(words) < 5:
            field = dict(zip(reading.replace("m", "") + "m" if month else reading, numbers, strict=True))
            century = 0 if field["y"] > 99 else 1900 if field["y"] > 68 else 2000
            day = datetime(century + field["y"], field["m"], field["d"])
            return day.year * 10_000 + day.month * 100 + day.day + _part_of_a_day(clock)
        if (numbers or ":" in cell) and len(words) < 2:
            largest_first = sorted(numbers, key=lambda number: (number < 1000, [number] != month))
            return int("0" + "".join(f"{number:02}" for number in largest_first)) + _part_of_a_day(clock)
    return np.nan


@lru_cache(maxsize=1440)
def _part_of_a_day(clock: str) -> float:
    time = parse(clock, default=datetime(1970, 1, 1, tzinfo=UTC), tzinfos=lambda _name, offset: offset or 0)
    return float(time.timestamp() / 86_400)
