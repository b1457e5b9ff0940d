"""`gaintree export`: write a saved tree in another language."""

import sys
from typing import Annotated, Literal

import typer

from gaintree.cli.console import emit, guard_output
from gaintree.cli.options import ModelFile, OutputFile
from gaintree.errors import ParameterError

Format = Literal["sql", "python", "octave", "onnx", "dot", "mermaid"]

_SUFFIXES = {
    ".sql": "sql",
    ".py": "python",
    ".m": "octave",
    ".onnx": "onnx",
    ".dot": "dot",
    ".gv": "dot",
    ".mmd": "mermaid",
}
_PANEL = "With --format sql"


def export(
    model: ModelFile,
    *,
    form: Annotated[
        Format | None,
        typer.Option("--format", help="What to write. By default, what the suffix of -o implies."),
    ] = None,
    output: OutputFile = None,
    dialect: Annotated[
        str,
        typer.Option(
            metavar="D",
            help="sqlite, duckdb, postgres, mysql, spark, bigquery or snowflake.",
            rich_help_panel=_PANEL,
        ),
    ] = "sqlite",
    table: Annotated[
        str, typer.Option(metavar="T", help="The table to select from.", rich_help_panel=_PANEL)
    ] = "data",
    column: Annotated[
        str, typer.Option(metavar="NAME", help="The name of the answer.", rich_help_panel=_PANEL)
    ] = "prediction",
    probabilities: Annotated[
        bool,
        typer.Option(
            "--proba", "--probabilities", help="Add a column per class.", rich_help_panel=_PANEL
        ),
    ] = False,
    leaf: Annotated[
        bool, typer.Option("--leaf", help="In SQL and Python, add the node where each row ends.")
    ] = False,
) -> None:
    """Write a saved tree as SQL, Python, Octave, ONNX, DOT or Mermaid."""
    from gaintree import export as exports
    from gaintree.tree.storage import load

    chosen = form or _SUFFIXES.get(output.suffix.lower() if output else "")
    if chosen is None:
        raise ParameterError(
            "Say what to write: --format {forms}.", forms="|".join(exports.FORMATS)
        )
    if output:
        guard_output(output, model)
    elif chosen == "onnx" and sys.stdout.isatty():
        raise ParameterError("An ONNX model is not text. Name a file for it with -o.")
    result = exports.export(
        load(model),
        chosen,
        output,
        dialect=dialect,
        table=table,
        column=column,
        probabilities=probabilities,
        leaf=leaf,
    )
    if output:
        return
    if isinstance(result, str):
        emit(result)
    else:
        sys.stdout.buffer.write(result)
