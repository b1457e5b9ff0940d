"""A column's type is judged on all its cells, and a doubt is never settled in silence."""

import datetime as dt

import polars as pl
import pytest

import gaintree
from gaintree.cli.groups import blank_texts
from gaintree.data.reading import read_typed
from gaintree.data.reading.inference import infer_types
from gaintree.data.reading.options import ReadOptions
from gaintree.errors import DataError, ParameterError
from tests.support import shared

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
        (["1,5 €", "2 €", "-   €"], [1.5, 2.0, 0.0]),
        ([" $-   ", "$ -", " $   1,001.50 "], [0.0, 0.0, 1001.5]),
        (["USD 107.50", "USD -3"], [107.5, -3.0]),
        ([f"{each} sq. ft" for each in range(12)], list(range(12))),
        ([f"{each} year{'s' * (each != 1)} old" for each in range(13)], list(range(13))),
        (["Feb-2024", "February 2024", "02/2024"], [FEB_1] * 3),
        ([f"{each} kg" for each in range(12)], list(range(12))),
        (["950", "12", "1.5K", "20k", "3M", "2 bn"], [950.0, 12.0, 1500.0, 2e4, 3e6, 2e9]),
        ([f"${each}M" for each in range(6)], [each * 10**6 for each in range(6)]),
        ([f"{each}万" for each in range(6)], [each * 10**4 for each in range(6)]),
        (["'-ve", "-ve", "'tis"], ["-ve", "-ve", "'tis"]),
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
        [f"INV {each}" for each in range(1000, 1020)],
        ["2K", "4K", "8K"],
        ["003.1", "03.1", "250.5"],
        [f"0{each}" for each in range(2100, 2140)],
        [f"{each:03}" for each in range(1, 21)] * 5,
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
        (["1,234", "5"], "'1,234' in line 2.*decimal="),
        (["01/02/2024", "03/04/2024"], "'01/02/2024' in line 2.*date_order="),
        (["2024-01-31", "2024-02-01", "2024-02-30"], "'2024-02-30' in line 4"),
        (["31/01/2024", "30/01/2024", "01/31/2024"], "'01/31/2024' in line 4"),
        (["31/01/2024", "01/31/2024"], "'01/31/2024' in line 3.*date_order="),
        (["5%", "0.5"], "'0.5' in line 3, among percentages"),
        ([*range(30), "12B"], "'12B' in line 32"),
        ([*range(10000, 10030), "10000-20000"], "'10000-20000' in line 32"),
        (["Gene AA Road", "Gene Aa road"], "keep_case="),
        (["AA", "Aa", "aa"], "keep_case=.*merge_case="),
        (["AABB", "aabb", "AaBb"], "keep_case="),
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
    with pytest.raises(DataError, match="decimal="):
        read("a;b\n1.234;x\n")


@pytest.mark.parametrize(("cell", "value"), [("1.125", 1.125), ("1,130", 1130)])
def test_a_list_of_choices_does_not_overrule_the_kind_of_file(read, cell, value):
    text = "rate,choices\n" + "".join(f'"{cell}","1,{last}"\n' for last in "234" * 2)
    with pytest.raises(DataError, match=f"'rate' holds '{cell}' in line 2.*decimal="):
        read(text)
    table = read(text, decimal="point")
    assert table.frame.row(0) == (value, "1,2")
    assert """'1,2' in line 2, which does not fit decimal="point", so""" in table.notices[-1]


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["29/08/2023", "22/08/2023", "01/08/2023"], {"date_order": "mdy"}),
        (["29/08/2023", "22/08/2023"], {"date_order": "ymd"}),
        (["$41.36", "$58.39", "n/a"], {"decimal": "comma"}),
        ([f"{each},5" for each in range(20)] * 9, {"decimal": "point"}),
    ],
)
def test_an_option_that_the_cells_contradict_is_refused(column, cells, options):
    with pytest.raises(DataError, match=f"in line 2 .*does not fit {next(iter(options))}="):
        column(cells, **options)


def test_many_words_among_many_numbers_are_categories_with_a_notice(read):
    table = read("ticket,k\n" + "".join(f"{n},x\nPC {n},x\n" for n in range(50)))
    assert table.frame["ticket"].dtype == pl.String
    assert "'PC 0' in line 3" in table.notices[0]


