"""Lets a command take a whole group of options as one argument.

A group is a dataclass. A command that declares `file: FileOptions` gets an option for each field,
and is called with the dataclass. Each field is declared with `options.option`.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from types import NoneType
from typing import Annotated, Any

import typer

from gaintree.cli.language import Lang
from gaintree.messages import Option
from gaintree.options import types_of


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """`command` as Typer must see it: with `--lang`, and a parameter for each field of a group."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += map(_parameter, _offered(groups[name]))
        else:
            parameters.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))
    parameters.append(
        inspect.Parameter("_lang", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Lang)
    )

    @functools.wraps(command)
    def gathered(_lang: None = None, **values: object) -> None:
        for name, group in groups.items():
            typed = {field: values.pop(field.name) for field in _offered(group)}
            given = {
                field.name: _value(field, text) for field, text in typed.items() if text is not None
            }
            values[name] = group(**given)
        command(**values)

    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered


def _offered(group: Any) -> list[dataclasses.Field[Any]]:  # noqa: ANN401
    return [each for each in dataclasses.fields(group) if each.metadata["flags"] is not None]


def _parameter(field: dataclasses.Field[Any]) -> inspect.Parameter:
    facts, flag = field.metadata, Option(field.name).flag
    kind, *others = (each for each in types_of(field) if each is not NoneType)
    if field.name in {"class_weight", "costs"} or (kind == Sequence[str] and field.name != "names"):
        kind = list[str]
    elif others or field.name == "names":
        kind = str
    if field.type == bool | None:
        flag += f"/{flag.replace('--', '--no-')}"
    spelt = typer.Option(
        *(facts["flags"] or flag).split(),
        help=facts["help"],
        metavar=facts["metavar"] or None,
        rich_help_panel=facts["group"] or None,
        show_default=field.default != "default",
    )
    default = None if field.default == () else field.default
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[kind | None, spelt],
    )


def _value(field: dataclasses.Field[Any], typed: Any) -> object:  # noqa: ANN401
    """What was typed for an option, as Python's keyword takes it."""
    if field.name == "names":
        return typed.replace("，", ",").split(",") if typed else ()
    if field.name == "missing":
        return list(blank_texts(typed))
    if types_of(field)[:2] == (int, float):
        # A count if it is written as one, else a fraction, as scikit-learn tells them apart.
        for number in (int, float):
            with suppress(ValueError):
                return number(typed)
    return typed


def blank_texts(arguments: list[str]) -> Iterator[str]:
    """`a=0,-1,b=9` as `a=0`, `a=-1` and `b=9`."""
    for argument in arguments:
        column, sign, texts = argument.partition("=") if "=" in argument else ("", "", argument)
        first, *others = texts.split(",")
        yield column + sign + first
        for text in others:
            if "=" in text:
                column, sign, text = text.partition("=")  # noqa: PLW2901
            yield column + sign + text
