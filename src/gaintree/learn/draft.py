"""A tree while it is being grown and pruned."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from gaintree.arrays import Array, Flags, Floats2D, Ints, Ints2D, Layout, Longs
from gaintree.compiler import Kernel
from gaintree.tree.nodes import LEAF

NODE = np.dtype(
    [
        ("split", "i4"),
        ("column", "i4"),
        ("first_child", "i4"),
        ("n_children", "i4"),
        ("blank_branch", "i4"),
        ("saw_blank", "i4"),
        ("depth", "i4"),
        ("n_unprofitable", "i4"),  # splits in a row above it that did not repay their search cost
        ("origin", "i8"),  # once pruning begins, its place in the tree as grown; -1 if added since
        ("level_start", "i8"),
        ("level_stop", "i8"),
        ("seed", "i8"),
        ("low", "f8"),  # the values on either side of a cut
        ("high", "f8"),
        ("gain", "f8"),
        ("cost", "f8"),  # of the search that found the split
        ("share", "f8"),
        ("estimate", "f8"),  # its subtree's errors, for subtree raising
        ("taught_value", "f8"),  # a teacher's mean prediction for its rows
        ("taught_loss", "f8"),  # its weighted impurity, if their targets were as predicted
    ]
)
NodeRecords = Annotated[Array, Layout(NODE)]


class Draft(NamedTuple):
    """`NODE` records, the root first and siblings together, with the tally of each.

    A node's listed levels are `levels[level_start:level_stop]`: pairs of a code and a branch.
    """

    nodes: NodeRecords
    tallies: Floats2D
    levels: Ints2D

    @property
    def n_leaves(self) -> int:
        """The number of leaves, if every node can be reached."""
        return int(np.count_nonzero(self.nodes["split"] == LEAF))

    @property
    def parents(self) -> Longs:
        """The parent of each node but the root, if they are breadth first."""
        return np.repeat(np.arange(len(self.nodes)), self.nodes["n_children"])

    def take(self, chosen: Array) -> "Draft":
        """A copy of some nodes, whose links are left as they were."""
        return Draft(self.nodes.take(chosen), self.tallies.take(chosen, axis=0), self.levels)

    def with_capacity(self, n_nodes: int, n_levels: int) -> "Draft":
        """The draft with this many more nodes and levels, all zero."""

        def longer(old: Array, count: int) -> Array:
            if count == 0:
                return old
            new = np.zeros((len(old) + count, *old.shape[1:]), old.dtype)
            new[: len(old)] = old
            return new

        return Draft(*map(longer, self, (n_nodes, n_nodes, n_levels)))

    def compacted(self) -> "Draft":
        """The nodes that can be reached, breadth first."""
        return self.pruned(self.nodes["split"] != LEAF)

    def pruned(self, keeps_split: Flags) -> "Draft":
        """The nodes that can be reached through kept splits, breadth first."""
        order, nodes = np.empty(len(self.nodes), np.int64), np.empty_like(self.nodes)
        count = _prune(self.nodes, keeps_split, order, nodes)
        return Draft(nodes[:count], self.tallies.take(order[:count], axis=0), self.levels)


class Subtrees(NamedTuple):
    """Subtrees whose roots, the first nodes of `draft`, replace nodes `at` of an earlier part."""

    part: int
    at: Longs
    draft: Draft


def no_levels() -> Ints:
    """The levels of a tree that lists none."""
    return np.empty((0, 2), np.int32)


def join(top: Draft, below: Sequence[Subtrees]) -> Draft:
    """One tree from its parts. `top` is part 0, and entry `i` of the others is part `i + 1`."""
    parts = [top, *(subtrees.draft for subtrees in below)]
    # As bytes: NumPy compares record types field by field, which is slow for many small parts.
    nodes = np.concatenate([part.nodes.view(np.uint8) for part in parts]).view(NODE)
    starts, start, level_start = [0], len(top.nodes), len(top.levels)
    for part in parts[1:]:
        moved = nodes[start : start + len(part.nodes)]
        moved["first_child"] += start
        moved["level_start"] += level_start
        moved["level_stop"] += level_start
        starts.append(start)
        start += len(moved)
        level_start += len(part.levels)
    for subtrees, start in zip(reversed(below), reversed(starts), strict=False):
        nodes[starts[subtrees.part] + subtrees.at] = nodes[start : start + len(subtrees.at)]
    tallies = np.concatenate([part.tallies for part in parts])
    return Draft(nodes, tallies, np.concatenate([part.levels for part in parts])).compacted()


@Kernel
def _prune(nodes: NodeRecords, keeps_split: Flags, order: Longs, kept: NodeRecords) -> int:
    order[0] = 0
    position, count = 0, 1
    while position < count:
        kept[position] = nodes[order[position]]
        node = kept[position]
        if not keeps_split[order[position]]:
            node["split"], node["n_children"], node["gain"] = LEAF, 0, 0.0
            node["level_stop"] = node["level_start"]
        for branch in range(node["n_children"]):
            order[count + branch] = node["first_child"] + branch
        node["first_child"] = count
        count += node["n_children"]
        position += 1
    return count
