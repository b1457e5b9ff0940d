"""The one walk that every scoring export spells: which test sends a row where, in what order."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from gaintree.arrays import Array
from gaintree.tree.nodes import BLEND, GROUPS, LEAF, PRESENCE, THRESHOLD, Model
from gaintree.tree.schema import EPOCH, Column, Label

Relation = Literal["<=", ">", "in", "not in", "is known", "is blank"]

# Blocks nest this deep in the order of the branches. Past it, the order that nests least is used.
_NATURAL_NESTING = 4
# Blocks never nest deeper than this: SQLite's parser overflows soon after.
_MOST_NESTING = 10


@dataclass(frozen=True)
class Check:
    """A test of one cell. A blank fails all but `is blank`, unless `or_blank` lets it pass."""

    column: Column
    relation: Relation
    threshold: float = 0.0
    levels: tuple[Label, ...] = ()
    or_blank: bool = False

    @property
    def bound(self) -> float | dt.date | dt.datetime:
        """The greatest number, date or time that is at most the threshold."""
        if self.column.kind != "datetime":
            return self.column.decode(self.threshold)
        # Centuries from 1970, neighbouring microseconds round to the same double.
        last = int(self.threshold) + int(math.ulp(self.threshold) / 2)
        return EPOCH + dt.timedelta(microseconds=last - (float(last) > self.threshold))


@dataclass(frozen=True)
class Arm:
    """One way out of a decision. Every row passes the check of exactly one of its arms.

    Attributes:
        action: To `answer` with the value of `node`, to `enter` it, or to `blend` its children.
        blank_share: The weight with which a blending decision sends a blank this way too.
    """

    check: Check
    action: Literal["answer", "enter", "blend"]
    node: int
    blank_share: float = 0.0


@dataclass(frozen=True)
class Step:
    """A line of a program: a row that passes all of `checks` takes `arm`.

    Attributes:
        depth: The number of blocks around the line.
        checks: None at all on the last line of a block, which takes every remaining row.
        arm: None where the rows go into a block, whose lines follow.
    """

    depth: int
    checks: tuple[Check, ...]
    arm: Arm | None

    def condition(self, spell: Callable[[Check], str], conjunction: str) -> str:
        """All of the checks, in a target's words."""
        if len(self.checks) == 1:
            return spell(self.checks[0])
        return f" {conjunction} ".join(f"({spell(check)})" for check in self.checks)


