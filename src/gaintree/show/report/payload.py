"""What the page's script knows: the tree, its wording and its rules, and nothing of any one row.

Only tested columns are named, and a long list of levels is cut to those that the tree tells apart.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.arrays import Floats
from gaintree.show.figures import is_smoothed, model_notes, rate_of, size_text
from gaintree.show.phrases import Language, Phrases
from gaintree.show.picture import labels, palette
from gaintree.show.picture.folding import fold
from gaintree.show.report.contents import Contents
from gaintree.show.report.redaction import MOST_LEVELS_NAMED, redacted_steps
from gaintree.show.report.words import Words
from gaintree.show.rule import RuleWriter, figures_text
from gaintree.show.rules import rules
from gaintree.show.steps import html_by_node
from gaintree.show.wording import answer_text, leaves_text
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


def payload(contents: Contents, lang: Language) -> Json:
    """Everything that the script reads, ready for JSON."""
    model, say = contents.model, Phrases(lang)
    # In the order that a path meets them, so that the form starts with the root's question.
    tested = model.nodes.column[model.nodes.n_children > 0].tolist()
    slots = {position: slot for slot, position in enumerate(dict.fromkeys(tested))}
    leaves = np.flatnonzero(model.nodes.n_children == 0).tolist()
    colours = palette.Colours(model, leaves)
    return {
        "words": Words(lang).all(),
        "blend": BLEND,
        "stay": STAY,
        "classTie": CLASS_TIE,
        "costs": None if model.costs is None else model.costs.T.tolist(),
        "classes": [
            {"name": label_text(label), "colour": colour}
            for label, colour in zip(model.schema.classes, colours.classes, strict=True)
        ],
        "range": colours.numbers and [answer_text(model, each) for each in colours.numbers.answers],
        "rates": colours.rates and _rates(model, colours.rates, say),
        "predictsShares": model.predicts_shares,
        "notes": [*model_notes(model, say), *[say["smoothed"]] * is_smoothed(model)],
        "columns": [_column(model, at) for at in slots],
        "nodes": _nodes(model, slots, colours, say),
        "opening": list(fold(model, max_leaves=_MOST_OPENING_LEAVES).opened) or [0],
        **_rules(model, say),
        "steps": html_by_node(redacted_steps(_abridged(contents.working), Words(lang)), lang),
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


def _rates(model: Model, scale: palette.RateScale, say: Phrases) -> Json:
    title, ticks = labels.rate_key(model, scale, say)
    base = rate_of(model, [0])
    return {
        "title": title,
        "ticks": ticks,
        "colours": list(map(scale.colour, scale.steps(5))),
        "base": [base.figure(), say["comma"].join(base.counts(say))],
    }


def _column(model: Model, position: int) -> Json:
    nodes, column = model.nodes, model.schema.columns[position]
    codes = np.arange(len(column.levels))
    if len(codes) > MOST_LEVELS_NAMED:
        tests_it = np.repeat(nodes.column == position, np.diff(nodes.level_start))
        codes = np.unique(nodes.level_code[tests_it])
    return {
        "name": label_text(column.name),
        "kind": "category" if column.is_categorical else column.kind,
        "levels": [(code, label_text(column.levels[code])) for code in codes.tolist()],
    }


def _nodes(
    model: Model, slots: dict[int, int], colours: palette.Colours, say: Phrases
) -> list[Json]:
    records = [_node(node_at(model, at), colours, say) for at in range(len(model.nodes))]
    for record, value in zip(records, _values(model), strict=True):
        record["value"] = _nonzero(value)
    pending: list[tuple[int, Path]] = [(0, {})]
    while pending:
        index, path = pending.pop()
        if isinstance(node := node_at(model, index), Decision):
            records[index]["test"] = _test(model, index, slots)
            for child, label, below in labels.edge_labels(node, path, say):
                records[child]["edge"] = vars(label)
                pending.append((child, below))
    return records


def _node(node: Node, colours: palette.Colours, say: Phrases) -> Json:
    model, index, is_leaf = node.model, node.index, not isinstance(node, Decision)
    counts, answer = model.nodes.counts[index], answer_text(model, node.prediction)
    record: Json = {
        "rows": node.rows,
        "rowsText": size_text(model, node.rows, say),
        "share": model.nodes.share.item(index),
        "answer": answer,
    }
    if isinstance(node, Decision):
        record["leaves"] = leaves_text(node.n_leaves, say)
    if node.rows and colours.rates:
        record["rate"] = labels.boxed_rate(model, [index]).texts(say, beside_answer=is_leaf)
    elif node.rows:
        record["figures"] = labels.brief_figures(model, [index], say, is_leaf=is_leaf)
    if scale := colours.numbers:
        deviation = math.sqrt(counts[VARIANCE])
        record["spread"] = [
            round(scale.place(counts[MEAN] + side * deviation), 3) for side in (-1, 0, 1)
        ]
    elif colours.classes:
        record["counts"] = _nonzero(counts)
    colour = colours.of_node(index)
    return record | {"colour": colour, "ink": palette.legible_on(colour)}


def _values(model: Model) -> Iterator[Floats]:
    """Each node's value. Unless the script must blend or cost them, only the likeliest classes."""
    needs_all = model.costs is not None or (model.nodes.blank_branch == BLEND).any()
    for value, answer in zip(model.nodes.value, model.node_class, strict=True):
        unlikely = np.argsort(-value, kind="stable")[len(value) if needs_all else _MOST_CLASSES :]
        kept = value.copy()
        kept[unlikely[unlikely != answer]] = 0.0
        yield kept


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
    }
    if nodes.split[index] == THRESHOLD:
        return test | {"threshold": nodes.threshold.item(index)}
    levels = dict(zip(codes.tolist(), branches.tolist(), strict=True))
    return test | {"levels": levels, "other": routes.other_branch.item(index)}


def _rules(model: Model, say: Phrases) -> Json:
    """Each rule's leaf and conditions, and its figures both as numbers and as text."""
    writer, found, records = RuleWriter(say), rules(model, lang=say.lang), []
    headings = found.figure_headings()
    for rule in found:
        texts = figures_text(rule, say)
        records.append(
            {
                "node": rule.nodes[0],
                "conditions": writer.conditions(rule),
                "figures": {name: (getattr(rule, name), texts.get(name, "")) for name in headings},
            }
        )
    return {"rules": records, "ruleHeadings": list(headings.items())}
