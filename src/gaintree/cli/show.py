"""`gaintree show`: print a saved tree."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gaintree.cli.console import emit
from gaintree.cli.explain import typed_pairs
from gaintree.cli.options import ModelFile
from gaintree.errors import ParameterError
from gaintree.options import option

if TYPE_CHECKING:
    from gaintree.tree.schema import Label, Schema

_PANEL, LABELS_PANEL = "With --format rules", "Labels"


@dataclass(frozen=True)
class Labels:
    """Other names to show."""

    label: Sequence[str] = option(
        LABELS_PANEL, (), "COL=TEXT", "What to call a column or the target. Repeat for each."
    )
    class_label: Sequence[str] = option(
        LABELS_PANEL, (), "CLASS=TEXT", "What to call a class. Repeat for each."
    )

    def columns(self, schema: "Schema") -> dict[str, str]:
        """The labels of columns, as Python takes them."""
        return typed_pairs(self.label, {*schema.positions, schema.target.name})

    def classes(self, schema: "Schema") -> "dict[Label, str]":
        """Those of classes."""
        return dict(typed_pairs(self.class_label, set(map(str, schema.classes))).items())


@dataclass(frozen=True)
class RuleOptions:
    """Which rules to print, and how."""

    for_class: str | None = option(
        _PANEL, None, "CLASS", "Only rules that answer it, or beat its base rate.", flags="--class"
    )
    sort: Literal["tree", "rows", "support", "confidence", "rate", "lift", "prediction"] = option(
        _PANEL,
        "tree",
        "KEY",
        "tree, rows, support, confidence, rate, lift or prediction; highest first.",
    )
    merge: bool = option(_PANEL, False, "", "Join sibling leaves of one class.")
    all_blanks: bool = option(_PANEL, False, "", "Say where blanks go even if training saw none.")


def show(
    model: ModelFile,
    *,
    form: Annotated[
        Literal["text", "dict", "rules"],
        typer.Option("--format", help="An indented tree, a Python literal, or a rule per leaf."),
    ] = "text",
    max_depth: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Show only the first N tests of a path.")
    ] = None,
    ascii_only: Annotated[bool, typer.Option("--ascii", help="Draw lines in ASCII.")] = False,
    nodes: Annotated[bool, typer.Option("--nodes", help="Number the nodes, for 'edit'.")] = False,
    options: RuleOptions,
    labels: Labels,
) -> None:
    """Print a saved tree as text, as a dict or as rules."""
    from gaintree.show.labelling import labelled
    from gaintree.show.rules import rules
    from gaintree.show.text import tree_lines
    from gaintree.tree.nested import dict_text, to_dict
    from gaintree.tree.storage import load

    if form != "rules" and options != RuleOptions():
        raise ParameterError("--class, --sort, --merge and --all-blanks need --format rules.")
    tree = load(model)
    tree = labelled(tree, labels.columns(tree.schema), labels.classes(tree.schema))
    if form == "text":
        for line in tree_lines(tree, max_depth, ascii_only=ascii_only, numbered=nodes):
            emit(line)
    elif form == "dict":
        emit(dict_text(to_dict(tree, max_depth)))
    else:
        emit(str(rules(tree, max_depth=max_depth, **asdict(options))))
