"""Gradient boosting of small trees on coarse bins. Only its scores for the rows are kept."""

import math
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Bytes, Bytes2D, Floats, Floats2D, Floats3D, Longs2D
from gaintree.compiler import Kernel, inlined, jitable
from gaintree.data.encoded import TrainingTable
from gaintree.learn.hashing import mix

N_BINS = 32
DEPTH = 3
LEARNING_RATE = 0.2
# Added to a node's weight, which draws the step of a few rows towards nothing.
RIDGE = 6.0
# Each layer of a tree tries this part of the columns, so that correlated ones all get a say.
COLUMN_SHARE = 0.25
# Rare levels are taken as one. How rare, within these bounds, depends on how much levels differ.
RARE_LEVEL = (5.0, 50.0)
_PRIOR_ROWS, _FEWEST_COLUMNS = 10.0, 2
# A gain must be this many times another to beat it, so that rounding settles no tie.
_TIE = 1 + 1e-9

_GRADIENT, _HESSIAN = range(2)
_COLUMN, _CUT = range(2)


class Booster(NamedTuple):
    """One model being boosted.

    Attributes:
        bins: Shape (columns, rows). Blanks have bin 0.
        weights: In observations; zero for a row that is only scored.
        scores: Each row's prediction so far; for classes, its log-odds.
    """

    bins: Bytes2D
    targets: Floats
    weights: Floats
    is_binary: bool
    scores: Floats

    def add_trees(self, count: int, seed: int) -> None:
        """Improve the scores."""
        n_rows, n_leaves = len(self.scores), 2**DEPTH
        workspace = _Workspace(
            np.empty((n_rows, 2)),
            np.empty(n_rows, np.uint8),
            np.empty((n_leaves, N_BINS + 1, 2)),
            np.empty(n_leaves),
            np.empty((n_leaves, 2), np.int64),
        )
        for tree in range(count):
            _add_tree(self, workspace, seed + tree)


class _Workspace(NamedTuple):
    """For each row, its gradient and hessian, and its node; for each node, the rest."""

    slopes: Floats2D
    nodes: Bytes
    histograms: Floats3D
    gains: Floats
    splits: Longs2D


