"""One record gives Python's wording, the command's, and one without the user's cells."""

import ast
import copy
import inspect
import pickle
import re
from collections import defaultdict
from pathlib import Path

import pytest

import gaintree
from gaintree.cli import application, main
from gaintree.errors import DataError
from gaintree.messages import Cell, Message, Option, Variants
from gaintree.show.picture.options import PlotOptions
from tools.catalogue import is_message, literals

PACKAGE = Path(gaintree.__file__).parent
# Python's own wording, and code.
UNTRANSLATED = {"module ", " has no attribute ", "gaintree ", "{column: {value: subtree or label}}"}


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


def sources(*, outside=""):
    """Each module's path within the package, and its syntax."""
    for path in sorted(PACKAGE.rglob("*.py")):
        if (name := path.relative_to(PACKAGE)).parts[0] != outside:
            yield name, ast.parse(path.read_text("utf-8"))


def test_only_the_command_spells_its_options():
    found = []
    for name, module in sources(outside="cli"):
        # A docstring may, and so may the `flags` with which an option is declared.
        allowed = {
            each.value
            for each in ast.walk(module)
            if isinstance(each, ast.Expr) or (isinstance(each, ast.keyword) and each.arg == "flags")
        }
        found += [
            f"{name}:{node.lineno}"
            for node in ast.walk(module)
            if isinstance(node, ast.Constant) and node not in allowed
            if re.search(r"--(?!no-$)[a-z]", str(node.value))
        ]
    assert found == []


def test_no_message_is_worded_before_it_is_recorded():
    """An f-string would turn an option into Python's spelling, and a cell into plain text."""
    found = [
        f"{name}:{node.lineno}"
        for name, module in sources()
        for node in ast.walk(module)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in {"Message", "assumption"}
        if any(isinstance(each, ast.JoinedStr) for each in ast.walk(node))
    ]
    assert found == []


def hidden_words(node, bound):
    """The English in an expression that is not the template of a message."""
    match node:
        case ast.Constant(str(text)) if re.search(r"[a-z]{2} | [a-z]{2}", text):
            yield text
        case ast.Name(name) if name != "template":
            for value in bound.get(name, ()):
                yield from hidden_words(value, {})
        case ast.Call(ast.Attribute(text, "format" | "join"), parts):
            for each in (text, *parts):
                yield from hidden_words(each, bound)
        case ast.IfExp(_, one, other):
            yield from (*hidden_words(one, bound), *hidden_words(other, bound))
        case ast.JoinedStr() | ast.FormattedValue() | ast.BinOp() | ast.BoolOp() | ast.List():
            for child in ast.iter_child_nodes(node):
                yield from hidden_words(child, bound)


def uncatalogued(module):
    """The English that a module says, in an error or a notice, and that no catalogue can list."""
    nodes, bound = list(ast.walk(module)), defaultdict(list)
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AugAssign(ast.Name(name), _, value):
                bound[name].append(value)
    for value in bound["template"]:
        yield from (each for each in hidden_words(value, {}) if each not in literals(value))
    for node in nodes:
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), arguments, keywords) if (
                is_message(name) or re.fullmatch(r"\w*Error|warn(ing)?|emit|aside|Joined", name)
            ):
                is_listed = arguments and is_message(name) and isinstance(node.func, ast.Name)
                listed = literals(arguments[0]) if is_listed else []
                for argument in (*arguments, *(each.value for each in keywords)):
                    yield from (it for it in hidden_words(argument, bound) if it not in listed)


@pytest.mark.parametrize(
    "code",
    [
        'raise DataError(f"No column {name}.")',
        'raise DataError("No column " + name)',
        'raise DataError("No column {}".format(name))',
        'raise ValueError("No column here.")',
        'TEXT = "No column here."; raise DataError(TEXT)',
        'template = f"No column {name}"; log(Message(template))',
        'notice(Message("Left out: {why}", why="No column here"))',
        'warnings.warn("No column here.")',
    ],
)
def test_words_that_bypass_the_catalogues_are_found(code):
    [text] = uncatalogued(ast.parse(code))
    assert text.startswith("No column")


def test_no_words_bypass_the_catalogues():
    found = [
        (str(name), text)
        for name, module in sources(outside="compiler")  # whose errors are for developers
        for text in uncatalogued(module)
        if text not in UNTRANSLATED
    ]
    assert found == []


def named_options(node, side=None):
    """Each option that is named by a literal, and its side if `Variants` gives it only one."""
    called = getattr(getattr(node, "func", None), "id", "")
    if called == "Option":
        flags = {each.arg: ast.literal_eval(each.value) for each in node.keywords}
        yield from ((Option(name, **flags), side) for name in literals(node.args[0]))
    if called == "Variants":
        sides = dict(zip(Variants._fields, node.args, strict=False))
        for own, value in (sides | {each.arg: each.value for each in node.keywords}).items():
            yield from named_options(value, own)
    else:
        for child in ast.iter_child_nodes(node):
            yield from named_options(child, side)


def test_every_option_that_is_named_exists():
    commands = application().commands.values()
    flags = {flag for each in commands for option in each.params for flag in option.opts}
    public = [getattr(gaintree, name) for name in gaintree.__all__]
    methods = [each for cls in public for _, each in inspect.getmembers(cls, inspect.isfunction)]
    functions = [each for each in (*public, *methods) if inspect.isfunction(each)]
    keywords = {name for each in functions for name in inspect.signature(each).parameters}
    keywords |= PlotOptions.__annotations__.keys()
    named = [each for _, module in sources(outside="cli") for each in named_options(module)]
    assert len(named) > 50
    assert {option.flag for option, side in named if side != "python"} - flags == set()
    assert {option.name for option, side in named if side != "command"} - keywords == set()


def test_python_and_the_command_word_one_error_each_in_its_way(tmp_path, capsys):
    (path := tmp_path / "table.csv").write_text("day,y\n01/02/2024,a\n03/04/2024,b\n")
    with pytest.raises(DataError, match=r'Give date_order="dmy" or "mdy"\.$'):
        gaintree.fit(path)
    assert main(["fit", str(path)]) == 1
    assert capsys.readouterr().err.endswith("Give --date-order dmy or mdy.\n")
