"""The few shapes of task graph that learning needs.

Every task is a pure function of its inputs, so Dask may spill any result or compute it again.
"""

import pickle
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import getitem
from typing import TypeAlias, TypeVar
from uuid import uuid4

from dask.task_spec import DataNode, Task, TaskRef
from distributed import Client, Future, wait

from gaintree.errors import ParameterError

T = TypeVar("T")
Key = tuple[str, int]
Futures = Sequence[Future]
# An argument of a task per partition: a future for each, or one future or None for them all.
Input: TypeAlias = Futures | Future | None

# Answers merged by one task.
_FAN_IN = 8


@dataclass(frozen=True)
class Workers:
    """A cluster. `neighbourhoods` lists the partitions on each worker, once that is known."""

    client: Client
    neighbourhoods: Sequence[Sequence[int]] = ()

    @classmethod
    def current(cls) -> "Workers":
        """The cluster of the current client."""
        try:
            return cls(Client.current())
        except ValueError:
            raise ParameterError(
                "Learning from a Dask DataFrame needs a cluster. "
                "Create a distributed.Client first, or compute() the table."
            ) from None

    def near(self, partitions: Futures) -> "Workers":
        """The cluster, set to merge answers on the worker that holds their partitions first."""
        holders, by_worker = self.client.who_has(partitions), defaultdict(list)
        for index, partition in enumerate(partitions):
            by_worker[min(holders.get(partition.key) or [""])].append(index)
        return replace(self, neighbourhoods=list(by_worker.values()))

    def capacity(self) -> tuple[int, float]:
        """The number of threads, and the least memory that one has; infinite if unlimited."""
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        limits = [each["memory_limit"] / each["nthreads"] for each in workers]
        n_threads = sum(each["nthreads"] for each in workers)
        return max(1, n_threads), min(filter(None, limits), default=float("inf"))

    def share(self, value: object) -> Future:
        """A value that many tasks will need. Unlike scattered data, it outlives any worker."""
        return self.client.submit(pickle.loads, _pack(value), pure=False)

    def each(self, work: Callable[..., object], *inputs: Input) -> Futures:
        """Start `work` on each partition's inputs, and leave the results where they are."""
        graph = _Graph()
        return self._start(graph, graph.map(work, inputs))

    def total(self, work: Callable[..., T], merge: Callable[[list[T]], T], *inputs: Input) -> T:
        """The results of `work`, merged in any order. Only the last merge's result comes here."""
        graph = _Graph()
        keys = graph.map(work, inputs)
        groups = [[keys[index] for index in near] for near in self.neighbourhoods] or [keys]
        last = graph.reduce(merge, [graph.reduce(merge, group) for group in groups])
        result: T = self._start(graph, [last])[0].result()
        return result

    def exchange(
        self, work: Callable[..., Sequence[object]], n_pieces: int, *inputs: Input
    ) -> list[Futures]:
        """Each source's pieces. As inputs, they give the nth task the nth piece of every source."""
        graph = _Graph()
        keys = [
            graph.add("piece", getitem, TaskRef(source), piece)
            for source in graph.map(work, inputs)
            for piece in range(n_pieces)
        ]
        pieces = self._start(graph, keys)
        # Otherwise a spilled source would be read back once for each of its pieces.
        wait(pieces)
        return [pieces[start : start + n_pieces] for start in range(0, len(keys), n_pieces)]

    def _start(self, graph: "_Graph", keys: list[Key]) -> Futures:
        futures: Futures = self.client.get(graph.tasks, keys, sync=False)
        return futures


class _Graph:
    def __init__(self) -> None:
        self.tasks: dict[Key, Task | DataNode] = {}
        self._token = uuid4().hex

    def add(self, name: str, function: Callable[..., object], *arguments: object) -> Key:
        key = self._key(name)
        self.tasks[key] = Task(key, function, *arguments)
        return key

    def map(self, work: Callable[..., object], inputs: Sequence[Input]) -> list[Key]:
        order = self._key("order")
        self.tasks[order] = DataNode(order, _pack(work))
        count = next(len(each) for each in inputs if isinstance(each, Sequence))
        columns = [each if isinstance(each, Sequence) else [each] * count for each in inputs]
        return [
            self.add(_name(work), _obey, TaskRef(order), *map(_reference, futures))
            for futures in zip(*columns, strict=True)
        ]

    def reduce(self, merge: Callable[[list[T]], T], keys: list[Key]) -> Key:
        while len(keys) > 1:
            runs = [keys[start : start + _FAN_IN] for start in range(0, len(keys), _FAN_IN)]
            keys = [self.add("merge", _merge, merge, *map(TaskRef, run)) for run in runs]
        return keys[0]

    def _key(self, name: str) -> Key:
        return f"{name}-{self._token}", len(self.tasks)


def _name(work: Callable[..., object]) -> str:
    """Dask learns how long tasks take by their names."""
    return _name(work.func) if isinstance(work, partial) else work.__name__.strip("_")


def _reference(future: Future | None) -> TaskRef | None:
    return None if future is None else TaskRef(future.key)


def _pack(value: object) -> bytes:
    """As bytes, so that Dask neither searches it for keys nor leaves its arrays read-only."""
    return pickle.dumps(value, protocol=4)


def _obey(order: bytes, *inputs: object) -> object:
    return pickle.loads(order)(*inputs)  # noqa: S301 - from the client, like any Dask task


def _merge(merge: Callable[[list[T]], T], *answers: T) -> T:
    return merge(list(answers))
