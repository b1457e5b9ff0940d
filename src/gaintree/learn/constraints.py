"""What the user knows of the columns: which one the root tests, and which are monotone."""

from collections.abc import Mapping, Sequence

from gaintree.arrays import Floats
from gaintree.data.classes import class_position
from gaintree.data.spelling import column_meant
from gaintree.data.values import some_names
from gaintree.errors import ParameterError
from gaintree.learn.config import Config
from gaintree.learn.draft import Draft
from gaintree.learn.settings import Settings
from gaintree.messages import Option, Variants
from gaintree.tree.nodes import rarer_class
from gaintree.tree.schema import Schema

_KEYWORD = Variants(Option("monotonic_cst"), Option("increasing"))


def first_column(settings: Settings, schema: Schema) -> int:
    """The position of the root's column; -1 if none is given."""
    return -1 if settings.first is None else _position(settings.first, schema, Option("first"))


def check_first(settings: Settings, schema: Schema, tree: Draft) -> None:
    """Refuse a tree that could not start with the given column within the limits."""
    if (at := first_column(settings, schema)) < 0:
        return
    option, limit = Option("first", schema.columns[at].name), settings.max_leaf_nodes
    if tree.n_leaves == 1:
        raise ParameterError(
            "{option} has no split: the column or the target has one value, or every split leaves "
            "too few rows on a side or goes against a monotone column. Name another column.",
            option=option,
        )
    if limit and tree.n_leaves > limit:
        template = "{option} has {n:,} branches, which is more than {limit}. Raise the limit."
        limit_option = Option("max_leaf_nodes", limit)
        raise ParameterError(template, option=option, n=tree.n_leaves, limit=limit_option)


def monotone_columns(
    given: Mapping[str, int] | Sequence[int] | None, schema: Schema, option: object = _KEYWORD
) -> dict[str, int]:
    """The direction of each monotone column, by its name and in the table's order."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) and len(given) != len(schema.columns):
        template = "{option} has {n:,} entries for {columns:,} columns. Give one for each."
        raise ParameterError(template, option=option, n=len(given), columns=len(schema.columns))
    if not isinstance(given, Mapping):
        given = dict(zip(schema.positions, given, strict=True))
    found = {_position(column, schema, option): direction for column, direction in given.items()}
    return {schema.columns[at].name: int(found[at]) for at in sorted(found) if found[at]}


def monotone_terms(
    settings: Settings, schema: Schema, config: Config, totals: Floats
) -> tuple[dict[str, int], int | None]:
    """The monotone columns, and the class whose probability they bind, given the classes' rows."""
    if not (columns := monotone_columns(settings.monotonic_cst, schema)):
        return {}, None
    if config.blends_blanks:
        template = "{algorithm} cannot keep a column monotone. Use {others}."
        others = Option("algorithm", "auto", "cart")
        raise ParameterError(template, algorithm=settings.algorithm, others=others)
    if len(schema.classes) > 2:
        template = "Monotone columns need two classes or a number. {target!r} has {n:,} classes."
        raise ParameterError(template, target=schema.target.name, n=len(schema.classes))
    for column in (schema.columns[schema.positions[name]] for name in columns):
        if column.kind == "category" and column.levels != tuple(column.booleans.values()):
            raise ParameterError(
                "{column!r} is a category with no order, so it cannot be monotone. Give it one, "
                "as with {option}.",
                column=column.name,
                option=Option("ordered", ...),
            )
    if len(schema.classes) < 2:
        return columns, None
    if settings.event is None:
        return columns, rarer_class(schema.classes, totals)
    return columns, class_position(settings.event, schema, Option("event"))


def _position(given: object, schema: Schema, option: object) -> int:
    names = list(schema.positions)
    if (name := column_meant(given, names)) is not None:
        return schema.positions[name]
    raise ParameterError(
        "{option} names {name!r}, but the tree learns from {names}.",
        option=option,
        name=given,
        names=some_names(names),
    )
