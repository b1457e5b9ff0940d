"""Reads one column of any library as numbers, or as codes into its distinct values."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gaintree.arrays import Array, Flags
from gaintree.cells import DTYPES
from gaintree.data.raw import (
    Cells,
    Coded,
    Numbers,
    as_coded,
    has_inexact_integers,
    occurring,
    plain_list,
)
from gaintree.data.values import plain
from gaintree.errors import DataError
from gaintree.tree.schema import BLANK_CODE, Kind

# A pandas, polars or Arrow object. They share no type, and none of them need be installed.
Native = Any

# Reading this many unused levels costs less than finding out that they are unused.
_FEW_LEVELS = 256
_DATE_UNITS = {"Y", "M", "W", "D"}


def is_pandas(value: object, *classes: str) -> bool:
    """Whether `value` is of one of pandas's classes, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(
        value, tuple(getattr(pandas, each) for each in classes)
    )


def read_series(series: Native, name: str) -> Cells:
    """The cells of a list, an array, or a pandas, polars or Arrow column."""
    if isinstance(series, np.ndarray):
        return _read_array(series, name)
    if isinstance(series, list | tuple):
        return _read_objects(series, name)
    if is_pandas(series, "Series", "Index", "Categorical"):
        return _read_pandas(series, name)
    return _read_through_narwhals(series, name)


def read_vector(vector: Native, name: str) -> Cells:
    """Like `read_series`, for a target or weights, which may be any sequence or a lone column."""
    if isinstance(vector, str | bytes | Mapping | set):
        raise DataError(f"{name} is a {type(vector).__name__}. Give it one value for each row.")
    if _is_arrow(vector, "Array"):
        vector = sys.modules["pyarrow"].chunked_array([vector])
    if _is_typed_column(vector):
        return read_series(vector, name)
    listed = isinstance(vector, Iterable) and not hasattr(vector, "__array__")
    array = np.array(list(vector), dtype=object) if listed else np.asanyarray(vector)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise DataError(f"{name} has the shape {array.shape}. Give it one value for each row.")
    return _read_array(array, name)


def _is_arrow(value: object, kind: str) -> bool:
    arrow = sys.modules.get("pyarrow")
    return arrow is not None and isinstance(value, getattr(arrow, kind))


def _is_typed_column(value: object) -> bool:
    polars = sys.modules.get("polars")
    return (
        is_pandas(value, "Series", "Index", "Categorical")
        or _is_arrow(value, "ChunkedArray")
        or (polars is not None and isinstance(value, polars.Series))
    )


def _dictionary(
    codes: Array, size: int, fetch: Callable[[Any], list[Any]], kind: Kind | None, name: str
) -> Coded:
    """Cells from a library's own dictionary of `size` values, which `fetch` reads by position."""
    if size <= _FEW_LEVELS:
        return Coded(codes, plain_list(fetch(None), name), kind)
    used = np.flatnonzero(occurring(codes, size))
    if len(used) < size:
        lookup = np.full(size + 1, BLANK_CODE, np.int32)
        lookup[used] = np.arange(len(used))
        codes = lookup.take(codes)
    return Coded(codes, plain_list(fetch(used), name), kind)


def _read_array(array: Array, name: str) -> Cells:
    if type(array) is not np.ndarray:
        if np.ma.is_masked(array):
            return _with_blanks(np.ma.getdata(array), np.ma.getmaskarray(array), name)
        array = np.asarray(array)
    return Numbers(array) if array.dtype in DTYPES else _convert_array(array, name)


def _convert_array(array: Array, name: str) -> Cells:
    match array.dtype.kind:
        case "b":
            return Coded(array.astype(np.int8), (False, True), "category")
        case "i" | "u" if array.max(initial=0) <= np.iinfo(np.int64).max:
            return Numbers(array.astype(f"i{min(8, 2 * array.itemsize)}"))
        case "f":
            return Numbers(array.astype(np.float64))
        case "M" | "m":
            return _read_times(array)
        case "c":
            raise DataError(f"Complex data not supported: give {name!r} as real numbers.")
    return _read_objects(array.tolist(), name)


def _read_times(array: Array) -> Numbers:
    if array.dtype.kind == "m":
        return Numbers(array / np.timedelta64(1, "s"))
    is_date = np.datetime_data(array.dtype)[0] in _DATE_UNITS
    whole = array.astype("M8[D]" if is_date else "M8[us]", copy=False).view(np.int64)
    blank = np.isnat(array)
    values = np.where(blank, np.nan, whole) if blank.any() else whole
    return Numbers(values, "date" if is_date else "datetime")


