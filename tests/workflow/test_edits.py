"""Candidates, edits and refits, against counts that are made by hand."""

import datetime as dt
import pickle
from contextlib import suppress

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

import gaintree
from gaintree import DataError, ParameterError, Tree
from gaintree.tree.storage import dumps, loads
from tests.learn import test_monotone as monotone
from tests.learn.brute_force import random_table
from tests.learn.test_exactness import assert_same_tree

SIZES = pl.Enum(["S", "M", "L", "XL"])
RECIPES = [
    (2, {}),
    (2, {"class_weight": "balanced", "costs": {1: 4}, "event": 0, "max_leaf_nodes": 9}),
    (3, {"algorithm": "cart", "weight": "w", "prune": "none"}),
    (2, {"algorithm": "c45", "weight": "w"}),
    (3, {"algorithm": "id3"}),
    (2, {"algorithm": "id3", "textbook": True}),
    (0, {"weight": "w"}),
    (0, {"algorithm": "cart", "ccp_alpha": 0.02, "first": "four"}),
    (-1, {"exposure": "w", "prune": "none"}),
]


def table(seed, n_classes, n_rows=300):
    """With blanks, a date, an ordered column and codes. -1 classes means counts."""
    X, y, weights = random_table(seed, n_rows, max(n_classes, 0), blanks=True, weighted=True)
    random = np.random.default_rng(seed)
    return X.with_columns(
        day=pl.Series(19_000 + (X["noise"] * 30).to_numpy().astype(np.int32)).cast(pl.Date),
        size=pl.Series(
            np.take(SIZES.categories, (y * 2 + random.random(n_rows) * 3).astype(int) % 4),
            dtype=SIZES,
        ),
        code=random.integers(1, 4, n_rows),
        w=weights,
        y=random.poisson(weights * np.exp(y / 3)) if n_classes < 0 else y,
    )


def fitted(rows, **options):
    has_weight = {"weight", "exposure"} & set(options)
    return gaintree.fit(
        rows, "y", **{"max_depth": 4, "ignore": [] if has_weight else ["w"]} | options
    )


def answers(tree, rows):
    return tree.predict_proba(rows) if tree.classes else tree.predict(rows)


def outside(tree, node, rows):
    """The rows that no part of reaches a node."""
    nodes = tree.model.nodes
    below = [node in {each, *nodes.ancestors(each)} for each in range(len(nodes))]
    marked = loads(dumps(tree.model))
    marked.nodes.value[:] = np.array(below)[:, None]
    return answers(Tree(marked), rows).reshape(len(rows), -1)[:, 0] == 0


def edited(fit, random):
    """A node, and an edit of it for any fit of the same tree."""
    nodes = fit.tree.model.nodes
    node = int(random.choice(np.flatnonzero(fit.tree.model.rows > 20)))
    splits = [
        ("smooth", 0.1),
        ("six", ["a", "c", "f"]),
        ("size", "M"),
        ("tied", "?"),
        ("day", dt.date(2022, 1, 9)),
    ]
    splits += [(name,) for name in ("smooth", "six", "size", "day", "code")]
    split = splits[random.integers(len(splits))]
    edits = [lambda it: it.split(node, *split)] * 3 + [lambda it: it.grow(node)]
    return node, random.choice(edits + [lambda it: it.cut(node)] * bool(nodes.n_children[node]))


@pytest.mark.filterwarnings("ignore::gaintree.UnseenValueWarning")
@pytest.mark.parametrize(("n_classes", "options"), RECIPES)
@settings(max_examples=2)
@given(seed=st.integers(0, 10**6))
def test_an_edit_changes_only_its_node_and_is_the_same_from_a_saved_tree(n_classes, options, seed):
    rows, random = table(seed, n_classes), np.random.default_rng(seed)
    fit = fitted(rows, **options)
    for _ in range(3):
        (node, edit), before, saved = edited(fit, random), fit.tree, dumps(fit.tree.model)
        try:
            after = edit(fit)
        except ParameterError:  # the rows there cannot be parted so
            continue
        assert dumps(fit.tree.model) == saved
        again = edit(gaintree.reopen(pickle.loads(pickle.dumps(before)), rows))
        assert_same_tree(after.tree, again.tree)
        fit, model = after, loads(dumps(after.tree.model))
        assert model.edits == again.tree.model.edits
        kept = outside(before, node, rows)
        np.testing.assert_array_equal(answers(fit.tree, rows)[kept], answers(before, rows)[kept])
        for name in ("event", "costs", "class_weights", "options"):
            np.testing.assert_equal(getattr(model, name), getattr(before.model, name))
    assert "Node 0" in str(fit.steps(max_depth=2))


