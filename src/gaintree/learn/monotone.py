"""Makes a tree's predictions monotone in some columns.

Growth refuses a cut whose sides are in the wrong order, but leaves further down may still be. Two
leaves are *ordered* if a row can pass from one to the other by a change in one monotone column:

    plan  b |  10%  |       |        With debt increasing, 10% and 45% are both below 30%.
            |-------|  30%  |        The last two are pooled, and take their mean by weight.
          a |  45%  |       |
            +-------+-------+ debt

Comparing all pairs takes too long in a large tree. So this is done for the leaves of its heaviest
part, and each subtree below stays between bounds that are halved at every monotone split.
"""

from dataclasses import replace

import numpy as np

from gaintree.arrays import Flags, Flags2D, Floats, Floats2D, Ints, Longs
from gaintree.compiler import Kernel, jitable
from gaintree.tree.nodes import PRESENCE, Model, Nodes
from gaintree.tree.routing import Routes, branch_taken, question_at, routes_of
from gaintree.tree.schema import UNSEEN_CODE

MOST_COMPARED = 256
# Of the root's weight, for a leaf that no row reaches.
_LEAST_WEIGHT = 1e-12


def with_monotone_values(model: Model) -> Model:
    """The model with values that keep to its `monotone` columns. Its tests are unchanged."""
    nodes = model.nodes
    by_column = [model.monotone.get(column.name, 0) for column in model.schema.columns]
    directions = np.array([*by_column, 0])[nodes.column] * (nodes.split != PRESENCE)
    if not directions.any():
        return model
    weights = model.rows if model.class_weights is None else nodes.counts @ model.class_weights
    weights = np.maximum(weights, _LEAST_WEIGHT * weights[0])
    tests, tips = _heaviest_part(nodes, weights)
    below = _below(model, tests, tips, by_column)
    values = nodes.value[:, model.event or 0].copy()
    pools, pooled = np.arange(len(tips)), values[tips]
    _pool(below.copy(), below.sum(axis=1), pools, weights[tips], pooled)
    values[tips] = pooled[pools]
    if nodes.n_children[tips].any():
        upper, lower = (tips[each] for each in np.nonzero(below))
        least, most = np.full((2, len(nodes)), [[-np.inf], [np.inf]])
        between = values[lower] / 2 + values[upper] / 2
        np.maximum.at(least, upper, between)
        np.minimum.at(most, lower, between)
        others = np.setdiff1d(np.flatnonzero(nodes.n_children), tests, assume_unique=True)
        _bound(others, nodes.first_child[others].astype(np.int64), directions, least, most, values)
    value = values[:, None]
    if model.schema.classes:
        value = np.where(np.arange(2) == model.event, value, 1 - value)
    return replace(model, nodes=replace(nodes, value=value))


def subtree_values(nodes: Nodes) -> tuple[Longs, Flags]:
    """For each node of a two-way tree, its first leaf, and whether another's value differs."""
    first_leaf, is_varied = np.arange(len(nodes)), np.zeros(len(nodes), np.bool_)
    _compare(nodes.n_children, nodes.first_child, nodes.value, first_leaf, is_varied)
    return first_leaf, is_varied


def _heaviest_part(nodes: Nodes, weights: Floats) -> tuple[Longs, Longs]:
    """The tests and the leaves of the subtree of the heaviest splits."""
    tests = np.flatnonzero(nodes.n_children)
    if len(tests) >= MOST_COMPARED:
        # No child may outweigh its parent, even by rounding.
        order = weights[tests] * (1 - 1e-9) ** nodes.depth[tests]
        tests = np.sort(tests[np.argsort(-order, kind="stable")[: MOST_COMPARED - 1]])
    children = (nodes.first_child[tests, None] + np.arange(2)).ravel()
    return tests, np.setdiff1d(children, tests, assume_unique=True)


