"""`gaintree segments`: a saved tree's leaves on any table."""

import math
import sys
from typing import Annotated

import typer

from gaintree.cli.console import emit, guard_input, notice
from gaintree.cli.options import DataFile, ModelFile, Raw, TableFile
from gaintree.data.reading.options import FileOptions
from gaintree.options import values_of


def segments(  # noqa: PLR0913
    model: ModelFile,
    data: DataFile,
    *,
    target: Annotated[
        str | None,
        typer.Option("--target", "-t", metavar="COL", help="The target, if it has another name."),
    ] = None,
    weight: Annotated[
        str | None, typer.Option(metavar="COL", help="How many rows each row counts as.")
    ] = None,
    exposure: Annotated[
        str | None, typer.Option(metavar="COL", help="A rate's exposure, if it has another name.")
    ] = None,
    event: Annotated[
        str | None, typer.Option(metavar="CLASS", help="The class of interest, if not the tree's.")
    ] = None,
    raw: Raw = False,
    output: TableFile = None,
    file: FileOptions,
) -> None:
    """Show whether a tree's segments hold: each leaf's share and rate, beside training's.

    A table on a terminal, and CSV elsewhere. DATA need not have the target.
    """
    from gaintree.cli.outputs import guard_table_output, write_table
    from gaintree.cli.spreadsheet import PERCENT, OutputColumn
    from gaintree.data.classes import with_event
    from gaintree.public import Tree
    from gaintree.show.segments import text
    from gaintree.tree.storage import load

    guard_input(model, data)
    guard_table_output(output, model, data)
    tree = with_event(load(model), event)
    reading = values_of(file, FileOptions)
    frame = Tree(tree).segments(data, target, weight=weight, exposure=exposure, **reading)
    if output is None and sys.stdout.isatty():
        emit(text.table_text(tree, frame))
        return
    rates = PERCENT
    if tree.schema.is_regression:
        # Enough decimals to show a thousandth of the spread of the tree's answers.
        spread = tree.nodes.value.std() or tree.target_sd or 1
        rates = f"#,##0.{'0' * min(3 - math.floor(math.log10(spread)), 15)}".removesuffix(".")
    formats = {
        **dict.fromkeys(text.RATES, rates),
        **dict.fromkeys(text.SHARES, PERCENT),
        "lift": "0.00",
        "psi": "0.0000",
        "exposure": "#,##0.0",
    }
    columns = [OutputColumn(each, number_format=formats.get(each.name, "")) for each in frame]
    notes = [text.title(tree, frame), *text.findings(tree, frame)]
    write_table(columns, output, sheet="segments", notes=notes, raw=raw)
    notice(*notes)
