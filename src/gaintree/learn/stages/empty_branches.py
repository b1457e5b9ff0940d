"""Gives a split by value a branch for each of its column's levels, even one that no row takes."""

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.learn.config import Config
from gaintree.learn.draft import NODE, Draft
from gaintree.learn.leaf_values import plain_values
from gaintree.learn.learner import Learner
from gaintree.learn.tallies import weights_of
from gaintree.tree.nodes import VALUES


def branch_counts(draft: Draft, learner: Learner) -> Longs:
    """The branches that each node will have in the end."""
    counts = draft.nodes["n_children"].astype(np.int64)
    if learner.recipe.finisher is add:
        by_value = draft.nodes["split"] == VALUES
        n_levels = learner.rows.prepared.columns["n_levels"]
        counts[by_value] = n_levels[draft.nodes["column"][by_value]]
    return counts


def leaf_count(draft: Draft, learner: Learner) -> int:
    """The leaves that the tree will have in the end."""
    return 1 + int((branch_counts(draft, learner) - 1).clip(0).sum())


def add(draft: Draft, learner: Learner) -> Draft:
    """The breadth-first tree with a leaf of no rows for each level that a split does not list."""
    old, parents, counts = draft.nodes.copy(), draft.parents, branch_counts(draft, learner)
    by_value = old["split"] == VALUES
    branches = np.arange(1, len(old)) - old["first_child"][parents]
    listed = by_value[parents]
    branches[listed] = draft.levels[(old["level_start"][parents] + branches)[listed], 0]
    old["first_child"], old["n_children"] = 1 + np.cumsum(counts) - counts, counts
    old["level_start"][by_value] = len(draft.levels)
    old["level_stop"][by_value] = len(draft.levels) + counts[by_value]
    nodes = np.zeros(1 + counts.sum(), NODE)
    nodes["origin"], tallies = -1, np.zeros((len(nodes), draft.tallies.shape[1]))
    places = np.append(0, old["first_child"][parents] + branches)
    nodes[places], tallies[places] = old, draft.tallies
    own_branches = np.arange(counts.max(), dtype=np.int32)[:, None].repeat(2, axis=1)
    return Draft(nodes, tallies, np.concatenate((draft.levels, own_branches)))


def values(config: Config, draft: Draft) -> Floats:
    """Each node's class shares, or its mean. An empty branch has its parent's."""
    has_rows = weights_of(config, draft.tallies) > 0
    sources = np.where(has_rows, np.arange(len(has_rows)), np.append(0, draft.parents))
    return plain_values(config, draft.take(sources))
