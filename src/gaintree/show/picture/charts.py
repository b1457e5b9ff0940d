"""The small charts inside boxes: class bars, spreads and distributions."""

import itertools
import math

import numpy as np

from gaintree.arrays import Floats
from gaintree.show.phrases import Phrases
from gaintree.show.picture import palette
from gaintree.show.picture.distributions import Histogram, LevelCounts
from gaintree.show.picture.labels import cell_text
from gaintree.show.picture.palette import INK, MUTED, OUTLINE, PAPER, TRACK, Colours, TargetScale
from gaintree.show.picture.shapes import Block, Box, Mark, beside, solid, stack, words
from gaintree.show.picture.wrapping import shorten
from gaintree.show.wording import count_text, measure_text
from gaintree.tree.conditions import value_text
from gaintree.tree.nodes import MEAN, VARIANCE
from gaintree.tree.schema import Column

_SMALL = 9
_NUMBERED_HEIGHT = 11
_CHART_WIDTH, _CHART_HEIGHT = 124, 44
_TOWERING = 4  # a bar this many times the next is cut short, or it would flatten the rest
_LEVEL_BAR = 64
_MOST_LEVEL_BARS = 7


def class_bar(
    counts: Floats, colours: Colours, width: float, height: float, *, numbered: bool = False
) -> Block:
    """Each class's share of the rows. If `numbered`, a part with room shows its number."""
    height = max(height, _NUMBERED_HEIGHT * numbered)
    marks: list[Mark] = [(0, 0, Box(width, height, TRACK))]
    x, total = 0.0, float(counts.sum())
    for position in np.flatnonzero(counts > 0).tolist():
        length, colour = width * float(counts[position]) / total, colours.classes[position]
        marks.append((x, 0, Box(length, height, colour)))
        if numbered:
            number = words(str(position + 1), 8, palette.legible_on(colour), bold=True)
            if number.width + 1 <= length:
                marks += number.at(x + (length - number.width) / 2, (height - number.height) / 2)
        x += length
    return Block(width, height, marks)


def spread_bar(counts: Floats, scale: TargetScale, width: float) -> Block:
    """The mean, and a standard deviation either side, on the track that all boxes share."""
    mean, deviation = float(counts[MEAN]), math.sqrt(counts[VARIANCE])
    low, middle, high = (width * scale.place(mean + way * deviation) for way in (-1, 0, 1))
    marks: list[Mark] = [
        (0, 3.5, Box(width, 2, palette.EDGE)),
        (low, 1.5, Box(high - low, 6, scale.colour(mean))),
        (middle - 1, 0, Box(2, 9, INK)),
    ]
    return Block(width, 9, marks)


def histogram(
    found: Histogram, column: Column, threshold: str, colours: Colours, say: Phrases
) -> Block:
    """Rows by value, with a line at the threshold."""
    ends = [
        sign * clipped + _axis_text(column, number, found.span[1] - found.span[0])
        for sign, clipped, number in zip("≤≥", found.clipped, found.span, strict=True)
    ]
    left, right = (
        words(ends[0], _SMALL, MUTED, anchor="start"),
        words(ends[1], _SMALL, MUTED, anchor="end"),
    )
    tag = words(threshold, _SMALL, bold=True)
    width = max(_CHART_WIDTH, tag.width if threshold else left.width + right.width + 8)
    pitch, below = width / len(found.tallies), _CHART_HEIGHT + 3
    marks = _bars(found.tallies, pitch, colours)
    marks.append((0, _CHART_HEIGHT, Box(width, 0.8, OUTLINE)))
    tag_start, tag_end = math.inf, -math.inf
    if found.cut is not None:
        x = found.cut * pitch
        tag_start = min(max(x - tag.width / 2, 0), width - tag.width)
        tag_end = tag_start + tag.width
        marks += [(x - 0.7, 0, Box(1.4, below + 1, INK)), *tag.at(tag_start, below)]
    # An end of the axis gives way to the threshold.
    if left.width + 4 < tag_start:
        marks += left.at(0, below)
    if tag_end + 4 < width - right.width:
        marks += right.at(width - right.width, below)
    chart = Block(width, below + left.height, marks)
    if not found.blanks:
        return chart
    blanks = f"{say['blank']}{say['colon']}{count_text(found.blanks)}"
    return stack([chart, words(blanks, _SMALL, MUTED)])


