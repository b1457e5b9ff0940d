"""Training rows on a cluster, and everything that fitting asks of them."""

import math
import threading
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import dask.config
import numpy as np

from gaintree.arrays import Array, Flags, Floats, Longs
from gaintree.cluster.context import Context
from gaintree.cluster.folds import deal
from gaintree.cluster.gathering import finish_aside
from gaintree.cluster.levels import ClusterPartition, merge_all
from gaintree.cluster.partitions import Part, Partitions
from gaintree.cluster.raising import SpreadRaising
from gaintree.cluster.recounting import Counts, count_part, merge_counts
from gaintree.cluster.workers import Futures
from gaintree.data.encoded import TrainingTable
from gaintree.learn.config import Config
from gaintree.learn.draft import Draft
from gaintree.learn.growth.grower import is_open, least_rows, single_leaf
from gaintree.learn.growth.histogram.bins import SAMPLE_ROWS, make_bins
from gaintree.learn.growth.histogram.builder import LevelBuilder
from gaintree.learn.preparation import Prepared
from gaintree.learn.rows import Fold, FoldKeys
from gaintree.threads import Threads
from gaintree.tree.nodes import Model

# The rows given to one thread take this part of its memory, and a few times that while it works.
_MEMORY_SHARE = 1 / 10
# One thread learns from this many rows in less time than the round trips of a tree would take.
_QUICK_ROWS = 250_000
_TASKS_PER_THREAD = 4
# Moving a node's rows repays itself in full over this many levels.
_LEVELS_TO_REPAY = 10
# Hashes that take as much memory as a row's cell does, while they are sorted.
_CELLS_PER_HASH = 3


class Capacity(NamedTuple):
    """The rows that one task may hold, and the fewer that keep every thread busy."""

    most_rows: int
    task_rows: int

    @classmethod
    def of(cls, partitions: Partitions) -> "Capacity":
        """By the workers' memory, unless Dask's setting `gaintree.worker-rows` gives the most."""
        n_threads, memory = partitions.workers.capacity()
        row_bytes = 8 * (len(partitions.schema.columns) + 4)
        fitting = min(memory * _MEMORY_SHARE / row_bytes, np.iinfo(np.int32).max)
        most = max(1, int(dask.config.get("gaintree.worker-rows", fitting)))
        even = partitions.n_rows // (_TASKS_PER_THREAD * n_threads)
        return cls(most, min(most, max(even, _QUICK_ROWS)))


class ClusterRows:
    """The `TrainingRows` of a table on the workers. Every answer is merged from theirs."""

    def __init__(self, partitions: Partitions, prepared: Prepared, capacity: Capacity) -> None:
        self.recipe, self.config = prepared.recipe, prepared.config
        self.class_totals, self.schema = prepared.class_totals, partitions.schema
        self.weight_scale = prepared.weight_scale
        self._capacity, self._seed, self._n_rows = capacity, prepared.seed, partitions.n_rows
        glimpse = partitions.measure(partial(_glimpse, SAMPLE_ROWS / self._n_rows), Part.joined)
        self._bins = make_bins(prepared.columns, glimpse.columns.__getitem__)
        self._workers, self._parts = partitions.store(capacity.task_rows)
        context = Context(partitions.empty, prepared, self._bins)
        self.table, self._context = context.sample().table, self._workers.share(context)
        self._fold_keys: Futures = ()
        self._lock = threading.Lock()

    def grow(
        self,
        config: Config,
        threads: Threads,
        without: Fold | None = None,
        most_splits: int | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> Draft:
        """Grow a tree on all the rows, or on those outside a fold."""
        rowless = ClusterPartition(
            self._workers, self._context, self._parts, config, self.table, self._bins, threads
        )
        level, root = rowless.plant(without, None if without is None else self._dealt())
        tree = single_leaf(root.tally, self._seed)
        if not is_open(config, self.table, tree):
            return tree
        top = LevelBuilder(
            config, level, tree, partial(self._least_rows, config), root.whole, most_splits
        )
        del level  # the workers free each level's rows once nothing here refers to them
        report = progress or (lambda _: None)
        share = min(0.9, _LEVELS_TO_REPAY / min(config.max_depth, root.n_rows.bit_length()))
        top.run(root.n_rows, lambda depth: report(share * depth / (depth + 2)))
        config, tree, aside = top.config, top.tree, top.batches
        del top
        return finish_aside(
            rowless,
            config,
            tree,
            aside,
            self._capacity.task_rows,
            most_splits,
            lambda done: report(share + (1 - share) * done),
        )

    def held_out(self, model: Model, fold: Fold) -> Floats:
        """`tally_nodes` for the rows of a fold."""
        work, merge = partial(_held_out, model, fold), partial(merge_all, self.config)
        return np.array(self._workers.total(work, merge, self._context, self._parts, self._dealt()))

    def values_below(self, columns: Longs, thresholds: Floats) -> Floats:
        """The highest value in each column that is at most its threshold."""
        work = partial(_values_below, columns, thresholds)
        return self._workers.total(work, np.maximum.reduce, self._context, self._parts)

    def prune_with_raising(self, draft: Draft, confidence: float) -> tuple[Draft, Array]:
        """C4.5's pruning, which sends rows down branches that they were not grown on."""

        def count(tree: Draft, walked: Flags) -> Counts:
            work = partial(count_part, tree, walked)
            return self._workers.total(work, merge_counts, self._context, self._parts)

        return SpreadRaising(self.config, draft, confidence, count).run()

    def _least_rows(self, config: Config, depth: int) -> float:
        """The rows from which a node is cheaper to count where it lies than to gather."""
        most_rows, task_rows = self._capacity
        repaid = 2.0 ** min(0, config.max_depth - depth - _LEVELS_TO_REPAY)
        return min(most_rows, max(task_rows * repaid, least_rows(config, self._bins, depth)))

    def _dealt(self) -> Futures:
        with self._lock:  # folds are validated side by side
            if not self._fold_keys:
                room = self._capacity.task_rows * (len(self.schema.columns) + 4) / _CELLS_PER_HASH
                n_buckets = math.ceil(self._n_rows / room)
                self._fold_keys = deal(self._workers, self._context, self._parts, n_buckets)
        return self._fold_keys


def _glimpse(share: float, table: TrainingTable) -> Part:
    count = math.ceil(min(share, 1) * table.n_rows)
    return Part.of(table).take(np.random.default_rng(0).choice(table.n_rows, count, replace=False))


def _held_out(model: Model, fold: Fold, context: Context, part: Part, dealt: FoldKeys) -> Floats:
    return context.sample(part, dealt).held_out(model, fold)


def _values_below(columns: Longs, thresholds: Floats, context: Context, part: Part) -> Floats:
    return context.sample(part).values_below(columns, thresholds)
