"""A column's type is judged on all its cells, and a doubt is never settled in silence."""

import datetime as dt

import polars as pl
import pytest

from gaintree.errors import DataError

MANY = [f"{each}.5" for each in range(40)]
JAN_31, FEB_1 = dt.date(2024, 1, 31), dt.date(2024, 2, 1)


@pytest.fixture
def column(read):
    def values(cells, separator="\t", **options):
        text = f"v{separator}k\n" + "".join(f"{cell}{separator}x\n" for cell in cells)
        return read(text, **options).frame["v"].to_list()

    return values


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2"], [1.5, 2.0]),
        (["1.234,5", "7"], [1234.5, 7.0]),
        (["1,234.5", "1,000"], [1234.5, 1000.0]),
        (["1,234,567", "12"], [1234567, 12]),
        (["12,34,567", "12"], [1234567, 12]),
        (["1\xa0234,5", "1'000"], [1234.5, 1000.0]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["7%", "12.3 %", "0"], [0.07, 0.123, 0.0]),
        (["１２．５", "−3"], [12.5, -3.0]),
        (["$1,200.50", "($30.00)", "-$4"], [1200.5, -30.0, -4.0]),
        (["1,5 €", "2 €"], [1.5, 2.0]),
        ([f"{each} kg" for each in range(12)], list(range(12))),
        (["1e-3", "+2", ".5"], [0.001, 2.0, 0.5]),
        (["1", "NA", "n/a", "#DIV/0!", "#N/A", "?", "", "NaN"], [1, *[None] * 7]),
        (["9007199254740993", "NULL"], [9007199254740993, None]),
        ([*MANY, "-", "None"], [*map(float, MANY), None, None]),
        (
            ["soft", "soft.", "very  soft", "very soft", "very soft"],
            ["soft"] * 2 + ["very soft"] * 3,
        ),
        (["US", "NA", "none", "?"], ["US", "NA", "none", None]),
        (["yes", "YES", "Yes", "yes", "no", "No"], ["yes"] * 4 + ["no"] * 2),
        (["café", "cafe\u0301", " café\xa0", "ＡＢ", "AB", "AB"], ["café"] * 3 + ["AB"] * 3),
        (["2024-01-31", "2024/2/1", "NA"], [JAN_31, FEB_1, None]),
        (["31/01/2024", "01/02/2024"], [JAN_31, FEB_1]),
        (["1/31/24", "2/1/24"], [JAN_31, FEB_1]),
        (["31-Jan-24", "February 1st, 2024"], [JAN_31, FEB_1]),
        (["2024-02", "2024年2月"], [FEB_1, FEB_1]),
        (["2024年1月31日", "2024年2月1日"], [JAN_31, FEB_1]),
        (
            ["2024-01-31T23:30:00-01:30", "1/31/2024 12:05 AM"],
            list(map(dt.datetime.fromisoformat, ["2024-02-01 01:00", "2024-01-31 00:05"])),
        ),
    ],
)
def test_cells_are_read_as_meant(column, cells, values):
    found = column(cells)
    assert found == values
    assert list(map(type, found)) == list(map(type, values))


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["2", "3", "5more"],
        ["none", "1", "2"],
        ["4G", "5G"],
        ["1.2.10", "1.3.11"],
        ["10-19", "20-29"],
        ["+", "-"],
        ["1" * 25, "2"],
        ["A", "b", "C"],
        ["1E5", "2B7", "3C1"],
    ],
)
def test_codes_stay_text(column, cells):
    assert column(cells) == cells


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("late", "value"),
    [("007", "007"), ('"007"', "007"), ("2.5", 2.5), ("NA", None), ("1 ", 1), ("1" * 25, "1" * 25)],
)
def test_a_late_cell_counts_as_much_as_an_early_one(column, separator, late, value):
    assert column([*range(1000), late], separator)[-1] == value


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*MANY, "4o.5"], "'4o.5' in line 42"),
        ([*range(2000), *["unknown"] * 3000], "'unknown' in line 2,002"),
        (["about 3", *MANY], "'about 3' in line 2"),
        (["1.5", "2.5", "3,5"], "'3,5' in line 4"),
        (["1.5", "inf"], "infinity in line 3"),
        (["5%", "12"], "'12' in line 3, among percentages"),
        (["1,234", "5"], "'1,234' in line 2.*--decimal"),
        (["01/02/2024", "03/04/2024"], "'01/02/2024' in line 2.*--date-order"),
        (["2024-01-31", "2024-02-01", "2024-02-30"], "'2024-02-30' in line 4"),
        (["31/01/2024", "30/01/2024", "01/31/2024"], "'01/31/2024' in line 4"),
        (["31/01/2024", "01/31/2024"], "line 2"),
        (["AA", "Aa", "aa"], "--keep-case.*--merge-case"),
        (["AABB", "aabb", "AaBb"], "--keep-case"),
    ],
)
def test_a_doubt_names_the_cell_and_the_way_out(column, cells, message):
    with pytest.raises(DataError, match=message):
        column(cells)


