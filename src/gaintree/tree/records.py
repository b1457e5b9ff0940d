"""A tree as one record per node, with real names and levels.

These records are the nodes of a model file, so a field's name and meaning never change.
"""

from collections.abc import Sequence
from typing import ClassVar, Literal

import msgspec
import numpy as np

from gaintree.errors import ModelFileError
from gaintree.tree.nodes import BLEND, GROUPS, LEAF, PRESENCE, THRESHOLD, VALUES, Model, Nodes
from gaintree.tree.schema import Column, Label, Schema


class TreeFaultError(ModelFileError):
    """Parts of a tree that contradict each other."""


class _Record(msgspec.Struct, tag_field="split", forbid_unknown_fields=True, gc=False):
    code: ClassVar[int]
    node: int


class LeafRecord(_Record, tag="leaf"):
    """A node that answers. `Nodes` describes the fields of every record."""

    code = LEAF
    share: float
    counts: list[float]
    value: list[float]


class _Decision(_Record):
    column: str
    children: list[int]
    blank: int | Literal["blend"]
    saw_blank: bool
    share: float
    counts: list[float]
    value: list[float]


class ThresholdRecord(_Decision, tag="threshold"):
    """A number, date or time against a threshold."""

    code = THRESHOLD
    threshold: float


class GroupsRecord(_Decision, tag="groups"):
    """Two groups of levels."""

    code = GROUPS
    groups: tuple[list[Label], list[Label]]


class ValuesRecord(_Decision, tag="values"):
    """A branch for each of `levels`."""

    code = VALUES
    levels: list[Label]


class PresenceRecord(_Decision, tag="presence"):
    """Known against blank."""

    code = PRESENCE


DecisionRecord = ThresholdRecord | GroupsRecord | ValuesRecord | PresenceRecord
Record = LeafRecord | DecisionRecord


def to_records(model: Model) -> list[Record]:
    """A record for each node, in order."""
    nodes = model.nodes
    counts = nodes.counts if model.has_counts else nodes.counts[:, :0]
    figures = zip(nodes.share.tolist(), counts.tolist(), nodes.value.tolist(), strict=True)
    splits = nodes.split.tolist()
    return [
        LeafRecord(node, *each) if splits[node] == LEAF else _decision(model, node, each)
        for node, each in enumerate(figures)
    ]


def _decision(
    model: Model, node: int, figures: tuple[float, list[float], list[float]]
) -> DecisionRecord:
    nodes = model.nodes
    split, column = nodes.split.item(node), model.schema.columns[nodes.column.item(node)]
    branch = nodes.blank_branch.item(node)
    blank: int | Literal["blend"] = "blend" if branch == BLEND else branch
    children, saw_blank = list(nodes.children(node)), nodes.saw_blank.item(node)
    common = (node, column.name, children, blank, saw_blank, *figures)
    if split == THRESHOLD:
        return ThresholdRecord(*common, nodes.threshold.item(node))
    if split == PRESENCE:
        return PresenceRecord(*common)
    groups = model.level_groups(node)
    if split == GROUPS:
        return GroupsRecord(*common, (groups[0], groups[1]))
    return ValuesRecord(*common, [level for group in groups for level in group])


def to_nodes(schema: Schema, records: Sequence[Record]) -> Nodes:
    """The flat arrays for records that are listed breadth first.

    Raises:
        TreeFaultError: If the records are no tree, or do not fit the schema.
    """
    n_counts, n_values = (3, 1) if schema.is_regression else (len(schema.classes),) * 2
    has_counts = any(record.counts for record in records)
    _check_shape(records, n_counts * has_counts, n_values)
    counts = [record.counts or [0.0] * n_counts for record in records]
    n_nodes = len(records)
    column = np.full(n_nodes, -1, np.int32)
    n_children, blank_branch = np.zeros((2, n_nodes), np.int32)
    threshold = np.zeros(n_nodes)
    saw_blank = np.zeros(n_nodes, np.bool_)
    n_listed = np.zeros(n_nodes + 1, np.int64)
    level_code: list[int] = []
    level_branch: list[int] = []
    for node, record in enumerate(records):
        if isinstance(record, LeafRecord):
            continue
        column[node] = position = _tested_column(schema, record)
        n_children[node] = len(record.children)
        blank_branch[node] = _blank_branch(record)
        saw_blank[node] = record.saw_blank
        if isinstance(record, ThresholdRecord):
            threshold[node] = record.threshold
        elif not isinstance(record, PresenceRecord):
            branch_of = _branch_of_codes(schema.columns[position], record)
            codes = sorted(branch_of)
            n_listed[node + 1] = len(codes)
            level_code += codes
            level_branch += map(branch_of.__getitem__, codes)
    return Nodes(
        split=np.array([record.code for record in records], np.uint8),
        column=column,
        n_children=n_children,
        threshold=threshold,
        blank_branch=blank_branch,
        saw_blank=saw_blank,
        level_start=np.cumsum(n_listed),
        level_code=np.array(level_code, np.int32),
        level_branch=np.array(level_branch, np.int32),
        share=np.array([record.share for record in records], np.float64),
        counts=np.array(counts, np.float64),
        value=np.array([record.value for record in records], np.float64),
    )


