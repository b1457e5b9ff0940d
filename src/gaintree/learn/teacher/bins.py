"""The teacher's coarse view of a table: a few ordered bins for each column."""

import numpy as np

from gaintree.arrays import Array, Bytes, Floats, Longs
from gaintree.data.encoded import TrainingTable

# Besides bin 0, which is for blanks.
N_BINS = 32
# Rare levels are taken as one. How rare, within these bounds, depends on how much levels differ.
RARE_LEVEL = (5.0, 50.0)
# In a level's mean, the whole table's counts as this many observations.
_PRIOR_ROWS = 10.0
# A value that most rows have, such as zero, leaves the bins to the others if they are this many.
_LEAST_OTHERS = 1000


def bin_table(table: TrainingTable, targets: Floats, weights: Floats) -> Bytes:
    """Bins of shape (teachers, rows, columns), given a row of `weights` for each teacher.

    Numbers are binned by quantiles, and levels by their mean target among the teacher's own rows.
    """
    bins = np.empty((len(weights), table.n_rows, len(table.columns)), np.uint8)
    centred = targets - (weights @ targets / weights.sum(axis=1))[:, None]
    excess = weights * centred
    variances = (excess * centred).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    for at, (column, cells) in enumerate(zip(table.schema.columns, table.columns, strict=True)):
        if column.kind == "category" and len(column.levels) > 2:
            codes = cells.astype(np.int64) + 1
            by_level = _level_bins(_sums(codes, weights), _sums(codes, excess), variances)
            bins[:, :, at] = by_level.take(codes, axis=1)
        else:
            bins[:, :, at] = _quantile_bins(cells)
    return bins


def _quantile_bins(values: Array) -> Array:
    is_known = ~np.isnan(values)
    ordered = np.sort(values[is_known])
    edges = ordered[:-1][ordered[1:] > ordered[:-1]]
    if len(edges) >= N_BINS:
        is_other = ordered != ordered[len(ordered) // 2]
        if _LEAST_OTHERS <= (n_others := is_other.sum()) < len(ordered) / 4:
            ordered = np.delete(ordered, np.flatnonzero(~is_other)[n_others // 8 :])
        edges = ordered[np.arange(1, N_BINS) * len(ordered) // N_BINS]
    return np.asarray((np.searchsorted(edges, values) + 1) * is_known)


def _sums(codes: Longs, amounts: Floats) -> Floats:
    return np.array([np.bincount(codes, each) for each in amounts])


def _level_bins(counts: Floats, excess: Floats, variances: Floats) -> Bytes:
    """Equal steps from the lowest mean to the highest."""

    def total(figures: Array) -> Floats:
        return np.asarray(figures.sum(axis=1, keepdims=True))

    # A level is rare if its mean is more noise than signal.
    spread = total(excess**2 / np.maximum(counts, 1e-300)) - (total(counts > 0) - 1) * variances
    signal = np.maximum(spread / total(counts), 1e-300 + 1e-9 * variances)
    is_rare = counts < np.clip(variances / signal / 2, *RARE_LEVEL)
    counts, excess = (np.where(is_rare, total(each * is_rare), each) for each in (counts, excess))
    means = excess / (counts + _PRIOR_ROWS)
    means -= means.min(axis=1, keepdims=True)
    return np.asarray(N_BINS * means / (means.max(axis=1, keepdims=True) + 1e-300), np.uint8)
