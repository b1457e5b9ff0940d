"""What only SQL must get right: collations, zones, names and the dialects that are not run."""

import datetime as dt
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial

import polars as pl
import pytest
import sqlglot
from sqlglot import exp

from gaintree import TreeClassifier
from gaintree.errors import ExportError, ParameterError
from gaintree.export import export
from gaintree.export.sql.dialects import DIALECTS
from gaintree.tree.nested import from_dict
from tests.export.engines import (
    assert_agrees,
    run_duckdb,
    run_octave,
    run_postgres,
    run_python,
    run_sqlite,
)
from tests.export.shapes import staircase, with_column, zigzag
from tests.support import AWKWARD_NAMES, library
from tests.trees import random_model, random_rows

CASES = from_dict({"key": {"a": "x", "b": "y", "c": "z", "d": "z"}})
NEAR_MISSES = pl.DataFrame({"key": ["a", "A", "b", "B"]})
NOON = with_column(staircase([43_200e6]), kind="datetime")
AROUND_NOON = pl.DataFrame({"x": [43_199_999_999, 43_200_000_000, 43_200_000_001]}).select(
    pl.col("x").cast(pl.Datetime("us", "UTC")).dt.convert_time_zone("Asia/Kolkata")
)


def test_a_small_tree_reads_as_one_case():
    model = from_dict({"sky": {("rain", "snow"): "stay", ("sun", None): "go"}})
    query = export(model, "sql", table="shop.days")
    assert query.startswith("SELECT\n  t.*,\n  CASE\n")
    assert query.endswith(
        "    -- The tree.\n"
        "    WHEN t.\"sky\" COLLATE BINARY IN ('sun', '', '?') OR t.\"sky\" IS NULL THEN 'go'\n"
        "    ELSE 'stay'\n"
        '  END AS "prediction"\n'
        'FROM "shop"."days" AS t\n'
    )


def test_sqlite_collations():
    assert_agrees(partial(run_sqlite, column_type="COLLATE NOCASE"), CASES, NEAR_MISSES)
    model = from_dict({"key": {"a": "x", "a ": "y"}})
    rows = pl.DataFrame({"key": ["a", "a "]})
    assert_agrees(partial(run_sqlite, column_type="COLLATE RTRIM"), model, rows)


def test_duckdb_collation():
    run = partial(run_duckdb, setting="SET default_collation = NOCASE")
    assert_agrees(run, CASES, NEAR_MISSES)


def test_postgres_collation(postgres):
    postgres.execute(
        "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
    )
    run = partial(run_postgres, postgres, types={pl.String: "text COLLATE loose"})
    assert_agrees(run, CASES, NEAR_MISSES)


def test_sqlite_numbers_stored_as_text():
    rows = pl.DataFrame({"x": [2.0, 9.0, 10.0, 100.0]})
    assert_agrees(partial(run_sqlite, column_type="TEXT"), staircase([9.5]), rows)


def test_times_with_a_zone_are_compared_in_utc(postgres):
    assert_agrees(run_sqlite, NOON, AROUND_NOON)
    assert_agrees(run_python, NOON, AROUND_NOON)
    assert_agrees(partial(run_duckdb, setting="SET TimeZone = 'Asia/Tokyo'"), NOON, AROUND_NOON)
    with postgres.transaction(force_rollback=True):
        postgres.execute("SET LOCAL TimeZone = 'Asia/Tokyo'")
        run = partial(run_postgres, postgres, types={pl.Datetime: "timestamptz"})
        assert_agrees(run, NOON, AROUND_NOON)


def test_a_column_that_the_table_lacks_is_an_error_in_sqlite():
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE data (other)")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        database.execute(export(CASES, "sql"))


