"""When a node stops, and how a winning candidate becomes a split with children."""

from gaintree.arrays import Array, Floats, Record
from gaintree.compiler import inlined, jitable
from gaintree.learn.criteria import tally_loss
from gaintree.learn.hashing import mix
from gaintree.learn.plan import Plan
from gaintree.learn.search.choice import net_gain
from gaintree.learn.search.node import J48_TIE, Goal, least_size
from gaintree.learn.tallies import merge_tally, tally_size, tally_weight
from gaintree.tree.nodes import CLASS_TIE, LEAF

# Why a node is not split; `OPEN` if nothing stops it.
OPEN, PURE, TOO_DEEP, TOO_SMALL, NEARLY_PURE, SMALL_GAIN, OUT_OF_PATIENCE = range(7)


@jitable
def stop_before_search(plan: Plan, size_per_weight: Floats, tally: Floats, depth: int) -> int:
    """What makes a node a leaf whatever its columns hold."""
    loss = tally_loss(plan, tally)
    if plan.j48:
        most = 0.0
        for weight in tally:
            most = max(most, weight)
        loss *= tally_weight(plan, tally) - most >= J48_TIE
    if loss == 0:
        return PURE
    if depth >= plan.max_depth:
        return TOO_DEEP
    needed = least_size(plan, max(plan.min_split, 2 * plan.min_leaf))
    if tally_size(plan, tally, size_per_weight) < needed:
        return TOO_SMALL
    return NEARLY_PURE if loss <= plan.min_loss else OPEN


@inlined
def stop_after_search(plan: Plan, goal: Goal, node: Record, winner: Record) -> int:
    """What makes a node a leaf although a candidate has won."""
    if winner["gain"] < plan.min_gain - goal.tolerance:
        return SMALL_GAIN
    if node["misses"] >= plan.patience and net_gain(winner) <= goal.tolerance:
        return OUT_OF_PATIENCE
    return OPEN


@inlined
def adopt(goal: Goal, node: Record, column: int, winner: Record) -> None:
    """Give a node its winner's test. Its `misses` become those of its children."""
    node["split"], node["column"], node["gain"] = winner["split"], column, winner["gain"]
    node["n_children"], node["blank_branch"] = winner["n_branches"], winner["blank_branch"]
    node["low"], node["high"], node["cost"] = winner["low"], winner["high"], winner["cost"]
    node["misses"] = node["misses"] + 1 if net_gain(winner) <= goal.tolerance else 0


@jitable
def sprout(plan: Plan, node: Record, children: Array, tallies: Floats, blank: Floats) -> None:
    """Fill in a node's children. `tallies` holds their known rows, and receives the blanks."""
    node["saw_blank"] = tally_weight(plan, blank) > 0
    if node["saw_blank"] and not plan.multiway:
        merge_tally(plan, tallies[node["blank_branch"]], blank, 1.0)
    weight = 0.0
    for branch in range(len(children)):
        weight += tally_weight(plan, tallies[branch])
    for branch, child in enumerate(children):
        child["split"], child["n_children"], child["gain"] = LEAF, 0, 0.0
        child["level_start"] = child["level_stop"] = child["first_child"] = 0
        child["depth"], child["misses"] = node["depth"] + 1, node["misses"]
        child["seed"] = mix(node["seed"], branch)
        child["share"] = tally_weight(plan, tallies[branch]) / weight
        if node["saw_blank"] and plan.multiway:
            merge_tally(plan, tallies[branch], blank, child["share"])
    if not node["saw_blank"] and not plan.multiway:
        node["blank_branch"] = children[1]["share"] > children[0]["share"] + CLASS_TIE
