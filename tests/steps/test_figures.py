"""The records of worked steps, against the tree itself and against sums done here."""

import math
import pickle
import tracemalloc
from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaintree
from gaintree import DataError, ParameterError, TreeClassifier, TreeRegressor
from gaintree.tree.views import node_at
from tests.support import EXAMPLES, dataset

EVERY_LEVEL = 10**6


def melons():
    table = pl.read_csv(EXAMPLES / "watermelon.csv")
    return table.drop("编号", "好瓜"), table["好瓜"]


def mixed(seed, n_rows=70, *, regression=False):
    """Numbers, categories, an ordered column and a twin, with blanks."""
    rng = np.random.default_rng(seed)
    x, kind, size = rng.normal(size=n_rows).round(1), *rng.integers(4, size=(2, n_rows))
    signal = x + (kind % 2) + size / 3 + rng.normal(size=n_rows) / 2

    def holed(name, cells):
        return pl.Series(name, cells).scatter(np.flatnonzero(rng.random(n_rows) < 0.12), None)

    sizes = ["S", "M", "L", "XL"]
    X = pl.DataFrame(
        [
            holed("x", x),
            holed("kind", [f"k{each}" for each in kind]),
            holed("size", [sizes[each] for each in size]).cast(pl.Enum(sizes)),
            pl.Series("noise", rng.integers(3, size=n_rows)),
        ]
    ).with_columns(twin=pl.col("kind"))
    return X, signal if regression else np.digitize(signal, [0.5, 1.5])


def scores(steps, name):
    return {
        each.column.name: getattr(each.split, name)
        for each in steps.search.candidates
        if each.split
    }


def check_against_tree(model, worked):
    """Every node of the tree is there, with the split and the counts that the tree has."""
    tree = model.tree_.model
    numbered = [steps for steps in worked.nodes if steps.index is not None]
    assert sorted(steps.index for steps in numbered) == list(range(len(tree.nodes)))
    whole = model.class_weight is None if isinstance(model, TreeClassifier) else True
    for steps in numbered:
        node = node_at(tree, steps.index)
        assert len(steps.path) == node.depth
        if isinstance(node, gaintree.Leaf):
            assert steps.answer == node.prediction
            assert steps.stop or "cut" in [each.outcome for each in steps.verdicts]
            continue
        winner = steps.search.best[0]
        assert (winner.column.name, steps.stop) == (node.column.name, None)
        if steps.grown_path is not None:
            continue
        split = winner.split
        shares = [part.weight / split.known.weight for part in split.parts]
        assert shares == pytest.approx([branch.share for branch in node.branches])
        if split.gap:
            assert split.gap[0] <= node.branches[0].condition.threshold < split.gap[1]
        if whole and not split.shared:
            for part, branch in zip(split.parts, node.branches, strict=True):
                assert part.weight == pytest.approx(branch.node.rows)
                if steps.searched != steps.rows:  # its parts hold the teacher's figures
                    continue
                counts = [count for count in branch.node.counts.values() if count]
                assert sorted(filter(None, part.counts)) == pytest.approx(sorted(counts))


def check_arithmetic(worked):
    """The formulas that are printed come to the learner's scores."""
    for steps in worked.nodes:
        for candidate in steps.search.candidates if steps.search else ():
            if not (split := candidate.split):
                continue
            share = split.known.weight / steps.rows.weight
            fall = share * (split.known.impurity - split.remainder)
            assert split.gain == pytest.approx(fall, abs=1e-9)
            if split.split_information:
                weights = [*(part.weight for part in split.parts), split.shared]
                assert split.split_information == pytest.approx(entropy(weights))
            if candidate.status == "valid" and steps.search.best:
                assert split.score <= steps.search.best[0].split.score + 1e-6


def entropy(counts):
    total = sum(counts)
    return -sum(count / total * math.log2(count / total) for count in counts if count)


