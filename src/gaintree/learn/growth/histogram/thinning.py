"""Rules out most of a wanted bin's rows without sorting them.

The bin is cut into slices of equal width, which are counted, and bounded as a bin is:

    bins     |         |#########|#########|         |
    slices             | | | | |#|#| | | | |
    rows                       ...

The search then takes each run of slices that was ruled out as one row per class, as it takes a bin.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from gaintree.arrays import Array, Flags, Floats, Floats2D, Layout, Longs, Longs2D
from gaintree.compiler import Kernel, inlined
from gaintree.learn.config import Config
from gaintree.learn.features import Features
from gaintree.learn.growth.histogram.bins import MOST_BINS, Bins, find_bins, grid_cell
from gaintree.learn.growth.histogram.bounds import mark_bins, sum_bins
from gaintree.learn.growth.histogram.partition import Fetched
from gaintree.learn.growth.histogram.partition_kernels import count_cell
from gaintree.learn.growth.histogram.search import HistogramSearch
from gaintree.learn.growth.histogram.search_kernels import (
    COLUMN_INDEX,
    FETCHED_WEIGHT,
    NODE_INDEX,
    TARGET,
    VALUE,
    Layer,
    gain_needed,
)
from gaintree.learn.splitter.sums import Scratch, new_scratch
from gaintree.learn.tallies import SUM, WEIGHT, tally_weight

# The rows in a slice, for each number in its tally.
SLICE_ROWS = 8
# Where a bin's slices lie: the first and how many follow, and a value's distance along them.
_GRID = np.dtype([("first", "i8"), ("more", "f8"), ("low", "f8"), ("scale", "f8")])


class Slices(NamedTuple):
    """Room for one request's slices. A bin that is not wanted is one slice, and settled.

    Attributes:
        rows_each: About how many rows a slice is to have.
        grids: A `_GRID` for each bin.
        of_row: Each row's slice.
        values: One of the values in each slice.
        sums: Three spare tallies.
    """

    rows_each: float
    grids: Annotated[Array, Layout(_GRID)]
    of_row: Annotated[Array, Layout(np.uint32)]
    tallies: Floats2D
    values: Floats
    settled: Flags
    wanted: Flags
    sums: Floats2D


def thin(search: HistogramSearch, config: Config, requests: Longs, fetched: Fetched) -> None:
    """Replace, in place, the fetched rows that cannot lie beside the best cut with their sums."""
    most_rows, width = np.diff(fetched.starts).max(), search.layer.histograms.shape[2]
    most = int(most_rows / (SLICE_ROWS * width)) + MOST_BINS + 2
    slices = Slices(
        SLICE_ROWS * width,
        np.empty(MOST_BINS + 1, _GRID),
        np.empty(most_rows, np.uint32),
        np.empty((most, width)),
        np.empty(most),
        np.empty(most, np.bool_),
        np.empty(most, np.bool_),
        np.empty((3, width)),
    )
    scratch = new_scratch(config, search.features, 0)
    _thin(config, search.features, search.bins, search.layer, requests, fetched, scratch, slices)


@Kernel
def _thin(
    config: Config,
    features: Features,
    bins: Bins,
    layer: Layer,
    requests: Longs2D,
    fetched: Fetched,
    scratch: Scratch,
    slices: Slices,
) -> None:
    start = count = 0
    for at, request in enumerate(requests):
        index, column = request[NODE_INDEX], request[COLUMN_INDEX]
        rows = fetched.rows[start : fetched.starts[at + 1]]
        slots = slice(bins.first_slot[column], bins.first_slot[column + 1])
        histogram, wanted = layer.histograms[index, slots], layer.wanted[index, slots]
        edges, weight = bins.edges[column], layer.wanted_weight[index, column]
        n_slices = _cut_bins(config, histogram, wanted, edges, weight, len(rows), slices)
        find_bins(bins, column, rows[:, VALUE], slices.of_row)
        _count_slices(config, rows, slices)
        needed = gain_needed(config, features, layer, index, column, scratch)
        tallies = slices.tallies[:n_slices]
        mark_bins(config, tallies, slices.settled, needed, slices.wanted, slices.sums)
        count += _keep_wanted(rows, slices, fetched.rows[count:])
        for code in range(len(wanted)):
            if wanted[code]:
                first, stop = slices.grids[code]["first"], slices.grids[code + 1]["first"]
                count += _sum_others(config, slices, first, stop, fetched.rows[count:])
        start += len(rows)
        fetched.starts[at + 1] = count


@inlined
def _cut_bins(
    config: Config,
    histogram: Floats,
    wanted: Flags,
    edges: Floats,
    weight: float,
    n_rows: int,
    slices: Slices,
) -> int:
    """Lay out the slices, given the wanted bins' total weight and rows; return how many."""
    first = 0
    for code, tally in enumerate(histogram):
        share = tally_weight(config, tally) / weight if wanted[code] else 0.0
        more = int(share * n_rows / slices.rows_each)
        grid, low = slices.grids[code], edges[code - 1] if code else -math.inf
        grid["first"], grid["more"] = first, more
        grid["low"], grid["scale"] = low, (more + 1) / (edges[code] - low)
        for own in range(first, first + more + 1):
            slices.settled[own], slices.wanted[own] = not wanted[code], False
            for moment in range(len(tally)):
                slices.tallies[own, moment] = 0.0 if wanted[code] else tally[moment]
        first += more + 1
    return first


@inlined
def _count_slices(config: Config, rows: Floats, slices: Slices) -> None:
    """Turn each row's bin into its slice, and tally the slices."""
    for place in range(len(rows)):
        grid = slices.grids[slices.of_row[place]]
        along = (rows[place, VALUE] - grid["low"]) * grid["scale"]
        slices.of_row[place] = grid["first"] + grid_cell(along, grid["more"])
    for place in range(len(rows)):
        own, row = slices.of_row[place], rows[place]
        slices.values[own] = row[VALUE]
        count_cell(config, slices.tallies[own], row[TARGET], row[FETCHED_WEIGHT])


@inlined
def _keep_wanted(rows: Floats, slices: Slices, kept: Floats) -> int:
    """Copy the rows of the wanted slices; return how many."""
    count = 0
    for place in range(len(rows)):
        if slices.wanted[slices.of_row[place]]:
            for field in (VALUE, TARGET, FETCHED_WEIGHT):
                kept[count, field] = rows[place, field]
            count += 1
    return count


@inlined
def _sum_others(config: Config, slices: Slices, first: int, stop: int, rows: Floats) -> int:
    """Write rows that add up to each run of one bin's unwanted slices; return how many."""
    count, total = 0, slices.sums[0]
    while first < stop:
        end, value = first, 0.0
        while end < stop and not slices.wanted[end]:
            if tally_weight(config, slices.tallies[end]) > 0:
                value = slices.values[end]
            end += 1
        sum_bins(slices.tallies[first:end], total)
        for label in range(max(1, config.n_classes)):
            weight = total[label] if config.n_classes else total[WEIGHT]
            if weight > 0:
                rows[count, VALUE], rows[count, FETCHED_WEIGHT] = value, weight
                rows[count, TARGET] = float(label) if config.n_classes else total[SUM] / weight
                count += 1
        first = end + 1
    return count
