"""The ways to grow the default tree, among which validation chooses."""

from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.learn.config import BY_GAIN, NO_LIMIT, Config
from gaintree.learn.criteria import CRITERION_IDS
from gaintree.learn.draft import Draft
from gaintree.learn.folds import Fold
from gaintree.learn.learner import Learner, impurity_costs
from gaintree.learn.rows import LocalRows
from gaintree.learn.stages import alpha_selection
from gaintree.learn.stages.cost_complexity import folds
from gaintree.learn.teacher.rows import TaughtRows, taught_costs, taught_values
from gaintree.learn.teacher.teaching import teach
from gaintree.tree.results import PruningPath

# A smaller table has nothing to teach, and its tree can be checked by hand.
LEAST_TAUGHT_ROWS = 100
# From this many observations, the tree that is validated is the one that is kept.
HUGE_TABLE, HUGE_HOLD_OUT = 200_000, Fold(0, 10)
# The fewest observations in a leaf; in a table of less than this many, fewer in proportion.
CLASS_LEAF, NUMBER_LEAF, SMALL_TABLE = 10, 3, 300
# Each grown node counts every class, and most nodes would only part strays that pruning then joins.
# So with many classes that are large on average, a node is split only if one has these rows in it.
MANY_CLASSES, _LARGE_CLASS, LEAST_CLASS = 100, 20, 3
# A taught tree's split must explain this part of a number's variance. For classes and rates it must
# save one bit, and this part of what all the splits save.
VARIANCE_SHARE, SAVED_SHARE = 0.0006, 0.001
# The labels' own tree replaces a taught one if it loses this part less, or beats the teacher too.
LEAST_LEAD = 0.1


def variants(learner: Learner, distinct: LocalRows | None) -> list[Learner]:
    """The learner's own way and at most one other, the preferred one first."""
    recipe, settings, prepared = learner.recipe, learner.settings, learner.rows.prepared
    if not recipe.has_variants or not folds(learner):
        return [learner]
    is_regression = prepared.config.n_classes == 0
    least = NUMBER_LEAF if is_regression else CLASS_LEAF
    least = int(least * min(1, learner.n_observations / SMALL_TABLE))
    if is_regression:
        learner = replace(learner, recipe=replace(recipe, min_leaf_rows=least))
    if MANY_CLASSES <= prepared.config.n_classes <= learner.n_observations / _LARGE_CLASS:
        recipe = replace(recipe, min_class_rows=LEAST_CLASS)
        learner = replace(learner, recipe=recipe)
    if distinct is None and learner.n_observations >= HUGE_TABLE:
        return [replace(learner, recipe=replace(learner.recipe, held_out=HUGE_HOLD_OUT))]
    # These are measured on the rows' own targets, or with their class weights.
    is_weighed = settings.class_weight is not None and settings.min_weight_fraction_leaf
    is_chosen = settings.criterion not in {None, "poisson"}
    if is_chosen or settings.min_impurity_decrease or is_weighed or distinct is None:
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
        own_size=partial(_taught_size, prepared.config),
        leaf_values=partial(taught_values, prepared),
    )
    taught = teach(distinct, learner.row_weight, folds(learner), learner.threads)
    return [replace(learner, rows=taught, recipe=recipe), learner]


def _taught_size(config: Config, path: PruningPath, n_observations: float) -> int:
    """By the teacher's figures, which waver far less with the sample than validated ones do."""
    alpha = VARIANCE_SHARE * path.errors[-1]
    if config.n_classes or config.is_rate:
        bit = alpha_selection.bit_loss(config, path) if config.is_rate else 1.0
        alpha = max(bit / n_observations, SAVED_SHARE * path.alphas[1:] @ -np.diff(path.leaves))
    return alpha_selection.nearest_size(path, int(np.searchsorted(path.alphas, alpha, "right")) - 1)


def best_variant(learners: list[Learner], drafts: list[Draft]) -> int:
    """The position of the best, given the tree that each has made."""
    first, second = learners[0].pruning_path, learners[-1].pruning_path
    if first is None or second is None or first is second:
        return int(first is None and second is not None)
    if isinstance(rows := learners[0].rows, TaughtRows):
        taught, own = (alpha_selection.loss_of(path)[path.chosen] for path in (first, second))
        is_better = own < np.clip(rows.teacher_loss, (1 - LEAST_LEAD) * taught, taught)
        return int(is_better or _is_sharper(learners[0].config, *drafts))
    doublings = np.log2(second.leaves[second.chosen] / first.leaves[first.chosen])
    price = alpha_selection.SAVED_SHARE * first.risks[-1] * doublings
    return int(second.risks[second.chosen] + price < first.risks[first.chosen] * (1 - 1e-9))


def _is_sharper(config: Config, taught: Draft, own: Draft) -> bool:
    """A teacher's coarse bins blur an exact rule, by too few rows for validation to tell."""
    blurred, sharp = (
        impurity_costs(config, each)[each.nodes["n_children"] == 0].sum() for each in (taught, own)
    )
    return own.n_leaves <= taught.n_leaves and bool(sharp <= blurred / 2)
