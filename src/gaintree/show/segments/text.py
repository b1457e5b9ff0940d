"""Words a table of segments for a person to read."""

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from gaintree.catalogues import translate
from gaintree.messages import Message
from gaintree.show.columns import aligned
from gaintree.show.segments.chance import chance_stability
from gaintree.show.wording import count_text, lift_text, measure_text, percent_text
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model

RATES = ("train_rate", "train_mean", "rate", "mean", "low", "high")
SHARES = ("share", "train_share", "captured")

# The names of the columns, which the text translates and a file does not.
HEADINGS = (*RATES, *SHARES, "node", "prediction", "rows", "exposure", "events", "lift", "rule")

_BLANK = "-"
# The bounds that credit scoring customarily puts on the population stability index.
_SLIGHT_SHIFT, _LARGE_SHIFT = 0.1, 0.25


def title(model: Model, frame: pl.DataFrame) -> Message:
    """What the rates are of."""
    target, rows = label_text(model.schema.target.name), count_text(float(frame["rows"].sum()))
    if model.is_rate:
        subject = Message("{target} per unit of exposure", target=target)
    elif model.schema.is_regression:
        subject = Message("The mean of {target}", target=target)
    elif model.event is None:
        subject = Message("The rate of each leaf's own answer for {target}", target=target)
    else:
        event = label_text(model.schema.classes[model.event])
        subject = Message("The rate of {target} = {event}", target=target, event=event)
    return Message("{subject}, by segment. Rows: {rows}.", subject=subject, rows=rows)


def has_shifted(model: Model, frame: pl.DataFrame) -> bool:
    """Whether the segments' shares are unlike training's, by enough to matter and beyond chance."""
    index, n_rows = float(frame["psi"].sum()), float(frame["rows"].sum())
    if index < _SLIGHT_SHIFT:
        return False
    # A tree of rates keeps its exposure, not its rows. Each is taken to have had as much as these.
    row_size = float(frame["exposure"].sum()) / n_rows if model.is_rate else 1.0
    return index >= chance_stability(frame.height, n_rows, model.rows.item(0) / row_size)


def findings(model: Model, frame: pl.DataFrame) -> list[Message]:
    """Whether the segments' shares and rates are as in training."""
    if not frame["psi"].count():
        return [Message("The tree has no counts of training rows to compare with.")]
    index = float(frame["psi"].sum())
    if has_shifted(model, frame):
        verdict = Message("some shift") if index < _LARGE_SHIFT else Message("a large shift")
    else:
        verdict = Message("stable") if index < _SLIGHT_SHIFT else Message("within chance")
    lines = [Message("Population stability index: {psi:.3f} ({it}).", psi=index, it=verdict)]
    if "moved" in frame:
        lines.append(Message("From low to high is a 95% confidence interval."))
        template = "Segments that moved by more than chance: {n:,} of {total:,}."
        lines.append(Message(template, n=frame["moved"].sum(), total=frame["moved"].count()))
    return lines


def table_text(model: Model, frame: pl.DataFrame) -> str:
    """The figures in columns, with each rule last, since it may be long."""
    measure = partial(measure_text, spread=model.target_sd if "train_mean" in frame else 0.0)
    wordings: dict[str, Callable[[Any], str]] = {
        **dict.fromkeys(RATES, measure if model.schema.is_regression else percent_text),
        **dict.fromkeys(SHARES, percent_text),
        **dict.fromkeys(["rows", "exposure", "events"], count_text),
        "lift": lift_text,
        "moved": lambda moved: translate("moved") * moved,
        "prediction": label_text,
    }
    names = [*(name for name in frame.columns if name not in {"rule", "psi"}), "rule"]
    rows = [
        [_BLANK if cell is None else wordings.get(name, str)(cell) for name, cell in row.items()]
        for row in frame.select(names).iter_rows(named=True)
    ]
    lines = aligned([[*map(translate, names)], *rows], right=range(len(names) - 1))
    return "\n".join([title(model, frame), "", *lines, "", *findings(model, frame)])
