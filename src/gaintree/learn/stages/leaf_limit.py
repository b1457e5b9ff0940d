"""Chooses the splits that a tree keeps under `max_leaf_nodes`."""

import heapq

import numpy as np

from gaintree.arrays import Flags, Floats, Longs
from gaintree.learn.draft import Draft
from gaintree.learn.learner import Learner
from gaintree.learn.stages.empty_branches import branch_counts, leaf_count
from gaintree.learn.verdicts import LEAF_LIMIT


def keep_best_first(draft: Draft, learner: Learner) -> Draft:
    """Meet `max_leaf_nodes` with the splits that gain most."""
    if not (limit := learner.settings.max_leaf_nodes) or leaf_count(draft, learner) <= limit:
        return draft
    return learner.prune(draft, LEAF_LIMIT, best_first(draft, branch_counts(draft, learner), limit))


def keep_least_risk(draft: Draft, learner: Learner) -> Draft:
    """Meet `max_leaf_nodes` with the subtree of least estimated risk."""
    if not (limit := learner.settings.max_leaf_nodes) or draft.n_leaves <= limit:
        return draft
    risks = learner.recipe.costs(learner.config, draft)
    return learner.prune(draft, LEAF_LIMIT, best_of_size(draft, risks, limit))


def best_first(draft: Draft, n_branches: Longs, most_leaves: int) -> Flags:
    """The splits made by always splitting the leaf that gains most, while there is room."""
    nodes, keeps = draft.nodes, np.zeros(len(draft.nodes), np.bool_)
    # Gains that differ by rounding alone are tied, and the node nearer the root goes first.
    gains = (nodes["gain"] / (nodes["gain"].max() or 1.0)).round(11)
    leaves, queue = 1, [(0.0, 0)]
    while queue and leaves < most_leaves:
        node = heapq.heappop(queue)[1]
        first, n_children = int(nodes["first_child"][node]), int(nodes["n_children"][node])
        if 0 < n_branches[node] <= most_leaves - leaves + 1:
            keeps[node] = True
            leaves += n_branches[node] - 1
            for child in range(first, first + n_children):
                heapq.heappush(queue, (-gains[child], child))
    return keeps


def best_of_size(draft: Draft, costs: Floats, most_leaves: int) -> Flags:
    """The splits of a two-way tree's cheapest subtree with at most `most_leaves` leaves."""
    first_child = draft.nodes["first_child"].tolist()
    # For each node and each number of leaves less one: the least cost, and the left's part in it.
    least: list[Floats] = [costs[node : node + 1] for node in range(len(costs))]
    lefts: dict[int, Longs] = {}
    for node in np.flatnonzero(draft.nodes["n_children"])[::-1].tolist():
        left, right = least[first_child[node]], least[first_child[node] + 1]
        best = np.full(len(left) + len(right), np.inf)
        best[0], lefts[node] = costs[node], np.zeros(len(best), np.int64)
        is_left_shorter = len(left) <= len(right)
        short, long = (left, right) if is_left_shorter else (right, left)
        for extra, cost in enumerate(short):
            better = np.flatnonzero(cost + long < best[extra + 1 : extra + 1 + len(long)])
            best[extra + 1 + better] = cost + long[better]
            lefts[node][extra + 1 + better] = extra if is_left_shorter else better
        least[node] = best[:most_leaves]
    keeps = np.zeros(len(costs), np.bool_)
    pending = [(0, int(np.argmax(least[0] <= least[0].min() + 1e-11 * costs[0])))]
    while pending:
        node, extra = pending.pop()
        if extra:
            keeps[node], on_left = True, int(lefts[node][extra])
            pending += [(first_child[node], on_left), (first_child[node] + 1, extra - 1 - on_left)]
    return keeps
