"""A saved tree can be grown further, below any node."""

import numpy as np
import pytest

from gaintree import Tree
from gaintree.data.encode import training_table
from gaintree.errors import DataError
from gaintree.learn.fitting import fit_table
from gaintree.learn.regrowing import grow_below
from gaintree.learn.settings import Settings
from gaintree.tree.storage import dumps, loads
from tests.learn.brute_force import random_table
from tests.learn.test_exactness import assert_same_tree


@pytest.mark.parametrize(
    ("algorithm", "n_classes", "options"),
    [
        ("cart", 0, {}),
        ("cart", 3, {"class_weight": "balanced"}),
        ("id3", 2, {}),
        ("auto", 2, {}),
    ],
)
def test_growing_each_leaf_gives_the_deeper_tree(algorithm, n_classes, options):
    X, y, weights = random_table(1, 400, n_classes, blanks=True, weighted=True)
    table = training_table(X, y, regression=not n_classes, sample_weight=weights)
    shallow, deep = (
        Settings(algorithm=algorithm, prune=None, max_depth=depth, **options) for depth in (2, 4)
    )
    model = loads(dumps(fit_table(table, shallow).model))
    leaves = np.flatnonzero(model.nodes.n_children == 0)
    assert len(leaves) > 3
    for leaf in leaves.tolist():
        model = loads(dumps(grow_below(model, leaf, table, deep)))
    assert_same_tree(Tree(model), Tree(fit_table(table, deep).model))


def test_the_rest_of_the_tree_keeps_its_tests():
    X, y = {"x": np.arange(8.0), "z": [0, 1] * 4}, list("aaaabcbc")
    poor = {"x": {"<= 5": "b", "> 5": "c"}}
    model = Tree.from_dict({"x": {"<= 3.14159265": "a", "> 3.14159265": poor}}).model
    table = training_table(X, y, regression=False)
    grown = grow_below(model, 2, table, Settings(algorithm="cart", prune=None))
    below = {"z": {"<= 0.5": "b", "> 0.5": "c"}}
    assert Tree(grown).to_dict() == {"x": {"<= 3.14159265": "a", "> 3.14159265": below}}


def test_a_table_with_other_levels_is_refused():
    model = Tree.from_dict({"x": {"p": "a", "q": "b"}}).model
    table = training_table({"x": ["q", "r"]}, ["a", "b"], regression=False)
    with pytest.raises(DataError, match="'x' differs"):
        grow_below(model, 1, table, Settings())
