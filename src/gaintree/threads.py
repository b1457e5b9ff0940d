"""Spreads coarse tasks over threads. Kernels release the GIL, so the threads run side by side."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from types import TracebackType
from typing import Self, TypeVar

Task = TypeVar("Task")
R = TypeVar("R")


def thread_count(n_jobs: int | None) -> int:
    """Threads for `n_jobs`: None and -1 mean every core, -2 all but one, and so on."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + (n_jobs or -1))


class Threads:
    """A pool that lives for one job, so that a forked process inherits no dead threads."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, "gaintree") if count > 1 else None

    def map(self, work: Callable[[Task], R], tasks: Sequence[Task]) -> list[R]:
        """The result of `work` on each task, in order."""
        if self._pool is None or len(tasks) < 2:
            return [work(task) for task in tasks]
        return list(self._pool.map(work, tasks))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