def test_watermelon_gains_are_the_textbooks():
    X, y = melons()
    root, _, clear, *_ = TreeClassifier(algorithm="id3").fit(X, y).steps(X, y).nodes
    assert (root.rows.counts, round(root.rows.impurity, 3)) == ((8, 9), 0.998)
    for name, gain in scores(root, "gain").items():
        groups = [y.filter(X[name] == level) for level in X[name].unique()]
        left = sum(len(each) / 17 * entropy(Counter(each).values()) for each in groups)
        assert gain == pytest.approx(entropy([8, 9]) - left)
    assert round(scores(root, "split_information")["触感"], 3) == 0.874
    assert [each.column.name for each in clear.search.best] == ["根蒂", "脐部", "触感"]
    assert {round(each.split.gain, 3) for each in clear.search.best} == {0.458}
    assert clear.search.candidates[3].status == "one value"


def test_a_gain_with_blanks_is_the_textbooks():
    X, y = melons()
    X = X.with_columns(X["色泽"].clone().scatter([0, 4, 12], None))
    root = TreeClassifier(algorithm="id3").fit(X, y).steps(X, y, node=0).nodes[0]
    split = root.search.candidates[0].split
    assert (split.shared, split.known.counts) == (3, (6, 8))
    assert (round(split.known.impurity, 3), round(split.gain, 3)) == (0.985, 0.252)


OPTIONS = [
    {},
    {"prune": None},
    {"prune": "reduced_error"},
    {"prune": "pessimistic"},
    {"prune": "cost_complexity"},
    {"max_features": 2},
    {"max_features": 1, "prune": None},
    {"class_weight": "balanced"},
    {"class_weight": {0: 0, 1: 2.5}},
    {"max_leaf_nodes": 4},
    {"max_depth": 2, "min_samples_leaf": 6},
    {"min_impurity_decrease": 0.02, "criterion": "entropy"},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_winners_are_the_trees_splits(algorithm, options):
    for seed in range(2):
        X, y = mixed(seed)
        weights = np.random.default_rng(seed).choice([0, 0.5, 1, 3], len(y)) if seed else None
        model = TreeClassifier(algorithm=algorithm, **options).fit(X, y, weights)
        worked = model.steps(X, y, weights, max_depth=EVERY_LEVEL)
        check_against_tree(model, worked)
        check_arithmetic(worked)
        assert "Node 0" in str(worked)


@given(st.integers(0, 999), st.sampled_from(["id3", "cart", "auto"]), st.sampled_from(OPTIONS[:3]))
def test_regression_winners_are_the_trees_splits(seed, algorithm, options):
    X, y = mixed(seed, 41, regression=True)
    weights = np.random.default_rng(seed).integers(1, 4, len(y)) if seed % 2 else None
    model = TreeRegressor(algorithm=algorithm, **options).fit(X, y, weights)
    worked = model.steps(X, y, weights, max_depth=EVERY_LEVEL)
    check_against_tree(model, worked)
    check_arithmetic(worked)
    assert "Var(D)" in str(worked)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "id3", "max_depth": 2},
        {"algorithm": "cart", "max_leaf_nodes": 12, "max_features": 4, "prune": None},
        {"algorithm": "cart", "max_depth": 4, "prune": "reduced_error", "random_state": None},
    ],
    ids=str,
)
def test_a_table_large_enough_to_be_binned(options):
    X, y = dataset("adult")
    model = TreeClassifier(**options).fit(X, y)
    worked = model.steps(X, y, node=0, max_depth=EVERY_LEVEL)
    check_against_tree(model, worked)
    check_arithmetic(worked)


def test_raised_splits_are_worked_where_they_were_grown():
    X, y = dataset("soybean")
    model = TreeClassifier(algorithm="c45").fit(X, y)
    worked = model.steps(X, y, node=0, max_depth=EVERY_LEVEL)
    check_against_tree(model, worked)
    replaced = [steps for steps in worked.nodes if steps.heir is not None]
    assert replaced
    assert any(each.outcome == "raised" for each in replaced[0].verdicts)
    *before, heir = model.steps(X, y, node=replaced[0].heir).nodes
    assert {steps.heir for steps in before} == {heir.index}
    assert len(heir.grown_path) > len(heir.path)
    assert "Subtree raising moved it here" in str(worked)


