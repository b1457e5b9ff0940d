"""Reads a Parquet file into a grid, with what pandas and Arrow noted of its columns."""

import base64
import io
import re
from collections.abc import Collection, Mapping
from contextlib import suppress

import msgspec
import polars as pl

from gaintree.data.limits import check_width
from gaintree.data.reading.frames import typed_grid
from gaintree.data.reading.grid import PADDING, Grid
from gaintree.data.reading.layout import column_names
from gaintree.data.reading.limits import MAX_PACKED_CELLS, check_cells
from gaintree.errors import DataError

# Where pandas and Dask store row labels that have no name.
ROW_LABELS = re.compile(r"__index_level_\d+__|__null_dask_index__")
# In an Arrow schema, a string follows its length.
_OFFSET_ZONE = re.compile(rb"\x06\0\0\0[-+]\d\d:\d\d\0")
_UTC_ZONE = b"\x03\0\0\0UTC\0\0\0\0"
_LAST_NANOSECOND = 2**63 - 1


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
        metadata = pl.read_parquet_metadata(io.BytesIO(data))
        data = _with_known_zones(data, metadata)
        scan = pl.scan_parquet(io.BytesIO(data))
        check_width(width := len(scan.collect_schema()))
        check_cells(scan.select(pl.len()).collect().item(), width, MAX_PACKED_CELLS)
        cells = _with_far_dates(scan.collect(), data)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise DataError("The Parquet file is damaged. Fetch or write it again.") from None
    pandas = _PandasNotes()
    with suppress(msgspec.DecodeError):
        pandas = msgspec.json.decode(metadata.get("pandas", "{}"), type=_PandasNotes)
    if needs_order:
        cells = _with_orders(cells, data, pandas)
    cells = _with_index_first(cells, pandas.index_columns)
    cells.columns = column_names([name.strip(PADDING) for name in cells.columns])
    return typed_grid(cells)


def _with_known_zones(data: bytes, metadata: Mapping[str, str]) -> bytes:
    """The file with UTC for zones such as +05:30, which polars lacks. Its times are in UTC."""
    encoded = metadata.get("ARROW:schema", "").encode()
    with suppress(ValueError):
        schema, n_zones = _OFFSET_ZONE.subn(_UTC_ZONE, base64.b64decode(encoded))
        if n_zones:
            return base64.b64encode(schema).join(data.rsplit(encoded, 1))
    return data


def _with_far_dates(cells: pl.DataFrame, data: bytes) -> pl.DataFrame:
    """Spark's and Hive's INT96 times are read as nanoseconds, which span only 1677 to 2262."""
    for column in cells:
        if column.dtype == pl.Datetime("ns") and column.to_physical().max() == _LAST_NANOSECOND:
            schema = {**cells.schema, column.name: pl.Datetime("us")}
            with suppress(pl.exceptions.SchemaError):  # the column does hold nanoseconds
                again = pl.read_parquet(io.BytesIO(data), columns=[column.name], schema=schema)
                cells = cells.with_columns(again.to_series())
    return cells


def _with_orders(cells: pl.DataFrame, data: bytes, pandas: _PandasNotes) -> pl.DataFrame:
    """The cells with each ordered category as an Enum. polars drops the order; pyarrow has it."""
    noted = {str(each.field_name): (each.metadata or {}).get("ordered") for each in pandas.columns}
    names = [
        name
        for name, dtype in cells.schema.items()
        if dtype in (pl.String, pl.Categorical) and noted.get(name, dtype == pl.Categorical)
    ]
    if not names:
        return cells

    import pyarrow.parquet as pq

    file = pq.ParquetFile(io.BytesIO(data), read_dictionary=names)
    types = {field.name: field.type for field in pq.read_schema(io.BytesIO(data))}
    for name in names:
        if name in noted or getattr(types[name], "ordered", False):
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
