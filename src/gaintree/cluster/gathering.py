"""Brings each small node's rows to one worker, which grows its subtree as it would in memory."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from distributed import as_completed

from gaintree.arrays import Floats, Longs
from gaintree.cluster.context import Context
from gaintree.cluster.levels import Aside, ClusterPartition
from gaintree.cluster.partitions import Part
from gaintree.learn.config import Config
from gaintree.learn.draft import Draft, Subtrees, join, no_levels
from gaintree.learn.growth.grower import LEAST_BINNED_CELLS, WeightedRows, grow
from gaintree.learn.growth.presorted.builder import DepthFirstBuilder
from gaintree.learn.growth.presorted.kernel import Batch
from gaintree.threads import Threads


class _Parcel(NamedTuple):
    """One partition's rows for one task, with each row's node, by its place among those aside."""

    part: Part
    nodes: Longs
    weights: Floats


def finish_aside(
    level: ClusterPartition,
    config: Config,
    tree: Draft,
    aside: Sequence[tuple[Longs, Aside]],
    task_rows: int,
    most_splits: int | None,
    progress: Callable[[float], None],
) -> Draft:
    """The whole tree, once tasks of about `task_rows` have grown the nodes that were set aside."""
    if not aside:
        return join(tree, [])
    at = np.concatenate([places for places, _ in aside])
    n_rows = np.concatenate([each.n_rows for _, each in aside])
    breaks = np.flatnonzero(np.diff((np.cumsum(n_rows) - n_rows) // task_rows)) + 1
    workers, batches = level.workers, [each.batches for _, each in aside]
    parcels = workers.exchange(partial(_pack, breaks), len(breaks) + 1, level.parts, *batches)
    finish = partial(_finish, config, at, tree.take(at)._replace(levels=no_levels()), most_splits)
    tasks = workers.anywhere.each(finish, level.context, *parcels)
    del parcels  # each is freed as soon as its task is done
    for done, _ in enumerate(as_completed(tasks, loop=workers.client.loop), 1):
        progress(done / len(tasks))
    return join(
        tree, [subtrees for parts_below in workers.client.gather(tasks) for subtrees in parts_below]
    )


def _pack(breaks: Longs, part: Part, *batches: Batch) -> list[_Parcel]:
    starts, rows, weights = zip(*batches, strict=True)
    sizes = np.concatenate([np.diff(each) for each in starts])
    nodes = np.repeat(np.arange(len(sizes)), sizes)
    all_rows, all_weights = np.concatenate(rows), np.concatenate(weights)
    bounds = [0, *np.searchsorted(nodes, breaks), len(nodes)]
    return [
        _Parcel(part.take(all_rows[own]), nodes[own].copy(), all_weights[own].copy())
        for own in (slice(*pair) for pair in pairwise(bounds))
    ]


def _finish(
    config: Config,
    at: Longs,
    roots: Draft,
    most_splits: int | None,
    context: Context,
    *parcels: _Parcel,
) -> list[Subtrees]:
    sample = context.sample(Part.joined([parcel.part for parcel in parcels]))
    nodes = np.concatenate([parcel.nodes for parcel in parcels])
    weights = np.concatenate([parcel.weights for parcel in parcels])
    sizes, parts_below = np.bincount(nodes), []
    is_large = sizes * len(sample.data.columns) >= LEAST_BINNED_CELLS
    for node in np.flatnonzero(is_large)[:, None]:
        numbers = np.flatnonzero(nodes == node)
        rows = WeightedRows(numbers, None if (weights[numbers] == 1).all() else weights[numbers])
        root = roots.take(node)
        draft = grow(config, sample.table, sample.data, rows, root, Threads(1), most_splits)
        parts_below.append(Subtrees(0, at[node], draft))
    if len(small := np.flatnonzero(~is_large & (sizes > 0))):
        numbers = np.flatnonzero(~is_large[nodes])
        numbers = numbers[np.argsort(nodes[numbers], kind="stable")]
        batch = Batch(np.concatenate(([0], np.cumsum(sizes[small]))), numbers, weights[numbers])
        builder = DepthFirstBuilder(config, sample.table, 0, at[small], roots.take(small), batch)
        while not builder.done:
            builder.advance()
        parts_below.append(builder.subtrees)
    return parts_below
