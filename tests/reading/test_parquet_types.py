"""Parquet types that polars lacks are read as the values that they stand for."""

import datetime as dt
import sys
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gaintree
from gaintree.cli import main
from gaintree.errors import DataError
from tests.support import library

UUID = "026a8f76-045b-44b1-af5a-80b2e1df4227"


def check(path, first):
    """Column `v` starts with a value and a blank, and a tree on it scores its own file."""
    assert gaintree.read_table(path)["v"].to_list()[:2] == [first, None]
    gaintree.fit(path, target="y", algorithm="cart").tree.save(model := path.with_name("m.json"))
    out = path.with_name("o.csv")
    assert main(["predict", str(model), str(path), "-o", str(out)]) == 0
    scored = pl.read_csv(out)
    assert scored["prediction"][0] == "a"
    return scored["v"][0]


@pytest.mark.parametrize(
    ("cell", "value", "written"),
    [
        (f"'{UUID}'::uuid", UUID, UUID),
        ("'[1]'::json", "[1]", "[1]"),
        ("interval '1 month 2 days 3 hours'", dt.timedelta(days=32, hours=3), "771:00:00"),
        ("'ab'::blob", b"ab", "ab"),
    ],
)
def test_as_duckdb_writes_them(tmp_path, cell, value, written):
    rows = f"select if(i % 2 = 0, {cell}, null) v, if(i % 2 = 0, 'a', 'b') y from range(8) t(i)"
    library("duckdb").sql(rows).write_parquet(str(path := tmp_path / "a"))
    assert check(path, value) == written


@pytest.mark.parametrize(
    ("cell", "dtype", "value"),
    [
        ("{}", pa.json_(), "{}"),
        (Decimal("1.25"), pa.decimal256(76, 38), 1.25),
        (1, pa.bool8(), True),
    ],
)
def test_as_arrow_writes_them(tmp_path, cell, dtype, value):
    at = pa.array([0] * 8, pa.timestamp("s", "+05:30"))
    table = pa.table({"v": pa.array([cell, None] * 4, dtype), "at": at, "y": ["a", "b"] * 4})
    pq.write_table(table, path := tmp_path / "a")
    assert check(path, value) == value


@pytest.mark.parametrize("is_index", [False, True])
def test_as_pandas_writes_them(tmp_path, monkeypatch, is_index):
    pandas, path = library("pandas"), tmp_path / "a"
    for cell in (pandas.Period("2020Q1"), pandas.Interval(0.5, 1.5)):
        frame = pandas.DataFrame({"v": pandas.array([cell, None] * 4), "y": ["a", "b"] * 4})
        (frame.set_index("v") if is_index else frame).to_parquet(path)
        assert check(path, str(cell)) == str(cell)
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(DataError, match=r"'v' has the type pandas\.interval"):
        gaintree.read_table(path)
