"""One record gives Python's wording, the command's, and one without the user's cells."""

import copy
import pickle

import pytest

from gaintree.errors import DataError
from gaintree.messages import Cell, Message, Option, Variants


@pytest.mark.parametrize(
    ("value", "python", "command"),
    [
        (Option("max_depth"), "max_depth", "--max-depth"),
        (Option("decimal", ...), "decimal=...", "--decimal"),
        (Option("date_order", "dmy"), 'date_order="dmy"', "--date-order dmy"),
        (
            Option("decimal", "point", "comma"),
            'decimal="point" or "comma"',
            "--decimal point or comma",
        ),
        (Option("header", False), "header=False", "--no-header"),
        (Option("prune", None), "prune=None", "--prune none"),
        (Option("probabilities", True, flag="proba"), "probabilities=True", "--proba"),
        (Option("max_depth", 2, flag="steps-depth"), "max_depth=2", "--steps-depth 2"),
        (Option("ignore", 'a "b"'), """ignore='a "b"'""", """--ignore 'a "b"'"""),
        (Option("missing", Cell("-")), 'missing="-"', "--missing=-"),
        (Variants("a tree", Option("model")), "a tree", "--model"),
        (Message("give {it}", it=Option("sheet", 2)), "give sheet=2", "give --sheet 2"),
        (Cell("{it}"), "'{it}'", "'{it}'"),
    ],
)
def test_each_side_has_its_own_spelling(value, python, command):
    message = Message("{it}.", it=value)
    assert str(message) == message.text() == f"{python}."
    assert message.text(command=True) == f"{command}."


def test_a_private_wording_has_no_cell_at_any_depth():
    inner = Message("{name!r} holds {cell}", name="who", cell=Cell("Ann"))
    message = Message(
        "{inner}, {n} ({way})", inner=inner, n=Cell(7), way=Option("missing", Cell("Ann"))
    )
    assert message == """'who' holds 'Ann', 7 (missing="Ann")"""
    assert message.text(private=True) == """'who' holds '…', '…' (missing="…")"""
    assert [option.name for option in message.options] == ["missing"]


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_an_error_keeps_its_record_when_a_worker_sends_it(copied):
    error = copied(DataError(Message("{cell}: {way}", cell=Cell("{x}"), way=Option("sheet"))))
    assert str(error) == "'{x}': sheet"
    assert error.message.kind == "{cell}: {way}"
    assert error.message.text(command=True) == "'{x}': --sheet"


def test_plain_text_is_no_template():
    assert DataError("Use {a, b}.").message.text(command=True) == "Use {a, b}."