def test_a_tree_too_bushy_for_nested_cases(monkeypatch):
    monkeypatch.setattr("gaintree.export.walk._MOST_NESTING", 1)
    model = random_model(5, n_leaves=100)
    assert "      WHEN (" in export(model, "sql")
    for run in (run_sqlite, run_python, run_octave):
        assert_agrees(run, model, random_rows(model, 100, 5))


def test_a_table_with_a_dot_in_its_name():
    assert export(CASES, "sql", table='shop."v1.2"').endswith('FROM "shop"."v1.2" AS t\n')


def test_added_columns_hide_no_other():
    model = from_dict({"Prediction": {"p": "a", "q": "A"}})
    query = sqlglot.parse_one(export(model, "sql", probabilities=True), "sqlite")
    assert query.named_selects == ["*", "prediction_2", "probability_A", "probability_a_2"]


def test_long_class_names_stay_distinct_in_postgres():
    model = from_dict({"key": {"p": "纹" * 30 + "a", "q": "纹" * 30 + "b"}})
    query = export(model, "sql", dialect="postgresql", probabilities=True)
    names = sqlglot.parse_one(query, "postgres").named_selects
    assert len({name.encode()[:63] for name in names}) == 4


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("blend", [False, True])
def test_every_dialect_parses_with_its_text_intact(dialect, blend):
    model = random_model(3, blend=blend, n_leaves=40, names=AWKWARD_NAMES)
    text = export(model, "sql", dialect=dialect, table="db.a b; c", probabilities=True)
    [query] = sqlglot.parse(text, dialect)
    texts = {each.name for each in query.find_all(exp.Literal) if each.is_string}
    texts |= {bytes.fromhex(each.name).decode() for each in query.find_all(exp.HexString)}
    assert set(filter(str.isprintable, AWKWARD_NAMES)) <= texts
    assert "two\nlines" in texts or {"two", "lines"} <= texts or r"two\U0000000alines" in texts
    assert set(AWKWARD_NAMES) <= {each.name for each in query.find_all(exp.Column)}
    assert ("db", "a b; c") in {(each.db, each.name) for each in query.find_all(exp.Table)}


@pytest.mark.parametrize(
    ("model", "dialect", "reason"),
    [
        (from_dict({"x": {"p": "a", "q": {"X": {"p": "a", "q": "b"}}}}), "duckdb", "cannot tell"),
        (from_dict({"x": {"p\0": "a", "q": "b"}}), "postgres", "NUL"),
        (from_dict({"${x}": {"p": "a", "q": "b"}}), "spark", "cannot have the name"),
        (from_dict({"x\x1b": {"p": "a", "q": "b"}}), "sqlite", "cannot have the name"),
        (staircase(range(5000), blend=True), "bigquery", "bigquery takes 1,024,000"),
        (with_column(CASES, levels=("a", "b", "c", 3)), "sqlite", "mixes text and numbers"),
        (zigzag(2400, blend=True), "mysql", "more nested subqueries than mysql allows"),
    ],
)
def test_refusals(model, dialect, reason):
    with pytest.raises(ExportError, match=reason):
        export(model, "sql", dialect=dialect)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"dialect": "oracle"}, "Choose from sqlite"),
        ({"table": ""}, "no table's name"),
        ({"table": "a..b"}, "no table's name"),
        ({"probabilities": True}, "no probabilities"),
    ],
)
def test_bad_options(options, reason):
    with pytest.raises(ParameterError, match=reason):
        export(random_model(0, regression=True), "sql", **options)


def test_a_table_that_has_a_prediction_already():
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE data AS SELECT 'b' AS key, 'old' AS prediction")
    with pytest.raises(sqlite3.OperationalError, match="ambiguous column name: prediction"):
        database.execute(export(CASES, "sql"))
    found = database.execute(export(CASES, "sql", column="second", probabilities=True))
    assert [each[0] for each in found.description][1:4] == [
        "prediction",
        "second",
        "second_probability_x",
    ]
    assert found.fetchone()[1:3] == ("old", "y")
    target = replace(CASES.schema.target, name="prediction")
    model = replace(CASES, schema=replace(CASES.schema, target=target))
    assert database.execute(export(model, "sql")).description[-1][0] == "prediction_2"


