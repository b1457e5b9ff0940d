"""The few lines that `gaintree fit` prints under a tree."""

import math
from typing import NamedTuple

from gaintree.cli.training import Training
from gaintree.learn.evaluation import score
from gaintree.learn.fitting import FitResult
from gaintree.show.phrases import Language, Phrases
from gaintree.show.wording import by_importance, leaves_text, measure_text, percent_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.scores import ClassScores

_MOST_IMPORTANCES = 8


class Errors(NamedTuple):
    """A regression tree's score. A constant target has no `r2`."""

    rmse: float
    r2: float | None


def training_score(model: Model, training: Training) -> float | Errors:
    """The tree's accuracy or errors on its own rows."""
    scores = score(model, training.table, training.settings.n_jobs)
    return scores.accuracy if isinstance(scores, ClassScores) else Errors(scores.rmse, scores.r2)


def summary_text(fitted: FitResult, on_training: float | Errors, lang: Language) -> str:
    """The tree's size, how it was pruned, which columns matter, and its training score."""
    model, say = fitted.model, Phrases(lang)
    n_leaves, depth = model.nodes.n_leaves, model.nodes.height
    lines = [say("size", leaves=leaves_text(n_leaves, say), depth=depth, algorithm=model.algorithm)]
    if fitted.grown_leaves > n_leaves:
        grown = leaves_text(fitted.grown_leaves, say)
        lines.append(say("pruned", grown=grown, n=n_leaves, how=_how_pruned(fitted, say)))
    if model.importances.any():
        lines.append(say("importance", columns=_importances(model, say)))
    lines.append(say("expect worse", score=_score_text(on_training, say)))
    return "\n".join(lines)


def _how_pruned(fitted: FitResult, say: Phrases) -> str:
    if (path := fitted.pruning_path) is None:
        return ""
    error = path.errors[path.chosen]
    figure = (
        say("rmse", figure=measure_text(math.sqrt(error)))
        if fitted.model.schema.is_regression
        else say("error rate", figure=percent_text(error))
    )
    return say("by hold-out" if path.n_folds == 1 else "by folds", n=path.n_folds, figure=figure)


def _importances(model: Model, say: Phrases) -> str:
    ranked = by_importance(model)
    parts = [
        f"{label_text(model.schema.columns[at].name)} {percent_text(model.importances[at])}"
        for at in ranked[:_MOST_IMPORTANCES]
    ]
    if hidden := len(ranked) - len(parts):
        parts.append(say("and more", n=hidden))
    return say["comma"].join(parts)


def _score_text(scores: float | Errors, say: Phrases) -> str:
    if not isinstance(scores, Errors):
        return say("training accuracy", figure=percent_text(scores))
    explained = "" if scores.r2 is None else f"{say['comma']}R² {scores.r2:z.3f}"
    return say("training rmse", figure=measure_text(scores.rmse)) + explained
