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


def is_plain_number(model: Model) -> bool:
    """Whether the tree predicts a number that is no rate."""
    return model.schema.is_regression and not model.is_rate


def headline_name(model: Model, say: Words, node: int | None = None) -> str:
    """What the headline figure is, of one node or of any."""
    schema = model.schema
    if schema.is_regression:
        key = "per exposure" if model.is_rate else "predicted number"
        return say(key, target=label_text(schema.target.name))
    if model.event is not None:
        name = say("rate of", event=label_text(schema.classes[model.event]))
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


def figures_of(model: Model, node: int) -> dict[str, Figure]:
    """A node's `headline`, which is what the tree predicts, and its training figures."""
    rows, total = model.rows.item(node), model.rows.item(0)
    at = model.node_class.item(node) if model.event is None else model.event
    value = model.nodes.value.item(node, at)
    found = {"headline": Figure(value, figure_text(model, value))}
    if total:
        found["rows"] = Figure(rows, count_text(rows))
        found["share"] = Figure(rows / total, percent_text(rows / total))
    if rows and is_plain_number(model):
        sd = math.sqrt(model.nodes.counts.item(node, VARIANCE))
        found["sd"] = Figure(sd, grouped(measure_text(sd)))
    elif rows:
        rate = rate_of(model, [node], at)
        found["events"] = Figure(rate.events, count_text(rate.events))
        if rate.lift is not None:
            found["lift"] = Figure(rate.lift, lift_text(rate.lift))
    return found


def headings(model: Model, segments: list[Segment], say: Words) -> dict[str, Heading]:
    """The columns that any segment has a figure for."""
    has_own_class = bool(model.schema.classes) and model.event is None
    size = Heading(say["exposure heading"], "exposure") if model.is_rate else None
    size = size or Heading(say["rows heading"])
    events = Heading(say["right"], "right") if has_own_class else Heading(say["cases"], "case")
    actual = say["actual mean" if is_plain_number(model) else "actual rate"]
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
    """From the highest prediction down; of classes with no event, from the largest down."""
    writer = RuleWriter(say)
    found = {
        rule.nodes[0]: Segment(rule.nodes[0], writer.each(rule), figures_of(model, rule.nodes[0]))
        for rule in rules(model, lang=say.lang)
    }
    for row in () if later is None else later.iter_rows(named=True):
        node = row["node"]
        own = found.get(node) or Segment(
            node, [row["rule"]], {"headline": figures_of(model, node)["headline"]}
        )
        figures = own.figures | _later_figures(model, row)
        found[node] = replace(own, figures=figures, moved=bool(row.get("moved")))
    is_ranked = model.schema.is_regression or model.event is not None
    name, none = "headline" if is_ranked else "rows", Figure(0, "")
    return sorted(found.values(), key=lambda each: each.figures.get(name, none), reverse=True)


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
