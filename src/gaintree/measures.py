"""The textbook's measures of a table: entropy, Gini impurity, and what each column gains."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from gaintree.arrays import Floats, figures_without_noise, without_noise
from gaintree.data.encode import training_table
from gaintree.data.encoded import TrainingTable
from gaintree.errors import ParameterError
from gaintree.learn.best_splits import BestSplit, best_splits
from gaintree.learn.config import Config
from gaintree.learn.criteria import CRITERION_IDS, weighted_impurities, weighted_impurity
from gaintree.learn.fitting import prepare_rows
from gaintree.learn.settings import Algorithm, Criterion, Settings
from gaintree.learn.tallies import tally_of
from gaintree.threads import Threads, thread_count
from gaintree.tree.nodes import THRESHOLD
from gaintree.tree.schema import Column


def entropy(y: object = None, sample_weight: object = None, *, counts: object = None) -> float:
    """The entropy in bits of some class labels, or of their `counts`, such as `[9, 5]`."""
    return _impurity("entropy", y, sample_weight, counts)


def gini(y: object = None, sample_weight: object = None, *, counts: object = None) -> float:
    """The Gini impurity of some class labels, or of their `counts`, such as `[9, 5]`."""
    return _impurity("gini", y, sample_weight, counts)


def table_gains(
    table: TrainingTable, numeric: frozenset[str] = frozenset()
) -> list[dict[str, Any]]:
    """`gaintree.gains` of a table that is already encoded. `numeric` is as in `Settings`."""
    algorithm: Algorithm = "cart" if table.schema.is_regression else "id3"
    criterion: Criterion | None = "poisson" if table.schema.exposure else None
    settings = Settings(algorithm=algorithm, criterion=criterion, numeric=numeric)
    rows, recipe = prepare_rows(table, settings)
    with Threads(thread_count(None)) as threads:
        splits = best_splits(rows, rows.prepared.config, rows.inside(), threads)
    weight = float(rows.prepared.class_totals.sum())
    return [
        {
            "column": column.name,
            **figures_without_noise(_scores(rows.prepared.config, best, weight)),
            "threshold": _threshold(
                column, best, recipe.placement(rows.schema, best.stump.nodes)[0]
            ),
        }
        for column, best in zip(rows.schema.columns, splits, strict=True)
    ]


def _scores(config: Config, best: BestSplit, weight: float) -> dict[str, float]:
    gain = max(0.0, float(best.candidate["gain"])) / weight
    if config.n_classes == 0:
        return {"poisson_gain" if config.is_rate else "variance_reduction": gain}
    nodes, tallies, _ = best.stump
    known = tallies[1:] - nodes["share"][1:, None] * best.blanks if len(nodes) > 1 else tallies
    known = np.where(known > 1e-12 * tallies[0], known, 0.0)
    information = float(best.candidate["split_information"]) / weight

    def weighted(criterion: str) -> float:
        return float(weighted_impurities(config, known, criterion).sum() / known.sum())

    return {
        "gain": gain,
        "gain_ratio": gain / information if information > 0 else 0.0,
        "gini_index": weighted("gini"),
        "conditional_entropy": weighted("entropy"),
        "split_information": information,
    }


def _threshold(column: Column, best: BestSplit, number: float) -> object:
    if best.stump.nodes["split"][0] != THRESHOLD:
        return None
    return column.levels[int(number)] if column.is_categorical else column.decode(float(number))


def _impurity(criterion: str, y: Any, weights: object, counts: Any) -> float:  # noqa: ANN401
    if (y is None) == (counts is None) or (y is None and weights is not None):
        raise ParameterError("Give either class labels, with any weights, or counts=[9, 5].")
    if y is None:
        weights = _checked_counts(counts)
        y = np.arange(len(weights))
    table = training_table(np.zeros((len(y), 1)), y, regression=False, sample_weight=weights)
    config = Config(CRITERION_IDS[criterion], len(table.schema.classes))
    tally = tally_of(config, table.target, table.weights)
    return float(without_noise(weighted_impurity(config, tally) / tally.sum()))


def _checked_counts(given: Any) -> Floats:  # noqa: ANN401
    with suppress(TypeError, ValueError):
        counts = np.array([*(given.values() if isinstance(given, Mapping) else given)])
        if counts.ndim == 1 and counts.min() >= 0 and 0 < counts.sum() < np.inf:
            return counts.astype(np.float64)
    raise ParameterError("counts must be a number from 0 up for each class, and not all zero.")
