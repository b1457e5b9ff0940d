"""Each column's best split at a node: its candidate."""

import math

import numpy as np

from gaintree.arrays import Array, Floats, Longs, Record
from gaintree.compiler import inlined
from gaintree.learn.config import BY_RATIO, Config
from gaintree.learn.criteria.entropy import entropy_term, log2
from gaintree.learn.splitter.cuts import Scan, count_cuts, rows_needed, scan_cuts
from gaintree.learn.splitter.groups import best_groups
from gaintree.learn.splitter.levels import level_purity, sum_levels
from gaintree.learn.splitter.sums import (
    AMOUNTS,
    BLANK,
    BLANK_KEY,
    KNOWN,
    LEFT,
    NO_GAIN,
    SIZE,
    TOTAL,
    WEIGHT,
    ParentInfo,
    Scratch,
    add_row,
    add_sums,
    key_of,
    large_enough,
    leaves_enough,
    position_of,
    purity,
    set_sums,
    two_way_gain,
)
from gaintree.tree.nodes import BLEND, GROUPS, PRESENCE, THRESHOLD, VALUES

# What became of a column. `NO_SPLIT` is for want of rows on a side, or of gain above the floor.
VALID, NO_SPLIT, ONE_VALUE, NOT_DRAWN, NOT_WORTH_COST, BELOW_AVERAGE, NEGLIGIBLE = range(7)

CANDIDATE = np.dtype(
    [
        ("status", "i4"),
        ("split", "i4"),
        ("blank_branch", "i4"),
        ("n_branches", "i4"),
        ("n_levels", "i8"),  # known levels present
        ("cut", "i8"),  # the last entry on the left
        ("gain", "f8"),  # the fall in weighted impurity
        ("cost", "f8"),  # charged against the gain for the number of splits tried
        ("split_information", "f8"),  # times the node's weight, like the gain
        ("low", "f8"),  # the values on either side of the cut, filled in by the caller
        ("high", "f8"),
    ]
)

_C45_LARGEST_MIN_LEAF = 25.0


@inlined
def threshold_cost(config: Config, parent: ParentInfo, column: Record) -> float:
    """The search cost of a column that is cut: it has no more values than the node has rows."""
    if parent.bit_cost == 0:
        return 0.0
    n_values = min(float(column["n_values"]), parent.weight / config.row_weight)
    return parent.bit_cost * log2(max(1.0, n_values - 1))


@inlined
def find_best_split(
    config: Config,
    parent: ParentInfo,
    column: Record,
    entries: Longs,
    scratch: Scratch,
    floor: float,
    candidate: Record,
) -> None:
    """Fill in a column's `CANDIDATE`, unless its gain less its cost cannot pass `floor`."""
    sums, rows = scratch.sums, scratch.rows
    n_known = len(entries)
    set_sums(parent, sums[BLANK], sums[TOTAL], 0.0)
    while n_known > 0 and key_of(entries[n_known - 1]) == BLANK_KEY:
        n_known -= 1
        add_row(sums[BLANK], rows[position_of(entries[n_known])])
    candidate["status"], candidate["gain"], candidate["cost"] = ONE_VALUE, NO_GAIN, 0.0
    splits_on_blank = n_known < len(entries) and not config.blends_blanks
    if n_known == 0 or (key_of(entries[0]) == key_of(entries[n_known - 1]) and not splits_on_blank):
        return
    candidate["status"], candidate["n_branches"], candidate["n_levels"] = NO_SPLIT, 2, 0
    if config.blends_blanks:
        set_sums(parent, sums[KNOWN], sums[TOTAL], 1.0)
        add_sums(parent, sums[KNOWN], sums[BLANK], -1.0)
    if not column["by_threshold"]:
        n_levels = sum_levels(parent, entries, scratch)
        candidate["n_levels"] = n_levels - (n_known < len(entries))
        if config.branch_per_level:
            _score_values(config, parent, scratch, candidate)
        else:
            _score_groups(config, parent, column, scratch, n_levels, floor, candidate)
    elif config.c45_thresholds:
        _score_c45_threshold(config, parent, entries[:n_known], rows, sums, candidate)
    else:
        candidate["cost"] = threshold_cost(config, parent, column)
        # Rounding alone would give the direction of a cut that gains nothing.
        least = parent.tolerance if column["direction"] else NO_GAIN
        needed = max(least, floor + candidate["cost"])
        _score_threshold(config, parent, column, entries[:n_known], rows, sums, needed, candidate)
    if candidate["status"] == NO_SPLIT and candidate["gain"] >= 0:
        candidate["status"] = VALID
    if config.blends_blanks:
        candidate["blank_branch"] = BLEND
    if candidate["gain"] >= 0 and config.ranking == BY_RATIO:
        candidate["split_information"] = _split_information(parent, entries, scratch, candidate)


