"""Removes the subtrees that are of no use even to an unpruned tree."""

import numpy as np

from gaintree.arrays import Floats
from gaintree.learn.criteria import weighted_impurities
from gaintree.learn.draft import Draft
from gaintree.learn.learner import Learner
from gaintree.learn.monotone import subtree_values
from gaintree.learn.splitter.sums import negligible_gain
from gaintree.learn.stages.subtrees import cheapest_subtree
from gaintree.learn.tallies import class_errors_of, weights_of
from gaintree.learn.verdicts import GAIN, POOLED, TRAINING_ERRORS
from gaintree.tree.nodes import Nodes

_COLLAPSE_SLACK = 1e-3


def collapse(draft: Draft, learner: Learner) -> Draft:
    """Prune each subtree that gets no fewer training rows wrong than a leaf would, as J48 does."""
    errors = class_errors_of(draft.tallies)
    is_split, below = cheapest_subtree(draft, errors, -np.inf)
    keeps = is_split & (below < errors - _COLLAPSE_SLACK)
    return learner.prune(draft, TRAINING_ERRORS, keeps, errors, below)


def drop_negligible_splits(draft: Draft, learner: Learner) -> Draft:
    """Prune each subtree that gains next to nothing."""
    config, losses = learner.config, weighted_impurities(learner.config, draft.tallies)
    least = negligible_gain(config, losses, weights_of(config, draft.tallies))
    return learner.prune(draft, GAIN, cheapest_subtree(draft, losses, 0.0, least)[0])


def without_pooled_splits(draft: Draft, learner: Learner, nodes: Nodes) -> tuple[Draft, Floats]:
    """Prune each subtree whose leaves have one value in `nodes`, and give the values left."""
    first_leaf, is_varied = subtree_values(nodes)
    pruned = learner.prune(draft, POOLED, is_varied)
    kept = np.searchsorted(draft.nodes["origin"], pruned.nodes["origin"])
    return pruned, nodes.value[np.where(pruned.nodes["n_children"], kept, first_leaf[kept])]
