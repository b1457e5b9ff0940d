"""Reads the validation rows of a fit, as its training table was read."""

from dataclasses import replace

from gaintree.data.reading.scoring import read_for
from gaintree.data.reading.tested import with_answers
from gaintree.data.tables import TableLike
from gaintree.errors import DataError
from gaintree.learn.algorithms import validation_notices
from gaintree.learn.settings import Settings
from gaintree.learn.validation_table import about_validation, validation_table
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
    frame, notices = with_answers(table.frame, target, exposure, weight, table.notices)
    return (frame, frame[target], frame[name] if (name := exposure or weight) else None), notices
