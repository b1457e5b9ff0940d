"""Learns the tree below some nodes afresh, by its recipe."""

from collections.abc import Iterable
from dataclasses import replace

from gaintree.learn.algorithms import recipe_for
from gaintree.learn.config import NO_LIMIT
from gaintree.learn.criteria import weighted_impurities
from gaintree.learn.editing.editor import Editor
from gaintree.learn.fitting import fit_rows
from gaintree.learn.growth.grower import single_leaf
from gaintree.learn.preparation import class_totals
from gaintree.learn.rows import LocalRows
from gaintree.learn.stages.cost_complexity import N_FOLDS, folds
from gaintree.learn.validation import in_codes_of
from gaintree.learn.variants import repays_teacher
from gaintree.tree.nodes import Model

# A whole tree must clearly beat chance, but a subtree within it never had to.
_CHANCE_BITS = 1.0


def grow(editor: Editor, tops: Iterable[int]) -> Editor:
    """The tree learned afresh below `tops`, but for splits made by hand and the tests above them.

    Under a limit on leaves, the nodes share what is left of it by their rows.
    """
    model, limit = editor.model, editor.learner.settings.max_leaf_nodes
    roots = _open_nodes(model, tops)
    weights = model.rows[roots]
    spare = (limit or 0) - model.nodes.n_leaves + int((model.nodes.leaves_below[roots] - 1).sum())
    # A change moves only the nodes after it, so the last goes first.
    for at, node in reversed(list(enumerate(roots))):
        part = round(max(spare, 0) * weights[at] / (weights[: at + 1].sum() or 1.0))
        subtree, has_values = _learned(editor, node, part if limit else NO_LIMIT)
        spare -= subtree.nodes.n_leaves - 1
        if len(subtree.nodes) > 1 or editor.model.nodes.n_children[node]:
            editor = editor.grafted(node, subtree, "grow", keeps_values=has_values)
    return editor


def _open_nodes(model: Model, tops: Iterable[int]) -> list[int]:
    """The highest nodes, from `tops` down, that have no split by hand at or below them."""
    nodes = model.nodes
    by_hand = [node for node, edit in model.edits.items() if edit == "split"]
    held = set(by_hand).union(*map(nodes.ancestors, by_hand))
    pending, found = list(tops), set()
    for node in pending:
        if node in held:
            pending += nodes.children(node)
        else:
            found.add(node)
    return sorted(node for node in found if found.isdisjoint(nodes.ancestors(node)))


def _learned(editor: Editor, node: int, most_splits: int) -> tuple[Model, bool]:
    """The tree of a node's rows, and whether its values are more than its counts would give.

    Limits keep their meaning for the whole table.
    """
    learner, prepared, tally = editor.learner, editor.rows.prepared, editor.draft.tallies[node]
    settings, depth = learner.settings, int(editor.model.nodes.depth[node])
    most_depth = min((settings.max_depth or NO_LIMIT) - depth, most_splits)
    if most_depth < 1 or not weighted_impurities(learner.config, tally[None]).any():
        return learner.model(single_leaf(tally, 0), editor.model.nodes.value[[node]]), False
    rows, weights = editor.rows_at(node)
    table = replace(editor.rows.table.take(rows), weights=weights) if node else editor.rows.table
    totals, config = class_totals(table), prepared.config
    config = config._replace(
        max_depth=most_depth,
        max_splits=most_splits if config.best_first else NO_LIMIT,
        first_column=-1 if node else config.first_column,
    )
    part = float(totals @ prepared.class_weights / (prepared.class_totals @ prepared.class_weights))
    settings = replace(
        settings,
        first=None if node else settings.first,
        max_leaf_nodes=settings.max_leaf_nodes and most_splits + 1,
        ccp_alpha=settings.ccp_alpha and settings.ccp_alpha / part,
    )
    if settings.validation:
        validation = in_codes_of(table.schema, settings.validation)
        rows, weights = editor.rows_at(node, validation)
        settings.validation = replace(validation.take(rows), weights=weights)
    own = LocalRows(table, prepared._replace(config=config, class_totals=totals))
    # A part of the table is spared the work that the whole was.
    if node and not repays_teacher(editor.rows):
        settings = replace(settings, criterion=learner.recipe.criterion)  # type: ignore[arg-type]
    has_one_fold = len(folds(learner)) == 1 and part * N_FOLDS > 1
    recipe = replace(
        recipe_for(settings, regression=table.schema.is_regression), has_one_fold=has_one_fold
    )
    if node:
        recipe = replace(recipe, chance_bits=min(recipe.chance_bits, _CHANCE_BITS))
    result = fit_rows(own, recipe, settings, None)
    return result.model, result.taught is not None or bool(result.model.monotone)