def bin_values(values: Array) -> Bytes:
    """Each value's bin, by quantiles."""
    is_known = ~np.isnan(values)
    ordered = np.sort(values[is_known])
    edges = ordered[:-1][ordered[1:] > ordered[:-1]]
    if len(edges) >= N_BINS:
        edges = ordered[np.arange(1, N_BINS) * len(ordered) // N_BINS]
    return np.asarray((np.searchsorted(edges, values) + 1) * is_known, np.uint8)


def new_booster(table: TrainingTable, bins: Bytes, targets: Floats, weights: Floats) -> Booster:
    """A booster with no trees. The levels of `bins` are put in the order of their mean target."""
    mean, bins, weighted = np.average(targets, weights=weights), bins.copy(), weights * targets
    variance = np.average((targets - mean) ** 2, weights=weights)
    for at, column in enumerate(table.schema.columns):
        if column.kind == "category" and len(column.levels) > 2:
            codes = table.columns[at].astype(np.int64) + 1
            counts, sums = (np.bincount(codes, each).astype(float) for each in (weights, weighted))
            is_rare = counts < _rare_level(counts, sums - mean * counts, variance)
            counts[is_rare], sums[is_rare] = counts[is_rare].sum(), sums[is_rare].sum()
            bins[at] = bin_values((sums + _PRIOR_ROWS * mean) / (counts + _PRIOR_ROWS))[codes]
    is_binary, events = not table.schema.is_regression, weighted.sum()
    start = math.log((events + 0.5) / (weights.sum() - events + 0.5)) if is_binary else mean
    return Booster(bins, targets, weights, is_binary, np.full(len(targets), start))


def _rare_level(counts: Floats, excess: Floats, variance: float) -> float:
    """The observations under which a level's mean is more noise than signal."""
    seen = counts > 0
    signal = ((excess[seen] ** 2 / counts[seen]).sum() - (seen.sum() - 1) * variance) / counts.sum()
    return float(np.clip(variance / max(signal, 1e-300 + 1e-9 * variance) / 2, *RARE_LEVEL))


@Kernel
def _add_tree(booster: Booster, workspace: _Workspace, seed: int) -> None:
    slopes, nodes, histograms, steps, _ = workspace
    for row, weight in enumerate(booster.weights):
        predicted, hessian = booster.scores[row], 1.0
        if booster.is_binary:
            predicted = 1 / (1 + math.exp(-predicted))
            hessian = predicted * (1 - predicted)
        slopes[row, _GRADIENT] = weight * (booster.targets[row] - predicted)
        slopes[row, _HESSIAN], nodes[row] = weight * hessian, 0
    for depth in range(DEPTH):
        _split_layer(booster.bins, workspace, 1 << depth, mix(seed, depth))
    # With each row's leaf as its bin too, a leaf's sums are in its own bin.
    _count(workspace, nodes, 1 << DEPTH)
    for leaf in range(1 << DEPTH):
        sums = histograms[leaf, leaf]
        steps[leaf] = LEARNING_RATE * sums[_GRADIENT] / (sums[_HESSIAN] + RIDGE)
    for row, leaf in enumerate(nodes):
        booster.scores[row] += steps[leaf]


@jitable
def _split_layer(bins: Bytes, workspace: _Workspace, n_nodes: int, seed: int) -> None:
    """Send each row to a child of its node. A node that cannot gain sends all to its first."""
    _, nodes, histograms, gains, splits = workspace
    for node in range(n_nodes):
        gains[node], splits[node, _COLUMN], splits[node, _CUT] = 0.0, 0, N_BINS
    n_wanted = max(_FEWEST_COLUMNS, math.ceil(COLUMN_SHARE * len(bins)))
    for column in range(len(bins)):
        if mix(seed, column) % (len(bins) - column) < n_wanted:
            n_wanted -= 1
            _count(workspace, bins[column], n_nodes)
            for node in range(n_nodes):
                gain, cut = _best_cut(histograms[node])
                if gain > gains[node] * _TIE:
                    gains[node], splits[node, _COLUMN], splits[node, _CUT] = gain, column, cut
    for row, node in enumerate(nodes):
        nodes[row] = 2 * node + (bins[splits[node, _COLUMN], row] > splits[node, _CUT])


@inlined
def _count(workspace: _Workspace, bins: Bytes, n_nodes: int) -> None:
    histograms, slopes = workspace.histograms, workspace.slopes
    for node in range(n_nodes):
        for code in range(N_BINS + 1):
            histograms[node, code, _GRADIENT] = histograms[node, code, _HESSIAN] = 0.0
    for row, node in enumerate(workspace.nodes):
        histograms[node, bins[row], _GRADIENT] += slopes[row, _GRADIENT]
        histograms[node, bins[row], _HESSIAN] += slopes[row, _HESSIAN]


@jitable
def _best_cut(histogram: Floats) -> tuple[float, int]:
    """Newton's gain of the best cut, and the last bin on its left."""
    gradient = hessian = left = left_hessian = 0.0
    for sums in histogram:
        gradient, hessian = gradient + sums[_GRADIENT], hessian + sums[_HESSIAN]
    unsplit = gradient**2 / (hessian + RIDGE)
    best, best_cut = unsplit, N_BINS
    for cut in range(N_BINS):
        left += histogram[cut, _GRADIENT]
        left_hessian += histogram[cut, _HESSIAN]
        if min(left_hessian, hessian - left_hessian) >= 1:
            right = (gradient - left) ** 2 / (hessian - left_hessian + RIDGE)
            score = left**2 / (left_hessian + RIDGE) + right
            if score > best * _TIE:
                best, best_cut = score, cut
    return best - unsplit, best_cut
