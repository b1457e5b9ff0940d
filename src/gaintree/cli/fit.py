"""`gaintree fit`: learn a tree from a file."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from gaintree.cli.console import emit, guard_output, notice
from gaintree.cli.learning_options import LearningOptions
from gaintree.cli.options import DataFile, Scheduler
from gaintree.cli.reading_options import ColumnOptions, FileOptions
from gaintree.cli.show import Lang
from gaintree.cli.steps_options import StepsOptions
from gaintree.errors import ParameterError


@dataclass(frozen=True, kw_only=True)
class Printing:
    """How the tree is printed."""

    show_depth: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Print only the first N tests of a path.")
    ] = None
    ascii_only: Annotated[bool, typer.Option("--ascii", help="Draw lines in ASCII.")] = False
    lang: Lang = "en"


def fit(
    data: DataFile,
    *,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="MODEL", help="Save the tree as JSON.")
    ] = None,
    scheduler: Scheduler = None,
    printing: Printing,
    steps: StepsOptions,
    columns: ColumnOptions,
    learning: LearningOptions,
    file: FileOptions,
) -> None:
    """Learn a tree from a table, and print it.

    Example: gaintree fit melons.csv --target ripe --algorithm id3 -o melons.json
    """
    from gaintree.cli.summary import summary_text, training_score
    from gaintree.cli.training import prepare_training
    from gaintree.learn import fitting
    from gaintree.show.progress import progress_bar
    from gaintree.show.text import tree_text

    if output is not None:
        guard_output(output, data)
    if scheduler is None:
        training = prepare_training(data, file, columns, learning)
        notice(*training.notices)
        with progress_bar("Learning", sys.stderr.isatty()) as progress:
            fitted = fitting.fit(training.table, training.settings, progress)
        score = training_score(fitted.model, training)
    elif steps != StepsOptions():
        raise ParameterError("Worked steps need the table in memory. Drop --scheduler for them.")
    else:
        from gaintree.cli.spread.fitting import fit_on_cluster

        fitted, score = fit_on_cluster(scheduler, data, file, columns, learning)
    # Saved first, so that a reader who closes the pipe early still gets the file.
    if output is not None:
        from gaintree.tree.storage import save

        save(fitted.model, output)
    lang = printing.lang
    tree = tree_text(fitted.model, printing.show_depth, ascii_only=printing.ascii_only, lang=lang)
    result = f"{tree}\n\n{summary_text(fitted, score, lang)}"
    emit(steps.printout(training, fitted, lang, result) if scheduler is None else result)
    if output is not None:
        notice(f"Saved the model to {output}.")
