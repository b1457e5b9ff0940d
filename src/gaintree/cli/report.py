"""`gaintree report`: one page about a table's tree."""

from pathlib import Path
from typing import Annotated

import typer

import gaintree
from gaintree.cli.console import (
    guard_input,
    guard_output,
    is_standard_output,
    notice,
    shows_progress,
)
from gaintree.cli.evaluate import Folds, refuse_learning
from gaintree.cli.options import DataFile
from gaintree.cli.plot import Captions
from gaintree.messages import Message
from gaintree.options import values_of
from gaintree.workflow.options import DataOptions, LearningOptions


def report(
    data: DataFile,
    *,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The .html file, or - for standard output."
        ),
    ],
    model: Annotated[
        Path | None,
        typer.Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="Report on this saved tree and DATA.",
        ),
    ] = None,
    test: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Later rows, to set beside training."),
    ] = None,
    folds: Folds = None,
    captions: Captions,
    options: LearningOptions,
) -> None:
    """Write one offline page about a tree: its findings, segments and scores.

    The page holds counts, not the table's rows. Example: gaintree report melons.csv -o melons.html
    """
    from gaintree.workflow.reopening import with_names
    from gaintree.workflow.report import check_report_name, write_saved_report

    guard_output(output, options.validation, test, model, data)
    check_report_name(output)
    guard_input(test, model, data)
    if model is None:
        fitted = gaintree.fit(data, verbose=shows_progress(), **vars(options))
        fitted.report(output, test=test, folds=folds, **captions.keywords(fitted.tree.model.schema))
    else:
        given = values_of(options, LearningOptions)
        refuse_learning(name for name in given if name not in values_of(options, DataOptions))
        saved = with_names(gaintree.load(model).model, options)
        named = captions.keywords(saved.schema)
        write_saved_report(output, saved, data, given, test, folds, **named)
    if not is_standard_output(output):
        notice(Message("Wrote the report to {path}.", path=output))
