"""Lets a command take a whole group of options as one argument.

A group is a dataclass whose fields carry Typer annotations. A command that declares
`reading: ReadingOptions` gets an option for each field, and is called with the dataclass.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

import typer


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """`command` as Typer must see it: with a parameter for each field of its groups."""
    groups: dict[str, type] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        if isinstance(parameter.annotation, type) and dataclasses.is_dataclass(
            parameter.annotation
        ):
            groups[name] = parameter.annotation
            parameters += inspect.signature(groups[name]).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def gathered(**values: object) -> None:
        for name, group in groups.items():
            fields = dataclasses.fields(group)
            values[name] = group(**{field.name: values.pop(field.name) for field in fields})
        command(**values)

    spread = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
    gathered.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in spread}
    return gathered


def option(panel: str, about: str, *names: str, **settings: Any) -> Any:  # noqa: ANN401
    """A Typer option that `--help` lists under the heading `panel`."""
    return typer.Option(*names, help=about, rich_help_panel=panel, **settings)
