"""Runs the subtree kernel: gives it room, shares its work among threads, and gathers the parts."""

from collections.abc import Callable, Sequence

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.learn.config import Config
from gaintree.learn.draft import Draft, Subtrees, join, no_levels
from gaintree.learn.features import Features
from gaintree.learn.growth.presorted.kernel import (
    DONE,
    LEVELS,
    NEEDS_CAPACITY,
    NEEDS_LEVELS,
    NEEDS_NODES,
    NODES,
    ROOTS,
    WAITING,
    NodeRows,
    State,
    grow_subtrees,
)
from gaintree.learn.growth.presorted.lists import Presorted, new_presorted
from gaintree.learn.splitter.candidates import CANDIDATE
from gaintree.learn.splitter.sums import Scratch, most_levels, new_scratch
from gaintree.threads import Threads

# Cells searched between returns to Python: about a hundredth of a second.
_BUDGET = 4_000_000
# A subtree of fewer cells is not worth handing to another thread.
_SHAREABLE = 20_000


class DepthFirstBuilder:
    """The subtrees below nodes `at` of an earlier part of the tree, grown a little at a time."""

    def __init__(
        self,
        config: Config,
        features: Features,
        part: int,
        at: Longs,
        roots: Draft,
        batch: NodeRows,
    ) -> None:
        self.config, self.features, self.part, self.at, self.batch = (
            config,
            features,
            part,
            at,
            batch,
        )
        n_rows = int((batch.starts[1:] - batch.starts[:-1]).max())
        self._sizes = len(features.columns), n_rows, max(2, min(n_rows, most_levels(features)))
        self.state = State(
            np.array([0, 0, len(at), 0, 0]),
            np.zeros(len(features.columns), CANDIDATE),
            np.empty(self._sizes[-1] + 1, np.int64),
        )
        self._draft = roots._replace(levels=no_levels())
        self._workspace: tuple[Presorted, Scratch] | None = None
        self.done = False

    def advance(self, budget: int = _BUDGET) -> None:
        """Grow until about `budget` cells have been searched."""
        n_columns, n_rows, n_branches = self._sizes
        if self._workspace is None:
            room = n_rows * (2 if self.config.blends_blanks else 1)
            presorted = new_presorted(n_columns, n_rows, room, n_branches)
            self._workspace = presorted, new_scratch(self.config, self.features, n_rows)
            # A stump's draft may be kept with those of many other columns.
            spare = 0 if self.config.max_depth == 1 else min(2 * len(self.batch.rows), 4096)
            n_children = n_branches if self.config.branch_per_level else 2
            self._draft = self._draft.with_capacity(spare + n_children + 1, 4 * spare + n_branches)
        status = grow_subtrees(
            self.config,
            self.features,
            self.batch,
            self._draft,
            *self._workspace,
            self.state,
            budget,
        )
        if status == NEEDS_NODES:
            self._draft = self._draft.with_capacity(len(self._draft.nodes), 0)
        elif status == NEEDS_LEVELS:
            self._draft = self._draft.with_capacity(0, len(self._draft.levels))
        elif status == NEEDS_CAPACITY:
            self._widen(*self._workspace)
        elif status == DONE:
            self.done, self._workspace = True, None

    def run(self) -> Subtrees:
        """Grow to the end, in this thread."""
        while not self.done:
            self.advance()
        return self.subtrees

    @property
    def subtrees(self) -> Subtrees:
        """What has been grown."""
        nodes, tallies, levels = self._draft
        used = self.state.used
        draft = Draft(nodes[: used[NODES]], tallies[: used[NODES]], levels[: used[LEVELS]])
        return Subtrees(self.part, self.at, draft)

    @property
    def last_blanks(self) -> Floats:
        """The tally of the blanks at the last split made."""
        return np.array(self._draft.tallies[self.state.used[NODES]])

    @property
    def rows_left(self) -> int:
        """The rows in nodes that have yet to be searched."""
        waiting = self._waiting()
        unloaded = self.batch.starts[-1] - self.batch.starts[self.state.used[ROOTS]]
        return int(unloaded + (waiting["stop"] - waiting["start"]).sum())

    def split_off(self, own_part: int) -> "DepthFirstBuilder | None":
        """Give up the older waiting nodes, with up to two thirds of the rows, as a new builder."""
        waiting = self._waiting()
        if self._workspace is None or len(waiting) < 2:
            return None
        sizes = waiting["stop"] - waiting["start"]
        count = max(1, int(np.searchsorted(np.cumsum(sizes), 2 * sizes.sum() / 3)))
        if min(sizes[:count].sum(), sizes[count:].sum()) * self._sizes[0] < _SHAREABLE:
            return None
        presorted, at = self._workspace[0], waiting["node"][:count].copy()
        places = slice(waiting["start"][0], waiting["stop"][count - 1])
        starts = np.concatenate(([0], np.cumsum(sizes[:count])))
        rows = presorted.table_row[presorted.entries[-1, places]]
        batch = NodeRows(starts, rows, presorted.weights[places].copy())
        presorted.stack[: len(waiting) - count] = waiting[count:].copy()
        self.state.used[WAITING] -= count
        return DepthFirstBuilder(
            self.config, self.features, own_part, at, self._draft.take(at), batch
        )

    def _waiting(self) -> Array:
        if self._workspace is None:
            return np.empty(0, [("start", "i8"), ("stop", "i8")])
        return self._workspace[0].stack[: self.state.used[WAITING]]

    def _widen(self, presorted: Presorted, scratch: Scratch) -> None:
        n_columns, n_rows, n_branches = self._sizes
        room = len(presorted.weights)
        wider = new_presorted(n_columns, n_rows, 2 * room, n_branches)
        for name, old in presorted._asdict().items():
            getattr(wider, name)[..., : old.shape[-1]] = old
        self._workspace = wider, scratch


def run_builders(
    top: Draft,
    builders: Sequence[DepthFirstBuilder],
    threads: Threads,
    on_rows_left: Callable[[int], None] | None,
) -> Draft:
    """Run the builders below the nodes of `top`, and return the whole tree."""
    builders, budget = list(builders), _BUDGET

    def follow_up(builder: DepthFirstBuilder, idle: bool) -> list[DepthFirstBuilder]:  # noqa: FBT001
        if on_rows_left is not None:
            on_rows_left(sum(each.rows_left for each in builders if not each.done))
        if builder.done:
            return []
        shared = builder.split_off(builders.index(builder) + 1) if idle else None
        if shared is None:
            return [builder]
        builders.append(shared)
        return [builder, shared]

    if len(builders) == 1 and threads.count > 1 and _is_shareable(builders[0]):
        # Stop once the root is sorted and split, since there is then something to share.
        budget = min(_BUDGET, len(builders[0].batch.rows) * len(builders[0].features.columns) + 1)
    threads.drain(lambda builder: builder.advance(budget), builders, follow_up)
    return join(top, [builder.subtrees for builder in builders])


def _is_shareable(builder: DepthFirstBuilder) -> bool:
    return len(builder.batch.rows) * len(builder.features.columns) >= 4 * _SHAREABLE
