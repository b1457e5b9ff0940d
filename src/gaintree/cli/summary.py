"""The few lines that `gaintree fit` prints under a tree."""

import math

import numpy as np

from gaintree.cli.training import Training
from gaintree.data.matching import match_table
from gaintree.learn.fitting import Fit
from gaintree.show.wording import measure_text, percent_text
from gaintree.tree.batch import BatchPredictor
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model

_MOST_IMPORTANCES = 8


def summary_text(fitted: Fit, training: Training) -> str:
    """The tree's size, how it was pruned, which columns matter, and its training score."""
    model = fitted.model
    n_leaves = int(model.nodes.leaves_below[0])
    lines = [f"{_leaves(n_leaves)}, depth {len(model.nodes.layers) - 1} ({model.algorithm})"]
    if fitted.grown_leaves > n_leaves:
        lines.append(f"Grew {_leaves(fitted.grown_leaves)}, pruned to {n_leaves:,}{_why(fitted)}")
    if model.importances.any():
        lines.append(f"Importance: {_importances(model)}")
    lines.append(f"{_training_score(model, training)}; expect worse on new rows")
    return "\n".join(lines)


def _leaves(count: int) -> str:
    return "1 leaf" if count == 1 else f"{count:,} leaves"


def _why(fitted: Fit) -> str:
    if (path := fitted.pruning_path) is None:
        return ""
    error = path.errors[path.chosen]
    is_regression = fitted.model.schema.is_regression
    score = (
        f"RMSE {measure_text(math.sqrt(error))}"
        if is_regression
        else f"error {percent_text(error)}"
    )
    how = "on held-out rows" if path.n_folds == 1 else f"by {path.n_folds}-fold cross-validation"
    return f" {how} ({score})"


def _importances(model: Model) -> str:
    ranked = np.argsort(-model.importances, kind="stable")[: np.count_nonzero(model.importances)]
    parts = [
        f"{label_text(model.schema.columns[at].name)} {percent_text(model.importances[at])}"
        for at in ranked[:_MOST_IMPORTANCES]
    ]
    if hidden := len(ranked) - len(parts):
        parts.append(f"and {hidden:,} more")
    return ", ".join(parts)


def _training_score(model: Model, training: Training) -> str:
    table, predictor = training.table, BatchPredictor(model)
    batch = match_table(model.schema, training.examples.X, predictor.tested)
    if not model.schema.is_regression:
        labels = predictor.labels(batch, training.settings.n_jobs)
        is_right = labels == np.array(model.schema.classes, object)[table.target]
        return f"Training accuracy: {percent_text(np.average(is_right, weights=table.weights))}"
    errors = predictor.values(batch, training.settings.n_jobs)[:, 0] - table.target
    deviations = table.target - np.average(table.target, weights=table.weights)
    error, variance = (np.average(each**2, weights=table.weights) for each in (errors, deviations))
    explained = f", R² {1 - error / variance:.3f}" if variance else ""
    return f"Training RMSE: {measure_text(math.sqrt(error))}{explained}"
