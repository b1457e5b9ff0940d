"""Works out the nested subtrees among which cost-complexity pruning chose."""

from dataclasses import replace

import numpy as np

from gaintree.learn.fitting import FitResult
from gaintree.learn.learner import Learner
from gaintree.learn.stages.alpha_selection import critical_alphas, errors_against, sum_along_path
from gaintree.learn.stages.cost_complexity import alphas_of
from gaintree.learn.tallies import weights_of
from gaintree.tree.steps import Subtree


def subtrees_of(fitted: FitResult, learner: Learner) -> tuple[Subtree, ...]:
    """From the smallest to the largest; none if the tree was pruned in another way."""
    recipe, config, path = learner.recipe, learner.config, fitted.pruning_path
    if recipe.prune != "cost_complexity" or len(fitted.grown.nodes) == 1:
        return ()
    # As for a fold, the stages then leave the grown tree as it is.
    draft = replace(learner, is_cv_fold=True).apply(recipe.stages, fitted.grown)
    alphas = alphas_of(draft, learner)
    critical, weight = critical_alphas(alphas), weights_of(config, draft.tallies[:1])
    errors = errors_against(config, draft.tallies, recipe.leaf_values(config, draft))
    own = np.stack((np.ones(len(alphas)), recipe.costs(config, draft) / weight, errors / weight))
    totals = sum_along_path(draft, alphas, own, 0 * own, critical)
    # Each is the root's less the savings, so rounding leaves a pure tree a trace.
    leaves, costs, errors = np.where(totals > 1e-12 * totals[:, -1:], totals, 0.0).tolist()
    n_listed = len(critical) - (config.first_column >= 0)  # a given root is never bare
    alpha = path.alphas[path.chosen] if path else learner.settings.ccp_alpha or 0.0
    kept = min(int(critical.searchsorted(alpha, "right")), n_listed) - 1
    # An alpha of 0 prunes nothing, not even the splits that save nothing.
    is_pruned = bool(path or alpha) or round(leaves[0]) == draft.n_leaves
    return tuple(
        Subtree(
            critical.item(at),
            round(leaves[at]),
            costs[at],
            errors[at],
            path.errors.item(at) if path else None,
            path.log_losses.item(at) if path and path.log_losses is not None else None,
            is_pruned and at == kept,
        )
        for at in reversed(range(n_listed))
    )
