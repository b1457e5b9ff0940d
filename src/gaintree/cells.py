"""Lets a kernel read a table's columns where they lie, whatever their types and strides.

A kernel has one signature, and a frame is many arrays of many types. Copying them into one matrix
would double the memory, so kernels take a small table of addresses instead.
"""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.compiler import compiled_as, inlined

DTYPES = tuple(map(np.dtype, ("float64", "int8", "float32", "int64", "int32", "int16")))
_FLOAT64, _INT8, _FLOAT32, _INT64, _INT32, _INT16 = range(len(DTYPES))
_ADDRESS, _STRIDE, _DTYPE = range(3)


def locate(columns: Sequence[Array]) -> Longs:
    """Where each column lies. The caller keeps the columns alive while the result is in use.

    Each column is one-dimensional, with a type in `DTYPES`.
    """
    places = [(each.ctypes.data, each.strides[0], DTYPES.index(each.dtype)) for each in columns]
    return np.array(places, dtype=np.int64).reshape(-1, 3)


@inlined
def read_cell(places: Longs, column: int, row: int) -> float:
    """One cell as a double, given the result of `locate`."""
    return _read(places[column, _ADDRESS] + row * places[column, _STRIDE], dtype_of(places, column))


@inlined
def read_cells(places: Longs, column: int, rows: Array, cells: Floats) -> None:
    """Read some rows of a column into `cells`. Nothing else is in the loop, so misses overlap."""
    address, stride = places[column, _ADDRESS], places[column, _STRIDE]
    # The compiler would test the type for every cell, so the commonest have a loop each.
    dtype = dtype_of(places, column)
    if dtype == _FLOAT64:
        _read_rows(address, stride, _FLOAT64, rows, cells)
    elif dtype == _INT8:
        _read_rows(address, stride, _INT8, rows, cells)
    else:
        _read_rows(address, stride, dtype, rows, cells)


@inlined
def _read_rows(address: int, stride: int, dtype: int, rows: Array, cells: Floats) -> None:
    for place in range(len(rows)):
        cells[place] = _read(address + rows[place] * stride, dtype)


@inlined
def dtype_of(places: Longs, column: int) -> int:
    """The position of a column's type in `DTYPES`."""
    return int(places[column, _DTYPE])


@inlined
def _read(address: int, dtype: int) -> float:
    if dtype == _FLOAT64:
        return _load(address, np.float64)
    if dtype == _INT8:
        return _load(address, np.int8)
    if dtype == _FLOAT32:
        return _load(address, np.float32)
    if dtype == _INT64:
        return _load(address, np.int64)
    if dtype == _INT32:
        return _load(address, np.int32)
    return _load(address, np.int16)


_C_TYPES = {dtype.type: np.ctypeslib.as_ctypes_type(dtype) for dtype in DTYPES}


def _load_intrinsic() -> object:
    from numba import extending, float64, int64

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:  # noqa: ANN401
        stored = signature.args[1].instance_type
        pointer = builder.inttoptr(arguments[0], context.get_data_type(stored).as_pointer())
        return context.cast(builder, builder.load(pointer, align=1), stored, float64)

    return extending.intrinsic(lambda _context, _address, dtype: (float64(int64, dtype), lower))


@compiled_as(_load_intrinsic)
def _load(address: int, dtype: type) -> float:
    return float(ctypes.cast(int(address), ctypes.POINTER(_C_TYPES[dtype]))[0])
