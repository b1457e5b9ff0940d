"""Boosts a teacher for each fold, and has them score the rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.data.encoded import TrainingTable
from gaintree.learn.folds import Fold
from gaintree.learn.rows import LocalRows
from gaintree.learn.splitter.groups import FEW_LEVELS
from gaintree.learn.teacher.bins import bin_table
from gaintree.learn.teacher.boosting import IDENTITY, LOG, LOGIT, Booster
from gaintree.learn.teacher.rows import TaughtRows, numeric_targets, student_columns
from gaintree.threads import Threads

# Trees are added this many at a time, while they lower the held-out loss by this part of it.
TREES_PER_STEP, MOST_TREES, LEAST_PROGRESS = 10, 150, 0.001
# A regression table is made up to this many rows with copies, which have this part of their cells
# from another row.
SCORED_ROWS, PERTURBED_SHARE = 3000, 0.1


def teach(
    rows: LocalRows, row_weight: float, folds: Sequence[Fold], threads: Threads
) -> TaughtRows:
    """Boost a teacher without each fold, for as long as that helps on the folds."""
    n_rows, seed, is_binary = rows.table.n_rows, rows.prepared.seed, not rows.schema.is_regression
    config = rows.prepared.config
    link = LOGIT if is_binary else LOG if config.is_rate else IDENTITY
    table = _with_perturbed_copies(rows.table, seed) if link == IDENTITY else rows.table
    targets = np.resize(numeric_targets(rows), table.n_rows)
    weights = np.zeros((len(folds) + 1, table.n_rows))
    weights[:, :n_rows] = [rows.weights_outside(fold) / row_weight for fold in (*folds, None)]
    held_out = weights[-1] - weights[:-1]
    # A rate's hessian is then its expected events.
    unit = 2 * config.least_noise if config.is_rate else 1.0
    columns, bins = student_columns(rows, row_weight), bin_table(table, targets, weights[:-1])
    # In the order of their means, many levels of noise would look like signal.
    bins[:, :, (columns["n_values"] > 0) & (columns["n_levels"] > FEW_LEVELS)] = 0
    boosters = [
        Booster.start(bins[at], targets, weights[at] / unit, link) for at in range(len(folds))
    ]

    def improve(n_trees: int, at: int) -> float:
        boosters[at].add_trees(TREES_PER_STEP, seed + at * MOST_TREES + n_trees)
        return boosters[at].loss(held_out[at])

    least, scores = np.inf, []
    for n_trees in range(0, MOST_TREES, TREES_PER_STEP):
        before, loss = least, sum(threads.map(partial(improve, n_trees), range(len(folds))))
        if loss < least:
            least, scores = loss, [booster.scores.copy() for booster in boosters]
        if loss >= before * (1 - LEAST_PROGRESS):
            break
    if link == IDENTITY:
        scores = [each.clip(targets.min(), targets.max()) for each in scores]
    by_fold = zip([*folds, None], [*scores, np.mean(scores, axis=0)], strict=True)
    return TaughtRows(rows, table, dict(by_fold), least / held_out.sum(), columns)


def _with_perturbed_copies(table: TrainingTable, seed: int) -> TrainingTable:
    """The few rows that chose a leaf are a biased sample of it. Rows near them correct that."""
    random = np.random.RandomState(seed % 2**32)  # its numbers are the same in every NumPy
    own = np.arange(max(table.n_rows, SCORED_ROWS)) % table.n_rows
    other = np.append(own[: table.n_rows], random.choice(table.n_rows, len(own) - table.n_rows))
    columns = [
        cells[np.where(random.random_sample(len(own)) < PERTURBED_SHARE, other, own)]
        for cells in table.columns
    ]
    return replace(table, columns=columns, target=table.target[own], weights=None)