@inlined
def _score_values(config: Config, parent: ParentInfo, scratch: Scratch, candidate: Record) -> None:
    n_levels = candidate["n_levels"]
    gain, n_large = -purity(parent, scratch.sums[KNOWN]), 0
    for level in range(n_levels):
        gain += level_purity(parent, scratch, level)
        n_large += large_enough(
            parent, scratch.level_sums[level, SIZE], scratch.level_sums[level, WEIGHT]
        )
        scratch.level_branch[level] = level
    if n_large >= min(config.min_large_branches, n_levels):
        candidate["split"], candidate["n_branches"], candidate["gain"] = (
            VALUES,
            n_levels,
            max(gain, 0.0),
        )


@inlined
def _score_groups(
    config: Config,
    parent: ParentInfo,
    column: Record,
    scratch: Scratch,
    n_levels: int,
    floor: float,
    candidate: Record,
) -> None:
    if parent.bit_cost > 0:
        # Even a column that is free to search pays for levels seen once, which it would memorise.
        n_rare, most = 0, math.inf if column["n_values"] else 2 * config.row_weight * (1 - 1e-9)
        for level in range(n_levels):
            n_rare += scratch.level_sums[level, WEIGHT] < most
        # There are 2**(levels - 1) - 1 groupings.
        bits = n_rare - 1.0 if n_rare > 12 else log2((1 << max(1, n_rare - 1)) - 1.0)
        candidate["cost"] = parent.bit_cost * bits
    # No grouping gains more than a branch for every level does.
    ceiling = -purity(parent, scratch.sums[TOTAL])
    for level in range(n_levels):
        ceiling += level_purity(parent, scratch, level)
    if ceiling - candidate["cost"] < floor:
        return
    if column["direction"] and candidate["n_levels"] == 2:  # false and true
        no, yes = scratch.level_sums[0], scratch.level_sums[1]
        if column["direction"] * (yes[AMOUNTS] / yes[WEIGHT] - no[AMOUNTS] / no[WEIGHT]) < 0:
            return
    candidate["gain"] = best_groups(parent, scratch, n_levels)
    candidate["blank_branch"] = scratch.level_branch[n_levels - 1]
    candidate["split"] = PRESENCE
    for level in range(candidate["n_levels"]):
        if scratch.level_branch[level]:
            candidate["split"] = GROUPS


