"""Adds up a table's rows by the node where they end, as training did."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.data.reading.outcomes import Outcomes
from gaintree.errors import DataError
from gaintree.tree.batch import Batch, BatchPredictor
from gaintree.tree.nodes import Model
from gaintree.tree.routing import STAY, branches_of, routes_of, split_rows
from gaintree.tree.schema import BLANK_CODE, UNSEEN_CODE
from gaintree.tree.sums import N_SUMS, add_rows

_NONE = np.empty(0)


class Totals(NamedTuple):
    """Sums for each node, by weight. Those after `size` are over the rows that have a target.

    Attributes:
        size: The rows, or their exposure.
        known: The same, of those that have a target.
        total: The events, or the sum of the target.
        unit: The weight that amounts to one observation; 1 unless the weights are a survey's.
        squares: For numbers and rates, an estimate of the variance of `total`.
    """

    rows: Floats
    size: Floats
    known: Floats
    total: Floats
    unit: Floats
    squares: Floats


def add_up(
    model: Model, outcomes: Outcomes, events: Longs, n_jobs: int | None, *, is_survey: bool
) -> Totals:
    """`events` holds the class that is counted in each node, and is empty for numbers."""
    given = outcomes.weights, outcomes.exposure, outcomes.target
    sums = np.zeros((len(model.nodes), N_SUMS))
    for some, ends, parts in _ends(model, outcomes.batch, n_jobs):
        weights, exposures, targets = (
            _NONE if each is None else np.asarray(each[some], np.float64) for each in given
        )
        add_rows(ends, parts, weights, exposures, targets, events, is_survey, sums)
    rows, size, squared, known, total, first, errors, products, exposed = sums.T
    if not size.any():
        raise DataError("Every row's exposure is zero. Give at least one a positive exposure.")
    # Kish's effective sample size. An empty node takes the whole table's.
    unit = np.divide(squared, rows, np.full(len(rows), squared.sum() / rows.sum()), where=rows > 0)
    shift = total / np.where(known > 0, known, 1) - first
    squares = (errors - 2 * shift * products + shift**2 * exposed).clip(0)
    return Totals(rows, size, known, total, unit, squares)


def _ends(
    model: Model, batch: Batch, n_jobs: int | None
) -> Iterator[tuple[Longs | slice, Longs, Floats]]:
    """Some rows, where each ends, and with what part of its weight if a blank is blended."""
    ends = BatchPredictor(model).ends(batch, n_jobs)
    if not model.nodes.blends:
        yield slice(None), ends, _NONE
        return
    columns, has_blank = [], np.zeros(batch.n_rows, np.bool_)
    for cells, lookup in zip(batch.columns, batch.lookups, strict=True):
        columns.append(
            cells if lookup is None else np.take([*lookup, UNSEEN_CODE, BLANK_CODE], cells)
        )
        has_blank |= np.isnan(cells) if lookup is None else columns[-1] == BLANK_CODE
    whole, nodes, slot = np.flatnonzero(~has_blank), model.nodes, routes_of(model).slot
    yield whole, ends[whole], _NONE
    pending = [(0, np.flatnonzero(has_blank), np.ones(batch.n_rows - len(whole)))]
    while pending:
        node, rows, parts = pending.pop()
        if (children := nodes.children(node)) and len(rows):
            cells = columns[slot[node]][rows]
            below = split_rows(model, children, cells, rows, parts)
            pending += [(child, *each) for child, each in zip(children, below, strict=True)]
            stays = branches_of(model, node, cells) == STAY
            rows, parts = rows[stays], parts[stays]
        yield rows, np.full(len(rows), node), parts
