"""A naive twin of the split search, and the tables that it is compared on."""

import itertools

import numpy as np
import polars as pl
from scipy.special import xlogy

from gaintree.tree.conditions import Comparison, Presence
from gaintree.tree.views import Leaf

FOR_NUMBERS = {"squared_error", "poisson"}


def random_table(seed, n_rows, n_classes, *, blanks, weighted):
    """Smooth, tied, skewed and categorical columns. No classes means regression."""
    random = np.random.default_rng(seed)
    latent = random.standard_normal((6, n_rows))
    codes = np.clip(latent[3:5] * 1.5 + 3, 0, [[5], [3]]).astype(int)
    columns = {
        "smooth": latent[0],
        "tied": np.round(latent[1] * 3) / 2 + 0.25,
        "skewed": np.exp(4 * latent[2]) * (latent[2] > -0.5),
        "six": np.array(list("dbfaec"))[codes[0]],
        "four": np.array(list("wzxy"))[codes[1]],
        "noise": np.round(latent[5], 2) + 0.001,
    }
    X = pl.DataFrame(columns)
    if blanks:
        for name in ("smooth", "tied", "six"):
            X = X.with_columns(X[name].scatter(np.flatnonzero(random.random(n_rows) < 0.15), None))
    y = latent[0] * latent[1] + np.sin(latent[2] + codes[0]) + random.standard_normal(n_rows)
    y = y + X["tied"].is_null().to_numpy()
    if n_classes:
        y = np.floor(y * n_classes / 4).astype(int) % n_classes
    return X, y, random.uniform(0.3, 3, n_rows) + 0.7 if weighted else np.ones(n_rows)


def as_rates(y, weights, seed, mean=0.5):
    """Rates of counts that follow `y`, and exposures that average 1."""
    exposure = weights / weights.mean()
    return np.random.default_rng(seed).poisson(mean * exposure * np.exp(y / 3)) / exposure, exposure


def losses(criterion, sums):
    """Weighted impurity from class weights, or from (weight, sum, sum of squares or of y log y)."""
    if criterion == "poisson":
        events = np.maximum(sums[..., 1], 0)
        return sums[..., 2] - xlogy(events, events / np.maximum(sums[..., 0], 1e-300))
    if criterion == "squared_error":
        return sums[..., 2] - sums[..., 1] ** 2 / np.maximum(sums[..., 0], 1e-300)
    weight = sums.sum(axis=-1, keepdims=True)
    shares = np.maximum(sums, 1e-300) / np.maximum(weight, 1e-300)
    return (sums * (1 - shares if criterion == "gini" else -np.log2(shares))).sum(axis=-1)


def row_sums(criterion, y, weights):
    if criterion == "poisson":
        return weights[:, None] * np.column_stack((y**0, y, xlogy(y, y)))
    if criterion == "squared_error":
        return weights[:, None] * (y - y.mean())[:, None] ** np.arange(3)
    return weights[:, None] * (y[:, None] == np.unique(y))


def column_gain(criterion, cells, sums, *, multiway, min_leaf):
    """The best gain of any split of one column; None if it has none."""
    known = cells.is_not_null().to_numpy()
    _, groups = np.unique(cells.drop_nulls().to_numpy(), return_inverse=True)
    by_value = np.zeros((groups.max(initial=-1) + 1, sums.shape[1]))
    np.add.at(by_value, groups, sums[known])
    blank, total = sums[~known].sum(axis=0), sums[known if multiway else ...].sum(axis=0)

    def size(part):
        return part[..., 0] if criterion in FOR_NUMBERS else part.sum(axis=-1)

    if cells.dtype != pl.String:
        lefts = np.cumsum(by_value, axis=0)[:-1]
        if not multiway and known.any() and not known.all():
            lefts = np.concatenate((lefts, lefts + blank, [blank]))
    elif multiway:
        allowed = len(by_value) > 1 and size(by_value).min() >= min_leaf - 1e-9
        return losses(criterion, total) - losses(criterion, by_value).sum() if allowed else None
    else:
        levels = by_value if known.all() else np.vstack((by_value, blank))
        lefts = np.array(list(itertools.product((0, 1), repeat=len(levels))))[1:-1] @ levels
    lefts = lefts[np.minimum(size(lefts), size(total - lefts)) >= min_leaf - 1e-9]
    if criterion == "poisson":
        lefts = lefts[np.minimum(lefts[:, 1], total[1] - lefts[:, 1]) > 1e-6]
    gains = losses(criterion, total) - losses(criterion, lefts) - losses(criterion, total - lefts)
    return gains.max() if len(gains) else None


def takes(condition, cells):
    if isinstance(condition, Presence):
        return np.full(len(cells), not condition.blank) & cells.is_not_null().to_numpy()
    if isinstance(condition, Comparison):
        passes = cells > condition.threshold if condition.above else cells <= condition.threshold
    else:
        passes = cells.is_in(list(condition.levels))
    return passes.fill_null(value=False).to_numpy()


def check_tree(tree, criterion, X, y, weights, *, multiway, max_depth=None, min_leaf=0):
    """Assert that every split is the earliest column's best, and that no leaf could be split."""
    pending, lightest = [(tree.root, X, y, weights)], weights.min()
    while pending:
        node, X, y, weights = pending.pop()
        assert np.isclose(node.rows, weights.sum())
        if criterion in FOR_NUMBERS:
            mean = np.average(y, weights=weights)
            assert np.allclose(
                [node.mean, node.variance], [mean, np.average((y - mean) ** 2, weights=weights)]
            )
        else:
            assert np.allclose(
                list(node.counts.values()), [weights[y == c].sum() for c in node.counts]
            )
        stops = (
            len(set(y)) == 1
            or node.depth == max_depth
            or weights.sum() < 2 * max(min(1, lightest), min_leaf) - 1e-9
        )
        if stops:
            assert isinstance(node, Leaf)
            continue
        sums = row_sums(criterion, y, weights)
        gains = {
            name: column_gain(criterion, X[name], sums, multiway=multiway, min_leaf=min_leaf)
            for name in X.columns
        }
        gains = {name: gain for name, gain in gains.items() if gain is not None}
        assert isinstance(node, Leaf) == (not gains)
        if not gains:
            continue
        slack = 1e-11 * (
            losses(criterion, sums.sum(axis=0)) if node.mean is not None else node.rows
        )
        slack = 1e-11 * (y @ weights) if criterion == "poisson" else slack
        best = max(gains.values())
        assert node.column.name == next(
            name for name, gain in gains.items() if gain >= best - slack
        )
        cells = X[node.column.name]
        blank = cells.is_null().to_numpy()
        masks = [
            takes(each.condition, cells) | (blank & each.takes_blank) for each in node.branches
        ]
        parts = np.array([sums[mask].sum(axis=0) for mask in masks])
        gain = losses(criterion, parts.sum(axis=0)) - losses(criterion, parts).sum()
        assert abs(gain - best) <= 10 * slack
        for branch, mask in zip(node.branches, masks, strict=True):
            share = weights[mask].sum() / weights[~blank].sum() if multiway else 0
            own = np.where(mask, weights, weights * blank * share)
            pending.append((branch.node, X.filter(own > 0), y[own > 0], own[own > 0]))
