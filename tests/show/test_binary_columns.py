"""A 0/1 column reads `= 0` or `= 1`, wherever that is true of the rows in view."""

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree.cli import main

TABLE = pl.DataFrame({"flag": [0, 1] * 30, "y": ["no", "yes"] * 30})


def views(tree, row):
    drawings = tree.plot(highlight=row).scene.text, tree.export("dot")
    return [*map(str, (tree, tree.rules(), tree.node_rules(), tree.explain(row))), *drawings]


@pytest.mark.parametrize("algorithm", ["auto", "cart", "c45", "id3"])
def test_every_view_of_a_saved_tree(algorithm, tmp_path):
    gaintree.fit(TABLE, algorithm=algorithm, numeric=["flag"]).tree.save(tmp_path / "tree.json")
    tree = gaintree.load(tmp_path / "tree.json")
    for text in views(tree, {"flag": 0}):
        assert "= 0" in text
        assert "<=" not in text
        assert "≤" not in text
    rows = {"flag": [-1, 0, 0.7, 1, 2]}
    assert list(gaintree.Tree.from_dict(tree.to_dict()).predict(rows)) == list(tree.predict(rows))


@pytest.mark.parametrize(("last", "is_binary"), [(None, True), (2, False), (0.5, False)])
def test_the_last_row_of_a_long_table_counts(last, is_binary):
    table = pl.concat(
        [TABLE] * 200 + [pl.DataFrame({"flag": [last], "y": "yes"})], how="vertical_relaxed"
    )
    assert ("flag = 0" in str(gaintree.fit(table, algorithm="cart").tree)) == is_binary


@pytest.mark.parametrize("order", "CF")
def test_each_column_of_a_matrix_is_judged_by_all_its_rows(order):
    X = np.random.default_rng(0).integers(2, size=(80_000, 5)).astype(float, order)
    X[0, 0], X[-1, 1], X[-1, 2], X[20_000, 4] = 3, np.nan, 0.5, -1
    estimator = gaintree.TreeRegressor(algorithm="cart", prune=None, max_depth=5)
    tree = estimator.fit(X, np.nansum(X, axis=1)).tree_
    assert [column.is_binary for column in tree.columns] == [False, True, False, True, False]
    X[-1, 3] = np.inf
    with pytest.raises(gaintree.DataError, match="infinity"):
        estimator.fit(X[:, 3:4], X[:, 0])


def test_edits_and_refits_go_by_their_own_rows():
    fit = gaintree.fit(TABLE.with_columns(other=pl.col("y") + "!").select("other", "flag", "y"))
    tree = fit.split(0, "flag").tree
    assert "flag = 1" in str(tree)
    assert "flag > 0" in str(gaintree.refit(tree, TABLE.with_columns(pl.col("flag") * 2)).tree)


def test_a_row_with_another_value_gets_the_threshold(tmp_path):
    tree = gaintree.fit(TABLE, algorithm="cart").tree
    assert "flag > 0.5" in str(tree.explain({"flag": 2}))
    assert "> 0.5" in tree.plot(highlight={"flag": 2}).scene.text
    assert "> 0.5" in tree.plot(X={"flag": [0, 2]}, y=["no", "yes"]).scene.text
    assert tree.segments({"flag": [0, 2]})["rule"].to_list() == ["flag > 0.5", "flag <= 0.5"]
    model, rows, scored = (tmp_path / name for name in ("tree.json", "rows.csv", "scored.csv"))
    tree.save(model)
    rows.write_text("flag\n0\n1\n2\n-1\n")
    main(["predict", str(model), str(rows), "--leaf", "-o", str(scored)])
    rules = pl.read_csv(scored)["rule"].to_list()
    assert rules == ["flag = 0", "flag = 1", "flag > 0.5", "flag <= 0.5"]
