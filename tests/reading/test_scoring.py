"""A file to score is read by the model's types."""

import datetime as dt

import polars as pl
import pytest

from gaintree.data.encode import training_table
from gaintree.data.reading.scoring import parse_row, read_for
from gaintree.errors import DataError, ParameterError
from gaintree.tree.schema import Column, Schema

TARGET = Column("y", "category", ("no", "yes"))
SCHEMA = Schema(
    (
        Column("n"),
        Column("zip", "category", ("01", "1")),
        Column("doors", "category", ("2", "5more")),
        Column("grade", "category", (1, 2)),
        Column("plan", "category", ("Annual", "NA", "月付")),
        Column("gene", "category", ("AA", "Aa")),
        Column("ok", "category", (False, True)),
        Column("day", "date"),
    ),
    TARGET,
)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("n", "01", 1),
        ("n", "１,５", 1.5),
        ("n", "1.234", 1.234),
        ("n", "$5", 5),
        ("n", "NA", None),
        ("n", "", None),
        ("zip", "01", "01"),
        ("zip", "1", "1"),
        ("doors", "2.0", "2"),
        ("grade", "1.0", 1),
        ("grade", "01", 1),
        ("plan", "月付 ", "月付"),
        ("plan", "ANNUAL", "Annual"),
        ("plan", "NA", "NA"),
        ("plan", "weekly", "weekly"),
        ("plan", "?", None),
        ("gene", "aa", "aa"),
        ("ok", "TRUE", True),
        ("day", "31 Jan 2024", dt.date(2024, 1, 31)),
        ("day", "", None),
    ],
)
def test_a_cell_means_what_it_meant_in_training(saved, name, text, value):
    assert parse_row(SCHEMA, {name: text}) == {name: value}
    table = read_for(SCHEMA, saved(f"id\t{name.upper()}\n7\t{text}\n"))
    assert table.frame.rows(named=True) == [{name: value}]
    assert (table.as_typed.item(0, 1) or "") == text


@pytest.mark.parametrize("name", ["n", "grade", "ok", "day"])
def test_a_word_where_none_was_trained_is_named(saved, name):
    with pytest.raises(DataError, match="'many' in line 2"):
        read_for(SCHEMA, saved(f"id,{name}\n1,many\n"))


def test_an_unknown_name_is_refused():
    with pytest.raises(ParameterError, match="Did you mean 'doors'"):
        parse_row(SCHEMA, {"door": "2"})


def test_the_training_files_notation_is_remembered(read, saved):
    table = read("x;day;y\n1.234,5;31/01/2024;no\n-999;30/01/2024;yes\n", missing=["-999"])
    X, y = table.frame.drop("y"), table.frame["y"]
    schema = table.with_notation(training_table(X, y, regression=False).schema)
    frame = read_for(schema, saved("x;day\n2.000;01/02/2024\n-999;\n")).frame
    assert frame.rows() == [(2000, dt.date(2024, 2, 1)), (None, None)]
    # A file that shows a notation of its own is believed.
    assert read_for(schema, saved("x,day\n2.5,2024-01-02\n")).frame.rows() == [
        (2.5, dt.date(2024, 1, 2))
    ]


def test_rows_of_blanks_are_scored(saved):
    assert read_for(SCHEMA, saved("n,zip\n1,01\n,\n\n2,1\n")).frame["n"].to_list() == [1, None, 2]
    assert read_for(SCHEMA, saved("n\n1,5\n\n2\n\n")).frame["n"].to_list() == [1.5, None, 2]


def test_a_file_with_no_header_goes_by_position_only_if_that_is_safe(saved):
    schema = Schema((Column("a"), Column("b")), TARGET)
    for text in ("1,2\n3,4\n", "1,2,no\n3,4,no\n"):
        table = read_for(schema, saved(text), wanted=schema.columns)
        assert table.frame.to_dict(as_series=False) == {"a": [1, 3], "b": [2, 4]}
    with pytest.raises(DataError, match="names="):
        read_for(schema, saved("9,1,2\n8,3,4\n"), wanted=schema.columns)


def test_typed_files_are_matched_to_levels(tmp_path):
    pl.DataFrame({"doors": [2.0], "n": ["3"], "grade": [2]}).write_parquet(path := tmp_path / "a")
    assert read_for(SCHEMA, path).frame.rows(named=True) == [{"n": 3, "doors": "2", "grade": 2}]


@pytest.mark.parametrize(
    ("kind", "text", "remedy"),
    [
        ("number", "many", "1234.5"),
        ("number", "inf", "1234.5"),
        ("date", "01/02/2024", "2024-01-31"),
    ],
)
def test_typed_text_is_not_offered_a_files_options(kind, text, remedy):
    with pytest.raises(DataError, match=f"{text}.*{remedy}") as caught:
        parse_row(Schema((Column("x", kind),), Column("y")), {"x": text})
    assert "--" not in str(caught.value)
