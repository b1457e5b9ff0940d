"""Reads the validation rows of a fit, as its training table was read."""

from dataclasses import replace

from gaintree.data.exposure import with_rates
from gaintree.data.reading.scoring import read_for
from gaintree.data.reading.tested import dropped_rows
from gaintree.data.tables import TableLike
from gaintree.errors import DataError
from gaintree.learn.algorithms import validation_notices
from gaintree.learn.settings import Settings
from gaintree.learn.validation import about_validation, validation_table
from gaintree.messages import Message
from gaintree.tree.schema import Column, Schema
from gaintree.workflow.options import LearningOptions


def with_validation(options: LearningOptions, schema: Schema) -> tuple[Settings, list[Message]]:
    """The options' settings with any validation rows that they name, and notices about those."""
    settings, given, notices = options.settings(schema), options.validation, list[Message]()
    if given is None:
        return settings, notices
    if not isinstance(given, tuple):
        try:
            given, notices = _read(given, options, schema)
        except DataError as error:
            raise DataError(about_validation(error.message)) from None
        schema = replace(schema, named=True)
    settings = replace(settings, validation=validation_table(schema, given))
    return settings, [*map(about_validation, notices), *validation_notices(settings)]


def _read(
    data: TableLike, options: LearningOptions, schema: Schema
) -> tuple[tuple[object, ...], list[Message]]:
    """The inputs, the targets and any weights of the rows that have a target."""
    target = schema.target.name
    weight, exposure = (it if it is None else str(it) for it in (options.weight, options.exposure))
    columns = (*schema.columns, *map(Column, filter(None, (weight, exposure))))
    wanted = (*columns, schema.target)
    table = read_for(replace(schema, columns=columns), data, options, wanted)
    frame = with_rates(table.frame, target, exposure, weight) if exposure else table.frame
    frame, notices = frame.drop_nulls(target), [*table.notices]
    if not frame.height:
        template = "No row has a {column!r} to compare with. Give rows that have one."
        raise DataError(template, column=target)
    if dropped := table.frame.height - frame.height:
        notices.append(Message("{dropped}.", dropped=dropped_rows(dropped, target)))
    return (frame, frame[target], frame[name] if (name := exposure or weight) else None), notices
