"""Learns a model from a Dask DataFrame."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from gaintree.cluster.partitions import Part, Partitions
from gaintree.cluster.rows import Capacity, ClusterRows
from gaintree.data.encoded import TrainingTable
from gaintree.data.values import some_names
from gaintree.errors import DataError
from gaintree.learn import fitting
from gaintree.learn.fitting import FitResult, fit_sample
from gaintree.learn.preparation import number_values, prepare
from gaintree.learn.recipes import recipe_for
from gaintree.learn.settings import Settings
from gaintree.threads import Threads, thread_count
from gaintree.tree.schema import Schema

# C4.5 charges a cut for the number of distinct values in its node, so a count of each must travel.
MOST_C45_VALUES = 10_000


def fit(
    partitions: Partitions, settings: Settings, progress: Callable[[float], None] | None = None
) -> FitResult:
    """The fit that the rows would give in memory. This uses the partitions up."""
    recipe = recipe_for(settings, regression=partitions.schema.is_regression)
    capacity = Capacity.of(partitions)
    if partitions.n_rows <= capacity.task_rows:
        work = partial(_fit_alone, partitions.schema, replace(settings, n_jobs=1))
        workers, parts = partitions.store(capacity.task_rows)
        learned: FitResult = workers.anywhere.each_of(work, [parts])[0].result()
        return learned
    partitions, prepared = prepare(partitions, settings)
    if recipe.j48:
        _refuse_many_values(partitions)
    sample = ClusterRows(partitions, prepared, capacity)
    with Threads(thread_count(settings.n_jobs)) as threads:
        return fit_sample(sample, settings, threads, progress)


def _fit_alone(schema: Schema, settings: Settings, *parts: Part) -> FitResult:
    return fitting.fit(TrainingTable(schema, *Part.joined(parts)), settings)


def _refuse_many_values(partitions: Partitions) -> None:
    pairs = zip(partitions.schema.columns, number_values(partitions, MOST_C45_VALUES), strict=True)
    if names := [each.name for each, values in pairs if values is None and not each.is_categorical]:
        raise DataError(
            f"On a cluster, c45 takes number columns of at most {MOST_C45_VALUES:,} distinct "
            f"values, and there are more in {some_names(names)}. Round them, or use cart or auto."
        )
