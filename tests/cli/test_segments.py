"""The command gives Python's table, as CSV, a workbook, Parquet or columns to read."""

import io
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gaintree
from tests.support import EXAMPLES, library

CHURN = EXAMPLES / "churn.csv"


def test_every_format_holds_the_same_table(run):
    run("fit", CHURN, "-o", "m.json")
    tree = gaintree.load("m.json")
    expected, result = tree.segments(CHURN), run("segments", "m.json", CHURN)
    assert_frame_equal(pl.read_csv(io.StringIO(result.out)), expected)
    assert_frame_equal(tree.segments(gaintree.read_table(CHURN).to_pandas()), expected)
    assert "Population stability index: 0.000 (stable)." in result.err
    for output in ("s.parquet", "s.xlsx"):
        assert run("segments", "m.json", CHURN, "-o", output).out == ""
    assert_frame_equal(pl.read_parquet("s.parquet"), expected)
    page, notes = library("openpyxl").load_workbook("s.xlsx")
    header, *rows = page.values
    assert list(header) == expected.columns
    assert rows == [pytest.approx(row) for row in expected.rows()]
    assert (page.freeze_panes, page["G2"].number_format) == ("A2", "0.0%")
    assert "churned = yes" in notes["A1"].value


def test_a_terminal_marks_blanks_and_moves(run, monkeypatch):
    old = "x,y\n" + "p,bad\n" * 100 + "q,good\n" * 200 + "r,good\nr,bad\n"
    run("fit", old, "-a", "id3", "-o", "m.json")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    lines = run(
        "segments",
        "m.json",
        "x,outcome,n\np,good,30\nq,good,9\nq,bad,1\n",
        "-t",
        "outcome",
        "--weight",
        "n",
    ).out.splitlines()
    assert lines[0] == "The rate of y = bad, by segment. Rows: 40."
    assert [line.split()[1:] for line in lines[3:5]] == [
        ["30", "75%", "33.1%", "100%", "0%", "0%", "11.4%", "0.00", "0%", "moved", "x", "=", "p"],
        ["0", "0%", "0.66%", "50%", "-", "-", "-", "-", "0%", "-", "x", "=", "r"],
    ]
    assert lines[-1] == "Segments that moved by more than chance: 1 of 2."


def test_a_rates_exposure_is_needed_only_beside_its_counts(run):
    run("fit", "x,t,y\n" + "p,2,1\nq,1,3\n" * 3, "--exposure", "t", "-a", "cart", "-o", "m.json")
    assert "name it with --exposure" in run("segments", "m.json", "x,y\np,1\n").err
    assert "an exposure of 1" in run("segments", "m.json", "x\np\nq\n").err
    renamed = run("segments", "m.json", "x,u,y\np,4,1\nq,1,\n", "--exposure", "u")
    found = pl.read_csv(io.StringIO(renamed.out))
    assert found["share", "rate"].rows() == [(0.2, None), (0.8, 0.25)]


def test_a_table_with_no_rows_is_refused(run):
    run("fit", CHURN, "-o", "m.json")
    assert "has no rows" in run("segments", "m.json", "plan,bill,calls\n").err


@pytest.mark.parametrize("targets", ["aa", "ab", (1.5, 1.5)], ids=str)
def test_a_tree_of_one_leaf_is_one_segment(run, targets):
    table = "x,y\n" + "".join(f"p,{each}\n" for each in targets)
    run("fit", table, "-o", "m.json")
    [_, row] = run("segments", "m.json", table).rows
    assert row[:5] == ["0", "always", "2", "1.0", "1.0"]
