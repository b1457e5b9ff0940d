"""Turns users' tables into the encoded columns that learning and routing read."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from gaintree.arrays import Array
from gaintree.data.columns import training_column
from gaintree.data.encoded import TrainingTable
from gaintree.data.limits import check_width
from gaintree.data.matching import match_table
from gaintree.data.raw import recode
from gaintree.data.series import Native
from gaintree.data.tables import Table, TableLike, open_table, refuse_repeats
from gaintree.data.target import encode_target, encode_weights
from gaintree.data.values import plain, some_names
from gaintree.errors import DataError, ParameterError
from gaintree.threads import Threads
from gaintree.tree.binary import binary_columns, with_binary
from gaintree.tree.schema import Column, Schema

# Names, positions, or a flag for each column.
ColumnChoice = Iterable[Any]
# In longer columns, nearly all the work is in calls that release the GIL.
_THREADED_ROWS = 100_000


def training_table(
    X: TableLike,
    y: Native,
    *,
    regression: bool,
    sample_weight: Native = None,
    categorical_features: ColumnChoice | None = None,
    feature_names: Iterable[Any] | None = None,
    n_threads: int = 1,
) -> TrainingTable:
    """Check and encode a table for learning. Columns of numbers are not copied."""
    table = open_table(X)
    _check_shape(table)
    target_column, target = encode_target(y, regression=regression)
    if len(target) != table.n_rows:
        raise DataError(
            "X has {rows:,} rows, but y has {n:,} values.", rows=table.n_rows, n=len(target)
        )
    weights = encode_weights(sample_weight, table.n_rows)
    given = _given_names(table, feature_names)
    names = given or [f"x{position}" for position in range(table.n_columns)]
    categorical = _chosen(categorical_features, names)
    # One sweep of a row-major matrix is much quicker than a sweep for each column.
    matrix = table.matrix
    binary = set() if matrix is None else set(binary_columns(matrix).tolist()) - categorical
    finite = matrix is not None and (len(binary) == len(names) or not np.isinf(matrix).any())

    def encode(at: int) -> tuple[Column, Array]:
        cells = table.read(at, names[at])
        return training_column(cells, names[at], categorical=at in categorical, finite=finite)

    with Threads(n_threads if table.n_rows >= _THREADED_ROWS else 1) as threads:
        encoded = threads.map(encode, range(len(names)))
    schema = Schema(tuple(column for column, _ in encoded), target_column, named=bool(given))
    schema = with_binary(schema, binary) if binary else schema
    return TrainingTable(schema, [cells for _, cells in encoded], target, weights)


def encode_columns(schema: Schema, X: TableLike, positions: Sequence[int]) -> list[Array]:
    """The schema's columns at `positions`, read from `X`: numbers, or codes of the levels."""
    batch = match_table(schema, X, positions)
    return [
        cells if lookup is None else recode(cells, lookup, len(schema.columns[position].levels))
        for position, cells, lookup in zip(positions, batch.columns, batch.lookups, strict=True)
    ]


def _check_shape(table: Table) -> None:
    if table.n_rows == 0:
        raise DataError("The table has no rows to learn from.")
    if table.n_columns == 0:
        raise DataError(
            "The table has no columns to learn from: 0 feature(s) (shape=({rows}, 0)) while a "
            "minimum of 1 is required.",
            rows=table.n_rows,
        )
    check_width(table.n_columns)


def _given_names(table: Table, feature_names: Iterable[Any] | None) -> list[str] | None:
    names = table.names
    if feature_names is not None:
        names = [str(name) for name in listed(feature_names, "feature_names")]
        if len(names) != table.n_columns:
            raise DataError(
                "feature_names has {n:,} names, but X has {columns:,} columns.",
                n=len(names),
                columns=table.n_columns,
            )
        if table.names not in (None, names):
            raise DataError("X names its own columns. Rename them there, without feature_names.")
    refuse_repeats(names or [])
    return names


def _chosen(choice: ColumnChoice | None, names: list[str]) -> set[int]:
    """The positions of the columns that `categorical_features` picks."""
    if choice is None:
        return set()
    picks = listed(choice, "categorical_features")
    if picks and all(isinstance(pick, bool) for pick in picks):
        if len(picks) != len(names):
            raise ParameterError(
                "categorical_features has {flags:,} flags, but X has {n:,} columns.",
                flags=len(picks),
                n=len(names),
            )
        return {position for position, flag in enumerate(picks) if flag}
    count = len(names)
    positions: dict[object, int] = {at: at % count for at in range(-count, count)}
    positions.update(zip(names, range(count), strict=True))
    if unknown := [pick for pick in picks if pick not in positions]:
        raise ParameterError(
            "categorical_features lists {unknown}, but the {count:,} columns of X are {names}. "
            "Give names, positions or a flag for each column.",
            unknown=some_names(unknown),
            count=count,
            names=some_names(names),
        )
    return {positions[pick] for pick in picks}


def listed(items: Iterable[Any], parameter: str) -> list[Any]:
    """A parameter's items as plain values. A lone text is refused."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise ParameterError(
            "{parameter} must be a list, such as [{items!r}].", parameter=parameter, items=items
        )
    return [plain(item, parameter) for item in items]
