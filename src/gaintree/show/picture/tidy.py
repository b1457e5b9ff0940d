"""Spreads a tree's nodes across its layers so that none overlap. Pure geometry, in linear time.

This is Reingold and Tilford's method: sibling subtrees slide together until their outlines touch.
Packing from both ends and averaging keeps a small subtree midway between two large ones.
"""

from collections.abc import Sequence
from typing import Optional

# How far a subtree reaches to one side, layer by layer, as a linked list. The first entry is
# measured from the subtree's root and each later one from the entry before, so that moving an
# outline changes one entry, and a parent shares the rest with its child.
_Outline = tuple[float, Optional["_Outline"]]


def centres(children: Sequence[Sequence[int]], breadths: Sequence[float]) -> list[float]:
    """The centre of each node across the layers, with the root at 0.

    Args:
        children: Each node's children, in order. Node 0 is the root; a child follows its parent.
        breadths: The room that each node needs, margins included.
    """
    offsets = [0.0] * len(children)
    outlines: dict[int, tuple[_Outline, _Outline]] = {}
    for node in reversed(range(len(children))):
        half = breadths[node] / 2
        if not children[node]:
            outlines[node] = (half, None), (half, None)
            continue
        sides = [outlines.pop(child) for child in children[node]]
        forward = _pack(sides)
        backward = _pack([(right, left) for left, right in reversed(sides)])
        places = [(ahead - back) / 2 for ahead, back in zip(forward, backward[::-1], strict=True)]
        for child, place in zip(children[node], places, strict=True):
            offsets[child] = place
        placed = list(zip(sides, places, strict=True))
        lefts = [_moved(left, -place - half) for (left, _), place in reversed(placed)]
        rights = [_moved(right, place - half) for (_, right), place in placed]
        outlines[node] = (half, _outermost(lefts)), (half, _outermost(rights))
    for node, below in enumerate(children):
        for child in below:
            offsets[child] += offsets[node]
    return offsets


def _pack(sides: list[tuple[_Outline, _Outline]]) -> list[float]:
    """Where subtrees stand when each is pushed against those before it."""
    places = [0.0]
    wall = sides[0][1]
    for near, far in sides[1:]:
        places.append(_clearance(wall, near))
        wall = _cover(wall, _moved(far, places[-1]))
    return places


def _moved(outline: _Outline, distance: float) -> _Outline:
    return outline[0] + distance, outline[1]


def _clearance(one: _Outline | None, facing: _Outline | None) -> float:
    """The least distance between the roots of two subtrees whose outlines face each other."""
    needed = most = 0.0
    while one and facing:
        needed += one[0] + facing[0]
        most = max(most, needed)
        one, facing = one[1], facing[1]
    return most


def _outermost(outlines: list[_Outline]) -> _Outline:
    """The outline of subtrees in a row, seen from the side of the last."""
    whole = outlines[0]
    for outline in outlines[1:]:
        whole = _cover(whole, outline)
    return whole


def _cover(behind: _Outline, front: _Outline) -> _Outline:
    """`front`, continued by `behind` where that is deeper. Costs the depth of the shallower."""
    steps = []
    lead = 0.0
    back: _Outline | None = behind
    ahead: _Outline | None = front
    while back and ahead:
        steps.append(ahead[0])
        lead += ahead[0] - back[0]
        back, ahead = back[1], ahead[1]
    if back is None:
        return front
    whole = _moved(back, -lead)
    for step in reversed(steps):
        whole = step, whole
    return whole
