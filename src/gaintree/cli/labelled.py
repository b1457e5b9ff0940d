"""Reads a test file: the columns that a saved tree tests, with the right answers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from gaintree.arrays import Array
from gaintree.cli.console import notice
from gaintree.cli.reading_options import ColumnOptions, FileOptions
from gaintree.data.encode import encode_columns
from gaintree.data.encoded import TrainingTable
from gaintree.data.limits import MAX_CLASSES
from gaintree.data.matching import match_tested
from gaintree.data.reading import read_for
from gaintree.data.target import encode_target, encode_weights
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.learn.preparation import check_targets
from gaintree.tree.nodes import Model
from gaintree.tree.routing import routes_of
from gaintree.tree.schema import Column, Schema


def read_answered(
    model: Model, path: Path, file: FileOptions, target: Column, weight: str | None = None
) -> pl.DataFrame:
    """The tested columns, the target and any weight, of the rows that have a target."""
    schema = model.schema
    weights = [Column(weight)] if weight else []
    wanted = [*_tested(model), *weights, target]
    if len({column.name for column in wanted}) < len(wanted):
        raise ParameterError(
            "--target and --weight must name two columns that the tree does not test."
        )
    extra = [column for column in weights if column.name not in schema.positions]
    known = Schema((*schema.columns, *extra), target, schema.named)
    table = read_for(known, path, file.for_reader(), wanted)
    notice(*table.notices)
    frame = table.frame.drop_nulls(target.name)
    if not frame.height:
        raise DataError(f"No row has a {target.name!r} to compare with. Give rows that have one.")
    if dropped := table.frame.height - frame.height:
        notice(f"Dropped {dropped:,} row{'s' * (dropped > 1)} with no {target.name!r}.")
    if frame.height in frame.null_count().row(0):
        # This warns of a tested column that has lost its values.
        match_tested(replace(model, schema=replace(schema, named=True)), frame)
    return frame


def read_labelled(
    model: Model, path: Path, file: FileOptions, roles: ColumnOptions
) -> TrainingTable:
    """The rows that have a target, encoded as the model's were. New classes follow its own."""
    schema, tested = model.schema, _tested(model)
    target = replace(schema.target, name=roles.target or schema.target.name)
    frame = read_answered(model, path, file, target, roles.weight)
    if schema.is_regression:
        actual = encode_target(frame[target.name], regression=True)[1]
    else:
        target, actual = _classes(target, frame[target.name])
    schema = Schema(tested, target)
    weights = encode_weights(frame[roles.weight] if roles.weight else None, frame.height)
    encoded = TrainingTable(
        schema, encode_columns(schema, frame, range(len(tested))), actual, weights
    )
    check_targets(encoded)
    return encoded


def _tested(model: Model) -> tuple[Column, ...]:
    return tuple(model.schema.columns[at] for at in routes_of(model).tested)


def _classes(target: Column, labels: pl.Series) -> tuple[Column, Array]:
    """The target with the classes that training never saw, and each row's code."""
    distinct = labels.unique().sort().to_list()
    unseen = [label for label in distinct if label not in target.codes]
    if len(unseen) > MAX_CLASSES:
        raise DataError(
            f"{target.name!r} has {len(unseen):,} values that are none of the tree's classes. "
            "Name the column of classes with --target."
        )
    if unseen:
        notice(f"Classes that training never saw count as errors: {some_names(unseen)}.")
    target = replace(target, levels=(*target.levels, *unseen))
    codes = np.array([target.codes[label] for label in distinct], np.int32)
    return target, codes[labels.rank("dense").to_numpy() - 1]
