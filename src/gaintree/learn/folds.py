"""Puts rows into validation folds by their contents, so that a row's copies stay together."""

import math
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats, Longs, Longs2D
from gaintree.cells import locate, read_cell
from gaintree.compiler import Kernel
from gaintree.data.encoded import TrainingTable
from gaintree.learn.hashing import mix
from gaintree.learn.sorting import sort_key

_TILE = 4096
# Rates are told apart to eight digits.
_RATE_STEP = 2**26
# Cells between returns to Python.
_BUDGET = 20_000_000


class Fold(NamedTuple):
    """One of `n_folds` parts of the rows. Each `repeat` deals them anew."""

    number: int
    n_folds: int
    repeat: int = 0


def hash_rows(table: TrainingTable, starts: Longs) -> Longs:
    """A hash of each row's cells, from a start for each row."""
    hashes, places = starts.copy(), locate(table.columns)
    step = max(1, _BUDGET // max(1, len(places)))
    for first in range(0, len(hashes), step):
        _hash(places, hashes[: first + step], first)
    return hashes


def hash_with_target(table: TrainingTable, class_totals: Floats) -> Longs:
    """Likewise with the target. A class counts as its rank among those with weight."""
    if table.schema.is_regression:
        return hash_rows(table, (table.target + 0.0).view(np.int64))
    return hash_rows(table, np.cumsum(class_totals > 0, dtype=np.int64)[table.target])


def hash_with_rate(table: TrainingTable, rows_per_exposure: float) -> Longs:
    """Likewise with a rate: that of an average row, and rounded, so that no unit changes it."""
    rates = (table.target / rows_per_exposure + 0.0).view(np.int64)
    return hash_rows(table, (rates + _RATE_STEP // 2) // _RATE_STEP)


@Kernel
def _hash(places: Longs2D, hashes: Longs, first: int) -> None:
    for start in range(first, len(hashes), _TILE):
        tile = hashes[start : start + _TILE]
        for place in range(len(tile)):
            tile[place] = mix(0, tile[place])
        for column in range(len(places)):
            for place in range(len(tile)):
                value = read_cell(places, column, start + place)
                tile[place] = mix(tile[place], sort_key(math.inf if math.isnan(value) else value))


def fold_of(hashes: Longs, seed: int, fold: Fold) -> Longs:
    """For each row, how many folds before `fold` its own is, counting round. Zero is in it."""
    with np.errstate(over="ignore"):
        salt = np.uint64(mix(seed + fold.repeat * 2**32, 0) % 2**64 | 1)
    own = ((hashes.view(np.uint64) * salt) >> 32) * fold.n_folds >> 32
    return np.asarray((own.astype(np.int64) - fold.number) % fold.n_folds)


def cases_in_fold(first: Longs, cases: Floats, n_folds: int) -> Floats:
    """How many of each row's cases are in fold 0, if they go round the folds from `first`."""

    def dealt(until: Floats | Longs) -> Floats:
        turns, rest = np.divmod(until, n_folds)
        return np.asarray(turns + np.minimum(rest, 1.0))

    held = dealt(first + cases) - dealt(first)
    # Rounding must not leave a sliver of a row on the other side.
    return np.where(held > cases * (1 - 1e-9), cases, np.where(held < cases * 1e-9, 0, held))
