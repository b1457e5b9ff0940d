"""`gaintree fit --scheduler`: gives the columns their roles as `fit` does, and learns."""

import math
import sys
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import dask
import pandas as pd
import polars as pl

from gaintree.cli.cluster.session import table_on_cluster
from gaintree.cli.console import notice
from gaintree.cli.identifiers import Sign, find_identifiers, without_identifiers
from gaintree.cli.learning_options import LearningOptions
from gaintree.cli.reading_options import ColumnOptions, FileOptions
from gaintree.cli.summary import Errors
from gaintree.cli.training import LAST_COLUMN, NO_TARGETS, choose_target, choose_task, code_notices
from gaintree.cluster.fitting import fit
from gaintree.cluster.partitions import Partitions
from gaintree.data.limits import MAX_CLASSES
from gaintree.data.raw import GLANCE_ROWS
from gaintree.data.reading.options import find_column, find_columns
from gaintree.data.series import Native
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.learn.fitting import FitResult
from gaintree.public import Tree
from gaintree.show.progress import progress_bar


def fit_on_cluster(
    scheduler: str, data: Path, file: FileOptions, columns: ColumnOptions, learning: LearningOptions
) -> tuple[FitResult, float | Errors]:
    """The fit, and its score on the training rows."""
    if columns.merge_case:
        raise ParameterError(
            "With --scheduler, columns are read as they are typed. Drop --merge-case."
        )
    with table_on_cluster(scheduler, data, file) as table:
        names = list(table.columns)
        weight = find_column(columns.weight, names, "--weight") if columns.weight else None
        target = choose_target(columns, names, weight)
        notices = [] if columns.target else [LAST_COLUMN.format(target)]
        unused = {target, weight, *find_columns(columns.ignore or (), names, "--ignore")}
        inputs = [name for name in names if name not in unused]
        keep = find_columns(columns.keep or (), names, "--keep")
        found = _identifiers(table, [name for name in inputs if name not in keep])
        inputs = without_identifiers(inputs, found, notices)
        labelled, values = _rows_with_target(table, target, notices)
        categorical = find_columns(columns.categorical or (), names, "--categorical")
        as_text = target in categorical and values.dtype.is_float()
        task = choose_task(values.cast(pl.String) if as_text else values, columns.task, notices)
        notice(*notices)

        X, y, weights = labelled[inputs], labelled[target], labelled[weight] if weight else None
        if task == "classification" and (as_text or values.dtype.is_temporal()):
            y = y.astype("string")
        elif task == "classification" and values.dtype.is_float():
            y = y.astype("int64")
        partitions = Partitions.read(
            X,
            y,
            regression=task == "regression",
            sample_weight=weights,
            categorical_features=[name for name in inputs if name in categorical],
        )
        given = partitions.schema
        numeric = frozenset(find_columns(columns.numeric or (), names, "--numeric"))
        if text := [
            each.name for each in given.columns if each.name in numeric and each.kind != "number"
        ]:
            raise ParameterError(
                f"With --scheduler, columns are read as they are typed, so --numeric cannot make "
                f"numbers of {some_names(text)}. Store them as numbers."
            )
        settings = replace(learning.settings(given), numeric=numeric)
        with progress_bar("Learning", sys.stderr.isatty()) as progress:
            fitted = fit(partitions, settings, progress)
        pairs = zip(given.columns, fitted.model.schema.columns, strict=True)
        notice(*code_notices([read.name for read, taken in pairs if read.kind != taken.kind]))
        return fitted, _score(Tree(fitted.model), X, y, weights)


def _identifiers(table: Native, names: list[str]) -> dict[str, Sign]:
    tops = table[names].map_partitions(pd.DataFrame.head, GLANCE_ROWS, enforce_metadata=False)
    glance = pl.DataFrame()
    for top in tops.partitions if names else ():
        glance = pl.concat((glance, pl.from_pandas(top.compute())), how="diagonal_relaxed")
        if glance.height >= GLANCE_ROWS:
            break
    return find_identifiers(glance, whole=lambda name: _SpreadColumn(table[name]))


class _SpreadColumn:
    """A Dask Series as a `WholeColumn`. Nothing is computed until it is asked for."""

    def __init__(self, column: Native) -> None:
        self._column = column

    @cached_property
    def _extent(self) -> tuple[Any, ...]:
        column = self._column
        is_number = pd.api.types.is_numeric_dtype(column.dtype)
        ends = (column.min(), column.max()) if is_number else ()
        return tuple(dask.compute(column.count(), *ends))

    def count(self) -> int:
        return int(self._extent[0])

    def min(self) -> float:
        return float(self._extent[1])

    def max(self) -> float:
        return float(self._extent[2])

    def n_unique(self) -> int:
        return int(self._column.nunique().compute())


def _rows_with_target(table: Native, target: str, notices: list[str]) -> tuple[Native, pl.Series]:
    """The rows that have a target, and enough of its values to judge the task by."""
    each = (
        table[[target]]
        .map_partitions(_tally_target, meta=(None, object), enforce_metadata=False)
        .to_delayed()
    )
    values, dropped = dask.delayed(_merge_targets)(each).compute()
    if values.is_empty():
        raise DataError(NO_TARGETS.format(target))
    if not dropped:
        return table, values
    notices.append(
        f"Dropped {dropped:,} row{'s' * (dropped > 1)} with no {target!r} "
        "(--target to predict another column)."
    )
    return table.map_partitions(_with_target, target, meta=table), values


def _target_of(frame: Native, target: str) -> pl.Series:
    y = pl.from_pandas(frame[[target]]).to_series()
    return y.fill_nan(None) if y.dtype.is_float() else y


def _with_target(frame: Native, target: str) -> Native:
    return frame[_target_of(frame, target).is_not_null().to_numpy()]


def _tally_target(frame: Native) -> tuple[pl.Series, int]:
    y = _target_of(frame, frame.columns[0])
    return y.drop_nulls().unique().head(MAX_CLASSES + 1), y.null_count()


def _merge_targets(parts: list[tuple[pl.Series, int]]) -> tuple[pl.Series, int]:
    values, blanks = zip(*parts, strict=True)
    return pl.concat(values).unique().head(MAX_CLASSES + 1), sum(blanks)


def _score(tree: Tree, X: Native, y: Native, weights: Native) -> float | Errors:
    def mean(values: Native) -> Native:
        return values.mean() if weights is None else (values * weights).sum() / weights.sum()

    if tree.classes:
        return float(mean((y == tree.predict(X)).astype("float64")).compute())
    y = y.astype("float64")
    error, variance = dask.compute(mean((y - tree.predict(X)) ** 2), mean((y - mean(y)) ** 2))
    return Errors(math.sqrt(error), 1 - error / variance if variance else None)
