"""How a fit is printed: the top of its tree, and a few lines under it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaintree.messages import Option
from gaintree.show.figures import is_smoothed
from gaintree.show.phrases import Language, Phrases
from gaintree.show.text import tree_lines
from gaintree.show.wording import by_importance, leaves_text, measure_text, percent_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.results import PruningPath
from gaintree.tree.scores import RegressionScores

_MOST_IMPORTANCES = 8
_MANY_LEAVES, _SMALLER_SIZES = 30, (6, 12, 24)
# A tree with more nodes than this is folded to its top, which has a line for each node.
_MOST_NODES, _TOP_LINES = 500, 60


class Sizing(NamedTuple):
    """How a tree came by its size."""

    grown_leaves: int
    pruning_path: PruningPath | None
    max_leaf_nodes: int | None
    is_taught: bool


class Errors(NamedTuple):
    """RMSE and R², or the deviance of rates and the part explained: none of a constant target."""

    error: float
    explained: float | None

    @classmethod
    def of(cls, scores: RegressionScores) -> "Errors":
        """The two that suit the criterion."""
        if scores.deviance is None:
            return cls(scores.rmse, scores.r2)
        deviance = math.inf if scores.deviance.value is None else scores.deviance.value
        return cls(deviance, scores.figures["deviance_explained"].value)


class Validated(NamedTuple):
    """The score on the user's validation rows, which flatters a tree that was pruned on them."""

    score: float | Errors
    is_pruned_on: bool


def top_text(
    model: Model,
    depth: int | None = None,
    *,
    ascii_only: bool = False,
    numbered: bool = False,
    lang: Language = None,
) -> tuple[str, bool]:
    """The tree down to `depth`, and whether it was folded for its size because none was given."""
    is_folded = depth is None and len(model.nodes) > _MOST_NODES
    if is_folded:
        # Nodes are stored a level at a time. The root's branches alone may be too many.
        depth = max(1, model.nodes.depth.item(_TOP_LINES) - 1)
    most = _TOP_LINES if is_folded else None
    lines = tree_lines(
        model, depth, max_lines=most, ascii_only=ascii_only, numbered=numbered, lang=lang
    )
    return "\n".join(lines), is_folded


def summary_text(
    model: Model,
    sizing: Sizing,
    score: float | Errors,
    validation: Validated | None,
    lang: Language,
) -> str:
    """The tree's size, how it was pruned, which columns matter, and its scores."""
    say, path = Phrases(lang), sizing.pruning_path
    n_leaves, depth = model.nodes.n_leaves, model.nodes.height
    algorithm = model.algorithm or say["by hand"]
    lines = [say("size", leaves=leaves_text(n_leaves, say), depth=depth, algorithm=algorithm)]
    if sizing.grown_leaves > n_leaves:
        how = ""
        if path:
            figure = _error_text(model, path.errors[path.chosen], say)
            key = "by folds" if path.n_folds > 1 else "by hold-out"
            key = "by teacher" if sizing.is_taught and n_leaves > 1 else key
            how = say(key, n=path.n_folds, figure=figure)
        key = "stopped early" if model.options.get("prune") == "early_stopping" else "pruned"
        lines.append(say(key, grown=leaves_text(sizing.grown_leaves, say), n=n_leaves, how=how))
    if model.edits:
        edits = (say(f"edit: {kind}", n=node) for node, kind in sorted(model.edits.items()))
        lines.append(say("edited", edits=say["comma"].join(edits)))
    lines += [say["refitted"]] * model.refitted
    if (model.algorithm == "auto" or (path and n_leaves == 1)) and not model.edits:
        lines += _about_size(model, sizing, say)
    if is_smoothed(model):
        lines.append(say["smoothed"])
    if model.importances.any():
        lines.append(say("importance", columns=_importances(model, say)))
    lines.append(say("expect worse", score=_score_text(model, "training", score, say)))
    if validation is not None:
        text = _score_text(model, "validation", validation.score, say)
        lines.append(say("pruned on them", score=text) if validation.is_pruned_on else text)
    return "\n".join(lines)


def _about_size(model: Model, sizing: Sizing, say: Phrases) -> Iterator[str]:
    """Why a tree is smaller than one might expect, or what a smaller one would score."""
    n_leaves, (grown_leaves, path, limit, _) = model.nodes.n_leaves, sizing
    is_validated = path is not None and path.leaves[0] > n_leaves
    if n_leaves == 1:
        yield say["one leaf: validated" if is_validated else "one leaf: no split"]
        if grown_leaves > 1:
            key = "split anyway: numbers" if model.schema.is_regression else "split anyway"
            yield say(key, prune=Option("prune"))
    elif limit and n_leaves < limit:
        yield say("under limit: validated" if is_validated else "under limit: no gain", n=limit)
    elif path and not limit and n_leaves > _MANY_LEAVES:
        yield say("smaller trees", limit=Option("max_leaf_nodes"))
        fitting = {int(np.argmax(path.leaves <= size)) for size in _SMALLER_SIZES}
        for at in sorted({path.chosen, *fitting} - {len(path.leaves) - 1}, reverse=True):
            figures = [_error_text(model, path.errors[at], say)]
            if path.log_losses is not None:
                figures.append(say("log loss", figure=f"{path.log_losses[at]:.3f}"))
            yield f"  {leaves_text(path.leaves[at], say)}{say['colon']}{say['comma'].join(figures)}"


def error_figure(model: Model, error: float) -> tuple[str, str]:
    """The key of the phrase for an error of a `PruningPath`, and its figure."""
    if model.is_rate:
        return "mean deviance", measure_text(2 * error)
    if model.schema.is_regression:
        return "rmse", measure_text(math.sqrt(error))
    return "error rate", percent_text(error)


def _error_text(model: Model, error: float, say: Phrases) -> str:
    key, figure = error_figure(model, error)
    return say(key, figure=figure)


def _importances(model: Model, say: Phrases) -> str:
    ranked = by_importance(model)
    parts = [
        f"{label_text(model.schema.columns[at].name)} {percent_text(model.importances[at])}"
        for at in ranked[:_MOST_IMPORTANCES]
    ]
    if hidden := len(ranked) - len(parts):
        parts.append(say("and more", n=hidden))
    return say["comma"].join(parts)


def _score_text(model: Model, rows: str, scores: float | Errors, say: Phrases) -> str:
    if not isinstance(scores, Errors):
        return say(f"{rows} accuracy", figure=percent_text(scores))
    error, part = scores
    text = say(f"{rows} deviance" if model.is_rate else f"{rows} rmse", figure=measure_text(error))
    if part is None:
        return text
    part_text = say("explained", part=percent_text(part)) if model.is_rate else f"R² {part:z.3f}"
    return text + say["comma"] + part_text
