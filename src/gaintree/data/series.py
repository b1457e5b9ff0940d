"""Reads one column of any library as numbers, or as codes into its distinct values.

The usual types of pandas and polars are read directly, since a small frame can be fitted in the
time that Narwhals takes to wrap its columns.
"""

import datetime as dt
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np

from gaintree.arrays import Array, Flags
from gaintree.cells import DTYPES
from gaintree.data.raw import (
    GLANCE_ROWS,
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
_SAMPLE_STEP = 16
_DATE_UNITS = {"Y", "M", "W", "D"}


def is_instance(value: object, library: str, class_name: str) -> bool:
    """Whether `value` is of a library's class, without importing the library."""
    return isinstance(value, getattr(sys.modules.get(library), class_name, ()))


def _is_pandas_column(value: object) -> bool:
    return (
        is_instance(value, "pandas", "Series")
        or is_instance(value, "pandas", "Index")
        or is_instance(value, "pandas.api.extensions", "ExtensionArray")
    )


def read_series(series: Native, name: str) -> Cells:
    """The cells of a list, an array, or a pandas, polars or Arrow column."""
    if isinstance(series, np.ndarray):
        return _read_array(series, name)
    if isinstance(series, list | tuple):
        return _read_objects(series, name)
    if _is_pandas_column(series):
        return _read_pandas(series, name)
    if is_instance(series, "polars", "Series"):
        return _read_polars(series, name)
    return _read_through_narwhals(series, name)


def read_vector(vector: Native, name: str) -> Cells:
    """Like `read_series`, for a target or weights, which may be any sequence or a lone column."""
    if isinstance(vector, str | bytes | Mapping | set):
        raise DataError(
            "{name} is a {type}. Give it one value for each row.",
            name=name,
            type=type(vector).__name__,
        )
    if is_instance(vector, "pyarrow", "Array"):
        vector = sys.modules["pyarrow"].chunked_array([vector])
    if (
        _is_pandas_column(vector)
        or is_instance(vector, "polars", "Series")
        or is_instance(vector, "pyarrow", "ChunkedArray")
    ):
        return read_series(vector, name)
    listed = isinstance(vector, Iterable) and not hasattr(vector, "__array__")
    array = np.array(list(vector), dtype=object) if listed else np.asanyarray(vector)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise DataError(
            "{name} has the shape {shape}. Give it one value for each row.",
            name=name,
            shape=array.shape,
        )
    return _read_array(array, name)


def _dictionary(codes: Array, distinct: Native, kind: Kind | None, name: str) -> Coded:
    """Cells from a library's own dictionary. An order keeps the levels that no cell has."""
    if len(distinct) > _FEW_LEVELS and kind != "ordered":
        used = np.flatnonzero(occurring(codes, len(distinct)))
        if len(used) < len(distinct):
            lookup = np.full(len(distinct) + 1, BLANK_CODE, np.int32)
            lookup[used] = np.arange(len(used))
            codes, distinct = lookup.take(codes), distinct[used]
    values = distinct.to_list() if hasattr(distinct, "to_list") else distinct.tolist()
    return Coded(codes, plain_list(values, name), kind)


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
        case "U" if len(array) > _FEW_LEVELS and (coded := _search_text(array)):
            return coded
        case "c":
            raise DataError("Complex data not supported: give {name!r} as real numbers.", name=name)
    return _read_objects(array.tolist(), name)


def _search_text(array: Array) -> Coded | None:
    """Searching for a sample's levels, if they are few, spares making a string of each cell."""
    distinct = np.unique(array[:: max(_SAMPLE_STEP, len(array) // GLANCE_ROWS)])
    codes = distinct[:-1].searchsorted(array)
    missed = np.flatnonzero(distinct.take(codes) != array)
    if 2 * len(missed) > len(array):
        return None
    if len(missed):
        others, places = np.unique(array[missed], return_inverse=True)
        codes[missed], distinct = len(distinct) + places, np.concatenate((distinct, others))
    return Coded(codes, distinct.tolist(), "category")


def _read_times(array: Array) -> Numbers:
    if array.dtype.kind == "m":
        return Numbers(array / np.timedelta64(1, "s"), clock=True)
    is_date = np.datetime_data(array.dtype)[0] in _DATE_UNITS
    whole = array.astype("M8[D]" if is_date else "M8[us]", copy=False).view(np.int64)
    blank = np.isnat(array)
    values = np.where(blank, np.nan, whole) if blank.any() else whole
    return Numbers(values, "date" if is_date else "datetime")


def _with_blanks(array: Array, blank: Flags, name: str) -> Cells:
    """The cells of `array`, except those that `blank` hides."""
    if not blank.any():
        return _read_array(array, name)
    if array.dtype.kind in "iuf" and not has_inexact_integers(array):
        return _read_array(np.where(blank, np.nan, array), name)
    known = as_coded(_read_array(array[~blank], name), name)
    codes = np.full(len(array), BLANK_CODE, np.int32)
    codes[~blank] = known.codes
    return known._replace(codes=codes)


def _read_objects(values: Sequence[Any], name: str) -> Cells:
    types = set(map(type, values))
    if types <= {float, np.float64, type(None)}:
        return Numbers(np.array(values, np.float64))
    clock = any(issubclass(each, dt.time | dt.timedelta | np.timedelta64) for each in types)
    if not types <= {str, int, float, bool, type(None)}:
        values = [plain(value, name) for value in values]
        types = set(map(type, values))
    # True equals 1, so where both may occur the type must tell them apart.
    paired = bool in types and len(types) > 1
    keys = zip(values, map(type, values), strict=True) if paired else values
    position: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(position.__getitem__, keys), np.int32, len(values))
    distinct = [value for value, _ in position] if paired else list(position)
    return Coded(codes, plain_list(distinct, name), None, clock)


def _read_pandas(series: Native, name: str) -> Cells:
    if isinstance(series.dtype, np.dtype):
        return _read_array(series.values, name)
    array: Native = getattr(series, "array", series)
    kind: Kind | None = None
    if is_instance(array, "pandas", "Categorical"):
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
        codes, distinct = array.factorize()
    return _dictionary(codes, distinct, kind, name)


def _read_through_narwhals(native: Native, name: str) -> Cells:
    import narwhals as nw

    series = nw.from_native(native, series_only=True)
    dtype = series.dtype
    if dtype in (nw.String, nw.Categorical):
        return _read_arrow_text(native, name)
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype.is_float() or dtype in (nw.Date, nw.Datetime, nw.Duration):
        return _read_array(series.to_numpy(), name)
    if dtype == nw.Boolean or (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)):
        if not series.null_count():
            return _read_array(series.to_numpy(), name)
        filled = series.fill_null(False if dtype == nw.Boolean else 0)
        return _with_blanks(filled.to_numpy(), series.is_null().to_numpy(), name)
    if dtype.is_decimal() and dtype.scale:
        # Through text, as a direct cast may miss the nearest double.
        return _read_array(series.cast(nw.String).cast(nw.Float64).to_numpy(), name)
    return _read_objects(series.to_list(), name)


def _read_polars(series: Native, name: str) -> Cells:
    """Casts and copies only: polars's expressions wait for threads that a forked process lacks."""
    import polars as pl

    dtype = series.dtype
    if isinstance(dtype, pl.String | pl.Categorical | pl.Enum):
        return _read_polars_text(series, name)
    if dtype.is_decimal() and dtype.scale:
        # Through text, as a direct cast may miss the nearest double.
        return _read_array(series.cast(pl.String).cast(pl.Float64).to_numpy(), name)
    if dtype.is_float() or dtype in (pl.Date, pl.Datetime, pl.Duration):
        return _read_array(series.to_numpy(), name)
    if dtype == pl.Boolean or (dtype.is_integer() and dtype not in (pl.Int128, pl.UInt128)):
        if not series.has_nulls():
            return _read_array(series.to_numpy(), name)
        return _with_blanks(_filled(series, 0), series.is_null().to_numpy(), name)
    return _read_objects(series.to_list(), name)


def _filled(series: Native, blank: int) -> Array:
    """The integers or booleans of a polars column, with `blank` for each null."""
    if series.has_nulls():
        filler = sys.modules["polars"].Series([blank]).cast(series.dtype)
        series = series.zip_with(series.is_not_null(), filler)
    return np.asarray(series.to_numpy())


def _read_polars_text(series: Native, name: str) -> Coded:
    import polars as pl

    if series.dtype == pl.String:
        # Categories of its own keep this column out of polars's global dictionary.
        series = series.cast(pl.Categorical(pl.Categories.random()))
    ordered = series.dtype == pl.Enum
    distinct = series.dtype.categories if ordered else series.dtype.categories.to_series()
    signed = pl.Int8 if len(distinct) <= np.iinfo(np.int8).max else pl.Int32
    codes = _filled(series.to_physical().cast(signed), BLANK_CODE)
    return _dictionary(codes, distinct, "ordered" if ordered else "category", name)


def _read_arrow_text(chunks: Native, name: str) -> Coded:
    array = chunks.dictionary_encode().unify_dictionaries().combine_chunks()
    indices, distinct = array.indices, array.dictionary.to_numpy(zero_copy_only=False)
    if not sys.modules["pyarrow"].types.is_signed_integer(indices.type):
        indices = indices.cast("int32")
    codes = (indices.fill_null(BLANK_CODE) if indices.null_count else indices).to_numpy()
    return _dictionary(codes, distinct, "ordered" if array.type.ordered else "category", name)
