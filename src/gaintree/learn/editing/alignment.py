"""Brings a model and a table to one schema, and recalls the settings of the model."""

from dataclasses import fields, replace
from functools import partial
from itertools import starmap
from typing import Any

import numpy as np

from gaintree.arrays import Array
from gaintree.data.classes import no_known_class
from gaintree.data.encoded import TrainingTable
from gaintree.data.missing import level_codes
from gaintree.data.raw import recode
from gaintree.data.values import some_names
from gaintree.errors import DataError
from gaintree.learn.algorithms import RECIPES
from gaintree.learn.settings import Settings
from gaintree.messages import Cell, Message, Option
from gaintree.tree.nodes import VALUES, Model
from gaintree.tree.records import to_nodes, to_records
from gaintree.tree.schema import BLANK_CODE, UNSEEN_CODE, Column, Label


def settings_of(model: Model, n_jobs: int | None) -> Settings:
    """A tree from elsewhere gets the algorithm whose splits are most like its own."""
    schema, known = model.schema, {each.name for each in fields(Settings)}
    algorithm = model.algorithm
    if algorithm not in RECIPES:
        algorithm = "id3" if schema.classes and (model.nodes.split == VALUES).any() else "cart"
    given: dict[str, Any] = {name: value for name, value in model.options.items() if name in known}
    # `auto` may have chosen its criterion, and may choose again.
    if model.is_rate or (algorithm != "auto" and model.criterion in RECIPES[algorithm].criteria):
        given["criterion"] = model.criterion
    if model.class_weights is not None:
        given["class_weight"] = dict(zip(schema.classes, model.class_weights.tolist(), strict=True))
    if model.monotone:
        event = None if model.event is None else schema.classes[model.event]
        given |= {"monotonic_cst": model.monotone, "event": event}
    numeric = frozenset(each.name for each in schema.columns if not each.is_categorical)
    given |= {"algorithm": algorithm, "n_jobs": n_jobs, "numeric": numeric}
    return Settings(**given)


def aligned(model: Model, table: TrainingTable) -> tuple[Model, TrainingTable, list[Message]]:
    """Both with the levels and classes that either has, and what that changed.

    The table has the model's columns, in their order. It loses the rows that weigh nothing.
    """
    table, old = _weighty_rows(model, table), model.schema
    pairs = zip(old.columns, table.schema.columns, table.columns, strict=True)
    joined = partial(_joined, is_sorted=not old.table_order)
    columns, cells = zip(*starmap(joined, pairs), strict=True)
    target, codes = joined(old.target, table.schema.target, table.target)
    schema = replace(old, columns=columns, target=target)
    table = TrainingTable(schema, list(cells), codes.astype(table.target.dtype), table.weights)
    notices, changes = [], list(zip(old.columns, columns, strict=True))
    if target.levels != old.classes:
        if not np.isin(codes, [target.codes[each] for each in old.classes]).any():
            raise no_known_class(target.name)
        model = _with_classes(model, target)
        new = [each for each in target.levels if each not in old.target.codes]
        template = "Classes that training never saw are added: {names}."
        notices.append(Message(template, names=some_names(new, Cell)))
    ordered = [(own, new) for own, new in changes if own.kind == "ordered"]
    if unknown := [own.name for own, new in ordered if not new.levels]:
        notices.append(lost_order(unknown))
    if unordered := [own.name for own, new in ordered if new.kind != own.kind]:
        template = "New levels leave {names} without an order ({option} to place them)."
        notices.append(
            Message(template, names=some_names(unordered), option=Option("ordered", ...))
        )
    nodes = model.nodes
    if any(own.levels not in (new.levels, ()) for own, new in changes):
        nodes = to_nodes(schema, to_records(model))
    return replace(model, schema=schema, nodes=nodes), table, notices


def lost_order(names: list[str]) -> Message:
    """Says that some ordered columns of a saved tree cannot be split."""
    template = "A model keeps no order for untested columns. To split on {names}, give {option}."
    return Message(template, names=some_names(names), option=Option("ordered", ...))


def _weighty_rows(model: Model, table: TrainingTable) -> TrainingTable:
    """The learner would drop the others too, but with levels that the model may list."""
    kept = table.row_weights() > 0
    if model.class_weights is not None:
        weightless = np.flatnonzero(model.class_weights == 0)
        codes = level_codes(table.schema.classes, model.schema.target)
        kept &= ~np.isin(codes, weightless)[table.target]
    if not kept.any():
        raise DataError("Every row of the table has a weight of zero. Give rows that count.")
    return table if kept.all() else table.take(kept)


def _joined(own: Column, given: Column, cells: Array, *, is_sorted: bool) -> tuple[Column, Array]:
    """One column for the model's and the table's, with the table's cells as it encodes them."""
    if not own.is_categorical:
        own = replace(own, is_binary=given.is_binary)
        return (given if given.is_categorical or given.notation else own), cells
    levels: tuple[Label, ...] = given.levels
    if not given.is_categorical:
        # ID3 took these numbers as codes, or the column is all blank.
        values, codes = np.unique(cells, return_inverse=True)
        levels = tuple(int(each) for each in values[~np.isnan(values)])
        given = replace(given, kind="category", levels=levels)
        cells = np.where(codes < len(levels), codes, BLANK_CODE)
    if not own.levels:
        if own.kind == "ordered" != given.kind:
            return own, np.full(len(cells), BLANK_CODE, np.int8)
        return given, recode(cells, list(range(len(levels))), len(levels))
    is_met = np.bincount(cells.astype(np.int64) + 1, minlength=len(levels) + 1)[1:] > 0
    found = zip(levels, level_codes(levels, own), is_met, strict=True)
    if new := [level for level, code, met in found if met and code == UNSEEN_CODE]:
        if given.kind == "ordered" and set(own.levels) <= set(levels):
            own = replace(own, kind="ordered", levels=levels)
        else:
            both = [*own.levels, *new]
            both.sort(key=lambda each: (isinstance(each, str), each) if is_sorted else ())
            own = replace(own, kind="category", levels=tuple(both))
    return own, recode(cells, level_codes(levels, own), len(own.levels))


def _with_classes(model: Model, target: Column) -> Model:
    """The model with more classes, which it has not counted. Their mistakes cost 1."""
    nodes, count = model.nodes, len(target.levels)
    places = np.array([target.codes[each] for each in model.schema.classes])
    counts, value = np.zeros((2, len(nodes), count))
    counts[:, places], value[:, places] = nodes.counts, nodes.value
    costs, weights = 1 - np.eye(count), np.ones(count)
    if model.costs is not None:
        costs[places] = model.costs.max(axis=1, keepdims=True)
        costs[np.ix_(places, places)] = model.costs
    if model.class_weights is not None:
        weights *= model.class_weights[model.class_weights > 0].min()
        weights[places] = model.class_weights
    return replace(
        model,
        schema=replace(model.schema, target=target),
        nodes=replace(nodes, counts=counts, value=value),
        named_event=None if model.event is None else int(places[model.event]),
        costs=None if model.costs is None else costs,
        class_weights=None if model.class_weights is None else weights,
    )
