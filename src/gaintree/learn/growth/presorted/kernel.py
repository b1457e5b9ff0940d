"""The kernel that grows whole subtrees from sorted rows, depth first."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Layout, Longs, Record
from gaintree.compiler import Kernel, inlined, jitable
from gaintree.learn.config import BY_GAIN, BY_RATIO, Config
from gaintree.learn.draft import Draft
from gaintree.learn.features import Features, read_value
from gaintree.learn.growth.branching import (
    OPEN,
    make_children,
    set_split,
    stop_after_search,
    stop_before_search,
)
from gaintree.learn.growth.presorted.lists import (
    EVERYWHERE,
    NOWHERE,
    Presorted,
    load_column,
    load_rows,
    partition,
)
from gaintree.learn.splitter.candidates import CANDIDATE, NOT_DRAWN, VALID, find_best_split
from gaintree.learn.splitter.choice import allow_columns, floor_set_by, winning_column
from gaintree.learn.splitter.sums import (
    BLANK_KEY,
    ParentInfo,
    Scratch,
    describe_parent,
    key_of,
    position_of,
    set_row,
)
from gaintree.learn.tallies import clear, tally_row
from gaintree.tree.nodes import GROUPS, THRESHOLD, VALUES

# Why the kernel returned. Each call goes on from where the last one stopped.
DONE, PAUSED, NEEDS_NODES, NEEDS_LEVELS, NEEDS_CAPACITY = range(5)

# What `State.used` counts: roots loaded, nodes waiting, nodes made, levels listed, and the sorted
# columns of the root being loaded.
ROOTS, WAITING, NODES, LEVELS, COLUMNS = range(5)

# What grouping many classes' levels may cost for each level and class, in cells.
_GROUPING_COST = 32


class NodeRows(NamedTuple):
    """The rows of several nodes: those of node `i` run from `starts[i]` to `starts[i + 1]`."""

    starts: Longs
    rows: Longs
    weights: Floats


class State(NamedTuple):
    """How far the kernel is, and what it last saw.

    Attributes:
        candidates: Each column's `CANDIDATE` at the last node searched.
        branch_rows: The rows in each branch of the node being split, blanks last.
    """

    used: Longs
    candidates: Annotated[Array, Layout(CANDIDATE)]
    branch_rows: Longs


@Kernel
def grow_subtrees(
    config: Config,
    features: Features,
    batch: NodeRows,
    draft: Draft,
    presorted: Presorted,
    scratch: Scratch,
    state: State,
    budget: int,
) -> int:
    """Grow the first nodes of `draft` from the batch's rows, for about `budget` cells."""
    used = state.used
    while budget > 0:
        if used[WAITING] == 0:
            if used[ROOTS] == len(batch.starts) - 1:
                return DONE
            budget -= _load_some(features, batch, presorted, scratch, used)
            continue
        segment = presorted.stack[used[WAITING] - 1]
        index, start, stop = segment["node"], segment["start"], segment["stop"]
        n_levels = min(stop - start, len(presorted.cursors))
        if len(draft.nodes) - used[NODES] <= max(2, n_levels * config.branch_per_level):
            return NEEDS_NODES
        if len(draft.levels) - used[LEVELS] < n_levels:
            return NEEDS_LEVELS
        node, tally = draft.nodes[index], draft.tallies[index]
        parent = describe_parent(
            config, features.size_per_weight, tally, scratch.sums, scratch.rank
        )
        column = _search(
            config, parent, features, node, segment, presorted, scratch, state.candidates
        )
        budget -= config.n_classes + (stop - start) * len(features.columns)
        if parent.n_amounts > 1:
            for candidate in state.candidates:
                budget -= _GROUPING_COST * candidate["n_levels"] * parent.n_amounts
        if column < 0 or stop_after_search(config, parent, node, state.candidates[column]) != OPEN:
            used[WAITING] -= 1
        elif not _split(config, parent, features, column, draft, presorted, scratch, state):
            return NEEDS_CAPACITY
    return PAUSED


@inlined
def _load_some(
    features: Features, batch: NodeRows, presorted: Presorted, scratch: Scratch, used: Longs
) -> int:
    """Sort one more column of the next root, and return its rows. After the last, it waits."""
    root = used[ROOTS]
    own = slice(batch.starts[root], batch.starts[root + 1])
    rows = batch.rows[own]
    load_column(features, used[COLUMNS], rows, presorted, scratch.sorter)
    used[COLUMNS] += 1
    if used[COLUMNS] == len(features.columns):
        load_rows(features, rows, batch.weights[own], presorted)
        segment = presorted.stack[0]
        segment["node"], segment["start"], segment["stop"] = root, 0, len(rows)
        used[ROOTS], used[WAITING], used[COLUMNS] = root + 1, 1, 0
    return len(rows)


