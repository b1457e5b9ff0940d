"""Subtree raising for rows in memory: depth first, with each node's rows on a stack."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Ints, Layout, Longs, Record
from gaintree.compiler import Kernel, inlined, jitable
from gaintree.learn.config import Config
from gaintree.learn.draft import Draft
from gaintree.learn.features import Features, read_target, read_value
from gaintree.learn.rows import LocalRows
from gaintree.learn.splitter.sums import most_levels
from gaintree.learn.stages.pessimistic import SLACK, Confidence, estimated_errors
from gaintree.learn.tallies import clear, tally_row, tally_weight
from gaintree.learn.verdicts import ESTIMATED_ERRORS, KEPT, PRUNED, RAISED, VERDICT
from gaintree.tree.nodes import LEAF, THRESHOLD

_DONE, _PAUSED, _FULL = range(3)
_FRAMES, _NODES, _LEVELS, _VERDICTS = range(4)
_UNLISTED, _BLANK = -1, -2
_BUDGET = 3_000_000

_FRAME = np.dtype([("node", "i8"), ("start", "i8"), ("stop", "i8"), ("entered", "i8")])
_MEMBER = np.dtype([("weight", "f8"), ("row", "u4"), ("label", "u4")])
_BRANCH = np.dtype([("weight", "f8"), ("code", "i8"), ("rows", "i8"), ("cursor", "i8")])


class _Stack(NamedTuple):
    """Nodes under way. A node's rows are a span of `members`; its children's follow them.

    Attributes:
        used: The frames, nodes and levels in use.
        branch_of: The branch of each level at the node being partitioned, else `_UNLISTED`.
        branch: The branch of each of that node's rows.
        branches: A `_BRANCH` for each of its branches.
    """

    frames: Annotated[Array, Layout(_FRAME)]
    members: Annotated[Array, Layout(_MEMBER)]
    used: Longs
    branch_of: Ints
    branch: Ints
    branches: Annotated[Array, Layout(_BRANCH)]
    tally: Floats
    verdicts: Annotated[Array, Layout(VERDICT)]


def prune_in_memory(
    config: Config, rows: LocalRows, draft: Draft, confidence: float
) -> tuple[Draft, Array]:
    """The pruned tree and its verdicts. Values up to a node's `low` go left."""
    features, (_, indices, weights) = rows.features, rows.inside().batch()
    n_rows, n_nodes, n_branches = len(indices), len(draft.nodes), most_levels(features)
    limits = Confidence.at(confidence)
    room = 2
    while True:
        room *= 4
        spare = room * (n_nodes + n_branches) // 8
        tree = draft.with_capacity(spare, spare)
        stack = _Stack(
            np.zeros(2 * len(tree.nodes), _FRAME),
            np.empty(4 * room * n_rows, _MEMBER),
            np.array([1, n_nodes, len(draft.levels), 0]),
            np.full(n_branches, _UNLISTED, np.int32),
            np.empty(n_rows, np.int32),
            np.empty(n_branches, _BRANCH),
            np.empty(config.n_classes),
            np.empty(len(tree.nodes), VERDICT),
        )
        stack.frames[0]["stop"] = n_rows
        stack.members["row"][:n_rows], stack.members["weight"][:n_rows] = indices, weights
        while (status := _prune(config, features, tree, stack, limits, _BUDGET)) == _PAUSED:
            pass
        if status == _DONE:
            return tree.compacted(), stack.verdicts[: stack.used[_VERDICTS]]


@Kernel
def _prune(
    config: Config,
    features: Features,
    tree: Draft,
    stack: _Stack,
    confidence: Confidence,
    budget: int,
) -> int:
    used = stack.used
    if used[_FRAMES] == 1 and not stack.frames[0]["entered"]:
        for member in stack.members[: stack.frames[0]["stop"]]:
            member["label"] = read_target(features, member["row"])
    while used[_FRAMES] > 0:
        if budget <= 0:
            return _PAUSED
        frame = stack.frames[used[_FRAMES] - 1]
        node, tally = tree.nodes[frame["node"]], tree.tallies[frame["node"]]
        budget -= frame["stop"] - frame["start"]
        if not frame["entered"]:
            frame["entered"] = 1
            _count(config, stack.members[frame["start"] : frame["stop"]], tally)
            if node["split"] != LEAF:
                if not _enter(features, tree, stack, frame):
                    return _FULL
                continue
        if not _judge(config, features, tree, stack, frame, confidence):
            return _FULL
    return _DONE


