"""Makes the boxes of a folded tree, lays them out and adds the legend."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from gaintree.show.figures import node_cells
from gaintree.show.picture import labels
from gaintree.show.picture.cards import Cards, numbered, ringed
from gaintree.show.picture.layout import Slot, arrange
from gaintree.show.picture.legend import legend
from gaintree.show.picture.palette import EDGE, INK, PAPER, mix
from gaintree.show.picture.shapes import MARGIN, Block, Edge, Part, Role, Scene, faded
from gaintree.show.wording import leaves_text
from gaintree.tree.conditions import label_text
from gaintree.tree.constraints import Path
from gaintree.tree.views import Decision, Leaf, node_at

_THINNEST, _THICKEST = 1.2, 20
_LEAST_LEGEND_WIDTH = 480
_LEGEND_GAP = 22


@dataclass
class _Item:
    """A box and the edge into it, not yet placed."""

    role: Role
    node: int | None
    box: Block
    tip: str
    rows: float
    label: labels.EdgeLabel | None
    on_path: bool
    children: list[int] = field(default_factory=list)


def build_scene(cards: Cards) -> Scene:
    """The picture of one folding, in one direction."""
    model, path = cards.model, cards.highlight.path

    def styled(block: Block, item: _Item) -> Block:
        return ringed(block) if item.on_path else faded(block) if path else block

    items = _items(cards)
    boxes = [styled(item.box, item) for item in items]
    tags = [styled(cards.condition(it.label), it) if it.label else Block() for it in items]
    per_row = (_THICKEST - _THINNEST) / (items[0].rows or 1)
    slots = [
        Slot(box.size, tag.size, _THINNEST + per_row * item.rows, item.children)
        for item, box, tag in zip(items, boxes, tags, strict=True)
    ]
    layout = arrange(slots, sideways=cards.sideways)
    key = legend(cards, max(layout.size[0], _LEAST_LEGEND_WIDTH))
    width = max(layout.size[0], key.width) + 2 * MARGIN
    left, top = (width - layout.size[0]) / 2, MARGIN

    parts, edges = [], []
    for at, item in enumerate(items):
        if item.label:
            x, y = layout.labels[at]
            parts.append(Part("condition", left + x, top + y, tags[at], item.node, item.label.full))
            colour = INK if item.on_path else mix(EDGE, PAPER, 0.35) if path else EDGE
            points = [(left + x, top + y) for x, y in layout.edges[at]]
            edges.append(Edge(item.node, points, slots[at].thickness, colour))
        x, y = layout.boxes[at]
        parts.append(Part(item.role, left + x, top + y, boxes[at], item.node, item.tip))
    edges.sort(key=lambda edge: edge.colour == INK)
    below = top + layout.size[1] + _LEGEND_GAP
    parts.append(Part("legend", (width - key.width) / 2, below, key))
    leaves = leaves_text(model.nodes.n_leaves, cards.say)
    title = f"{label_text(model.schema.target.name)}{cards.say['comma']}{leaves}"
    return Scene(round(width), round(below + key.height + MARGIN), edges, parts, title)


def _items(cards: Cards) -> list[_Item]:
    """Everything that is drawn, parents first."""
    items = [_item(cards, 0, None)]
    waiting: dict[int | None, tuple[_Item, Path]] = {0: (items[0], {})}
    for node in cards.folding.opened:
        parent, reach = waiting.pop(node)
        for item, below in _children(cards, node, reach):
            parent.children.append(len(items))
            items.append(item)
            if item.role == "test":
                waiting[item.node] = item, below
    return items


def _children(cards: Cards, node: int, reach: Path) -> Iterator[tuple[_Item, Path]]:
    """The boxes under an open test, each with what its rows must hold."""
    model, say = cards.model, cards.say
    drawn = set(cards.folding.opened[node])
    for child, label, below in labels.edge_labels(Decision(model, node), reach, say):
        if child in drawn:
            yield _item(cards, child, label), below
    if bundled := cards.folding.bundled.get(node):
        rest = labels.EdgeLabel([say("more", n=len(bundled))], "", "")
        rows = float(model.rows[bundled].sum())
        on_path = not cards.highlight.path.isdisjoint(bundled)
        yield _Item("folded", None, cards.folded(bundled), "", rows, rest, on_path), reach


def _item(cards: Cards, index: int, label: labels.EdgeLabel | None) -> _Item:
    node, say, on_path = node_at(cards.model, index), cards.say, index in cards.highlight.path
    name = node.prediction if isinstance(node, Leaf) else node.column.name
    tip = label_text(name)
    if node.rows:
        tip += "\n" + say["comma" if cards.colours.rates else "colon"].join(
            filter(None, node_cells(node, say))
        )
    role: Role
    if isinstance(node, Leaf):
        role, box = "leaf", cards.leaf(node)
    elif index in cards.folding.opened:
        role, box = "test", cards.test(node)
    else:
        role, box = "folded", cards.folded([index])
    return _Item(role, index, numbered(box, index), tip, node.rows, label, on_path)
