"""Reduced-error pruning: a split must do better than a leaf on rows that it was not grown on."""

from gaintree.learn.config import TIE
from gaintree.learn.draft import Draft
from gaintree.learn.folds import Fold
from gaintree.learn.learner import Learner
from gaintree.learn.routing import tally_nodes
from gaintree.learn.stages.alpha_selection import errors_against
from gaintree.learn.stages.subtrees import cheapest_subtree
from gaintree.learn.verdicts import HELD_OUT_ERRORS

HELD_OUT = Fold(0, 3)


def prune(draft: Draft, learner: Learner) -> Draft:
    """Prune each split that does no better than a leaf on the held-out rows."""
    if learner.held_out is None:
        return draft
    model = learner.model(draft)
    tallies = tally_nodes(learner.rows, model, learner.held_out)
    as_leaf = errors_against(learner.config, tallies.reached, model.nodes.value)
    kept = errors_against(learner.config, tallies.ended, model.nodes.value)
    keeps, below = cheapest_subtree(draft, as_leaf, TIE * as_leaf[0], kept)
    return learner.prune(draft, HELD_OUT_ERRORS, keeps, as_leaf, below)
