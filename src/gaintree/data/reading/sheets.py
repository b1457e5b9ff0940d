"""Reads one sheet of an xlsx, xls or ods workbook into a grid."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection

import fastexcel
import polars as pl

from gaintree.data.reading.grid import PADDING, Grid, Record
from gaintree.data.reading.layout import column_names, find_layout
from gaintree.data.reading.limits import MAX_SHEET_CELLS, check_cells, check_unpacked
from gaintree.data.reading.options import ReadOptions, match_names
from gaintree.data.reading.records import HEAD_RECORDS
from gaintree.data.values import EXACT_INTEGERS, some_names
from gaintree.errors import DataError, ParameterError

_CHUNK_BYTES = 1 << 22
# Cells with a value, past column Z. Nearer ones cannot make a sheet too large.
_FAR_CELL = re.compile(rb'c r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')
_ROW = re.compile(rb'c r="[A-Z]+(\d+)"[^>]*(?<!/)>')


def read_sheet(data: bytes, options: ReadOptions, expected: Collection[str]) -> Grid:
    """The grid of the chosen sheet, or of the first visible one that holds anything."""
    try:
        if data.startswith(b"PK"):
            _check_size(data)
        book = fastexcel.read_excel(data)
        name = _sheet_name(book, options.sheet)
        sheet = _cells(book, name)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise DataError(
            "The file is no readable workbook: it is damaged, has a password, or is an archive. "
            "Unpack it, or save it again as xlsx or CSV."
        ) from None
    filled = pl.Series([False] * sheet.height, dtype=pl.Boolean)
    for column in sheet:
        filled |= column.str.strip_chars(PADDING).fill_null("") != ""
    rows = filled.arg_true()
    rows = rows.filter(rows >= (options.skip_rows or 0))
    first = rows.head(HEAD_RECORDS)
    head = [
        Record(row + 1, [cell or "" for cell in cells])
        for row, cells in zip(first, sheet[first].iter_rows(), strict=True)
    ]
    layout = find_layout(head, options, "row", expected)
    rows = rows.filter(rows >= layout.start - 1) if layout.start else rows.clear()
    cells = sheet[rows]
    given = layout.names + [""] * (cells.width - len(layout.names))
    if options.names:
        cells = _named_part(cells, len(options.names))
        given = layout.names
    names = column_names(given)
    cells.columns = names
    notices = layout.notices
    if options.sheet is None and (others := [each for each in book.sheet_names if each != name]):
        notices = (f"Read sheet {name!r} (--sheet for {some_names(others)}).", *notices)
    return Grid(
        cells,
        lambda row: f"row {rows[row] + 1:,}",
        notices,
        unnamed=frozenset(name for name, text in zip(names, given, strict=True) if not text),
        header=layout.header.cells if layout.header else None,
    )


def _named_part(cells: pl.DataFrame, n_names: int) -> pl.DataFrame:
    """The columns that --names is for: all of them, or all that hold anything."""
    used = [column for column in cells if column.count()]
    if n_names not in {cells.width, len(used)}:
        raise ParameterError(
            f"--names gives {n_names} names, but the sheet has {len(used)} columns."
        )
    return cells if cells.width == n_names else pl.DataFrame(used)


def _check_size(data: bytes) -> None:
    """Refuse a workbook that would fill the memory: a sheet is loaded as a full rectangle."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked(sum(part.file_size for part in archive.infolist()), len(data))
        for part in archive.namelist():
            if not part.startswith("xl/worksheets/"):
                continue
            n_rows = n_columns = 0
            with archive.open(part) as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    far = set(_FAR_CELL.findall(chunk))
                    n_columns = max([n_columns, *map(_column_number, far)])
                    if n_columns:
                        n_rows = max([n_rows, *map(int, _ROW.findall(chunk))])
            check_cells(n_rows, n_columns, MAX_SHEET_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def _sheet_name(book: fastexcel.ExcelReader, wanted: str | int | None) -> str:
    names = book.sheet_names
    if wanted is None:
        for name in names[:-1]:
            sheet = book.load_sheet(name, header_row=None, dtypes="string")
            if sheet.visible == "visible" and sheet.height:
                return name
        return names[-1]
    if isinstance(wanted, str) and (found := match_names([wanted], names)):
        return found[wanted]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise ParameterError(f"--sheet: there is no sheet {wanted!r}. There are {some_names(names)}.")


def _cells(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """Every cell as text, from the sheet's first row."""
    texts, numbers = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype).to_polars()
        for dtype in ("string", "float")
    )
    return pl.DataFrame(list(map(_exact_text, texts, numbers)))


def _exact_text(text: pl.Series, number: pl.Series) -> pl.Series:
    """A column as a user would write it: fastexcel's own text rounds to nine decimals."""
    is_rounded = text.cast(pl.Float64, strict=False) != number
    is_huge = (
        (number.abs() > EXACT_INTEGERS) & (text.str.len_bytes() > 21) & text.str.contains("0{5}$")
    )
    exact = number.cast(pl.String).zip_with((is_rounded | is_huge).fill_null(False), text)
    # A time of day is stored as that time on the day before the calendar starts.
    exact = exact.str.replace(r"^1899-12-3[01] (\d\d:)", "$1")
    moments = exact.str.contains(r"^\d{4}-\d\d-\d\d \d\d:")
    if exact.filter(moments).str.ends_with(" 00:00:00").all():
        exact = exact.str.strip_suffix(" 00:00:00")
    return exact.alias(text.name)
