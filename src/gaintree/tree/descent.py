"""Kernels that take many rows down a tree.

Rows go down in blocks. A two-way test parts its rows with no jump that depends on the data, and
reads one column at a time. Where few rows are left, or a test has other outcomes, the rows are set
aside. They then all take one step at a time, so that their waits for memory overlap.

Indices in the hot loops are unsigned, which spares Numba's check for negative ones.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Floats2D, Ints, Layout, Longs, Longs2D
from gaintree.cells import DTYPES, dtype_of, read_cell
from gaintree.compiler import Kernel, inlined, jitable
from gaintree.tree.nodes import BLEND
from gaintree.tree.routing import (
    BY_TABLE,
    BY_THRESHOLD,
    STAY,
    Question,
    Routes,
    branch_taken,
    question_at,
)

BLOCK_ROWS = 8192
# As a `lookup_start`: the column holds numbers, not codes.
NO_LOOKUP = -1

_FEW_ROWS = 8
_WORD_BITS = 64
_DOUBLES_IN_CACHE_LINE = 8
_ONE = np.uint64(1)
# How `locate` records a type.
_DOUBLE, _BYTE = DTYPES.index(np.dtype(np.float64)), DTYPES.index(np.dtype(np.int8))


class Source(NamedTuple):
    """The tested columns of a table, in the order of `Routes.tested`.

    Attributes:
        places: Where the columns lie, from `gaintree.cells.locate`.
        lookup: Turns the table's own codes into the tree's, so that no column is recoded.
        lookup_start: The entry in `lookup` for each column's code 0, or `NO_LOOKUP`.
    """

    places: Longs2D
    lookup: Ints
    lookup_start: Longs


@Kernel
def find_ends(
    routes: Routes,
    source: Source,
    blended: Ints,
    start: int,
    rows: Annotated[Array, Layout(np.uint16, 2)],
    pending: Longs2D,
    ends: Ints,
) -> float:
    """Fill `ends` with the node at which each row from `start` on ends.

    Args:
        routes: The tree.
        source: The table.
        blended: Where a blank goes from each node that would blend it; if negative, its end.
        start: The table's row for `ends[0]`.
        rows: Room for a block's row numbers, thrice: tests move them between two sides, or aside.
        pending: Room for a stack as high as a block, of a node, a side and a run of that side.
        ends: The result.

    Returns:
        A number of no meaning, which keeps the compiler from dropping `_fetch`.
    """
    fetched = 0.0
    for first in range(0, len(ends), rows.shape[1]):
        size = min(rows.shape[1], len(ends) - first)
        fetched += _fetch(routes, source, start + first, start + first + size)
        for at in range(size):
            rows[0, at] = first + at
        height, n_aside = _push(pending, 0, 0, 0, 0, size), 0
        while height:
            height -= 1
            node, side = pending[height, 0], pending[height, 1]
            low, high = pending[height, 2], pending[height, 3]
            here, child = rows[side, low:high], routes.first_child[node]
            if routes.n_children[node] == 0:
                for row in here:
                    ends[row] = node
            elif len(here) <= _FEW_ROWS or not _always_two_ways(routes, node):
                for row in here:
                    ends[row], rows[2, n_aside] = node, row
                    n_aside += 1
            elif routes.n_children[child] == routes.n_children[child + 1] == 0:
                _finish(routes, source, node, start, here, ends)
            else:
                middle = low + _part(routes, source, node, start, here, rows[1 - side, low:high])
                height = _push(pending, height, child + 1, 1 - side, middle, high)
                height = _push(pending, height, child, 1 - side, low, middle)
        while n_aside:
            n_aside = _step(routes, source, blended, start, rows[2, :n_aside], ends)
    return fetched


@Kernel
def blend_answers(
    routes: Routes,
    source: Source,
    value: Floats2D,
    rows: Longs,
    pending_node: Longs,
    pending_weight: Floats,
    answers: Floats2D,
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


@jitable
def _fetch(routes: Routes, source: Source, start: int, stop: int) -> float:
    """Draw a block of the busy columns into the cache, in order: much faster than at need."""
    total = 0.0
    for slot in routes.busy:
        for row in range(start, stop, _DOUBLES_IN_CACHE_LINE):
            total += read_cell(source.places, slot, row)
    return total


@inlined
def _push(pending: Longs, height: int, node: int, side: int, low: int, high: int) -> int:
    if low == high:
        return height
    pending[height, 0], pending[height, 1] = node, side
    pending[height, 2], pending[height, 3] = low, high
    return height + 1


@inlined
def _always_two_ways(routes: Routes, node: int) -> bool:
    return bool(
        routes.n_children[node] == 2
        and routes.blank_branch[node] != BLEND
        and routes.other_branch[node] != STAY
    )


@inlined
def _part(routes: Routes, source: Source, node: int, start: int, rows: Array, parted: Array) -> int:
    """Fill `parted` with branch 0 from the front and branch 1 from the back; count branch 0."""
    front, back = np.uint64(0), np.uint64(len(rows))
    for first in range(0, len(rows), _WORD_BITS):
        run = rows[first : first + _WORD_BITS]
        branches = _branch_bits(routes, source, node, start, run)
        for row in run:
            parted[front] = parted[back - _ONE] = row
            front += ~branches & _ONE
            back -= branches & _ONE
            branches >>= _ONE
    return int(front)


@inlined
def _finish(routes: Routes, source: Source, node: int, start: int, rows: Array, ends: Ints) -> None:
    """End rows at one of a node's two leaves."""
    child = routes.first_child[node]
    for first in range(0, len(rows), _WORD_BITS):
        run = rows[first : first + _WORD_BITS]
        branches = _branch_bits(routes, source, node, start, run)
        for row in run:
            ends[row] = child + np.int32(branches & _ONE)
            branches >>= _ONE


