"""Chooses cost-complexity pruning's cost per leaf by validation."""

from collections.abc import Sequence

import numpy as np

from gaintree.arrays import Floats
from gaintree.learn.grown import Grown
from gaintree.learn.plan import Plan
from gaintree.learn.pruning.held_out import errors_against
from gaintree.learn.tallies import weights_of
from gaintree.tree.nodes import winning_class
from gaintree.tree.results import PruningPath

# The part of a class tree's risk that is its Brier score. The rest is its errors. Without it, a
# split that moves the probability of a rare class, but not the answer, would be worth nothing.
BRIER_PART = 0.25
# The smallest tree within this many standard errors of the least validated risk is chosen.
STANDARD_ERRORS = 0.25

_RISK, _SQUARED_RISK, _ERRORS, _WEIGHT = range(4)


def risks(plan: Plan, tallies: Floats, values: Floats) -> Floats:
    """Shape (4, nodes): what each node's value loses on the rows of its tally.

    The four are the risk, the sum of its squares by row, the errors, and the weight.
    """
    errors, weights = errors_against(plan, tallies, values), weights_of(plan, tallies)
    if plan.n_classes == 0:
        return np.stack((errors, np.zeros(len(errors)), errors, weights))
    brier = 1 - 2 * values + (values * values).sum(axis=1, keepdims=True)
    is_wrong = np.arange(plan.n_classes) != winning_class(values)[:, None]
    by_class = (1 - BRIER_PART) * is_wrong + BRIER_PART * brier
    risk = tallies * by_class
    return np.stack((risk.sum(axis=1), (risk * by_class).sum(axis=1), errors, weights))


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
    plan: Plan,
    grown: Grown,
    alphas: Floats,
    asked: Floats,
    validated: Sequence[Floats],
    repeats: int,
) -> PruningPath:
    """The pruning path, given `risks` along it for each fold."""
    risk, squared, errors, weight = np.sum(validated, axis=0) / repeats
    ones = np.ones((1, len(alphas)))
    leaves = along_path(grown, alphas, ones, 0 * ones, asked)[0].round().astype(np.int64)
    best = int(np.argmin(risk))
    if plan.n_classes:
        spread = np.sqrt(max(0.0, squared[best] - risk[best] ** 2 / weight[best]))
    else:
        # As for normal residuals: a tally holds no fourth powers.
        spread = risk[best] * np.sqrt(2 / weight[best])
    good = risk <= risk[best] + STANDARD_ERRORS * spread + 1e-9 * risk[-1]
    chosen = int(np.flatnonzero(good)[-1])
    return PruningPath(
        leaves=leaves,
        alphas=np.minimum(asked, 2 * alphas[0]),
        errors=np.maximum(errors / weight, 0.0),
        risks=np.maximum(risk / weight, 0.0),
        chosen=chosen,
        n_folds=len(validated) // repeats,
    )
