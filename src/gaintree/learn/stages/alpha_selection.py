"""Chooses cost-complexity pruning's cost per leaf by validation."""

import math

import numpy as np

from gaintree.arrays import Floats
from gaintree.learn.config import Config
from gaintree.learn.criteria import CRITERIA, weighted_impurities
from gaintree.learn.draft import Draft
from gaintree.learn.stages.pessimistic import estimates_of
from gaintree.learn.tallies import class_errors_of
from gaintree.tree.nodes import winning_class
from gaintree.tree.results import PruningPath

# A class tree's risk is its errors, plus its log loss in bits at this rate. Without the second, a
# split that moves the probability of a rare class, but not the answer, would be worth nothing.
LOG_LOSS_WEIGHT = 0.15
# Twice the leaves must save these parts of what the best size saves, and of what it still loses.
DOUBLING_SAVED, DOUBLING_LOST = 0.015, 0.003
# Over all the held-out rows, the best size for noise seldom saves this many bits; or on a small
# table, this many for each row.
CHANCE_BITS, CHANCE_PER_ROW = 13.0, 0.05
# A size clearly beats another if that loses this part more.
CLEAR_LEAD = 0.02
# A leaf's errors are taken at their upper limit, which guards against small leaves. In a large one
# that margin would outweigh a real change of probability, so it is capped.
_CONFIDENCE, _MOST_ADDED_ERRORS = 0.15, 5.0
# The log loss of a class that a fold's tree never saw is the same at every size: keep it finite.
_LEAST_PROBABILITY = 1e-4


def log_loss_weight(config: Config, root: Floats) -> float:
    """The errors that a bit is worth. More where a class is so rare that a table has few bits."""
    if config.n_classes == 0:
        return 0.0
    entropy = weighted_impurities(config, root[None], "entropy")[0] / root.sum()
    return float(LOG_LOSS_WEIGHT / min(1.0, entropy or 1.0))


def estimated_risks(config: Config, draft: Draft) -> Floats:
    """What each node should lose as a leaf, judged from the rows that it was grown on."""
    if config.n_classes == 0:
        return weighted_impurities(config, draft.tallies)
    tallies = draft.tallies / config.row_weight
    errors = class_errors_of(tallies)
    estimates = np.minimum(estimates_of(tallies, _CONFIDENCE), errors + _MOST_ADDED_ERRORS)
    bits = weighted_impurities(config, tallies, "entropy")
    return np.asarray(config.row_weight * (estimates + log_loss_weight(config, tallies[0]) * bits))


def errors_against(config: Config, tallies: Floats, values: Floats) -> Floats:
    """The weight that each node's value gets wrong in its tally; for a number, what it loses."""
    if config.n_classes == 0:
        return CRITERIA[config.criterion].losses(tallies, values[:, 0])
    right = np.take_along_axis(tallies, winning_class(values)[:, None], axis=1)
    return np.asarray(tallies.sum(axis=1) - right[:, 0])


def losses(config: Config, tallies: Floats, values: Floats) -> Floats:
    """The errors, and the log loss in bits, of each node's value on the rows of its tally."""
    errors = errors_against(config, tallies, values)
    if config.n_classes == 0:
        return np.stack((errors, 0 * errors))
    met = np.nonzero(tallies > 0)  # of many classes, a node meets few
    bits = -tallies[met] * np.log2(np.maximum(values[met], _LEAST_PROBABILITY))
    return np.stack((errors, np.bincount(met[0], bits, len(errors))))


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


def loss_of(path: PruningPath) -> Floats:
    """Each size's validated log loss, or squared error."""
    return path.risks if path.log_losses is None else path.log_losses


def bit_loss(config: Config, path: PruningPath) -> float:
    """The loss that is one bit of evidence. For numbers, that of a normal distribution."""
    noise = max(config.least_noise, float(path.risks.min()))
    return math.log(2) * (2 * noise if path.log_losses is None else 1)


def is_chance(config: Config, path: PruningPath, bits_per_row: float) -> bool:
    """Whether no size does better than the bare root by more than noise might."""
    losses, bits = loss_of(path), min(bits_per_row, CHANCE_PER_ROW)
    return bool(losses[-1] - losses.min() <= bits * bit_loss(config, path))


def best_size(path: PruningPath) -> int:
    """The position of the size with the least risk, once each doubling of leaves is paid for."""
    risks = path.risks
    penalty = DOUBLING_SAVED * (risks[-1] - risks.min()) + DOUBLING_LOST * risks.min()
    # Where next to nothing is lost, the last few errors are worth mending.
    penalised = risks + min(penalty, risks.min() / 2) * np.log2(path.leaves)
    return int(np.flatnonzero(penalised <= penalised.min() + 1e-9 * risks[-1])[-1])


def nearest_size(path: PruningPath, wanted: int) -> int:
    """The position of the largest size, from `wanted` down, that no smaller one clearly beats."""
    losses = loss_of(path)[wanted:]
    return wanted + int(np.argmax(losses <= losses.min() * (1 + CLEAR_LEAD)))