@inlined
def _judge(
    config: Config,
    features: Features,
    tree: Draft,
    stack: _Stack,
    frame: Record,
    confidence: Confidence,
) -> bool:
    """Settle the top frame's node, or raise its heaviest branch. False if there is no room."""
    used, index = stack.used, frame["node"]
    node, tally = tree.nodes[index], tree.tallies[index]
    as_leaf = as_raised = estimated_errors(tally, confidence)
    heaviest, as_subtree = (
        heaviest_child(config, tree, node),
        0.0 if node["n_children"] else math.inf,
    )
    for child in tree.nodes[node["first_child"] :][: node["n_children"]]:
        as_subtree += child["estimate"]
    if heaviest >= 0 and tree.nodes[heaviest]["split"] != LEAF:
        as_raised = _estimate_raised(
            config, features, tree, stack, heaviest, confidence, as_subtree + SLACK
        )
        if math.isnan(as_raised):
            return False
    is_fixed = index == 0 and config.first_column >= 0
    outcome = KEPT if is_fixed else outcome_of(as_leaf, as_subtree, as_raised)
    if heaviest >= 0:
        if used[_VERDICTS] == len(stack.verdicts):
            return False
        verdict = stack.verdicts[used[_VERDICTS]]
        verdict["origin"], verdict["measure"] = node["origin"], ESTIMATED_ERRORS
        verdict["as_leaf"], verdict["as_subtree"], verdict["as_raised"] = (
            as_leaf,
            as_subtree,
            as_raised,
        )
        verdict["outcome"] = outcome
        used[_VERDICTS] += 1
    if outcome == PRUNED:
        node["split"], node["n_children"], as_subtree = LEAF, 0, as_leaf
    elif outcome == RAISED:
        share = node["share"]
        tree.nodes[index] = tree.nodes[heaviest]
        node["share"], frame["entered"] = share, 0
        return True
    node["estimate"] = as_subtree
    used[_FRAMES] -= 1
    return True


@inlined
def outcome_of(as_leaf: float, as_subtree: float, as_raised: float) -> int:
    """What becomes of a split, given the estimated errors of each choice."""
    if as_leaf <= min(as_subtree, as_raised) + SLACK:
        return PRUNED
    return RAISED if as_raised <= as_subtree + SLACK else KEPT


@inlined
def _count(config: Config, members: Array, tally: Floats) -> None:
    clear(tally)
    for member in members:
        tally_row(config, tally, member["label"], member["weight"])


@inlined
def heaviest_child(config: Config, tree: Draft, node: Record) -> int:
    """The last of a node's heaviest children; -1 for a leaf."""
    most, heaviest = 0.0, -1
    for child in range(node["first_child"], node["first_child"] + node["n_children"]):
        weight = tally_weight(config, tree.tallies[child])
        if weight > most - config.tie:
            most, heaviest = weight, child
    return heaviest


@inlined
def _enter(features: Features, tree: Draft, stack: _Stack, frame: Record) -> bool:
    """Send a node's rows to its children, and stack those. A new level gets a new leaf."""
    node, used = tree.nodes[frame["node"]], stack.used
    children = stack.frames[used[_FRAMES] :]
    n_branches = _partition(features, tree, stack, node, frame["start"], frame["stop"], children)
    if n_branches > node["n_children"]:
        if min(len(tree.nodes) - used[_NODES], len(tree.levels) - used[_LEVELS]) < n_branches:
            return False
        _add_leaves(tree, used, node, stack.branches[:n_branches])
        n_branches = _partition(
            features, tree, stack, node, frame["start"], frame["stop"], children
        )
    known = 0
    for branch in range(n_branches):
        tree.nodes[node["first_child"] + branch]["share"] = stack.branches[branch]["weight"]
        known += stack.branches[branch]["rows"]
    node["saw_blank"] = known < frame["stop"] - frame["start"]
    used[_FRAMES] += n_branches
    return n_branches > 0


@inlined
def _add_leaves(tree: Draft, used: Longs, node: Record, branches: Array) -> None:
    """Move a node's children to the end of the tree, with the new ones, in their levels' order."""
    for branch in range(len(branches)):
        place = 0
        for other in branches:
            place += other["code"] < branches[branch]["code"]
        child = used[_NODES] + place
        tree.levels[used[_LEVELS] + place, 0] = branches[branch]["code"]
        tree.levels[used[_LEVELS] + place, 1] = place
        tree.nodes[child]["origin"] = -1
        if branch < node["n_children"]:
            tree.nodes[child] = tree.nodes[node["first_child"] + branch]
    node["first_child"], node["n_children"] = used[_NODES], len(branches)
    node["level_start"], node["level_stop"] = used[_LEVELS], used[_LEVELS] + len(branches)
    used[_NODES] += len(branches)
    used[_LEVELS] += len(branches)


