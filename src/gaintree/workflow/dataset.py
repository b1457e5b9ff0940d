"""Chooses a table's target, its task and the columns to learn from, and says what was assumed."""

from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import polars as pl

from gaintree.arrays import Array, Longs
from gaintree.data.columns import training_column
from gaintree.data.encode import training_table
from gaintree.data.encoded import TrainingTable
from gaintree.data.exposure import with_rates
from gaintree.data.places import row_place
from gaintree.data.reading.formats import read_grid
from gaintree.data.reading.grid import Grid
from gaintree.data.reading.inference import TypedTable, infer_types
from gaintree.data.reading.options import find_column, find_columns
from gaintree.data.reading.tested import dropped_rows
from gaintree.data.tables import TableLike, open_table
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.messages import Message, Option, log
from gaintree.tree.schema import Column, Schema
from gaintree.workflow.identifiers import find_identifiers, is_whole, without_identifiers
from gaintree.workflow.options import DataOptions, Task

OptionsT = TypeVar("OptionsT", bound=DataOptions)

_MOST_NUMBER_CLASSES = 10
_COLUMN_LISTS = ("ignore", "keep", "categorical", "numeric", "merge_case", "keep_case")


class Roles(NamedTuple):
    """What a table's columns are for, as far as their names and the options tell.

    Attributes:
        inputs: The columns to learn from, identifiers included.
        doubtful: Those of them that are left out if they prove to be identifiers.
        notices: Says which column is the target, if none was named.
    """

    target: str
    weight: str | None
    exposure: str | None
    inputs: list[str]
    doubtful: list[str]
    notices: list[Message]

    def noted_in(self, schema: Schema) -> Schema:
        """The schema with the columns that weighed its rows."""
        exposure, weight = (Column(name) if name else None for name in (self.exposure, self.weight))
        return replace(schema, exposure=exposure, weight=weight)


@dataclass(frozen=True)
class SetAside:
    """The ignored columns and the identifiers, untyped until validation asks for one.

    Attributes:
        names: All the table's columns.
        has_target: Whether each row of `grid` is one of the dataset's.
    """

    grid: Grid
    names: list[str]
    options: DataOptions
    has_target: pl.Series

    def row_numbers(self) -> Longs:
        """The dataset's rows counted from 1 in the whole table, unless that numbers them itself.

        It does so by a first column that is set aside, and rises from 1, perhaps with gaps.
        """
        numbers = pl.int_range(1, len(self.has_target) + 1, eager=True)
        if self.names[0] in self.grid.cells.columns:
            own = self.grid.cells[self.names[0]]
            own = (
                own.cast(pl.Int64, strict=False)
                if own.dtype == pl.String or is_whole(own)
                else numbers
            )
            if not own.has_nulls() and own[0] == 1 and (own.diff() > 0).all():
                numbers = own
        return numbers.filter(self.has_target).to_numpy()

    def encoded(self, name: str, *, categorical: bool) -> tuple[Column, Array]:
        """One of them as the learner would have had it. What was assumed is logged."""
        own = {role: [name] * (name in getattr(self.options, role)) for role in _COLUMN_LISTS}
        missing = {name: self.options.missing_by_column(self.names)[name]}
        ordered = {key: it for key, it in self.options.orders(self.names).items() if key == name}
        others = {"ignore": (), "missing": missing, "ordered": ordered}
        options = replace(self.options, **own | others)  # type: ignore[arg-type]
        typed = infer_types(replace(self.grid, cells=self.grid.cells[[name]]), options)
        log(*typed.notices)
        cells = open_table(typed.frame.filter(self.has_target)).read(0, name)
        return training_column(cells, name, categorical=categorical)


@dataclass(frozen=True)
class Dataset:
    """A table's rows that have a target, with its columns in their roles.

    Attributes:
        X: The columns to learn from.
        categorical: Those of them that hold integers as categories.
        weights: With an exposure, they include it, and `y` is a rate.
        notices: What was assumed or left out.
        source: The whole table as it was read, with each column's notation.
    """

    X: pl.DataFrame
    y: pl.Series
    weights: pl.Series | None
    regression: bool
    categorical: list[str]
    notices: list[Message]
    source: TypedTable
    aside: SetAside
    roles: Roles

    def encoded(self, n_threads: int = 1) -> TrainingTable:
        """The table as the learner takes it. Its schema keeps the spellings and notation."""
        table = training_table(
            self.X,
            self.y,
            regression=self.regression,
            sample_weight=self.weights,
            categorical_features=self.categorical,
            n_threads=n_threads,
        )
        return replace(table, schema=self.source.with_notation(self.roles.noted_in(table.schema)))


