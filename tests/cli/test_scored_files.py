"""How `predict` writes cells, and what the commands that score have to say."""

import warnings
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from tests.support import library

SIGNED = "change,y\n" + "-5 kg or so,-ve\nsame,+ve\n" * 3
MOMENT = datetime.fromisoformat("2024-01-31 09:30")


def test_the_guard_is_announced_and_raw_drops_it(run):
    run("fit", SIGNED, "-a", "id3", "-o", "m.json")
    guarded, raw = run("predict", "m.json", SIGNED), run("predict", "m.json", SIGNED, "--raw")
    assert guarded.rows[1] == ["'-5 kg or so", "'-ve", "'-ve"]
    assert "before 15 cells in 'change', 'y', 'prediction'" in guarded.err
    assert "--raw" in guarded.err
    assert (raw.rows[1], raw.err) == (["-5 kg or so", "-ve", "-ve"], "")


@pytest.mark.parametrize(
    ("cell", "dtype", "text"),
    [
        (-7, pl.Int64, "-7"),
        (2**63 + 1, pl.UInt64, "9223372036854775809"),
        (0.1, pl.Float32, "0.1"),
        (Decimal("-1.50"), pl.Decimal(5, 2), "-1.50"),
        (True, pl.Boolean, "true"),
        (date(2024, 1, 31), pl.Date, "2024-01-31"),
        (MOMENT, pl.Datetime("ns"), "2024-01-31 09:30:00"),
        (MOMENT.replace(microsecond=250), pl.Datetime("us"), "2024-01-31 09:30:00.000250"),
        (
            MOMENT.replace(tzinfo=ZoneInfo("Asia/Kolkata")),
            pl.Datetime("ms", "Asia/Kolkata"),
            "2024-01-31 09:30:00+05:30",
        ),
        (time(9, 5), pl.Time, "09:05:00"),
        (timedelta(hours=30, seconds=5), pl.Duration("ms"), "30:00:05"),
        (timedelta(seconds=-90.5), pl.Duration("ns"), "-0:01:30.500"),
        (timedelta(days=200_000), pl.Duration("us"), "4800000:00:00"),
        ("=low", pl.Enum(["=low"]), "'=low"),
        (None, pl.Null, ""),
    ],
    ids=str,
)
def test_typed_cells_are_written_as_a_spreadsheet_shows_them(run, cell, dtype, text):
    run("fit", "x,y\n1.5,a\n2.5,b\n", "-a", "id3", "-o", "m.json")
    table = pl.DataFrame({"x": [1.5, 2.5], "other": pl.Series([cell, None], dtype=dtype)})
    table.write_parquet("t.parquet")
    assert run("predict", "m.json", "t.parquet").rows[1:] == [["1.5", text, "a"], ["2.5", "", "b"]]


def test_a_workbooks_numbers_come_out_as_they_were_typed(run):
    book = library("openpyxl").Workbook()
    for row in (["x", "n"], [3, 10], [-2.5, 20], [-100, None]):
        book.active.append(row)
    book.save("t.xlsx")
    run("fit", "x,y\n1.5,a\n2.5,b\n", "-a", "id3", "-o", "m.json")
    result = run("predict", "m.json", "t.xlsx")
    assert result.rows[1:] == [["3", "10", "b"], ["-2.5", "20", "a"], ["-100", "", "a"]]


@pytest.mark.parametrize("filtered", ["ignore", "error", "always"])
@pytest.mark.parametrize(
    "command",
    [
        "predict m.json --proba",
        "evaluate --model m.json",
        "plot m.json -o t.svg --highlight sky=fog --data",
    ],
)
def test_notices_and_warnings_are_given_once(run, command, filtered):
    run("fit", "sky,y\n" + "sun,a\nrain,b\n" * 2, "-a", "id3", "-o", "m.json")
    warnings.simplefilter(filtered, UserWarning)
    status, _, err = run(*command.split(), "fog,a\nsun,a\nrain,b\n", "--no-header")
    assert (status, err.count("Never seen"), err.count("by position")) == (0, 1, 1)


@pytest.mark.parametrize(
    "command", ["predict m.json --proba", "evaluate --model m.json", "plot m.json -o t.svg --data"]
)
def test_an_emptied_column_is_named_once(run, command):
    run("fit", "x,y\n1.5,a\n2.5,b\n", "-a", "id3", "-o", "m.json")
    status, _, err = run(*command.split(), "x,y\n,a\n,b\n")
    assert (status, err.count("Every row is blank in 'x'")) == (0, 1)


def test_guarded_output_is_scored_again_alike(run):
    run("fit", SIGNED, "-a", "id3", "-o", "m.json")
    run("predict", "m.json", SIGNED, "-o", "scored.csv")
    again = run("predict", "m.json", "scored.csv")
    assert [row[-1] for row in again.rows[1:]] == ["'-ve", "'+ve"] * 3
    assert "Never seen" not in again.err
