"""Arguments and options that several commands share."""

from collections.abc import Container
from pathlib import Path
from typing import Annotated

import typer

from gaintree.cli.console import is_standard_output


def _file_or_none(output: Path | None) -> Path | None:
    return None if is_standard_output(output) else output


DataFile = Annotated[
    Path,
    typer.Argument(
        metavar="DATA",
        help="A table: CSV or other delimited text, xlsx, xls, ods, Parquet or ARFF. "
        "Use - for standard input.",
    ),
]
ModelFile = Annotated[
    Path,
    typer.Argument(
        metavar="MODEL", help="A model saved by 'gaintree fit -o'; - for standard input."
    ),
]
ModelOutput = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="MODEL", help="Save the tree as JSON; - for standard output."
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Work on a Dask cluster, or on this machine's cores with 'local'. "
        "DATA is then Parquet: a file, a folder or a quoted pattern.",
        rich_help_panel="Other",
    ),
]
OutputFile = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write here, not to standard output.",
        callback=_file_or_none,
    ),
]
TableFile = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write here: a workbook if the name ends in .xlsx, Parquet if .parquet, or else CSV.",
        callback=_file_or_none,
    ),
]
Raw = Annotated[
    bool,
    typer.Option(
        "--raw", help="In CSV, put no apostrophe before text that a spreadsheet would run."
    ),
]


def leading_name(text: str, sign: str, known: Container[str]) -> str:
    """The longest known name that ends at a `sign`, or else the text before the first.

    Names and values may hold the sign themselves, as in `income=<=50K`.
    """
    names = [text[:at] for at, each in enumerate(text) if each == sign]
    return next(filter(known.__contains__, reversed(names)), names[0])
