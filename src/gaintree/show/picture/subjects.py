"""Draws what the options ask for: reads any rows, puts the labels on, and adds the title."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from gaintree.data.classes import with_event
from gaintree.data.encode import encode_columns
from gaintree.data.matching import match_tested
from gaintree.data.reading.outcomes import read_outcomes
from gaintree.data.reading.tested import by_name, read_answered
from gaintree.data.series import Native
from gaintree.data.tables import TableLike, is_path
from gaintree.errors import DataError, ParameterError
from gaintree.messages import Option
from gaintree.show.labelling import labelled
from gaintree.show.phrases import Phrases
from gaintree.show.picture import performance, regions
from gaintree.show.picture.composing import compose
from gaintree.show.picture.distributions import encoded_target
from gaintree.show.picture.options import Options
from gaintree.show.picture.shapes import MARGIN, Part, Scene, stack, words
from gaintree.show.picture.wrapping import wrap
from gaintree.tree.batch import BatchPredictor
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.schema import BLANK_CODE, Column
from gaintree.tree.scores import Scores, Tiers

_TITLE, _TITLE_GAP, _LEAST_TITLE_WIDTH = 17, 14, 400


def scene_of(model: Model, options: Options) -> Scene:
    """The tree, its regions, or a chart of how well it does."""
    model, say = with_event(model, options.event), Phrases(options.lang)
    shown = labelled(model, options.labels, options.class_labels)
    if options.chart == "tree":
        model, X, y = _rows(model, options)
        scene = compose(model, shown, options, X, y)
    elif options.chart == "regions":
        positions = regions.plane_columns(model, options.across, options.up)
        untested = [model.schema.columns[at] for at in positions if at not in model.nodes.column]
        model, X, y = _rows(model, options, untested)
        if X is None:
            template = "Regions are drawn over a table's rows. Give one with {option}."
            raise ParameterError(template, option=Option("data", ...))
        cells = encode_columns(model.schema, X, positions)
        target = encoded_target(model.schema, y, len(cells[0]))
        scene = regions.regions_chart(shown, positions, cells, target, say)
    else:
        require_ranking(model)
        scene = ranking_chart(shown, options.chart, _tested(model, options, say), say)
    return titled(scene, options.title)


def require_ranking(model: Model) -> None:
    """Refuse a tree of classes that has no event to rank rows by."""
    if model.event is None and not model.schema.is_regression:
        template = "This chart is of one class. Name the class with {option}."
        raise ParameterError(template, option=Option("event", ...))


def ranking_chart(
    model: Model, chart: str, tested: Mapping[str, Scores | Tiers], say: Phrases
) -> Scene:
    """The gains or the calibration, or an error that says why there is none."""
    if not (tested or model.has_counts):
        template = "A tree from a dict has no counts of rows to chart. Give rows with {option}."
        raise ParameterError(template, option=Option("data", ...))
    draw = performance.gains_chart if chart == "gains" else performance.calibration_chart
    if scene := draw(model, tested, say):
        return scene
    raise DataError(
        "Gains are shares of a total, so they need events, or a target that is not negative. "
        "Draw the calibration chart instead."
    )


def titled(scene: Scene, title: str | None) -> Scene:
    """The scene under a title, if one is given."""
    if title is None or not str(title).strip():
        return scene
    room = max(scene.width - 2 * MARGIN, _LEAST_TITLE_WIDTH)
    texts = [label_text(line) for line in str(title).splitlines() if line]
    lines = [line for text in texts for line in wrap(text, room / _TITLE, bold=True)]
    block = stack([words(line, _TITLE, bold=True) for line in lines])
    width = max(scene.width, round(block.width + 2 * MARGIN))
    left, top = (width - scene.width) / 2, round(block.height + _TITLE_GAP)
    edges = [
        replace(edge, points=[(x + left, y + top) for x, y in edge.points]) for edge in scene.edges
    ]
    parts = [replace(part, x=part.x + left, y=part.y + top) for part in scene.parts]
    heading = Part("title", (width - block.width) / 2, MARGIN, block)
    return Scene(width, scene.height + top, edges, [heading, *parts], " ".join(texts))


def _rows(
    model: Model, options: Options, untested: Sequence[Column] = ()
) -> tuple[Model, TableLike, Native]:
    """The rows and their targets, if any are given, and the model that finds its columns there."""
    if options.data is None:
        return model, options.X, options.y
    target = model.schema.target
    frame, _ = read_answered(model, options.data, options.file, target, others=untested)
    return by_name(model), frame, frame[target.name]


def _tested(model: Model, options: Options, say: Phrases) -> dict[str, Tiers]:
    """The given rows by their predictions, under their file's name."""
    if (data := options.X if options.data is None else options.data) is None:
        return {}
    given = {"target": options.y, "weight": None, "exposure": None}
    match = None if is_path(data) else partial(match_tested, model)
    batch, target, weights, exposure, _ = read_outcomes(
        model, data, options.file, given, match, model.schema.weight
    )
    if target is None:
        template = "No row has a {column!r} to compare with. Give rows that have one."
        raise DataError(template, column=model.schema.target.name)
    weights = np.ones(batch.n_rows) if weights is None else weights
    sizes = weights if exposure is None else weights * exposure
    is_known = ~np.isnan(target) if model.schema.is_regression else target != BLANK_CODE
    totals = weights * (target if model.schema.is_regression else target == model.event)
    predicted = BatchPredictor(model).values(batch, None)[:, model.event or 0]
    if not (kept := is_known & (sizes > 0)).any():
        raise DataError("Every row with a target has a weight of zero. Give one a weight.")
    name = label_text(Path(data).name) if is_path(data) and str(data) != "-" else say["new rows"]
    return {name: Tiers.of(predicted[kept], sizes[kept], totals[kept])}
