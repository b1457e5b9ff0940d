"""A recipe's choices about splits, and how they and the user's limits become a `Config`."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from gaintree.learn.config import BY_GAIN, BY_RATIO, NO_LIMIT, TIE, Config
from gaintree.learn.criteria import CODES
from gaintree.learn.settings import Settings
from gaintree.tree.schema import Schema

# Sizes are sums of weights, so they may fall short of a limit by this part, by rounding alone.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Conventions:
    """The small rules in which programs of one algorithm differ. `Config` describes most.

    Attributes:
        slack: A fixed amount by which a size may fall short of a limit.
        min_leaf: The least size of a branch, unless the user gives one. Zero means any.
        crowded: A category with this many levels for each row is left out of the average gain.
    """

    tie: float = TIE
    average_slack: float = TIE
    must_gain: bool = False
    min_errors: float = 0.0
    large_branches: int = NO_LIMIT
    slack: float = 0.0
    min_leaf: float = 0.0
    crowded: float = math.inf


J48_TIE = 1e-6
J48 = Conventions(
    tie=J48_TIE,
    average_slack=1e-3,
    must_gain=True,
    min_errors=J48_TIE,
    large_branches=2,
    slack=J48_TIE,
    min_leaf=2.0,
    crowded=0.3,
)


@dataclass(frozen=True, kw_only=True)
class Splitting:
    """How a node's split is found. `Config` says more about each choice.

    Attributes:
        criterion: Its name, once the settings and the task have decided it.
        categories: A branch per level needs blanks to be shared.
        cuts: The best cut of a number, or C4.5's.
        codes_are_levels: Whether a few consecutive whole numbers make a category.
        best_first: Whether `max_leaf_nodes` will keep the splits that gain most.
    """

    criterion: str = ""
    ranking: int = BY_GAIN
    categories: Literal["two groups", "branch per level"] = "two groups"
    blanks: Literal["better side", "shared"] = "better side"
    cuts: Literal["best", "c45"] = "best"
    conventions: Conventions = Conventions()
    codes_are_levels: bool = False
    best_first: bool = True
    patience: int = NO_LIMIT
    avoids_idle: bool = False

    @property
    def criterion_code(self) -> int:
        """The measure of impurity. Gain ratio is a ranking of gains in entropy."""
        return CODES["entropy" if self.criterion == "gain_ratio" else self.criterion]

    def config(self, settings: Settings, schema: Schema, weight: float, lightest: float) -> Config:
        """The config for rows of total `weight`, the `lightest` of which counts as one row."""
        rules, leaves = self.conventions, settings.max_leaf_nodes
        max_splits = int(min(leaves - 1, NO_LIMIT)) if leaves else NO_LIMIT

        def size(limit: float) -> float:
            is_count = isinstance(limit, Integral)
            return float(limit if is_count else math.ceil(round(limit * weight, 6)))

        def slackened(limit: float) -> float:
            return limit - rules.slack if rules.slack else limit * (1 - _ROUNDING)

        # The least limits must hold back no whole row, whatever it weighs.
        min_split = size(settings.min_samples_split)
        min_split = 2 * min(1.0, lightest) if min_split <= 2 else min_split
        min_leaf = size(settings.min_samples_leaf) if settings.min_samples_leaf else rules.min_leaf
        min_leaf = min_leaf if min_leaf > 1 or rules.min_leaf else 0.0
        per_level = self.categories == "branch per level"
        return Config(
            criterion=self.criterion_code,
            n_classes=len(schema.classes),
            ranking=BY_RATIO if self.criterion == "gain_ratio" else self.ranking,
            branch_per_level=per_level,
            shares_blanks=self.blanks == "shared",
            charges_cuts=self.cuts == "c45",
            tie=rules.tie,
            average_slack=rules.average_slack,
            must_gain=rules.must_gain,
            avoids_idle=self.avoids_idle,
            min_errors=rules.min_errors,
            max_depth=int(min(settings.max_depth or NO_LIMIT, max_splits)),
            min_split=slackened(max(min_split, 2 * min_leaf)),
            min_leaf=slackened(min_leaf),
            min_leaf_weight=slackened(float(settings.min_weight_fraction_leaf * weight)),
            large_branches=rules.large_branches,
            min_gain=float(settings.min_impurity_decrease * weight),
            max_splits=max_splits if self.best_first and not per_level else NO_LIMIT,
            patience=self.patience,
            n_drawn=_columns_drawn(settings, len(schema.columns)),
        )


def _columns_drawn(settings: Settings, n_columns: int) -> int:
    wanted = settings.max_features
    if wanted is None:
        return NO_LIMIT
    if isinstance(wanted, str):
        return max(1, int((math.sqrt if wanted == "sqrt" else math.log2)(max(1, n_columns))))
    return max(
        1, int(min(n_columns, wanted if isinstance(wanted, Integral) else wanted * n_columns))
    )
