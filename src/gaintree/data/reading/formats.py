"""Tells a file's format by its contents, and clears away what is not data."""

import io
import re
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from gaintree.data.reading.arff import is_arff, read_arff
from gaintree.data.reading.delimited import read_delimited
from gaintree.data.reading.grid import PADDING, Grid
from gaintree.data.reading.layout import column_names
from gaintree.data.reading.limits import MAX_PACKED_CELLS, check_cells, check_width
from gaintree.data.reading.options import ReadOptions, match_names
from gaintree.data.reading.source import as_utf8, read_bytes
from gaintree.errors import DataError, ParameterError
from gaintree.files import PathLike

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_MARK = b"PAR1"
_NOT_A_TABLE = re.compile(rb'\s*(?:\[\s*)?\{\s*"|\s*<(?:\?xml|!doctype|html|table)', re.IGNORECASE)
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|итого"
    r"|合\s*[计計]|总\s*计|總\s*計|総計)[:：]?",
    re.IGNORECASE,
)
_NOTE = re.compile(r"(sources?|notes?|(数据|资料)?来源|备?注|说明)\s*[:：]|[*#] |©", re.IGNORECASE)


def read_grid(
    path: PathLike, options: ReadOptions, expected: Collection[str] | None = None
) -> Grid:
    """The cells of a file. For scoring, `expected` holds the names of the model's columns."""
    data = read_bytes(path)
    if not data:
        raise DataError("The file holds no table: it is empty.")
    if data.startswith(_WORKBOOK_MARKS):
        from gaintree.data.reading.sheets import read_sheet

        return _only_data(read_sheet(data, options, expected or ()), expected)
    if options.sheet is not None:
        raise ParameterError("--sheet is for xlsx, xls and ods files, and this is none of them.")
    if data.startswith(_PARQUET_MARK) and (data.endswith(_PARQUET_MARK) or data[4:5] < b" "):
        return _renamed(_read_parquet(data), options)
    data, encoding = as_utf8(data, options.encoding)
    if _NOT_A_TABLE.match(data):
        raise DataError("The file is JSON, XML or HTML, not a table. Save the data as CSV or xlsx.")
    if is_arff(data):
        grid = _renamed(read_arff(data), options)
    else:
        grid = _only_data(read_delimited(data, options, expected), expected)
    if options.encoding or encoding.startswith(("ascii", "utf")):
        return grid
    guess = f"Read the text as {encoding} (--encoding if it looks wrong)."
    return replace(grid, notices=(guess, *grid.notices))


def _read_parquet(data: bytes) -> Grid:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        check_width(width := len(scan.collect_schema()))
        check_cells(scan.select(pl.len()).collect().item(), width, MAX_PACKED_CELLS)
        cells = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise DataError("The Parquet file is damaged. Fetch or write it again.") from None
    cells.columns = column_names([name.strip(PADDING) for name in cells.columns])
    texts = [name for name, dtype in cells.schema.items() if dtype in (pl.String, pl.Categorical)]
    return Grid(cells, lambda row: f"row {row + 1:,}", declared=dict.fromkeys(texts, "category"))


def _renamed(grid: Grid, options: ReadOptions) -> Grid:
    """A grid whose format has its own names, under those of --names."""
    if not options.names:
        return grid
    if len(options.names) != grid.cells.width:
        raise ParameterError(
            f"--names gives {len(options.names)} names for {grid.cells.width} columns."
        )
    new = dict(zip(grid.cells.columns, column_names(options.names), strict=True))
    declared = {new[name]: kind for name, kind in grid.declared.items()}
    return replace(grid, cells=grid.cells.rename(new), declared=declared)


def _only_data(grid: Grid, expected: Collection[str] | None) -> Grid:
    """The grid without empty margins and rows, repeated headers, or a footer."""
    if grid.unnamed and grid.cells.height and (grid.header or not grid.separator):
        used = [each for each in grid.cells if each.name not in grid.unnamed or _filled(each).any()]
        grid = replace(grid, cells=pl.DataFrame(used))
    # Where a file has nothing but a model's columns, a row of blanks is a row to score.
    names = grid.cells.columns
    if expected is None or len(match_names(names, expected)) < len(names):
        grid = grid.without(_empty_rows(grid.cells))
    return _without_footer(_without_repeated_header(grid))


def _filled(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column.is_not_null()
    return (column.str.strip_chars(PADDING) != "").fill_null(False)


def _empty_rows(cells: pl.DataFrame) -> pl.Series:
    empty = pl.repeat(True, cells.height, eager=True)
    for column in sorted(cells, key=lambda column: column.dtype == pl.String):
        empty &= ~_filled(column)
        if not empty.any():
            break
    return empty


def _without_repeated_header(grid: Grid) -> Grid:
    """Files joined end to end keep each one's header."""
    header = [cell for cell in grid.header or () if cell]
    columns = [column for column in grid.cells if column.name not in grid.unnamed]
    if len(header) != len(columns) or len(header) < 2:
        return grid
    if any(column.dtype != pl.String for column in columns):
        return grid
    repeats = pl.repeat(True, grid.cells.height, eager=True)
    for name, column in zip(header, columns, strict=True):
        # Searching is quicker than trimming, and seldom finds anything.
        if not column.str.contains(name, literal=True).any():
            return grid
        repeats &= column.str.strip_chars(PADDING).eq_missing(name)
        if not repeats.any():
            return grid
    place = grid.place(repeats.arg_true()[0])
    return grid.without(repeats, f"Skipped the header where it is repeated, first in {place}.")


def _without_footer(grid: Grid) -> Grid:
    """The grid less the totals and source notes that end a report."""
    while grid.cells.height > 2 and grid.cells.width > 1 and (label := _footer_label(grid.cells)):
        is_last = pl.int_range(grid.cells.height, eager=True) == grid.cells.height - 1
        grid = grid.without(is_last, f"Skipped the row {label[:40]!r} below the table.")
    return grid


def _footer_label(cells: pl.DataFrame) -> str | None:
    """The first text of the last row, if that row is no data."""
    texts = ["" if cell is None else str(cell).strip(PADDING) for cell in cells.row(-1)]
    label, *others = [text for text in texts if text] or [""]
    is_total = _TOTAL.fullmatch(label) and all(re.search(r"\d", text) for text in others)
    if not (is_total or (_NOTE.match(label) and not others)):
        return None
    column = cells.to_series(texts.index(label))
    return label if (column == column[-1]).sum() == 1 else None
