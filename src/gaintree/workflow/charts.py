"""`gaintree.chart` and `Fit.chart`: charts of a saved tree on a table, or of a fit on its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, get_args

from gaintree.data.classes import with_event
from gaintree.data.encode import encode_columns
from gaintree.data.reading.options import FileOptions
from gaintree.data.reading.tested import by_name, read_answered, with_exposure
from gaintree.data.tables import TableLike, is_path
from gaintree.errors import DataError, ParameterError
from gaintree.files import PathLike
from gaintree.learn import fitting
from gaintree.messages import Option, Variants
from gaintree.options import refuse_unknown
from gaintree.public import Tree
from gaintree.show.checks import check_choice
from gaintree.show.labelling import labelled
from gaintree.show.phrases import Language, Phrases
from gaintree.show.picture import Captions, Options, Picture, file_kind, performance
from gaintree.show.picture.distributions import encoded_target
from gaintree.show.picture.regions import plane_columns, regions_chart
from gaintree.show.picture.shapes import Scene
from gaintree.show.picture.title import titled
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.results import PruningPath
from gaintree.tree.schema import Label
from gaintree.tree.scores import Scores
from gaintree.workflow.experiment import Experiment, source_name
from gaintree.workflow.scoring import as_tree, evaluate

Chart = Literal["gains", "calibration", "size", "regions"]

_RANKING = {"gains": performance.gains_chart, "calibration": performance.calibration_chart}


def chart(  # noqa: PLR0913
    name: Chart,
    tree: Any,  # noqa: ANN401
    data: TableLike,
    path: PathLike | None = None,
    *,
    target: str | int | None = None,
    weight: str | int | None = None,
    exposure: str | int | None = None,
    event: Label | None = None,
    n_jobs: int | None = None,
    title: str | None = None,
    labels: Mapping[str, str] | None = None,
    class_labels: Mapping[Label, str] | None = None,
    lang: Language = None,
    **options: Any,  # noqa: ANN401
) -> Picture:
    """Draw a tree's `"gains"`, `"calibration"` or `"regions"` on a table, and write any `path`.

    `Tree.plot` explains the title, labels and language, and `evaluate` the other arguments.
    """
    refuse_unknown(options, FileOptions)
    model = with_exposure(with_event(as_tree(tree).model, event), exposure)
    _check(name, model, path)
    shown, say = labelled(model, labels, class_labels), Phrases(lang)
    if name == "size":
        raise ParameterError(
            "A saved tree has no size chart, which comes of learning. Draw it with {way}.",
            way=Variants('fit.chart("size")', "gaintree chart size DATA"),
        )
    if name == "regions":
        positions, column = plane_columns(model), model.schema.target
        column = column if target is None else replace(column, name=str(target))
        untested = [model.schema.columns[at] for at in positions if at not in model.nodes.column]
        frame, _ = read_answered(model, data, FileOptions(**options), column, others=untested)
        cells = encode_columns(by_name(model).schema, frame, positions)
        codes = encoded_target(model.schema, frame[column.name], frame.height)
        scene = regions_chart(shown, positions, cells, codes, say)
    else:
        found = evaluate(Tree(model), data, target, weight=weight, n_jobs=n_jobs, **options)
        rows = label_text(source_name(data)) if is_path(data) else say["new rows"]
        scene = _ranking_chart(name, shown, {rows: found.scores}, say)
    return _picture(scene, title, path)


def fit_chart(
    experiment: Experiment,
    fitted: fitting.FitResult,
    name: Chart,
    path: PathLike | None,
    method: Mapping[str, Any],
    captions: Captions,
) -> Picture:
    """One chart, written to any `path`. `method` has the keywords that choose the tested rows."""
    model, options = fitted.model, Options(**captions)
    _check(name, model, path)
    shown, say = labelled(model, options.labels, options.class_labels), Phrases(options.lang)
    given = [key for key, value in method.items() if value is not None]
    if given and name not in _RANKING:
        template = "{option} chooses the rows of the gains and calibration charts only. Drop it."
        raise ParameterError(template, option=Option(given[0]))
    if name == "regions":
        positions, table = plane_columns(model), experiment.table
        cells = [table.columns[at] for at in positions]
        scene = regions_chart(shown, positions, cells, table.target, say)
    elif not fitted.is_learned:
        raise ParameterError(
            "This chart learns the tree again, which cannot replay edits, a refit or a saved tree. "
            "Chart it on other rows, with gaintree.chart(name, tree, table)."
        )
    elif name == "size":
        if (sizes := validated_sizes(experiment, fitted)) is None:
            raise DataError("There are too few rows or splits to compare sizes. Give more rows.")
        scene = performance.size_chart(shown, sizes, say, is_kept=sizes is fitted.pruning_path)
    else:
        found = experiment.evaluate(model=model, **method)
        rows = say["later rows" if found.split else "held-out rows"]
        scene = _ranking_chart(name, shown, {rows: found.scores}, say)
    return _picture(scene, options.title, path)


def validated_sizes(experiment: Experiment, fitted: fitting.FitResult) -> PruningPath | None:
    """The sizes that pruning compared; or for a tree that was sized otherwise, that it would."""
    validating = replace(experiment.settings, prune="cost_complexity", ccp_alpha=None)
    return fitted.pruning_path or fitting.fit_table(experiment.table, validating).pruning_path


def _check(name: Chart, model: Model, path: PathLike | None) -> None:
    """Refuse what would otherwise fail after the long work."""
    check_choice("name", name, get_args(Chart))
    if path is not None:
        file_kind(path)
    if name in _RANKING and model.event is None and not model.schema.is_regression:
        template = "This chart is of one class. Name the class with {option}."
        raise ParameterError(template, option=Option("event", ...))


def _ranking_chart(name: Chart, model: Model, tested: Mapping[str, Scores], say: Phrases) -> Scene:
    if scene := _RANKING[name](model, tested, say):
        return scene
    raise DataError(
        "Gains are shares of a total, so they need events, or a target that is not negative. "
        "Draw the calibration chart instead."
    )


def _picture(scene: Scene, title: str | None, path: PathLike | None) -> Picture:
    picture = Picture(titled(scene, title))
    if path is not None:
        picture.save(path)
    return picture
