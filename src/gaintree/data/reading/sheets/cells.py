"""Loads a sheet's cells, each as text and, if it has one, in its own type.

fastexcel gives a column in one type at a time. A cell's own type shows in which loads it survives.
"""

import datetime as dt
from collections.abc import Collection, Mapping
from typing import NamedTuple

import fastexcel
import polars as pl

from gaintree.data.reading.grid import PADDING
from gaintree.data.reading.limits import MAX_SHEET_CELLS, check_cells
from gaintree.data.reading.sheets.marks import ERROR, UNSAVED, Marks, Merge

_MOMENT = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?)?$"
# Times and durations are stored as moments soon after the calendar's start, in 1900 or 1904.
_EARLY_MOMENT = r"^(?:18|19[01])[0-9-]+ [0-9]{2}:"
_DAY = dt.timedelta(days=1)
_LARGEST_WHOLE = 1e18


class SheetColumn(NamedTuple):
    """Every cell as text, and the cells of the commonest type in that type."""

    text: pl.Series
    stored: pl.Series

    def filled_down(self, merges: Collection[Merge]) -> "SheetColumn":
        """The column with each merged cell's value in all of its rows."""
        if not merges:
            return self
        source = pl.int_range(len(self.text), eager=True).to_numpy(writable=True)
        for merge in merges:
            source[merge.top : merge.bottom + 1] = merge.top
        return SheetColumn(self.text.gather(source), self.stored.gather(source))

    def settled(self) -> "SheetColumn":
        """The stored cells in the narrowest type that holds them, and spelt exactly in the text."""
        stored = _narrowed(self.stored)
        if stored.count() == (self.text.str.strip_chars(PADDING) != "").sum():
            return SheetColumn(stored, stored)
        return SheetColumn(_text_of(stored).fill_null(self.text), stored)


def load_columns(book: fastexcel.ExcelReader, name: str, marks: Marks) -> dict[int, SheetColumn]:
    """The columns in use, by their position in the sheet, each from the sheet's first row."""
    texts = _load(book, name, "string")
    heights = [*map(len, texts.values()), *(max(rows) + 1 for rows in marks.cells.values())]
    positions, height = [*texts, *marks.cells], max(heights, default=0)
    used = range(min(positions, default=0), max(positions, default=-1) + 1)
    check_cells(height, len(used), MAX_SHEET_CELLS)
    # Text such as 12 also loads as a number, but only a true number loads as a boolean.
    truths = _load(book, name, "boolean", [at for at, text in texts.items() if _may_count(text)])
    numbers = _load(book, name, "float", [at for at, truth in truths.items() if truth.count()])
    early = [at for at, text in texts.items() if text.str.contains(_EARLY_MOMENT).any()]
    spans = _load(book, name, "duration", early)
    spans = {at: _durations(book, name, at, span) for at, span in spans.items()}

    def whole(columns: Mapping[int, pl.Series], at: int, dtype: pl.DataType) -> pl.Series:
        column = columns.get(at, pl.Series(dtype=dtype)).cast(dtype).alias("")
        return column.extend_constant(None, height - len(column))

    return {
        at: _column(
            whole(texts, at, pl.String()),
            whole(truths, at, pl.Boolean()),
            whole(numbers, at, pl.Float64()),
            whole(spans, at, pl.Duration()),
            marks.cells.get(at, {}),
        )
        for at in used
    }


def _load(
    book: fastexcel.ExcelReader,
    name: str,
    dtype: fastexcel.DType,
    positions: list[int] | None = None,
) -> dict[int, pl.Series]:
    if positions == []:
        return {}
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype, use_columns=positions)
    loaded = (column.absolute_index for column in sheet.selected_columns)
    return dict(zip(loaded, sheet.to_polars(), strict=True))


def _may_count(text: pl.Series) -> bool:
    """Whether any cell may be a number or a boolean."""
    return text.cast(pl.Float64, strict=False).count() > 0 or text.is_in(["true", "false"]).any()


