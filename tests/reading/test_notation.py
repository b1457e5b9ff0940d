"""A scored file is read as the training file was, and no cell changes how another is read."""

import contextlib
import datetime as dt

import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gaintree.cli.spreadsheet import write_csv
from gaintree.data.encode import training_table
from gaintree.data.reading import read_typed
from gaintree.data.reading.options import ReadOptions
from gaintree.data.reading.scoring import parse_row, read_for
from gaintree.errors import DataError, ModelFileError
from gaintree.tree.schema import Column, Schema
from tests.support import library

DAY_FIRST = ["31/01/2024", "01/02/2024"]
THOUSANDS = ["5,200", "950"]
SCALED = [f"{each}K" for each in range(70, 76)]
KILOS = [f"{each} kg" for each in range(12)]
QUICK = settings(
    max_examples=150,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture
def table(saved):
    """Saves cells as column `v`: texts as CSV, and a Series as Parquet."""

    def save(cells, separator=","):
        if isinstance(cells, pl.Series):
            cells.alias("v").to_frame().write_parquet(path := saved(b""))
            return path
        return saved(f"v{separator}k\n" + "".join(f'"{cell}"{separator}x\n' for cell in cells))

    return save


@pytest.fixture
def trained(table):
    return lambda cells, **options: schema_of(read_typed(table(cells), ReadOptions(**options)))


def schema_of(typed):
    y = pl.Series("v", [0.5] * typed.frame.height)
    columns = typed.with_notation(training_table(typed.frame, y, regression=True).schema).columns
    return Schema(columns, Column("y"))


def values(schema, path, **options):
    return read_for(schema, path, ReadOptions(**options)).frame["v"].to_list()


@pytest.mark.parametrize(
    ("training", "cells", "message"),
    [
        (THOUSANDS, ["5,200"] * 1000 + ["2,50"], "'2,50' in line 1,002"),
        (THOUSANDS, ["5,200"] * 9 + ["2,50", "3,50", "4,50"], "'2,50' in line 11"),
        (["5200"], ["5,200"] * 9 + ["2,50"], "'2,50' in line 11"),
        (["1.234,5"], ["5.200", "2.50"], "'2.50' in line 3"),
        (["1.5"], ["2.5", "3,5"], "'3,5' in line 3"),
        (DAY_FIRST, ["01/02/2024", "01/13/2024"], "'01/13/2024' in line 3.*date_order="),
        (["12%"], ["12"], "12 in line 2, but held percentages"),
        (["12%"], ["0", "1"], "1 in line 3, but held percentages"),
        (["12%"], ["0.5", "0.7", "1.5"], "1.5 in line 4, but held percentages"),
        (["12%"], ["12%", "0.5"], "'0.5' in line 3, among percentages"),
        (["12%"], pl.Series([0.5, 12, 14]), "12.0 in row 2, but held percentages"),
        (["12%"], ["$5"], r"'\$5' in line 2"),
        (["12"], ["90%"], "'90%' in line 2, but had no percentages"),
        (["$12"], ["90%"], "'90%' in line 2, but had no percentages"),
        (["$12"], ["€5"], r"'€5' in line 2, where a number in '\$'"),
        (["12"], ["$5", "$6", "€5"], "'€5' in line 4"),
        (KILOS, ["5 lb"], "'5 lb' in line 2, where a number in 'kg'"),
        (SCALED, ["80"], "80 in line 2, but its numbers had multipliers"),
        (["125"], SCALED, "'70K' in line 2"),
    ],
)
def test_a_cell_in_another_notation_is_named(trained, table, training, cells, message):
    schema = trained(training)
    with pytest.raises(DataError, match=message):
        values(schema, table(cells))
    if isinstance(cells, list) and len(cells) == 1:
        with pytest.raises(DataError, match=r"in the row. Write a number"):
            parse_row(schema, {"v": cells[0]})


@pytest.mark.parametrize(
    ("training", "cells", "expected", "notice"),
    [
        (THOUSANDS, ["5,200", "7"], [5200, 7], None),
        (THOUSANDS, ["1,5", "2,25", "3,5", "5,200"], [1.5, 2.25, 3.5, 5.2], "decimal commas"),
        (["1,5"], ["2.5"], [2.5], "decimal points"),
        (["1,5"], ["2,125"], [2.125], None),
        (DAY_FIRST, ["01/02/2024"], [dt.date(2024, 2, 1)], None),
        (
            DAY_FIRST,
            [f"01/{day:02}/2024" for day in (2, 13, 14, 15)],
            [dt.date(2024, 1, day) for day in (2, 13, 14, 15)],
            "month, day, year",
        ),
        (["15-Dec-27", "15-Dec-29"], ["15-Jan-30"], [dt.date(2030, 1, 15)], None),
        (["31/12/2029"], ["31/01/30"], [dt.date(2030, 1, 31)], None),
        (["2031-01-01"], ["15-Jan-32"], [dt.date(2032, 1, 15)], None),
        (["15-Dec-45", "15-Dec-99"], ["15-Jan-30"], [dt.date(1930, 1, 15)], None),
        (["12%"], ["0.5%", "0"], [0.005, 0], None),
        (["12%"], ["0.12", "1"], [0.12, 1], "as fractions"),
        (["12%"], pl.Series([0.12, 0.5, 1.2]), [0.12, 0.5, 1.2], "as fractions"),
        (["12"], ["$5"], [5], "without their unit"),
        (KILOS, ["5"], [5], "to be in 'kg'"),
        (KILOS, ["'-5 kg"], [-5], None),
        (["$12"], pl.Series([5.5]), [5.5], None),
        (SCALED, ["80K", "1.2M", "900"], [80000, 1200000, 900], None),
        (SCALED, ["80000"], [80000], None),
        (["0", "1"], ["TRUE", "false", "NA"], [1, 0, None], None),
        (["TRUE", "FALSE"], pl.Series([True, None, False]), ["TRUE", None, "FALSE"], None),
        (["yes", "no"], ["true", "0"], ["yes", "no"], None),
        (pl.Series([True, False]), ["TRUE", "f", "1"], [True, False, True], None),
        (pl.Series([True, False]), pl.Series([1, 0]), [True, False], None),
        (pl.Series([b"a", b"\xff"]), pl.Series([b"\xff"]), ["\\xff"], None),
        (["-ve", "+ve"], ["'-ve", "'+ve"], ["-ve", "+ve"], None),
        (
            ["01234", "1.10", "A7", "B7"],
            pl.Series([1234, 1.1, 5], dtype=pl.Float64),
            ["01234", "1.10", "5"],
            None,
        ),
    ],
)
def test_a_whole_column_in_another_notation_is_read_so_with_a_notice(
    trained, table, training, cells, expected, notice
):
    scored = read_for(trained(training), table(cells))
    assert scored.frame["v"].to_list() == expected
    assert [notice in each for each in scored.notices] == [True] * bool(notice)


def test_training_speaks_only_for_the_marks_that_it_had(trained, table):
    schema = trained(THOUSANDS)
    with pytest.raises(DataError, match=r"'5.200' in line 2.*decimal="):
        values(schema, table(["5.200"], ";"))
    assert values(schema, table(["5.200"], ";"), decimal="comma") == [5200]
    schema = trained(["01/01/2020", "01/01/2021"])
    with pytest.raises(DataError, match="date_order="):
        values(schema, table(["01/02/2020"]))


def test_only_a_plain_column_overrules_training_for_another(read, saved):
    schema = schema_of(read("a,v\n31/01/2024,31/01/2024\n"))
    rows = [f"01/{day}/2024,01/02/2024\n" for day in (13, 14, 15)]
    assert values(schema, saved("a,v\n" + "".join(rows))) == [dt.date(2024, 1, 2)] * 3
    with pytest.raises(DataError, match=r"'01/02/2024' in line 2.*date_order="):
        values(schema, saved("a,v\n" + rows[0]))


def test_a_columns_own_blanks_are_remembered(read, saved):
    schema = schema_of(read("kids,v\n0,0\n1,90\n", missing=["v=0"]))
    assert read_for(schema, saved("kids,v\n0,0.0\n")).frame.rows() == [(0, None)]


def test_cells_that_numeric_blanked_are_blanked_again(trained, table):
    schema = trained(["800", "800 - 900", "950"], numeric=["v"])
    scored = read_for(schema, table(["1 - 2", "5", "1 - 2"]))
    assert scored.frame["v"].to_list() == [None, 5, None]
    assert "2 such cells" in scored.notices[0]
    assert "900" not in schema.columns[0].notation


def test_a_typed_file_has_pythons_levels(table):
    schema = Schema((Column("v", "category", ("", " ", "?", "a")),), Column("y"))
    assert values(schema, table(pl.Series(["", " ", "?", None]))) == ["", " ", "?", None]
    assert values(schema, table(["", "?"])) == [None, "?"]


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        ([dt.time(8, 30), dt.time(23, 0, 1, 500000)], [30600, 82801.5]),
        ([dt.timedelta(hours=30), dt.timedelta(minutes=-5)], [108000, -300]),
        ([dt.timedelta(days=1), dt.timedelta(days=2)], [86400, 172800]),
    ],
)
def test_times_that_pandas_saved_as_text_are_scored(trained, saved, cells, seconds):
    schema, path = trained(pl.Series(cells)), saved(pd.DataFrame({"v": cells}).to_csv())
    assert [each.total_seconds() for each in values(schema, path)] == seconds
    # A model from Python does not know that its numbers were times.
    with pytest.raises(DataError, match=r"Column 'v' holds .* in line 2"):
        values(Schema((Column("v"),), Column("y")), path)


