"""Writes a table as an Excel workbook, in which every cell has its own type and none is run."""

import datetime as dt
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import xlsxwriter
from rich.cells import cell_len

from gaintree.cli.sheet_rows import write_with_rows
from gaintree.cli.spreadsheet import OutputColumn, csv_texts
from gaintree.data.values import MICROSECONDS_A_DAY
from gaintree.errors import DataError
from gaintree.files import atomic_writer

# Excel's limits. The header takes one of its rows.
_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS, _DIGITS = 1_048_575, 16_384, 32_767, 15
# Excel counts days from here, and counts them rightly from March 1900 to the end of 9999.
_DAY_ZERO, _FIRST_DAY, _LAST_DAY = dt.date(1899, 12, 30), 61, 2_958_465
_MEASURED_ROWS, _WIDEST, _MOST_LINES, _LINE_POINTS = 1_000, 80, 20, 15
# The characters of a fraction that the General format shows, and the room for a filter's button.
_GENERAL_WIDTH, _MARGIN = 11, 4
# Under the General format, LibreOffice shows 1 and 0.
_TRUTH = '"TRUE";"TRUE";"FALSE"'


class _SheetColumn(NamedTuple):
    """Each cell is in `numbers`, where dates and truths count too, or else in `texts`, or empty."""

    numbers: pl.Series
    texts: pl.Series
    number_format: str


def refuse_oversize(n_rows: int, n_columns: int) -> None:
    """Raise an error for a table that no sheet can hold."""
    if n_rows > _MOST_ROWS or n_columns > _MOST_COLUMNS:
        raise DataError(
            "The table has {rows:,} rows and {columns:,} columns, but a sheet holds {most_rows:,} "
            "and {most_columns:,}. Give -o a name that ends in .csv or .parquet.",
            rows=n_rows,
            columns=n_columns,
            most_rows=_MOST_ROWS,
            most_columns=_MOST_COLUMNS,
        )


def write_workbook(
    header: Sequence[str],
    columns: Sequence[OutputColumn],
    output: Path,
    sheet: str,
    notes: Sequence[str],
) -> None:
    """Write the columns under a frozen header, and any notes on a second sheet."""
    refuse_oversize(len(columns[0].cells), len(columns))
    cells = list(map(_sheet_column, columns))
    for name, column in zip(header, cells, strict=True):
        _refuse_long_texts(name, pl.concat([pl.Series([name]), column.texts]))
    with xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        heights = _add_table(book, sheet, header, cells)
        if notes:
            page = book.add_worksheet("notes")
            for row, note in enumerate(notes):
                page.write_string(row, 0, note)
    with atomic_writer(output) as stream:
        write_with_rows(packed, [each[:2] for each in cells], heights, stream)


