"""A node's rows as the search reads them.

A column is a list of *entries* in ascending order. An entry packs a key, which is a level's code
or a value's rank, with a position among the `ROW` records. Blanks come last. A record may stand
for many rows that share a key and a class, which is how bin counts are searched.

A *sums* vector holds the `WEIGHT` and `SIZE` of some rows, then their `n_amounts` amounts. With
two classes present there is one amount, the second's weight; with more, a weight per class; for
regression, the sum of the targets' differences from the node's mean.

A rate's amount is its events. So is its `SIZE`, by which a branch can be made to have some.
"""

import math
from typing import Annotated, NamedTuple, TypeVar

import numpy as np

from gaintree.arrays import Array, Flags, Floats, Floats2D, Ints, Layout, Record
from gaintree.compiler import inlined, jitable
from gaintree.learn.config import BY_NET_GAIN, Config
from gaintree.learn.criteria import CRITERION_IDS, gain_per_bit, term, weighted_impurity
from gaintree.learn.features import Features
from gaintree.learn.sorting import Sorter, new_sorter
from gaintree.learn.tallies import ORIGIN, SUM, tally_size, tally_weight

NO_GAIN = -1.0
_NEGLIGIBLE_BITS, _NEGLIGIBLE_SHARE = 0.1, 0.01
# Less than this part of a node's events is what rounding leaves of none.
_NO_EVENTS = 1e-10
_POISSON = CRITERION_IDS["poisson"]

BLANK_KEY = 2**31 - 1
ROW = np.dtype([("weight", "f8"), ("amount", "f8"), ("size", "f8"), ("amount_at", "u8")])
COUNT = np.dtype([("amount", "f8"), ("at", "u8")])
WEIGHT, SIZE, AMOUNTS = range(3)
TOTAL, BLANK, KNOWN, LEFT, SCORES, PROMISE = range(6)

Impurity = TypeVar("Impurity", float, Floats)


class ParentInfo(NamedTuple):
    """What is the same for every column of a node. One more field slows deep trees by a third.

    Attributes:
        paired: Two classes are present, and the one amount implies the other.
        tolerance: Gains this close are tied.
        bit_cost: The gain that one bit of search costs.
        least_gain: A split that gains less is the last resort.
        min_size: The least `SIZE` of a branch.
        min_weight: The least `WEIGHT` of a branch.
    """

    criterion: int
    n_amounts: int
    paired: bool
    weight: float
    mean: float
    weighted_impurity: float
    tolerance: float
    bit_cost: float
    least_gain: float
    min_size: float
    min_weight: float


class Scratch(NamedTuple):
    """Room for one search at a time.

    Attributes:
        sums: The vectors `TOTAL`, `BLANK`, `KNOWN` and `LEFT`, and two for ordering levels.
        rank: Each class's position among those present.
        level_sums: A vector for each level present in the column last searched, blank last.
        level_key: Their codes.
        level_start: Where the `counts` of each begin.
        level_branch: Their branches in that column's best split.
        drawn: The columns that the node may use.
    """

    rows: Annotated[Array, Layout(ROW)]
    sums: Floats2D
    rank: Ints
    level_sums: Floats2D
    level_key: Ints
    level_start: Ints
    counts: Annotated[Array, Layout(COUNT)]
    level_branch: Ints
    drawn: Flags
    sorter: Sorter


def new_scratch(config: Config, features: Features, n_rows: int) -> Scratch:
    """Room to search nodes of up to `n_rows` records."""
    width = AMOUNTS + max(1, config.n_classes)
    n_levels = min(n_rows, most_levels(features)) + 1
    return Scratch(
        np.empty(n_rows, ROW),
        np.empty((PROMISE + 1, width)),
        np.empty(config.n_classes, np.int32),
        np.empty((n_levels, AMOUNTS + 1)),
        np.empty(n_levels, np.int32),
        np.empty(n_levels + 1, np.int32),
        np.empty(n_rows if config.n_classes > 2 else 0, COUNT),
        np.empty(n_levels, np.int32),
        np.empty(len(features.columns), np.bool_),
        new_sorter(n_rows),
    )


def most_levels(features: Features) -> int:
    """The most branches that one split can have."""
    return int(features.columns["n_levels"].max(initial=2))


@inlined
def entry(key: int, position: int) -> int:
    """Pack an entry."""
    return (int(key) << 32) | int(position)


@inlined
def key_of(packed: int) -> int:
    """An entry's key."""
    return packed >> 32


@inlined
def position_of(packed: int) -> int:
    """Where an entry's `ROW` is."""
    return packed & 0xFFFFFFFF


