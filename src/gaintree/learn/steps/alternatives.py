"""Lists every threshold or two-way grouping of a column at a node, as one would by hand."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from gaintree.arrays import Array, Flags, Floats
from gaintree.data.encoded import blank_cells
from gaintree.learn.draft import NODE
from gaintree.learn.thresholds import Placement
from gaintree.tree.conditions import Comparison, Condition, Membership, Presence
from gaintree.tree.nodes import THRESHOLD
from gaintree.tree.schema import Column, Schema

# Each further level doubles the groupings. These have 31.
_MOST_GROUPED_LEVELS = 6

Conditions = tuple[Condition, Condition]


def two_way_splits(
    column: Column, cells: Array, placement: Placement
) -> Iterator[tuple[Conditions, int | None, Flags]]:
    """Each split's conditions, the side that takes any blanks, and the cells on its first side."""
    is_blank = blank_cells(column, cells)
    values = np.unique(cells[~is_blank])
    if column.kind == "category" and len(values) > _MOST_GROUPED_LEVELS:
        return
    blank_sides = (1, 0) if is_blank.any() else (None,)
    ways = _groupings(column, values) if column.is_categorical else _cuts(column, values, placement)
    for conditions, first in ways:
        for side in blank_sides:
            yield conditions, side, np.where(is_blank, side == 0, np.isin(cells, first))
    if None not in blank_sides:
        yield (Presence(column, blank=False), Presence(column, blank=True)), 1, ~is_blank


def _cuts(
    column: Column, values: Floats, placement: Placement
) -> Iterator[tuple[Conditions, Floats]]:
    cuts = np.zeros(len(values) - 1, NODE)
    cuts["split"], cuts["low"], cuts["high"] = THRESHOLD, values[:-1], values[1:]
    for size, cut in enumerate(placement(Schema((column,), column), cuts).tolist(), 1):
        below, above = (Comparison(column, cut, above) for above in (False, True))
        yield (below, above), values[:size]


def _groupings(column: Column, codes: Array) -> Iterator[tuple[Conditions, Array]]:
    def among(chosen: Array) -> Membership:
        return Membership(column, tuple(column.levels[code] for code in chosen))

    for size in range(1, len(codes)):
        is_ordered = column.kind == "ordered"
        for others in [codes[1:size]] if is_ordered else combinations(codes[1:], size - 1):
            first = np.array([codes[0], *others])
            yield (among(first), among(np.setdiff1d(codes, first))), first
