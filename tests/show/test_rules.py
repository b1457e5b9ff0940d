import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaintree
from gaintree import Tree, TreeRegressor
from gaintree.errors import ParameterError
from gaintree.show.rules import rules
from gaintree.tree.nested import from_dict
from tests.support import dataset
from tests.trees import counted, random_model, random_rows

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")

seeds = st.integers(0, 10**6)


def conditions(model, **options):
    return rules(model, **options).to_frame()["conditions"].to_list()


def cart(X, y, **options):
    return gaintree.TreeClassifier(algorithm="cart", prune=None, **options).fit(X, y).tree_.model


@given(seeds, st.booleans(), st.none() | st.integers(0, 4))
def test_two_group_rules_select_exactly_their_leaves_rows(seed, merge, max_depth):
    model = random_model(seed, n_leaves=20)
    rows = random_rows(model, 300, seed)
    ends, found = Tree(model).apply(rows), rules(model, merge=merge, max_depth=max_depth)
    for rule in found:
        assert (rule.matches(rows) == np.isin(ends, rule.leaves)).all()
    covered = sorted(leaf for rule in found for leaf in rule.leaves)
    assert covered == np.flatnonzero(model.nodes.n_children == 0).tolist()


@given(seeds, st.booleans())
def test_branch_per_value_rules_agree_with_predict(seed, merge):
    model = random_model(seed, blend=True, n_leaves=20)
    rows = random_rows(model, 300, seed).drop_nulls()
    rows = rows.filter(model.nodes.n_children[Tree(model).apply(rows)] == 0)
    ends, answers = Tree(model).apply(rows), Tree(model).predict(rows)
    for rule in rules(model, merge=merge):
        assert (rule.matches(rows) == np.isin(ends, rule.leaves)).all()
        assert set(answers[rule.matches(rows)]) <= {rule.prediction}


def read_as_printed(text, X):
    """Applies a printed rule, knowing nothing of the tree."""
    selected = pl.lit(True)
    for term in text.split(" and "):
        known = term.removeprefix("(").removesuffix(")").removesuffix(" or blank")
        if found := re.fullmatch(r"(\S+) < (\S+) <= (\S+)", known):
            test = pl.col(found[2]).is_between(float(found[1]), float(found[3]), closed="right")
        else:
            name, sign, rest = re.fullmatch(r"(\S+) (<=|>|=|in|not in|is) (.*)", known).groups()
            cell = pl.col(name)
            if sign in {"<=", ">"}:
                test = (cell <= float(rest)) == (sign == "<=")
            elif sign == "is":
                test = cell.is_null() == (rest == "blank")
            else:
                test = cell.is_in(rest.strip("{}").split(", ")) != (sign == "not in")
        selected &= test.fill_null("or blank" in term)
    return X.select(selected).to_series().to_numpy()


@pytest.mark.parametrize("name", ["heart-c", "hypothyroid", "labor", "soybean"])
def test_printed_rules_and_figures_match_the_training_rows(name):
    X, y = dataset(name)
    X = X.rename(lambda column: column.replace(" ", "_"))
    found = rules(cart(X, y))
    for rule, text in zip(found, found.to_frame()["conditions"], strict=True):
        covered = y.filter(read_as_printed(text, X))
        confidence = (covered == rule.prediction).mean()
        assert (rule.rows, rule.support) == pytest.approx((len(covered), len(covered) / len(y)))
        assert rule.confidence == pytest.approx(confidence)
        event = y.value_counts(sort=True)[1, 0] if y.n_unique() == 2 else rule.prediction
        assert rule.lift == pytest.approx((covered == event).mean() / (y == event).mean())


def test_bounds_merge():
    X = pl.DataFrame({"age": [20.0, 29.73, 30.81, 44.9, 45.6, 60.0]})
    assert conditions(cart(X, list("aabbcc"))) == [
        "age <= 30.27",
        "30.27 < age <= 45.25",
        "age > 45.25",
    ]


def test_only_reachable_levels_are_listed():
    sizes = pd.Categorical(["S", "M", "L", "XL"] * 2, ["S", "M", "L", "XL"], ordered=True)
    model = cart(pd.DataFrame({"size": sizes}), list("abbc") * 2)
    assert conditions(model) == ["size = S", "size in {M, L}", "size = XL"]


def test_a_long_open_list_is_said_by_what_it_lacks():
    heavy = {"z": {"<= 0": "a", "> 0": "b"}}
    model = from_dict({"x": {(0, 1): "a", tuple(range(2, 50)): heavy}})
    assert conditions(model)[:2] == ["x in {0, 1}", "x not in {0, 1} and z <= 0"]
    assert conditions(model, all_blanks=True)[1] == (
        "(x not in {0, 1} or blank) and (z <= 0 or blank)"
    )


def test_float32_cells_meet_the_exact_threshold():
    X = np.array([[0.1]], np.float32)
    low, high = rules(from_dict({"x0": {"<= 0.1": "a", "> 0.1": "b"}}))
    assert (low.matches(X).tolist(), high.matches(X).tolist()) == ([False], [True])


def test_merging_joins_siblings_and_whole_subtrees():
    model = counted({"x": {"a": "no", "b": "yes", "c": {"z": {0: "no", 1: "no"}}}})
    assert conditions(model, merge=True) == ["x in {a, c}", "x = b"]
    assert str(rules(model, merge=True)[0]) == (
        "if x in {a, c} then class = no  [yes 0%, 0 of 3, lift 0.00, support 75%]"
    )
    assert conditions(from_dict({"x": {"a": "no", "b": "no"}}), merge=True) == ["always"]


@pytest.mark.parametrize("sort", ["rows", "support", "confidence", "rate", "lift"])
def test_filtering_sorting_and_slicing(sort):
    model = random_model(0, n_leaves=40)
    found = rules(model, for_class="no", sort=sort)
    expected = rules(model, for_class="no").to_frame()[sort].sort(descending=True)
    assert found.to_frame()[sort].to_list() == expected.to_list()
    assert list(found[:3]) == list(found)[:3]
    assert str(found[:3]).count("[no ") == 3


def test_a_false_class_can_be_chosen_and_keeps_its_type():
    frame = rules(from_dict({"x": {"a": False, "b": True}}), for_class=False).to_frame()
    assert repr(frame.select("conditions", "prediction").rows()) == "[('x = a', False)]"


def test_regression_rules():
    found = rules(
        TreeRegressor(prune=None).fit({"x": ["a", "b"]}, [1.0, 3.0]).tree_.model,
        sort="prediction",
        max_depth=1,
    )
    assert found.to_frame().drop("leaves").rows() == [
        ("x = b", 3.0, 1.0, 0.5, 0.0),
        ("x = a", 1.0, 1.0, 0.5, 0.0),
    ]


def test_a_notebook_says_what_it_leaves_out():
    assert "50 more rules" in rules(random_model(0, n_leaves=250))._repr_html_()


@pytest.mark.parametrize(
    ("regression", "options", "message"),
    [
        (False, {"for_class": "perhaps"}, "the classes are 'maybe', 'no', 'yes'"),
        (False, {"sort": "size"}, "sort must be one of"),
        (True, {"merge": True}, "has no classes"),
        (True, {"sort": "lift"}, "has no classes"),
    ],
)
def test_impossible_options(regression, options, message):
    with pytest.raises(ParameterError, match=message):
        rules(random_model(0, regression=regression), **options)
