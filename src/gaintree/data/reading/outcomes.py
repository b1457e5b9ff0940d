"""Reads new rows with what became of them, where any row, or the whole table, may lack that."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.classes import no_known_class
from gaintree.data.encoded import TrainingTable
from gaintree.data.exposure import check_counts
from gaintree.data.matching import match_table, match_tested
from gaintree.data.raw import recode
from gaintree.data.reading.options import FileOptions, find_column
from gaintree.data.reading.tested import by_name, read_beside, require_rates
from gaintree.data.series import Native
from gaintree.data.spelling import sources_among
from gaintree.data.tables import TableLike, open_table
from gaintree.data.target import encode_weights
from gaintree.errors import CellTypeError, DataError
from gaintree.messages import Message, Option, log
from gaintree.tree.batch import Batch
from gaintree.tree.nodes import Model
from gaintree.tree.schema import BLANK_CODE, Column, Schema


class Outcomes(NamedTuple):
    """A table as a tree reads it. What the table lacks is None.

    Attributes:
        target: Class codes, `BLANK_CODE` or `UNSEEN_CODE`; or numbers or counts, NaN for a blank.
        weights: How many rows each row counts as.
        source: All its columns, as they were given.
    """

    batch: Batch
    target: Array | None
    weights: Floats | None
    exposure: Floats | None
    source: TableLike

    def cases(self, schema: Schema) -> TrainingTable:
        """Every column that training had, tested or not. Only which cells are equal is kept."""
        table = open_table(self.source)
        sources = sources_among(schema.positions, names := table.names or [])
        places = {schema.positions[name]: names.index(source) for name, source in sources.items()}
        places = places or {at: at for at in range(min(table.n_columns, len(schema.columns)))}
        columns = tuple(schema.columns[at] for at in places)
        cells = [table.read(place, schema.columns[at].name)[0] for at, place in places.items()]
        target = np.zeros(table.n_rows) if self.target is None else np.nan_to_num(self.target)
        target = target if schema.is_regression else target.clip(0).astype(np.int32)
        return TrainingTable(Schema(columns, schema.target), cells, target, self.weights)


def read_outcomes(
    model: Model,
    data: TableLike,
    options: FileOptions,
    given: Mapping[str, Native],
    match: Callable[[TableLike], Batch] | None,
    weight: Column | None = None,
) -> Outcomes:
    """The tested columns, and whichever of the target, the weight and the exposure there are.

    Args:
        model: The tree.
        data: A file or a table.
        options: Overrides for the reader.
        given: For each of the three: None, its column's name, or a value for each row.
        match: A way past the reader, for a table in memory that needs none.
        weight: A column to weigh the rows by, if none is given and the table has it.
    """
    schema = model.schema
    if given["exposure"] is not None:
        require_rates(model)
    trained = {"target": schema.target, "exposure": schema.exposure, "weight": weight}
    named, usual, vectors = {}, {}, {}
    for role, value in given.items():
        column = trained.get(role) or Column(role)
        if isinstance(value, str | int):
            named[role] = replace(column, name=str(value))
        elif value is not None:
            vectors[role] = column
        elif trained.get(role):
            usual[role] = column
    batch, found, source = _read(model, data, options, named, usual, match)
    if not batch.n_rows:
        raise DataError("The table has no rows. Give it some.")
    for role, column in vectors.items():
        found[role] = _cells(column, {column.name: given[role]})
        if len(found[role]) != batch.n_rows:
            template = "The table has {n:,} rows, but {option} has {m:,}. Give one for each row."
            raise DataError(template, n=batch.n_rows, option=Option(role), m=len(found[role]))
    names = {role: column.name for role, column in (usual | named | vectors).items()}
    weights = encode_weights(found.get("weight"), batch.n_rows)
    target = _checked(schema, found.get("target"), names["target"])
    exposure = found.get("exposure")
    if model.is_rate:
        target, weights, exposure = _as_counts(target, weights, exposure, names)
    return Outcomes(batch, target, weights, exposure, source)


def _read(
    model: Model,
    data: TableLike,
    options: FileOptions,
    named: dict[str, Column],
    usual: dict[str, Column],
    match: Callable[[TableLike], Batch] | None,
) -> tuple[Batch, dict[str, Array], TableLike]:
    """The tested columns; by role, the `named` ones and any of the `usual`; and the whole table."""
    if match:
        names = open_table(data).names or []
        known = [*model.schema.positions, *(column.name for column in usual.values())]
        sources = sources_among(known, names)
        for role, column in named.items():
            sources[column.name] = find_column(column.name, names, Option(role))
        with suppress(CellTypeError):
            found = {
                role: _cells(replace(column, name=sources[column.name]), data)
                for role, column in (named | usual).items()
                if column.name in sources
            }
            return match(data), found, data
    columns = named | usual
    target = columns.get("target", model.schema.target)
    table = read_beside(model, data, options, target, [*named.values()], [*usual.values()])
    log(*table.notices)
    frame = table.frame
    found = {role: _cells(each, frame) for role, each in columns.items() if each.name in frame}
    batch = match_tested(by_name(model), frame)._replace(n_rows=table.as_typed.height)
    return batch, found, table.as_typed


def _cells(column: Column, table: TableLike) -> Array:
    """One column's numbers or class codes. A class that training never saw gets a warning."""
    _, [cells], [lookup] = match_table(Schema((column,), column), table, [0])
    if lookup is None:
        return cells.astype(np.float64, copy=False)
    return recode(cells, lookup, len(column.levels))


def _checked(schema: Schema, target: Array | None, name: str) -> Array | None:
    """The target, unless it has no value. Says what is blank."""
    if target is None:
        template = "The table has no {column!r}, so only shares are compared ({option} to name it)."
        log(Message(template, column=name, option=Option("target", ...)))
        return None
    is_blank = np.isnan(target) if schema.is_regression else target == BLANK_CODE
    if n_blank := np.count_nonzero(is_blank):
        template = "{column!r} is blank in {n:,} of {total:,} rows, which count only in the shares."
        log(Message(template, column=name, n=n_blank, total=len(target)))
    if n_blank == len(target):
        return None
    if schema.is_regression and np.isinf(target).any():
        raise DataError("{column!r} holds infinity. Give finite numbers or blanks.", column=name)
    if not schema.is_regression and target.max() < 0:
        raise no_known_class(name)
    return target


def _as_counts(
    counts: Array | None, weights: Floats | None, exposure: Floats | None, names: dict[str, str]
) -> tuple[Array | None, Floats | None, Floats | None]:
    """The target, weights and exposure of `Outcomes`, for a tree of rates."""
    if "exposure" not in names:
        # As in scikit-learn, the target is the rate already and the weight is its exposure.
        if counts is not None and (counts < 0).any():
            raise DataError("{column!r} is negative. Give 0 or more.", column=names["target"])
        return counts if counts is None or weights is None else counts * weights, None, weights
    cause = Message("The table has no {column!r}", column=names["exposure"])
    option = Option("exposure", ...)
    if exposure is not None:
        # Every row's exposure counts in the shares, even if it has no count.
        check_counts(counts, exposure, names["target"], names["exposure"])
    elif counts is not None:
        raise DataError("{cause}. Add it, or name it with {option}.", cause=cause, option=option)
    else:
        template = "{cause}, so every row has an exposure of 1 ({option} to name it)."
        log(Message(template, cause=cause, option=option))
    return counts, weights, exposure
