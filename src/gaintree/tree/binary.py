"""Columns that held only 0 and 1. Views word their tests as `= 0` and `= 1`.

The tests are thresholds all the same, so a view of a row that holds anything else gives those.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gaintree.arrays import Array, Flags
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Schema


def is_other(cells: Array | float) -> Flags:
    """Which numbers are neither 0, 1 nor blank."""
    return np.asarray((cells != 0) & (cells != 1) & ~np.isnan(cells))


def with_binary(schema: Schema, positions: Iterable[int]) -> Schema:
    """The schema with just these columns marked as holding only 0 and 1."""
    marked = set(positions)
    columns = tuple(
        column if column.is_binary == (at in marked) else replace(column, is_binary=at in marked)
        for at, column in enumerate(schema.columns)
    )
    return replace(schema, columns=columns)


def worded_for(model: Model, cells: Iterable[tuple[int, Array | float]]) -> Model:
    """The model whose wording is true of these cells, which are given by their column's place."""
    binary = {at for at, column in enumerate(model.schema.columns) if column.is_binary}
    others = {at for at, each in cells if at in binary and is_other(each).any()}
    return replace(model, schema=with_binary(model.schema, binary - others)) if others else model
