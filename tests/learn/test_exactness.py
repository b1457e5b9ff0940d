"""Every split is the best there is, on every path, and the paths agree."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from gaintree import TreeClassifier, TreeRegressor
from gaintree.compiler.kernel import MODE
from gaintree.learn.growth import grower
from tests.learn.brute_force import check_tree, random_table

RECIPES = [
    ("cart", "gini", 2),
    ("cart", "entropy", 2),
    ("cart", "gini", 5),
    ("cart", "entropy", 7),
    ("cart", "squared_error", 0),
    ("id3", "entropy", 2),
    ("id3", "entropy", 6),
    ("id3", "gini", 3),
    ("id3", "squared_error", 0),
]


def fitted(X, y, weights=None, *, regression=False, **options):
    kind = TreeRegressor if regression else TreeClassifier
    return kind(**{"algorithm": "cart", "prune": None, **options}).fit(X, y, weights).tree_


def assert_same_tree(one, other):
    one, other = one.model.nodes, other.model.nodes
    for name in ("split", "column", "threshold", "blank_branch", "level_code", "level_branch"):
        np.testing.assert_array_equal(getattr(one, name), getattr(other, name), name)
    np.testing.assert_allclose(one.value, other.value, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(one.counts, other.counts, rtol=1e-9, atol=1e-9)


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize(("algorithm", "criterion", "n_classes"), RECIPES)
@settings(max_examples=10)
@given(
    seed=st.integers(0, 10**6),
    n_rows=st.integers(20, 120),
    blanks=st.booleans(),
    weighted=st.booleans(),
    min_leaf=st.sampled_from([0, 0, 3, 7]),
)
def test_splits_equal_brute_force(
    algorithm, criterion, n_classes, seed, n_rows, blanks, weighted, min_leaf
):
    X, y, weights = random_table(seed, n_rows, n_classes, blanks=blanks, weighted=weighted)
    options = {"algorithm": algorithm, "criterion": criterion, "min_samples_leaf": min_leaf or None}
    tree = fitted(X, y, weights, regression=not n_classes, **options)
    check_tree(tree, criterion, X, y, weights, multiway=algorithm == "id3", min_leaf=min_leaf)


@pytest.mark.usefixtures("path")
def test_the_best_cut_is_found_in_a_last_bin_that_rounding_leaves_some_weight_after():
    X, y, weights = random_table(10_000, 112, 0, blanks=False, weighted=True)
    tree = fitted(X, y, weights, regression=True)
    check_tree(tree, "squared_error", X, y, weights, multiway=False)


@pytest.mark.parametrize(("algorithm", "criterion", "n_classes"), RECIPES)
def test_large_tables_equal_brute_force(algorithm, criterion, n_classes):
    X, y, weights = random_table(1, 80_000, n_classes, blanks=True, weighted=n_classes > 5)
    assert X.height * X.width > grower.LEAST_BINNED_CELLS
    options = {"algorithm": algorithm, "criterion": criterion, "max_depth": 3}
    tree = fitted(X, y, weights, regression=not n_classes, **options)
    check_tree(tree, criterion, X, y, weights, multiway=algorithm == "id3", max_depth=3)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"regression": True, "min_samples_leaf": 5},
        {"regression": True, "algorithm": "auto", "prune": "default"},
        {"algorithm": "auto", "prune": "default", "class_weight": "balanced"},
        {"algorithm": "id3", "max_depth": 7},
        {"algorithm": "id3", "criterion": "gain_ratio", "max_depth": 6},
        {"algorithm": "c45", "prune": "default"},
        {"max_features": 2, "max_depth": 12},
        {"max_leaf_nodes": 40},
        {"min_impurity_decrease": 1e-4},
    ],
    ids=str,
)
def test_threads_and_paths_give_one_tree(options, monkeypatch):
    n_classes = 0 if options.get("regression") else 3
    X, y, _ = random_table(2, 70_000, n_classes, blanks=True, weighted=False)
    many = pl.Series("many", np.random.default_rng(0).integers(400, size=len(y))).cast(pl.String)
    X = X.with_columns(many)
    tree = fitted(X, y, n_jobs=1, **options)
    assert_same_tree(tree, fitted(X, y, n_jobs=3, **options))
    monkeypatch.setattr(grower, "LEAST_BINNED_CELLS", np.inf)
    assert_same_tree(tree, fitted(X, y, n_jobs=2, **options))


@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_slices_of_any_width_keep_the_best_cut_in_noise(n_classes, monkeypatch):
    random = np.random.default_rng(n_classes)
    x = random.standard_normal((6, 70_000))
    huge = np.sign(x[3]) * (1.7e308 - 1e307 * np.abs(x[3]))
    blanks = np.where(x[0] > 1, np.nan, x[5])
    X = np.column_stack((x[0], np.exp(30 * x[1]), x[2].round(2), huge, x[4] * 1e-318, blanks))
    y = random.integers(n_classes, size=len(X)) if n_classes else random.standard_normal(len(X))
    options = {"regression": not n_classes, "max_depth": 5, "min_samples_leaf": 2000}
    tree = fitted(X, y, **options)
    monkeypatch.setattr(grower, "LEAST_BINNED_CELLS", np.inf)
    assert_same_tree(tree, fitted(X, y, **options))


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_compiled_and_uncompiled_kernels_give_one_tree(algorithm, path, monkeypatch):
    X, y, weights = random_table(3, 50, 2 + (path == "binned"), blanks=True, weighted=True)
    trees = []
    for choice in (MODE, "never"):
        monkeypatch.setattr("gaintree.compiler.kernel.MODE", choice)
        prune = (
            None if algorithm == "cart" or (algorithm == "auto" and path != "sorted") else "default"
        )
        trees.append(fitted(X, y, weights, algorithm=algorithm, prune=prune))
    assert_same_tree(*trees)


@pytest.mark.parametrize("n_rows", [2_000, 120_000])
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 6, "min_samples_leaf": 40},
        {"max_leaf_nodes": 12},
        {"min_impurity_decrease": 0.004, "min_samples_split": 0.05},
        {"max_depth": 5, "min_samples_split": 100, "ccp_alpha": 0.002},
    ],
    ids=str,
)
def test_cart_gives_the_tree_of_scikit_learn(n_rows, criterion, options):
    """Nodes are kept large, where two columns seldom tie. Values fit its single precision."""
    random = np.random.default_rng(4)
    X = random.integers(-(2**19), 2**19, (n_rows, 4)) / 2**18
    y = X[:, 0] * X[:, 1] + X[:, 2] + random.standard_normal(n_rows)
    regression = criterion == "squared_error"
    y = y if regression else np.digitize(y, [-1, 1])
    peer = DecisionTreeRegressor if regression else DecisionTreeClassifier
    expected = peer(criterion=criterion, **options).fit(X, y)
    prune = "default" if "ccp_alpha" in options else None
    tree = fitted(X, y, regression=regression, criterion=criterion, prune=prune, **options)
    assert tree.n_leaves == expected.get_n_leaves()
    np.testing.assert_allclose(tree.predict(X), expected.predict(X))
    np.testing.assert_allclose(tree.model.importances, expected.feature_importances_, atol=1e-9)
