"""The estimators keep scikit-learn's contract, and get the known pitfalls right."""

import inspect
import pickle
from dataclasses import asdict

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor, BaggingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

import gaintree
from gaintree import ParameterError, TreeClassifier, TreeRegressor, UnseenValueWarning
from gaintree.learn.settings import Settings
from tests.support import EXAMPLES

ESTIMATORS = [
    *(TreeClassifier(algorithm=algorithm) for algorithm in ("auto", "id3", "c45", "cart")),
    *(TreeRegressor(algorithm=algorithm) for algorithm in ("auto", "id3", "cart")),
]


def unpruned(**parameters):
    return TreeClassifier(algorithm="cart", prune=None, **parameters)


def column(*cells):
    return [[cell] for cell in cells]


@pytest.fixture
def diagonal():
    X = np.random.default_rng(0).random((300, 2))
    return X, X.sum(axis=1) > 1


@pytest.mark.filterwarnings("ignore::gaintree.UnseenValueWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_scikit_learn_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 50
    failed = {
        each["check_name"]: each["exception"] for each in results if each["status"] == "failed"
    }
    assert not failed


def test_defaults_are_the_learners():
    defaults = asdict(Settings()) | {"categorical_features": None, "verbose": False}
    del defaults["numeric"], defaults["validation"]  # the rows to prune on go to `fit`
    assert TreeClassifier().get_params() == defaults
    assert (
        TreeRegressor().get_params() | dict.fromkeys(["class_weight", "event", "costs"]) == defaults
    )
    assert all(f"{name}:" in inspect.getdoc(TreeClassifier) for name in defaults)


def test_in_a_grid_search_over_text_columns():
    lenses = pl.read_csv(EXAMPLES / "lenses.csv").to_pandas()
    X, y = lenses.iloc[:, :-1], lenses.iloc[:, -1]
    search = GridSearchCV(TreeClassifier(algorithm="id3"), {"max_depth": [1, 3]}, cv=3, n_jobs=2)
    assert search.fit(X, y).best_estimator_.get_depth() == search.best_params_["max_depth"]
    assert search.feature_names_in_.tolist() == list(X)
    assert make_pipeline(OneHotEncoder(), unpruned()).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("ensemble", [BaggingClassifier, AdaBoostClassifier])
def test_an_ensemble_beats_its_member(diagonal, ensemble):
    member = unpruned(max_depth=2)
    together = ensemble(member, n_estimators=20, random_state=0).fit(*diagonal)
    assert together.score(*diagonal) > member.fit(*diagonal).score(*diagonal)


def test_boosted_regression(diagonal):
    X, _ = diagonal
    member = TreeRegressor(algorithm="cart", prune=None, max_depth=3)
    boosted = AdaBoostRegressor(member, n_estimators=20, random_state=0).fit(X, X.sum(axis=1))
    assert boosted.score(X, X.sum(axis=1)) > 0.9


def test_fitted_attributes(diagonal):
    model = unpruned(max_depth=2)
    with pytest.raises(NotFittedError):
        model.get_depth()
    model.fit(*diagonal, feature_names=["a", "b"])
    assert (model.get_depth(), model.get_n_leaves(), model.n_features_in_) == (2, 4, 2)
    assert model.feature_names_in_.tolist() == list(model.tree_.importances) == ["a", "b"]
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert not hasattr(model.fit(*diagonal), "feature_names_in_")


def test_a_pickle_carries_the_model_file(diagonal, tmp_path):
    model = unpruned().fit(*diagonal)
    model.tree_.save(tmp_path / "tree.json")
    assert (tmp_path / "tree.json").read_bytes() in pickle.dumps(model)
    assert pickle.loads(pickle.dumps(model)).score(*diagonal) == 1


def test_inputs_are_never_modified():
    X = pd.DataFrame({"n": [2.0, np.nan, 1.0, 4.0], "c": pd.Categorical([*"baab"], [*"bza"])})
    y, weights = np.array([3.0, 1.0, 2.0, 0.0]), np.array([0.1, 0.2, 0.0, 0.3])
    before = pickle.dumps((X.to_dict(), X["c"].cat.codes.tolist(), y, weights))
    for model in (TreeRegressor(), TreeClassifier(algorithm="c45", class_weight="balanced")):
        model.fit(X, y, weights).predict(X)
    assert pickle.dumps((X.to_dict(), X["c"].cat.codes.tolist(), y, weights)) == before


def test_regression_has_no_probabilities():
    with pytest.raises(ParameterError, match="no probabilities"):
        TreeRegressor().fit(column(0, 1), [0.5, 1]).tree_.predict_proba(column(0))


def test_the_threshold_and_its_neighbours():
    model = unpruned().fit(column(0.1, 0.7), ["left", "right"])
    cut = model.tree_.root.branches[0].condition.threshold
    rows = column(np.nextafter(cut, 0), cut, np.nextafter(cut, 1))
    assert model.predict(rows).tolist() == ["left", "left", "right"]
    assert [model.tree_.predict_one(row) for row in rows] == ["left", "left", "right"]


def test_single_precision_columns():
    X = np.float32(column(0.1, 0.2, 0.3))
    model = unpruned().fit(X, [0, 1, 2])
    assert model.predict(X).tolist() == model.predict(X.astype(float)).tolist() == [0, 1, 2]


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_fog(algorithm):
    X = pd.DataFrame({"sky": ["sunny"] * 6 + ["rain"] * 4})
    model = TreeClassifier(algorithm=algorithm, prune=None).fit(X, ["go"] * 6 + ["stay"] * 4)
    with pytest.warns(UnseenValueWarning) as caught:
        answers = model.predict([{"sky": "fog"}]), model.predict_proba([{"sky": "fog"}])
    warning = "Never seen in training: 'fog' in column 'sky'."
    assert [str(each.message) for each in caught] == [warning] * 2
    assert answers[0].tolist() == ["go"]
    # With a branch per level, the root answers. Otherwise the row joins the heavier side.
    expected = {"id3": [0.6, 0.4], "c45": [0.6, 0.4], "cart": [1, 0]}[algorithm]
    assert answers[1][0] == pytest.approx(expected)


def test_probabilities_follow_the_sorted_classes():
    X, y = column(*range(1, 13)), ["fox"] * 4 + ["cat"] * 4 + ["dog"] * 4
    model = TreeClassifier(algorithm="c45").fit(X, y)
    assert model.classes_.tolist() == ["cat", "dog", "fox"]
    assert model.predict_proba(X).shape == (12, 3)
    assert model.classes_[model.predict_proba(X).argmax(axis=1)].tolist() == y
    assert model.predict(X).tolist() == y


@pytest.mark.parametrize(
    "y", [np.int64([5, -2]), np.bool_([1, 0]), np.str_("b a").split(), [2.0, 1.0]]
)
@pytest.mark.parametrize("names", [np.array(["x"]), pd.Index(["x"])])
def test_labels_keep_their_type(tmp_path, y, names):
    unpruned().fit(column(0, 1), y, feature_names=names).tree_.save(tmp_path / "tree.json")
    tree, expected = gaintree.load(tmp_path / "tree.json"), repr(np.asarray(y).tolist())
    assert repr(tree.predict({"x": [0, 1]}).tolist()) == expected
    assert repr([tree.predict_one({"x": x}) for x in (0, 1)]) == expected


@pytest.mark.parametrize("classes", ["AAABB", "AABBB"])
def test_a_blank_takes_the_side_it_learned(classes):
    model = unpruned().fit(column(1, 2, np.nan, 8, 9), list(classes))
    assert model.predict(column(None))[0] == model.tree_.predict_one({}) == classes[2]


def test_words_for_nothing_are_levels():
    X = pl.DataFrame({"word": ["none", "None", "NA", None]})
    assert unpruned().fit(X, [0, 1, 2, 3]).predict(X).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("weight", [1e308, 1e-320])
def test_weights_whose_sums_would_overflow_are_refused(weight):
    with pytest.raises(ValueError, match="largest weight"):
        TreeClassifier().fit([[0], [1]], ["a", "b"], sample_weight=[weight] * 2)
