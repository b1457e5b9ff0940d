"""How to choose splits and when to stop, as the plain numbers that kernels read."""

from typing import NamedTuple

# How columns are ranked: by gain, by gain ratio, or by gain less the cost of searching for it.
BY_GAIN, BY_RATIO, BY_NET_GAIN = range(3)

# Gains within this part of a node's weight (for regression, of its squared error) are tied.
TIE = 1e-11
NO_LIMIT = 2**30


class Config(NamedTuple):
    """A `Splitting`'s choices, with the user's limits. A *size* is a weight without class weights.

    Attributes:
        criterion: Its code.
        n_classes: Zero for regression.
        branch_per_level: Whether a category has a branch for each level, or two groups.
        shares_blanks: Whether a blank enters every branch in part, or takes the better side.
        charges_cuts: Whether a number is cut as in C4.5, which charges for the cuts tried.
        tie: As `TIE`.
        average_slack: How far short of the average gain a column may fall, for each row.
        must_gain: Whether a split that gains nothing is refused.
        avoids_idle: Whether a split that gains next to nothing is only the last resort.
        min_errors: A node with fewer errors than this counts as pure.
        min_split: The least size of a node that is searched.
        min_leaf: The least size of a branch.
        min_leaf_weight: Likewise, with class weights.
        large_branches: How many of a split's branches must be that large.
        min_gain: A split must lower the weighted impurity by this much.
        max_splits: Only so many splits will be kept, best first, so few others need be grown.
        patience: How many splits in a row may fail to repay their search cost.
        n_drawn: How many columns each node draws to choose from.
        forced: Split on the only column, at its best, even where that could not win.
    """

    criterion: int
    n_classes: int
    ranking: int = BY_GAIN
    branch_per_level: bool = False
    shares_blanks: bool = False
    charges_cuts: bool = False
    tie: float = TIE
    average_slack: float = TIE
    must_gain: bool = False
    avoids_idle: bool = False
    min_errors: float = 0.0
    max_depth: int = NO_LIMIT
    min_split: float = 0.0
    min_leaf: float = 0.0
    min_leaf_weight: float = 0.0
    large_branches: int = NO_LIMIT
    min_gain: float = 0.0
    max_splits: int = NO_LIMIT
    patience: int = NO_LIMIT
    n_drawn: int = NO_LIMIT
    forced: bool = False
