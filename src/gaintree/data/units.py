"""Refuses bare numbers that are likely in another unit than their column had in training."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gaintree.arrays import Array
from gaintree.data.notation import Notation
from gaintree.data.places import Place
from gaintree.errors import DataError
from gaintree.messages import Cell, Message
from gaintree.tree.nodes import Model
from gaintree.tree.routing import routes_of
from gaintree.tree.schema import Column


class Settled(float):
    """A number that was read with its sign or multiplier, so that its unit is beyond doubt."""


class Doubt(NamedTuple):
    """One way in which a column's numbers may have lost their unit.

    Attributes:
        falls_on: Whether a number, or each of an array, is of the doubtful kind.
        share: The part of the numbers, zeros aside, that may be so: 120% is rightly 1.2.
    """

    falls_on: Callable[[Any], Any]
    share: float
    reason: Message

    def check(self, name: str, numbers: Array, place: Place) -> None:
        """Raise a `DataError` that names the first doubtful number, if there are too many."""
        odd = np.flatnonzero(self.falls_on(numbers))
        if len(odd) and len(odd) > self.share * np.count_nonzero(abs(numbers) > 0):
            raise DataError(
                "Column {name!r} holds {cell} in {place}, {reason}",
                name=name,
                cell=Cell(numbers[odd[0]].item()),
                place=place(int(odd[0])),
                reason=self.reason,
            )


def doubts_of(model: Model) -> dict[str, Doubt]:
    """The doubt about each tested column that has one."""
    routes, doubts = routes_of(model), {}
    for at in routes.tested.tolist():
        if (column := model.schema.columns[at]).notation:
            cuts = abs(routes.threshold[model.nodes.column == at])
            if doubt := doubt_about(column, *cuts[np.isfinite(cuts)].tolist()):
                doubts[column.name] = doubt
    return doubts


def unitless_sizes(notation: Notation, cuts: Sequence[float]) -> tuple[float, float] | None:
    """The open range of sizes at which a number has likely lost its % or its multiplier."""
    if notation.unit == "%":
        return max(1.0, 2 * max(cuts, default=0)), math.inf
    if notation.scaled == "all" and min(cuts, default=math.inf) >= 1000:
        return 0.0, 1000.0
    return None


def doubt_about(column: Column, *cuts: float) -> Doubt | None:
    """The doubt about a column. The sizes of its thresholds show what is usual in it."""
    notation = Notation.parse(column.notation)
    if sizes := unitless_sizes(notation, cuts):
        low, high = sizes
        reason = Message(
            "but held percentages in training. Write 12% with its sign, or as 0.12."
            if notation.unit == "%"
            else "but its numbers had multipliers in training. Write 125K with its letter, or as "
            "125000."
        )
        # With no upper end, an infinite number is in doubt too.
        return Doubt(
            lambda number: (abs(number) > low) & ((abs(number) < high) | (high == math.inf)),
            0.5,
            reason,
        )
    if notation.decimal == "comma" and notation.whole:
        reason = Message(
            "but a point marked its thousands in training. Give 1.200 as 1200, or as text."
        )
        return Doubt(lambda number: (abs(number) < 1000) & (np.floor(number) != number), 0, reason)
    return None
