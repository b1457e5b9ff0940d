"""Half the Poisson deviance, as in scikit-learn. A target is a rate, and its weight an exposure.

So a tally's `SUM` is its events. Gains are in nats of likelihood, whatever the exposure's unit.
"""

import math

import numpy as np

from gaintree.arrays import Floats
from gaintree.compiler import inlined, jitable
from gaintree.learn.criteria.criterion import Criterion
from gaintree.learn.tallies import LOGS, SQUARES, SUM, WEIGHT, means_of

# Each row may put a sum off by this part.
_ROUNDING = 1e-15
# A bin's squares are a difference of large sums, and may be short by this part of them.
_SQUARES_ROUNDING = 1e-12
# A tree that saw no events loses the same at every size. Keep that finite.
_LEAST_RATIO = 1e-12


@inlined
def _term(events: float, exposure: float) -> float:
    return events * math.log(events / exposure) if events > 0 and exposure > 0 else 0.0


@inlined
def _constant(tally: Floats, exposure: float) -> float:
    """Rows of one rate have exactly no deviance. Their exposure is about their number."""
    purity, logs = _term(tally[SUM], exposure), float(tally[LOGS])
    noise = _ROUNDING * (10 + exposure) * (tally[SUM] + abs(logs))
    return logs if logs - purity > noise else purity


@jitable
def _upper_bound(left: Floats, inside: Floats, total: Floats) -> float:
    """Purity is convex, so it is greatest at a corner of what a part of the bin can hold.

    A part's events lie between none and all, and `stray` from their even share by at most half of
    sqrt(exposure * squared error):

        events
          ^      +----+ the whole bin
          |    /      |
          |  +        +
          |  |      /
          |  +----+
          +--------------> exposure
    """
    size, events, before = inside[WEIGHT], max(0.0, inside[SUM]), left[WEIGHT]
    after, later = total[WEIGHT] - before - size, total[SUM] - left[SUM] - events
    spread = max(0.0, size * inside[SQUARES] * (1 + _SQUARES_ROUNDING) - events * events)
    # By Jensen's inequality, a branch for each of the bin's rows does no better than this.
    alone = _term(events, size * events * events / (events * events + spread)) if events else 0.0
    apart: float = _term(left[SUM], before) + alone + _term(later, after)
    if min(before, after) <= 0 or events == 0:
        return apart
    stray, corner = min(events, math.sqrt(spread) / 2), -math.inf
    for amount, part in ((0.0, 0.0), (stray, 0.0), (0.0, size * stray / events)):
        rest, other_part = events - amount, size - part
        corner = max(
            corner,
            _term(left[SUM] + amount, before + part) + _term(later + rest, after + other_part),
            _term(left[SUM] + rest, before + other_part) + _term(later + amount, after + part),
        )
    return min(apart, corner)


def deviances(actual: Floats, predicted: Floats | float) -> Floats:
    """Each row's deviance per unit of exposure. It takes Dask's columns too."""
    # The logarithm of a row with no events counts for nothing, but must be finite.
    is_zero = actual == 0
    surprise: Floats = actual * np.log((actual + is_zero) / (predicted + is_zero))
    return 2 * (surprise - actual + predicted)


def _losses(tallies: Floats, rates: Floats) -> Floats:
    events = tallies[:, SUM]
    logs = np.log(np.where(events > 0, np.maximum(rates, _LEAST_RATIO * means_of(tallies)), 1.0))
    return np.asarray(tallies[:, LOGS] - events * (logs + 1) + tallies[:, WEIGHT] * rates)


POISSON = Criterion(
    name="poisson",
    for_classes=False,
    leaf_values=lambda tallies: means_of(tallies)[:, None],
    losses=_losses,
    term=_term,
    constant=_constant,
    # The gain is at most the chi-squared statistic.
    screen_scale=lambda rate: 1 / rate,
    upper_bound=_upper_bound,
)