def _durations(book: fastexcel.ExcelReader, name: str, at: int, spans: pl.Series) -> pl.Series:
    """Of a column's moments, loaded as `spans`, those that are times or durations, not dates."""
    is_time = _is_time(spans).fill_null(False)
    if not spans.count() or (is_time.any() and (spans.abs() < 366 * _DAY).all()):
        return spans
    # Left to choose a cell's type, fastexcel goes by its format.
    longest = spans.arg_max()
    cell = book.load_sheet(name, header_row=None, skip_rows=longest, n_rows=1, use_columns=[at])
    return spans if cell.selected_columns[0].dtype == "duration" else spans.set(~is_time, None)


def _column(
    text: pl.Series,
    truth: pl.Series,
    number: pl.Series,
    span: pl.Series,
    marked: Mapping[int, str | dt.timedelta],
) -> SheetColumn:
    is_boolean = truth.is_not_null() & text.is_in(["true", "false"]).fill_null(False)
    number = number.set(truth.is_null() | is_boolean, None)
    shown = {row: value for row, value in marked.items() if isinstance(value, str)}
    if timed := {row: value for row, value in marked.items() if row not in shown}:
        span = span.scatter(list(timed), list(timed.values()))
    if span.count():
        text = _text_of(span).fill_null(text)
    moment = text.set(~text.str.contains(_MOMENT).fill_null(False), None)
    if moment.count() and moment.str.ends_with(" 00:00:00").all():
        text = text.str.strip_suffix(" 00:00:00")
    kinds = [number, truth.set(~is_boolean, None), span, _moments(moment)]
    if shown:
        # Among codes, a number that needs no padding is a code too.
        if not set(shown.values()) <= {ERROR, UNSAVED}:
            text, kinds[0] = _text_of(number).fill_null(text), number.clear(len(number))
        text = text.scatter(list(shown), list(shown.values()))
        kinds = [kind.scatter(list(shown), None) for kind in kinds]
    stored = max(kinds, key=pl.Series.count)
    if stored is not kinds[0]:
        text = _text_of(kinds[0]).fill_null(text)  # fastexcel's own text rounds to nine decimals
    return SheetColumn(text, stored)


def _moments(text: pl.Series) -> pl.Series:
    if not text.count():
        return text.cast(pl.Datetime)
    # A bare date gains a midnight.
    full = text.str.replace("T", " ").str.pad_end(11).str.replace(" $", " 00:00:00")
    return full.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False)


def _narrowed(stored: pl.Series) -> pl.Series:
    if stored.dtype == pl.Float64 and _is_whole(stored).all():
        return stored.cast(pl.Int64)
    if stored.dtype == pl.Datetime and (stored.dt.time() == dt.time()).all():
        return stored.dt.date()
    if stored.dtype == pl.Duration and _is_time(stored).all():
        return stored.dt.total_nanoseconds().cast(pl.Time)
    return stored


def _is_time(spans: pl.Series) -> pl.Series:
    return spans.is_between(dt.timedelta(), _DAY, "left")


def _is_whole(numbers: pl.Series) -> pl.Series:
    return (numbers.floor() == numbers) & (numbers.abs() < _LARGEST_WHOLE)


def _text_of(stored: pl.Series) -> pl.Series:
    """Typed cells as a user would write them."""
    if stored.dtype == pl.Duration:
        clock = (stored.abs().dt.total_microseconds() % (3600 * 10**6) * 1000).cast(pl.Time)
        hours = stored.abs().dt.total_hours().cast(pl.String).str.zfill(2)
        text = hours + clock.dt.to_string(":%M:%S%.f")
        return ("-" + text).zip_with((stored < dt.timedelta()).fill_null(False), text)
    if stored.dtype in (pl.Datetime, pl.Time):
        return stored.dt.to_string("%T%.f" if stored.dtype == pl.Time else "%F %T%.f")
    return stored.cast(pl.String).str.strip_suffix(".0")
