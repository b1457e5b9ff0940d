"""What the user knows of the columns: which one the root tests, and which are monotone."""

from numbers import Integral

from gaintree.data.spelling import match_names
from gaintree.data.values import some_names
from gaintree.errors import ParameterError
from gaintree.learn.draft import Draft
from gaintree.learn.settings import Settings
from gaintree.messages import Option
from gaintree.tree.schema import Schema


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


def _position(given: object, schema: Schema, option: Option) -> int:
    names = list(schema.positions)
    if found := match_names([str(given)], names):
        return schema.positions[found[str(given)]]
    if isinstance(given, Integral) and -len(names) <= int(given) < len(names):
        return int(given) % len(names)
    raise ParameterError(
        "{option} names {name!r}, but the tree learns from {names}.",
        option=option,
        name=given,
        names=some_names(names),
    )
