"""Orders of a column's levels, in which a cut may part them well.

With many amounts, each class is given a score, and levels are ordered by their rows' mean score.
"""

import math

from gaintree.arrays import Floats
from gaintree.compiler import inlined, jitable
from gaintree.learn.criteria import screen_scale, term
from gaintree.learn.hashing import mix
from gaintree.learn.sorting import sort_keys
from gaintree.learn.splitter.levels import span_of
from gaintree.learn.splitter.sums import (
    AMOUNTS,
    LEFT,
    PROMISE,
    SCORES,
    TOTAL,
    WEIGHT,
    ParentInfo,
    Scratch,
)
from gaintree.learn.tallies import clear

# Up to this many classes, each gives an order. Of more, only some do, and one is for them all.
FEW_CLASSES, _TRIED_CLASSES = 32, 8
_AVERAGINGS = 8
# Levels are ordered by their mean to this many steps of its spread, so that rounding, which
# differs with the order of the rows, does not reorder equal means. Averaged scores round more.
_MEAN_STEPS, _SCORE_STEPS = 2.0**36, 2.0**16


@inlined
def count_orders(parent: ParentInfo) -> int:
    """How many orders there are to try."""
    return parent.n_amounts if parent.n_amounts <= FEW_CLASSES else _TRIED_CLASSES + 1


@inlined
def order_levels(parent: ParentInfo, scratch: Scratch, n_levels: int, turn: int) -> None:
    """Leave an order in `scratch.sorter`. The turns must come one after another, from 0."""
    levels, scores, steps = scratch.level_sums, scratch.sums[SCORES], _MEAN_STEPS
    are_few = parent.n_amounts <= FEW_CLASSES
    if len(scratch.rank) == 0:
        per_square = screen_scale(parent.criterion, scratch.sums[TOTAL, AMOUNTS] / parent.weight)
        steps /= math.sqrt(parent.weighted_impurity / parent.weight / per_square)
    elif turn == _TRIED_CLASSES and not are_few:
        _principal_scores(parent, scratch, n_levels)
        steps = _SCORE_STEPS
    elif parent.n_amounts > 1:
        clear(scores[: AMOUNTS + parent.n_amounts])
        scores[AMOUNTS + turn if are_few else _next_class(parent, scratch, n_levels, turn)] = 1.0
    for level in range(n_levels):
        amount = levels[level, AMOUNTS] if parent.n_amounts == 1 else _score(scratch, scores, level)
        mean = steps * amount / levels[level, WEIGHT]
        scratch.sorter.keys[level] = math.floor(max(-4e18, min(mean + 0.5, 4e18)))
    sort_keys(scratch.sorter, n_levels)


@inlined
def _score(scratch: Scratch, scores: Floats, level: int) -> float:
    result = 0.0
    for count in scratch.counts[span_of(scratch, level)]:
        result += count["amount"] * scores[count["at"]]
    return result


@jitable
def _next_class(parent: ParentInfo, scratch: Scratch, n_levels: int, turn: int) -> int:
    """Of the classes not yet tried, the one that gains most from a branch for every level."""
    promise, total = scratch.sums[PROMISE], scratch.sums[TOTAL]
    if turn == 0:
        for at in range(AMOUNTS, AMOUNTS + parent.n_amounts):
            promise[at] = -term(parent.criterion, total[at], parent.weight)
        for level in range(n_levels):
            weight = scratch.level_sums[level, WEIGHT]
            for count in scratch.counts[span_of(scratch, level)]:
                promise[count["at"]] += term(parent.criterion, count["amount"], weight)
    best = AMOUNTS
    for at in range(AMOUNTS, AMOUNTS + parent.n_amounts):
        if promise[at] > promise[best] + parent.tolerance:
            best = at
    promise[best] = -math.inf
    return best


@jitable
def _principal_scores(parent: ParentInfo, scratch: Scratch, n_levels: int) -> None:
    """Scores in which the levels differ most: the first axis of a correspondence analysis.

    From an arbitrary start, each class takes the mean score of its rows' levels, again and again.
    """
    scores, sums, total = scratch.sums[SCORES], scratch.sums[LEFT], scratch.sums[TOTAL]
    classes = range(AMOUNTS, AMOUNTS + parent.n_amounts)
    for at in classes:
        scores[at] = mix(0, at) % 1024 / 1024
    for _ in range(_AVERAGINGS):
        clear(sums[: AMOUNTS + parent.n_amounts])
        for level in range(n_levels):
            mean = _score(scratch, scores, level) / scratch.level_sums[level, WEIGHT]
            for count in scratch.counts[span_of(scratch, level)]:
                sums[count["at"]] += count["amount"] * mean
        lowest, highest = math.inf, -math.inf
        for at in classes:
            scores[at] = sums[at] / total[at]
            lowest, highest = min(lowest, scores[at]), max(highest, scores[at])
        # Where the levels are all alike, rounding must not be blown up into an order.
        for at in classes:
            scores[at] = (scores[at] - lowest) / max(highest - lowest, 1 / _SCORE_STEPS)
