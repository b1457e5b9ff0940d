"""Checks that a model's figures agree with each other."""

import datetime as dt
import operator

import numpy as np

from gaintree.arrays import Flags, Floats
from gaintree.catalogues import english
from gaintree.messages import Message
from gaintree.tree.nodes import LEAF, MEAN, THRESHOLD, VALUES, VARIANCE, WEIGHT, Model, Nodes
from gaintree.tree.records import TreeFaultError
from gaintree.tree.schema import EPOCH, Column, Schema

# Sums are taken in different orders, and a child's may be found by subtraction from the root's.
_OF_NODE = 1e-6
_OF_ROOT = 1e-9

_TIME_STEPS = {"date": dt.timedelta(days=1), "datetime": dt.timedelta(microseconds=1)}


def check_schema(schema: Schema) -> None:
    """Raise `TreeFaultError` unless names and levels are distinct and in order."""
    if len(schema.positions) != len(schema.columns):
        raise TreeFaultError("two columns have the same name")
    target = schema.target
    if target.kind != "number" and not target.levels:
        raise TreeFaultError("the target must be a number, or have classes")
    if schema.exposure and {schema.exposure.kind, target.kind} != {"number"}:
        raise TreeFaultError("the exposure and its target must be numbers")
    for column in (*schema.columns, target):
        _check_levels(column, is_sorted=column.kind == "category" and not schema.table_order)


def _check_levels(column: Column, *, is_sorted: bool) -> None:
    levels, distinct = column.levels, set(column.levels)
    if levels and not column.is_categorical:
        raise TreeFaultError(
            "the {kind} column {name!r} has levels", kind=column.kind, name=column.name
        )
    if len(distinct) != len(levels):
        raise TreeFaultError("the column {name!r} has the same level twice", name=column.name)
    if not distinct.issuperset(column.spellings.values()):
        raise TreeFaultError("a spelling in the column {name!r} is of no level", name=column.name)
    types = set(map(type, levels))
    if float in types and not np.isfinite([each for each in levels if type(each) is float]).all():
        raise TreeFaultError("a level of the column {name!r} is not finite", name=column.name)
    comparable = str not in types or len(types) == 1
    if is_sorted and comparable and any(map(operator.gt, levels, levels[1:])):
        raise TreeFaultError("the levels of the column {name!r} are not sorted", name=column.name)


def check_figures(model: Model) -> None:
    """Raise `TreeFaultError` unless thresholds, shares, counts and values are possible."""
    nodes = model.nodes
    figures = np.column_stack((nodes.threshold, nodes.share, nodes.counts, nodes.value))
    _require(np.isfinite(figures).all(axis=1), english("has a number that is not finite"))
    importances = model.importances
    if not ((importances >= 0).all() and importances.max(initial=0) <= 1 + _OF_NODE):
        raise TreeFaultError("an importance is not between 0 and 1")
    if importances.any() and abs(importances.sum() - 1) > _OF_NODE:
        raise TreeFaultError("the importances do not add up to 1")
    _check_thresholds(model.schema, nodes)
    # An absurd figure may overflow, and then fails its comparison.
    with np.errstate(over="ignore", invalid="ignore"):
        _require(nodes.share >= 0, english("has a negative share"))
        _require(nodes.share[:1] == 1, english("is the root, so its share must be 1"))
        _require_sum(nodes, nodes.share, np.ones(len(nodes)), _OF_NODE, english("shares"))
        _require(np.isfinite(model.rows[:1]), english("has too many rows to count"))
        slack = _OF_NODE * model.rows + _OF_ROOT * model.rows[0]
        if model.refitted or model.edits:
            # Rows that chose no test may have a level with no branch, and end at its test.
            slack = slack + np.where(nodes.split == VALUES, model.rows, 0.0)
        if model.schema.is_regression:
            _check_moments(nodes, slack)
        else:
            _check_classes(nodes, slack)


def _check_thresholds(schema: Schema, nodes: Nodes) -> None:
    threshold = nodes.threshold
    for kind, step in _TIME_STEPS.items():
        positions = [at for at, column in enumerate(schema.columns) if column.kind == kind]
        earliest = (dt.datetime.min - EPOCH) // step  # noqa: DTZ901
        latest = (dt.datetime.max - EPOCH) // step  # noqa: DTZ901
        possible = (threshold % 1 == 0) & (earliest <= threshold) & (threshold < latest + 1)
        tested = (nodes.split == THRESHOLD) & np.isin(nodes.column, positions)
        _require(possible | ~tested, english("has a threshold that is no {kind}"), kind=kind)


def _check_classes(nodes: Nodes, slack: Floats) -> None:
    _require((nodes.counts >= 0).all(axis=1), english("has a negative count"))
    for counts in nodes.counts.T:
        _require_sum(nodes, counts, counts, slack, english("counts"))
    probable = (nodes.value >= 0).all(axis=1) & (abs(nodes.value.sum(axis=1) - 1) <= _OF_NODE)
    _require(probable, english("has values that are not probabilities adding up to 1"))


def _check_moments(nodes: Nodes, slack: Floats) -> None:
    weight, mean, variance = nodes.counts[:, [WEIGHT, MEAN, VARIANCE]].T
    _require((weight >= 0) & (variance >= 0), english("has a negative weight or variance"))
    _require_sum(nodes, weight, weight, slack, english("counts"))
    total = weight[0] or 1.0
    part, scale = weight / total, (abs(mean) + np.sqrt(variance)).max()
    _require_sum(nodes, part * mean, part * mean, slack / total * scale, english("means"))


def _require_sum(
    nodes: Nodes, parts: Floats, whole: Floats, slack: Floats | float, what: str
) -> None:
    sums = np.bincount(nodes.parent[1:], parts[1:], len(nodes))
    if not (agrees := (nodes.split == LEAF) | (abs(sums - whole) <= slack)).all():
        _require(agrees, english("has children whose {what} do not add up"), what=Message(what))


def _require(holds: Flags | np.bool_, fault: str, **values: object) -> None:
    if not holds.all():
        raise TreeFaultError(
            "node {node} {fault}", node=holds.argmin(), fault=Message(fault, **values)
        )
