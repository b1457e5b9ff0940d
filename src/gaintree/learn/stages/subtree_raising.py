"""C4.5's pruning: a split stays, becomes a leaf, or gives way to its heaviest branch.

Splits are judged from the bottom up, and judging a branch means sending all its parent's rows down
it. The splits that are ready have no rows in common, so one trial tree raises the heaviest branch
of them all, and its counts come from passes over the rows, wherever they are.
"""

import numpy as np

from gaintree.arrays import Longs
from gaintree.learn.conversion import gains_of
from gaintree.learn.draft import NODE, Draft
from gaintree.learn.learner import Learner
from gaintree.learn.routing import tally_nodes
from gaintree.learn.rows import LocalRows
from gaintree.learn.stages.pessimistic import estimates_of
from gaintree.learn.stages.raising_kernel import heaviest_child, outcome_of, prune_in_memory
from gaintree.learn.stages.subtrees import cheapest_subtree
from gaintree.learn.verdicts import KEPT, PRUNED, RAISED
from gaintree.tree.nodes import LEAF


def prune(draft: Draft, learner: Learner) -> Draft:
    """Prune with subtree raising."""
    rows, confidence = learner.rows, learner.settings.confidence
    # Rows in memory can stay with their node from one split to the next, which spares the passes.
    if isinstance(rows, LocalRows):
        draft, verdicts = prune_in_memory(learner.config, rows, draft, confidence)
        learner.verdicts.append(verdicts)
    else:
        draft = prune_by_passes(draft, learner)
    # A raised split has more rows than it was chosen on.
    draft.nodes["gain"] = gains_of(learner.config, draft)
    return draft


def prune_by_passes(draft: Draft, learner: Learner) -> Draft:
    """The pruned tree. A split's `estimate` is NaN until it has been judged."""
    confidence = learner.settings.confidence
    draft = draft.compacted()
    draft.nodes["estimate"] = np.nan
    while True:
        nodes, as_leaf = draft.nodes, estimates_of(draft.tallies, confidence)
        estimates = np.where(nodes["split"] == LEAF, as_leaf, nodes["estimate"])
        as_subtree = np.bincount(draft.parents, estimates[1:], len(nodes))
        ready = np.flatnonzero(np.isnan(estimates) & ~np.isnan(as_subtree))
        if len(ready) == 0:
            return draft
        heaviest = np.array([heaviest_child(learner.config, draft, nodes[at]) for at in ready])
        # Raising a leaf needs no pass. Such splits go first, so that more share the next one.
        if (easy := nodes["split"][heaviest] == LEAF).any():
            ready, heaviest, as_raised = ready[easy], heaviest[easy], as_leaf[ready[easy]]
        else:
            trial = _raised(draft, ready, heaviest, learner)
            below = cheapest_subtree(trial, estimates_of(trial.tallies, confidence), -np.inf)[1]
            places = {origin: at for at, origin in enumerate(trial.nodes["origin"].tolist())}
            as_raised = below[[places[origin] for origin in nodes["origin"][heaviest].tolist()]]
        outcomes = np.array(list(map(outcome_of, as_leaf[ready], as_subtree[ready], as_raised)))
        outcomes[(ready == 0) & (learner.config.first_column >= 0)] = KEPT
        nodes["estimate"][ready] = as_subtree[ready]
        nodes["split"][ready[outcomes == PRUNED]] = LEAF
        raises = outcomes == RAISED
        draft = _raised(draft, ready[raises], heaviest[raises], learner)


def _raised(draft: Draft, places: Longs, children: Longs, learner: Learner) -> Draft:
    """The tree with some children in their parents' places, their subtrees not yet judged."""
    nodes, is_moved = draft.nodes.copy(), np.isin(np.arange(len(draft.nodes)), children)
    parents = draft.parents
    while (is_moved[parents] & ~is_moved[1:]).any():
        is_moved[1:] |= is_moved[parents]
    nodes["estimate"][is_moved] = np.nan
    nodes["share"][children] = nodes["share"][places]
    nodes[places] = nodes[children]
    raised = draft._replace(nodes=nodes).compacted()
    return _recounted(raised, learner) if len(children) else raised


def _recounted(draft: Draft, learner: Learner) -> Draft:
    """The tree with the tallies, shares and leaves that its rows now give it.

    Blanks go by shares, which go by the counts, so each pass settles one more level with blanks.
    """
    while True:
        found = tally_nodes(learner.rows, learner.model(draft, draft.tallies))
        if len(found.unlisted):
            draft = _with_leaves_for(draft, found.unlisted)
            continue
        nodes, parents = draft.nodes, draft.parents
        blanks = found.shared[parents]
        known = found.reached[1:] - nodes["share"][1:, None] * blanks
        weights = known.sum(axis=1)
        shares = weights / np.bincount(parents, weights)[parents]
        moved = ~np.isclose(shares, nodes["share"][1:], rtol=1e-12, atol=0)
        draft.tallies[0], draft.tallies[1:] = found.reached[0], known + shares[:, None] * blanks
        nodes["share"][1:], nodes["saw_blank"] = shares, found.shared.any(axis=1)
        if not (moved * nodes["saw_blank"][parents] * nodes["n_children"][1:]).any():
            return draft


def _with_leaves_for(draft: Draft, unlisted: Longs) -> Draft:
    """The tree with a new leaf for each pair of a node and a level, in the levels' order."""
    nodes, tallies, levels = draft.nodes.copy(), draft.tallies, draft.levels
    # Deepest first, so that a child has its own new leaves by the time that it is moved.
    for at in np.unique(unlisted[:, 0])[::-1]:
        node = nodes[at]
        listed = levels[node["level_start"] : node["level_stop"], 0]
        codes = np.union1d(listed, unlisted[unlisted[:, 0] == at, 1])
        children = np.zeros(len(codes), NODE)
        children["origin"] = -1
        children[np.searchsorted(codes, listed)] = nodes[node["first_child"] :][: len(listed)]
        node["first_child"], node["n_children"] = len(nodes), len(codes)
        node["level_start"], node["level_stop"] = len(levels), len(levels) + len(codes)
        nodes = np.concatenate((nodes, children))
        levels = np.concatenate(
            (levels, np.stack((codes, np.arange(len(codes))), 1, dtype=np.int32))
        )
    return Draft(nodes, np.resize(tallies, (len(nodes), tallies.shape[1])), levels).compacted()
