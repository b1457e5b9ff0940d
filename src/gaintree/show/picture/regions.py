"""The decision regions of a tree of two number columns, over a table's rows."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.messages import Option
from gaintree.show.figures import all_notes, rate_of
from gaintree.show.phrases import Phrases
from gaintree.show.picture import legend
from gaintree.show.picture.axes import Axis, Plane, flowed, round_values
from gaintree.show.picture.labels import node_number
from gaintree.show.picture.palette import INK, MUTED, PAPER, Colours, mix
from gaintree.show.picture.shapes import (
    Block,
    Box,
    Line,
    Mark,
    Point,
    Scene,
    framed,
    stack,
    words,
)
from gaintree.show.picture.wrapping import shorten
from gaintree.show.wording import answer_text, measure_text
from gaintree.tree.conditions import label_text, number_text
from gaintree.tree.nodes import LEAF, THRESHOLD, Model
from gaintree.tree.views import node_at

_WIDTH, _HEIGHT = 560, 420
_MOST_ROWS = 2000
# Among more rows than this, words hide those beneath them.
_FEW_ROWS = 200
_PADDING = 0.06
_LABEL = 11
# The corners of each class's mark after the first two, a circle and a square.
_STROKES = ([(0, 1), (2, 1), (1, 1), (1, 0), (1, 2)], [(0, 0), (2, 2), (1, 1), (0, 2), (2, 0)])


def plane_columns(model: Model) -> list[int]:
    """The positions of the tested columns, made up to two by the table's first of numbers."""
    columns = model.schema.columns
    tested = sorted(set(model.nodes.column.tolist()) - {-1})
    numbers = [at for at, column in enumerate(columns) if column.kind == "number"]
    if len(tested) > 2 or len(numbers) < 2 or not set(tested) <= set(numbers):
        raise ParameterError(
            "Regions need a tree of two columns of numbers, and this one has {names}. Leave the "
            "others out with {ignore}, or read codes as numbers with {numeric}.",
            names=some_names([columns[at].name for at in tested or range(len(columns))]),
            ignore=Option("ignore", ...),
            numeric=Option("numeric", ...),
        )
    return sorted([*dict.fromkeys(tested + numbers)][:2])


def regions_chart(
    model: Model, positions: Sequence[int], cells: Sequence[Array], target: Array, say: Phrases
) -> Scene:
    """Each leaf as a rectangle, under a mark for each row. `target` has class codes, or numbers."""
    known = np.flatnonzero(np.isfinite(cells[0]) & np.isfinite(cells[1]))
    if not len(known):
        raise DataError("No row has a number in both columns. Give rows that have.")
    rows = np.random.default_rng(0).permutation(known)[:_MOST_ROWS]
    xs, ys = (each[rows].astype(np.float64) for each in cells)
    plane = Plane(_axis(model, positions[0], xs, _WIDTH), _axis(model, positions[1], ys, _HEIGHT))
    colours = Colours(model, np.flatnonzero(model.nodes.split == LEAF).tolist())
    points = plane.points(xs, ys)
    ground, names = _regions(model, plane, positions[0], np.array(points), colours, say)
    size = min(10.0, max(4.0, 90 / len(rows) ** 0.5))
    marks = [
        mark
        for (x, y), value in zip(points, target[rows].tolist(), strict=True)
        for mark in _row_mark(colours, value, size).at(x - size / 2, y - size / 2)
    ]
    chart = plane.around(ground, [*marks, *names])
    key = legend.entries(model, say, colours, partial(_row_mark, colours, size=10))
    notes = [say("rows drawn", n=len(rows), total=len(target))] * (len(rows) < len(target))
    below = legend.remarks([*notes, *all_notes(model, say)], chart.width)
    whole = stack([chart, Block(), flowed(key, chart.width), *below], gap=5, align=0)
    return Scene.of(whole, say["regions chart"])


def _cuts(model: Model, position: int) -> Floats:
    nodes = model.nodes
    return np.extract((nodes.column == position) & (nodes.split == THRESHOLD), nodes.threshold)


