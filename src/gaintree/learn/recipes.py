"""An algorithm is a recipe of choices over one grower. This turns settings into those choices."""

import math
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from gaintree.errors import ParameterError
from gaintree.learn.config import (
    BY_GAIN,
    BY_NET_GAIN,
    BY_RATIO,
    ENTROPY,
    GINI,
    NO_LIMIT,
    SQUARED_ERROR,
    Config,
)
from gaintree.learn.settings import Prune, Settings
from gaintree.learn.thresholds import Placement
from gaintree.tree.schema import Schema


@dataclass(frozen=True)
class Recipe:
    """The choices that make an algorithm.

    Attributes:
        criteria: Those that it can use for classes, its own first.
        placement: Where in its gap a threshold lies.
        multiway: A branch per level, and fractional rows for blanks. For classes only.
        j48: Follows the rules of J48, Weka's C4.5.
        cautious: Charges each column for its search, prunes on estimated risk, and shrinks.
    """

    criteria: tuple[str, ...]
    prune: Prune | None
    placement: Placement = "midpoint"
    multiway: bool = False
    j48: bool = False
    cautious: bool = False

    @property
    def criterion(self) -> str:
        """The criterion in use."""
        return self.criteria[0]

    @property
    def suits_regression(self) -> bool:
        """Whether it can predict a number."""
        return not self.multiway


RECIPES = {
    "id3": Recipe(("entropy", "gain_ratio", "gini"), None, multiway=True),
    "c45": Recipe(("gain_ratio", "entropy"), "pessimistic", "lower value", multiway=True, j48=True),
    "cart": Recipe(("gini", "entropy"), "cost_complexity"),
    "auto": Recipe(("entropy", "gini"), "cost_complexity", "round number", cautious=True),
}
IMPURITIES = {
    "gini": GINI,
    "entropy": ENTROPY,
    "gain_ratio": ENTROPY,
    "squared_error": SQUARED_ERROR,
}

# `auto` stops below this many splits in a row that do not repay their search cost.
PATIENCE = 2
_J48_MIN_LEAF = 2.0


def recipe_for(settings: Settings, *, regression: bool) -> Recipe:
    """Check the settings, and resolve their criterion and pruning."""
    algorithm, recipe = settings.algorithm, RECIPES[settings.algorithm]
    if regression:
        _check_regression(settings, recipe)
    criteria = ("squared_error",) if regression else recipe.criteria
    criterion = "entropy" if settings.criterion == "log_loss" else settings.criterion or criteria[0]
    if criterion not in criteria:
        raise ParameterError(
            f"criterion {settings.criterion!r} does not suit {algorithm} for "
            f"{'regression' if regression else 'classes'}. Use {' or '.join(map(repr, criteria))}."
        )
    prune = recipe.prune if settings.prune == "default" else settings.prune
    if settings.ccp_alpha is not None and settings.prune == "default":
        prune = "cost_complexity"
    if settings.ccp_alpha and prune != "cost_complexity":
        raise ParameterError(
            f"ccp_alpha applies to cost-complexity pruning, but prune is {prune!r}. Drop one."
        )
    return replace(recipe, criteria=(criterion,), prune=prune)


def _check_regression(settings: Settings, recipe: Recipe) -> None:
    if recipe.multiway:
        raise ParameterError(
            f"algorithm {settings.algorithm!r} learns classes only. "
            "For regression use 'auto' or 'cart'."
        )
    if settings.prune == "pessimistic":
        raise ParameterError(
            "Pessimistic pruning counts wrong classes. "
            "For regression use 'cost_complexity' or 'reduced_error'."
        )
    if settings.class_weight is not None:
        raise ParameterError("class_weight applies to classes, not to regression.")


def make_config(
    settings: Settings, recipe: Recipe, schema: Schema, weight: float, lightest: float
) -> Config:
    """The plan for rows of total `weight`, the `lightest` of which sets what counts as one row."""

    def size(limit: float) -> float:
        return float(limit if isinstance(limit, Integral) else math.ceil(round(limit * weight, 6)))

    # The least limits must hold back no whole row, whatever it weighs.
    min_split = size(settings.min_samples_split)
    min_split = 2 * min(1.0, lightest) if min_split <= 2 else min_split
    min_leaf = size(settings.min_samples_leaf or 1)
    if recipe.j48:
        min_leaf = min_leaf if settings.min_samples_leaf else _J48_MIN_LEAF
    elif min_leaf <= 1:
        min_leaf = 0.0
    depths = [settings.max_depth or NO_LIMIT, NO_LIMIT]
    if settings.max_leaf_nodes:
        depths.append(settings.max_leaf_nodes - 1)
    choice = BY_NET_GAIN if recipe.cautious else BY_GAIN
    return Config(
        impurity=IMPURITIES[recipe.criterion],
        n_classes=len(schema.classes),
        choice=BY_RATIO if recipe.criterion == "gain_ratio" else choice,
        multiway=recipe.multiway,
        j48=recipe.j48,
        max_depth=int(min(depths)),
        min_split=min_split,
        min_leaf=min_leaf,
        min_leaf_weight=float(settings.min_weight_fraction_leaf * weight),
        min_gain=float(settings.min_impurity_decrease * weight),
        patience=PATIENCE if recipe.cautious and recipe.prune else NO_LIMIT,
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


def seed_of(settings: Settings) -> int:
    """The number behind every random choice."""
    state = settings.random_state
    return int(np.random.default_rng().integers(2**31) if state is None else state) % 2**62
