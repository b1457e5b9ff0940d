"""What a picture says about a node and an edge, before any of it is measured or drawn."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gaintree.arrays import Floats
from gaintree.show.figures import Rate, rate_of
from gaintree.show.phrases import Phrases
from gaintree.show.picture.folding import Folding
from gaintree.show.picture.palette import RateScale
from gaintree.show.picture.wrapping import shorten
from gaintree.show.wording import (
    answer_text,
    branch_text,
    measure_text,
    membership_text,
    percent_text,
    rows_text,
)
from gaintree.tree.conditions import Comparison, Presence, label_text, level_text, value_text
from gaintree.tree.constraints import Path, paths_below
from gaintree.tree.nodes import LEAF, MEAN, VARIANCE, WEIGHT, Model
from gaintree.tree.schema import BLANK_CODE, Column
from gaintree.tree.views import Decision


@dataclass(frozen=True)
class EdgeLabel:
    """A branch's condition, without the column, which its test names.

    Attributes:
        items: One comparison, or the levels that take the branch.
        note: `or blank` if training sent blanks this way; else empty.
        full: The whole condition on one line, with its column.
    """

    items: list[str]
    note: str
    full: str


def edge_labels(test: Decision, path: Path, say: Phrases) -> Iterator[tuple[int, EdgeLabel, Path]]:
    """Each child of a test, the label of its edge, and `path` extended to it."""
    for branch, below in paths_below(test, path):
        condition = branch.condition
        full = branch_text(branch, say)
        has_blanks = test.saw_blank and branch.takes_blank and not isinstance(condition, Presence)
        note = say("or blank", condition="").strip() if has_blanks else ""
        if isinstance(condition, Presence):
            items = [say(condition.text(), column="").strip()]
        elif isinstance(condition, Comparison):
            items = [condition.plain_text().replace("<=", "≤")]
        else:
            reach = below[test.column.name]
            levels = [
                level
                for level in condition.levels
                if level not in reach.excluded and (reach.allowed is None or level in reach.allowed)
            ] or list(condition.levels)
            items = list(map(level_text, levels))
            full = membership_text(label_text(test.column.name), levels, say, None)
            full = f"{full} {note}".rstrip()
        yield branch.node.index, EdgeLabel(items, note, full), below


def node_number(node: int) -> str:
    """Such as `#3`: the number that `apply`, the segments and the worked steps give."""
    return f"#{node}"


def threshold_text(test: Decision) -> str:
    """A test's threshold as its edges give it; empty if it has none."""
    condition = test.branches[0].condition
    if isinstance(condition, Comparison) and not condition.parts_binary:
        return value_text(test.column, condition.threshold)
    return ""


def pooled_counts(model: Model, nodes: Sequence[int]) -> Floats:
    """The `counts` of several nodes' training rows, taken together."""
    counts = model.nodes.counts[list(nodes)]
    if len(nodes) == 1 or not model.schema.is_regression or not counts.any():
        return np.asarray(counts.sum(axis=0))
    weights = counts[:, WEIGHT]
    mean = np.average(counts[:, MEAN], weights=weights)
    variance = np.average(counts[:, VARIANCE] + (counts[:, MEAN] - mean) ** 2, weights=weights)
    return np.array([weights.sum(), mean, variance])


def spread_text(model: Model, counts: Floats, answer: str = "") -> str:
    """Such as `9.8 ± 2.1`, a mean and standard deviation; only `± 2.1` if `answer` is the mean."""
    mean = answer_text(model, float(counts[MEAN]))
    deviation = measure_text(math.sqrt(counts[VARIANCE]))
    return f"± {deviation}" if mean == answer else f"{mean} ± {deviation}"


def boxed_rate(model: Model, nodes: Sequence[int]) -> Rate:
    """The nodes' rate, with an event whose name leaves room in a box for the figure."""
    rate = rate_of(model, nodes)
    return rate._replace(event=shorten(rate.event, 9)) if isinstance(rate.event, str) else rate


def brief_figures(model: Model, nodes: Sequence[int], say: Phrases, *, is_leaf: bool) -> list[str]:
    """For a tree with no event: a spread and the rows, or how many of those are of the answer.

    A percentage would be of another class in each box.
    """
    rows = rows_text(float(model.rows[list(nodes)].sum()), say)
    if model.schema.is_regression:
        answer = answer_text(model, model.nodes.value.item(nodes[0], 0)) if is_leaf else ""
        return [spread_text(model, pooled_counts(model, nodes), answer), rows]
    return rate_of(model, nodes, model.node_class.item(nodes[0])).counts(say)


def rate_key(model: Model, scale: RateScale, say: Phrases) -> tuple[str, list[str]]:
    """What a ramp of rates measures, and the rates at its start, middle and end."""
    if model.event is None:
        return say["rate"], list(map(measure_text, scale.marks))
    event = label_text(model.schema.classes[model.event])
    return say("rate of", event=event), list(map(percent_text, scale.marks))


def cell_text(column: Column, cell: float, say: Phrases) -> str:
    """An encoded cell as its column's readers know it."""
    if not column.is_categorical:
        return say["blank"] if math.isnan(cell) else value_text(column, cell)
    if cell >= 0:
        return label_text(column.levels[int(cell)])
    return say["blank" if cell == BLANK_CODE else "unseen" if column.is_unseen(cell) else "known"]


def folded_text(model: Model, folding: Folding, say: Phrases) -> str:
    """How many of the tree's leaves are not drawn; empty if all are."""
    total = model.nodes.n_leaves
    hidden = total - int((model.nodes.split[folding.drawn] == LEAF).sum())
    return say("folded", hidden=hidden, total=total) if hidden else ""
