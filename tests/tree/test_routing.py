"""Every way to predict agrees with a naive walk over the typed nodes."""

import datetime as dt
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaintree
from gaintree import Column, Comparison, DataError, Leaf, Presence, Tree, UnseenValueWarning
from gaintree.compiler.kernel import MODE
from gaintree.data.row import encode_row
from gaintree.tree import routing
from tests.trees import chain_model, random_model, random_rows

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.UnseenValueWarning")

WEATHER = {"sky": {"sunny": "go", "rain": {"wind": {"<= 3": "go", "> 3": "stay"}}}}


def holds(condition, value):
    if isinstance(condition, Presence):
        return not condition.blank
    if isinstance(condition, Comparison):
        return (value > condition.column.decode(condition.threshold)) == condition.above
    return value in condition.levels


def naive(node, row):
    """The row's answer, and the node where its heaviest part ends."""
    own = np.array(list(node.probabilities.values()) or [node.prediction]), node.index
    if isinstance(node, Leaf):
        return own
    value, branches = row[node.column.name], node.branches
    if value is None and node.blends_blanks:
        parts = [(each.share, *naive(each.node, row)) for each in branches]
        return sum(share * part for share, part, _ in parts), max(parts, key=lambda p: p[0])[2]
    if value is None:
        taken = [each for each in branches if each.takes_blank]
    else:
        taken = [each for each in branches if holds(each.condition, value)]
        taken += [each for each in branches if each.takes_other]
    return naive(taken[0].node, row) if taken else own


def check_against_naive(tree, X):
    rows = X.to_dicts()
    values, ends = zip(*(naive(tree.root, row) for row in rows), strict=True)
    found = tree.predict_proba(X) if tree.classes else tree.predict(X)[:, None]
    np.testing.assert_allclose(found, values, rtol=1e-12, atol=1e-12)
    assert tree.apply(X).tolist() == list(ends)
    labels = tree.predict(X).tolist()
    if tree.classes:
        assert labels == [tree.classes[np.argmax(each > max(each) - 1e-12)] for each in values]
    assert [tree.predict_one(row) for row in rows] == labels
    assert [tree.predict_one(row) for row in X.rows()] == labels
    for other in (X.to_pandas(), X.to_arrow(), rows, X.rows()):
        assert tree.predict(other).tolist() == labels
    for at in range(5):
        for one in (X[at], X[at].to_pandas(), np.array([X.row(at)], object)):
            assert (tree.predict(one).tolist(), tree.apply(one).tolist()) == (
                [labels[at]],
                [ends[at]],
            )


@given(st.integers(0, 10**6), st.booleans(), st.booleans(), st.integers(1, 30))
def test_every_route_agrees(seed, regression, blend, n_leaves):
    model = random_model(seed, regression=regression, blend=blend, n_leaves=n_leaves)
    check_against_naive(Tree(model), random_rows(model, 70, seed))


@pytest.mark.parametrize("blend", [False, True])
@pytest.mark.parametrize("compile_kernels", [MODE, "never"])
def test_levels_found_by_search(monkeypatch, blend, compile_kernels):
    monkeypatch.setattr("gaintree.compiler.kernel.MODE", compile_kernels)
    monkeypatch.setattr(routing, "_TABLE_SLACK", -1000)
    model = random_model(3, blend=blend, n_leaves=40)
    assert len(routing.routes_of(model).table) == 0
    check_against_naive(Tree(model), random_rows(model, 200, 0))


@pytest.mark.parametrize("blend", [False, True])
def test_many_blocks_on_any_number_of_threads(blend):
    tree = Tree(random_model(5, blend=blend, n_leaves=60))
    X = random_rows(tree.model, 300, 1)
    picks = np.random.default_rng(0).integers(len(X), size=150_001)
    expected = np.array([naive(tree.root, row)[0] for row in X.to_dicts()])[picks]
    for n_jobs in (1, 3):
        np.testing.assert_allclose(
            tree.predict_proba(X[picks], n_jobs=n_jobs), expected, atol=1e-12
        )


def test_a_very_deep_tree():
    tree = pickle.loads(pickle.dumps(Tree(chain_model(2000))))
    x = np.arange(2001)
    assert (tree.depth, tree.n_leaves) == (2000, 2001)
    assert tree.predict(x[:, None]).tolist() == [("even", "odd")[each % 2] for each in x]
    assert tree.predict_one([1999]) == "odd"


def test_a_trace_is_depth_first_and_blends_by_share():
    model = Tree.from_dict(WEATHER).model
    visits = routing.trace(model, encode_row(model, {"wind": 9}))
    answered = {round(visit.weight, 6) for visit in visits if visit.answers}
    assert [model.nodes.depth[visit.node] for visit in visits] in ([0, 1, 2, 1], [0, 1, 1, 2])
    assert answered == {0.333333, 0.666667}
    np.testing.assert_allclose(routing.answer(model, visits), [1 / 3, 2 / 3])


def test_columns_go_by_name():
    tree = Tree.from_dict(WEATHER)
    X = pd.DataFrame({"extra": [[], []], "wind": [1, 9], "sky": "rain"})
    assert tree.predict(X).tolist() == ["go", "stay"]
    assert tree.predict_one(X.iloc[1, 1:]) == "stay"
    with pytest.raises(DataError, match="'wind', which the table lacks"):
        tree.predict(X.drop(columns="wind"))
    with pytest.raises(DataError, match="named 'wind'"):
        tree.predict(pd.concat([X, X["wind"]], axis=1))
    with pytest.raises(DataError, match="no column 'wnd'"):
        tree.predict_one({"sky": "sunny", "wnd": 1})
    with pytest.raises(DataError, match="has 1 values"):
        tree.predict_one(["sunny"])


