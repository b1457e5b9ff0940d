"""The books' conventions, on tables that no book has."""

import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import get_scorer

import gaintree
from gaintree import TreeClassifier, TreeRegressor
from tests.learn.brute_force import random_table
from tests.learn.test_exactness import assert_same_tree, fitted


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
def test_a_tie_goes_to_the_class_first_met_while_probabilities_stay_sorted(algorithm):
    X, y = [["q"], ["q"], ["p"], ["p"], ["p"], ["p"]], ["z", "a", "m", "m", "m", "m"]
    model = TreeClassifier(algorithm=algorithm, textbook=True, prune=None).fit(X, y)
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert each.tree_.classes == ("z", "a", "m")
        assert each.tree_.columns[0].levels == ("q", "p")
        assert each.classes_.tolist() == ["a", "m", "z"]
        assert each.predict([["q"], ["p"]]).tolist() == ["z", "m"]
        assert each.tree_.predict_one(["q"]) == "z"
        assert each.predict_proba([["p"]]).argmax() == 1


def test_scores_do_not_depend_on_the_order_of_classes():
    X, y, _ = random_table(0, 300, 2, blanks=True, weighted=False)
    y = np.where(y == y[0], "yes", "no")
    options = {"algorithm": "cart", "prune": None, "max_depth": 2, "class_weight": {"no": 2}}
    plain, book = (TreeClassifier(textbook=it, **options).fit(X, y) for it in (False, True))
    for scorer in map(get_scorer, ("roc_auc", "neg_log_loss")):
        assert scorer(book, X, y) == pytest.approx(scorer(plain, X, y))
    table = X.with_columns(y=y)
    plain, book = (gaintree.fit(table, textbook=it, **options) for it in (False, True))
    assert book.summary() == plain.summary()
    own = gaintree.evaluate(book, table).to_dict()
    assert own["auc"] == pytest.approx(gaintree.evaluate(plain, table).to_dict()["auc"])
    scores = gaintree.fit(table.with_columns(copy="y"), "y", textbook=True).evaluate(3).to_dict()
    assert scores["auc"] == scores["accuracy"] == 1


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_empty_branches_change_no_number_and_count_as_leaves(seed):
    (X, y, _), (new, *_) = (
        random_table(it, 40, 0, blanks=False, weighted=False) for it in (seed, 0)
    )
    X, new = X["six", "four"], new["six", "four"].join(X[["six"]], on="six", how="semi")
    new = new.join(X[["four"]], on="four", how="semi")
    plain, book = (TreeRegressor(algorithm="id3", textbook=it).fit(X, y) for it in (False, True))
    np.testing.assert_allclose(book.predict(new), plain.predict(new))
    np.testing.assert_allclose(
        plain.predict(X), X.with_columns(y=y).select(pl.mean("y").over("six", "four"))["y"]
    )
    nodes = book.tree_.model.nodes
    assert set(nodes.n_children) <= {0, X["six"].n_unique(), X["four"].n_unique()}
    assert book.set_params(max_leaf_nodes=10).fit(X, y).get_n_leaves() <= 10


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("path", ["binned", "sliced"], indirect=True)
@pytest.mark.parametrize("algorithm", ["id3", "c45"])
def test_histograms_give_the_tree_of_sorted_rows(algorithm, monkeypatch):
    rows = random_table(1, 200, 3, blanks=True, weighted=True)
    tree = fitted(*rows, algorithm=algorithm, textbook=True)
    monkeypatch.undo()
    assert_same_tree(tree, fitted(*rows, algorithm=algorithm, textbook=True))


def test_c45_takes_the_plain_ratio():
    """`rare` has the best ratio, and a gain below the average."""
    X = pl.DataFrame({"many": list("abcdeeffgghh"), "rare": list("xxyyyyyyyyyy")})
    y = list("pppq" + "q" * 8)
    roots = [
        TreeClassifier(algorithm="id3", criterion="gain_ratio", textbook=it).fit(X, y).tree_.root
        for it in (False, True)
    ]
    assert [root.column.name for root in roots] == ["many", "rare"]
    book = TreeClassifier(algorithm="c45", prune=None, textbook=True).fit(X, y)
    assert book.tree_.root.column.name == "rare"


def test_c45_without_pruning_keeps_a_split_that_changes_no_answer():
    X, y = [["a"]] * 4 + [["b"]] * 4, list("pppppppq")
    sizes = [
        TreeClassifier(algorithm="c45", prune=None, textbook=it).fit(X, y).get_n_leaves()
        for it in (False, True)
    ]
    assert sizes == [1, 2]
