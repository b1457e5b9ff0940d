"""The learner's parameters, as users give them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from types import NoneType
from typing import Any, Literal, get_args

from gaintree.errors import ParameterError
from gaintree.tree.schema import Label

Algorithm = Literal["auto", "id3", "c45", "cart"]
Criterion = Literal["gini", "entropy", "log_loss", "gain_ratio", "squared_error"]
Prune = Literal["default", "pessimistic", "cost_complexity", "reduced_error"]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What to learn and when to stop. `TreeClassifier` describes the fields.

    Attributes:
        numeric: The columns of whole numbers that ID3 must cut, though they look like codes.
    """

    algorithm: Algorithm = "auto"
    criterion: Criterion | None = None
    prune: Prune | None = "default"
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_split: int | float = 2
    min_samples_leaf: int | float | None = None
    min_weight_fraction_leaf: float = 0.0
    min_impurity_decrease: float = 0.0
    max_features: int | float | Literal["sqrt", "log2"] | None = None
    ccp_alpha: float | None = None
    confidence: float = 0.25
    class_weight: Mapping[Label, float] | Literal["balanced"] | None = None
    numeric: frozenset[str] = frozenset()
    n_jobs: int | None = None
    random_state: int | None = 0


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


def check_settings(settings: Settings) -> None:
    """Raise a `ParameterError` for a value that is out of range."""
    for name, (is_valid, wanted) in _VALID.items():
        value = getattr(settings, name)
        if (value is not None or name not in _OPTIONAL) and not is_valid(value):
            raise ParameterError(f"{name} must be {wanted}, not {value!r}.")
