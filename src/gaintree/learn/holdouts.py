"""Chooses the rows that an evaluation keeps from the learner. A holdout is a weight for each."""

from collections.abc import Iterator

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.data.encoded import TrainingTable
from gaintree.learn import preparation
from gaintree.learn.copies import count_cases, is_frequency_table
from gaintree.learn.folds import hash_with_target


def strata_of(table: TrainingTable, *, is_rate: bool) -> Array:
    """Each row's class; for rates, whether it has events. Other numbers are all one class."""
    if table.schema.is_regression:
        return ((table.target > 0) & is_rate).astype(np.int32)
    return table.target


def later_rows(table: TrainingTable, times: Array, n_parts: int) -> Floats:
    """The last of `n_parts` of the weight, as nearly as it can be cut between two times.

    The rows that have weight must have at least two `times`.
    """
    weights = table.row_weights()
    distinct, time_of = np.unique(times[weights > 0], return_inverse=True)
    earlier = np.bincount(time_of, weights[weights > 0]).cumsum()
    last = np.abs(earlier[:-1] / earlier[-1] - (1 - 1 / n_parts)).argmin()
    return np.asarray(weights * (times > distinct[last]))


def deal(
    table: TrainingTable,
    n_folds: int,
    seed: int,
    groups: Array | None = None,
    *,
    is_rate: bool = False,
) -> Iterator[Floats]:
    """For each fold, the weight of each row that lies in it. No fold is empty.

    The rows of one of the `groups` stay in one fold. Without groups, a row's copies and its weight
    do, or a tree would be tested on what it remembers. A frequency table lists the same inputs for
    several classes, so its cases are dealt instead.
    """
    random, weights = np.random.default_rng(seed), table.row_weights()
    strata = strata_of(table, is_rate=is_rate)
    if groups is not None:
        # A group is dealt as a row of its rarest class, so that few folds lack that class.
        rows = np.flatnonzero(weights)
        rows = rows[np.bincount(strata, weights)[strata[rows]].argsort(kind="stable")]
        originals = _first_alike(rows, groups)
    else:
        rows, originals = _originals(table, is_rate=is_rate)
        if (cases := _cases(table, rows, originals, is_rate=is_rate)) is not None:
            _, which, copies = np.unique(originals, return_inverse=True, return_counts=True)
            # An exposure is no count of cases, each with the row's rate.
            if _are_counts(cases, copies) and not is_rate:
                for held in _deal_counts(cases.astype(np.int64), n_folds, random):
                    shares = weights[rows] * held[which] / cases[which]
                    yield np.bincount(rows, shares, len(weights)).astype(float)
                return
            originals = rows
    order = random.permutation(np.unique(originals))
    # Dealing class after class, like cards, gives each fold its share of every class.
    order = order[np.argsort(strata[order], kind="stable")]
    folds = np.full(table.n_rows, -1)
    folds[order] = np.arange(len(order)) % n_folds
    folds[rows] = folds[originals]
    for fold in range(min(n_folds, len(order))):
        yield weights * (folds == fold)


def _deal_counts(left: Longs, n_folds: int, random: np.random.Generator) -> Iterator[Floats]:
    for folds_left in range(min(n_folds, int(left.sum(dtype=np.float64))), 0, -1):
        held = random.binomial(left, 1 / folds_left)
        left = left - held
        if held.any():
            yield held.astype(np.float64)


def weights_are_counts(table: TrainingTable, *, is_rate: bool = False) -> bool:
    """Whether it is a frequency table whose weights count cases, by the learner's rule."""
    rows, originals = _originals(table, is_rate=is_rate)
    cases = _cases(table, rows, originals, is_rate=is_rate)
    return cases is not None and _are_counts(cases, np.unique(originals, return_counts=True)[1])


def _are_counts(cases: Floats, copies: Longs) -> bool:
    return bool((cases != copies).any() and not (cases % 1).any())


def _cases(table: TrainingTable, rows: Longs, originals: Longs, *, is_rate: bool) -> Floats | None:
    """The cases of each distinct row, if it is a frequency table in which any repeat."""
    (first, copies), weights = np.unique(originals, return_counts=True), table.row_weights()
    if weights.max() >= 2**53 or (
        copies.max() == 1 and ((weights % 1).any() or weights.max() <= 1)
    ):
        return None
    merged = np.bincount(originals, weights[rows])[first].astype(float)
    columns = [cells[first] for cells in table.columns]
    distinct = TrainingTable(table.schema, columns, table.target[first], merged)
    return count_cases(merged, copies) if is_frequency_table(distinct, is_rate=is_rate) else None


def _originals(table: TrainingTable, *, is_rate: bool) -> tuple[Longs, Longs]:
    """The rows that have weight, and for each, the first of them that is the same."""
    weights, hashes = table.row_weights(), hash_with_target(table, preparation.class_totals(table))
    rows = np.flatnonzero(weights)
    # Many rows have no events, and those of another exposure are no copies.
    return rows, _first_alike(rows, hashes ^ weights.view(np.int64) if is_rate else hashes)


def _first_alike(rows: Longs, keys: Array) -> Longs:
    """For each of some rows, the first of them that has the same key."""
    _, first, key_of = np.unique(keys[rows], return_index=True, return_inverse=True)
    return rows[first][key_of]
