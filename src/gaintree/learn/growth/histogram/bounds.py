"""Finds the few bins that could hold a node's best cut.

The criterion bounds every cut inside a bin. Only where that bound reaches the best cut *between*
bins must the rows be fetched and sorted.
"""

import math
from typing import NamedTuple

from gaintree.arrays import Flags, Floats
from gaintree.compiler import inlined, jitable
from gaintree.learn.config import Config
from gaintree.learn.criteria import minus_purity, upper_bound
from gaintree.learn.tallies import SQUARES, SUM, tally_weight

# Bins are first ruled out this many at a time.
_SPAN = 8


class Needed(NamedTuple):
    """The least gain of a cut that could matter, and its column's `direction`."""

    gain: float
    direction: int


@jitable
def mark_bins(
    config: Config, histogram: Floats, single: Flags, needed: Needed, wanted: Flags, room: Floats
) -> float:
    """Mark the bins of one column in which a cut may be as `needed`; return their weight."""
    total, left, span = room[0], room[1], room[2]
    blank, n_bins = histogram[-1], len(histogram) - 1
    sum_bins(histogram[:n_bins] if config.blends_blanks else histogram, total)
    purity, marked = -minus_purity(config, -needed.gain, total), 0.0
    for blanks_left in range(1 + int(tally_weight(config, blank) > 0 and not config.blends_blanks)):
        sum_bins(histogram[n_bins : n_bins + blanks_left], left)
        for first in range(0, n_bins, _SPAN):
            stop = min(first + _SPAN, n_bins)
            sum_bins(histogram[first:stop], span)
            if upper_bound(config.criterion, left, span, total) < purity:
                _add(left, span)
                continue
            for code in range(first, stop):
                inside = histogram[code]
                size = tally_weight(config, inside)
                if size > 0 and not (single[code] or wanted[code]):
                    may_gain = upper_bound(config.criterion, left, inside, total) >= purity
                    wanted[code] = may_gain and _may_obey(config, needed, left, inside, total)
                    marked += size * wanted[code]
                _add(left, inside)
    return marked


@inlined
def _may_obey(config: Config, needed: Needed, left: Floats, inside: Floats, total: Floats) -> bool:
    """Whether a cut in a bin may go the column's way. Cauchy-Schwarz bounds what the bin adds."""
    if needed.direction == 0:
        return True
    # Of two classes, the second's weight is both the sum and the sum of squares.
    amount, squares = (1, 1) if config.n_classes else (SUM, SQUARES)
    mean, size = total[amount] / tally_weight(config, total), tally_weight(config, inside)
    excess = left[amount] - mean * tally_weight(config, left)
    reach = math.sqrt(size * abs(inside[squares])) + size * abs(mean)
    return bool(needed.direction * excess <= reach)


@inlined
def _add(total: Floats, tally: Floats) -> None:
    for moment in range(len(total)):
        total[moment] += tally[moment]


@inlined
def sum_bins(histogram: Floats, total: Floats) -> None:
    """Make `total` the sum of some bins."""
    for moment in range(len(total)):
        amount = 0.0
        for code in range(len(histogram)):
            amount += histogram[code, moment]
        total[moment] = amount
