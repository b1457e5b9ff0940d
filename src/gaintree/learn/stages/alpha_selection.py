"""Chooses cost-complexity pruning's cost per leaf by validation."""

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.learn.config import Config
from gaintree.learn.criteria import gain_per_bit, weighted_impurities
from gaintree.learn.draft import Draft
from gaintree.learn.preparation import Prepared
from gaintree.learn.stages.pessimistic import estimates_of
from gaintree.learn.stages.subtrees import cheapest_subtree
from gaintree.learn.tallies import WEIGHT, class_errors_of, means_of, squared_errors_of, weights_of
from gaintree.tree.nodes import winning_class
from gaintree.tree.results import PruningPath

# A class tree's risk is its errors, plus its log loss in bits at this rate. Without the second, a
# split that moves the probability of a rare class, but not the answer, would be worth nothing.
LOG_LOSS_WEIGHT = 0.15
# Twice the leaves must lower the validated risk by this part of the bare root's, or by one
# standard error if that is less. A penalty wavers less than a margin around the lowest point does.
SIZE_PENALTY = 0.01
# A leaf's errors are taken at their upper limit, which guards against small leaves. In a large one
# that margin would outweigh a real change of probability, so it is capped.
_CONFIDENCE, _MOST_ADDED_ERRORS = 0.15, 5.0
# The log loss of a class that a fold's tree never saw is the same at every size: keep it finite.
_LEAST_PROBABILITY = 1e-4
# On a table of this many rows, a split need only repay its search.
_FEW_ROWS = 16
# With this much evidence, the bare root is validated like any other size. With less it starts
# ahead and with more behind, by a standard error and a doubling for as much again. With none,
# it wins.
_EVEN_BITS = 4.0

_RISK, _ERRORS, _SQUARED_RISK, _BY_CLASS = range(4)


def log_loss_weight(prepared: Prepared) -> float:
    """The rate for a table. It rises where a class is so rare that the table has few bits."""
    if prepared.config.n_classes == 0:
        return 0.0
    root = prepared.class_totals / prepared.size_per_weight
    entropy = weighted_impurities(prepared.config, root[None], "entropy")[0] / root.sum()
    return float(LOG_LOSS_WEIGHT / min(1.0, entropy or 1.0))


def estimated_risks(config: Config, tallies: Floats, loss_weight: float) -> Floats:
    """What each node should lose as a leaf, judged from the rows that it was grown on."""
    if config.n_classes == 0:
        return weighted_impurities(config, tallies)
    entropies = weighted_impurities(config, tallies, "entropy")
    errors = class_errors_of(tallies)
    estimates = np.minimum(estimates_of(tallies, _CONFIDENCE), errors + _MOST_ADDED_ERRORS)
    return np.asarray(estimates + loss_weight * entropies)


def errors_against(config: Config, tallies: Floats, values: Floats) -> Floats:
    """The weight that each node's value gets wrong in its tally; for regression, squared error."""
    if config.n_classes == 0:
        return (
            squared_errors_of(tallies)
            + tallies[..., WEIGHT] * (means_of(tallies) - values[:, 0]) ** 2
        )
    right = np.take_along_axis(tallies, winning_class(values)[:, None], axis=1)
    return np.asarray(tallies.sum(axis=1) - right[:, 0])


def risks(config: Config, tallies: Floats, values: Floats, loss_weight: float) -> Floats:
    """What each node's value loses on the held-out rows of its tally, a column per node.

    The rows are the risk and the errors; for classes, then the sum of each row's squared risk,
    and the risk in each class.
    """
    errors = errors_against(config, tallies, values)
    if config.n_classes == 0:
        return np.stack((errors, errors))
    is_wrong = np.arange(config.n_classes) != winning_class(values)[:, None]
    each = is_wrong - loss_weight * np.log2(np.maximum(values, _LEAST_PROBABILITY))
    by_class = tallies * each
    return np.vstack((by_class.sum(axis=1), errors, (by_class * each).sum(axis=1), by_class.T))