def test_an_older_prediction_is_an_error_in_duckdb_and_postgres(postgres):
    rows = NEAR_MISSES.with_columns(prediction=pl.lit("old"))
    with pytest.raises(library("duckdb").BinderException, match="Ambiguous"):
        run_duckdb(CASES, rows)
    with pytest.raises(library("psycopg").errors.AmbiguousColumn):
        run_postgres(postgres, CASES, rows)


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("number", ["$41", "12abc", "1,200", "08:30:00", "2024-01-31", "0x1F", "NA", " "]),
        ("date", ["31/01/2024", "2023-02-30", "08:30", "now", 45000, "2024-01-31x"]),
        ("datetime", ["2024-01-31 25:00", "12:00:00", 1.7e9]),
    ],
)
def test_sqlite_takes_empty_text_for_a_blank_and_answers_no_other(kind, cells):
    for blend in (False, True):
        model = with_column(staircase([1, 2], blend=blend), kind=kind)
        database = sqlite3.connect(":memory:")
        database.execute("CREATE TABLE data (x)")
        database.executemany("INSERT INTO data VALUES (?)", zip([None, "", *cells]))
        rows = database.execute(export(model, "sql", probabilities=True))
        null, empty, *others = (row[1:] for row in rows)
        assert None not in null
        assert empty == null
        assert set(others) == {(None, None, None)}


def test_sqlite_parts_text_at_a_threshold_that_it_misreads():
    cuts = [0.002877, 0.011227, 0.023859]
    assert_agrees(
        partial(run_sqlite, column_type="TEXT"), staircase(cuts), pl.DataFrame({"x": cuts})
    )


@pytest.mark.parametrize("kind", ["pandas", "polars", "objects", "times"])
def test_a_frames_durations_are_not_answered_as_nanoseconds(kind):
    spans = [dt.timedelta(hours=hours) for hours in (1, 2, 7, 8)]
    X = {
        "pandas": library("pandas").DataFrame({"x": spans}),
        "polars": pl.DataFrame({"x": spans}),
        "objects": {"x": spans},
        "times": pl.DataFrame({"x": [dt.time(hours) for hours in (1, 2, 7, 8)]}),
    }[kind]
    tree = TreeClassifier(algorithm="cart", prune=None).fit(X, list("aabb")).tree_
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE data AS SELECT 3600 AS x UNION ALL SELECT 3600000000000")
        assert [row[-1] for row in database.execute(tree.export("sql"))] == ["a", None]


def test_a_duration_in_the_engines_own_type_is_an_error(postgres):
    model, rows = staircase([5400]), pl.DataFrame({"x": [dt.timedelta(hours=2)]})
    with pytest.raises(library("duckdb").ConversionException):
        run_duckdb(model, rows)
    with pytest.raises(library("psycopg").errors.CannotCoerce):
        run_postgres(postgres, model, rows, types={pl.Duration: "interval"})


def test_a_date_in_the_sessions_zone_does_not_pass_for_the_date_in_utc():
    model = with_column(staircase([0]), kind="date")
    rows = pl.DataFrame({"x": [dt.datetime(1970, 1, 1, 23, tzinfo=dt.UTC)]})
    assert_agrees(partial(run_duckdb, setting="SET TimeZone = 'UTC'"), model, rows)
    assert run_duckdb(model, rows, setting="SET TimeZone = 'Asia/Tokyo'")[0] == [None]


@pytest.mark.parametrize("dialect", sorted(DIALECTS.keys() - {"snowflake"}))
def test_thresholds_are_written_as_they_are_printed(dialect):
    query = export(staircase([0.3815, 90]), "sql", dialect=dialect)
    assert " <= 0.3815 " in query
    assert " <= 90 " in query
