"""Finds the few bins that could hold a node's best cut.

The criterion bounds every cut inside a bin. Only where that bound reaches the best cut *between*
bins must the rows be fetched and sorted.
"""

from gaintree.arrays import Flags, Floats
from gaintree.compiler import inlined, jitable
from gaintree.learn.config import Config
from gaintree.learn.criteria import minus_purity, upper_bound
from gaintree.learn.tallies import tally_weight

# Bins are first ruled out this many at a time.
_SPAN = 8


@jitable
def mark_bins(
    config: Config, histogram: Floats, single: Flags, needed: float, wanted: Flags, room: Floats
) -> float:
    """Mark the bins of one column in which a cut may gain `needed`; return their weight."""
    total, left, span = room[0], room[1], room[2]
    blank, n_bins = histogram[-1], len(histogram) - 1
    sum_bins(histogram[:n_bins] if config.blends_blanks else histogram, total)
    purity, marked = -minus_purity(config, -needed, total), 0.0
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
                if not (single[code] or wanted[code]):
                    size = tally_weight(config, inside)
                    wanted[code] = (
                        size > 0 and upper_bound(config.criterion, left, inside, total) >= purity
                    )
                    marked += size * wanted[code]
                _add(left, inside)
    return marked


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
