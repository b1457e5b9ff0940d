import ast

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaintree
from gaintree import Tree, TreeClassifier
from gaintree.errors import DataError
from gaintree.tree.nested import dict_text, from_dict, to_dict
from gaintree.tree.storage import dumps, loads
from tests.support import AWKWARD_NAMES, EXAMPLES
from tests.trees import chain_model, random_model, random_rows

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")

ASTIGMATIC = {
    "prescript": {
        "hyper": {"age": {"pre": "no lenses", "presbyopic": "no lenses", "young": "hard"}},
        "myope": "hard",
    }
}
PRESBYOPIC = {"prescript": {"hyper": "soft", "myope": "no lenses"}}
NOT_ASTIGMATIC = {"age": {"pre": "soft", "presbyopic": PRESBYOPIC, "young": "soft"}}
NORMAL = {"astigmatic": {"yes": ASTIGMATIC, "no": NOT_ASTIGMATIC}}
LENSES = {"tearRate": {"reduced": "no lenses", "normal": NORMAL}}
LOAN = {"是否有房产": {0: {"是否有车": {0: "no", 1: "no"}}, 1: "yes"}}


@pytest.mark.parametrize(("name", "expected"), [("lenses", LENSES), ("loan", LOAN)])
def test_id3_gives_the_textbook_dicts(name, expected):
    table = pl.read_csv(EXAMPLES / f"{name}.csv")
    tree = gaintree.TreeClassifier(algorithm="id3").fit(table[:, :-1], table[:, -1]).tree_
    assert tree.to_dict() == expected
    assert Tree.from_dict(expected).predict(table).tolist() == tree.predict(table).tolist()


@pytest.mark.parametrize(
    "nested",
    [
        LENSES,
        LOAN,
        "yes",
        {"x": {"only": True}},
        {"x": {"<= 0.30000000000000004": 1.5, "> 0.30000000000000004": -2.0}},
        {"x": {"<= 2 or blank": 0, "> 2": {"c": {("a", "b"): 1, ("c", None): 2}}}},
        {"x": {"is not blank": {"x": {"<= 1e+22": "a", "> 1e+22": "b"}}, "is blank": "c"}},
        {"day": {"<= 2024-02-29": "a", "> 2024-02-29": "b"}},
        {"at": {"<= 2024-02-29 01:02:03.000004": "a", "> 2024-02-29 01:02:03.000004": "b"}},
        {"income": {"<=50K": "a", ">50K": "b"}},
        {"age": {"<=30": "a", "31-40": "b", ">40": "c"}},
    ],
)
def test_a_dict_comes_back_as_it_was(nested):
    assert repr(to_dict(loads(dumps(from_dict(nested))))) == repr(nested)


def test_there_are_no_counts_and_each_leaf_weighs_the_same():
    tree = Tree.from_dict(LENSES)
    assert (tree.n_leaves, tree.depth) == (9, 4)
    assert (tree.root.rows, tree.root.counts) == (0, {})
    assert tree.predict_proba([dict.fromkeys(column.name for column in tree.columns)])[0] == (
        pytest.approx([2 / 9, 4 / 9, 3 / 9])
    )
    root = Tree.from_dict({"x": {"a": 1.0, "b": {"z": {0: 2.0, 1: 6.0}}}}).root
    assert (root.prediction, root.mean, root.variance) == (3, None, None)


def test_keys_route_as_they_read():
    tree = Tree.from_dict({"x": {"> 2.5 or blank": "high", "<= 2.5": "low"}})
    answers = [tree.predict_one([x]) for x in (2.5, np.nextafter(2.5, 3), None)]
    assert answers == ["low", "high", "high"]


def test_numpy_values_become_plain():
    nested = {np.str_("x"): {np.int64(1): np.True_, np.int64(2): np.False_}}
    assert repr(to_dict(from_dict(nested))) == "{'x': {1: True, 2: False}}"


def test_levels_that_look_like_conditions_stay_levels():
    X, y = pl.DataFrame({"age": ["<= 30", "> 30"]}), ["young", "old"]
    tree = gaintree.TreeClassifier(algorithm="id3").fit(X, y).tree_
    assert Tree.from_dict(tree.to_dict()).predict(X).tolist() == y


