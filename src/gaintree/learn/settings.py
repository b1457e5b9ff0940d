"""The learner's parameters, as users give them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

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
