"""Exports of trees that the command fitted, on files that each engine loaded by itself."""

import csv
import json
from functools import partial

import numpy as np
import polars as pl
import pytest

from gaintree import Tree, read_table
from gaintree.export import export
from gaintree.tree.nested import from_dict
from gaintree.tree.views import node_at
from tests.export import loaders
from tests.export.loaders import fitted, predicted, tally
from tests.support import EXAMPLES, shared

LOADERS = ["sqlite", "duckdb", "postgres", "postgres text", "pandas"]
BUSINESS = [
    *("ames", "bikes", "caravan", "claims", "concrete", "hmeq", "lending"),
    *("mortgages", "sacramento", "taxi", "telco", "titanic", "wages"),
]
GROWN = ["--algorithm", "cart", "--prune", "none"]


@pytest.fixture
def scorers(postgres):
    return {
        "sqlite": loaders.score_sqlite,
        "duckdb": loaders.score_duckdb,
        "postgres": partial(loaders.score_postgres, postgres, typed=True),
        "postgres text": partial(loaders.score_postgres, postgres, typed=False),
        "pandas": loaders.score_pandas,
    }


def tallies(scorers, model, path, table):
    expected = predicted(path, table)
    return {name: tally(model, score(model, table), expected) for name, score in scorers.items()}


def all_same(rows):
    return dict.fromkeys(LOADERS, {"same": rows, "differ": 0, "none": 0})  # noqa: RUF024


def written(path, cells, classes="abcdefghijkl"):
    """A table in which the cells of `x` have a class each, in turn."""
    rows = [[cell, f"class {classes[at]}"] for at, cell in enumerate(cells)]
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([["x", "y"], *rows * 4])
    return path


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
@pytest.mark.parametrize(("name", "rows"), [("lenses", 24), ("loan", 6), ("watermelon", 17)])
def test_the_example_files(scorers, tmp_path, name, rows, algorithm):
    table = EXAMPLES / f"{name}.csv"
    model, path = fitted(table, tmp_path, "--algorithm", algorithm)
    assert tallies(scorers, model, path, table) == all_same(rows)


def test_the_untidy_example_is_answered_once_its_named_column_is_clean(scorers, tmp_path, caplog):
    model, path = fitted(EXAMPLES / "churn.csv", tmp_path)
    caplog.clear()
    export(model, "sql")
    assert caplog.messages == [
        (
            "Column 'bill' needs cleaning: the export reads plain numbers, without the unit '$'. "
            "Training had cells like '$99.99' and 'n/a'."
        )
    ]
    text = "".join((EXAMPLES / "churn.csv").read_text("utf-8-sig").splitlines(keepends=True)[2:-1])
    table = tmp_path / "churn.csv"
    table.write_text(text, "utf-8")
    found = tallies(scorers, model, path, table)
    assert {each["differ"] for each in found.values()} == {0}
    assert found["sqlite"]["none"] == text.count("$") + text.count("n/a")
    table.write_text(text.replace("$", "").replace("n/a", ""), "utf-8")
    assert tallies(scorers, model, path, table) == all_same(300)


@pytest.mark.parametrize("name", BUSINESS)
def test_fit_predict_and_exports_agree_on_business_tables(scorers, tmp_path, name):
    table = shared("business", f"{name}.csv")
    about = json.loads(shared("business", "index.json").read_text()).get(name)
    model, path = fitted(table, tmp_path, *(["--target", about["target"]] if about else []))
    reached = Tree(model).apply(read_table(table))
    leaves, counts = np.unique(reached, return_counts=True)
    assert counts.tolist() == [node_at(model, leaf).rows for leaf in leaves]
    assert tallies(scorers, model, path, table) == all_same(len(reached))


