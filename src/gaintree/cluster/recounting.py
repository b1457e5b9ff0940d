"""Fits subtrees of a C4.5 tree to the rows that now reach them, by passes of counts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Flags, Floats, Longs, ranges
from gaintree.cluster.context import Context
from gaintree.cluster.partitions import Part
from gaintree.compiler import Kernel
from gaintree.learn.config import Features, read_value
from gaintree.learn.draft import NODE, Draft
from gaintree.tree.nodes import THRESHOLD

# A node and a level's code make one key.
_CODE_BITS = 32


class Counts(NamedTuple):
    """What one pass finds.

    Attributes:
        known: Each node's tally of the rows that its parent's test sent there.
        blank: Each node's tally of the rows that are blank for its own test.
        unlisted: The keys of levels that reached a node which has no branch for them.
    """

    known: Floats
    blank: Floats
    unlisted: Longs


# Given a tree and the splits to send rows through: the counts of all partitions.
Counter = Callable[[Draft, Flags], Counts]


def recount(tree: Draft, tops: Longs, above: Longs, count: Counter) -> Draft:
    """The tree with new tallies, shares and leaves below `tops`, whose ancestors are `above`.

    Blanks go by shares, which go by the counts, so each pass settles one more level with blanks.
    """
    while True:
        splits = subtrees_of(tree, tops)[0]
        splits = splits[tree.nodes["n_children"][splits] > 0]
        walked = np.zeros(len(tree.nodes), np.bool_)
        walked[above] = walked[splits] = True
        counts = count(tree, walked)
        if len(counts.unlisted):
            tree = _with_leaves_for(tree, counts.unlisted)
            continue
        nodes = tree.nodes
        children, parents = children_of(nodes, splits)
        weights = counts.known[children].sum(axis=1)
        shares = weights / np.bincount(parents, weights)[parents]
        parents = splits[parents]
        tree.tallies[children] = counts.known[children] + shares[:, None] * counts.blank[parents]
        nodes["saw_blank"][splits] = counts.blank[splits].any(axis=1)
        moved = ~np.isclose(shares, nodes["share"][children], rtol=1e-12, atol=0)
        nodes["share"][children] = shares
        if not (moved * nodes["saw_blank"][parents] * nodes["n_children"][children]).any():
            return tree


def children_of(nodes: Array, parents: Longs) -> tuple[Longs, Longs]:
    """The children of some nodes, and the place in `parents` that each belongs to."""
    n_children = nodes["n_children"][parents].astype(np.int64)
    children = ranges(nodes["first_child"][parents].astype(np.int64), n_children)
    return children, np.repeat(np.arange(len(parents)), n_children)


def subtrees_of(tree: Draft, tops: Longs) -> tuple[Longs, Longs]:
    """The nodes from `tops` down, and the place in `tops` that each belongs to."""
    nodes, owners = [tops], [np.arange(len(tops))]
    while len(nodes[-1]):
        children, parents = children_of(tree.nodes, nodes[-1])
        nodes.append(children)
        owners.append(owners[-1][parents])
    return np.concatenate(nodes), np.concatenate(owners)


def _branch_keys(tree: Draft, splits: Longs) -> tuple[Longs, Longs]:
    """The key and the child of each branch of splits by level."""
    children, parents = children_of(tree.nodes, splits)
    parents = splits[parents]
    listed = tree.nodes["level_start"][parents] + children - tree.nodes["first_child"][parents]
    return parents << _CODE_BITS | tree.levels[listed, 0], children


def _with_leaves_for(tree: Draft, unlisted: Longs) -> Draft:
    """Move some splits' children to the end of the tree, with new leaves, in order of level."""
    splits = np.unique(unlisted >> _CODE_BITS)
    old_keys, old_children = _branch_keys(tree, splits)
    keys = np.union1d(old_keys, unlisted)
    added = np.zeros(len(keys), NODE)
    added["origin"] = -1
    added[np.searchsorted(keys, old_keys)] = tree.nodes[old_children]
    starts = np.searchsorted(keys, splits << _CODE_BITS)
    counts = np.diff(starts, append=len(keys))
    levels = np.stack((keys % 2**_CODE_BITS, ranges(0 * counts, counts)), axis=1).astype(np.int32)
    # A split that moves is updated where it arrives.
    place = np.arange(len(tree.nodes))
    place[old_children] = len(tree.nodes) + np.searchsorted(keys, old_keys)
    nodes, splits = np.concatenate((tree.nodes, added)), place[splits]
    nodes["first_child"][splits], nodes["n_children"][splits] = len(tree.nodes) + starts, counts
    nodes["level_start"][splits] = len(tree.levels) + starts
    nodes["level_stop"][splits] = len(tree.levels) + starts + counts
    tallies = np.concatenate((tree.tallies, np.zeros((len(keys), tree.tallies.shape[1]))))
    return Draft(nodes, tallies, np.concatenate((tree.levels, levels)))


def count_part(tree: Draft, walked: Flags, context: Context, part: Part) -> Counts:
    """Send one partition's rows down from the root, as far as `walked` splits lead."""
    nodes, sample = tree.nodes, context.sample(part)
    is_cut = nodes["split"] == THRESHOLD
    keys, key_children = _branch_keys(tree, np.flatnonzero(walked & ~is_cut))
    keys, key_children = np.append(keys, np.iinfo(np.int64).max), np.append(key_children, -1)
    known, blank = np.zeros((2, *tree.tallies.shape))
    _, rows, weights = sample.rows().batch()
    at, unlisted = np.zeros_like(rows), [np.empty(0, np.int64)]
    while len(rows):
        values, labels = _values(sample.table, nodes["column"][at], rows), part.target[rows]
        blanks, to = np.isnan(values), nodes["first_child"][at] + (values > nodes["low"][at])
        by_level = np.flatnonzero(~blanks & ~is_cut[at])
        asked = at[by_level] << _CODE_BITS | values[by_level].astype(np.int64)
        found = np.searchsorted(keys, asked)
        to[by_level] = np.where(keys[found] == asked, key_children[found], -1)
        unlisted.append(np.unique(asked[keys[found] != asked]))
        sent, blanks = np.flatnonzero(~blanks & (to >= 0)), np.flatnonzero(blanks)
        _add(known, to[sent], labels[sent], weights[sent])
        _add(blank, at[blanks], labels[blanks], weights[blanks])
        children, copied = children_of(nodes, at[blanks])
        copied = blanks[copied]
        at, rows = np.append(to[sent], children), rows[np.append(sent, copied)]
        weights = np.append(weights[sent], weights[copied] * nodes["share"][children])
        onward = walked[at]
        at, rows, weights = at[onward], rows[onward], weights[onward]
    return Counts(known, blank, np.concatenate(unlisted))


def merge_counts(parts: list[Counts]) -> Counts:
    """The counts of several partitions together."""
    known, blank, unlisted = zip(*parts, strict=True)
    return Counts(np.sum(known, axis=0), np.sum(blank, axis=0), np.unique(np.concatenate(unlisted)))


def _add(tallies: Floats, nodes: Array, labels: Array, weights: Floats) -> None:
    np.add.at(tallies.reshape(-1), nodes.astype(np.int64) * tallies.shape[1] + labels, weights)


def _values(table: Features, columns: Array, rows: Longs) -> Floats:
    values = np.empty(len(rows))
    _READ.sized(len(rows))(table, columns, rows, values)
    return values


def _read(table: Features, columns: Array, rows: Longs, values: Floats) -> None:
    for place, row in enumerate(rows):
        values[place] = read_value(table, columns[place], row)


_READ = Kernel(_read)
