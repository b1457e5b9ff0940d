"""Cross-validation and scores, against scikit-learn's."""

import functools
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import gaintree
from gaintree import TreeClassifier, TreeRegressor
from gaintree.data.encode import training_table
from gaintree.learn.fitting import fit_table
from gaintree.learn.holdouts import deal, later_rows, lots_of_groups, lots_of_rows
from gaintree.learn.settings import Settings
from gaintree.workflow.validation import shuffled, validated

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")


def mixed(n=150):
    """Blanks, rare levels, and a column that ID3 takes for a category only in some folds."""
    random = np.random.default_rng(1)
    x, few = random.normal(size=n), random.integers(4, size=n).astype(float)
    word = [f"w{each}" for each in random.zipf(1.6, n) % 40]
    signal = x + few + random.normal(size=n)
    x[::9], few[::11], few[1] = np.nan, np.nan, 0.5
    return pl.DataFrame({"x": x, "few": few, "word": word}), signal, random.uniform(1, 3, n)


def evaluation(table, n_folds=5, **settings):
    settings = Settings(**settings)
    return validated(shuffled(table, settings, n_folds), settings, fit_table(table, settings).model)


def validate(table, **settings):
    return evaluation(table, **settings).scores


def answered_apart(learner, X, y, weights, table):
    """Each fold's answers from an estimator that is given only the other rows."""
    answers = np.empty_like(y)
    for held in deal(lots_of_rows(table), 5, 0):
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
    folds = np.array(list(deal(lots_of_rows(table), n_folds, seed)))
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


def peer_figures(is_event, chances, weights):
    given = (is_event, chances)
    mistaken, found, _ = metrics.roc_curve(*given, sample_weight=weights)
    return {
        "auc": metrics.roc_auc_score(*given, sample_weight=weights),
        "ks": (found - mistaken).max(),
        "average_precision": metrics.average_precision_score(*given, sample_weight=weights),
        "log_loss": metrics.log_loss(*given, sample_weight=weights),
        "brier": metrics.brier_score_loss(*given, sample_weight=weights),
    }


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
def test_each_fold_is_ranked_by_its_own_tree(algorithm):
    X, signal, weights = mixed()
    y = (signal > 0.5).astype(int)
    table = training_table(X, y, regression=False, sample_weight=weights)
    peers, sizes = [], []
    for held in deal(lots_of_rows(table), 5, 0):
        rest = held == 0
        tree = TreeClassifier(algorithm=algorithm).fit(X.filter(rest), y[rest], weights[rest])
        chances = tree.predict_proba(X.filter(~rest))[:, 0]
        peers.append(peer_figures(y[~rest] == 0, chances, weights[~rest]))
        sizes.append(held.sum())
    found = evaluation(table, algorithm=algorithm).to_dict()
    assert found["event"] == 0
    for name in peers[0]:
        by_fold = [each[name] for each in peers]
        mean = np.average(by_fold, weights=sizes if name in {"log_loss", "brier"} else None)
        assert found[name] == pytest.approx(mean)
        assert [each[name] for each in found["by_fold"]] == pytest.approx(by_fold)
        assert found["spread"][name] == pytest.approx(np.std(by_fold, ddof=1))


def test_a_bare_root_ranks_no_better_and_no_worse_than_chance():
    y = np.arange(103) < 13
    found = evaluation(training_table(np.zeros((103, 1)), y, regression=False)).to_dict()
    assert (found["auc"], found["ks"], found["spread"]["auc"]) == (0.5, 0, 0)
    assert found["average_precision"] == found["baseline_average_precision"]
    assert [band["lift"] for band in found["gains"]] == pytest.approx([1] * 10)


SCORED = st.tuples(st.integers(0, 3), st.booleans(), st.integers(0, 5))


@given(st.lists(SCORED, max_size=30))
def test_a_saved_trees_figures_equal_scikit_learns_with_weights_and_ties(rows):
    x, y, weights = map(np.array, zip((0, True, 1), (2, False, 2), *rows, strict=True))
    found = gaintree.evaluate(ranker(), {"x": x, "y": y, "w": weights}, weight="w").to_dict()
    chances = ranker().predict_proba({"x": x})[:, 1]
    peers = peer_figures(y, chances, weights)
    assert {name: found[name] for name in peers} == pytest.approx(peers)
    # Ten copies of each case, and each with its leaf's share of the events.
    ties = [chances == each for each in chances]
    shared = np.array([weights[tie] @ y[tie] / max(weights[tie].sum(), 1) for tie in ties])
    order = np.argsort(-chances)
    bands = np.repeat(shared[order], 10 * weights[order]).reshape(10, -1).sum(axis=1) / 10
    assert [band["events"] for band in found["gains"]] == pytest.approx(bands, abs=1e-9)
    assert [it["captured"] for it in found["gains"]] == pytest.approx(bands.cumsum() / bands.sum())