@pytest.mark.filterwarnings("ignore::gaintree.UnseenValueWarning")
@pytest.mark.parametrize(("n_classes", "options"), RECIPES)
@settings(max_examples=2)
@given(seed=st.integers(0, 10**6), n_rows=st.sampled_from([200, 12]))
def test_a_refit_keeps_each_rows_leaf_and_counts_it_there(n_classes, options, seed, n_rows):
    rows, later = table(seed, n_classes), table(seed + 1, n_classes, n_rows)
    later = later.with_columns(pl.col("four").replace("w", "new"))
    tree = fitted(rows, **options).tree
    assert dumps(gaintree.refit(tree, rows).tree.model) == dumps(tree.model)
    refit = gaintree.refit(tree, later)
    model = loads(dumps(refit.tree.model))
    weights = later["w"] if {"weight", "exposure"} & set(options) else np.ones(n_rows)
    assert model.rows[0] == pytest.approx(weights.sum())
    whole = pl.concat([rows, later]).drop_nulls()
    np.testing.assert_array_equal(refit.tree.apply(whole), tree.apply(whole))
    assert model.event == tree.model.event
    is_leaf, is_empty = model.nodes.n_children == 0, model.rows == 0
    if options.get("algorithm") not in {"id3", "c45"}:
        counted = np.bincount(tree.apply(later), weights, len(is_leaf))
        np.testing.assert_allclose(model.rows[is_leaf], counted[is_leaf])
    np.testing.assert_array_equal(
        model.nodes.value[is_empty], model.nodes.value[model.nodes.parent[is_empty]]
    )
    assert any("no rows" in notice for notice in refit.notices) == is_empty.any()
    assert "not replayed" in str(refit.steps(max_depth=3))


@pytest.mark.parametrize(("n_classes", "options"), RECIPES)
def test_growing_a_cut_root_gives_the_fit_again(n_classes, options):
    fit = fitted(rows := table(3, n_classes), **options)
    assert fit.tree.n_leaves > 1
    saved = Tree(loads(dumps(fit.cut(0).tree.model)))
    assert_same_tree(gaintree.reopen(saved, rows).grow(0).tree, fit.tree)


@pytest.mark.parametrize(
    ("n_classes", "options"),
    [
        (0, {"algorithm": "cart", "min_samples_leaf": 0.03}),
        (3, {"algorithm": "cart", "class_weight": "balanced"}),
        (2, {"algorithm": "id3", "weight": "w"}),
        (2, {"algorithm": "auto"}),
    ],
)
def test_growing_each_leaf_gives_the_deeper_tree(n_classes, options):
    rows = table(1, n_classes, 400)
    shallow, deep = (fitted(rows, prune="none", max_depth=depth, **options) for depth in (2, 4))
    leaves = np.flatnonzero(shallow.tree.model.nodes.n_children == 0)
    assert len(leaves) > 2
    assert_same_tree(shallow.grow(leaves, max_depth=4).tree, deep.tree)


def test_growing_keeps_splits_made_by_hand_and_the_limit_on_leaves():
    fit = fitted(table(1, 2), algorithm="cart", prune="none", max_leaf_nodes=7)
    grown = fit.split(0, "noise", 0).grow(0).tree
    assert (grown.root.column.name, grown.n_leaves) == ("noise", 7)
    assert grown.model.edits == {0: "split", 1: "grow", 2: "grow"}
    nodes = fit.tree.model.nodes
    leaf = int((nodes.counts.min(axis=1) * (nodes.n_children == 0)).argmax())
    assert "max_leaf_nodes=..." in fit.grow(leaf).notices[-1]
    assert fit.grow(leaf, max_leaf_nodes=8, max_depth=9).tree.n_leaves == 8


def test_candidates_are_scikit_learns_stumps():
    rows = table(2, 2).select("smooth", "tied", "skewed", "noise", "y").drop_nulls()
    fit = gaintree.fit(rows, algorithm="cart", prune="none", max_depth=1, event=1)
    there, found = rows.filter(fit.tree.apply(rows) == 2), fit.candidates(2)
    assert found["gain"].is_sorted(descending=True)
    assert found.height == 4
    for each in found.iter_rows(named=True):
        stump = DecisionTreeClassifier(max_depth=1).fit(there[[each["column"]]], there["y"]).tree_
        sizes = stump.n_node_samples
        assert each["gain"] == pytest.approx(stump.impurity @ (sizes * [1, -1, -1]) / sizes[0])
        assert each["rows"] == sizes[1:].tolist()
        assert each["rates"] == pytest.approx(stump.value[1:, 0, 1])
        assert each["threshold"] == pytest.approx(stump.threshold[0], rel=1e-5)


@pytest.fixture(scope="module")
def credit():
    return table(5, 2), fitted(table(5, 2), algorithm="cart", prune="none", max_depth=2)


