"""No row of data is lost as a title, units or totals, and scoring answers every row."""

import pytest

from gaintree.data.reading import read_for
from gaintree.tree.schema import Column, Schema
from tests.reading.workbooks import write_workbook

SCHEMA = Schema(
    (Column("brand", "category", ("Esso", "Shell", "Total")), Column("n", notation="missing=tbd")),
    Column("y", "category", ("no", "yes")),
)
ROWS = ["Esso,1", "Shell,2", "Esso,4"]


@pytest.mark.parametrize("row", ["Total,7", "TOTAL,", ",-", ",none", ",tbd", ",", "Esso,"])
@pytest.mark.parametrize("at", [0, 1, 3])
@pytest.mark.parametrize(("header", "extra"), [("brand,n", ""), ("brand,n,note", ","), ("", "")])
def test_every_row_is_scored(saved, row, at, header, extra):
    rows = [each + extra for each in [*ROWS[:at], row, *ROWS[at:]]]
    table = read_for(SCHEMA, saved("\n".join([header, *rows, ""])))
    assert [brand or "" for brand in table.as_typed["brand"]] == [r.split(",")[0] for r in rows]


def test_a_sheets_empty_rows_are_scored(tmp_path):
    rows = [["id", "brand", "n"], [], [1, "Esso", 1], [], [2, "Shell", 2], [3, "Total", 3]]
    write_workbook(path := tmp_path / "a.xlsx", {"s": rows})
    table = read_for(SCHEMA, path)
    assert table.frame["n"].to_list() == [None, 1, None, 2, 3]
    assert "row 2 (and 1 more)" in table.notices[0]


@pytest.mark.parametrize(
    ("lines", "place"),
    [
        (["Prices", "brand,n", *ROWS], "line 1"),
        (["brand,n", ",kg", *ROWS], "line 2"),
        (["brand,n", "-----,---", *ROWS], "line 2"),
        (["brand,n", *ROWS[:1], "brand,n", *ROWS[1:]], "line 3"),
        (["brand,n", *ROWS, ",", "Grand total,7", ","], "line 6"),
        (["brand,n", *ROWS, "", "Source: us,"], "line 6"),
    ],
)
def test_a_skipped_line_is_named(saved, lines, place):
    table = read_for(SCHEMA, saved("\n".join(lines)))
    assert table.frame["n"].to_list() == [1, 2, 4]
    assert [place in notice for notice in table.notices] == [True]


@pytest.mark.parametrize(
    ("last", "is_data"),
    [
        ("Total;fr;3;1.100,5", True),
        ("Total;;2,33;1.100,5", False),
        ("Total;;;", False),
        ("Total;fr;7;1,5", True),
        ("Total;;7;checked", False),
        ("Total;;7;\nTotal;;14;", False),
    ],
)
def test_a_total_leaves_the_words_out(read, last, is_data):
    text = f"brand;land;n;sales\nEsso;us;1;1.000,5\nShell;nl;2;2.000,5\nBP;uk;4;10,5\n{last}\n"
    assert read(text).frame.height == 3 + is_data


@pytest.mark.parametrize(
    ("last", "is_data"),
    [("Total;3;1.100,5", True), ("Total;7;", False), ("Total;2,33;3.011,5", False)],
)
def test_a_total_adds_up(read, last, is_data):
    table = read(f"brand;n;sales\nEsso;1;1.000,5\nShell;2;2.000,5\nBP;4;10,5\n{last}\n")
    assert table.frame.height == 3 + is_data
    assert f"{'Kept' if is_data else 'Skipped'} the row 'Total' in line 5" in table.notices[0]


@pytest.mark.parametrize("text", ["w,n,y\n,-,a\n", "sun,,\n", "?,,\n"])
def test_a_sparse_first_row_is_learned_from(read, text):
    assert read(text + "sun,1.5,a\nrain,2.5,b\nsun,3.5,a\nrain,4.5,b\n").frame.height == 5
