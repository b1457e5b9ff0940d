"""Gives the columns of a Dask DataFrame their roles, as a `Dataset` has them, and learns."""

import math
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import dask
import pandas as pd
import polars as pl
from dask.dataframe.utils import make_meta

from gaintree.cluster.fitting import fit_partitions
from gaintree.cluster.partitions import Partitions
from gaintree.data.exposure import with_rates
from gaintree.data.limits import MAX_CLASSES
from gaintree.data.raw import GLANCE_ROWS
from gaintree.data.reading.blanks import as_texts
from gaintree.data.reading.orders import in_order
from gaintree.data.reading.tested import dropped_rows
from gaintree.data.series import Native
from gaintree.data.tables import TableLike
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.learn.criteria.poisson import deviances
from gaintree.learn.fitting import FitResult
from gaintree.learn.leaks import merge_samples, sample
from gaintree.messages import Cell, Message, Option, log
from gaintree.public import Tree
from gaintree.show.progress import progress_bar
from gaintree.show.summary import Errors
from gaintree.workflow.cluster.session import read_as_typed, table_on_cluster
from gaintree.workflow.dataset import (
    blank_target,
    choose_roles,
    choose_task,
    integer_category_notices,
    with_exact_names,
)
from gaintree.workflow.experiment import leak_notices
from gaintree.workflow.identifiers import Reason, find_identifiers, without_identifiers
from gaintree.workflow.options import FitOptions
from gaintree.workflow.validation_rows import with_validation


def fit_on_cluster(
    data: TableLike, options: FitOptions
) -> tuple[FitResult, float | Errors, list[Message]]:
    """The fit, its score on the training rows, and the notices, which are logged too."""
    if options.merge_case:
        raise ParameterError(read_as_typed("merge_case"))
    with table_on_cluster(options.scheduler, data, options) as given:
        names = list(map(str, given.columns))
        table = given if names == list(given.columns) else given.rename(columns=str)
        options = with_exact_names(options, names)
        roles = choose_roles(options, names)
        target, weight, exposure, inputs, doubtful, notices = roles
        for name, order in options.orders(names).items():
            table = _with_order(table, name, order) if name in inputs else table
        inputs = without_identifiers(inputs, _identifiers(table, doubtful), notices)
        labelled, values = _rows_with_target(table, target, notices)
        as_text = target in options.categorical and values.dtype.is_float()
        task = choose_task(
            values.cast(pl.String) if as_text else values, options.wanted_task, notices
        )
        log(*notices)

        if exposure:
            labelled, weight = _with_rates(labelled, target, exposure, weight), exposure
        X, y, weights = labelled[inputs], labelled[target], labelled[weight] if weight else None
        if task == "classification" and (as_text or values.dtype.is_temporal()):
            y = y.astype("string")
        partitions = Partitions.read(
            X,
            y,
            regression=task == "regression",
            sample_weight=weights,
            categorical_features=[name for name in inputs if name in options.categorical],
        )
        read = partitions.schema.columns
        if text := [c.name for c in read if c.name in options.numeric and c.kind != "number"]:
            raise ParameterError(
                "On a cluster, {option} cannot make numbers of {names}. Store them as numbers.",
                option=Option("numeric"),
                names=some_names(text),
            )
        settings, on_validation = with_validation(options, partitions.schema)
        log(*on_validation)
        notices += on_validation
        # Learning uses the partitions up.
        is_rate = settings.criterion == "poisson"
        some_rows = partitions.map_reduce(
            partial(sample, is_rate=is_rate), partial(merge_samples, is_rate=is_rate)
        )
        with progress_bar("Learning", options.verbose) as progress:
            fitted = fit_partitions(partitions, settings, progress)
        schema = roles.noted_in(fitted.model.schema)
        fitted = replace(fitted, model=replace(fitted.model, schema=schema))
        pairs = zip(read, fitted.model.schema.columns, strict=True)
        coded = integer_category_notices(
            [column.name for column, taken in pairs if column.kind != taken.kind]
        )
        log(*coded, *(leaks := leak_notices(fitted.model, some_rows)))
        return fitted, _score(Tree(fitted.model), X, y, weights), notices + coded + leaks


