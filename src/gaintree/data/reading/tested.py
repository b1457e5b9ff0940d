"""Reads the columns that a tree tests, to be answered or to be compared with the right answers."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from gaintree.data.exposure import with_rates
from gaintree.data.matching import match_tested
from gaintree.data.reading.layout import column_names
from gaintree.data.reading.options import FileOptions
from gaintree.data.reading.scoring import ScoringTable, read_for
from gaintree.data.tables import TableLike
from gaintree.data.units import doubts_of
from gaintree.errors import DataError, ParameterError
from gaintree.messages import Message, Option, log
from gaintree.tree.batch import Batch
from gaintree.tree.nodes import Model
from gaintree.tree.routing import routes_of
from gaintree.tree.schema import Column, Label, Schema


def tested_columns(model: Model) -> tuple[Column, ...]:
    """The columns that a table must have."""
    return tuple(model.schema.columns[at] for at in routes_of(model).tested)


def by_name(model: Model) -> Model:
    """The model for the reader's frames, which name their columns even if training did not."""
    return replace(model, schema=replace(model.schema, named=True))


def require_rates(model: Model) -> None:
    """Refuse an exposure for any other tree."""
    if not model.is_rate:
        template = "{option} is for a tree of rates, which this is not. Drop it."
        raise ParameterError(template, option=Option("exposure"))


def with_exposure(model: Model, name: str | int | None) -> Model:
    """The model for a table whose exposure has this name, if one is given."""
    if name is None:
        return model
    require_rates(model)
    exposure = replace(model.schema.exposure or Column(""), name=str(name))
    return replace(model, schema=replace(model.schema, exposure=exposure))


def read_batch(model: Model, data: TableLike, options: FileOptions) -> tuple[ScoringTable, Batch]:
    """A file or table as it was written, and as the tree reads it. Notices are logged."""
    table = read_for(model.schema, data, options, tested_columns(model), doubts_of(model))
    log(*table.notices)
    # The reader knows the rows even if the tree tests nothing.
    return table, match_tested(by_name(model), table.frame)._replace(n_rows=table.as_typed.height)


def read_beside(
    model: Model,
    data: TableLike,
    options: FileOptions | None,
    target: Column,
    needed: Sequence[Column],
    optional: Sequence[Column] = (),
) -> ScoringTable:
    """The tested columns, and others such as a weight and the `target`."""
    schema, wanted = model.schema, [*tested_columns(model), *needed]
    if len({column.name for column in (*wanted, *optional)}) < len(wanted) + len(optional):
        raise ParameterError(
            "{target} and {weight} must name two columns that the tree does not test.",
            target=Option("target"),
            weight=Option("weight"),
        )
    known = {*schema.positions, target.name}
    extra = [column for column in (*needed, *optional) if column.name not in known]
    schema = Schema((*schema.columns, *extra), target, schema.named)
    return read_for(schema, data, options, wanted, doubts_of(model), optional)


def read_answered(
    model: Model,
    data: TableLike,
    options: FileOptions | None,
    target: Column,
    weight: str | None = None,
    others: Sequence[Column] = (),
) -> tuple[pl.DataFrame, list[Message]]:
    """The tested columns, the target, any weight and `others`, of the rows that have a target.

    With an exposure, the target is a rate, and the exposure's column holds each row's whole weight.
    The notices are logged too.
    """
    exposure = model.schema.exposure
    weights = [*([Column(weight)] if weight else []), *([exposure] if exposure else [])]
    table = read_beside(model, data, options, target, [*weights, *others, target])
    return answered_rows(model, table.frame, target.name, weight, table.notices)


def answered_rows(
    model: Model, read: pl.DataFrame, target: str, weight: str | None, said: Sequence[Message]
) -> tuple[pl.DataFrame, list[Message]]:
    """`read_answered` of a frame that has been read, with the notices that were `said` of it."""
    exposure = model.schema.exposure
    frame, notices = with_answers(read, target, exposure.name if exposure else None, weight, said)
    log(*notices)
    if frame.height in frame.null_count().row(0):
        # This warns of a tested column that has lost its values.
        match_tested(by_name(model), frame)
    return frame, notices


def with_answers(
    read: pl.DataFrame,
    target: str,
    exposure: str | None,
    weight: str | None,
    said: Sequence[Message],
) -> tuple[pl.DataFrame, list[Message]]:
    """The rows that have a target, as rates if there is an exposure, and all the notices."""
    frame = (with_rates(read, target, exposure, weight) if exposure else read).drop_nulls(target)
    if not frame.height:
        template = "No row has a {column!r} to compare with. Give rows that have one."
        raise DataError(template, column=target)
    notice = Message("{dropped}.", dropped=dropped_rows(read.height - frame.height, target))
    return frame, [*said, notice] if frame.height < read.height else [*said]


def dropped_rows(count: int, target: str) -> Message:
    """The start of a notice about rows that have no target."""
    if count == 1:
        return Message("Dropped 1 row with no {column!r}", column=target)
    return Message("Dropped {n:,} rows with no {column!r}", n=count, column=target)


def answer_names(given: Sequence[str], classes: Sequence[Label], *, leaf: bool) -> list[str]:
    """Names, unlike any `given`, for the prediction, the probabilities, and the node and rule."""
    wanted = ["prediction", *(f"probability_{each}" for each in classes), *["node", "rule"] * leaf]
    added = column_names([*given, *wanted])[len(given) :]
    for name, new in zip(wanted, added, strict=True):
        if new != name and not name.startswith("probability"):
            template = "The file has a column {name!r} already, so the new one is {column!r}."
            log(Message(template, name=name, column=new))
    return added
