"""Scores a tree on a table, or a recipe on rows that are held out from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.data.encoded import TrainingTable
from gaintree.errors import DataError
from gaintree.learn import fitting, preparation
from gaintree.learn.criteria.poisson import deviances
from gaintree.learn.settings import Settings
from gaintree.learn.validation import recoded
from gaintree.tree.batch import Batch, BatchPredictor
from gaintree.tree.nodes import Model
from gaintree.tree.routing import routes_of
from gaintree.tree.schema import Label
from gaintree.tree.scores import ClassScores, Figure, RegressionScores, Scores, Tiers

# Probabilities are held for no more rows at a time than have this many.
_MOST_PROBABILITIES = 1 << 23
# As in scikit-learn, so that one sure mistake does not make the log loss infinite.
_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)
# Blending a blank's branches leaves an exact answer off by up to this part of itself.
_ROUNDING = 2e-15


class Answered(NamedTuple):
    """Some rows, and what one tree made of them.

    Attributes:
        answers: The predicted numbers, or the positions of the predicted classes.
        of_actual: The probability that each row's own class was given.
        tiers: The rows by their predicted number, or by the event's probability.
    """

    actual: Array
    answers: Array
    weights: Floats
    of_actual: Floats | None = None
    tiers: Tiers | None = None


def score(model: Model, table: TrainingTable, n_jobs: int | None = None) -> Scores:
    """How well `model` answers a table that has the columns it tests, and its classes first."""
    answered = _answered(model, model.event, table, table.row_weights(), n_jobs)
    return scores_of(model, table.schema.classes, [answered])


def training_score(
    model: Model, table: TrainingTable, n_jobs: int | None
) -> float | RegressionScores:
    """The accuracy, or the errors of numbers. It spares a fit the work on probabilities."""
    # With positions for classes, the predictor answers in the table's own codes.
    codes = replace(model.schema.target, levels=tuple(range(len(model.schema.classes))))
    model = replace(model, schema=replace(model.schema, target=codes))
    predictor, batch = BatchPredictor(model), _batch(model, table, slice(None))
    if model.schema.is_regression:
        return _errors(model, table.target, predictor.values(batch, n_jobs)[:, 0], table.weights)
    return float(np.average(predictor.labels(batch, n_jobs) == table.target, weights=table.weights))


def answer_holdouts(
    table: TrainingTable, settings: Settings, holdouts: Iterable[Floats], event: int | None
) -> Iterator[Answered]:
    """Each holdout's answers, from a tree that is learned without it."""
    weights = table.row_weights()
    by_class = preparation.class_weights(settings, table.schema, preparation.class_totals(table))
    teaches = True if table.schema.is_regression else (by_class > 0)[table.target]
    if settings.monotonic_cst is not None and event is not None:
        # In a fold, the other class may be the rarer.
        settings = replace(settings, event=table.schema.classes[event])
    for held in holdouts:
        if not ((weights - held) * teaches).any():
            raise DataError("Validation needs at least 2 rows to learn from. Add rows.")
        if settings.criterion == "poisson" and not table.target[weights > held].any():
            # With no event to learn from, the rate is 0.
            yield _numbers(table.target[held > 0], np.zeros(np.count_nonzero(held)), held[held > 0])
            continue
        # The learner forgets rows of no weight, and the levels that only they have.
        learned = fitting.fit_table(replace(table, weights=weights - held), settings).model
        yield _answered(learned, event, table, held, settings.n_jobs)


def scores_of(model: Model, classes: tuple[Label, ...], folds: Sequence[Answered]) -> Scores:
    """The scores of some folds together, by the event, the costs and the criterion of `model`."""
    actual, answers, weights = map(np.concatenate, zip(*(fold[:3] for fold in folds), strict=True))
    tiers = tuple(fold.tiers for fold in folds if fold.tiers)
    if not classes:
        return replace(_errors(model, actual, answers, weights), tiers=tiers)
    count, costs = len(classes), None
    pairs = np.bincount(actual.astype(np.int64) * count + answers, weights, count**2)
    given = np.concatenate([fold.of_actual for fold in folds if fold.of_actual is not None])
    losses = -np.log(given.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))
    if model.costs is not None:
        # A class that the tree never saw costs 1 to miss.
        costs = np.pad(model.costs, ((0, count - len(model.costs)), (0, 0)), constant_values=1.0)
    return ClassScores(
        classes,
        pairs.reshape(count, count).astype(np.float64),
        float(np.average(losses, weights=weights)),
        model.event,
        tiers,
        costs,
    )


def _answered(
    model: Model, event: int | None, table: TrainingTable, held: Floats, n_jobs: int | None
) -> Answered:
    rows, predictor = np.flatnonzero(held), BatchPredictor(model)
    actual, weights, n_classes = table.target[rows], held[rows], len(model.schema.classes)
    if not n_classes:
        return _numbers(actual, predictor.values(_batch(model, table, rows), n_jobs)[:, 0], weights)
    answers, (of_actual, of_event) = np.empty_like(actual), np.empty((2, len(rows)))
    step = _MOST_PROBABILITIES // n_classes
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        chances = predictor.values(_batch(model, table, rows[part]), n_jobs)
        own = chances[np.arange(len(chances)), actual[part] % n_classes]
        answers[part], of_event[part] = model.best_class(chances), chances[:, event or 0]
        of_actual[part] = np.where(actual[part] < n_classes, own, 0.0)
    tiers = None if event is None else Tiers.of(of_event, weights, weights * (actual == event))
    return Answered(actual, answers, weights, of_actual, tiers)


def _numbers(actual: Floats, answers: Floats, weights: Floats) -> Answered:
    return Answered(actual, answers, weights, tiers=Tiers.of(answers, weights, weights * actual))


def _batch(model: Model, table: TrainingTable, rows: Longs | slice) -> Batch:
    batch = Batch(len(table.target[rows]), [], [])
    for position in routes_of(model).tested:
        learned = model.schema.columns[position]
        source = table.schema.positions[learned.name]
        cells, lookup = recoded(table.columns[source][rows], table.schema.columns[source], learned)
        batch.columns.append(cells)
        batch.lookups.append(lookup)
    return batch


def _errors(
    model: Model, actual: Array, answers: Array, weights: Floats | None
) -> RegressionScores:
    def mean(values: Array) -> float:
        return float(np.average(values, weights=weights))

    # Measured from one of them, equal targets deviate by exactly nothing.
    shifted = actual - actual[0 if weights is None else weights.argmax()]
    errors, deviations = answers - actual, shifted - mean(shifted)
    errors[np.abs(errors) <= _ROUNDING * np.abs(actual)] = 0.0
    found = RegressionScores(
        rows=float(len(actual) if weights is None else weights.sum()),
        rmse=mean(errors**2) ** 0.5,
        mae=mean(np.abs(errors)),
        baseline_rmse=mean(deviations**2) ** 0.5,
        baseline_mae=mean(np.abs(deviations)),
    )
    if not model.is_rate:
        return found
    rate = mean(actual) if found.baseline_rmse else actual[0]
    deviance = Figure(*(_deviance(actual, rates, weights) for rates in (answers, rate)))
    return replace(found, rows=float(len(actual)), exposure=found.rows, deviance=deviance)


def _deviance(actual: Floats, predicted: Floats | float, weights: Floats | None) -> float | None:
    """The mean Poisson deviance; None if an event came where a rate of 0 was predicted."""
    with np.errstate(divide="ignore", invalid="ignore"):
        deviance = float(np.average(deviances(actual, predicted), weights=weights))
    return deviance if np.isfinite(deviance) else None
