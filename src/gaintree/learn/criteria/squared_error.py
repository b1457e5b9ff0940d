"""Squared error about the mean. Its fall is the variance reduction."""

import math

from gaintree.arrays import Floats
from gaintree.compiler import inlined, jitable
from gaintree.learn.criteria.criterion import Criterion
from gaintree.learn.tallies import SQUARES, SUM, WEIGHT, means_of

# A bin's squared error is a difference of large sums, and may be short by this part of them.
_ROUNDING = 1e-12


@inlined
def _term(total: float, weight: float) -> float:
    return total * total / weight if weight > 0 else 0.0


@jitable
def _upper_bound(left: Floats, inside: Floats, total: Floats) -> float:
    """A part of the bin strays from the bin's mean by at most half of sqrt(weight * error)."""
    size, before = inside[WEIGHT], left[WEIGHT]
    after = total[WEIGHT] - before - size
    squares = abs(inside[SQUARES]) * (1 + _ROUNDING)
    # No cut does better than if each of the bin's rows had a branch to itself.
    right = _term(total[SUM] - left[SUM] - inside[SUM], after)
    apart: float = _term(left[SUM], before) + squares + right
    if min(before, after) <= 0:
        return apart
    stray = math.sqrt(max(0.0, size * squares - inside[SUM] ** 2)) / 2
    corner = -math.inf
    for taken in (0.0, 1.0):
        for sign in (-1.0, 1.0):
            amount = left[SUM] + taken * inside[SUM] + sign * stray
            # From `after`, which may be only rounding: another subtraction could make it zero.
            right = _term(total[SUM] - amount, after + (1 - taken) * size)
            corner = max(corner, _term(amount, before + taken * size) + right)
    return min(apart, corner)


SQUARED_ERROR = Criterion(
    name="squared_error",
    for_classes=False,
    leaf_values=lambda tallies: means_of(tallies)[:, None],
    term=_term,
    constant=lambda tally, _weight: tally[SQUARES],
    screen_scale=lambda _mean: 1.0,
    upper_bound=_upper_bound,
)
