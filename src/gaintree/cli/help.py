"""`--help`: in the user's language, with what most people need first."""

import re
from collections.abc import Iterator
from typing import Any

from typer.core import TyperCommand, TyperGroup

from gaintree.catalogues import translate

_FIRST_OPTIONS = ("target", "algorithm", "max_leaf_nodes", "event", "ignore")
# By their first words. Any others come before these.
_LAST_PANELS = ("Learning", "Columns", "Reading", "Other")


def help_texts(top: Any, ctx: Any) -> Iterator[tuple[object, str, str]]:  # noqa: ANN401 - Click is private to Typer
    """Each text of the help: the command or option that has it, the attribute, and the English."""
    for command in (top, *getattr(top, "commands", {}).values()):
        for owner in (command, *command.get_params(ctx)):
            for attribute in ("help", "rich_help_panel"):
                if isinstance(text := getattr(owner, attribute, None), str) and text:
                    yield owner, attribute, re.sub(r"(?<!\n)\n(?=\S)", " ", text)


def _arrange(shown: list[Any], declared: list[Any]) -> None:
    """Sort a command's options, and name no type for a flag."""

    def place(option: Any) -> tuple[int, int]:  # noqa: ANN401
        if option.name in _FIRST_OPTIONS:
            return -2, _FIRST_OPTIONS.index(option.name)
        panel = (option.rich_help_panel or "").partition(" ")[0]
        return _LAST_PANELS.index(panel) if panel in _LAST_PANELS else -1, 0

    declared.sort(key=place)
    for option in shown:
        if option.name in _FIRST_OPTIONS:
            option.rich_help_panel = None
        if getattr(option, "is_flag", False):
            option.metavar = ""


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
        _arrange(ctx.command.get_params(ctx), ctx.command.params)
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
