"""Encodes a single row, given as a dict or as a list in column order."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gaintree.data.matching import names_among
from gaintree.data.missing import blanked, missing_numbers
from gaintree.data.series import is_instance
from gaintree.data.values import Value, as_code, as_number, plain, some_names, warn_unseen
from gaintree.errors import DataError
from gaintree.tree.schema import Schema

Row = Mapping[Any, Any] | Iterable[Any]


def encode_row(schema: Schema, row: Row, positions: Iterable[int] | None = None) -> list[float]:
    """A number for each column: its value or NaN, or a level's code, blank or unseen.

    Given `positions`, only those columns are read and checked, and the others are NaN.
    """
    cells = row_cells(schema, row)
    encoded = [math.nan] * len(cells)
    unseen: dict[str, list[Value]] = {}
    for position in range(len(cells)) if positions is None else positions:
        column = schema.columns[position]
        value = plain(cells[position], column.name)
        if column.is_categorical:
            encoded[position] = as_code(blanked([value], column)[0], column)
        elif (number := as_number(value, column)) not in missing_numbers(column):
            encoded[position] = number
        if column.is_unseen(encoded[position]):
            unseen[column.name] = [value]
    warn_unseen(unseen)
    return encoded


def row_cells(schema: Schema, row: Any) -> Sequence[Any]:  # noqa: ANN401
    """The row's values in column order."""
    if is_instance(row, "pandas", "Series"):
        labels = row.index.tolist()
        texts, numbered = list(map(str, labels)), labels == list(range(len(labels)))
        if called := names_among(schema, texts, numbered=numbered):
            own = dict(zip(called, schema.positions, strict=True))
            row = {own.get(text, text): cell for text, cell in zip(texts, row, strict=True)}
    if isinstance(row, Mapping):
        named = {str(key): value for key, value in row.items()}
        if strangers := [key for key in named if key not in schema.positions]:
            raise DataError(
                f"The tree has no column {some_names(strangers)}. "
                f"Its columns are {some_names(list(schema.positions))}."
            )
        return [named.get(name) for name in schema.positions]
    if isinstance(row, str | bytes) or not isinstance(row, Iterable) or hasattr(row, "columns"):
        raise DataError(f"A row is a dict, or a list in column order, not a {type(row).__name__}.")
    cells = list(row)
    if len(cells) != len(schema.columns):
        raise DataError(
            f"The row has {len(cells):,} values, but the tree was trained on "
            f"{len(schema.columns):,} columns. Write None for a blank, or give a dict."
        )
    return cells
