"""Gradient boosting of small trees on coarse bins. Only its scores for the rows are kept."""

import math
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Bytes, Bytes2D, Floats, Floats2D, Floats3D, Longs, Longs2D
from gaintree.compiler import Kernel, inlined, jitable
from gaintree.learn.criteria.poisson import deviances
from gaintree.learn.hashing import mix
from gaintree.learn.tallies import add_to_first_two
from gaintree.learn.teacher.bins import N_BINS

DEPTH = 3
LEARNING_RATE = 0.2
# Added to a node's weight, which draws the step of a few rows towards nothing.
RIDGE = 6.0
# Each layer of a tree tries this part of the columns, so that correlated ones all get a say.
COLUMN_SHARE, _FEWEST_COLUMNS = 0.25, 2
# A gain must be this many times another to beat it, so that rounding settles no tie.
_TIE = 1 + 1e-9

# A score is a number itself, a class's log-odds, or a rate's logarithm.
IDENTITY, LOGIT, LOG = range(3)

_GRADIENT, _HESSIAN = range(2)
_COLUMN, _CUT = range(2)


class Booster(NamedTuple):
    """One model being boosted.

    Attributes:
        bins: Shape (rows, columns).
        weights: In observations; zero for a row that is only scored.
        scores: Each row's prediction so far, through the `link`.
    """

    bins: Bytes2D
    targets: Floats
    weights: Floats
    link: int
    scores: Floats

    @classmethod
    def start(cls, bins: Bytes, targets: Floats, weights: Floats, link: int) -> "Booster":
        """A booster with no trees, which gives every row the same score."""
        total, weight = weights @ targets, weights.sum()
        against = weight - total + 0.5 if link == LOGIT else weight
        score = total / weight if link == IDENTITY else math.log((total + 0.5) / against)
        return cls(bins, targets, weights, link, np.full(len(targets), score))

    def loss(self, weights: Floats) -> float:
        """The log loss, half the deviance or the squared error of the rows with these weights."""
        held = np.flatnonzero(weights > 0)
        scores, targets = self.scores[held], self.targets[held]
        if self.link == LOG:
            return float(weights[held] @ deviances(targets, np.exp(scores))) / 2
        if self.link == LOGIT:
            return float(weights[held] @ (np.logaddexp(0, scores) - targets * scores))
        return float(weights[held] @ (scores - targets) ** 2)

    def add_trees(self, count: int, seed: int) -> None:
        """Improve the scores."""
        rows, n_columns, n_leaves = np.flatnonzero(self.weights > 0), self.bins.shape[1], 2**DEPTH
        n_tried = min(n_columns, max(_FEWEST_COLUMNS, math.ceil(COLUMN_SHARE * n_columns)))
        workspace = _Workspace(
            rows,
            np.empty((len(rows), 2)),
            np.empty(len(self.bins), np.uint8),
            np.empty(n_tried, np.int64),
            np.empty((n_leaves // 2 * n_tried, N_BINS + 1, 2)),
            np.empty((n_leaves, 2), np.int64),
            np.empty((2 * n_leaves, 2)),
        )
        _add_trees(self, workspace, seed, count)


class _Workspace(NamedTuple):
    """Room for one tree. Its root is node 1, and the children of node `n` are `2n` and `2n + 1`.

    Attributes:
        rows: Those that it is grown on.
        slopes: The gradient and hessian of each of those.
        nodes: Where every row is.
        columns: Those that the layer tries.
        histograms: For each of the layer's nodes, one for each of those columns.
        splits: Each node's column, and the last bin on its left.
        sums: Each leaf's slopes.
    """

    rows: Longs
    slopes: Floats2D
    nodes: Bytes
    columns: Longs
    histograms: Floats3D
    splits: Longs2D
    sums: Floats2D


@Kernel
def _add_trees(booster: Booster, workspace: _Workspace, seed: int, count: int) -> None:
    rows, slopes, nodes, columns, _, _, sums = workspace
    for tree in range(seed, seed + count):
        for place, row in enumerate(rows):
            predicted, hessian, weight = booster.scores[row], 1.0, booster.weights[row]
            if booster.link == LOGIT:
                predicted = 1 / (1 + math.exp(-predicted))
                hessian = predicted * (1 - predicted)
            elif booster.link == LOG:
                predicted = hessian = math.exp(predicted)
            slopes[place, _GRADIENT] = weight * (booster.targets[row] - predicted)
            slopes[place, _HESSIAN] = weight * hessian
        nodes[:], sums[:] = 1, 0.0
        for depth in range(DEPTH):
            _draw_columns(booster.bins.shape[1], columns, mix(tree, depth))
            _split_layer(booster.bins, workspace, 1 << depth)
        for place, row in enumerate(rows):
            leaf = sums[nodes[np.uint64(row)]]
            add_to_first_two(leaf, slopes[place, _GRADIENT], slopes[place, _HESSIAN])
        for leaf in sums:
            step = leaf[_GRADIENT] / (leaf[_HESSIAN] + RIDGE)
            # Newton's step overshoots a high rate, whose best step is known exactly.
            leaf[_GRADIENT] = LEARNING_RATE * (math.log1p(step) if booster.link == LOG else step)
        for row, node in enumerate(nodes):
            booster.scores[row] += sums[node, _GRADIENT]


@inlined
def _draw_columns(n_columns: int, columns: Longs, seed: int) -> None:
    count = 0
    for column in range(n_columns):
        if mix(seed, column) % (n_columns - column) < len(columns) - count:
            columns[count] = column
            count += 1


@jitable
def _split_layer(bins: Bytes2D, workspace: _Workspace, first: int) -> None:
    """Split the nodes from `first`. One that cannot gain sends all its rows to its first child."""
    rows, slopes, nodes, columns, histograms, splits, _ = workspace
    histograms[: first * len(columns)] = 0.0
    # Row by row, since one column's sums would each wait for the last.
    for place, row in enumerate(rows):
        own = histograms[(nodes[np.uint64(row)] - first) * len(columns) :]
        codes = bins[np.uint64(row)]
        gradient, hessian = slopes[place, _GRADIENT], slopes[place, _HESSIAN]
        for at, column in enumerate(columns):
            add_to_first_two(own[at, codes[np.uint64(column)]], gradient, hessian)
    for node in range(first, 2 * first):
        best, splits[node, _COLUMN], splits[node, _CUT] = 0.0, 0, N_BINS
        for at, column in enumerate(columns):
            gain, cut = _best_cut(histograms[(node - first) * len(columns) + at])
            if gain > best * _TIE:
                best, splits[node, _COLUMN], splits[node, _CUT] = gain, column, cut
    for row, node in enumerate(nodes):
        nodes[row] = 2 * node + (bins[row, np.uint64(splits[node, _COLUMN])] > splits[node, _CUT])


@jitable
def _best_cut(histogram: Floats2D) -> tuple[float, int]:
    """Newton's gain of the best cut, and the last bin on its left."""
    gradient = hessian = left = left_hessian = 0.0
    for sums in histogram:
        gradient, hessian = gradient + sums[_GRADIENT], hessian + sums[_HESSIAN]
    unsplit = gradient**2 / (hessian + RIDGE)
    best, best_cut = unsplit, N_BINS
    for cut in range(N_BINS):
        left += histogram[cut, _GRADIENT]
        left_hessian += histogram[cut, _HESSIAN]
        if histogram[cut, _HESSIAN] > 0 and min(left_hessian, hessian - left_hessian) >= 1:
            right = (gradient - left) ** 2 / (hessian - left_hessian + RIDGE)
            score = left**2 / (left_hessian + RIDGE) + right
            if score > best * _TIE:
                best, best_cut = score, cut
    return best - unsplit, best_cut