@pytest.mark.parametrize(
    ("cells", "odd"),
    [
        ([*range(30), "07"], "'07' in line 32"),
        ([*[1, 2, 3] * 10, "2x"], "'2x' in line 32"),
        ([500, *(f"{each}w" for each in range(30))], "'0w' in line 3"),
        ([*range(94100, 94130), "94107-1234"], "'94107-1234' in line 32"),
        ([*range(536365, 536395), "C536379"], "'C536379' in line 32"),
        (
            [f"Aug-{each}" for each in range(20, 26)],
            "'Aug-20' in line 2, whose number may be a day",
        ),
        ([f"Q{1 + each % 4} {2020 + each // 4}" for each in range(12)], "no number or date"),
        ([f"{each}h 30m" for each in range(12)], "'0h 30m' in line 2, which is no number"),
        ([*(f"Aug {each}" for each in range(2000, 2012)), "tbd"], "'tbd' in line 14"),
        ([f"{each}:30" for each in range(12)] * 3, "'0:30' in line 2, but its times often repeat"),
        ([f"THB {each}.50" for each in range(12)], "'THB 0.50' in line 2"),
        ([f"{sign}{each}" for each in range(12) for sign in "$€"], "'€0' in line 3, whose unit"),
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


def sample(folder, name, **options):
    return read_typed(shared(folder, name), ReadOptions(**options))


def test_a_multiplier_is_part_of_the_number():
    table = sample("textbooks", "tan_default.csv")
    assert table.frame["Annual Income"].to_list()[:3] == [125000, 100000, 70000]
    assert "5K is 5000" in table.notices[0]


def test_a_level_that_looks_like_a_blank_gets_a_notice(read):
    (notice,) = sample("textbooks", "watermelon2a.csv").notices
    assert "'色泽'" in notice
    assert 'missing="-"' in notice
    assert not sample("textbooks", "watermelon2a.csv", missing=["-"]).notices
    assert 'missing="NA"' in read("x,y\n1,-\n2,NA\n3,+\n").notices[0]
    assert not read("x,y,z\n1,+,none\n2,-,car\n").notices


@pytest.mark.parametrize("missing", ["b=0", ["B = 0"], {"b": 0}, {"b": ["0.0", "tbd"]}])
def test_a_blank_may_be_for_one_column(saved, missing):
    frame = gaintree.read_table(saved("a,b\n0,0\n1,90\n"), missing=missing)
    assert frame.rows() == [(0, None), (1, 90)]


def test_the_commands_lists_of_blanks(read):
    given = ReadOptions(missing=[*blank_texts(["a=0,-1,b=9", "x,y", "c,d=5", "=<=0"])])
    assert given.missing_by_column("abcd") == {
        "a": ["0", "-1", "x", "y", "<=0"],
        "b": ["9", "x", "y", "<=0"],
        **dict.fromkeys("cd", ["x", "y", "5", "<=0"]),  # noqa: RUF024
    }
    with pytest.raises(ParameterError, match="Did you mean 'insulin'"):
        read("kids,insulin\n0,0\n", missing=["insuline=0"])


def test_numeric_blanks_the_odd_cells_and_counts_them(column):
    table = sample("faults", "few_ranges.csv", numeric=["area"])
    assert table.frame["area"].null_count() == 6
    assert "6 such cells" in table.notices[0]
    assert column(["70K", "80K"], numeric=["v"]) == [70000, 80000]
    assert column(["7 kg", "8 kg", "heavy"], numeric=["v"]) == [7, 8, None]
    for cells in (["low", "high"], ["1.5", "2.5", "3,5"]):
        with pytest.raises(DataError, match="in line"):
            column(cells, numeric=["v"])


def test_codes_places_and_padded_amounts():
    assert "94107-1234" in sample("faults", "zip_plus4.csv").frame["zip_code"]
    assert sample("faults", "place_case.csv").frame["place"].n_unique() == 2
    assert sample("faults", "declared_case.arff").frame["sound"].n_unique() == 2
    table = sample("faults", "padded_amounts.csv")
    assert table.frame["amount"].to_list()[:2] == [35, 139]
    assert "'00035' in line 2" in table.notices[0]


def test_codes_that_are_one_number_get_a_notice(mixed):
    table = infer_types(mixed(["1.1", "1.2", "1.10"]), ReadOptions())
    assert "'1.10' in row 3" in table.notices[0]
    assert not infer_types(mixed(["1.10", "1.25", "2", "2.0"]), ReadOptions()).notices


@pytest.mark.parametrize(
    "years",
    [(2029, 2030), (2024, 2031, 2038), (1945, 2024), (1931, 1999), tuple(range(1915, 1996, 4))],
)
def test_two_digit_years_stay_neighbours(column, years):
    assert [day.year for day in column([f"15-Jan-{year % 100:02}" for year in years])] == [*years]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([1.234, 2.625, "1,5"], [1.234, 2.625, 1.5]),
        ([1.234, "1.234", "0,5"], [1.234, 1234, 0.5]),
        ([0.1 + 0.2, "NA", None], [0.1 + 0.2, None, None]),
        ([0.12, "15%"], [0.12, 0.15]),
        ([2, 3, "5more"], ["2", "3", "5more"]),
        ([94107, "01234"], ["94107", "01234"]),
        ([True, "?", False], [True, None, False]),
        ([FEB_1, "31/01/2024"], [FEB_1, JAN_31]),
        (
            [dt.timedelta(hours=30), "-", "8:30"],
            [dt.timedelta(hours=30), None, dt.timedelta(hours=8.5)],
        ),
        ([dt.time(9), "2:00 PM"], [dt.timedelta(hours=9), dt.timedelta(hours=14)]),
    ],
)
def test_only_the_text_of_a_mixed_column_is_parsed(mixed, cells, values):
    assert infer_types(mixed(cells), ReadOptions()).frame["v"].to_list() == values


@pytest.mark.parametrize(
    ("cells", "message"),
    [([*range(30), "4o"], "'4o' in row 31"), ([12, 14, "15%"], "12 in row 1, among percentages")],
)
def test_a_doubt_in_a_mixed_column_names_the_cell(mixed, cells, message):
    with pytest.raises(DataError, match=message):
        infer_types(mixed(cells), ReadOptions())


def test_numeric_reads_a_typed_files_categories(saved):
    pl.DataFrame({"v": ["1", "x"]}, {"v": pl.Categorical}).write_parquet(path := saved(b""))
    assert gaintree.read_table(path, numeric=["v"])["v"].to_list() == [1, None]


def test_times_that_seldom_repeat_are_amounts(column):
    lengths = [dt.timedelta(seconds=997 * at) for at in range(60)]
    assert column([*map(str, lengths), "NA"]) == [*lengths, None]
    slots = [f"{hour}:30" for hour in range(24)]
    assert column(slots)[:2] == [dt.timedelta(minutes=30), dt.timedelta(minutes=90)]
    assert column(slots * 2) == slots * 2
    assert column([*slots, "1:02:03"]) == [*slots, "1:02:03"]