def _below(model: Model, tests: Longs, tips: Longs, directions: list[int]) -> Flags:
    """For each tip, those whose value may be no more than its own."""
    routes, nodes = routes_of(model), model.nodes
    top = np.sort(np.append(tests, tips))
    places = top.searchsorted(tests), top.searchsorted(nodes.first_child[tests])
    tip_places = top.searchsorted(tips)
    columns, thresholds = nodes.column[top], nodes.threshold[top]
    n_parting, n_below = np.zeros((2, len(tips), len(tips)), np.uint8)
    for at in set(nodes.column[tests].tolist()):
        # A cell for each outcome of the column's tests. The first two have no place in its order.
        column, own = model.schema.columns[at], columns == at
        if column.is_categorical:
            cells = np.arange(UNSEEN_CODE, len(column.levels), dtype=np.float64)
        else:
            cells = np.array([np.nan, np.nan, *sorted(thresholds[own].tolist()), np.inf])
        reaches = np.ones((len(top), len(cells)), np.bool_)
        _route(routes, tests, places, own, cells, reaches)
        reaches = reaches[tip_places]
        # Eight cells at a time. A matrix product would wake BLAS's threads, whatever `n_jobs` says.
        shared = np.zeros_like(n_parting)
        for bits in np.packbits(reaches, axis=1).T.copy():
            shared |= bits[:, None] & bits
        n_parting += (parts := shared == 0)
        if directions[at]:
            known = reaches[:, 2:][:, :: directions[at]]
            # Where a tip's range starts; a tip for blanks alone has none.
            starts = np.where(known.any(axis=1), known.argmax(axis=1), np.nan)
            n_below += parts & (starts < starts[:, None])
    return np.asarray((n_below == 1) & (n_parting == 1))


@Kernel
def _route(
    routes: Routes,
    tests: Longs,
    places: tuple[Longs, Longs],
    tests_column: Flags,
    cells: Floats,
    reaches: Flags2D,
) -> None:
    """Mark the nodes that each cell of one column may reach. `places` are rows of `reaches`."""
    for test, own, first in zip(tests, places[0], places[1]):  # noqa: B905 - not in Numba
        question = question_at(routes, test)
        for at, cell in enumerate(cells):
            reaches[first, at] = reaches[first + 1, at] = reaches[own, at]
            if tests_column[own]:
                reaches[first + 1 - branch_taken(routes, question, cell), at] = False


@Kernel
def _pool(below: Flags2D, n_waiting: Longs, pools: Longs, weights: Floats, values: Floats) -> None:
    """Pool adjacent violators, in Burdakov's form for a partial order (GPAV).

    A tip is taken once all `below` it have been, the least first. It absorbs the highest pool below
    it for as long as that is higher.
    """
    for _ in range(len(pools)):
        tip = _least(values, n_waiting)
        n_waiting[tip] = -1
        for other in range(len(pools)):
            n_waiting[other] -= below[other, tip]
        higher = _highest(below[tip], pools, values, tip)
        while higher != tip:
            weights[tip] += weights[higher]
            values[tip] += (values[higher] - values[tip]) * weights[higher] / weights[tip]
            for other in range(len(pools)):
                below[tip, other] |= below[higher, other]
                if pools[other] == higher:
                    pools[other] = tip
            higher = _highest(below[tip], pools, values, tip)


@jitable
def _least(values: Floats, n_waiting: Longs) -> int:
    least = -1
    for tip, value in enumerate(values):
        if n_waiting[tip] == 0 and (least < 0 or value < values[least]):
            least = tip
    return least


@jitable
def _highest(chosen: Flags, pools: Longs, values: Floats, highest: int) -> int:
    for tip, pool in enumerate(pools):
        if chosen[tip] and values[pool] > values[highest]:
            highest = pool
    return highest


@Kernel
def _bound(
    tests: Longs, lefts: Longs, directions: Longs, least: Floats, most: Floats, values: Floats
) -> None:
    """From the top down, hand each node's bounds to its children, and clip their values."""
    for node, left in zip(tests, lefts):  # noqa: B905 - not in Numba
        between = min(max(values[left] / 2 + values[left + 1] / 2, least[node]), most[node])
        for child in range(left, left + 2):
            side = directions[node] * (1 if child > left else -1)
            least[child] = between if side > 0 else least[node]
            most[child] = between if side < 0 else most[node]
            values[child] = min(max(values[child], least[child]), most[child])


@Kernel
def _compare(
    n_children: Ints, lefts: Ints, values: Floats2D, first_leaf: Longs, is_varied: Flags
) -> None:
    for node in range(len(lefts) - 1, -1, -1):
        if n_children[node]:
            left, right = lefts[node], lefts[node] + 1
            first_leaf[node] = first_leaf[left]
            differ = values[first_leaf[left], 0] != values[first_leaf[right], 0]
            is_varied[node] = differ or is_varied[left] or is_varied[right]
