"""Makes columns of a sheet's cells, each as text and, if it has one, in its own type."""

import datetime as dt
from collections.abc import Collection, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import polars as pl
from python_calamine import CellError

from gaintree.data.reading.blanks import clock_texts
from gaintree.data.reading.sheets.cells import ERROR, Cells, Code
from gaintree.data.spelling import PADDING

_KINDS: dict[pl.DataType, set[type]] = {
    pl.Float64(): {float, int},
    pl.Boolean(): {bool},
    pl.Duration(): {dt.timedelta},
    pl.Datetime(): {dt.datetime, dt.date},
}
_DAY = dt.timedelta(days=1)
_LARGEST_WHOLE = 1e18


class SheetColumn(NamedTuple):
    """Every cell as text, and the cells of the commonest type in that type."""

    text: pl.Series
    stored: pl.Series

    def filled_down(self, merges: Collection[tuple[int, int]]) -> "SheetColumn":
        """The column with each merged cell's value in all of its rows."""
        if not merges:
            return self
        source = pl.int_range(len(self.text), eager=True).to_numpy(writable=True)
        for top, bottom in merges:
            source[top : bottom + 1] = top
        return SheetColumn(self.text.gather(source), self.stored.gather(source))

    def settled(self) -> "SheetColumn":
        """The stored cells in the narrowest type that holds them, and spelt exactly in the text."""
        stored = _narrowed(self.stored)
        if stored.count() == (self.text.str.strip_chars(PADDING) != "").sum():
            return SheetColumn(stored, stored)
        return SheetColumn(_text_of(stored).fill_null(self.text), stored)


def columns_of(cells: Cells) -> dict[int, SheetColumn]:
    """The columns from the first in use, by their position, each from the sheet's first row."""
    columns: dict[int, SheetColumn] = {}
    for at, values in enumerate(zip_longest(*cells.rows)):
        column = _column(values, cells.day_0)
        if columns or column.text.count():
            columns[at] = column
    return columns


def _column(cells: Sequence[Any], day_0: dt.datetime) -> SheetColumn:
    types = set(map(type, cells))
    if dt.time in types:
        cells = [_as_duration(cell, day_0) for cell in cells]
        types = set(map(type, cells))
    text = pl.Series(dtype=pl.String).clear(len(cells))
    if types & {str, Code, CellError}:
        texts = [
            cell if isinstance(cell, str) else ERROR if type(cell) is CellError else None
            for cell in cells
        ]
        text = pl.Series(texts, dtype=pl.String).replace("", None)
    stored = pl.Series(dtype=pl.Float64).clear(len(cells))
    for dtype, kind in _KINDS.items():
        if types & kind:
            values = [cell if type(cell) in kind else None for cell in cells]
            typed = pl.Series(values, dtype=dtype, strict=False)
            text = text.fill_null(_text_of(_narrowed(typed) if dtype == pl.Datetime else typed))
            # Among codes, a number that needs no padding is a code too.
            if typed.count() > stored.count() and not (Code in types and dtype == pl.Float64):
                stored = typed
    return SheetColumn(text, stored)


def _as_duration(cell: object, day_0: dt.datetime) -> object:
    """A time of day as a duration. Under a clock's format, 24:00 and more load as early dates."""
    if isinstance(cell, dt.time):
        return dt.datetime.combine(day_0, cell) - day_0
    if isinstance(cell, dt.date):
        span = dt.datetime.fromisoformat(cell.isoformat()) - day_0
        # The first two months are a day out, since Excel counts a 29 February 1900.
        span -= _DAY * (cell.year == 1900 and cell.month < 3)
        return span if abs(span.days) < 366 else cell
    return cell


def _narrowed(stored: pl.Series) -> pl.Series:
    if stored.dtype == pl.Float64 and (stored.floor() == stored).all():
        return stored.cast(pl.Int64) if (stored.abs() < _LARGEST_WHOLE).all() else stored
    if stored.dtype == pl.Datetime and (stored.dt.time() == dt.time()).all():
        return stored.dt.date()
    if stored.dtype == pl.Duration and stored.is_between(dt.timedelta(), _DAY, "left").all():
        return stored.dt.total_nanoseconds().cast(pl.Time)
    return stored


def _text_of(stored: pl.Series) -> pl.Series:
    """Typed cells as a user would write them."""
    return clock_texts(stored, hour_digits=2).cast(pl.String).str.strip_suffix(".0")
