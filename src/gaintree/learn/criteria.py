"""Gini impurity, entropy and squared error, each written once.

A set's weighted impurity, its *loss*, is a constant less its *purity*, and purity is a sum with
one `part` for each class (or a single one, for the sum of a regression's targets):

    Gini           loss = n   - sum(count**2 / n)
    entropy        loss = 0   - sum(count * log2(count / n))
    squared error  loss = Σy² - (Σy)**2 / n

The constants cancel across a split, so its gain is its branches' purity less its node's.
"""

import math

import numpy as np

from gaintree.arrays import Floats
from gaintree.compiler import Kernel, inlined, jitable
from gaintree.learn.config import ENTROPY, GINI, Config
from gaintree.learn.tallies import SQUARES, SUM, WEIGHT, tally_weight

# Most counts are small whole numbers, and looking one up is several times faster than `log2`.
_LOGS = np.log2(np.maximum(np.arange(4096.0), 1.0))


@jitable
def log2(count: float) -> float:
    """The logarithm of a positive count."""
    if count < len(_LOGS) and count == int(count):
        return float(_LOGS[np.uint64(count)])
    return math.log2(count)


@inlined
def part(impurity: int, amount: float, weight: float) -> float:
    """What one class's weight, or the sum of targets, adds to the purity of a set of `weight`."""
    if weight <= 0:
        return 0.0
    if impurity == ENTROPY:
        return amount * (log2(amount) - log2(weight)) if amount > 0 else 0.0
    return amount * amount / weight


@inlined
def parts(impurity: int, left: float, left_weight: float, amount: float, weight: float) -> float:
    """Both sides' `part` when `left` of `amount` goes left. It is convex in the two lefts."""
    right = part(impurity, amount - left, weight - left_weight)
    return part(impurity, left, left_weight) + right


@jitable
def tally_loss(config: Config, tally: Floats) -> float:
    """A tally's impurity times its weight; exactly zero if it is pure."""
    if config.n_classes == 0:
        return max(0.0, float(tally[SQUARES] - part(config.impurity, tally[SUM], tally[WEIGHT])))
    weight = tally_weight(config, tally)
    loss = weight if config.impurity == GINI else 0.0
    n_present = 0
    for label in range(config.n_classes):
        loss -= part(config.impurity, tally[label], weight)
        n_present += tally[label] > 0
    return max(0.0, loss) if n_present > 1 else 0.0


def losses_of(config: Config, tallies: Floats) -> Floats:
    """`tally_loss` for each of many tallies."""
    losses = np.empty(len(tallies))
    _LOSSES.sized(len(tallies))(config, tallies, losses)
    return losses


def _losses(config: Config, tallies: Floats, losses: Floats) -> None:
    for index, tally in enumerate(tallies):
        losses[index] = tally_loss(config, tally)


_LOSSES = Kernel(_losses)
