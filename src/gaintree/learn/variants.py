"""The ways to grow the default tree, among which validation chooses."""

from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.learn.config import BY_GAIN, NO_LIMIT, Config
from gaintree.learn.criteria import CRITERION_IDS
from gaintree.learn.draft import Draft
from gaintree.learn.folds import Fold
from gaintree.learn.learner import Learner, Recipe, impurity_costs
from gaintree.learn.rows import LocalRows
from gaintree.learn.settings import Settings
from gaintree.learn.stages import alpha_selection
from gaintree.learn.stages.cost_complexity import folds
from gaintree.learn.teacher.rows import TaughtRows, taught_costs, taught_values
from gaintree.learn.teacher.teaching import teach
from gaintree.tree.results import PruningPath

# A smaller table has nothing to teach, and its tree can be checked by hand. In a larger one the
# teacher takes most of the time, and repays it only for a rate or an event as rare as this.
LEAST_TAUGHT_ROWS, MOST_TAUGHT_ROWS, RARE_EVENT = 100, 50_000, 0.25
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
# A taught tree's sizes differ less than those of the labels' tree, so noise saves it fewer bits.
TAUGHT_CHANCE_BITS = 9.0
# The labels' own tree replaces a taught one if it loses this part less, or beats the teacher too.
LEAST_LEAD = 0.1


def variants(learner: Learner, distinct: LocalRows | None) -> list[Learner]:
    """The learner's own way and at most one other, the preferred one first."""
    if not learner.recipe.has_variants or not folds(learner):
        return [learner]
    own = replace(learner, recipe=_scaled_recipe(learner, is_large=distinct is None))
    if distinct is None or _asks_for_labels(own.settings):
        return [own]
    if _n_main_classes(own) > 2:
        config = own.recipe.config._replace(
            criterion=CRITERION_IDS["gini"], ranking=BY_GAIN, patience=NO_LIMIT
        )
        return [own, replace(own, recipe=replace(own.recipe, criterion="gini", config=config))]
    if not _gains_by_teacher(own, distinct):
        return [own]
    own = replace(own, rows=distinct, recipe=replace(own.recipe, most_repeats=1))
    recipe = replace(
        own.recipe,
        costs=taught_costs,
        min_leaf_rows=_least_leaf(own),
        chance_bits=min(own.recipe.chance_bits, TAUGHT_CHANCE_BITS),
        own_size=partial(_taught_size, own.config),
        leaf_values=partial(taught_values, distinct.prepared),
    )
    taught = teach(distinct, own.row_weight, folds(own), own.threads)
    return [replace(own, rows=taught, recipe=recipe), own]


def _gains_by_teacher(learner: Learner, distinct: LocalRows) -> bool:
    if learner.n_observations < LEAST_TAUGHT_ROWS or np.ptp(distinct.table.target) == 0:
        return False
    return repays_teacher(distinct)


def repays_teacher(rows: LocalRows) -> bool:
    """Whether a table is small enough for a teacher, or its events rare enough."""
    totals, config = rows.prepared.class_totals, rows.prepared.config
    is_rare = config.n_classes and totals.max() > (1 - RARE_EVENT) * totals.sum()
    return bool(rows.table.n_rows <= MOST_TAUGHT_ROWS or is_rare or config.is_rate)


def _scaled_recipe(learner: Learner, *, is_large: bool) -> Recipe:
    """The recipe on the labels, with the limits that depend on the table's size."""
    n_classes, n_observations = learner.config.n_classes, learner.n_observations
    has_many = MANY_CLASSES <= n_classes <= n_observations / _LARGE_CLASS
    return replace(
        learner.recipe,
        min_leaf_rows=0 if n_classes else _least_leaf(learner),
        min_class_rows=LEAST_CLASS * has_many,
        held_out=HUGE_HOLD_OUT if is_large and learner.effective_size >= HUGE_TABLE else None,
    )


def _least_leaf(learner: Learner) -> int:
    least = CLASS_LEAF if learner.config.n_classes else NUMBER_LEAF
    return int(least * min(1, learner.n_observations / SMALL_TABLE))


def _asks_for_labels(settings: Settings) -> bool:
    """Whether a setting is measured on the rows' own targets, or with their class weights."""
    is_weighed = settings.class_weight is not None and settings.min_weight_fraction_leaf
    is_chosen = settings.criterion not in {None, "poisson"}
    return bool(is_chosen or settings.min_impurity_decrease or is_weighed)


def _n_main_classes(learner: Learner) -> int:
    """Strays, such as a mistyped label, do not count: together they would not fill a leaf."""
    totals = np.sort(learner.rows.prepared.class_totals)[::-1] / learner.row_weight
    strays = totals[2:].sum()
    are_few = strays and strays < min(CLASS_LEAF, totals[1] / CLASS_LEAF)
    return 2 if are_few else int(np.count_nonzero(totals))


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
        return int(first is None and second is not None)  # a bare root is not validated
    if isinstance(rows := learners[0].rows, TaughtRows):
        taught, own = (alpha_selection.loss_of(path)[path.chosen] for path in (first, second))
        is_better = own < (1 - LEAST_LEAD) * taught or own < min(taught, rows.teacher_loss)
        return int(is_better or _is_sharper(learners[0].config, *drafts))
    doublings = np.log2(second.leaves[second.chosen] / first.leaves[first.chosen])
    price = alpha_selection.DOUBLING_SAVED * first.risks[-1] * doublings
    return int(second.risks[second.chosen] + price < first.risks[first.chosen] * (1 - 1e-9))


def _is_sharper(config: Config, taught: Draft, own: Draft) -> bool:
    """A teacher's coarse bins blur an exact rule, by too few rows for validation to tell."""
    blurred, sharp = (
        impurity_costs(config, each)[each.nodes["n_children"] == 0].sum() for each in (taught, own)
    )
    return own.n_leaves <= taught.n_leaves and bool(sharp <= blurred / 2)
