"""Valid trees made without the learner, and rows that probe their every edge."""

import math
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from gaintree.tree.nested import from_dict
from gaintree.tree.nodes import LEAF, THRESHOLD, Model
from gaintree.tree.records import (
    GroupsRecord,
    LeafRecord,
    PresenceRecord,
    ThresholdRecord,
    ValuesRecord,
    add_up,
    to_nodes,
)
from gaintree.tree.schema import Column, Schema
from gaintree.tree.storage import load

SAVED = Path(__file__).parent / "tree" / "format1"
SAVED_NAMES = ["groups", "blend", "regression"]

COLUMNS = (
    Column("x"),
    Column("colour", "category", ("blue", "green", "grey", "pink", "red", "white")),
    Column("amount"),
    Column("size", "ordered", ("S", "M", "L", "XL")),
    Column("day", "date"),
    Column("moment", "datetime"),
    Column("grade", "category", (1, 2, 3, 5, 8)),
    Column("member", "category", (False, True)),
)
_SPANS = {"number": (-100.0, 100.0), "date": (10_000.0, 20_000.0), "datetime": (1.5e15, 1.7e15)}
_UNSEEN = {str: "never seen", int: 999, float: 999.5, bool: None}
_BLANK_RATE = 0.12


def random_model(
    seed, *, regression=False, blend=False, n_leaves=12, names=(), classes=("maybe", "no", "yes")
):
    """A tree with exactly `n_leaves` leaves, over `COLUMNS`.

    It has threshold, group and presence splits; with `blend`, threshold and branch-per-value splits
    that blend blanks. `names` replace the first columns' names, the levels of the text category
    and the classes.
    """
    rng = random.Random(seed)
    columns = COLUMNS
    if names:
        classes = sorted(names)
        columns = [
            Column(name, each.kind, tuple(classes) if each.name == "colour" else each.levels)
            for name, each in zip([*names, *(c.name for c in COLUMNS[len(names) :])], COLUMNS)  # noqa: B905
        ]
    target = Column("target") if regression else Column("target", "category", tuple(classes))
    schema = Schema(tuple(columns), target)
    everything = [_SPANS.get(each.kind, each.levels) for each in columns]
    records, queue = [], [(n_leaves, everything)]
    for node, (leaves, reach) in enumerate(queue):
        if leaves == 1:
            records.append(LeafRecord(node, 1.0, _leaf_counts(rng, schema, blend), []))
            continue
        position, kind, fields, parts = _split(rng, columns, reach, leaves, blend)
        children = list(range(len(queue), len(queue) + len(parts)))
        blank = "blend" if blend else 1 if kind is PresenceRecord else rng.randrange(2)
        saw_blank = kind is PresenceRecord or rng.random() < 0.5
        name = columns[position].name
        records.append(kind(node, name, children, blank, saw_blank, 1.0, [], [], *fields))
        cuts = [0, *sorted(rng.sample(range(1, leaves), len(parts) - 1)), leaves]
        for branch, part in enumerate(parts):
            narrowed = [*reach[:position], part, *reach[position + 1 :]]
            queue.append((cuts[branch + 1] - cuts[branch], narrowed))
    add_up(records, regression=regression)
    for record in records:
        # As the learner does: a blank that training never saw follows the heavier side.
        if not (isinstance(record, LeafRecord) or record.saw_blank or blend):
            record.blank = int(records[record.children[1]].share > 0.5 + 1e-9)
    return _model(schema, records, "c45" if blend else "cart")


def chain_model(depth):
    """A tree `depth` tests deep: x <= 0.5 gives `even`, else x <= 1.5 gives `odd`, and so on."""
    records = []
    for step in range(depth + 1):
        if step < depth:
            node = 2 * step
            test = ("x", [node + 1, node + 2], 1, False, 1.0, [], [], step + 0.5)
            records.append(ThresholdRecord(node, *test))
        records.append(LeafRecord(len(records), 1.0, [1.0 - step % 2, float(step % 2)], []))
    add_up(records, regression=False)
    if depth:
        records[-3].blank = 0  # its two leaves weigh the same
    return _model(Schema((Column("x"),), Column("parity", "category", ("even", "odd"))), records)