class Walk:
    """A tree as arms and steps, cut short wherever all that lies below gives the same answer.

    Attributes:
        arms: Each decision's ways out, parents before children. Empty if the root answers.
    """

    def __init__(self, model: Model, answers: Array | None = None) -> None:
        """`answers` has an entry per node. Without it, no decision is cut."""
        self.model = model
        self._settled = model.nodes.split == LEAF if answers is None else _settled(model, answers)
        self.arms: dict[int, list[Arm]] = {}
        reached = [] if self._settled[0] else [0]
        for node in reached:
            self.arms[node] = self._arms_of(node)
            reached.extend(arm.node for arm in self.arms[node] if arm.action == "enter")

    @cached_property
    def columns(self) -> list[Column]:
        """The tested columns, in the table's order."""
        return columns_tested(self.model, list(self.arms))

    @cached_property
    def checks(self) -> dict[str, list[Check]]:
        """The checks that are made on each tested column, by its name."""
        checks: dict[str, list[Check]] = defaultdict(list)
        for arms in self.arms.values():
            checks[arms[0].check.column.name] += [arm.check for arm in arms]
        return checks

    @cached_property
    def blends(self) -> bool:
        """Whether a blank can take several branches."""
        return any(arms[0].action == "blend" for arms in self.arms.values())

    def nested_steps(self) -> Iterator[Step]:
        """The whole tree as one program, in which no step enters a node.

        A decision's last arm needs no block, because the others have dealt with their rows. So a
        chain of any depth is flat, and nesting grows with the logarithm of the tree's size.
        """
        ordered = self._shallowest_order()
        pending: list[tuple[int, tuple[Check, ...], Arm]] = []

        def enter(node: int, depth: int, guard: tuple[Check, ...]) -> None:
            *others, last = ordered[node]
            pending.append((depth, guard, last))
            pending.extend((depth, (*guard, arm.check), arm) for arm in reversed(others))

        enter(0, 0, ())
        while pending:
            depth, checks, arm = pending.pop()
            if arm.action != "enter":
                yield Step(depth, checks, arm)
            elif checks and depth < _MOST_NESTING:
                yield Step(depth, checks, None)
                enter(arm.node, depth + 1, ())
            else:
                enter(arm.node, depth, checks)

    def routines(self) -> dict[int, list[Step]]:
        """Programs by the node at which they start: one in all, or one per decision that blends."""
        if not self.arms:
            return {0: [Step(0, (), Arm(Check(self.model.schema.target, "is known"), "answer", 0))]}
        if not self.blends:
            return {0: list(self.nested_steps())}
        return {
            node: [*(Step(0, (arm.check,), arm) for arm in arms[:-1]), Step(0, (), arms[-1])]
            for node, arms in self.arms.items()
        }

    def blended(self, node: int) -> list[Arm]:
        """The arms that a blank takes at a decision that blends."""
        return [arm for arm in self.arms[node] if arm.blank_share]

    def _shallowest_order(self) -> dict[int, list[Arm]]:
        ordered: dict[int, list[Arm]] = {}
        nesting: dict[int, int] = {}
        for node, arms in reversed(self.arms.items()):
            needs = [nesting[arm.node] + 1 if arm.action == "enter" else 0 for arm in arms]
            last = len(arms) - 1
            if needs[last] < max(needs) > _NATURAL_NESTING:
                last = needs.index(max(needs))
            ordered[node] = [*arms[:last], *arms[last + 1 :], arms[last]]
            needs[last] -= 1
            nesting[node] = max(needs)
        return ordered

    def _arms_of(self, node: int) -> list[Arm]:
        nodes = self.model.nodes
        column = self.model.schema.columns[nodes.column[node]]
        blank = int(nodes.blank_branch[node])
        checks = _checks(self.model, node, column)
        arms = [
            Arm(
                check,
                "answer" if self._settled[child] else "enter",
                child,
                blank_share=float(nodes.share[child]) if blank == BLEND else 0.0,
            )
            for child, check in zip(nodes.children(node), checks, strict=True)
        ]
        if arms[0].check.relation == "not in":
            arms.reverse()
        elif arms[-1].check.relation == "in":
            listed = tuple(level for check in checks for level in check.levels)
            arms.append(Arm(Check(column, "not in", levels=listed), "answer", node))
        if blank == BLEND:
            arms.insert(0, Arm(Check(column, "is blank"), "blend", node))
        return arms


def columns_tested(model: Model, decisions: Array | list[int]) -> list[Column]:
    """The columns that some decisions test, in the table's order."""
    return [model.schema.columns[position] for position in np.unique(model.nodes.column[decisions])]


def unblended(model: Model) -> Model:
    """The model in which a blank takes the heaviest branch, as it does in `apply`."""
    nodes = model.nodes
    blank = np.where(nodes.blank_branch == BLEND, nodes.heavier_branch, nodes.blank_branch)
    return replace(model, nodes=replace(nodes, blank_branch=blank))


def _checks(model: Model, node: int, column: Column) -> list[Check]:
    """What leads to each of a node's children."""
    nodes = model.nodes
    blank = int(nodes.blank_branch[node])
    if nodes.split[node] == PRESENCE:
        return [Check(column, "is known"), Check(column, "is blank")]
    if nodes.split[node] == THRESHOLD:
        threshold = float(nodes.threshold[node])
        return [
            Check(column, "<=", threshold, or_blank=blank == 0),
            Check(column, ">", threshold, or_blank=blank == 1),
        ]
    groups = model.level_groups(node)
    heavier = nodes.heavier_branch[node] if nodes.split[node] == GROUPS else None
    return [
        Check(column, "not in", levels=tuple(groups[1 - branch]), or_blank=blank == branch)
        if branch == heavier
        else Check(column, "in", levels=tuple(group), or_blank=blank == branch)
        for branch, group in enumerate(groups)
    ]


def _settled(model: Model, answers: Array) -> Array:
    """Whether each node has the same answer as every node below it."""
    nodes = model.nodes
    settled = np.ones(len(nodes), bool)
    for layer in reversed(nodes.layers[1:]):
        parents = nodes.parent[layer]
        settled[parents[~settled[layer] | (answers[layer] != answers[parents])]] = False
    return settled
