"""`gaintree evaluate`: how well a tree answers rows that it did not learn from."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import gaintree
from gaintree.cli.console import emit, emit_json, guard_input, shows_progress
from gaintree.cli.options import DataFile
from gaintree.data.reading.options import FileOptions
from gaintree.errors import ParameterError
from gaintree.messages import Option
from gaintree.options import values_of
from gaintree.workflow.options import LearningOptions

Folds = Annotated[
    int | None,
    typer.Option(min=2, metavar="N", help="The folds of cross-validation; 10 unless given."),
]
SplitBy = Annotated[
    str | None,
    typer.Option(
        metavar="COL",
        help="Learn from the earlier rows, and test on the last quarter (1/N with --folds N).",
    ),
]
Group = Annotated[
    str | None,
    typer.Option(metavar="COL", help="Keep the rows that share a value in one fold."),
]


def evaluate(
    data: DataFile,
    *,
    model: Annotated[
        Path | None,
        typer.Option("--model", "-m", metavar="MODEL", help="Test this saved tree on DATA."),
    ] = None,
    folds: Folds = None,
    split_by: SplitBy = None,
    group: Group = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Put the algorithms side by side.")
    ] = False,
    form: Annotated[
        Literal["text", "json"],
        typer.Option("--format", help="Tables to read, or every figure unrounded."),
    ] = "text",
    options: LearningOptions,
) -> None:
    """Score a tree on rows that it did not learn from.

    Without --model, by cross-validation. Example: gaintree evaluate melons.csv --compare
    """
    from gaintree.workflow.experiment import Experiment

    if model is None:
        experiment = Experiment.prepare(data, options, verbose=shows_progress())
        method = experiment.compare if compare else experiment.evaluate
        found = method(folds, split_by=split_by, group=group)
    else:
        given = testing_options(
            options, folds=folds, split_by=split_by, group=group, compare=compare
        )
        guard_input(model, data)
        found = gaintree.evaluate(model, data, **given)
    if form == "json":
        emit_json(found.to_dict())
    else:
        emit(str(found))


def testing_options(options: LearningOptions, **methods: object) -> dict[str, Any]:
    """The options that were given with --model. Those of learning and `methods` are refused."""
    given = values_of(options, LearningOptions)
    useful = {*values_of(options, FileOptions), "target", "weight", "exposure", "event", "n_jobs"}
    refuse_learning(each for each in [*filter(methods.get, methods), *given] if each not in useful)
    return given


def refuse_learning(names: Iterable[str]) -> None:
    """Refuse any of these options, which were given with --model."""
    for name in names:
        raise ParameterError(
            "{option} is for learning, but --model tests a tree as it was saved. Drop one of them.",
            option=Option(name),
        )
