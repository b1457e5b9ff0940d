"""Pruning, weights and settings."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeRegressor

from gaintree import TreeClassifier, TreeRegressor
from gaintree.data.encode import training_table
from gaintree.errors import ParameterError
from gaintree.learn.criteria import weighted_impurities
from gaintree.learn.fitting import fit_table, prepare_rows
from gaintree.learn.folds import Fold
from gaintree.learn.settings import Settings
from gaintree.learn.stages import leaf_limit, subtrees
from gaintree.threads import Threads
from gaintree.tree.views import depth_first
from tests.learn.brute_force import random_table
from tests.learn.test_exactness import assert_same_tree

ALGORITHMS = ["id3", "c45", "cart", "auto"]
PRUNERS = ["pessimistic", "cost_complexity", "reduced_error"]


def paths(tree):
    found, path = set(), []
    for branch in depth_first(tree.model):
        path[branch.node.depth - 1 :] = [(branch.condition.column.name, branch.condition.text())]
        found.add(tuple(path))
    return found


def every_subtree(draft, costs, node=0):
    """The (leaves, cost) of each way to prune below a node."""
    first, count = draft.nodes["first_child"][node], draft.nodes["n_children"][node]
    below = [every_subtree(draft, costs, child) for child in range(first, first + count)]
    joined = [np.sum(parts, axis=0) for parts in itertools.product(*below)] if count else []
    return [np.array([1, costs[node]]), *joined]


@hypothesis_settings(max_examples=15)
@given(seed=st.integers(0, 10**6), alpha=st.floats(0.01, 8), size=st.integers(2, 9))
def test_the_cheapest_subtrees_equal_brute_force(seed, alpha, size):
    X, y, _ = random_table(seed, 200, 3, blanks=True, weighted=False)
    sample, _ = prepare_rows(
        training_table(X, y, regression=False), Settings(algorithm="cart", max_depth=4)
    )
    draft = sample.grow(sample.prepared.config, Threads(1), None, None)
    # Noise makes some splits cost more than they save, as estimated risks can.
    costs = weighted_impurities(sample.prepared.config, draft.tallies) + np.random.default_rng(
        seed
    ).random(len(draft.nodes))
    leaves, totals = np.array(every_subtree(draft, costs)).T
    draft.nodes["origin"] = np.arange(len(costs))

    def measure(keeps):
        nodes = draft.pruned(keeps).nodes
        ends = nodes["origin"][nodes["n_children"] == 0]
        return len(ends), costs[ends].sum()

    count, total = measure(subtrees.weakest_links(draft, costs) > alpha)
    assert total + alpha * count == pytest.approx((totals + alpha * leaves).min())
    count, total = measure(leaf_limit.best_of_size(draft, costs, size))
    assert count <= size
    assert total == pytest.approx(totals[leaves <= size].min())


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
@pytest.mark.parametrize("prune", ["pessimistic", "cost_complexity"])
def test_a_pruned_tree_is_a_smaller_part_of_the_whole(algorithm, prune):
    X, amounts, _ = random_table(0, 1500, 0, blanks=False, weighted=False)
    y = amounts > 0
    whole, pruned = (
        TreeClassifier(algorithm=algorithm, prune=p).fit(X, y).tree_ for p in (None, prune)
    )
    assert set() < paths(pruned) < paths(whole)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("prune", PRUNERS)
def test_pruning_helps_on_new_rows(algorithm, prune):
    random = np.random.default_rng(0)
    X = random.random((3000, 4))
    truth = (X[:, 0] > 0.4) & (X[:, 1] > 0.3)
    model = TreeClassifier(algorithm=algorithm, prune=prune, confidence=0.01)
    model.fit(X[:2000], (truth ^ (random.random(3000) < 0.1))[:2000])
    assert model.score(X[2000:], truth[2000:]) > 0.97


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("prune", [None, *PRUNERS])
def test_a_weight_equals_copies_in_any_order(algorithm, prune):
    X, y, _ = random_table(5, 300, 3, blanks=True, weighted=False)
    random = np.random.default_rng(0)
    weights = random.integers(4, size=300)
    copies = random.permutation(np.repeat(np.arange(300), weights))
    model = TreeClassifier(algorithm=algorithm, prune=prune)
    assert_same_tree(model.fit(X, y, weights).tree_, model.fit(X[copies], y[copies]).tree_)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_small_weights_give_the_same_tree_with_their_true_totals(algorithm):
    X, y, _ = random_table(6, 256, 2, blanks=True, weighted=False)
    model, weights = TreeClassifier(algorithm=algorithm), np.full(256, 1 / 256)
    whole, small = model.fit(X, y).tree_, model.fit(X, y, weights).tree_
    assert small.to_dict() == whole.to_dict()
    assert small.model.nodes.value == pytest.approx(whole.model.nodes.value)
    assert small.model.nodes.counts == pytest.approx(whole.model.nodes.counts / 256)
    assert model.steps(X, y, weights).nodes[0].rows.weight == pytest.approx(1)


def test_exposures_keep_their_totals():
    random = np.random.default_rng(0)
    x, exposure = random.random(200), random.random(200)
    tree = TreeRegressor(max_depth=1).fit(x[:, None], (x > 0.5) * 2.0, exposure).tree_
    totals = [exposure[x <= 0.5].sum(), exposure[x > 0.5].sum()]
    assert [branch.node.rows for branch in tree.root.branches] == pytest.approx(totals)


def test_the_paths_alphas_are_the_critical_values():
    random = np.random.default_rng(0)
    X, y = random.random((60, 3)).astype(np.float32), random.random(60)
    path = TreeRegressor(algorithm="cart").fit(X, y).pruning_path_
    theirs = DecisionTreeRegressor().cost_complexity_pruning_path(X, y).ccp_alphas
    assert path.alphas == pytest.approx(theirs)
    for alpha, leaves in zip(path.alphas, path.leaves, strict=True):
        assert TreeRegressor(algorithm="cart", ccp_alpha=alpha).fit(X, y).get_n_leaves() == leaves


def test_folds_share_out_each_rows_weight():
    X, y, weights = random_table(7, 400, 2, blanks=True, weighted=True)
    sample, _ = prepare_rows(
        training_table(X, y, regression=False, sample_weight=weights), Settings()
    )
    kept = [sample.outside(Fold(number, 5)) for number in range(5)]
    np.testing.assert_allclose(sum(np.bincount(*rows, 400) for rows in kept), 4 * weights)
    assert np.ptp([rows.weights.sum() for rows in kept]) < 0.1 * weights.sum()


def test_rows_whose_cells_are_swapped_are_not_dealt_as_one():
    table = training_table([[1.0], [2.0]], [2.0, 1.0], regression=True)
    assert len(set(prepare_rows(table, Settings())[0].hashes)) == 2


def test_class_weights_move_the_answer_but_not_the_counts():
    tree = TreeClassifier(class_weight={"b": 10}).fit([[0]] * 4, list("aaab")).tree_
    assert (tree.root.prediction, tree.root.counts) == ("b", {"a": 3, "b": 1})


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("limit", [2, 5, 9])
def test_the_limit_on_leaves_holds(algorithm, limit):
    X, y, _ = random_table(8, 2000, 2, blanks=True, weighted=False)
    model = TreeClassifier(algorithm=algorithm, prune=None, max_leaf_nodes=limit)
    assert (
        2
        <= model.fit(
            X, (X["noise"] > 0).to_numpy() | (y > 0) & (X["skewed"] > 1).to_numpy()
        ).get_n_leaves()
        <= limit
    )


def test_drawn_columns_follow_the_seed():
    X, y, _ = random_table(9, 500, 2, blanks=False, weighted=False)
    one, same, other = (
        TreeClassifier(algorithm="cart", prune=None, max_features=1, random_state=seed).fit(X, y)
        for seed in (0, 0, 1)
    )
    assert paths(one.tree_) == paths(same.tree_) != paths(other.tree_)
    assert one.score(X, y) == 1


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_progress_rises_to_the_end(algorithm):
    X, y, _ = random_table(10, 80_000, 2, blanks=False, weighted=False)
    told = []
    fit_table(training_table(X, y, regression=False), Settings(algorithm=algorithm), told.append)
    assert len(told) > 2
    assert (np.diff([0, *told]) > 0).all()
    assert told[-1] == 1


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "c50"},
        {"algorithm": "c45"},
        {"criterion": "gini"},
        {"prune": "pessimistic"},
        {"prune": "yes"},
        {"max_depth": 0},
        {"max_leaf_nodes": 1},
        {"min_samples_split": 1},
        {"min_samples_leaf": 1.5},
        {"min_impurity_decrease": np.nan},
        {"max_features": "half"},
        {"ccp_alpha": 0.1, "prune": None},
        {"confidence": 0.9},
        {"n_jobs": 0},
        {"random_state": "a"},
    ],
    ids=str,
)
def test_an_impossible_parameter_is_named(options):
    with pytest.raises(ParameterError, match=f"(?i){next(iter(options))}|pessimistic"):
        TreeRegressor(**options).fit([[0], [1]], [0.0, 1.0])
