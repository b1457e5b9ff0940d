"""Rows whose tree is grown on a teacher's predictions, and then counted on their own targets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gaintree.arrays import Floats
from gaintree.learn.config import Config
from gaintree.learn.conversion import gains_of, to_model
from gaintree.learn.criteria import CRITERION_IDS, weighted_impurities
from gaintree.learn.draft import Draft
from gaintree.learn.folds import Fold
from gaintree.learn.leaf_values import drawn_towards, plain_values
from gaintree.learn.preparation import Prepared
from gaintree.learn.routing import tally_nodes
from gaintree.learn.rows import A, LocalRows, Progress, Question
from gaintree.learn.tallies import WEIGHT, means_of, weights_of
from gaintree.learn.teacher.boosting import Booster, bin_values, new_booster
from gaintree.learn.thresholds import exact_midpoints
from gaintree.threads import Threads
from gaintree.tree.schema import Column, Schema

# Trees are added this many at a time, while they lower the held-out loss by this part of it.
TREES_PER_STEP, MOST_TREES, LEAST_PROGRESS = 10, 150, 0.001
# A split must explain this part of the variance of the teacher's predictions.
LEAST_GAIN = 1e-4
# The search is charged only for levels with fewer observations, which the tree could memorise.
CHARGED_LEVEL = 3.0
# In a node's value, the teacher's prediction counts as this many observations.
PRIOR_ROWS = 300.0


@dataclass(frozen=True, eq=False)
class TaughtRows:
    """`TrainingRows` in memory, with a teacher for each fold that has not seen it.

    Attributes:
        predictions: By the fold that is held out, a number for each row, or the probability of the
            second class. For no fold, the mean of the folds' teachers.
    """

    rows: LocalRows
    predictions: Mapping[Fold | None, Floats]

    @property
    def schema(self) -> Schema:
        """The columns and the target."""
        return self.rows.schema

    @property
    def prepared(self) -> Prepared:
        """What was decided for the whole table."""
        return self.rows.prepared

    def map_reduce(
        self, question: Question[A], merge: Callable[[list[A]], A], fold: Fold | None = None
    ) -> A:
        """The answer for the rows with their own targets."""
        return self.rows.map_reduce(question, merge, fold)

    def student(self, config: Config, without: Fold | None = None) -> LocalRows:
        """The rows as a regression on the teacher's predictions, with no class weights."""
        table, targets = self.rows.table, self.predictions[without]
        schema = replace(table.schema, target=Column(table.schema.target.name))
        weight = self.prepared.class_totals.sum()
        config = config._replace(
            criterion=CRITERION_IDS["squared_error"],
            n_classes=0,
            charged_level=CHARGED_LEVEL,
            min_gain=float(LEAST_GAIN * weight * targets.var()),
        )
        prepared = self.prepared._replace(
            config=config, class_weights=np.ones(1), class_totals=np.array([weight])
        )
        return replace(
            self.rows, table=replace(table, schema=schema, target=targets), prepared=prepared
        )

    def grow(
        self, config: Config, threads: Threads, without: Fold | None, progress: Progress
    ) -> Draft:
        """The student's tree, with the rows' own tallies. Its nodes keep what the teacher says."""
        student = self.student(config, without)
        draft = student.grow(student.prepared.config, threads, without, progress)
        means = draft.nodes["taught"] = means_of(draft.tallies)
        draft.nodes["estimate"] = _expected_costs(config, draft.tallies)
        model = to_model(
            draft, student.schema, student.prepared, means[:, None], exact_midpoints, ("", "")
        )
        grown_on = replace(self.rows.table, weights=self.rows.weights_outside(without))
        draft = draft._replace(
            tallies=tally_nodes(LocalRows(grown_on, self.prepared), model).reached
        )
        draft.nodes["gain"] = gains_of(config, draft)
        return draft


def _expected_costs(config: Config, tallies: Floats) -> Floats:
    """Each node's weighted impurity if its rows' targets were as the teacher expects."""
    if config.n_classes:
        means = means_of(tallies)
        tallies = tallies[:, WEIGHT, None] * np.stack((1 - means, means), axis=1)
    return weighted_impurities(config._replace(n_classes=min(config.n_classes, 2)), tallies)


def taught_costs(_config: Config, draft: Draft) -> Floats:
    """What the teacher expects each node to lose as a leaf."""
    return np.array(draft.nodes["estimate"])


def taught_values(prepared: Prepared, config: Config, draft: Draft) -> Floats:
    """Each value drawn towards the teacher's, which has learned from other nodes' rows too."""
    taught = draft.nodes["taught"][:, None].copy()
    if config.n_classes:
        expected = np.zeros_like(draft.tallies)
        expected[:, prepared.class_totals > 0] = np.hstack((1 - taught, taught))
        expected *= prepared.class_weights
        taught = expected / expected.sum(axis=1, keepdims=True)
    prior = PRIOR_ROWS * config.row_weight
    pulls = prior / (weights_of(config, draft.tallies) + prior)
    return drawn_towards(plain_values(config, draft), taught, np.arange(len(pulls)), pulls)


def teach(
    rows: LocalRows, row_weight: float, folds: Sequence[Fold], threads: Threads
) -> TaughtRows:
    """Boost a teacher without each fold, for as long as that helps on the folds."""
    table, is_binary = rows.table, not rows.schema.is_regression
    targets = (table.target == table.target.max() if is_binary else table.target) + 0.0
    bins = np.array([bin_values(cells) for cells in table.columns])
    whole = rows.weights_outside(None) / row_weight
    boosters = [
        new_booster(table, bins, targets, rows.weights_outside(fold) / row_weight) for fold in folds
    ]

    def improve(n_trees: int, at: int) -> float:
        boosters[at].add_trees(TREES_PER_STEP, rows.prepared.seed + at * MOST_TREES + n_trees)
        return _loss(boosters[at], whole - boosters[at].weights)

    least, scores = np.inf, []
    for n_trees in range(0, MOST_TREES, TREES_PER_STEP):
        loss = sum(threads.map(partial(improve, n_trees), range(len(folds))))
        if loss < least:
            scores = [booster.scores.copy() for booster in boosters]
        if loss >= least * (1 - LEAST_PROGRESS):
            break
        least = loss
    by_fold = dict(zip([*folds, None], [*scores, np.mean(scores, axis=0)], strict=True))
    return TaughtRows(
        rows, {fold: 1 / (1 + np.exp(-z)) if is_binary else z for fold, z in by_fold.items()}
    )


def _loss(booster: Booster, weights: Floats) -> float:
    held = np.flatnonzero(weights)
    scores, targets = booster.scores[held], booster.targets[held]
    if booster.is_binary:
        return float((weights[held] * (np.logaddexp(0, scores) - targets * scores)).sum())
    return float((weights[held] * (scores - targets) ** 2).sum())
