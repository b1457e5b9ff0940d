"""Lists a table's levels and classes in the order that its rows first have them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaintree.arrays import Array
from gaintree.data.encoded import TrainingTable
from gaintree.data.raw import recode


def codes_met(table: TrainingTable) -> list[Array]:
    """For each column and then the target, an unordered category's codes as they are first met."""
    pairs = zip(
        (*table.schema.columns, table.schema.target), (*table.columns, table.target), strict=True
    )
    return [as_met(cells if each.kind == "category" else cells[:0]) for each, cells in pairs]


def in_order_met(table: TrainingTable, by_part: Sequence[list[Array]]) -> TrainingTable:
    """A table, or any of its parts, given the `codes_met` of each part in turn."""
    schema = table.schema
    columns, arrays = [*schema.columns, schema.target], [*table.columns, table.target]
    for at, (column, *met) in enumerate(zip(columns, *by_part, strict=True)):
        if column.kind == "category":
            order = as_met(np.concatenate((*met, np.arange(len(column.levels)))))
            columns[at] = replace(column, levels=tuple(column.levels[code] for code in order))
            codes = recode(arrays[at], order.argsort().tolist(), len(order))
            arrays[at] = codes.astype(arrays[at].dtype)
    schema = replace(schema, columns=tuple(columns[:-1]), target=columns[-1], table_order=True)
    return replace(table, schema=schema, columns=arrays[:-1], target=arrays[-1])


def as_met(codes: Array) -> Array:
    """Each code but a blank's once, in the order of its first row."""
    distinct, first = np.unique(codes[codes >= 0], return_index=True)
    return distinct[first.argsort()]
