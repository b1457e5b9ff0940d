"""A table in memory with the settings to learn it by: fitted, cross-validated and compared."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from gaintree.data.encoded import TrainingTable
from gaintree.data.tables import TableLike, is_path
from gaintree.errors import ParameterError
from gaintree.learn import fitting
from gaintree.learn.algorithms import RECIPES, recipe_for
from gaintree.learn.evaluation import EVALUATION_FOLDS, cross_validate, deals_cases
from gaintree.learn.fitting import integer_category_columns
from gaintree.learn.settings import Algorithm, Settings
from gaintree.messages import Message, Option, log
from gaintree.options import whole
from gaintree.show.progress import progress_bar
from gaintree.show.scores import Evaluation, Evaluations
from gaintree.threads import thread_count
from gaintree.tree.nodes import Model
from gaintree.workflow.dataset import integer_category_notices, read_dataset
from gaintree.workflow.options import LearningOptions


@dataclass(frozen=True)
class Experiment:
    """All that the learner needs, and what a report says of where it came from.

    Attributes:
        name: The file's, without its folder.
        blanks: The blank cells in each column.
        options: Those that are not the defaults.
        verbose: Whether long work shows its progress.
    """

    table: TrainingTable
    settings: Settings
    notices: tuple[Message, ...]
    name: str
    blanks: tuple[int, ...]
    options: tuple[Option, ...]
    verbose: bool

    @classmethod
    def prepare(cls, data: TableLike, options: LearningOptions, *, verbose: bool) -> "Experiment":
        """Read and encode a file or a table, and log what was assumed."""
        dataset, options = read_dataset(data, options)
        table = dataset.encoded(thread_count(options.n_jobs))
        settings = options.settings(table.schema)
        notices = (
            *dataset.notices,
            *integer_category_notices(integer_category_columns(table, settings)),
        )
        log(*notices)
        name = Path(data).name if is_path(data) else "data"
        return cls(
            table,
            settings,
            notices,
            name="standard input" if name == "-" else name,
            blanks=dataset.X.null_count().row(0),
            options=tuple(options.listed(settings)),
            verbose=verbose,
        )

    def fit(self) -> fitting.FitResult:
        """Learn from all the rows."""
        with progress_bar("Learning", self.verbose) as progress:
            return fitting.fit_table(self.table, self.settings, progress)

    def evaluate(self, folds: int | None, model: Model | None = None) -> Evaluation:
        """The cross-validated scores of `model`, the tree of all rows, learned here if need be."""
        evaluation = self._validated(folds, model)
        log(*evaluation.notices)
        return evaluation

    def compare(self, folds: int | None) -> Evaluations:
        """Every algorithm that suits the task and the options, on the same folds."""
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
        found = Evaluations(replace(self, settings=each)._validated(folds) for each in suited)  # noqa: SLF001
        log(*found[0].notices)
        return found

    def _validated(self, folds: int | None, model: Model | None = None) -> Evaluation:
        table, settings, asked = (
            self.table,
            self.settings,
            EVALUATION_FOLDS if folds is None else folds,
        )
        whole(2).enforce("folds", asked)
        with progress_bar(f"Validating {settings.algorithm}", self.verbose) as progress:
            model = model or fitting.fit_table(table, settings).model
            scores, n_folds = cross_validate(table, settings, asked, progress)
        notices = []
        if n_folds != asked:
            template = "Too few rows for {asked:,} folds, so there are {n:,}."
            notices.append(Message(template, asked=asked, n=n_folds))
        if table.weights is not None:
            notices.append(
                Message(
                    "The rows are cells of a table of counts, so each one's cases are dealt "
                    "among folds."
                )
                if deals_cases(table)
                else Message("Each row lies in one fold, with all its weight.")
            )
        return Evaluation(model.algorithm, model.nodes.n_leaves, scores, n_folds, tuple(notices))
