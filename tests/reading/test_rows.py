"""No row of data is lost as a title, units or totals, and scoring answers every row."""

import pytest

from gaintree.data.reading.scoring import read_for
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


REPORT = [f"{'NSEW'[n % 4]},{n % 7},{n % 7 * 3 + 0.5}" for n in range(42)]


@pytest.mark.parametrize("copies", [1, 20])
@pytest.mark.parametrize(
    "footer",
    [
        "Total,{x},{y}\nPrepared by Ann,,",
        "Total,{x},{y}\nAverage,3,9.5",
        "All,{x},{y}",
        "Total sales,{x},{y}",
        ",{x},{y}",
        'Alle,"{x:,}","${y:,.2f}"\nSource: census',
        "Source: census",
        "Source: census, 2020\nNote: rounded,,",
    ],
)
def test_a_footer_is_skipped_and_named(read, saved, footer, copies):
    body = "\n".join(["region,x,y", *REPORT * copies, ""])
    text = body + footer.format(x=126 * copies, y=399 * copies)
    table = read(text)
    assert table.frame.equals(read(body).frame)
    for at in range(footer.count("\n") + 1):
        assert f"line {42 * copies + 2 + at}" in " ".join(table.notices)
    schema = Schema((Column("region", "category", tuple("ENSW")), Column("x")), Column("y"))
    assert read_for(schema, saved(text)).frame.height == 42 * copies


@pytest.mark.parametrize("label", ["{} Total,", "{},Subtotal", "{}小计,"])
@pytest.mark.parametrize("has_grand_total", [False, True])
@pytest.mark.parametrize("size", [5, 400])
def test_subtotals_are_skipped(read, label, has_grand_total, size):
    groups = {"North": range(11, 11 + size), "South": [70], "West": range(30, 30 + size)}
    lines = ["region,item,n"]
    for name, numbers in groups.items():
        lines += [*(f"{name},pen,{n}" for n in numbers), f"{label.format(name)},{sum(numbers)}"]
    numbers = [n for each in groups.values() for n in each]
    table = read("\n".join(lines + [f"Grand Total,,{sum(numbers)}"] * has_grand_total))
    assert table.frame["n"].to_list() == numbers
    assert f"line {size + 2}" in table.notices[0]


@pytest.mark.parametrize(
    "rows",
    [
        "a,1,2 b,2,2 c,4,1 All,7,5",
        "a,6,15 b,5,12.5 c,5,12.5 d,3,7.5 e,19,47.5",
        "Esso,1,1 Shell,2,2 Total,3,3 BP,,",
        " ".join(f"r{n},{2 ** max(n, 0)},{3 * 2 ** max(n, 0)}" for n in range(-1, 15)),
    ],
)
def test_a_sum_that_may_be_chance_is_kept_and_named(read, rows):
    table = read("\n".join(["name,x,y", *rows.split()]))
    assert table.frame.height == len(rows.split())
    assert table.notices[0].startswith("Kept the row")


@pytest.mark.parametrize("rows", ["a,1.25,125 b,2.5,250 c,3.75,375", "a,1,1 b,2,2 b,4,4 a,7,7"])
def test_an_ordinary_row_that_adds_up_gets_no_notice(read, rows):
    table = read("\n".join(["name,x,y", *rows.split()]))
    assert (table.frame.height, table.notices) == (len(rows.split()), ())


def test_rows_added_below_a_total_are_kept(read):
    table = read("\n".join(["region,x,y", *REPORT, "Total,126,399", "Mid,1,2", "N,,"]))
    assert table.frame["region"].to_list()[41:] == ["S", "Mid", "N"]


def test_a_note_in_a_cell_is_no_footer(read):
    assert read('n,text\n1,a\n2,b\n3,"c\nNote: d"\n').frame["text"][-1] == "c\nNote: d"
