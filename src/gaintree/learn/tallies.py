"""What is kept about a node's rows. Tallies of disjoint rows merge into the tally of them all.

For classes a tally is the weight of each. For regression it is the four numbers below. Sums are
taken about a heavy row's target, so that a large common part does not swamp small differences.

For rates they are taken about zero, so that `SUM` is the events. A fifth, `LOGS`, is the sum of
each row's events times the logarithm of its rate.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gaintree.arrays import Array, Floats, Floats2D, Longs
from gaintree.compiler import Kernel, compiled_as, inlined, jitable
from gaintree.learn.config import Config

WEIGHT, SUM, SQUARES, ORIGIN, LOGS = range(5)
# A pass for each of so few classes is several times as fast as `bincount`.
_FEW_CLASSES = 4


def empty_tallies(config: Config, count: int) -> Floats:
    """`count` tallies of no rows."""
    return np.zeros((count, config.n_classes or LOGS + config.is_rate))


def weights_of(config: Config, tallies: Floats) -> Floats:
    """The weight in each of many tallies."""
    return tallies @ np.ones(config.n_classes) if config.n_classes else tallies[:, WEIGHT]


def means_of(tallies: Floats) -> Floats:
    """The mean target of each of many regression tallies; an empty one gives zero."""
    weights = tallies[:, WEIGHT]
    return tallies[:, ORIGIN] + tallies[:, SUM] / np.where(weights > 0, weights, 1.0)


def class_errors_of(tallies: Floats) -> Floats:
    """`tally_errors` for each of many tallies."""
    return np.asarray(tallies.sum(axis=1) - tallies.max(axis=1))


def squared_errors_of(tallies: Floats) -> Floats:
    """The squared error about its mean of each of many regression tallies."""
    offsets = tallies[:, SUM] / np.where(tallies[:, WEIGHT] > 0, tallies[:, WEIGHT], 1.0)
    return np.maximum(tallies[:, SQUARES] - tallies[:, SUM] * offsets, 0.0)


def tally_classes(labels: Array, weights: Floats | None, n_classes: int) -> Floats:
    """The weight of each class among some rows."""
    if weights is None and n_classes <= _FEW_CLASSES:
        return np.array([np.count_nonzero(labels == label) for label in range(n_classes)], float)
    return np.bincount(labels, weights, n_classes).astype(np.float64)


def tally_of(config: Config, targets: Array, weights: Floats | None) -> Floats:
    """The tally of some rows."""
    if config.n_classes:
        return tally_classes(targets, weights, config.n_classes)
    has_origin = len(targets) and not config.is_rate
    origin = targets[0 if weights is None else weights.argmax()] if has_origin else 0.0
    offsets = targets - origin
    weighted = offsets if weights is None else offsets * weights
    weight = len(targets) if weights is None else weights.sum()
    logs = [(weighted * np.log(targets + (targets == 0))).sum()] if config.is_rate else []
    return np.array([weight, weighted.sum(), np.einsum("i,i", weighted, offsets), origin, *logs])


@inlined
def clear(numbers: Floats) -> None:
    """Set a short array to zero."""
    for position in range(len(numbers)):
        numbers[position] = 0.0


def _pair_intrinsic() -> object:
    from llvmlite import ir
    from numba import extending, float64, void

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:  # noqa: ANN401
        pair = ir.VectorType(ir.DoubleType(), 2)
        numbers = context.make_array(signature.args[0])(context, builder, arguments[0])
        pointer, added = builder.bitcast(numbers.data, pair.as_pointer()), pair(None)
        for at, number in enumerate(arguments[1:]):
            added = builder.insert_element(added, number, ir.IntType(32)(at))
        builder.store(builder.fadd(builder.load(pointer, align=8), added), pointer, align=8)

    signature = void(float64[::1], float64, float64)
    return extending.intrinsic(lambda _context, _numbers, _first, _second: (signature, lower))


@compiled_as(_pair_intrinsic)
def add_to_first_two(numbers: Floats, first: float, second: float) -> None:
    """Add to two neighbours in one instruction, which Numba would not. Stores limit counting."""
    numbers[:2] += first, second


@inlined
def _move_origin(tally: Floats, origin: float) -> None:
    shift = tally[ORIGIN] - origin
    tally[SQUARES] += shift * (2 * tally[SUM] + shift * tally[WEIGHT])
    tally[SUM] += shift * tally[WEIGHT]
    tally[ORIGIN] = origin


@inlined
def tally_row(config: Config, tally: Floats, target: float, weight: float) -> None:
    """Add one row."""
    if config.n_classes:
        tally[np.uint32(target)] += weight
        return
    if config.is_rate:
        tally[LOGS] += weight * target * math.log(target) if target > 0 else 0.0
    elif weight > tally[WEIGHT]:
        _move_origin(tally, target)
    offset = target - tally[ORIGIN]
    tally[WEIGHT] += weight
    tally[SUM] += weight * offset
    tally[SQUARES] += weight * offset * offset


@jitable
def merge_tally(config: Config, tally: Floats, other: Floats, share: float) -> None:
    """Add `share` of each of the rows in `other`."""
    if config.n_classes:
        for label in range(config.n_classes):
            tally[label] += share * other[label]
    elif other[WEIGHT] > 0:
        if config.is_rate:
            tally[LOGS] += share * other[LOGS]
        elif share * other[WEIGHT] > tally[WEIGHT]:
            _move_origin(tally, other[ORIGIN])
        shift = other[ORIGIN] - tally[ORIGIN]
        tally[WEIGHT] += share * other[WEIGHT]
        tally[SUM] += share * (other[SUM] + shift * other[WEIGHT])
        tally[SQUARES] += share * (
            other[SQUARES] + shift * (2 * other[SUM] + shift * other[WEIGHT])
        )


@inlined
def tally_weight(config: Config, tally: Floats) -> float:
    """The rows' total weight."""
    weight: float = tally[WEIGHT]
    for label in range(1, config.n_classes):
        weight += tally[label]
    return weight


@inlined
def tally_errors(tally: Floats) -> float:
    """The weight outside the largest class."""
    weight = most = 0.0
    for count in tally:
        weight, most = weight + count, max(most, count)
    return weight - most


@inlined
def tally_size(config: Config, tally: Floats, size_per_weight: Floats) -> float:
    """The rows' total weight without class weights."""
    size: float = tally[WEIGHT] * size_per_weight[0]
    for label in range(1, config.n_classes):
        size += tally[label] * size_per_weight[label]
    return size


def merge_tallies(config: Config, tallies: Floats, groups: Longs, n_groups: int) -> Floats:
    """The tally of each group, given the group of each of many tallies."""
    merged = empty_tallies(config, n_groups)
    _merge_groups(config, tallies, groups, merged)
    return merged


def merge_alike(config: Config, tallies: Sequence[Floats]) -> Floats:
    """Arrays of tallies, all of one shape, merged place by place."""
    flat = np.stack(tallies).reshape(-1, tallies[0].shape[-1])
    count = len(flat) // len(tallies)
    groups = np.tile(np.arange(count), len(tallies))
    return merge_tallies(config, flat, groups, count).reshape(tallies[0].shape)


@Kernel
def _merge_groups(config: Config, tallies: Floats2D, groups: Longs, merged: Floats2D) -> None:
    for index, group in enumerate(groups):
        merge_tally(config, merged[group], tallies[index], 1.0)
