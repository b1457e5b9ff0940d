"""`gaintree example`: list the textbooks' tables, or write one."""

from typing import Annotated

import typer

from gaintree.cli.console import emit, notice
from gaintree.cli.options import TableFile
from gaintree.errors import ParameterError
from gaintree.messages import Message


def example(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The table to write.")
    ] = None,
    *,
    output: TableFile = None,
) -> None:
    """List the textbooks' tables with their credits, or write one as CSV."""
    import polars as pl

    from gaintree import examples
    from gaintree.cli.outputs import guard_table_output, write_table
    from gaintree.cli.spreadsheet import OutputColumn
    from gaintree.show.columns import aligned

    if name is None:
        if output:
            raise ParameterError("Name the table to write. `gaintree example` lists them.")
        rows = [(each, credit.text(command=True)) for each, credit in examples.CREDITS.items()]
        emit("\n".join(aligned(rows)))
        return
    path = examples.example_path(name)
    guard_table_output(output, path)
    cells, values = pl.read_csv(path, infer_schema=False), examples.example(name)
    write_table([*map(OutputColumn, cells, values)], output, sheet=path.stem)
    notice(Message("Source: {credit}.", credit=examples.CREDITS[path.stem]))
