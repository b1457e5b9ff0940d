"""Reads tables as people save them: file → grid of cells → typed frame.

`formats` finds the cells, with `layout` saying where the table lies among them. `inference` then
judges each column's type, or `scoring` takes the types from a model.
"""

import polars as pl

from gaintree.data.reading.formats import read_grid
from gaintree.data.reading.inference import TypedTable, infer_types
from gaintree.data.reading.options import ReadOptions
from gaintree.files import PathLike
from gaintree.messages import log
from gaintree.options import keywords_from


@keywords_from(ReadOptions)
def read_table(path: PathLike, options: ReadOptions) -> pl.DataFrame:
    """A local file as a polars frame, with each column's type judged on all its cells.

    Reads delimited text (gzipped or not), xlsx, xls, ods, Parquet and ARFF; `-` is standard input.
    Whatever was assumed or skipped, such as a title above the header, is logged as a warning to
    the `gaintree` logger.

    Raises:
        DataError: The file is damaged, ragged or ambiguous. The message names the place.
    """
    table = read_typed(path, options)
    log(*table.notices)
    return table.frame


def read_typed(path: PathLike, options: ReadOptions) -> TypedTable:
    """Like `read_table`, with the notices and with how each column was written."""
    return infer_types(read_grid(path, options), options)
