"""`gaintree explain`: why a saved tree gives one row its answer."""

from collections.abc import Container, Sequence
from typing import Annotated

import typer

from gaintree.cli.console import emit
from gaintree.cli.options import ModelFile, leading_name
from gaintree.errors import ParameterError
from gaintree.tree.nodes import Model


def explain(
    model: ModelFile,
    cells: Annotated[
        list[str] | None,
        typer.Argument(metavar="COL=VALUE...", help="The row. A column that is left out is blank."),
    ] = None,
) -> None:
    """Show one row's way through a saved tree. The last line gives the answer."""
    from gaintree.show import explanation
    from gaintree.tree.storage import load

    tree = load(model)
    emit(str(explanation.explain(tree, typed_row(tree, cells or []))))


def typed_row(model: Model, cells: list[str]) -> dict[str, object]:
    """Arguments such as `sky=rain`, as the value of each column that the tree tests."""
    from gaintree.data.reading.scoring import parse_row
    from gaintree.tree.routing import routes_of

    row = typed_pairs(cells, model.schema.positions)
    return parse_row(model.schema, row, routes_of(model).tested.tolist())


def typed_pairs(cells: Sequence[str], known: Container[str]) -> dict[str, str]:
    """Arguments such as `sky=rain`, by name."""
    row: dict[str, str] = {}
    for cell in cells:
        if "=" not in cell:
            raise ParameterError(
                "{text!r} has no '='. Write NAME=VALUE, in quotes if it has spaces.", text=cell
            )
        name = leading_name(cell, "=", known)
        if name in row:
            raise ParameterError("{name!r} is given twice. Give it one value.", name=name)
        row[name] = cell[len(name) + 1 :]
    return row
