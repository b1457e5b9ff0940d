"""How a fit is printed: the top of its tree, and a few lines under it."""

import math
from itertools import islice
from typing import NamedTuple

from gaintree.show.phrases import Language, Phrases
from gaintree.show.text import tree_lines
from gaintree.show.wording import by_importance, leaves_text, measure_text, percent_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.results import PruningPath

_MOST_IMPORTANCES = 8
# A tree with more nodes than this is folded to its top, which has a line for each node.
_MOST_NODES, _TOP_LINES = 500, 60


class Errors(NamedTuple):
    """A regression tree's score. A constant target has no `r2`."""

    rmse: float
    r2: float | None


def top_text(
    model: Model, depth: int | None = None, *, ascii_only: bool = False, lang: Language = "en"
) -> tuple[str, bool]:
    """The tree down to `depth`, and whether it was folded for its size because none was given."""
    is_folded = depth is None and len(model.nodes) > _MOST_NODES
    if is_folded:
        # Nodes are stored a level at a time. The root's branches alone may be too many.
        depth = max(1, model.nodes.depth.item(_TOP_LINES) - 1)
    lines = tree_lines(model, depth, ascii_only=ascii_only, lang=lang)
    shown = list(islice(lines, _TOP_LINES if is_folded else None))
    if next(lines, None):
        shown.append("..." if ascii_only else "…")
    return "\n".join(shown), is_folded


def summary_text(
    model: Model, grown_leaves: int, path: PruningPath | None, score: float | Errors, lang: Language
) -> str:
    """The tree's size, how it was pruned, which columns matter, and its training score."""
    say = Phrases(lang)
    n_leaves, depth = model.nodes.n_leaves, model.nodes.height
    lines = [say("size", leaves=leaves_text(n_leaves, say), depth=depth, algorithm=model.algorithm)]
    if grown_leaves > n_leaves:
        grown = leaves_text(grown_leaves, say)
        lines.append(say("pruned", grown=grown, n=n_leaves, how=_how_pruned(model, path, say)))
    if model.importances.any():
        lines.append(say("importance", columns=_importances(model, say)))
    lines.append(say("expect worse", score=_score_text(score, say)))
    return "\n".join(lines)


def _how_pruned(model: Model, path: PruningPath | None, say: Phrases) -> str:
    if path is None:
        return ""
    error = path.errors[path.chosen]
    figure = (
        say("rmse", figure=measure_text(math.sqrt(error)))
        if model.schema.is_regression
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
