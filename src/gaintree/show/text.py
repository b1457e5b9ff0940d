"""A tree as indented text."""

from typing import NamedTuple

from gaintree.show.columns import aligned
from gaintree.show.phrases import Language, Phrases
from gaintree.show.wording import (
    answer_text,
    branch_text,
    check_max_depth,
    leaves_text,
    rows_text,
    targets_text,
)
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


def tree_text(
    model: Model, max_depth: int | None = None, *, ascii_only: bool = False, lang: Language = "en"
) -> str:
    """A line for each node: its condition, a leaf's answer, and its training rows.

    Args:
        model: The tree.
        max_depth: Nodes at this depth are folded, and say how many leaves they hide.
        ascii_only: Draw the lines with ASCII. Names and levels stay as they are.
        lang: The language of the words.
    """
    check_max_depth(max_depth)
    say, nodes = Phrases(lang), model.nodes
    strokes = ASCII_STROKES if ascii_only else BOX_STROKES

    def line(start: str, node: Node) -> tuple[str, str, str]:
        if isinstance(node, Leaf):
            start += f" {strokes.arrow} {answer_text(model, node.prediction)}"
        elif node.depth == max_depth:
            hidden = leaves_text(node.n_leaves, say)
            start += f" {strokes.fold} {hidden}"
        rows = rows_text(node.rows, say)
        # The space keeps the digits of `1 row` under those of `2 rows`.
        return start, rows + " " * rows.endswith("row"), targets_text(node, say)

    lines = [line(label_text(model.schema.target.name), node_at(model, 0))]
    margins = [""]
    for branch in depth_first(model, max_depth):
        node = branch.node
        parent = nodes.parent.item(node.index)
        is_last = node.index == nodes.children(parent)[-1]
        del margins[node.depth :]
        condition = branch_text(branch, say, saw_blank=nodes.saw_blank.item(parent))
        lines.append(
            line(margins[-1] + (strokes.last if is_last else strokes.fork) + condition, node)
        )
        margins.append(margins[-1] + (strokes.clear if is_last else strokes.trunk))
    return "\n".join(aligned(lines, right={1}))
