"""Cost-complexity pruning: a split must save more than alpha for each leaf that it adds."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.arrays import Floats
from gaintree.learn.config import TIE
from gaintree.learn.criteria import weighted_impurities
from gaintree.learn.draft import Draft
from gaintree.learn.folds import Fold
from gaintree.learn.leaf_values import shrunk_values
from gaintree.learn.learner import Learner, Recipe, part_of
from gaintree.learn.routing import tally_nodes
from gaintree.learn.rows import TrainingRows
from gaintree.learn.settings import Settings
from gaintree.learn.stages import alpha_selection
from gaintree.learn.stages.subtrees import weakest_links
from gaintree.learn.tallies import weights_of
from gaintree.learn.thresholds import exact_midpoints
from gaintree.learn.verdicts import ALPHA
from gaintree.tree.results import PruningPath

N_FOLDS = 5
# From this many rows, one fold is validation enough.
HOLD_OUT_ROWS = 25_000
# A small table's folds are dealt again, up to this often, until this many rows have been tested.
MOST_REPEATS, REPEAT_ROWS = 3, 3_000

# What the nodes with some tallies would each lose as a leaf.
Costs = Callable[[Floats], Floats]


def prune(draft: Draft, learner: Learner) -> Draft:
    """Prune on impurity, at the alpha that was given or else the one that validates best."""
    costs, alpha = partial(weighted_impurities, learner.config), learner.settings.ccp_alpha
    if alpha is None:
        return _prune_by_validation(draft, learner, costs, None)
    return _prune_at(draft, learner, _alphas(draft, learner, costs), alpha) if alpha else draft


def prune_on_risk(draft: Draft, learner: Learner) -> Draft:
    """Like `prune`, but validation prunes on estimated risk, and asks for evidence of any split."""
    if learner.settings.ccp_alpha is not None:
        return prune(draft, learner)
    config, loss_weight = learner.config, alpha_selection.log_loss_weight(learner.rows.prepared)
    costs = partial(alpha_selection.estimated_risks, config, loss_weight=loss_weight)
    bits = alpha_selection.description_gain(config, draft, len(learner.rows.schema.columns))
    return _prune_by_validation(draft, learner, costs, bits)


def folds(rows: TrainingRows, recipe: Recipe, settings: Settings) -> list[Fold]:
    """The folds that validate alpha, if any do."""
    if recipe.prune != "cost_complexity" or settings.ccp_alpha is not None:
        return []
    n_rows = round(rows.prepared.class_totals.sum(), 6)
    if n_rows >= HOLD_OUT_ROWS:
        return [Fold(0, N_FOLDS)]
    repeats = min(MOST_REPEATS, math.ceil(REPEAT_ROWS / n_rows))
    return [Fold(fold, N_FOLDS, repeat) for repeat in range(repeats) for fold in range(N_FOLDS)]


def _alphas(draft: Draft, learner: Learner, costs: Costs) -> Floats:
    """The alpha from which each split is pruned, for each unit of the table's weight."""
    as_leaf = costs(draft.tallies)
    alphas, weight = weakest_links(draft, as_leaf), weights_of(learner.config, draft.tallies[:1])
    return np.asarray(alphas * (alphas > TIE * as_leaf[0]) / weight)


def _prune_at(draft: Draft, learner: Learner, alphas: Floats, alpha: float) -> Draft:
    return learner.prune(draft, ALPHA, alphas > alpha, alphas, alpha)


def _prune_by_validation(draft: Draft, learner: Learner, costs: Costs, bits: float | None) -> Draft:
    alphas = _alphas(draft, learner, costs)
    critical = alpha_selection.critical_alphas(alphas)
    # A fold's tree has other critical values, so it is pruned at an alpha inside each interval.
    tried_alphas = np.append(np.sqrt(critical[:-1] * critical[1:]), np.inf)
    held_out = folds(learner.rows, learner.recipe, learner.settings)
    loss_weight = alpha_selection.log_loss_weight(learner.rows.prepared)

    # Many folds run side by side, on a table so small that none needs to report.
    progress = part_of(learner.progress, 0.5, 1.0) if len(held_out) == 1 else None
    fold_learners = [
        replace(learner, held_out=fold, is_cv_fold=True, progress=progress) for fold in held_out
    ]
    validate = partial(_validate, costs=costs, loss_weight=loss_weight, tried_alphas=tried_alphas)
    results = [each for each in learner.threads.map(validate, fold_learners) if each]
    if not results:
        return draft
    repeats = held_out[-1].repeat + 1
    risks, class_totals = (np.sum(each, axis=0) / repeats for each in zip(*results, strict=True))
    leaves, errors, risks, chosen = alpha_selection.select_alpha(
        learner.config, draft, alphas, tried_alphas, risks, class_totals, bits
    )
    n_folds = len(held_out) // repeats
    learner.pruning_path = PruningPath(leaves, critical, errors, risks, chosen, n_folds)
    return _prune_at(draft, learner, alphas, critical[chosen])


def _validate(
    learner: Learner, costs: Costs, loss_weight: float, tried_alphas: Floats
) -> tuple[Floats, Floats] | None:
    """A fold's risks at each alpha, and its weight by class; None if it has all rows or none."""
    config = learner.config
    draft = learner.apply(learner.recipe.stages, learner.grow(learner.progress))
    if not draft.tallies.any():
        return None
    # Log loss needs probabilities that are not zero, whatever the recipe predicts.
    values = (shrunk_values if config.n_classes else learner.recipe.leaf_values)(config, draft)
    tallies = tally_nodes(
        learner.rows, learner.model(draft, values, exact_midpoints), learner.held_out
    )
    if not tallies.reached.any():
        return None
    as_leaf = alpha_selection.risks(config, tallies.reached, values, loss_weight)
    ended = alpha_selection.risks(config, tallies.ended, values, loss_weight)
    risks = alpha_selection.sum_along_path(
        draft, _alphas(draft, learner, costs), as_leaf, ended, tried_alphas
    )
    return risks, tallies.reached[0, : config.n_classes or 1]
