"""Tells how many observations a table holds. A row's copies and its weight are not evidence."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.data.encoded import TrainingTable
from gaintree.learn.folds import hash_rows
from gaintree.learn.growth.grower import WeightedRows
from gaintree.learn.rows import LocalRows, TrainingRows

# A table with more distinct rows, or cells in them, is *large*.
MOST_DISTINCT_ROWS, _MOST_DISTINCT_CELLS = 200_000, 10_000_000
# A frequency table lists this part of all combinations of its columns' few values.
_LEAST_COVERAGE, _FEW_NUMBERS = 0.1, 100
# Or it has this few inputs for its rows, or this part of its weight in inputs with several targets.
_MOST_INPUTS_PER_ROW, _LEAST_MIXED = 0.75, 0.2
# In this many rows of counts, some count would be 1.
_MANY_COUNTS = 100
_HEAVY = 10


class Observations(NamedTuple):
    """What a table's weight amounts to.

    Attributes:
        row_weight: The mean weight of one observation.
        distinct: Each row once, with its copies' weight, in an order of their own; None if large.
    """

    row_weight: float
    distinct: LocalRows | None


class _Sample(NamedTuple):
    """The distinct rows with the least hashes: in any order of rows or parts, the same ones.

    Attributes:
        cells: Their columns and then their target; none if there are too many rows.
        copies: How often each is listed.
    """

    hashes: Longs
    weights: Floats
    copies: Floats
    cells: list[Array]


def count_observations(rows: TrainingRows) -> Observations:
    """A distinct row is one observation, but in a frequency table each of its cases is."""
    most = min(MOST_DISTINCT_ROWS, _MOST_DISTINCT_CELLS // (len(rows.schema.columns) + 1))
    # The parts of a table that may be large send no cells until it is known not to be.
    for with_cells in (float(rows.prepared.class_totals.sum()) <= most, True):
        sample = rows.map_reduce(partial(_sample, most, with_cells), partial(_merge, most))
        if with_cells or len(sample.hashes) > most:
            break
    hashes, weights, copies, cells = sample
    # An exposure counts no copies, and rows with no events are alike by nature.
    if is_rate := rows.prepared.config.is_rate:
        repeats = copies[cells[-1] > 0] if cells else np.ones(1)
    else:
        repeats = weights
    # One row with a great many copies, such as a row of zeros, says nothing about the others.
    row_weight = float(np.minimum(repeats, _HEAVY * np.median(repeats)).mean())
    if not cells:
        return Observations(row_weight, None)
    table = TrainingTable(rows.schema, cells[:-1], cells[-1], weights)
    case_weight = None
    if is_rate:
        if is_frequency_table(table, is_rate=True):
            row_weight, case_weight = 1.0, weights / copies
    elif row_weight == 1 and weights.max() == 1:
        table = replace(table, weights=None)
    elif is_frequency_table(table):
        cases = count_cases(weights, copies)
        row_weight, case_weight = float(weights.sum() / cases.sum()), weights / cases
    return Observations(row_weight, LocalRows(table, rows.prepared, hashes, case_weight))


def count_cases(weights: Array, copies: Array) -> Floats:
    """The cases in each distinct row of a frequency table, given its weight and its copies."""
    is_whole, are_many = not (weights % 1).any(), len(weights) >= _MANY_COUNTS
    # Rows that repeat, with weights that are no counts, are a survey's. Each is one case.
    if copies.max() > 1 and (not is_whole or (are_many and (weights > copies).all())):
        weights = copies
    elif not is_whole or weights.max() >= 2**53:
        return weights
    # Counts that are all the same are an experiment's, by design.
    is_scaled = are_many and np.ptp(weights) > 0
    return weights / (np.gcd.reduce(weights.astype(np.int64)) if is_scaled else 1)


def is_frequency_table(distinct: TrainingTable, *, is_rate: bool = False) -> bool:
    """Whether a table has so few distinct inputs that its rows repeat by nature.

    Either many inputs are listed with several targets, or they are a good part of all that can be.
    """
    if distinct.n_rows > MOST_DISTINCT_ROWS:
        return False
    hashes = hash_rows(distinct, np.zeros(distinct.n_rows, np.int64))
    _, input_of, n_targets = np.unique(hashes, return_inverse=True, return_counts=True)
    n_inputs, mixed = len(n_targets), np.average(n_targets[input_of] > 1, weights=distinct.weights)
    if distinct.schema.is_regression and not is_rate:
        if len(np.unique(distinct.target)) > _FEW_NUMBERS:
            return False
    elif n_inputs <= _MOST_INPUTS_PER_ROW * distinct.n_rows or mixed >= _LEAST_MIXED:
        return True
    n_possible = 1.0
    for column, cells in zip(distinct.schema.columns, distinct.columns, strict=True):
        n_values = len(np.unique(cells))
        n_possible *= n_values if column.is_categorical or n_values <= _FEW_NUMBERS else math.inf
        if n_inputs < _LEAST_COVERAGE * n_possible:
            return False
    return True


def _sample(most: int, with_cells: bool, rows: LocalRows, _: WeightedRows) -> _Sample:  # noqa: FBT001
    table = rows.table
    ones = np.broadcast_to(1.0, table.n_rows)
    weights = ones if table.weights is None else table.weights
    return _least(
        most, _Sample(rows.hashes, weights, ones, [*table.columns, table.target] * with_cells)
    )


def _merge(most: int, samples: list[_Sample]) -> _Sample:
    hashes, weights, copies, cells = zip(*samples, strict=True)
    joined = list(map(np.concatenate, zip(*cells, strict=True))) if all(cells) else []
    return _least(most, _Sample._make([*map(np.concatenate, (hashes, weights, copies)), joined]))


def _least(most: int, sample: _Sample) -> _Sample:
    hashes, weights, copies, cells = sample
    if len(hashes) > most:
        ordered = np.sort(hashes)
        distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        if len(distinct) > most:
            kept = np.flatnonzero(hashes <= distinct[most])
            hashes, weights, copies, cells = hashes[kept], weights[kept], copies[kept], []
    hashes, first, row = np.unique(hashes, return_index=True, return_inverse=True)
    weights, copies = (np.bincount(row, it, len(hashes)).astype(float) for it in (weights, copies))
    return _Sample(hashes, weights, copies, [each[first] for each in cells])
