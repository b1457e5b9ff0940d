"""Some binned rows, sorted into the nodes of one layer: all that growth by levels asks of them.

Every answer is a sum or a list over rows, so the answers of several partitions add up to the answer
for all their rows.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from gaintree.arrays import Flags, Floats, Floats2D, Longs, ranges
from gaintree.learn.config import Config
from gaintree.learn.draft import Draft
from gaintree.learn.features import Features
from gaintree.learn.growth.histogram import partition_kernels as kernels
from gaintree.learn.growth.histogram.bins import Bins
from gaintree.learn.growth.histogram.partition_kernels import OWNER, START, STOP, Lanes, Records
from gaintree.learn.growth.presorted.kernel import NodeRows
from gaintree.learn.tallies import empty_tallies, merge_tallies
from gaintree.threads import Threads

# Blocks have a fixed size, so sums are rounded alike on any number of threads.
_BLOCK_CELLS = 1_300_000
_LEAST_BLOCK_ROWS = 8192
# Rows that a kernel takes at a time. Binning a few keeps every column's reading ahead of need, but
# pays only while all the columns' edges stay in the cache: for records of up to so many words.
_TILE, _SHORT_TILE, _SHORT_RECORD = 4096, 64, 10


class Fetched(NamedTuple):
    """The value, target and weight of some rows for each request, one request after another."""

    starts: Longs
    rows: Floats2D


class Routed(NamedTuple):
    """Rows sent through one layer's splits. Each has one more branch, last, for its blanks.

    Attributes:
        tallies: Each branch's tally.
        n_rows: The number of rows in each branch.
        branches: Each lane's branch.
    """

    tallies: Floats
    n_rows: Longs
    splits: Draft
    blocks: Longs
    lanes: Lanes
    branches: Longs


def with_blanks(splits: Draft, owners: Longs, rows: Longs) -> Longs:
    """The rows that enter each branch, given those of a run of branches or lanes for each owner."""
    n_branches = splits.nodes["n_children"][owners] + 1
    ends = np.cumsum(n_branches)
    blank_branch = np.repeat(splits.nodes["blank_branch"][owners], n_branches)
    takes_blanks = (blank_branch < 0) | (ranges(np.zeros_like(ends), n_branches) == blank_branch)
    return np.asarray(rows + takes_blanks * np.repeat(rows[ends - 1], n_branches))


@dataclass(frozen=True, eq=False)
class Partition:
    """Records in *segments*, a node each: segment `i` runs from `starts[i]` to `starts[i + 1]`."""

    config: Config
    features: Features
    bins: Bins
    threads: Threads
    records: Records
    starts: Longs
    # Memory that the layer above has done with. Fresh pages cost more than filling them does.
    spare: Longs | None = field(default=None, repr=False)

    @classmethod
    def bin_rows(
        cls,
        config: Config,
        features: Features,
        bins: Bins,
        threads: Threads,
        rows: Longs,
        weights: Floats | None,
    ) -> Self:
        """Bin some of a table's rows, as one segment. Fractional rows need weights."""
        weighted = weights is not None
        width = kernels.record_words(len(features.columns), weighted=weighted)
        words = np.empty((len(rows), width), np.int64)
        records = kernels.view_records(words, weighted=weighted)
        partition = cls(config, features, bins, threads, records, np.array([0, len(rows)]))
        blocks = partition._blocks(partition.starts[:1], partition.starts[1:])

        def work(run: slice) -> None:
            tile = kernels.new_tile(_SHORT_TILE if width <= _SHORT_RECORD else _TILE)
            for _, start, stop in blocks[run]:
                records.rows[start:stop] = rows[start:stop]
                if weights is not None:
                    records.weights[start:stop] = weights[start:stop]
                kernels.encode(features, bins, records, start, stop, tile)

        threads.map_ranges(work, partition._cells(blocks))
        return partition

    def build_histograms(self, first: Longs, stop: Longs, centres: Floats) -> Floats:
        """A histogram for each run of segments: a tally per slot, about the run's centre."""
        blocks = self._blocks(self.starts[first], self.starts[stop])
        owners = blocks[:, OWNER].copy()
        # A run's first block is counted in place, and the others are added to it.
        later = np.flatnonzero(owners[1:] == owners[:-1]) + 1
        blocks[later, OWNER] = len(first) + np.arange(len(later))
        width = self.config.n_classes or 3
        histograms = np.empty((len(first) + len(later), self.bins.first_slot[-1], width))
        centres = centres[owners]
        self.threads.map_ranges(
            lambda run: kernels.count(
                self.config,
                self.features,
                self.bins,
                self.records,
                blocks[run],
                centres[run],
                histograms,
            ),
            self._cells(blocks) + histograms[0].size,
        )
        for block in later:
            histograms[owners[block]] += histograms[blocks[block, OWNER]]
        return histograms[: len(first)]

    def fetch(self, segments: Longs, columns: Longs, wanted: Flags, centres: Floats) -> Fetched:
        """For each request, the segment's rows in the column's wanted bins, about its centre."""
        blocks = self._blocks(self.starts[segments], self.starts[segments + 1])
        sizes = blocks[:, STOP] - blocks[:, START]

        def work(run: slice) -> Floats:
            rows, tile = np.empty((sizes[run].sum(), 3)), kernels.new_tile(_TILE)
            kernels.fetch(
                self.features, self.records, blocks[run], columns, wanted, centres, tile, rows
            )
            found = rows[: blocks[run, STOP].sum()]
            # A view would keep all the room alive.
            return found.copy() if 4 * len(found) < len(rows) else found

        parts = self.threads.map_ranges(work, 4 * sizes)
        rows = parts[0] if len(parts) == 1 else np.concatenate(parts)
        starts = np.concatenate(([0], np.cumsum(blocks[:, STOP])))
        return Fetched(
            starts[np.searchsorted(blocks[:, OWNER], np.arange(len(segments) + 1))], rows
        )

    def route(self, segments: Longs, splits: Draft) -> Routed:
        """Send each segment's rows through its split."""
        blocks = self._blocks(self.starts[segments], self.starts[segments + 1])
        n_branches = splits.nodes["n_children"].astype(np.int64) + 1
        n_lanes = n_branches[blocks[:, OWNER]]
        branches = ranges((np.cumsum(n_branches) - n_branches)[blocks[:, OWNER]], n_lanes)
        lanes = Lanes(
            np.cumsum(n_lanes) - n_lanes,
            np.empty(self.starts[-1], np.int32),
            empty_tallies(self.config, len(branches)),
            np.zeros(len(branches), np.int64),
        )

        def work(run: slice) -> None:
            branch_of = np.empty(np.diff(self.bins.first_slot).max(), np.int32)
            own = lanes._replace(first=lanes.first[run])
            kernels.route(
                self.config,
                self.features,
                self.bins,
                self.records,
                blocks[run],
                splits,
                own,
                branch_of,
                kernels.new_tile(_TILE),
            )

        self.threads.map_ranges(work, 4 * (blocks[:, STOP] - blocks[:, START]))
        tallies = merge_tallies(self.config, lanes.tallies, branches, int(n_branches.sum()))
        rows = np.bincount(branches, lanes.rows, len(tallies)).astype(np.int64)
        return Routed(tallies, rows, splits, blocks, lanes, branches)

    def move(self, routed: Routed, segment_of_branch: Longs, shares: Floats) -> Self:
        """The next layer's partition, in place of this one. A branch without a segment has -1."""
        blocks, lanes = routed.blocks, routed.lanes
        sizes = with_blanks(routed.splits, blocks[:, OWNER], lanes.rows)
        segments = segment_of_branch[routed.branches]
        kept = np.flatnonzero(segments >= 0)
        kept = kept[np.argsort(segments[kept], kind="stable")]
        cursors = np.full(len(segments), -1)
        cursors[kept] = np.cumsum(sizes[kept]) - sizes[kept]
        totals = np.bincount(segments[kept], sizes[kept], segment_of_branch.max() + 1)
        starts = np.concatenate(([0], np.cumsum(totals))).astype(np.int64)
        words = self.spare
        if words is None or len(words) < starts[-1]:
            words = np.empty((starts[-1], self.records.words.shape[1]), np.int64)
        moved = kernels.view_records(words, weighted=self.records.weighted)
        shares, nodes = shares[routed.branches], routed.splits.nodes

        def work(run: slice) -> None:
            own = lanes._replace(first=lanes.first[run])
            kernels.move(self.records, blocks[run], nodes, own, cursors, shares, moved)

        self.threads.map_ranges(work, words.shape[1] * (blocks[:, STOP] - blocks[:, START]))
        return replace(self, records=moved, starts=starts, spare=self.records.words)

    def batch(self, segments: Longs) -> NodeRows:
        """The rows and weights of some segments, for growth from sorted rows."""
        sizes = self.starts[segments + 1] - self.starts[segments]
        places = ranges(self.starts[segments], sizes)
        weights = self.records.weights[places] if self.records.weighted else np.ones(len(places))
        starts = np.concatenate(([0], np.cumsum(sizes)))
        return NodeRows(starts, self.records.rows[places].astype(np.int64), weights)

    def _blocks(self, starts: Longs, stops: Longs) -> Longs:
        """Cut runs of records into blocks. Even an empty run has one."""
        n_columns = len(self.features.columns)
        # A block should cost more to count than its histogram does to add.
        histogram_rows = (
            8 * int(self.bins.first_slot[-1]) * max(1, self.config.n_classes) // n_columns
        )
        length = max(_LEAST_BLOCK_ROWS, min(_BLOCK_CELLS // n_columns, 2**16), histogram_rows)
        counts = np.maximum(1, -((starts - stops) // length))
        owners = np.repeat(np.arange(len(starts)), counts)
        first = starts[owners] + length * ranges(np.zeros_like(counts), counts)
        return np.stack((owners, first, np.minimum(first + length, stops[owners])), axis=1)

    def _cells(self, blocks: Longs) -> Longs:
        return (blocks[:, STOP] - blocks[:, START]) * len(self.features.columns)
