"""Some binned rows, sorted into the nodes of one layer: all that growth by levels asks of them.

Every answer is a sum or a list over rows, so the answers of several partitions add up to the answer
for all their rows.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from gaintree.arrays import Flags, Floats, Ints, Longs, ranges
from gaintree.learn.config import Config
from gaintree.learn.draft import Draft
from gaintree.learn.features import Features
from gaintree.learn.growth.histogram import partition_kernels as kernels
from gaintree.learn.growth.histogram.bins import Bins
from gaintree.learn.growth.histogram.partition_kernels import OWNER, START, STOP, Lanes, Records
from gaintree.learn.growth.presorted.kernel import Batch
from gaintree.learn.tallies import empty_tallies, merge_tallies
from gaintree.threads import Threads

# Pieces have a fixed size, so sums are rounded alike on any number of threads.
_PIECE_CELLS = 1_300_000
_LEAST_PIECE_ROWS = 8192


class Fetched(NamedTuple):
    """The value, target and weight of some rows for each request, one request after another."""

    starts: Longs
    rows: Floats


class Routed(NamedTuple):
    """Rows sent through one layer's splits. Each has a *slot* per branch, then one for blanks.

    Attributes:
        tallies: Each slot's tally.
        rows: The number of rows in each slot.
        slots: Each lane's slot.
    """

    tallies: Floats
    rows: Longs
    splits: Draft
    pieces: Longs
    lanes: Lanes
    slots: Longs


def with_blanks(splits: Draft, owners: Longs, rows: Longs) -> Longs:
    """The rows that enter each branch, given those of a run of slots or lanes for each owner."""
    n_slots = splits.nodes["n_children"][owners] + 1
    ends = np.cumsum(n_slots)
    blank_branch = np.repeat(splits.nodes["blank_branch"][owners], n_slots)
    takes_blanks = (blank_branch < 0) | (ranges(np.zeros_like(ends), n_slots) == blank_branch)
    return np.asarray(rows + takes_blanks * np.repeat(rows[ends - 1], n_slots))


@dataclass(frozen=True, eq=False)
class Partition:
    """Records in *segments*, a node each: segment `i` runs from `starts[i]` to `starts[i + 1]`."""

    config: Config
    table: Features
    bins: Bins
    threads: Threads
    records: Records
    starts: Longs
    # Memory that the layer above has done with. Fresh pages cost more than filling them does.
    spare: Longs | None = field(default=None, repr=False)

    @classmethod
    def encode(
        cls,
        config: Config,
        table: Features,
        bins: Bins,
        threads: Threads,
        rows: Longs,
        weights: Floats | None,
    ) -> Self:
        """Bin some of a table's rows, as one segment. Fractional rows need weights."""
        weighted = weights is not None
        width = kernels.record_words(len(table.columns), weighted=weighted)
        words = np.empty((len(rows), width), np.int64)
        records = kernels.view_records(words, weighted=weighted)
        partition = cls(config, table, bins, threads, records, np.array([0, len(rows)]))
        pieces = partition._pieces(partition.starts[:1], partition.starts[1:])
        encode = kernels.ENCODE.sized(np.inf)

        def work(run: slice) -> None:
            values, found = np.empty(kernels.ROW_TILE), np.empty(kernels.ROW_TILE, np.uint32)
            for _, start, stop in pieces[run]:
                records.rows[start:stop] = rows[start:stop]
                if weights is not None:
                    records.weights[start:stop] = weights[start:stop]
                encode(table, bins, records, start, stop, values, found)

        threads.map_ranges(work, partition._cells(pieces))
        return partition

    def count(self, first: Longs, stop: Longs, centres: Floats) -> Floats:
        """A histogram for each run of segments: a tally per slot, about the run's centre."""
        pieces = self._pieces(self.starts[first], self.starts[stop])
        owners = pieces[:, OWNER].copy()
        # A run's first piece is counted in place, and the others are added to it.
        later = np.flatnonzero(owners[1:] == owners[:-1]) + 1
        pieces[later, OWNER] = len(first) + np.arange(len(later))
        width = self.config.n_classes or 3
        histograms = np.empty((len(first) + len(later), self.bins.first_slot[-1], width))
        count, centres = kernels.COUNT.sized(np.inf), centres[owners]
        self.threads.map_ranges(
            lambda run: count(
                self.config,
                self.table,
                self.bins,
                self.records,
                pieces[run],
                centres[run],
                histograms,
            ),
            self._cells(pieces) + histograms[0].size,
        )
        for piece in later:
            histograms[owners[piece]] += histograms[pieces[piece, OWNER]]
        return histograms[: len(first)]

    def fetch(self, segments: Longs, columns: Longs, wanted: Flags, centres: Floats) -> Fetched:
        """For each request, the segment's rows in the column's wanted bins, about its centre."""
        pieces = self._pieces(self.starts[segments], self.starts[segments + 1])
        sizes = pieces[:, STOP] - pieces[:, START]
        find, fetch = kernels.FIND.sized(np.inf), kernels.FETCH.sized(np.inf)

        def search(run: slice) -> tuple[slice, Ints]:
            found = np.empty(sizes[run].sum(), np.int32)
            find(self.records, pieces[run], columns, wanted, found)
            return run, found[: pieces[run, STOP].sum()].copy()

        runs = self.threads.map_ranges(search, 4 * sizes)
        starts = np.concatenate(([0], np.cumsum(pieces[:, STOP])))
        rows = np.empty((starts[-1], 3))

        def read(part: tuple[slice, Ints]) -> None:
            run, found = part
            fetch(
                self.table,
                self.records,
                pieces[run],
                columns,
                centres,
                found,
                rows[starts[run.start] :],
            )

        self.threads.map(read, runs)
        return Fetched(
            starts[np.searchsorted(pieces[:, OWNER], np.arange(len(segments) + 1))], rows
        )

    def route(self, segments: Longs, splits: Draft) -> Routed:
        """Send each segment's rows through its split."""
        pieces = self._pieces(self.starts[segments], self.starts[segments + 1])
        n_slots = splits.nodes["n_children"].astype(np.int64) + 1
        n_lanes = n_slots[pieces[:, OWNER]]
        slots = ranges((np.cumsum(n_slots) - n_slots)[pieces[:, OWNER]], n_lanes)
        lanes = Lanes(
            np.cumsum(n_lanes) - n_lanes,
            np.empty(self.starts[-1], np.int32),
            empty_tallies(self.config, len(slots)),
            np.zeros(len(slots), np.int64),
        )
        route = kernels.ROUTE.sized(np.inf)

        def work(run: slice) -> None:
            branch_of = np.empty(np.diff(self.bins.first_slot).max(), np.int32)
            own = lanes._replace(first=lanes.first[run])
            route(
                self.config,
                self.table,
                self.bins,
                self.records,
                pieces[run],
                splits,
                own,
                branch_of,
            )

        self.threads.map_ranges(work, 4 * (pieces[:, STOP] - pieces[:, START]))
        tallies = merge_tallies(self.config, lanes.tallies, slots, int(n_slots.sum()))
        rows = np.bincount(slots, lanes.rows, len(tallies)).astype(np.int64)
        return Routed(tallies, rows, splits, pieces, lanes, slots)

    def move(self, routed: Routed, segment_of_slot: Longs, shares: Floats) -> Self:
        """The next layer's partition, in place of this one. A slot without a segment has -1."""
        pieces, lanes = routed.pieces, routed.lanes
        sizes = with_blanks(routed.splits, pieces[:, OWNER], lanes.rows)
        segments = segment_of_slot[routed.slots]
        kept = np.flatnonzero(segments >= 0)
        kept = kept[np.argsort(segments[kept], kind="stable")]
        cursors = np.full(len(segments), -1)
        cursors[kept] = np.cumsum(sizes[kept]) - sizes[kept]
        totals = np.bincount(segments[kept], sizes[kept], segment_of_slot.max() + 1)
        starts = np.concatenate(([0], np.cumsum(totals))).astype(np.int64)
        words = self.spare
        if words is None or len(words) < starts[-1]:
            words = np.empty((starts[-1], self.records.words.shape[1]), np.int64)
        moved = kernels.view_records(words, weighted=self.records.weighted)
        move, shares, nodes = kernels.MOVE.sized(np.inf), shares[routed.slots], routed.splits.nodes

        def work(run: slice) -> None:
            own = lanes._replace(first=lanes.first[run])
            move(self.records, pieces[run], nodes, own, cursors, shares, moved)

        self.threads.map_ranges(work, words.shape[1] * (pieces[:, STOP] - pieces[:, START]))
        return replace(self, records=moved, starts=starts, spare=self.records.words)

    def batch(self, segments: Longs) -> Batch:
        """The rows and weights of some segments, for growth from sorted rows."""
        sizes = self.starts[segments + 1] - self.starts[segments]
        places = ranges(self.starts[segments], sizes)
        weights = self.records.weights[places] if self.records.weighted else np.ones(len(places))
        starts = np.concatenate(([0], np.cumsum(sizes)))
        return Batch(starts, self.records.rows[places].astype(np.int64), weights)

    def _pieces(self, starts: Longs, stops: Longs) -> Longs:
        """Cut runs of records into pieces. Even an empty run has one."""
        n_columns = len(self.table.columns)
        # A piece should cost more to count than its histogram does to add.
        histogram_rows = (
            8 * int(self.bins.first_slot[-1]) * max(1, self.config.n_classes) // n_columns
        )
        length = max(_LEAST_PIECE_ROWS, min(_PIECE_CELLS // n_columns, 2**16), histogram_rows)
        counts = np.maximum(1, -((starts - stops) // length))
        owners = np.repeat(np.arange(len(starts)), counts)
        first = starts[owners] + length * ranges(np.zeros_like(counts), counts)
        return np.stack((owners, first, np.minimum(first + length, stops[owners])), axis=1)

    def _cells(self, pieces: Longs) -> Longs:
        return (pieces[:, STOP] - pieces[:, START]) * len(self.table.columns)
