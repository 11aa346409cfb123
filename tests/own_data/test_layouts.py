"""Tables laid out as forecasters keep them. Each is built round known rounds, which must come back in order."""

import csv
import io
from datetime import datetime, timedelta

import numpy as np
import pytest
from babel.dates import format_date
from numpy.testing import assert_allclose

from lessonlib.own_data.reader import read_forecasts

N = 60
RANDOM = np.random.default_rng(3)


def quantity(level, spread, digits):
    y = level + spread * RANDOM.standard_normal(N)
    a, b = (y + error * spread * RANDOM.standard_normal(N) for error in (0.3, 0.8))
    return {"y": y.round(digits), "a": a.round(digits), "b": b.round(digits)}


CHANCES = RANDOM.random((2, N)).round(2)
RAIN = {"y": (RANDOM.random(N) < CHANCES[0]) * 1.0, "a": CHANCES[0], "b": CHANCES[1]}
SERIES = {"rain": RAIN, "degrees": quantity(14, 6, 0), "sales": quantity(2000, 300, 0), "margin": quantity(0, 15, 1)}
every_series = pytest.mark.parametrize("series", SERIES.values(), ids=SERIES)


def moments(**step):
    return [datetime(2023, 12, 9) + i * timedelta(**step) for i in range(N)]


DAYS, WEEKS, HOURS, MONTHS = moments(days=2), moments(weeks=1), moments(hours=1), moments(days=30.44)
RACES = [f"race {chr(65 + i % 26)}{chr(65 + i // 26)}" for i in range(N)]


def written(times, pattern):
    return [format(time, pattern) for time in times]


def file(columns, rows=range(N), below=(), separator=","):
    def cell(value):
        text = value if isinstance(value, str) else f"{value:.12g}".replace("nan", "")
        return text.replace(".", ",") if separator == ";" and text is not value else text

    text = io.StringIO()
    body = [[column[i] for column in columns.values()] for i in rows]
    csv.writer(text, delimiter=separator).writerows(map(cell, row) for row in [columns, *body, *below])
    return text.getvalue().encode()


def assert_reads_as(series, content, **options):
    table = read_forecasts(content, **options)
    assert table.names == ["a", "b"]
    assert_allclose(np.c_[table.outcomes, table.forecasts], np.transpose([*series.values()]))
    return table


