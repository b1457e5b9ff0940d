"""A split must beat a leaf on rows that it was not grown on: after growing, or before it is made.

They are the user's validation rows, or else a third of the table.
"""

import numpy as np

from gaintree.arrays import Flags, Floats
from gaintree.learn.config import TIE
from gaintree.learn.draft import Draft
from gaintree.learn.folds import Fold
from gaintree.learn.learner import Learner
from gaintree.learn.routing import NodeTallies
from gaintree.learn.stages.alpha_selection import errors_against
from gaintree.learn.stages.subtrees import cheapest_subtree
from gaintree.learn.tallies import weights_of
from gaintree.learn.verdicts import HELD_OUT_ERRORS, Trials

HELD_OUT = Fold(0, 3)


def prune(draft: Draft, learner: Learner) -> Draft:
    """From the deepest split up, make a leaf of each that does no better than one."""
    if (found := _errors(draft, learner)) is None:
        return draft
    tallies, as_leaf, ended = found
    slack = TIE * as_leaf[0]
    if learner.recipe.tie_keeps_split:
        slack = -np.nextafter(TIE * as_leaf.max(), 1)
    keeps, below = cheapest_subtree(draft, as_leaf, slack, ended)
    pruned = learner.prune(draft, HELD_OUT_ERRORS, keeps, as_leaf, below)
    grown = np.where(draft.nodes["n_children"], ended, as_leaf).sum()
    _record(draft, learner, tallies, grown, as_leaf - below, ~keeps, top_down=False)
    return pruned


def stop_early(draft: Draft, learner: Learner) -> Draft:
    """From the root down, make a split only if its branches, as leaves, do better than one leaf.

    No split depends on those below it, so this is the tree that stopping would have grown.
    """
    if (found := _errors(draft, learner)) is None:
        return draft
    tallies, as_leaf, ended = found
    as_split = ended + np.bincount(draft.parents, as_leaf[1:], len(ended))
    keeps = (draft.nodes["n_children"] > 0) & (as_leaf > as_split + TIE * as_leaf[0])
    keeps[0] |= learner.config.first_column >= 0
    tried = _reached(draft, keeps)
    seen = _reached(draft, tried)
    draft, keeps = draft.pruned(tried & (draft.nodes["n_children"] > 0)), keeps[seen]
    as_leaf, as_split = as_leaf[seen], as_split[seen]
    _record(draft, learner, tallies, as_leaf[0], as_split - as_leaf, keeps, top_down=True)
    return learner.prune(draft, HELD_OUT_ERRORS, keeps, as_leaf, as_split)


def _reached(draft: Draft, keeps: Flags) -> Flags:
    """The nodes that have only kept splits above them."""
    return np.isin(draft.nodes["origin"], draft.pruned(keeps).nodes["origin"])


def _errors(draft: Draft, learner: Learner) -> tuple[NodeTallies, Floats, Floats] | None:
    """What each node gets wrong as a leaf, and as a split, of the rows that go no further."""
    model = learner.model(draft)
    if (tallies := learner.tally_held_out(model)) is None:
        return None
    config, values = learner.config, model.nodes.value
    return (
        tallies,
        errors_against(config, tallies.reached, values),
        errors_against(config, tallies.ended, values),
    )


def _record(
    draft: Draft,
    learner: Learner,
    tallies: NodeTallies,
    start: float,
    changes: Floats,
    is_made: Flags,
    *,
    top_down: bool,
) -> None:
    """Note the whole tree's errors, from `start`, as each split's change is made or refused."""
    order = np.flatnonzero(draft.nodes["n_children"])
    if not top_down:
        order = order[np.argsort(-draft.nodes["depth"][order], kind="stable")]
    unseen = learner.validation.unseen if learner.validation else 0.0
    if weight := float(weights_of(learner.config, tallies.reached[:1])[0]) + unseen:
        before = start + unseen + np.append(0, np.cumsum((changes * is_made)[order]))[:-1]
        errors = np.stack((before, before + changes[order]), axis=1).clip(0) / weight
        origins, has_shared = draft.nodes["origin"][order], bool(tallies.shared.any())
        learner.trials = Trials(origins, errors, weight, top_down, has_shared)
