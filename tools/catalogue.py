"""Starts a language's catalogue, or brings it up to date: `python tools/catalogue.py fr`."""

import ast
import builtins
import sys
from collections.abc import Iterator
from pathlib import Path

import typer
from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from gaintree.catalogues import FOLDER
from gaintree.cli import application
from gaintree.cli.help import help_texts
from gaintree.show import scores
from gaintree.show.phrases import PHRASES
from gaintree.show.report.words import CONTEXT, WORDS
from gaintree.show.segments import text as segments


def phrases() -> Iterator[tuple[str, str]]:
    """The context and the English of each phrase of the printouts and the report."""
    yield from PHRASES.items()
    yield from ((CONTEXT + key, english) for key, english in WORDS.items())


def templates() -> Iterator[str]:
    """The English of each notice, error and text of the help."""
    for path in sorted(FOLDER.parent.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.Call(ast.Name(name), [first, *_]) if is_message(name):
                    yield from literals(first)
                case ast.Call(ast.Name("Check"), [_, wanted]) if path.parent.name != "export":
                    yield from literals(wanted)
                case ast.Assign([ast.Name("template")], value):
                    yield from literals(value)
    yield from (*scores.HEADINGS.values(), *scores.GAINS_HEADINGS, *scores.CLASS_HEADINGS)
    yield from segments.HEADINGS
    group = application()
    yield from (english for _, _, english in help_texts(group, typer.Context(group)))


def literals(node: ast.expr) -> list[str]:
    """The strings that an expression may be."""
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def is_message(name: str) -> bool:
    """Whether what has this name takes a template first."""
    is_own_error = name.endswith("Error") and not hasattr(builtins, name)
    return is_own_error or name in {
        "Message",
        "english",
        "translate",
        "assumption",
        "notice",
        "log",
        "progress_bar",
    }


def update(path: Path) -> None:
    """Write an entry for every phrase and message, keeping the translations that there are."""
    wanted = Catalog()
    for context, english in phrases():
        wanted.add(english, context=context)
    for english in templates():
        wanted.add(english)
    for entry in wanted:
        entry.flags.discard("python-format")  # Babel takes `5% is` for a field
    catalogue = Catalog(path.stem, project="gaintree", header_comment="", fuzzy=False)
    if path.exists():
        with path.open("rb") as stream:
            catalogue = read_po(stream)
    catalogue.update(wanted, no_fuzzy_matching=True, update_creation_date=False)
    catalogue.obsolete = {key: each for key, each in catalogue.obsolete.items() if each.string}
    with path.open("wb") as stream:
        write_po(stream, catalogue, width=100)


if __name__ == "__main__":
    update(FOLDER / f"{sys.argv[1]}.po")