@pytest.mark.parametrize("algorithm", ["cart", "id3"])
@pytest.mark.parametrize(
    "cells",
    [
        *(["yes", "no"], ["True", "False"], ["TRUE", "FALSE"], ["T", "F"], ["Y", "N"], ["1", "0"]),
        *(["yes", "no", ""], ["true", "false", ""], ["1", "0", ""], ["Yes", "yes", "no", "no "]),
        ["red", "blue", "", "?"],
        ["red", " red", "RED", "red.", "blue", "café", "cafe\u0301"],
        ["2", "3", "5more", ""],
        ["1.5", "0.002877", "0.002878", "-3", "1e3", ""],
        ["2024-01-31", "2024-02-29", "2024-03-01", ""],
        ["2024-01-31T09:30:00", "2024-01-31T09:30:01", ""],
        ["2024-01-31 23:30:00+05:30", "2024-01-31 19:00:00+00:00", "2024-01-31 12:00:00-08:00"],
    ],
    ids=",".join,
)
def test_cells_that_every_engine_reads(scorers, tmp_path, cells, algorithm):
    table = written(tmp_path / "table.csv", cells)
    model, path = fitted(table, tmp_path, "--algorithm", algorithm, "--prune", "none")
    assert len(model.nodes) > 1
    assert tallies(scorers, model, path, table) == all_same(4 * len(cells))


@pytest.mark.parametrize(
    ("cells", "option"),
    [
        (["1", "5", "9", "-999"], "--missing=-999"),
        (["red", "blue", "tbd"], "--missing=tbd"),
        (["2024-01-31", "2024-03-01", "2024-05-01", "1900-01-01"], "--missing=1900-01-01"),
        (["1", "2", "10", ""], "--categorical=x"),
        (["1.0", "2.0", "2.5", ""], "--categorical=x"),
    ],
    ids=str,
)
def test_options_of_the_fit_hold_in_every_engine(scorers, tmp_path, cells, option):
    table = written(tmp_path / "table.csv", cells, "abcb")
    model, path = fitted(table, tmp_path, *GROWN, option)
    assert tallies(scorers, model, path, table) == all_same(4 * len(cells))


@pytest.mark.parametrize(
    ("cells", "options", "named"),
    [
        (["1", "5", "9", "NA", "?", "NaN"], [], "plain numbers. Training had cells like 'NA'."),
        (["2024-01-31", "2024-02-01", "2024-03-02", "n/a"], [], "like 'n/a'"),
        (["1", "5", "9", "?", ""], [], "like '?'"),
        (["1", "5", "9", "NA"], [], "like 'NA'"),
        (["1", "5", "9", "", "-1"], ["--missing=-1"], ""),
        (["NA", "EU", "None", ""], [], ""),
        (["1", "5", "9", "tbd"], ["--missing=tbd"], "like 'tbd'"),
        (["007", "012", "120"], [], "load it as text, so that '007'"),
        (["1.1", "1.10", "2.50"], ["--categorical=x"], "load it as text"),
        (["08:30", "12:00", "17:45"], [], "Column 'x' needs cleaning"),
        (["1", "5", "9", "800 - 900"], ["--numeric=x"], "that numeric=... made blank"),
        (["5%", "12%", "40%"], [], "without percentages"),
        (["1,200", "950", "12,000"], [], "without thousands marks"),
        (["1.200", "950,5", "12.000", "3"], ["--decimal=comma"], "without decimal commas"),
        ([f"{60 + 15 * at}K" for at in range(12)], [], "without multipliers"),
        (["31/01/2024", "01/02/2024", "02/03/2024"], [], "not day/month/year"),
        (["31/01/2024", "01/02/2024", "02/03/2024", "31/12/9999"], ["--missing=31/12/9999"], "not"),
        (["31 Jan 2024", "1 Feb 2024", "2 Mar 2024"], [], "like '99 Jan 9999'"),
        (["2024-01", "2024-02", "2024-03"], [], "like '9999-99'"),
        (["2024/06/07", "2024/06/08", "2024/06/09"], [], "like '9999/99/99'"),
        (["2024-06-07", "2024-06-08", "2024-6-9"], [], "like '9999-9-9'"),
        ([f"2024-06-07 0{at}:00:00 UTC" for at in range(3)], [], "99:99:99 UTC'"),
        (["2'983.50", "950.5", "12'000"], [], "9'999.99"),
        (["29.5", "−9.5", "3"], [], "like '−9.9'"),
        (["29", "(9)", "１２"], [], "like '(9)'"),
        (["+29.5", " 9", "1e3", ".5"], [], ""),
        (["2024-06-07T08:00Z", "2024-06-07 09:00:00.5+02:00", "2024-06-09"], [], ""),
    ],
    ids=str,
)
def test_other_cells_are_right_or_unanswered(scorers, tmp_path, caplog, cells, options, named):
    table = written(tmp_path / "table.csv", cells, "abcaef" * 2)
    model, path = fitted(table, tmp_path, *GROWN, *options)
    caplog.clear()
    export(model, "sql")
    assert named in caplog.text
    assert bool(named) == bool(caplog.text)
    found = tallies(scorers, model, path, table)
    assert {each["differ"] for each in found.values()} == {0}
    assert named or found["sqlite"]["none"] == 0


