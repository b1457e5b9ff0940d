"""Columns that held only 0 and 1. Views word their tests as `= 0` and `= 1`.

The tests are thresholds all the same, so a view of a row that holds anything else gives those.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gaintree.arrays import Array, Flags, Longs
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Schema

_GLANCE_ROWS, _BLOCK_CELLS = 4, 2**18


def is_other(cells: Array | float) -> Flags:
    """Which numbers are neither 0, 1 nor blank."""
    return np.asarray((cells != 0) & (cells != 1) & ~np.isnan(cells))


def binary_columns(matrix: Array) -> Longs:
    """The columns of a matrix that hold only 0, 1 and blanks. Most fail at their first cells."""
    left, start, n_rows = np.arange(matrix.shape[1]), 0, _GLANCE_ROWS
    while len(left) and start < len(matrix):
        block = matrix[start : start + n_rows, left[0] : left[-1] + 1]
        if np.count_nonzero(block == 0) + np.count_nonzero(block == 1) < block.size:
            left = left[~np.take(is_other(block).any(axis=0), left - left[0])]
        start, n_rows = start + n_rows, _BLOCK_CELLS // block.shape[1] + 1
    return left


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
