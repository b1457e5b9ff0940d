"""Grows one tree from rows in memory, by whichever way is faster for each node."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Flags, Floats, Longs
from gaintree.data.encoded import TrainingTable
from gaintree.learn.config import Config
from gaintree.learn.draft import NODE, Draft, no_levels
from gaintree.learn.features import Features
from gaintree.learn.growth.branching import OPEN, stop_before_search
from gaintree.learn.growth.histogram.bins import SAMPLE_ROWS, Bins, make_bins
from gaintree.learn.growth.histogram.builder import Frontier, HistogramBuilder
from gaintree.learn.growth.histogram.partition import Partition
from gaintree.learn.growth.histogram.search import HistogramSearch
from gaintree.learn.growth.histogram.thinning import thin
from gaintree.learn.growth.presorted.builder import DepthFirstBuilder, run_builders
from gaintree.learn.growth.presorted.kernel import NodeRows
from gaintree.learn.tallies import tally_of
from gaintree.threads import Threads

# A table of fewer cells is sorted whole: binning it would not repay the steps in Python.
LEAST_BINNED_CELLS = 400_000
# A larger node is searched a column at a time even so, to share the work and to answer Ctrl-C.
MOST_SORTED_CELLS = 8_000_000
# Rows per histogram entry of a column that make a node worth counting, with many layers to go.
ROWS_PER_BIN = 16
LEAST_BINNED_ROWS = 2048
# Rows that a thread fetches and searches at a time: few enough to stay in its cache.
_FETCH_ROWS = 60_000
_BUILDERS_PER_THREAD = 8
_BUILDER_CELLS = 100_000


class WeightedRows(NamedTuple):
    """Some of a table's rows, in ascending order, and their weights unless all are 1."""

    indices: Longs
    weights: Floats | None

    def batch(self) -> NodeRows:
        """The rows as one node."""
        weights = np.ones(len(self.indices)) if self.weights is None else self.weights.copy()
        return NodeRows(np.array([0, len(weights)]), self.indices, weights)

    def tally(self, config: Config, table: TrainingTable) -> Floats:
        """The rows' tally."""
        is_all = len(self.indices) == table.n_rows
        return tally_of(
            config, table.target if is_all else table.target[self.indices], self.weights
        )

    def partition(
        self, config: Config, features: Features, bins: Bins, threads: Threads
    ) -> "LocalPartition":
        """The rows in their bins, as one segment."""
        weights = self.weights
        if weights is None and config.blends_blanks:
            weights = np.broadcast_to(1.0, len(self.indices))
        return LocalPartition.bin_rows(config, features, bins, threads, self.indices, weights)

    @property
    def has_integer_weights(self) -> bool:
        """Whether sums of the weights are exact."""
        return self.weights is None or not (self.weights % 1).any()


class LocalPartition(Partition):
    """A partition that holds all of a layer, so its wanted rows can simply be fetched."""

    def refine(
        self, search: HistogramSearch, frontier: Frontier, config: Config, requests: Longs
    ) -> None:
        """Score the requests with the rows of their wanted bins."""

        def score(run: tuple[Longs, Flags]) -> None:
            some, wanted = run
            nodes, columns = some.T.copy()
            fetched = self.fetch(frontier.segments[nodes], columns, wanted, frontier.centres[nodes])
            if not config.c45_thresholds:
                thin(search, config, some, fetched)
            search.score(config, some, fetched)

        self.threads.map(score, list(search.rounds(requests, frontier.n_rows, _FETCH_ROWS)))


def single_leaf(tally: Floats, seed: int) -> Draft:
    """A tree of one leaf."""
    nodes = np.zeros(1, NODE)
    nodes["share"], nodes["seed"] = 1.0, seed
    return Draft(nodes, tally[None], no_levels())


