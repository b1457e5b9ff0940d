"""Tells a file's format by its contents."""

import io
import re
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from gaintree.data.reading.arff import is_arff, read_arff
from gaintree.data.reading.body import only_data
from gaintree.data.reading.delimited import read_delimited
from gaintree.data.reading.grid import PADDING, Grid
from gaintree.data.reading.layout import column_names
from gaintree.data.reading.limits import MAX_PACKED_CELLS, check_cells, check_width
from gaintree.data.reading.options import ReadOptions
from gaintree.data.reading.source import as_utf8, read_bytes
from gaintree.errors import DataError, ParameterError
from gaintree.files import PathLike

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_MARK = b"PAR1"
_NOT_A_TABLE = re.compile(rb'\s*(?:\[\s*)?\{\s*"|\s*<(?:\?xml|!doctype|html|table)', re.IGNORECASE)


def read_grid(
    path: PathLike, options: ReadOptions, expected: Collection[str] | None = None
) -> Grid:
    """The cells of a file. For scoring, `expected` holds the names of the model's columns."""
    data = read_bytes(path)
    if not data:
        raise DataError("The file holds no table: it is empty.")
    if data.startswith(_WORKBOOK_MARKS):
        from gaintree.data.reading.sheets import read_sheet

        return read_sheet(data, options, expected)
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
        grid = only_data(read_delimited(data, options, expected), expected)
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
