"""The user's own validation rows, encoded for whichever tree is to be judged on them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array
from gaintree.data.encode import encode_columns
from gaintree.data.encoded import TrainingTable
from gaintree.data.series import Native
from gaintree.data.tables import TableLike
from gaintree.data.target import encode_target, encode_weights
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.learn.preparation import check_targets
from gaintree.learn.rows import LocalRows, TrainingRows
from gaintree.messages import Cell, Message, Option
from gaintree.tree.schema import BLANK_CODE, UNSEEN_CODE, Column, Schema


class ValidationRows(NamedTuple):
    """The rows that a learner can tally, and the weight of those of a class that it never saw."""

    rows: LocalRows
    unseen: float


def validation_table(schema: Schema, given: object) -> TrainingTable:
    """`(X, y)` or `(X, y, sample_weight)` in a training table's columns, with its own classes."""
    if not isinstance(given, tuple | list) or len(given) not in {2, 3}:
        template = "{option} must be (X, y) or (X, y, sample_weight)."
        raise ParameterError(template, option=Option("validation"))
    try:
        return _encoded(schema, *given)
    except DataError as error:
        raise DataError(about_validation(error.message)) from None


def about_validation(message: Message) -> Message:
    """The notice or error, saying which of the two tables it is about."""
    return Message("In the validation rows: {what}", what=message)


def _encoded(schema: Schema, X: TableLike, y: Native, weights: Native = None) -> TrainingTable:
    columns = encode_columns(schema, X, range(len(schema.columns)))
    column, target = encode_target(y, regression=schema.is_regression)
    if not 0 < len(target) == len(columns[0]):
        template = (
            "X has {rows:,} rows, and y has {values:,} values. Give some, and as many of each."
        )
        raise DataError(template, rows=len(columns[0]), values=len(target))
    if column.levels and not any(label in schema.target.codes for label in column.levels):
        raise DataError(
            "The classes are {own}, but training's are {known}. Write them alike.",
            own=some_names(column.levels, Cell),
            known=some_names(schema.classes),
        )
    weights = encode_weights(weights, len(target))
    check_targets(table := TrainingTable(replace(schema, target=column), columns, target, weights))
    return table


def recoded(cells: Array, given: Column, learned: Column) -> tuple[Array, list[int] | None]:
    """Cells and their lookup, for a tree that knows fewer levels, or took numbers as levels."""
    if not learned.is_categorical:
        return cells, None
    levels = given.levels
    if not given.is_categorical:
        values, codes = np.unique(cells, return_inverse=True)
        cells, levels = np.where(np.isnan(cells), BLANK_CODE, codes), tuple(values.tolist())
    return cells, [learned.codes.get(level, UNSEEN_CODE) for level in levels]


def in_codes_of(schema: Schema, table: TrainingTable) -> TrainingTable:
    """The table in another schema's codes. A level or class that it lacks is `UNSEEN_CODE`."""

    def convert(cells: Array, given: Column, learned: Column) -> Array:
        cells, lookup = recoded(cells, given, learned)
        return (
            cells if lookup is None else np.array([*lookup, UNSEEN_CODE, BLANK_CODE], "i4")[cells]
        )

    own = table.only(list(schema.positions))
    columns = list(map(convert, own.columns, own.schema.columns, schema.columns))
    target = convert(table.target, table.schema.target, schema.target)
    return TrainingTable(schema, columns, target, table.weights)


def validation_rows(table: TrainingTable, training: TrainingRows) -> ValidationRows:
    """The table as the training rows were prepared: in their codes, and weighed as they are."""
    table, prepared = in_codes_of(training.schema, table), training.prepared
    weights = table.row_weights() * prepared.weight_scale
    is_unseen = (table.target == UNSEEN_CODE) & (not table.schema.is_regression)
    table = replace(
        table, target=np.where(is_unseen, 0, table.target), weights=weights * ~is_unseen
    )
    return ValidationRows(LocalRows(table, prepared), float(weights[is_unseen].sum()))
