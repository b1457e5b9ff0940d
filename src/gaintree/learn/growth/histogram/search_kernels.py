"""Kernels that search one layer's nodes from their histograms.

A bin becomes one weighted row per class, and a fetched bin its real rows. The ordinary search then
runs on those: first with nothing fetched, which gives the best cut between bins, and again on the
columns whose bins could beat it.
"""

import math
from typing import Annotated, NamedTuple

from gaintree.arrays import (
    Array,
    Flags,
    Flags2D,
    Floats,
    Floats2D,
    Floats3D,
    Ints2D,
    Layout,
    Longs,
    Longs2D,
)
from gaintree.compiler import Kernel, inlined
from gaintree.learn.config import BY_RATIO, Config
from gaintree.learn.draft import Draft, NodeRecords
from gaintree.learn.features import Features
from gaintree.learn.growth.branching import (
    OPEN,
    make_children,
    set_split,
    stop_after_search,
    stop_before_search,
)
from gaintree.learn.growth.histogram.bins import Bins
from gaintree.learn.growth.histogram.bounds import Needed, mark_bins
from gaintree.learn.growth.histogram.partition import Fetched
from gaintree.learn.sorting import sort_key, sort_keys
from gaintree.learn.splitter.candidates import (
    CANDIDATE,
    NOT_DRAWN,
    VALID,
    find_best_split,
    threshold_cost,
)
from gaintree.learn.splitter.choice import allow_columns, floor_set_by, winning_column
from gaintree.learn.splitter.sums import (
    BLANK_KEY,
    ParentInfo,
    Scratch,
    describe_parent,
    entry,
    position_of,
    set_row,
)
from gaintree.learn.tallies import SUM, WEIGHT
from gaintree.tree.nodes import THRESHOLD

VALUE, TARGET, FETCHED_WEIGHT = range(3)
NODE_INDEX, COLUMN_INDEX = range(2)


class Layer(NamedTuple):
    """The nodes of one layer, and what the search has found so far.

    Attributes:
        tallies: Each node's tally; for regression, relative to the centre of its histogram.
        histograms: Shape (nodes, slots, tally).
        candidates: A `CANDIDATE` per node and column.
        floors: The net gain that a node's winner is known to reach.
        wanted: Per node and slot, whether the bin's rows are needed.
        wanted_weight: Per node and column, the weight of those rows.
        level_branch: Per node and slot, a level's branch in its column's candidate; -1 if absent.
    """

    nodes: NodeRecords
    tallies: Floats2D
    histograms: Floats3D
    candidates: Annotated[Array, Layout(CANDIDATE, 2)]
    floors: Floats
    wanted: Flags2D
    wanted_weight: Floats2D
    level_branch: Ints2D


class Listing(NamedTuple):
    """Room for one column's entries, and the value of each."""

    entries: Longs
    values: Floats


@Kernel
def score(
    config: Config,
    features: Features,
    bins: Bins,
    layer: Layer,
    requests: Longs2D,
    fetched: Fetched,
    scratch: Scratch,
    listing: Listing,
) -> None:
    """Find the candidate for each request, a node and a column."""
    previous, floor = -1, -math.inf
    for request in range(len(requests)):
        index, column = requests[request, NODE_INDEX], requests[request, COLUMN_INDEX]
        parent = describe_parent(
            config, features.size_per_weight, layer.tallies[index], scratch.sums, scratch.rank
        )
        if index != previous:
            previous, floor = index, layer.floors[index]
            allow_columns(config, layer.nodes[index], config.max_features, scratch.drawn)
        candidate = layer.candidates[index, column]
        candidate["status"] = NOT_DRAWN
        if not scratch.drawn[column]:
            continue
        rows = fetched.rows[fetched.starts[request] : fetched.starts[request + 1]]
        count = _list_entries(parent, features, bins, layer, index, column, rows, scratch, listing)
        find_best_split(
            config,
            parent,
            features.columns[column],
            listing.entries[:count],
            scratch,
            floor,
            candidate,
        )
        if candidate["gain"] < 0:
            continue
        if config.ranking != BY_RATIO and candidate["status"] == VALID:
            floor = max(floor, floor_set_by(parent, candidate) - 2 * parent.tolerance)
        if candidate["split"] == THRESHOLD:
            candidate["low"] = listing.values[position_of(listing.entries[candidate["cut"]])]
            candidate["high"] = listing.values[position_of(listing.entries[candidate["cut"] + 1])]
        branches = layer.level_branch[index, bins.first_slot[column] :]
        for level in range(candidate["n_levels"]):
            branches[scratch.level_key[level]] = scratch.level_branch[level]


