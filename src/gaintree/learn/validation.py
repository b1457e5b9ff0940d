"""The user's own validation rows, encoded for whichever tree is to be judged on them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array
from gaintree.data.encoded import TrainingTable
from gaintree.learn.rows import LocalRows, TrainingRows
from gaintree.tree.schema import BLANK_CODE, UNSEEN_CODE, Column, Schema


class ValidationRows(NamedTuple):
    """The rows that a learner can tally, and the weight of those of a class that it never saw."""

    rows: LocalRows
    unseen: float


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
