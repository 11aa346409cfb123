import csv
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from lessonlib.interface.spreadsheet import spreadsheet_csv
from lessonlib.own_data import sheet as tables_sheet
from lessonlib.own_data.reader import read_forecasts

FILES = Path(__file__).parents[1] / "data" / "tables"
CLEAN = (FILES / "clean.csv").read_text(encoding="utf-8")
NAN = np.nan
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def read(text, **options):
    return read_forecasts(text.encode(), **options)


def assert_clean(table):
    assert table.names == ["north", "météo", "trend"]
    assert_array_equal(table.outcomes, [1, 0, 0.5, 1, 0])
    assert_array_equal(
        table.forecasts, [[0.75, 0.5, NAN], [0.25, NAN, 0.5], [0.5, 0.25, 1], [NAN, 0.75, 0.75], [0.1, 0.2, 0.4]]
    )


@pytest.mark.parametrize("path", [FILES / "clean.csv", *sorted(FILES.glob("same_*"))], ids=lambda path: path.stem)
def test_saved_files_read_like_the_clean_one_from_a_path_or_an_upload(path):
    for source in (path, str(path), memoryview(path.read_bytes())):
        assert_clean(read_forecasts(source))


@pytest.mark.parametrize("path", sorted(FILES.glob("rain_*")), ids=lambda path: path.stem)
def test_words_for_outcomes_and_numpy_files(path):
    table = read_forecasts(path)
    assert (table.names, table.outcomes.tolist()) == (["north", "coast"], [1, 0, 1])
    assert table.forecasts.tolist() == [[0.75, 0.5], [0.25, 0.4], [0.5, 0.25]]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", ",\n").replace("trend,", "trend"),
        CLEAN.replace("0.75", "75%").replace("0.25", "2.5E-1").replace(",,", ",#N/A,"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Rain, Seattle, daily, four, years, of, it\nOutcome,y\nExported,2024\n" + CLEAN,
        ",,forecasts,forecasts,forecasts\n" + CLEAN,
        CLEAN.replace("trend\n", "trend\n,mm,mm,mm,mm\n"),
        CLEAN.replace("2024-01-03", "date,y,north,météo,trend\n2024-01-03"),
        CLEAN + "Total,2.5,1.6,1.7,2.65\nSource: my garden\n",
    ],
)
def test_other_ways_of_saving(text):
    assert_clean(read(text))


@seeded
@given(
    st.lists(st.lists(st.integers(-9999, 9999) | st.none(), min_size=2, max_size=2), max_size=6),
    st.lists(st.text("abcéüñßÉçø€–’&;, 1", max_size=9), min_size=2, max_size=2),
    st.sampled_from(",;\t"),
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_separator_decimal_mark_and_encoding(rows, names, separator, decimal, encoding, quoting):
    rows = np.array([[50, 25], *rows], dtype=float) / 100
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting)
    writer.writerow(["y", "p" + names[0], "q" + names[1]])
    writer.writerows([f"{value:.2f}".replace(".", decimal).replace("nan", "") for value in (1, *row)] for row in rows)
    table = read_forecasts(file.getvalue().encode(encoding), experts=["p" + names[0], "q" + names[1]])
    assert_array_equal(table.forecasts, rows[~np.isnan(rows).all(axis=1)])
    assert table.names == [" ".join(name.split()) for name in ("p" + names[0], "q" + names[1])]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Müller", "año", "Ørsted", "Météo-France", "São Paulo", "Zoë’s – £", "°C", "é"])
def test_accents_survive(name, encoding):
    assert read_forecasts(f"y,{name}\n1,0.5\n".encode(encoding)).names == [name]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("", "7 2 5"),
        ("Unnamed: 0", "0 1 2"),
        ("X", "1 2 3"),
        ("Round", "10 20 30"),
        ("race_id", "17 A4 9"),
        ("Jahr", "1998 2000 2000"),
        ("when", "20240131 20240201 20240202"),
        ("Date", "45292.5 45293 45293.5"),
        ("when", "31.01.2024 01.02.2024 02.02.2024"),
        ("when", "9:30 10:30 11:30"),
        ("date", "30.01 31.01 01.02 02.02"),
        ("Datum", "9.1. 10.1. 11.1."),
        ("Datum", "01.02. 02.02. 03.02."),
        ("when", "2024Q1 2024Q2 2024Q3"),
        ("race", "1998_Gov-G_AL 1998_2 x"),
    ],
)
def test_labels_are_not_experts(name, cells):
    table = read(f"{name},y,a\n" + "".join(f"{cell},1,0.5\n" for cell in cells.split()))
    assert table.names == ["a"]
    assert list(table.unused) == [name or "column 1"]


