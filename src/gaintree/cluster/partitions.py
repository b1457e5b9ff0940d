"""A Dask DataFrame as encoded partitions on the workers."""

import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self, TypeVar

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from distributed import Future

from gaintree.arrays import Array
from gaintree.cluster.schemas import Mark, Seen, Summary, conform, merge_summaries
from gaintree.cluster.workers import DaskWorkers, Futures
from gaintree.data.columns import large_integers, refuse_merging
from gaintree.data.encode import training_table
from gaintree.data.encoded import TrainingTable
from gaintree.data.matching import is_all_blank
from gaintree.data.series import Native
from gaintree.data.tables import open_table
from gaintree.data.target import encode_weights
from gaintree.errors import DataError
from gaintree.learn.distributed.workers import Part
from gaintree.tree.schema import Schema

M = TypeVar("M")
Change = Callable[[TrainingTable], TrainingTable]

_CHECKED_ROWS = 1024


def _end_to_end(columns: Sequence[Array]) -> Array:
    """In Arrow's pool, to which the partitions read from Parquet give back their pages."""
    dtype = np.result_type(*{each.dtype for each in columns})
    room = pa.allocate_buffer(sum(map(len, columns)) * dtype.itemsize)
    return np.concatenate(columns, out=np.frombuffer(room, dtype))


class _Read(NamedTuple):
    """A partition, encoded by its own schema. `large` has each column's `large_integers`."""

    part: Part
    summary: Summary
    large: dict[str, Array]


@dataclass(frozen=True)
class Partitions:
    """The partitions that have rows. Changes are noted, and made by each task that reads them.

    Attributes:
        empty: The table as changed, without its rows.
    """

    workers: DaskWorkers
    reads: list[Future]
    summary: Summary
    empty: TrainingTable
    changes: tuple[Change, ...] = ()

    @classmethod
    def read(
        cls, X: Native, y: Native, *, sample_weight: Native = None, **options: object
    ) -> "Partitions":
        """`training_table` for a Dask DataFrame, on the cluster of the current client."""
        workers = DaskWorkers.current()
        if not isinstance(sample_weight, int | float | np.number | None):
            sample_weight = _aligned(sample_weight, X, "sample_weight")
        # One expression, so that whatever X and y are made from is computed once for both.
        encoded = dd.map_partitions(
            _encode,
            X,
            _aligned(y, X, "y"),
            sample_weight,
            encode=partial(training_table, **options),  # type: ignore[arg-type]
            meta=(None, object),
            enforce_metadata=False,
        )
        reads = workers.client.compute(encoded.to_delayed())
        if (summary := workers.total(_summary_of, merge_summaries, reads)) is None:
            raise DataError("The table has no rows to learn from.")
        if not summary.has_weight:
            encode_weights(0, 1)  # refuses them
        reads = [reads[number] for number in sorted(summary.marks)]
        if summary.has_large_integers:
            n_buckets = math.isqrt(len(reads))
            buckets = workers.exchange(partial(_large_by_bucket, n_buckets), n_buckets, reads)
            workers.client.gather(workers.each(_refuse_merging, *buckets))
        no_codes = np.empty(0, np.int32)
        empty = TrainingTable(summary.schema, [no_codes] * len(summary.columns), no_codes)
        return cls(workers.near(reads), reads, summary, empty)

    @property
    def schema(self) -> Schema:
        """The columns and the target."""
        return self.empty.schema

    @property
    def n_rows(self) -> int:
        """The number of rows that were read."""
        return sum(mark.n_rows for mark in self.summary.marks.values())

    def map(self, change: Change) -> Self:
        """The table with a change made to each partition."""
        return replace(self, empty=change(self.empty), changes=(*self.changes, change))

    def map_reduce(self, measure: Callable[[TrainingTable], M], merge: Callable[[list[M]], M]) -> M:
        """A measure of the whole table, merged from those of its partitions."""
        return self.workers.total(self._then(measure), merge, self.reads)

    def of_each(self, measure: Callable[[TrainingTable], M]) -> list[M]:
        """A measure of each partition, in the table's order."""
        measured = self.workers.each_of(self._then(measure), [[read] for read in self.reads])
        return [each.result() for each in measured]

    def store(self, most_rows: int) -> tuple[DaskWorkers, Futures]:
        """The changed rows as `Part`s, and the cluster set to find them. What was read is let go.

        Every part costs a task and a histogram in each pass, so small partitions that lie on one
        worker are joined, up to `most_rows`.
        """
        sizes = [mark.n_rows for _, mark in sorted(self.summary.marks.items())]
        homes: list[str] = []
        groups: list[list[Future]] = []
        room = 0
        for index in sorted(range(len(sizes)), key=self.workers.homes.__getitem__):
            if homes[-1:] != [self.workers.homes[index]] or sizes[index] > room:
                homes.append(self.workers.homes[index])
                groups.append([])
                room = most_rows
            groups[-1].append(self.reads[index])
            room -= sizes[index]
        workers = replace(self.workers, homes=homes)
        parts = workers.each_of(partial(_store, self._then(Part.of)), groups)
        self.reads.clear()
        return workers, parts

    def _then(self, work: Callable[[TrainingTable], M]) -> Callable[[_Read | None], M]:
        return partial(_prepare, work, self.summary.schema, self.summary.marks, self.changes)