def _with_order(table: Native, name: str, order: str) -> Native:
    """The table with one column as ordered categories."""

    def texts(frame: Native) -> pl.Series:
        return as_texts(_column_of(frame, name))

    def describe(text: str) -> Message:
        return Message("Column {name!r} holds {cell}", name=name, cell=Cell(text))

    parts = table[[name]].map_partitions(
        lambda frame: texts(frame).unique(maintain_order=True).to_pandas(), meta=(name, object)
    )
    cells = pl.Series(name, parts.compute().dropna().tolist(), pl.String)
    dtype = pd.CategoricalDtype(in_order(cells, order, describe).to_pandas().cat.categories, True)

    def convert(frame: Native) -> Native:
        frame = frame.copy(deep=False)
        frame[name] = texts(frame).to_pandas().astype(dtype).array
        return frame

    return table.map_partitions(convert, meta=make_meta(table).astype({name: dtype}))


def _identifiers(table: Native, names: list[str]) -> dict[str, Reason]:
    tops = table[names].map_partitions(pd.DataFrame.head, GLANCE_ROWS, enforce_metadata=False)
    glance = pl.DataFrame()
    for top in tops.partitions if names else ():
        glance = pl.concat((glance, pl.from_pandas(top.compute())), how="diagonal_relaxed")
        if glance.height >= GLANCE_ROWS:
            break
    return find_identifiers(glance, whole=lambda name: _DaskColumn(table[name]))


class _DaskColumn:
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


def _rows_with_target(
    table: Native, target: str, notices: list[Message]
) -> tuple[Native, pl.Series]:
    """The rows that have a target, and enough of its values to judge the task by."""
    each = (
        table[[target]]
        .map_partitions(_tally_target, meta=(None, object), enforce_metadata=False)
        .to_delayed()
    )
    values, dropped = dask.delayed(_merge_targets)(each).compute()
    if values.is_empty():
        raise blank_target(target)
    if not dropped:
        return table, values
    template = "{dropped} ({option} to predict another column)."
    notices.append(
        Message(template, dropped=dropped_rows(dropped, target), option=Option("target", ...))
    )
    return table.map_partitions(_with_target, target, meta=table), values


def _with_rates(table: Native, target: str, exposure: str, weight: str | None) -> Native:
    names = [name for name in (target, exposure, weight) if name]
    if text := [name for name in names if not pd.api.types.is_numeric_dtype(table[name].dtype)]:
        template = "For rates, {names} must hold numbers. Store them as numbers."
        raise DataError(template, names=some_names(text))

    def convert(frame: Native, partition_info: dict[str, int]) -> Native:
        def place(row: int) -> Message:
            return Message("row {row} of partition {n}", row=row, n=partition_info["number"])

        rates = with_rates(pl.from_pandas(frame[names]), target, exposure, weight, place)
        return frame.assign(**{name: rates[name].to_numpy() for name in (target, exposure)})

    meta = make_meta(table).astype({target: float, exposure: float})
    return table.map_partitions(convert, meta=meta)


def _column_of(frame: Native, name: str) -> pl.Series:
    cells = pl.from_pandas(frame[[name]]).to_series()
    return cells.fill_nan(None) if cells.dtype.is_float() else cells


def _with_target(frame: Native, target: str) -> Native:
    return frame[_column_of(frame, target).is_not_null().to_numpy()]


def _tally_target(frame: Native) -> tuple[pl.Series, int]:
    y = _column_of(frame, frame.columns[0])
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
    is_rate = tree.model.is_rate

    def loss(values: Native) -> Native:
        return mean(deviances(y, values) if is_rate else (y - values) ** 2)

    error, whole = dask.compute(loss(tree.predict(X)), loss(mean(y)))
    return Errors(error if is_rate else math.sqrt(error), 1 - error / whole if whole else None)
