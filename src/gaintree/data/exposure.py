"""Turns counts of events, and the exposure over which they happened, into weighted rates."""

from collections.abc import Callable

import polars as pl

from gaintree.errors import DataError
from gaintree.messages import Message


def with_rates(
    frame: pl.DataFrame,
    target: str,
    exposure: str,
    weight: str | None = None,
    place: Callable[[int], Message] = lambda row: Message("row {n}", n=row + 1),
) -> pl.DataFrame:
    """The frame with `target` as a rate, and `exposure` as its weight, times any other `weight`.

    Rows with no count stay blank, and are not checked. `place` says where a row is.
    """
    counts, exposed = (frame[name].cast(pl.Float64).fill_nan(None) for name in (target, exposure))
    faults = {
        "The count {target!r} is negative in {place}. Give counts of 0 or more.": counts < 0,
        "The exposure {exposure!r} is blank, negative or infinite in {place}. "
        "Give every row an exposure of 0 or more.": (
            (exposed < 0) | exposed.is_infinite()
        ).fill_null(True),
        "The exposure {exposure!r} is 0 in {place}, yet {target!r} has events there. "
        "Give such rows their exposure, or drop them.": (exposed == 0) & (counts > 0),
    }
    for template, is_faulty in faults.items():
        if len(rows := (is_faulty & counts.is_not_null()).arg_true()):
            where, n_more = place(rows[0]), len(rows) - 1
            where = Message("{place} (and {n:,} more)", place=where, n=n_more) if n_more else where
            raise DataError(template, target=target, exposure=exposure, place=where)
    rates = (counts / exposed).fill_nan(0.0)
    return frame.with_columns(rates, exposed * frame[weight] if weight else exposed)
