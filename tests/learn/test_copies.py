"""A row's copies and its weight are not evidence, except in a frequency table."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gaintree
from gaintree import TreeClassifier, TreeRegressor
from gaintree.data.encode import training_table
from gaintree.learn import copies
from gaintree.learn.fitting import prepare_rows
from gaintree.learn.settings import Settings
from tests.support import shared


def noisy_step(seed, n_rows=600):
    random = np.random.default_rng(seed)
    X = random.random((n_rows, 3))
    return X, (X[:, 0] > 0.5) ^ (random.random(n_rows) < 0.2), random


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from(["auto", "cart"]), st.booleans())
def test_every_row_three_times_gives_the_same_tree(seed, algorithm, regression):
    X, y, random = noisy_step(seed)
    y = y + X[:, 1] if regression else y
    model = (TreeRegressor if regression else TreeClassifier)(algorithm=algorithm)
    thrice = random.permutation(np.repeat(np.arange(len(y)), 3))
    assert model.fit(X, y).predict(X) == pytest.approx(model.fit(X[thrice], y[thrice]).predict(X))


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_survey_weights_and_oversampling_leave_pruning_on(algorithm):
    X, y, random = noisy_step(0, 2000)
    model, oversampled = TreeClassifier(algorithm=algorithm), random.integers(2000, size=10_000)
    assert model.fit(X, y).get_n_leaves() == 2
    assert model.fit(X[oversampled], y[oversampled]).get_n_leaves() <= 4
    weights = random.integers(200, 2000, size=2000)
    assert model.fit(X, y, weights).get_n_leaves() <= 4
    assert model.tree_.root.rows == weights.sum()


def test_the_survey_file():
    path = shared("faults", "survey_weights.csv")
    plain, weighted = gaintree.fit(path, ignore="w"), gaintree.fit(path, weight="w")
    assert weighted.tree.n_leaves <= 2 * plain.tree.n_leaves


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_a_frequency_table_is_learned_as_its_cases(algorithm):
    X, y, counts = [["a"], ["a"], ["b"], ["b"]], [0, 1, 0, 1], [500, 300, 200, 400]
    model = TreeClassifier(algorithm=algorithm).fit(X, y, counts)
    assert model.predict_proba([["a"], ["b"]])[:, 1] == pytest.approx([3 / 8, 2 / 3], abs=0.01)


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_sparse_flags_repeat_by_nature(algorithm):
    random = np.random.default_rng(0)
    X = random.random((60_000, 16)) < 0.06
    y = random.random(len(X)) < 1 / (1 + np.exp(4.5 - X[:, :6].sum(axis=1)))
    model = TreeClassifier(algorithm=algorithm).fit(X, y)
    assert model.get_n_leaves() > 3
    assert model.feature_importances_[:6].sum() > 0.9


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
@pytest.mark.parametrize("weighing", [lambda w: w, np.round, lambda w: 0 * w + 3])
def test_a_survey_with_few_inputs_is_still_pruned(algorithm, weighing):
    random = np.random.default_rng(0)
    X = random.integers(4, size=(4000, 5))
    y = random.random(4000) < 0.2 + 0.2 * (X[:, 0] > 1)
    weights = weighing(random.lognormal(6, 0.5, 4000))
    assert 2 <= TreeClassifier(algorithm=algorithm).fit(X, y, weights).get_n_leaves() <= 10
    table = {**{f"x{at}": X[:, at] for at in range(5)}, "w": weights, "y": random.permutation(y)}
    fit = gaintree.fit(table, weight="w", algorithm="cart", prune=None)
    assert fit.evaluate(3).to_dict()["auc"] < 0.55


def test_evaluation_does_not_test_a_tree_on_copies_of_its_rows():
    X, y, random = noisy_step(1, 300)
    table = {"x": np.repeat(X[:, 1], 3), "y": np.repeat(random.permutation(y), 3)}
    fit = gaintree.fit(table, algorithm="cart", prune=None)
    assert fit.evaluate().to_dict()["accuracy"] < 0.6


def test_a_large_tables_copies_are_counted_from_a_sample(monkeypatch):
    monkeypatch.setattr(copies, "MOST_DISTINCT_ROWS", 1000)
    X, y, random = noisy_step(2, 5000)
    listed = np.repeat(np.arange(5000), random.integers(1, 6, size=5000))
    rows, _ = prepare_rows(training_table(X[listed], y[listed], regression=False), Settings())
    row_weight, distinct = copies.count_observations(rows)
    assert distinct is None
    assert row_weight == pytest.approx(3, abs=0.15)


def test_one_row_with_a_great_many_copies_does_not_hide_the_others():
    X, y, _ = noisy_step(3)
    X[0], y[0] = 0, False
    model = TreeClassifier().fit(X, y, np.r_[1e4, np.ones(599)])
    assert model.predict([[0.2, 0.5, 0.5], [0.8, 0.5, 0.5]]).tolist() == [False, True]