def level_bars(found: LevelCounts, column: Column, colours: Colours, say: Phrases) -> Block:
    """Rows by level, with a line where a two-way test parts them."""
    order = sorted(range(len(found.codes)), key=lambda at: -_weight(found.tallies[at], colours))
    two_way = len({branch for branch in found.branches if branch >= 0}) == 2

    def side(at: int) -> int:
        return found.branches[at] if two_way else 0

    groups = []
    in_turn = sorted(order, key=lambda at: (side(at) < 0, side(at)))
    for _, members in itertools.groupby(in_turn, side):
        levels = list(members)
        most = _MOST_LEVEL_BARS // 2 if two_way else _MOST_LEVEL_BARS
        kept = len(levels) if len(levels) <= most + 1 else most
        bars = [
            (shorten(cell_text(column, found.codes[at], say), 10), found.tallies[at])
            for at in sorted(levels[:kept], key=lambda at: (found.codes[at] < 0, found.codes[at]))
        ]
        if rest := levels[kept:]:
            bars.append((say("more", n=len(rest)), found.tallies[rest].sum(axis=0)))
        groups.append(bars)
    longest = max(_weight(tally, colours) for bars in groups for _, tally in bars)
    blocks = [
        stack([_level_bar(name, tally, longest, colours) for name, tally in bars], align=1)
        for bars in groups
    ]
    rule = solid(Box(max(block.width for block in blocks), 1.2, INK))
    return stack([each for block in blocks for each in (rule, block)][1:], gap=2, align=1)


def _bars(tallies: Floats, pitch: float, colours: Colours) -> list[Mark]:
    weights = [_weight(tally, colours) for tally in tallies]
    second, tallest = sorted([0.0, *weights])[-2:]
    # With few rows, or only two values, the bars' true heights say more.
    towers = tallest > _TOWERING * second and np.count_nonzero(weights) > 3
    top = 1.6 * second if towers else tallest
    marks: list[Mark] = []
    for position, (tally, total) in enumerate(zip(tallies, weights, strict=True)):
        x, y = position * pitch, float(_CHART_HEIGHT)
        for weight, colour in _pieces(tally, colours):
            height = (_CHART_HEIGHT - 2) * weight / max(top, total)
            y -= height
            marks.append((x + 0.4, y, Box(pitch - 0.8, height, colour)))
        if total > top:
            marks += [(x, gap, Box(pitch, 1.5, PAPER)) for gap in (9, 12)]
    return marks


def _level_bar(name: str, tally: Floats, longest: float, colours: Colours) -> Block:
    pieces = [
        solid(Box(_LEVEL_BAR * weight / longest, 8, colour))
        for weight, colour in _pieces(tally, colours)
    ]
    bar = Block(_LEVEL_BAR, 8, beside(pieces).marks)
    return beside([words(name, _SMALL, MUTED, anchor="end"), bar], gap=4)


def _weight(tally: Floats, colours: Colours) -> float:
    return float(tally.sum() if colours.classes else tally[0])


def _pieces(tally: Floats, colours: Colours) -> list[tuple[float, str]]:
    """A bar's parts: one for each class, or one in the colour of its mean target."""
    if scale := colours.targets:
        weight, total = tally.tolist()
        return [(weight, scale.colour(total / weight))] if weight else []
    return [(float(tally[at]), colours.classes[at]) for at in np.flatnonzero(tally).tolist()]


def _axis_text(column: Column, number: float, span: float) -> str:
    if column.kind == "number":
        return measure_text(number, span if math.isfinite(span) else 0)
    return value_text(column, number).partition(".")[0]
