"""Reads a table in memory into the grid that it would give as a Parquet file."""

from dataclasses import replace

import numpy as np
import polars as pl

from gaintree.data.places import row_place
from gaintree.data.raw import Cells, Coded, Numbers, numbers_of
from gaintree.data.reading.grid import Grid
from gaintree.data.reading.layout import column_names
from gaintree.data.reading.options import FileOptions
from gaintree.data.tables import TableLike, open_table, refuse_repeats
from gaintree.data.values import as_levels, kind_of
from gaintree.errors import CellTypeError, ParameterError
from gaintree.messages import Option
from gaintree.tree.schema import Column

_FOR_FILES = ("header", "sheet", "skip_rows", "separator", "encoding")


def typed_grid(cells: pl.DataFrame) -> Grid:
    """The grid of columns that have their types. Text is a category, whatever it spells."""
    texts = [name for name, dtype in cells.schema.items() if dtype in (pl.String, pl.Categorical)]
    return Grid(
        cells,
        row_place,
        (),
        dict.fromkeys(texts, "text"),
        typed=True,
    )


def read_frame(X: TableLike, options: FileOptions) -> Grid:
    """The grid of any table that the estimators take. A pandas index is no part of it."""
    for name in _FOR_FILES:
        if getattr(options, name) is not None:
            raise ParameterError(
                "{option} is for a file, and this table is in memory. Drop it.", option=Option(name)
            )
    table = open_table(X)
    refuse_repeats(table.names or [])
    given = table.names or [str(at) * table.numbered for at in range(table.n_columns)]
    names = column_names(given)
    if isinstance(X, pl.DataFrame):
        return typed_grid(
            pl.DataFrame([each.alias(name) for name, each in zip(names, X, strict=True)])
        )

    import narwhals as nw

    frame = nw.from_native(X, pass_through=True)
    dtypes = (
        frame.schema.dtypes() if isinstance(frame, nw.DataFrame) else [nw.Unknown()] * len(names)
    )
    columns, coded = [], []
    for at, (name, dtype) in enumerate(zip(names, dtypes, strict=True)):
        try:
            cells = table.read(at, name)
            column = _series(cells)
        except CellTypeError:
            # Such a column is refused later, unless it is ignored.
            columns.append(pl.Series(name, dtype=pl.List(pl.Null)).clear(table.n_rows))
            continue
        # As cells, integers with blanks are floats, and durations and times are seconds.
        if dtype.is_integer() and column.dtype.is_float():
            column = column.cast(pl.Int64)
        elif cells.clock and column.dtype.is_numeric():
            column = (column * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))
        elif cells.kind == "category" and column.dtype.is_numeric():
            coded.append(name)
        columns.append(column.alias(name))
    grid = typed_grid(pl.DataFrame(columns))
    return replace(
        grid,
        declared={**grid.declared, **dict.fromkeys(coded, "category")},
        unnamed=frozenset(() if any(given) else names),
    )


def _series(cells: Cells) -> pl.Series:
    if isinstance(cells, Coded):
        kind = kind_of(cells.distinct)
        is_huge = kind == "number" and any(abs(each or 0) >= 2**127 for each in cells.distinct)  # type: ignore[arg-type]
        if is_huge or (kind in {"date", "datetime"} and cells.kind is None):
            return _series(Numbers(numbers_of(cells, Column("", kind)), kind))
        values = cells.distinct if kind == "number" else as_levels(cells.distinct)
        distinct = pl.Series([*values, None], strict=False)
        if cells.kind == "ordered" and distinct.dtype == pl.String:
            distinct = distinct.cast(pl.Enum(distinct.drop_nulls().unique(maintain_order=True)))
        if distinct.dtype == pl.Null:
            distinct = distinct.cast(pl.Float64)
        return distinct.gather(cells.codes)
    numbers = pl.Series(np.ascontiguousarray(cells.values), nan_to_null=True)
    if cells.kind == "number":
        return numbers
    return numbers.cast(pl.Int64).cast(pl.Date if cells.kind == "date" else pl.Datetime("us"))
