"""Chooses a subtree of a breadth-first tree from a cost for each node as a leaf."""

import heapq

import numpy as np

from gaintree.arrays import Array, Flags, Floats, Longs
from gaintree.compiler import Kernel, inlined
from gaintree.learn.draft import Draft


def cheapest_subtree(
    draft: Draft, costs: Floats, slack: float, kept_costs: Floats | None = None
) -> tuple[Flags, Floats]:
    """Which splits save more than `slack`, from the bottom up, and what each one's subtree costs.

    A split that is kept costs what its children do, plus its entry in `kept_costs`.
    """
    below = np.zeros(len(costs)) if kept_costs is None else kept_costs.copy()
    keeps = np.zeros(len(costs), np.bool_)
    _CHEAPEST.sized(len(costs))(draft.nodes, costs, slack, below, keeps)
    return keeps, below


def _cheapest(nodes: Array, costs: Floats, slack: float, below: Floats, keeps: Flags) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        first = nodes[node]["first_child"]
        for child in range(first, first + nodes[node]["n_children"]):
            below[node] += below[child] if keeps[child] else costs[child]
        keeps[node] = nodes[node]["n_children"] > 0 and costs[node] > below[node] + slack


def weakest_links(draft: Draft, costs: Floats) -> Floats:
    """For each split, the cost per leaf from which cost-complexity pruning removes it."""
    alphas, heaps = np.zeros(len(costs)), np.full((len(costs), 3), -1)
    _WEAKEST.sized(4 * len(costs))(draft.nodes, costs, alphas, np.zeros(len(costs)), heaps)
    return np.maximum(alphas, 0.0)


_TOP, _LEFT, _RIGHT = range(3)


def _weakest(nodes: Array, costs: Floats, alphas: Floats, leaves: Floats, heaps: Longs) -> None:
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


_CHEAPEST, _WEAKEST = Kernel(_cheapest), Kernel(_weakest)


def best_first(draft: Draft, most_leaves: int) -> Flags:
    """The splits made by always splitting the leaf that gains most, while there is room."""
    nodes, keeps = draft.nodes, np.zeros(len(draft.nodes), np.bool_)
    # Gains that differ by rounding alone are tied, and the node nearer the root goes first.
    gains = (nodes["gain"] / (nodes["gain"].max() or 1.0)).round(11)
    leaves, queue = 1, [(0.0, 0)]
    while queue and leaves < most_leaves:
        node = heapq.heappop(queue)[1]
        first, n_children = int(nodes["first_child"][node]), int(nodes["n_children"][node])
        if 0 < n_children <= most_leaves - leaves + 1:
            keeps[node] = True
            leaves += n_children - 1
            for child in range(first, first + n_children):
                heapq.heappush(queue, (-gains[child], child))
    return keeps


def best_of_size(draft: Draft, costs: Floats, most_leaves: int) -> Flags:
    """The splits of a two-way tree's cheapest subtree with at most `most_leaves` leaves."""
    first_child, n_children = (
        draft.nodes["first_child"].tolist(),
        draft.nodes["n_children"].tolist(),
    )
    # For each node and each number of leaves less one: the least cost, and the left's part in it.
    least: list[Floats] = [costs[node : node + 1] for node in range(len(costs))]
    lefts: dict[int, Longs] = {}
    for node in np.flatnonzero(n_children)[::-1].tolist():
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
