"""A table as the learner reads it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaintree.arrays import Array, Flags, Floats
from gaintree.tree.schema import Column, Schema


def blank_cells(column: Column, cells: Array) -> Flags:
    """Which of an encoded column's cells are blank."""
    return cells < 0 if column.is_categorical else np.isnan(cells)


@dataclass(frozen=True, eq=False)
class TrainingTable:
    """Encoded columns with their target. The arrays may be views of the user's: never write.

    Attributes:
        columns: A one-dimensional array per column, of any stride and any type in
            `gaintree.cells.DTYPES`. Numbers are finite, or NaN for a blank. Categories are
            integer codes, or `BLANK_CODE`.
        target: Class codes as int32, or finite doubles. Contiguous, with no blanks.
        weights: The user's weight of each row: finite, not negative and not all zero.
    """

    schema: Schema
    columns: list[Array]
    target: Array
    weights: Floats | None = None

    @property
    def n_rows(self) -> int:
        """The number of rows, whatever their weights."""
        return len(self.target)

    def row_weights(self) -> Floats:
        """Each row's weight, which is 1 if none was given."""
        return np.ones(self.n_rows) if self.weights is None else self.weights

    def take(self, rows: Array) -> "TrainingTable":
        """Some rows, given their positions or a flag for each."""
        weights = None if self.weights is None else self.weights[rows]
        columns = [cells[rows] for cells in self.columns]
        return replace(self, columns=columns, target=self.target[rows], weights=weights)

    def only(self, names: Sequence[str]) -> "TrainingTable":
        """The table with just these columns."""
        kept = [self.schema.positions[name] for name in names]
        schema = replace(self.schema, columns=tuple(self.schema.columns[at] for at in kept))
        return replace(self, schema=schema, columns=[self.columns[at] for at in kept])