def test_a_column_that_is_not_drawn_cannot_win():
    X, y = melons()
    root = TreeClassifier(algorithm="id3", max_features=2).fit(X, y).steps(X, y).nodes[0]
    assert Counter(each.status for each in root.search.candidates) == {"valid": 2, "not drawn": 4}


@pytest.mark.parametrize(
    ("options", "stop", "limit"),
    [
        ({"max_depth": 1}, "too deep", 1),
        ({"min_samples_split": 6}, "too small", 6),
        ({"min_samples_leaf": 6}, "no candidate", None),
        ({"min_impurity_decrease": 0.25}, "small gain", 0.25 * 17 / 9),
    ],
)
def test_why_a_leaf_stopped(options, stop, limit):
    X, y = melons()
    nodes = TreeClassifier(algorithm="id3", **options).fit(X, y).steps(X, y).nodes
    assert (stop, pytest.approx(limit)) in [(steps.stop, steps.limit) for steps in nodes]


def test_a_node_is_the_one_that_apply_names():
    X, y = dataset("credit-g")
    model = TreeClassifier(algorithm="cart").fit(X, y)
    for leaf, count in Counter(model.apply(X)).items():
        (steps,) = model.steps(X, y, node=leaf).nodes
        assert (steps.index, steps.rows.weight) == (leaf, count)


def test_a_deep_tree():
    x = np.arange(1200.0)[:, None]
    y = np.arange(1200) % 2
    model = TreeClassifier(algorithm="cart", prune=None).fit(x, y)
    (steps,) = model.steps(x, y, node=len(model.tree_.model.nodes) - 1).nodes
    assert len(steps.path) == model.get_depth() > 1000


def test_other_rows_are_refused():
    X, y = melons()
    model = TreeClassifier(algorithm="id3").fit(X, y)
    untested_cell = X.with_columns(X["敲声"].clone().scatter(0, "沉闷"))
    for rows in [(X[1:], y[1:]), (untested_cell, y), (X, y.reverse()), (X, y, [2] * 17)]:
        with pytest.raises(DataError, match="not the rows"):
            model.steps(*rows)


def test_one_changed_label_in_a_large_table_is_noticed():
    X, y = dataset("adult")
    model = TreeClassifier(algorithm="cart", max_depth=1, prune=None).fit(X, y)
    other = next(label for label in model.classes_ if label != y[1])
    with pytest.raises(DataError, match="not the rows"):
        model.steps(X, y.clone().scatter(1, str(other)))


def test_the_same_rows_in_another_shape_are_accepted():
    X, y = melons()
    model = TreeClassifier(algorithm="id3").fit(X, y)
    expected = str(model.steps(X, y))
    assert str(model.steps(X[:, ::-1].with_row_index(), y.to_list())) == expected
    assert str(model.set_params(algorithm="cart").steps(X.rows(), y)) == expected


def test_an_unpickled_model_is_fitted_again():
    X, y = melons()
    model = TreeClassifier(algorithm="c45").fit(X, y)
    pickled = pickle.dumps(model)
    assert b"gaintree.learn" not in pickled
    assert str(pickle.loads(pickled).steps(X, y)) == str(model.steps(X, y))
    with pytest.raises(DataError, match="another tree"):
        pickle.loads(pickled).steps(X[2:], y[2:])


@pytest.mark.parametrize(
    "options", [{"node": 13}, {"node": -1}, {"node": "1"}, {"max_depth": -1}, {"lang": "fr"}]
)
def test_bad_options(options):
    X, y = melons()
    with pytest.raises(ParameterError):
        TreeClassifier(algorithm="id3").fit(X, y).steps(X, y, **options)


def test_a_step_holds_no_room_for_a_tree_in_each_column():
    X, y = np.random.default_rng(0).random((2000, 40)), np.arange(2000) % 100
    model = TreeClassifier(algorithm="cart", max_depth=1, prune=None).fit(X, y)
    model.steps(X, y, max_depth=0)  # loads what it needs
    tracemalloc.start()
    model.steps(X, y, max_depth=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * X.nbytes
