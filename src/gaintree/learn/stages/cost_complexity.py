"""Cost-complexity pruning: a split must save more than alpha for each leaf that it adds."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.arrays import Floats
from gaintree.learn.config import TIE
from gaintree.learn.criteria import losses_of
from gaintree.learn.draft import Draft
from gaintree.learn.folds import Fold
from gaintree.learn.leaf_values import shrunk_values
from gaintree.learn.routing import tally_nodes
from gaintree.learn.rows import TrainingRows
from gaintree.learn.settings import Settings
from gaintree.learn.stages import validation
from gaintree.learn.stages.subtrees import weakest_links
from gaintree.learn.tallies import weights_of
from gaintree.learn.thresholds import exact_midpoints
from gaintree.learn.training import Recipe, Training, part_of
from gaintree.learn.verdicts import ALPHA
from gaintree.tree.results import PruningPath

N_FOLDS = 5
# From this many rows, one fold is validation enough.
HOLD_OUT_ROWS = 25_000
# A small table's folds are dealt again, up to this often, until this many rows have been tested.
MOST_REPEATS, REPEAT_ROWS = 3, 3_000

# What the nodes with some tallies would each lose as a leaf.
Costs = Callable[[Floats], Floats]


def prune(draft: Draft, training: Training) -> Draft:
    """Prune on impurity, at the alpha that was given or else the one that validates best."""
    costs, alpha = partial(losses_of, training.config), training.settings.ccp_alpha
    if alpha is None:
        return _prune_by_validation(draft, training, costs, None)
    return _prune_at(draft, training, _alphas(draft, training, costs), alpha) if alpha else draft


def prune_on_risk(draft: Draft, training: Training) -> Draft:
    """Like `prune`, but validation prunes on estimated risk, and asks for evidence of any split."""
    if training.settings.ccp_alpha is not None:
        return prune(draft, training)
    config, rate = training.config, validation.errors_per_bit(training.rows.prepared)
    costs = partial(validation.estimated_risks, config, rate=rate)
    bits = validation.evidence(config, draft, len(training.rows.schema.columns))
    return _prune_by_validation(draft, training, costs, bits)


def folds(rows: TrainingRows, recipe: Recipe, settings: Settings) -> list[Fold]:
    """The folds that validate alpha, if any do."""
    if recipe.prune != "cost_complexity" or settings.ccp_alpha is not None:
        return []
    n_rows = round(rows.prepared.class_totals.sum(), 6)
    if n_rows >= HOLD_OUT_ROWS:
        return [Fold(0, N_FOLDS)]
    repeats = min(MOST_REPEATS, math.ceil(REPEAT_ROWS / n_rows))
    return [Fold(fold, N_FOLDS, repeat) for repeat in range(repeats) for fold in range(N_FOLDS)]


def _alphas(draft: Draft, training: Training, costs: Costs) -> Floats:
    """The alpha from which each split is pruned, for each unit of the table's weight."""
    as_leaf = costs(draft.tallies)
    alphas, weight = weakest_links(draft, as_leaf), weights_of(training.config, draft.tallies[:1])
    return np.asarray(alphas * (alphas > TIE * as_leaf[0]) / weight)


def _prune_at(draft: Draft, training: Training, alphas: Floats, alpha: float) -> Draft:
    return training.cut(draft, ALPHA, alphas > alpha, alphas, alpha)


def _prune_by_validation(
    draft: Draft, training: Training, costs: Costs, bits: float | None
) -> Draft:
    alphas = _alphas(draft, training, costs)
    critical = validation.critical_alphas(alphas)
    # A fold's tree has other critical values, so it is asked at a price inside each interval.
    asked = np.append(np.sqrt(critical[:-1] * critical[1:]), np.inf)
    held_out = folds(training.rows, training.recipe, training.settings)
    rate = validation.errors_per_bit(training.rows.prepared)

    # Many folds run side by side, on a table so small that none needs to report.
    progress = part_of(training.progress, 0.5, 1.0) if len(held_out) == 1 else None
    trials = [
        replace(training, held_out=fold, is_trial=True, progress=progress) for fold in held_out
    ]
    validate = partial(_validate, costs=costs, rate=rate, asked=asked)
    results = [each for each in training.threads.map(validate, trials) if each]
    if not results:
        return draft
    repeats = held_out[-1].repeat + 1
    risks, held = (np.sum(each, axis=0) / repeats for each in zip(*results, strict=True))
    leaves, errors, risks, chosen = validation.choose_size(
        training.config, draft, alphas, asked, risks, held, bits
    )
    n_folds = len(held_out) // repeats
    training.pruning_path = PruningPath(leaves, critical, errors, risks, chosen, n_folds)
    return _prune_at(draft, training, alphas, critical[chosen])


def _validate(
    trial: Training, costs: Costs, rate: float, asked: Floats
) -> tuple[Floats, Floats] | None:
    """A fold's risks at each alpha, and its weight by class; None if it has all rows or none."""
    config = trial.config
    draft = trial.apply(trial.recipe.stages[:-1], trial.grow(trial.progress))
    if not draft.tallies.any():
        return None
    # Log loss needs probabilities that are not zero, whatever the recipe predicts.
    values = (shrunk_values if config.n_classes else trial.recipe.leaf_values)(config, draft)
    tallies = tally_nodes(trial.rows, trial.model(draft, values, exact_midpoints), trial.held_out)
    if not tallies.reached.any():
        return None
    as_leaf = validation.risks(config, tallies.reached, values, rate)
    kept = validation.risks(config, tallies.ended, values, rate)
    risks = validation.along_path(draft, _alphas(draft, trial, costs), as_leaf, kept, asked)
    return risks, tallies.reached[0, : config.n_classes or 1]