def test_a_damaged_notation_is_refused():
    with pytest.raises(ModelFileError, match="century"):
        parse_row(Schema((Column("v", notation="century=x"),), Column("y")), {"v": "1"})


NUMBERS = [
    "5,200",
    "5.200",
    "2,50",
    "2.50",
    "7",
    "0",
    "0.5",
    "1.234,5",
    "1,234.5",
    "12%",
    "$5",
    "€5",
    "5K",
    "NA",
]
DATES = [
    "01/02/2024",
    "02/01/24",
    "13/01/2024",
    "01/13/2024",
    "2024-01-31",
    "15-Jan-30",
    "15-Dec-29",
    "",
]
WORDS = [
    "yes",
    "YES",
    "no",
    "007",
    "7",
    "7.0",
    "-",
    "'-ve",
    "true",
    "?",
    "800 - 900",
    "1.1",
    "1.10",
]
POOLS = st.sampled_from([NUMBERS, DATES, WORDS])


def cells_of(pool, most):
    return st.lists(st.sampled_from(pool), min_size=1, max_size=most)


@QUICK
@given(st.data(), POOLS, st.sampled_from(",;\t"), st.booleans())
def test_the_training_file_is_scored_as_it_was_learned(table, data, pool, separator, numeric):
    path = table(data.draw(cells_of(pool, 5)), separator)
    try:
        typed = read_typed(path, ReadOptions(header=True, numeric=["v"] * numeric))
    except DataError:
        return
    assert values(schema_of(typed), path, header=True) == typed.frame["v"].to_list()


