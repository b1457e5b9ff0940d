"""One decision tree that a person can read, check and ship."""

from importlib import import_module
from typing import TYPE_CHECKING

from gaintree.errors import (
    DataError,
    ExportError,
    GaintreeError,
    MissingExtraError,
    ModelFileError,
    ParameterError,
    UnseenValueWarning,
)

if TYPE_CHECKING:
    from gaintree.data.reading import read_table
    from gaintree.estimators import TreeClassifier, TreeRegressor
    from gaintree.examples import example
    from gaintree.measures import entropy, gini
    from gaintree.public import Tree, load
    from gaintree.show.scores import Evaluation, Evaluations
    from gaintree.tree.conditions import Comparison, Membership, Presence
    from gaintree.tree.schema import Column
    from gaintree.tree.views import Branch, Decision, Leaf, Node
    from gaintree.workflow.charts import chart
    from gaintree.workflow.fitting import Fit, fit, refit, reopen
    from gaintree.workflow.gains import gains
    from gaintree.workflow.scoring import evaluate

    __version__: str

__all__ = [
    "Branch",
    "Column",
    "Comparison",
    "DataError",
    "Decision",
    "Evaluation",
    "Evaluations",
    "ExportError",
    "Fit",
    "GaintreeError",
    "Leaf",
    "Membership",
    "MissingExtraError",
    "ModelFileError",
    "Node",
    "ParameterError",
    "Presence",
    "Tree",
    "TreeClassifier",
    "TreeRegressor",
    "UnseenValueWarning",
    "chart",
    "entropy",
    "evaluate",
    "example",
    "fit",
    "gains",
    "gini",
    "load",
    "read_table",
    "refit",
    "reopen",
]

# Imported on first use: scikit-learn alone takes longer to load than a small tree takes to learn.
_LAZY = {
    "data.reading": ("read_table",),
    "estimators": ("TreeClassifier", "TreeRegressor"),
    "examples": ("example",),
    "measures": ("entropy", "gini"),
    "public": ("Tree", "load"),
    "show.scores": ("Evaluation", "Evaluations"),
    "tree.conditions": ("Comparison", "Membership", "Presence"),
    "tree.schema": ("Column",),
    "tree.views": ("Branch", "Decision", "Leaf", "Node"),
    "workflow.charts": ("chart",),
    "workflow.fitting": ("Fit", "fit", "refit", "reopen"),
    "workflow.gains": ("gains",),
    "workflow.scoring": ("evaluate",),
}


def _load(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    for module, names in _LAZY.items():
        if name in names:
            value = globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:
    __getattr__ = _load


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