@pytest.mark.parametrize(
    ("column", "at", "first"),
    [
        ("noise", 0.251, pl.col("noise") <= 0.251),
        ("noise", "0.251", pl.col("noise") <= 0.251),
        ("day", "2022-01-15", pl.col("day") <= dt.date(2022, 1, 15)),
        ("day", np.datetime64("2022-01-15"), pl.col("day") <= dt.date(2022, 1, 15)),
        ("four", "x", pl.col("four") == "x"),
        ("four", {"x", "w"}, pl.col("four").is_in(["x", "w"])),
        ("six", "a, b,?", pl.col("six").is_in(["a", "b"]).fill_null(True)),
        ("size", "M", pl.col("size").is_in(["S", "M"])),
        ("size", ["M"], pl.col("size") == "M"),
        ("smooth", "?", pl.col("smooth").is_not_null()),
    ],
)
def test_a_split_parts_the_rows_as_it_says(credit, column, at, first):
    rows, fit = credit
    tree, is_first = fit.split(0, column, at).tree, rows.select(first).to_series().to_numpy()
    np.testing.assert_array_equal(tree.apply(rows), 2 - is_first)
    rates = [rows["y"].filter(side).mean() for side in (is_first, ~is_first)]
    assert tree.model.nodes.value[1:, 1] == pytest.approx(rates)


def test_blanks_join_the_side_that_they_are_like():
    rows = {"x": [1, 2, 3, 4, 5, None, None], "y": list("aabbbaa")}
    assert gaintree.fit(rows).split(0, "x", 2).tree.predict_one({}) == "a"


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda fit: fit.cut(7), "no node 7"),
        (lambda fit: fit.cut(-1), "no node -1"),
        (lambda fit: fit.candidates("1"), "no node '1'"),
        (lambda fit: fit.cut(4), "leaf already"),
        (lambda fit: fit.split(0, "nois"), "Did you mean 'noise'"),
        (lambda fit: fit.split(0, "four", ["x", "q"]), "no level 'q'"),
        (lambda fit: fit.split(0, "four", list("wxyz")), "side of node 0 empty"),
        (lambda fit: fit.split(0, "four", []), "side of node 0 empty"),
        (lambda fit: fit.split(0, "smooth", 99), "side of node 0 empty"),
        (lambda fit: fit.split(0, "noise", "?"), "side of node 0 empty"),
        (lambda fit: fit.split(0, "noise", np.nan), "Give a number such as 1234.5"),
        (lambda fit: fit.split(0, "day", 3), "Give a date such as 2024-01-31"),
        (lambda fit: fit.split(0, "four", "x").split(1, "four"), "no split at node 1"),
        (lambda fit: gaintree.refit(fit.cut(0), table(5, 2), target="code"), "the tree's inputs"),
        (lambda fit: fit.grow(0, max_depth=0), "max_depth must be"),
        (lambda fit: fit.cut(1).evaluate(group="code"), "cannot replay"),
    ],
)
def test_a_wrong_edit_is_named(credit, edit, words):
    with pytest.raises(ParameterError, match=words):
        edit(credit[1])


def test_an_edited_tree_is_not_cross_validated(credit):
    rows, fit = credit
    fit = fit.split(2, "noise", 0).cut(1)
    scores = fit.evaluate(folds=5)
    assert "training rows" in str(scores)
    assert scores.to_dict()["on_training_rows"]
    assert scores.to_dict()["accuracy"] == (fit.tree.predict(rows) == rows["y"].to_numpy()).mean()
    assert gaintree.evaluate(fit, rows).on_training_rows
    assert not gaintree.evaluate(fit, rows.with_columns(-pl.col("noise"))).on_training_rows
    assert "cut node 1, split node 2" in fit.summary()
    assert "Edited by hand: noise <= 0 | noise > 0" in str(fit.steps())


def test_other_rows_need_a_refit(credit):
    rows, fit = credit
    with pytest.raises(DataError, match="refit"):
        gaintree.reopen(fit, rows[1:])


