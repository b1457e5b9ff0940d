"""Tells a file's format by its contents."""

import os
import re
from dataclasses import replace
from functools import cache

from gaintree.data.reading.arff import is_arff, read_arff
from gaintree.data.reading.body import without_non_data_rows
from gaintree.data.reading.delimited import read_delimited
from gaintree.data.reading.frames import read_frame
from gaintree.data.reading.grid import Expected, Grid
from gaintree.data.reading.layout import column_names
from gaintree.data.reading.options import ReadOptions
from gaintree.data.reading.source import as_utf8, read_bytes
from gaintree.data.tables import TableLike, is_path
from gaintree.errors import DataError, GaintreeError, ParameterError
from gaintree.messages import Message, Option

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_MARK = b"PAR1"
_NOT_A_TABLE = re.compile(rb'\s*(?:\[\s*)?\{\s*"|\s*<(?:\?xml|!doctype|html|table)', re.IGNORECASE)


def read_grid(path: TableLike, options: ReadOptions, expected: Expected | None = None) -> Grid:
    """The cells of a file, or of a table in memory. `expected` is for scoring."""
    refuse_a_forked_process()
    if not is_path(path):
        return _renamed(read_frame(path, options), options)
    data = read_bytes(path)
    if not data:
        raise DataError("The file holds no table: it is empty.")
    if data.startswith(_WORKBOOK_MARKS):
        from gaintree.data.reading.sheets import read_sheet

        return read_sheet(data, options, expected)
    if options.sheet is not None:
        raise ParameterError(
            "{option} is for xlsx, xls and ods files, and this is none of them.",
            option=Option("sheet"),
        )
    if data.startswith(_PARQUET_MARK) and (data.endswith(_PARQUET_MARK) or data[4:5] < b" "):
        from gaintree.data.reading.parquet import read_parquet

        return _renamed(read_parquet(data, needs_order=expected is None), options)
    data, encoding = as_utf8(data, options.encoding)
    if _NOT_A_TABLE.match(data):
        raise DataError("The file is JSON, XML or HTML, not a table. Save the data as CSV or xlsx.")
    if is_arff(data):
        grid = _renamed(read_arff(data), options)
    else:
        grid = without_non_data_rows(read_delimited(data, options, expected), expected)
    if options.encoding or encoding.startswith(("ascii", "utf")):
        return grid
    guess = Message(
        "Read the text as {encoding} ({option} if it looks wrong).",
        encoding=encoding,
        option=Option("encoding", ...),
    )
    return replace(grid, notices=(guess, *grid.notices))


def _renamed(grid: Grid, options: ReadOptions) -> Grid:
    """A grid whose format has its own names, under those of --names."""
    if not options.names:
        return grid
    if len(options.names) != grid.cells.width:
        raise ParameterError(
            "{option} gives {n_names} names for {n_columns} columns.",
            option=Option("names"),
            n_names=len(options.names),
            n_columns=grid.cells.width,
        )
    new = dict(zip(grid.cells.columns, column_names(options.names), strict=True))
    return grid.renamed(new)


@cache
def _first_reader() -> int:
    return os.getpid()


def refuse_a_forked_process() -> None:
    """A fork does not copy the threads that polars started, and would wait for them for ever."""
    if _first_reader() != os.getpid():
        raise GaintreeError(
            "A process that was forked after a table was read cannot read another. Read the tables "
            "first, or start the processes with multiprocessing.get_context('spawn')."
        )
