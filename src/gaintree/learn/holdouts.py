"""Chooses the rows that an evaluation keeps from the learner. A holdout is a weight for each."""

from collections.abc import Iterator
from typing import NamedTuple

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


class Lots(NamedTuple):
    """A table's rows, in the lots that are dealt among folds.

    Attributes:
        rows: Those that have weight.
        firsts: For each of `rows`, the first row of its lot.
        cases: Those of each distinct row, if the weights count cases by the learner's rule.
    """

    table: TrainingTable
    is_rate: bool
    rows: Longs
    firsts: Longs
    cases: Floats | None = None


def lots_of_groups(table: TrainingTable, groups: Array, *, is_rate: bool = False) -> Lots:
    """A lot for each group. A row of its rarest class is first, so few folds lack that class."""
    weights, strata = table.row_weights(), strata_of(table, is_rate=is_rate)
    rows = np.flatnonzero(weights)
    rows = rows[np.bincount(strata, weights)[strata[rows]].argsort(kind="stable")]
    return Lots(table, is_rate, rows, _first_alike(rows, groups))


def lots_of_rows(table: TrainingTable, *, is_rate: bool = False) -> Lots:
    """A lot for each row with its copies, or a tree would be tested on what it remembers.

    A frequency table lists the same inputs for several classes, so its cases are dealt instead.
    """
    weights, hashes = table.row_weights(), hash_with_target(table, preparation.class_totals(table))
    rows = np.flatnonzero(weights)
    # Many rows have no events, and those of another exposure are no copies.
    firsts = _first_alike(rows, hashes ^ weights.view(np.int64) if is_rate else hashes)
    lots, (first, copies) = (
        Lots(table, is_rate, rows, firsts),
        np.unique(firsts, return_counts=True),
    )
    may_repeat = copies.max() > 1 or (weights.max() > 1 and not (weights % 1).any())
    if not may_repeat or weights.max() >= 2**53:
        return lots
    merged = np.bincount(firsts, weights[rows])[first].astype(float)
    columns = [cells[first] for cells in table.columns]
    distinct = TrainingTable(table.schema, columns, table.target[first], merged)
    if not is_frequency_table(distinct, is_rate=is_rate):
        return lots
    cases = count_cases(merged, copies)
    are_counts = (cases != copies).any() and not (cases % 1).any()
    # An exposure is no count of cases, each with the row's rate, so such rows are dealt whole.
    return lots._replace(
        firsts=firsts if are_counts and not is_rate else rows, cases=cases if are_counts else None
    )


def deal(lots: Lots, n_folds: int, seed: int) -> Iterator[Floats]:
    """For each fold, the weight of each row that lies in it. No fold is empty."""
    table, is_rate, rows, firsts, cases = lots
    random, weights = np.random.default_rng(seed), table.row_weights()
    if cases is not None and not is_rate:
        lot = np.unique(firsts, return_inverse=True)[1]
        for held in _deal_counts(cases.astype(np.int64), n_folds, random):
            shares = weights[rows] * held[lot] / cases[lot]
            yield np.bincount(rows, shares, len(weights)).astype(float)
        return
    order = random.permutation(np.unique(firsts))
    # Dealing class after class, like cards, gives each fold its share of every class.
    order = order[np.argsort(strata_of(table, is_rate=is_rate)[order], kind="stable")]
    folds = np.full(table.n_rows, -1)
    folds[order] = np.arange(len(order)) % n_folds
    folds[rows] = folds[firsts]
    for fold in range(min(n_folds, len(order))):
        yield weights * (folds == fold)


def _deal_counts(left: Longs, n_folds: int, random: np.random.Generator) -> Iterator[Floats]:
    for folds_left in range(min(n_folds, int(left.sum(dtype=np.float64))), 0, -1):
        held = random.binomial(left, 1 / folds_left)
        left = left - held
        if held.any():
            yield held.astype(np.float64)


def _first_alike(rows: Longs, keys: Array) -> Longs:
    """For each of some rows, the first of them that has the same key."""
    _, first, key_of = np.unique(keys[rows], return_index=True, return_inverse=True)
    return rows[first][key_of]
