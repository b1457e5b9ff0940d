"""The event and the costs of mistakes."""

import json
import pickle

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree import TreeClassifier, TreeRegressor
from gaintree.errors import ModelFileError, ParameterError
from gaintree.tree import storage

MATRIX = {"a": {"b": 4, "c": 0.5}, "b": 2, "c": {"a": 3, "c": 0.25}}
AS_ARRAY = np.array([[0, 4, 0.5], [2, 0, 2], [3, 1, 0.25]])


def table(classes="abc", n_rows=400):
    random = np.random.default_rng(0)
    x = random.normal(size=(n_rows, 2))
    codes = np.digitize(x.sum(axis=1) + random.normal(size=n_rows), [0.8, 2][: len(classes) - 1])
    x[random.random(x.shape) < 0.15] = np.nan
    return pl.DataFrame(x, ["u", "v"]).fill_nan(None), np.array(list(classes))[codes]


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("algorithm", ["auto", "c45", "cart"])
def test_costs_choose_the_answer_and_change_nothing_else(algorithm, class_weight):
    X, y = table()
    given = {"algorithm": algorithm, "class_weight": class_weight}
    plain = TreeClassifier(**given).fit(X, y)
    costly = pickle.loads(pickle.dumps(TreeClassifier(**given, costs=MATRIX).fit(X, y)))
    probabilities = plain.predict_proba(X)
    assert np.array_equal(costly.predict_proba(X), probabilities)
    assert np.array_equal(costly.apply(X), plain.apply(X))
    expected = costly.classes_[(probabilities @ AS_ARRAY).round(10).argmin(axis=1)].tolist()
    assert costly.predict(X).tolist() == expected != plain.predict(X).tolist()
    rows = X.head(60).to_dicts()
    assert [costly.tree_.predict_one(row) for row in rows] == expected[:60]
    assert [costly.tree_.explain(row).prediction for row in rows] == expected[:60]


@pytest.mark.parametrize(("cost", "answer"), [(2.999, "b"), (3, "a"), (3.001, "a")])
@pytest.mark.parametrize("unit", [1e-20, 0.1, 1e20])
def test_equal_expected_costs_give_the_first_class(cost, answer, unit):
    model = TreeClassifier(costs={"a": cost * unit, "b": unit}).fit([[0]] * 4, list("abbb"))
    assert model.predict([[0]]).tolist() == [answer]


@pytest.mark.parametrize(
    ("y", "given", "event"),
    [
        ("aab", {}, 1),
        ("abb", {}, 0),
        ("abb", {"class_weight": {"a": 9}}, 0),
        ("ab", {}, 1),
        ("abb", {"event": "b"}, 1),
        ("abc", {}, None),
        ("abc", {"event": "a"}, 0),
        ([0, 0, 1], {"event": 0}, 0),
        ([False, False, True], {"event": "false"}, 0),
        ([1.0, 2.0, 3.0], {"event": "2"}, 1),
    ],
)
def test_the_event_is_the_one_named_or_the_rarer_of_two(y, given, event):
    model = TreeClassifier(**given).fit([[0]] * len(y), list(y)).tree_.model
    assert model.event == storage.loads(storage.dumps(model)).event == event


def test_fit_takes_costs_as_the_command_spells_them():
    X, y = table("ab")
    model = gaintree.fit(X.with_columns(y=y), costs="B=5", class_weight="a=2").tree.model
    assert model.costs.tolist() == [[0, 1], [5, 0]]
    assert model.class_weights[0] == pytest.approx(2 * model.class_weights[1])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"event": "z"}, "event names 'z', but the classes are 'a', 'b'"),
        ({"event": ["a"]}, "event must be one of the classes"),
        ({"costs": {"z": 2}}, "costs names 'z'"),
        ({"costs": {"a": {"z": 2}}}, "costs names 'z'"),
        ({"costs": {"a": -1}}, "from 0 up"),
        ({"costs": {"a": {"b": np.nan}}}, "from 0 up"),
        ({"costs": {"a": np.inf}}, "from 0 up"),
        ({"costs": {"a": 0, "b": 0}}, "every mistake free"),
    ],
)
def test_a_bad_event_or_cost_is_refused(given, message):
    X, y = table("ab", 30)
    with pytest.raises(ParameterError, match=message):
        TreeClassifier(**given).fit(X, y)
    with pytest.raises(ParameterError, match=message):
        gaintree.fit(X.with_columns(y=y), **given)


def test_regression_has_no_event_or_costs():
    assert not {"event", "costs"} & TreeRegressor().get_params().keys()
    with pytest.raises(ParameterError, match="costs needs classes"):
        gaintree.fit({"x": [1, 2, 3], "y": [0.5, 1.5, 2.5]}, costs="1=5")


@pytest.mark.parametrize(
    "damage",
    [
        {"event": "z"},
        {"costs": [[0, 1]]},
        {"costs": [[0, 1], [1]]},
        {"costs": [[0, -1], [1, 0]]},
        {"class_weights": []},
    ],
)
def test_a_file_whose_terms_do_not_fit_its_classes_is_damaged(damage):
    model = TreeClassifier().fit([[0], [1]], ["a", "b"]).tree_.model
    with pytest.raises(ModelFileError, match="damaged"):
        storage.loads(json.dumps(json.loads(storage.dumps(model)) | damage))


def test_an_estimator_from_before_these_parameters_has_their_defaults():
    old = TreeClassifier()
    del old.event, old.costs
    opened = pickle.loads(pickle.dumps(old))
    assert opened.get_params() == TreeClassifier().get_params()
    assert opened.fit([[0], [1]], ["a", "b"]).tree_.model.costs is None
