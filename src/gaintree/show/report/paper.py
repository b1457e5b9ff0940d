"""The tree as it is printed: a picture of as much as stays legible, and an outline of the rest."""

from collections.abc import Iterator
from itertools import product

from gaintree.show.phrases import Phrases
from gaintree.show.picture import Options, Picture
from gaintree.show.picture.options import Direction
from gaintree.show.wording import branch_text
from gaintree.tree.nodes import Model
from gaintree.tree.views import Node, depth_first

# A picture of this many pixels still reads when it is shrunk to the page.
_WIDTH, _HEIGHT = 1250, 1450
_LEAVES = (16, 12, 8, 4)
_DIRECTIONS: tuple[Direction, ...] = ("down", "right")
_MOST_LINES = 400


def picture_of(model: Model, say: Phrases) -> tuple[str, bool]:
    """The SVG, and whether it has every leaf."""
    for n_leaves, direction in product(_LEAVES, _DIRECTIONS):
        picture = Picture.of(
            model, Options(max_leaves=n_leaves, direction=direction, lang=say.lang)
        )
        if picture.scene.width <= _WIDTH and picture.scene.height <= _HEIGHT:
            break
    return picture.svg, n_leaves >= model.nodes.n_leaves


def outline_of(model: Model, say: Phrases) -> Iterator[tuple[Node, str, bool]]:
    """Nodes with the condition that leads to each, and whether what lies below is left out."""
    nodes = model.nodes
    is_whole = len(nodes) <= _MOST_LINES
    depth = None if is_whole else max(1, nodes.depth.item(_MOST_LINES) - 1)
    for branch in depth_first(model, depth):
        node = branch.node
        yield node, branch_text(branch, say), node.depth == depth
