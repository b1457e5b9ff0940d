"""`gaintree chart`: draw how well a tree does, or its decision regions."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import gaintree
from gaintree.cli.console import emit, guard_input, shows_progress
from gaintree.cli.evaluate import Folds, Group, SplitBy, testing_options
from gaintree.cli.options import DataFile
from gaintree.cli.plot import Captions, PictureFile, picture_path
from gaintree.workflow.options import LearningOptions


def chart(  # noqa: PLR0913
    name: Annotated[
        Literal["gains", "calibration", "size", "regions"],
        typer.Argument(
            metavar="CHART", help="gains, calibration, size, or regions for two columns."
        ),
    ],
    data: DataFile,
    *,
    output: PictureFile,
    model: Annotated[
        Path | None,
        typer.Option("--model", "-m", metavar="MODEL", help="Chart this saved tree on DATA."),
    ] = None,
    folds: Folds = None,
    split_by: SplitBy = None,
    group: Group = None,
    captions: Captions,
    options: LearningOptions,
) -> None:
    """Chart a tree's gains, calibration, error by size or decision regions.

    Without --model, it learns the tree. Example: gaintree chart gains churn.csv -o gains.png
    """
    path = picture_path(output, data, model, options.validation)
    if model is None:
        fitted = gaintree.fit(data, verbose=shows_progress(), **vars(options))
        words = captions.keywords(fitted.tree.model.schema)
        picture = fitted.chart(name, path, folds=folds, split_by=split_by, group=group, **words)
    else:
        given = testing_options(options, folds=folds, split_by=split_by, group=group)
        guard_input(model, data)
        tree = gaintree.load(model)
        words = captions.keywords(tree.model.schema)
        picture = gaintree.chart(name, tree, data, path, **words, **given)
    if path is None:
        emit(picture.svg)
