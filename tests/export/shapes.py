"""Trees of extreme shapes. In those made with `blend`, a blank takes every branch."""

import dataclasses

import numpy as np

from gaintree.tree.nested import from_dict
from gaintree.tree.nodes import Model
from gaintree.tree.records import LeafRecord, ThresholdRecord, add_up, to_nodes
from gaintree.tree.schema import Column, Schema

TWO_CLASSES = Column("y", "category", ("a", "b"))


def _built(root, split, target, blend):
    """`split` turns a part into (threshold, low part, high part), or into a leaf's counts."""
    records, queue = [], [root]
    for node, part in enumerate(queue):
        made = split(part)
        if isinstance(made, list):
            records.append(LeafRecord(node, 1.0, made, []))
            continue
        cut, *parts = made
        test = ("x", [len(queue), len(queue) + 1], "blend" if blend else node % 2, True)
        records.append(ThresholdRecord(node, *test, 1.0, [], [], cut))
        queue += parts
    schema = Schema((Column("x"),), target)
    add_up(records, regression=schema.is_regression)
    return Model(schema, to_nodes(schema, records), "c45" if blend else "cart", "", np.ones(1))


def _one_row(at):
    return [float(at % 2), 1.0 - at % 2]


def staircase(thresholds, *, blend=False, numbers=None):
    """A balanced tree over `x`, whose answer changes at each of the ascending thresholds."""

    def split(span):
        start, stop = span
        if start == stop:
            return [1.0, numbers[start], 0.0] if numbers else _one_row(start)
        middle = (start + stop) // 2
        return float(thresholds[middle]), (start, middle), (middle + 1, stop)

    return _built((0, len(thresholds)), split, Column("y") if numbers else TWO_CLASSES, blend)


def zigzag(depth, *, blend=False):
    """A chain whose deep side alternates, so that no fixed order of branches keeps it flat."""

    def split(part):
        step, is_leaf = part
        if is_leaf or not step:
            return _one_row(step // 2)
        deep, leaf = (step - 1, False), (step, True)
        return (float(step), deep, leaf) if step % 2 else (float(-step), leaf, deep)

    return _built((depth, False), split, TWO_CLASSES, blend)


def with_column(model, **changes):
    """A tree over one column, with that column changed."""
    columns = (dataclasses.replace(model.schema.columns[0], **changes),)
    return dataclasses.replace(model, schema=dataclasses.replace(model.schema, columns=columns))


def fan(width):
    """A branch for each of many levels, half of which lead to another test."""
    below = {"x": {"<= 0": "a", "> 0": "b"}}
    return from_dict({"key": {f"k{at}": below if at % 2 else "abc"[at % 3] for at in range(width)}})
