"""`gaintree edit`: change a saved tree by hand, or count it on new rows."""

from collections import Counter
from typing import Annotated, NamedTuple

import typer

import gaintree
from gaintree.cli.console import guard_input, guard_output, notice
from gaintree.cli.fit import emit_beside
from gaintree.cli.options import DataFile, ModelFile, ModelOutput, leading_name
from gaintree.errors import ParameterError
from gaintree.messages import Message, Option
from gaintree.options import values_of
from gaintree.tree.nodes import Edit, Model
from gaintree.workflow.options import DataOptions, SizeOptions


class _Change(NamedTuple):
    """One option. `split` is the column and the value that follow a split's node."""

    node: int
    kind: Edit
    split: tuple[str, ...] = ()


def edit(  # noqa: PLR0913
    model: ModelFile,
    data: DataFile,
    *,
    split: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NODE:COL[:VALUE]",
            help="Test COL at NODE: at a number, a date or levels such as a,b; else at its best.",
        ),
    ] = None,
    cut: Annotated[list[int] | None, typer.Option(metavar="NODE", help="Make NODE a leaf.")] = None,
    grow: Annotated[
        list[int] | None,
        typer.Option(metavar="NODE", help="Learn afresh below NODE. Splits made by hand stay."),
    ] = None,
    refit: Annotated[
        bool, typer.Option("--refit", help="First take every count and value from DATA.")
    ] = False,
    output: ModelOutput = None,
    limits: SizeOptions,  # type: ignore[valid-type]
    options: DataOptions,
) -> None:
    """Split, cut or grow a saved tree, or refit it. DATA is its training table, unless --refit.

    Options may repeat. Every NODE is a number that 'gaintree show MODEL --nodes' prints.
    """
    from gaintree.show.summary import top_text

    guard_input(model, data)
    if output is not None:
        guard_output(output, data)
    if not (split or cut or grow or refit):
        raise ParameterError("Give an edit: --split, --cut, --grow or --refit.")
    given = values_of(limits, SizeOptions)
    if given and not grow:
        raise ParameterError("{option} is for --grow. Add that.", option=Option(min(given)))
    tree = gaintree.load(model)
    changes = [
        *(_Change(node, "cut") for node in cut or ()),
        *(_split(tree.model, text) for text in split or ()),
        *(_Change(node, "grow") for node in grow or ()),
    ]
    _check(tree.model, changes := list(dict.fromkeys(changes)))
    fit = (gaintree.refit if refit else gaintree.reopen)(
        tree, data, **values_of(options, DataOptions)
    )
    # A change moves only the nodes after it, so the last goes first.
    for node, kind, rest in sorted(changes, key=lambda each: -each.node):
        if kind != "grow":
            fit = fit.cut(node) if kind == "cut" else fit.split(node, *rest)
    if grow:
        fit = fit.grow([_moved(node, tree.model, fit.tree.model) for node in grow], **given)
    if output is not None:
        fit.tree.save(output)
    emit_beside(f"{top_text(fit.tree.model, numbered=True)[0]}\n\n{fit.summary()}", output)
    if output is None:
        notice(Message("Nothing was saved. Give -o MODEL to keep this tree."))


def _split(model: Model, text: str) -> _Change:
    node, _, rest = text.partition(":")
    if not (node.strip().removeprefix("-").isdecimal() and rest):
        raise ParameterError(
            "--split takes NODE:COL or NODE:COL:VALUE, such as 2:bill:90, not {text!r}.", text=text
        )
    name = leading_name(f"{rest}:", ":", model.schema.positions)
    return _Change(int(node), "split", (name,) if name == rest else (name, rest[len(name) + 1 :]))


def _check(model: Model, changes: list[_Change]) -> None:
    """Refuse a node that the tree lacks, and an edit that another would undo."""
    from gaintree.tree.views import node_number

    splits = Counter(node for node, kind, _ in changes if kind == "split")
    for node, kind, _ in changes:
        above = model.nodes.ancestors(node_number(model, node))
        if splits[node] > 1:
            raise ParameterError("Node {node} is split twice. Give it one split.", node=node)
        for other in changes:
            is_kept = (other.kind, kind) in {("grow", "split"), ("grow", "grow"), ("cut", "cut")}
            if other.node in above and not is_kept:
                raise ParameterError(
                    "{other} replaces node {node}: all numbers are those of the saved tree. To "
                    "edit the new nodes, save the tree and edit it again.",
                    other=Option(other.kind, other.node),
                    node=node,
                )


def _moved(node: int, before: Model, after: Model) -> int:
    """The number that a node has come to have: the same branches lead to it."""
    old, found = before.nodes, 0
    for child in old.path_to(node):
        found = after.nodes.children(found)[old.children(old.parent.item(child)).index(child)]
    return found
