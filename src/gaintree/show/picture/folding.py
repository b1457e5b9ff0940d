"""Chooses the part of a tree that a picture shows."""

import heapq
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from gaintree.tree.nodes import VARIANCE, Model

# Each step down makes a test this much less urgent, since depth costs more room than breadth.
_DEPTH_DISCOUNT = 0.7


@dataclass(frozen=True)
class Folding:
    """The tests that are open. Any other test that is drawn stands for its whole subtree.

    Attributes:
        opened: The children drawn under each open test, in order. The most telling tests come
            first, and a parent before its children.
        bundled: The other children of a test that has too many to draw. They share one box.
    """

    opened: dict[int, list[int]] = field(default_factory=dict)
    bundled: dict[int, list[int]] = field(default_factory=dict)

    @property
    def drawn(self) -> list[int]:
        """Every node with a box of its own, parents first."""
        return [0, *(child for children in self.opened.values() for child in children)]

    def closing(self, tests: Collection[int]) -> "Folding":
        """This folding with `tests` closed. They include every open test below any of them."""
        return Folding(
            {node: each for node, each in self.opened.items() if node not in tests},
            {node: each for node, each in self.bundled.items() if node not in tests},
        )


def fold(
    model: Model,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    path: Collection[int] = (),
) -> Folding:
    """Open tests until `max_leaves` boxes end the tree: those on `path`, then the most mixed."""
    room = int(max_leaves or len(model.nodes)) - 1
    nodes, folding = model.nodes, Folding()

    def urgency(node: int) -> tuple[bool, float, int]:
        discount = _DEPTH_DISCOUNT ** int(nodes.depth[node])
        return node not in path, -_disorder(model, node) * discount, node

    waiting = [urgency(0)]
    while waiting and room:
        node = heapq.heappop(waiting)[-1]
        children = list(nodes.children(node))
        if not children or nodes.depth[node] == max_depth:
            continue
        if len(children) - 1 > room:
            # Half of the room is kept for what lies below and beside.
            ranked = sorted(children, key=lambda child: (child not in path, -model.rows[child]))
            kept = (room + 1) // 2
            children, folding.bundled[node] = sorted(ranked[:kept]), sorted(ranked[kept:])
        folding.opened[node] = children
        room -= len(children) - (node not in folding.bundled)
        for child in children:
            heapq.heappush(waiting, urgency(child))
    return folding


def _disorder(model: Model, node: int) -> float:
    """What a node's own answer leaves unexplained: its rows times their variance or Gini index."""
    counts, rows = model.nodes.counts[node], float(model.rows[node])
    if not model.has_counts:
        return float(model.nodes.leaves_below[node])
    if model.schema.is_regression:
        return rows * float(counts[VARIANCE])
    return rows - float(np.dot(counts, counts)) / rows if rows else 0.0
