"""Learns a model from a Dask DataFrame."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import dask.config
import numpy as np

from gaintree.cluster.partitions import Partitions
from gaintree.data.encoded import TrainingTable
from gaintree.learn import fitting
from gaintree.learn.distributed.rows import Capacity, fit_parts
from gaintree.learn.distributed.workers import Part
from gaintree.learn.settings import Settings
from gaintree.learn.table_order import codes_met, in_order_met
from gaintree.tree.schema import Schema

# The rows given to one thread take this part of its memory, and a few times that while it works.
_MEMORY_SHARE = 1 / 10
# One thread learns from this many rows in less time than the round trips of a tree would take.
_QUICK_ROWS = 250_000
_TASKS_PER_THREAD = 4


def fit_partitions(
    partitions: Partitions, settings: Settings, progress: Callable[[float], None] | None = None
) -> fitting.FitResult:
    """The fit that the rows would give in memory. This uses the partitions up."""
    if fitting.needs_table_order(partitions.schema, settings):
        partitions = partitions.map(partial(in_order_met, by_part=partitions.of_each(codes_met)))
    capacity = _capacity(partitions)
    if partitions.n_rows > capacity.task_rows:
        return fit_parts(partitions, settings, capacity, progress)
    work = partial(_fit_alone, partitions.schema, replace(settings, n_jobs=1))
    workers, parts = partitions.store(capacity.task_rows)
    learned: fitting.FitResult = workers.anywhere.each_of(work, [parts])[0].result()
    return learned


def _capacity(partitions: Partitions) -> Capacity:
    """By the workers' memory, unless Dask's setting `gaintree.worker-rows` gives the most rows."""
    n_threads, memory = partitions.workers.capacity()
    row_bytes = 8 * (len(partitions.schema.columns) + 4)
    affordable = min(memory * _MEMORY_SHARE / row_bytes, np.iinfo(np.int32).max)
    most = max(1, int(dask.config.get("gaintree.worker-rows", affordable)))
    even = partitions.n_rows // (_TASKS_PER_THREAD * n_threads)
    return Capacity(most, min(most, max(even, _QUICK_ROWS)))


def _fit_alone(schema: Schema, settings: Settings, *parts: Part) -> fitting.FitResult:
    return fitting.fit_table(TrainingTable(schema, *Part.joined(parts)), settings)
