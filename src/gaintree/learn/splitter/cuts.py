"""The best cut through a sorted column.

Cut `i` lies between entries `i` and `i + 1`, if their keys differ. Nearly all cuts are worse than
the best so far. A screen that costs a few operations passes over those, and only the rest are
scored by the criterion.
"""

import math
from typing import NamedTuple

from gaintree.arrays import Array, Floats, Longs
from gaintree.compiler import inlined, jitable
from gaintree.learn.criteria import count_term, may_reach, screen_scale
from gaintree.learn.splitter.sums import (
    AMOUNTS,
    NO_GAIN,
    WEIGHT,
    ParentInfo,
    add_row,
    key_of,
    position_of,
    purity,
    two_way_gain,
)

# Running squares lose this part of the total's square to rounding, at the most.
_DRIFT = 1e-13


class Scan(NamedTuple):
    """Which cuts to try, and which to keep.

    Attributes:
        first: The first cut that leaves enough rows on the left.
        stop: The first that leaves too few on the right.
        floor: A cut must gain more than this.
        margin: A cut must beat the best so far by more than this.
        enough: The scan ends at a cut that gains this much.
        direction: 1 if the mean amount must be greater on the right; -1 if on the left.
    """

    first: int
    stop: int
    floor: float
    margin: float
    enough: float
    direction: int


@inlined
def rows_needed(entries: Longs, rows: Array, size: float, weight: float) -> int:
    """How many of the first entries it takes to reach a size and a weight; at least one."""
    for count, packed in enumerate(entries):
        size -= rows[position_of(packed)]["size"]
        weight -= rows[position_of(packed)]["weight"]
        if size <= 0 and weight <= 0:
            return count + 1
    return len(entries)


@inlined
def count_cuts(entries: Longs, first: int, stop: int) -> int:
    """How many of the cuts in the range lie between distinct values."""
    below, above = entries[first:stop], entries[first + 1 :]
    count = 0
    for cut in range(len(below)):
        count += key_of(below[cut]) != key_of(above[cut])
    return count


@jitable
def scan_cuts(
    parent: ParentInfo, entries: Longs, rows: Array, left: Floats, total: Floats, scan: Scan
) -> tuple[float, int, float]:
    """The best gain, its cut, and the gain that it displaced; `NO_GAIN` if none passes the floor.

    `left` starts as the rows that go left at every cut, and is used up.
    """
    for cut in range(scan.first):
        add_row(left, rows[position_of(entries[cut])])
    best, best_cut, displaced = scan.floor, -1, scan.floor
    # With one amount, most scans end without needing it.
    total_purity = math.nan if parent.n_amounts == 1 else purity(parent, total)
    cut = scan.first
    while cut < scan.stop:
        ahead = entries[cut : scan.stop + 1]
        if parent.n_amounts == 1:
            wanted = best + scan.margin
            cut += _screen_one_amount(parent, ahead, rows, left, total, wanted, scan.direction)
        else:
            needed = total_purity + best + scan.margin
            cut += _screen_many_amounts(parent, ahead, rows, left, total, needed)
        if cut == scan.stop:
            break
        if math.isnan(total_purity):
            total_purity = purity(parent, total)
        gain = two_way_gain(parent, left, total, total_purity)
        if gain > best + scan.margin:
            best, best_cut, displaced = gain, cut, best
            if gain >= scan.enough:
                break
        cut += 1
    return best if best_cut >= 0 else NO_GAIN, best_cut, displaced


@inlined
def _screen_one_amount(
    parent: ParentInfo,
    entries: Longs,
    rows: Array,
    left: Floats,
    total: Floats,
    wanted: float,
    direction: int,
) -> int:
    """Move rows into `left` up to the next cut that may gain more than `wanted`."""
    weight, amount = total[WEIGHT], total[AMOUNTS]
    rate = amount / weight
    needed = wanted / (screen_scale(parent.criterion, rate) * weight)
    left_weight, left_amount = left[WEIGHT], left[AMOUNTS]
    for cut in range(len(entries) - 1):
        row = rows[position_of(entries[cut])]
        left_weight += row["weight"]
        left_amount += row["amount"]
        excess = left_amount - rate * left_weight
        promising = excess * excess >= needed * left_weight * (weight - left_weight)
        if promising and key_of(entries[cut]) != key_of(entries[cut + 1]):
            if direction * excess > 0:
                continue
            left[WEIGHT], left[AMOUNTS] = left_weight, left_amount
            return cut
    return len(entries) - 1


@inlined
def _screen_many_amounts(
    parent: ParentInfo, entries: Longs, rows: Array, left: Floats, total: Floats, needed: float
) -> int:
    """Likewise for a `needed` purity and many classes, of which a row changes only one's sums."""
    criterion, weight = parent.criterion, total[WEIGHT]
    left_terms = right_terms = all_terms = 0.0
    for at in range(AMOUNTS, AMOUNTS + parent.n_amounts):
        left_terms += count_term(criterion, left[at])
        right_terms += count_term(criterion, total[at] - left[at])
        all_terms += count_term(criterion, total[at])
    right_terms += _DRIFT * abs(all_terms)
    left_weight = left[WEIGHT]
    for cut in range(len(entries) - 1):
        row = rows[position_of(entries[cut])]
        before, whole = left[row["amount_at"]], total[row["amount_at"]]
        after = left[row["amount_at"]] = before + row["amount"]
        left_terms += count_term(criterion, after) - count_term(criterion, before)
        right_terms += count_term(criterion, whole - after) - count_term(criterion, whole - before)
        left_weight += row["weight"]
        promising = may_reach(
            criterion, left_terms, left_weight, right_terms, weight - left_weight, needed
        )
        if promising and key_of(entries[cut]) != key_of(entries[cut + 1]):
            left[WEIGHT] = left_weight
            return cut
    return len(entries) - 1
