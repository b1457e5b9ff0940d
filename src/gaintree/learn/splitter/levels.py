"""The sums of a column's levels in a node. A blank counts as one more level.

With one amount, a level has a whole sums vector. With more, it has a `WEIGHT`, a `SIZE` and a
`COUNT` of each class that it has, so that many levels of many classes cost no more than their rows.
"""

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.compiler import inlined
from gaintree.learn.criteria import term
from gaintree.learn.sorting import sort_keys
from gaintree.learn.splitter.sums import (
    AMOUNTS,
    LEFT,
    SIZE,
    WEIGHT,
    ParentInfo,
    Scratch,
    key_of,
    position_of,
    purity,
)
from gaintree.learn.tallies import clear


@inlined
def sum_levels(parent: ParentInfo, entries: Longs, scratch: Scratch) -> int:
    """Fill in the sums and key of each level present, and return how many there are."""
    if parent.n_amounts > 1:
        return _count_classes(parent, entries, scratch)
    # With one amount the sums fit in registers, and a new level needs no branch.
    level_sums, level, previous = scratch.level_sums, -1, -1
    weight = size = amount = 0.0
    for packed in entries:
        row = scratch.rows[position_of(packed)]
        same = int(key_of(packed) == previous)
        level += 1 - same
        previous = scratch.level_key[level] = key_of(packed)
        weight = level_sums[level, WEIGHT] = same * weight + row["weight"]
        size = level_sums[level, SIZE] = same * size + row["size"]
        amount = level_sums[level, AMOUNTS] = same * amount + row["amount"]
    return level + 1


@inlined
def _count_classes(parent: ParentInfo, entries: Longs, scratch: Scratch) -> int:
    sums, met, starts = scratch.sums[LEFT], scratch.sorter.keys, scratch.level_start
    clear(sums[: AMOUNTS + parent.n_amounts])
    level = n_met = starts[0] = 0
    weight = size = 0.0
    for place, packed in enumerate(entries):
        row = scratch.rows[position_of(packed)]
        met[np.uint64(n_met)] = row["amount_at"]
        n_met += int(sums[row["amount_at"]] == 0)
        sums[row["amount_at"]] += row["amount"]
        weight, size = weight + row["weight"], size + row["size"]
        if place + 1 < len(entries) and key_of(entries[place + 1]) == key_of(packed):
            continue
        # In the classes' order, so that rounding does not depend on that of the rows.
        if n_met > 1:
            sort_keys(scratch.sorter, n_met)
        scratch.level_key[level], starts[level + 1] = key_of(packed), starts[level] + n_met
        for index, count in enumerate(scratch.counts[span_of(scratch, level)]):
            count["at"], count["amount"] = met[index], sums[met[index]]
            sums[met[index]] = 0.0
        scratch.level_sums[level, WEIGHT], scratch.level_sums[level, SIZE] = weight, size
        level, n_met, weight, size = level + 1, 0, 0.0, 0.0
    return level


@inlined
def span_of(scratch: Scratch, level: int) -> slice:
    """Where a level's `counts` lie, in a node with many amounts."""
    return slice(scratch.level_start[level], scratch.level_start[level + 1])


@inlined
def add_level(
    parent: ParentInfo, scratch: Scratch, sums: Floats, level: int, factor: float
) -> None:
    """Add `factor` times a level to a sums vector."""
    sums[WEIGHT] += factor * scratch.level_sums[level, WEIGHT]
    sums[SIZE] += factor * scratch.level_sums[level, SIZE]
    if parent.n_amounts == 1:
        sums[AMOUNTS] += factor * scratch.level_sums[level, AMOUNTS]
    else:
        for count in scratch.counts[span_of(scratch, level)]:
            sums[count["at"]] += factor * count["amount"]


@inlined
def level_purity(parent: ParentInfo, scratch: Scratch, level: int) -> float:
    """The purity of a level's rows."""
    if parent.n_amounts == 1:
        return purity(parent, scratch.level_sums[level])
    result = 0.0
    for count in scratch.counts[span_of(scratch, level)]:
        result += term(parent.criterion, count["amount"], scratch.level_sums[level, WEIGHT])
    return result
