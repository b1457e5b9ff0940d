"""Turns counts of events, and the exposure over which they happened, into weighted rates."""

import numpy as np
import polars as pl

from gaintree.arrays import Array
from gaintree.catalogues import english
from gaintree.data.places import Place, and_more, row_place
from gaintree.errors import DataError


def with_rates(
    frame: pl.DataFrame,
    target: str,
    exposure: str,
    weight: str | None = None,
    place: Place = row_place,
) -> pl.DataFrame:
    """The frame with `target` as a rate, and `exposure` as its weight, times any other `weight`.

    Rows with no count stay blank, and are not checked.
    """
    counts, exposed = (frame[name].cast(pl.Float64).fill_nan(None) for name in (target, exposure))
    check_counts(counts.to_numpy(), np.where(counts.is_null(), 1, exposed), target, exposure, place)
    rates = (counts / exposed).fill_nan(0.0)
    return frame.with_columns(rates, exposed * frame[weight] if weight else exposed)


def check_counts(
    counts: Array | None, exposed: Array, target: str, exposure: str, place: Place = row_place
) -> None:
    """Refuse counts and exposures that give no rate. A blank is NaN."""
    counts = np.zeros(1) if counts is None else counts
    faults = {
        english("The count {target!r} is negative in {place}. Give counts of 0 or more."): (
            counts < 0
        ),
        english(
            "The exposure {exposure!r} is blank, negative or infinite in {place}. "
            "Give every row an exposure of 0 or more."
        ): ~((exposed >= 0) & (exposed < np.inf)),
        english(
            "The exposure {exposure!r} is 0 in {place}, yet {target!r} has events there. "
            "Give such rows their exposure, or drop them."
        ): (exposed == 0) & (counts > 0),
    }
    for template, is_faulty in faults.items():
        if len(rows := np.flatnonzero(is_faulty)):
            where = and_more(place(int(rows[0])), len(rows) - 1)
            raise DataError(template, target=target, exposure=exposure, place=where)
