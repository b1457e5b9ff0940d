"""Decides what a training column is, and encodes its cells."""

from dataclasses import replace

import numpy as np

from gaintree.arrays import Array
from gaintree.data.limits import check_levels
from gaintree.data.notation import Notation
from gaintree.data.raw import (
    Cells,
    Coded,
    Numbers,
    as_coded,
    has_inexact_integers,
    numbers_of,
    recode,
    used_values,
)
from gaintree.data.values import EXACT_INTEGERS, as_levels, kind_of
from gaintree.errors import DataError
from gaintree.tree.schema import BLANK_CODE, Column, Kind, Label

_CLOCK = Notation(clock=True).text()


def training_column(
    cells: Cells, name: str, *, categorical: bool = False, finite: bool = False
) -> tuple[Column, Array]:
    """A column's description and its encoded cells.

    Args:
        cells: The column as it was read.
        name: What to call it.
        categorical: Whether even numbers and dates are levels.
        finite: Whether it is already known to hold no infinity.
    """
    if isinstance(cells, Numbers) and not categorical:
        column, values = Column(name, cells.kind), cells.values
    else:
        coded = as_coded(cells, name)
        kind = coded.kind or ("category" if categorical else kind_of(coded.distinct))
        if kind in {"category", "ordered"}:
            return _category(coded, name, kind)
        column = Column(name, kind)
        values = numbers_of(coded, column)
    if not finite and values.dtype.kind == "f" and np.isinf(values).any():
        raise DataError(
            "Column {name!r} holds infinity, first in row {row}. Replace it with a blank or a "
            "finite number.",
            name=name,
            row=np.isinf(values).argmax(),
        )
    if len(large := large_integers(cells)):
        refuse_merging(large, name)
    return replace(column, notation=_CLOCK) if cells.clock else column, values


def large_integers(cells: Cells) -> Array:
    """A column's whole numbers from 2**53 out, where two may be the same double."""
    if isinstance(cells, Coded):
        numbers = (each for each in used_values(cells) if isinstance(each, int | float))
        return np.array([int(each) for each in numbers if abs(each) >= EXACT_INTEGERS], object)
    values = cells.values
    if cells.kind != "number" or not has_inexact_integers(values):
        return np.empty(0, np.int64)
    return np.asarray(values[(values >= EXACT_INTEGERS) | (values <= -EXACT_INTEGERS)])


def refuse_merging(integers: Array, name: str) -> None:
    """Raise a `DataError` if two different integers of a column are the same double."""
    doubles = np.unique(integers).astype(np.float64)
    if (doubles[1:] == doubles[:-1]).any():
        raise DataError(
            "Column {name!r} holds integers beyond 2**53 that double precision cannot tell apart. "
            "Subtract an offset from them, or treat the column as categorical.",
            name=name,
        )


def _category(coded: Coded, name: str, kind: Kind) -> tuple[Column, Array]:
    # An ordered level that no row has still has a place in the order, and so a side of each split.
    labels = as_levels(coded.distinct if kind == "ordered" else used_values(coded))
    levels = [label for label in dict.fromkeys(labels) if label is not None]
    if not levels:
        return Column(name), np.broadcast_to(np.nan, len(coded.codes))
    check_levels(name, len(levels))
    if kind != "ordered":
        levels.sort()
    code_of: dict[Label | None, int] = dict(zip(levels, range(len(levels)), strict=True))
    code_of[None] = BLANK_CODE
    codes = recode(coded.codes, list(map(code_of.__getitem__, labels)), len(levels))
    return Column(name, kind, tuple(levels)), codes
