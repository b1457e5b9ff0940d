"""Cross-validates the default tree on the shared business tables, beside a tuned peer.

Run `python -m benchmarks.ranking [SEED]`. Seed 0 gives the folds of the peers' stored results.
Rates are compared with R's rpart, if `Rscript` is on the path.
"""

import json
import shutil
import subprocess
import sys
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyRegressor
from sklearn.metrics import log_loss, mean_poisson_deviance, r2_score, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.accuracy import FEW_LEAVES, SHARED, one_hot
from gaintree import TreeClassifier, TreeRegressor, UnseenValueWarning

N_FOLDS = 5
GRID = {"max_leaf_nodes": [6, 12, 24, 48, 96], "min_samples_leaf": [10, 50]}
RPART = (
    'rows <- read.csv(file("stdin"), stringsAsFactors = TRUE); later <- is.na(rows$claims); '
    'fit <- rpart::rpart(cbind(years, claims) ~ ., rows[!later, ], method = "poisson"); '
    'cat(sum(fit$frame$var == "<leaf>"), predict(fit, rows[later, ]))'
)


def cross_validate(model, X, y, seed):
    """The folds' mean scores, leaves and seconds to fit."""
    folds, figures = np.random.RandomState(seed).permutation(len(y)) % N_FOLDS, []
    for held in (folds == fold for fold in range(N_FOLDS)):
        rows, start = X[~held], time.perf_counter()
        fitted = clone(model).fit(rows, y[~held])
        found = {"seconds": time.perf_counter() - start}
        found["leaves"] = getattr(fitted, "best_estimator_", fitted).get_n_leaves()
        if is_classifier(model):
            chance = fitted.predict_proba(X[held])[:, 1]
            found["score"] = roc_auc_score(y[held], chance)
            found["log loss"] = log_loss(y[held], chance)
        else:
            found["score"] = r2_score(y[held], fitted.predict(X[held]))
        figures.append(found)
    return pd.DataFrame(figures).mean()


def results(seed):
    for name, about in json.loads((SHARED / "business" / "index.json").read_text()).items():
        X = pd.read_csv(SHARED / "business" / f"{name}.csv", keep_default_na=False, na_values=[""])
        y, event = X.pop(about["target"]).to_numpy(), about["event"]
        own, peer, score = TreeRegressor(), DecisionTreeRegressor(random_state=0), "r2"
        if event is not None:
            own, peer, score = TreeClassifier(), DecisionTreeClassifier(random_state=0), "roc_auc"
            y = y == event
        clone(own).fit(X, y)  # loads the kernels
        for learner, model, columns in [
            ("gaintree", own, X),
            ("gaintree 8", clone(own).set_params(max_leaf_nodes=FEW_LEAVES), X),
            ("sklearn tuned", GridSearchCV(peer, GRID, cv=3, scoring=score), one_hot(X)),
        ]:
            figures = cross_validate(model, columns, y, seed)
            yield {"task": score, "table": name, "learner": learner, **figures}


def rates(seed):
    """The part of the claims' deviance that each learner explains, over all the folds."""
    X = pd.read_csv(SHARED / "business" / "claims.csv")
    years, claims = X.pop("exposure").to_numpy(), X.pop("claims").to_numpy()
    folds = np.random.RandomState(seed).permutation(len(X)) % N_FOLDS
    learners = {
        "mean": partial(_rates_by, DummyRegressor()),
        "gaintree": partial(_rates_by, TreeRegressor(criterion="poisson")),
        "gaintree cart": partial(_rates_by, TreeRegressor(criterion="poisson", algorithm="cart")),
        "gaintree squared error": partial(_rates_by, TreeRegressor()),
        **({"rpart": _rates_by_rpart} if shutil.which("Rscript") else {}),
    }
    figures = {}
    for name, learner in learners.items():
        predicted, leaves = np.empty(len(X)), []
        for held in (folds == fold for fold in range(N_FOLDS)):
            predicted[held], size = learner(X[~held], claims[~held], years[~held], X[held])
            leaves.append(size)
        deviance = mean_poisson_deviance(claims / years, predicted, sample_weight=years)
        figures[name] = {"deviance": deviance, "leaves": np.mean(leaves)}
    return pd.DataFrame(figures).T.assign(
        explained=lambda table: 1 - table["deviance"] / figures["mean"]["deviance"]
    )


def _rates_by(model, X, claims, years, later):
    fitted = clone(model).fit(X, claims / years, sample_weight=years)
    return fitted.predict(later), getattr(fitted, "get_n_leaves", lambda: 1)()


def _rates_by_rpart(X, claims, years, later):
    table = pd.concat((X.assign(claims=claims, years=years), later)).to_csv(index=False)
    printed = subprocess.check_output(["Rscript", "-e", RPART], input=table, text=True)
    leaves, *predicted = map(float, printed.split())
    return predicted, leaves


def main():
    warnings.simplefilter("ignore", UnseenValueWarning)
    seed = int([*sys.argv, 0][1])
    for _, task in pd.DataFrame(results(seed)).groupby("task"):
        figures = task.pivot_table(["score", "leaves", "seconds"], "table", "learner")
        print(figures.round(3).to_string(), end="\n\n")
        means = task.groupby("learner")[["score", "log loss"]].mean()
        for figure in ("leaves", "seconds"):
            means[figure] = np.exp(np.log(task[figure]).groupby(task["learner"]).mean())
        print(means.dropna(axis=1, how="all").round(4).to_string(), end="\n\n")
    print(rates(seed).round(4).to_string())


if __name__ == "__main__":
    main()
