"""When a node stops, and how a winning candidate becomes a split with children."""

from gaintree.arrays import Array, Floats, Record
from gaintree.compiler import inlined, jitable
from gaintree.learn.config import Config
from gaintree.learn.criteria import weighted_impurity
from gaintree.learn.hashing import mix
from gaintree.learn.splitter.choice import is_given, net_gain
from gaintree.learn.splitter.sums import ParentInfo
from gaintree.learn.tallies import merge_tally, tally_errors, tally_size, tally_weight
from gaintree.tree.nodes import CLASS_TIE, LEAF

# Why a node is not split; `OPEN` if nothing stops it.
OPEN, PURE, TOO_DEEP, TOO_SMALL, SMALL_GAIN, OUT_OF_PATIENCE, SCATTERED, UNCLEAR_GAIN = range(8)
# By how much a split must beat its search cost to repay it clearly. Noise seldom does.
CLEAR_BITS = 2.0


@jitable
def stop_before_search(config: Config, size_per_weight: Floats, tally: Floats, depth: int) -> int:
    """What makes a node a leaf whatever its columns hold."""
    if weighted_impurity(config, tally) == 0 or (
        config.min_errors > 0 and tally_errors(tally) < config.min_errors
    ):
        return PURE
    if depth >= config.max_depth:
        return TOO_DEEP
    if config.min_class_size and _largest_class(tally, size_per_weight) < config.min_class_size:
        return SCATTERED
    return (
        TOO_SMALL if tally_size(config, tally, size_per_weight) < config.min_samples_split else OPEN
    )


@jitable
def _largest_class(tally: Floats, size_per_weight: Floats) -> float:
    most = 0.0
    for label, weight in enumerate(tally):
        most = max(most, weight * size_per_weight[label])
    return most


@inlined
def stop_after_search(config: Config, parent: ParentInfo, node: Record, winner: Record) -> int:
    """What makes a node a leaf although a candidate has won."""
    if is_given(config, node):
        return OPEN
    if winner["gain"] < config.min_gain - parent.tolerance:
        return SMALL_GAIN
    if node["n_unprofitable"] >= config.patience and net_gain(winner) <= parent.tolerance:
        return OUT_OF_PATIENCE
    if parent.weight < config.minor_weight and net_gain(winner) < CLEAR_BITS * parent.bit_cost:
        return UNCLEAR_GAIN
    return OPEN


@inlined
def set_split(parent: ParentInfo, node: Record, column: int, winner: Record) -> None:
    """Give a node its winner's test. Its `n_unprofitable` become those of its children."""
    node["split"], node["column"], node["gain"] = winner["split"], column, winner["gain"]
    node["n_children"], node["blank_branch"] = winner["n_branches"], winner["blank_branch"]
    node["low"], node["high"], node["cost"] = winner["low"], winner["high"], winner["cost"]
    node["n_unprofitable"] = (
        node["n_unprofitable"] + 1 if net_gain(winner) <= parent.tolerance else 0
    )


@jitable
def make_children(
    config: Config, node: Record, children: Array, tallies: Floats, blank: Floats
) -> None:
    """Fill in a node's children. `tallies` holds their known rows, and receives the blanks."""
    node["saw_blank"] = tally_weight(config, blank) > 0
    if node["saw_blank"] and not config.blends_blanks:
        merge_tally(config, tallies[node["blank_branch"]], blank, 1.0)
    weight = 0.0
    for branch in range(len(children)):
        weight += tally_weight(config, tallies[branch])
    for branch, child in enumerate(children):
        child["split"], child["n_children"], child["gain"] = LEAF, 0, 0.0
        child["level_start"] = child["level_stop"] = child["first_child"] = 0
        child["depth"], child["n_unprofitable"] = node["depth"] + 1, node["n_unprofitable"]
        child["seed"] = mix(node["seed"], branch)
        child["share"] = tally_weight(config, tallies[branch]) / weight
        if node["saw_blank"] and config.blends_blanks:
            merge_tally(config, tallies[branch], blank, child["share"])
    if not node["saw_blank"] and not config.blends_blanks:
        node["blank_branch"] = children[1]["share"] > children[0]["share"] + CLASS_TIE
