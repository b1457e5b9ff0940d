"""Finds the exact split of every node in one layer, from histograms and a few fetched rows."""

from collections.abc import Callable, Iterator

import numpy as np

from gaintree.arrays import Flags, Floats, Longs, ranges
from gaintree.learn.config import BY_RATIO, NO_LIMIT, Config
from gaintree.learn.draft import Draft
from gaintree.learn.features import Features
from gaintree.learn.growth.histogram import search_kernels as kernels
from gaintree.learn.growth.histogram.bins import MOST_BINS, SEARCHED, Bins
from gaintree.learn.growth.histogram.partition import Fetched
from gaintree.learn.growth.histogram.search_kernels import (
    COLUMN_INDEX,
    NODE_INDEX,
    Layer,
    Listing,
)
from gaintree.learn.splitter.candidates import CANDIDATE
from gaintree.learn.splitter.sums import new_scratch
from gaintree.learn.tallies import ORIGIN, weights_of
from gaintree.threads import Threads
from gaintree.tree.nodes import GROUPS, VALUES

# Scores requests, a node and a column each, again with what lies inside their wanted bins.
Refiner = Callable[[Config, Longs], None]

# What a fetched row and a bin cost to search, in counted cells.
_ROW_COST, _BIN_COST = 30, 8


class HistogramSearch:
    """The search of one layer. `nodes` receives the splits."""

    def __init__(
        self,
        config: Config,
        features: Features,
        bins: Bins,
        threads: Threads,
        nodes: Draft,
        centres: Floats,
        histograms: Floats,
    ) -> None:
        self.config, self.features, self.bins, self.threads = config, features, bins, threads
        self.nodes = nodes
        tallies = nodes.tallies.copy()
        if config.n_classes == 0:
            tallies[:, ORIGIN] -= centres
        by_column, by_slot = (len(centres), len(features.columns)), histograms.shape[:2]
        self.layer = Layer(
            nodes.nodes,
            tallies,
            histograms,
            np.zeros(by_column, CANDIDATE),
            np.full(len(centres), -np.inf),
            np.zeros(by_slot, np.bool_),
            np.zeros(by_column),
            np.full(by_slot, -1, np.int32),
        )
        self._scratch = new_scratch(config, features, 0)
        self._slots = np.diff(bins.first_slot)

    def run(self, refine: Refiner) -> Draft:
        """The nodes with their splits; those that found none are still leaves."""
        winners = self._search(self.config, np.arange(len(self.layer.nodes)), refine)
        if self.config.max_features < len(self.features.columns) and (winners < 0).any():
            # A node whose drawn columns cannot split it may use them all.
            again = np.flatnonzero(winners < 0)
            self.layer.wanted[again], self.layer.wanted_weight[again] = False, 0.0
            winners = self._search(self.config._replace(max_features=NO_LIMIT), again, refine)
        kernels.set_splits(self.config, self.features, self.layer, self._scratch, winners)
        return self._with_levels()

    def _search(self, config: Config, nodes: Longs, refine: Refiner) -> Longs:
        layer, n_columns = self.layer, len(self.features.columns)
        pairs = (np.repeat(nodes, n_columns), np.tile(np.arange(n_columns), len(nodes)))
        requests = np.stack(pairs, axis=1)
        self.score(
            config, requests, Fetched(np.zeros(len(requests) + 1, np.int64), np.empty((0, 3)))
        )
        requests = requests[self.bins.coding[requests[:, COLUMN_INDEX]] == SEARCHED]
        if len(requests) == 0:
            return self._choose(config)
        self.raise_floors(config)
        self._mark(config, requests)
        refine(config, requests[layer.wanted_weight[tuple(requests.T)] > 0])
        return self._choose(config)

    def rounds(
        self, requests: Longs, n_rows: Longs, most_rows: float
    ) -> Iterator[tuple[Longs, Flags]]:
        """Runs of requests that want about `most_rows`, with their wanted bins."""
        layer = self.layer
        rows_per_weight = n_rows / weights_of(self.config, layer.tallies)
        rows = layer.wanted_weight[tuple(requests.T)] * rows_per_weight[requests[:, NODE_INDEX]]
        for some in np.split(requests, np.flatnonzero(np.diff(np.cumsum(rows) // most_rows)) + 1):
            if len(some):
                slots = self.bins.first_slot[some[:, COLUMN_INDEX], None] + np.arange(MOST_BINS + 1)
                slots = np.minimum(slots, layer.wanted.shape[1] - 1)
                yield some, layer.wanted[some[:, NODE_INDEX, None], slots]

    def raise_floors(self, config: Config) -> None:
        """Let each node's best candidate so far rule out weaker cuts, where columns compete."""
        if config.ranking != BY_RATIO:
            self._choose(config)

    def score(self, config: Config, requests: Longs, fetched: Fetched) -> None:
        """Find each request's candidate from its bins, and from the rows of its wanted bins."""
        n_fetched = np.diff(fetched.starts)
        n_binned = self._slots[requests[:, COLUMN_INDEX]] * max(1, config.n_classes)

        def work(run: slice) -> None:
            most = int((n_fetched[run] + n_binned[run]).max()) + 1
            listing = Listing(np.empty(most, np.int64), np.empty(most))
            own = Fetched(fetched.starts[run.start :], fetched.rows)
            scratch = new_scratch(config, self.features, most)
            kernels.score(
                config, self.features, self.bins, self.layer, requests[run], own, scratch, listing
            )

        self.threads.map_ranges(work, _ROW_COST * n_fetched + _BIN_COST * n_binned)

    def _mark(self, config: Config, requests: Longs) -> None:
        width = self.layer.histograms.shape[2]

        def work(run: slice) -> None:
            scratch, room = new_scratch(config, self.features, 0), np.empty((3, width))
            kernels.mark(config, self.features, self.bins, self.layer, requests[run], scratch, room)

        self.threads.map_ranges(work, _BIN_COST * width * self._slots[requests[:, COLUMN_INDEX]])

    def _choose(self, config: Config) -> Longs:
        winners = np.empty(len(self.layer.nodes), np.int64)
        kernels.choose(config, self.features, self.layer, self._scratch, winners)
        return winners

    def _with_levels(self) -> Draft:
        nodes, first_slot = self.layer.nodes, self.bins.first_slot
        n_slots = self._slots[nodes["column"]] * np.isin(nodes["split"], (GROUPS, VALUES))
        owners, codes = np.repeat(np.arange(len(nodes)), n_slots), ranges(0 * n_slots, n_slots)
        branches = self.layer.level_branch[owners, first_slot[nodes["column"]][owners] + codes]
        present = branches >= 0
        starts = np.searchsorted(owners[present], np.arange(len(nodes) + 1))
        nodes["level_start"], nodes["level_stop"] = starts[:-1], starts[1:]
        levels = np.stack((codes[present], branches[present]), axis=1, dtype=np.int32)
        return Draft(nodes, self.nodes.tallies, levels)