def read_dataset(data: TableLike, options: OptionsT) -> tuple[Dataset, OptionsT]:
    """A file or a table in memory as a `Dataset`, and the options with its columns' exact names."""
    grid = read_grid(data, options)
    names = grid.cells.columns
    if not grid.cells.height:
        raise DataError("The table has no rows to learn from.")
    options = with_exact_names(options, names)
    roles, task = choose_roles(options, names), options.wanted_task
    target, weight = roles.target, roles.exposure or roles.weight
    numbers = filter(None, (roles.weight, roles.exposure, target if task == "regression" else None))
    declared = {**grid.declared, **dict.fromkeys(numbers, "number")}
    source = infer_types(replace(grid, declared=declared), options)  # type: ignore[arg-type]
    notices = [*map(Message.of, source.notices), *roles.notices]

    index = names[0] if grid.header and names[0] in grid.unnamed else None
    found = find_identifiers(source.frame[roles.doubtful], index)
    inputs = without_identifiers(roles.inputs, found, notices)
    frame = _rows_with_target(source, roles, notices)
    regression = choose_task(frame[target], task, notices) == "regression"
    # Where the source has types, the text `1` is no integer, and nor is the float `1.0`.
    dtypes = grid.cells.schema
    coded = as_integers(frame[[n for n in inputs if not grid.typed or dtypes[n].is_numeric()]])
    typed = grid.cells[target].filter(source.frame[target].is_not_null()) if grid.typed else None
    used = {*inputs, target, roles.weight, roles.exposure}
    unused = pl.DataFrame([cells for cells in grid.cells if cells.name not in used])
    stored = {name: cells for name, cells in grid.stored.items() if name not in used}
    # A grid's own places would keep the whole file in memory.
    aside = replace(grid, cells=unused, stored=stored, place=row_place, notices=())
    dataset = Dataset(
        X=frame[inputs].with_columns(coded),
        y=frame[target] if regression else _as_classes(frame[target], typed),
        weights=frame[weight] if weight else None,
        regression=regression,
        categorical=[each.name for each in coded],
        notices=notices,
        source=source,
        aside=SetAside(aside, names, options, source.frame[target].is_not_null()),
        roles=roles,
    )
    return dataset, options


def with_exact_names(options: OptionsT, names: list[str]) -> OptionsT:
    """The options with each column spelt as the table spells it, and lists in the table's order."""
    exact = copy(options)
    for role in ("target", "weight", "exposure", "first"):
        if (given := getattr(options, role, None)) is not None:
            setattr(exact, role, find_column(given, names, Option(role)))
    for role in (*_COLUMN_LISTS, "increasing", "decreasing"):
        if found := find_columns(getattr(options, role, ()), names, Option(role)):
            setattr(exact, role, tuple(name for name in names if name in found))
    return exact


def choose_roles(options: DataOptions, names: list[str]) -> Roles:
    """The target is the last unused column, unless one is named. Names must be exact."""
    weight, exposure = (
        None if it is None else str(it) for it in (options.weight, options.exposure)
    )
    usable = [name for name in names if name not in {*options.ignore, weight, exposure}]
    if len(usable) < 2:
        separator = Message("a file's {option}", option=Option("separator"))
        raise DataError(
            "A tree needs a target and another column, but there is only {names}. Check {what}.",
            names=some_names(usable) or "nothing",
            what=Option("ignore") if len(names) > 1 else separator,
        )
    target = usable[-1] if options.target is None else str(options.target)
    is_amount = options.wanted_task == "regression"
    categorical = [name for name in options.categorical if is_amount or name != target]
    uses = {
        "ignore": options.ignore,
        "categorical": categorical,
        "ordered": [*options.orders(names)],
    }
    for role, column in {"exposure": exposure, "weight": weight, "target": target}.items():
        for other, columns in uses.items():
            if column in columns:
                raise ParameterError(
                    "{column!r} is the {role}, so {other} cannot name it.",
                    column=column,
                    role=Option(role),
                    other=Option(other),
                )
        uses[role] = [column] if column else []
    inputs, kept = [name for name in usable if name != target], {*options.keep, *uses["ordered"]}
    template = "Target: {column!r}, the last column ({option} to choose another)."
    notice = Message(template, column=target, option=Option("target", ...))
    doubtful = [name for name in inputs if name not in kept]
    return Roles(target, weight, exposure, inputs, doubtful, [notice] * (options.target is None))


