"""Reads a Parquet file into a grid, with what pandas and Arrow noted of its columns."""

import io
import re
import struct
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

import msgspec
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from gaintree.data.limits import check_width
from gaintree.data.reading.frames import typed_grid
from gaintree.data.reading.grid import Grid
from gaintree.data.reading.layout import column_names
from gaintree.data.reading.limits import MAX_PACKED_CELLS, check_cells
from gaintree.data.spelling import PADDING
from gaintree.data.values import plain
from gaintree.errors import DataError

# Where pandas and Dask store row labels that have no name.
ROW_LABELS = re.compile(r"__index_level_\d+__|__null_dask_index__")
# Arrow's types that polars lacks: the widest decimals, and zones such as +05:30.
_LACKING = re.compile(r"decimal256|tz=[-+]")


class _RangeIndex(msgspec.Struct):
    start: int
    stop: int
    step: int
    name: object = None


class _PandasColumn(msgspec.Struct):
    field_name: object = None
    metadata: dict[str, object] | None = None


class _PandasNotes(msgspec.Struct):
    index_columns: list[str | _RangeIndex] = []
    columns: list[_PandasColumn] = []


def read_parquet(data: bytes, *, needs_order: bool) -> Grid:
    """The grid of a Parquet file. Only learning needs the order of ordered categories."""
    try:
        file = pq.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
        check_width(width := len(file.schema_arrow))
        check_cells(file.metadata.num_rows, width, MAX_PACKED_CELLS)
        cells = _read_cells(file, data)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, pa.ArrowException, OSError):
        raise DataError("The Parquet file is damaged. Fetch or write it again.") from None
    pandas, metadata = _PandasNotes(), file.metadata.metadata or {}
    with suppress(msgspec.DecodeError):
        pandas = msgspec.json.decode(metadata.get(b"pandas", b"{}"), type=_PandasNotes)
    if needs_order:
        cells = _with_orders(cells, data, pandas, file.schema_arrow)
    cells = _with_index_first(cells, pandas.index_columns)
    cells.columns = column_names([name.strip(PADDING) for name in cells.columns])
    return typed_grid(cells)


def _read_cells(file: pq.ParquetFile, data: bytes) -> pl.DataFrame:
    """The cells by polars, which is faster, or else by pyarrow, which knows more types."""
    if not any(map(_is_foreign, file.schema)) and not any(
        _extension(field) or _LACKING.search(str(field.type)) for field in file.schema_arrow
    ):
        with suppress(pl.exceptions.PolarsError):
            return pl.read_parquet(io.BytesIO(data))
    table = file.read()
    columns = [_from_arrow(table, at, file, data) for at in range(table.num_columns)]
    return pl.DataFrame(columns)


def _is_foreign(leaf: pq.ColumnSchema) -> bool:
    """Whether polars would panic at a type of Parquet's, or misread it."""
    # It takes Spark's and Hive's INT96 times as nanoseconds, which span only 1677 to 2262.
    return str(leaf.logical_type) in {"Interval", "UUID"} or leaf.physical_type == "INT96"


def _extension(field: pa.Field) -> str:
    """The name of a type that another program laid over a plain one, such as `pandas.period`."""
    noted = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    return str(getattr(field.type, "extension_name", noted))


def _from_arrow(table: pa.Table, at: int, file: pq.ParquetFile, data: bytes) -> pl.Series:
    """A column as the values that it stands for, in a type that polars has."""
    field, column = table.field(at), table.column(at)
    if (extension := _extension(field)).startswith("pandas."):
        return _from_pandas(data, field.name, extension)
    if extension in {"arrow.uuid", "arrow.bool8"}:
        return pl.Series(field.name, [plain(cell, field.name) for cell in column.to_pylist()])
    if column.type == pa.binary(12) and any(
        leaf.path == field.name and _is_foreign(leaf) for leaf in file.schema
    ):
        spans = (cell and struct.unpack("<3I", cell) for cell in column.to_pylist())
        lengths = [s and timedelta(days=30 * s[0] + s[1], milliseconds=s[2]) for s in spans]
        return pl.Series(field.name, lengths, pl.Duration("ms"))
    dtype = getattr(column.type, "storage_type", column.type)
    if _LACKING.search(str(dtype)):
        if pa.types.is_nested(dtype):
            return pl.Series(field.name, [[str(cell)] for cell in column.to_pylist()])
        if pa.types.is_decimal(dtype):
            return pl.Series(field.name, column.cast(pa.string())).cast(pl.Float64)
        dtype = pa.timestamp(dtype.unit, "UTC")
    return pl.Series(field.name, column.cast(dtype))


def _from_pandas(data: bytes, name: str, extension: str) -> pl.Series:
    """Periods or intervals as the text that they are in a frame. Only pandas can spell them."""
    try:
        import pandas as pd
    except ImportError:
        raise DataError(
            "Column {name!r} has the type {type}. Install pandas to read it, or save it as text.",
            name=name,
            type=extension,
        ) from None
    frame = pd.read_parquet(io.BytesIO(data), columns=[name])
    cells = (
        frame[name]
        if name in frame
        else frame.index.get_level_values(0 if ROW_LABELS.fullmatch(name) else name)
    )
    return pl.Series(name, [plain(cell, name) for cell in cells], pl.String)


def _with_orders(
    cells: pl.DataFrame, data: bytes, pandas: _PandasNotes, schema: pa.Schema
) -> pl.DataFrame:
    """The cells with each ordered category as an Enum. polars drops the order; pyarrow has it."""
    ordered = {field.name for field in schema if getattr(field.type, "ordered", False)}
    ordered |= {str(it.field_name) for it in pandas.columns if (it.metadata or {}).get("ordered")}
    for name, dtype in cells.schema.items():
        if name in ordered and dtype in (pl.String, pl.Categorical):
            file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=[name])
            parts = file.read([name]).column(0).chunks
            levels = dict.fromkeys(each for part in parts for each in part.dictionary.tolist())
            cells = cells.with_columns(cells[name].cast(pl.String).cast(pl.Enum([*levels])))
    return cells


def _with_index_first(cells: pl.DataFrame, index: Collection[str | _RangeIndex]) -> pl.DataFrame:
    """The cells as pandas shows them: it stores a named index last, or as a mere range."""
    columns = {column.name: column for column in cells}
    first = []
    for level in index:
        if isinstance(level, str):
            first += [columns.pop(level)] if level in columns else []
        elif level.name is not None and str(level.name) not in columns and level.step:
            labels = range(level.start, level.stop, level.step)
            first += [pl.Series(str(level.name), labels)] if len(labels) == cells.height else []
    kept = [each for each in (*first, *columns.values()) if not ROW_LABELS.fullmatch(each.name)]
    return pl.DataFrame(kept)
