"""A tree as flat arrays: the storage that learning, routing, showing and exporting share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from gaintree.arrays import Array, Bytes, Flags, Floats, Ints, Longs, each_without_noise
from gaintree.tree.schema import Column, Label, Schema

# What a node does with a row that has a value in its column.
LEAF = 0
THRESHOLD = 1  # branch 0 if value <= threshold, else branch 1
GROUPS = 2  # a listed level takes its branch; any other takes the heavier of the two
VALUES = 3  # a branch per listed level; any other gets this node's own answer
PRESENCE = 4  # branch 0, whatever the value; blanks take branch 1

# As a `blank_branch`: a blank takes every branch, each weighted by its share.
BLEND = -1

# Classes are tied if their probabilities are this close, or their expected costs differ by no more
# than this part. The first of them is the answer.
CLASS_TIE = 1e-12

# What `counts` holds for regression.
WEIGHT, MEAN, VARIANCE = range(3)
# What rounding leaves of a variance that is zero; and of the target's spread, what nobody can miss.
_LOST_VARIANCE, _MOST_MOVED = 1e-13, 1e-6

# What a person did at a node: chose its test, made it a leaf, or had the recipe grow below it.
Edit = Literal["split", "cut", "grow"]


def winning_class(probabilities: Array) -> Array:
    """The position of the likeliest class along the last axis."""
    highest = probabilities.max(axis=-1, keepdims=True)
    return np.asarray((probabilities >= highest - CLASS_TIE).argmax(axis=-1))


def rarer_class(classes: tuple[Label, ...], counts: Floats) -> int:
    """Its position among two. Of two equally common, it is the later, as `yes` and `1` are."""
    if abs(counts[1] - counts[0]) <= counts[0] * CLASS_TIE:
        return int(np.argmax(np.array(classes, object)))
    return int(counts[1] < counts[0])


@dataclass(frozen=True, eq=False)
class Nodes:
    """One entry per node, breadth first: the root is 0, and siblings are neighbours.

    Attributes:
        split: `LEAF`, `THRESHOLD`, `GROUPS`, `VALUES` or `PRESENCE`.
        column: The tested column; -1 at a leaf.
        n_children: Branch `b` leads to node `first_child + b`. Zero at a leaf.
        threshold: For `THRESHOLD`; whole for dates and times. Zero elsewhere.
        blank_branch: The branch that a blank takes, or `BLEND`. Zero at a leaf.
        saw_blank: Whether a training row here had a blank in the tested column.
        level_start: One entry more than nodes. A node's listed levels are
            `level_code[level_start[node]:level_start[node + 1]]`, ascending.
        level_code: Codes of the listed levels, node after node.
        level_branch: The branch of each listed level.
        share: The node's part of its parent's training weight; 1 at the root.
        counts: Training rows per class, or their `WEIGHT`, `MEAN` and `VARIANCE`. All zero for
            a branch that no row took, and throughout a tree that was not learned from rows.
        value: What the node predicts: a probability per class, or one number.
    """

    split: Bytes
    column: Ints
    n_children: Ints
    threshold: Floats
    blank_branch: Ints
    saw_blank: Flags
    level_start: Longs
    level_code: Ints
    level_branch: Ints
    share: Floats
    counts: Floats
    value: Floats

    def __len__(self) -> int:
        return len(self.split)

    @cached_property
    def first_child(self) -> Ints:
        """Each node's first child; for a leaf, where its children would have been."""
        return (1 + np.cumsum(self.n_children) - self.n_children).astype(np.int32)

    @cached_property
    def parent(self) -> Ints:
        """Each node's parent; -1 for the root."""
        parents = np.repeat(np.arange(len(self)), self.n_children)
        return np.concatenate(([-1], parents)).astype(np.int32)

    @cached_property
    def layers(self) -> list[slice]:
        """The nodes at each depth, from the root down."""
        layers = [slice(0, 1)]
        while (start := layers[-1].stop) < len(self):
            layers.append(slice(start, int(self.first_child[start])))
        return layers

    @cached_property
    def depth(self) -> Ints:
        """The number of tests above each node."""
        sizes = [layer.stop - layer.start for layer in self.layers]
        return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    @cached_property
    def leaves_below(self) -> Longs:
        """The number of leaves in each node's subtree."""
        leaves: Longs = (self.split == LEAF).astype(np.int64)
        for layer in reversed(self.layers[1:]):
            np.add.at(leaves, self.parent[layer], leaves[layer].copy())
        return leaves

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        return int(self.leaves_below[0])

    @property
    def height(self) -> int:
        """The number of tests on the longest path."""
        return len(self.layers) - 1

    @cached_property
    def heavier_branch(self) -> Ints:
        """Each test's branch with the greatest share; the first of those that are equal."""
        parent, share = self.parent[1:], self.share[1:]
        greatest = np.zeros(len(self))
        np.maximum.at(greatest, parent, share)
        heavy = np.flatnonzero(share >= greatest[parent] - CLASS_TIE)
        branch = self.n_children.astype(np.int32)
        np.minimum.at(branch, parent[heavy], heavy + 1 - self.first_child[parent[heavy]])
        return branch

    @cached_property
    def blends(self) -> bool:
        """Whether a blank can take several branches."""
        return bool((self.blank_branch == BLEND).any())

    def children(self, node: int) -> range:
        """A node's children, in branch order."""
        first = int(self.first_child[node])
        return range(first, first + int(self.n_children[node]))

    def path_to(self, node: int) -> list[int]:
        """The nodes on the way down to one, and itself, but not the root."""
        path = []
        while node:
            path.append(node)
            node = self.parent.item(node)
        return path[::-1]

    def ancestors(self, node: int) -> set[int]:
        """The tests above a node."""
        return {self.parent.item(each) for each in self.path_to(node)}

    def listed_levels(self, node: int) -> tuple[Ints, Ints]:
        """Views of the level codes that a node lists, and of the branch that each takes."""
        listed = slice(self.level_start[node], self.level_start[node + 1])
        return self.level_code[listed], self.level_branch[listed]


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that a model file holds.

    Attributes:
        algorithm: The recipe that grew the tree; empty for one built by hand.
        criterion: The impurity that chose the splits; empty likewise.
        importances: Each column's part of the fall in impurity. All zero for a bare root.
        named_event: The position of the class that the user gave as the event.
        costs: What each answer costs, as [actual class, answer]. None if all mistakes are alike.
        class_weights: Those that the nodes' values include and their counts do not, if any.
        monotone: By column, 1 if the event's probability or the number never falls as it rises,
            and -1 if it never rises.
        gains: By node, the gain of a test that shared blanks among its branches. It is that of the
            other rows, which the counts cannot tell.
        edits: The nodes that were edited by hand, by number.
        refitted: Whether its counts and values are of other rows than chose its tests.
        options: The learning options that were given and that no other field holds.
    """

    schema: Schema
    nodes: Nodes
    algorithm: str
    criterion: str
    importances: Floats
    named_event: int | None = None
    costs: Floats | None = None
    class_weights: Floats | None = None
    monotone: Mapping[str, int] = field(default_factory=dict)
    gains: Mapping[int, float] = field(default_factory=dict)
    edits: Mapping[int, Edit] = field(default_factory=dict)
    refitted: bool = False
    options: Mapping[str, Label | list[str] | None] = field(default_factory=dict)

    @cached_property
    def event(self) -> int | None:
        """The position of the class of interest: the one named, or else the rarer of two."""
        if self.named_event is not None or len(self.schema.classes) != 2:
            return self.named_event
        return rarer_class(self.schema.classes, self.nodes.counts[0])

    @cached_property
    def rows(self) -> Floats:
        """The training rows at each node, by weight."""
        counts = self.nodes.counts
        return counts[:, WEIGHT] if self.schema.is_regression else counts.sum(axis=1)

    @property
    def is_rate(self) -> bool:
        """Whether it predicts events per unit of exposure. `WEIGHT` is then the exposure."""
        return self.criterion == "poisson"

    @property
    def is_plain_number(self) -> bool:
        """Whether it predicts a number that is no rate."""
        return self.schema.is_regression and not self.is_rate

    @property
    def has_counts(self) -> bool:
        """Whether the tree knows its training rows. One that was written by hand does not."""
        return bool(self.rows[0] > 0)

    @cached_property
    def predicts_shares(self) -> bool:
        """Whether each node's probabilities are just its classes' shares of its training rows."""
        nodes = self.nodes
        return not self.schema.is_regression and np.allclose(
            nodes.value * self.rows[:, None], nodes.counts, atol=0
        )

    @cached_property
    def target_sd(self) -> float:
        """The spread of a regression's targets; without counts, that of its answers."""
        nodes = self.nodes
        return float(nodes.counts[0, VARIANCE] ** 0.5 if self.has_counts else nodes.value.std())

    def level_groups(self, node: int) -> list[list[Label]]:
        """The levels that a test lists for each of its branches."""
        levels = self.schema.columns[self.nodes.column.item(node)].levels
        groups: list[list[Label]] = [[] for _ in self.nodes.children(node)]
        codes, branches = self.nodes.listed_levels(node)
        for code, branch in zip(codes.tolist(), branches.tolist(), strict=True):
            groups[branch].append(levels[code])
        return groups

    def without_unused_values(self) -> "Model":
        """The model with nothing of the training table's cells that its tests do not need."""
        nodes = self.nodes
        tested = set(nodes.column.tolist())
        by_level = set(nodes.column[(nodes.split == GROUPS) | (nodes.split == VALUES)].tolist())
        columns = tuple(
            column
            if at in by_level or (at in tested and column.is_binary)
            else Column(column.name, column.kind, notation=column.notation * (at in tested))
            for at, column in enumerate(self.schema.columns)
        )
        return replace(self, schema=replace(self.schema, columns=columns))

    def without_noise(self) -> "Model":
        """The model with no rounding errors in its figures, as in 2.9999999999999996."""
        nodes = self.nodes
        share, counts, value, importances = each_without_noise(
            nodes.share, nodes.counts, nodes.value, self.importances
        )
        if self.schema.is_regression:
            weight, mean, variance = nodes.counts.T
            counts[variance < _LOST_VARIANCE * np.minimum(mean**2, variance[0]), VARIANCE] = 0.0
            # One row's target stays as it was given, and so do answers that need their last digits.
            moved = abs(value - nodes.value).max()
            is_kept = (weight == 1) & (variance == 0) & (not self.monotone)
            is_kept |= moved > _MOST_MOVED * self.target_sd > 0
            value[is_kept], counts[is_kept, MEAN] = nodes.value[is_kept], mean[is_kept]
        nodes = replace(nodes, share=share, counts=counts, value=value)
        return replace(self, nodes=nodes, importances=importances)

    def prediction(self, value: Floats) -> Label:
        """The class that these probabilities give, or the one number."""
        classes = self.schema.classes
        return classes[self.best_class(value)] if classes else float(value[0])

    def best_class(self, probabilities: Array) -> Array:
        """The position of the answer along the last axis: the one of least expected cost."""
        if self.costs is None:
            return winning_class(probabilities)
        expected = probabilities @ self.costs
        least = expected.min(axis=-1, keepdims=True)
        return np.asarray((expected <= least * (1 + CLASS_TIE)).argmax(axis=-1))

    @cached_property
    def node_class(self) -> Array:
        """The position among the classes of each node's answer."""
        return self.best_class(self.nodes.value)
