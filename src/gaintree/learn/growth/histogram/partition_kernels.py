"""Kernels over binned rows. A row is one short record, and a node's records lie together.

Each kernel works on *blocks*: rows of a table whose columns are `OWNER`, `START` and `STOP`.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from gaintree.arrays import (
    Array,
    Bytes,
    Bytes2D,
    Flags2D,
    Floats,
    Floats2D,
    Floats3D,
    Ints,
    Layout,
    Longs,
    Longs2D,
    Record,
    StridedFloats,
)
from gaintree.cells import read_cells
from gaintree.compiler import Kernel, inlined
from gaintree.learn.config import Config
from gaintree.learn.draft import Draft, NodeRecords
from gaintree.learn.features import Features, read_value
from gaintree.learn.growth.histogram.bins import CODED, SEARCHED, WIDE, Bins, find_bins
from gaintree.learn.tallies import SQUARES, add_to_first_two, clear, tally_row
from gaintree.tree.nodes import PRESENCE, THRESHOLD

OWNER, START, STOP = range(3)
# Columns counted at a time: as many as stay in the cache.
_COLUMN_TILE = 24
_COMPARE_VALUE = -1


class Records(NamedTuple):
    """Views of one block of memory: per row, its bins, its number, its target, and any weight."""

    words: Longs2D
    bins: Bytes2D
    rows: Annotated[Array, Layout(np.uint32, strided=True)]
    targets: StridedFloats
    weights: StridedFloats
    weighted: bool


class Tile(NamedTuple):
    """Room for a value and an index for each of the rows that are taken at a time."""

    values: Floats
    places: Annotated[Array, Layout(np.uint32)]


def new_tile(n_rows: int) -> Tile:
    """Room for one thread."""
    return Tile(np.empty(n_rows), np.empty(n_rows, np.uint32))


def record_words(n_columns: int, *, weighted: bool) -> int:
    """The length of a record, in eight-byte words."""
    return (n_columns + 4 + 7) // 8 + 1 + weighted


def view_records(words: Longs, *, weighted: bool) -> Records:
    """The fields of some records. Unweighted ones have no weights to read."""
    floats, target = words.view(np.float64), words.shape[1] - 1 - weighted
    rows = words.view(np.uint32)[:, 2 * target - 1]
    return Records(words, words.view(np.uint8), rows, floats[:, target], floats[:, -1], weighted)


@inlined
def _weight(records: Records, place: int) -> float:
    return records.weights[np.uint64(place)] if records.weighted else 1.0


@inlined
def _wide_bin(features: Features, column: int, row: int) -> int:
    code = read_value(features, column, row)
    return int(features.columns[column]["n_levels"] if math.isnan(code) else code)


@Kernel
def encode(
    features: Features,
    bins: Bins,
    records: Records,
    start: int,
    stop: int,
    tile: Tile,
) -> None:
    """Fill in the bins and targets of records whose rows are known."""
    values, found = tile
    for first in range(start, stop, len(values)):
        tiled = slice(first, min(first + len(values), stop))
        rows, codes, targets = records.rows[tiled], records.bins[tiled], records.targets[tiled]
        read_cells(features.places, len(features.columns), rows, targets)
        for column in range(len(features.columns)):
            read_cells(features.places, column, rows, values)
            blank = bins.first_slot[column + 1] - bins.first_slot[column] - 1
            if bins.coding[column] == SEARCHED:
                find_bins(bins, column, values[: len(rows)], found)
                least = 0.0 if features.columns[column]["n_levels"] else -math.inf
                for place in range(len(rows)):
                    codes[place, column] = found[place] if values[place] >= least else blank
            else:
                kept = int(bins.coding[column] == CODED)
                for place in range(len(rows)):
                    code = int(values[place])
                    codes[place, column] = kept * (code if code >= 0 else blank)


@Kernel
def count(
    config: Config,
    features: Features,
    bins: Bins,
    records: Records,
    blocks: Longs2D,
    centres: Floats,
    histograms: Floats3D,
) -> None:
    """Make each block's histogram. Regression sums are taken about the block's centre."""
    for index, block in enumerate(blocks):
        histogram, centre = histograms[block[OWNER]], centres[index]
        histogram[:] = 0.0
        for tile in range(0, len(bins.coding), _COLUMN_TILE):
            slots = bins.first_slot[tile : min(tile + _COLUMN_TILE, len(bins.coding))]
            for place in range(block[START], block[STOP]):
                codes = records.bins[np.uint64(place), tile:]
                target, weight = records.targets[np.uint64(place)], _weight(records, place)
                _count_row(config, histogram, slots, codes, target - centre, weight)
        for column, coding in enumerate(bins.coding):
            if coding == WIDE:
                # Its records all say bin 0, and were counted there.
                levels = histogram[bins.first_slot[column] :]
                clear(levels[0])
                for place in range(block[START], block[STOP]):
                    tally = levels[_wide_bin(features, column, records.rows[place])]
                    count_cell(
                        config, tally, records.targets[place] - centre, _weight(records, place)
                    )


@inlined
def _count_row(
    config: Config, histogram: Floats, slots: Longs, codes: Bytes, target: float, weight: float
) -> None:
    for column in range(len(slots)):
        count_cell(config, histogram[np.uint64(slots[column] + codes[column])], target, weight)


@inlined
def count_cell(config: Config, tally: Floats, target: float, weight: float) -> None:
    """Add a row to a histogram's tally. A regression target is taken about the centre."""
    if config.n_classes:
        tally[np.uint32(target)] += weight
    else:
        add_to_first_two(tally, weight, weight * target)
        tally[SQUARES] += weight * target * target


