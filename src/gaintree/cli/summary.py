"""The few lines that `gaintree fit` prints under a tree."""

import math
from typing import NamedTuple

import numpy as np

from gaintree.cli.training import Training
from gaintree.learn.evaluation import score
from gaintree.learn.fitting import Fit
from gaintree.show.wording import measure_text, percent_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.scores import ClassScores

_MOST_IMPORTANCES = 8


class Errors(NamedTuple):
    """A regression tree's score. A constant target has no `r2`."""

    rmse: float
    r2: float | None


def summary_text(fitted: Fit, on_training: float | Errors) -> str:
    """The tree's size, how it was pruned, which columns matter, and its training score."""
    model = fitted.model
    n_leaves = int(model.nodes.leaves_below[0])
    lines = [f"{_leaves(n_leaves)}, depth {len(model.nodes.layers) - 1} ({model.algorithm})"]
    if fitted.grown_leaves > n_leaves:
        lines.append(f"Grew {_leaves(fitted.grown_leaves)}, pruned to {n_leaves:,}{_why(fitted)}")
    if model.importances.any():
        lines.append(f"Importance: {_importances(model)}")
    lines.append(f"{_score_text(on_training)}; expect worse on new rows")
    return "\n".join(lines)


def _leaves(count: int) -> str:
    return "1 leaf" if count == 1 else f"{count:,} leaves"


def _why(fitted: Fit) -> str:
    if (path := fitted.pruning_path) is None:
        return ""
    error = path.errors[path.chosen]
    is_regression = fitted.model.schema.is_regression
    figure = (
        f"RMSE {measure_text(math.sqrt(error))}"
        if is_regression
        else f"error {percent_text(error)}"
    )
    how = "on held-out rows" if path.n_folds == 1 else f"by {path.n_folds}-fold cross-validation"
    return f" {how} ({figure})"


def _importances(model: Model) -> str:
    ranked = np.argsort(-model.importances, kind="stable")[: np.count_nonzero(model.importances)]
    parts = [
        f"{label_text(model.schema.columns[at].name)} {percent_text(model.importances[at])}"
        for at in ranked[:_MOST_IMPORTANCES]
    ]
    if hidden := len(ranked) - len(parts):
        parts.append(f"and {hidden:,} more")
    return ", ".join(parts)


def training_score(model: Model, training: Training) -> float | Errors:
    """The tree's accuracy or errors on its own rows."""
    scores = score(model, training.table, training.settings.n_jobs)
    return scores.accuracy if isinstance(scores, ClassScores) else Errors(scores.rmse, scores.r2)


def _score_text(scores: float | Errors) -> str:
    if not isinstance(scores, Errors):
        return f"Training accuracy: {percent_text(scores)}"
    explained = "" if scores.r2 is None else f", R² {scores.r2:z.3f}"
    return f"Training RMSE: {measure_text(scores.rmse)}{explained}"
