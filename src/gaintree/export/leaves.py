"""The tree by which an export finds the node where a row ends, as `apply` does."""

from dataclasses import replace

import numpy as np

from gaintree.tree.nodes import BLEND, Model


def unblended(model: Model) -> Model:
    """The model in which a blank takes the heaviest branch, where it would take them all."""
    nodes = model.nodes
    blank = np.where(nodes.blank_branch == BLEND, nodes.heavier_branch, nodes.blank_branch)
    return replace(model, nodes=replace(nodes, blank_branch=blank))
