"""Finds the few bins that could hold a node's best cut.

Any cut inside a bin sends left all the earlier bins and some of the bin's own rows. So for each
class, the left side's (rows of the class, other rows) lie in a box, and since that class's part
of the gain is convex, it is greatest at a corner:

    others
      ^   +-------+ the whole bin
      |   |   __/ |
      |   | _/    |   <- the path of the cuts
      |   +-------+
      | none of it
      +------------> class

The corners' best, summed over classes, bounds every cut in the bin. Only where that reaches the
best cut *between* bins must the rows be fetched and sorted.
"""

import math

from gaintree.arrays import Array, Flags, Floats
from gaintree.compiler import inlined, jitable
from gaintree.learn.config import Config
from gaintree.learn.criteria import part, parts
from gaintree.learn.tallies import SQUARES, SUM, WEIGHT, clear, tally_weight

# Bins are first ruled out this many at a time.
_SPAN = 8
# A bin's squared error is a difference of large sums, and may be short by this part of them.
_ROUNDING = 1e-12


@jitable
def mark_bins(
    config: Config, histogram: Floats, single: Flags, needed: float, wanted: Flags, room: Floats
) -> float:
    """Mark the bins of one column in which a cut may gain `needed`; return their weight."""
    total, left, span = room[0], room[1], room[2]
    blank, n_bins = histogram[-1], len(histogram) - 1
    _sum_bins(histogram[:n_bins] if config.multiway else histogram, total)
    weight, marked = tally_weight(config, total), 0.0
    if config.n_classes:
        for count in total:
            needed += part(config.impurity, count, weight)
    else:
        needed += part(config.impurity, total[SUM], weight)
    for blanks_left in range(1 + int(tally_weight(config, blank) > 0 and not config.multiway)):
        _sum_bins(histogram[n_bins : n_bins + blanks_left], left)
        for first in range(0, n_bins, _SPAN):
            stop = min(first + _SPAN, n_bins)
            _sum_bins(histogram[first:stop], span)
            in_reach = _most_purity(config, left, span, total) >= needed
            for code in range(first, stop):
                inside = histogram[code]
                if in_reach and not (single[code] or wanted[code]):
                    size = tally_weight(config, inside)
                    wanted[code] = size > 0 and _most_purity(config, left, inside, total) >= needed
                    marked += size * wanted[code]
                for moment in range(len(left)):
                    left[moment] += inside[moment]
    return marked


@inlined
def _sum_bins(histogram: Floats, total: Floats) -> None:
    clear(total)
    for tally in histogram:
        for moment in range(len(total)):
            total[moment] += tally[moment]


@jitable
def _most_purity(config: Config, left: Array, inside: Array, total: Array) -> float:
    """A bound on both sides' purity, where the left has `left` and any part of `inside`."""
    before, size = tally_weight(config, left), tally_weight(config, inside)
    weight, impurity = tally_weight(config, total), config.impurity
    if config.n_classes == 0:
        return _most_regression_purity(impurity, left, inside, total)
    bound = 0.0
    for label in range(config.n_classes):
        if total[label] > 0:
            own, corner = inside[label], -math.inf
            for with_own in (0.0, own):
                for with_others in (0.0, size - own):
                    left_weight = before + with_own + with_others
                    both = parts(
                        impurity, left[label] + with_own, left_weight, total[label], weight
                    )
                    corner = max(corner, both)
            bound += corner
    return bound


@inlined
def _most_regression_purity(impurity: int, left: Array, inside: Array, total: Array) -> float:
    """A part of the bin strays from the bin's mean by at most half of sqrt(weight * error)."""
    size, before = inside[WEIGHT], left[WEIGHT]
    after = total[WEIGHT] - before - size
    squares = abs(inside[SQUARES]) * (1 + _ROUNDING)
    # No cut does better than if each of the bin's rows had a branch to itself.
    right = part(impurity, total[SUM] - left[SUM] - inside[SUM], after)
    apart: float = part(impurity, left[SUM], before) + squares + right
    if min(before, after) <= 0:
        return apart
    stray = math.sqrt(max(0.0, size * squares - inside[SUM] ** 2)) / 2
    corner = -math.inf
    for taken in (0.0, 1.0):
        for sign in (-1.0, 1.0):
            amount = left[SUM] + taken * inside[SUM] + sign * stray
            both = parts(impurity, amount, before + taken * size, total[SUM], total[WEIGHT])
            corner = max(corner, both)
    return min(apart, corner)
