"""Charts of how well a tree does: gains, calibration, and error by size.

Each is a scene, narrow enough for a phone, or None where it does not apply. For a page:
`vector.svg_text(gains_chart(model, {say["held-out rows"]: evaluation.scores}, say))`.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.arrays import Floats
from gaintree.show.phrases import Phrases
from gaintree.show.picture.axes import TEXT, Axis, Plane, dot, flowed, key_entry, round_axis
from gaintree.show.picture.palette import CLASS_COLOURS, INK, MUTED, OUTLINE
from gaintree.show.picture.shapes import Block, Line, Mark, Point, Scene, stack, words
from gaintree.show.picture.wrapping import shorten
from gaintree.show.wording import leaves_text, measure_text, percent_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import LEAF, MEAN, Model
from gaintree.tree.results import PruningPath
from gaintree.tree.scores import Scores, Tiers

_WIDTH, _HEIGHT = 340, 240
_COLOURS = CLASS_COLOURS[0], CLASS_COLOURS[5], CLASS_COLOURS[2]
_REFERENCE = Line((), INK, 0.7)
_MOST_POINTS = 200
_MOST_DOTS = 16
# The gains chart's key gives what is caught in this top share of the rows.
QUOTED_SHARE = 0.2
_LEAST_DOT, _MOST_DOT = 5, 15


def gains_chart(model: Model, tested: Mapping[str, Scores], say: Phrases) -> Scene | None:
    """The share of the events, or of a target's total, that lies in each top share of the rows.

    Training is drawn beside each of `tested`, which names it.
    """
    series = _series(model, tested, say)
    if model.schema.is_regression and any(
        (fold.totals < 0).any() for folds in series.values() for fold in folds
    ):
        return None
    curves = {name: curve for name, folds in series.items() if (curve := _gains(folds))}
    if not curves:
        return None
    shares = np.array([0.0, 1.0])
    top = say["top exposure" if model.is_rate else "top rows"]
    found = say("share found", subject=_subject(model))
    plane = Plane(
        round_axis(top, shares, percent_text, _WIDTH),
        round_axis(found, shares, percent_text, _HEIGHT),
    )
    marks, key = [_reference(plane.points(shares, shares))], []
    for (name, curve), colour in zip(curves.items(), _colours(model), strict=False):
        share = float(np.interp(QUOTED_SHARE, *curve))
        line = Line(plane.points(*curve), colour, 2.2, dashed=colour == OUTLINE)
        marks += [(0, 0, line), dot(plane.points([QUOTED_SHARE], [share])[0], 8, colour)]
        caught = say("in top", share=percent_text(share), top=percent_text(QUOTED_SHARE))
        key.append(key_entry(_sample(line), f"{shorten(name, 16)}{say['colon']}{caught}"))
    key.append(key_entry(_sample(_REFERENCE), say["at random"]))
    return _chart(plane, marks, key, say["gains chart"])


def calibration_chart(model: Model, tested: Mapping[str, Scores], say: Phrases) -> Scene | None:
    """What came about against what was predicted: a dot for each leaf, or band of them."""
    bands = {name: _banded(folds) for name, folds in _series(model, tested, say).items()}
    if not bands:
        return None
    outcomes = {name: each.totals / each.rows for name, each in bands.items()}
    floor = [] if model.is_plain_number else [0.0]
    values = np.concatenate([floor, *outcomes.values(), *(it.predicted for it in bands.values())])
    word, subject = _wording(model), _subject(model)
    subject = say("rate of", event=subject) if floor else subject
    plane = Plane(
        round_axis(say("predicted of", subject=subject), values, word, _WIDTH),
        round_axis(say("actual of", subject=subject), values, word, _HEIGHT),
    )
    ends = [plane.up.low, plane.up.high]
    marks, key = [_reference(plane.points(ends, ends))], []
    largest = max((each.rows / each.rows.sum()).max() for each in bands.values())
    for (name, each), colour in zip(bands.items(), _colours(model), strict=False):
        circle = partial(dot, colour=colour, hollow=colour == OUTLINE)
        sizes = np.maximum(_MOST_DOT * np.sqrt(each.rows / each.rows.sum() / largest), _LEAST_DOT)
        marks += map(circle, plane.points(each.predicted, outcomes[name]), sizes.tolist())
        key.append(key_entry(Block(10, 10, [circle((5, 5), 10)]), shorten(name, 16)))
    key.append(key_entry(_sample(_REFERENCE), say["as predicted"]))
    notes = ["dots by exposure" if model.is_rate else "dots by rows"]
    notes += ["weights tilt"] * (model.class_weights is not None)
    key += [words(say[note], TEXT, MUTED, anchor="start") for note in notes]
    return _chart(plane, marks, key, say["calibration chart"])


def size_chart(model: Model, path: PruningPath, say: Phrases, *, is_kept: bool = True) -> Scene:
    """The validated error of each size that pruning compared, with the one kept or suggested."""
    name, errors, word = _validated_errors(model, path)
    most = max(2, int(path.leaves.max()))
    sizes = [lead * 10**power for power in range(len(str(most))) for lead in (1, 2, 5)]
    sizes = sizes if most > 10 else [*range(1, most + 1)]
    ticks = [(math.log(size), f"{size:,}") for size in sizes if size <= most]
    plane = Plane(
        Axis(say["leaves axis"], 0, math.log(most), ticks[:: 1 if most < 500 else 3], _WIDTH),
        round_axis(say[name], np.append(errors, 0.95 * errors.max()), word, _HEIGHT),
    )
    points = plane.points(np.log(path.leaves), errors)
    chosen = points[path.chosen]
    # Sizes too close to tell apart share one point.
    points = sorted({*{round(x / 2): (x, y) for x, y in points}.values(), chosen})
    line = Line(points, _COLOURS[0], 2.2)
    marks = [_reference([(chosen[0], 0), (chosen[0], _HEIGHT)]), (0, 0, line)]
    marks += [dot(point, 6, line.colour) for point in points if len(points) <= 2 * _MOST_DOTS]
    marks.append(dot(chosen, 12, _COLOURS[1]))
    choice = say(
        "size kept" if is_kept else "size suggested",
        leaves=leaves_text(int(path.leaves[path.chosen]), say),
        figure=word(float(errors[path.chosen])),
    )
    key = [
        key_entry(_sample(line), say["held-out rows"]),
        key_entry(Block(12, 12, [dot((6, 6), 12, _COLOURS[1])]), choice),
    ]
    return _chart(plane, marks, key, say["size chart"])


def _validated_errors(
    model: Model, path: PruningPath
) -> tuple[str, Floats, Callable[[float], str]]:
    if model.is_rate:
        return "deviance axis", 2 * path.errors, measure_text
    if model.schema.is_regression:
        return "rmse axis", np.sqrt(path.errors), _wording(model)
    # A tree may rank a rare event well and never answer it, so its error rate is flat.
    if model.algorithm == "auto" and model.event is not None and path.log_losses is not None:
        return "log loss axis", path.log_losses, measure_text
    return "error axis", path.errors, percent_text


def _series(model: Model, tested: Mapping[str, Scores], say: Phrases) -> dict[str, list[Tiers]]:
    """The folds of training and of each test; none for classes with no event."""
    if not model.schema.is_regression and model.event is None:
        return {}
    series = {name: [*scores.tiers] for name, scores in tested.items()}
    if not model.has_counts:
        return series
    leaves = (model.nodes.split == LEAF) & (model.rows > 0)
    counts, rows, at = model.nodes.counts[leaves], model.rows[leaves], model.event or 0
    totals = rows * counts[:, MEAN] if model.schema.is_regression else counts[:, at]
    return {say["training"]: [Tiers.of(model.nodes.value[leaves, at], rows, totals)]} | series


def _gains(folds: Sequence[Tiers]) -> tuple[Floats, Floats] | None:
    """The corners of a curve. Each fold is ranked by its own tree, as in the gains table."""
    tops = np.unique([0.0, *itertools.chain(*(fold.tops for fold in folds))])
    if len(tops) > _MOST_POINTS:
        tops = np.linspace(0, 1, _MOST_POINTS + 1)
    found = np.sum([fold.totals_in_top(tops) for fold in folds], axis=0)
    return (tops, found / found[-1]) if found[-1] > 0 else None


def _banded(folds: Sequence[Tiers]) -> Tiers:
    """The tiers of all folds; if there are many, pooled into about ten bands of equal size."""
    tiers = Tiers.of(*map(np.concatenate, zip(*folds, strict=True)))
    if len(tiers.rows) <= _MOST_DOTS:
        return tiers
    middles = tiers.tops - tiers.rows / tiers.rows.sum() / 2
    band = np.unique((10 * middles).astype(int), return_inverse=True)[1]
    expected, rows, totals = (
        np.bincount(band, each).astype(float) for each in (tiers.predicted * tiers.rows, *tiers[1:])
    )
    return Tiers(expected / rows, rows, totals)


def _subject(model: Model) -> str:
    """Such as `price` or `churned = yes`."""
    target = shorten(label_text(model.schema.target.name), 12)
    if model.event is None:
        return target
    return f"{target} = {shorten(label_text(model.schema.classes[model.event]), 8)}"


def _wording(model: Model) -> Callable[[float], str]:
    if model.schema.is_regression:
        return partial(measure_text, spread=0.0 if model.is_rate else model.target_sd)
    return percent_text


def _colours(model: Model) -> Iterator[str]:
    """Training is grey, since it flatters."""
    return itertools.chain([OUTLINE] * model.has_counts, itertools.cycle(_COLOURS))


def _reference(points: Sequence[Point]) -> Mark:
    return 0, 0, replace(_REFERENCE, points=points)


def _sample(line: Line) -> Block:
    return Block(24, TEXT, [(0, TEXT / 2, replace(line, points=[(0, 0), (24, 0)]))])


def _chart(plane: Plane, marks: Sequence[Mark], key: Sequence[Block], title: str) -> Scene:
    chart = plane.around(plane.grid(), marks)
    return Scene.of(stack([chart, flowed(key, chart.width)], gap=10, align=0), title)
