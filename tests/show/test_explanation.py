import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaintree
from gaintree import Tree
from gaintree.errors import DataError, UnseenValueWarning
from gaintree.show.explanation import explain
from gaintree.tree.nested import from_dict
from gaintree.tree.storage import dumps, loads
from tests.support import CLASSIFICATION_SETS, REGRESSION_SETS, dataset
from tests.trees import chain_model, random_model, random_rows

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")


def assert_answers_as_predict(model, X):
    explained = [explain(model, row) for row in X.iter_rows()]
    assert [each.prediction for each in explained] == Tree(model).predict(X).tolist()
    if model.schema.classes:
        probabilities = [list(each.probabilities.values()) for each in explained]
        np.testing.assert_array_equal(probabilities, Tree(model).predict_proba(X))
    return explained


@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_the_answer_is_predicts_and_the_text_is_true(seed, regression, blend):
    model = random_model(seed, regression=regression, blend=blend, n_leaves=30)
    for each in assert_answers_as_predict(model, random_rows(model, 20, seed)):
        assert str(each).splitlines()[-1] == f"Answer: {each.prediction}"
        tests = re.findall(r"(?:x|amount) (<=|>) (\S+)(?: or blank)?  +(-?\d\S*)", str(each))
        for sign, threshold, value in tests:
            assert (float(value) <= float(threshold)) == (sign == "<=")


@pytest.mark.parametrize(
    ("name", "algorithm"),
    [(name, each) for name in CLASSIFICATION_SETS for each in ("id3", "c45", "cart", "auto")]
    + [(name, each) for name in REGRESSION_SETS for each in ("cart", "auto")],
)
def test_the_answer_is_predicts_on_real_tables(name, algorithm):
    """Through the model file, and on 300 rows of each table, those with blanks first."""
    X, y = dataset(name)
    learner = gaintree.TreeRegressor if name in REGRESSION_SETS else gaintree.TreeClassifier
    model = learner(algorithm=algorithm).fit(X[::2], y[::2]).tree_.model
    order = np.random.default_rng(0).permutation(len(X))
    blanks = np.array([None in row for row in X.iter_rows()])[order]
    assert_answers_as_predict(loads(dumps(model)), X[[*order[blanks][:150], *order[~blanks][:150]]])


def test_a_blank_shows_each_branch_and_its_weight():
    model = from_dict({"sky": {"rain": "in", "sunny": {"wind": {0: "out", 1: "out", 2: "in"}}}})
    explained = explain(model, {"wind": 1})
    assert [(step.value, step.weight) for step in explained.steps] == [
        (None, 0.25),
        (None, 0.75),
        (1, 0.75),
    ]
    assert re.search(r"sky = rain +blank \(weight 25%\)", str(explained))
    assert explained.probabilities == {"in": 0.25, "out": 0.75}


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        (("rain", "sunny"), r"sky has no such branch +fog \(unseen in training\)"),
        ((("rain",), ("sunny",)), r"sky not in {sunny} +fog \(unseen in training, so the larger"),
    ],
)
def test_an_unseen_value_is_named(keys, line):
    model = from_dict({"sky": dict(zip(keys, ("in", "out"), strict=True))})
    with pytest.warns(UnseenValueWarning, match="fog"):
        explained = explain(model, {"sky": "fog"})
    assert re.search(line, str(explained))
    assert explained.steps[0].unseen


def test_a_key_that_is_no_column_is_an_error():
    with pytest.raises(DataError, match="no column 'y'"):
        explain(chain_model(1), {"y": 1})