def test_a_tree_that_counted_few_rows_or_none_keeps_its_values():
    rows = table(1, 2)
    fit = fitted(rows, algorithm="cart", prune="reduced_error")
    cut = fit.cut(1).tree
    kept = outside(fit.tree, 1, rows)
    assert loads(dumps(cut.model)).rows[0] == 300 > fit.tree.root.rows
    np.testing.assert_array_equal(answers(cut, rows)[kept], answers(fit.tree, rows)[kept])
    rows = {"x": np.arange(8.0), "z": [0, 1] * 4, "class": list("aaaabcbc")}
    tree = Tree.from_dict(
        {"x": {"<= 3.14159265": "a", "> 3.14159265": {"z": {"<= 5": "b", "> 5": "c"}}}}
    )
    grown = gaintree.reopen(tree, rows).grow(2, prune="none").tree
    below = {"z": {"<= 0.5": "b", "> 0.5": "c"}}
    assert grown.to_dict() == {"x": {"<= 3.14159265": "a", "> 3.14159265": below}}


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_written_tree_takes_the_tables_target_and_its_kept_columns(suffix, tmp_path):
    rows, path = table(1, 2), tmp_path / f"rows{suffix}"
    (rows.write_csv if suffix == ".csv" else rows.write_parquet)(path)
    tree = Tree.from_dict({"noise": {"<= 0": 0, "> 0": 1}})
    with pytest.raises(ParameterError, match=r"no column 'six'.*keep="):
        gaintree.refit(tree, path, target="y").split(1, "six")
    kept = {"keep": ["six", "day", "smooth", "code", "noise", "y"], "categorical": "code"}
    fit = gaintree.refit(tree, path, target="y", **kept)
    learned = gaintree.fit(path, "y", algorithm="cart", categorical="code").candidates()
    learned = learned.filter(pl.col("column").is_in(kept["keep"]))
    assert fit.candidates().to_dicts() == learned.to_dicts()
    fit = fit.split(1, "six", ["a"]).split(2, "day", "2022-01-15")
    saved = Tree(loads(dumps(fit.tree.model)))
    assert np.bincount(saved.apply(path))[3:].tolist() == saved.model.rows[3:].tolist()
    assert gaintree.evaluate(saved, path).on_training_rows


def test_an_untested_order_is_asked_for():
    rows = table(1, 2).with_columns(pl.col("size").cast(str))
    order = {"ordered": {"size": list(SIZES.categories)}}
    tree = fitted(rows, **order).cut(0).tree
    with pytest.raises(ParameterError, match="keeps no order"):
        gaintree.reopen(tree, rows).split(0, "size", "M")
    split = gaintree.reopen(tree, rows, **order).split(0, "size", "M").tree
    assert split.root.branches[0].condition.levels == ("S", "M")


def test_rows_with_no_branch_stay_at_their_test():
    tree = Tree.from_dict({"x": {"p": "a", "q": "b"}})
    fit = gaintree.reopen(tree, {"x": list("ppqr"), "class": list("abbb")})
    assert loads(dumps(fit.tree.model)).rows.tolist() == [4, 2, 1]


def test_a_refit_takes_new_classes_and_keeps_the_event_and_the_costs():
    rows = {"x": [1, 2, 3, 4, 5], "y": ["b", "b", "b", "c", "c"]}
    fit = gaintree.fit(rows, algorithm="cart", prune="none", costs={"c": 3})
    refit = gaintree.refit(fit, rows | {"y": ["a", "b", "c", "c", "c"]})
    model = loads(dumps(refit.tree.model))
    assert model.nodes.counts.tolist() == [[1, 1, 3], [1, 1, 1], [0, 0, 2]]
    assert (model.event, model.costs.tolist()) == (2, [[0, 1, 1], [1, 0, 1], [3, 3, 0]])
    assert "'a'" in refit.notices[0]
    with pytest.raises(DataError, match="none of the tree's classes"):
        gaintree.refit(fit, rows | {"y": ["z"] * 5})
    assert gaintree.refit(fit, rows | {"y": ["c"] * 5}).tree.model.event == 1


@pytest.mark.parametrize("options", [{"algorithm": "cart", "prune": "none"}, {}])
@pytest.mark.parametrize("regression", [False, True])
@settings(max_examples=2)
@given(seed=st.integers(0, 10**6))
def test_monotone_columns_stay_so(regression, options, seed):
    (X, score), random = monotone.table(seed, 300), np.random.default_rng(seed)
    rows = X.assign(y=score if regression else score > 1)
    fit = gaintree.fit(rows, monotonic_cst=monotone.DIRECTIONS, max_depth=4, **options)
    splits = [("other",), ("plan",), ("debt", 0), ("age", 0), ("grade", ["B", "A"]), ("late", True)]
    for kind in random.choice(["split", "split", "cut", "grow"], 8):
        node = random.choice(np.flatnonzero(fit.tree.model.rows > 20))
        with suppress(ParameterError):
            fit = getattr(fit, kind)(node, *splits[random.integers(6)][: 2 * (kind == "split")])
    opposite = gaintree.refit(fit, rows.assign(debt=-X["debt"])[:60])
    for tree in (pickle.loads(pickle.dumps(each.tree)) for each in (fit, opposite)):
        monotone.assert_monotone(
            lambda X, tree=tree: answers(tree, X).reshape(len(X), -1)[:, tree.model.event or 0], X
        )


def test_a_split_against_a_monotone_column_is_refused():
    X, score = monotone.table(0, 300)
    fit = gaintree.fit(X.assign(y=score), decreasing=["debt", "grade"], max_depth=1)
    for split in [("debt", 0), ("grade", ["C"])]:
        with pytest.raises(ParameterError, match="goes against"):
            fit.split(0, *split)
