"""Typed nodes to walk. Each is a light view of the flat arrays, made when it is asked for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Integral

from gaintree.errors import ParameterError
from gaintree.tree.conditions import Comparison, Condition, Membership, Presence
from gaintree.tree.nodes import (
    BLEND,
    GROUPS,
    LEAF,
    MEAN,
    PRESENCE,
    THRESHOLD,
    VALUES,
    VARIANCE,
    Model,
)
from gaintree.tree.schema import Column, Label


@dataclass(frozen=True)
class Node:
    """A `Leaf` or a `Decision`. Its `index` is what `apply` reports."""

    model: Model = field(repr=False)
    index: int

    @property
    def depth(self) -> int:
        """The number of tests above this node."""
        return int(self.model.nodes.depth[self.index])

    @property
    def n_leaves(self) -> int:
        """The number of leaves at or below this node."""
        return int(self.model.nodes.leaves_below[self.index])

    @property
    def rows(self) -> float:
        """The training rows that reached this node, by weight; zero in a tree without counts."""
        return float(self.model.rows[self.index])

    @property
    def prediction(self) -> Label:
        """The class or number that this node answers."""
        if self.model.schema.is_regression:
            return float(self.model.nodes.value[self.index, 0])
        return self.model.schema.classes[int(self.model.node_class[self.index])]

    @property
    def counts(self) -> dict[Label, float]:
        """Training rows per class; empty for regression, and in a tree without counts."""
        counts = self.model.nodes.counts[self.index].tolist() if self.model.has_counts else []
        return dict(zip(self.model.schema.classes, counts, strict=False))

    @property
    def probabilities(self) -> dict[Label, float]:
        """The predicted probability of each class; empty for regression."""
        value = self.model.nodes.value[self.index].tolist()
        return dict(zip(self.model.schema.classes, value, strict=False))

    @property
    def mean(self) -> float | None:
        """The mean target of the training rows; None for classes, or for no rows."""
        return self._moment(MEAN)

    @property
    def variance(self) -> float | None:
        """The variance of the training rows' targets; None for classes, or for no rows."""
        return self._moment(VARIANCE)

    def _moment(self, which: int) -> float | None:
        is_known = self.model.schema.is_regression and self.rows > 0
        return float(self.model.nodes.counts[self.index, which]) if is_known else None


@dataclass(frozen=True)
class Leaf(Node):
    """A node that answers."""


@dataclass(frozen=True)
class Branch:
    """One way out of a decision.

    Attributes:
        share: This branch's part of the decision's training weight.
        takes_blank: Whether a blank goes here, and only here.
        takes_other: Whether a level that no branch lists goes here.
        saw_blank: Whether a training row at the decision had a blank in its column.
    """

    condition: Condition
    node: "Leaf | Decision"
    share: float
    takes_blank: bool
    takes_other: bool
    saw_blank: bool


@dataclass(frozen=True)
class Decision(Node):
    """A node that tests a column."""

    @property
    def column(self) -> Column:
        """The tested column."""
        return self.model.schema.columns[int(self.model.nodes.column[self.index])]

    @property
    def blends_blanks(self) -> bool:
        """Whether a blank takes every branch, each weighted by its share."""
        return bool(self.model.nodes.blank_branch[self.index] == BLEND)

    @property
    def saw_blank(self) -> bool:
        """Whether a training row here had a blank in the tested column."""
        return bool(self.model.nodes.saw_blank[self.index])

    @property
    def answers_other(self) -> bool:
        """Whether a level that no branch lists gets this node's own answer."""
        return bool(self.model.nodes.split[self.index] == VALUES)

    @property
    def branches(self) -> list[Branch]:
        """The ways out, in order."""
        nodes, index = self.model.nodes, self.index
        other = int(nodes.heavier_branch[index]) if nodes.split[index] == GROUPS else None
        return [
            Branch(
                condition,
                node_at(self.model, child),
                share=float(nodes.share[child]),
                takes_blank=branch == int(nodes.blank_branch[index]),
                takes_other=branch == other,
                saw_blank=self.saw_blank,
            )
            for branch, (child, condition) in enumerate(
                zip(nodes.children(index), self._conditions(), strict=True)
            )
        ]

    def _conditions(self) -> list[Condition]:
        nodes, index, column = self.model.nodes, self.index, self.column
        if nodes.split[index] == THRESHOLD:
            threshold = float(nodes.threshold[index])
            return [Comparison(column, threshold, above) for above in (False, True)]
        if nodes.split[index] == PRESENCE:
            return [Presence(column, blank) for blank in (False, True)]
        return [Membership(column, tuple(group)) for group in self.model.level_groups(index)]


def node_at(model: Model, index: int) -> Leaf | Decision:
    """The view of one node."""
    return Leaf(model, index) if model.nodes.split[index] == LEAF else Decision(model, index)


def node_number(model: Model, node: object) -> int:
    """The number of a node that the tree has."""
    last = len(model.nodes) - 1
    if isinstance(node, bool) or not isinstance(node, Integral) or not 0 <= int(node) <= last:
        template = "The tree has no node {node!r}. Its nodes are numbered 0 to {last}."
        raise ParameterError(template, node=node, last=last)
    return int(node)


def depth_first(model: Model, max_depth: int | None = None) -> Iterator[Branch]:
    """Every branch down to `max_depth`, in the order of an indented printout."""
    root = node_at(model, 0)
    pending = root.branches[::-1] if isinstance(root, Decision) and max_depth != 0 else []
    while pending:
        branch = pending.pop()
        yield branch
        if isinstance(branch.node, Decision) and branch.node.depth != max_depth:
            pending.extend(reversed(branch.node.branches))
