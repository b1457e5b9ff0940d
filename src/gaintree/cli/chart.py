"""`gaintree chart`: draw how well a tree does on rows that it did not learn from."""

from typing import Annotated, Literal

import typer

import gaintree
from gaintree.cli.console import emit, shows_progress
from gaintree.cli.evaluate import Folds, Group, SplitBy
from gaintree.cli.options import DataFile
from gaintree.cli.plot import Captions, PictureFile, picture_path
from gaintree.workflow.options import LearningOptions


def chart(
    name: Annotated[
        Literal["gains", "calibration", "size"],
        typer.Argument(metavar="CHART", help="gains, calibration or size."),
    ],
    data: DataFile,
    *,
    output: PictureFile,
    folds: Folds = None,
    split_by: SplitBy = None,
    group: Group = None,
    captions: Captions,
    options: LearningOptions,
) -> None:
    """Learn a tree, and chart its gains, calibration or size on held-out rows.

    For a saved tree and a second table, see gaintree plot --chart.
    """
    path = picture_path(output, data)
    fitted = gaintree.fit(data, verbose=shows_progress(), **vars(options))
    words = captions.keywords(fitted.tree.model.schema)
    picture = fitted.chart(name, path, folds=folds, split_by=split_by, group=group, **words)
    if path is None:
        emit(picture.svg)
