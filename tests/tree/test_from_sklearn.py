"""`Tree.from_sklearn`, against scikit-learn's own answers."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

import gaintree
from gaintree import Tree
from gaintree.tree.storage import dumps, loads
from tests.export import engines

SCALES = [1, 0.1, 1e-5, 2.0**24, 1e30]


def rows_at_the_edges(estimator, X, random):
    """Training rows, each with a cell blank or moved beside a threshold, in either precision."""
    rows, tree = [X], estimator.tree_
    for node in np.flatnonzero((tree.feature >= 0) & np.isfinite(tree.threshold)):
        single = np.float32(tree.threshold[node])
        near = np.nextafter(single, np.float32([-np.inf, single, np.inf])).astype(float)
        edges = np.array([tree.threshold[node], *near, *(near[1:] + near[:-1]) / 2])
        cells = [*edges, *np.nextafter(edges, np.inf), *np.nextafter(edges, -np.inf)]
        cells += [np.nan] * bool(estimator.__sklearn_tags__().input_tags.allow_nan)
        reaching = X[estimator.decision_path(X)[:, node].toarray().ravel() > 0]
        moved = reaching[random.integers(len(reaching), size=len(cells))]
        moved[:, tree.feature[node]] = cells
        rows.append(moved)
    return np.concatenate(rows)


@st.composite
def fitted(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    n_rows, n_classes = draw(st.sampled_from([1, 4, 30, 60])), draw(st.sampled_from([2, 3, 1]))
    X = random.integers(-6, 7, (n_rows, 3)) * np.float64(draw(st.sampled_from(SCALES)))
    y = random.integers(n_classes, size=n_rows)
    options = {"max_depth": draw(st.sampled_from([None, 2])), "random_state": 0}
    options |= draw(st.sampled_from([{}, {"max_leaf_nodes": 5}, {"ccp_alpha": 0.02}]))
    if is_classifier := draw(st.booleans()):
        kind = draw(st.sampled_from([DecisionTreeClassifier, ExtraTreeClassifier]))
        labels = draw(
            st.sampled_from([["b", "a", "C"], [True, False, True], [7, -1, 3], [2.0, 0.0, 1.0]])
        )
        y = np.array(labels)[y]
        options["criterion"] = draw(st.sampled_from(["gini", "entropy", "log_loss"]))
        options["class_weight"] = draw(st.sampled_from([None, "balanced", {y[0].item(): 0.3}]))
    else:
        kind = draw(st.sampled_from([DecisionTreeRegressor, ExtraTreeRegressor]))
        y = y + random.integers(1, 9, n_rows) / 10
        options["criterion"] = draw(st.sampled_from(["squared_error", "absolute_error", "poisson"]))
    if draw(st.booleans()) and (not is_classifier or len(set(y)) == 2):
        options["monotonic_cst"] = [1, -1, 0]
    elif kind(**options).__sklearn_tags__().input_tags.allow_nan:
        X[random.random(X.shape) < draw(st.sampled_from([0, 0.3]))] = np.nan
    weights = draw(st.sampled_from([None, random.integers(1, 4, n_rows) / 10]))
    estimator = kind(**options).fit(X, y, weights)
    return estimator, rows_at_the_edges(estimator, X, random)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(fitted())
def test_every_row_gets_the_same_answer(case):
    estimator, X = case
    tree = Tree(loads(dumps(Tree.from_sklearn(estimator).model)))
    assert (tree.n_leaves, tree.depth) == (estimator.get_n_leaves(), estimator.get_depth())
    assert len(set(zip(tree.apply(X), estimator.apply(X), strict=True))) == tree.n_leaves
    if tree.classes:
        assert repr(tree.predict(X).tolist()) == repr(estimator.predict(X).tolist())
        np.testing.assert_allclose(tree.predict_proba(X), estimator.predict_proba(X), 1e-11)
    else:
        np.testing.assert_array_equal(tree.predict(X), estimator.predict(X))
    assert len(tree.rules()) == tree.n_leaves


@pytest.fixture
def table():
    random = np.random.default_rng(1)
    X = pd.DataFrame({"debt": random.integers(40, size=80) / 10, "age": random.normal(40, 9, 80)})
    y = np.where(X["debt"] + random.normal(size=80) > 2.8, "bad", "good")
    X.loc[:9, "age"], y[:10] = np.nan, "bad"
    return X, y


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("engine", ["sqlite", "duckdb", "python", "onnx"])
def test_exports_agree_beside_each_threshold(table, engine):
    estimator = DecisionTreeClassifier(max_depth=4, random_state=0).fit(*table)
    X = rows_at_the_edges(estimator, table[0].to_numpy(), np.random.default_rng(0))
    rows = pl.DataFrame(X, ["debt", "age"]).fill_nan(None)
    labels, shares = getattr(engines, f"run_{engine}")(Tree.from_sklearn(estimator).model, rows)
    assert labels == estimator.predict(X).tolist()
    np.testing.assert_allclose(shares, estimator.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("class_weight", [None, "balanced", {"bad": 3}])
def test_views_show_the_true_counts(table, class_weight):
    X, y = table
    estimator = DecisionTreeClassifier(max_depth=2, class_weight=class_weight, random_state=0)
    tree = Tree.from_sklearn(estimator.fit(X, y))
    assert tree.root.counts == {label: (y == label).sum() for label in ("bad", "good")}
    assert "debt" in tree._repr_svg_()
    segments = tree.segments(X, y)
    np.testing.assert_allclose(segments["rate"], segments["train_rate"])


def test_a_split_on_blanks_alone_says_so():
    estimator = DecisionTreeClassifier().fit([[1], [2], [np.nan]], [0, 0, 1])
    tree = Tree.from_sklearn(estimator, ["age"])
    assert tree.to_dict() == {"age": {"is not blank": 0, "is blank": 1}}
    assert tree.predict([[np.inf], [-np.inf]]).tolist() == [0, 0]


def test_short_thresholds_part_the_training_rows_alike(table):
    estimator = DecisionTreeClassifier(random_state=0).fit(*table)
    tree = Tree.from_sklearn(estimator, exact=False)
    assert tree.predict(table[0]).tolist() == estimator.predict(table[0]).tolist()
    assert "debt <= 2.85 " in str(tree)


def test_a_rounding_error_decides_a_tie_as_it_does_there():
    estimator = DecisionTreeClassifier().fit([[0]] * 3, ["a", "b", "b"], [0.3, 0.1, 0.2])
    assert Tree.from_sklearn(estimator).predict([[0]]) == estimator.predict([[0]]) == ["b"]


def test_integers_that_float32_cannot_hold():
    estimator = DecisionTreeClassifier().fit([[2**40], [2**40 + 2**17]], [0, 1])
    X = 2**40 + 2**16 + np.arange(-2, 3)[:, None]
    assert Tree.from_sklearn(estimator).predict(X).tolist() == estimator.predict(X).tolist()


def test_medians_are_not_passed_off_as_means(table):
    X = table[0][["debt"]].to_numpy()
    estimator = DecisionTreeRegressor(criterion="absolute_error", max_depth=1).fit(X, X[:, 0] ** 2)
    root = Tree.from_sklearn(estimator, ["debt"]).root
    assert (root.column.name, root.mean) == ("debt", None)


@pytest.mark.parametrize(
    ("estimator", "names", "words"),
    [
        (DecisionTreeClassifier(), None, "not fitted"),
        (DecisionTreeRegressor().fit([[0], [1]], [[0, 1], [1, 0]]), None, "multi-output"),
        (RandomForestClassifier(1).fit([[0], [1]], [0, 1]), None, "RandomForestClassifier is no"),
        (DecisionTreeClassifier, None, "DecisionTreeClassifier is no"),
        (DecisionTreeClassifier().fit([[0, 1]], [0]), ["a"], "has 1 names"),
        (DecisionTreeClassifier().fit([[0, 1]], [0]), ["a", "a"], "'a'"),
        (DecisionTreeClassifier().fit([[0, 1]], [0]), "ab", "must be a list"),
    ],
)
def test_what_cannot_be_read_is_refused(estimator, names, words):
    with pytest.raises(gaintree.GaintreeError, match=words):
        Tree.from_sklearn(estimator, names)