@QUICK
@given(st.data(), POOLS, st.sampled_from(",;\t"))
def test_a_cell_is_read_as_it_is_alone_or_the_file_is_refused(
    trained, table, data, pool, separator
):
    cells = data.draw(cells_of(pool, 3))
    with contextlib.suppress(DataError):
        schema = trained(data.draw(cells_of(pool, 2)), header=True)
        together = values(schema, table(cells, separator), header=True)
        for cell, value in zip(cells, together, strict=True):
            with contextlib.suppress(DataError):
                assert values(schema, table([cell], separator), header=True) == [value]


def test_classes_that_are_dates_are_read_as_dates(table):
    target = Column("v", "category", ("2024-01-31", "2024-02-01"), notation="order=dmy")
    scored = read_for(Schema((Column("k"),), target), table(DAY_FIRST), wanted=[target])
    assert scored.frame["v"].to_list() == [*target.levels]


def test_an_untested_column_may_hold_anything(saved):
    schema = Schema((Column("v"), Column("rate"), Column("plan", "category")), Column("y"))
    assert parse_row(schema, {"v": "1", "rate": "many", "plan": "x"}, [0]) == {"v": 1}
    assert parse_row(schema, {"plan": "x"}) == {"plan": "x"}
    scored = read_for(schema, saved("v,rate,plan\n1,12%,x\n"), wanted=schema.columns[:1])
    assert scored.frame.rows() == [(1,)]


def test_a_workbooks_typed_cells_are_scored_as_stored(trained, saved):
    book = library("openpyxl").Workbook()
    for cell in ("v", 1.234, "1.234", 1234, "5,5"):
        book.active.append([cell, "k"])
    book.save(path := saved(b"", "table.xlsx"))
    assert values(trained(["1.000,5"]), path) == [1.234, 1234, 1234, 5.5]
    codes = trained(["01234", "1.2340", "A", "B"], categorical=["v"])
    assert values(codes, path) == ["1.2340", "1.234", "01234", "5,5"]


def test_the_output_of_predict_reads_back(read, saved):
    cells = [[f"{each} kg" for each in range(-6, 6)], ["-ve", "+ve", "=1", "@x"] * 3]
    typed = read("-w,v\n" + "".join(f"{w},{v}\n" for w, v in zip(*cells, strict=True)))
    write_csv(["-w", "v"], list(map(pl.Series, cells)), path := saved(b""))
    assert "'-5 kg,'+ve" in path.read_text()
    assert read_for(schema_of(typed), path).frame.equals(typed.frame)
