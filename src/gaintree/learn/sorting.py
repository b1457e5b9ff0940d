"""A stable sort that kernels can call: Numba's own allocates, and is several times slower."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Ints, Longs, Longs2D
from gaintree.compiler import inlined, jitable

_SHORT_RUN = 24
_MOST_BUCKETS = 4096
_ALL_BUT_SIGN = 2**63 - 1


class Sorter(NamedTuple):
    """Room to sort in. Fill the first `keys`, call `sort_keys`, and read `order`."""

    keys: Longs
    order: Ints
    spare_keys: Longs
    spare_order: Ints
    buckets: Ints
    pending: Longs2D


def new_sorter(most: int) -> Sorter:
    """Room to sort up to `most` keys."""
    keys, order = np.empty((2, most), np.int64), np.empty((2, most), np.int32)
    buckets = np.empty(_MOST_BUCKETS + 1, np.int32)
    pending = np.empty((most // _SHORT_RUN + 1, 2), np.int64)
    return Sorter(keys[0], order[0], keys[1], order[1], buckets, pending)


@inlined
def sort_key(value: float) -> int:
    """An integer that orders as the double does. Adding zero makes -0.0 and 0.0 one key."""
    bits = int(np.float64(value + 0.0).view(np.int64))
    return bits ^ ((bits >> 63) & _ALL_BUT_SIGN)


@jitable
def sort_keys(sorter: Sorter, count: int) -> None:
    """Sort `keys[:count]` in place, and leave in `order` where each one came from.

    Long runs are dealt into buckets by their leading bits, until only short runs are unsorted.
    One pass of insertion then finishes them all.
    """
    keys, order, pending = sorter.keys[:count], sorter.order[:count], sorter.pending
    for position in range(count):
        order[position] = position
    pending[0, 0], pending[0, 1] = 0, count
    n_pending = int(count > _SHORT_RUN)
    while n_pending:
        start, stop = pending[n_pending - 1, 0], pending[n_pending - 1, 1]
        n_pending = _distribute(sorter, start, stop, n_pending - 1)
    for position in range(1, count):
        key = keys[position]
        if key < keys[position - 1]:
            origin = order[position]
            hole = position
            while hole > 0 and keys[hole - 1] > key:
                keys[hole], order[hole] = keys[hole - 1], order[hole - 1]
                hole -= 1
            keys[hole], order[hole] = key, origin


@inlined
def _distribute(sorter: Sorter, start: int, stop: int, n_pending: int) -> int:
    """Deal one run into buckets, and note those that are still long."""
    keys, order = sorter.keys[start:stop], sorter.order[start:stop]
    spare_keys, spare_order, buckets = sorter.spare_keys, sorter.spare_order, sorter.buckets
    lowest = highest = keys[0]
    for position in range(len(keys)):
        lowest, highest = min(lowest, keys[position]), max(highest, keys[position])
    if lowest == highest:
        return n_pending
    shift = 63
    room = min(2 * len(keys), _MOST_BUCKETS)
    while shift > 0 and (highest >> (shift - 1)) - (lowest >> (shift - 1)) < room:
        shift -= 1
    base = lowest >> shift
    n_buckets = (highest >> shift) - base + 1
    for bucket in range(n_buckets):
        buckets[bucket] = 0
    for position in range(len(keys)):
        spare_keys[position], spare_order[position] = keys[position], order[position]
        buckets[np.uint64((keys[position] >> shift) - base)] += 1
    filled = 0
    for bucket in range(n_buckets):
        size = buckets[bucket]
        if size > _SHORT_RUN and shift > 0:
            sorter.pending[n_pending, 0] = start + filled
            sorter.pending[n_pending, 1] = start + filled + size
            n_pending += 1
        buckets[bucket] = filled
        filled += size
    for position in range(len(keys)):
        home = np.uint64((spare_keys[position] >> shift) - base)
        place = np.uint32(buckets[home])
        buckets[home] += 1
        keys[place], order[place] = spare_keys[position], spare_order[position]
    return n_pending
