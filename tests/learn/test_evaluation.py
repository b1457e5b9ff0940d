"""Cross-validation and scores, against scikit-learn's."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from gaintree import TreeClassifier, TreeRegressor
from gaintree.data.encode import training_table
from gaintree.learn.evaluation import cross_validate, deal
from gaintree.learn.settings import Settings

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")


def mixed(n=150):
    """Blanks, rare levels, and a column that ID3 takes for a category only in some folds."""
    random = np.random.default_rng(1)
    x, few = random.normal(size=n), random.integers(4, size=n).astype(float)
    word = [f"w{each}" for each in random.zipf(1.6, n) % 40]
    signal = x + few + random.normal(size=n)
    x[::9], few[::11], few[1] = np.nan, np.nan, 0.5
    return pl.DataFrame({"x": x, "few": few, "word": word}), signal, random.uniform(1, 3, n)


def validate(table, n_folds=5, **settings):
    settings = Settings(**settings)
    return cross_validate(table, settings, n_folds)[0]


def answered_apart(learner, X, y, weights, table):
    """Each fold's answers from an estimator that is given only the other rows."""
    answers = np.empty_like(y)
    for held in deal(table, 5, 0):
        rest = held == 0
        learner.fit(X.filter(rest), y[rest], sample_weight=weights[rest])
        answers[~rest] = learner.predict(X.filter(~rest))
    return answers


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
def test_class_scores_equal_those_of_trees_that_never_saw_the_fold(algorithm):
    X, signal, weights = mixed()
    y = np.digitize(signal, [0.5, 2.5])
    table = training_table(X, y, regression=False, sample_weight=weights)
    answers = answered_apart(TreeClassifier(algorithm=algorithm), X, y, weights, table)
    scores = validate(table, algorithm=algorithm)
    by_weight = {"y_true": y, "y_pred": answers, "sample_weight": weights}
    assert scores.confusion == pytest.approx(metrics.confusion_matrix(**by_weight))
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(**by_weight))
    assert scores.precision == pytest.approx(metrics.precision_score(**by_weight, average=None))
    assert scores.recall == pytest.approx(metrics.recall_score(**by_weight, average=None))
    assert scores.baseline == pytest.approx(np.bincount(y, weights).max() / weights.sum())


def test_regression_scores_equal_scikit_learns():
    X, y, weights = mixed()
    table = training_table(X, y, regression=True, sample_weight=weights)
    answers = answered_apart(TreeRegressor(), X, y, weights, table)
    scores = validate(table)
    peers = (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
    expected = [peer(y, answers, sample_weight=weights) for peer in peers]
    assert [scores.rmse, scores.mae, scores.r2] == pytest.approx(expected)


@given(st.lists(st.integers(0, 4), min_size=2, max_size=60), st.integers(2, 12), st.integers(0, 9))
def test_folds_part_the_rows_and_share_each_class_evenly(y, n_folds, seed):
    table = training_table(np.zeros((len(y), 1)), y, regression=False)
    folds = np.array(list(deal(table, n_folds, seed)))
    assert len(folds) == min(n_folds, len(y))
    assert (folds.sum(axis=0) == 1).all()
    assert np.ptp(folds.sum(axis=1)) <= 1
    assert (np.ptp([np.bincount(y, each) for each in folds], axis=0) <= 1).all()


def test_a_heavy_row_is_not_tested_on_a_tree_that_remembers_it():
    random = np.random.default_rng(0)
    X, y = random.random((400, 2)), random.integers(2, size=400)
    table = training_table(X, y, regression=False, sample_weight=random.integers(1, 50, 400))
    assert validate(table, algorithm="cart", prune=None).accuracy < 0.6


def test_a_table_of_counts_scores_like_its_cases():
    X, y, counts = [["a"], ["a"], ["b"], ["b"]], ["no", "yes", "no", "yes"], [80, 20, 30, 70]
    found = validate(training_table(X, y, regression=False, sample_weight=counts))
    assert found.confusion.tolist() == [[80, 30], [20, 70]]


def test_a_constant_target_has_no_r2():
    scores = validate(training_table([[1], [2], [3]], [0.1] * 3, regression=True))
    assert scores.r2 is None
    assert scores.rmse == pytest.approx(0)
