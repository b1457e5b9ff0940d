"""Adds up a table's rows by the node where they end, as training did."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.data.reading.outcomes import Outcomes
from gaintree.tree.batch import Batch, BatchPredictor
from gaintree.tree.nodes import BLEND, Model
from gaintree.tree.routing import STAY, branches_of, routes_of, split_rows
from gaintree.tree.schema import BLANK_CODE, UNSEEN_CODE

# Whole weights are counts of rows if some are below this. A survey's are larger, or fractions.
_SMALL_COUNT = 10
# The products of this many rows stay in the processor's cache.
_BLOCK_ROWS = 1 << 15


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


class _Piece(NamedTuple):
    """Some rows, where each ends, and with what part of its weight; None for all of it."""

    rows: Longs | slice
    ends: Longs
    parts: Floats | None = None


def add_up(model: Model, outcomes: Outcomes, n_jobs: int | None) -> Totals:
    """A class counts as an event if it is the model's; without one, if it is the node's answer."""
    batch, target, weights, exposure = outcomes
    pieces = _pieces(model, batch, n_jobs)

    def sums(*factors: Array | Callable[[_Piece], Array] | None) -> Floats:
        """Each node's sum of the product of some values of its rows."""
        total = np.zeros(len(model.nodes))
        for piece in pieces():
            product = piece.parts
            for factor in (each for each in factors if each is not None):
                cells = factor(piece) if callable(factor) else factor[piece.rows]
                product = cells if product is None else product * cells
            np.add.at(
                total, piece.ends, 1.0 if product is None else product.astype(float, copy=False)
            )
        return total

    rows = sums(weights)
    size = rows if exposure is None else sums(weights, exposure)
    survey = None if weights is None or _are_counts(weights) else weights
    nothing, unit = np.zeros(len(rows)), np.ones(len(rows))
    if survey is not None:
        # Kish's effective sample size. An empty node takes the whole table's.
        unit *= survey @ survey / survey.sum()
        np.divide(sums(survey, survey), rows, out=unit, where=rows > 0)
    if target is None:
        return Totals(rows, size, nothing, nothing, unit, nothing)
    is_known = ~np.isnan(target) if model.schema.is_regression else target != BLANK_CODE
    mask = None if is_known.all() else is_known
    known = size if mask is None else sums(weights, exposure, mask)
    if not model.schema.is_regression:
        if model.event is None:
            total = sums(weights, lambda piece: target[piece.rows] == model.node_class[piece.ends])
        else:
            total = sums(weights, target == model.event)
        return Totals(rows, size, known, total, unit, nothing)
    values = target if mask is None else np.nan_to_num(target)
    total = sums(weights, exposure, values)
    mean = total / np.where(known > 0, known, 1)

    def squared_errors(piece: _Piece) -> Array:
        errors = values[piece.rows] - mean[piece.ends]
        return np.square(errors, out=errors)

    squares = sums(weights, survey, exposure, exposure, mask, squared_errors)
    return Totals(rows, size, known, total, unit, squares)


def _are_counts(weights: Floats) -> bool:
    return not (weights % 1).any() and bool(weights[weights > 0].min() < _SMALL_COUNT)


def _pieces(model: Model, batch: Batch, n_jobs: int | None) -> Callable[[], Iterator[_Piece]]:
    """Lists where the rows end. A blended blank takes every branch, each by its share."""
    ends = BatchPredictor(model).ends(batch, n_jobs)
    if (model.nodes.blank_branch != BLEND).all():
        blocks = [slice(at, at + _BLOCK_ROWS) for at in range(0, len(ends), _BLOCK_ROWS)]
        return lambda: (_Piece(block, ends[block]) for block in blocks)
    columns, has_blank = [], np.zeros(batch.n_rows, np.bool_)
    for cells, lookup in zip(batch.columns, batch.lookups, strict=True):
        columns.append(
            cells if lookup is None else np.take([*lookup, UNSEEN_CODE, BLANK_CODE], cells)
        )
        has_blank |= np.isnan(cells) if lookup is None else columns[-1] == BLANK_CODE
    whole, nodes, slot = np.flatnonzero(~has_blank), model.nodes, routes_of(model).slot

    def pieces() -> Iterator[_Piece]:
        yield _Piece(whole, ends[whole])
        pending = [(0, np.flatnonzero(has_blank), np.ones(batch.n_rows - len(whole)))]
        while pending:
            node, rows, parts = pending.pop()
            if (children := nodes.children(node)) and len(rows):
                cells = columns[slot[node]][rows]
                below = split_rows(model, children, cells, rows, parts)
                pending += [(child, *each) for child, each in zip(children, below, strict=True)]
                stays = branches_of(model, node, cells) == STAY
                rows, parts = rows[stays], parts[stays]
            if len(rows):
                yield _Piece(rows, np.full(len(rows), node), parts)

    return pieces
