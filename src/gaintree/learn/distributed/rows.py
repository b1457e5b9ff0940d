"""The `TrainingRows` of a table in parts. Every answer is merged from those of the workers."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from gaintree.data.encoded import TrainingTable
from gaintree.data.values import some_names
from gaintree.errors import DataError
from gaintree.learn.algorithms import recipe_for
from gaintree.learn.config import Config
from gaintree.learn.distributed.gathering import grow_small_nodes
from gaintree.learn.distributed.partition import DistributedPartition
from gaintree.learn.distributed.workers import Context, Futures, Part, Workers
from gaintree.learn.draft import Draft
from gaintree.learn.fitting import FitResult, fit_rows
from gaintree.learn.folds import Fold
from gaintree.learn.growth.grower import is_open, least_rows, single_leaf
from gaintree.learn.growth.histogram.bins import SAMPLE_ROWS, make_bins
from gaintree.learn.growth.histogram.builder import HistogramBuilder
from gaintree.learn.preparation import Parts, Prepared, number_values, prepare
from gaintree.learn.rows import A, Progress, Question
from gaintree.learn.settings import Settings
from gaintree.messages import Option
from gaintree.threads import Threads

# C4.5 charges a cut for the number of distinct values in its node, so a count of each must travel.
MOST_C45_VALUES = 10_000
# Moving a node's rows repays itself in full over this many layers.
_LAYERS_TO_REPAY = 10


class Capacity(NamedTuple):
    """The rows that one task may hold, and the fewer that keep every thread busy."""

    most_rows: int
    task_rows: int


class RemoteParts(Parts, Protocol):
    """A table whose parts lie on workers."""

    @property
    def empty(self) -> TrainingTable:
        """The table without its rows."""

    @property
    def n_rows(self) -> int:
        """The number of rows."""

    def store(self, most_rows: int) -> tuple[Workers, Futures]:
        """The rows as `Part`s, joined up to `most_rows` where they are small, and their workers."""


def fit_parts(
    table: RemoteParts, settings: Settings, capacity: Capacity, progress: Progress
) -> FitResult:
    """The fit that the rows would give in memory."""
    recipe = recipe_for(settings, regression=table.schema.is_regression)
    table, prepared = prepare(table, settings, recipe.config)
    if prepared.config.c45_thresholds:
        pairs = zip(table.schema.columns, number_values(table, MOST_C45_VALUES), strict=True)
        if names := [each.name for each, few in pairs if few is None and not each.is_categorical]:
            raise DataError(
                "On a cluster, c45 takes number columns of at most {limit:,} distinct values, and "
                "there are more in {names}. Round them, or use {others}.",
                limit=MOST_C45_VALUES,
                names=some_names(names),
                others=Option("algorithm", "cart", "auto"),
            )
    return fit_rows(DistributedRows(table, prepared, capacity), recipe, settings, progress)


class DistributedRows:
    """A prepared table on workers."""

    def __init__(self, table: RemoteParts, prepared: Prepared, capacity: Capacity) -> None:
        self.schema, self.prepared = table.schema, prepared
        self._capacity, self._n_rows = capacity, table.n_rows
        sample = table.map_reduce(partial(_sample, SAMPLE_ROWS / self._n_rows), Part.joined)
        self._bins = make_bins(prepared.columns, sample.columns.__getitem__)
        self._workers, self._parts = table.store(capacity.task_rows)
        context = Context(table.empty, prepared, self._bins)
        self._features, self._context = context.rows().features, self._workers.broadcast(context)

    def grow(
        self, config: Config, threads: Threads, without: Fold | None, progress: Progress
    ) -> Draft:
        """Grow a tree on all the rows, or on those outside a fold."""
        rowless = DistributedPartition(
            self._workers, self._context, self._parts, config, self._features, self._bins, threads
        )
        layer, root = rowless.bin_rows(without)
        tree = single_leaf(root.tally, self.prepared.seed)
        if not is_open(config, self._features, tree):
            return tree
        top = HistogramBuilder(
            config, layer, tree, partial(self._least_rows, config), root.has_integer_weights
        )
        del layer  # the workers free each layer's rows once nothing here refers to them
        report = progress or (lambda _: None)
        share = min(0.9, _LAYERS_TO_REPAY / min(config.max_depth, root.n_rows.bit_length()))
        top.run(root.n_rows, lambda depth: report(share * depth / (depth + 2)))
        config, tree, small_nodes = top.config, top.tree, top.batches
        del top
        return grow_small_nodes(
            rowless,
            config,
            tree,
            small_nodes,
            self._capacity.task_rows,
            lambda done: report(share + (1 - share) * done),
        )

    def map_reduce(
        self, question: Question[A], merge: Callable[[list[A]], A], fold: Fold | None = None
    ) -> A:
        """The answer for all the rows, or for a fold's, merged from those of the parts."""
        return self._workers.total(partial(_ask, question, fold), merge, self._context, self._parts)

    def _least_rows(self, config: Config, depth: int) -> float:
        """The rows from which a node is cheaper to count where it lies than to gather."""
        most_rows, task_rows = self._capacity
        repaid = 2.0 ** min(0, config.max_depth - depth - _LAYERS_TO_REPAY)
        return min(most_rows, max(task_rows * repaid, least_rows(config, self._bins, depth)))


def _sample(share: float, table: TrainingTable) -> Part:
    count = math.ceil(min(share, 1) * table.n_rows)
    return Part.of(table).take(np.random.default_rng(0).choice(table.n_rows, count, replace=False))


def _ask(question: Question[A], fold: Fold | None, context: Context, part: Part) -> A:
    rows = context.rows(part)
    return question(rows, rows.inside(fold))
