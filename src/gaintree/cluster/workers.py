"""The learner's `Workers`, as Dask task graphs.

Every task is a pure function of its inputs, so Dask may spill any result or compute it again.
"""

import pickle
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import getitem
from typing import Any, TypeAlias, TypeVar
from uuid import uuid4

import dask
import pyarrow as pa
from dask.task_spec import DataNode, Task, TaskRef
from distributed import Client, Future, Scheduler, SchedulerPlugin, as_completed, wait

from gaintree.errors import ParameterError

T = TypeVar("T")
Key = tuple[str, int]
Futures = Sequence[Future]
# An argument of a task per partition: a future for each, or one future or None for them all.
Input: TypeAlias = Futures | Future | None
Arguments: TypeAlias = Sequence[Future | None]

# Answers merged by one task.
_FAN_IN = 8
# An order of more bytes goes to each worker once, not with each task.
_SMALL_ORDER = 20_000


@dataclass(frozen=True)
class DaskWorkers:
    """A cluster. `homes` has the worker that holds each partition, once that is known."""

    client: Client
    homes: Sequence[str] = ()

    @classmethod
    def current(cls) -> "DaskWorkers":
        """The cluster of the current client."""
        try:
            client = Client.current()
        except ValueError:
            raise ParameterError(
                "Learning from a Dask DataFrame needs a cluster. "
                "Create a distributed.Client first, or compute() the table."
            ) from None
        client.register_plugin(_Rehoming())
        return cls(client)

    def near(self, partitions: Futures) -> "DaskWorkers":
        """The cluster, set to send the nth task of every graph to the nth partition."""
        holders = self.client.who_has(partitions)
        return replace(self, homes=[min(holders.get(each.key) or [""]) for each in partitions])

    @property
    def anywhere(self) -> "DaskWorkers":
        """The cluster, for tasks that belong to no partition."""
        return DaskWorkers(self.client)

    def capacity(self) -> tuple[int, float]:
        """The number of threads, and the least memory that one has; infinite if unlimited."""
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        limits = [each["memory_limit"] / each["nthreads"] for each in workers]
        n_threads = sum(each["nthreads"] for each in workers)
        return max(1, n_threads), min(filter(None, limits), default=float("inf"))

    def broadcast(self, value: object) -> Future:
        """A value that many tasks will need. Unlike scattered data, it outlives any worker."""
        return self.client.submit(pickle.loads, _pack(value), pure=False)

    def each(self, work: Callable[..., object], *inputs: Input) -> Futures:
        """Start `work` on each partition's inputs, and leave the results where they are."""
        return self.each_of(work, _by_partition(inputs))

    def each_of(self, work: Callable[..., object], groups: Sequence[Arguments]) -> Futures:
        """Start `work` with each group of futures as its arguments."""
        graph = _Graph(self.homes)
        return self._start(graph, graph.map(work, groups))

    def total(self, work: Callable[..., T], merge: Callable[[list[T]], T], *inputs: Input) -> T:
        """The results of `work`, merged in any order. Only the last merge's result comes here."""
        graph = _Graph(self.homes)
        keys = graph.map(work, _by_partition(inputs))
        by_home = defaultdict(list)
        for key in keys:
            by_home[graph.homes.get(key)].append(key)
        last = graph.reduce(merge, [graph.reduce(merge, near) for near in by_home.values()])
        result: T = self._start(graph, [last])[0].result()
        return result

    def exchange(
        self, work: Callable[..., Sequence[object]], n_pieces: int, *inputs: Input
    ) -> list[Futures]:
        """Each source's pieces. As inputs, they give the nth task the nth piece of every source."""
        graph = _Graph(self.homes)
        keys = [
            graph.add("piece", getitem, TaskRef(source), piece)
            for source in graph.map(work, _by_partition(inputs))
            for piece in range(n_pieces)
        ]
        pieces = self._start(graph, keys)
        # Otherwise a spilled source would be read back once for each of its pieces.
        wait(pieces)
        return [pieces[start : start + n_pieces] for start in range(0, len(keys), n_pieces)]

    def gather(self, futures: Futures, progress: Callable[[float], None]) -> list[Any]:
        """The values themselves."""
        for done, _ in enumerate(as_completed(futures, loop=self.client.loop), 1):
            progress(done / len(futures))
        return list(self.client.gather(futures))

    def _start(self, graph: "_Graph", keys: list[Key]) -> Futures:
        # Without the hint, Dask would rather move a partition than wait for its worker.
        wishes = defaultdict(list, {key: [home] for key, home in graph.homes.items() if home})
        with dask.annotate(workers=wishes.__getitem__, allow_other_workers=True, gaintree=True):
            futures: Futures = self.client.get(graph.tasks, keys, sync=False)
        return futures


