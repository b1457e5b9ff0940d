"""The splits that a person may choose at a node: each column's best, or one that they give."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.encoded import blank_cells
from gaintree.errors import ParameterError
from gaintree.learn.best_splits import BestSplit, best_splits
from gaintree.learn.conversion import gains_with_blanks
from gaintree.learn.criteria import weighted_impurities
from gaintree.learn.draft import Draft
from gaintree.learn.editing.editor import Editor
from gaintree.learn.growth.branching import make_children
from gaintree.learn.growth.grower import WeightedRows, single_leaf
from gaintree.learn.leaf_values import plain_values
from gaintree.learn.tallies import merge_alike, tally_of, weights_of
from gaintree.messages import Option, Variants
from gaintree.threads import Threads, thread_count
from gaintree.tree.nodes import BLEND, GROUPS, PRESENCE, THRESHOLD, Model
from gaintree.tree.schema import BLANK_CODE


class Group(NamedTuple):
    """The codes that go one way, while all others go the other. `BLANK_CODE` may be one."""

    codes: Collection[int]


def cut(editor: Editor, node: int) -> Editor:
    """The tree with a leaf at `node`."""
    if not editor.model.nodes.n_children[node]:
        raise ParameterError("Node {node} is a leaf already. Cut the node above it.", node=node)
    leaf = stump_model(editor, node, single_leaf(editor.draft.tallies[node], 0))
    return editor.grafted(node, leaf, "cut", keeps_values=False)


def split(editor: Editor, node: int, column: int, at: float | Group | None) -> Editor:
    """The tree with a test of `column` at `node`, and leaves below it."""
    if at is None:
        stump = candidates(editor, node, [column])[0].stump
    else:
        stump = _given_split(editor, node, column, at)
        _check_direction(editor, node, stump)
    if len(stump.nodes) == 1:
        raise ParameterError(
            "{column!r} has no split at node {node}: the rows there have one value of it, or one "
            "target, or each split leaves too few on a side or goes against a monotone column. "
            "Choose another column, or give the split.",
            column=editor.model.schema.columns[column].name,
            node=node,
        )
    gains = gains_with_blanks(editor.learner.config, stump, stump)
    stump = editor.learner.apply((editor.learner.recipe.finisher,), stump)
    return editor.grafted(
        node, replace(stump_model(editor, node, stump), gains=gains), "split", keeps_values=False
    )


def candidates(editor: Editor, node: int, columns: Sequence[int]) -> list[BestSplit]:
    """The best split of each of some columns at a node, within the recipe's least leaf."""
    learner = editor.learner
    with Threads(thread_count(learner.settings.n_jobs)) as threads:
        return best_splits(editor.rows, learner.config, _weighted(editor, node), threads, columns)


def stump_model(editor: Editor, node: int, stump: Draft) -> Model:
    """A split of a node as a tree of its own, with its threshold placed as the recipe would."""
    values = editor.model.nodes.value[[node] * len(stump.nodes)]
    return editor.within_reach(node, editor.learner.model(stump, values))


def _weighted(editor: Editor, node: int) -> WeightedRows:
    """The rows that reach a node, with class weights."""
    rows, weights = editor.rows_at(node)
    if not len(rows):
        raise ParameterError("No row reaches node {node}. Choose another node.", node=node)
    if editor.model.class_weights is not None:
        by_class = editor.rows.prepared.class_weights[editor.rows.table.target[rows]]
        weights = by_class if weights is None else by_class * weights
    return WeightedRows(rows, weights)


def _given_split(editor: Editor, node: int, column: int, at: float | Group) -> Draft:
    """A two-way test. Blanks that it does not place are placed as the recipe would."""
    table, config = editor.rows.table, editor.learner.config
    rows, weights = _weighted(editor, node)
    cells, targets = table.columns[column][rows], table.target[rows]
    tested = table.schema.columns[column]
    is_blank = blank_cells(tested, cells)
    stump = single_leaf(editor.draft.tallies[node], 0).with_capacity(2, 0)
    root, blank_branch = stump.nodes[0], None
    root["column"], root["first_child"], root["n_children"] = column, 1, 2
    if not isinstance(at, Group):
        root["split"], root["low"], root["high"] = THRESHOLD, at, np.nextafter(at, np.inf)
        is_second = cells.astype(np.float64) > at
    elif set(at.codes) == {BLANK_CODE}:
        root["split"], blank_branch, is_second = PRESENCE, 1, is_blank
    else:
        codes = np.arange(len(tested.levels))
        sides = ~np.isin(codes, list(at.codes))
        blank_branch = 0 if BLANK_CODE in at.codes else None
        if tested.name in editor.model.monotone and sides[:1].any():
            # A monotone column's lower levels take the first branch.
            sides, blank_branch = ~sides, None if blank_branch is None else 1
        root["split"], root["level_stop"], is_second = GROUPS, len(codes), sides[cells]
        stump = stump._replace(levels=np.stack((codes, sides), axis=1, dtype=np.int32))
    parts = np.where(is_blank, 2, is_second)
    tallies = np.stack(
        [
            tally_of(config, targets[each], None if weights is None else weights[each])
            for each in (parts == part for part in range(3))
        ]
    )
    sizes = weights_of(config, tallies)
    if not (sizes[0] and sizes[2 if root["split"] == PRESENCE else 1]):
        raise ParameterError(
            "That split of {column!r} leaves a side of node {node} empty. Give one that parts the "
            "rows there, or none for the column's best.",
            column=tested.name,
            node=node,
        )
    is_blended = config.blends_blanks and blank_branch is None
    if blank_branch is None:
        blank_branch = BLEND if is_blended else _better_side(editor, tallies)
    root["blank_branch"], stump.tallies[1:] = blank_branch, tallies[:2]
    known = np.vstack((merge_alike(config, [*tallies[:2]]), tallies[:2]))
    root["gain"] = weighted_impurities(config, known) @ [1, -1, -1]
    with np.errstate(over="ignore"):  # its hash wraps around
        config = config._replace(blends_blanks=is_blended)
        make_children(config, root, stump.nodes[1:], stump.tallies[1:], tallies[2])
    root["blank_branch"] = blank_branch
    return stump


def _check_direction(editor: Editor, node: int, stump: Draft) -> None:
    """Refuse a split of a monotone column whose levels or values are out of order."""
    model, root = editor.model, stump.nodes[0]
    name = model.schema.columns[root["column"]].name
    if not (direction := model.monotone.get(name)) or root["split"] == PRESENCE:
        return
    _, first, second = plain_values(editor.learner.config, stump)[:, model.event or 0]
    if direction * (second - first) < 0 or (np.diff(stump.levels[:, 1]) < 0).any():
        raise ParameterError(
            "That split of node {node} goes against {option}: its sides are the wrong way round, "
            "or its levels are not in a row. Choose another.",
            node=node,
            option=Variants(
                Option("monotonic_cst", {name: direction}),
                Option("increasing" if direction > 0 else "decreasing", name),
            ),
        )


def _better_side(editor: Editor, tallies: Floats) -> int:
    """The side that the third tally, of blanks, should join; if it is empty, the heavier."""
    config = editor.learner.config
    first, second, blanks = weights_of(config, tallies)
    joined = merge_alike(config, [tallies[:2], tallies[[2, 2]]])
    losses = weighted_impurities(config, joined) - weighted_impurities(config, tallies[:2])
    return int(losses[1] <= losses[0] if blanks else second > first)