@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_a_two_group_tree_read_back_answers_the_same(seed, regression, awkward):
    """For rows of known levels, with blanks wherever training saw them."""
    model = random_model(seed, regression=regression, n_leaves=25, names=AWKWARD_NAMES * awkward)
    model.nodes.saw_blank[:] = model.nodes.n_children > 0
    rows = random_rows(model, 200, seed).filter(
        pl.col(column.name).is_in(column.levels).fill_null(True)
        for column in model.schema.columns
        if column.is_categorical
    )
    again = Tree.from_dict(ast.literal_eval(dict_text(to_dict(model))))
    assert again.predict(rows).tolist() == Tree(model).predict(rows).tolist()


@given(st.integers(0, 10**6))
def test_a_branch_per_value_tree_read_back_answers_the_same_at_leaves(seed):
    model = random_model(seed, blend=True, n_leaves=25)
    rows = random_rows(model, 200, seed).drop_nulls()
    rows = rows.filter(model.nodes.n_children[Tree(model).apply(rows)] == 0)
    nested = to_dict(model)
    assert dict_text(nested) == repr(nested)
    assert Tree.from_dict(nested).predict(rows).tolist() == Tree(model).predict(rows).tolist()


def test_depth_is_no_limit():
    text = dict_text(to_dict(from_dict(to_dict(chain_model(2000)))))
    assert text.startswith("{'x': {'<= 0.5': 'even', '> 0.5': {'x': {'<= 1.5': 'odd'")
    assert text.endswith("'> 1999.5': 'even'" + "}" * 4000)


def test_max_depth_makes_leaves():
    assert to_dict(from_dict(LOAN), max_depth=1) == {"是否有房产": {0: "no", 1: "yes"}}


@pytest.mark.parametrize(
    ("nested", "message"),
    [
        ({}, "has 0 keys"),
        ({"a": {1: 1}, "b": {1: 1}}, "has 2 keys"),
        ({0: {1: 1}}, "name must be text"),
        ({"a": "yes"}, "'a' has no branches"),
        ({"a": {}}, "'a' has no branches"),
        (None, "A leaf must be"),
        ({"a": {1: [1]}}, "A leaf must be"),
        ({"a": {1: float("nan")}}, "A leaf must be"),
        ({"a": {None: 1}}, "A value of the column 'a' must be"),
        ({"a": {1: "x", 2: 3}}, "The target mixes"),
        ({"a": {1: True, 2: 1}}, "The target mixes"),
        ({"a": {1: "x", "1": "y"}}, "The column 'a' mixes"),
        ({"a": {"<= 1": "x", "> 2": "y"}}, "the same threshold"),
        ({"a": {"<= 1 or blank": "x", "> 1 or blank": "y"}}, "blanks to one at most"),
        ({"a": {(1,): "x", (1, 2): "y"}}, "nothing in both"),
        ({"a": {(1,): "x", (2,): "y", (3,): "z"}}, "exactly two"),
        ({"a": {"<= 1": {"a": {"b": "x"}}, "> 1": "y"}}, "as a number and as a category"),
    ],
)
def test_malformed_dicts_are_refused(nested, message):
    with pytest.raises(DataError, match=message):
        from_dict(nested)


def test_endless_and_vast_dicts_are_refused():
    loop = {"a": {}}
    loop["a"].update({1: loop, 2: loop})
    with pytest.raises(DataError, match="contains itself"):
        from_dict(loop)
    doubling = "x"
    for _ in range(60):
        doubling = {"a": {1: doubling, 2: doubling}}
    with pytest.raises(DataError, match="limit"):
        from_dict(doubling)


@given(st.integers(0, 10**6), st.sampled_from(["auto", "cart", "id3"]))
def test_an_ordered_column_gives_the_same_dict_again(seed, algorithm):
    random, sizes = np.random.default_rng(seed), ["XS", "S", "M", "L", "XL", "XXL"]
    cells = [random.choice([*sizes, None], 40).tolist() for _ in range(2)]
    X = pl.DataFrame(cells, dict.fromkeys("ab", pl.Enum(sizes)), orient="col")
    learner = TreeClassifier(algorithm=algorithm, prune=None)
    nested = learner.fit(X, random.integers(3, size=40)).tree_.to_dict()
    assert Tree.from_dict(nested).to_dict() == nested


def test_groups_in_no_one_order_are_a_plain_category():
    inner = {"x": {("a",): "p", ("c", "b"): "q"}}
    column = Tree.from_dict({"x": {("b", "a", "c"): inner, ("d",): "r"}}).columns[0]
    assert (column.kind, column.levels) == ("category", tuple("abcd"))
