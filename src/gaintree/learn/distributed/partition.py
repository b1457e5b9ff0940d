"""One layer of the tree, as a `Partition` of each part. Their answers are added up."""

from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import NamedTuple, Self

import numpy as np

from gaintree.arrays import Bytes, Floats, Longs
from gaintree.learn.config import Config
from gaintree.learn.distributed.narrowing import refine_by_slices
from gaintree.learn.distributed.workers import Context, Future, Futures, Part, Workers
from gaintree.learn.draft import Draft
from gaintree.learn.features import Features
from gaintree.learn.folds import Fold
from gaintree.learn.growth.histogram.bins import WIDE, Bins
from gaintree.learn.growth.histogram.builder import Frontier
from gaintree.learn.growth.histogram.partition import Fetched, Partition, Routed, with_blanks
from gaintree.learn.growth.histogram.partition_kernels import view_records
from gaintree.learn.growth.histogram.search import HistogramSearch
from gaintree.learn.growth.presorted.kernel import NodeRows
from gaintree.learn.tallies import merge_alike
from gaintree.threads import Threads

# Values set apart at a time for each row, which bounds the memory that pure noise can take.
_VALUES_PER_ROW = 4


class Root(NamedTuple):
    """The rows that a tree is grown on."""

    tally: Floats
    n_rows: int
    has_integer_weights: bool


class DistributedRouted(NamedTuple):
    """The sum of the partitions' `Routed`, which stay on the workers as `each`."""

    tallies: Floats
    n_rows: Longs
    splits: Draft
    each: Futures


class SmallNodes(NamedTuple):
    """Small nodes: the rows in each, and every partition's `NodeRows` of them."""

    n_rows: Longs
    batches: Futures


class _Stored(NamedTuple):
    """What is kept of a `Partition` between tasks."""

    words: Longs
    starts: Longs
    weighted: bool


@dataclass(frozen=True, eq=False)
class DistributedPartition:
    """A `LayerRows` on the workers. `n_rows` are those of each segment."""

    workers: Workers
    context: Future
    parts: Futures
    config: Config
    features: Features
    bins: Bins
    threads: Threads
    binned: Futures = ()
    n_rows: Longs = field(default_factory=lambda: np.empty(0, np.int64))

    def bin_rows(self, without: Fold | None) -> tuple[Self, Root]:
        """The first layer: the rows outside a fold, in their bins."""
        encoded = self.workers.each(partial(_encode, without), self.context, self.parts)
        root = self.workers.total(_root_of, partial(_merge_roots, self.config), encoded)
        return replace(self, binned=self.workers.each(_stored_of, encoded)), root

    def build_histograms(self, first: Longs, stop: Longs, centres: Floats) -> Floats:
        """A histogram for each run of segments."""
        # Unless a column has too many levels for a byte, the cells may stay on disk.
        parts = self.parts if (self.bins.coding == WIDE).any() else None
        count = partial(_count, first, stop, centres)
        return np.array(
            self.workers.total(count, partial(reduce, np.add), self.context, parts, self.binned)
        )

    def refine(
        self, search: HistogramSearch, frontier: Frontier, config: Config, requests: Longs
    ) -> None:
        """Set the wanted bins' rows apart on the workers, and search them there by counts."""
        most_rows = _VALUES_PER_ROW * frontier.n_rows.sum()
        for some, wanted in search.rounds(requests, frontier.n_rows, most_rows):
            nodes, columns = some.T.copy()
            segments, centres = frontier.segments[nodes], frontier.centres[nodes]
            fetch = partial(_fetch, segments, columns, np.packbits(wanted, axis=1), centres)
            fetched = self.workers.each(fetch, self.context, self.parts, self.binned)
            refine_by_slices(self.workers, fetched, search, config, some, frontier.n_rows)

    def route(self, segments: Longs, splits: Draft) -> DistributedRouted:
        """Send each segment's rows through its split."""
        route = partial(_route, segments, splits)
        each = self.workers.each(route, self.context, self.parts, self.binned)
        tallies, rows = self.workers.total(
            _branches_of, partial(_merge_branches, self.config), each
        )
        return DistributedRouted(tallies.copy(), rows, splits, each)

    def move(self, routed: DistributedRouted, segment_of_branch: Longs, shares: Floats) -> Self:
        """The next layer. A branch without a segment has -1."""
        move = partial(_move, segment_of_branch, shares)
        binned = self.workers.each(move, self.context, self.binned, routed.each)
        entering = with_blanks(routed.splits, np.arange(len(routed.splits.nodes)), routed.n_rows)
        n_rows = np.bincount(segment_of_branch + 1, entering)[1:].astype(np.int64)
        return replace(self, binned=binned, n_rows=n_rows)

    def batch(self, segments: Longs) -> SmallNodes:
        """The row numbers and weights of some segments."""
        batches = self.workers.each(partial(_batch, segments), self.context, self.binned)
        return SmallNodes(self.n_rows[segments], batches)


def _open(context: Context, part: Part | None, stored: _Stored) -> Partition:
    """A partition with no spare memory to write over, so that its task can be repeated."""
    local, records = context.rows(part), view_records(stored.words, weighted=stored.weighted)
    return Partition(
        local.prepared.config, local.features, context.bins, Threads(1), records, stored.starts
    )


def _store(partition: Partition) -> _Stored:
    return _Stored(partition.records.words, partition.starts, partition.records.weighted)


def _encode(without: Fold | None, context: Context, part: Part) -> tuple[_Stored, Root]:
    local = context.rows(part)
    rows = local.outside(without)
    partition = rows.partition(local.prepared.config, local.features, context.bins, Threads(1))
    root = Root(
        rows.tally(local.prepared.config, local.table), len(rows.indices), rows.has_integer_weights
    )
    return _store(partition), root


def _stored_of(encoded: tuple[_Stored, Root]) -> _Stored:
    return encoded[0]


def _root_of(encoded: tuple[_Stored, Root]) -> Root:
    return encoded[1]


def _merge_roots(config: Config, roots: list[Root]) -> Root:
    tallies, n_rows, has_integer_weights = zip(*roots, strict=True)
    return Root(merge_alike(config, tallies), sum(n_rows), all(has_integer_weights))


def _count(
    first: Longs, stop: Longs, centres: Floats, context: Context, part: Part | None, stored: _Stored
) -> Floats:
    return _open(context, part, stored).build_histograms(first, stop, centres)


def _fetch(
    segments: Longs,
    columns: Longs,
    wanted_bits: Bytes,
    centres: Floats,
    context: Context,
    part: Part,
    stored: _Stored,
) -> Fetched:
    wanted = np.unpackbits(wanted_bits, axis=1).view(np.bool_)
    return _open(context, part, stored).fetch(segments, columns, wanted, centres)


def _route(segments: Longs, splits: Draft, context: Context, part: Part, stored: _Stored) -> Routed:
    return _open(context, part, stored).route(segments, splits)


def _branches_of(routed: Routed) -> tuple[Floats, Longs]:
    return routed.tallies, routed.n_rows


def _merge_branches(config: Config, branches: list[tuple[Floats, Longs]]) -> tuple[Floats, Longs]:
    tallies, rows = zip(*branches, strict=True)
    return merge_alike(config, tallies), np.sum(rows, axis=0)


def _move(
    segment_of_branch: Longs, shares: Floats, context: Context, stored: _Stored, routed: Routed
) -> _Stored:
    return _store(_open(context, None, stored).move(routed, segment_of_branch, shares))


def _batch(segments: Longs, context: Context, stored: _Stored) -> NodeRows:
    return _open(context, None, stored).batch(segments)
