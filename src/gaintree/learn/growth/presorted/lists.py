"""Keeps every column of the waiting nodes sorted, so that a subtree's rows are sorted only once.

The nodes lie side by side in each list, as a stack. The top node is replaced by those of its
children that are still open, which may take more room than it did, since a row with a blank can
enter all of them. With rows a to e, where `x` sends a, c left and b, e right, and d is blank:

    x: a c b e d   ->   a c d | b e d
    y: e a d b c   ->   a d c | e d b
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Ints, Layout, Longs, Longs2D
from gaintree.compiler import inlined, jitable
from gaintree.learn.features import Features, read_target, read_values
from gaintree.learn.sorting import Sorter, sort_key, sort_keys
from gaintree.learn.splitter.sums import BLANK_KEY, entry, position_of

# A row's destination is one of the open children, or one of these.
NOWHERE, EVERYWHERE = -1, -2

SEGMENT = np.dtype([("node", "i8"), ("start", "i8"), ("stop", "i8"), ("share", "f8")])


class Presorted(NamedTuple):
    """The sorted lists. A *position* numbers a row within the subtree being grown.

    Attributes:
        entries: A list per column, and a last one of plain positions in the table's order.
        weights: The weight, in its node, of each row in that last list.
        stack: A `SEGMENT` for each waiting node.
        table_row: The row at each position.
        target: Its target.
        destination: Where it goes from the node being split.
        cursors: Where each open child's next entry goes.
        spare: Room for one list.
        spare_weights: Likewise.
    """

    entries: Longs2D
    weights: Floats
    stack: Annotated[Array, Layout(SEGMENT)]
    table_row: Longs
    target: Floats
    destination: Ints
    cursors: Longs
    spare: Longs
    spare_weights: Floats


def new_presorted(n_columns: int, n_rows: int, room: int, n_branches: int) -> Presorted:
    """Lists for subtrees of up to `n_rows`, whose waiting nodes hold up to `room`."""
    return Presorted(
        # The odd length keeps the lists from competing for the same cache lines.
        np.empty((n_columns + 1, (room + 8) | 8), np.int64),
        np.empty((room + 8) | 8),
        np.empty(room + 16, SEGMENT),
        np.empty(n_rows, np.int64),
        np.empty(n_rows),
        np.empty(n_rows, np.int32),
        np.empty(n_branches, np.int64),
        np.empty(n_rows + 1, np.int64),
        np.empty(n_rows),
    )


@inlined
def load_rows(features: Features, rows: Longs, weights: Floats, presorted: Presorted) -> None:
    """Put one node's rows into empty lists."""
    n_columns = len(features.columns)
    for position, row in enumerate(rows):
        presorted.table_row[position], presorted.target[position] = row, read_target(features, row)
        presorted.entries[n_columns, position], presorted.weights[position] = (
            position,
            weights[position],
        )


@jitable
def load_column(
    features: Features, column: int, rows: Longs, presorted: Presorted, sorter: Sorter
) -> None:
    """Make that node's sorted list of one column."""
    values, keys = presorted.spare_weights, sorter.keys
    read_values(features, column, rows, values)
    n_levels = features.columns[column]["n_levels"]
    blank = n_levels or sort_key(math.inf)
    for position in range(len(rows)):
        value = values[position]
        if math.isnan(value):
            keys[position] = blank
        else:
            keys[position] = int(value) if n_levels else sort_key(value)
    sort_keys(sorter, len(rows))
    entries = presorted.entries[column]
    rank, previous = 0, keys[0]
    for place in range(len(rows)):
        key = keys[place]
        rank = key if n_levels else rank + (key != previous)
        previous = key
        entries[place] = entry(BLANK_KEY if key == blank else rank, sorter.order[place])


@jitable
def partition(presorted: Presorted, start: int, stop: int, children: Array) -> None:
    """Replace the segment from `start` to `stop` by the segments `children`, keeping the order."""
    _partition_weights(presorted, start, stop, children)
    if len(children) > 2:
        for entries in presorted.entries:
            _partition_many(presorted, entries, start, stop, children)
        return
    # Bit 0 says that a row enters the first child, and bit 1 the second.
    destination = presorted.destination
    for position in presorted.entries[-1, start:stop]:
        child = destination[position]
        destination[position] = 2 * len(children) - 1 if child == EVERYWHERE else child + 1
    for entries in presorted.entries:
        _partition_two(entries[start:], stop - start, destination, presorted.spare)


@inlined
def _partition_two(entries: Longs, count: int, bits: Ints, spare: Longs) -> None:
    """Write each entry to both sides and keep it where it belongs: there is nothing to predict."""
    n_first = n_second = 0
    for place in range(count):
        packed = entries[place]
        sides = int(bits[position_of(packed)])
        entries[np.uint64(n_first)] = spare[np.uint64(n_second)] = packed
        n_first += sides & 1
        n_second += sides >> 1
    second = entries[n_first:]
    for place in range(n_second):
        second[place] = spare[place]


@inlined
def _partition_many(
    presorted: Presorted, entries: Longs, start: int, stop: int, children: Array
) -> None:
    spare, cursors, old = presorted.spare, presorted.cursors, entries[start:stop]
    count = 0
    for packed in old:
        spare[np.uint64(count)] = packed
        count += presorted.destination[position_of(packed)] != NOWHERE
    for child in range(len(children)):
        cursors[child] = children[child]["start"]
    for packed in spare[:count]:
        only = presorted.destination[position_of(packed)]
        if only == EVERYWHERE:
            for child in range(len(children)):
                entries[np.uint64(cursors[child])] = packed
                cursors[child] += 1
        else:
            entries[np.uint64(cursors[np.uint32(only)])] = packed
            cursors[np.uint32(only)] += 1


@inlined
def _partition_weights(presorted: Presorted, start: int, stop: int, children: Array) -> None:
    positions, cursors = presorted.entries[-1, start:stop], presorted.cursors
    for place in range(stop - start):
        presorted.spare_weights[place] = presorted.weights[start + place]
    for child in range(len(children)):
        cursors[child] = children[child]["start"]
    for place, position in enumerate(positions):
        only, weight = presorted.destination[position], presorted.spare_weights[place]
        if only == EVERYWHERE:
            for child in range(len(children)):
                presorted.weights[cursors[child]] = weight * children[child]["share"]
                cursors[child] += 1
        elif only != NOWHERE:
            presorted.weights[cursors[only]] = weight
            cursors[only] += 1
