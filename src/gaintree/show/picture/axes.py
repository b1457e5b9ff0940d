"""Axes, grids and keys: what charts have in common."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from gaintree.arrays import Array
from gaintree.show.picture.palette import INK, MUTED, OUTLINE, PAPER, TRACK
from gaintree.show.picture.shapes import Anchor, Block, Box, Mark, Point, beside, stack, words
from gaintree.show.picture.wrapping import shorten

TEXT = 13

_GAP, _LINE = 6, 17


class Axis(NamedTuple):
    """A name, the values at the two ends, the labelled values, and a length in pixels.

    `cuts` are labelled on the far side, as many of the first as have room.
    """

    name: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    length: float
    cuts: Sequence[tuple[float, str]] = ()

    def place(self, values: Array) -> Array:
        """How far along it each value lies."""
        return np.asarray(self.length * (values - self.low) / (self.high - self.low))


def round_values(low: float, high: float, *, most: int = 5, whole: bool = False) -> list[float]:
    """A few round, evenly spaced numbers that enclose `low` and `high`."""
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole)
    values = locator.tick_values(*locator.nonsingular(low, high))
    digits = 1 - math.floor(math.log10(values[1] - values[0]))
    return [round(float(value), digits) for value in values]


def round_axis(name: str, values: Array, word: Callable[[float], str], length: float) -> Axis:
    """An axis that holds `values`, and ends at round numbers."""
    ticks = round_values(float(values.min()), float(values.max()))
    return Axis(name, ticks[0], ticks[-1], [(tick, word(tick)) for tick in ticks], length)


class Plane(NamedTuple):
    """The area between two axes."""

    across: Axis
    up: Axis

    def points(self, xs: Array | Sequence[float], ys: Array | Sequence[float]) -> list[Point]:
        """Where values lie, from its top left corner."""
        lefts = self.across.place(np.asarray(xs)).tolist()
        tops = (self.up.length - self.up.place(np.asarray(ys))).tolist()
        return list(zip(lefts, tops, strict=True))

    def grid(self) -> list[Mark]:
        """A faint line at each tick."""
        (*_, columns, width, _), (*_, rows, height, _) = self
        xs = self.across.place(np.array([value for value, _ in columns])).tolist()
        ys = self.up.place(np.array([value for value, _ in rows])).tolist()
        return [
            *((x - 0.5, 0.0, Box(1, height, TRACK)) for x in xs),
            *((0.0, height - y - 0.5, Box(width, 1, TRACK)) for y in ys),
        ]

    def around(self, ground: Sequence[Mark], marks: Sequence[Mark]) -> Block:
        """The axes, over `ground` and under `marks`. The upright one's name lies level above it."""
        across, up = self
        width, height = across.length, up.length
        lines: list[Mark] = [
            (0, height - 0.5, Box(width, 1, OUTLINE)),
            (-0.5, 0, Box(1, height, OUTLINE)),
        ]
        left, right, top = 0.0, width, 2.0 * _GAP
        for y, label in _spaced(up, up.ticks, MUTED, "end"):
            lines += label.at(-_GAP - label.width, height - y - label.height / 2)
            left = max(left, label.width + _GAP)
        for y, label in _spaced(up, up.cuts, INK, "start"):
            lines += label.at(width + _GAP, height - y - label.height / 2)
            right = max(right, width + _GAP + label.width)
        for ticks, fill, y in (across.ticks, MUTED, height + _GAP), (across.cuts, INK, -_LINE - 2):
            for x, label in _spaced(across, ticks, fill, "middle"):
                lines += label.at(x - label.width / 2, y)
                left, right = max(left, label.width / 2 - x), max(right, x + label.width / 2)
                top = max(top, -y)
        above = words(shorten(up.name, (left + right) / TEXT), TEXT, anchor="start")
        below = words(shorten(across.name, width / TEXT), TEXT)
        top, bottom = top + _LINE, height + _GAP + _LINE + 2
        lines += below.at((width - below.width) / 2, bottom)
        inner = Block(marks=[*ground, *lines, *marks])
        return Block(left + right, top + bottom + _LINE, [*above.at(0, 0), *inner.at(left, top)])


def _spaced(
    axis: Axis, ticks: Sequence[tuple[float, str]], fill: str, anchor: Anchor
) -> Iterator[tuple[float, Block]]:
    """The place and the label of each tick that keeps clear of those before it."""
    taken: list[tuple[float, float]] = []
    for value, text in ticks:
        place, label = float(axis.place(np.array(value))), words(text, TEXT, fill, anchor=anchor)
        reach = (label.width + _GAP if anchor == "middle" else TEXT) / 2
        if all(abs(place - other) >= reach + its for other, its in taken):
            taken.append((place, reach))
            yield place, label


def dot(point: Point, size: float, colour: str, *, hollow: bool = False) -> Mark:
    """A circle about a point."""
    fill, outline = (PAPER, colour) if hollow else (colour, PAPER)
    circle = Box(size, size, fill, size / 2, outline, 1.5 if hollow else 0.6)
    return point[0] - size / 2, point[1] - size / 2, circle


def key_entry(swatch: Block, text: str, size: float = TEXT, *, bold: bool = False) -> Block:
    """A sample of a mark, and what it means."""
    return beside([swatch, words(text, size, bold=bold, anchor="start")], gap=5)


def flowed(entries: Sequence[Block], width: float, gap: float = 16) -> Block:
    """Blocks in lines of at most `width`."""
    lines: list[list[Block]] = [[]]
    for entry in entries:
        if lines[-1] and sum(each.width + gap for each in lines[-1]) + entry.width > width:
            lines.append([])
        lines[-1].append(entry)
    return stack([beside(line, gap) for line in lines], gap=5, align=0)
