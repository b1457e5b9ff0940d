"""Cost-complexity pruning: a split must save more than alpha for each leaf that it adds."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.arrays import Floats
from gaintree.learn.config import TIE
from gaintree.learn.draft import Draft
from gaintree.learn.folds import Fold
from gaintree.learn.leaf_values import plain_values, shrunk_values
from gaintree.learn.learner import Learner, part_of
from gaintree.learn.stages import alpha_selection
from gaintree.learn.stages.subtrees import weakest_links
from gaintree.learn.tallies import weights_of
from gaintree.learn.thresholds import exact_midpoints
from gaintree.learn.verdicts import ALPHA
from gaintree.tree.results import PruningPath

N_FOLDS = 5
# From this many observations, one fold is validation enough.
HOLD_OUT_ROWS = 25_000
# A small table's folds are dealt again, until this many rows have been tested.
REPEAT_ROWS = 3_000


def prune(draft: Draft, learner: Learner) -> Draft:
    """Prune at the alpha that was given, or else the one that validates best."""
    if (alpha := learner.settings.ccp_alpha) == 0:
        return draft
    alphas = alphas_of(draft, learner)
    if alpha is None:
        if (path := _validated_path(draft, learner, alphas)) is None:
            return draft
        learner.pruning_path, alpha = path, path.alphas[path.chosen]
    return learner.prune(draft, ALPHA, alphas > alpha, alphas, alpha)


def folds(learner: Learner) -> list[Fold]:
    """The folds that validate alpha, if any do."""
    if learner.recipe.prune != "cost_complexity" or learner.settings.ccp_alpha is not None:
        return []
    if learner.recipe.held_out:
        return [learner.recipe.held_out]
    if learner.recipe.has_one_fold or learner.effective_size >= HOLD_OUT_ROWS:
        return [Fold(0, N_FOLDS)]
    repeats = min(learner.recipe.most_repeats, math.ceil(REPEAT_ROWS / learner.n_observations))
    return [Fold(fold, N_FOLDS, repeat) for repeat in range(repeats) for fold in range(N_FOLDS)]


def alphas_of(draft: Draft, learner: Learner) -> Floats:
    """The alpha from which each split is pruned, for each unit of the table's weight."""
    as_leaf = learner.recipe.costs(learner.config, draft)
    alphas, weight = weakest_links(draft, as_leaf), weights_of(learner.config, draft.tallies[:1])
    if learner.config.first_column >= 0:
        # A given root stays, so it takes no split below with it, and is the path's last step.
        below = weakest_links(draft, np.append(np.inf, as_leaf[1:]))[1:]
        alphas = np.append(max(alphas[0], below.max(initial=0.0) * (1 + 1e-6)), below)
    return np.asarray(alphas * (alphas > TIE * as_leaf[0]) / weight)


def _validated_path(draft: Draft, learner: Learner, alphas: Floats) -> PruningPath | None:
    critical = alpha_selection.critical_alphas(alphas)
    # A fold's tree has other critical values, so it is pruned at an alpha inside each interval.
    tried = np.append(np.sqrt(critical[:-1]) * np.sqrt(critical[1:]), np.inf)
    held_out = [Fold(0, 1)] if learner.validation else folds(learner)
    if learner.held_out or learner.validation:
        scored = [_score(tried, learner, draft)]
    else:
        # Many folds run side by side, on a table so small that none needs to report.
        progress = part_of(learner.progress, 0.5, 1.0) if len(held_out) == 1 else None
        learners = [
            replace(learner, held_out=fold, is_cv_fold=True, progress=progress) for fold in held_out
        ]
        scored = learner.threads.map(partial(_validate, tried), learners)
    if not (results := list(filter(None, scored))):
        return None
    totals, weight = (np.sum(each, axis=0) for each in zip(*results, strict=True))
    errors, bits = np.maximum(totals / weight, 0.0)
    ones, repeats = np.ones((1, len(alphas))), held_out[-1].repeat + 1
    leaves = alpha_selection.sum_along_path(draft, alphas, ones, 0 * ones, tried)[0]
    config, n_folds = learner.config, len(held_out) // repeats
    risks = errors + alpha_selection.log_loss_weight(config, draft.tallies[0]) * bits
    log_losses = bits * math.log(2) if config.n_classes else None
    # A row of a class that training lacks is wrong at every size, so it sways no choice.
    unseen = learner.validation.unseen if learner.validation else 0.0
    errors = errors + (1 - errors) * unseen / (weight + unseen)
    path = PruningPath(leaves.round().astype(int), critical, errors, risks, 0, n_folds, log_losses)
    needed = learner.recipe.chance_bits / (weight / repeats / config.row_weight)
    is_chance = bool(needed) and alpha_selection.is_chance(config, path, needed)
    smallest = max(0, len(leaves) - 1 - (config.first_column >= 0))
    chosen = smallest if is_chance else min(_choose(learner, path), smallest)
    return replace(path, chosen=chosen, is_chance=is_chance)


def _choose(learner: Learner, path: PruningPath) -> int:
    recipe = learner.recipe
    if recipe.chance_bits and learner.settings.max_leaf_nodes:
        return alpha_selection.nearest_size(path, 0)
    if recipe.own_size:
        return recipe.own_size(path, learner.n_observations)
    return alpha_selection.best_size(path)


def _validate(alphas: Floats, learner: Learner) -> tuple[Floats, float] | None:
    grown = learner.grow(learner.progress)
    return _score(alphas, learner, learner.apply(learner.recipe.stages, grown))


def _score(alphas: Floats, learner: Learner, draft: Draft) -> tuple[Floats, float] | None:
    """A fold's errors and log loss at each alpha, and its weight, unless it has all or none."""
    config, leaf_values = learner.config, learner.recipe.leaf_values
    if not draft.tallies.any():
        return None
    if config.n_classes and leaf_values is plain_values:
        leaf_values = shrunk_values  # log loss needs probabilities that are not zero
    values = leaf_values(config, draft)
    model = learner.model(draft, values, exact_midpoints)
    if (tallies := learner.tally_held_out(model)) is None or not tallies.reached.any():
        return None
    reached, ended, *_ = tallies
    as_leaf, as_split = (alpha_selection.losses(config, each, values) for each in (reached, ended))
    totals = alpha_selection.sum_along_path(
        draft, alphas_of(draft, learner), as_leaf, as_split, alphas
    )
    return totals, weights_of(config, reached[:1])[0]
