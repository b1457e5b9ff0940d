"""Sends rows that a tree was not grown on through it, and measures its loss on them."""

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.cells import read_cell
from gaintree.compiler import Kernel
from gaintree.learn.config import Config, Features, read_target
from gaintree.learn.growth.grower import WeightedRows
from gaintree.learn.tallies import (
    WEIGHT,
    empty_tallies,
    errors_of,
    means_of,
    merge_tally,
    tally_row,
)
from gaintree.tree.nodes import BLEND, Model, winning_class
from gaintree.tree.routing import Routes, branch_taken, question_at, routes_of

# Rows between returns to Python.
_STRIDE = 500_000


def tally_nodes(config: Config, table: Features, model: Model, rows: WeightedRows) -> Floats:
    """Shape (2, nodes, tally): the rows that reach each node, and those that end there."""
    _, numbers, weights = rows.batch()
    n_nodes, routes = len(model.nodes), routes_of(model)
    ended = empty_tallies(config, n_nodes)
    walk = _WALK.sized(len(numbers) * 4)
    pending, parts = np.empty(n_nodes, np.int64), np.empty(n_nodes)
    for start in range(0, len(numbers), _STRIDE):
        some = slice(start, start + _STRIDE)
        walk(config, table, routes, numbers[some], weights[some], pending, parts, ended)
    reached = ended.copy()
    _GATHER.sized(n_nodes)(config, model.nodes.parent.astype(np.int64), reached)
    return np.stack((reached, ended))


def _walk(
    config: Config,
    table: Features,
    routes: Routes,
    rows: Longs,
    weights: Floats,
    pending: Longs,
    parts: Floats,
    ended: Floats,
) -> None:
    for index, row in enumerate(rows):
        pending[0], parts[0], n_pending = 0, weights[index], 1
        while n_pending:
            n_pending -= 1
            node, weight, branch = pending[n_pending], parts[n_pending], 0
            while branch >= 0 and routes.n_children[node]:
                cell = read_cell(table.places, routes.tested[routes.slot[node]], row)
                branch = branch_taken(routes, question_at(routes, node), cell)
                node = routes.first_child[node] + branch if branch >= 0 else node
            if branch != BLEND:
                tally_row(config, ended[node], read_target(table, row), weight)
                continue
            first = routes.first_child[node]
            for child in range(first, first + routes.n_children[node]):
                pending[n_pending], parts[n_pending] = child, weight * routes.share[child]
                n_pending += 1


def _gather(config: Config, parents: Longs, tallies: Floats) -> None:
    for node in range(len(parents) - 1, 0, -1):
        merge_tally(config, tallies[parents[node]], tallies[node], 1.0)


_WALK, _GATHER = Kernel(_walk), Kernel(_gather)


def errors_against(config: Config, tallies: Floats, values: Floats) -> Floats:
    """The weight that each node's value gets wrong in its tally; for regression, squared error."""
    if config.n_classes == 0:
        return errors_of(tallies) + tallies[..., WEIGHT] * (means_of(tallies) - values[:, 0]) ** 2
    right = np.take_along_axis(tallies, winning_class(values)[:, None], axis=1)
    return np.asarray(tallies.sum(axis=1) - right[:, 0])