@inlined
def _estimate_raised(
    config: Config,
    features: Features,
    tree: Draft,
    stack: _Stack,
    subtree: int,
    confidence: Confidence,
    too_many: float,
) -> float:
    """Estimated errors on the top frame's rows, up to `too_many`; NaN without room."""
    top = stack.used[_FRAMES]
    frames = stack.frames[top:]
    frames[0] = stack.frames[top - 1]
    frames[0]["node"] = subtree
    errors, n_frames = 0.0, 1
    while n_frames > 0 and errors <= too_many:
        n_frames -= 1
        index, start, stop = (
            frames[n_frames]["node"],
            frames[n_frames]["start"],
            frames[n_frames]["stop"],
        )
        if index < 0 or tree.nodes[index]["split"] == LEAF:
            _count(config, stack.members[start:stop], stack.tally)
            errors += estimated_errors(stack.tally, confidence)
            continue
        n_branches = _partition(
            features, tree, stack, tree.nodes[index], start, stop, frames[n_frames:]
        )
        if n_branches == 0:
            return math.nan
        n_frames += n_branches
    return errors if n_frames == 0 else math.inf


@jitable
def _partition(
    features: Features,
    tree: Draft,
    stack: _Stack,
    node: Record,
    start: int,
    stop: int,
    frames: Array,
) -> int:
    """Lay out each branch's rows after `stop`, with a frame for each; zero branches without room.

    A level that the node does not list gets a branch after the others, whose node is -1.
    """
    members, branches = stack.members[start:stop], stack.branches
    n_branches = _find_branches(features, tree, stack, node, members)
    weight, n_blank, cursor = 0.0, len(members), stop
    for branch in branches[:n_branches]:
        weight += branch["weight"]
        n_blank -= branch["rows"]
    if n_branches >= len(frames) or stop + len(members) + n_branches * n_blank > len(stack.members):
        return 0
    for number, branch in enumerate(branches[:n_branches]):
        frame = frames[number]
        frame["node"] = node["first_child"] + number if number < node["n_children"] else -1
        frame["start"], frame["stop"], frame["entered"] = (
            cursor,
            cursor + branch["rows"] + n_blank,
            0,
        )
        branch["weight"], branch["cursor"], cursor = (
            branch["weight"] / weight,
            cursor,
            frame["stop"],
        )
    for place in range(len(members)):
        if stack.branch[place] != _BLANK:
            branch = branches[np.uint32(stack.branch[place])]
            stack.members[np.uint64(branch["cursor"])] = members[place]
            branch["cursor"] += 1
            continue
        for branch in branches[:n_branches]:
            stack.members[branch["cursor"]] = members[place]
            stack.members[branch["cursor"]]["weight"] *= branch["weight"]
            branch["cursor"] += 1
    return n_branches


@inlined
def _find_branches(
    features: Features, tree: Draft, stack: _Stack, node: Record, members: Array
) -> int:
    """Note each row's branch, and each branch's known rows and their weight."""
    branches, branch_of, n_branches = stack.branches, stack.branch_of, int(node["n_children"])
    column, low, by_level = node["column"], node["low"], node["split"] != THRESHOLD
    for number in range(n_branches):
        branches[number]["weight"], branches[number]["rows"] = 0.0, 0
        if by_level:
            branches[number]["code"] = tree.levels[node["level_start"] + number, 0]
            branch_of[branches[number]["code"]] = number
    for place, member in enumerate(members):
        value = read_value(features, column, member["row"])
        if math.isnan(value):
            stack.branch[place] = _BLANK
            continue
        number = branch_of[np.uint64(value)] if by_level else int(value > low)
        if number == _UNLISTED:
            number = branch_of[int(value)] = n_branches
            branches[number]["weight"], branches[number]["rows"] = 0.0, 0
            branches[number]["code"] = int(value)
            n_branches += 1
        stack.branch[place] = number
        branches[np.uint32(number)]["weight"] += member["weight"]
        branches[np.uint32(number)]["rows"] += 1
    for branch in branches[: n_branches * by_level]:
        branch_of[branch["code"]] = _UNLISTED
    return n_branches
