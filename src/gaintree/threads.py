"""Spreads coarse tasks over threads. Kernels release the GIL, so the threads run side by side."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Self, TypeVar

import numpy as np

from gaintree.arrays import Array
from gaintree.errors import ParameterError
from gaintree.messages import Option

Task = TypeVar("Task")
R = TypeVar("R")

# Table cells in a task: enough to repay waking a thread, and few enough to answer Ctrl-C.
_LEAST_WORK, _MOST_WORK = 200_000, 20_000_000


def thread_count(n_jobs: int | None) -> int:
    """Threads for `n_jobs`: None and -1 mean every core, -2 all but one, and so on."""
    if n_jobs is not None and (not isinstance(n_jobs, int | np.integer) or n_jobs == 0):
        template = "{option} must be a number of threads, or -1 for all, not {given!r}."
        raise ParameterError(template, option=Option("n_jobs"), given=n_jobs)
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + (n_jobs or -1))


class Threads:
    """A pool that lives for one job, so that a forked process inherits no dead threads.

    A task that has tasks of its own does them itself.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._owner: int | None = threading.get_ident()
        self._pool = ThreadPoolExecutor(count, "gaintree") if count > 1 else None

    @property
    def count(self) -> int:
        """The threads that the caller's tasks are spread over."""
        return self._count if threading.get_ident() == self._owner else 1

    def map(self, work: Callable[[Task], R], tasks: Sequence[Task]) -> list[R]:
        """The result of `work` on each task, in order; or the error of the first that fails."""
        if self._pool is None or min(self.count, len(tasks)) < 2:
            return [work(task) for task in tasks]
        waiting = iter(range(len(tasks)))
        results: dict[int, R] = {}
        errors: dict[int, Exception] = {}

        def take_tasks() -> None:
            try:
                for at in waiting:
                    results[at] = work(tasks[at])
            except Exception as error:  # noqa: BLE001
                errors[at] = error
            finally:
                deque(waiting, maxlen=0)  # after an error or Ctrl-C, no task is begun

        # The caller works too, which saves waking one thread and then being woken.
        owner, n_helpers = self._owner, min(self.count, len(tasks)) - 1
        try:
            self._owner = None
            helpers = [self._pool.submit(take_tasks) for _ in range(n_helpers)]
            take_tasks()
        finally:
            self._owner = owner
        for helper in helpers:
            helper.result()
        if errors:
            raise errors[min(errors)]
        return [results[at] for at in range(len(tasks))]

    def map_ranges(self, work: Callable[[slice], R], cells: Array) -> list[R]:
        """The result of `work` on runs of items, given the table cells in each item."""
        ends = np.cumsum(cells)
        total = float(ends[-1]) if len(ends) else 0.0
        wanted = max(
            min(2 * self.count * (self.count > 1), total // _LEAST_WORK), total // _MOST_WORK
        )
        if wanted < 2:
            return [work(slice(0, len(ends)))]
        stops = np.searchsorted(ends - cells / 2, total * np.arange(1, wanted) / wanted)
        bounds = sorted({0, *stops.tolist(), len(ends)})
        return self.map(work, [slice(*pair) for pair in pairwise(bounds)])

    def drain(
        self,
        work: Callable[[Task], object],
        tasks: Sequence[Task],
        follow_up: Callable[[Task, bool], Sequence[Task]],
    ) -> None:
        """Work on each task, and then on its follow-ups, before any later task is begun.

        `follow_up` runs in the calling thread, and is told whether another thread is idle.
        """
        waiting = list(reversed(tasks))
        running: dict[Future[object], Task] = {}
        while waiting or running:
            if self._pool is None or self.count < 2 or (len(waiting) == 1 and not running):
                finished = [waiting.pop()]
                work(finished[0])
            else:
                while waiting and len(running) < self.count:
                    task = waiting.pop()
                    running[self._pool.submit(work, task)] = task
                futures = wait(running, return_when=FIRST_COMPLETED).done
                finished = [running.pop(future) for future in futures]
                for future in futures:
                    future.result()
            for task in finished:
                waiting.extend(follow_up(task, len(waiting) + len(running) + 1 < self.count))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