def _with_blanks(array: Array, blank: Flags, name: str) -> Cells:
    """The cells of `array`, except those that `blank` hides."""
    if not blank.any():
        return _read_array(array, name)
    cells = _read_array(array[~blank], name)
    if isinstance(cells, Numbers) and not has_inexact_integers(cells.values):
        values = np.full(len(array), np.nan)
        values[~blank] = cells.values
        return Numbers(values, cells.kind)
    known = as_coded(cells, name)
    codes = np.full(len(array), BLANK_CODE, np.int32)
    codes[~blank] = known.codes
    return known._replace(codes=codes)


def _read_objects(values: Sequence[Any], name: str) -> Cells:
    types = set(map(type, values))
    if types <= {float, np.float64, type(None)}:
        return Numbers(np.array(values, np.float64))
    if not types <= {str, int, float, bool, type(None)}:
        values = [plain(value, name) for value in values]
        types = set(map(type, values))
    # True equals 1, so where both may occur the type must tell them apart.
    keys = list(zip(values, map(type, values), strict=True)) if bool in types else values
    distinct = dict(zip(keys, values, strict=True))
    position = dict(zip(distinct, range(len(distinct)), strict=True))
    codes = np.fromiter(map(position.__getitem__, keys), np.int32, len(values))
    return Coded(codes, plain_list(list(distinct.values()), name), None)


def _read_pandas(series: Native, name: str) -> Cells:
    """Read directly: small frames are fitted in less time than Narwhals takes to wrap them."""
    if isinstance(series.dtype, np.dtype) and series.dtype.kind != "O":
        return _read_array(series.values, name)
    array = getattr(series, "array", series)
    kind: Kind | None = None
    if is_pandas(array, "Categorical"):
        codes, distinct = array.codes, array.categories
        kind = "ordered" if array.ordered else "category"
    elif hasattr(array.dtype, "pyarrow_dtype"):
        return _read_through_narwhals(array.__arrow_array__(), name)
    elif array.dtype.kind == "M":
        return _read_array(array.tz_convert(None).to_numpy(), name)
    elif array.dtype.kind in "iufb" and hasattr(array.dtype, "numpy_dtype"):
        filled = array.to_numpy(array.dtype.numpy_dtype, na_value=0)
        return _with_blanks(filled, array.isna(), name)
    else:
        try:
            codes, distinct = array.factorize()
        except TypeError:  # an unhashable cell, which reading each one will name
            return _read_objects(array.tolist(), name)

    def fetch(used: Array | None) -> list[Any]:
        return list((distinct if used is None else distinct.take(used)).tolist())

    return _dictionary(codes, len(distinct), fetch, kind, name)


def _read_through_narwhals(native: Native, name: str) -> Cells:
    import narwhals as nw

    series = nw.from_native(native, series_only=True)
    dtype = series.dtype
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        return (_read_polars_text if series.implementation.is_polars() else _read_arrow_text)(
            native, name
        )
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype.is_float() or dtype in (nw.Date, nw.Datetime, nw.Duration):
        return _read_array(series.to_numpy(), name)
    if dtype == nw.Boolean or (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)):
        if not series.null_count():
            return _read_array(series.to_numpy(), name)
        filled = series.fill_null(False if dtype == nw.Boolean else 0)
        return _with_blanks(filled.to_numpy(), series.is_null().to_numpy(), name)
    if dtype.is_decimal() and dtype.scale:  # type: ignore[attr-defined]
        # Through text, as a direct cast may miss the nearest double.
        return _read_array(series.cast(nw.String).cast(nw.Float64).to_numpy(), name)
    return _read_objects(series.to_list(), name)


def _read_polars_text(series: Native, name: str) -> Coded:
    import polars as pl

    if series.dtype == pl.String:
        # Categories of its own keep this column out of polars's global dictionary.
        series = series.cast(pl.Categorical(pl.Categories.random()))
    ordered = series.dtype == pl.Enum
    distinct = series.dtype.categories if ordered else series.dtype.categories.to_series()
    signed = pl.Int8 if len(distinct) <= np.iinfo(np.int8).max else pl.Int32
    codes = series.to_physical().cast(signed).fill_null(BLANK_CODE).to_numpy()

    def fetch(used: Array | None) -> list[Any]:
        return list((distinct if used is None else distinct.gather(used)).to_list())

    return _dictionary(codes, len(distinct), fetch, "ordered" if ordered else "category", name)


def _read_arrow_text(chunks: Native, name: str) -> Coded:
    array = chunks.dictionary_encode().unify_dictionaries().combine_chunks()
    indices, distinct = array.indices, array.dictionary
    if not sys.modules["pyarrow"].types.is_signed_integer(indices.type):
        indices = indices.cast("int32")
    codes = (indices.fill_null(BLANK_CODE) if indices.null_count else indices).to_numpy()

    def fetch(used: Array | None) -> list[Any]:
        values = distinct.to_numpy(zero_copy_only=False)
        return list((values if used is None else values[used]).tolist())

    kind: Kind = "ordered" if array.type.ordered else "category"
    return _dictionary(codes, len(distinct), fetch, kind, name)
