"""Which columns a node may use, and which of their candidates wins."""

import math

from gaintree.arrays import Array, Flags, Record
from gaintree.compiler import inlined, jitable
from gaintree.learn.config import BY_RATIO, Config
from gaintree.learn.hashing import mix
from gaintree.learn.splitter.candidates import BELOW_AVERAGE, NEGLIGIBLE, VALID
from gaintree.learn.splitter.sums import ParentInfo


@inlined
def draw_columns(seed: int, max_features: int, drawn: Flags) -> None:
    """Mark `max_features` columns, every such set being equally likely."""
    for column in range(len(drawn)):
        n_left = len(drawn) - column
        drawn[column] = max_features >= n_left or mix(~seed, column) % n_left < max_features
        max_features -= int(drawn[column])


@inlined
def is_given(config: Config, node: Record) -> bool:
    """Whether the user has chosen a node's column."""
    return config.first_column >= 0 and int(node["depth"]) == 0


@inlined
def allow_columns(config: Config, node: Record, max_features: int, drawn: Flags) -> None:
    """Mark the columns that a node may use."""
    draw_columns(node["seed"], 0 if is_given(config, node) else max_features, drawn)
    if is_given(config, node):
        drawn[config.first_column] = True


@inlined
def winning_column(
    config: Config, parent: ParentInfo, node: Record, columns: Array, candidates: Array
) -> int:
    """The column that was given, if it can split the node at all, or else the best."""
    if is_given(config, node):
        return config.first_column if candidates[config.first_column]["gain"] >= 0 else -1
    return choose_column(config, parent, columns, candidates)


@inlined
def net_gain(candidate: Record) -> float:
    """A candidate's gain less its search cost."""
    return float(candidate["gain"] - candidate["cost"])


@inlined
def floor_set_by(parent: ParentInfo, candidate: Record) -> float:
    """The net gain that another column must reach to matter, now that this one is known."""
    return net_gain(candidate) if candidate["gain"] >= parent.least_gain else -math.inf


@inlined
def gain_ratio(parent: ParentInfo, candidate: Record) -> float:
    """A candidate's net gain over its split information; zero if either is."""
    if min(net_gain(candidate), candidate["split_information"]) <= parent.tolerance:
        return 0.0
    return float(net_gain(candidate) / candidate["split_information"])


@jitable
def choose_column(config: Config, parent: ParentInfo, columns: Array, candidates: Array) -> int:
    """The earliest column whose score is tied with the best; -1 if none will do."""
    if config.ranking == BY_RATIO:
        return _choose_by_ratio(config, parent, columns, candidates)
    floor = best = -math.inf
    for candidate in candidates:
        if candidate["status"] == VALID:
            floor = max(floor, floor_set_by(parent, candidate))
    for candidate in candidates:
        if candidate["status"] != VALID:
            continue
        if floor > -math.inf and candidate["gain"] < parent.least_gain:
            candidate["status"] = NEGLIGIBLE
        else:
            best = max(best, net_gain(candidate))
    if config.must_gain and best <= parent.tolerance:
        return -1
    for column, candidate in enumerate(candidates):
        if candidate["status"] == VALID and net_gain(candidate) >= best - parent.tolerance:
            return column
    return -1


@inlined
def average_gain(columns: Array, candidates: Array) -> float:
    """The mean net gain of the candidates that count towards it; infinite if there are none."""
    total, count = 0.0, 0
    for column, candidate in enumerate(candidates):
        scored = candidate["status"] == VALID or candidate["status"] == BELOW_AVERAGE
        if scored and columns[column]["averaged"]:
            total += net_gain(candidate)
            count += 1
    return total / count if count else math.inf


@inlined
def _choose_by_ratio(config: Config, parent: ParentInfo, columns: Array, candidates: Array) -> int:
    """The best ratio among gains of at least the average, since a lopsided split inflates it."""
    needed = average_gain(columns, candidates) - config.average_slack * parent.weight
    best, winner = 0.0 if config.must_gain else -1.0, -1
    for column, candidate in enumerate(candidates):
        if candidate["status"] != VALID:
            continue
        if net_gain(candidate) < needed:
            candidate["status"] = BELOW_AVERAGE
        elif gain_ratio(parent, candidate) > best + config.tie:
            best, winner = gain_ratio(parent, candidate), column
    return winner
