"""What distributed learning needs of a cluster, and what each of its tasks is given."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.encoded import TrainingTable
from gaintree.learn.growth.histogram.bins import Bins
from gaintree.learn.preparation import Prepared
from gaintree.learn.rows import LocalRows

T = TypeVar("T")
# A value that stays on a worker.
Future = Any
Futures = Sequence[Future]


class Workers(Protocol):
    """Runs a task for each part of a table, near that part. Any task may be run again.

    A task's `inputs` are each a sequence with a future for every part, or one future or None.
    """

    @property
    def anywhere(self) -> "Workers":
        """The same workers, for tasks that belong to no part."""

    def broadcast(self, value: object) -> Future:
        """A value that many tasks will need."""

    def each(self, work: Callable[..., object], *inputs: Future) -> Futures:
        """Start `work` on each part's inputs, and leave the results where they are."""

    def total(self, work: Callable[..., T], merge: Callable[[list[T]], T], *inputs: Future) -> T:
        """The results of `work`, merged in any order."""

    def exchange(
        self, work: Callable[..., Sequence[object]], n_pieces: int, *inputs: Future
    ) -> list[Futures]:
        """Each source's pieces. As inputs, they give the nth task the nth piece of every source."""

    def gather(self, futures: Futures, progress: Callable[[float], None]) -> list[Any]:
        """The values themselves."""


class Part(NamedTuple):
    """A `TrainingTable` without its schema, which is the same for all and may be large."""

    columns: list[Array]
    target: Array
    weights: Floats | None

    @classmethod
    def of(cls, table: TrainingTable) -> "Part":
        """A table's cells."""
        return cls(table.columns, table.target, table.weights)

    @classmethod
    def joined(
        cls, parts: Sequence["Part"], join: Callable[[Sequence[Array]], Array] = np.concatenate
    ) -> "Part":
        """The rows of several parts, in order. `join` puts one column's cells end to end."""
        if len(parts) == 1:
            return parts[0]
        columns, targets, weights = zip(*parts, strict=True)
        return cls(
            [join(cells) for cells in zip(*columns, strict=True)],
            np.concatenate(targets),
            None if weights[0] is None else np.concatenate(weights),
        )

    def take(self, rows: Array) -> "Part":
        """A copy of some rows, without weights."""
        return Part([cells[rows] for cells in self.columns], self.target[rows], None)


class Context(NamedTuple):
    """The prepared table without its rows, and the bins that all parts use."""

    empty: TrainingTable
    prepared: Prepared
    bins: Bins

    def rows(self, part: Part | None = None) -> LocalRows:
        """Some rows, or none. They come to hold their cells' addresses, so must stay in a task."""
        table = self.empty if part is None else TrainingTable(self.empty.schema, *part)
        return LocalRows(table, self.prepared)
