"""Each node's impurity and each test's gain, from the figures that a saved model holds."""

import numpy as np

from gaintree.arrays import Floats
from gaintree.errors import ParameterError
from gaintree.messages import Option
from gaintree.show.phrases import Phrases
from gaintree.show.wording import measure_text
from gaintree.tree.nodes import MEAN, VARIANCE, Model

# Less than this part of a node's impurity is what rounding leaves of no gain.
_NOISE = 1e-12


class Impurities:
    """Words them by the tree's criterion, with any class weights."""

    def __init__(self, model: Model) -> None:
        if not model.has_counts:
            template = "{option} needs counts of rows, which a tree from a dict lacks. Drop it."
            raise ParameterError(template, option=Option("impurity"))
        self._model = model
        self._kind, weights, self._impurities = _measured(model)
        losses = weights * self._impurities
        falls = losses - np.bincount(model.nodes.parent[1:], losses[1:], len(losses))
        self._gains = falls * (falls > _NOISE * abs(losses)) / np.where(weights > 0, weights, 1)
        self._gains[list(model.gains)] = list(model.gains.values())

    def texts(self, node: int, say: Phrases, *, is_test: bool) -> list[str]:
        """Such as `entropy 0.998` and `gain 0.381`; nothing for a node with no rows."""
        figures = {self._kind: self._impurities[node]} if self._kind else {}
        figures |= {"box gain": self._gains[node]} if is_test else {}
        has_rows = self._model.rows[node] > 0
        return [say(key, figure=self._text(it)) for key, it in figures.items() if has_rows]

    def _text(self, figure: float) -> str:
        if self._model.schema.is_regression:
            return measure_text(figure)
        return f"{figure:.1g}" if _NOISE < figure < 0.0005 else f"{figure:z.3f}"


def _measured(model: Model) -> tuple[str, Floats, Floats]:
    """The phrase for the impurity, and each node's weight and impurity."""
    counts = model.nodes.counts
    if model.is_rate:
        # A model lacks the rows' own term of the deviance, which no split changes.
        return "", model.rows, _minus_x_log_x(counts[:, MEAN])
    if model.schema.is_regression:
        return "box variance", model.rows, counts[:, VARIANCE]
    counts = counts if model.class_weights is None else counts * model.class_weights
    weights = counts.sum(axis=1)
    shares = counts / np.where(weights > 0, weights, 1)[:, None]
    if model.criterion == "gini":
        return "box gini", weights, 1 - (shares**2).sum(axis=1)
    return "box entropy", weights, _minus_x_log_x(shares).sum(axis=1) / np.log(2)


def _minus_x_log_x(x: Floats) -> Floats:
    return np.asarray(-x * np.log(np.where(x > 0, x, 1)))