def _aligned(vector: Native, X: Native, name: str) -> Native:
    if not isinstance(vector, dd.Series | dd.DataFrame):
        raise DataError(
            "X is a Dask DataFrame, so {name} must be a Dask Series with the same partitions, such "
            "as another column of its table.",
            name=name,
        )
    if X.known_divisions and vector.known_divisions and X.divisions != vector.divisions:
        return vector.repartition(divisions=X.divisions, force=True)
    if vector.npartitions != X.npartitions:
        raise DataError(
            "X has {wanted:,} partitions, but {name} has {n:,}. Take both from one table.",
            wanted=X.npartitions,
            name=name,
            n=vector.npartitions,
        )
    return vector


def _encode(
    X: Native,
    y: Native,
    sample_weight: Native,
    encode: Callable[..., TrainingTable],
    partition_info: dict[str, int],
) -> _Read | None:
    if len(X) == len(y) == 0:
        return None
    number = partition_info["number"]
    # Zero in every row is a fault only if it is so in every partition.
    weightless = np.array_equal(sample_weight, np.zeros(len(X)))
    try:
        table = encode(X, y, sample_weight=None if weightless else sample_weight)
    except DataError as error:
        raise DataError("In partition {n}: {cause}", n=number, cause=error.message) from None
    part = Part(table.columns, table.target, np.zeros(len(X)) if weightless else table.weights)
    schema, marks = table.schema, {number: _mark(part)}
    seen = [
        Seen(column, is_all_blank(cells))
        for column, cells in zip(schema.columns, table.columns, strict=True)
    ]
    given = open_table(X)
    large = {
        column.name: integers
        for at, column in enumerate(schema.columns)
        if column.kind == "number" and len(integers := large_integers(given.read(at, column.name)))
    }
    summary = Summary(seen, schema.target, schema.named, not weightless, bool(large), marks)
    return _Read(part, summary, large)


def _large_by_bucket(n_buckets: int, read: _Read) -> list[dict[str, Array]]:
    """Integers that are the same double go to the same bucket, whichever partitions hold them."""
    buckets: list[dict[str, Array]] = [{} for _ in range(n_buckets)]
    for name, integers in read.large.items():
        homes = pd.util.hash_array(integers.astype(np.float64)) % np.uint64(n_buckets)
        for number, bucket in enumerate(buckets):
            bucket[name] = integers[homes == number]
    return buckets


def _refuse_merging(*buckets: dict[str, Array]) -> None:
    for name in {name for bucket in buckets for name in bucket}:
        refuse_merging(np.concatenate([each[name] for each in buckets if name in each]), name)


def _mark(part: Part) -> Mark:
    step, checksum = max(1, len(part.target) // _CHECKED_ROWS), zlib.crc32(part.target.data)
    for cells in part.columns:
        checksum = zlib.crc32(cells[::step].tobytes(), checksum)
    return Mark(len(part.target), checksum)


def _summary_of(read: _Read | None) -> Summary | None:
    return None if read is None else read.summary


def _store(prepare: Callable[[_Read | None], Part], *reads: _Read | None) -> Part:
    return Part.joined(list(map(prepare, reads)), _end_to_end)


def _prepare(
    work: Callable[[TrainingTable], M],
    schema: Schema,
    marks: dict[int, Mark],
    changes: Sequence[Change],
    read: _Read | None,
) -> M:
    # Results on other workers refer to these rows by their numbers.
    if read is None or not read.summary.marks.items() <= marks.items():
        raise DataError(
            "A lost partition came back with other rows, or in another order, as after a shuffle. "
            "Write the table to Parquet, and learn from that."
        )
    (columns, target, weights), own = read.part, read.summary.schema
    columns = list(map(conform, columns, own.columns, schema.columns))
    target = conform(target, own.target, schema.target).astype(target.dtype, copy=False)
    table = TrainingTable(schema, columns, target, weights)
    for change in changes:
        table = change(table)
    return work(table)
