"""Encodes a single row, given as a dict or as a list in column order."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gaintree.data.matching import names_among
from gaintree.data.missing import level_codes, missing_numbers
from gaintree.data.series import is_instance
from gaintree.data.spelling import sources_among
from gaintree.data.tables import TableLike
from gaintree.data.units import Settled, doubts_of
from gaintree.data.values import EXACT_INTEGERS, Value, as_number, plain, some_names, warn_unseen
from gaintree.errors import CellTypeError, DataError
from gaintree.messages import Message
from gaintree.tree.nodes import Model
from gaintree.tree.routing import routes_of
from gaintree.tree.schema import Column, Schema

Row = Mapping[Any, Any] | Iterable[Any]


def sole_row(X: TableLike, schema: Schema, names: Sequence[str]) -> Row | None:
    """The cells for `names` of an array or frame of one row, if it plainly has those columns."""
    if type(X) is np.ndarray:
        return X[0] if X.ndim == 2 else None
    is_polars = is_instance(X, "polars", "DataFrame")
    if not (schema.named and (is_polars or is_instance(X, "pandas", "DataFrame"))):
        return None
    labels = X.columns if is_polars else X.columns.tolist()
    places = dict(zip(labels, range(len(labels)), strict=True))
    if len(places) < len(labels) or not all(map(places.__contains__, names)):
        return None
    if is_polars:
        return {name: X.item(0, name) for name in names}
    row = X.iloc[0]
    # Beside floats, an integer has become one, and a long code may then be its neighbour.
    if row.dtype.kind == "f" and (abs(row.to_numpy(float)) >= EXACT_INTEGERS).any():
        return None
    cells = row.tolist()
    return {name: cells[places[name]] for name in names}


def encode_row(model: Model, row: Row) -> list[float]:
    """A number for each column: its value or NaN, or a level's code, blank or unseen.

    Only the tested columns are read and checked, and the others are NaN.
    """
    cells, doubts = row_cells(model, row), doubts_of(model)
    encoded = [math.nan] * len(cells)
    unseen: dict[str, list[Value]] = {}
    for position in routes_of(model).tested.tolist():
        column, cell = model.schema.columns[position], cells[position]
        value = plain(cell, column.name)
        try:
            number = _encode(value, column)
        except CellTypeError:
            if not isinstance(value, str):
                raise
            from gaintree.data.reading.scoring import parse_cell

            cell = parse_cell(column, value, lenient=True)
            number = _encode(plain(cell, column.name), column)
        if (doubt := doubts.get(column.name)) and not isinstance(cell, Settled):
            doubt.check(column.name, np.array([number]), lambda _: Message("the row"))
        if column.is_unseen(number):
            unseen[column.name] = [value]
        encoded[position] = number
    warn_unseen(unseen)
    return encoded


def _encode(value: Value, column: Column) -> float:
    if column.is_categorical:
        return level_codes([value], column)[0]
    number = as_number(value, column)
    return math.nan if column.notation and number in missing_numbers(column) else number


def row_cells(model: Model, row: Any) -> Sequence[Any]:  # noqa: ANN401
    """The row's values in column order."""
    schema = model.schema
    if is_instance(row, "pandas", "Series"):
        labels = row.index.tolist()
        texts, numbered = list(map(str, labels)), labels == list(range(len(labels)))
        if called := names_among(schema, texts, numbered=numbered):
            own = dict(zip(called, schema.positions, strict=True))
            row = {own.get(text, text): cell for text, cell in zip(texts, row, strict=True)}
    if isinstance(row, Mapping):
        named = {str(key): value for key, value in row.items()}
        if strangers := [key for key in named if key not in schema.positions]:
            sources = sources_among([*schema.positions, schema.target.name], named)
            named |= {name: named[key] for name, key in sources.items()}
            strangers = [key for key in strangers if key not in sources.values()]
            tested = (schema.columns[at].name for at in routes_of(model).tested)
            # An absent column is a blank, unless another key may be a slip for it.
            if strangers and (lacking := [name for name in tested if name not in named]):
                raise DataError(
                    "The tree has no column {unknown}, and the row lacks {lacking}. Mend the name, "
                    "or write None for a blank.",
                    unknown=some_names(strangers),
                    lacking=some_names(lacking),
                )
        return [named.get(name) for name in schema.positions]
    if isinstance(row, str | bytes) or not isinstance(row, Iterable) or hasattr(row, "columns"):
        raise DataError(
            "A row is a dict, or a list in column order, not a {type}.", type=type(row).__name__
        )
    cells = list(row)
    if len(cells) != len(schema.columns):
        raise DataError(
            "The row has {n:,} values, but the tree was trained on {wanted:,} columns. Write None "
            "for a blank, or give a dict.",
            n=len(cells),
            wanted=len(schema.columns),
        )
    return cells
