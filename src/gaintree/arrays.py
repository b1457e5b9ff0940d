"""Names for the array types that pass between packages, and what NumPy lacks for them."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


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

# A number this near to one of so few digits, as a part of its size, stands for that one.
_NOISE, _SHORT_DIGITS = 1e-13, 9


def ranges(starts: Longs, lengths: Longs) -> Longs:
    """`arange(start, start + length)` for each pair, joined."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def without_noise(numbers: ArrayLike) -> Floats:
    """Each number that rounding errors have left beside a short decimal, as that decimal.

    So 0.20450000000000002 is 0.2045, and a third keeps every digit.
    """
    cleaned = np.array(numbers, np.float64)
    exact = cleaned[is_fraction := cleaned != np.rint(cleaned)]
    with np.errstate(all="ignore"):
        short = rounded(exact, _SHORT_DIGITS - 1 - np.floor(np.log10(np.abs(exact))))
        cleaned[is_fraction] = np.where(abs(short - exact) <= _NOISE * abs(exact), short, exact)
    return cleaned


def each_without_noise(*arrays: Floats) -> Iterator[Floats]:
    """`without_noise` of several arrays in one pass, since a small one costs only its calls."""
    cleaned = without_noise(np.concatenate(arrays, axis=None))
    for each in arrays:
        yield cleaned[: each.size].reshape(each.shape)
        cleaned = cleaned[each.size :]


def figures_without_noise(figures: Any) -> Any:  # noqa: ANN401
    """`without_noise` for the floats in some dicts and lists."""
    if isinstance(figures, dict):
        return {name: figures_without_noise(each) for name, each in figures.items()}
    if isinstance(figures, list):
        return list(map(figures_without_noise, figures))
    return float(without_noise(figures)) if isinstance(figures, float) and figures % 1 else figures


def rounded(numbers: Floats, decimals: Floats) -> Floats:
    """Only whole powers of ten are exact, so each number is scaled by one, up or down."""
    up, down = 10 ** np.maximum(decimals, 0), 10 ** np.maximum(-decimals, 0)
    return np.asarray(np.rint(numbers * up / down) * down / up + 0.0)