def integer_category_notices(names: list[str]) -> list[Message]:
    """Says which columns of numbers ID3 takes as categories, if any."""
    template = (
        "ID3 takes the few consecutive whole numbers of {names} as categories "
        "({option} to cut them at a threshold)."
    )
    return [Message(template, names=some_names(names), option=Option("numeric", ...))] * bool(names)


def blank_target(target: str) -> DataError:
    """The error for a target that no row has."""
    return DataError(
        "The target {column!r} is blank in every row. Choose another with {option}.",
        column=target,
        option=Option("target", ...),
    )


def _rows_with_target(source: TypedTable, roles: Roles, notices: list[Message]) -> pl.DataFrame:
    frame, (target, weight, exposure, *_) = source.frame, roles
    has_target = frame[target].is_not_null()
    if not has_target.any():
        raise blank_target(target)
    if weight:
        numbers = frame[weight] if frame[weight].dtype != pl.Enum else frame[weight].cast(pl.String)
        is_bad = (numbers.cast(pl.Float64, strict=False) < 0).fill_null(True) & has_target
        if is_bad.any():
            raise DataError(
                "The weight {column!r} is blank or negative in {place}. "
                "Give every row a weight of 0 or more.",
                column=weight,
                place=source.place(is_bad.arg_true()[0]),
            )
    if exposure:
        frame = with_rates(frame, target, exposure, weight, source.place)
    if has_target.all():
        return frame
    place = source.place((~has_target).arg_true()[0])
    dropped = dropped_rows(frame[target].null_count(), target)
    template = "{dropped}, first in {place} ({option} to predict another column)."
    notices.append(Message(template, dropped=dropped, place=place, option=Option("target", ...)))
    return frame.filter(has_target)


def choose_task(y: pl.Series, given: Task | None, notices: list[Message]) -> Task:
    """The task that was given, if it suits the target, or else the one that does."""
    if y.dtype.is_temporal() and given != "classification":
        raise DataError(
            "The target {column!r} holds dates or times. Choose another with {target}, "
            "or give {task}.",
            column=y.name,
            target=Option("target", ...),
            task=Option("task", "classification"),
        )
    is_continuous = y.dtype.is_numeric() and not is_whole(y)
    if given == "classification" and is_continuous:
        raise DataError(
            "The target {column!r} is continuous, with {n:,} values. Give {task}, "
            "or {categorical} if these are classes.",
            column=y.name,
            n=y.n_unique(),
            task=Option("task", "regression"),
            categorical=Option("categorical", y.name),
        )
    if given is not None:
        return given
    if is_continuous or (y.dtype.is_numeric() and y.n_unique() > _MOST_NUMBER_CLASSES):
        template = "Task: regression, as {column!r} holds amounts ({option} to override)."
        notices.append(Message(template, column=y.name, option=Option("task", ...)))
        return "regression"
    template = "Task: classification, with {n:,} classes ({option} to override)."
    if y.n_unique() == 1:
        template = "Task: classification, with {n} class ({option} to override)."
    notices.append(Message(template, n=y.n_unique(), option=Option("task", ...)))
    return "classification"


def _as_classes(y: pl.Series, typed: pl.Series | None) -> pl.Series:
    """Class labels. Those that the source `typed` stay as they were, unless some were merged."""
    if y.dtype.is_temporal():
        return y.cast(pl.String)
    if typed is not None and y.dtype == pl.String and typed.n_unique() == y.n_unique():
        is_label = is_whole(typed) or typed.dtype in (pl.String, pl.Categorical, pl.Boolean)
        y = typed if is_label else y
    if y.dtype.is_numeric() and (typed is None or not y.dtype.is_float()):
        whole = y.cast(pl.Int64, strict=False)
        return y if whole.has_nulls() else whole
    return next(iter(as_integers(y.to_frame())), y) if typed is None else y


def as_integers(frame: pl.DataFrame) -> list[pl.Series]:
    """Categories such as 2 and 10 as integers, which sort and export as the file's numbers do."""
    found = []
    for column in (each for each in frame if each.dtype == pl.String):
        if column.head(1).cast(pl.Int64, strict=False).count() == column.head(1).count():
            integers = column.cast(pl.Int64, strict=False)
            if integers.count() and integers.cast(pl.String).equals(column):
                found.append(integers)
    return found
