"""The textbook's nested form of a tree: `{column: {key: subtree or label}}`."""

import graphlib
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from gaintree.collector import collector_paused
from gaintree.errors import DataError
from gaintree.messages import Message
from gaintree.tree.conditions import Comparison, Presence
from gaintree.tree.constraints import Path, paths_below
from gaintree.tree.keys import (
    OR_BLANK,
    Key,
    Split,
    looks_like_threshold,
    read_condition,
    read_label,
    read_split,
)
from gaintree.tree.nodes import Model
from gaintree.tree.records import GroupsRecord, LeafRecord, Record, ValuesRecord, add_up, to_nodes
from gaintree.tree.schema import Column, Kind, Label, Schema
from gaintree.tree.views import Branch, Decision, Leaf, node_at

Nested = Label | dict[str, dict[Key, Any]]

MOST_NODES = 5_000_000


@collector_paused()
def to_dict(model: Model, max_depth: int | None = None) -> Nested:
    """The nested form; a tree that is one leaf is its label. Nodes at `max_depth` become leaves."""
    top: dict[Key, Nested] = {}
    queue: list[tuple[Leaf | Decision, Path, dict[Key, Any], Key]] = [
        (node_at(model, 0), {}, top, 0)
    ]
    for node, path, siblings, key in queue:
        if isinstance(node, Leaf) or node.depth == max_depth:
            siblings[key] = node.prediction
            continue
        below = list(paths_below(node, path))
        subtrees: dict[Key, Any] = {}
        siblings[key] = {node.column.name: subtrees}
        for (branch, longer), each in zip(below, _keys(node, below), strict=True):
            queue.append((branch.node, longer, subtrees, each))
    return top[0]


def _keys(node: Decision, below: list[tuple[Branch, Path]]) -> list[Key]:
    keys: list[Key] = []
    for branch, path in below:
        condition, blank = branch.condition, branch.takes_blank and node.saw_blank
        if isinstance(condition, Comparison):
            keys.append(condition.text() + OR_BLANK * blank)
        elif isinstance(condition, Presence):
            keys.append(condition.text())
        elif node.answers_other:
            keys.append(condition.levels[0])
        else:
            # Read back, the other side may be the heavier, so this one names all that it takes.
            constraint = path[node.column.name]
            levels = constraint.in_order(frozenset((*condition.levels, *constraint.levels)))
            keys.append((*levels, *[None] * blank))
    if node.answers_other and (read_condition(keys) or looks_like_threshold(keys)):
        # These two levels only look like conditions.
        return [(key,) for key in keys if isinstance(key, str)]
    return keys


def dict_text(nested: Nested) -> str:
    """What `repr` gives, at any depth."""
    parts: list[str] = []
    pending: list[tuple[str, object]] = [("", nested)]
    while pending:
        before, item = pending.pop()
        if not isinstance(item, dict):
            parts.append(before if item is None else f"{before}{item!r}")
            continue
        parts.append(before + "{")
        entries = [(f"{', ' * (at > 0)}{key!r}: ", item[key]) for at, key in enumerate(item)]
        pending += [("}", None), *reversed(entries)]
    return "".join(parts)


@collector_paused()
def from_dict(nested: object, *, regression: bool | None = None) -> Model:
    """The tree that a nested form describes. It has no counts.

    Where a row's answer needs weights, as for a blank, each leaf weighs the same.
    Unless `regression` says otherwise, leaves that are all floats are numbers and others classes.
    """
    _check_size(nested)
    records: list[Record] = []
    splits: dict[int, tuple[str, Split]] = {}
    labels: dict[int, Label] = {}
    queue = [nested]
    for node, subtree in enumerate(queue):
        if not isinstance(subtree, Mapping):
            labels[node] = read_label(subtree, Message("A leaf"))
            records.append(LeafRecord(node, 1.0, [], []))
            continue
        name, branches = _only_test(subtree)
        split = read_split(name, list(branches))
        splits[node] = name, split
        children = list(range(len(queue), len(queue) + len(branches)))
        common = (node, name, children, "blend", split.blank is not None)
        records.append(split.record(*common, 1.0, [], [], *split.fields))
        queue += [branches[key] for key in split.keys]
    schema = Schema(_columns(splits.values()), _target(labels.values(), regression=regression))
    for node, label in labels.items():
        records[node].counts = _one_row(schema, label)
    add_up(records, regression=schema.is_regression)
    _route_blanks(records, {node: split for node, (_, split) in splits.items()})
    for record in records:
        record.counts = []
    return Model(schema, to_nodes(schema, records), "", "", np.zeros(len(schema.columns)))


