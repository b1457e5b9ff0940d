"""A table in memory with the settings to learn it by: fitted, cross-validated and compared."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from gaintree.arrays import Array
from gaintree.data.encoded import TrainingTable, blank_cells
from gaintree.data.reading.options import find_column
from gaintree.data.tables import TableLike, is_path
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.learn import fitting
from gaintree.learn.algorithms import RECIPES, recipe_for
from gaintree.learn.fitting import integer_category_columns
from gaintree.learn.leaks import leaking_columns
from gaintree.learn.settings import Algorithm, Settings
from gaintree.messages import Message, Option, log
from gaintree.options import whole
from gaintree.show.progress import progress_bar
from gaintree.show.scores import Evaluation, Evaluations
from gaintree.show.wording import by_importance
from gaintree.threads import thread_count
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Column
from gaintree.workflow.dataset import SetAside, integer_category_notices, read_dataset
from gaintree.workflow.options import LearningOptions
from gaintree.workflow.validation import Method, grouped, later, shuffled, validated
from gaintree.workflow.validation_rows import with_validation


@dataclass(frozen=True)
class Experiment:
    """All that the learner needs, and what a report says of where it came from.

    Attributes:
        name: The file's, without its folder.
        options: Those that are not the defaults.
        verbose: Whether long work shows its progress.
        aside: None for the table of a saved tree.
    """

    table: TrainingTable
    settings: Settings
    notices: tuple[Message, ...]
    name: str
    options: tuple[Option, ...]
    verbose: bool = False
    aside: SetAside | None = None

    @classmethod
    def prepare(cls, data: TableLike, options: LearningOptions, *, verbose: bool) -> "Experiment":
        """Read and encode a file or a table, and log what was assumed."""
        dataset, options = read_dataset(data, options)
        table = dataset.encoded(thread_count(options.n_jobs))
        settings, on_validation = with_validation(options, table.schema)
        notices = (
            *dataset.notices,
            *integer_category_notices(integer_category_columns(table, settings)),
            *on_validation,
        )
        log(*notices)
        return cls(
            fitting.arranged(table, settings),
            settings,
            notices,
            name=source_name(data),
            options=tuple(options.listed(settings)),
            verbose=verbose,
            aside=dataset.aside,
        )

    @property
    def blanks(self) -> tuple[int, ...]:
        """The number of blank cells in each column."""
        flags = map(blank_cells, self.table.schema.columns, self.table.columns)
        return tuple(int(each.sum()) for each in flags)

    def fit(self) -> fitting.FitResult:
        """Learn from all the rows."""
        with progress_bar("Learning", self.verbose) as progress:
            return fitting.fit_table(self.table, self.settings, progress)

    def evaluate(
        self,
        folds: int | None,
        model: Model | None = None,
        split_by: str | int | None = None,
        group: str | int | None = None,
    ) -> Evaluation:
        """The validated scores of `model`, the tree of all rows, learned here if need be."""
        method = self._method(folds, split_by, group)
        evaluation = self._evaluated(method, self.settings, model)
        log(*evaluation.notices)
        return evaluation

    def compare(
        self, folds: int | None, split_by: str | int | None = None, group: str | int | None = None
    ) -> Evaluations:
        """Every algorithm that suits the task and the options, on the same rows."""
        method = self._method(folds, split_by, group)
        regression = self.table.schema.is_regression
        suited, refusals = [], {}
        for algorithm in get_args(Algorithm):
            if regression and not RECIPES[algorithm].suits_regression:
                continue
            settings = replace(self.settings, algorithm=algorithm)
            try:
                recipe_for(settings, regression=regression)
                suited.append(settings)
            except ParameterError as error:
                refusals[algorithm] = error
        if not suited:
            raise refusals["auto"]
        for algorithm, refusal in refusals.items():
            log(Message("Left out {name}: {why}", name=algorithm, why=refusal.message))
        for settings in suited:
            if settings != self.settings:
                log(*integer_category_notices(integer_category_columns(self.table, settings)))
        found = Evaluations(self._evaluated(method, settings) for settings in suited)
        log(*dict.fromkeys(notice for each in found for notice in each.notices))
        return found

    def _method(self, folds: int | None, split_by: object, group: object) -> Method:
        if folds is not None:
            whole(2).enforce("folds", folds)
        if split_by is not None and group is not None:
            raise ParameterError(
                "{one} and {other} are two ways to choose the tested rows. Drop one of them.",
                one=Option("split_by"),
                other=Option("group"),
            )
        if split_by is not None:
            return later(self.table, self.settings, *self._column(split_by, "split_by"), folds)
        if group is not None:
            return grouped(self.table, self.settings, *self._column(group, "group"), folds)
        return shuffled(self.table, self.settings, folds)

    def _column(self, given: object, role: str) -> tuple[Column, Array]:
        """The encoded column that an option names, whether or not the tree may test it."""
        assert self.aside  # noqa: S101
        name, schema = find_column(given, self.aside.names, Option(role)), self.table.schema
        if (at := schema.positions.get(name)) is not None:
            return schema.columns[at], self.table.columns[at]
        if name not in self.aside.grid.cells.columns:
            raise ParameterError(
                "{column!r} is the target or weighs the rows, so {option} cannot name it.",
                column=name,
                option=Option(role),
            )
        return self.aside.encoded(name, categorical=role == "group")

    def _evaluated(
        self, method: Method, settings: Settings, model: Model | None = None
    ) -> Evaluation:
        """With a word on what may flatter the scores."""
        table = self.table if method.split else method.table
        task = Message("Validating {algorithm}", algorithm=settings.algorithm)
        with progress_bar(task, self.verbose) as progress:
            if model is None or table is not self.table:
                model = fitting.fit_table(table, settings).model
            found = validated(method, settings, model, progress)
            notices = [*found.notices, *leak_notices(model, table)]
            ranked = (model.schema.columns[at] for at in by_importance(model))
            date = next((each.name for each in ranked if each.is_temporal), None)
            if date and not method.split:
                # A date that is blank or one day has no later rows.
                with suppress(DataError):
                    on_later = later(table, settings, *self._column(date, "split_by"), None)
                    found = replace(found, later=validated(on_later, settings, model))
                    notices.append(_flattery_notice(date))
        return replace(found, notices=tuple(notices))


def source_name(data: TableLike) -> str:
    """What a report calls a table."""
    name = Path(data).name if is_path(data) else "data"
    return Message("standard input") if name == "-" else name


def leak_notices(model: Model, table: TrainingTable) -> list[Message]:
    """Says which of the columns of `model`, a tree of these rows, may leak the target."""
    if not (names := leaking_columns(model, table)):
        return []
    template = (
        "{target!r} follows almost exactly from {names}, which may leak it. If a column is not "
        "known before the target, leave it out with {option}."
    )
    target, option = model.schema.target.name, Option("ignore", ...)
    return [Message(template, target=target, names=some_names(names), option=option)]


def _flattery_notice(date: str) -> Message:
    return Message(
        "The tree tests the date {column!r}, so shuffled folds may flatter it: it learns from the "
        "days around each row. Its score on later rows is given too ({option} for more).",
        column=date,
        option=Option("split_by", date),
    )
