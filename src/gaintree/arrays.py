"""Names for the array types that pass between packages, and what NumPy lacks for them."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Layout(NamedTuple):
    """What a kernel is compiled for. It binds only a kernel's arguments, and their fields."""

    dtype: DTypeLike
    ndim: int = 1
    strided: bool = False  # or contiguous, in C's order


Array = NDArray[Any]
Floats = Annotated[NDArray[np.float64], Layout(np.float64)]
Ints = Annotated[NDArray[np.int32], Layout(np.int32)]
Longs = Annotated[NDArray[np.int64], Layout(np.int64)]
Bytes = Annotated[NDArray[np.uint8], Layout(np.uint8)]
Flags = Annotated[NDArray[np.bool_], Layout(np.bool_)]
Floats2D = Annotated[Floats, Layout(np.float64, 2)]
Ints2D = Annotated[Ints, Layout(np.int32, 2)]
Longs2D = Annotated[Longs, Layout(np.int64, 2)]
Bytes2D = Annotated[Bytes, Layout(np.uint8, 2)]
Flags2D = Annotated[Flags, Layout(np.bool_, 2)]
Floats3D = Annotated[Floats, Layout(np.float64, 3)]
StridedFloats = Annotated[Floats, Layout(np.float64, strided=True)]
# One element of a structured array. Writing to its fields changes the array.
Record = np.void


def ranges(starts: Longs, lengths: Longs) -> Longs:
    """`arange(start, start + length)` for each pair, joined."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