def test_options_settle_each_doubt(column):
    assert column(["1,234"], decimal="comma") == [1.234]
    assert column(["1,234"], decimal="point") == [1234]
    assert column(["1.234"], decimal="comma") == [1234]
    assert column(["01/02/2024"], date_order="dmy") == [FEB_1]
    assert column(["24/01/31"], date_order="ymd") == [JAN_31]
    assert column(["AA", "aa"], keep_case=["v"]) == ["AA", "aa"]
    assert column(["AA", "aa"], merge_case=["v"]) == ["AA", "AA"]
    assert column(["007", "1"], numeric=["v"]) == [7, 1]
    assert column(["1.10", "1.1"], categorical=["v"]) == ["1.10", "1.1"]
    assert column(["-999.0", "tbd", "1.5"], missing=["-999", "tbd"]) == [None, None, 1.5]


def test_other_columns_settle_a_doubt(read):
    frame = read("a;b;c;d\n1.234;0,5;01/02/2024;31/01/2024\n").frame
    assert frame.rows() == [(1234, 0.5, FEB_1, JAN_31)]
    with pytest.raises(DataError, match="--decimal"):
        read("a;b\n1.234;x\n")


def test_many_words_among_many_numbers_are_categories_with_a_notice(read):
    table = read("ticket,k\n" + "".join(f"{n},x\nPC {n},x\n" for n in range(50)))
    assert table.frame["ticket"].dtype == pl.String
    assert "'PC 0' in line 3" in table.notices[0]


@pytest.mark.parametrize(
    ("cells", "odd"),
    [
        ([*range(30), "07"], "'07' in line 32"),
        ([*[1, 2, 3] * 10, "2x"], "'2x' in line 32"),
        ([500, *(f"{each}k" for each in range(30))], "'0k' in line 3"),
        ([f"{each} {unit}" for each in range(30) for unit in ("g", "kg")], "'0 g' in line 2"),
    ],
)
def test_numbers_never_become_categories_in_silence(read, cells, odd):
    table = read("v,k\n" + "".join(f"{cell},x\n" for cell in cells))
    assert table.frame["v"].dtype == pl.String
    assert odd in table.notices[0]


def test_a_late_level_is_cleaned_too(column):
    assert set(column([*["yes"] * 5000, " YES", "?", "no"])) == {"yes", "no", None}


def test_late_cells_count_among_ids_and_iso_times(column):
    ids = [f"user_{each}" for each in range(5000)]
    assert column(ids) == ids
    assert column([*ids, " USER_7", "?"])[-2:] == ["user_7", None]
    times = ["2024-01-31 09:00:00"] * 400
    assert column([*times, "2024-01-31 09:00:00+02:00"])[-1].hour == 7
    assert column(["2024-01-31"] * 400 + ["2024-02-01 10:00"])[-1].hour == 10
    assert column(["2024-01-31"] * 400 + ["31-01-24"])[-1] == JAN_31


def test_spellings_are_reported(read):
    assert read("v,k\nyes,1\nyes,2\nYES ,3\n").spellings["v"] == {"YES ": "yes"}
