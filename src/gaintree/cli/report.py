"""`gaintree report`: one page to explore a table's tree."""

from pathlib import Path
from typing import Annotated

import typer

import gaintree
from gaintree.cli.console import guard_output, is_standard_output, notice, shows_progress
from gaintree.cli.evaluate import Folds
from gaintree.cli.options import DataFile
from gaintree.messages import Message
from gaintree.workflow.options import LearningOptions


def report(
    data: DataFile,
    *,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The .html file, or - for standard output."
        ),
    ],
    folds: Folds = None,
    options: LearningOptions,
) -> None:
    """Learn a tree, and write one offline page to explore it.

    The page holds counts, not the table's rows. Example: gaintree report melons.csv -o melons.html
    """
    from gaintree.workflow.report import check_report_name

    guard_output(output, options.validation, data)
    check_report_name(output)
    fitted = gaintree.fit(data, verbose=shows_progress(), **vars(options))
    fitted.report(output, folds=folds)
    if not is_standard_output(output):
        notice(Message("Wrote the report to {path}.", path=output))
