"""Grows the top of a tree, a layer at a time, until its open nodes are small enough to sort."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from gaintree.arrays import Flags, Floats, Longs
from gaintree.learn.config import NO_LIMIT, Config
from gaintree.learn.draft import NODE, Draft, no_levels
from gaintree.learn.features import Features
from gaintree.learn.growth.histogram.bins import Bins
from gaintree.learn.growth.histogram.partition import with_blanks
from gaintree.learn.growth.histogram.search import HistogramSearch
from gaintree.learn.growth.histogram.search_kernels import make_branches
from gaintree.learn.tallies import means_of, squared_errors_of
from gaintree.threads import Threads
from gaintree.tree.nodes import LEAF

# A regression histogram is derived from its parent's only while the node keeps this part of the
# squared error that was last counted afresh. Below that, rounding would show.
_LEAST_ERROR_KEPT = 1e-3


class Frontier(NamedTuple):
    """The large open nodes of one layer.

    Attributes:
        at: Their places in the tree.
        segments: Their segments in the partition.
        centres: For regression, the target that their histograms' sums are taken about.
        counted_error: For regression, the squared error of the last ancestor counted afresh.
        priority: The least gain on the path to them.
    """

    at: Longs
    segments: Longs
    n_rows: Longs
    centres: Floats
    counted_error: Floats
    priority: Floats
    histograms: Floats


class Branches(Protocol):
    """What growth reads of a `Routed`."""

    @property
    def tallies(self) -> Floats:
        """Each branch's tally."""

    @property
    def n_rows(self) -> Longs:
        """The number of rows in each branch."""


R = TypeVar("R", bound=Branches)
B_co = TypeVar("B_co", covariant=True)


class LayerRows(Protocol[R, B_co]):
    """The rows of one layer: a `Partition`, or many whose answers are added up."""

    @property
    def features(self) -> Features:
        """The columns. Their cells may be elsewhere."""

    @property
    def bins(self) -> Bins:
        """The columns' bins."""

    @property
    def threads(self) -> Threads:
        """The threads of this process."""

    def build_histograms(self, first: Longs, stop: Longs, centres: Floats) -> Floats:
        """A histogram for each run of segments."""

    def refine(
        self, search: HistogramSearch, frontier: Frontier, config: Config, requests: Longs
    ) -> None:
        """Score the requests with what lies inside their wanted bins."""

    def route(self, segments: Longs, splits: Draft) -> R:
        """Send each segment's rows through its split."""

    def move(self, routed: R, segment_of_branch: Longs, shares: Floats) -> Self:
        """The next layer's rows."""

    def batch(self, segments: Longs) -> B_co:
        """The rows of some segments, to be finished later."""


