"""Moves each cut to a value of the whole table, as C4.5 does."""

from functools import partial

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.learn.draft import Draft
from gaintree.learn.growth.grower import WeightedRows
from gaintree.learn.learner import Learner
from gaintree.learn.rows import LocalRows
from gaintree.learn.thresholds import midpoints
from gaintree.tree.nodes import THRESHOLD


def snap_to_observed_values(draft: Draft, learner: Learner) -> Draft:
    """Raise each cut's lower value to the table's last one before the midpoint, in place."""
    if not learner.is_cv_fold:
        cuts = np.flatnonzero(draft.nodes["split"] == THRESHOLD)
        question = partial(_values_below, draft.nodes["column"][cuts], midpoints(draft.nodes[cuts]))
        draft.nodes["low"][cuts] = learner.rows.map_reduce(question, np.maximum.reduce)
    return draft


def _values_below(columns: Longs, thresholds: Floats, rows: LocalRows, _: WeightedRows) -> Floats:
    """The highest value in each column that is at most its threshold."""
    found = np.empty(len(columns))
    for column in np.unique(columns):
        asked = columns == column
        values = np.sort(np.concatenate(([-np.inf], rows.table.columns[column])))
        found[asked] = values[np.searchsorted(values, thresholds[asked], side="right") - 1]
    return found
