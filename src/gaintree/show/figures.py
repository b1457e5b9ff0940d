"""A node's figures, worked out and worded once for every view.

A node has one headline, the figure that `predict` or `predict_proba` gives. Its training counts
stand beside that, and are never turned into a second percentage.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats
from gaintree.show.phrases import Phrases
from gaintree.show.wording import (
    MOST_CLASSES,
    answer_text,
    classes_text,
    count_text,
    lift_text,
    listed_classes,
    measure_text,
    percent_text,
    rows_text,
)
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import MEAN, Model
from gaintree.tree.schema import Label
from gaintree.tree.views import Node


class Rate(NamedTuple):
    """How often an event comes about in some nodes.

    Attributes:
        event: The class; None for the events that a Poisson tree counts.
        rate: What the tree predicts: the class's probability, or events per unit of exposure.
        events: How many there were in training.
        rows: The training rows, or their exposure.
        lift: The rate over the root's, both without class weights. None if the root's is zero.
    """

    event: Label | None
    rate: float
    events: float
    rows: float
    lift: float | None

    def headline(self, say: Phrases) -> str:
        """Such as `bad 12.5%` or `rate 0.0312`."""
        if self.event is None:
            return f"{say['rate']} {measure_text(self.rate)}"
        return f"{_name(self.event)} {percent_text(self.rate)}"

    def counts(self, say: Phrases) -> list[str]:
        """Such as `29 of 234`, or `29 events` and `exposure 931.5`."""
        events, rows = count_text(self.events), count_text(self.rows)
        if self.event is None:
            return [say("event" if events == "1" else "events", n=events), say("exposure", n=rows)]
        return [say("out of", n=events, total=rows) if self.rows else rows_text(0, say)]

    def texts(self, say: Phrases, *, beside_answer: bool = False) -> list[str]:
        """The headline, the counts and the lift. With no rows, the first and last are empty.

        So is the first beside a Poisson tree's answer, which is the rate.
        """
        lift = "" if self.lift is None or not self.rows else f"{say['lift']} {lift_text(self.lift)}"
        has_headline = self.rows and not (beside_answer and self.event is None)
        return [self.headline(say) if has_headline else "", *self.counts(say), lift]


def _name(label: Label) -> str:
    """A class before a figure. Without the colon, `1: 50%` would read as 150%."""
    text = label_text(label)
    return text + ":" * text[-1:].isdigit()


def leads_with_rate(model: Model) -> bool:
    """Whether every node is described by the rate of one event."""
    return model.has_counts and (model.is_rate or model.event is not None)


def rate_of(model: Model, nodes: Sequence[int], position: int | None = None) -> Rate:
    """The rate in a node, or in siblings together, of the event or of the class at `position`."""
    at = (model.event or 0) if position is None else position
    counts, value = model.nodes.counts, model.nodes.value[nodes[0]]
    rows = sum(map(model.rows.item, nodes))
    if len(nodes) > 1 and rows:
        value = np.average(model.nodes.value[list(nodes)], 0, model.nodes.share[list(nodes)])
    base = _unweighted(model, model.nodes.value[0]).item(at)
    lift = _unweighted(model, value).item(at) / base if base else None
    if model.is_rate:
        events = sum(model.rows.item(node) * counts.item(node, MEAN) for node in nodes)
        return Rate(None, value.item(), events, rows, lift)
    events = sum(counts.item(node, at) for node in nodes)
    return Rate(model.schema.classes[at], value.item(at), events, rows, lift)


def _unweighted(model: Model, probabilities: Floats) -> Floats:
    if (weights := model.class_weights) is None:
        return probabilities
    odds = probabilities / np.where(weights > 0, weights, 1.0)
    return np.asarray(odds / odds.sum())


def size_text(model: Model, rows: float, say: Phrases) -> str:
    """Such as `1,204 rows` or `exposure 931.5`."""
    return say("exposure", n=count_text(rows)) if model.is_rate else rows_text(rows, say)


def node_cells(node: Node, say: Phrases) -> list[str]:
    """A node's figures for a line of a table. Every node of a tree has as many."""
    model = node.model
    if not model.has_counts:
        return []
    if not leads_with_rate(model):
        return [rows_text(node.rows, say), _targets_text(node, say) if node.rows else ""]
    cells = rate_of(model, [node.index]).texts(say)
    # A textbook gives both classes' counts, and its trees predict just their shares.
    if model.event is not None and (model.predicts_shares or len(model.schema.classes) > 2):
        cells.append(_other_classes(node, model.event, say))
    return cells


