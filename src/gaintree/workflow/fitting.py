"""`gaintree.fit`, `reopen` and `refit`, and the `Fit` that they give."""

import html
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, overload

import polars as pl

from gaintree.data.encoded import TrainingTable
from gaintree.data.tables import TableLike, is_dask
from gaintree.errors import DataError, ParameterError
from gaintree.files import PathLike
from gaintree.learn.editing import splitting
from gaintree.learn.editing.alignment import aligned
from gaintree.learn.editing.editor import Editor
from gaintree.learn.evaluation import training_score
from gaintree.learn.fitting import FitResult
from gaintree.learn.validation import in_codes_of
from gaintree.messages import Message, log
from gaintree.options import keywords_from, refuse_unknown
from gaintree.public import Tree
from gaintree.show.columns import for_notebook
from gaintree.show.phrases import Language
from gaintree.show.scores import Evaluation, Evaluations
from gaintree.show.summary import Errors, Sizing, Validated, summary_text, top_text
from gaintree.tree.nodes import Model
from gaintree.tree.views import node_number
from gaintree.workflow.candidates import candidate_frame
from gaintree.workflow.editing import (
    column_position,
    grown,
    pooling_notices,
    refit_notices,
    split_point,
)
from gaintree.workflow.experiment import Experiment, leak_notices
from gaintree.workflow.options import FitOptions, SizeOptions
from gaintree.workflow.reopening import open_editor
from gaintree.workflow.scoring import training_evaluation

if TYPE_CHECKING:
    from gaintree.show.picture import Captions, Picture
    from gaintree.show.steps import WorkedSteps
    from gaintree.workflow.charts import Chart


@keywords_from(FitOptions)
def fit(data: TableLike, options: FitOptions) -> "Fit":
    """Learn a tree from a file or a table, as the command `gaintree fit` does.

    `data` is a path, or any table that the estimators take. The target, the task and the columns
    that only label rows are worked out unless they are given. Each such choice is logged to the
    `gaintree` logger, and kept in `Fit.notices`.
    """
    if options.scheduler is not None or is_dask(data):
        from gaintree.workflow.cluster.fitting import fit_on_cluster

        result, *rest = fit_on_cluster(data, options)
        return Fit(_with_blanks(result, options), *rest)  # type: ignore[arg-type]
    experiment = Experiment.prepare(data, options, verbose=options.verbose)
    result = _with_blanks(experiment.fit(), options)
    figure = _score(result.model, experiment.table, options.n_jobs)
    log(*(leaks := leak_notices(result.model, experiment.table)))
    return Fit(result, figure, (*experiment.notices, *leaks), experiment)


def reopen(tree: Any, data: TableLike, **options: Any) -> "Fit":  # noqa: ANN401
    """A saved tree as it is, with its training table, to edit or report on.

    Args:
        tree: A `Tree`, a `Fit`, a fitted estimator, or the path of a model file.
        data: The file or table that it was learned from. For other rows, use `refit`.
        **options: `target`, `weight` and `exposure`, if they have other names; `keep`, for columns
            that the tree was not learned from; and `read_table`'s.
    """
    editor, experiment = open_editor(tree, data, options)
    return Fit.of(editor.on_own_rows(), experiment)


def refit(tree: Any, data: TableLike, **options: Any) -> "Fit":  # noqa: ANN401
    """A tree's tests, with the counts and values of other rows. It takes what `reopen` takes."""
    editor, experiment = open_editor(tree, data, options)
    editor = editor.refitted()
    notices = [*refit_notices(editor), *pooling_notices(editor)]
    log(*notices)
    return Fit.of(editor, replace(experiment, notices=(*experiment.notices, *notices)))


def _with_blanks(result: FitResult, options: FitOptions) -> FitResult:
    """An untested column keeps no notation, yet an edit must know its blanks."""
    if not options.missing:
        return result
    kept = {**result.model.options, "missing": list(options.missing)}
    return replace(result, model=replace(result.model, options=kept))


def _score(model: Model, table: TrainingTable, n_jobs: int | None = None) -> float | Errors:
    score = training_score(model, table, n_jobs)
    return score if isinstance(score, float) else Errors.of(score)


