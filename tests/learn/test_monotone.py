"""Monotone columns, checked by sweeping rows and against brute force."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls
from sklearn.isotonic import IsotonicRegression

import gaintree
from gaintree import TreeClassifier, TreeRegressor
from gaintree.errors import ParameterError
from gaintree.learn import monotone

DIRECTIONS = {"debt": 1, "age": -1, "grade": 1, "late": 1}


def table(seed, n):
    """Rows whose score waves up and down with every column."""
    random = np.random.default_rng(seed)
    debt, age, other = random.normal(size=(3, n))
    grade, plan, late = random.integers(0, [[5], [4], [2]], (3, n))
    score = debt + np.sin(3 * debt) - age * (plan - 1) + (grade % 3) * other + late * (other + 0.5)
    X = pd.DataFrame(
        {
            "debt": np.where(random.random(n) < 0.1, np.nan, debt),
            "age": age.round(1),
            "other": other,
            "grade": pd.Categorical.from_codes(grade, list("EDCBA"), ordered=True),
            "plan": pd.Categorical.from_codes(np.where(other > 1.5, -1, plan), list("wxyz")),
            "late": late == 1,
        }
    )
    return X, score + random.normal(size=n)


def assert_monotone(predict, X, directions=DIRECTIONS):
    """On rows whose cells are shuffled, and so unlike any that the tree has seen."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({name: random.choice(X[name], 150) for name in X}).astype(X.dtypes)
    for name, direction in directions.items():
        values = X[name].dropna().drop_duplicates().sort_values()
        values = values.iloc[:: len(values) // 60 + 1]
        swept = rows.drop(columns=name).merge(values, how="cross")
        answers = predict(swept).reshape(len(rows), -1)
        assert (direction * np.diff(answers) >= 0).all(), name


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 1000),
    algorithm=st.sampled_from(["auto", "cart"]),
    prune=st.sampled_from(["default", "none", "reduced_error"]),
    task=st.sampled_from(["number", "rate", "rare", "common", "weighted"]),
    compared=st.sampled_from([4, 256]),
)
def test_no_sweep_goes_the_wrong_way(seed, algorithm, prune, task, compared):
    X, score = table(seed, 500)
    given = {"algorithm": algorithm, "prune": prune, "monotonic_cst": DIRECTIONS}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(monotone, "MOST_COMPARED", compared)
        if task in {"number", "rate"}:
            criterion, y = ("poisson", score.clip(0).round()) if task == "rate" else (None, score)
            fitted = TreeRegressor(**given, criterion=criterion).fit(X, y)
            predict = pickle.loads(pickle.dumps(fitted)).predict
        else:
            y = np.where(score > (-1 if task == "common" else 1.5), "bad", "good")
            given["event"] = "bad" if task == "common" else None
            given["class_weight"] = "balanced" if task == "weighted" else None
            fitted = TreeClassifier(**given).fit(X, y)

            def predict(rows):
                return fitted.predict_proba(rows)[:, 0]

    assert fitted.get_n_leaves() > 1
    assert_monotone(predict, X)


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("criterion", ["squared_error", "poisson", "gini"])
def test_a_cut_is_the_best_of_those_that_go_the_right_way(direction, criterion):
    for seed in range(8):
        random = np.random.default_rng(seed)
        x = np.sort(random.random(300))
        y = (random.random(300) < 0.45 + 0.4 * np.sin(9 * x + seed)).astype(int)
        n = np.arange(1, 300)
        left, right = y.cumsum()[:-1] / n, (y.sum() - y.cumsum()[:-1]) / (300 - n)
        gains = n * left**2 + (300 - n) * right**2
        if criterion == "poisson":
            with np.errstate(all="ignore"):
                gains = n * left * np.log(left) + (300 - n) * right * np.log(right)
        gains = np.where((direction * (right - left) > 1e-9) & ~np.isnan(gains), gains, -np.inf)
        given = {"algorithm": "cart", "prune": "none", "max_depth": 1, "criterion": criterion}
        estimator = TreeClassifier(event=1) if criterion == "gini" else TreeRegressor()
        estimator.set_params(**given, monotonic_cst=np.array([direction]))
        n_left = np.count_nonzero(estimator.fit(x[:, None], y).apply(x[:, None]) == 1)
        assert (gains[n_left - 1] if n_left else -np.inf) == pytest.approx(gains.max())


