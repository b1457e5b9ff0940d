"""Small inputs that break other learners, and the textbooks' trees."""

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree import TreeClassifier, TreeRegressor
from gaintree.tree.views import depth_first
from tests.learn.brute_force import check_tree
from tests.support import EXAMPLES


def cart(X, y, kind=TreeClassifier, **options):
    return kind(algorithm="cart", prune=None, **options).fit(X, y).tree_


def test_the_watermelon_gains_are_the_books():
    table = gaintree.read_table(EXAMPLES / "watermelon.csv")
    X, y = table.drop("编号", "好瓜"), table["好瓜"]
    assert round(gaintree.entropy(y), 4) == 0.9975
    assert gaintree.gini(y) == pytest.approx(2 * 8 * 9 / 17**2)
    gains = gaintree.gains(X, y)
    assert [round(each["gain"], 4) for each in gains] == [
        0.1081,
        0.1427,
        0.1408,
        0.3806,
        0.2892,
        0.006,
    ]
    assert gains[3]["gini_index"] == pytest.approx((2 * 7 * 2 / 9 + 2 * 4 / 5) / 17)
    assert gains[5]["split_information"] == pytest.approx(gaintree.entropy(X["触感"]))
    assert TreeClassifier(algorithm="id3").fit(X, y).get_n_leaves() == 8


def test_few_whole_numbers_are_levels_under_id3():
    table = gaintree.read_table(EXAMPLES / "loan.csv")
    assert round(gaintree.entropy(table[:, -1]), 4) == 0.9183
    tree = TreeClassifier(algorithm="id3").fit(table[:, :-1], table[:, -1]).tree_
    assert tree.to_dict() == {"是否有房产": {0: {"是否有车": {0: "no", 1: "no"}}, 1: "yes"}}


def test_gains_with_blanks_count_the_known_rows():
    (found,) = gaintree.gains({"x": [0.5, 1.5, 2.5, 3.5, None, None]}, list("aabbab"))
    assert (found["gain"], found["threshold"]) == (pytest.approx(4 / 6), 2.0)
    assert found["conditional_entropy"] == found["gini_index"] == 0


def test_levels_are_grouped_out_of_their_order():
    tree = cart({"x": list("abcd") * 10}, [1, 0, 1, 0] * 10, max_depth=1)
    assert [each.condition.levels for each in tree.root.branches] == [("a", "c"), ("b", "d")]


def test_many_levels_and_classes_are_still_parted_cleanly():
    codes = np.arange(600) % 60
    tree = cart({"x": codes.astype(str)}, codes % 4)
    assert tree.n_leaves == 4


def test_blanks_are_in_every_regression_nodes_moments():
    X, y = pl.DataFrame({"x": [None, None, 10.0, 20, 30, 40]}), np.array([1.0, 1, 5, 5, 9, 9])
    check_tree(cart(X, y, TreeRegressor), "squared_error", X, y, np.ones(6), multiway=False)


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("shifted", ["all", "half"])
def test_a_large_common_part_does_not_move_the_splits(shifted):
    random = np.random.default_rng(0)
    X = random.random((3000, 3))
    y = np.round((X[:, 1] + np.sin(9 * X[:, 2]) + random.random(3000)) * 2**6) / 2**16
    if shifted == "all":
        plain, large = (cart(X, y + by, TreeRegressor, max_depth=5) for by in (0, 1e9))
    else:
        plain, large = (
            cart(X, y + by * (X[:, 0] > 0.5), TreeRegressor, max_depth=5) for by in (1, 1e9)
        )
    np.testing.assert_array_equal(plain.apply(X), large.apply(X))


@pytest.mark.usefixtures("path")
def test_neighbouring_doubles_are_cut():
    values = np.repeat([1.0, np.nextafter(1, 2), -1e308, 1e308, -0.0, 0.0, 5e-324], 4)
    y = np.repeat([0, 1, 1, 0, 0, 0, 1], 4)
    assert (cart(values[:, None], y).predict(values[:, None]) == y).all()


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("seed", range(3))
def test_the_first_of_identical_columns_is_chosen(seed):
    random = np.random.default_rng(seed)
    x = random.random(2000)
    tree = cart(np.stack((x, x), axis=1), x + random.random(2000), TreeRegressor, n_jobs=seed + 1)
    assert tree.importances == {"x0": 1, "x1": 0}


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_and_and_xor_are_learned(algorithm):
    X = np.indices((2, 2, 2)).reshape(3, -1).T
    for y in (X[:, 0] & X[:, 2], X[:, 0] ^ X[:, 1]):
        assert TreeClassifier(algorithm=algorithm, prune=None).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_identical_rows_end_in_a_majority_leaf(algorithm):
    assert TreeClassifier(algorithm=algorithm).fit([["a"]] * 3, list("ynn")).tree_.to_dict() == "n"


@pytest.mark.parametrize(("classes", "answer"), [("AAABB", "A"), ("AABBB", "B")])
def test_a_blank_learns_its_side(classes, answer):
    assert cart({"x": [1, 2, None, 8, 9]}, list(classes)).predict_one({}) == answer


def test_ordered_levels_split_in_order_and_list_only_those_in_reach():
    sizes = ["S", "M", "L", "XL"]
    X = pl.DataFrame({"size": pl.Series(["S", "S", "M", "XL"], dtype=pl.Enum(sizes))})
    groups = [branch.condition.levels for branch in depth_first(cart(X, [0, 0, 1, 0]).model)]
    assert groups == [("S",), ("M", "L", "XL"), ("M", "L"), ("XL",)]


def test_a_very_deep_tree_is_grown():
    x = np.arange(2000.0)
    assert cart(x[:, None], x % 2 == 0).depth == 1999
