"""A workbook's cells keep their types, in xlsx, xls and ods alike."""

import datetime as dt
import zipfile

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from gaintree import read_table
from gaintree.data.reading import read_typed
from gaintree.data.reading.formats import read_grid
from gaintree.data.reading.options import ReadOptions
from gaintree.data.reading.scoring import read_for
from gaintree.errors import DataError, ParameterError
from gaintree.tree.schema import Column, Schema
from tests.reading.workbooks import Clock, Code, Error, Formula, Merged, write_workbook
from tests.support import EXAMPLES

HOUR = dt.timedelta(hours=1)
DAY = dt.date(2024, 2, 1)


@pytest.fixture(params=["xlsx", "xls", "ods"])
def path(request, tmp_path):
    return tmp_path / f"book.{request.param}"


@pytest.fixture
def book(path):
    """Writes rows below a title and beside a margin, in a second sheet."""

    def write(*rows):
        write_workbook(path, {"empty": [], "s": [[], *([None, *row] for row in rows)]})
        return path

    return write


def test_sheets(path):
    clean = pl.read_csv(EXAMPLES / "watermelon.csv")
    melons = [[None, "西瓜"], [], *([None, *row] for row in [clean.columns, *clean.rows()])]
    exact = [["x", "code"], [1e-12, "007"], [0.1234567890123, "12"], ["n/a", 5]]
    stray = [["x", "y"], *([n + 0.5, 1] for n in range(20)), ["oops", 1]]
    write_workbook(path, {"empty": [], "melons": melons, "exact": exact, "stray": stray})
    assert_frame_equal(read_table(path), clean)
    for sheet in ("exact", 3, "3"):
        assert read_table(path, sheet=sheet).rows() == [
            (1e-12, "007"),
            (0.1234567890123, "12"),
            (None, "5"),
        ]
    with pytest.raises(DataError, match="'oops' in row 22"):
        read_table(path, sheet="stray")
    with pytest.raises(ParameterError, match="'melons'"):
        read_table(path, sheet="nope")


@pytest.mark.parametrize(
    ("cells", "dtype"),
    [
        ([1.234, 2.625], pl.Float64),
        ([3, -4], pl.Int64),
        ([True, False], pl.Boolean),
        ([DAY, dt.date(1900, 3, 1)], pl.Date),
        ([dt.date(1900, 3, 5), dt.date(1912, 4, 15)], pl.Date),
        ([dt.datetime(2024, 2, 1, 8, 30), dt.datetime(2024, 2, 2)], pl.Datetime),  # noqa: DTZ001
        ([dt.time(8, 30), dt.time(0, 0)], pl.Time),
        ([30 * HOUR, 2.5 * HOUR], pl.Duration),
        ([30 * HOUR, 20_000 * HOUR], pl.Duration),
        ([-3 * HOUR, 3 * HOUR], pl.Duration),
    ],
)
def test_a_column_of_one_type_keeps_it(book, cells, dtype):
    rows = zip([*cells, None], ["1,5", "2,5", "3,5"], strict=True)
    frame = read_table(book(["x", "text"], *rows))
    assert (frame["x"].dtype, frame["x"].to_list()) == (dtype, [*cells, None])
    assert frame["text"].to_list() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
def test_a_clock_format_may_hold_any_duration(tmp_path, suffix):
    hours = [8.5, 24, 30, 2400, -3, -36]
    rows = [["t", "n"], *([Clock(each / 24), 1] for each in hours)]
    write_workbook(path := tmp_path / f"a.{suffix}", {"s": rows})
    assert read_table(path)["t"].to_list() == [each * HOUR for each in hours]


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])  # xlwt writes such dates a day out
def test_a_date_before_1900(tmp_path, suffix):
    rows = [(dt.date(1850, 6, 1), -1), (DAY, 2)]
    write_workbook(path := tmp_path / f"a.{suffix}", {"s": [["born", "n"], *rows]})
    assert read_table(path).rows() == rows


