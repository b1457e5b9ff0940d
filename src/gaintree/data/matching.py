"""Finds a tree's columns in a new table, and encodes them as in training."""

from collections.abc import Sequence

import numpy as np

from gaintree.arrays import Array
from gaintree.data.raw import Cells, Coded, as_coded, numbers_of, used_values
from gaintree.data.tables import Table, TableLike, open_table, refuse_repeats
from gaintree.data.values import (
    KIND_WORDS,
    MICROSECONDS_A_DAY,
    Value,
    as_code,
    some_names,
    warn_unseen,
    wrong_type,
)
from gaintree.errors import DataError
from gaintree.tree.batch import Batch
from gaintree.tree.schema import UNSEEN_CODE, Column, Schema


def match_table(schema: Schema, X: TableLike, positions: Sequence[int]) -> Batch:
    """The schema's columns at `positions`, read from `X`. Warns once of any unseen values."""
    table = open_table(X)
    if table.n_rows == table.n_columns == 0:
        table = open_table(np.empty((0, len(schema.columns))))
    batch = Batch(table.n_rows, [], [])
    unseen: dict[str, list[Value]] = {}
    for position, source in zip(positions, _sources(schema, table, positions), strict=True):
        column = schema.columns[position]
        cells = table.read(source, column.name)
        if column.is_categorical:
            coded = as_coded(cells, column.name)
            batch.columns.append(coded.codes)
            batch.lookups.append(_lookup(coded, column, unseen))
        else:
            batch.columns.append(_numbers(cells, column))
            batch.lookups.append(None)
    warn_unseen(unseen)
    return batch


def _sources(schema: Schema, table: Table, positions: Sequence[int]) -> Sequence[int]:
    """Where in the table each wanted column is."""
    names = table.names
    if names is not None and (schema.named or schema.positions.keys() <= set(names)):
        found = dict(zip(names, range(len(names)), strict=True))
        wanted = [schema.columns[position].name for position in positions]
        if len(found) < len(names):
            refuse_repeats(list(filter(set(wanted).__contains__, names)))
        if lacking := [name for name in wanted if name not in found]:
            raise DataError(
                f"The tree tests {some_names(lacking)}, which the table lacks. "
                f"Its columns are {some_names(names)}."
            )
        return [found[name] for name in wanted]
    if table.n_columns != len(schema.columns):
        raise DataError(
            f"X has {table.n_columns} features, but gaintree is expecting {len(schema.columns)} "
            "features as input. Columns without names go by position, so give them all."
        )
    return positions


def _lookup(coded: Coded, column: Column, unseen: dict[str, list[Value]]) -> list[int]:
    """The column's own code for each of the table's. Adds to `unseen`."""
    lookup = list(map(column.codes.get, coded.distinct))  # type: ignore[arg-type]
    if None not in lookup:
        return lookup  # type: ignore[return-value]
    values = used_values(coded)
    codes = [as_code(value, column) for value in values]
    if strangers := [
        value for value, code in zip(values, codes, strict=True) if code == UNSEEN_CODE
    ]:
        unseen[column.name] = strangers
    return codes


def _numbers(cells: Cells, column: Column) -> Array:
    if isinstance(cells, Coded):
        return numbers_of(cells, column)
    if cells.kind == column.kind:
        return cells.values
    if "number" not in (cells.kind, column.kind):
        values = cells.values
        is_date = column.kind == "date"
        return values // MICROSECONDS_A_DAY if is_date else values * float(MICROSECONDS_A_DAY)
    if not np.isnan(cells.values).all():
        raise wrong_type(column, KIND_WORDS[cells.kind])
    return cells.values