@inlined
def _list_entries(  # noqa: PLR0913, PLR0917
    parent: ParentInfo,
    features: Features,
    bins: Bins,
    layer: Layer,
    index: int,
    column: int,
    fetched: Floats,
    scratch: Scratch,
    listing: Listing,
) -> int:
    """Merge a column's bins and its fetched rows into one sorted list; return its length."""
    slots = slice(bins.first_slot[column], bins.first_slot[column + 1])
    histogram, wanted = layer.histograms[index, slots], layer.wanted[index, slots]
    rows, rank, sizes, sorter = scratch.rows, scratch.rank, features.size_per_weight, scratch.sorter
    for place in range(len(fetched)):
        sorter.keys[place] = sort_key(fetched[place, VALUE])
    sort_keys(sorter, len(fetched))
    count = taken = 0
    key = -1
    for code in range(len(histogram)):
        edge = bins.edges[column, min(code, bins.edges.shape[1] - 1)]
        if wanted[code]:
            while taken < len(fetched) and fetched[sorter.order[taken], VALUE] <= edge:
                row = fetched[sorter.order[taken]]
                key += taken == 0 or sorter.keys[taken] != sorter.keys[taken - 1]
                set_row(parent, sizes, rank, rows[count], row[TARGET], row[FETCHED_WEIGHT])
                listing.entries[count], listing.values[count] = entry(key, count), row[VALUE]
                count += 1
                taken += 1
            continue
        key = BLANK_KEY if code == len(histogram) - 1 else key + 1
        for label in range(max(1, len(rank))):
            weight = histogram[code, label if len(rank) else WEIGHT]
            target = float(label) if len(rank) else histogram[code, SUM] / weight
            set_row(parent, sizes, rank, rows[count], target, weight)
            listing.entries[count], listing.values[count] = entry(key, count), edge
            count += weight > 0
    return count


@Kernel
def mark(
    config: Config,
    features: Features,
    bins: Bins,
    layer: Layer,
    requests: Longs2D,
    scratch: Scratch,
    room: Floats2D,
) -> None:
    """For each request, mark the bins that could hold a cut which is tied with the best."""
    for request in requests:
        index, column = request[NODE_INDEX], request[COLUMN_INDEX]
        if layer.candidates[index, column]["status"] == NOT_DRAWN:
            continue
        needed = gain_needed(config, features, layer, index, column, scratch)
        slots = slice(bins.first_slot[column], bins.first_slot[column + 1])
        histogram, wanted = layer.histograms[index, slots], layer.wanted[index, slots]
        marked = mark_bins(config, histogram, bins.single[slots], needed, wanted, room)
        layer.wanted_weight[index, column] = marked


@inlined
def gain_needed(
    config: Config, features: Features, layer: Layer, index: int, column: int, scratch: Scratch
) -> Needed:
    """The gain from which a node's cut in a column could matter, given the candidates so far."""
    parent = describe_parent(
        config, features.size_per_weight, layer.tallies[index], scratch.sums, scratch.rank
    )
    gain = layer.floors[index] + threshold_cost(config, parent, features.columns[column])
    if config.c45_thresholds:
        gain = -math.inf  # it charges for the number of distinct values
    elif config.ranking == BY_RATIO:
        gain = layer.candidates[index, column]["gain"] - 2 * parent.tolerance
    return Needed(gain, int(features.columns[column]["direction"]))


@Kernel
def choose(
    config: Config, features: Features, layer: Layer, scratch: Scratch, winners: Longs
) -> None:
    """Find each node's winning column so far, or -1, and the floor that it sets."""
    for index in range(len(winners)):
        parent = describe_parent(
            config, features.size_per_weight, layer.tallies[index], scratch.sums, scratch.rank
        )
        node, candidates = layer.nodes[index], layer.candidates[index]
        winners[index] = winning_column(config, parent, node, features.columns, candidates)
        if winners[index] >= 0:
            winner = candidates[winners[index]]
            layer.floors[index] = floor_set_by(parent, winner) - 2 * parent.tolerance


@Kernel
def set_splits(
    config: Config, features: Features, layer: Layer, scratch: Scratch, winners: Longs
) -> None:
    """Give each node its winner's split, unless something stops it."""
    for index, column in enumerate(winners):
        parent = describe_parent(
            config, features.size_per_weight, layer.tallies[index], scratch.sums, scratch.rank
        )
        node, winner = layer.nodes[index], layer.candidates[index, column]
        if column >= 0 and stop_after_search(config, parent, node, winner) == OPEN:
            set_split(parent, node, column, winner)


@Kernel
def make_branches(
    config: Config, features: Features, nodes: NodeRecords, branches: Draft, is_open: Flags
) -> None:
    """Make children of each node's run of branches, the last of which holds its blanks."""
    first = 0
    for node in nodes:
        stop = first + node["n_children"]
        make_children(
            config,
            node,
            branches.nodes[first:stop],
            branches.tallies[first:],
            branches.tallies[stop],
        )
        for child in range(first, stop):
            tally, depth = branches.tallies[child], node["depth"] + 1
            is_open[child] = (
                stop_before_search(config, features.size_per_weight, tally, depth) == OPEN
            )
        first = stop + 1
