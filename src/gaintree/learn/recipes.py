"""An algorithm is a recipe of choices over one grower. This turns settings into those choices."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from types import NoneType
from typing import Any, get_args

import numpy as np

from gaintree.errors import ParameterError
from gaintree.learn.plan import (
    BY_GAIN,
    BY_NET_GAIN,
    BY_RATIO,
    ENTROPY,
    GINI,
    NO_LIMIT,
    SQUARED_ERROR,
    Plan,
)
from gaintree.learn.settings import Algorithm, Criterion, Prune, Settings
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


def _whole(value: object, least: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def _between(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) < high


def _fraction(value: object) -> bool:
    return not isinstance(value, Integral) and _between(value, math.ulp(0), math.nextafter(1, 2))


def _one_of(choices: object) -> tuple[Callable[[Any], bool], str]:
    names = get_args(choices)
    return lambda value: isinstance(value, str) and value in names, " or ".join(map(repr, names))


def _class_weights(value: object) -> bool:
    if isinstance(value, Mapping):
        return all(_between(weight, 0, math.inf) for weight in value.values())
    return isinstance(value, str) and value == "balanced"


_VALID: dict[str, tuple[Callable[[Any], bool], str]] = {
    "algorithm": _one_of(Algorithm),
    "criterion": _one_of(Criterion),
    "prune": _one_of(Prune),
    "max_depth": (lambda value: _whole(value, 1), "a whole number from 1 up"),
    "max_leaf_nodes": (lambda value: _whole(value, 2), "a whole number from 2 up"),
    "min_samples_split": (
        lambda value: _whole(value, 2) or _fraction(value),
        "a whole number from 2 up, or a fraction of the rows",
    ),
    "min_samples_leaf": (
        lambda value: _whole(value, 1) or (_fraction(value) and value < 1),
        "a whole number from 1 up, or a fraction of the rows",
    ),
    "min_weight_fraction_leaf": (
        lambda value: _between(value, 0, math.nextafter(0.5, 1)),
        "a number from 0 to 0.5",
    ),
    "min_impurity_decrease": (lambda value: _between(value, 0, math.inf), "a number from 0 up"),
    "max_features": (
        lambda value: _whole(value, 1) or _fraction(value) or str(value) in {"sqrt", "log2"},
        "a whole number from 1 up, a fraction of the columns, 'sqrt' or 'log2'",
    ),
    "ccp_alpha": (lambda value: _between(value, 0, math.inf), "a number from 0 up"),
    "confidence": (lambda value: _fraction(value) and value <= 0.5, "above 0 and at most 0.5"),
    "class_weight": (_class_weights, "'balanced', or a dict of each class's weight from 0 up"),
    "random_state": (lambda value: _whole(value, 0), "a whole number from 0 up"),
}
_OPTIONAL = {field.name for field in fields(Settings) if NoneType in get_args(field.type)}


def recipe_for(settings: Settings, *, regression: bool) -> Recipe:
    """Check the settings, and resolve their criterion and pruning."""
    for name, (is_valid, wanted) in _VALID.items():
        value = getattr(settings, name)
        if (value is not None or name not in _OPTIONAL) and not is_valid(value):
            raise ParameterError(f"{name} must be {wanted}, not {value!r}.")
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


def make_plan(
    settings: Settings, recipe: Recipe, schema: Schema, weight: float, lightest: float
) -> Plan:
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
    return Plan(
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
