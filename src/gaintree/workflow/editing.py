"""Finds the nodes, columns and values that an edit names, and words what came of it."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from gaintree.data.missing import BLANKS
from gaintree.data.notation import Notation
from gaintree.data.reading.options import find_column
from gaintree.data.reading.scoring import example_of, parse_cell
from gaintree.data.spelling import level_spelt
from gaintree.data.values import as_number, plain, some_names
from gaintree.errors import DataError, ParameterError
from gaintree.learn.editing.alignment import lost_order
from gaintree.learn.editing.editor import Editor
from gaintree.learn.editing.growing import grow
from gaintree.learn.editing.splitting import Group
from gaintree.messages import Cell, Joined, Message, Option
from gaintree.tree.nodes import Model
from gaintree.tree.schema import BLANK_CODE, Column


def column_position(model: Model, name: object) -> int:
    """The position of the column that a split names."""
    positions = model.schema.positions
    try:
        return positions[find_column(name, list(positions), Option("split"))]
    except ParameterError as error:
        template = "{why} To add a column of the table to a saved tree's, give {option}."
        raise ParameterError(template, why=error.message, option=Option("keep", ...)) from None


def split_point(column: Column, at: object) -> float | Group | None:
    """The threshold or the group that `at` stands for. `?` is a blank."""
    if column.kind == "ordered" and not column.levels:
        raise ParameterError(lost_order([column.name]))
    if at is None or (column.is_categorical and not column.levels):
        return None  # a column with no levels has no split, whatever is asked
    if isinstance(at, str) and at.strip() == "?" and at not in column.codes:
        return Group([BLANK_CODE])
    return _group(column, at) if column.is_categorical else _threshold(column, at)


def _threshold(column: Column, at: object) -> float:
    try:
        value = parse_cell(column, at) if isinstance(at, str) else at
        number = as_number(plain(value, column.name), column)
    except DataError:
        number = math.nan
    if not math.isfinite(number):
        raise ParameterError(
            "{column!r} cannot be split at {at}. Give {example}, or ? for the blanks.",
            column=column.name,
            at=Cell(at),
            example=example_of(column, Notation.parse(column.notation)),
        )
    return number


def _group(column: Column, at: object) -> Group:
    """One level of an ordered column stands for all up to it."""
    is_one = isinstance(at, str) or not isinstance(at, Iterable)
    if isinstance(at, str) and level_spelt(at, column, by_value=True) is None:
        typed = next(
            csv.reader([" ".join(at.replace("，", ",").splitlines())], skipinitialspace=True), []
        )
        at, is_one = [*filter(None, typed)], False
    codes = [_code(column, level) for level in ([at] if is_one else at)]  # type: ignore[attr-defined]
    return Group(range(codes[0] + 1) if is_one and column.kind == "ordered" else codes)


def _code(column: Column, given: object) -> int:
    value = plain(given, column.name)
    level = value if value in column.codes else level_spelt(str(value), column, by_value=True)
    if value is None or (level is None and value in BLANKS):
        return BLANK_CODE
    if level is None:
        raise ParameterError(
            "{column!r} has no level {level}. Its levels are {levels}.",
            column=column.name,
            level=Cell(value),
            levels=some_names(column.levels, Cell),
        )
    return column.codes[level]  # type: ignore[index]


def grown(editor: Editor, tops: Sequence[int]) -> tuple[Editor, list[Message]]:
    """The tree grown below some nodes, and a notice if the recipe adds nothing."""
    after = grow(editor := replace(editor, pooled=()), tops)
    if after is not editor:
        return after, []
    settings = editor.learner.settings
    limits = [name for name in ("max_leaf_nodes", "max_depth") if getattr(settings, name)]
    notice = Message(
        "Nothing grew below node {nodes}: no split earns its place within the limits ({options} "
        "to change them).",
        nodes=some_names(tops),
        options=Joined([Option(name, ...) for name in (*limits, "prune")]),
    )
    return after, [notice]


def refit_notices(editor: Editor) -> Iterator[Message]:
    """Says which leaves no row reached, and how many rows reached none."""
    model = editor.model
    is_leaf = model.nodes.n_children == 0
    if empty := np.flatnonzero(is_leaf & (model.rows == 0)).tolist():
        template = "Leaves that got no rows take their parent's value: node {nodes}."
        yield Message(template, nodes=some_names(empty))
    if stopped := editor.dead_ends:
        template = "Some rows have a level with no branch at node {nodes}, and are counted there."
        yield Message(template, nodes=some_names(stopped))


def pooling_notices(editor: Editor) -> list[Message]:
    """Says which leaves lost their own values to the monotone columns."""
    template = "To keep the monotone columns so, leaves share their values: node {nodes}."
    return [Message(template, nodes=some_names(editor.pooled))] if editor.pooled else []
