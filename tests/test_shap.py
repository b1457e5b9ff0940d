"""shap's explainers of any model take the estimators."""

import warnings
from unittest import mock

import numba
import numpy as np
import pandas as pd
import pytest

from gaintree import TreeClassifier, TreeRegressor
from tests.support import library


@pytest.fixture(scope="module")
def shap():
    # Compiling its loops would take far longer than running them.
    with (
        mock.patch.object(numba.config, "DISABLE_JIT", 1),
        warnings.catch_warnings(action="ignore"),
    ):
        return library("shap")


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"bill": random.normal(size=40), "plan": random.integers(3, size=40)})
    X["unused"] = 1.0
    y = (X["bill"] > 0).astype(int) + (X["plan"] == 1)
    X.loc[::7, "bill"] = np.nan
    return X, y


@pytest.mark.parametrize("form", [pd.DataFrame.copy, pd.DataFrame.to_numpy])
@pytest.mark.parametrize("explainer", ["KernelExplainer", "PermutationExplainer"])
@pytest.mark.parametrize(
    ("estimator", "method"),
    [(TreeClassifier, "predict"), (TreeClassifier, "predict_proba"), (TreeRegressor, "predict")],
)
def test_contributions_add_up_to_the_answer(shap, table, estimator, method, explainer, form):
    X, y = form(table[0]), table[1]
    model = estimator(algorithm="cart", prune=None, categorical_features=[1]).fit(X, y)
    answer = getattr(model, method)
    found = getattr(shap, explainer)(answer, X[:12])(X[12:16], silent=True)
    parts = found.values  # noqa: PD011
    np.testing.assert_allclose(parts.sum(1) + found.base_values, answer(X[12:16]), atol=1e-9)
    assert parts[:, :2].any()
    assert not parts[:, 2].any()


def test_text_columns_are_explained_and_the_names_are_kept(shap, table):
    X, y = table[0].assign(plan=table[0]["plan"].map("abc".__getitem__)), table[1]
    model = TreeRegressor(algorithm="cart", prune=None).fit(X, y)
    explainer = shap.KernelExplainer(model.predict, X[:12])
    values = explainer.shap_values(X[12:16], silent=True)
    total = values.sum(1) + explainer.expected_value
    np.testing.assert_allclose(total, model.predict(X[12:16]), atol=1e-9)
    assert model.feature_names_in_.tolist() == ["bill", "plan", "unused"]
    assert model.fit(X[["plan"]], y).feature_names_in_.tolist() == ["plan"]
    assert not hasattr(model.fit(X.to_numpy(), y), "feature_names_in_")