PATTERNS = ["%F", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%d-%b-%y", "%a, %B %d, %Y", "%Y%m%d", "%Y年%m月%d日"]
PATTERNS += ["%F 10:00 EST", "%m/%d/%Y 10 AM", "%d/%m/%Y 14h30"]
DATED = {pattern: {"when": written(DAYS, pattern.replace("%F", "%Y-%m-%d"))} for pattern in PATTERNS} | {
    **{code: {"when": [format_date(day, "long", code) for day in DAYS]} for code in ("de", "fr", "es", "pt", "pl")},
    "am and pm": {"when": written(moments(hours=7), "%m/%d/%Y %I:%M %p")},
    "zones": {"when": written(HOURS, "%Y-%m-%dT%H:%M:%S+01:00")},
    "date and time": {"day": written(HOURS, "%Y-%m-%d"), "at": written(HOURS, "%H:%M")},
    "months": {"when": written(MONTHS, "%b %Y")},
    "202401": {"when": written(MONTHS, "%Y%m")},
    "quarters": {"when": [f"Q{i % 4 + 1} {2001 + i // 4}" for i in range(N)]},
    "ISO weeks": {"when": written(WEEKS, "%G-W%V")},
    "seasons": {"when": [f"{1960 + i}/{(61 + i) % 100:02}" for i in range(N)]},
    "years": {"Jahr": range(1960, 1960 + N)},
}
COUNTED = {
    "weeks": {"KW": range(5, N + 5)},
    "Week 7": {"w": [f"Week {i + 1}" for i in range(N)]},
    "Unix": {"ts": [1.7e9 + 3600 * i for i in range(N)]},
    "Jan-24": {"when": written(MONTHS, "%b-%y")},
    "no year": {"when": written(DAYS, "%d %b")},
    "weekly, no year": {"when": written(moments(weeks=2), "%d-%b")},
}
PARTLY_DATED = {
    "Excel's serials": {"date": [45292 + i / 4 for i in range(N)]},
    "week numbers": {"Week": range(1, N + 1)},
    "time of day": {"at": written(moments(minutes=10), "%H:%M")},
    "season and week": {"season": [2020 + i // 17 for i in range(N)], "week": [i % 17 + 1 for i in range(N)]},
    "year and month": {"año": written(MONTHS, "%Y"), "Month": written(MONTHS, "%-m")},
    "year and month's name": {"year": written(MONTHS, "%Y"), "month": written(MONTHS, "%B")},
    "day, month, year": {
        name: written(moments(days=1), f"%-{code}") for name, code in [("day", "d"), ("month", "m"), ("year", "Y")]
    },
    "date and hour": {"day": written(HOURS, "%Y-%m-%d"), "hour": written(HOURS, "%-H")},
    "office hours": {"day": np.repeat(written(DAYS[:6], "%Y-%m-%d"), 10), "hour": [*range(8, 18)] * 6},
    "many on a date": {"date": [f"{2000 + i // 7}-11-03" for i in range(N)], "race": RACES},
    "with row numbers": {"": range(N), "date": written(DAYS, "%Y-%m-%d")},
}


@pytest.mark.parametrize("name", DATED | PARTLY_DATED)
def test_time_runs_forwards(name):
    for series in [RAIN] if name in DATED else SERIES.values():
        columns = (DATED | PARTLY_DATED)[name] | series
        assert assert_reads_as(series, file(columns)).order == "in the file's order"
        table = assert_reads_as(series, file(columns, range(N)[::-1], separator=";"))
        assert table.order.startswith("read from the last row up to follow") and table.lines[0] == N + 1


@every_series
@pytest.mark.parametrize("name", COUNTED)
def test_a_counter_that_may_not_be_a_clock_is_asked_about_if_it_runs_backwards(name, series):
    assert_reads_as(series, file(COUNTED[name] | series))
    backwards = file(COUNTED[name] | series, range(N)[::-1])
    with pytest.raises(ValueError, match="does not run forwards.*'reversed'"):
        read_forecasts(backwards)
    assert_reads_as(series, backwards, order="reversed")


def test_parts_of_a_date_in_no_order_are_asked_about():
    with pytest.raises(ValueError, match="'Month' does not run forwards"):
        read_forecasts(file(PARTLY_DATED["year and month"] | RAIN, np.random.default_rng(0).permutation(N)))


@pytest.mark.parametrize("name", DATED)
def test_dates_in_no_order_are_sorted_and_kept_as_written(name):
    table = assert_reads_as(RAIN, file(DATED[name] | RAIN, np.random.default_rng(0).permutation(N)))
    assert table.dates == {
        column: [cell if isinstance(cell, str) else f"{cell:.12g}" for cell in cells]
        for column, cells in DATED[name].items()
    }


def test_a_short_year_may_come_first():
    content = file({"when": written(DAYS, "%y/%m/%d")} | RAIN)
    with pytest.raises(ValueError, match="'day first', 'year first'"):
        read_forecasts(content)
    assert_reads_as(RAIN, content, order="year first")


def test_two_readings_are_asked_about_only_if_they_change_the_order():
    text = b"date,y,a\n01/02/2024,1,0.5\n02/01/2024,0,0.5\n03/01/2024,0,0.25\n"
    with pytest.raises(ValueError, match="column 'date'.*'day first', 'month first'"):
        read_forecasts(text)
    lines = {"day first": [3, 4, 2], "month first": [2, 3, 4], "as in the file": [2, 3, 4], "reversed": [4, 3, 2]}
    assert {order: read_forecasts(text, order=order).lines.tolist() for order in lines} == lines
    assert read_forecasts(text.replace(b"01/02", b"04/01")).lines.tolist() == [3, 4, 2]


@pytest.mark.parametrize("slip", ["2024-02-31", "2024-1", "Marhc 3 2024"])
def test_a_mistyped_date_is_refused_unless_the_order_is_given(slip):
    dates = written(DAYS, "%Y-%m-%d")
    content = file({"date": [*dates[:5], slip, *dates[6:]]} | RAIN)
    with pytest.raises(ValueError, match="Line 7, column 'date'"):
        read_forecasts(content)
    assert_reads_as(RAIN, content, order="as in the file")


def test_a_countdown_is_asked_about_unless_another_column_tells_the_time():
    columns = {"days left": range(7 * N, 0, -7)} | RAIN
    with pytest.raises(ValueError, match="'days left' does not run forwards"):
        read_forecasts(file(columns))
    assert_reads_as(RAIN, file(columns), order="as in the file")
    assert_reads_as(RAIN, file(DATED["%F"] | columns))
    assert_reads_as(RAIN, file({"week": range(1, N + 1)} | columns))


def test_dates_in_merged_cells_are_asked_about():
    content = file({"date": [f"{2090 - i}-11-03" * (i % 4 == 0) for i in range(N)]} | RAIN)
    with pytest.raises(ValueError, match="Line 3, column 'date'"):
        read_forecasts(content)
    assert_reads_as(RAIN, content, order="as in the file")


def test_a_few_dates_in_the_margin_cost_no_round():
    assert_reads_as(RAIN, file(RAIN | {"revised": [f"{2090 - i}-11-03" * (i % 25 == 9) for i in range(N)]}))


@every_series
@pytest.mark.parametrize("label", ["合計", "Total 2024", ""])
@pytest.mark.parametrize(
    "first", [DATED["%F"], DATED["years"], COUNTED["weeks"], {"race": RACES}], ids=lambda c: [*c][0]
)
def test_closing_rows_are_no_rounds(first, label, series):
    columns = np.array([*series.values()])
    sums, means = [label, *columns.sum(axis=1)], [label, *columns.mean(axis=1).round(2)]
    scores = [label, "", *((columns[1:] - columns[0]) ** 2).mean(axis=1).round(3)]
    for below in [sums], [means, sums], [scores]:
        table = assert_reads_as(series, file(first | series, below=below))
        assert len(table.left_out) == len(below) and not table.next_forecasts.size


SCORES = {
    "bias": lambda y, f: (f - y).mean(),
    "shortfall": lambda y, f: (y - f).mean(),
    "root mean square": lambda y, f: ((f - y) ** 2).mean() ** 0.5,
    "total miss": lambda y, f: abs(f - y).sum(),
    "percentage": lambda y, f: 100 * abs(f / y - 1).mean(),
    "log loss": lambda y, f: -np.log(1 - abs(f - y)).mean(),
    "hits": lambda y, f: (abs(f - y) < 0.5).sum(),
}


@pytest.mark.parametrize("score", SCORES)
def test_a_row_of_scores_under_text_labels_is_no_round_to_come(score):
    series = SERIES["rain" if score in ("log loss", "hits") else "sales"]
    series = series | {name: series[name].clip(0.01, 0.99) for name in "ab" if series is RAIN}
    row = ["結果", "", *(round(SCORES[score](series["y"], series[name]), 3) for name in "ab")]
    assert not assert_reads_as(series, file({"race": RACES} | series, below=[row])).next_forecasts.size


def test_closing_rows_may_follow_a_round_to_come():
    table = read_forecasts(b"month,y,a,b\nJan,40,42,35\nFeb,55,50,52\nMar,47,51,49\nApr,,53,50\nYTD,142,143,136")
    assert (table.lines.tolist(), table.next_lines.tolist()) == ([2, 3, 4], [5])


def test_a_row_of_ranks_does_not_hide_the_scores_above_it():
    brier = [((RAIN[name] - RAIN["y"]) ** 2).mean().round(3) for name in "ab"]
    table = assert_reads_as(RAIN, file({"race": RACES} | RAIN, below=[["Brier", "", *brier], ["Rang", "", 1, 2]]))
    assert not table.next_forecasts.size


@every_series
def test_rows_below_the_means_are_no_rounds_whatever_they_hold(series):
    columns = np.array([*series.values()])
    below = [["Moyenne", *columns.mean(axis=1).round(2)], ["Écart type", *columns.std(axis=1).round(2)]]
    assert_reads_as(series, file({"race": RACES} | series, below=below))


def test_a_row_of_medians_is_no_round():
    series = SERIES["sales"]
    assert_reads_as(series, file({"race": RACES} | series, below=[["Mitte", *map(np.median, series.values())]]))


def test_whole_numbers_that_are_an_average_by_chance_are_a_round():
    table = read_forecasts(b"month,y,a,b\nJan,22,20,25\nFeb,28,30,35\nMar,27,25,30\nApr,,25,30")
    assert table.next_lines.tolist() == [5]


@pytest.mark.parametrize(("digits", "n"), [(0, 6), (1, 20), (2, 20), (2, N)])
def test_ordinary_last_rounds_are_seldom_taken_for_a_summary(digits, n):
    random, lost = np.random.default_rng(0), 0
    for _ in range(100):
        a, b = (random.random(n) + 0.15 * random.standard_normal((2, n))).clip(0, 1).round(digits)
        content = file({"race": RACES, "y": (random.random(n) < a) * 1, "a": a, "b": b}, range(n))
        lost += n - len(read_forecasts(content, experts=["a", "b"]).lines)
    assert lost <= 1


def test_the_tail_of_an_epidemic_is_no_row_of_scores():
    y = 1e5 * np.exp(-(((np.arange(N) - 25) / 10) ** 2)) + 3
    series = {"y": y.round(), "a": (0.9 * y).round(), "b": (1.2 * y).round()}
    assert_reads_as(series, file(series))


@every_series
@pytest.mark.parametrize("label", ["Total", "subtotal:"])
def test_a_total_in_mid_file_is_no_round(series, label):
    columns = {"race": RACES} | series
    rest = [[column[i] for column in columns.values()] for i in range(30, N)]
    total = [label, *(column[:30].sum() for column in series.values())]
    assert assert_reads_as(series, file(columns, range(30), [total, *rest])).left_out == {
        32: "totals, scores or no date"
    }


@every_series
@pytest.mark.parametrize("labels", [RACES, written(DAYS, "%Y-%m-%d"), written(MONTHS, "%b %Y"), range(1, N + 1)])
@pytest.mark.parametrize("size", [7, 30])
@pytest.mark.parametrize("on_top", [False, True])
def test_subtotals_are_no_rounds_under_any_label(series, labels, size, on_top):
    figures, body = np.transpose([*series.values()]), []
    for start in range(0, N, size):
        group = [[labels[i], *figures[i]] for i in range(N)[start : start + size]]
        group.insert(0 if on_top else size, [f"Q{start // size + 1}", *figures[start : start + size].sum(axis=0)])
        body += group
    table = assert_reads_as(series, file({"when": labels} | series, [], [*body, ["Gesamt", *figures.sum(axis=0)]]))
    assert len(table.left_out) == len(body) + 1 - N


def test_a_repeated_round_is_no_subtotal_but_a_last_group_may_be_of_one():
    groups = [[[11, 12, 13], [21, 22, 23]], [[31, 32, 33], [31, 32, 33], [14, 15, 16]], [[41, 42, 43]]]
    series = dict(zip("yab", np.vstack(groups).T, strict=True))
    body = [row for group in groups for row in [*group, np.sum(group, axis=0)]]
    assert_reads_as(series, file(series, [], body))


@pytest.mark.parametrize(
    "rounds",
    [
        [[1, 1, 2], [1, 2, 1], [2, 3, 3], [0, 1, 1], [1, 1, 0], [1, 2, 1]],
        [[12.5, 11.5, 13.5]] * 2 + [[20.5, 22.5, 19.5]] * 2 + [[16.5, 15.5, 17.5]] * 2,
    ],
    ids=["goals", "each round twice"],
)
def test_rounds_that_add_up_by_chance_are_no_subtotals(rounds):
    series = dict(zip("yab", np.transpose(rounds), strict=True))
    assert_reads_as(series, file({"when": written(DAYS, "%Y-%m-%d")} | series, range(len(rounds))))


def test_a_closing_label_may_stand_in_the_outcomes_column():
    assert_reads_as(RAIN, file(RAIN, below=[["Brier", 0.3, 0.2], ["Rang", 2, 1]]))


GROUPS = {"names": ["north", "south", "east"], "numbers": [1, 2, 3], "codes": ["S1", "S2", "S3"]}


@every_series
@pytest.mark.parametrize("groups", GROUPS.values(), ids=GROUPS)
@pytest.mark.parametrize(
    "times", [written(DAYS, "%d.%m.%Y"), range(2001, 2021), range(1, 21)], ids=["dates", "years", "t"]
)
@pytest.mark.parametrize("stacked", [True, False])
def test_panels_and_long_tables_are_refused(stacked, times, groups, series):
    t, g = zip(*[(i % 20, i // 20) if stacked else divmod(i, 3) for i in range(N)], strict=True)
    keys = {"when": [times[i] for i in t], "which": [groups[i] for i in g]}
    with pytest.raises(ValueError, match="groups in column 'which'.*Save one series"):
        read_forecasts(file(keys | series))
    with pytest.raises(ValueError, match="groups in column 'which'.*pivot"):
        read_forecasts(file(keys | {"y": series["y"][[*t]], "forecast": series["b"]}))


@pytest.mark.parametrize(
    "keys",
    [
        {"date": written(DAYS[:30], "%Y-%m-%d") * 2},
        {"week": [*range(1, 31)] * 2},
        {"date": np.repeat(written(DAYS[:15], "%Y-%m-%d"), 4), "shop": [*"AABB"] * 15, "item": [*"pq"] * 30},
        {"": range(N), "t": [*range(101, 131)] * 2, "shop": np.repeat(["A", "B"], 30)},
        {"country": np.repeat(["UK", "FR", "DE"], [45, 10, 5]), "year": np.r_[1975:2020, 2010:2020, 2015:2020]},
    ],
    ids=["no label", "no year", "two labels", "row numbers", "unequal lengths"],
)
def test_other_stacks_are_refused(keys):
    with pytest.raises(ValueError, match="several series"):
        read_forecasts(file(keys | RAIN))


@pytest.mark.parametrize(
    "cells",
    [
        [f"{RANDOM.integers(1998, 2022)}_Senate_{race[5:]}" for race in RACES],
        [f"Will it be done by {RANDOM.choice(['May', 'June'])} 3, {RANDOM.integers(2020, 2026)}?" for _ in RACES],
        [f"{home}-{away}" for home, away in RANDOM.integers(0, 5, (N, 2))],
    ],
    ids=["races", "questions", "goals"],
)
def test_labels_that_mention_dates_do_not_order_the_rounds(cells):
    assert assert_reads_as(RAIN, file({"label": cells} | RAIN)).order == "in the file's order"


@pytest.mark.parametrize("keys", [{}, {"race": RACES[:30] * 2}, {"date": written(DAYS[:3], "%Y-%m-%d") * 20}])
def test_a_long_table_is_refused_even_if_no_date_marks_its_rounds(keys):
    content = file(keys | {"model": np.repeat(["north", "coast"], 30), "y": [*RAIN["y"][:30]] * 2, "a": RAIN["a"]})
    with pytest.raises(ValueError, match="Column 'model' may name the models.*pivot"):
        read_forecasts(content)
    assert read_forecasts(content, experts=["a"]).names == ["a"]


def test_a_league_is_one_series():
    teams = np.concatenate([RANDOM.permutation([*"ABCDEFGHIJKL"]) for _ in range(10)])
    days = np.repeat(written(WEEKS[:10], "%d/%m/%Y"), 6)
    assert_reads_as(RAIN, file({"date": days, "home": teams[::2], "away": teams[1::2]} | RAIN))


@pytest.mark.parametrize(
    ("series", "cells"),
    [
        ("rain", ["TRUE", "FALSE"] * (N // 2)),
        ("degrees", np.arange(N) % 7 + 1),
        ("sales", np.arange(N) + 1990),
        ("margin", np.arange(N) + 1),
    ],
)
def test_counters_and_words_are_set_aside(series, cells):
    assert "x" in assert_reads_as(SERIES[series], file(DATED["%F"] | SERIES[series] | {"x": cells})).unused


@pytest.mark.parametrize(
    ("series", "make"),
    [
        ("rain", lambda y, a: ((y - a) ** 2).round(2)),
        ("rain", lambda y, a: abs(y - a)),
        ("rain", lambda y, a: (2 * (y - a) ** 2).round(3)),
        ("rain", lambda y, a: (((y - a) ** 2).cumsum() / np.arange(1, N + 1)).round(3)),
        ("sales", lambda y, a: np.repeat([1900, 1930], N // 2)),
        ("rain", lambda y, a: -np.log(1.0001 - abs(y - a)).round(3)),
        ("rain", lambda y, a: (100 * a).round()),
        ("rain", lambda y, a: (abs(y - a) < 0.5) * 1),
        ("rain", lambda y, a: ((y - (a + RAIN["b"]) / 2) ** 2).round(3)),
        ("degrees", lambda y, a: (100 * abs(a - y) / abs(y)).round(1)),
        ("margin", lambda y, a: a - y),
        ("margin", lambda y, a: abs(a - y)),
        ("sales", lambda y, a: a / 1000),
        ("sales", lambda y, a: 1500 + RANDOM.integers(1, 40, N).cumsum()),
        ("rain", lambda y, a: RANDOM.integers(0, 5, N)),
        ("rain", lambda y, a: [f"{x:05}" for x in RANDOM.integers(1, 99999, N)]),
        ("degrees", lambda y, a: RANDOM.integers(40, 100, N)),
        ("sales", lambda y, a: RANDOM.integers(0, 2, N)),
        ("margin", lambda y, a: RANDOM.integers(400, 1500, N)),
        *((series, lambda y, a: y) for series in SERIES),
    ],
)
def test_scores_and_other_quantities_are_asked_about(series, make):
    series = SERIES[series]
    content = file(DATED["%F"] | series | {"x": make(series["y"], series["a"])})
    with pytest.raises(ValueError, match="Column 'x': it .*choose the experts") as refusal:
        read_forecasts(content)
    assert refusal.value.experts == ["a", "b"]
    assert read_forecasts(content, experts=["a", "x"]).names == ["a", "x"]


def test_a_flag_beside_small_counts_is_asked_about():
    columns = {"y": RANDOM.poisson(0.7, N), "a": CHANCES[0], "b": CHANCES[1], "promotion": RANDOM.integers(0, 2, N)}
    with pytest.raises(ValueError, match="'promotion': it is a flag"):
        read_forecasts(file(columns))


@every_series
def test_poor_forecasts_are_still_forecasts(series):
    y = series["y"]
    poor = {"mean": 0 * y + y.mean().round(), "last": np.roll(y, 1), "high": series["a"] + y.std() / 3}
    poor |= {"once": np.r_[y[1], np.full(N - 1, np.nan)], "so far": (y.cumsum() / np.arange(1, N + 1)).round()}
    assert read_forecasts(file(series | poor)).names == ["a", "b", *poor]


def test_rows_after_the_last_outcome_are_kept_for_prediction():
    table = read_forecasts(b"date,y,a,b\n2024-01-04,,0.5,\n2024-01-03,Yes,0.25,1\n2024-01-02,,1,1\n2024-01-01,no,0,0")
    assert_allclose(table.next_forecasts, [[0.5, np.nan]])
    assert (table.outcomes.tolist(), table.next_lines.tolist(), table.dates["date"][-1]) == ([0, 1], [2], "2024-01-04")


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_what_savetxt_writes(delimiter):
    series, text = SERIES["margin"], io.BytesIO()
    np.savetxt(text, np.transpose([range(N), *series.values()]), delimiter=delimiter, header=delimiter.join("tyab"))
    assert_reads_as(series, text.getvalue())


@pytest.mark.parametrize("first", [{}, DATED["%F"], {"race": RACES}])
def test_a_file_with_no_header_is_refused(first):
    for series in SERIES["margin"], RAIN | {"y": np.where(RAIN["y"], "yes", "no")}:
        with pytest.raises(ValueError, match="no header"):
            read_forecasts(file(first | series).split(b"\n", 1)[1])


@pytest.mark.parametrize("dates", [["01.02.2024", "02.02.2024"], ["1.2.2024", "2.2.2024"], ["01.02.24", "02.02.24"]])
def test_a_date_has_no_say_in_the_decimal_mark(dates):
    content = "date;y;a\n{};1;1,250\n{};2;1,500\n".format(*dates).encode()
    with pytest.raises(ValueError, match="decimals or thousands"):
        read_forecasts(content)
    assert read_forecasts(content.replace(b"1,500", b"1,5")).forecasts.tolist() == [[1.25], [1.5]]
