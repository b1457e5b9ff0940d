"""The ways to grow the default tree, among which validation chooses."""

from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.learn.config import BY_GAIN, NO_LIMIT
from gaintree.learn.criteria import CRITERION_IDS
from gaintree.learn.learner import Learner
from gaintree.learn.rows import LocalRows
from gaintree.learn.stages import alpha_selection
from gaintree.learn.stages.cost_complexity import folds
from gaintree.learn.teacher.rows import taught_costs, taught_values, teach
from gaintree.tree.results import PruningPath

# A smaller table has nothing to teach, and its tree can be checked by hand.
LEAST_TAUGHT_ROWS = 100
# The fewest observations in a leaf, unless that is over this part of the table.
CLASS_LEAF, NUMBER_LEAF, _MOST_LEAF_SHARE = 12, 3, 0.05
# Each grown node counts every class, and most nodes would only part strays that pruning then joins.
# So with many classes that are large on average, a node is split only if one has these rows in it.
MANY_CLASSES, _LARGE_CLASS, LEAST_CLASS = 100, 20, 3
# A taught tree keeps the splits that save this part of what all its splits save.
NUMBER_SHARE, CLASS_SHARE = 0.001, 0.002
# For classes, they must save these bits more, and the leaves are at most this times √rows.
LEAST_BITS, LEAVES_PER_ROOT = 0.4, 0.5
# To replace a taught tree, another must have this part less squared error, or fewer errors.
LESS_ERROR, FEWER_ERRORS = 0.07, 0.2
# Or less log loss: by this part of chance, and this part of the saving for each doubling of leaves.
CHANCE_SHARE, DOUBLING_SHARE = 0.15, 0.04


def variants(learner: Learner, distinct: LocalRows | None) -> list[Learner]:
    """The learner's own way and at most one other, the preferred one first."""
    recipe, settings, prepared = learner.recipe, learner.settings, learner.rows.prepared
    if not recipe.has_variants or not folds(learner):
        return [learner]
    is_regression = prepared.config.n_classes == 0
    least = NUMBER_LEAF if is_regression else CLASS_LEAF
    least = min(least, int(_MOST_LEAF_SHARE * learner.n_observations))
    if is_regression:
        learner = replace(learner, recipe=replace(recipe, min_leaf_rows=least))
    if MANY_CLASSES <= prepared.config.n_classes <= learner.n_observations / _LARGE_CLASS:
        recipe = replace(recipe, min_class_rows=LEAST_CLASS)
        learner = replace(learner, recipe=recipe)
    # These are measured on the rows' own targets, or with their class weights.
    is_weighed = settings.class_weight is not None and settings.min_weight_fraction_leaf
    if settings.criterion or settings.min_impurity_decrease or is_weighed or distinct is None:
        return [learner]
    if np.count_nonzero(prepared.class_totals) > 2:
        config = recipe.config._replace(
            criterion=CRITERION_IDS["gini"], ranking=BY_GAIN, patience=NO_LIMIT
        )
        return [learner, replace(learner, recipe=replace(recipe, criterion="gini", config=config))]
    if learner.n_observations < LEAST_TAUGHT_ROWS or np.ptp(distinct.table.target) == 0:
        return [learner]
    learner = replace(learner, rows=distinct, recipe=replace(learner.recipe, most_repeats=1))
    recipe = replace(
        learner.recipe,
        costs=taught_costs,
        min_leaf_rows=least,
        wanted_size=_taught_size,
        leaf_values=partial(taught_values, prepared),
    )
    taught = teach(distinct, learner.row_weight, folds(learner), learner.threads)
    return [replace(learner, rows=taught, recipe=recipe), learner]


def _taught_size(path: PruningPath, n_observations: float) -> int:
    """By the teacher's figures, which waver far less with the sample than validated ones do."""
    saved = (path.alphas[1:] * -np.diff(path.leaves)).sum()
    if path.log_losses is None:
        return int(np.searchsorted(path.alphas, NUMBER_SHARE * saved, side="right")) - 1
    alpha = CLASS_SHARE * saved + LEAST_BITS / n_observations
    few_enough = np.argmax(path.leaves <= LEAVES_PER_ROOT * np.sqrt(n_observations))
    return int(max(np.searchsorted(path.alphas, alpha, side="right") - 1, few_enough))


def best_variant(learners: list[Learner]) -> int:
    """The position of the one that validated best, once they have run."""
    first, second = learners[0].pruning_path, learners[-1].pruning_path
    if first is None or second is None or first is second:
        return int(first is None and second is not None)
    doublings = np.log2(second.leaves[second.chosen] / first.leaves[first.chosen])
    if learners[0].recipe.wanted_size:
        return int(_beats_taught(second, first, doublings, learners[0].n_observations))
    price = alpha_selection.SAVED_SHARE * first.risks[-1] * doublings
    return int(second.risks[second.chosen] + price < first.risks[first.chosen] * (1 - 1e-9))


def _beats_taught(own: PruningPath, taught: PruningPath, doublings: float, n_rows: float) -> bool:
    own_errors, errors = own.errors[own.chosen], taught.errors[taught.chosen]
    if own.log_losses is None or taught.log_losses is None:
        return bool(own_errors < (1 - LESS_ERROR) * errors)
    root, loss = taught.log_losses[[-1, taught.chosen]]
    saved = max(root - loss, 1e-300)
    # The less there is to save, the less log loss tells of ranking, at which the teacher is better.
    lead = min(CHANCE_SHARE * alpha_selection.chance_loss(taught, n_rows) * root / saved, saved)
    lead += DOUBLING_SHARE * saved * doublings
    loses_less = own.log_losses[own.chosen] + lead < loss * (1 - 1e-9)
    return bool(loses_less or own_errors < (1 - FEWER_ERRORS) * errors)
