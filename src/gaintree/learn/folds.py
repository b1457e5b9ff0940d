"""Deals rows into validation folds by their contents, so that a weight of n equals n copies.

Think of the folds as the hours of a clock. Identical rows start at an hour given by their hash,
and each unit of their weight takes up the next hour.
"""

import math
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.compiler import Kernel
from gaintree.learn.config import Config
from gaintree.learn.features import Features, read_target, read_value
from gaintree.learn.hashing import mix
from gaintree.learn.sorting import sort_key

# Each row's hash, and the weight of the identical rows that are dealt before it.
FoldKeys = tuple[Longs, Floats]

_TILE = 4096
# Cells between returns to Python.
_BUDGET = 20_000_000


class Fold(NamedTuple):
    """One of `n_folds` parts of the rows. Each `repeat` deals them anew."""

    number: int
    n_folds: int
    repeat: int = 0


def hash_rows(config: Config, features: Features, n_rows: int, class_ranks: Longs) -> Longs:
    """A hash of each row's cells and target. A class counts as its rank among those with weight."""
    hashes, n_columns = np.zeros(n_rows, np.int64), len(features.columns)
    kernel, step = _HASH.sized(n_rows * n_columns), max(1, _BUDGET // n_columns)
    for first in range(0, n_rows, step):
        kernel(config, features, class_ranks, hashes[: first + step], first)
    return hashes


def _hash(
    config: Config, features: Features, class_ranks: Longs, hashes: Longs, first: int
) -> None:
    for start in range(first, len(hashes), _TILE):
        tile = hashes[start : start + _TILE]
        for place in range(len(tile)):
            target = read_target(features, start + place)
            tile[place] = mix(0, class_ranks[int(target)] if config.n_classes else sort_key(target))
        for column in range(len(features.columns)):
            for place in range(len(tile)):
                value = read_value(features, column, start + place)
                tile[place] = mix(tile[place], sort_key(math.inf if math.isnan(value) else value))


_HASH = Kernel(_hash)


def weight_before(hashes: Longs, weights: Floats | None) -> Floats:
    """For each row, the weight of the identical rows that are dealt before it."""
    before = np.zeros(len(hashes))
    ordered = np.sort(hashes)
    if (ordered[1:] != ordered[:-1]).all():
        return before
    order = np.argsort(hashes)
    ahead = np.arange(len(order)) if weights is None else np.cumsum(weights[order]) - weights[order]
    is_first = np.append(True, ordered[1:] != ordered[:-1])
    before[order] = ahead - np.maximum.accumulate(np.where(is_first, ahead, 0))
    return before


def fold_weights(keys: FoldKeys, weights: Floats | None, seed: int, fold: Fold) -> Floats:
    """The part of each row's weight that lies in `fold`."""
    (hashes, before), n_folds = keys, fold.n_folds
    with np.errstate(over="ignore"):
        salt = np.uint64(mix(seed + fold.repeat * 2**32, 0) % 2**64 | 1)
    hour = (((hashes.view(np.uint64) * salt) >> np.uint64(32)) * np.uint64(n_folds)) >> np.uint64(
        32
    )
    start = before + hour + (n_folds - fold.number)
    if weights is None:
        return np.asarray(start.astype(np.int64) % n_folds == 0, np.float64)

    def in_fold(until: Floats) -> Floats:
        turns, rest = np.divmod(until, n_folds)
        return np.asarray(turns + np.minimum(rest, 1.0))

    held = in_fold(start + weights) - in_fold(start)
    # Rounding must not leave a sliver of a row on the other side.
    return np.where(held > weights * (1 - 1e-9), weights, np.where(held < weights * 1e-9, 0, held))
