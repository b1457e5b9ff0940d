"""Which nodes of the grown tree and of the final tree the steps are about."""

from collections.abc import Iterable
from numbers import Integral
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Flags, Longs
from gaintree.errors import ParameterError
from gaintree.messages import Option
from gaintree.tree.nodes import Model, Nodes
from gaintree.tree.views import node_number

# In nodes times columns: the largest tree that is worked whole by default, and how much of a
# larger one is, in whole levels from the top.
SMALL_TREE, TOP_OF_TREE = 250, 50


class Selection(NamedTuple):
    """Places are positions in the grown tree, and numbers are positions in the final one.

    Attributes:
        shown: A flag for each place.
        on_the_way: Likewise, with every ancestor of one that is shown.
        heirs: For a place that raising removed, the number of the node that took over.
        added: The numbers of chosen leaves that were not grown: raising's, and empty ones.
    """

    shown: Flags
    on_the_way: Flags
    heirs: dict[int, int]
    added: list[int]


def select(
    model: Model, grown: Nodes, origins: Longs, max_depth: int | None, nodes: Iterable[int] | None
) -> Selection:
    """The top levels of both trees, or some `nodes` with `max_depth` levels below each."""
    is_whole = isinstance(max_depth, Integral) and not isinstance(max_depth, bool)
    if max_depth is not None and (not is_whole or max_depth < 0):
        template = "{option} must be a whole number from 0 up, but is {depth!r}."
        option = Option("max_depth", flag="steps-depth")
        raise ParameterError(template, option=option, depth=max_depth)
    final = model.nodes
    if nodes is None:
        depth = _default_depth(model, grown) if max_depth is None else max_depth
        shown, numbers = grown.depth <= depth, np.flatnonzero(final.depth <= depth)
    else:
        tops = [node_number(model, node) for node in nodes]
        shown, numbers = np.zeros(len(grown), np.bool_), _below(final, tops, max_depth or 0)
    heirs, added = {}, []
    for number in numbers.tolist():
        place = int(origins[number])
        if place < 0:
            added.append(number)
            continue
        shown[place] = True
        above = origins[final.parent[number]] if number else -1
        while (place := int(grown.parent[place])) != above:
            shown[place], heirs[place] = True, number
    on_the_way = shown.copy()
    for layer in reversed(grown.layers[1:]):
        on_the_way[grown.parent[layer][on_the_way[layer]]] = True
    return Selection(shown, on_the_way, heirs, added)


def _default_depth(model: Model, grown: Nodes) -> int:
    n_columns = len(model.schema.columns)
    for nodes in (grown, model.nodes):
        if len(nodes) * n_columns <= SMALL_TREE:
            return nodes.height
    return sum(layer.stop * n_columns <= TOP_OF_TREE for layer in model.nodes.layers[1:])


def _below(final: Nodes, nodes: list[int], levels: int) -> Longs:
    levels_left = np.full(len(final), -1)
    levels_left[nodes] = min(levels, len(final))
    for layer in final.layers[1:]:
        levels_left[layer] = np.maximum(levels_left[layer], levels_left[final.parent[layer]] - 1)
    return np.flatnonzero(levels_left >= 0)
