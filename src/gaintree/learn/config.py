"""A recipe as kernels read it: plain numbers and small arrays."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.cells import read_cell, read_cells
from gaintree.compiler import inlined, jitable

GINI, ENTROPY, SQUARED_ERROR = range(3)

# How columns are compared: by gain, by gain ratio, or by gain less the cost of searching for it.
BY_GAIN, BY_RATIO, BY_NET_GAIN = range(3)

NO_LIMIT = 2**30


class Config(NamedTuple):
    """How to choose splits and when to stop. Sizes are weights without class weights.

    Attributes:
        n_classes: Zero for regression.
        multiway: A branch per level and fractional rows for blanks, as ID3 and C4.5 have.
        j48: Follow J48's limits, tolerances and correction for numbers.
        min_leaf_weight: Like `min_leaf`, with class weights.
        min_gain: A split must lower the weighted impurity by this much.
        min_loss: A node whose weighted impurity is no more than this is a leaf.
        patience: How many splits in a row may fail to repay their search cost.
        n_drawn: How many columns each node draws to choose from.
        thorough: Split on the only column, at its best, even where that could not win.
    """

    impurity: int
    n_classes: int
    choice: int = BY_GAIN
    multiway: bool = False
    j48: bool = False
    max_depth: int = NO_LIMIT
    min_split: float = 0.0
    min_leaf: float = 0.0
    min_leaf_weight: float = 0.0
    min_gain: float = 0.0
    min_loss: float = 0.0
    patience: int = NO_LIMIT
    n_drawn: int = NO_LIMIT
    thorough: bool = False


COLUMN = np.dtype(
    [
        ("n_levels", "i8"),  # zero for numbers
        ("n_values", "f8"),  # distinct values in the table, up to a cap: what a search there costs
        ("cut", "?"),  # split at a threshold, not by levels
        ("averaged", "?"),  # counts towards C4.5's average gain
    ],
    align=True,
)


class Features(NamedTuple):
    """The training table as kernels read it.

    Attributes:
        places: `cells.locate` of the columns, then of the target.
        columns: A `COLUMN` record for each.
        size_per_weight: For each class, the inverse of its class weight.
    """

    places: Longs
    columns: Array
    size_per_weight: Floats


@inlined
def read_value(table: Features, column: int, row: int) -> float:
    """A number or a level's code; NaN for a blank of either kind."""
    value = read_cell(table.places, column, row)
    return np.nan if table.columns[column]["n_levels"] > 0 and value < 0 else value


@jitable
def read_values(table: Features, column: int, rows: Array, values: Floats) -> None:
    """`read_value` for some rows."""
    read_cells(table.places, column, rows, values)
    if table.columns[column]["n_levels"] > 0:
        for place in range(len(rows)):
            values[place] = np.nan if values[place] < 0 else values[place]


@inlined
def read_target(table: Features, row: int) -> float:
    """A row's class code or number."""
    return read_cell(table.places, len(table.columns), row)
