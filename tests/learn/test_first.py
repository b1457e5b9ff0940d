"""`first` fixes the root's column."""

import numpy as np
import pandas as pd
import pytest

import gaintree
from gaintree import TreeClassifier, TreeRegressor
from gaintree.errors import ParameterError

ALGORITHMS = ["auto", "id3", "c45", "cart"]


def table(n=400):
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "debt": random.normal(size=n),
            "noise": random.normal(size=n),
            "plan": random.choice(["a", "b", "c"], n),
            "same": 1.0,
        }
    )
    return X, X["debt"] + 0.3 * random.normal(size=n) > 0.5


def columns_tested(estimator):
    columns = estimator.tree_.model.nodes.column
    return [estimator.tree_.columns[at].name for at in columns[columns >= 0]]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("first", ["noise", "plan"])
@pytest.mark.parametrize("prune", ["default", "reduced_error", "cost_complexity"])
def test_a_useless_root_survives_pruning_and_the_signal_is_found_below(algorithm, first, prune):
    X, y = table()
    fitted = TreeClassifier(algorithm=algorithm, first=first, prune=prune).fit(X, y)
    assert columns_tested(fitted)[0] == first
    assert "debt" in columns_tested(fitted)
    assert first in str(fitted.steps(X, y, max_depth=0))


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_the_root_is_the_columns_own_best_and_each_side_grows_as_a_table_would(algorithm):
    X, y = table()
    given = {"algorithm": algorithm, "prune": "none"}
    whole = TreeClassifier(**given, first=1, max_depth=3).fit(X, y)
    sides = TreeClassifier(**given, max_depth=1).fit(X[["noise"]], y).apply(X[["noise"]])
    for side in (sides == 1, sides == 2):
        alone = TreeClassifier(**given, max_depth=2).fit(X[side], y[side])
        assert whole.predict_proba(X[side])[:, 0] == pytest.approx(
            alone.predict_proba(X[side])[:, 0]
        )


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_pure_noise_leaves_the_given_split_alone(algorithm):
    X, _ = table()
    y = np.random.default_rng(1).normal(size=len(X))
    fitted = TreeRegressor(algorithm=algorithm, first="plan", max_features=1).fit(X, y)
    assert columns_tested(fitted) == ["plan"]
    assert fitted.pruning_path_.leaves[fitted.pruning_path_.chosen] == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"first": "plam"}, "Did you mean 'plan'"),
        ({"first": "y"}, "the tree learns from 'debt'"),
        ({"first": "same", "keep": "same"}, "has no split"),
        ({"first": "plan", "algorithm": "id3", "max_leaf_nodes": 2}, "has 3 branches"),
    ],
)
def test_a_root_that_cannot_be_is_refused(options, words):
    X, y = table()
    with pytest.raises(ParameterError, match=words):
        gaintree.fit(X.assign(y=y), **options)
