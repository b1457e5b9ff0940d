"""Finds the one or two columns that all but give the target."""

from dataclasses import replace

import numpy as np

from gaintree.data.encoded import TrainingTable
from gaintree.learn.evaluation import answer_holdouts, scores_of
from gaintree.learn.fitting import fit_table
from gaintree.learn.holdouts import deal, lots_of_rows, strata_of
from gaintree.learn.settings import Settings
from gaintree.tree.nodes import LEAF, VARIANCE, Model
from gaintree.tree.schema import Column
from gaintree.tree.scores import ClassScores

# The share of the root's impurity that two columns must remove, for them to be tried alone.
_SUSPECT_SHARE = 0.6
_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 50, 6_000, 10_000_000
# No common seed, or the sample of a generated table would follow one of its columns.
_SEED = 0x9E3779B9
_TRIAL, _N_FOLDS = Settings(algorithm="cart", prune=None, min_samples_leaf=2, n_jobs=1), 3
# What a leak may leave of the baseline's mistakes, or of the target's variance.
_MISTAKES_LEFT, _VARIANCE_LEFT = 0.05, 0.03
# Mistakes that are added to those made, since a few rows may all be right by chance.
_DOUBT = 1.5


def leaking_columns(model: Model, table: TrainingTable) -> list[str]:
    """The tree's top column, or its top two, if a tree of nothing else is hardly ever wrong.

    The model's own figures clear most tables. They cannot convict, since a large tree fits any
    noise, so the rest are cross-validated on a sample.
    """
    names = _top_columns(model)
    share = sum(model.importances[model.schema.positions[name]] for name in names)
    if share * (1.0 if model.is_rate else _explained(model)) < _SUSPECT_SHARE:
        return []
    rows = sample(table, is_rate=model.is_rate)
    folds = list(deal(lots_of_rows(rows), _N_FOLDS, 0))
    if len(folds) < _N_FOLDS or rows.n_rows < _FEWEST_ROWS:
        return []
    if model.is_rate and not rows.target.all():
        # What is known only after an event, such as a claim's cost, tells whether there was one.
        schema = replace(rows.schema, target=Column("any", "category", (False, True)))
        rows = replace(rows, schema=schema, target=strata_of(rows, is_rate=True))
    if len(names) == 1 and rows.schema.is_regression:
        # A small tree may not have come to the smaller part of a sum.
        names = _top_columns(fit_table(rows, _TRIAL).model)

    def give_target(columns: list[str]) -> bool:
        answered = list(answer_holdouts(rows.only(columns), _TRIAL, folds, None))
        scores = scores_of(model, rows.schema.classes, answered)
        if not isinstance(scores, ClassScores):
            return (scores.r2 or 0) >= 1 - _VARIANCE_LEFT
        return 1 - scores.accuracy + _DOUBT / scores.rows <= _MISTAKES_LEFT * (1 - scores.baseline)

    tried = (names[:count] for count in range(1, len(names) + 1))
    return next(filter(give_target, tried), [])


def sample(table: TrainingTable, *, is_rate: bool) -> TrainingTable:
    """Some of the rows that have weight, without it. A rare class keeps more of its own."""
    rows = np.flatnonzero(table.row_weights())
    most = min(_MOST_ROWS, _MOST_CELLS // len(table.columns))
    if len(rows) > most:
        strata = strata_of(table, is_rate=is_rate)[rows]
        turns = np.random.default_rng(_SEED).random(len(rows)) * np.bincount(strata)[strata]
        rows = np.sort(rows[turns.argpartition(most)[:most]])
    return TrainingTable(table.schema, [each[rows] for each in table.columns], table.target[rows])


def merge_samples(samples: list[TrainingTable], *, is_rate: bool) -> TrainingTable:
    """One sample, from those of a table's parts."""
    columns = list(map(np.concatenate, zip(*(each.columns for each in samples), strict=True)))
    target = np.concatenate([each.target for each in samples])
    return sample(TrainingTable(samples[0].schema, columns, target), is_rate=is_rate)


def _top_columns(model: Model) -> list[str]:
    """The two most important, but never all: a table's only columns should give its target."""
    columns, importances = model.schema.columns, model.importances
    top = (-importances).argsort(kind="stable")[: min(2, len(columns) - 1)]
    return [columns[at].name for at in top if importances[at] > 0]


def _explained(model: Model) -> float:
    """The share of the root's variance or Gini impurity that the leaves no longer have."""
    counts, rows = model.nodes.counts, model.rows
    if model.schema.is_regression:
        impurity = rows * counts[:, VARIANCE]
    else:
        impurity = rows - (counts**2).sum(axis=1) / np.where(rows > 0, rows, 1.0)
    return float(1 - impurity[model.nodes.split == LEAF].sum() / impurity[0]) if impurity[0] else 0
