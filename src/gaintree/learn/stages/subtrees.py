"""Chooses a subtree of a breadth-first tree from a cost for each node as a leaf."""

import numpy as np

from gaintree.arrays import Flags, Floats, Longs, Longs2D
from gaintree.compiler import Kernel, inlined
from gaintree.learn.draft import Draft, NodeRecords


def cheapest_subtree(
    draft: Draft, costs: Floats, slack: float, kept_costs: Floats | None = None
) -> tuple[Flags, Floats]:
    """Which splits save more than `slack`, from the bottom up, and what each one's subtree costs.

    A split that is kept costs what its children do, plus its entry in `kept_costs`.
    """
    below = np.zeros(len(costs)) if kept_costs is None else kept_costs.copy()
    keeps = np.zeros(len(costs), np.bool_)
    _cheapest(draft.nodes, costs, slack, below, keeps)
    return keeps, below


@Kernel
def _cheapest(nodes: NodeRecords, costs: Floats, slack: float, below: Floats, keeps: Flags) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        first = nodes[node]["first_child"]
        for child in range(first, first + nodes[node]["n_children"]):
            below[node] += below[child] if keeps[child] else costs[child]
        keeps[node] = nodes[node]["n_children"] > 0 and costs[node] > below[node] + slack


def weakest_links(draft: Draft, costs: Floats) -> Floats:
    """For each split, the cost per leaf from which cost-complexity pruning removes it."""
    alphas, heaps = np.zeros(len(costs)), np.full((len(costs), 3), -1)
    _weakest(draft.nodes, costs, alphas, np.zeros(len(costs)), heaps)
    return np.maximum(alphas, 0.0)


_TOP, _LEFT, _RIGHT = range(3)


@Kernel
def _weakest(
    nodes: NodeRecords, costs: Floats, alphas: Floats, leaves: Floats, heaps: Longs2D
) -> None:
    """A split saves so much for so many more leaves, and their ratio is its alpha.

    A split below it with a higher alpha can only go when it does, so the two are pooled. Each
    subtree keeps its pools in a heap, highest alpha on top, which makes this n log n.
    """
    for node in range(len(nodes) - 1, -1, -1):
        first, n_children = nodes[node]["first_child"], nodes[node]["n_children"]
        if n_children == 0:
            continue
        saving, added, top = costs[node], n_children - 1.0, -1
        for child in range(first, first + n_children):
            saving -= costs[child]
            top = _merge(heaps, alphas, top, heaps[child, _TOP])
        while top >= 0 and alphas[top] > 0 and alphas[top] * added >= saving:
            saving += alphas[top] * leaves[top]
            added += leaves[top]
            top = _merge(heaps, alphas, heaps[top, _LEFT], heaps[top, _RIGHT])
        alphas[node], leaves[node] = saving / added, added
        heaps[node, _TOP] = _merge(heaps, alphas, node, top)
    for node in range(len(nodes)):
        first = nodes[node]["first_child"]
        for child in range(first, first + nodes[node]["n_children"]):
            alphas[child] = min(alphas[child], alphas[node])


@inlined
def _merge(heaps: Longs, alphas: Floats, one: int, other: int) -> int:
    """Join two skew heaps, and return the top of the result."""
    top = last = -1
    while one >= 0 or other >= 0:
        if one < 0 or (other >= 0 and alphas[other] > alphas[one]):
            one, other = other, one
        if last < 0:
            top = one
        else:
            heaps[last, _LEFT] = one
        if other < 0:
            break
        last, one = one, heaps[one, _RIGHT]
        heaps[last, _RIGHT] = heaps[last, _LEFT]
    return top