@dataclass
class HistogramBuilder(Generic[R, B_co]):
    """Grows `tree`, at first one node at any depth, and sets small open nodes aside in `batches`.

    Attributes:
        least_rows: Given a depth, the rows that make a node large.
        integer_weights: Whether sums of weights are exact, so that histograms can be subtracted.
    """

    config: Config
    partition: LayerRows[R, B_co]
    tree: Draft
    least_rows: Callable[[int], float]
    integer_weights: bool

    def __post_init__(self) -> None:
        self.batches: list[tuple[Longs, B_co]] = []
        self._priorities = np.empty(0)

    def run(self, n_rows: int, on_layer: Callable[[int], object]) -> None:
        """Grow every layer that has a large node."""
        root, centres = np.zeros(1, np.int64), self._centres(self.tree.tallies)
        histograms = self.partition.build_histograms(root, root + 1, centres)
        errors, priority = self._errors(self.tree.tallies), np.full(1, np.inf)
        frontier: Frontier | None = Frontier(
            root, root, np.array([n_rows]), centres, errors, priority, histograms
        )
        depth = int(self.tree.nodes["depth"][0])
        while frontier is not None:
            depth += 1
            frontier = self._grow_layer(frontier, depth)
            on_layer(depth)

    def _grow_layer(self, frontier: Frontier, depth: int) -> Frontier | None:
        """Split the frontier's nodes, whose children lie at `depth`."""
        partition = self.partition
        nodes = self.tree.take(frontier.at)
        search = HistogramSearch(
            self.config,
            partition.features,
            partition.bins,
            partition.threads,
            nodes,
            frontier.centres,
            frontier.histograms,
        )
        searched = search.run(partial(partition.refine, search, frontier))
        split = np.flatnonzero(searched.nodes["split"] != LEAF)
        if len(split) == 0:
            return None
        splits = searched.take(split)
        routed = partition.route(frontier.segments[split], splits)
        n_rows = with_blanks(splits, np.arange(len(split)), routed.n_rows)
        branches = Draft(np.zeros(len(n_rows), NODE), routed.tallies, no_levels())
        is_open = np.zeros(len(n_rows), np.bool_)
        make_branches(self.config, partition.features, splits.nodes, branches, is_open)
        at = self._attach(frontier.at[split], splits, branches)
        parents = np.repeat(split, splits.nodes["n_children"] + 1)
        priority = np.minimum(frontier.priority, searched.nodes["gain"])
        is_open &= priority[parents] >= self._tighten(priority[split])
        if self.config.blends_blanks and splits.nodes["saw_blank"].any():
            self.integer_weights = False

        is_large = is_open & (n_rows >= self.least_rows(depth))
        subtracted = self._by_subtraction(
            frontier, parents, branches.tallies, n_rows * (at >= 0), is_large
        )
        subtracts = np.isin(parents, parents[subtracted])
        # A subtraction needs all the siblings; the small ones lie together, first.
        kept = np.flatnonzero(is_open | (subtracts & (at >= 0)))
        if len(kept) == 0:
            return None
        kept = kept[np.lexsort((is_large[kept], parents[kept]))]
        segments = np.full(len(n_rows), -1)
        segments[kept] = np.arange(len(kept))
        self.partition = partition.move(routed, segments, branches.nodes["share"].copy())
        if len(small := np.flatnonzero(is_open & ~is_large)):
            self.batches.append((at[small], self.partition.batch(segments[small])))
        if len(large := np.flatnonzero(is_large)) == 0:
            return None

        keeps_centre, above = subtracts[large], parents[large]
        centres = np.where(
            keeps_centre, frontier.centres[above], self._centres(branches.tallies[large])
        )
        errors = np.where(
            keeps_centre, frontier.counted_error[above], self._errors(branches.tallies[large])
        )
        first, stop = segments[large], segments[large] + 1
        derived = np.searchsorted(large, subtracted)
        first[derived] = np.searchsorted(parents[kept], parents[subtracted])
        stop[derived] = segments[large[np.searchsorted(above, parents[subtracted])]]
        histograms = self.partition.build_histograms(first, stop, centres)
        self._subtract(frontier.histograms, histograms, above, derived)
        return Frontier(
            at[large], segments[large], n_rows[large], centres, errors, priority[above], histograms
        )

    def _attach(self, at: Longs, splits: Draft, branches: Draft) -> Longs:
        """Add a layer to the tree. Return each branch's place in it; -1 for those of the blanks."""
        n_children, tree = splits.nodes["n_children"], self.tree
        is_child = np.ones(len(branches.nodes), np.bool_)
        is_child[np.cumsum(n_children + 1) - 1] = False
        parents = splits.nodes.copy()
        parents["first_child"] = len(tree.nodes) + np.cumsum(n_children) - n_children
        parents["level_start"] += len(tree.levels)
        parents["level_stop"] += len(tree.levels)
        tree.nodes[at] = parents
        self.tree = Draft(
            np.concatenate((tree.nodes, branches.nodes[is_child])),
            np.concatenate((tree.tallies, branches.tallies[is_child])),
            np.concatenate((tree.levels, splits.levels)),
        )
        return np.where(is_child, len(tree.nodes) + np.cumsum(is_child) - 1, -1)

    def _tighten(self, priorities: Floats) -> float:
        """The least gain that a split needs, on all its path, to be among the `max_splits` kept."""
        if (most := self.config.max_splits) == NO_LIMIT:
            return -np.inf
        self._priorities = np.sort(np.append(self._priorities, priorities))[-most:]
        if len(self._priorities) < most:
            return -np.inf
        least = float(self._priorities[0]) * (1 - 1e-6)
        self.config = self.config._replace(min_gain=max(self.config.min_gain, least))
        return least

    def _by_subtraction(
        self, frontier: Frontier, parents: Longs, tallies: Floats, n_rows: Longs, is_large: Flags
    ) -> Longs:
        """The children whose histogram is cheaper to get as their parent's less their siblings'."""
        large = np.flatnonzero(is_large & self.integer_weights)
        imprecise = self._errors(tallies[large]) < (
            _LEAST_ERROR_KEPT * frontier.counted_error[parents[large]]
        )
        large = large[~np.isin(parents[large], parents[large[imprecise]])]
        large = large[np.lexsort((-n_rows[large], parents[large]))]
        largest = large[np.unique(parents[large], return_index=True)[1]]
        small_rows = np.bincount(parents, n_rows * ~is_large)
        return largest[n_rows[largest] > small_rows[parents[largest]]]

    def _subtract(
        self, above: Floats, histograms: Floats, parents: Longs, subtracted: Longs
    ) -> None:
        """Turn each such child's histogram, so far that of its small siblings, into its own."""
        first = np.searchsorted(parents, parents[subtracted])
        stop = np.searchsorted(parents, parents[subtracted], side="right")
        for child, *siblings in zip(
            subtracted.tolist(), first.tolist(), stop.tolist(), strict=True
        ):
            own = histograms[child]
            np.subtract(above[parents[child]], own, out=own)
            for sibling in range(*siblings):
                if sibling != child:
                    own -= histograms[sibling]

    def _centres(self, tallies: Floats) -> Floats:
        is_counted = self.config.n_classes or self.config.is_rate
        return np.zeros(len(tallies)) if is_counted else means_of(tallies)

    def _errors(self, tallies: Floats) -> Floats:
        return np.zeros(len(tallies)) if self.config.n_classes else squared_errors_of(tallies)
