"""Entropy, in bits. Its fall is the information gain."""

import math

import numpy as np

from gaintree.compiler import inlined, jitable
from gaintree.learn.criteria.criterion import Criterion, corner_bound

# Most counts are small whole numbers, and looking one up is several times faster than `log2`.
_LOGS = np.array([0.0, *map(math.log2, range(1, 4096))])  # those of NumPy vary with the processor


@jitable
def log2(count: float) -> float:
    """The logarithm of a positive count."""
    if count < len(_LOGS) and count == int(count):
        return float(_LOGS[np.uint64(count)])
    return math.log2(count)


@inlined
def entropy_term(count: float, weight: float) -> float:
    """Minus the bits that it takes to name `count` rows among `weight`."""
    return count * (log2(count) - log2(weight)) if count > 0 and weight > 0 else 0.0


@inlined
def _count_term(count: float) -> float:
    return count * log2(count) if count > 0 else 0.0


def _may_reach(left: float, n_left: float, right: float, n_right: float, needed: float) -> bool:
    return left + right - (_count_term(n_left) + _count_term(n_right)) >= needed


ENTROPY = Criterion(
    name="entropy",
    for_classes=True,
    term=entropy_term,
    constant=lambda _tally, _weight: 0.0,
    gain_per_bit=lambda _impurity: 1.0,
    # The gain is at most the chi-squared statistic.
    screen_scale=lambda rate: 1 / max(rate * (1 - rate) * math.log(2), 1e-300),
    count_term=_count_term,
    may_reach=_may_reach,
    purity_from=lambda terms, weight: terms - _count_term(weight),
    upper_bound=corner_bound(entropy_term),
)
