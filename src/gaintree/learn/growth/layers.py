"""Finds the exact split of every node in one level, from histograms and a few fetched rows."""

from collections.abc import Callable, Iterator

import numpy as np

from gaintree.arrays import Flags, Floats, Longs
from gaintree.learn.grown import Grown, no_levels
from gaintree.learn.growth import binned_search as kernels
from gaintree.learn.growth.binned_search import COLUMN_INDEX, NODE_INDEX, Layer, Listing
from gaintree.learn.growth.bins import MOST_BINS, SEARCHED, Bins
from gaintree.learn.growth.shard import Fetched
from gaintree.learn.plan import BY_RATIO, NO_LIMIT, Plan, Table
from gaintree.learn.search.candidates import CANDIDATE
from gaintree.learn.search.node import new_bench
from gaintree.learn.tallies import ORIGIN, weights_of
from gaintree.threads import Threads
from gaintree.tree.nodes import GROUPS, VALUES

# Scores requests, a node and a column each, again with what lies inside their wanted bins.
Refiner = Callable[[Plan, Longs], None]

# What a fetched row and a bin cost to search, in counted cells.
_ROW_COST, _BIN_COST = 30, 8


class LayerSearch:
    """The search of one level. `nodes` receives the splits."""

    def __init__(
        self,
        plan: Plan,
        table: Table,
        bins: Bins,
        threads: Threads,
        nodes: Grown,
        centres: Floats,
        histograms: Floats,
    ) -> None:
        self.plan, self.table, self.bins, self.threads = plan, table, bins, threads
        self.nodes = nodes
        tallies = nodes.tallies.copy()
        if plan.n_classes == 0:
            tallies[:, ORIGIN] -= centres
        by_column, by_slot = (len(centres), len(table.columns)), histograms.shape[:2]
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
        self._bench = new_bench(plan, table, 0)
        self._slots = np.diff(bins.first_slot)

    def run(self, refine: Refiner) -> Grown:
        """The nodes with their splits; those that found none are still leaves."""
        winners = self._search(self.plan, np.arange(len(self.layer.nodes)), refine)
        if self.plan.n_drawn < len(self.table.columns) and (winners < 0).any():
            # A node whose drawn columns cannot split it may use them all.
            again = np.flatnonzero(winners < 0)
            self.layer.wanted[again], self.layer.wanted_weight[again] = False, 0.0
            winners = self._search(self.plan._replace(n_drawn=NO_LIMIT), again, refine)
        kernels.ADOPT.sized(np.inf)(self.plan, self.table, self.layer, self._bench, winners)
        return self._with_levels()

    def _search(self, plan: Plan, nodes: Longs, refine: Refiner) -> Longs:
        layer, n_columns = self.layer, len(self.table.columns)
        pairs = (np.repeat(nodes, n_columns), np.tile(np.arange(n_columns), len(nodes)))
        requests = np.stack(pairs, axis=1)
        self.score(plan, requests, Fetched(np.zeros(len(requests) + 1, np.int64), np.empty((0, 3))))
        requests = requests[self.bins.coding[requests[:, COLUMN_INDEX]] == SEARCHED]
        if len(requests) == 0:
            return self._choose(plan)
        self.raise_floors(plan)
        self._mark(plan, requests)
        refine(plan, requests[layer.wanted_weight[tuple(requests.T)] > 0])
        return self._choose(plan)

    def rounds(
        self, requests: Longs, n_rows: Longs, most_rows: float
    ) -> Iterator[tuple[Longs, Flags]]:
        """Runs of requests that want about `most_rows`, with their wanted bins."""
        layer = self.layer
        rows_per_weight = n_rows / weights_of(self.plan, layer.tallies)
        rows = layer.wanted_weight[tuple(requests.T)] * rows_per_weight[requests[:, NODE_INDEX]]
        for some in np.split(requests, np.flatnonzero(np.diff(np.cumsum(rows) // most_rows)) + 1):
            if len(some):
                slots = self.bins.first_slot[some[:, COLUMN_INDEX], None] + np.arange(MOST_BINS + 1)
                slots = np.minimum(slots, layer.wanted.shape[1] - 1)
                yield some, layer.wanted[some[:, NODE_INDEX, None], slots]

    def raise_floors(self, plan: Plan) -> None:
        """Let each node's best candidate so far rule out weaker cuts, where columns compete."""
        if plan.choice != BY_RATIO:
            self._choose(plan)

    def score(self, plan: Plan, requests: Longs, fetched: Fetched) -> None:
        """Find each request's candidate from its bins, and from the rows of its wanted bins."""
        n_fetched = np.diff(fetched.starts)
        n_binned = self._slots[requests[:, COLUMN_INDEX]] * max(1, plan.n_classes)
        score = kernels.SCORE.sized(np.inf)

        def work(run: slice) -> None:
            most = int((n_fetched[run] + n_binned[run]).max()) + 1
            listing = Listing(np.empty(most, np.int64), np.empty(most))
            own = Fetched(fetched.starts[run.start :], fetched.rows)
            bench = new_bench(plan, self.table, most)
            score(plan, self.table, self.bins, self.layer, requests[run], own, bench, listing)

        self.threads.spread(work, _ROW_COST * n_fetched + _BIN_COST * n_binned)

    def _mark(self, plan: Plan, requests: Longs) -> None:
        mark, width = kernels.MARK.sized(np.inf), self.layer.histograms.shape[2]

        def work(run: slice) -> None:
            bench, room = new_bench(plan, self.table, 0), np.empty((3, width))
            mark(plan, self.table, self.bins, self.layer, requests[run], bench, room)

        self.threads.spread(work, _BIN_COST * width * self._slots[requests[:, COLUMN_INDEX]])

    def _choose(self, plan: Plan) -> Longs:
        winners = np.empty(len(self.layer.nodes), np.int64)
        kernels.CHOOSE.sized(np.inf)(plan, self.table, self.layer, self._bench, winners)
        return winners

    def _with_levels(self) -> Grown:
        nodes, listed, count = self.layer.nodes, [no_levels()], 0
        for index in np.flatnonzero((nodes["split"] == GROUPS) | (nodes["split"] == VALUES)):
            column = nodes["column"][index]
            branches = self.layer.level_branch[index, slice(*self.bins.first_slot[column:][:2])]
            codes = np.flatnonzero(branches >= 0)
            listed.append(np.stack((codes, branches[codes]), axis=1, dtype=np.int32))
            nodes["level_start"][index], nodes["level_stop"][index] = count, count + len(codes)
            count += len(codes)
        return Grown(nodes, self.nodes.tallies, np.concatenate(listed))
