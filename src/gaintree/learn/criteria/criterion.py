"""What a criterion must say, and what it may leave to the defaults.

A set's weighted impurity is a `constant` less its *purity*. Purity is a sum with one
`term` for each class, or a single one for the sum of a regression's targets:

    Gini           n   - sum(count**2 / n)
    entropy        0   - sum(count * log2(count / n))
    squared error  Σy² - (Σy)**2 / n
    Poisson        Σ y log y - Σy * log(Σy / n)

The constants cancel across a split, so its gain is its branches' purity less its node's.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gaintree.arrays import Floats
from gaintree.compiler import jitable
from gaintree.learn.tallies import WEIGHT, means_of, squared_errors_of

Term = Callable[[float, float], float]
Bound = Callable[[Floats, Floats, Floats], float]


def _class_shares(tallies: Floats) -> Floats:
    return np.asarray(tallies / tallies.sum(axis=1, keepdims=True))


def _squared_errors(tallies: Floats, values: Floats) -> Floats:
    return squared_errors_of(tallies) + tallies[:, WEIGHT] * (means_of(tallies) - values) ** 2


def _purity_from_squares(squares: float, weight: float) -> float:
    # What rounding leaves in a running sum must not be blown up by a tiny weight.
    return min(squares / weight, weight) if weight > 0 else 0.0


class Criterion(NamedTuple):
    """A measure of impurity. Kernels call all its functions but `leaf_values` and `losses`.

    The last five only save time. Their defaults rule out nothing, so every cut is scored.

    Attributes:
        name: As the `criterion` parameter and the model file spell it.
        for_classes: Whether its statistics are class counts, or the moments of a number.
        term: The purity of an amount within a set of some weight. It is convex in the two.
        constant: That of a tally of some weight.
        leaf_values: What nodes with these tallies predict.
        losses: For a number, what predictions lose on the rows of tallies, in weighted impurity.
        gain_per_bit: The gain that is one bit of evidence, at a node of some impurity. The default
            suits a gain that is the impurity times a chi-squared statistic.
        screen_scale: With two classes or a number, given the node's mean amount: a factor such that
            no cut gains more than `factor * excess**2 * n / (n_left * n_right)`, where the excess
            is the left side's amount less its even share.
        count_term: With more classes, a function of a count whose sums `may_reach` compares.
        may_reach: Whether two sides with these sums and weights may have the purity needed.
        purity_from: The purity of a set with such a sum and weight, which steers the grouping of
            many levels. The default is Gini's.
        upper_bound: The most purity of a cut in a bin, from tallies before it, in it and of all.
    """

    name: str
    for_classes: bool
    term: Term
    constant: Callable[[Floats, float], float]
    leaf_values: Callable[[Floats], Floats] = _class_shares
    losses: Callable[[Floats, Floats], Floats] = _squared_errors
    gain_per_bit: Callable[[Any], Any] = lambda impurity: 2 * math.log(2) * impurity
    screen_scale: Callable[[float], float] = lambda _mean: math.inf
    count_term: Callable[[float], float] = lambda count: count * count
    may_reach: Callable[[float, float, float, float, float], bool] = lambda *_: True
    purity_from: Term = _purity_from_squares
    upper_bound: Bound = lambda _left, _inside, _total: math.inf


def corner_bound(term: Term) -> Bound:
    """The `upper_bound` of a criterion for classes.

    A cut inside a bin sends left all the earlier bins and some of the bin's own rows. So for each
    class, the left side's (rows of the class, other rows) lie in a box. The class's two terms are
    convex there, and so greatest at a corner:

        others
          ^   +-------+ the whole bin
          |   |   __/ |
          |   | _/    |   <- the path of the cuts
          |   +-------+
          | none of it
          +------------> class
    """

    def upper_bound(left: Floats, inside: Floats, total: Floats) -> float:
        before = size = weight = purity = 0.0
        for label in range(len(total)):
            before, size, weight = before + left[label], size + inside[label], weight + total[label]
        for label in range(len(total)):
            if total[label] > 0:
                corner = -math.inf
                for own in (0.0, inside[label]):
                    for others in (0.0, size - inside[label]):
                        count, n_left = left[label] + own, before + own + others
                        right = term(total[label] - count, weight - n_left)
                        corner = max(corner, term(count, n_left) + right)
                purity += corner
        return purity

    upper_bound.__qualname__ = f"{term.__module__}.bound"
    return jitable(upper_bound)
