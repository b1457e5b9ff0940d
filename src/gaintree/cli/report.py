"""`gaintree report`: one page to explore a table's tree."""

import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaintree.cli.console import guard_output, is_standard_output, notice
from gaintree.cli.evaluate import Folds, fold_notices, given_options, validated
from gaintree.cli.learning_options import LearningOptions
from gaintree.cli.options import DataFile
from gaintree.cli.reading_options import ColumnOptions, FileOptions
from gaintree.cli.show import Lang
from gaintree.errors import DataError, ParameterError
from gaintree.tree.nodes import Model

if TYPE_CHECKING:
    from gaintree.cli.training import Training

_MOST_STEPS = 300
# A step works out every column, so a wide table gets fewer steps.
_MOST_WORKINGS = 6_000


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
    lang: Lang = "en",
    columns: ColumnOptions,
    learning: LearningOptions,
    file: FileOptions,
) -> None:
    """Learn a tree, and write one offline page to explore it.

    The page holds counts, not the table's rows. Example: gaintree report melons.csv -o melons.html
    """
    from gaintree.cli.training import prepare_training
    from gaintree.files import atomic_writer
    from gaintree.learn import fitting
    from gaintree.learn.steps import work_out
    from gaintree.show.progress import progress_bar
    from gaintree.show.report import Contents, Source, report_html

    guard_output(output, data)
    if output.suffix.lower() not in {".html", ".htm", ""}:
        raise ParameterError(f"report writes HTML. Give -o a name such as {output.stem}.html.")
    training = prepare_training(data, file, columns, learning)
    notice(*training.notices)
    table, settings = training.table, training.settings
    with progress_bar("Learning", sys.stderr.isatty()) as progress:
        fitted = fitting.fit(table, settings, progress)
    try:
        evaluation = validated(training, folds, fitted.model)
        remarks = fold_notices(training, folds, evaluation)
    except DataError:
        evaluation, remarks = None, ["Too few rows to validate on, so the report has no scores."]
    notice(*remarks)
    source = Source(
        name="standard input" if str(data) == "-" else data.name,
        n_rows=table.n_rows,
        blanks=training.examples.X.null_count().row(0),
        notices=[*_discreet_notices(training), *remarks],
        options=list(_as_typed(given_options(columns, learning, file))),
    )
    working = work_out(table, settings, fitted, nodes=_heaviest(fitted.model))
    # A tree that was sized in another way still gets a curve, to set its size against.
    validating = replace(settings, prune="cost_complexity", ccp_alpha=None)
    contents = Contents(
        model=fitted.model,
        source=source,
        grown_leaves=fitted.grown_leaves,
        pruning_path=fitted.pruning_path or fitting.fit(table, validating).pruning_path,
        follows_path=fitted.pruning_path is not None,
        evaluation=evaluation,
        working=working,
    )
    page = report_html(contents, lang)
    with atomic_writer(output) as stream:
        stream.write(page.encode())
    if not is_standard_output(output):
        notice(f"Wrote the report to {output}.")


def _heaviest(model: Model) -> list[int]:
    count = max(1, min(_MOST_STEPS, _MOST_WORKINGS // len(model.schema.columns)))
    return list((-model.rows).argsort(kind="stable")[:count].tolist())


def _discreet_notices(training: "Training") -> list[str]:
    from gaintree.show.report.discretion import discreet_notice

    names = training.examples.source.frame.columns
    return [discreet_notice(each, names) for each in training.notices]


def _as_typed(options: dict[str, object]) -> Iterator[str]:
    for name, given in options.items():
        if isinstance(given, bool):
            yield name if given else name.replace("--", "--no-")
        else:
            for value in given if isinstance(given, list) else [given]:
                yield f"{name} {shlex.quote(str(value))}"