def _check_shape(records: Sequence[Record], n_counts: int, n_values: int) -> None:
    """Each node's children must be the next unclaimed nodes, which rules out any cycle."""
    unclaimed = 1
    for node, record in enumerate(records):
        if record.node != node:
            raise TreeFaultError("node {node} is numbered {number}", node=node, number=record.node)
        if node >= unclaimed:
            raise TreeFaultError("no branch leads to node {node}", node=node)
        if (len(record.counts), len(record.value)) != (n_counts, n_values):
            raise TreeFaultError(
                "node {node} needs {n_counts} counts and {n_values} values",
                node=node,
                n_counts=n_counts,
                n_values=n_values,
            )
        if isinstance(record, LeafRecord):
            continue
        n_branches = len(record.levels) if isinstance(record, ValuesRecord) else 2
        if len(record.children) != n_branches or not n_branches:
            raise TreeFaultError("node {node} does not have one child for each branch", node=node)
        if min(record.children) in range(node + 1):
            raise TreeFaultError(
                "node {node} leads back to node {child}, a cycle",
                node=node,
                child=min(record.children),
            )
        if record.children != list(range(unclaimed, unclaimed + n_branches)):
            raise TreeFaultError(
                "the children of node {node} must count up from {unclaimed}",
                node=node,
                unclaimed=unclaimed,
            )
        unclaimed += n_branches
    if unclaimed != len(records):
        raise TreeFaultError("node {node} is missing", node=len(records))


def _tested_column(schema: Schema, record: DecisionRecord) -> int:
    position = schema.positions.get(record.column)
    if position is None:
        raise TreeFaultError(
            "node {node} tests an unknown column, {column!r}",
            node=record.node,
            column=record.column,
        )
    column = schema.columns[position]
    if record.code != PRESENCE and column.is_categorical == (record.code == THRESHOLD):
        raise TreeFaultError(
            "node {node} has the wrong kind of split for the {kind} column {name!r}",
            node=record.node,
            kind=column.kind,
            name=column.name,
        )
    return position


def _blank_branch(record: DecisionRecord) -> int:
    allowed = (1,) if record.code == PRESENCE else ("blend", *range(len(record.children)))
    if record.blank not in allowed:
        raise TreeFaultError(
            "node {node} cannot send blanks to branch {blank}", node=record.node, blank=record.blank
        )
    return BLEND if record.blank == "blend" else record.blank


def _branch_of_codes(column: Column, record: GroupsRecord | ValuesRecord) -> dict[int, int]:
    groups = record.groups if isinstance(record, GroupsRecord) else list(zip(record.levels))
    if not all(groups):
        raise TreeFaultError("node {node} has a group with no levels", node=record.node)
    codes, branch_of = column.codes, {}
    for branch, group in enumerate(groups):
        for level in group:
            code = codes.get(level)
            if code is None:
                raise TreeFaultError(
                    "node {node} lists {level!r}, which is no level of {name!r}",
                    node=record.node,
                    level=level,
                    name=column.name,
                )
            if code in branch_of:
                raise TreeFaultError(
                    "node {node} lists the level {level!r} twice", node=record.node, level=level
                )
            branch_of[code] = branch
    return branch_of


def add_up(records: Sequence[Record], *, regression: bool) -> None:
    """Fill in every share and value, and the decisions' counts, from the leaves' counts."""
    for record in reversed(records):
        if not isinstance(record, LeafRecord):
            children = [records[child] for child in record.children]
            rows = [each.counts[0] if regression else sum(each.counts) for each in children]
            total = sum(rows)
            for child, part in zip(children, rows, strict=True):
                child.share = part / total
            if regression:
                mean = sum(each.share * each.counts[1] for each in children)
                offsets = ((each, each.counts[1] - mean) for each in children)
                variance = sum(each.share * (each.counts[2] + off * off) for each, off in offsets)
                record.counts = [total, mean, variance]
            else:
                record.counts = list(
                    map(sum, zip(*(each.counts for each in children), strict=True))
                )
        total = sum(record.counts)
        record.value = [record.counts[1]] if regression else [n / total for n in record.counts]
    records[0].share = 1.0