def test_experts_that_resemble_labels_are_kept():
    text = "y,week,day 1,sales,1\n1990,1990.5,2001,1980,2000\n2010,2000.5,1970,2000,2000\n2030,1980.5,2040,2020,2000\n"
    assert read(text).names == ["week", "day 1", "sales", "1"]


@pytest.mark.parametrize("typo", ["0.5o", "O.5", "0..5", "0.5.", "123.5.", "#DIV/0!", "inf", '"0,5"'])
@pytest.mark.parametrize("others", ["0.25", ""], ids=["among numbers", "the only forecast"])
def test_a_typo_is_neither_a_sleeper_nor_a_dropped_expert(typo, others):
    with pytest.raises(ValueError, match="Line 4, column 'b'"):
        read(f"y,a,b\n1,0.5,{others}\n\n0,0.5,{typo}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ((FILES / "refuse_no_outcome_column.csv").read_text("utf-8"), "No column is called 'y'.*'rain'"),
        (
            (FILES / "refuse_two_experts_one_name.csv").read_text("utf-8"),
            "north .column 3.*shares its name.*column 5",
        ),
        ((FILES / "refuse_typo_in_a_number.csv").read_text("utf-8"), "Line 4, column 'north': '0.5o'"),
        ("y,a,b\n1,0.5,-\n1,0.5,-\n1,0.5,0.2\n", "Line 2, column 'b'"),
        ((FILES / "refuse_columns_that_forecast_nothing.csv").read_text("utf-8"), "'Temp .C.': it is on another scale"),
        ((FILES / "refuse_long_format.csv").read_text("utf-8"), "column 'model'.*pivot"),
        ((FILES / "refuse_no_header.csv").read_text("utf-8"), "no header. Add a line 1"),
        ((FILES / "refuse_two_series.csv").read_text("utf-8"), "column 'unique_id' are several series"),
        ("y,a\n1,1_0\n1,2\n", "Line 2, column 'a'"),
        ("y,a\nmaybe,0.5\n", "Line 2, column 'y'"),
        ("y,a,b\n1,0.5,0.5\n1,0,5,\n1,0.5,0.5\n", "Line 3 has 4 cells"),
        ("y,a,b\n1,0.5,0.5\n1,0.5\n", "Line 3 has 2 cells"),
        ("y,a\n1,0,5\n1,0,25\n", "Line 2 has 3 cells"),
        ('y,a\n1,"0.5\n1,0.5\n', "Line 2 .* quotation mark"),
        ('y,a\n1000,"1,234"\n', "Line 2, column 'a': '1,234' could have decimals or thousands"),
        ("y;a\n1000;1.234\n", "Line 2, column 'a': '1.234' could have decimals or thousands"),
        ("y:a\n1:0.5\n", "only one column"),
        ("y,a\n", "no rounds"),
        ("", "empty"),
        ("y,a\n1,\n,1\n", "No round has both"),
        ("y,city\n1,Oslo\n", "'city': dates or other text"),
        ("PK\x03\x04\x14\x00\x06\x00", "Save it as 'CSV UTF-8'"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "decimal", "value"),
    [
        ('y,a\n0.5,"1,234"\n', None, 1234),
        ("y;a\n0,5;1,234\n", None, 1.234),
        ("y;a\n0,5;1.234\n", None, 1234),
        ("y,a\n1,1.234\n", None, 1.234),
        ("y;a\n1;1,234\n", ",", 1.234),
        ("y;a\n1;−1\u202f234,5 €\n", None, -1234.5),
        ('y,a\n1,"($1,234.50)"\n', None, -1234.5),
    ],
)
def test_the_file_or_the_caller_settles_the_decimal_mark(text, decimal, value):
    assert read(text, decimal=decimal).forecasts.tolist() == [[value]]


