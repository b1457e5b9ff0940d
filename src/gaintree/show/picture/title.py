"""The heading above a picture."""

from dataclasses import replace

from gaintree.show.picture.shapes import MARGIN, Part, Scene, stack, words
from gaintree.show.picture.wrapping import wrap
from gaintree.tree.conditions import label_text

_TITLE, _TITLE_GAP, _LEAST_TITLE_WIDTH = 17, 14, 400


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