def grow(
    config: Config,
    features: Features,
    table: TrainingTable,
    rows: WeightedRows,
    tree: Draft,
    threads: Threads,
    progress: Callable[[float], None] | None = None,
) -> Draft:
    """The unpruned tree, breadth first, from a single leaf at any depth."""
    n_rows, n_columns, start = len(rows.indices), len(table.columns), int(tree.nodes["depth"][0])
    if not is_open(config, features, tree):
        return tree
    # C4.5 needs every distinct value of a node, which leaves nothing for bins to skip.
    floor = (
        MOST_SORTED_CELLS / n_columns
        if config.c45_thresholds and features.columns["by_threshold"].any()
        else 0
    )
    sorts = n_rows * n_columns < LEAST_BINNED_CELLS or n_rows < floor
    sorts = sorts or n_rows < least_rows(config, None, start)
    bins = None if sorts else _bins_from_sample(features, table.columns, rows.indices)
    top_share = 0.0
    if bins is None or n_rows < least_rows(config, bins, start):
        batches = [(np.zeros(1, np.int64), rows.batch())]
    else:
        partition, whole = rows.partition(config, features, bins, threads), rows.has_integer_weights
        top = HistogramBuilder(
            config,
            partition,
            tree,
            lambda depth: max(floor, least_rows(config, bins, depth)),
            whole,
        )
        del partition
        top_share = min(0.9, 7 / min(config.max_depth, n_rows.bit_length()))
        top.run(n_rows, lambda depth: progress and progress(top_share * depth / (depth + 2)))
        config, tree, batches = top.config, top.tree, top.batches
        del top
    n_left = sum(len(batch.rows) for _, batch in batches)

    def on_rows_left(count: int) -> None:
        if progress is not None:
            progress(1 - (1 - top_share) * min(1.0, count / n_left))

    builders = list(make_builders(config, features, tree, batches, threads.count))
    return run_builders(tree, builders, threads, on_rows_left if progress else None)


def is_open(config: Config, features: Features, root: Draft) -> bool:
    """Whether a single leaf is worth searching."""
    depth = int(root.nodes["depth"][0])
    stop = stop_before_search(config, features.size_per_weight, root.tallies[0], depth)
    return len(features.columns) > 0 and stop == OPEN


def least_rows(config: Config, bins: Bins | None, depth: int) -> float:
    """The rows from which a node at `depth` is cheaper to count than to sort.

    Sorting pays for itself over the layers below, so with few of those counting wins for longer.
    Without `bins`, it is the least for any.
    """
    entries = bins.first_slot[-1] * (config.n_classes or 3) / len(bins.coding) if bins else 0
    layers_left = min(config.max_depth - depth, 5)
    return float(max(ROWS_PER_BIN * entries, LEAST_BINNED_ROWS) * 2.0 ** (layers_left - 5))


def make_builders(
    config: Config,
    features: Features,
    tree: Draft,
    batches: Sequence[tuple[Longs, NodeRows]],
    n_threads: int,
) -> Iterator[DepthFirstBuilder]:
    """Builders of about equal size for the open nodes of `tree`."""
    n_rows = sum(len(batch.rows) for _, batch in batches)
    size = max(
        n_rows // (_BUILDERS_PER_THREAD * n_threads), _BUILDER_CELLS // len(features.columns), 1
    )
    for at, (starts, rows, weights) in batches:
        breaks = np.flatnonzero(np.diff(starts[:-1] // size)) + 1
        for first, stop in pairwise([0, *breaks, len(at)]):
            own = slice(starts[first], starts[stop])
            batch = NodeRows(starts[first : stop + 1] - own.start, rows[own], weights[own])
            yield DepthFirstBuilder(
                config, features, 0, at[first:stop], tree.take(at[first:stop]), batch
            )


def _bins_from_sample(features: Features, columns: Sequence[Array], rows: Longs) -> Bins:
    if len(rows) > SAMPLE_ROWS:
        rows = rows[np.sort(np.random.default_rng(0).integers(len(rows), size=SAMPLE_ROWS))]
    return make_bins(features.columns, lambda column: columns[column][rows])