def test_thousands_points_are_not_taken_for_decimal_points(scorers, tmp_path):
    table = written(tmp_path / "table.csv", ["1.200", "950", "12.500"])
    found = tallies(scorers, *fitted(table, tmp_path, *GROWN, "--decimal=comma"), table)
    assert {each["differ"] for each in found.values()} == {0}
    assert found["sqlite"] == {"same": 4, "differ": 0, "none": 8}


@pytest.mark.parametrize(("unit", "right"), [("%", "0.05"), ("K", "5000")])
def test_a_number_that_lost_its_sign_is_unanswered(scorers, tmp_path, unit, right):
    trained = written(tmp_path / "a.csv", [f"{5 + 3 * at}{unit}" for at in range(12)])
    model, _ = fitted(trained, tmp_path, *GROWN)
    table = written(tmp_path / "b.csv", [right, "5"])
    for score in scorers.values():
        assert score(model, table) == ["class a", None] * 4


@pytest.mark.parametrize("blank", ["?", "？"])
def test_a_category_that_is_tested_only_for_blanks(scorers, tmp_path, blank):
    table = written(tmp_path / "table.csv", ["red", "blue", "green", "", blank], "aaabb")
    model, path = fitted(table, tmp_path, *GROWN)
    assert tallies(scorers, model, path, table) == all_same(20)


def test_a_new_spelling_is_unanswered_but_a_new_value_is_routed(scorers, tmp_path):
    trained = written(tmp_path / "a.csv", ["red", "café", "dark blue", "A级"])
    model, path = fitted(trained, tmp_path, "--algorithm=id3")
    spellings = ["Red", "CAFÉ", "café\xa0", "red\t", "red.", " ", "dark  blue", "Ａ级"]
    table = written(tmp_path / "b.csv", [*spellings, "green"])
    expected = {"same": 4, "differ": 0, "none": 32}
    assert tallies(scorers, model, path, table) == dict.fromkeys(LOADERS, expected)


@pytest.mark.parametrize("levels", [(True, False), ("yes", "no"), ("TRUE", "FALSE"), ("T", "F")])
@pytest.mark.parametrize("cells", [("True", "False"), ("TRUE", "FALSE"), ("1", "0"), ()], ids=str)
def test_booleans_in_another_spelling_than_the_levels(scorers, tmp_path, levels, cells):
    model = from_dict({"x": dict(zip(levels, ["on", "off"], strict=True))})
    table = written(tmp_path / "table.csv", cells or (levels if levels[0] != 1 else ("yes", "no")))
    for score in scorers.values():
        assert score(model, table) == ["on", "off"] * 4


def test_a_column_of_ones_and_zeros_that_is_now_boolean(scorers, tmp_path):
    model, _ = fitted(written(tmp_path / "a.csv", ["1", "0"]), tmp_path, *GROWN)
    table = written(tmp_path / "b.csv", ["true", "false"])
    for name in ("duckdb", "postgres", "pandas"):
        assert scorers[name](model, table) == ["class a", "class b"] * 4


def test_times_of_day_in_the_engines_own_type_are_not_taken_for_numbers(scorers, tmp_path):
    times = pl.Series("x", ["08:30:00", "12:00:00", "17:45:00"] * 4).str.to_time()
    pl.DataFrame([times, pl.Series("y", list("aab") * 4)]).write_parquet(tmp_path / "a.parquet")
    model, _ = fitted(tmp_path / "a.parquet", tmp_path, *GROWN)
    table = written(tmp_path / "b.csv", ["08:30:00", "17:45:00"])
    for score in scorers.values():
        assert score(model, table) == [None] * 8
    seconds_and_nanoseconds = written(tmp_path / "c.csv", ["63900", "30600000000000"])
    assert scorers["sqlite"](model, seconds_and_nanoseconds) == ["b", None] * 4
