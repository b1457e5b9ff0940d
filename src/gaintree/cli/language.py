"""`--lang`, which every command takes, and the help in that language."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from gaintree.catalogues import LANGUAGES, VARIABLE, translate

# Only for the help: `take_language` has removed the option before Typer parses the rest.
Lang = Annotated[
    str | None,
    typer.Option(
        "--lang",
        metavar="|".join(LANGUAGES),
        help="The language of every word. GAINTREE_LANG sets the default.",
        expose_value=False,
    ),
]


def take_language(arguments: Sequence[str]) -> tuple[str | None, list[str]]:
    """The value of `--lang` and the other arguments. Even a failure to parse those needs it."""
    lang, others, rest = None, [], list(arguments)
    while rest and rest[0] != "--":
        argument = rest.pop(0)
        if argument.startswith("--lang="):
            lang = argument.removeprefix("--lang=")
        elif argument == "--lang" and rest:
            lang = rest.pop(0)
        else:
            others.append(argument)
    return lang, others + rest


@contextmanager
def speaking(lang: str) -> Iterator[None]:
    """Make `lang` the default of every thread, and of any worker that is started."""
    before, os.environ[VARIABLE] = os.environ.get(VARIABLE), lang
    try:
        yield
    finally:
        if before is None:
            del os.environ[VARIABLE]
        else:
            os.environ[VARIABLE] = before


def help_texts(group: Any) -> Iterator[tuple[object, str, str]]:  # noqa: ANN401 - Click is private to Typer
    """Each text of the help: the command or option that has it, the attribute, and the English."""
    for command in (group, *group.commands.values()):
        for owner in (command, *command.params):
            for attribute in ("help", "rich_help_panel"):
                if isinstance(text := getattr(owner, attribute, None), str) and text:
                    yield owner, attribute, re.sub(r"(?<!\n)\n(?=\S)", " ", text)


def translate_help(group: object) -> None:
    """Put the help of the commands into the user's language."""
    for owner, attribute, english in help_texts(group):
        setattr(owner, attribute, translate(english))
