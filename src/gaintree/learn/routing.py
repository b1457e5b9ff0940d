"""Sends training rows through a tree that exists already, as prediction would, and tallies them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats, Floats2D, Floats3D, Longs, Longs2D
from gaintree.cells import read_cell
from gaintree.compiler import Kernel
from gaintree.learn.config import Config
from gaintree.learn.features import Features, read_target
from gaintree.learn.folds import Fold
from gaintree.learn.growth.grower import WeightedRows
from gaintree.learn.hashing import mix
from gaintree.learn.rows import LocalRows, TrainingRows
from gaintree.learn.tallies import empty_tallies, merge_alike, merge_tally, tally_row
from gaintree.tree.nodes import BLEND, Model
from gaintree.tree.routing import STAY, Routes, branch_taken, question_at, routes_of

# Rows between returns to Python.
_BUDGET = 500_000
_MOST_UNLISTED = 1024


class NodeTallies(NamedTuple):
    """A tally for each node.

    Attributes:
        reached: Of the rows that reach it.
        ended: Of those that go no further.
        shared: Of those that its test finds blank, and shares among its branches.
        unlisted: Pairs of a node and a level that it met and has no branch for; of many, some.
    """

    reached: Floats
    ended: Floats
    shared: Floats
    unlisted: Longs


def tally_nodes(rows: TrainingRows, model: Model, fold: Fold | None = None) -> NodeTallies:
    """Where all the rows go, or those of a fold."""
    config = rows.prepared.config
    (ended, shared), unlisted = rows.map_reduce(
        partial(_tally_part, model), partial(_merge, config), fold
    )
    reached = ended.copy()
    _add_to_parents(config, model.nodes.parent.astype(np.int64), reached)
    return NodeTallies(reached, ended, shared, unlisted)


def _tally_part(model: Model, rows: LocalRows, chosen: WeightedRows) -> tuple[Floats, Longs]:
    _, indices, weights = chosen.batch()
    config, n_nodes, routes = rows.prepared.config, len(model.nodes), routes_of(model)
    tallies = empty_tallies(config, 2 * n_nodes).reshape(2, n_nodes, -1)
    unlisted = np.full((_MOST_UNLISTED, 2), -1)
    pending = np.empty(n_nodes, np.int64), np.empty(n_nodes)
    for start in range(0, len(indices), _BUDGET):
        some = slice(start, start + _BUDGET)
        _walk(
            config, rows.features, routes, indices[some], weights[some], pending, tallies, unlisted
        )
    return tallies, unlisted[unlisted[:, 0] >= 0]


def _merge(config: Config, parts: list[tuple[Floats, Longs]]) -> tuple[Floats, Longs]:
    tallies, unlisted = zip(*parts, strict=True)
    return merge_alike(config, tallies), np.unique(np.concatenate(unlisted), axis=0)


@Kernel
def _walk(
    config: Config,
    features: Features,
    routes: Routes,
    rows: Longs,
    weights: Floats,
    pending: tuple[Longs, Floats],
    tallies: Floats3D,
    unlisted: Longs2D,
) -> None:
    (nodes, parts), ended, shared = pending, tallies[0], tallies[1]
    for index, row in enumerate(rows):
        nodes[0], parts[0], n_pending = 0, weights[index], 1
        while n_pending:
            n_pending -= 1
            node, weight, branch, cell = nodes[n_pending], parts[n_pending], 0, 0.0
            while branch >= 0 and routes.n_children[node]:
                cell = read_cell(features.places, routes.tested[routes.slot[node]], row)
                branch = branch_taken(routes, question_at(routes, node), cell)
                node = routes.first_child[node] + branch if branch >= 0 else node
            tally = shared[node] if branch == BLEND else ended[node]
            tally_row(config, tally, read_target(features, row), weight)
            if branch == STAY:
                # By its hash, so that one common pair does not fill the list.
                pair = unlisted[mix(node << 32, int(cell)) % len(unlisted)]
                pair[0], pair[1] = node, cell
            elif branch == BLEND:
                first = routes.first_child[node]
                for child in range(first, first + routes.n_children[node]):
                    nodes[n_pending], parts[n_pending] = child, weight * routes.share[child]
                    n_pending += 1


@Kernel
def _add_to_parents(config: Config, parents: Longs, tallies: Floats2D) -> None:
    for node in range(len(parents) - 1, 0, -1):
        merge_tally(config, tallies[parents[node]], tallies[node], 1.0)