def test_every_column_and_line_is_accounted_for():
    table = read('Title\ncity,Y,a,b,c\n"Os\nlo",1,1,0,\nRome,,1,0,\n\nBern,0,,1,\nRiga,0,0.3,,\n', experts=["A"])
    assert (table.outcome, table.names, table.columns) == ("Y", ["a"], ["city", "Y", "a", "b", "c"])
    assert table.unused == {"city": "dates or other text", "b": "not chosen", "c": "empty"}
    assert table.left_out == {5: "no outcome", 7: "nobody is awake"}
    assert table.lines.tolist() == [3, 8]


def test_a_form_can_list_the_columns_and_choose_among_them():
    path = FILES / "refuse_no_outcome_column.csv"
    assert tables_sheet.Sheet(path).names == ["date", "rain", "north", "météo", "trend"]
    assert_clean(read_forecasts(path, outcome="rain"))
    assert read_forecasts(FILES / "refuse_typo_in_a_number.csv", experts=["trend"]).names == ["trend"]
    assert read("t,y,a\n1,1,0\n", experts=["a", "t"]).forecasts.tolist() == [[0, 1]]
    with pytest.raises(ValueError, match="'y' is the outcome"):
        read(CLEAN, experts=["y"])


@pytest.mark.parametrize("unit", ["bytes", "cells", "lines", "columns"])
def test_size_limits(unit, monkeypatch):
    monkeypatch.setattr(tables_sheet, f"MAX_{unit.upper()}", 4)
    for source in (FILES / "clean.csv", CLEAN.encode()):
        with pytest.raises(ValueError, match=f"{unit}, and the limit is 4"):
            read_forecasts(source)


@settings(seeded, max_examples=500)
@given(st.text('ya01.,;\t\n\r"-%() é', max_size=40), st.sampled_from(["", "y,a\n", "y;a\n1;"]))
def test_any_text_gives_a_usable_table_or_a_message(text, start):
    try:
        table = read(start + text)
    except ValueError as error:
        assert str(error).startswith(("Line", "The file", "No ", "Column", "This is not"))
    else:
        assert np.isfinite(table.outcomes).all() and np.isfinite(table.forecasts).any(axis=1).all()


CELLS = ["", "0", "1", "2", "3", "0.5", "-7.25", "2023", "2024", "yes", "a", "b", "Total", "NA", "9:30", "March", "5/1"]
CELLS += ["2024-01-02", "2024-01-03", "01/02/2024", "02/01/24", "Q1 2024", "1e30"]


@settings(seeded, max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4), min_size=3, max_size=3),
    st.randoms(use_true_random=False),
    st.sampled_from([None, "day first", "reversed"]),
)
def test_any_mixture_of_cells_accounts_for_every_line_or_gives_a_message(kinds, random, order):
    rows = [[random.choice(kind) for kind in [kinds[0], "01", *kinds[1:]]] for _ in range(random.randint(1, 12))]
    try:
        table = read("date or not,y,a,b\n" + "\n".join(map(",".join, rows)), order=order)
    except ValueError as error:
        assert str(error).startswith(("Line", "The ", "No ", "Column"))
    else:
        assert sorted([*table.lines, *table.left_out]) == [*range(2, len(rows) + 2)]


def test_the_decoder_is_imported_only_when_needed():
    code = "import sys, lessonlib.own_data.reader; sys.exit('charset_normalizer' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("text", "written"),
    [(text, "'" + text) for text in ("=1+1", " +1", "-a", "@SUM(A1)", "007", "1/2", "1E5", "MARCH1", "true", "1" * 16)]
    + [(text, text) for text in ("Zoë", 'a, "b"\nc', "Mason-Dixon", "Mary", "20231234", "")]
    + [("a;=1+1", "a;'=1+1"), ("\t=1", "\t'=1")],
)
def test_text_stays_text_in_a_spreadsheet(text, written):
    rows = csv.reader(io.StringIO(spreadsheet_csv([text], [[text]]).decode("utf-8-sig"), newline=""))
    assert list(rows) == [[written], [written]]


def test_numbers_stay_numbers_in_a_spreadsheet():
    written = spreadsheet_csv(["y", "é", "b", "c"], [[1, np.float64(-1 / 3), NAN, None]])
    assert written.decode() == '\ufeff"y","é","b","c"\r\n1,-0.3333333333333333,"",""\r\n'
    assert read_forecasts(written).forecasts.tolist() == [[-1 / 3]]
