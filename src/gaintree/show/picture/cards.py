"""The boxes of a picture, and the labels on its edges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gaintree.show.figures import size_text
from gaintree.show.phrases import Phrases
from gaintree.show.picture import charts, labels
from gaintree.show.picture.distributions import Distribution, Histogram
from gaintree.show.picture.folding import Folding
from gaintree.show.picture.highlight import Highlight
from gaintree.show.picture.impurity import Impurities
from gaintree.show.picture.palette import (
    INK,
    MOST_UNNUMBERED,
    MUTED,
    OUTLINE,
    PAPER,
    TRACK,
    Colours,
    legible_on,
    mix,
)
from gaintree.show.picture.shapes import Block, Box, beside, framed, stack, words
from gaintree.show.picture.wrapping import shorten, wrap, wrap_list
from gaintree.show.wording import answer_text, leaves_text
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
    say: Phrases
    sideways: bool
    distributions: Mapping[int, Distribution]
    highlight: Highlight
    impurities: Impurities | None

    @cached_property
    def colours(self) -> Colours:
        """The colours of what is drawn."""
        return Colours(self.model, self.folding.drawn)

    def test(self, node: Decision) -> Block:
        """The column, the rows or the rate, and how the targets are spread."""
        model, column, say, colours = self.model, node.column, self.say, self.colours
        lines = self._heading(label_text(column.name))
        rows = [self._rows(node.rows)] * model.has_counts
        if colours.rates and node.rows:
            rows = [self._rate([node.index], is_leaf=False)]
        rows += self._impurity([node.index], is_test=True)
        if (found := self.distributions.get(node.index)) is None:
            width = max(_LEAST_BAR, *(line.width for line in lines + rows))
            counts = model.nodes.counts[node.index]
            has_bar = colours.classes and rows
            chart = charts.class_bar(counts, colours, width, 4) if has_bar else Block()
        elif isinstance(found, Histogram):
            chart = charts.histogram(found, column, labels.threshold_text(node), colours, say)
        else:
            chart = charts.level_bars(found, column, colours, say)
        if node.index in self.highlight.path:
            cell = self.highlight.cells[self.model.nodes.column[node.index]]
            value = words(f"= {shorten(labels.cell_text(column, cell, say), 14)}", DETAIL, PAPER)
            lines.append(framed(value, Box(10, 2, INK, radius=3)))
        lines += rows
        parts = [stack(lines), chart] if chart.marks else [stack(lines)]
        return framed(stack(parts, gap=3), TEST_FRAME)

    def leaf(self, node: Leaf) -> Block:
        """The answer on its colour, above the figures and a class bar or a spread."""
        model, colour = self.model, self.colours.of_node(node.index)
        answer = answer_text(model, node.prediction)
        heading = stack(self._heading(answer, legible_on(colour)))
        if not model.has_counts:
            return framed(heading, Box(max(20, _LEAST_BAR - heading.width), 10, colour, radius=8))
        body = self._body([node.index], heading.width, is_leaf=True)
        width, top = body.width + 14, heading.height + 5
        # The palest rates need an edge against the paper.
        outline = mix(colour, INK, 0.2) if self.colours.rates else colour
        frame = Box(width, top + body.height + 8, mix(colour, PAPER, 0.9), 8, outline, 1.2)
        marks = [
            (0.0, 0.0, frame),
            (0.0, 0.0, replace(frame, height=top, fill=colour)),
            (0.6, top - 8, Box(width - 1.2, 8.7, colour)),
            *heading.at((width - heading.width) / 2, 2.5),
            *body.at(7, top + 2.5),
        ]
        return Block(width, frame.height, marks)

    def folded(self, nodes: Sequence[int]) -> Block:
        """How many leaves lie hidden below `nodes`, with their rows."""
        model = self.model
        hidden = leaves_text(int(model.nodes.leaves_below[list(nodes)].sum()), self.say)
        heading = words(f"+ {hidden}", BODY, MUTED, bold=True)
        if not model.has_counts:
            return framed(heading, FOLDED_FRAME)
        body = self._body(nodes, heading.width, is_leaf=False)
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

    def _impurity(self, nodes: Sequence[int], *, is_test: bool) -> list[Block]:
        if not self.impurities or len(nodes) > 1:
            return []
        lines = [
            words(it, DETAIL) for it in self.impurities.texts(nodes[0], self.say, is_test=is_test)
        ]
        return [beside(lines, gap=8)] if self.sideways and lines else lines

    def _rows(self, rows: float) -> Block:
        return words(size_text(self.model, rows, self.say), DETAIL, MUTED)

    def _rate(self, nodes: Sequence[int], *, is_leaf: bool) -> Block:
        """A rate above its counts and lift. A leaf has the rate's colour already."""
        rate = labels.boxed_rate(self.model, nodes)
        rate = rate._replace(lift=None) if self.impurities else rate  # which take the lift's place
        headline, *details = filter(None, rate.texts(self.say))
        lines = [words(each, DETAIL, MUTED) for each in details]
        if not is_leaf and (scale := self.colours.rates):
            colour = scale.colour(rate.rate)
            text = words(headline, DETAIL, legible_on(colour), bold=True)
            lines.insert(0, framed(text, Box(10, 2, colour, radius=3)))
        elif not self.model.is_rate:  # whose answer is the rate
            lines.insert(0, words(headline, DETAIL, bold=True))
        if self.sideways and len(lines) > 2:
            lines = [beside([lines[0], lines[-1]], gap=8), beside(lines[1:-1], gap=8)]
        return stack(lines)

    def _body(self, nodes: Sequence[int], least_width: float, *, is_leaf: bool) -> Block:
        model, colours, counts = self.model, self.colours, labels.pooled_counts(self.model, nodes)
        rows = float(model.rows[list(nodes)].sum())
        least = Block(max(_LEAST_BAR, least_width), 0)
        if not rows:
            return stack([least, self._rows(rows)])
        if colours.rates:
            text = self._rate(nodes, is_leaf=is_leaf)
        elif is_leaf or colours.numbers:
            figure, *sizes = labels.brief_figures(model, nodes, self.say, is_leaf=is_leaf)
            parts = [words(figure, DETAIL), *(words(each, DETAIL, MUTED) for each in sizes)]
            text = beside(parts, gap=8) if self.sideways else stack(parts)
        else:
            text = self._rows(rows)
        text = stack([text, *self._impurity(nodes, is_test=False)])
        if colours.numbers:
            bar = charts.spread_bar(counts, colours.numbers, _SPREAD_BAR)
        elif colours.classes:
            width, numbered = max(least.width, text.width), len(counts) > MOST_UNNUMBERED
            bar = charts.class_bar(counts, colours, width, 6, numbered=numbered)
        else:
            return stack([least, text])
        return stack([text, bar], gap=2)


def numbered(card: Block, node: int) -> Block:
    """A box with its node's number on the corner, where it takes no room and joins no figure."""
    text = words(labels.node_number(node), 8.5, MUTED)
    tab = framed(text, Box(5, 0, PAPER, radius=3, outline=OUTLINE, thickness=0.6))
    return replace(card, marks=[*card.marks, *tab.at(-2, -6)])


def ringed(card: Block) -> Block:
    """A box or label on the highlighted row's path."""
    frame = card.marks[0][2]
    return framed(card, Box(4, 4, INK, radius=2 + (frame.radius if isinstance(frame, Box) else 0)))
