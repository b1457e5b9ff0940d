"""The grouping of many levels of many classes, which is a heuristic."""

import tracemalloc

import numpy as np
import polars as pl
import pytest
from scipy.special import xlogy

from tests.learn.test_exactness import assert_same_tree, fitted


def coded_table(n_rows, n_levels, n_classes):
    """A level gives the class in half its rows, and the class's parity in the rest."""
    random = np.random.default_rng(0)
    codes = random.integers(n_levels, size=n_rows)
    strays = 2 * random.integers(n_classes // 2, size=n_rows) + codes % 2
    y = np.where(random.random(n_rows) < 0.5, codes % n_classes, strays)
    return pl.DataFrame({"code": codes.astype(str)}), y, codes


def impurity(criterion, counts):
    weight = counts.sum(axis=-1)
    if criterion == "gini":
        return weight - (counts**2).sum(axis=-1) / weight
    return (xlogy(weight, weight) - xlogy(counts, counts).sum(axis=-1)) / np.log(2)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("n_classes", [6, 80])
def test_a_grouping_beats_the_planted_ones_and_no_level_gains_by_moving(criterion, n_classes):
    X, y, codes = coded_table(8000, 240, n_classes)
    counts = np.zeros((240, n_classes))
    np.add.at(counts, (codes, y), 1)

    def loss(sides):
        return impurity(criterion, sides @ counts) + impurity(criterion, ~sides @ counts)

    levels = np.arange(240)
    tree = fitted(X, y, criterion=criterion, max_depth=1)
    sides = tree.apply({"code": levels.astype(str)}) == 1
    planted = np.vstack((levels % 2 == 0, levels % n_classes == np.arange(n_classes)[:, None]))
    assert loss(sides) <= loss(planted).min() + 1e-6
    assert loss(sides) <= loss(sides ^ np.eye(240, dtype=bool)).min() + 1e-6


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_groupings_do_not_depend_on_the_order_of_rows(criterion):
    X, y, _ = coded_table(1500, 400, 60)
    random = np.random.default_rng(1)
    weights, order = random.random(1500) + 0.1, random.permutation(1500)
    for given in (np.ones(1500), weights):
        assert_same_tree(
            fitted(X, y, given, criterion=criterion, n_jobs=1),
            fitted(X[order], y[order], given[order], criterion=criterion, n_jobs=2),
        )


def test_a_tree_that_lists_many_levels_takes_little_memory():
    codes = np.arange(6000) // 2
    X, y = {"code": codes.astype(str)}, codes % 300
    fitted(X, y, max_depth=1)  # loads the kernels
    tracemalloc.start()
    try:
        tree = fitted(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (tree.predict(X) == y).all()
    # Room for a tally of each level that the tree lists would take a gigabyte.
    assert peak < 100e6
