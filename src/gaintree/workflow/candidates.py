"""Each column's best split at a node, as a frame and as text."""

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from gaintree.arrays import Floats
from gaintree.catalogues import english, translate
from gaintree.learn.config import BY_NET_GAIN, BY_RATIO
from gaintree.learn.editing.editor import Editor
from gaintree.learn.editing.splitting import candidates, stump_model
from gaintree.learn.tallies import weights_of
from gaintree.show.columns import aligned
from gaintree.show.figures import size_text
from gaintree.show.phrases import Language, Phrases
from gaintree.show.wording import branch_text, count_text, measure_text, percent_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import MEAN, THRESHOLD, Model
from gaintree.tree.views import Decision

# Gains that agree to this many digits are tied, and keep the table's order, as the learner has it.
_DIGITS = 11
_MOST_BRANCHES = 12
_HEADINGS = {
    "column": english("column"),
    "gain": english("gain"),
    "gain_ratio": english("gain ratio"),
    "net_gain": english("net gain"),
    "branches": english("branch"),
    "rates": english("rate"),
    "means": english("mean"),
}


def _rated_class(editor: Editor, node: int) -> int:
    """The class whose rates are given: the event, or else the node's commonest."""
    event = editor.model.event
    return int(editor.counts[node].argmax()) if event is None else event


def candidate_frame(editor: Editor, node: int, lang: Language) -> pl.DataFrame:
    """The frame of `Fit.candidates`."""
    model, config, say = editor.model, editor.learner.config, Phrases(lang)
    weight = float(weights_of(config, editor.draft.tallies[[node]])[0])
    rates = "means" if model.is_plain_number else "rates"
    rated, columns, found = _rated_class(editor, node), model.schema.columns, []
    for column, best in zip(columns, candidates(editor, node, range(len(columns))), strict=True):
        row: dict[str, Any] = {"column": column.name, "branches": [], "rows": [], rates: []}
        if len(best.stump.nodes) > 1:
            stump = stump_model(editor, node, best.stump)
            test = Decision(stump, 0)
            gain, cost, information = (
                float(best.candidate[name]) / weight
                for name in ("gain", "cost", "split_information")
            )
            is_cut = column.kind == "number" and stump.nodes.split[0] == THRESHOLD
            row |= {
                "gain": gain,
                "net_gain": gain - cost,
                "gain_ratio": max(gain - cost, 0.0) / information if information > 0 else 0.0,
                "threshold": float(stump.nodes.threshold[0]) if is_cut else None,
                "branches": [branch_text(it, say) for it in test.branches],
                "rows": stump.rows[1:].tolist(),
                rates: _rates(stump, rated)[1:].tolist(),
            }
        found.append(row)
    most = max(each.get("gain", 0.0) for each in found) or 1.0
    found.sort(key=lambda row: -round(row.get("gain", -most) / most, _DIGITS))
    own_score = {BY_RATIO: ["gain_ratio"], BY_NET_GAIN: ["net_gain"]}.get(config.ranking, [])
    figures = ["gain", *own_score]
    schema = {
        "column": pl.String(),
        **dict.fromkeys([*figures, "threshold"], pl.Float64()),
        "branches": pl.List(pl.String),
        **dict.fromkeys(["rows", rates], pl.List(pl.Float64)),
    }
    return pl.DataFrame(found, schema).with_columns(pl.col(figures).fill_null(0.0))


def candidates_text(editor: Editor, node: int, frame: pl.DataFrame) -> str:
    """The node's figures, and a table with a line for each branch of each column's split."""
    model, say, rated = editor.model, Phrases(), _rated_class(editor, node)
    model = replace(model, nodes=replace(model.nodes, counts=editor.counts))
    classes, rates = model.schema.classes, frame.columns[-1]
    figures = frame.columns[1 : frame.columns.index("threshold")]
    rate_text = percent_text if classes else partial(measure_text, spread=model.target_sd)
    gain_text = "{:z.4f}".format if classes else measure_text
    measure = (
        say("rate of", event=label_text(classes[rated])) if classes else translate(_HEADINGS[rates])
    )
    size = translate("exposure" if model.is_rate else "rows")
    lines = [
        [*(translate(_HEADINGS[name]) for name in ("column", *figures, "branches")), size, measure]
    ]
    for row in frame.iter_rows(named=True):
        start = [label_text(row["column"]), *(gain_text(row[name]) for name in figures)]
        branches = zip(
            row["branches"], map(count_text, row["rows"]), map(rate_text, row[rates]), strict=True
        )
        shown = list(islice(branches, _MOST_BRANCHES)) or [(translate("no split"), "", "")]
        if hidden := max(0, len(row["rows"]) - _MOST_BRANCHES):
            shown.append((say("more", n=hidden), "", ""))
        lines += [[*(each * (at == 0) for each in start), *cells] for at, cells in enumerate(shown)]
    own = [
        size_text(model, model.rows[node], say),
        f"{measure} {rate_text(_rates(model, rated)[node])}",
    ]
    heading = say("node", n=node) + say["colon"] + say["comma"].join(own)
    right = {*range(1, len(lines[0]))} - {len(figures) + 1}
    return "\n".join([heading, "", *aligned(lines, right)])


def _rates(stump: Model, rated: int) -> Floats:
    counts = stump.nodes.counts
    if stump.schema.is_regression:
        return counts[:, MEAN]
    return counts[:, rated] / np.where(stump.rows > 0, stump.rows, 1.0)
