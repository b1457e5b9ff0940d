"""A column as it was read, whichever library held it: numbers, or codes into distinct values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gaintree.arrays import Array, Flags
from gaintree.data.values import EXACT_INTEGERS, Value, as_number, plain
from gaintree.tree.schema import BLANK_CODE, Column, Kind

# Integers within this span are coded by subtraction, with no sort.
_SHORT_SPAN = 256
# The first rows of a column usually hold all its levels.
GLANCE_ROWS = 4096


class Numbers(NamedTuple):
    """Numbers, days or microseconds, with NaN for a blank, in a type that kernels can read.

    Attributes:
        clock: Whether they are the seconds of durations or times of day.
    """

    values: Array
    kind: Kind = "number"
    clock: bool = False


class Coded(NamedTuple):
    """Cells as positions in `distinct`, or `BLANK_CODE`.

    Attributes:
        distinct: May hold blanks, repeats and values that no cell has.
        kind: What the column's type declares it to be; None if only its values can tell.
        clock: As for `Numbers`.
    """

    codes: Array
    distinct: Sequence[Value]
    kind: Kind | None
    clock: bool = False


Cells = Numbers | Coded


def as_coded(cells: Cells, name: str) -> Coded:
    """Cells as codes, even if they are numbers."""
    if isinstance(cells, Coded):
        return cells
    values = cells.values
    if values.dtype.kind == "i" and cells.kind == "number" and len(values):
        low, high = int(values.min()), int(values.max())
        if high - low < _SHORT_SPAN:
            codes = values if low == 0 else values.astype(np.int64) - low
            return Coded(codes, range(low, high + 1), None)
    distinct, codes = np.unique(values, return_inverse=True)
    if cells.kind != "number":
        distinct = distinct.astype("M8[D]" if cells.kind == "date" else "M8[us]")
    return Coded(codes, plain_list(distinct.tolist(), name), None)


def occurring(codes: Array, n_distinct: int) -> Flags:
    """Which codes a column holds."""
    found = np.zeros(n_distinct + 1, np.bool_)  # the last is for blanks
    found[codes[:GLANCE_ROWS]] = True
    if len(codes) > GLANCE_ROWS and not found[:-1].all():
        # A dictionary that columns share holds other columns' levels too, mostly out of range.
        if found[max(0, codes.min()) : codes.max() + 1].all():
            return found[:-1]
        found[codes[GLANCE_ROWS:]] = True
    return found[:-1]


def recode(codes: Array, lookup: Sequence[int], n_levels: int) -> Array:
    """`lookup[code]` for each cell, in the smallest type that holds `n_levels` codes."""
    dtype = np.min_scalar_type(-max(n_levels, 1))
    if codes.dtype == dtype and lookup == list(range(len(lookup))):
        return codes
    return np.array([*lookup, BLANK_CODE], dtype).take(codes)


def plain_list(values: list[Any], name: str) -> list[Value]:
    """`plain` for each value."""
    if set(map(type, values)) <= {str, int, bool}:
        return values
    return [plain(value, name) for value in values]


def numbers_of(coded: Coded, column: Column) -> Array:
    """Coded cells as the doubles of a column of numbers, dates or times."""
    numbers = [as_number(value, column) for value in used_values(coded)]
    return np.array([*numbers, np.nan]).take(coded.codes)


def used_values(coded: Coded) -> Sequence[Value]:
    """The distinct values, with None in place of each that no cell has."""
    used = occurring(coded.codes, len(coded.distinct))
    if np.count_nonzero(used) == len(used):
        return coded.distinct
    return [value if is_used else None for value, is_used in zip(coded.distinct, used, strict=True)]


def has_inexact_integers(values: Array) -> bool:
    """Whether some of these are integers that a double may not hold exactly."""
    if values.dtype.kind not in "iu" or values.itemsize < 8:
        return False
    return bool(values.max(initial=0) >= EXACT_INTEGERS or values.min(initial=0) <= -EXACT_INTEGERS)
