"""`c45` and `id3` give Weka's trees on the real tables."""

import re

import pytest

from gaintree import TreeClassifier
from gaintree.tree.conditions import Comparison
from gaintree.tree.views import Leaf, depth_first
from tests.support import CLASSIFICATION_SETS, dataset, shared

LINE = re.compile(r"((?:\| +)*)(.+?) (<=|>|=) (.+?)(?:: (.+?)(?: \(([\d.]+)(?:/[\d.]+)?\))?)?")


def weka_branches(name):
    """Each branch's path, with a leaf's class and weight. Empty leaves are left out."""
    branches, path = {}, []
    for line in shared("reference", name).read_text().splitlines():
        if match := LINE.fullmatch(line):
            bars, column, sign, value, label, weight = match.groups()
            value = value if sign == "=" else round(float(value), 5)
            path[bars.count("|") :] = [(column, sign, value)]
            if label != "null" and weight != "0.0":
                branches[tuple(path)] = label, weight and float(weight)
    return branches


def own_branches(tree):
    branches, path = {}, []
    for branch in depth_first(tree.model):
        condition, node = branch.condition, branch.node
        if isinstance(condition, Comparison):
            test = ">" if condition.above else "<=", round(condition.threshold, 5)
        else:
            test = "=", *condition.levels
        path[node.depth - 1 :] = [(condition.column.name, *test)]
        if node.rows >= 0.005:
            branches[tuple(path)] = (
                (node.prediction, node.rows) if isinstance(node, Leaf) else (None, None)
            )
    return branches


def assert_same_branches(own, expected):
    assert own.keys() == expected.keys()
    for path, (label, weight) in expected.items():
        assert own[path][0] == label, path
        assert weight is None or own[path][1] == pytest.approx(weight, abs=0.0051), path


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("name", sorted(set(CLASSIFICATION_SETS) - {"glass"}))
def test_pruned_c45_is_j48(name):
    tree = TreeClassifier(algorithm="c45").fit(*dataset(name)).tree_
    assert_same_branches(own_branches(tree), weka_branches(f"{name}.j48.txt"))


@pytest.mark.parametrize("name", sorted(set(CLASSIFICATION_SETS) - {"glass", "adult"}))
def test_unpruned_c45_is_j48(name):
    tree = TreeClassifier(algorithm="c45", prune=None).fit(*dataset(name)).tree_
    assert_same_branches(own_branches(tree), weka_branches(f"{name}.j48-unpruned.txt"))


def test_glass_differs_because_close_values_can_be_cut():
    X, y = dataset("glass")
    model = TreeClassifier(algorithm="c45").fit(X, y)
    assert (model.tree_.n_leaves, (model.predict(X) == y.to_numpy()).sum()) == (26, 201)


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("name", ["car", "tic-tac-toe"])
@pytest.mark.parametrize(("algorithm", "peer"), [("id3", "id3"), ("c45", "j48")])
def test_categorical_trees_are_wekas_on_every_path(name, algorithm, peer):
    tree = TreeClassifier(algorithm=algorithm).fit(*dataset(name)).tree_
    assert_same_branches(own_branches(tree), weka_branches(f"{name}.{peer}.txt"))
