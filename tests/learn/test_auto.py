"""The default tree is small, accurate and honest about chance."""

import json

import numpy as np
import polars as pl
import pytest

from gaintree import TreeClassifier, TreeRegressor
from tests.support import CLASSIFICATION_SETS, REGRESSION_SETS, dataset, shared


def test_flipped_labels_leave_one_cut():
    x = np.arange(1000)
    tree = TreeClassifier().fit(x[:, None], (x >= 500) ^ (x % 20 == 10)).tree_
    assert tree.n_leaves == 2
    assert tree.root.branches[0].condition.threshold == 499


def test_a_split_that_only_moves_probabilities_is_kept():
    model = TreeClassifier().fit([[0]] * 100 + [[1]] * 100, [0] * 170 + [1] * 30)
    low, high = model.predict_proba([[0], [1]])[:, 1]
    assert 0 < low < 0.02
    assert high == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_is_found(seed):
    random = np.random.default_rng(seed)
    X = random.standard_normal((5000, 8))
    model = TreeClassifier().fit(X, random.random(5000) < np.where(X[:, 3] > 1.1, 0.085, 0.01))
    assert 2 <= model.get_n_leaves() <= 4
    assert model.tree_.root.column.name == "x3"


@pytest.mark.parametrize("kind", [TreeClassifier, TreeRegressor])
@pytest.mark.parametrize("n_rows", [300, 3000])
def test_noise_gives_one_leaf(kind, n_rows):
    for seed in range(10):
        random = np.random.default_rng(seed)
        X, y = random.standard_normal((n_rows, 8)), random.standard_normal(n_rows)
        assert kind().fit(X, y > 0 if kind is TreeClassifier else y).get_n_leaves() == 1


def test_noise_in_many_classes_gives_one_leaf():
    random = np.random.default_rng(0)
    X, y = random.integers(8, size=(5000, 6)).astype(str), random.integers(26, size=5000)
    assert TreeClassifier().fit(X, y).get_n_leaves() == 1


@pytest.mark.parametrize("kind", [TreeClassifier, TreeRegressor])
def test_many_levels_of_noise_lose_to_a_weak_signal(kind):
    random = np.random.default_rng(0)
    X = pl.DataFrame(
        {"noise": random.integers(1000, size=5000).astype(str), "weak": random.random(5000)}
    )
    y = 0.3 * (X["weak"].to_numpy() > 0.5) + random.standard_normal(5000)
    tree = kind().fit(X, y > 0 if kind is TreeClassifier else y).tree_
    assert tree.importances == {"noise": 0, "weak": 1}


def test_an_unpruned_tree_passes_over_a_split_that_gains_nothing():
    table = pl.read_csv(shared("business", "lending.csv")).drop("int_rate")
    X, y = table.drop("Class"), table["Class"]
    model = TreeClassifier(max_depth=4, prune=None).fit(X, y)
    nodes = model.tree_.model.nodes
    rates = (nodes.counts[:, 0] / nodes.counts.sum(axis=1)).round(3)
    first = nodes.first_child[nodes.n_children > 0]
    assert (rates[first] != rates[first + 1]).all()
    assert "next to no gain" in str(model.steps(X, y, node=6))


def test_a_split_that_gains_nothing_is_made_only_for_those_below_it():
    X, y = np.indices((2, 2)).reshape(2, -1).T, [0, 1, 1, 0]
    assert TreeClassifier(prune=None).fit(X, y).score(X, y) == 1
    stump = TreeClassifier(prune=None, max_depth=1).fit(X, y)
    assert stump.get_n_leaves() == 1
    assert "gain next to nothing, so it becomes a leaf" in str(stump.steps(X, y))


def test_shrinking_keeps_each_class_and_claims_no_certainty():
    model = TreeClassifier(prune=None).fit(*dataset("glass")).tree_.model
    assert (model.node_class == model.nodes.counts.argmax(axis=1)).all()
    assert model.nodes.value.max() < 1
    np.testing.assert_allclose(model.nodes.value.sum(axis=1), 1)


def test_steps_without_noise_are_not_shrunk():
    x = np.arange(40.0)[:, None]
    assert set(TreeRegressor().fit(x, 1 + 4.0 * (x[:, 0] > 19)).predict(x)) == {1, 5}


def test_validation_chooses_the_criterion_for_many_classes():
    X, y = dataset("glass")
    model = TreeClassifier().fit(X, y)
    assert model.tree_.model.criterion == "gini"
    assert str(model.tree_) == str(TreeClassifier(criterion="gini").fit(X, y).tree_)
    assert "Gini" in str(model.steps(X, y))


def test_the_path_marks_the_tree_that_was_kept():
    model = TreeClassifier().fit(*dataset("heart-c"))
    path = model.pruning_path_
    assert path.leaves[path.chosen] == model.get_n_leaves()
    assert path.leaves[-1] == 1
    assert (np.diff(path.leaves) < 0).all()
    assert path.errors[path.chosen] < path.errors[-1]


def cross_validated(kind, name):
    X, y = dataset(name)
    folds, y = np.random.RandomState(0).permutation(len(y)) % 10, y.to_numpy()
    answers, leaves = y.copy(), []
    for fold in range(10):
        model = kind().fit(X.filter(folds != fold), y[folds != fold])
        answers[folds == fold] = model.predict(X.filter(folds == fold))
        leaves.append(model.get_n_leaves())
    is_class = kind is TreeClassifier
    score = (answers == y).mean() if is_class else 1 - ((answers - y) ** 2).mean() / y.var()
    return score, np.log(np.mean(leaves))


def peer(name, tables):
    results = json.loads(shared("reference", "cv.json").read_text())
    figures = [(results[t][name]["score"], np.log(results[t][name]["leaves"])) for t in tables]
    return np.mean(figures, axis=0)


@pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")
def test_classes_match_c50_with_fewer_leaves():
    score, size = np.mean([cross_validated(TreeClassifier, t) for t in CLASSIFICATION_SETS], axis=0)
    peer_score, peer_size = peer("c50", CLASSIFICATION_SETS)
    assert score >= peer_score
    assert np.exp(size - peer_size) <= 0.7


@pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")
def test_regression_beats_rpart_with_fewer_leaves_than_ydf():
    score, size = np.mean([cross_validated(TreeRegressor, t) for t in REGRESSION_SETS], axis=0)
    assert score >= peer("rpart", REGRESSION_SETS)[0] + 0.05
    assert size <= peer("ydf", REGRESSION_SETS)[1]