def _add_table(
    book: Any,  # noqa: ANN401 - XlsxWriter declares no types
    name: str,
    header: Sequence[str],
    columns: Sequence[_SheetColumn],
) -> pl.Series:
    """Lay out a sheet but for its rows, and give the height of each that needs one."""
    sheet, n_rows = book.add_worksheet(name), len(columns[0].texts)
    # Only a short table wraps its long texts. Some programs do not fit a row's height to them.
    wraps, lines = n_rows <= _MEASURED_ROWS, [1] * min(n_rows, _MEASURED_ROWS)
    for at, (title, column) in enumerate(zip(header, columns, strict=True)):
        widths = [cell_len(text or "") for text in column.texts.head(_MEASURED_ROWS)]
        widest = max(cell_len(title), _number_width(column), *widths)
        place = {"align": "right", "indent": 2} if column.numbers.count() else {}
        style = {"num_format": column.number_format, "valign": "top", **place}
        if wraps and widest > _WIDEST:
            style["text_wrap"] = True
            lines = [max(n, -(-width // _WIDEST)) for n, width in zip(lines, widths, strict=True)]
        sheet.set_column(at, at, min(widest, _WIDEST) + _MARGIN, look := book.add_format(style))
        sheet.write_blank(n_rows, at, None, look)
        if title:
            sheet.write_string(0, at, title, book.add_format({"bold": True, "bottom": 1, **place}))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, n_rows, len(columns) - 1)
    heights = [min(n, _MOST_LINES) * _LINE_POINTS if n > 1 else None for n in lines]
    return pl.Series(heights, dtype=pl.Int64).extend_constant(None, n_rows - len(lines))


def _sheet_column(column: OutputColumn) -> _SheetColumn:
    numbers, number_format = _numbers(column.cells if column.values is None else column.values)
    is_text = numbers.is_null()
    texts = csv_texts(column.cells) if is_text.any() else pl.Series(dtype=pl.String)
    texts = texts.extend_constant(None, len(numbers) - len(texts)).set(~is_text, None)
    if column.cells.dtype.is_float():
        texts = texts.replace("NaN", None)
    return _SheetColumn(numbers, texts, column.number_format or number_format)


def _numbers(values: pl.Series) -> tuple[pl.Series, str]:
    """The values as Excel stores them, with null for any that it cannot, and their format."""
    dtype = values.dtype
    if dtype == pl.Boolean:
        return values, _TRUTH
    if dtype.is_temporal():
        return _days(values)
    if dtype.is_float():
        # Through text, a float32 0.1 does not become 0.100000001.
        numbers = (values if dtype == pl.Float64 else values.cast(pl.String)).cast(pl.Float64)
        return numbers.set(~numbers.is_finite(), None), "General"
    if dtype.is_numeric():
        digits = values.cast(pl.String).str.replace(r"(\.\d*?)0*$", "$1").str.replace_all(r"\D", "")
        # If one identifier is too long for a number, all are text, so that they still sort.
        if not (digits.str.strip_chars_start("0").str.len_bytes() > _DIGITS).any():
            return values.cast(pl.Float64), "0" if dtype.is_integer() else "General"
    return pl.Series(dtype=pl.Float64).clear(len(values)), "@"


def _days(values: pl.Series) -> tuple[pl.Series, str]:
    dtype = values.dtype
    if dtype in (pl.Time, pl.Duration):
        days = values.cast(pl.Duration("us")).to_physical() / MICROSECONDS_A_DAY
        return days.set(days < 0, None), "hh:mm:ss" if dtype == pl.Time else "[h]:mm:ss"
    days = values.dt.epoch("us") / MICROSECONDS_A_DAY + (dt.date(1970, 1, 1) - _DAY_ZERO).days
    days = days.set(~days.is_between(_FIRST_DAY, _LAST_DAY + 1, "left"), None)
    if not isinstance(dtype, pl.Datetime):
        return days, "yyyy-mm-dd"
    return days, "yyyy-mm-dd hh:mm:ss" + ' "UTC"' * bool(dtype.time_zone)


def _number_width(column: _SheetColumn) -> int:
    """About as many characters as the widest number shows. In fewer it would read ####."""
    numbers, _, number_format = column
    if not numbers.count():
        return 0
    if number_format in {"General", _TRUTH}:
        return min(max(map(len, map(str, numbers.head(_MEASURED_ROWS)))), _GENERAL_WIDTH)
    if "mm" in number_format:
        return len(number_format)
    largest = np.nanmax(np.abs(numbers.to_numpy()))
    return len(f"{largest:,.0f}") + len(number_format.lstrip("#,"))


def _refuse_long_texts(name: str, texts: pl.Series) -> None:
    if len(rows := (texts.str.len_chars() > _MOST_CHARACTERS).arg_true()):
        raise DataError(
            "Column {name!r} would hold over {most:,} characters in row {row:,}, which is too many "
            "for a sheet. Give -o a name that ends in .csv or .parquet.",
            name=name[:60],
            most=_MOST_CHARACTERS,
            row=rows[0] + 1,
        )
