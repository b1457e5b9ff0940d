"""From a file and the options to a table that is ready to learn from, saying what was assumed."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from gaintree.cli.identifiers import find_identifiers, is_whole, without_identifiers
from gaintree.cli.learning_options import LearningOptions
from gaintree.cli.reading_options import ColumnOptions, FileOptions, Task
from gaintree.data.encode import training_table
from gaintree.data.encoded import TrainingTable
from gaintree.data.reading.formats import read_grid
from gaintree.data.reading.inference import TypedTable, infer_types
from gaintree.data.reading.options import find_column, find_columns
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.learn.preparation import coded_columns
from gaintree.learn.settings import Settings

LAST_COLUMN = "Target: {!r}, the last column (--target to choose another)."
NO_TARGETS = "The target {!r} is blank in every row. Choose another with --target."
_MOST_NUMBER_CLASSES = 10


@dataclass(frozen=True)
class Examples:
    """A file's rows that have a target, with its columns in their roles.

    Attributes:
        categorical: The columns of `X` that hold integers as categories.
        numeric: The columns that must stay numbers, though they look like codes.
        notices: What was assumed or left out, a line each.
        source: The whole file as it was read.
    """

    X: pl.DataFrame
    y: pl.Series
    weights: pl.Series | None
    regression: bool
    categorical: list[str]
    numeric: frozenset[str]
    notices: list[str]
    source: TypedTable


class Training(NamedTuple):
    """All that `learn.fitting.fit` needs, with the examples that it was made from."""

    table: TrainingTable
    settings: Settings
    notices: list[str]
    examples: Examples


def prepare_training(
    data: Path, file: FileOptions, columns: ColumnOptions, learning: LearningOptions
) -> Training:
    """Read and encode a file. The schema keeps the file's spellings and notation."""
    examples = read_examples(data, file, columns)
    table = training_table(
        examples.X,
        examples.y,
        regression=examples.regression,
        sample_weight=examples.weights,
        categorical_features=examples.categorical,
    )
    table = replace(table, schema=examples.source.describe(table.schema))
    settings = replace(learning.settings(table.schema), numeric=examples.numeric)
    notices = [*examples.notices, *code_notices(coded_columns(table, settings))]
    return Training(table, settings, notices, examples)


def code_notices(names: list[str]) -> list[str]:
    """Says which columns of numbers ID3 takes as categories, if any."""
    line = (
        f"ID3 takes the few consecutive whole numbers of {some_names(names)} as categories "
        "(--numeric to cut them at a threshold)."
    )
    return [line] if names else []


def read_examples(data: Path, file: FileOptions, columns: ColumnOptions) -> Examples:
    """Read a file, and choose its target, its task and the columns to learn from."""
    options = replace(
        file.for_reader(),
        categorical=columns.categorical or (),
        numeric=columns.numeric or (),
        ignore=columns.ignore or (),
        merge_case=columns.merge_case or (),
        keep_case=columns.keep_case or (),
    )
    grid = read_grid(data, options)
    names = grid.cells.columns
    if not grid.cells.height:
        raise DataError("The file has a header but no rows to learn from.")
    weight = find_column(columns.weight, names, "--weight") if columns.weight else None
    target = choose_target(columns, names, weight)
    numeric = [name for name in (weight, target if columns.task == "regression" else None) if name]
    source = infer_types(grid, replace(options, numeric=[*options.numeric, *numeric]))
    notices = list(source.notices)
    if columns.target is None:
        notices.append(LAST_COLUMN.format(target))

    index = names[0] if grid.header and names[0] in grid.unnamed else None
    inputs = [name for name in source.frame.columns if name not in {target, weight}]
    keep = find_columns(columns.keep or (), names, "--keep")
    found = find_identifiers(source.frame[[name for name in inputs if name not in keep]], index)
    inputs = without_identifiers(inputs, found, notices)
    frame = _rows_with_target(source, target, weight, notices)
    y = frame[target]
    regression = choose_task(y, columns.task, notices) == "regression"
    coded = [each for each in map(_as_integers, frame[inputs]) if each is not None]
    return Examples(
        X=frame[inputs].with_columns(coded),
        y=y if regression else _as_classes(y),
        weights=frame[weight] if weight else None,
        regression=regression,
        categorical=[each.name for each in coded],
        numeric=frozenset(find_columns(options.numeric, names, "--numeric")),
        notices=notices,
        source=source,
    )


