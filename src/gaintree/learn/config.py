"""How to choose splits and when to stop, as the plain numbers that kernels read."""

import math
from numbers import Integral
from typing import NamedTuple

from gaintree.learn.settings import Settings

# How columns are ranked: by gain, by gain ratio, or by gain less the cost of searching for it.
BY_GAIN, BY_RATIO, BY_NET_GAIN = range(3)

# Gains within this part of a node's weight (or its squared error, or its events) are tied.
TIE = 1e-11
J48_TIE = 1e-6
NO_LIMIT = 2**30
# Sizes are sums of weights, so they may fall short of a limit by this part, by rounding alone.
_ROUNDING = 1e-9


class Config(NamedTuple):
    """A recipe's choices about splits, then the user's limits. A *size* has no class weights."""

    criterion: int = 0  # its id
    n_classes: int = 0  # zero for regression
    is_rate: bool = False  # targets are events per unit of weight, which is exposure
    ranking: int = BY_GAIN
    branch_per_level: bool = False  # or two groups of levels; it needs `blends_blanks`
    integer_categories: bool = False  # a few consecutive whole numbers make a category
    blends_blanks: bool = False  # a blank enters every branch in part, or takes the better side
    c45_thresholds: bool = False  # a number is cut as in C4.5, which charges for the cuts tried
    best_first: bool = False  # a limit on leaves will keep the two-way splits that gain most
    patience: int = NO_LIMIT  # the splits in a row that may fail to repay their search cost
    avoids_negligible: bool = False  # a split that gains next to nothing is only the last resort

    # The small conventions in which programs of one algorithm differ.
    tie: float = TIE
    size_slack: float = 0.0  # a fixed amount by which a size may fall short of a limit
    average_slack: float = TIE  # how far short of the average gain a column may fall, for each row
    many_levels_ratio: float = (
        math.inf
    )  # levels for each row that keep a column out of that average
    must_gain: bool = False  # a split that gains nothing is refused
    needs_events: bool = False  # a rate's branch with no events is refused
    min_errors: float = 0.0  # a node with fewer errors counts as pure
    min_large_branches: int = NO_LIMIT  # how many of a split's branches need `min_samples_leaf`

    row_weight: float = 1.0  # that of one observation, which is what evidence is counted in
    least_noise: float = 0.0  # the least impurity that evidence is measured against
    minor_weight: float = 0.0  # in a lighter node, a split must clearly repay its search cost
    max_depth: int = NO_LIMIT
    max_splits: int = NO_LIMIT  # those that will be kept, so that few others need be grown
    min_samples_split: float = 0.0  # the least size of a searched node; a recipe may give one
    min_samples_leaf: float = 0.0  # the least size of a branch; a recipe may give a default
    min_leaf_weight: float = 0.0  # likewise, with class weights
    min_class_size: float = 0.0  # a node is searched only if one of its classes has this size
    min_gain: float = 0.0  # the least fall in weighted impurity
    max_features: int = NO_LIMIT  # the columns that each node draws to choose from
    first_column: int = -1  # the root splits on it, at its best, even where that could not win


def with_limits(
    config: Config, settings: Settings, n_columns: int, weight: float, lightest: float
) -> Config:
    """The config for rows of total `weight`, the `lightest` of which counts as one row."""

    def size(limit: float) -> float:
        return float(limit if isinstance(limit, Integral) else math.ceil(round(limit * weight, 6)))

    def slackened(limit: float) -> float:
        return limit - config.size_slack if config.size_slack else limit * (1 - _ROUNDING)

    # The least limits must hold back no whole row, whatever it weighs.
    min_split = size(settings.min_samples_split)
    min_split = (
        (config.min_samples_split or 2) * min(1.0, lightest) if min_split <= 2 else min_split
    )
    min_leaf = (
        size(settings.min_samples_leaf) if settings.min_samples_leaf else config.min_samples_leaf
    )
    min_leaf = min_leaf if min_leaf > 1 or config.min_samples_leaf else 0.0
    max_splits = int(min((settings.max_leaf_nodes or math.inf) - 1, NO_LIMIT))
    return config._replace(
        max_depth=int(min(settings.max_depth or NO_LIMIT, max_splits)),
        max_splits=max_splits if config.best_first else NO_LIMIT,
        min_samples_split=slackened(max(min_split, min(2, config.min_large_branches) * min_leaf)),
        min_samples_leaf=slackened(min_leaf),
        min_leaf_weight=slackened(float(settings.min_weight_fraction_leaf * weight)),
        min_gain=float(settings.min_impurity_decrease * weight),
        max_features=_columns_drawn(settings.max_features, n_columns),
    )


def _columns_drawn(wanted: float | str | None, n_columns: int) -> int:
    if wanted is None:
        return NO_LIMIT
    if isinstance(wanted, str):
        wanted = int((math.sqrt if wanted == "sqrt" else math.log2)(max(1, n_columns)))
    count = wanted if isinstance(wanted, Integral) else wanted * n_columns
    return max(1, int(min(n_columns, count)))