def _only_test(subtree: Mapping[Any, Any]) -> tuple[str, Mapping[Any, Any]]:
    form = "{column: {value: subtree or label}}"
    if len(subtree) != 1:
        raise DataError(
            "A subtree tests one column, as {form}, but one has {n} keys.",
            form=form,
            n=len(subtree),
        )
    [(name, branches)] = subtree.items()
    if not isinstance(name, str):
        raise DataError(
            "A column's name must be text, as in {form}, but one is {name!r}.", form=form, name=name
        )
    if not isinstance(branches, Mapping) or not branches:
        raise DataError(
            "The column {name!r} has no branches. Write it as {form}.", name=name, form=form
        )
    return str(name), branches


def _check_size(nested: object) -> None:
    """A dict may hold itself, or be used twice at each level and so stand for a vast tree."""
    inside: dict[int, list[int]] = {}
    pending = [nested]
    while pending:
        subtree = pending.pop()
        if isinstance(subtree, Mapping) and id(subtree) not in inside:
            children = list(_only_test(subtree)[1].values())
            inside[id(subtree)] = [id(child) for child in children]
            pending += children
    sizes: dict[int, int] = {}
    try:
        for each in graphlib.TopologicalSorter(inside).static_order():
            sizes[each] = 1 + sum(sizes[child] for child in inside.get(each, ()))
            if sizes[each] > MOST_NODES:
                raise DataError(
                    "The dict describes over {most:,} nodes, which is the limit.", most=MOST_NODES
                )
    except graphlib.CycleError:
        raise DataError("The dict contains itself, so it is no tree.") from None


def _columns(splits: Collection[tuple[str, Split]]) -> tuple[Column, ...]:
    kinds: dict[str, Kind | None] = {}
    tests: dict[str, list[Split]] = defaultdict(list)
    for name, split in splits:
        kind = kinds[name] = kinds.get(name) or split.kind
        if split.kind not in {None, kind}:
            raise DataError(
                "The column {name!r} is tested as a {kind} and as a {other}. Choose one.",
                name=name,
                kind=kind,
                other=split.kind,
            )
        tests[name].append(split)
    # A column that is only asked whether it is blank may hold anything, as a category may.
    return tuple(_column(name, kind or "category", tests[name]) for name, kind in kinds.items())


def _column(name: str, kind: Kind, splits: list[Split]) -> Column:
    """The column is ordered if its groups list their levels in one order that is not sorted."""
    owner = Message("The column {name!r}", name=name)
    levels = _distinct([each for split in splits for each in split.levels], owner)
    grouped = [split for split in splits if split.record is GroupsRecord]
    if any(group != sorted(group) for split in grouped for group in split.fields[0]):
        order = graphlib.TopologicalSorter[Label](dict.fromkeys(levels, ()))
        for split in grouped:
            for earlier, later in pairwise(split.levels):
                order.add(later, earlier)
        with suppress(graphlib.CycleError):
            return Column(name, "ordered", tuple(order.static_order()))
    return Column(name, kind, levels)


def _target(labels: Collection[Label], *, regression: bool | None) -> Column:
    if regression is None:
        regression = all(isinstance(label, float) for label in labels)
    if not regression:
        return Column("class", "category", _distinct(labels, Message("The target")))
    if any(isinstance(label, str) for label in labels):
        raise DataError("A regression tree's leaves must be numbers, but some are text.")
    return Column("value")


def _distinct(labels: Collection[Label], owner: Message) -> tuple[Label, ...]:
    kinds = {float if type(label) is int else type(label) for label in labels}
    if len(kinds) > 1:
        raise DataError(
            "{owner} mixes text, numbers or booleans. Give its values one type.", owner=owner
        )
    return tuple(sorted(set(labels)))


def _one_row(schema: Schema, label: Label) -> list[float]:
    if schema.is_regression:
        return [1.0, float(label), 0.0]
    counts = [0.0] * len(schema.classes)
    counts[schema.target.codes[label]] = 1.0
    return counts


def _route_blanks(records: list[Record], splits: Mapping[int, Split]) -> None:
    """Blanks are blended, as in ID3 and C4.5, unless a key shows that this is a two-group tree."""
    if all(split.could_blend for split in splits.values()):
        return
    for node, record in enumerate(records):
        if not isinstance(record, LeafRecord | ValuesRecord):
            first, second = (records[child].share for child in record.children)
            stated = splits[node].blank
            record.blank = int(second > first) if stated is None else stated