def count_cells(model: Model) -> range:
    """The places in `node_cells` of the counts, which end in line."""
    return range(1, 2 + model.is_rate) if leads_with_rate(model) else range(1)


def _targets_text(node: Node, say: Phrases) -> str:
    model = node.model
    counts = model.nodes.counts[node.index].tolist()
    if model.schema.is_regression:
        _, mean, variance = counts
        return say("moments", mean=answer_text(model, mean), sd=measure_text(variance**0.5))
    if model.predicts_shares:
        return classes_text(model.schema.classes, counts, say, counted=True)
    position = model.node_class.item(node.index)
    rate = rate_of(model, [node.index], position)
    own = say("remark", text=rate.headline(say), remark=rate.counts(say)[0])
    return say["comma"].join(filter(None, [own, _other_classes(node, position, say)]))


def _other_classes(node: Node, position: int, say: Phrases) -> str:
    counts = node.model.nodes.counts[node.index].tolist()
    counts[position] = 0.0

    def word(at: int) -> str:
        return f"{_name(node.model.schema.classes[at])} {count_text(counts[at])}"

    return listed_classes(counts, say, word, MOST_CLASSES - 1)


def is_smoothed(model: Model) -> bool:
    """Whether smoothing alone is why a tree's predictions are not its rows' own rates or means."""
    is_auto = model.algorithm == "auto" and len(model.nodes) > 1
    return is_auto and model.class_weights is None


def model_notes(model: Model, say: Phrases) -> Iterator[str]:
    """What makes a tree's probabilities or answers differ from its counts."""
    classes = model.schema.classes
    yield from _monotone_notes(model, say)
    if (weights := model.class_weights) is not None:
        relative = (weights / weights[weights > 0].min()).tolist()
        listed = [
            f"{label_text(classes[at])}={measure_text(each)}" for at, each in enumerate(relative)
        ]
        yield say("weights in force", weights=_some(listed, say))
    if (costs := model.costs) is not None and (listed := list(_costs_given(classes, costs, say))):
        text = _some(listed, say)
        if len(classes) == 2 and (event := model.event) is not None:
            # What a wrong answer costs more than the right one, for each actual class.
            regrets = costs[[0, 1], [1, 0]] - costs.diagonal()
            if regrets.min() > 0:
                least = percent_text(regrets[1 - event] / regrets.sum())
                yield say("cut-off", costs=text, event=label_text(classes[event]), rate=least)
                return
        yield say("costs in force", costs=text)


def all_notes(model: Model, say: Phrases) -> list[str]:
    """With one on smoothing too, which a printed tree leaves to the summary of its fit."""
    return [*model_notes(model, say), *[say["smoothed"]] * is_smoothed(model)]


def _monotone_notes(model: Model, say: Phrases) -> Iterator[str]:
    schema, event = model.schema, model.event
    target = label_text(schema.target.name if event is None else schema.classes[event])
    for key, direction in {"increasing": 1, "decreasing": -1}.items():
        if names := [label_text(name) for name, it in model.monotone.items() if it == direction]:
            yield say(key, target=target, columns=say["comma"].join(names))
    if model.monotone:
        yield say["pooled"]


def _costs_given(classes: Sequence[Label], costs: Floats, say: Phrases) -> Iterator[str]:
    for actual, row in enumerate(costs):
        name, wrong = label_text(classes[actual]), np.delete(row, actual)
        if row[actual] == 0 and len(set(wrong)) == 1:
            if wrong[0] != 1:
                yield say("cost of missing", actual=name, cost=measure_text(wrong[0]))
            continue
        for at in np.flatnonzero(row != (np.arange(len(row)) != actual)).tolist():
            answer = label_text(classes[at])
            yield say("cost of answer", actual=name, answer=answer, cost=measure_text(row[at]))


def _some(parts: list[str], say: Phrases) -> str:
    if len(parts) > MOST_CLASSES + 1:
        parts = [*parts[:MOST_CLASSES], say("more", n=len(parts) - MOST_CLASSES)]
    return say["comma"].join(parts)
