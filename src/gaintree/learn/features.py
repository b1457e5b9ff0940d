"""The training table as kernels read it, where it lies."""

from typing import Annotated, NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Layout, Longs2D
from gaintree.cells import read_cell, read_cells
from gaintree.compiler import inlined, jitable

COLUMN = np.dtype(
    [
        ("n_levels", "i8"),  # zero for numbers
        ("n_values", "f8"),  # distinct values, up to a cap, that a search is charged for
        ("direction", "i1"),  # 1 if the mean or the second class must rise with it; -1 to fall
        ("by_threshold", "?"),  # or split by levels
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

    places: Longs2D
    columns: Annotated[Array, Layout(COLUMN)]
    size_per_weight: Floats


@inlined
def read_value(features: Features, column: int, row: int) -> float:
    """A number or a level's code; NaN for a blank of either kind."""
    value = read_cell(features.places, column, row)
    return np.nan if features.columns[column]["n_levels"] > 0 and value < 0 else value


@jitable
def read_values(features: Features, column: int, rows: Array, values: Floats) -> None:
    """`read_value` for some rows."""
    read_cells(features.places, column, rows, values)
    if features.columns[column]["n_levels"] > 0:
        for place in range(len(rows)):
            values[place] = np.nan if values[place] < 0 else values[place]


@inlined
def read_target(features: Features, row: int) -> float:
    """A row's class code or number."""
    return read_cell(features.places, len(features.columns), row)
