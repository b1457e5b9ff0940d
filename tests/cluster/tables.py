"""Tables cut into partitions, and the comparison with memory."""

from itertools import pairwise

import numpy as np

from gaintree import TreeClassifier, TreeRegressor
from tests.learn.brute_force import random_table
from tests.learn.test_exactness import assert_same_tree
from tests.support import library


def frame(seed, n_rows, n_classes, *, blanks=True, weighted=False):
    """A pandas frame that ends with the target `y` and the weight `w`."""
    X, y, weights = random_table(seed, n_rows, n_classes, blanks=blanks, weighted=weighted)
    return X.to_pandas().assign(y=y, w=weights)


def partitioned(table, sizes):
    """A Dask DataFrame with a number of equal partitions, or with those of the given sizes."""
    even = isinstance(sizes, int)
    bounds = np.linspace(0, len(table), sizes + 1).astype(int) if even else np.cumsum([0, *sizes])
    assert bounds[-1] == len(table)
    pieces = [table.iloc[start:stop] for start, stop in pairwise(bounds)]
    with library("dask.config").set({"dataframe.convert-string": False}):
        return library("dask.dataframe").from_map(
            lambda piece: piece, pieces, meta=table.iloc[:0], enforce_metadata=False
        )


def fitted(table, *, regression=False, **options):
    kind = TreeRegressor if regression else TreeClassifier
    weights = table["w"] if "w" in table.columns else None
    X = table[[name for name in table.columns if name not in {"y", "w"}]]
    return kind(**options).fit(X, table["y"], weights)


def assert_as_in_memory(table, sizes, *, least_leaves=4, **options):
    expected, found = fitted(table, **options), fitted(partitioned(table, sizes), **options)
    assert expected.get_n_leaves() >= least_leaves
    assert found.tree_.model.schema == expected.tree_.model.schema
    assert_same_tree(found.tree_, expected.tree_)
    np.testing.assert_allclose(found.feature_importances_, expected.feature_importances_, atol=1e-9)
    if expected.pruning_path_ is not None:
        np.testing.assert_allclose(found.pruning_path_.errors, expected.pruning_path_.errors)
    return found