def choose_target(columns: ColumnOptions, names: list[str], weight: str | None) -> str:
    """The column that --target names, or the last that has no other use."""
    set_aside = find_columns(columns.ignore or (), names, "--ignore")
    if weight in set_aside:
        raise ParameterError(f"{weight!r} is the --weight, so it cannot be ignored.")
    usable = [name for name in names if name not in set_aside and name != weight]
    if len(usable) < 2:
        remedy = "Check --separator" if len(names) == 1 else "Ignore fewer columns"
        raise DataError(
            f"A tree needs a target and another column, but there is only "
            f"{some_names(usable) or 'nothing'}. {remedy}."
        )
    target = (
        usable[-1] if columns.target is None else find_column(columns.target, names, "--target")
    )
    if target not in usable:
        raise ParameterError(
            f"{target!r} is the --target, so it cannot be ignored or be the weight."
        )
    return target


def _rows_with_target(
    source: TypedTable, target: str, weight: str | None, notices: list[str]
) -> pl.DataFrame:
    frame = source.frame
    has_target = frame[target].is_not_null()
    if not has_target.any():
        raise DataError(NO_TARGETS.format(target))
    if weight and len(rows := ((frame[weight] < 0).fill_null(True) & has_target).arg_true()):
        raise DataError(
            f"The weight {weight!r} is blank or negative in {source.place(rows[0])}. "
            "Give every row a weight of 0 or more."
        )
    if not (dropped := frame[target].null_count()):
        return frame
    notices.append(
        f"Dropped {dropped:,} row{'s' * (dropped > 1)} with no {target!r}, first in "
        f"{source.place((~has_target).arg_true()[0])} (--target to predict another column)."
    )
    return frame.filter(has_target)


def choose_task(y: pl.Series, given: Task | None, notices: list[str]) -> Task:
    """The task that was given, if it suits the target, or else the one that does."""
    if y.dtype.is_temporal() and given != "classification":
        raise DataError(
            f"The target {y.name!r} holds dates or times. Choose another with --target, "
            "or give --task classification."
        )
    is_continuous = y.dtype.is_numeric() and not is_whole(y)
    if given == "classification" and is_continuous:
        raise DataError(
            f"The target {y.name!r} is continuous, with {y.n_unique():,} values. Give --task "
            f"regression, or --categorical {y.name!r} if these are classes."
        )
    if given is not None:
        return given
    if is_continuous or (y.dtype.is_numeric() and y.n_unique() > _MOST_NUMBER_CLASSES):
        notices.append(f"Task: regression, as {y.name!r} holds amounts (--task to override).")
        return "regression"
    count = y.n_unique()
    notices.append(
        f"Task: classification, with {count:,} class{'es' * (count > 1)} (--task to override)."
    )
    return "classification"


def _as_classes(y: pl.Series) -> pl.Series:
    if y.dtype.is_temporal():
        return y.cast(pl.String)
    if y.dtype.is_numeric():
        whole = y.cast(pl.Int64, strict=False)
        return y if whole.has_nulls() else whole
    coded = _as_integers(y)
    return y if coded is None else coded


def _as_integers(column: pl.Series) -> pl.Series | None:
    """Categories such as 2 and 10 as integers, which sort and export as the file's numbers do."""
    if (
        column.dtype != pl.String
        or column.head(1).cast(pl.Int64, strict=False).count() < column.head(1).count()
    ):
        return None
    integers = column.cast(pl.Int64, strict=False)
    return integers if integers.count() and integers.cast(pl.String).equals(column) else None
