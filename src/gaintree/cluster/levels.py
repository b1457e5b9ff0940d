"""One level of the tree as a shard per partition. Each question goes to all, and is added up."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from distributed import Future

from gaintree.arrays import Bytes, Floats, Longs
from gaintree.cluster.context import Context
from gaintree.cluster.narrowing import narrow
from gaintree.cluster.partitions import Part
from gaintree.cluster.workers import Futures, Workers
from gaintree.learn.config import Config, Features
from gaintree.learn.draft import Draft
from gaintree.learn.growth.histogram.bins import WIDE, Bins
from gaintree.learn.growth.histogram.builder import Frontier
from gaintree.learn.growth.histogram.partition import Fetched, Partition, Routed, with_blanks
from gaintree.learn.growth.histogram.partition_kernels import view_records
from gaintree.learn.growth.histogram.search import HistogramSearch
from gaintree.learn.growth.presorted.kernel import Batch
from gaintree.learn.rows import Fold, FoldKeys
from gaintree.learn.tallies import merge_tallies
from gaintree.threads import Threads

# Values set apart at a time for each row, which bounds the memory that pure noise can take.
_VALUES_PER_ROW = 4


class Root(NamedTuple):
    """The rows that a tree is grown on. `whole` says that sums of their weights are exact."""

    tally: Floats
    n_rows: int
    whole: bool


class ClusterRouted(NamedTuple):
    """The sum of the partitions' `Routed`, which stay on the workers as `each`."""

    tallies: Floats
    rows: Longs
    splits: Draft
    each: Futures


class Aside(NamedTuple):
    """Small nodes: the rows in each, and every partition's `Batch` of them."""

    n_rows: Longs
    batches: Futures


class _Stored(NamedTuple):
    """What is kept of a `Partition` between tasks."""

    words: Longs
    starts: Longs
    weighted: bool


class _Planted(NamedTuple):
    stored: _Stored
    root: Root


@dataclass(frozen=True, eq=False)
class ClusterPartition:
    """A `Level` on the workers. `n_rows` are those of each segment."""

    workers: Workers
    context: Future
    parts: Futures
    config: Config
    table: Features
    bins: Bins
    threads: Threads
    stored_partitions: Futures = ()
    n_rows: Longs = field(default_factory=lambda: np.empty(0, np.int64))

    def plant(self, without: Fold | None, fold_keys: Futures | None) -> tuple[Self, Root]:
        """The first level: the rows outside a fold, in their bins."""
        workers = self.workers
        planted = workers.each(partial(_plant, without), self.context, self.parts, fold_keys)
        stored_partitions = workers.each(_stored_of, planted)
        root = workers.total(_root_of, partial(_merge_roots, self.config), planted)
        return replace(self, stored_partitions=stored_partitions), root

    def count(self, first: Longs, stop: Longs, centres: Floats) -> Floats:
        """A histogram for each run of segments."""
        # Unless a column has too many levels for a byte, the cells may stay on disk.
        parts = self.parts if (self.bins.coding == WIDE).any() else None
        count = partial(_count, first, stop, centres)
        return np.array(
            self.workers.total(count, add_up, self.context, parts, self.stored_partitions)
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
            fetched = self.workers.each(fetch, self.context, self.parts, self.stored_partitions)
            narrow(self.workers, fetched, search, config, some, frontier.n_rows)

    def route(self, segments: Longs, splits: Draft) -> ClusterRouted:
        """Send each segment's rows through its split."""
        route = partial(_route, segments, splits)
        each = self.workers.each(route, self.context, self.parts, self.stored_partitions)
        tallies, rows = self.workers.total(_slots_of, partial(_merge_slots, self.config), each)
        return ClusterRouted(tallies.copy(), rows, splits, each)

    def move(self, routed: ClusterRouted, segment_of_slot: Longs, shares: Floats) -> Self:
        """The next level. A slot without a segment has -1."""
        move = partial(_move, segment_of_slot, shares)
        stored_partitions = self.workers.each(
            move, self.context, self.stored_partitions, routed.each
        )
        entering = with_blanks(routed.splits, np.arange(len(routed.splits.nodes)), routed.rows)
        n_rows = np.bincount(segment_of_slot + 1, entering)[1:].astype(np.int64)
        return replace(self, stored_partitions=stored_partitions, n_rows=n_rows)

    def batch(self, segments: Longs) -> Aside:
        """The row numbers and weights of some segments."""
        batches = self.workers.each(partial(_batch, segments), self.context, self.stored_partitions)
        return Aside(self.n_rows[segments], batches)


def add_up(arrays: list[Floats]) -> Floats:
    """The sum of some arrays, which are left as they are."""
    total = arrays[0].copy()
    for each in arrays[1:]:
        total += each
    return total


def _open(context: Context, part: Part | None, stored: _Stored) -> Partition:
    """A shard with no spare memory to write over, so that its task can be repeated."""
    sample, records = context.sample(part), view_records(stored.words, weighted=stored.weighted)
    return Partition(sample.config, sample.table, context.bins, Threads(1), records, stored.starts)


def _store(partition: Partition) -> _Stored:
    return _Stored(partition.records.words, partition.starts, partition.records.weighted)


def _plant(without: Fold | None, context: Context, part: Part, dealt: FoldKeys | None) -> _Planted:
    # Reading is over, and Dask cannot spill the pages that Arrow keeps for more of it.
    pa.default_memory_pool().release_unused()
    sample = context.sample(part, dealt)
    rows = sample.rows_outside(without)
    partition = rows.partition(sample.config, sample.table, context.bins, Threads(1))
    root = Root(rows.tally(sample.config, sample.data), len(rows.numbers), rows.are_whole)
    return _Planted(_store(partition), root)


def _stored_of(planted: _Planted) -> _Stored:
    return planted.stored


def _root_of(planted: _Planted) -> Root:
    return planted.root


def _merge_roots(config: Config, roots: list[Root]) -> Root:
    tallies, n_rows, whole = zip(*roots, strict=True)
    return Root(merge_all(config, list(tallies)), sum(n_rows), all(whole))


def merge_all(config: Config, tallies: list[Floats]) -> Floats:
    """Arrays of tallies, all of one shape, merged place by place."""
    flat = np.stack(tallies).reshape(-1, tallies[0].shape[-1])
    count = len(flat) // len(tallies)
    groups = np.tile(np.arange(count), len(tallies))
    return merge_tallies(config, flat, groups, count).reshape(tallies[0].shape)


def _count(
    first: Longs, stop: Longs, centres: Floats, context: Context, part: Part | None, stored: _Stored
) -> Floats:
    return _open(context, part, stored).count(first, stop, centres)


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


def _slots_of(routed: Routed) -> tuple[Floats, Longs]:
    return routed.tallies, routed.rows


def _merge_slots(config: Config, slots: list[tuple[Floats, Longs]]) -> tuple[Floats, Longs]:
    tallies, rows = zip(*slots, strict=True)
    return merge_all(config, list(tallies)), np.sum(rows, axis=0)


def _move(
    segment_of_slot: Longs, shares: Floats, context: Context, stored: _Stored, routed: Routed
) -> _Stored:
    return _store(_open(context, None, stored).move(routed, segment_of_slot, shares))


def _batch(segments: Longs, context: Context, stored: _Stored) -> Batch:
    return _open(context, None, stored).batch(segments)
