"""Places each threshold in the gap between the values on either side of its cut.

The number chosen here is the one that is stored, printed, predicted with and exported.
"""

from collections.abc import Callable

import numpy as np

from gaintree.arrays import Array, Flags, Floats, rounded
from gaintree.tree.nodes import THRESHOLD
from gaintree.tree.schema import Schema

# Gives the threshold of each `NODE` record; zero for one that is no cut.
Placement = Callable[[Schema, Array], Floats]
# Gives a number for each lower value, midpoint and higher value.
_Rule = Callable[[Floats, Floats, Floats], Floats]

_MIDPOINT_DIGITS = 6
_DOUBLE_DIGITS = 17
# A round number keeps this part of the gap clear at each end, for rows much like those seen.
_MARGIN = 0.1
# Days, hours, minutes, seconds and milliseconds, in microseconds.
_TIME_UNITS = (86_400_000_000, 3_600_000_000, 60_000_000, 1_000_000, 1_000)


def midpoints(nodes: Array) -> Floats:
    """Halfway across each cut; its lower value if there is no double in between."""
    low, high = nodes["low"], nodes["high"]
    middle = low / 2 + high / 2
    return np.where((low <= middle) & (middle < high), middle, low)


def exact_midpoints(schema: Schema, nodes: Array) -> Floats:
    """Midpoints with every digit, for a tree that nobody reads."""
    return _placed(schema, nodes, midpoints(nodes), {})


def lower_values(schema: Schema, nodes: Array) -> Floats:
    """The value below each cut."""
    return _placed(schema, nodes, nodes["low"], {})


def short_midpoints(schema: Schema, nodes: Array) -> Floats:
    """Midpoints of about six digits."""
    return _placed(
        schema, nodes, midpoints(nodes), {"number": _six_digits, "datetime": _whole_units}
    )


def round_numbers(schema: Schema, nodes: Array) -> Floats:
    """A round number in each gap."""
    return _placed(schema, nodes, midpoints(nodes), {"number": _roundest, "datetime": _whole_units})


def _placed(schema: Schema, nodes: Array, numbers: Floats, rules: dict[str, _Rule]) -> Floats:
    """The cuts' `numbers`, shortened by the rule for their kind of column, and whole for times."""
    is_cut, kinds = nodes["split"] == THRESHOLD, [column.kind for column in schema.columns]
    thresholds = np.where(is_cut, numbers, 0.0)
    for kind in {"date", "datetime", *rules}.intersection(kinds):
        cuts = np.flatnonzero(is_cut)
        cuts = cuts[(np.array(kinds) == kind)[nodes["column"][cuts]]]
        placed = thresholds[cuts]
        if kind in rules:
            # Near the ends of a double's range, a candidate overflows and so fails its test.
            with np.errstate(all="ignore"):
                placed = rules[kind](nodes["low"][cuts], placed, nodes["high"][cuts])
        thresholds[cuts] = placed if kind == "number" else np.floor(placed)
    return thresholds


def _six_digits(low: Floats, middle: Floats, high: Floats) -> Floats:
    """The midpoint to six significant digits, or as few more as keep it in the gap."""
    decimals = _MIDPOINT_DIGITS - 1 - np.floor(np.log10(np.abs(np.where(middle, middle, 1.0))))
    return _first_fitting(middle, decimals, lambda tried: (low <= tried) & (tried < high))


def _roundest(low: Floats, middle: Floats, high: Floats) -> Floats:
    """The roundest number well inside the gap; of several, the nearest to its midpoint.

    Of neighbours such as 2 and 3, or 4.1 and 4.2, which have none as short between, the lower.
    """
    width = high - low
    decimals = -np.rint(np.log10(width))
    are_neighbours = (decimals >= 0) & (rounded(low, decimals) == low)
    are_neighbours &= rounded(low + 10**-decimals, decimals) == high
    first, last = low + _MARGIN * width, high - _MARGIN * width
    inside = _first_fitting(
        middle, decimals - 1, lambda tried: (first <= tried) & (tried <= last) & (tried < high)
    )
    return np.where(are_neighbours, low, inside)


def _first_fitting(middle: Floats, decimals: Floats, fits: Callable[[Floats], Flags]) -> Floats:
    """Each midpoint rounded to the fewest decimals, from `decimals` up, at which it `fits`."""
    chosen, pending = middle.copy(), np.ones(len(middle), np.bool_)
    for more in range(_DOUBLE_DIGITS):
        tried = rounded(middle, decimals + more)
        settled = pending & fits(tried)
        chosen[settled] = tried[settled]
        pending ^= settled
        if not pending.any():
            break
    return chosen


def _whole_units(low: Floats, middle: Floats, high: Floats) -> Floats:
    """The midpoint to the nearest day, or else hour, and so on, that is in the gap."""
    chosen = middle
    for unit in reversed(_TIME_UNITS):
        tried = np.ceil(middle / unit - 0.5) * unit
        chosen = np.where((low <= tried) & (tried < high), tried, chosen)
    return chosen
