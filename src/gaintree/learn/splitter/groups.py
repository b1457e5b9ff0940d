"""The best way to part a column's levels into two groups. A blank counts as one more level."""

import math

from gaintree.arrays import Array, Floats, Ints, Longs
from gaintree.compiler import inlined, jitable
from gaintree.learn.criteria import screen_scale
from gaintree.learn.sorting import sort_keys
from gaintree.learn.splitter.sums import (
    AMOUNTS,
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
    leaves_enough,
    position_of,
    purity,
    set_sums,
    two_way_gain,
)
from gaintree.learn.tallies import clear

# Up to this many levels, every grouping can be tried.
FEW_LEVELS = 10
_MOST_SWEEPS = 4
# Levels are ordered by their mean to this many steps of its spread, so that rounding, which
# differs with the order of the rows, does not reorder equal means.
_MEAN_STEPS = 2.0**36


@inlined
def sum_levels(
    parent: ParentInfo, entries: Longs, rows: Array, level_sums: Floats, level_key: Ints
) -> int:
    """Fill in the sums and key of each level present, and return how many there are."""
    level, previous = -1, -1
    if parent.n_amounts > 1:
        for packed in entries:
            if key_of(packed) != previous:
                level += 1
                previous = level_key[level] = key_of(packed)
                clear(level_sums[level, : AMOUNTS + parent.n_amounts])
            add_row(level_sums[level], rows[position_of(packed)])
        return level + 1
    # With one amount the sums fit in registers, and a new level needs no branch.
    weight = size = amount = 0.0
    for packed in entries:
        row = rows[position_of(packed)]
        same = int(key_of(packed) == previous)
        level += 1 - same
        previous = level_key[level] = key_of(packed)
        weight = level_sums[level, WEIGHT] = same * weight + row["weight"]
        size = level_sums[level, SIZE] = same * size + row["size"]
        amount = level_sums[level, AMOUNTS] = same * amount + row["amount"]
    return level + 1


@jitable
def best_groups(parent: ParentInfo, scratch: Scratch, n_levels: int) -> float:
    """The best grouping's gain, with its branches left in `scratch.level_branch`.

    With one amount, some cut through the levels ordered by their mean is the best of all
    groupings, unless a limit on leaves forbids that cut. With more, there is no such order: few
    levels are tried every way, and many in the order of each class's share, after which single
    levels change sides while that gains.
    """
    few = n_levels <= FEW_LEVELS
    levels, branches = scratch.level_sums[:n_levels], scratch.level_branch[:n_levels]
    gain, settled = NO_GAIN, False
    if parent.n_amounts == 1 or not few:
        for at in range(AMOUNTS, AMOUNTS + parent.n_amounts):
            gain, settled = _cut_by_mean(parent, scratch, n_levels, at, gain)
    if parent.n_amounts > 1 or not settled:
        if few:
            gain = _try_every_grouping(parent, scratch.sums, levels, branches)
        elif gain >= 0:
            gain = _move_single_levels(parent, scratch.sums, levels, branches, gain)
    # The first level always takes the first branch.
    flip = branches[0]
    for level in range(n_levels):
        branches[level] ^= flip
    return gain


@inlined
def _cut_by_mean(
    parent: ParentInfo, scratch: Scratch, n_levels: int, at: int, best: float
) -> tuple[float, bool]:
    """Improve on `best` if a cut does. Also say whether a limit on leaves forbade no better one."""
    levels, sorter, left, total = (
        scratch.level_sums,
        scratch.sorter,
        scratch.sums[LEFT],
        scratch.sums[TOTAL],
    )
    steps = _MEAN_STEPS
    if len(scratch.rank) == 0:
        per_square = screen_scale(parent.criterion, total[AMOUNTS] / parent.weight)
        steps /= math.sqrt(parent.weighted_impurity / parent.weight / per_square)
    for level in range(n_levels):
        mean = steps * levels[level, at] / levels[level, WEIGHT]
        sorter.keys[level] = math.floor(max(-4e18, min(mean + 0.5, 4e18)))
    sort_keys(sorter, n_levels)
    total_purity = purity(parent, total)
    set_sums(parent, left, total, 0.0)
    best_cut, unlimited = -1, NO_GAIN
    for cut in range(n_levels - 1):
        add_sums(parent, left, levels[sorter.order[cut]], 1.0)
        gain = two_way_gain(parent, left, total, total_purity)
        unlimited = max(unlimited, gain)
        if _beats(parent, gain, best) and leaves_enough(parent, left, total):
            best, best_cut = gain, cut
    if best_cut >= 0:
        for place in range(n_levels):
            scratch.level_branch[sorter.order[place]] = place > best_cut
    return best, not _beats(parent, unlimited, best)


@inlined
def _beats(parent: ParentInfo, gain: float, best: float) -> bool:
    return best < 0 or gain > best + parent.tolerance


@inlined
def _try_every_grouping(parent: ParentInfo, sums: Floats, levels: Floats, branches: Ints) -> float:
    """Walk the groupings in Gray-code order, so that each differs from the last by one level."""
    left, total = sums[LEFT], sums[TOTAL]
    total_purity = purity(parent, total)
    set_sums(parent, left, total, 0.0)
    best, best_members, members = NO_GAIN, 0, 0
    for step in range(1, 1 << (len(levels) - 1)):
        level = 0
        while not (step >> level) & 1:
            level += 1
        members ^= 1 << level
        add_sums(parent, left, levels[level], 2.0 * ((members >> level) & 1) - 1.0)
        if leaves_enough(parent, left, total):
            gain = two_way_gain(parent, left, total, total_purity)
            if _beats(parent, gain, best):
                best, best_members = gain, members
    for level in range(len(levels)):
        branches[level] = (best_members >> level) & 1
    return best


@inlined
def _move_single_levels(
    parent: ParentInfo, sums: Floats, levels: Floats, branches: Ints, best: float
) -> float:
    side, total = sums[LEFT], sums[TOTAL]
    total_purity = purity(parent, total)
    set_sums(parent, side, total, 0.0)
    for level in range(len(levels)):
        add_sums(parent, side, levels[level], float(branches[level]))
    for _ in range(_MOST_SWEEPS):
        before = best
        for level in range(len(levels)):
            direction = 1.0 - 2.0 * branches[level]
            add_sums(parent, side, levels[level], direction)
            gain = two_way_gain(parent, side, total, total_purity)
            if _beats(parent, gain, best) and leaves_enough(parent, side, total):
                best = gain
                branches[level] ^= 1
            else:
                add_sums(parent, side, levels[level], -direction)
        if best == before:
            break
    return best
