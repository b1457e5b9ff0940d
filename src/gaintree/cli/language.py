"""`--lang`, which every command takes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer

from gaintree.catalogues import LANGUAGES, VARIABLE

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
