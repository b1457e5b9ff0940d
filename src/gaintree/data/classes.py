"""Finds the class that an option names."""

from dataclasses import replace

from gaintree.data.spelling import level_spelt, match_names
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.messages import Option
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Label, Schema


def class_position(label: Label, schema: Schema, option: Option) -> int:
    """The position of the class that `label` is, or spells as a command's argument would."""
    target, text = schema.target, str(label)
    if label in target.codes:
        return target.codes[label]
    texts = {word(each): at for word in (label_text, str) for at, each in enumerate(schema.classes)}
    if found := match_names([text], texts):
        return texts[found[text]]
    if (level := level_spelt(text, target, by_value=True)) is not None:
        return target.codes[level]
    raise ParameterError(
        "{option} names {label!r}, but the classes are {classes}.",
        option=option,
        label=label,
        classes=some_names(schema.classes),
    )


def no_known_class(column: str) -> DataError:
    """The error for a later table's target that has nothing in common with a tree's."""
    return DataError(
        "{column!r} holds none of the tree's classes. Write them as in training, or name the "
        "column of classes with {option}.",
        column=column,
        option=Option("target", ...),
    )


def with_event(model: Model, event: Label | None) -> Model:
    """The model with this class of interest, if one is given."""
    if event is None:
        return model
    if model.schema.is_regression:
        template = "{option} needs classes, and this tree predicts numbers. Drop it."
        raise ParameterError(template, option=Option("event"))
    return replace(model, named_event=class_position(event, model.schema, Option("event")))
