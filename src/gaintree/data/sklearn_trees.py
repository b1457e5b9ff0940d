"""Reads a fitted scikit-learn tree by its attributes, without importing scikit-learn."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.arrays import Floats, Longs, rounded, without_noise
from gaintree.data.encode import listed
from gaintree.data.tables import refuse_repeats
from gaintree.data.target import encode_target
from gaintree.errors import DataError, ParameterError
from gaintree.tree.checks import check_figures
from gaintree.tree.nodes import CLASS_TIE, LEAF, PRESENCE, THRESHOLD, Model, Nodes, winning_class
from gaintree.tree.records import TreeFaultError
from gaintree.tree.schema import Column, Schema

Estimator = Any

_CRITERIA = {"log_loss": "entropy", "friedman_mse": "squared_error", "absolute_error": ""}
# A variance is a difference of sums of squares. Less than this part of them is rounding.
_LOST_PART = 1e-14
_FLOAT32_DIGITS = 9


def from_sklearn(
    estimator: Estimator, feature_names: Iterable[Any] | None, *, exact: bool
) -> Model:
    """The model that answers as the estimator does."""
    _check(estimator)
    schema, tree = _schema(estimator, feature_names), estimator.tree_
    order = _breadth_first(tree)
    nodes = _nodes(tree, order, _in_double_precision if exact else _shortened)
    criterion = _CRITERIA.get(name := str(estimator.criterion), name)
    gains = np.nan_to_num(estimator.feature_importances_).clip(0)
    model = Model(schema, nodes, "cart", criterion, gains / (gains.sum() or 1.0))
    if schema.is_regression:
        model = _with_moments(model, tree, order)
    else:
        model = _with_classes(model, estimator, order)
    # The values are the estimator's answers, and keep every digit.
    model = replace(model, nodes=replace(model.without_noise().nodes, value=model.nodes.value))
    if criterion:
        with suppress(TreeFaultError):
            check_figures(model)
            return model
    # Medians, and values that monotonic_cst has moved, do not tell what the rows were.
    model = replace(model, nodes=replace(model.nodes, counts=np.zeros_like(model.nodes.counts)))
    try:
        check_figures(model)
    except TreeFaultError as fault:
        template = "The estimator cannot be read: {fault}. Fit it again, with no negative weights."
        raise DataError(template, fault=fault.message) from None
    return model


def _check(estimator: Estimator) -> None:
    if not hasattr(estimator, "splitter"):
        raise ParameterError(
            "{name} is no scikit-learn decision tree. Give one fitted tree, such as a search's "
            "best_estimator_, a pipeline's last step, or one of a forest's estimators_.",
            name=getattr(estimator, "__name__", type(estimator).__name__),
        )
    if not hasattr(estimator, "tree_"):
        raise ParameterError("The estimator is not fitted. Call its fit method first.")
    if estimator.n_outputs_ > 1:
        template = "The estimator is multi-output, with {n} targets. Fit a tree for each target."
        raise ParameterError(template, n=estimator.n_outputs_)


def _schema(estimator: Estimator, given: Iterable[Any] | None) -> Schema:
    n_columns = estimator.n_features_in_
    given = getattr(estimator, "feature_names_in_", None) if given is None else given
    names = [f"x{at}" for at in range(n_columns)]
    if given is not None:
        names = list(map(str, listed(given, "feature_names")))
    if len(names) != n_columns:
        template = "feature_names has {n_names:,} names, but the estimator has {n:,} columns."
        raise DataError(template, n_names=len(names), n=n_columns)
    refuse_repeats(names)
    target = Column("y")
    if hasattr(estimator, "classes_"):
        target = encode_target(estimator.classes_, regression=False)[0]
    return Schema(tuple(map(Column, names)), target, named=given is not None)


def _breadth_first(tree: Estimator) -> Longs:
    """scikit-learn's number for each of our nodes."""
    children = np.stack((tree.children_left, tree.children_right), axis=1)
    layers = [np.zeros(1, np.int64)]
    while len(layers[-1]):
        below = children[layers[-1]]
        layers.append(below[below >= 0])
    return np.concatenate(layers)


