"""`gaintree.evaluate`: a saved tree's scores on new rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from gaintree.arrays import Array
from gaintree.data.classes import with_event
from gaintree.data.encode import encode_columns
from gaintree.data.encoded import TrainingTable
from gaintree.data.limits import MAX_CLASSES
from gaintree.data.reading.options import FileOptions
from gaintree.data.reading.tested import by_name, read_answered, tested_columns, with_exposure
from gaintree.data.tables import TableLike, is_path
from gaintree.data.target import encode_target, encode_weights
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.learn.evaluation import score
from gaintree.learn.preparation import check_targets, class_totals
from gaintree.messages import Cell, Message, Option, Variants, log
from gaintree.options import refuse_unknown
from gaintree.public import Tree, load
from gaintree.show.scores import Evaluation, blank_notices
from gaintree.tree.nodes import BLEND, Model
from gaintree.tree.schema import Column, Label, Schema


def evaluate(
    tree: Any,  # noqa: ANN401
    data: TableLike,
    target: str | int | None = None,
    *,
    weight: str | int | None = None,
    exposure: str | int | None = None,
    event: Label | None = None,
    n_jobs: int | None = None,
    **options: Any,  # noqa: ANN401
) -> Evaluation:
    """Test a tree on rows that it did not learn from, as `gaintree evaluate --model` does.

    Args:
        tree: A `Tree`, a `Fit`, a fitted estimator, or the path of a model file.
        data: A file or a table with the tested columns and the target.
        target: The target's name there, if it is not the one that it had in training.
        weight: A column of how many rows each row counts as.
        exposure: For a tree of rates, the exposure's name there, if it is not as in training.
        event: The class of interest, if it is not the tree's own.
        n_jobs: Threads; all cores unless given.
        **options: Those of `read_table`, but for the ones about a column's type.
    """
    refuse_unknown(options, FileOptions)
    tree = as_tree(tree)
    if not isinstance(target, str | int | None) or not isinstance(weight, str | int | None):
        raise ParameterError("target and weight must name columns of the table.")
    model, tested = with_exposure(tree.model, exposure), tested_columns(tree.model)
    model = with_event(model, event)
    column = model.schema.target
    column = column if target is None else replace(column, name=str(target))
    weight = None if weight is None else str(weight)
    frame, notices = read_answered(model, data, FileOptions(**options), column, weight)
    weight = model.schema.exposure.name if model.schema.exposure else weight
    if model.schema.is_regression:
        actual = encode_target(frame[column.name], regression=True)[1]
    else:
        column, actual = _classes(column, frame[column.name], notices)
    schema = Schema(tested, column)
    weights = encode_weights(frame[weight] if weight else None, frame.height)
    table = TrainingTable(
        schema, encode_columns(schema, frame, range(len(tested))), actual, weights
    )
    check_targets(table)
    scores = score(model, table, n_jobs)
    log(*(blanks := blank_notices(scores)))
    found = Evaluation(model.algorithm, tree.n_leaves, scores, notices=(*notices, *blanks))
    is_steered = bool(model.edits) or model.refitted
    return replace(found, on_training_rows=is_steered and _has_counted(model, table, frame))


def _has_counted(model: Model, table: TrainingTable, frame: pl.DataFrame) -> bool:
    """Whether a table has the targets of the tree's root, and the rows of its leaves."""
    nodes, weights = model.nodes, table.row_weights()
    if model.schema.is_regression:
        moments = [weights.sum(), np.average(table.target, weights=weights)]
        return np.allclose(moments, nodes.counts[0, :2], 1e-9, 1e-9 * model.target_sd)
    totals = class_totals(table)
    if len(totals) > len(model.schema.classes) or not np.allclose(totals, nodes.counts[0], 1e-9):
        return False
    ends = np.bincount(Tree(by_name(model)).apply(frame), weights, len(nodes))
    shares_rows = (nodes.saw_blank & (nodes.blank_branch == BLEND)).any()
    return bool(shares_rows) or np.allclose(*np.stack((ends, model.rows))[:, nodes.n_children == 0])


def as_tree(given: Any) -> Tree:  # noqa: ANN401
    """The tree of whatever may stand for one."""
    tree = load(given) if is_path(given) else getattr(given, "tree_", getattr(given, "tree", given))
    if not isinstance(tree, Tree):
        raise ParameterError("Give a Tree, a Fit, a fitted estimator or a model's path.")
    return tree


def training_evaluation(model: Model, table: TrainingTable, n_jobs: int | None) -> Evaluation:
    """The scores of a tree whose making cannot be replayed, on its own rows, and said to be so."""
    scores = score(model, table, n_jobs)
    notice = Message(
        "These figures are of the training rows: cross-validation cannot replay edits, a refit or "
        "a saved tree. Test it on other rows, with {way}.",
        way=Variants(
            "gaintree.evaluate(tree, table)",
            Message("gaintree evaluate DATA {option} MODEL", option=Option("model")),
        ),
    )
    log(*(notices := (notice, *blank_notices(scores))))
    leaves = model.nodes.n_leaves
    return Evaluation(model.algorithm, leaves, scores, notices=notices, on_training_rows=True)


def _classes(target: Column, labels: pl.Series, notices: list[Message]) -> tuple[Column, Array]:
    """The target with the classes that training never saw, and each row's code."""
    distinct = labels.unique().sort().to_list()
    unseen = [label for label in distinct if label not in target.codes]
    if len(unseen) > MAX_CLASSES:
        raise DataError(
            "{column!r} has {n:,} values that are none of the tree's classes. "
            "Name the column of classes with {option}.",
            column=target.name,
            n=len(unseen),
            option=Option("target", ...),
        )
    if unseen:
        template = "Classes that training never saw count as errors: {names}."
        notices.append(Message(template, names=some_names(unseen, Cell)))
        log(notices[-1])
    target = replace(target, levels=(*target.levels, *unseen))
    codes = np.array([target.codes[label] for label in distinct], np.int32)
    return target, codes[labels.rank("dense").to_numpy() - 1]
