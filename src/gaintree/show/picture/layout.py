"""Places a tree's boxes, labels and edges on the page. It knows their sizes and nothing else.

Each layer has three bands: curves, then labels, then boxes. An edge bends only in the first, and
runs straight through its own label to its own box, so it can touch no other label or box.
"""

import math
from dataclasses import dataclass, field
from itertools import accumulate

from gaintree.show.picture.tidy import centres

Pair = tuple[float, float]

_BREADTH_GAP = 12
_STEM = 7  # of an edge, between its label and its box; the box's number stands in this room
_LEAST_BEND, _MOST_BEND = 16, 80


@dataclass(frozen=True)
class Slot:
    """The width and height of a node's box and of the label on the edge into it."""

    box: Pair
    label: Pair
    thickness: float
    children: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Layout:
    """For each slot: the top left corners of its box and label, and the six points of its edge."""

    size: Pair
    boxes: list[Pair]
    labels: list[Pair]
    edges: list[list[Pair]]


def arrange(slots: list[Slot], *, sideways: bool) -> Layout:
    """Lay out slots, of which the first is the root and a child follows its parent."""

    def turned(pair: Pair) -> Pair:
        """Swaps between (x, y) and (across the layers, along the edges)."""
        return (pair[1], pair[0]) if sideways else pair

    boxes = [turned(slot.box) for slot in slots]
    labels = [turned(slot.label) for slot in slots]
    breadths = [max(box[0], label[0]) for box, label in zip(boxes, labels, strict=True)]
    across = centres([slot.children for slot in slots], [each + _BREADTH_GAP for each in breadths])
    least = min(centre - breadth / 2 for centre, breadth in zip(across, breadths, strict=True))
    across = [centre - least for centre in across]

    box_corners = [turned((across[0] - boxes[0][0] / 2, 0))] * len(slots)
    label_corners = box_corners.copy()
    edges: list[list[Pair]] = [[] for _ in slots]
    layer, box_start, layer_end = [0], 0.0, boxes[0][1]
    while below := [child for parent in layer for child in slots[parent].children]:
        sweep = max(abs(across[c] - across[p]) for p in layer for c in slots[p].children)
        # A curve needs more room the farther it swings and the thicker it is.
        bend = min((3 if sideways else 2.2) * math.sqrt(sweep), _MOST_BEND)
        bend_end = layer_end + max(bend, _LEAST_BEND + max(slots[c].thickness for c in below))
        label_band = max(labels[child][1] for child in below)
        next_start = bend_end + label_band + _STEM + 2
        middle = (layer_end + bend_end) / 2
        for parent in layer:
            children = slots[parent].children
            ports = _ports([slots[child].thickness for child in children])
            for child, port in zip(children, ports, strict=True):
                start, end = across[parent] + port, across[child]
                route = [(start, box_start + boxes[parent][1] - 1), (start, layer_end)]
                route += [(start, middle), (end, middle), (end, bend_end), (end, next_start + 1)]
                edges[child] = list(map(turned, route))
                breadth, length = labels[child]
                label_corners[child] = turned((end - breadth / 2, next_start - _STEM - length))
                box_corners[child] = turned((end - boxes[child][0] / 2, next_start))
        layer, box_start = below, next_start
        layer_end = box_start + max(boxes[child][1] for child in below)
    most = max(centre + breadth / 2 for centre, breadth in zip(across, breadths, strict=True))
    return Layout(turned((most, layer_end)), box_corners, label_corners, edges)


def _ports(thicknesses: list[float]) -> list[float]:
    """Where edges leave their parent, from its centre: side by side, as far as it has room."""
    total = sum(thicknesses)
    squeeze = min(1.0, 24 / total) if total else 1.0
    ends = zip(accumulate(thicknesses), thicknesses, strict=True)
    return [(end - thickness / 2 - total / 2) * squeeze for end, thickness in ends]