class _Rehoming(SchedulerPlugin):  # type: ignore[misc]
    """Drops the hint of a task that found no worker running.

    Dask wakes such a task only for the worker that it names, which may have died.
    """

    name, idempotent = "gaintree-rehoming", True

    def start(self, scheduler: Scheduler) -> None:
        self._tasks = scheduler.tasks

    def transition(self, key: object, _start: str, finish: str, *_: object, **__: object) -> None:
        if finish == "no-worker" and "gaintree" in (self._tasks[key].annotations or ()):
            self._tasks[key].worker_restrictions = None


class _Graph:
    def __init__(self, partition_homes: Sequence[str]) -> None:
        self.homes: dict[Key, str] = {}
        self._partition_homes = partition_homes
        self.tasks: dict[Key, Task | DataNode] = {}
        self._token = uuid4().hex

    def add(self, name: str, function: Callable[..., object], *arguments: object) -> Key:
        key = self._key(name)
        self.tasks[key] = Task(key, function, *arguments)
        return key

    def map(self, work: Callable[..., object], groups: Sequence[Arguments]) -> list[Key]:
        order: bytes | TaskRef = _pack(work)
        if len(order) > _SMALL_ORDER:
            key = self._key("order")
            self.tasks[key], order = DataNode(key, order), TaskRef(key)
        keys = [self.add(_name(work), _obey, order, *map(_reference, each)) for each in groups]
        self.homes.update(zip(keys, self._partition_homes, strict=False))
        return keys

    def reduce(self, merge: Callable[[list[T]], T], keys: list[Key]) -> Key:
        while len(keys) > 1:
            runs = [keys[start : start + _FAN_IN] for start in range(0, len(keys), _FAN_IN)]
            keys = [self.add("merge", _merge, merge, *map(TaskRef, run)) for run in runs]
        return keys[0]

    def _key(self, name: str) -> Key:
        return f"{name}-{self._token}", len(self.tasks)


def _by_partition(inputs: Sequence[Input]) -> list[Arguments]:
    count = next(len(each) for each in inputs if isinstance(each, Sequence))
    columns = [each if isinstance(each, Sequence) else [each] * count for each in inputs]
    return list(zip(*columns, strict=True))


def _name(work: Callable[..., object]) -> str:
    """Dask learns how long tasks take by their names."""
    return _name(work.func) if isinstance(work, partial) else work.__name__.strip("_")


def _reference(future: Future | None) -> TaskRef | None:
    return None if future is None else TaskRef(future.key)


def _pack(value: object) -> bytes:
    """As bytes, so that Dask neither searches it for keys nor leaves its arrays read-only."""
    return pickle.dumps(value, protocol=4)


def _obey(order: bytes, *inputs: object) -> object:
    # Dask cannot spill the pages that Arrow keeps for more reading.
    pa.default_memory_pool().release_unused()
    return pickle.loads(order)(*inputs)  # noqa: S301 - from the client, like any Dask task


def _merge(merge: Callable[[list[T]], T], *answers: T) -> T:
    return merge(list(answers))
