"""The key below a picture: what the colours mean, what is folded, and a marked row's answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from gaintree.show.figures import all_notes
from gaintree.show.phrases import Phrases
from gaintree.show.picture import palette
from gaintree.show.picture.axes import flowed, key_entry
from gaintree.show.picture.cards import BODY, DETAIL, FOLDED_FRAME, HEADING, Cards
from gaintree.show.picture.labels import folded_text, rate_key
from gaintree.show.picture.palette import INK, MUTED, Colours
from gaintree.show.picture.shapes import Block, Box, beside, faded, framed, solid, stack, words
from gaintree.show.picture.wrapping import shorten, wrap
from gaintree.show.wording import answer_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model

_MOST_CLASSES = 40
_RAMP_STEPS = 19


def legend(cards: Cards, width: float) -> Block:
    """The entries, in lines of at most `width`."""
    model, say = cards.model, cards.say
    found = entries(model, say, cards.colours)
    if cards.colours.numbers and model.has_counts:
        track = [(0, 1.5, Box(26, 6, palette.OUTLINE)), (12, 0, Box(2, 9, INK))]
        meaning = say("moments", mean="", sd="").replace(say["comma"], "± ").strip()
        found.append(_entry(Block(26, 9, track), meaning))
    if folded := folded_text(model, cards.folding, say):
        found.append(_entry(solid(replace(FOLDED_FRAME, width=18, height=12, radius=4)), folded))
    if answer := cards.highlight.answer:
        text = f"{say['this row']} → {shorten(answer, 24)}"
        found.append(_entry(solid(Box(20, 4, INK)), text, bold=True))
    return stack([flowed(found, width), *remarks(all_notes(model, say), width)], gap=5, align=0)


def entries(
    model: Model, say: Phrases, colours: Colours, row_mark: Callable[[int], Block] | None = None
) -> list[Block]:
    """The target's name, then what the colours mean: in boxes, or in the marks of rows."""
    found = [words(shorten(label_text(model.schema.target.name), 24), HEADING, bold=True)]
    if colours.rates:
        ramp = _ramp(palette.RATE_RAMP, *rate_key(model, colours.rates, say))
        # Where rows are marked by class, only the pale regions have the colours of rates.
        found += map(faded, ramp) if row_mark and colours.classes else ramp
    elif colours.numbers:
        ends = [answer_text(model, end) for end in colours.numbers.answers]
        found += _ramp(palette.NUMBER_RAMP, "", ends)
    return found + _classes(model, say, colours, row_mark)


def remarks(notes: Iterable[str], width: float) -> list[Block]:
    """Lines of small print."""
    lines = (line for note in notes for line in wrap(note, width / DETAIL))
    return [words(line, DETAIL, MUTED, anchor="start") for line in lines]


def _entry(swatch: Block, text: str, *, bold: bool = False) -> Block:
    return key_entry(swatch, text, BODY, bold=bold)


def _classes(
    model: Model, say: Phrases, colours: Colours, row_mark: Callable[[int], Block] | None
) -> list[Block]:
    classes = model.schema.classes
    commonest = np.argsort(-model.nodes.counts[0, : len(classes)], kind="stable")[:_MOST_CLASSES]
    entries = []
    for position in sorted(commonest.tolist()):
        colour = colours.classes[position]
        swatch = solid(Box(12, 12, colour, radius=3))
        if row_mark:
            swatch = row_mark(position)
        elif len(classes) > palette.MOST_UNNUMBERED:
            number = words(str(position + 1), 9, palette.legible_on(colour), bold=True)
            swatch = framed(number, Box(max(17 - number.width, 4), 2, colour, radius=3))
        entries.append(_entry(swatch, shorten(label_text(classes[position]), 18)))
    if rest := len(classes) - len(entries):
        entries.append(words(say("more", n=rest), BODY, MUTED))
    return entries


def _ramp(colours: Sequence[str], title: str, ticks: Sequence[str]) -> list[Block]:
    """Colours above figures at even steps; nothing if the tree has only one figure."""
    if len(set(ticks)) == 1:
        return []
    steps = np.linspace(0, 1, _RAMP_STEPS).tolist()
    ramp = beside([solid(Box(10, 10, palette.ramp_colour(step, colours))) for step in steps])
    texts = [words(tick, DETAIL, MUTED) for tick in ticks]
    places = np.linspace(5, ramp.width - 5, len(texts)).tolist()
    margin, height = max(text.width for text in texts) / 2, texts[0].height
    # The space above keeps the ramp level with the other entries.
    marks = ramp.at(margin, height + 1)
    for x, text in zip(places, texts, strict=True):
        marks += text.at(margin + x - text.width / 2, height + 12)
    name = words(shorten(title, 24), BODY, anchor="end")
    return [beside([name, Block(ramp.width + 2 * margin, 2 * height + 12, marks)])]