def description_gain(config: Config, draft: Draft, n_columns: int) -> float:
    """The most bits that any subtree gains beyond what it takes to describe its splits.

    Validation alone cannot tell noise from a weak signal: one of a tree's many sizes often beats
    the root by luck. A split is charged for its search, its column, and half a bit per doubling of
    the table for its values, as in Schwarz's criterion.
    """
    nodes, weights = draft.nodes, weights_of(config, draft.tallies)
    per_bit = np.maximum(
        gain_per_bit(config.criterion, weighted_impurities(config, draft.tallies) / weights), 1e-300
    )
    # An outlier can gain any amount, but a split tells no more than which rows went where.
    split_information = np.bincount(
        draft.parents, (-weights * np.log2(nodes["share"]))[1:], len(nodes)
    )
    bits = (
        np.minimum(nodes["gain"] / per_bit, split_information)
        - nodes["cost"] * (split_information > 0) / per_bit
    )
    per_value = max(0.0, np.log2(weights[0] / _FEW_ROWS) / 2)
    bits -= np.log2(n_columns) + per_value
    if config.n_classes > 2:
        # Each further class is another value, which gains most of a bit by chance alone.
        bits -= max(1.0, per_value) * (np.count_nonzero(draft.tallies, axis=1) - 2)
    return -float(cheapest_subtree(draft, np.zeros(len(nodes)), 0.0, -bits)[1][0])


def sum_along_path(
    draft: Draft, alphas: Floats, as_leaf: Floats, ended: Floats, tried_alphas: Floats
) -> Floats:
    """Totals over the leaves of the tree pruned at each of `tried_alphas`, which ascend.

    `as_leaf` has a row of figures per total, and `ended` what a node adds while it is split.
    """
    removed_at = np.searchsorted(tried_alphas, alphas)
    totals = []
    for own, extra in zip(as_leaf, ended, strict=True):
        change = np.bincount(draft.parents, own[1:], len(own)) + extra - own
        changes = np.bincount(removed_at, change, len(tried_alphas) + 1)
        totals.append(own[0] + np.cumsum(changes[::-1])[-2::-1])
    return np.array(totals)


def critical_alphas(alphas: Floats) -> Floats:
    """The alpha from which each tree on the pruning path is the best, given each split's own."""
    steps = np.unique(alphas)
    # Alphas that differ by rounding alone are one step.
    return np.asarray(steps[np.append(steps[1:] > steps[:-1] * (1 + 1e-9), True)])


def select_alpha(
    config: Config,
    draft: Draft,
    alphas: Floats,
    tried_alphas: Floats,
    validated: Floats,
    class_totals: Floats,
    bits: float | None,
) -> tuple[Longs, Floats, Floats, int]:
    """The leaves, error rate and risk at each alpha tried, and the position of the best.

    `validated` has the `risks` along the path, of rows with these `class_totals`.
    `bits` is the tree's `description_gain`, if that is to count.
    """
    risk, weight = validated[_RISK], class_totals.sum()
    ones = np.ones((1, len(alphas)))
    leaves = sum_along_path(draft, alphas, ones, 0 * ones, tried_alphas)[0].round().astype(np.int64)
    # The bare root's risk has no spread within a class, so the best of the others sets the scale.
    others = risk[: max(1, len(risk) - 1)]
    best = int(np.argmax(others <= others.min() * (1 + 1e-9)))
    if config.n_classes:
        # Within classes: that a rare class costs more per row is no chance effect.
        between = (
            validated[_BY_CLASS:, best] ** 2 / np.where(class_totals > 0, class_totals, 1.0)
        ).sum()
        standard_error = np.sqrt(max(0.0, validated[_SQUARED_RISK, best] - between))
    else:
        # As for normal residuals: a tally holds no fourth powers.
        standard_error = risk[best] * np.sqrt(2 / weight)
    penalty = min(SIZE_PENALTY * risk[-1], standard_error)
    penalised = risk + penalty * np.log2(leaves)
    if bits is not None:
        handicap = (bits / _EVEN_BITS - 1) * (standard_error + penalty)
        penalised[-1] += handicap if bits > 0 else -np.inf
    good = penalised <= penalised.min() + 1e-9 * risk[-1]
    errors, rates = np.maximum(validated[[_ERRORS, _RISK]] / weight, 0.0)
    return leaves, errors, rates, int(np.flatnonzero(good)[-1])


def penalised_risk(path: PruningPath | None) -> float:
    """The chosen tree's validated risk with its leaves paid for, to compare it with another."""
    if path is None:
        return np.inf
    doublings = np.log2(path.leaves[path.chosen])
    # Rounded, so that two paths which differ by the order of their sums are tied.
    return round(float(path.risks[path.chosen] + SIZE_PENALTY * path.risks[-1] * doublings), 9)
