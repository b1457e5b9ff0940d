"""The boxes of a picture, and the labels on its edges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gaintree.arrays import Floats
from gaintree.show.phrases import Language, Phrases
from gaintree.show.picture import charts, labels
from gaintree.show.picture.distributions import Distribution, Histogram
from gaintree.show.picture.folding import Folding
from gaintree.show.picture.highlight import Highlight
from gaintree.show.picture.palette import (
    INK,
    MOST_UNNUMBERED,
    MUTED,
    OUTLINE,
    PAPER,
    TRACK,
    TargetScale,
    class_colour,
    legible_on,
    mix,
)
from gaintree.show.picture.shapes import Block, Box, beside, framed, stack, words
from gaintree.show.picture.wrapping import shorten, wrap, wrap_list
from gaintree.show.wording import answer_text, leaves_text, percent_text, rows_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.views import Decision, Leaf

HEADING, BODY, DETAIL = 12, 11, 10
TEST_FRAME = Box(16, 10, PAPER, radius=2, outline=INK, thickness=1)
FOLDED_FRAME = Box(14, 10, "#f5f6f8", radius=8, outline=OUTLINE, dashed=True)

_LEAST_BAR = 44
_SPREAD_BAR = 56  # the same in every box, so that spreads can be compared


@dataclass(frozen=True)
class Cards:
    """Makes the blocks of one picture.

    Attributes:
        sideways: Whether the tree runs left to right, where height is scarcer than width.
    """

    model: Model
    folding: Folding
    lang: Language
    sideways: bool
    distributions: Mapping[int, Distribution]
    highlight: Highlight

    @cached_property
    def say(self) -> Phrases:
        """The picture's own words."""
        return Phrases(self.lang)

    @cached_property
    def scale(self) -> TargetScale | None:
        """The span of a regression target over what is drawn; None for classes."""
        is_regression = self.model.schema.is_regression
        return TargetScale(self.model, self.folding.drawn) if is_regression else None

    def test(self, node: Decision) -> Block:
        """The column, the rows, and how their targets are spread."""
        column, say = node.column, self.say
        lines = self._heading(label_text(column.name))
        rows = [self._rows(node.rows)] * self.model.has_counts
        if (found := self.distributions.get(node.index)) is None:
            width = max(_LEAST_BAR, *(line.width for line in lines + rows))
            counts = self.model.nodes.counts[node.index]
            chart = Block() if self.scale or not rows else charts.class_bar(counts, width, 4)
        elif isinstance(found, Histogram):
            chart = charts.histogram(found, column, labels.threshold_text(node), self.scale, say)
        else:
            chart = charts.level_bars(found, column, self.scale, say)
        if node.index in self.highlight.path:
            cell = self.highlight.cells[self.model.nodes.column[node.index]]
            value = words(f"= {shorten(labels.cell_text(column, cell, say), 14)}", DETAIL, PAPER)
            lines.append(framed(value, Box(10, 2, INK, radius=3)))
        lines += rows
        parts = [stack(lines), chart] if chart.marks else [stack(lines)]
        return framed(stack(parts, gap=3), TEST_FRAME)

    def leaf(self, node: Leaf) -> Block:
        """The answer on its colour, above the rows and a class bar or a spread."""
        model, counts = self.model, self.model.nodes.counts[node.index]
        answer = answer_text(model, node.prediction)
        if self.scale:
            colour = self.scale.colour(float(node.prediction))
            figure = labels.spread_text(model, counts, answer)
        else:
            position = int(model.node_class[node.index])
            colour = class_colour(position)
            figure = percent_text(counts[position] / node.rows) if node.rows else ""
        heading = stack(self._heading(answer, legible_on(colour)))
        if not model.has_counts:
            return framed(heading, Box(max(20, _LEAST_BAR - heading.width), 10, colour, radius=8))
        body = self._body(counts, node.rows, figure, heading.width)
        width, top = body.width + 14, heading.height + 5
        frame = Box(width, top + body.height + 8, mix(colour, PAPER, 0.9), 8, colour, 1.2)
        marks = [
            (0.0, 0.0, frame),
            (0.0, 0.0, replace(frame, height=top, fill=colour)),
            (0.0, top - 8, replace(frame, height=8, fill=colour, radius=0)),
            *heading.at((width - heading.width) / 2, 2.5),
            *body.at(7, top + 2.5),
        ]
        return Block(width, frame.height, marks)

    def folded(self, nodes: Sequence[int]) -> Block:
        """How many leaves lie hidden below `nodes`, with their rows."""
        model, counts = self.model, labels.pooled_counts(self.model, nodes)
        hidden = leaves_text(int(model.nodes.leaves_below[list(nodes)].sum()), self.say)
        heading = words(f"+ {hidden}", BODY, MUTED, bold=True)
        if not model.has_counts:
            return framed(heading, FOLDED_FRAME)
        figure = labels.spread_text(model, counts) if self.scale else ""
        body = self._body(counts, float(model.rows[list(nodes)].sum()), figure, heading.width)
        return framed(stack([heading, body]), FOLDED_FRAME)

    def condition(self, label: labels.EdgeLabel) -> Block:
        """An edge's label."""
        wrapped = wrap_list(label.items, 14 if self.sideways else 17, self.say["more"])
        lines = [words(line, BODY) for line in wrapped]
        if label.note:
            note = words(label.note, BODY, MUTED)
            fits = lines[-1].width + note.width <= BODY * 10
            lines[-1] = beside([lines[-1], note], gap=4) if fits else stack([lines[-1], note])
        text = stack(lines)
        return framed(text, Box(max(10, 24 - text.width), 3, TRACK, radius=5))

    def _heading(self, text: str, fill: str = INK) -> list[Block]:
        lines = wrap(text, 13 if self.sideways else 11, bold=True)
        return [words(line, HEADING, fill, bold=True) for line in lines]

    def _rows(self, rows: float) -> Block:
        return words(rows_text(rows, self.say), DETAIL, MUTED)

    def _body(self, counts: Floats, rows: float, figure: str, least_width: float) -> Block:
        text = self._rows(rows)
        if not rows:
            return stack([Block(max(_LEAST_BAR, least_width), 0), text])
        if self.scale and not self.sideways:
            text = stack([words(figure, DETAIL), text])
        elif figure:
            text = beside([words(figure, DETAIL), words("·", DETAIL, MUTED), text], gap=3)
        width = max(_LEAST_BAR, least_width, text.width)
        if self.scale:
            bar = charts.spread_bar(counts, self.scale, _SPREAD_BAR)
        else:
            bar = charts.class_bar(counts, width, 6, numbered=len(counts) > MOST_UNNUMBERED)
        return stack([text, bar], gap=2)


def ringed(card: Block) -> Block:
    """A box or label on the highlighted row's path."""
    frame = card.marks[0][2]
    return framed(card, Box(4, 4, INK, radius=2 + (frame.radius if isinstance(frame, Box) else 0)))
