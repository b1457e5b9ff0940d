"""Rows whose tree is grown on a teacher's predictions, and then counted on their own targets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.data.encoded import TrainingTable
from gaintree.learn.config import Config
from gaintree.learn.conversion import gains_of, to_model
from gaintree.learn.criteria import CRITERION_IDS, weighted_impurities
from gaintree.learn.draft import Draft
from gaintree.learn.folds import Fold
from gaintree.learn.leaf_values import drawn_towards, plain_values
from gaintree.learn.preparation import Prepared
from gaintree.learn.routing import tally_nodes
from gaintree.learn.rows import A, LocalRows, Progress, Question
from gaintree.learn.tallies import WEIGHT, means_of, squared_errors_of, weights_of
from gaintree.learn.thresholds import exact_midpoints
from gaintree.threads import Threads
from gaintree.tree.schema import Column, Schema

# A split must explain this part of the variance of the teacher's scores.
LEAST_GAIN = 1e-4
# In a node's value, the teacher's prediction counts as this many observations, or events if more.
PRIOR_ROWS, PRIOR_EVENTS = 300.0, 30.0


def main_classes(prepared: Prepared) -> Longs:
    """The two largest classes, in their order. A teacher tells the second from all others."""
    return np.sort(np.argsort(prepared.class_totals, kind="stable")[-2:])


def numeric_targets(rows: LocalRows) -> Floats:
    """What a teacher learns: the number itself, or 1 for the second class and 0 for others."""
    target = rows.table.target
    return (
        target if rows.schema.is_regression else target == main_classes(rows.prepared)[-1]
    ) + 0.0


def student_columns(rows: LocalRows, row_weight: float) -> Array:
    """`COLUMN` records with no search cost, since the teacher has discounted luck already.

    Levels that differ no more than chance keep theirs: a tree could fit any scores with them.
    """
    columns, targets = rows.prepared.columns.copy(), numeric_targets(rows)
    weights = rows.weights_outside(None) / row_weight
    excess = weights * (targets - np.average(targets, weights=weights))
    variance = (excess**2 / weights).sum() / weights.sum()
    for column, cells in zip(columns, rows.table.columns, strict=True):
        if not column["by_threshold"]:
            counts, sums = (np.bincount(cells.astype(np.int64) + 1, it) for it in (weights, excess))
            spread, freedom = (sums[counts > 0] ** 2 / counts[counts > 0]).sum(), (counts > 0).sum()
            if spread <= variance * (freedom + 2 * np.sqrt(2 * freedom)):
                continue
        column["n_values"] = 0
    return columns


def student_rows(rows: LocalRows, config: Config, scores: Floats, columns: Array) -> LocalRows:
    """The rows as a regression on a teacher's scores, with no class weights."""
    table, weight = rows.table, rows.prepared.class_totals.sum()
    schema = replace(table.schema, target=Column(table.schema.target.name))
    config = config._replace(
        criterion=CRITERION_IDS["squared_error"],
        n_classes=0,
        is_rate=False,
        least_noise=0.0,
        min_gain=float(LEAST_GAIN * weight * scores.var()),
    )
    prepared = rows.prepared._replace(
        config=config, columns=columns, class_weights=np.ones(1), class_totals=np.array([weight])
    )
    return replace(rows, table=replace(table, schema=schema, target=scores), prepared=prepared)


@dataclass(frozen=True, eq=False)
class TaughtRows:
    """`TrainingRows` in memory, with a teacher for each fold that has not seen it.

    Attributes:
        scored: The rows, and then any perturbed copies of each in turn.
        scores: By the fold that is held out, a number for each of those, its logarithm if a rate,
            or the second class's log-odds. For no fold, the mean of the folds' teachers.
        teacher_loss: Their mean loss on the rows that they have not seen.
        columns: Their `student_columns`.
    """

    rows: LocalRows
    scored: TrainingTable
    scores: Mapping[Fold | None, Floats]
    teacher_loss: float
    columns: Array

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

    def row_scores(self, without: Fold | None = None) -> Floats:
        """The scores of the real rows."""
        return self.scores[without][: self.rows.table.n_rows]

    def grow(
        self, config: Config, threads: Threads, without: Fold | None, progress: Progress
    ) -> Draft:
        """The student's tree, with the rows' own tallies. Its nodes keep what the teacher says."""
        student = student_rows(self.rows, config, self.row_scores(without), self.columns)
        draft = student.grow(student.prepared.config, threads, without, progress)
        values = means_of(draft.tallies)[:, None]
        model = to_model(draft, student.schema, student.prepared, values, exact_midpoints, ("", ""))
        weights, scores = self.rows.weights_outside(without), self.scores[without]

        def tally(table: TrainingTable, targets: Array, prepared: Prepared) -> Floats:
            table = replace(table, target=targets, weights=np.resize(weights, len(targets)))
            return tally_nodes(LocalRows(table, prepared), model).reached

        if config.is_rate:
            taught = tally(self.scored, np.exp(scores), self.prepared)
        else:
            predictions = 1 / (1 + np.exp(-scores)) if config.n_classes else scores
            taught = tally(self.scored, predictions, student.prepared)
        draft.nodes["taught_value"] = means_of(taught)
        draft.nodes["taught_loss"] = (
            _losses(config, draft, taught) * weights.sum() / taught[0, WEIGHT]
        )
        draft = draft._replace(
            tallies=tally(self.rows.table, self.rows.table.target, self.prepared)
        )
        draft.nodes["gain"] = gains_of(config, draft)
        return draft


def _losses(config: Config, draft: Draft, taught: Floats) -> Floats:
    """What each node loses as a leaf, if its rows' targets are as the teacher predicts.

    For classes, half is log loss and half is AUC, scaled so that the whole tree saves as much of
    each. A leaf loses AUC by tying its rows: the more pairs, and the more their risks differ.
    """
    if not config.n_classes:
        return weighted_impurities(config, taught)
    weights, means, is_leaf = taught[:, WEIGHT], means_of(taught), draft.nodes["n_children"] == 0
    counts = weights[:, None] * np.stack((1 - means, means), axis=1)
    bits = weighted_impurities(config._replace(n_classes=2), counts)
    ties = weights * np.sqrt(weights * squared_errors_of(taught))
    bits_saved, ties_saved = (each[0] - each[is_leaf].sum() for each in (bits, ties))
    return np.asarray(bits + ties * (bits_saved / ties_saved if ties_saved > 0 else 0.0)) / 2


def taught_costs(_config: Config, draft: Draft) -> Floats:
    """What the teacher expects each node to lose as a leaf."""
    return np.array(draft.nodes["taught_loss"])


def taught_values(prepared: Prepared, config: Config, draft: Draft) -> Floats:
    """Each value drawn towards the teacher's, which has learned from other nodes' rows too."""
    taught = draft.nodes["taught_value"][:, None].copy()
    if config.n_classes:
        totals, pair = prepared.class_totals, main_classes(prepared)
        expected = np.tile(totals, (len(taught), 1))
        expected[:, pair] = np.hstack((1 - taught, taught)) * totals[pair].sum()
        expected *= prepared.class_weights
        taught = expected / expected.sum(axis=1, keepdims=True)
    rare = PRIOR_EVENTS * 2 * config.least_noise / taught[:, 0] if config.is_rate else 0.0
    prior = np.maximum(PRIOR_ROWS, rare) * config.row_weight
    pulls = prior / (weights_of(config, draft.tallies) + prior)
    pulls[0] = 0.0  # the root's is the whole table's
    return drawn_towards(plain_values(config, draft), taught, np.arange(len(pulls)), pulls)