def _axis(model: Model, position: int, cells: Floats, length: float) -> Axis:
    """It holds the rows and every threshold, and labels those nearest the root first."""
    cuts = _cuts(model, position)
    values = np.append(cells, cuts)
    low, high = float(values.min()), float(values.max())
    margin = _PADDING * ((high - low) or abs(high) or 1)
    low, high = low - margin, high + margin
    rounds = round_values(low, high, most=9, whole=not (cells % 1).any() and high - low > 1)
    ticks = [(each, measure_text(each, high - low)) for each in rounds if low <= each <= high]
    cut_ticks = [(cut, number_text(cut)) for cut in dict.fromkeys(cuts.tolist())]
    name = label_text(model.schema.columns[position].name)
    return Axis(name, low, high, ticks, length, cut_ticks)


def _regions(
    model: Model, plane: Plane, across: int, points: Floats, colours: Colours, say: Phrases
) -> tuple[list[Mark], list[Mark]]:
    """The leaves' rectangles, and the words of those with room, each in its emptiest corner."""
    ground: list[Mark] = []
    names: list[Mark] = []
    for leaf, (left, right), (bottom, top) in _leaves(model, plane, across):
        (x, y), (far, low) = plane.points([left, right], [top, bottom])
        fill = mix(colours.of_node(leaf), PAPER, 0.6)
        ground.append((x, y, Box(far - x, low - y, fill, outline=INK, thickness=0.8)))
        answer = shorten(answer_text(model, node_at(model, leaf).prediction), 12)
        lines = [words(answer, _LABEL + 1, bold=True)]
        if colours.rates and colours.classes and not model.predicts_shares:
            lines.append(words(shorten(rate_of(model, [leaf]).headline(say), 12), _LABEL))
        name = stack([words(node_number(leaf), _LABEL - 2, MUTED), *lines], align=0)
        name = framed(name, Box(4, 0, fill if len(points) > _FEW_ROWS else "none"))
        if name.width + 4 < far - x and name.height + 4 < low - y:
            corners = product((x + 2, far - 2 - name.width), (y + 2, low - 2 - name.height))
            names += name.at(*min(corners, key=partial(_covered, points, name.size)))
    return ground, names


def _covered(points: Floats, size: Point, corner: Point) -> int:
    """How many points lie under a block, or at its edge."""
    half = np.array(size) / 2
    return int((abs(points - corner - half) < half + 4).all(axis=1).sum())


def _leaves(model: Model, plane: Plane, across: int) -> Iterator[tuple[int, Floats, Floats]]:
    """Each leaf that a row with no blank can reach, with its least and most on each axis."""
    nodes = model.nodes
    pending = [(0, np.array([(axis.low, axis.high) for axis in plane]))]
    while pending:
        node, bounds = pending.pop()
        children, axis = nodes.children(node), int(nodes.column[node] != across)
        if not children:
            yield node, bounds[0], bounds[1]
            continue
        cut = nodes.threshold[node] if nodes.split[node] == THRESHOLD else np.inf
        for side, child in enumerate(children):
            narrowed = bounds.copy()
            narrowed[axis, 1 - side] = np.clip(cut, *bounds[axis])
            if narrowed[axis, 0] < narrowed[axis, 1]:
                pending.append((child, narrowed))


def _row_mark(colours: Colours, target: float, size: float) -> Block:
    """Classes differ in shape too, for a grey print."""
    scale = colours.targets
    colour = scale.colour(target) if scale else colours.classes[int(target)]
    shape = 0 if scale else int(target) % (2 + len(_STROKES))
    if shape < 2:
        box = Box(size, size, colour, size / 2 * (1 - shape), INK, size / 14)
        return Block(size, size, [(0, 0, box)])
    points = [(x * size / 2, y * size / 2) for x, y in _STROKES[shape - 2]]
    return Block(size, size, [(0, 0, Line(points, mix(colour, INK, 0.2), size / 4))])
