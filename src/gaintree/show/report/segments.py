"""The page's table of segments: each leaf's rule and figures, beside those of a later table."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import polars as pl

from gaintree.show.figures import rate_of
from gaintree.show.report.words import Words
from gaintree.show.rule import RuleWriter
from gaintree.show.rules import rules
from gaintree.show.wording import answer_text, count_text, lift_text, measure_text, percent_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import VARIANCE, Model


class Figure(NamedTuple):
    """A cell: what it is sorted by, and what it reads."""

    value: float
    text: str


class Heading(NamedTuple):
    """A column of figures, and the term that explains it."""

    text: str
    term: str = ""
    is_later: bool = False


@dataclass(frozen=True)
class Segment:
    """A leaf, or a test at which later rows end. It lacks the `figures` that cannot be known."""

    node: int
    conditions: list[str]
    figures: dict[str, Figure]
    moved: bool = False


def has_ranking(model: Model) -> bool:
    """Whether one figure orders the segments: a number, a rate or an event's probability."""
    return model.schema.is_regression or model.event is not None


def headline_name(model: Model, say: Words, node: int | None = None) -> str:
    """What the headline figure is, of one node or of any."""
    schema, target = model.schema, label_text(model.schema.target.name)
    if schema.is_regression:
        return say("per exposure" if model.is_rate else "predicted number", target=target)
    if model.event is not None:
        event = label_text(schema.classes[model.event])
        # Alone, a class such as 1 would read as the rate itself.
        name = say("rate of", event=f"{target} = {event}" if event[:1].isdigit() else event)
    elif node is None:
        name = say["probability"]
    else:
        name = say("probability of", answer=label_text(schema.classes[model.node_class[node]]))
    return name if model.class_weights is None else say("weighted", figure=name)


def figure_text(model: Model, value: float) -> str:
    """A rate, a mean or a probability."""
    if model.schema.classes:
        return percent_text(value)
    return grouped(measure_text(value) if model.is_rate else answer_text(model, value))


def grouped(number: str) -> str:
    """A number of five digits or more with its thousands marked, for a reader at a glance."""
    return re.sub(r"(?<![.\d])\d{5,}", lambda digits: f"{int(digits[0]):,}", number)


def headline_of(model: Model, node: int) -> Figure:
    """What the tree predicts at a node: a number, or the event's or its answer's probability."""
    value = model.nodes.value.item(node, _position(model, node))
    return Figure(value, figure_text(model, value))


def _position(model: Model, node: int) -> int:
    return int(model.node_class.item(node) if model.event is None else model.event)


def _figures(model: Model, node: int) -> dict[str, Figure]:
    rows, total = model.rows.item(node), model.rows.item(0)
    found = {"headline": headline_of(model, node)}
    if total:
        found["rows"] = Figure(rows, count_text(rows))
        found["share"] = Figure(rows / total, percent_text(rows / total))
    if rows and model.is_plain_number:
        sd = math.sqrt(model.nodes.counts.item(node, VARIANCE))
        found["sd"] = Figure(sd, grouped(measure_text(sd)))
    elif rows:
        rate = rate_of(model, [node], _position(model, node))
        found["events"] = Figure(rate.events, count_text(rate.events))
        if rate.lift is not None:
            found["lift"] = Figure(rate.lift, lift_text(rate.lift))
    return found


def headings(model: Model, segments: list[Segment], say: Words) -> dict[str, Heading]:
    """The columns that any segment has a figure for."""
    size = (
        Heading(say["exposure heading"], "exposure")
        if model.is_rate
        else Heading(say["rows heading"])
    )
    events = Heading(say["cases"], "case") if has_ranking(model) else Heading(say["right"], "right")
    actual = say["actual mean" if model.is_plain_number else "actual rate"]
    every = {
        "headline": Heading(headline_name(model, say), "prediction"),
        "lift": Heading(say["lift"], "lift"),
        "sd": Heading(say["spread heading"], "sd"),
        "events": events,
        "rows": size,
        "share": Heading(say["share"], "share"),
        "unweighted": Heading(actual, "actual"),
        "later rate": Heading(actual, "actual", is_later=True),
        "later interval": Heading(say["interval"], "interval", is_later=True),
        "later rows": size._replace(is_later=True),
        "later share": Heading(say["share"], "share", is_later=True),
    }
    present = {name for each in segments for name in each.figures}
    return {name: heading for name, heading in every.items() if name in present}


def segments_of(model: Model, later: pl.DataFrame | None, say: Words) -> list[Segment]:
    """From the highest prediction down, if the tree has a ranking; then from the largest down."""
    writer = RuleWriter(say)
    worded = {rule.nodes[0]: writer.each(rule.conditions) for rule in rules(model, lang=say.lang)}
    found = {node: Segment(node, texts, _figures(model, node)) for node, texts in worded.items()}
    for row in () if later is None else later.iter_rows(named=True):
        node = row["node"]
        own = found.get(node) or Segment(
            node, [row["rule"]], {"headline": headline_of(model, node)}
        )
        figures = own.figures | _later_figures(model, row)
        found[node] = replace(own, figures=figures, moved=bool(row.get("moved")))
    listed = sorted(found.values(), key=lambda each: -model.rows.item(each.node))
    if has_ranking(model):
        listed.sort(key=lambda each: -each.figures["headline"].value)
    return listed


def _later_figures(model: Model, row: dict[str, Any]) -> dict[str, Figure]:
    size, rate = row.get("exposure", row["rows"]), row.get("rate", row.get("mean"))
    found = {
        "later rows": Figure(size, count_text(size)),
        "later share": Figure(row["share"], percent_text(row["share"])),
    }
    if rate is not None:
        found["later rate"] = Figure(rate, figure_text(model, rate))
    if row.get("low") is not None:
        ends = (figure_text(model, row[end]) for end in ("low", "high"))
        found["later interval"] = Figure(row["low"], " – ".join(ends))
    # A weighted headline cannot be set against the later rows' own rate.
    if model.class_weights is not None and row["train_rate"] is not None:
        found["unweighted"] = Figure(row["train_rate"], percent_text(row["train_rate"]))
    return found
