"""`gaintree ask`: put a saved tree's questions one at a time."""

import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from gaintree.cli.console import aside, emit, guard_input, notice
from gaintree.cli.options import ModelFile
from gaintree.errors import DataError, UnseenValueWarning
from gaintree.messages import Message
from gaintree.show.phrases import Phrases
from gaintree.tree.conditions import label_text, levels_text
from gaintree.tree.schema import UNSEEN_CODE, Column, Schema

if TYPE_CHECKING:
    from gaintree.tree.nodes import Model

_DONT_KNOW = {"?", "？", "don't know", "dont know", "不知道"}
_MOST_CHOICES = 50


def ask(model: ModelFile) -> None:
    """Ask a saved tree's questions one at a time, then give its answer.

    Reply ? or press Enter if you don't know.
    """
    from gaintree.show.explanation import explain
    from gaintree.tree.storage import load

    guard_input(model, Path("-"))
    tree, say = load(model), Phrases()
    notice(say["how to answer"])
    row: dict[str, object] = {}
    with warnings.catch_warnings():
        # The question and the explanation both say so already.
        warnings.simplefilter("ignore", UnseenValueWarning)
        while column := _next_question(tree, row):
            row[column.name] = _put(tree.schema, column, say)
        aside("\n")
        emit(str(explain(tree, row)))


def _next_question(model: "Model", row: dict[str, object]) -> Column | None:
    """The first column on the row's way that has not been asked about."""
    from gaintree.data.row import encode_row
    from gaintree.tree.routing import trace

    nodes = model.nodes
    visited = (visit.node for visit in trace(model, encode_row(model, row)))
    tested = (model.schema.columns[nodes.column[at]] for at in visited if nodes.n_children[at])
    return next((column for column in tested if column.name not in row), None)


def _put(schema: Schema, column: Column, say: Phrases) -> object:
    """Ask until the reply is a value that the column can hold."""
    from gaintree.data.reading.scoring import parse_row
    from gaintree.data.values import as_code

    menu, doubted = _introduce(column, say), None
    while True:
        reply = _reply(column, say)
        if reply in column.codes:
            return reply
        if reply in menu:
            return menu[reply]
        if not reply or reply.lower() in _DONT_KNOW:
            return None
        try:
            value = parse_row(schema, {column.name: reply})[column.name]
            is_known = not column.levels or as_code(value, column) != UNSEEN_CODE
        except DataError:
            notice(say("unreadable", value=repr(reply)))
            continue
        if is_known or reply == doubted:
            return value
        doubted = reply
        notice(say("not a choice", value=repr(reply)))


def _introduce(column: Column, say: Phrases) -> dict[str, str]:
    """Print the question, and give the level that each number on its menu stands for."""
    name, levels = label_text(column.name), column.levels
    aside("\n")
    if not column.is_categorical:
        notice(Message("{name}? ({kind})", name=name, kind=say[column.kind]))
        return {}
    menu = {
        str(number): level
        for number, level in enumerate(levels[: _MOST_CHOICES + 1], 1)
        if isinstance(level, str) and not level.isdigit()
    }
    # Numbers on a menu could be mistaken for levels that are numbers.
    if len(menu) < len(levels) or len(menu) > _MOST_CHOICES:
        choices = levels_text(levels, _MOST_CHOICES, say["more"])
        notice(Message("{name}? {choices}", name=name, choices=choices))
        return {}
    notice(Message("{name}?", name=name))
    for number, level in menu.items():
        aside(f"{number:>3}) {label_text(level)}\n")
    return menu


def _reply(column: Column, say: Phrases) -> str:
    aside("> ")
    line = sys.stdin.readline()
    if not line:
        aside("\n")
        raise DataError(say("input ended", column=repr(column.name)))
    return line.strip()