def _nodes(tree: Estimator, order: Longs, place: Callable[[Floats], Floats]) -> Nodes:
    """The tests, with each node's value. `counts` holds only its weight so far."""
    left, right = tree.children_left[order], tree.children_right[order]
    is_test, threshold = left >= 0, tree.threshold[order]
    column = np.where(is_test, tree.feature[order], -1).astype(np.int32)
    blank_is_left = tree.missing_go_to_left[order] > 0
    is_presence = np.isposinf(threshold) & ~blank_is_left
    split = np.select([~is_test, is_presence], [LEAF, PRESENCE], THRESHOLD).astype(np.uint8)
    # A test that met no blank sends them after most of its rows. Any other shows a column's blanks.
    met_blanks = is_presence | (
        blank_is_left != (tree.n_node_samples[left] > tree.n_node_samples[right])
    )
    with np.errstate(all="ignore"):
        # No number is at most NaN.
        threshold = np.nan_to_num(place(threshold), nan=np.finfo(np.float64).min)
    weight = tree.weighted_n_node_samples[order]
    return Nodes(
        split=split,
        column=column,
        n_children=2 * is_test.astype(np.int32),
        threshold=np.where(split == THRESHOLD, threshold, 0.0),
        blank_branch=(is_test & ~blank_is_left).astype(np.int32),
        saw_blank=np.isin(column, column[is_test & met_blanks]),
        level_start=np.zeros(len(order) + 1, np.int64),
        level_code=np.empty(0, np.int32),
        level_branch=np.empty(0, np.int32),
        share=np.append(1.0, weight[1:] / weight[is_test].repeat(2)),
        counts=weight[:, None],
        value=tree.value[order, 0],
    )


def _in_double_precision(thresholds: Floats) -> Floats:
    """The greatest double that is at most each threshold once it is cast to float32."""
    low = thresholds.astype(np.float32)
    low = np.where(low > thresholds, np.nextafter(low, np.float32(-np.inf)), low)
    middle = (low.astype(np.float64) + np.nextafter(low, np.float32(np.inf))) / 2
    # Halfway between two float32s goes to the even one.
    return np.where(middle.astype(np.float32) > low, np.nextafter(middle, -np.inf), middle)


def _shortened(thresholds: Floats) -> Floats:
    """The shortest number within half a float32's step of each threshold."""
    size, shortest = np.abs(thresholds), thresholds
    for digits in range(_FLOAT32_DIGITS, 0, -1):
        tried = rounded(thresholds, digits - 1 - np.floor(np.log10(size)))
        is_near = 2 * np.abs(tried - thresholds) < np.spacing(size.astype(np.float32))
        shortest = np.where(is_near, tried, shortest)
    return shortest


def _with_moments(model: Model, tree: Estimator, order: Longs) -> Model:
    nodes = model.nodes
    weight, mean = nodes.counts[:, 0], nodes.value[:, 0]
    # A Poisson tree keeps no variance, and takes it to be the mean.
    variance = mean if model.is_rate else tree.impurity[order]
    if not model.is_rate:
        squares = weight * (variance + mean**2)
        variance = variance * (weight * variance > _LOST_PART * squares[nodes.parent.clip(0)])
    counts = np.stack((weight, mean, variance), axis=1)
    return replace(model, nodes=replace(nodes, counts=counts))


def _with_classes(model: Model, estimator: Estimator, order: Longs) -> Model:
    value = model.nodes.value.copy()
    counts = value * model.nodes.counts
    weights = _class_weights(estimator, counts, estimator.tree_.n_node_samples[order])
    if weights is not None:
        counts /= np.where(weights > 0, weights, 1.0)
    # scikit-learn lets a rounding error decide between classes that would be tied here.
    best = value.argmax(axis=1)
    lost = np.flatnonzero(winning_class(value) != best)
    value[lost, best[lost]] += 2 * CLASS_TIE
    nodes = replace(model.nodes, counts=counts, value=value)
    return replace(model, nodes=nodes, class_weights=weights)


def _class_weights(estimator: Estimator, weighted: Floats, n_rows: Longs) -> Floats | None:
    """Each class's weight, if there were any and they can be told from the rows' own."""
    given = estimator.class_weight
    if isinstance(given, dict):
        return np.array([given.get(label, 1.0) for label in estimator.classes_], np.float64)
    if given is None:
        return None
    # `balanced` weights are not kept. They are those that give back each node's number of rows.
    inverse, _, rank, _ = np.linalg.lstsq(weighted, n_rows, rcond=None)
    is_solved = rank == len(inverse) and np.allclose(weighted @ inverse, n_rows, 1e-9, 0)
    return without_noise(1 / inverse) if is_solved and inverse.min() > 0 else None
