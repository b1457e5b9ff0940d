"""Kernels that take many rows down a tree.

Rows go down in blocks. A two-way test parts its rows with no jump that depends on the data, and
reads one column at a time. Where few rows are left, or a test has other outcomes, each row walks
on alone.
"""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Ints, Longs
from gaintree.cells import read_cell
from gaintree.compiler import Kernel, inlined, jitable
from gaintree.tree.nodes import BLEND
from gaintree.tree.routing import STAY, Routes, branch_taken, question_at

BLOCK_ROWS = 8192
# As a `lookup_start`: the column holds numbers, not codes.
NO_LOOKUP = -1
_FEW_ROWS = 4


class Source(NamedTuple):
    """The tested columns of a table, in the order of `Routes.tested`.

    Attributes:
        places: Where the columns lie, from `gaintree.cells.locate`.
        lookup: Turns the table's own codes into the tree's, so that no column is recoded.
        lookup_start: The entry in `lookup` for each column's code 0, or `NO_LOOKUP`.
    """

    places: Longs
    lookup: Floats
    lookup_start: Longs


@inlined
def _cell(source: Source, slot: int, lookup_start: int, row: int) -> float:
    cell = read_cell(source.places, slot, row)
    if lookup_start == NO_LOOKUP:
        return cell
    return float(source.lookup[np.uint64(lookup_start + int(cell))])


@inlined
def _branch(routes: Routes, source: Source, node: int, row: int) -> int:
    if routes.n_children[node] == 0:
        return STAY
    slot = routes.slot[node]
    cell = _cell(source, slot, source.lookup_start[slot], row)
    return branch_taken(routes, question_at(routes, node), cell)


@inlined
def _walk(routes: Routes, source: Source, node: int, row: int, blended: Ints) -> int:
    while True:
        branch = _branch(routes, source, node, row)
        if branch == STAY:
            return node
        node = blended[node] if branch == BLEND else routes.first_child[node] + branch
        if node < 0:
            return node


@jitable
def _part(routes: Routes, source: Source, node: int, rows: Array, spare: Array) -> int:
    """Put the rows of branch 0 first, and count them. Both sides keep their order."""
    question, slot = question_at(routes, node), np.uint64(routes.slot[node])
    lookup_start = source.lookup_start[slot]
    n_left = n_right = np.uint64(0)
    for row in rows:
        cell = _cell(source, slot, lookup_start, np.int64(row))
        branch = np.uint64(branch_taken(routes, question, cell))
        rows[n_left] = spare[n_right] = row
        n_left += np.uint64(1) - branch
        n_right += branch
    for at in range(n_right):
        rows[n_left + np.uint64(at)] = spare[np.uint64(at)]
    return int(n_left)


@Kernel
def find_ends(
    routes: Routes,
    source: Source,
    blended: Ints,
    start: int,
    stop: int,
    scratch: Longs,
    ends: Ints,
) -> None:
    """Write to `ends` the node at which each row from `start` to `stop` ends.

    A blank that a node would blend goes to `blended[node]`; if that is negative, it is the row's
    end. `scratch` has five rows, each as long as a block.
    """
    rows, spare = scratch[0], scratch[1]
    # A stack of nodes, each with a run of `rows` that is not empty.
    pending_node, pending_low, pending_high = scratch[2], scratch[3], scratch[4]
    for first in range(start, stop, len(rows)):
        size = min(len(rows), stop - first)
        for at in range(size):
            rows[at] = first + at
        pending_node[0], pending_low[0], pending_high[0] = 0, 0, size
        top = 0
        while top >= 0:
            node, low, high = pending_node[top], pending_low[top], pending_high[top]
            top -= 1
            if routes.n_children[node] == 0:
                for row in rows[low:high]:
                    ends[np.uint64(row)] = node
            elif high - low > _FEW_ROWS and _always_two_ways(routes, node):
                middle = low + _part(routes, source, node, rows[low:high], spare)
                child = routes.first_child[node]
                if middle < high:
                    top += 1
                    pending_node[top], pending_low[top], pending_high[top] = child + 1, middle, high
                if low < middle:
                    top += 1
                    pending_node[top], pending_low[top], pending_high[top] = child, low, middle
            else:
                for row in rows[low:high]:
                    ends[np.uint64(row)] = _walk(routes, source, node, row, blended)


@inlined
def _always_two_ways(routes: Routes, node: int) -> bool:
    return bool(
        routes.n_children[node] == 2
        and routes.blank_branch[node] != BLEND
        and routes.other_branch[node] != STAY
    )


@Kernel
def blend_answers(
    routes: Routes,
    source: Source,
    value: Floats,
    rows: Longs,
    pending_node: Longs,
    pending_weight: Floats,
    answers: Floats,
) -> None:
    """Add to each row of `answers` the values of all the nodes where that one of `rows` ends."""
    for at, row in enumerate(rows):
        pending_node[0], pending_weight[0] = 0, 1.0
        top = 0
        while top >= 0:
            node, weight = pending_node[top], pending_weight[top]
            top -= 1
            branch = _branch(routes, source, node, row)
            while branch >= 0:
                node = routes.first_child[node] + branch
                branch = _branch(routes, source, node, row)
            if branch == STAY:
                for output in range(value.shape[1]):
                    answers[at, output] += weight * value[node, output]
            else:
                first = routes.first_child[node]
                for child in range(first + routes.n_children[node] - 1, first - 1, -1):
                    top += 1
                    pending_node[top], pending_weight[top] = child, weight * routes.share[child]
