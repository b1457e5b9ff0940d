"""Scores a tree on a table, or a recipe by cross-validation."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.data.encoded import TrainingTable
from gaintree.errors import DataError
from gaintree.learn import fitting, preparation
from gaintree.learn.copies import is_frequency_table
from gaintree.learn.folds import hash_with_target
from gaintree.learn.settings import Settings
from gaintree.tree.batch import Batch, BatchPredictor
from gaintree.tree.nodes import Model
from gaintree.tree.schema import BLANK_CODE, UNSEEN_CODE, Column
from gaintree.tree.scores import ClassScores, RegressionScores, Scores

EVALUATION_FOLDS = 10


def score(model: Model, table: TrainingTable, n_jobs: int | None = None) -> Scores:
    """How well `model` answers a table that has the columns it tests, and its classes first."""
    answers = _answers(model, table, slice(None), n_jobs)
    return _scores(table.schema.target, table.target, answers, table.weights)


def cross_validate(
    table: TrainingTable,
    settings: Settings,
    n_folds: int = EVALUATION_FOLDS,
    progress: Callable[[float], None] | None = None,
) -> tuple[Scores, int]:
    """The scores of `settings`, by learning without each fold in turn; and the number of folds.

    Every row is answered by a tree that never saw it, and the answers are pooled. A table with
    fewer rows than `n_folds` has a fold for each.
    """
    weights = np.ones(table.n_rows) if table.weights is None else table.weights
    by_class = preparation.class_weights(settings, table.schema, preparation.class_totals(table))
    teaches = True if table.schema.is_regression else (by_class > 0)[table.target]
    tested = []
    for held in deal(table, n_folds, preparation.seed_of(settings)):
        if not ((weights - held) * teaches).any():
            raise DataError("Cross-validation needs at least 2 rows to learn from. Add rows.")
        # The learner forgets rows of no weight, and the levels that only they have.
        learned = fitting.fit_table(replace(table, weights=weights - held), settings).model
        rows = np.flatnonzero(held)
        answers = _answers(learned, table, rows, settings.n_jobs)
        tested.append((table.target[rows], answers, held[rows]))
        if progress is not None:
            progress(len(tested) / n_folds)
    scores = _scores(table.schema.target, *map(np.concatenate, zip(*tested, strict=True)))
    return scores, len(tested)


def deal(table: TrainingTable, n_folds: int, seed: int) -> Iterator[Floats]:
    """For each fold, the weight of each row that lies in it. No fold is empty.

    A row's copies and its weight stay in one fold, or a tree would be tested on what it remembers.
    A frequency table lists the same inputs for several classes, so its cases are dealt instead.
    """
    random = np.random.default_rng(seed)
    weights = np.ones(table.n_rows) if table.weights is None else table.weights
    rows, originals = _originals(table)
    if _deals_cases(table, rows, originals):
        if weights.max() != 1 and not (weights % 1).any():
            yield from _deal_counts(weights.astype(np.int64), n_folds, random)
            return
        originals = rows
    order = random.permutation(np.unique(originals))
    if not table.schema.is_regression:
        # Dealing class after class, like cards, gives each fold its share of every class.
        order = order[np.argsort(table.target[order], kind="stable")]
    folds = np.full(table.n_rows, -1)
    folds[order] = np.arange(len(order)) % n_folds
    folds[rows] = folds[originals]
    for fold in range(min(n_folds, len(order))):
        yield weights * (folds == fold)


def _deal_counts(left: Longs, n_folds: int, random: np.random.Generator) -> Iterator[Floats]:
    for folds_left in range(min(n_folds, int(left.sum(dtype=np.float64))), 0, -1):
        held = random.binomial(left, 1 / folds_left)
        left = left - held
        if held.any():
            yield held.astype(np.float64)


def deals_cases(table: TrainingTable) -> bool:
    """Whether it is a frequency table, by the learner's rule, with cases that repeat."""
    return _deals_cases(table, *_originals(table))


def _deals_cases(table: TrainingTable, rows: Longs, originals: Longs) -> bool:
    first, weights = np.unique(originals), table.weights
    if len(first) == len(rows) and (weights is None or (weights % 1).any() or weights.max() <= 1):
        return False
    distinct = TrainingTable(
        table.schema, [cells[first] for cells in table.columns], table.target[first], None
    )
    return (weights is None or weights.max() < 2**53) and is_frequency_table(distinct)


def _originals(table: TrainingTable) -> tuple[Longs, Longs]:
    """The rows that have weight, and for each, the first of them that is the same."""
    rows = np.arange(table.n_rows) if table.weights is None else np.flatnonzero(table.weights)
    hashes = hash_with_target(table, preparation.class_totals(table))[rows]
    _, first, copy_of = np.unique(hashes, return_index=True, return_inverse=True)
    return rows, rows[first][copy_of]


def _answers(model: Model, table: TrainingTable, rows: Array | slice, n_jobs: int | None) -> Array:
    """The predicted number, or the position of the predicted class, of some rows."""
    # With positions for classes, the predictor answers in the table's own codes.
    codes = replace(model.schema.target, levels=tuple(range(len(model.schema.classes))))
    predictor = BatchPredictor(replace(model, schema=replace(model.schema, target=codes)))
    batch = Batch(len(table.target[rows]), [], [])
    for position in predictor.tested:
        learned = model.schema.columns[position]
        source = table.schema.positions[learned.name]
        cells, lookup = _recoded(table.columns[source][rows], table.schema.columns[source], learned)
        batch.columns.append(cells)
        batch.lookups.append(lookup)
    if model.schema.is_regression:
        return predictor.values(batch, n_jobs)[:, 0]
    return predictor.labels(batch, n_jobs)


def _recoded(cells: Array, given: Column, learned: Column) -> tuple[Array, list[int] | None]:
    """Cells and their lookup, for a tree that knows fewer levels, or took numbers as levels."""
    if not learned.is_categorical:
        return cells, None
    levels = given.levels
    if not given.is_categorical:
        values, codes = np.unique(cells, return_inverse=True)
        cells, levels = np.where(np.isnan(cells), BLANK_CODE, codes), tuple(values.tolist())
    return cells, [learned.codes.get(level, UNSEEN_CODE) for level in levels]


def _scores(target: Column, actual: Array, answers: Array, weights: Floats | None) -> Scores:
    if target.is_categorical:
        count = len(target.levels)
        pairs = np.bincount(actual.astype(np.int64) * count + answers, weights, count**2)
        return ClassScores(target.levels, pairs.reshape(count, count).astype(np.float64))

    def mean(values: Array) -> float:
        return float(np.average(values, weights=weights))

    # Measured from one of them, equal targets deviate by exactly nothing.
    shifted = actual - actual[0 if weights is None else weights.argmax()]
    errors, deviations = answers - actual, shifted - mean(shifted)
    return RegressionScores(
        rows=float(len(actual) if weights is None else weights.sum()),
        rmse=mean(errors**2) ** 0.5,
        mae=mean(np.abs(errors)),
        baseline_rmse=mean(deviations**2) ** 0.5,
        baseline_mae=mean(np.abs(deviations)),
    )