@Kernel
def fetch(
    features: Features,
    records: Records,
    blocks: Longs2D,
    columns: Longs,
    wanted: Flags2D,
    centres: Floats,
    tile: Tile,
    fetched: Floats2D,
) -> None:
    """List the value, target and weight of each record whose bin in its owner's column is wanted.

    The blocks' lists follow one another, and each block's `STOP` becomes its list's length.
    """
    for block in blocks:
        owner, total = block[OWNER], 0
        column, is_wanted, centre = columns[owner], wanted[owner], centres[owner]
        for start in range(block[START], block[STOP], len(tile.places)):
            bins = records.bins[start : min(start + len(tile.places), block[STOP]), column]
            count = 0
            for place in range(len(bins)):
                tile.places[np.uint64(count)] = start + place
                count += int(is_wanted[bins[place]])
            places, rows = tile.places[:count], fetched[total:]
            for at in range(count):
                rows[at, 1] = records.targets[places[at]] - centre
                rows[at, 2] = _weight(records, places[at])
                places[at] = records.rows[places[at]]
            read_cells(features.places, column, places, rows[:, 0])
            total += count
        fetched, block[STOP] = fetched[total:], total


class Lanes(NamedTuple):
    """A *lane* is one branch of one block; a block's blanks have a lane after its last branch.

    Attributes:
        first: Each block's first lane.
        branch: Each record's lane within its block.
        tallies: Each lane's tally.
        rows: The number of records in each lane.
    """

    first: Longs
    branch: Ints
    tallies: Floats2D
    rows: Longs


@Kernel
def route(  # noqa: PLR0913, PLR0917
    config: Config,
    features: Features,
    bins: Bins,
    records: Records,
    blocks: Longs2D,
    splits: Draft,
    lanes: Lanes,
    branch_of: Ints,
    tile: Tile,
) -> None:
    """Find each record's branch under its owner's split, and tally the lanes."""
    for index, block in enumerate(blocks):
        node = splits.nodes[block[OWNER]]
        column, low = node["column"], node["low"]
        _tabulate_branches(bins, node, splits.levels, branch_of)
        tallies, n_rows = lanes.tallies[lanes.first[index] :], lanes.rows[lanes.first[index] :]
        is_wide = bins.coding[column] == WIDE
        for start in range(block[START], block[STOP], len(tile.places)):
            n_unsure = 0
            for place in range(start, min(start + len(tile.places), block[STOP])):
                code = int(records.bins[np.uint64(place), column])
                if is_wide:
                    code = _wide_bin(features, column, records.rows[place])
                branch = branch_of[np.uint64(code)]
                if branch == _COMPARE_VALUE:
                    tile.places[n_unsure] = place
                    n_unsure += 1
                else:
                    _enter(config, records, place, branch, lanes.branch, tallies, n_rows)
            # The values in the threshold's own bin are read together, so that misses overlap.
            unsure = tile.places[:n_unsure]
            for nth, at in enumerate(unsure):
                tile.values[nth] = read_value(features, column, records.rows[at])
            for nth, at in enumerate(unsure):
                branch = int(tile.values[nth] > low)
                _enter(config, records, at, branch, lanes.branch, tallies, n_rows)


@inlined
def _enter(
    config: Config,
    records: Records,
    place: int,
    branch: int,
    branches: Ints,
    tallies: Floats,
    n_rows: Longs,
) -> None:
    """Note a record's branch, and count it there."""
    at, lane = np.uint64(place), np.uint32(branch)
    branches[at] = branch
    n_rows[lane] += 1
    tally_row(config, tallies[lane], records.targets[at], _weight(records, place))


@inlined
def _tabulate_branches(bins: Bins, node: Record, levels: Ints, branch_of: Ints) -> None:
    first = bins.first_slot[node["column"]]
    blank = bins.first_slot[node["column"] + 1] - first - 1
    if node["split"] == THRESHOLD:
        last_left = 0
        while bins.edges[node["column"], last_left] < node["low"]:
            last_left += 1
        for code in range(blank):
            branch_of[code] = code > last_left
        if not bins.single[first + last_left]:
            branch_of[last_left] = _COMPARE_VALUE
    elif node["split"] == PRESENCE:
        for code in range(blank):
            branch_of[code] = 0
    for listed in levels[node["level_start"] : node["level_stop"]]:
        branch_of[listed[0]] = listed[1]
    branch_of[blank] = node["n_children"]


@Kernel
def move(
    records: Records,
    blocks: Longs2D,
    splits: NodeRecords,
    lanes: Lanes,
    cursors: Longs,
    shares: Floats,
    moved: Records,
) -> None:
    """Copy each record to its lane's cursor; a lane whose cursor is negative is dropped."""
    for index, block in enumerate(blocks):
        node, first = splits[block[OWNER]], lanes.first[index]
        n_branches, blank_branch = node["n_children"], node["blank_branch"]
        ahead, words = cursors[first:], records.words[block[START] : block[STOP]]
        branches = lanes.branch[block[START] : block[STOP]]
        for place in range(len(words)):
            if branches[place] < n_branches or blank_branch >= 0:
                branch = branches[place] if branches[place] < n_branches else blank_branch
                _copy_record(words[place], moved.words, ahead, branch)
                continue
            for branch in range(n_branches):
                if _copy_record(words[place], moved.words, ahead, branch):
                    moved.weights[ahead[branch] - 1] *= shares[first + branch]


@inlined
def _copy_record(record: Longs, words: Longs, cursors: Longs, branch: int) -> bool:
    cursor = cursors[np.uint32(branch)]
    if cursor < 0:
        return False
    cursors[np.uint32(branch)] = cursor + 1
    copy = words[np.uint64(cursor)]
    for word in range(len(record)):
        copy[word] = record[word]
    return True
