"""A file, a table in memory and a row get one answer, which `evaluate` also scores."""

import pickle
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaintree
from gaintree.data.reading.scoring import parse_row
from gaintree.data.reading.words import text_key
from gaintree.data.spelling import bare, level_spelt
from gaintree.errors import DataError, UnseenValueWarning
from gaintree.tree.schema import Column

pytestmark = pytest.mark.filterwarnings("error::gaintree.errors.UnseenValueWarning")


@pytest.fixture
def fitted(tmp_path):
    def fit(low, high, **options):
        path = tmp_path / "train.csv"
        table = pl.DataFrame({"v": [low, high] * 10, "y": ["lo", "hi"] * 10})
        table.write_csv(path)
        options |= {"numeric": "v"} if str(low).endswith("K") else {}
        return gaintree.fit(path if isinstance(low, str) else table, **options).tree

    return fit


def ways(tree, cells, folder):
    """Every way to ask for the answers to two cells, which should be lo and hi."""
    table = pl.DataFrame({"note": ["a", "b"], "v": cells, "y": ["lo", "hi"]})
    table.write_parquet(folder / "new.parquet")
    return [
        lambda: tree.predict(folder / "new.parquet").tolist(),
        lambda: tree.predict(table).tolist(),
        lambda: tree.predict(table.to_pandas().rename(columns={"v": "V "})).tolist(),
        lambda: tree.predict([[cell] for cell in cells]).tolist(),
        lambda: [tree.predict_one(row) for row in table.to_dicts()],
        lambda: [tree.predict_one({"V": cell}) for cell in cells],
        lambda: [tree.predict_one([cell]) for cell in cells],
        lambda: [tree.explain(row).prediction for _, row in table.to_pandas().iterrows()],
        lambda: gaintree.evaluate(tree, table).to_dict()["accuracy"] == 1 and ["lo", "hi"],
    ]


@pytest.mark.parametrize(
    ("trained", "cells"),
    [
        (("5%", "45%"), ["12%", "400%"]),
        (("5%", "45%"), [0.12, 0.4]),
        (("110%", "190%"), [1.1, 1.9]),
        (("60K", "160K"), [60_000, 150_000]),
        (("60K", "160K"), ["0.5K", "150K"]),
        (("0.2K", "0.9K"), [200, 900]),
        (("$10.50", "$1,041.36"), ["$41.36", "$1,000"]),
        (("10.5", "90.5"), ["12", " 80 "]),
        (("13/01/2024", "25/12/2024"), ["12/01/2024", "01/12/2024"]),
        (("01234", "02345"), [1234, 2345]),
        (("01234", "02345"), [1234.0, 2345.0]),
        (("Leeds", "New York"), ["leeds ", "NEW  YORK."]),
        (("-ve", "+ve"), ["'-ve", "＋ve"]),
        ((False, True), [" No", "YES"]),
    ],
)
def test_every_way_gives_one_answer(fitted, tmp_path, trained, cells):
    for way in ways(fitted(*trained), cells, tmp_path):
        assert way() == ["lo", "hi"]


@pytest.mark.parametrize(
    ("trained", "options", "cells", "cause"),
    [
        (("5%", "45%"), {}, [12, 40], "holds 12.* in .*percentages"),
        (("60K", "160K"), {}, [70, 150], "holds 70.* in .*multipliers"),
        (("1.200", "6.900"), {"decimal": "comma"}, [1.2, 6.9], "holds 1.2 in .*thousands"),
        (("10.5", "90.5"), {}, ["12", "many"], "holds 'many' in"),
        ((False, True), {}, ["no", "maybe"], "holds 'maybe' in"),
    ],
)
def test_every_way_refuses_alike(fitted, tmp_path, trained, options, cells, cause):
    for way in ways(fitted(*trained, **options), cells, tmp_path):
        with pytest.raises(DataError, match=cause):
            way()


def test_a_typed_percentage_stays_beyond_doubt(fitted):
    tree = fitted("5%", "45%")
    assert tree.explain(parse_row(tree.model.schema, {"v": "400%"})).prediction == "hi"


def test_a_long_code_does_not_match_its_neighbour(fitted):
    tree = fitted("09007199254740993", "01")
    with pytest.warns(UnseenValueWarning):
        tree.predict(pd.DataFrame({"v": [9007199254740992]}))


def test_a_mistyped_name_in_a_row_is_an_error(fitted):
    tree = fitted("1.5", "9.5")
    for ask in (tree.predict_one, tree.explain):
        with pytest.raises(DataError, match="no column 'w', and the row lacks 'v'"):
            ask({"w": 9})


@given(st.lists(st.text("aé e\u0301\t.。Ａ1\xa0", min_size=1, max_size=4), min_size=2, max_size=2))
def test_spellings_that_training_merges_match_in_scoring(texts):
    level, cell = map(bare, texts)
    if level and text_key(pl.Series([level, cell])).n_unique() == 1:
        assert level_spelt(cell, Column("v", "category", (level,)), by_value=False) == level


def test_numbers_and_levels_need_no_polars(fitted, tmp_path):
    fitted("5%", "45%").save(tmp_path / "rate.json")
    fitted("Leeds", "York").save(tmp_path / "town.json")
    script = """
import sys, gaintree
rate, town = gaintree.load("rate.json"), gaintree.load("town.json")
print(*rate.predict([[0.4]]), rate.predict_one([0.1]), *town.predict([["YORK"], ["Hull"]])[:1])
print(town.predict_one({"v": "leeds", "id": 1}), "polars" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == ["hi", "lo", "hi", "lo", "False"]


def test_a_pickled_fit_holds_no_cell_that_a_notice_quoted():
    emails = [*(f"u{n}@x.com" for n in range(100)), "U3@x.com"]
    table = pd.DataFrame({"email": emails, "x": [n % 7 for n in range(101)]})
    fit = gaintree.fit(table.assign(y=table.x > 3))
    pickled = pickle.dumps(fit)
    assert b"@x.com" not in pickled
    assert any("@x.com" in notice for notice in fit.notices)
    restored = pickle.loads(pickled).notices
    assert [each.kind for each in restored] == [each.kind for each in fit.notices]
    assert list(restored) == [each.text(private=True) for each in fit.notices]