@inlined
def _branch_bits(routes: Routes, source: Source, node: int, start: int, rows: Array) -> np.uint64:
    """A bit for the branch of each of up to 64 rows."""
    question, slot = question_at(routes, node), routes.slot[node]
    is_coded, dtype = source.lookup_start[slot] != NO_LOOKUP, dtype_of(source.places, slot)
    # The three calls differ only in what the compiler knows there, which rids the two usual loops
    # of every jump.
    if question.method == BY_THRESHOLD and not is_coded and dtype == _DOUBLE:
        return _gather_bits(routes, source, question, slot, start, rows)
    if question.method == BY_TABLE and is_coded and dtype == _BYTE:
        return _gather_bits(routes, source, question, slot, start, rows)
    return _gather_bits(routes, source, question, slot, start, rows)


@inlined
def _gather_bits(
    routes: Routes, source: Source, question: Question, slot: int, start: int, rows: Array
) -> np.uint64:
    bits = np.uint64(0)
    for at, row in enumerate(rows):
        branch = branch_taken(routes, question, _cell(source, slot, start + int(row)))
        bits |= np.uint64(branch) << np.uint64(at)
    return bits


@inlined
def _step(
    routes: Routes, source: Source, blended: Ints, start: int, rows: Array, ends: Ints
) -> int:
    """Move each row on from its node in `ends`. Put first, and count, those that go further."""
    n_left = np.uint64(0)
    for row in rows:
        node: Any = np.uint32(ends[row])
        slot: Any = np.uint32(routes.slot[node])
        cell = _cell(source, slot, start + int(row))
        branch = branch_taken(routes, question_at(routes, node), cell)
        if branch == STAY:
            continue
        ends[row] = child = blended[node] if branch == BLEND else routes.first_child[node] + branch
        if child >= 0:
            rows[n_left] = row
            n_left += np.uint64(routes.n_children[np.uint32(child)] > 0)
    return int(n_left)


@inlined
def _branch(routes: Routes, source: Source, node: int, row: int) -> int:
    if routes.n_children[node] == 0:
        return STAY
    return branch_taken(routes, question_at(routes, node), _cell(source, routes.slot[node], row))


@inlined
def _cell(source: Source, slot: int, row: int) -> float:
    cell, lookup_start = read_cell(source.places, slot, row), source.lookup_start[slot]
    if lookup_start == NO_LOOKUP:
        return cell
    return float(source.lookup[np.uint64(lookup_start + int(cell))])
