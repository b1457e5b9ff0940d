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
    lower, upper = np.array(np.nonzero(_precedes(model, tests, tips, by_column)))
    values = nodes.value[:, model.event or 0].copy()
    pooled = values[tips]
    _pool(lower, upper, np.arange(len(tips)), weights[tips], pooled)
    values[tips] = pooled
    if nodes.n_children[tips].any():
        least, most = np.full((2, len(nodes)), [[-np.inf], [np.inf]])
        between = pooled[lower] / 2 + pooled[upper] / 2
        np.maximum.at(least, tips[upper], between)
        np.minimum.at(most, tips[lower], between)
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
    children = nodes.first_child[tests, None] + np.arange(2)
    return tests, np.setdiff1d(children, tests)


def _precedes(model: Model, tests: Longs, tips: Longs, directions: list[int]) -> Flags:
    """Whether each tip's value may be no more than each other's."""
    routes, nodes = routes_of(model), model.nodes
    top = np.union1d(tests, tips)
    n_parting, precedes = np.zeros((2, len(tips), len(tips)), np.int16)
    for at in np.unique(nodes.column[tests]).tolist():
        # A cell for each outcome of the column's tests: those with no place in its order go first.
        column, own = model.schema.columns[at], nodes.column[top] == at
        if column.is_categorical:
            cells = np.arange(UNSEEN_CODE, len(column.levels), dtype=np.float64)
        else:
            cells = np.concatenate(([np.nan] * 2, np.unique(nodes.threshold[top[own]]), [np.inf]))
        reaches = np.ones((len(top), len(cells)), np.bool_)
        places = np.searchsorted(top, tests), np.searchsorted(top, nodes.first_child[tests])
        _route(routes, tests, places, own, cells, reaches)
        reaches = reaches[np.searchsorted(top, tips)]
        as_numbers = reaches.astype(np.float32)
        n_parting += (parts := as_numbers @ as_numbers.T == 0)
        if directions[at]:
            ranks = np.where(reaches[:, 2:], directions[at] * np.arange(len(cells) - 2), np.nan)
            precedes += parts & (np.fmin.reduce(ranks, 1)[:, None] < np.fmax.reduce(ranks, 1))
    return np.asarray((precedes == 1) & (n_parting == 1))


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
        for at, cell in enumerate(cells):
            question = question_at(routes, test)
            taken = branch_taken(routes, question, cell) if tests_column[own] else -1
            for branch in range(2):
                reaches[first + branch, at] = reaches[own, at] and taken != 1 - branch


@Kernel
def _pool(lower: Longs, upper: Longs, pools: Longs, weights: Floats, values: Floats) -> None:
    """Join the two pools that are furthest out of order, until none are."""
    for _ in range(len(pools)):
        pair = _worst_pair(lower, upper, values)
        if pair < 0:
            break
        kept, joined = pools[lower[pair]], pools[upper[pair]]
        weights[kept] += weights[joined]
        mean = values[kept] + (values[joined] - values[kept]) * weights[joined] / weights[kept]
        for tip, pool in enumerate(pools):
            if pool in (kept, joined):
                pools[tip], values[tip] = kept, mean


@jitable
def _worst_pair(lower: Longs, upper: Longs, values: Floats) -> int:
    most, worst = 0.0, -1
    for pair in range(len(lower)):
        excess = values[lower[pair]] - values[upper[pair]]
        if excess > most:
            most, worst = excess, pair
    return worst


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
