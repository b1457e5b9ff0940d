"""Gathers what a report shows: the scores, the pruning curve and the worked steps."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from gaintree.collector import collector_paused
from gaintree.data.reading.options import FileOptions
from gaintree.data.reading.scoring import ScoringTable
from gaintree.data.reading.tested import read_beside
from gaintree.data.tables import TableLike, is_path
from gaintree.errors import DataError, ParameterError
from gaintree.files import PathLike, atomic_writer
from gaintree.learn.fitting import FitResult
from gaintree.learn.steps import work_out
from gaintree.messages import Message, Option, log
from gaintree.public import Tree
from gaintree.show.labelling import labelled
from gaintree.show.phrases import Language
from gaintree.show.picture.options import Captions
from gaintree.show.report import report_html
from gaintree.show.report.contents import Contents, LaterTable, Sizes, Source, Trial
from gaintree.show.scores import Evaluation
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Label
from gaintree.tree.steps import Working
from gaintree.workflow.charts import validated_sizes
from gaintree.workflow.experiment import Experiment, leak_notices, source_name
from gaintree.workflow.options import DataOptions
from gaintree.workflow.reopening import open_editor
from gaintree.workflow.scoring import evaluate, training_evaluation

_MOST_STEPS = 300
# A step works out every column, so a wide table gets fewer steps.
_MOST_WORKINGS = 6_000
# A later file of the same kind is laid out alike. The model knows its own blanks.
_LAYOUT = {field.name for field in fields(FileOptions)} - {"missing"}


class _Table(NamedTuple):
    """A table that has been read for the tree. Standard input cannot be read a second time."""

    name: str
    read: ScoringTable


def check_report_name(path: PathLike) -> None:
    """Refuse a name that promises something other than HTML."""
    if Path(path).suffix.lower() not in {".html", ".htm", ""}:
        raise ParameterError(
            "A report is HTML. Give it a name such as {stem}.html.", stem=Path(path).stem
        )


def write_report(  # noqa: PLR0913
    path: PathLike,
    experiment: Experiment,
    fitted: FitResult | Model,
    test: TableLike,
    folds: int | None,
    *,
    title: str | None = None,
    labels: Mapping[str, str] | None = None,
    class_labels: Mapping[Label, str] | None = None,
    lang: Language = None,
) -> None:
    """The page about a fit, or about a bare model if the experiment's rows are not its own.

    It words options as the command does, whoever asks for it.
    """
    check_report_name(path)
    model, fit = (fitted, None) if isinstance(fitted, Model) else (fitted.model, fitted)
    learned = fit if fit and fit.is_learned else None
    table, notices, trials = experiment.table, [*experiment.notices], list[Trial]()
    shown = labelled(model, labels, class_labels)
    if folds is not None and not learned:
        template = "A saved or edited tree cannot be cross-validated. Drop {folds}, or give {test}."
        raise ParameterError(template, folds=Option("folds"), test=Option("test", ...))
    later, tested = (None, None) if test is None else _tested(experiment, model, test, lang)
    if learned:
        trials, remarks = _validated(experiment, model, folds)
        notices += remarks
    elif fit and not tested:
        trials.append(Trial("given", training_evaluation(model, table, experiment.settings.n_jobs)))
    if later and tested:
        trials.append(Trial("given" if isinstance(test, _Table) else "test", tested))
    leaks = leak_notices(model, table)
    source = Source(
        name=Message.of(experiment.name).text(lang=lang),
        n_rows=table.n_rows,
        blanks=experiment.blanks,
        n_levels=[len(column.levels) for column in table.schema.columns],
        notices=_worded((each for each in notices if each not in leaks), lang),
        leaks=_worded(leaks, lang),
        options=[
            Message("{option}", option=each).text(command=True) for each in experiment.options
        ],
    )
    sizes = _sizes(experiment, learned) if learned else None
    with collector_paused():
        working = _steps(experiment, fit) if fit else None
        page = report_html(Contents(shown, source, trials, later, sizes, working, title), lang)
    with atomic_writer(path) as stream:
        stream.write(page.encode())


def write_saved_report(
    path: PathLike,
    model: Model,
    data: TableLike,
    given: Mapping[str, Any],
    test: TableLike,
    folds: int | None,
    **captions: Unpack[Captions],
) -> None:
    """The page about a saved tree: as a fit of its training table, or as it is beside any other."""
    table = _Table(source_name(data), _read(model, data, DataOptions(**given)))
    editor, experiment = open_editor(Tree(model), table.read, given)
    layout = (Option(name, value) for name, value in given.items() if name in _LAYOUT)
    experiment = replace(experiment, name=table.name, options=(*experiment.options, *layout))
    fitted: FitResult | Model = model
    try:
        fitted = editor.on_own_rows().result()
    except DataError:
        experiment = replace(experiment, notices=table.read.notices)
        test = test or table._replace(read=replace(table.read, notices=()))
    write_report(path, experiment, fitted, test, folds, **captions)


def _validated(
    experiment: Experiment, model: Model, folds: int | None
) -> tuple[list[Trial], tuple[Message, ...]]:
    try:
        found = experiment.evaluate(folds, model)
    except DataError:
        log(remark := Message("Too few rows to validate on, so the report has no scores."))
        return [], (remark,)
    later = [Trial("later", found.later)] if found.later else []
    return [Trial("folds", found), *later], found.notices


def _worded(notices: Iterable[Message], lang: Language) -> list[str]:
    return [each.text(command=True, lang=lang, private=True) for each in notices]


def _sizes(experiment: Experiment, fitted: FitResult) -> Sizes:
    path = validated_sizes(experiment, fitted)
    return Sizes(fitted.grown_leaves, path, follows_path=fitted.pruning_path is not None)


def _steps(experiment: Experiment, fitted: FitResult) -> Working:
    model = fitted.model
    n_steps = max(1, min(_MOST_STEPS, _MOST_WORKINGS // len(model.schema.columns)))
    heaviest = (-model.rows).argsort(kind="stable")[:n_steps].tolist()
    return work_out(experiment.table, experiment.settings, fitted, nodes=heaviest)


def _read(model: Model, data: TableLike, options: FileOptions) -> ScoringTable:
    schema = model.schema
    optional = [*filter(None, (schema.target, schema.weight, schema.exposure))]
    return read_beside(model, data, options, schema.target, [], optional)


def _later_table(experiment: Experiment, model: Model, test: TableLike) -> _Table:
    name = source_name(test) if is_path(test) else Message("test data")
    suffixes = {Path(each).suffix.lower() or ".csv" for each in (name, experiment.name)}
    layout: dict[str, Any] = {
        each.name: each.values[0]
        for each in experiment.options
        if each.name in _LAYOUT and is_path(test) and len(suffixes) == 1
    }
    if isinstance(layout.get("names"), str):
        layout["names"] = layout["names"].split(",")
    return _Table(name, _read(model, test, FileOptions(**layout)))


def _tested(
    experiment: Experiment, model: Model, test: TableLike, lang: Language
) -> tuple[LaterTable, Evaluation | None]:
    """A later table's segments, and its scores if it has the target."""
    name, read = test if isinstance(test, _Table) else _later_table(experiment, model, test)
    tree, notices, weight = Tree(model), read.notices, model.schema.weight
    weighed_by = weight.name if weight and weight.name in read.frame else None
    segments, evaluation = tree.segments(read, weight=weighed_by, lang=lang), None
    if "moved" in segments:
        evaluation = evaluate(tree, replace(read, notices=()), weight=weighed_by)
        notices += evaluation.notices
    later = LaterTable(Message.of(name).text(lang=lang), segments, _worded(notices, lang))
    return later, evaluation