def test_a_cover_sheet_is_passed_over_unless_it_is_the_models_column(path):
    write_workbook(path, {"cover": [["n"], [7]], "data": [["n", "y"], [1, "a"]]})
    assert read_table(path).rows() == [(1, "a")]
    assert read_for(Schema((Column("n"),), Column("y")), path).frame.rows() == [(7,)]


def test_a_mixed_column_stores_its_typed_cells(book):
    rows = [["x", "t"], [1.234, 30 * HOUR], ["1.234", "soon"], [1e-12, HOUR]]
    grid = read_grid(book(*rows), ReadOptions())
    assert grid.cells.rows() == [("1.234", "30:00:00"), ("1.234", "soon"), ("1e-12", "01:00:00")]
    assert grid.stored["x"].to_list() == [1.234, None, 1e-12]
    assert grid.stored["t"].to_list() == [30 * HOUR, None, HOUR]


def test_rows_that_are_no_data_do_not_change_a_type(book):
    rows = [["day", "n"], [DAY, 1], [DAY, 2], ["day", "n"], [DAY, 4], ["Total", Formula("1+6")]]
    assert_frame_equal(read_table(book(*rows)), pl.DataFrame({"day": [DAY] * 3, "n": [1, 2, 4]}))


def test_codes_are_read_and_passed_on_as_shown(book):
    path = book(["zip", "n"], [Code(1234), 1], [Code(98765), 2], [Code(0), 3])
    assert read_table(path)["zip"].to_list() == ["01234", "98765", "00000"]
    table = read_for(Schema((Column("n"),), Column("y")), path)
    assert table.as_typed["zip"].to_list() == ["01234", "98765", "00000"]


def test_errors_are_blanks_with_a_notice(book):
    table = read_typed(book(["x", "w"], [Error(), "a"], [2, Error()]), ReadOptions())
    assert table.frame.rows() == [(None, "a"), (2, None)]
    assert "Column 'x' holds an error in row 3, read as a blank." in table.notices


def test_a_formula_with_no_saved_value_is_named_where_it_is_needed(book):
    path = book(["n", "twice"], [1, Formula("B3*2")], [2, Formula("B4*2")])
    with pytest.raises(DataError, match=r"'twice' holds a formula with no saved value in row 3"):
        read_table(path)
    assert read_table(path, ignore=["twice"]).rows() == [(1,), (2,)]
    table = read_for(Schema((Column("n"),), Column("y")), path)
    assert "no saved value" in table.notices[-1]


@pytest.mark.parametrize(("results", "is_saved"), [((0, 0), False), ((0, 4), True)])
def test_zeros_that_await_a_recalculation_are_no_values(tmp_path, results, is_saved):
    rows = [["n", "twice"], [0, Formula("A2*2")], [2, Formula("A3*2")]]
    write_workbook(blank := tmp_path / "blank.xlsx", {"s": rows})
    path = tmp_path / "zeros.xlsx"
    with zipfile.ZipFile(blank) as old, zipfile.ZipFile(path, "w") as new:
        for part in old.namelist():
            xml = old.read(part).decode().replace("<v></v>", "<v />").replace("<v/>", "<v />")
            for result in results:
                xml = xml.replace("<v />", f"<v>{result}</v>", 1)
            new.writestr(part, xml)
    if is_saved:
        assert read_table(path)["twice"].to_list() == [0, 4]
    else:
        with pytest.raises(DataError, match="no saved value"):
            read_table(path)


def test_a_cell_merged_down_rows_fills_them(book):
    path = book(
        [Merged("region", 2), "Sales", "Sales"],
        [None, "n", "price"],
        [Merged("north", 3), 1, Merged(1.234, 2)],
        [None, 2, None],
        [None, 3, None],
        [None, 4, 5.5],
    )
    assert read_table(path).to_dict(as_series=False) == {
        "region": ["north", "north", "north", None],
        "n": [1, 2, 3, 4],
        "price": [1.234, 1.234, None, 5.5],
    }


def test_a_row_merged_in_every_column_is_one_row(book):
    path = book(["w", "n"], [Merged("a", 2), Merged(1, 2)], [], ["b", 2])
    assert read_table(path).rows() == [("a", 1), ("b", 2)]