@functools.cache
def ranker():
    """Its leaves give the event 0, 1/2, 1 and again 1/2."""
    table = {"x": [0, 0, 1, 1, 2, 2, 3, 3], "y": [each == "1" for each in "00011101"]}
    return gaintree.fit(table, algorithm="cart", prune=None).tree


def test_many_classes_have_balanced_accuracy_and_log_loss(monkeypatch):
    monkeypatch.setattr("gaintree.learn.evaluation._MOST_PROBABILITIES", 100)
    X, signal, weights = mixed()
    table = X.with_columns(w=weights, y=np.digitize(signal, [0.5, 2.5]))
    tree, test = gaintree.fit(table[:90], algorithm="c45", weight="w").tree, table[90:]
    y, by_weight = test["y"], {"sample_weight": test["w"]}
    found, chances = gaintree.evaluate(tree, test, weight="w").to_dict(), tree.predict_proba(test)
    balanced = metrics.balanced_accuracy_score(y, tree.predict(test), **by_weight)
    assert found["balanced_accuracy"] == pytest.approx(balanced)
    assert found["log_loss"] == pytest.approx(metrics.log_loss(y, chances, **by_weight))
    assert not {"event", "auc", "brier", "gains", "cost"} & set(found)
    named = gaintree.evaluate(tree, test, weight="w", event=2).to_dict()
    assert named["auc"] == pytest.approx(metrics.roc_auc_score(y == 2, chances[:, 2], **by_weight))


def test_the_mean_cost_stands_beside_the_cheapest_constant_answers():
    train = {"x": [0] * 20 + [1] * 4, "y": ["good"] * 23 + ["bad"]}
    tree = gaintree.fit(train, algorithm="cart", prune=None, costs={"bad": 5}).tree
    test = {"x": [0, 0, 0, 1, 1, 1], "y": ["bad", "good", "new", "bad", "good", "good"]}
    found = gaintree.evaluate(tree, test).to_dict()
    assert found["cost"] == pytest.approx((5 + 0 + 1 + 0 + 1 + 1) / 6)
    assert (found["baseline_cost"], found["baseline_cost_class"]) == (pytest.approx(4 / 6), "bad")


def test_the_deviance_of_rates_equals_scikit_learns():
    random = np.random.default_rng(0)
    x, years = random.integers(3, size=600), random.integers(1, 4, 600)
    table = pl.DataFrame({"x": x, "years": years, "n": random.poisson(years * (1 + x) / 5)})
    fit, test = gaintree.fit(table[:400], exposure="years"), table[400:]
    given, by_weight = (test["n"] / test["years"], fit.tree.predict(test)), test["years"]
    found = gaintree.evaluate(fit, test).to_dict()
    deviance = metrics.mean_poisson_deviance(*given, sample_weight=by_weight)
    explained = metrics.d2_tweedie_score(*given, sample_weight=by_weight, power=1)
    assert (found["deviance"], found["deviance_explained"]) == pytest.approx((deviance, explained))
    assert (found["rows"], found["exposure"]) == (200, by_weight.sum())
    folded = fit.evaluate(3).to_dict()
    assert folded["rows"] == 400
    assert 0 < folded["deviance_explained"] < 0.2


def test_an_event_at_a_rate_of_zero_leaves_the_deviance_blank():
    tree = gaintree.fit({"x": [0, 1], "n": [0, 2]}, algorithm="cart", criterion="poisson").tree
    nodes = replace(tree.model.nodes, value=tree.model.nodes.value * 0)
    found = gaintree.evaluate(gaintree.Tree(replace(tree.model, nodes=nodes)), {"x": [0], "n": [1]})
    assert (found.to_dict()["deviance"], found.to_dict()["deviance_explained"]) == (None, None)
    assert "deviance is infinite" in found.notices[-1]


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), min_size=2), st.integers(2, 6))
def test_a_group_lies_in_one_fold_and_those_with_the_rarer_class_are_shared(rows, n_folds):
    groups, y = map(np.array, zip(*rows, strict=True))
    table = training_table(np.zeros((len(y), 1)), y, regression=False)
    folds = np.array(list(deal(lots_of_groups(table, groups), n_folds, 0))) > 0
    assert (folds.sum(axis=0) == 1).all()
    assert sum(len(set(groups[fold])) for fold in folds) == len(set(groups))
    if 2 * y.sum() < len(y):
        assert np.ptp([len(set(groups[fold & y])) for fold in folds]) <= 1


@given(st.lists(st.integers(0, 9), min_size=2).filter(np.ptp), st.integers(2, 6))
def test_the_later_rows_start_at_the_best_change_of_time(times, n_parts):
    times = np.array(times)
    is_later = (
        later_rows(training_table(times[:, None], times, regression=True), times, n_parts) > 0
    )
    assert times[is_later].min() > times[~is_later].max()
    best = min(abs((times > each).mean() - 1 / n_parts) for each in np.unique(times)[:-1])
    assert abs(is_later.mean() - 1 / n_parts) == pytest.approx(best)
