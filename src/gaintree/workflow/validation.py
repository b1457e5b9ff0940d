"""The ways to keep rows from the learner: shuffled folds, folds of whole groups, or later rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.encoded import TrainingTable, blank_cells
from gaintree.errors import DataError
from gaintree.learn.evaluation import answer_holdouts, scores_of
from gaintree.learn.holdouts import deal, later_rows, lots_of_groups, lots_of_rows
from gaintree.learn.preparation import seed_of
from gaintree.learn.rows import Progress
from gaintree.learn.settings import Settings
from gaintree.messages import Message, Option
from gaintree.show.scores import Evaluation, Split, blank_notices
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Column
from gaintree.workflow.chronology import time_label, times_of

_FOLDS, _PARTS_OF_TIME = 10, 4


@dataclass(frozen=True)
class Method:
    """A table, and the rows that each test keeps from the learner.

    Attributes:
        holdouts: Gives the same weights however often it is called.
        asked: How many of them were wanted.
        group: The column whose equal values stay in one fold, if any.
        split: Where the later rows start, if they are the one test.
    """

    table: TrainingTable
    holdouts: Callable[[], Iterable[Floats]]
    asked: int
    notices: tuple[Message, ...]
    group: str | None = None
    split: Split | None = None


def shuffled(table: TrainingTable, settings: Settings, n_folds: int | None) -> Method:
    """Folds of rows."""
    lots, notices = lots_of_rows(table, is_rate=settings.criterion == "poisson"), []
    if table.weights is not None and not lots.is_rate:
        template = "Each row lies in one fold, with all its weight."
        if lots.cases is not None:
            template = (
                "The rows are cells of a table of counts, so each one's cases are dealt among "
                "folds."
            )
        notices.append(Message(template))
    asked = n_folds or _FOLDS
    return Method(table, partial(deal, lots, asked, seed_of(settings)), asked, tuple(notices))


def grouped(
    table: TrainingTable, settings: Settings, column: Column, cells: Array, n_folds: int | None
) -> Method:
    """Folds that each hold whole groups, of a table without the column that names them."""
    name, notices = column.name, []
    if name in table.schema.positions:
        if len(table.columns) == 1:
            template = "{column!r} names the groups, which leaves no column to learn from. Add one."
            raise DataError(template, column=name)
        table = table.only([each for each in table.schema.positions if each != name])
        template = (
            "Learned without {column!r}, which names the groups. Give {option} to fit so too."
        )
        notices.append(Message(template, column=name, option=Option("ignore", name)))
    cells_in_use = cells[table.row_weights() > 0]
    _refuse_constant(column, cells_in_use, Option("group"))
    if n_blank := np.count_nonzero(blank_cells(column, cells_in_use)):
        template = "The rows with no {column!r}, {n:,} in all, count as one group."
        notices.append(Message(template, column=name, n=n_blank))
    lots = lots_of_groups(table, cells, is_rate=settings.criterion == "poisson")
    asked = n_folds or _FOLDS
    return Method(table, partial(deal, lots, asked, seed_of(settings)), asked, tuple(notices), name)


def later(
    table: TrainingTable, settings: Settings, column: Column, cells: Array, n_parts: int | None
) -> Method:
    """The last of some parts of the rows, in the order of a column. Its blanks weigh nothing."""
    times, weights, notices = times_of(column, cells), table.row_weights(), []
    is_blank = np.isnan(times)
    _refuse_constant(column, times[(weights > 0) & ~is_blank], Option("split_by"))
    if n_blank := np.count_nonzero(weights[is_blank]):
        table = replace(table, weights=(weights := weights * ~is_blank))
        template = (
            "The rows with no {column!r}, {n:,} in all, are neither earlier nor later: left out."
        )
        notices.append(Message(template, column=column.name, n=n_blank))
    held = later_rows(table, times, n_parts or _PARTS_OF_TIME)
    rows, earlier = np.flatnonzero(held), weights - held
    first = time_label(column, cells[rows[times[rows].argmin()]])
    n_earlier = np.count_nonzero(earlier) if settings.criterion == "poisson" else earlier.sum()
    split = Split(column.name, first, float(n_earlier))
    return Method(table, lambda: [held], 1, tuple(notices), split=split)


def validated(
    method: Method, settings: Settings, model: Model, progress: Progress = None
) -> Evaluation:
    """The scores of `settings`, which gave `model` on all the rows."""
    classes, folds, notices = method.table.schema.classes, [], [*method.notices]
    for answered in answer_holdouts(method.table, settings, method.holdouts(), model.event):
        folds.append(answered)
        if progress:
            progress(len(folds) / method.asked)
    if len(folds) != method.asked:
        template = "Too few rows for {asked:,} folds, so there are {n:,}."
        if method.group:
            template = "Too few groups for {asked:,} folds, so there are {n:,}."
        notices.append(Message(template, asked=method.asked, n=len(folds)))
    scores = scores_of(model, classes, folds)
    notices += blank_notices(scores)
    found = Evaluation(model.algorithm, model.nodes.n_leaves, scores, notices=tuple(notices))
    if method.split:
        return replace(found, split=method.split)
    figures = (scores_of(model, classes, [fold]).figures for fold in folds)
    by_fold = tuple({name: figure.value for name, figure in each.items()} for each in figures)
    return replace(found, by_fold=by_fold, group=method.group)


def _refuse_constant(column: Column, cells: Array, option: Option) -> None:
    if len(np.unique(cells)) < 2:
        template = "{option} needs at least 2 different values in {column!r}. Name another column."
        raise DataError(template, option=option, column=column.name)
