"""Brings each small node's rows to one worker, which grows its subtree as it would in memory."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.learn.config import Config
from gaintree.learn.distributed.partition import DistributedPartition, SmallNodes
from gaintree.learn.distributed.workers import Context, Part
from gaintree.learn.draft import Draft, Subtrees, join, no_levels
from gaintree.learn.growth.grower import LEAST_BINNED_CELLS, WeightedRows, grow
from gaintree.learn.growth.presorted.builder import DepthFirstBuilder
from gaintree.learn.growth.presorted.kernel import NodeRows
from gaintree.threads import Threads


class _Chunk(NamedTuple):
    """One part's rows for one task, with each row's node, by its place among the small ones."""

    part: Part
    nodes: Longs
    weights: Floats


def grow_small_nodes(
    layer: DistributedPartition,
    config: Config,
    tree: Draft,
    small_nodes: Sequence[tuple[Longs, SmallNodes]],
    task_rows: int,
    progress: Callable[[float], None],
) -> Draft:
    """The whole tree, once tasks of about `task_rows` have grown the nodes that were set aside."""
    if not small_nodes:
        return join(tree, [])
    at = np.concatenate([places for places, _ in small_nodes])
    n_rows = np.concatenate([each.n_rows for _, each in small_nodes])
    breaks = np.flatnonzero(np.diff((np.cumsum(n_rows) - n_rows) // task_rows)) + 1
    workers, batches = layer.workers, [each.batches for _, each in small_nodes]
    chunks = workers.exchange(partial(_pack, breaks), len(breaks) + 1, layer.parts, *batches)
    finish = partial(_finish, config, at, tree.take(at)._replace(levels=no_levels()))
    tasks = workers.anywhere.each(finish, layer.context, *chunks)
    del chunks  # each is freed as soon as its task is done
    return join(tree, [each for grown in workers.gather(tasks, progress) for each in grown])


def _pack(breaks: Longs, part: Part, *batches: NodeRows) -> list[_Chunk]:
    starts, rows, weights = zip(*batches, strict=True)
    sizes = np.concatenate([np.diff(each) for each in starts])
    nodes = np.repeat(np.arange(len(sizes)), sizes)
    all_rows, all_weights = np.concatenate(rows), np.concatenate(weights)
    bounds = [0, *np.searchsorted(nodes, breaks), len(nodes)]
    return [
        _Chunk(part.take(all_rows[own]), nodes[own].copy(), all_weights[own].copy())
        for own in (slice(*pair) for pair in pairwise(bounds))
    ]


def _finish(
    config: Config,
    at: Longs,
    roots: Draft,
    context: Context,
    *chunks: _Chunk,
) -> list[Subtrees]:
    local = context.rows(Part.joined([chunk.part for chunk in chunks]))
    nodes = np.concatenate([chunk.nodes for chunk in chunks])
    weights = np.concatenate([chunk.weights for chunk in chunks])
    sizes, grown = np.bincount(nodes), []
    is_large = sizes * len(local.table.columns) >= LEAST_BINNED_CELLS
    for node in np.flatnonzero(is_large)[:, None]:
        indices = np.flatnonzero(nodes == node)
        rows = WeightedRows(indices, None if (weights[indices] == 1).all() else weights[indices])
        root = roots.take(node)
        draft = grow(config, local.features, local.table, rows, root, Threads(1))
        grown.append(Subtrees(0, at[node], draft))
    if len(small := np.flatnonzero(~is_large & (sizes > 0))):
        indices = np.flatnonzero(~is_large[nodes])
        indices = indices[np.argsort(nodes[indices], kind="stable")]
        batch = NodeRows(np.concatenate(([0], np.cumsum(sizes[small]))), indices, weights[indices])
        builder = DepthFirstBuilder(config, local.features, 0, at[small], roots.take(small), batch)
        grown.append(builder.run())
    return grown
