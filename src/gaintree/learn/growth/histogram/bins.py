"""Gives each value of a column a one-byte bin. Bins speed the search, but never change it."""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np

from gaintree.arrays import Array, Flags, Floats, Floats2D, Ints, Layout, Longs, Record
from gaintree.compiler import inlined

# How a column's cells become bins: by search among its edges, as their own codes, or, with too
# many levels for a byte, by reading the code from the table each time.
SEARCHED, CODED, WIDE = range(3)
MOST_BINS = 255
SAMPLE_ROWS = 8192

# Quantiles that are closer in the tails, where a wide bin is hardest to rule out.
_EVEN = np.arange(1, MOST_BINS) / MOST_BINS
_QUANTILES = _EVEN - 0.6 * np.sin(2 * np.pi * _EVEN) / (2 * np.pi)

# An even grid over a column's range says in which bin a search can start, and so saves most of
# its steps unless the column is very skewed.
GRID_CELLS = 2048
GUIDE = np.dtype([("lowest", "f8"), ("scale", "f8"), ("steps", "i8"), ("start", "u1", GRID_CELLS)])


class Bins(NamedTuple):
    """The bins of every column. A histogram has a *slot* for each, column after column.

    Attributes:
        coding: `SEARCHED`, `CODED` or `WIDE`, for each column.
        first_slot: Each column's first slot, then the number of slots. Its last is for blanks.
        edges: The highest value in each bin of a column, padded with infinity.
        single: Whether a slot can hold only one value.
        guides: A `GUIDE` for each searched column.
    """

    coding: Ints
    first_slot: Longs
    edges: Floats2D
    single: Flags
    guides: Annotated[Array, Layout(GUIDE)]


def make_bins(columns: Array, sample: Callable[[int], Array]) -> Bins:
    """Bins for `COLUMN` records, given a way to get some of a column's values."""
    n_levels = columns["n_levels"]
    coding = np.where(columns["by_threshold"], SEARCHED, WIDE).astype(np.int32)
    coding[(n_levels > 0) & (n_levels <= MOST_BINS)] = CODED
    edges = np.full((len(columns), 2 * (MOST_BINS + 1)), np.inf)
    edges[coding == CODED] = np.arange(edges.shape[1])
    guides = np.zeros(len(columns), GUIDE)
    singles = []
    for column in range(len(columns)):
        if coding[column] == SEARCHED:
            found = _edges(sample(column))
            edges[column, : len(found)] = found
            _fill_guide(guides[column], found)
            single = np.zeros(len(found) + 2, np.bool_)
            single[1:-2] = np.nextafter(found[1:], -np.inf) == found[:-1]
            single[-1] = True
            singles.append(single)
        else:
            singles.append(np.ones(n_levels[column] + 1, np.bool_))
    first_slot = np.cumsum([0, *map(len, singles)], dtype=np.int64)
    return Bins(coding, first_slot, edges, np.concatenate(singles), guides)


@inlined
def find_bins(bins: Bins, column: int, values: Floats, codes: Array) -> None:
    """Give each value of a searched column its bin: the number of edges below it."""
    edges, guide = bins.edges[column], bins.guides[column]
    lowest, scale, start = guide["lowest"], guide["scale"], guide["start"]
    for place in range(len(values)):
        value = values[place]
        first = start[grid_cell((value - lowest) * scale, GRID_CELLS - 1.0)]
        codes[place] = first + np.uint8(edges[first] < value)
    # Where a cell has more edges than one, each further step is taken for all, without a branch.
    for power in range(guide["steps"] - 1, -1, -1):
        ahead = edges[(1 << power) - 1 :]
        for place in range(len(values)):
            codes[place] += int(ahead[codes[place]] < values[place]) << power


@inlined
def grid_cell(along: float, last: float) -> np.uint32:
    """The whole part of a number, kept from 0 to `last`; 0 for NaN."""
    return np.uint32(min(along if along > 0 else 0.0, last))


def _fill_guide(guide: Record, edges: Floats) -> None:
    with np.errstate(all="ignore"):
        scale = (GRID_CELLS - 1) / (edges[-1] - edges[0]) if len(edges) > 1 else 0.0
        if np.isfinite(scale) and scale > 0:
            guide["lowest"], guide["scale"] = edges[0], scale
    cells = ((edges - guide["lowest"]) * guide["scale"]).astype(np.int64)
    in_cell = np.bincount(cells, minlength=GRID_CELLS)
    guide["start"] = np.cumsum(in_cell) - in_cell
    guide["steps"] = max(0, int(in_cell.max()) - 1).bit_length()


def _edges(sample: Array) -> Floats:
    """Edges at quantiles. A common value gets a bin to itself, from an edge just below it."""
    values = np.sort(sample).astype(np.float64)
    values = values[: np.searchsorted(values, np.inf)]
    if len(values) == 0:
        return values
    is_new = values[1:] != values[:-1]
    if 2 * (np.count_nonzero(is_new) + 1) < MOST_BINS:
        edges = common = np.append(values[:1], values[1:][is_new])
    else:
        edges = values[(_QUANTILES * len(values)).astype(np.int64)]
        common = edges[1:][edges[1:] == edges[:-1]]
    return np.unique(np.concatenate((edges, np.nextafter(common, -np.inf))))
