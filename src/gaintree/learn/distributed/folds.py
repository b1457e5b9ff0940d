"""Deals rows into folds as one table would be: identical rows take turns across partitions.

Each partition deals its own rows. The distinct hashes then meet in buckets, and a hash that an
earlier partition also has comes back with the weight that was dealt there.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.learn.distributed.workers import Context, Future, Futures, Part, Workers
from gaintree.learn.folds import FoldKeys, weight_before


class _Weighed(NamedTuple):
    """Distinct hashes in ascending order, and a weight for each."""

    hashes: Longs
    weights: Floats


class _Alone(NamedTuple):
    fold_keys: FoldKeys
    weights: Floats | None


def fold_keys(workers: Workers, context: Future, parts: Futures, n_buckets: int) -> Futures:
    """Each partition's `FoldKeys`."""
    alone = workers.each(_own_keys, context, parts)
    buckets = workers.exchange(partial(_into_buckets, n_buckets), n_buckets, alone)
    earlier = workers.anywhere.exchange(_weight_earlier, len(parts), *buckets)
    return workers.each(_shared_keys, alone, *earlier)


def _own_keys(context: Context, part: Part) -> _Alone:
    return _Alone(context.rows(part).fold_keys, part.weights)


def _into_buckets(n_buckets: int, alone: _Alone) -> list[_Weighed]:
    hashes, of_row = np.unique(alone.fold_keys[0], return_inverse=True)
    weights = np.bincount(of_row, alone.weights).astype(np.float64)
    bounds = [2**64 * bucket // n_buckets - 2**63 for bucket in range(1, n_buckets)]
    breaks = np.searchsorted(hashes, np.array(bounds, np.int64))
    return list(map(_Weighed, np.split(hashes, breaks), np.split(weights, breaks)))


def _weight_earlier(*partitions: _Weighed) -> list[_Weighed]:
    before = weight_before(*_joined(partitions))
    each = np.split(before, np.cumsum([len(own.hashes) for own in partitions])[:-1])
    return [
        _Weighed(own.hashes[weights > 0], weights[weights > 0])
        for own, weights in zip(partitions, each, strict=True)
    ]


def _shared_keys(alone: _Alone, *buckets: _Weighed) -> FoldKeys:
    (hashes, before), earlier = alone.fold_keys, _joined(buckets)
    if len(earlier.hashes) == 0:
        return hashes, before
    found = np.searchsorted(earlier.hashes[:-1], hashes)
    return hashes, before + earlier.weights[found] * (earlier.hashes[found] == hashes)


def _joined(lists: tuple[_Weighed, ...]) -> _Weighed:
    hashes, weights = zip(*lists, strict=True)
    return _Weighed(np.concatenate(hashes), np.concatenate(weights))