def counted(nested):
    """The tree of classes that a dict describes, with one training row in each leaf."""
    model = from_dict(nested)
    counts = (model.nodes.value * model.nodes.leaves_below[:, None]).round()
    return replace(model, nodes=replace(model.nodes, counts=counts))


def random_rows(model, n, seed):
    """Rows with blanks, unseen levels, and numbers on and beside the tree's thresholds."""
    rng = np.random.default_rng(seed)
    nodes, table = model.nodes, []
    for position, column in enumerate(model.schema.columns):
        if column.is_categorical:
            choices = pl.Series([*column.levels, _UNSEEN[type(column.levels[0])]])
            cells = choices.gather(rng.integers(len(choices), size=n))
        else:
            cuts = nodes.threshold[(nodes.column == position) & (nodes.split == THRESHOLD)]
            cells = _numbers(rng, column.kind, cuts, n)
        blanks = np.flatnonzero(rng.random(n) < _BLANK_RATE)
        table.append(cells.scatter(blanks, None).alias(column.name))
    return pl.DataFrame(table)


def _numbers(rng, kind, cuts, n):
    numbers = rng.uniform(*_SPANS[kind], size=n)
    if len(cuts):
        on, way = rng.choice(cuts, n), rng.integers(-1, 2, n)
        near = np.nextafter(on, on + way * (1 + abs(on))) if kind == "number" else on + way
        numbers = np.where(rng.random(n) < 0.6, near, numbers)
    if kind == "number":
        return pl.Series(numbers)
    return pl.Series(numbers.astype(np.int64)).cast(
        pl.Date if kind == "date" else pl.Datetime("us")
    )


def _model(schema, records, algorithm="cart"):
    nodes = to_nodes(schema, records)
    tests = np.bincount(nodes.column[nodes.split != LEAF], minlength=len(schema.columns))
    criterion = "squared_error" if schema.is_regression else "gini"
    return Model(schema, nodes, algorithm, criterion, tests / max(tests.sum(), 1))


def _leaf_counts(rng, schema, blend):
    if schema.is_regression:
        return [float(rng.randint(2, 40)), rng.gauss(50, 30), rng.random() * 9]
    counts = [float(rng.randrange(12) * rng.randrange(2)) for _ in schema.classes]
    counts[rng.randrange(len(counts))] += rng.randint(1, 30) + blend * rng.random()
    return counts


def _split(rng, columns, reach, leaves, blend):
    """A column's position, the kind of record, its own fields, and what reaches each branch."""
    while True:
        position = rng.randrange(len(columns))
        column, part = columns[position], reach[position]
        if not blend and rng.random() < 0.08:
            return position, PresenceRecord, (), [part, part]
        if not column.is_categorical:
            return position, ThresholdRecord, *_cut(rng, column.kind, *part)
        if len(part) < 2:
            continue
        # Sometimes a level that could reach the node has no branch of its own.
        most = min(len(part), leaves) if blend else len(part)
        listed = sorted(rng.sample(range(len(part)), max(2, most - rng.randrange(2))))
        levels = [part[each] for each in listed]
        if blend:
            return position, ValuesRecord, (levels,), [(level,) for level in levels]
        if column.kind == "category":
            rng.shuffle(levels)
        cut = rng.randrange(1, len(levels))
        groups = (levels[:cut], levels[cut:])
        return position, GroupsRecord, (groups,), groups


def _cut(rng, kind, start, stop):
    low = start + (stop - start) * rng.uniform(0.3, 0.6)
    high = low + (stop - start) * rng.uniform(0.0, 0.1)
    threshold = (low + high) / 2
    if kind != "number":
        low, threshold, high = (float(math.floor(each)) for each in (low, threshold, high))
    if threshold >= high:
        low = high = threshold
    return (threshold,), [(start, low), (high, stop)]


def saved_model(name):
    """One of `SAVED_NAMES`, from a file that the first release wrote."""
    return load(SAVED / f"{name}.json")
