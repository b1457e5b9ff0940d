"""What the page's script knows: the tree and its wording, and nothing of any one row."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.arrays import Floats
from gaintree.show.figures import all_notes, rate_of, size_text
from gaintree.show.picture import labels, palette
from gaintree.show.picture.folding import fold
from gaintree.show.report.contents import Contents
from gaintree.show.report.fields import field_of
from gaintree.show.report.redaction import redacted_steps
from gaintree.show.report.segments import figure_text, grouped, headline_name, headline_of
from gaintree.show.report.words import SCRIPT_WORDS, Words
from gaintree.show.steps import html_by_node
from gaintree.show.wording import leaves_text, measure_text
from gaintree.tree.conditions import label_text
from gaintree.tree.constraints import Path
from gaintree.tree.nodes import BLEND, CLASS_TIE, MEAN, THRESHOLD, VARIANCE, Model
from gaintree.tree.routing import STAY, routes_of
from gaintree.tree.steps import Candidate, Search, Working
from gaintree.tree.views import Decision, Node, node_at

Json = dict[str, Any]

_MOST_OPENING_LEAVES = 32
_MOST_COLUMNS_WORKED = 100
_MOST_CLASSES = 10


def payload(contents: Contents, say: Words) -> Json:
    """Everything that the script reads, ready for JSON."""
    model, working = contents.model, contents.working
    # In the order that a path meets them, so that the form starts with the root's question.
    tested = model.nodes.column[model.nodes.n_children > 0].tolist()
    slots = {position: slot for slot, position in enumerate(dict.fromkeys(tested))}
    leaves = np.flatnonzero(model.nodes.n_children == 0).tolist()
    colours = palette.Colours(model, leaves)
    return {
        "words": {key: say[key] for key in SCRIPT_WORDS},
        "blend": BLEND,
        "stay": STAY,
        "classTie": CLASS_TIE,
        "costs": None if model.costs is None else model.costs.T.tolist(),
        "classes": [
            {"name": label_text(label), "colour": colour}
            for label, colour in zip(model.schema.classes, colours.classes, strict=True)
        ],
        "range": colours.numbers and [figure_text(model, each) for each in colours.numbers.answers],
        "rates": colours.rates and _rates(model, colours.rates, say),
        "notes": all_notes(model, say),
        "columns": [field_of(model, at, say.lang) for at in slots],
        "nodes": _nodes(model, slots, colours, say),
        "opening": list(fold(model, max_leaves=_MOST_OPENING_LEAVES).opened) or [0],
        "steps": working and html_by_node(redacted_steps(_abridged(working), say), say.lang),
    }


def _abridged(working: Working) -> Working:
    """The steps with only the best columns of a wide table, which would stall a browser."""

    def abridged(search: Search) -> Search:
        def rank(each: Candidate) -> tuple[bool, float]:
            return each.status != "valid", -each.split.score if each.split else math.inf

        ranked = [*search.best, *sorted(search.candidates, key=rank)]
        kept = list(dict.fromkeys(each.column.name for each in ranked))[:_MOST_COLUMNS_WORKED]
        candidates = tuple(each for each in search.candidates if each.column.name in kept)
        best, n_left_out = search.best[: len(kept)], len(search.candidates) - len(kept)
        return replace(search, candidates=candidates, best=best, n_left_out=n_left_out)

    steps = (replace(each, search=each.search and abridged(each.search)) for each in working.nodes)
    return replace(working, nodes=tuple(steps))


def _rates(model: Model, scale: palette.RateScale, say: Words) -> Json:
    title, ticks = labels.rate_key(model, scale, say)
    return {
        "title": title,
        "ticks": ticks,
        "colours": palette.RATE_RAMP,
    }


def _nodes(model: Model, slots: dict[int, int], colours: palette.Colours, say: Words) -> list[Json]:
    records = [_node(node_at(model, at), colours, say) for at in range(len(model.nodes))]
    pending: list[tuple[int, Path]] = [(0, {})]
    while pending:
        index, path = pending.pop()
        if isinstance(node := node_at(model, index), Decision):
            records[index]["test"] = _test(model, index, slots)
            for child, label, below in labels.edge_labels(node, path, say):
                records[child]["edge"] = vars(label)
                pending.append((child, below))
    return records


def _node(node: Node, colours: palette.Colours, say: Words) -> Json:
    model, index, is_leaf = node.model, node.index, not isinstance(node, Decision)
    counts, headline = model.nodes.counts[index], headline_of(model, index).text
    facts = [size_text(model, node.rows, say)]
    record: Json = {
        "rows": node.rows,
        "share": model.nodes.share.item(index),
        "answer": label_text(node.prediction) if colours.classes else headline,
        "headline": [headline, headline_name(model, say, index)],
        "line": facts[0],
        "value": _nonzero(_likeliest(model, index)),
    }
    # In a box, a percentage is the event's rate. With no event, a box has only counts.
    if node.rows and colours.rates:
        record["rate"] = labels.boxed_rate(model, [index]).texts(say, beside_answer=is_leaf)
        facts = list(filter(None, record["rate"][1:]))
    elif node.rows and colours.classes:
        facts = rate_of(model, [index], model.node_class.item(index)).counts(say)
        record["line"] = facts[0] if is_leaf else record["line"]
    elif node.rows:
        spread = f"± {grouped(measure_text(math.sqrt(counts[VARIANCE])))}"
        record["line"] = f"{spread if is_leaf else headline} · {facts[0]}"
        facts.append(f"{say['spread heading']} {spread}")
    record["facts"] = facts * model.has_counts
    if isinstance(node, Decision):
        record["leaves"] = leaves_text(node.n_leaves, say)
    if index in model.edits:
        record["edit"] = model.edits[index]
    if scale := colours.numbers:
        deviation = math.sqrt(counts[VARIANCE])
        record["spread"] = [
            round(scale.place(counts[MEAN] + side * deviation), 3) for side in (-1, 0, 1)
        ]
    elif colours.classes:
        record["counts"] = _nonzero(counts)
    colour = colours.of_node(index)
    return record | {"colour": colour, "ink": palette.legible_on(colour)}


def _likeliest(model: Model, index: int) -> Floats:
    """A node's value. Unless the script must blend or cost them, only its likeliest classes."""
    value: Floats = model.nodes.value[index]
    if len(value) <= _MOST_CLASSES or model.costs is not None or model.nodes.blends:
        return value
    kept = [model.node_class[index], *np.argsort(-value, kind="stable")[:_MOST_CLASSES]]
    return np.where(np.isin(np.arange(len(value)), kept), value, 0.0)


def _nonzero(figures: Floats) -> list[tuple[int, float]]:
    """Pairs of a position and a figure. Of many classes, a node has few."""
    positions = np.flatnonzero(figures)
    return list(zip(positions.tolist(), figures[positions].tolist(), strict=True))


def _test(model: Model, index: int, slots: dict[int, int]) -> Json:
    nodes, routes = model.nodes, routes_of(model)
    codes, branches = nodes.listed_levels(index)
    test = {
        "column": slots[nodes.column.item(index)],
        "first": nodes.first_child.item(index),
        "branches": nodes.n_children.item(index),
        "blank": nodes.blank_branch.item(index),
        "sawBlank": nodes.saw_blank.item(index),
    }
    if nodes.split[index] == THRESHOLD:
        is_binary = model.schema.columns[nodes.column[index]].is_binary
        return test | {"threshold": nodes.threshold.item(index), "binary": is_binary}
    levels = dict(zip(codes.tolist(), branches.tolist(), strict=True))
    return test | {"levels": levels, "other": routes.other_branch.item(index)}
