"""`gaintree evaluate`: how well a tree answers rows that it did not learn from."""

import json
import sys
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from gaintree.cli.console import emit, notice
from gaintree.cli.learning_options import LearningOptions
from gaintree.cli.options import DataFile
from gaintree.cli.reading_options import ColumnOptions, FileOptions
from gaintree.errors import ParameterError
from gaintree.learn.settings import Algorithm
from gaintree.tree.nodes import Model
from gaintree.tree.scores import Evaluation

if TYPE_CHECKING:
    from gaintree.cli.training import Training

Folds = Annotated[
    int | None,
    typer.Option(min=2, metavar="N", help="The folds of cross-validation; 10 unless given."),
]


def evaluate(
    data: DataFile,
    *,
    model: Annotated[
        Path | None,
        typer.Option("--model", "-m", metavar="MODEL", help="Test this saved tree on DATA."),
    ] = None,
    folds: Folds = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Put the algorithms side by side.")
    ] = False,
    form: Annotated[
        Literal["text", "json"],
        typer.Option("--format", help="Tables to read, or every figure unrounded."),
    ] = "text",
    columns: ColumnOptions,
    learning: LearningOptions,
    file: FileOptions,
) -> None:
    """Score a tree on rows that it did not learn from.

    Without --model, by cross-validation. Example: gaintree evaluate melons.csv --compare
    """
    from gaintree.show.scores import comparison_text, evaluation_json, evaluation_text

    if model is not None:
        unused = ["--folds"] * (folds is not None) + ["--compare"] * compare
        unused += given_options(learning, replace(columns, target=None, weight=None))
        if unused:
            raise ParameterError(
                f"{unused[0]} is for learning, but --model tests a tree as it was saved. "
                "Drop one of them."
            )
        found = [_tested(model, data, file, columns, learning.n_jobs)]
    else:
        from gaintree.cli.training import prepare_training

        training = prepare_training(data, file, columns, learning)
        notice(*training.notices)
        found = _compared(training, folds) if compare else [validated(training, folds)]
        notice(*fold_notices(training, folds, found[0]))
    if form == "json":
        records = list(map(evaluation_json, found))
        emit(json.dumps(records if compare else records[0], ensure_ascii=False, indent=2))
    else:
        emit(comparison_text(found) if compare else evaluation_text(found[0]))


def validated(training: "Training", folds: int | None, model: Model | None = None) -> Evaluation:
    """The cross-validated scores of `model`, the tree of all the rows, learned here if need be."""
    from gaintree.learn import evaluation, fitting
    from gaintree.show.progress import progress_bar

    table, settings = training.table, training.settings
    with progress_bar(f"Validating {settings.algorithm}", sys.stderr.isatty()) as progress:
        model = model or fitting.fit(table, settings).model
        n_folds = folds or evaluation.N_FOLDS
        return evaluation.cross_validate(table, settings, model, n_folds, progress)


def fold_notices(training: "Training", folds: int | None, found: Evaluation) -> list[str]:
    """What a reader of cross-validated scores should know about the folds."""
    from gaintree.learn.evaluation import N_FOLDS, is_tally

    notices = []
    if found.n_folds != (asked := folds or N_FOLDS):
        notices.append(f"Too few rows for {asked:,} folds, so there are {found.n_folds:,}.")
    if training.table.weights is not None:
        notices.append(
            "The rows are cells of a table of counts, so each one's cases are dealt among folds."
            if is_tally(training.table)
            else "Each row lies in one fold, with all its weight."
        )
    return notices


def _compared(training: "Training", folds: int | None) -> list[Evaluation]:
    """Every algorithm that suits the task and the options, on the same folds."""
    from gaintree.cli.training import code_notices
    from gaintree.learn.preparation import coded_columns
    from gaintree.learn.recipes import RECIPES, recipe_for

    regression = training.table.schema.is_regression
    suited, refusals = [], {}
    for algorithm in get_args(Algorithm):
        if regression and not RECIPES[algorithm].suits_regression:
            continue
        settings = replace(training.settings, algorithm=algorithm)
        try:
            recipe_for(settings, regression=regression)
            suited.append(training._replace(settings=settings))
        except ParameterError as error:
            refusals[algorithm] = error
    if not suited:
        raise refusals["auto"]
    notice(*(f"Left out {algorithm}: {error}" for algorithm, error in refusals.items()))
    for each in suited:
        if each.settings != training.settings:
            notice(*code_notices(coded_columns(each.table, each.settings)))
    return [validated(each, folds) for each in suited]


def _tested(
    path: Path, data: Path, file: FileOptions, columns: ColumnOptions, n_jobs: int | None
) -> Evaluation:
    from gaintree.cli.labelled import read_labelled
    from gaintree.learn.evaluation import score
    from gaintree.tree.storage import load

    model = load(path)
    scores = score(model, read_labelled(model, data, file, columns), n_jobs)
    return Evaluation(model.algorithm, model.nodes.n_leaves, scores)


def given_options(*groups: LearningOptions | ColumnOptions | FileOptions) -> dict[str, object]:
    """The options that differ from their defaults, by their names on the command line."""
    return {
        f"--{each.name.replace('_', '-')}": value
        for group in groups
        for each in fields(group)
        if (value := getattr(group, each.name)) not in (each.default, []) and each.name != "n_jobs"
    }