@inlined
def _score_threshold(
    config: Config,
    parent: ParentInfo,
    column: Record,
    known: Longs,
    rows: Array,
    sums: Floats,
    floor: float,
    candidate: Record,
) -> None:
    """Try each cut with the blanks on its right, then on its left; then blank against known."""
    blank, left, tolerance = sums[BLANK], sums[LEFT], parent.tolerance
    total = sums[KNOWN] if config.blends_blanks else sums[TOTAL]
    places_blanks = blank[WEIGHT] > 0 and not config.blends_blanks
    candidate["split"], direction = THRESHOLD, int(column["direction"])
    for on_left in range(1 + places_blanks):
        first, stop = _allowed_cuts(
            known, rows, parent.min_size, parent.min_weight, blank, on_left, places_blanks - on_left
        )
        scan = Scan(first, stop, floor, 0.0, math.inf, direction)
        while True:
            set_sums(parent, left, blank, float(on_left))
            gain, cut, displaced = scan_cuts(parent, known, rows, left, total, scan)
            if cut < 0 or displaced < 0 or gain - displaced > tolerance or scan.enough < math.inf:
                break
            # An earlier cut may be tied with this one: go back for the first that is.
            scan = Scan(first, stop, gain - tolerance, 0.0, gain - tolerance, direction)
        best = candidate["gain"]
        earlier_tie = gain >= best - tolerance and cut < candidate["cut"]
        if cut >= 0 and (best < 0 or gain > best + tolerance or earlier_tie):
            candidate["gain"], candidate["cut"], candidate["blank_branch"] = gain, cut, 1 - on_left
            floor = max(floor, gain - tolerance)
    if places_blanks and leaves_enough(parent, blank, total):
        gain = two_way_gain(parent, blank, total, purity(parent, total))
        if gain > floor and (candidate["gain"] < 0 or gain > candidate["gain"] + tolerance):
            candidate["split"], candidate["gain"], candidate["blank_branch"] = PRESENCE, gain, 1


@inlined
def _allowed_cuts(
    known: Longs, rows: Array, size: float, weight: float, blank: Floats, left: int, right: int
) -> tuple[int, int]:
    """The cuts with enough on each side, counting the blanks `left` times and `right` times."""
    if size <= 0 and weight <= 0:
        return 0, len(known) - 1
    below = rows_needed(known, rows, size - left * blank[SIZE], weight - left * blank[WEIGHT])
    above = rows_needed(
        known[::-1], rows, size - right * blank[SIZE], weight - right * blank[WEIGHT]
    )
    return below - 1, max(below - 1, len(known) - above)


@inlined
def _score_c45_threshold(
    config: Config, parent: ParentInfo, known: Longs, rows: Array, sums: Floats, candidate: Record
) -> None:
    """C4.5 wants more rows on each side of a large node's cut, and charges for the cuts tried."""
    tenth = min(0.1 * sums[KNOWN, SIZE] / config.n_classes, _C45_LARGEST_MIN_LEAF)
    min_leaf = max(config.min_samples_leaf, tenth - config.tie)
    first, stop = _allowed_cuts(known, rows, min_leaf, parent.min_weight, sums[BLANK], 0, 0)
    n_cuts = count_cuts(known, first, stop)
    if n_cuts == 0:
        return
    cost = log2(float(n_cuts))
    candidate["split"], candidate["cost"], candidate["status"] = THRESHOLD, cost, NOT_WORTH_COST
    # J48's margin makes its choice depend on every cut before, so a scan from a floor can only
    # tell whether the full scan is worth making.
    for full in range(int(config.first_column >= 0), 2):
        scan = Scan(first, stop, cost, 0.0, cost, 0)
        if full:
            scan = Scan(first, stop, 0.0, parent.tolerance, math.inf, 0)
        set_sums(parent, sums[LEFT], sums[BLANK], 0.0)
        gain, cut, _ = scan_cuts(parent, known, rows, sums[LEFT], sums[KNOWN], scan)
        if cut < 0:
            return
    candidate["gain"], candidate["cut"] = gain, cut
    if gain - cost > parent.tolerance:
        candidate["status"] = VALID


@inlined
def _split_information(
    parent: ParentInfo, entries: Longs, scratch: Scratch, candidate: Record
) -> float:
    """The weighted entropy of the branches' weights, with the blanks as one more branch."""
    information = -entropy_term(scratch.sums[BLANK, WEIGHT], parent.weight)
    if candidate["split"] == VALUES:
        for level in range(candidate["n_levels"]):
            information -= entropy_term(scratch.level_sums[level, WEIGHT], parent.weight)
        return information
    left = 0.0
    for packed in entries[: candidate["cut"] + 1]:
        left += scratch.rows[position_of(packed)]["weight"]
    right = scratch.sums[KNOWN, WEIGHT] - left
    return information - entropy_term(left, parent.weight) - entropy_term(right, parent.weight)