def test_directions_may_be_an_array_as_in_scikit_learn():
    X = np.random.default_rng(0).random((50, 2))
    fitted = TreeRegressor(algorithm="cart", monotonic_cst=np.array([1, 0])).fit(X, X.sum(axis=1))
    assert fitted.tree_.model.monotone == {"x0": 1}


def test_a_full_tree_of_one_column_is_the_isotonic_regression():
    random = np.random.default_rng(0)
    x, weights = random.random(200), random.integers(1, 5, 200)
    y = x + 0.3 * random.normal(size=200)
    fitted = TreeRegressor(algorithm="cart", prune="none", monotonic_cst=[1])
    expected = IsotonicRegression().fit_transform(x, y, sample_weight=weights)
    assert fitted.fit(x[:, None], y, weights).predict(x[:, None]) == pytest.approx(expected)
    assert fitted.get_n_leaves() == len(np.unique(expected.round(9)))


def test_only_leaves_that_a_row_can_pass_between_are_pooled():
    cells = pd.DataFrame({"debt": [0, 0, 1, 1], "plan": list("abab")}).loc[np.arange(40) % 4]
    fitted = TreeRegressor(algorithm="cart", prune="none", first="debt", monotonic_cst={"debt": 1})
    assert list(fitted.fit(cells, [5, 0, 9, 3] * 10).predict(cells)[:4]) == [5, 0, 9, 3]
    assert list(fitted.fit(cells, [5, 0, 3, 9] * 10).predict(cells)[:4]) == [4, 0, 4, 9]


def test_the_options_give_the_estimators_tree_and_it_says_what_it_promises(tmp_path):
    X, score = table(0, 500)
    data = X.assign(y=np.where(score > 1.5, "bad", "good"))
    fit = gaintree.fit(data, increasing="debt,grade,late", decreasing=["AGE"])
    estimator = TreeClassifier(monotonic_cst=DIRECTIONS).fit(X, data["y"])
    assert np.array_equal(fit.tree.predict_proba(X), estimator.predict_proba(X))
    fit.tree.save(tmp_path / "tree.json")
    text = str(gaintree.load(tmp_path / "tree.json"))
    assert "of bad never falls as these rise: debt, grade, late." in text
    assert "debt" in str(fit.steps())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"increasing": "plan"}, "'plan' is a category with no order"),
        ({"increasing": "debt", "decreasing": "debt"}, "both increasing and decreasing"),
        ({"increasing": "dept"}, "Did you mean 'debt'"),
        ({"increasing": "debt", "algorithm": "c45"}, "c45 cannot keep a column monotone"),
        ({"increasing": "debt", "target": "plan"}, "'plan' has 4 classes"),
        ({"monotonic_cst": [1, 0]}, "2 entries for 6 columns"),
        ({"monotonic_cst": {"debt": 2}}, "must be 1, -1 or 0"),
    ],
)
def test_a_promise_that_cannot_be_kept_is_refused(options, words):
    X, score = table(0, 50)
    with pytest.raises(ParameterError, match=words):
        gaintree.fit(X.assign(y=score > 0), **options)


def test_pooling_is_near_the_least_squares_answer(monkeypatch):
    pool, found = monotone._pool, []  # noqa: SLF001

    def compared(below, n_waiting, pools, weights, values):
        # The dual of an isotonic regression is least squares with no negative coefficient.
        upper, lower = np.nonzero(below)
        signs, roots = np.eye(len(pools))[lower] - np.eye(len(pools))[upper], np.sqrt(weights)
        own, forces = values.copy(), nnls(signs.T / roots[:, None], values * roots)[0]
        pool(below, n_waiting, pools, weights, values)
        found.append(roots**2 @ (values[pools] - own) ** 2 / ((forces @ signs / roots) ** 2).sum())

    monkeypatch.setattr(monotone, "_pool", compared)
    for seed in range(3):
        given = {"algorithm": "cart", "prune": "none", "max_depth": 7, "monotonic_cst": DIRECTIONS}
        TreeRegressor(**given).fit(*table(seed, 1000))
    assert min(found) == pytest.approx(1)
    assert max(found) < 1.5