@jitable
def describe_parent(
    config: Config, size_per_weight: Floats, tally: Floats, sums: Floats, rank: Ints
) -> ParentInfo:
    """Describe the node whose rows `tally` counts; fill `sums[TOTAL]` and `rank`."""
    total = sums[TOTAL]
    weight = total[WEIGHT] = tally_weight(config, tally)
    total[SIZE] = tally_size(config, tally, size_per_weight)
    loss = weighted_impurity(config, tally)
    n_present, mean = 0, 0.0
    for label in range(config.n_classes):
        rank[label] = n_present
        if tally[label] > 0:
            total[AMOUNTS + n_present] = tally[label]
            n_present += 1
    if n_present == 2:
        total[AMOUNTS] = total[AMOUNTS + 1]
    tolerance = config.tie * (weight if config.n_classes else loss)
    min_size, min_weight = config.min_samples_leaf, config.min_leaf_weight
    if config.is_rate:
        events = total[SIZE] = total[AMOUNTS] = tally[SUM]
        tolerance = config.tie * events
        min_size, min_weight = config.needs_events * _NO_EVENTS * events, max(min_size, min_weight)
    elif config.n_classes == 0:
        mean = tally[ORIGIN] + tally[SUM] / weight
        # Not quite zero, because the mean is rounded.
        total[AMOUNTS] = tally[SUM] - (mean - tally[ORIGIN]) * weight
    is_charged = config.ranking == BY_NET_GAIN
    return ParentInfo(
        config.criterion,
        n_present if n_present > 2 else 1,
        n_present == 2,
        weight,
        mean,
        loss,
        tolerance,
        bit_cost(config, loss, weight) if is_charged else 0.0,
        negligible_gain(config, loss, weight) if config.avoids_negligible else -math.inf,
        min_size,
        min_weight,
    )


@inlined
def bit_cost(config: Config, loss: Impurity, weight: Impurity) -> Impurity:
    """The gain that is one bit of evidence, at a node with this weighted impurity."""
    noise = np.maximum(loss / weight, config.least_noise)
    cost: Impurity = config.row_weight * gain_per_bit(config.criterion, noise)
    return cost


@inlined
def negligible_gain(config: Config, loss: Impurity, weight: Impurity) -> Impurity:
    """The gain below which a split tells nothing: far less than chance alone would give it."""
    bits = _NEGLIGIBLE_BITS * bit_cost(config, loss, weight)
    least: Impurity = np.minimum(bits, _NEGLIGIBLE_SHARE * loss)
    return least


@inlined
def large_enough(parent: ParentInfo, size: float, weight: float) -> bool:
    """Whether some rows may form a branch. Rounding can make a remainder's size negative."""
    return max(size, 0.0) >= parent.min_size and max(weight, 0.0) >= parent.min_weight


@inlined
def leaves_enough(parent: ParentInfo, left: Floats, total: Floats) -> bool:
    """Whether `left` and the rest of `total` may both form branches."""
    size, weight = left[SIZE], left[WEIGHT]
    return large_enough(parent, min(size, total[SIZE] - size), min(weight, total[WEIGHT] - weight))


@inlined
def set_row(
    parent: ParentInfo,
    size_per_weight: Floats,
    rank: Ints,
    row: Record,
    target: float,
    weight: float,
) -> None:
    """Fill one `ROW` record."""
    row["weight"], row["amount_at"] = weight, AMOUNTS
    if len(rank) == 0:
        amount = row["amount"] = weight * (target - parent.mean)
        row["size"] = amount if parent.criterion == _POISSON else weight
        return
    label = np.uint64(target)
    row["size"] = weight * size_per_weight[label]
    if parent.paired:
        row["amount"] = weight * rank[label]
    else:
        row["amount"], row["amount_at"] = weight, AMOUNTS + rank[label]


@inlined
def add_row(sums: Floats, row: Record) -> None:
    """Add a `ROW` record to a sums vector."""
    sums[WEIGHT] += row["weight"]
    sums[SIZE] += row["size"]
    sums[row["amount_at"]] += row["amount"]


@inlined
def set_sums(parent: ParentInfo, sums: Floats, other: Floats, factor: float) -> None:
    """Make `sums` `factor` times `other`."""
    for at in range(AMOUNTS + parent.n_amounts):
        sums[at] = factor * other[at]


@inlined
def add_sums(parent: ParentInfo, sums: Floats, other: Floats, factor: float) -> None:
    """Add `factor` times `other` to `sums`."""
    for at in range(AMOUNTS + parent.n_amounts):
        sums[at] += factor * other[at]


@jitable
def purity(parent: ParentInfo, sums: Floats) -> float:
    """The purity of the rows in `sums`."""
    weight = sums[WEIGHT]
    result = term(parent.criterion, weight - sums[AMOUNTS], weight) if parent.paired else 0.0
    for at in range(AMOUNTS, AMOUNTS + parent.n_amounts):
        result += term(parent.criterion, sums[at], weight)
    return result


@inlined
def _both_terms(
    criterion: int, left: float, left_weight: float, amount: float, weight: float
) -> float:
    right = term(criterion, amount - left, weight - left_weight)
    return term(criterion, left, left_weight) + right


@jitable
def two_way_gain(parent: ParentInfo, left: Floats, total: Floats, total_purity: float) -> float:
    """The fall in weighted impurity when `left` is parted from the rest of `total`."""
    left_weight, weight = left[WEIGHT], total[WEIGHT]
    gain = -total_purity
    if parent.paired:
        others = weight - total[AMOUNTS]
        gain += _both_terms(
            parent.criterion, left_weight - left[AMOUNTS], left_weight, others, weight
        )
    for at in range(AMOUNTS, AMOUNTS + parent.n_amounts):
        gain += _both_terms(parent.criterion, left[at], left_weight, total[at], weight)
    return max(gain, 0.0)
