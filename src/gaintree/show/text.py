"""A tree as indented text."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from gaintree.show.checks import check_limit
from gaintree.show.columns import aligned
from gaintree.show.figures import count_cells, model_notes, node_cells
from gaintree.show.phrases import Language, Phrases
from gaintree.show.wording import answer_text, branch_text, leaves_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.views import Leaf, Node, depth_first, node_at


class Strokes(NamedTuple):
    """What a tree's lines are drawn with."""

    fork: str
    last: str
    trunk: str
    clear: str
    arrow: str
    fold: str


BOX_STROKES = Strokes("├─ ", "└─ ", "│  ", "   ", "→", "…")
ASCII_STROKES = Strokes("|- ", "`- ", "|  ", "   ", "->", "...")

# A deeper line gives its depth as a number, or the text would grow as the square of the depth.
_MOST_INDENTS = 50
# Lines are aligned a page at a time, so that a large tree is never held as text.
_PAGE_LINES = 10_000


def tree_text(
    model: Model, max_depth: int | None = None, *, ascii_only: bool = False, lang: Language = None
) -> str:
    """The lines of `tree_lines`, as one text."""
    return "\n".join(tree_lines(model, max_depth, ascii_only=ascii_only, lang=lang))


def tree_lines(
    model: Model,
    max_depth: int | None = None,
    *,
    max_lines: int | None = None,
    ascii_only: bool = False,
    numbered: bool = False,
    lang: Language = None,
) -> Iterator[str]:
    """A line for each node: its condition, a leaf's answer and its figures. Then any notes.

    Args:
        model: The tree.
        max_depth: Nodes at this depth are folded, and say how many leaves they hide.
        max_lines: An ellipsis stands for the nodes after this many.
        ascii_only: Draw the lines with ASCII. Names and levels stay as they are.
        numbered: Give each node's number.
        lang: The language of the words.
    """
    check_limit("max_depth", max_depth, 0)
    say, strokes = Phrases(lang), ASCII_STROKES if ascii_only else BOX_STROKES
    rows = _rows(model, max_depth, strokes, say, "#{} " * numbered)
    shown = islice(rows, max_lines)
    while page := list(islice(shown, _PAGE_LINES)):
        cells, margins = zip(*page, strict=True)
        yield from aligned(cells, {1 + at for at in count_cells(model)}, margins)
    if next(rows, None):
        yield strokes.fold
    yield from model_notes(model, say)


def _rows(
    model: Model, max_depth: int | None, strokes: Strokes, say: Phrases, number: str
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each node's cells, and the strokes that run on below its line."""
    nodes = model.nodes

    def line(start: str, node: Node, below: str) -> tuple[tuple[str, ...], str]:
        if isinstance(node, Leaf):
            # A rate is the first of the figures.
            answer = "" if model.is_rate and node.rows else answer_text(model, node.prediction)
            start += f" {strokes.arrow} {answer}".rstrip()
        elif node.depth == max_depth:
            hidden = leaves_text(node.n_leaves, say)
            start += f" {strokes.fold} {hidden}"
        else:
            below += strokes.trunk
        # The space keeps the digits of `1 row` under those of `2 rows`.
        cells = (cell + " " * cell.endswith(("1 row", "1 event")) for cell in node_cells(node, say))
        return (start, *cells), below

    yield line(number.format(0) + label_text(model.schema.target.name), node_at(model, 0), "")
    margins = [""]
    for branch in depth_first(model, max_depth):
        node = branch.node
        parent = nodes.parent.item(node.index)
        is_last = node.index == nodes.children(parent)[-1]
        del margins[node.depth :]
        condition = number.format(node.index) + branch_text(branch, say)
        is_deep = node.depth > _MOST_INDENTS
        margin = f"{margins[-1]}[{node.depth}] " if is_deep else margins[-1]
        if not is_deep:
            margins.append(margin + (strokes.clear if is_last else strokes.trunk))
        start = margin + (strokes.last if is_last else strokes.fork) + condition
        yield line(start, node, margins[-1])
