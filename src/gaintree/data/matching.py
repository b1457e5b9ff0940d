"""Finds a tree's columns in a new table, and encodes them as in training."""

import math
from collections.abc import Sequence

import numpy as np

from gaintree.arrays import Array
from gaintree.data.missing import level_codes, missing_numbers
from gaintree.data.raw import Cells, Coded, as_coded, numbers_of, used_values
from gaintree.data.spelling import sources_among
from gaintree.data.tables import Table, TableLike, open_table, refuse_repeats
from gaintree.data.values import (
    KIND_WORDS,
    MICROSECONDS_A_DAY,
    Value,
    some_names,
    warn_unseen,
    warn_unusual,
    wrong_type,
)
from gaintree.errors import DataError
from gaintree.messages import Message
from gaintree.tree.batch import Batch
from gaintree.tree.nodes import Model
from gaintree.tree.routing import routes_of
from gaintree.tree.schema import BLANK_CODE, Column, Schema


def match_tested(model: Model, X: TableLike) -> Batch:
    """The columns that a model tests. Warns of one that has lost all its values."""
    positions, nodes = routes_of(model).tested.tolist(), model.nodes
    batch = match_table(model.schema, X, positions)
    emptied = [
        model.schema.columns[position].name
        for position, cells, lookup in zip(positions, batch.columns, batch.lookups, strict=True)
        if len(cells) > 1
        and is_all_blank(cells, lookup)
        and not nodes.saw_blank[nodes.column == position].any()
    ]
    if emptied:
        warn_unusual(
            Message(
                "Every row is blank in {columns}, where the tree's tests met no blank in training. "
                "Check that the values were not lost.",
                columns=some_names(emptied),
            )
        )
    return batch


def is_all_blank(cells: Array, lookup: list[int] | None = None) -> bool:
    """Of numbers, or of codes under their `lookup`. The first cell nearly always settles it."""
    if lookup is None:
        return math.isnan(cells[0]) and bool(np.isnan(cells).all())
    codes = [*lookup, BLANK_CODE]
    return codes[cells[0]] == BLANK_CODE and bool((np.take(codes, cells) == BLANK_CODE).all())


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
            numbers = _numbers(cells, column)
            if marks := missing_numbers(column):
                numbers = np.where(np.isin(numbers, marks), np.nan, numbers)
            batch.columns.append(numbers)
            batch.lookups.append(None)
    warn_unseen(unseen)
    return batch


def _sources(schema: Schema, table: Table, positions: Sequence[int]) -> Sequence[int]:
    """Where in the table each wanted column is."""
    names = table.names or [str(at) for at in range(table.n_columns) if table.numbered]
    if (called := names_among(schema, names, numbered=table.names is None)) is not None:
        found = dict(zip(names, range(len(names)), strict=True))
        wanted = [called[position] for position in positions]
        if not all(map(found.__contains__, wanted)):
            alike = sources_among([*called, schema.target.name], names)
            wanted = [alike.get(name, name) for name in wanted]
        if len(found) < len(names):
            refuse_repeats(list(filter(set(wanted).__contains__, names)))
        if lacking := [name for name in wanted if name not in found]:
            raise DataError(
                "The tree tests {lacking}, which the table lacks. Its columns are {names}.",
                lacking=some_names(lacking),
                names=some_names(names),
            )
        return [found[name] for name in wanted]
    if table.n_columns != len(schema.columns):
        raise DataError(
            "X has {columns} features, but gaintree is expecting {wanted} features as input. "
            "Columns without names go by position, so give them all.",
            columns=table.n_columns,
            wanted=len(schema.columns),
        )
    return positions


def names_among(schema: Schema, labels: Sequence[str], *, numbered: bool) -> list[str] | None:
    """What a table with these labels calls the schema's columns; None if they go by position.

    Labels that are merely `numbered` 0, 1, 2, ... are no names. But in another order they are, so
    the same numbers on both sides are matched by label.
    """
    own = list(schema.positions)
    if numbered:
        choices = [own] if schema.named and labels else []
    elif schema.named:
        return own
    else:
        choices = [own, [str(at) for at in range(len(own))]]
    return next((names for names in choices if set(labels).issuperset(names)), None)


def _lookup(coded: Coded, column: Column, unseen: dict[str, list[Value]]) -> list[int]:
    """The column's own code for each of the table's. Adds to `unseen`."""
    lookup = list(map(column.codes.get, coded.distinct))  # type: ignore[arg-type]
    if None not in lookup:
        return lookup  # type: ignore[return-value]
    values = used_values(coded)
    codes = level_codes(values, column)
    if strangers := [
        value for value, code in zip(values, codes, strict=True) if column.is_unseen(code)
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
