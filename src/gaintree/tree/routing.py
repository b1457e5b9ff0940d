"""Where a row goes. `branch_taken` is the rule; every kind of prediction follows it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gaintree.arrays import Array, Floats, Ints, Longs
from gaintree.compiler import inlined
from gaintree.tree.nodes import BLEND, GROUPS, LEAF, PRESENCE, VALUES, Model
from gaintree.tree.schema import BLANK_CODE, UNSEEN_CODE

# As a branch: the row goes no further, and gets this node's own answer.
STAY = -2

# How a test finds its branch.
BY_THRESHOLD, BY_TABLE, BY_SEARCH = range(3)
# A node gets a table of every level's branch if that is at most this much longer than its list.
_TABLE_SLACK = 64
_BUSY_SHARE = 1 / 16


class Routes(NamedTuple):
    """A tree's tests, laid out for routing.

    Attributes:
        tested: The positions of the columns that some node tests, ascending.
        slot: The place in `tested` of each node's column.
        busy: The slots of the columns that a good part of all rows read.
        method: How each node finds its branch.
        start: Where a node's entries begin: in `table`, the one for code 0; else in `level_code`.
        stop: Where a node's entries in `level_code` end.
        other_branch: The branch of a level that the node does not list, or `STAY`.
        table: The branch of each code from `UNSEEN_CODE` up, for node after node.
    """

    tested: Ints
    slot: Ints
    busy: Ints
    first_child: Ints
    n_children: Ints
    share: Floats
    method: Ints
    threshold: Floats
    start: Longs
    stop: Longs
    blank_branch: Ints
    other_branch: Ints
    level_code: Ints
    level_branch: Ints
    table: Ints


class Question(NamedTuple):
    """One node's entries in `Routes`, which a loop over rows can then keep in registers."""

    method: int
    threshold: float
    start: int
    stop: int
    blank_branch: int
    other_branch: int


class Visit(NamedTuple):
    """A node that a row reaches, with what part of its weight, and whether it ends there."""

    node: int
    weight: float
    answers: bool


@inlined
def question_at(routes: Routes, node: int) -> Question:
    """The test of a node that is no leaf."""
    return Question(
        routes.method[node],
        routes.threshold[node],
        routes.start[node],
        routes.stop[node],
        routes.blank_branch[node],
        routes.other_branch[node],
    )


@inlined
def branch_taken(routes: Routes, question: Question, cell: float) -> int:
    """The branch that an encoded cell takes, or `BLEND` or `STAY`."""
    if question.method == BY_THRESHOLD:
        return question.blank_branch if math.isnan(cell) else int(cell > question.threshold)
    code = int(cell)
    if question.method == BY_TABLE:
        return int(routes.table[np.uint64(question.start + code)])
    if code == BLANK_CODE:
        return question.blank_branch
    low, high = question.start, question.stop
    while low < high:
        middle = (low + high) // 2
        if routes.level_code[middle] < code:
            low = middle + 1
        else:
            high = middle
    is_listed = low < question.stop and routes.level_code[low] == code
    return int(routes.level_branch[low]) if is_listed else question.other_branch


def trace(model: Model, encoded_row: Sequence[float]) -> list[Visit]:
    """Every node that a row reaches, depth first. Only a blended blank reaches two siblings."""
    routes, nodes = routes_of(model), model.nodes
    visits = []
    pending = [(0, 1.0)]
    while pending:
        node, weight = pending.pop()
        branch = STAY
        if nodes.split[node] != LEAF:
            branch = branch_taken(
                routes, question_at(routes, node), encoded_row[nodes.column[node]]
            )
        visits.append(Visit(node, weight, answers=bool(branch == STAY)))
        if branch == BLEND:
            children = reversed(nodes.children(node))
            pending.extend((child, weight * float(nodes.share[child])) for child in children)
        elif branch != STAY:
            pending.append((int(nodes.first_child[node] + branch), weight))
    return visits


