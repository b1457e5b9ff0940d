"""A tree's leaves on new rows, beside their training figures."""

import numpy as np
import polars as pl

from gaintree.arrays import Array, Floats, Longs, without_noise
from gaintree.data.reading.outcomes import Outcomes
from gaintree.messages import Message, Option, log
from gaintree.show.segments import chance
from gaintree.show.segments.totals import Totals, add_up
from gaintree.tree.nodes import LEAF, MEAN, VARIANCE, Model
from gaintree.tree.schema import BLANK_CODE, UNSEEN_CODE


def segments(
    model: Model, outcomes: Outcomes, rules: dict[int, str], n_jobs: int | None, *, is_survey: bool
) -> pl.DataFrame:
    """A row for each leaf, and for any test at which rows end, from the highest prediction down."""
    position = model.node_class if model.event is None else np.full(len(model.nodes), model.event)
    events = np.asarray(position if model.schema.classes else [], np.int64)
    everywhere = add_up(model, outcomes, events, n_jobs, is_survey=is_survey)
    listed = np.flatnonzero((model.nodes.split == LEAF) | (everywhere.rows > 0))
    listed = listed[np.argsort(-model.nodes.value[listed, position[listed]], kind="stable")]
    new, position = Totals(*(each[listed] for each in everywhere)), position[listed]
    is_mean = model.is_plain_number
    rate = "mean" if is_mean else "rate"
    is_own_answer = not model.schema.is_regression and model.event is None

    # What cannot be worked out, as in an empty leaf, is NaN until it is made a blank below.
    with np.errstate(all="ignore"):
        old = _trained(model, listed, position)
        share, train_share = new.size / new.size.sum(), old.size / old.size.sum()
        figures: dict[str, Array] = {"rows": new.rows, "share": share, "train_share": train_share}
        figures[f"train_{rate}"] = old.rate
        if outcomes.target is not None:
            judge = chance.judge_rates if model.is_rate else chance.judge_shares
            judged = (chance.judge_means if is_mean else judge)(new, old)
            figures |= {rate: new.total / new.known, "low": judged.low, "high": judged.high}
            base = _class_shares(model, outcomes)[position] if is_own_answer else None
            figures |= _ranking(new, base) | {"moved": judged.moved}
        figures["psi"] = chance.stability(share, train_share, (new.rows / new.unit).sum())
    if model.is_rate:
        figures |= {"exposure": new.size} | ({"events": new.total} if rate in figures else {})
    frame = pl.DataFrame(
        [
            pl.Series("node", listed, pl.Int64),
            pl.Series("rule", [rules[node] for node in listed.tolist()]),
            *(_column(name, values) for name, values in figures.items()),
        ]
    )
    if not is_own_answer:
        return frame
    template = "The tree has no event, so each rate is of the leaf's own answer ({option} for one)."
    log(Message(template, option=Option("event", ...)))
    return frame.with_columns(prediction=pl.Series(model.schema.classes, strict=False)[position])


def _trained(model: Model, listed: Longs, position: Longs) -> chance.Trained:
    """No training row ended at a test."""
    nodes = model.nodes

    def rate_at(some: Array) -> Floats:
        if model.schema.is_regression:
            return np.asarray(nodes.counts[some, MEAN])
        return np.asarray(nodes.counts[some, position] / model.rows[some])

    size = (model.rows * (nodes.split == LEAF))[listed]
    rate = np.where(size > 0, rate_at(listed), np.nan)
    variance = nodes.counts[listed, VARIANCE] if model.schema.is_regression else rate * (1 - rate)
    return chance.Trained(size, rate, variance, rate_at(nodes.parent[listed].clip(0)))


def _class_shares(model: Model, outcomes: Outcomes) -> Floats:
    """Each class's share of the rows that have one."""
    codes = np.asarray(outcomes.target, np.int32) - UNSEEN_CODE
    totals = np.bincount(codes, outcomes.weights, len(model.schema.classes) - UNSEEN_CODE)
    totals[BLANK_CODE - UNSEEN_CODE] = 0
    return np.asarray(totals[-UNSEEN_CODE:] / totals.sum())


def _ranking(new: Totals, class_shares: Floats | None) -> dict[str, Array]:
    """The lift, and the running share of the events. Neither means anything below zero."""
    rate, blank = new.total / new.known, np.full(len(new.rows), np.nan)
    if class_shares is not None:
        return {"lift": rate / class_shares, "captured": blank}
    if (new.total < 0).any():
        return {"lift": blank, "captured": blank}
    running = new.total.cumsum()
    return {"lift": rate / (running[-1] / new.known.sum()), "captured": running / running[-1]}


def _column(name: str, values: Floats) -> pl.Series:
    column = pl.Series(
        name, np.where(np.isfinite(values), without_noise(values), np.nan), nan_to_null=True
    )
    if name in {"rows", "events"} and np.allclose(values, values.round(), 0, 1e-9):
        return column.round().cast(pl.Int64) if values.max() < 2**53 else column
    return column.cast(pl.Boolean) if name == "moved" else column
