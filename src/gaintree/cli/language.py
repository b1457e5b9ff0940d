"""`--lang`, which every command takes, and the help in that language."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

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


def help_texts(top: Any, ctx: Any) -> Iterator[tuple[object, str, str]]:  # noqa: ANN401 - Click is private to Typer
    """Each text of the help: the command or option that has it, the attribute, and the English."""
    for command in (top, *getattr(top, "commands", {}).values()):
        for owner in (command, *command.get_params(ctx)):
            for attribute in ("help", "rich_help_panel"):
                if isinstance(text := getattr(owner, attribute, None), str) and text:
                    yield owner, attribute, re.sub(r"(?<!\n)\n(?=\S)", " ", text)


def _adapt_typer() -> None:
    """Translate the words that Typer fixes at import, and let its lines break within Chinese."""
    from rich import _wrap
    from rich.text import Text
    from typer import rich_utils

    class Folding(rich_utils.OptionHighlighter):
        def highlight(self, text: Text) -> None:
            text.overflow = "fold"  # or a line that ends in a space may lose its end to an ellipsis
            super().highlight(text)

    rich_utils.highlighter = Folding()
    # Rich breaks only at spaces. Here each Chinese character is a word, with the marks beside it.
    _wrap.re_word = re.compile(r"\s*[（“]*(?:[^\s\u3000-\u9fff（），：；]+|\S)[，。、：；）”]*\s*")
    rich_utils.ARGUMENTS_PANEL_TITLE = translate("Arguments")
    rich_utils.OPTIONS_PANEL_TITLE = translate("Options")
    rich_utils.COMMANDS_PANEL_TITLE = translate("Commands")
    rich_utils.DEFAULT_STRING = translate("[default: {}]")
    rich_utils.REQUIRED_LONG_STRING = translate("[required]")


class _Translated:
    """A command that translates its help, when that is asked for."""

    def format_help(self, ctx: Any, formatter: Any) -> None:  # noqa: ANN401
        """Print the help."""
        _adapt_typer()
        for owner, attribute, text in help_texts(self, ctx):
            setattr(owner, attribute, translate(text))
        super().format_help(ctx, formatter)  # type: ignore[misc]

    def get_usage(self, ctx: Any) -> str:  # noqa: ANN401
        """The first line of the help."""
        usage: str = super().get_usage(ctx)  # type: ignore[misc]
        return usage.replace("Usage: ", translate("Usage: "), 1)


class Command(_Translated, TyperCommand):
    """One of the commands."""


class Group(_Translated, TyperGroup):
    """`gaintree` itself."""