def branches_of(model: Model, node: int, cells: Array) -> Longs:
    """`branch_taken` at one node for many cells. The rule is asked once for each outcome."""
    routes = routes_of(model)
    question = question_at(routes, node)
    if question.method == BY_THRESHOLD:
        cells = cells.astype(np.float64)
        distinct = np.array([question.threshold, np.inf, np.nan])
        outcomes = (cells > question.threshold) + 2 * np.isnan(cells)
    else:
        distinct, outcomes = np.unique(cells, return_inverse=True)
    branches = [branch_taken(routes, question, each) for each in distinct]
    return np.asarray(np.take(branches, outcomes), np.int64)


def split_rows(
    model: Model, children: Sequence[int], cells: Array, rows: Longs, weights: Floats
) -> Iterator[tuple[Longs, Floats]]:
    """The rows, with their weights, that enter some children of one node."""
    nodes = model.nodes
    parent = int(nodes.parent[children[0]])
    branches = branches_of(model, parent, cells)
    is_shared = branches == BLEND
    for child in children:
        taken = np.flatnonzero((branches == child - nodes.first_child[parent]) | is_shared)
        shares = np.where(is_shared[taken], nodes.share[child], 1.0)
        yield rows[taken], shares * weights[taken]


def answer(model: Model, visits: Sequence[Visit]) -> Floats:
    """The probability of each class, or the one number, for the row that made these visits."""
    total = np.zeros(model.nodes.value.shape[1])
    for visit in visits:
        if visit.answers:
            total += visit.weight * model.nodes.value[visit.node]
    return total


_routes: WeakKeyDictionary[Model, Routes] = WeakKeyDictionary()


def routes_of(model: Model) -> Routes:
    """A model's routes, laid out on first use."""
    if (routes := _routes.get(model)) is None:
        routes = _routes[model] = _lay_out(model)
    return routes


def _lay_out(model: Model) -> Routes:
    nodes = model.nodes
    is_test = nodes.split != LEAF
    tested = np.flatnonzero(np.bincount(nodes.column[is_test]))
    slot = tested.searchsorted(nodes.column)
    columns = [model.schema.columns[position] for position in tested]
    # Leaves have slot 0, which a bare root lacks.
    n_levels = np.array([*(len(column.levels) for column in columns), 0])[slot]
    by_level = is_test & np.array([*(column.is_categorical for column in columns), False])[slot]
    other_branch = np.where(
        nodes.split == GROUPS, nodes.heavier_branch, STAY * (nodes.split == VALUES)
    )
    method = np.where(by_level, BY_SEARCH, BY_THRESHOLD)

    n_listed = np.diff(nodes.level_start)
    by_table = by_level & (n_levels <= _TABLE_SLACK + 8 * n_listed)
    sizes = np.where(by_table, n_levels - UNSEEN_CODE, 0)
    code_zero = np.cumsum(sizes) - sizes - UNSEEN_CODE
    table = np.repeat(other_branch, sizes)
    table[code_zero[by_table] + BLANK_CODE] = nodes.blank_branch[by_table]
    in_table = np.repeat(by_table, n_listed)
    table[(np.repeat(code_zero, n_listed) + nodes.level_code)[in_table]] = nodes.level_branch[
        in_table
    ]

    reads = np.bincount(slot[is_test], model.rows[is_test])
    # Fresh arrays of fixed types, so that the kernels have one signature.
    return Routes(
        tested=tested.astype(np.int32),
        slot=slot.astype(np.int32),
        busy=np.flatnonzero(reads >= _BUSY_SHARE * model.rows[0]).astype(np.int32),
        first_child=nodes.first_child.astype(np.int32),
        n_children=nodes.n_children.astype(np.int32),
        share=nodes.share.astype(np.float64),
        method=np.where(by_table, BY_TABLE, method).astype(np.int32),
        threshold=np.where(nodes.split == PRESENCE, np.inf, nodes.threshold),
        start=np.where(by_table, code_zero, nodes.level_start[:-1]).astype(np.int64),
        stop=nodes.level_start[1:].astype(np.int64),
        blank_branch=nodes.blank_branch.astype(np.int32),
        other_branch=other_branch.astype(np.int32),
        level_code=nodes.level_code.astype(np.int32),
        level_branch=nodes.level_branch.astype(np.int32),
        table=table.astype(np.int32),
    )
