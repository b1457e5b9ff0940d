"""Runs the subtree kernel: gives it room, shares its work among threads, and gathers the parts."""

from collections.abc import Callable, Sequence

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.learn.grown import Graft, Grown, join, no_levels
from gaintree.learn.growth.sorted_lists import Arena, new_arena
from gaintree.learn.growth.subtrees import (
    DONE,
    GROW_SUBTREES,
    LEVELS,
    NEEDS_NODES,
    NEEDS_ROOM,
    NODES,
    ROOTS,
    WAITING,
    Batch,
    Work,
)
from gaintree.learn.plan import Plan, Table
from gaintree.learn.search.candidates import CANDIDATE
from gaintree.learn.search.node import Bench, most_levels, new_bench
from gaintree.threads import Threads

# Cells searched between returns to Python: about a hundredth of a second.
_STRIDE = 4_000_000
# A subtree of fewer cells is not worth handing to another thread.
_SHAREABLE = 20_000


class Job:
    """The subtrees below nodes `at` of an earlier part of the tree, grown a stride at a time."""

    def __init__(
        self, plan: Plan, table: Table, part: int, at: Longs, roots: Grown, batch: Batch
    ) -> None:
        self.plan, self.table, self.part, self.at, self.batch = plan, table, part, at, batch
        n_rows = int((batch.starts[1:] - batch.starts[:-1]).max())
        self._sizes = len(table.columns), n_rows, max(2, min(n_rows, most_levels(table)))
        self.work = Work(
            np.array([0, 0, len(at), 0, 0]),
            np.zeros(len(table.columns), CANDIDATE),
            np.empty(self._sizes[-1] + 1, np.int64),
        )
        self._grown = roots._replace(levels=no_levels())
        self._room: tuple[Arena, Bench] | None = None
        self.done = False

    def advance(self, stride: int = _STRIDE) -> None:
        """Grow for one stride."""
        n_columns, n_rows, n_branches = self._sizes
        if self._room is None:
            room = n_rows * (2 if self.plan.multiway else 1)
            arena = new_arena(n_columns, n_rows, room, n_branches)
            self._room = arena, new_bench(self.plan, self.table, n_rows)
            self._grown = self._grown.with_room(min(len(self.batch.rows), 4096) + n_branches + 1)
        kernel = GROW_SUBTREES.sized(len(self.batch.rows) * n_columns * n_rows.bit_length() / 2)
        status = kernel(
            self.plan, self.table, self.batch, self._grown, *self._room, self.work, stride
        )
        if status == NEEDS_NODES:
            self._grown = self._grown.with_room(2 * len(self._grown.nodes))
        elif status == NEEDS_ROOM:
            self._widen_arena(*self._room)
        elif status == DONE:
            self.done, self._room = True, None

    @property
    def graft(self) -> Graft:
        """What has been grown."""
        nodes, tallies, levels = self._grown
        used = self.work.used
        grown = Grown(nodes[: used[NODES]], tallies[: used[NODES]], levels[: used[LEVELS]])
        return Graft(self.part, self.at, grown)

    @property
    def last_blanks(self) -> Floats:
        """The tally of the blanks at the last split made."""
        return np.array(self._grown.tallies[self.work.used[NODES]])

    @property
    def rows_left(self) -> int:
        """The rows in nodes that have yet to be searched."""
        waiting = self._waiting()
        unloaded = self.batch.starts[-1] - self.batch.starts[self.work.used[ROOTS]]
        return int(unloaded + (waiting["stop"] - waiting["start"]).sum())

    def share(self, own_part: int) -> "Job | None":
        """Give up the older waiting nodes, with up to two thirds of the rows, as a new job."""
        waiting = self._waiting()
        if self._room is None or len(waiting) < 2:
            return None
        sizes = waiting["stop"] - waiting["start"]
        count = max(1, int(np.searchsorted(np.cumsum(sizes), 2 * sizes.sum() / 3)))
        if min(sizes[:count].sum(), sizes[count:].sum()) * self._sizes[0] < _SHAREABLE:
            return None
        arena, at = self._room[0], waiting["node"][:count].copy()
        places = slice(waiting["start"][0], waiting["stop"][count - 1])
        starts = np.concatenate(([0], np.cumsum(sizes[:count])))
        rows = arena.table_row[arena.entries[-1, places]]
        batch = Batch(starts, rows, arena.weights[places].copy())
        arena.stack[: len(waiting) - count] = waiting[count:].copy()
        self.work.used[WAITING] -= count
        return Job(self.plan, self.table, own_part, at, self._grown.take(at), batch)

    def _waiting(self) -> Array:
        if self._room is None:
            return np.empty(0, [("start", "i8"), ("stop", "i8")])
        return self._room[0].stack[: self.work.used[WAITING]]

    def _widen_arena(self, arena: Arena, bench: Bench) -> None:
        n_columns, n_rows, n_branches = self._sizes
        room = len(arena.weights)
        wider = new_arena(n_columns, n_rows, 2 * room, n_branches)
        for name, old in arena._asdict().items():
            getattr(wider, name)[..., : old.shape[-1]] = old
        self._room = wider, bench


def finish(
    stock: Grown, jobs: Sequence[Job], threads: Threads, on_rows_left: Callable[[int], None] | None
) -> Grown:
    """Run the jobs below the nodes of `stock`, and return the whole tree."""
    jobs, stride = list(jobs), _STRIDE

    def follow_up(job: Job, idle: bool) -> list[Job]:  # noqa: FBT001
        if on_rows_left is not None:
            on_rows_left(sum(each.rows_left for each in jobs if not each.done))
        if job.done:
            return []
        shared = job.share(jobs.index(job) + 1) if idle else None
        if shared is None:
            return [job]
        jobs.append(shared)
        return [job, shared]

    if len(jobs) == 1 and threads.count > 1 and _is_shareable(jobs[0]):
        # Stop once the root is sorted and split, since there is then something to share.
        stride = min(_STRIDE, len(jobs[0].batch.rows) * len(jobs[0].table.columns) + 1)
    threads.drain(lambda job: job.advance(stride), jobs, follow_up)
    return join(stock, [job.graft for job in jobs])


def _is_shareable(job: Job) -> bool:
    return len(job.batch.rows) * len(job.table.columns) >= 4 * _SHAREABLE
