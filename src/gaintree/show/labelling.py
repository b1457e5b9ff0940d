"""Gives a tree's columns and classes the names that its readers know them by."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gaintree.data.classes import class_position
from gaintree.data.reading.options import find_column
from gaintree.errors import ParameterError
from gaintree.messages import Option
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Label

_COLUMNS, _CLASSES = Option("labels", flag="label"), Option("class_labels", flag="class-label")


def labelled(
    model: Model, labels: Mapping[str, str] | None, class_labels: Mapping[Label, str] | None
) -> Model:
    """The same tree, with other names for some columns, the target among them, and classes."""
    for option, given in (_COLUMNS, labels), (_CLASSES, class_labels):
        if not isinstance(given, Mapping | None):
            template = "{option} must be a dict from each name to its label."
            raise ParameterError(template, option=option)
    schema = model.schema
    if labels:
        names = [*schema.positions, schema.target.name]
        new = {find_column(str(name), names, _COLUMNS): str(it) for name, it in labels.items()}
        *columns, target = (
            replace(each, name=new.get(each.name, each.name))
            for each in (*schema.columns, schema.target)
        )
        _check_distinct([each.name for each in columns], _COLUMNS)
        schema = replace(schema, columns=tuple(columns), target=target)
    if class_labels:
        if schema.is_regression:
            template = "{option} needs classes, and this tree predicts numbers. Drop it."
            raise ParameterError(template, option=_CLASSES)
        texts = list(map(label_text, schema.classes))
        for label, text in class_labels.items():
            texts[class_position(label, schema, _CLASSES)] = str(text)
        _check_distinct(texts, _CLASSES)
        # The classes keep their places, so they are no longer sorted.
        target = replace(schema.target, kind="ordered", levels=tuple(texts), spellings={})
        schema = replace(schema, target=target)
    return replace(model, schema=schema)


def _check_distinct(names: Sequence[str], option: Option) -> None:
    if len(set(names)) < len(names):
        template = "With {option}, two would both be called {name!r}. Give each its own label."
        raise ParameterError(template, option=option, name=max(names, key=names.count))
