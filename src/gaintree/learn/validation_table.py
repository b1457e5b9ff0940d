"""Checks and encodes the validation rows that a user gives."""

from dataclasses import replace

from gaintree.data.encode import encode_columns
from gaintree.data.encoded import TrainingTable
from gaintree.data.series import Native
from gaintree.data.tables import TableLike
from gaintree.data.target import encode_target, encode_weights
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.learn.preparation import check_targets
from gaintree.messages import Cell, Message, Option
from gaintree.tree.schema import Schema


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