@inlined
def _search(
    config: Config,
    parent: ParentInfo,
    features: Features,
    node: Record,
    segment: Record,
    presorted: Presorted,
    scratch: Scratch,
    candidates: Array,
) -> int:
    """Score the node's columns, and return the winner with its levels in the scratch, or -1."""
    start, stop = segment["start"], segment["stop"]
    for place in range(start, stop):
        position = presorted.entries[-1, place]
        target, weight = presorted.target[position], presorted.weights[place]
        set_row(
            parent, features.size_per_weight, scratch.rank, scratch.rows[position], target, weight
        )
    max_features = min(config.max_features, len(candidates))
    races, in_scratch = config.ranking != BY_RATIO, -1
    while True:
        allow_columns(config, node, max_features, scratch.drawn)
        floor = -math.inf
        for column, candidate in enumerate(candidates):
            candidate["status"] = NOT_DRAWN
            # Nothing beats a split that leaves no impurity.
            unbeatable = config.ranking == BY_GAIN and floor >= parent.weighted_impurity
            if scratch.drawn[column] and not unbeatable:
                entries = presorted.entries[column, start:stop]
                find_best_split(
                    config, parent, features.columns[column], entries, scratch, floor, candidate
                )
                if not features.columns[column]["by_threshold"]:
                    in_scratch = column
                if races and candidate["status"] == VALID:
                    # A later column loses a tie, so it need not be scored for one.
                    floor = max(floor, floor_set_by(parent, candidate) + parent.tolerance / 128)
        column = winning_column(config, parent, node, features.columns, candidates)
        if column >= 0 or max_features == len(candidates):
            break
        max_features = len(candidates)
    if column >= 0 and column != in_scratch and not features.columns[column]["by_threshold"]:
        entries = presorted.entries[column, start:stop]
        find_best_split(
            config,
            parent,
            features.columns[column],
            entries,
            scratch,
            -math.inf,
            candidates[column],
        )
    return column


@inlined
def _split(
    config: Config,
    parent: ParentInfo,
    features: Features,
    column: int,
    draft: Draft,
    presorted: Presorted,
    scratch: Scratch,
    state: State,
) -> bool:
    """Replace the top node by its open children. Without room for them, change nothing."""
    used, winner, branch_rows = state.used, state.candidates[column], state.branch_rows
    top = used[WAITING] - 1
    start, stop = presorted.stack[top]["start"], presorted.stack[top]["stop"]
    node, entries = draft.nodes[presorted.stack[top]["node"]], presorted.entries[column, start:stop]
    n_branches, first = winner["n_branches"], used[NODES]
    _assign_branches(winner, entries, scratch.level_branch, presorted.destination, branch_rows)
    copies = (n_branches - 1) * branch_rows[n_branches] if config.blends_blanks else 0
    if stop + copies >= len(presorted.weights):
        return False
    if winner["split"] == THRESHOLD:
        below, above = position_of(entries[winner["cut"]]), position_of(entries[winner["cut"] + 1])
        winner["low"] = read_value(features, column, presorted.table_row[below])
        winner["high"] = read_value(features, column, presorted.table_row[above])
    set_split(parent, node, column, winner)
    node["first_child"], node["level_start"] = first, used[LEVELS]
    if winner["split"] == GROUPS or winner["split"] == VALUES:
        for level in range(winner["n_levels"]):
            draft.levels[used[LEVELS], 0] = scratch.level_key[level]
            draft.levels[used[LEVELS], 1] = scratch.level_branch[level]
            used[LEVELS] += 1
    node["level_stop"] = used[LEVELS]
    used[NODES] += n_branches

    # The blanks are tallied in the slot after the last child.
    tallies = draft.tallies[first : first + n_branches + 1]
    for branch in range(n_branches + 1):
        clear(tallies[branch])
    for place in range(start, stop):
        position = presorted.entries[-1, place]
        tally = tallies[presorted.destination[position]]
        tally_row(config, tally, presorted.target[position], presorted.weights[place])
    make_children(
        config, node, draft.nodes[first : first + n_branches], tallies, tallies[n_branches]
    )

    n_open = _stack_children(config, features, node, draft, presorted.stack[top:], branch_rows)
    used[WAITING] = top + n_open
    if n_open:
        for position in presorted.entries[-1, start:stop]:
            presorted.destination[position] = branch_rows[presorted.destination[position]]
        partition(presorted, start, stop, presorted.stack[top : top + n_open])
    return True


@inlined
def _assign_branches(
    winner: Record, entries: Longs, level_branch: Array, branches: Array, branch_rows: Longs
) -> None:
    """Note each row's branch and each branch's rows. Blanks get the number after the last."""
    for branch in range(winner["n_branches"] + 1):
        branch_rows[branch] = 0
    by_level = winner["split"] == GROUPS or winner["split"] == VALUES
    level, previous = -1, -1
    for place, packed in enumerate(entries):
        level += key_of(packed) != previous
        previous = key_of(packed)
        if previous == BLANK_KEY:
            branch = winner["n_branches"]
        elif by_level:
            branch = level_branch[level]
        else:
            branch = int(winner["split"] == THRESHOLD and place > winner["cut"])
        branches[position_of(packed)] = branch
        branch_rows[np.uint32(branch)] += 1


@jitable
def _stack_children(
    config: Config,
    features: Features,
    node: Record,
    draft: Draft,
    segments: Array,
    branch_rows: Longs,
) -> int:
    """Lay out a segment for each open child, and turn `branch_rows` into destinations."""
    n_branches, n_open, start = node["n_children"], 0, segments[0]["start"]
    n_blank = branch_rows[n_branches]
    for branch in range(n_branches):
        child = node["first_child"] + branch
        n_rows = branch_rows[branch] + n_blank * (
            config.blends_blanks or branch == node["blank_branch"]
        )
        branch_rows[branch] = NOWHERE
        tally = draft.tallies[child]
        if stop_before_search(config, features.size_per_weight, tally, node["depth"] + 1) == OPEN:
            segment = segments[n_open]
            segment["node"], segment["start"], segment["stop"] = child, start, start + n_rows
            segment["share"] = draft.nodes[child]["share"]
            branch_rows[branch] = n_open
            start += n_rows
            n_open += 1
    branch_rows[n_branches] = (
        EVERYWHERE if config.blends_blanks else branch_rows[node["blank_branch"]]
    )
    return n_open
