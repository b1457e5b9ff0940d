"""Reads a table to edit or refit a saved tree by: every column, as its training file was read."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from gaintree.data.encode import encode_columns, training_table
from gaintree.data.encoded import TrainingTable
from gaintree.data.reading.grid import Grid
from gaintree.data.reading.inference import TypedTable, infer_types
from gaintree.data.reading.options import ReadOptions
from gaintree.data.reading.tested import answered_rows, by_name, read_beside, with_exposure
from gaintree.data.spelling import match_names, sources_among
from gaintree.data.tables import TableLike
from gaintree.data.values import some_names
from gaintree.errors import ParameterError
from gaintree.learn.editing.alignment import aligned, settings_of
from gaintree.learn.editing.editor import Editor
from gaintree.learn.fitting import arranged
from gaintree.messages import Message, Option, log
from gaintree.options import refuse_unknown, values_of
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Column, Kind
from gaintree.workflow.dataset import as_integers, with_exact_names
from gaintree.workflow.experiment import Experiment, source_name
from gaintree.workflow.options import DataOptions
from gaintree.workflow.scoring import as_tree


def open_editor(
    tree: object, data: TableLike, given: Mapping[str, Any]
) -> tuple[Editor, Experiment]:
    """A tree with any rows in its nodes, and what a report says of them. Notices are logged."""
    refuse_unknown(given, DataOptions)
    model, table, notices = _read_rows(as_tree(tree).model, data, DataOptions(**given))
    model, table, changes = aligned(model, arranged(table, settings_of(model, None)))
    log(*changes)
    editor = Editor.of(model, table, None)
    settings = editor.learner.settings
    options = tuple(Option(*each) for each in settings.given().items())
    return editor, Experiment(table, settings, (*notices, *changes), source_name(data), options)


def with_names(model: Model, options: DataOptions) -> Model:
    """The model for tables whose target, weight and exposure have the names given."""
    schema = with_exposure(model, options.exposure).schema
    if options.target is not None:
        schema = replace(schema, target=replace(schema.target, name=str(options.target)))
    if options.weight is not None:
        weight = replace(schema.weight or Column(""), name=str(options.weight))
        schema = replace(schema, weight=weight)
    return replace(model, schema=schema)


def _read_rows(
    model: Model, data: TableLike, options: DataOptions
) -> tuple[Model, TrainingTable, list[Message]]:
    """The model with the columns and kinds that were named, its table, and the logged notices."""
    model = with_names(model, options)
    schema, notices = model.schema, list[Message]()
    target, weight, is_named = schema.target, schema.weight, options.weight is not None
    if target.name in schema.positions:
        template = "{column!r} is one of the tree's inputs. Name another column with {option}."
        raise ParameterError(template, column=target.name, option=Option("target", ...))
    needed = [*filter(None, (target, schema.exposure, weight if is_named else None))]
    read = read_beside(
        model, data, options, target, needed, [weight] if weight and not is_named else []
    )
    if weight and weight.name not in read.frame:
        template = "The table has no {column!r}, so each row counts once ({option} to name it)."
        notices.append(Message(template, column=weight.name, option=Option("weight", ...)))
        weight = None
    untested, columns = _read_untested(model, read.grid, options, taken=read.frame.columns)
    model = replace(model, schema=replace(schema, columns=columns, weight=weight))
    frame = read.frame.with_columns(untested.frame)
    if lacking := [name for name in schema.positions if name not in frame]:
        template = "No new split can test {names}: the table lacks it, or it is ignored."
        notices.append(Message(template, names=some_names(lacking)))
    frame = frame.with_columns(pl.lit(np.nan).alias(name) for name in lacking)
    notices = [*read.notices, *untested.notices, *notices]
    frame, notices = answered_rows(
        model, frame, target.name, weight.name if weight else None, notices
    )
    table = _encoded(model, frame, untested, lacking)
    # The columns that `keep` adds are of the kinds that the table has them in.
    added = table.schema.columns[len(schema.columns) :]
    schema = replace(model.schema, columns=(*columns[: len(schema.columns)], *added))
    importances = np.pad(model.importances, (0, len(added)))
    return replace(model, schema=schema, importances=importances), table, notices


def _read_untested(
    model: Model, grid: Grid, options: DataOptions, taken: list[str]
) -> tuple[TypedTable, tuple[Column, ...]]:
    """A model keeps no notation for these, so they are read afresh, as the kinds that they were.

    Also gives the model's columns, with any kinds that the options change, and those to `keep`.
    """
    schema, names = model.schema, grid.cells.columns
    options, orders = with_exact_names(options, names), options.orders(names)
    own = {
        source: schema.columns[schema.positions[name]]
        for name, source in sources_among(schema.positions, names).items()
        if source in orders or (name not in taken and source not in options.ignore)
    }
    known = sources_among([*schema.positions, *taken], names).values()
    added = [name for name in options.keep if name not in {*known, *options.ignore}]
    own |= {name: Column(name) for name in added}
    kinds: dict[str, Kind] = {
        **dict.fromkeys(options.numeric, "number"),
        **dict.fromkeys(options.categorical, "category"),
        **dict.fromkeys(orders, "ordered"),
    }
    for source in kinds.keys() & own.keys():
        if own[source].name not in taken:
            own[source] = Column(own[source].name, kinds[source])
    has_kind = [name for name in own if name in kinds or name not in added]
    texts = [name for name in has_kind if not grid.typed or grid.cells.schema[name] == pl.String]
    missing = [
        entry
        for entry in map(str, model.options.get("missing", ()))  # type: ignore[arg-type]
        if entry.find("=") < 1 or match_names([entry.partition("=")[0]], names)
    ]
    given: dict[str, Any] = values_of(options, ReadOptions) | {
        "missing": [*missing, *options.missing],
        "ignore": [name for name in names if name not in own],
        "numeric": [name for name in texts if own[name].kind == "number"],
        "categorical": [name for name in texts if own[name].is_categorical],
    }
    typed = infer_types(replace(grid, notices=()), ReadOptions(**given))
    codes = typed.frame.select(pl.col(pl.String))
    if model.algorithm == "id3":
        codes = codes.select(pl.all().str.replace(r"\.0+$", ""))  # it read 1.0 as the code 1
    frame = typed.frame.with_columns([] if grid.typed else as_integers(codes))
    renamed = replace(
        typed,
        frame=frame.rename({source: column.name for source, column in own.items()}),
        spellings={own[source].name: each for source, each in typed.spellings.items()},
        notations={own[source].name: each for source, each in typed.notations.items()},
    )
    columns = {each.name: each for each in (*schema.columns, *own.values())}
    return renamed, tuple(columns.values())


def _encoded(
    model: Model, frame: pl.DataFrame, untested: TypedTable, lacking: list[str]
) -> TrainingTable:
    """Categories have the table's own levels, which may be more or fewer than the model's."""
    schema = by_name(model).schema
    weight = schema.exposure or schema.weight
    table = training_table(
        frame[list(schema.positions)],
        frame[schema.target.name],
        regression=schema.is_regression,
        sample_weight=frame[weight.name] if weight else None,
        categorical_features=[each.is_categorical for each in schema.columns],
    )
    columns, cells = list(table.schema.columns), list(table.columns)
    for at, own in enumerate(schema.columns):
        if own.name in untested.notations:
            columns[at] = untested.noted(columns[at])
        elif own.name not in lacking and not own.is_categorical:
            columns[at], [cells[at]] = own, encode_columns(schema, frame, [at])
        else:
            columns[at] = replace(columns[at], notation=own.notation)
    return replace(table, schema=replace(table.schema, columns=tuple(columns)), columns=cells)
