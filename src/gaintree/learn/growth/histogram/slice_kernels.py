"""Kernels over *spans*: ranges of one column's values in one node, finer than its bins."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Flags, Floats, Floats2D, Ints, Longs, Longs2D
from gaintree.compiler import Kernel, inlined
from gaintree.learn.config import Config
from gaintree.learn.features import Features
from gaintree.learn.growth.histogram.bounds import mark_bins
from gaintree.learn.growth.histogram.partition import Fetched
from gaintree.learn.growth.histogram.partition_kernels import count_cell
from gaintree.learn.growth.histogram.search_kernels import (
    COLUMN_INDEX,
    FETCHED_WEIGHT,
    NODE_INDEX,
    TARGET,
    VALUE,
    Layer,
    gain_needed,
)
from gaintree.learn.splitter.sums import Scratch

# A slice's summary: its lowest and highest values, its rows, and then its tally.
LOW, HIGH, ROWS, TALLY = range(4)
# Rows taken at a time: as many as stay in the first-level cache.
_TILE = 512


class Slicing(NamedTuple):
    """Spans from `low` to `high`, ascending in each request, cut into slices of equal width.

    Attributes:
        first_span: Each request's first span, then the number of spans.
        first_slice: Each span's first slice, then the number of slices.
    """

    first_span: Longs
    low: Floats
    high: Floats
    first_slice: Longs


@Kernel
def summarise(
    config: Config, fetched: Fetched, slicing: Slicing, slices: Ints, summaries: Floats2D
) -> None:
    """Note each row's slice, or -1 if it is in no span, and add it to that slice's summary."""
    for request in range(len(slicing.first_span) - 1):
        first, stop = slicing.first_span[request], slicing.first_span[request + 1]
        lows, end = slicing.low[first:stop], fetched.starts[request + 1]
        for tile in range(fetched.starts[request], end, _TILE):
            tiled = slice(tile, min(tile + _TILE, end))
            rows, found = fetched.rows[tiled], slices[tiled]
            _find_spans(lows, rows, found)
            for place, row in enumerate(rows):
                own = _slice_of(slicing, first + found[place], row[VALUE]) if len(lows) else -1
                found[place] = own
                if own >= 0:
                    summary = summaries[np.uint32(own)]
                    summary[LOW] = min(summary[LOW], row[VALUE])
                    summary[HIGH] = max(summary[HIGH], row[VALUE])
                    summary[ROWS] += 1
                    count_cell(config, summary[TALLY:], row[TARGET], row[FETCHED_WEIGHT])


@inlined
def _find_spans(lows: Floats, rows: Floats, found: Ints) -> None:
    """The last span that starts at or below each value. Each step is taken for all, branch-free."""
    for place in range(len(rows)):
        found[place] = 0
    left = len(lows)
    while left > 1:
        half = left >> 1
        ahead = lows[half:]
        for place in range(len(rows)):
            found[place] += half & -int(ahead[np.uint32(found[place])] <= rows[place, VALUE])
        left -= half


@inlined
def _slice_of(slicing: Slicing, span: int, value: float) -> int:
    low, high = slicing.low[span], slicing.high[span]
    if not low <= value <= high:
        return -1
    first, last = slicing.first_slice[span], slicing.first_slice[span + 1] - 1
    # The two ends always part, so slicing makes progress even where the width overflows.
    if value == high:
        return int(last)
    along = (value - low) / (high - low)
    return int(min(last, first + int(along * (last + 1 - first))) if along > 0 else first)


class Marking(NamedTuple):
    """Every span of some requests, those of request `i` from `starts[i]`, its blanks last."""

    requests: Longs2D
    starts: Longs
    tallies: Floats2D
    settled: Flags
    wanted: Flags


@Kernel
def mark(
    config: Config,
    features: Features,
    layer: Layer,
    marking: Marking,
    scratch: Scratch,
    room: Floats2D,
) -> None:
    """Mark the spans, of those not settled, that could hold a cut which is tied with the best."""
    for index, request in enumerate(marking.requests):
        needed = gain_needed(
            config, features, layer, request[NODE_INDEX], request[COLUMN_INDEX], scratch
        )
        own = slice(marking.starts[index], marking.starts[index + 1])
        mark_bins(
            config, marking.tallies[own], marking.settled[own], needed, marking.wanted[own], room
        )