@pytest.mark.parametrize("wind", ["strong", dt.date(2024, 1, 1)])
def test_text_where_a_number_was_trained(wind):
    tree, row = Tree.from_dict(WEATHER), {"sky": "sunny", "wind": wind}
    for X in ([row], pd.DataFrame([row]), pl.DataFrame([row])):
        with pytest.raises(DataError, match=r"'wind' (holds 'strong'|held numbers)"):
            tree.predict(X)
    with pytest.raises(DataError, match=r"'wind' (holds 'strong'|held numbers)"):
        tree.predict_one(row)


def test_one_warning_names_every_unseen_value():
    tree = Tree.from_dict({"a": {"x": {"b": {"p": 1, "q": 2}}, "y": 2}})
    X = pd.DataFrame({"a": pd.Categorical(["fog", "y"] * 9, ["fog", "unused", "y"]), "b": "r"})
    with pytest.warns(UnseenValueWarning, match="'fog' in column 'a'; 'r' in column 'b'") as caught:
        np.testing.assert_allclose(tree.predict_proba(X).sum(axis=1), 1)
    assert [each.filename for each in caught] == [__file__]
    with pytest.warns(UnseenValueWarning, match="'r' in column 'b'"):
        assert tree.predict_one({"a": "y", "b": "r"}) == 2


@pytest.mark.filterwarnings("error")
def test_whole_levels_match_floats_but_not_text():
    tree = Tree.from_dict({"n": {1: "a", 2: "b"}})
    assert tree.predict(np.array([[2.0], [1.0]])).tolist() == ["b", "a"]
    assert tree.predict_one([np.float32(2)]) == "b"
    with pytest.raises(DataError, match="holds 'two' in row 1, where a number should be"):
        tree.predict([["two"]])


@pytest.mark.filterwarnings("error")
def test_other_spellings_of_a_level():
    model = Tree.from_dict({"ok": {"no": 0, "yes": 1}}).model
    column = Column("ok", "category", model.schema.columns[0].levels, {"YES": "yes"})
    tree = Tree(replace(model, schema=replace(model.schema, columns=(column,))))
    assert (tree.predict([["YES"]])[0], tree.predict_one(["YES"])) == (1, 1)


def test_single_precision_is_compared_in_double():
    tree = Tree.from_dict({"x": {"<= 0.1": "left", "> 0.1": "right"}})
    assert tree.predict(np.float32([[0.1]]))[0] == tree.predict_one([np.float32(0.1)]) == "right"


def test_numbers_at_the_extremes():
    tree = Tree.from_dict({"x": {f"<= {2**53}": "left", f"> {2**53}": "right"}})
    rows = [[2**53 + 1], [-np.inf], [np.inf], [10**400]]
    expected = ["left", "left", "right", "right"]
    assert tree.predict(rows).tolist() == [tree.predict_one(row) for row in rows] == expected


def test_no_rows_give_no_answers():
    tree = Tree.from_dict(WEATHER)
    for X in ([], pd.DataFrame(columns=["sky", "wind"]), pl.DataFrame(schema=["sky", "wind"])):
        assert (tree.predict(X).shape, tree.predict_proba(X).shape) == ((0,), (0, 2))


def test_a_small_prediction_imports_nothing_slow(tmp_path):
    Tree.from_dict(WEATHER).save(tmp_path / "tree.json")
    script = (
        "import sys, gaintree; print(gaintree.load(sys.argv[1]).predict([['rain', 9]])[0]);"
        "print({'sklearn', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "tree.json"])
    assert printed.split() == [b"stay", b"set()"]


def test_public_names():
    assert all(getattr(gaintree, name) for name in dir(gaintree))
    assert not hasattr(gaintree, "Forest")


@pytest.mark.parametrize("blank", [None, np.nan, float("nan")])
def test_any_blank_in_a_category_takes_the_blanks_branch(blank):
    model = gaintree.TreeClassifier(algorithm="cart", prune=None)
    tree = model.fit({"x": ["a", "a", "b", None]}, list("AABB")).tree_
    assert [tree.predict_one({"x": cell}) for cell in (blank, "a", blank)] == list("BAB")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_of_one_row_is_checked_as_any_table_is(frame):
    tree = Tree.from_dict(WEATHER)
    one = frame({"wind": [4], "other": [dt.date(2020, 1, 1)], "sky": ["rain"]})
    tree.predict_proba(one)[:] = 0.5
    assert tree.predict_proba(one).tolist() == [[0, 1]]
    with pytest.raises(DataError, match="lacks"):
        tree.predict(frame({"sky": ["sunny"]}))
    with pytest.warns(UnseenValueWarning, match="snow"):
        tree.predict(frame({"sky": ["snow"], "wind": [1]}))


def test_a_long_code_beside_floats_is_not_rounded_to_its_neighbour():
    tree = Tree.from_dict({"code": {2**53: "even", 2**53 + 1: "odd"}})
    assert tree.predict(pd.DataFrame({"code": [2**53 + 1], "x": [0.5]})).tolist() == ["odd"]
