"""Cross-validates the default tree on the shared tables, on the folds of the peers' results.

Run `python benchmarks/accuracy.py`. scikit-learn is run here, on one-hot columns; the other peers'
figures come from the shared folder.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier

from gaintree import TreeClassifier, TreeRegressor

SHARED = Path(__file__).resolve().parents[2] / "shared"
N_FOLDS = 10
FEW_LEAVES = 8
ALPHAS = [0, *np.geomspace(1e-4, 0.1, 10)]


def real_tables():
    """Each shared table's name, columns and target."""
    for name, about in json.loads((SHARED / "datasets" / "index.json").read_text()).items():
        types = dict.fromkeys(about["categorical"], "category")
        types[about["target"]] = float if about["task"] == "regression" else str
        path = SHARED / "datasets" / f"{name}.csv"
        table = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
        target = table.pop(about["target"])
        yield name, table, target.to_numpy(float if about["task"] == "regression" else str)


def one_hot(X):
    return pd.get_dummies(X, dtype=float).astype(float)


def cross_validate(model, X, y):
    """Scores pooled over the out-of-fold answers, and the mean number of leaves."""
    folds = np.random.RandomState(0).permutation(len(y)) % N_FOLDS
    regression, classes = y.dtype.kind == "f", np.unique(y)
    answers, leaves = np.empty_like(y), []
    probabilities = np.zeros((len(y), 0 if regression else len(classes)))
    for held in (folds == fold for fold in range(N_FOLDS)):
        fitted = clone(model).fit(X[~held], y[~held])
        answers[held] = fitted.predict(X[held])
        leaves.append(getattr(fitted, "best_estimator_", fitted).get_n_leaves())
        if not regression:
            cells = np.ix_(held, np.searchsorted(classes, fitted.classes_))
            probabilities[cells] = fitted.predict_proba(X[held])
    if regression:
        return {"score": 1 - ((answers - y) ** 2).mean() / y.var(), "leaves": np.mean(leaves)}
    truth = y[:, None] == classes
    return {
        "score": (answers == y).mean(),
        "leaves": np.mean(leaves),
        "log loss": -np.log(np.maximum(probabilities[truth], 1e-15)).mean(),
        "Brier": ((probabilities - truth) ** 2).sum(axis=1).mean(),
    }


def compare(X, y):
    if y.dtype.kind == "f":
        return {"gaintree": cross_validate(TreeRegressor(), X, y)}
    peer, folds = DecisionTreeClassifier(random_state=0), KFold(5, shuffle=True, random_state=0)
    tuned = GridSearchCV(peer, {"ccp_alpha": ALPHAS}, cv=folds, n_jobs=-1)
    small = clone(peer).set_params(max_leaf_nodes=FEW_LEAVES)
    return {
        "gaintree": cross_validate(TreeClassifier(), X, y),
        "sklearn tuned": cross_validate(tuned, one_hot(X), y),
        "gaintree 8": cross_validate(TreeClassifier(max_leaf_nodes=FEW_LEAVES), X, y),
        "sklearn 8": cross_validate(small, one_hot(X), y),
    }


def main():
    peers = json.loads((SHARED / "reference" / "cv.json").read_text())
    results = pd.DataFrame(
        {"regression": y.dtype.kind == "f", "table": name, "learner": learner, **scores}
        for name, X, y in real_tables()
        for learner, scores in (compare(X, y) | peers[name]).items()
    )
    for _, task in results.groupby("regression"):
        for figure in ("score", "leaves"):
            print(task.pivot_table(figure, "table", "learner").round(3).to_string(), end="\n\n")
        means = task.groupby("learner")[["score", "log loss", "Brier"]].mean()
        means["leaves"] = np.exp(np.log(task["leaves"]).groupby(task["learner"]).mean())
        print(means.dropna(axis=1, how="all").round(4).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
