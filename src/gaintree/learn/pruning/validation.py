"""Chooses cost-complexity pruning's cost per leaf by validation."""

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.learn.criteria import losses_of
from gaintree.learn.grown import Grown
from gaintree.learn.plan import ENTROPY, Plan
from gaintree.learn.pruning.held_out import errors_against
from gaintree.learn.pruning.pessimistic import estimates_of
from gaintree.learn.pruning.subtrees import cheapest_subtree
from gaintree.learn.search.node import gain_per_bit
from gaintree.learn.tallies import weights_of
from gaintree.tree.nodes import winning_class

# A class tree's risk is its errors, plus its log loss in bits at this rate. Without the second, a
# split that moves the probability of a rare class, but not the answer, would be worth nothing.
ERRORS_PER_BIT = 0.25
# The smallest tree within this many standard errors of the least validated risk is chosen.
STANDARD_ERRORS = 0.25
_CONFIDENCE = 0.25
# The log loss of a class that a fold's tree never saw is the same at every size: keep it finite.
_LEAST_PROBABILITY = 1e-4
# On a table of this many rows, a split need only repay its search.
_FEW_ROWS = 16

_RISK, _ERRORS, _SQUARED_RISK, _BY_CLASS = range(4)


def estimated_risks(plan: Plan, tallies: Floats) -> Floats:
    """What each node should lose as a leaf, judged from the rows that it was grown on."""
    if plan.n_classes == 0:
        return losses_of(plan, tallies)
    entropies = losses_of(plan._replace(impurity=ENTROPY), tallies)
    return estimates_of(tallies, _CONFIDENCE) + ERRORS_PER_BIT * entropies


def risks(plan: Plan, tallies: Floats, values: Floats) -> Floats:
    """What each node's value loses on the held-out rows of its tally, a column per node.

    The rows are the risk and the errors; for classes, then the sum of each row's squared risk,
    and the risk in each class.
    """
    errors = errors_against(plan, tallies, values)
    if plan.n_classes == 0:
        return np.stack((errors, errors))
    is_wrong = np.arange(plan.n_classes) != winning_class(values)[:, None]
    each = is_wrong - ERRORS_PER_BIT * np.log2(np.maximum(values, _LEAST_PROBABILITY))
    by_class = tallies * each
    return np.vstack((by_class.sum(axis=1), errors, (by_class * each).sum(axis=1), by_class.T))


def beats_chance(plan: Plan, grown: Grown, n_columns: int) -> bool:
    """Whether some subtree gains more than it takes to describe its splits.

    Validation alone cannot say: of the many sizes of a tree grown on noise, one often beats the
    root by luck. A split is charged for its search, its column, and half a bit per doubling of
    the table for its values, as in Schwarz's criterion.
    """
    losses, weights = losses_of(plan, grown.tallies), weights_of(plan, grown.tallies)
    bits = np.log2(n_columns) + max(0.0, np.log2(weights[0] / _FEW_ROWS) / 2)
    charges = grown.nodes["cost"] + bits * gain_per_bit(plan, losses / weights)
    return bool(cheapest_subtree(grown, losses, 0.0, charges)[0][0])


def along_path(
    grown: Grown, alphas: Floats, as_leaf: Floats, kept: Floats, asked: Floats
) -> Floats:
    """Totals over the leaves of the tree pruned at each alpha `asked`, which ascend.

    `as_leaf` has a row of figures per total, and `kept` what a node adds while it is split.
    """
    removed_at = np.searchsorted(asked, alphas)
    totals = []
    for own, extra in zip(as_leaf, kept, strict=True):
        change = np.bincount(grown.parents, own[1:], len(own)) + extra - own
        changes = np.bincount(removed_at, change, len(asked) + 1)
        totals.append(own[0] + np.cumsum(changes[::-1])[-2::-1])
    return np.array(totals)


def path_alphas(alphas: Floats) -> Floats:
    """An alpha for each tree on the pruning path: between those at which it starts and ends."""
    steps = np.unique(alphas)
    # Alphas that differ by rounding alone are one step.
    steps = steps[np.append(steps[1:] > steps[:-1] * (1 + 1e-9), True)]
    between = np.sqrt(steps[:-1] * steps[1:])
    return np.append(between, np.inf)


def choose_size(
    plan: Plan, grown: Grown, alphas: Floats, asked: Floats, validated: Floats, held: Floats
) -> tuple[Longs, Floats, Floats, int]:
    """The leaves, error rate and risk at each alpha asked, and the position of the best.

    `validated` has the `risks` along the path, of rows whose weight in each class is `held`.
    """
    risk, weight = validated[_RISK], held.sum()
    ones = np.ones((1, len(alphas)))
    leaves = along_path(grown, alphas, ones, 0 * ones, asked)[0].round().astype(np.int64)
    best = int(np.argmax(risk <= risk.min() * (1 + 1e-9)))
    if plan.n_classes:
        # Within classes: that a rare class costs more per row is no chance effect.
        between = (validated[_BY_CLASS:, best] ** 2 / np.where(held > 0, held, 1.0)).sum()
        spread = np.sqrt(max(0.0, validated[_SQUARED_RISK, best] - between))
    else:
        # As for normal residuals: a tally holds no fourth powers.
        spread = risk[best] * np.sqrt(2 / weight)
    good = risk <= risk[best] + STANDARD_ERRORS * spread + 1e-9 * risk[-1]
    errors, rates = np.maximum(validated[[_ERRORS, _RISK]] / weight, 0.0)
    return leaves, errors, rates, int(np.flatnonzero(good)[-1])