class Fit:
    """A tree with the rows that it was learned from. A pickle of it leaves their cells out.

    Attributes:
        tree: The `Tree`, to predict with, draw, export and save.
        notices: What was assumed or left out.
        pruning_path: The subtrees among which validation chose, or None.
    """

    # A pickle may lack these.
    _is_taught = False
    _validation_score: Validated | None = None

    def __init__(
        self,
        result: FitResult,
        training_score: float | Errors,
        notices: Iterable[Message],
        experiment: Experiment | None = None,
    ) -> None:
        self.tree = Tree(result.model)
        self.notices = tuple(notices)
        self.pruning_path = result.pruning_path
        self._grown_leaves, self._leaf_limit = result.grown_leaves, result.leaf_limit
        self._training_score, self._is_taught = training_score, result.taught is not None
        self._learned = (experiment, result) if experiment else None
        if result.validation:
            rows = in_codes_of(result.model.schema, result.validation)
            is_pruned_on = bool(result.trials or result.pruning_path)
            self._validation_score = Validated(_score(result.model, rows), is_pruned_on)

    @classmethod
    def of(cls, editor: Editor, experiment: Experiment, *notices: Message) -> "Fit":
        """The fit of a tree that was not just learned."""
        result, settings = editor.result(), editor.learner.settings
        experiment = replace(experiment, table=editor.table, settings=settings)
        figure = _score(result.model, editor.table, settings.n_jobs)
        fit = cls(result, figure, (*experiment.notices, *notices), experiment)
        fit._editor = editor
        return fit

    def candidates(self, node: int = 0, *, lang: Language = None) -> pl.DataFrame:
        """Each column's best split at a node, by falling `gain`, with its branches' figures."""
        return candidate_frame(self._editor, node_number(self.tree.model, node), lang)

    def split(self, node: int, column: str | int, at: object = None) -> "Fit":
        """A new fit, in which a node tests `column` and has leaves below it.

        Args:
            node: Numbered as `Tree.apply` numbers them.
            column: Its name.
            at: The highest number, date or ordered level of the first branch; or a level or a
                list of them, to part from the rest; or `"?"`, for blanks. Else the best split.
        """
        model = self._editor.model
        node, position = node_number(model, node), column_position(model, column)
        point = split_point(model.schema.columns[position], at)
        return self._edited(splitting.split(self._editor, node, position, point))

    def cut(self, node: int) -> "Fit":
        """A new fit, in which a node is a leaf."""
        return self._edited(splitting.cut(self._editor, node_number(self.tree.model, node)))

    def grow(self, node: int | Iterable[int], **limits: Any) -> "Fit":  # noqa: ANN401
        """A new fit, learned afresh below a node or several. Splits made by hand stay.

        `limits`, such as `max_leaf_nodes` or `prune`, replace the fit's own. They are for the
        whole tree.
        """
        refuse_unknown(limits, SizeOptions)
        listed = node if isinstance(node, Iterable) and not isinstance(node, str) else [node]
        tops = [node_number(self.tree.model, each) for each in listed]
        editor = self._editor.with_limits(limits) if limits else self._editor
        editor, notices = grown(editor, tops)
        return self._edited(editor, *notices)

    def steps(
        self, *, node: int | None = None, max_depth: int | None = None, lang: Language = None
    ) -> "WorkedSteps":
        """Why each node is what it is: every gain, tie, stop and pruning decision.

        Args:
            node: One node, numbered as `Tree.apply` numbers them.
            max_depth: The deepest level to show; by default all of a small tree, and the top of
                a large one. With `node`, the levels below that node; by default none.
            lang: `"en"` or `"zh"`. By default, what `GAINTREE_LANG` says.
        """
        from gaintree.learn.steps import work_out
        from gaintree.show.steps import WorkedSteps

        experiment, result = self._with_rows()
        nodes = None if node is None else [node]
        working = work_out(
            experiment.table,
            experiment.settings,
            result,
            max_depth=max_depth,
            nodes=nodes,
            row_numbers=experiment.aside.row_numbers() if experiment.aside else None,
        )
        return WorkedSteps(working, lang)

    @overload
    def evaluate(
        self,
        folds: int | None = ...,
        *,
        split_by: str | int | None = ...,
        group: str | int | None = ...,
        compare: Literal[False] = ...,
    ) -> Evaluation: ...
    @overload
    def evaluate(
        self,
        folds: int | None = ...,
        *,
        split_by: str | int | None = ...,
        group: str | int | None = ...,
        compare: Literal[True],
    ) -> Evaluations: ...
    def evaluate(
        self,
        folds: int | None = None,
        *,
        split_by: str | int | None = None,
        group: str | int | None = None,
        compare: bool = False,
    ) -> Evaluation | Evaluations:
        """Score this way of learning on rows that are kept from it, by default in shuffled folds.

        Edits and refits cannot be replayed, so they get the training rows' scores, marked as such.

        Args:
            folds: 10 unless given. With `split_by`, the last of this many parts is tested: of 4.
            split_by: A column of the table. Learn from its earlier rows, and test on the later.
            group: A column whose equal values stay in one fold. The trees do not test it.
            compare: Score every algorithm that suits.
        """
        experiment, result = self._with_rows()
        if not result.is_learned:
            if not compare and split_by is None and group is None:
                return training_evaluation(
                    result.model, experiment.table, experiment.settings.n_jobs
                )
            raise ParameterError(
                "This learns the tree again, which cannot replay edits, a refit or a saved tree. "
                "Test it on other rows, with gaintree.evaluate(tree, table)."
            )
        if compare:
            return experiment.compare(folds, split_by, group)
        return experiment.evaluate(folds, result.model, split_by, group)

    def report(
        self,
        path: PathLike,
        *,
        test: TableLike = None,
        folds: int | None = None,
        **captions: Unpack["Captions"],
    ) -> None:
        """Write one offline HTML page of findings about the tree. It holds counts, not the rows.

        `test` is a file or table of later rows, to set beside training. `Tree.plot` explains
        the title, the labels and the language.
        """
        from gaintree.workflow.report import write_report

        write_report(path, *self._with_rows(), test, folds, **captions)

    def chart(
        self,
        name: "Chart",
        path: PathLike | None = None,
        *,
        folds: int | None = None,
        split_by: str | int | None = None,
        group: str | int | None = None,
        **captions: Unpack["Captions"],
    ) -> "Picture":
        """Draw the `"gains"`, `"calibration"`, error by `"size"` or decision `"regions"`.

        `evaluate` explains how the first two hold rows out, and `Tree.plot` the other arguments.
        """
        from gaintree.workflow.charts import fit_chart

        method = {"folds": folds, "split_by": split_by, "group": group}
        return fit_chart(*self._with_rows(), name, path, method, captions)

    def summary(self, *, lang: Language = None) -> str:
        """The tree's size, how it was pruned, which columns matter, and its training score."""
        sizing = Sizing(self._grown_leaves, self.pruning_path, self._leaf_limit, self._is_taught)
        return summary_text(
            self.tree.model, sizing, self._training_score, self._validation_score, lang
        )

    @cached_property
    def _editor(self) -> Editor:
        experiment, result = self._with_rows()
        model, table, _ = aligned(result.model, experiment.table)
        return Editor.of(model, table, experiment.settings.n_jobs, result.validation).on_own_rows()

    def _edited(self, editor: Editor, *notices: Message) -> "Fit":
        log(*(notices := (*notices, *pooling_notices(editor))))
        return Fit.of(editor, self._with_rows()[0], *notices)

    def _with_rows(self) -> tuple[Experiment, FitResult]:
        if self._learned is None:
            raise DataError(
                "This needs the training rows, which a fit on a cluster or from a pickle lacks. "
                "Fit the table again, in memory."
            )
        return self._learned

    def __repr__(self) -> str:
        top, _ = top_text(self.tree.model, numbered=bool(self.tree.model.edits))
        return f"{top}\n\n{self.summary()}"

    def _repr_html_(self) -> str:
        lines = "<br>".join(map(html.escape, self.summary().splitlines()))
        picture = self.tree._repr_svg_()
        return for_notebook(f'<div style="overflow-x:auto">{picture}</div><p>{lines}</p>')

    def __getstate__(self) -> dict[str, Any]:
        # Pickles are passed around, and must outlive the learner's records.
        notices = tuple(notice.private() for notice in self.notices)
        state = vars(self) | {"_learned": None, "notices": notices}
        state.pop("_editor", None)
        return state

    def __deepcopy__(self, _memo: object = None) -> Self:
        # Nothing in a fit changes, and a copy made as a pickle is would lose the rows.
        return self

    __copy__ = __deepcopy__
