"""Counts every record's fields at once, to tell blank lines and spare separators from faults."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Bytes, Flags, Longs, ranges

# Small enough to stay in the processor's cache through several comparisons.
CHUNK_BYTES = 1 << 18


class FieldCounts(NamedTuple):
    """An entry for each record.

    Attributes:
        lines: The line on which it starts, counted from 0.
        is_doubtful: Whether it has a stray quote, text beyond the table's width, or any text at
            all and too few fields.
    """

    lines: Longs
    n_fields: Longs
    is_doubtful: Flags


def count_fields(data: bytes, start: int, separator: str, width: int) -> FieldCounts:
    """The records from byte `start` on, for a table of `width` columns.

    The count may stop at any point after a doubtful record.
    """
    parts, n_lines = [], 0
    for chunk in _whole_records(data, start):
        is_mark = chunk == ord(separator)
        ends = breaks = np.flatnonzero(chunk == ord("\n"))
        opening = np.flatnonzero(is_quote := chunk == ord('"'))[::2]
        strays = opening[(opening > 0) & ~_is_among(chunk[opening - 1], f'{separator}"\n')]
        if len(opening):
            is_outside = ~np.logical_xor.accumulate(is_quote)
            is_mark &= is_outside
            ends = breaks[is_outside[breaks]]
        if len(chunk) - 1 not in ends[-1:]:
            ends = np.append(ends, len(chunk))
        starts, marks = np.append(0, ends[:-1] + 1), np.flatnonzero(is_mark)
        first_mark = np.searchsorted(marks, starts)
        n_fields = np.diff(first_mark, append=len(marks)) + 1
        # What must be blank: all of a short record, and the end of a long one.
        rests, is_long = np.where(n_fields < width, starts, ends), n_fields > width
        rests[is_long] = marks[first_mark[is_long] + width - 1]
        places = ranges(rests, ends - rests)
        faults = np.append(strays, places[~_is_among(chunk[places], f"{separator} \t\r")])
        is_doubtful = np.zeros(len(ends), np.bool_)
        is_doubtful[np.searchsorted(ends, faults)] = True
        parts.append((n_lines + np.searchsorted(breaks, starts), n_fields, is_doubtful))
        n_lines += len(breaks)
        if len(faults):
            break
    return FieldCounts(*map(np.concatenate, zip(*parts, strict=True)))


def _is_among(text: Bytes, characters: str) -> Flags:
    return np.bincount(list(characters.encode()), minlength=256).astype(np.bool_).take(text)


def _whole_records(data: bytes, start: int) -> Iterator[Bytes]:
    """Chunks that end with a line, outside quotes."""
    array, size = np.frombuffer(data, np.uint8), CHUNK_BYTES
    while start < len(data):
        stop = data.find(b"\n", start + size) + 1 or len(data)
        if stop < len(data) and np.count_nonzero(array[start:stop] == ord('"')) % 2:
            size *= 2
        else:
            yield array[start:stop]
            start, size = stop, CHUNK_BYTES
