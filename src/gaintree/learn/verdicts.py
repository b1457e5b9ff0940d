"""What pruning decided at each split, and on which figures, for the worked steps."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Flags, Floats, Longs
from gaintree.learn.draft import Draft

# These codes, and those below, are positions in the steps' `Outcome` and `Measure`.
KEPT, PRUNED, RAISED = range(3)

# What was compared. For `ALPHA`, `as_leaf` is the split's alpha and `as_subtree` the chosen one.
# For `LEAF_LIMIT`, `GAIN` and `POOLED` there are no figures.
LEAF_LIMIT, TRAINING_ERRORS, ESTIMATED_ERRORS, HELD_OUT_ERRORS, ALPHA, GAIN, POOLED = range(7)

VERDICT = np.dtype(
    [
        ("origin", "i8"),  # the split's place in the tree as it was grown
        ("measure", "i4"),
        ("outcome", "i4"),
        ("as_leaf", "f8"),
        ("as_subtree", "f8"),
        ("as_raised", "f8"),  # NaN if raising was not weighed; infinite if it lost early
    ]
)


class Trials(NamedTuple):
    """What each verdict on held-out rows meant to the whole tree, in the order of the books.

    Attributes:
        origins: The splits, a level at a time and from the left.
        errors: For each, the whole tree's mean error before the change that was tried, and after.
        weight: That of the rows.
        top_down: Whether the change was to make the split. Otherwise it was to cut it.
        has_shared: Whether a row with a blank was counted in several branches.
    """

    origins: Longs
    errors: Floats
    weight: float
    top_down: bool
    has_shared: bool


def verdicts_of(
    draft: Draft, measure: int, keeps: Flags, as_leaf: Floats | float, as_subtree: Floats | float
) -> Array:
    """A verdict for each split of a breadth-first tree, from the bottom up."""
    verdicts = np.empty(len(keeps), VERDICT)
    verdicts["origin"], verdicts["measure"] = draft.nodes["origin"], measure
    verdicts["outcome"] = np.where(keeps, KEPT, PRUNED)
    verdicts["as_leaf"], verdicts["as_subtree"], verdicts["as_raised"] = as_leaf, as_subtree, np.nan
    return verdicts.take(np.flatnonzero(draft.nodes["n_children"])[::-1])
