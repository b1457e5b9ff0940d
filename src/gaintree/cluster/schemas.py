"""Agrees on one schema for partitions that were each encoded on their own."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gaintree.arrays import Array
from gaintree.data.columns import training_column
from gaintree.data.raw import Coded, recode
from gaintree.data.target import encode_target
from gaintree.data.values import KIND_WORDS, as_code
from gaintree.errors import DataError
from gaintree.messages import Message
from gaintree.tree.schema import BLANK_CODE, Column, Schema


class Mark(NamedTuple):
    """What tells a partition from one with other rows, or with its rows in another order."""

    n_rows: int
    checksum: int


class Seen(NamedTuple):
    """One column in some partitions, and whether all its cells there are blank."""

    column: Column
    is_blank: bool


class Summary(NamedTuple):
    """What some partitions hold. `marks` go by partition number, and omit the empty ones."""

    columns: list[Seen]
    target: Column
    named: bool
    has_weight: bool
    has_large_integers: bool
    marks: dict[int, Mark]

    @property
    def schema(self) -> Schema:
        """The schema that their rows would have as one table."""
        return Schema(tuple(seen.column for seen in self.columns), self.target, self.named)


def merge_summaries(summaries: list[Summary | None]) -> Summary | None:
    """The summary of them all; None if none has rows."""
    if not (taken := [each for each in summaries if each is not None]):
        return None
    columns, targets, named, has_weight, has_large_integers, marks = zip(*taken, strict=True)
    target = targets[0]
    if target.is_categorical:
        labels = [label for each in targets for label in each.levels]
        y = pd.Series(labels, dtype=object, name=target.name)
        target, _ = encode_target(y, regression=False)
    return Summary(
        [_merge_column(seen) for seen in zip(*columns, strict=True)],
        target,
        named[0],
        any(has_weight),
        any(has_large_integers),
        {number: mark for each in marks for number, mark in each.items()},
    )


def _merge_column(parts: tuple[Seen, ...]) -> Seen:
    first, *others = [seen for seen in parts if not seen.is_blank] or parts[:1]
    name, kind = first.column.name, first.column.kind
    for seen in others:
        if seen.column.kind != kind:
            words = KIND_WORDS | {
                "category": Message("categories"),
                "ordered": Message("ordered categories"),
            }
            raise DataError(
                "Column {name!r} holds {one} in one partition and {other} in another. Give it one "
                "type with astype.",
                name=name,
                one=words[kind],
                other=words[seen.column.kind],
            )
        if kind == "ordered" and seen.column.levels != first.column.levels:
            raise DataError(
                "The ordered column {name!r} has different categories in different partitions. "
                "Give them one list with cat.set_categories.",
                name=name,
            )
    if kind != "category":
        return first
    levels = list({level for seen in (first, *others) for level in seen.column.levels})
    column, _ = training_column(Coded(np.arange(len(levels)), levels, kind), name)
    return first._replace(column=column)


def conform(cells: Array, own: Column, agreed: Column) -> Array:
    """A partition's cells, encoded for its own column, as the whole table encodes them."""
    if not agreed.is_categorical:
        return cells
    if not own.is_categorical:  # it has only blanks
        return np.full(len(cells), BLANK_CODE, np.int8)
    return recode(cells, [as_code(level, agreed) for level in own.levels], len(agreed.levels))
