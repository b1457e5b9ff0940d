"""The order that a user declares for a column's levels, as in `size=S<M<L`."""

import re
from collections.abc import Callable, Iterable

import polars as pl

from gaintree.data.reading.blanks import map_cells
from gaintree.data.spelling import level_spelt
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.messages import Cell, Message, Option
from gaintree.tree.schema import Column

# A `<` that begins a level, as in `<18`, or that follows a backslash, parts nothing.
_PART = re.compile(r"(?:^|<)(\s*<?(?:\\<|[^<])+)")


def order_text(levels: Iterable[object]) -> str:
    """Some levels as the command line gives them. A blank has no place in an order."""
    texts = (str(level) for level in levels if level is not None)
    return "<".join(re.sub("(?<=.)<", r"\\<", text) for text in texts if text.strip())


def in_order(cells: pl.Series, order: str, describe: Callable[[str], Message]) -> pl.Series:
    """Text cells as an Enum of the listed levels. Those that occur keep the cells' spelling.

    `describe` says where a cell is, for the start of an error.
    """
    found = cells.drop_nulls().unique(maintain_order=True)
    levels = _levels(order, Column(cells.name, "category", tuple(found)))
    if len(unlisted := found.filter(~found.is_in(levels))):
        raise DataError(
            "{cell}, which is not among the levels of {option}: {levels}. List every level, "
            "as in {example}, or name a blank with {missing}.",
            cell=describe(unlisted[0]),
            option=Option("ordered"),
            levels=some_names(levels, Cell),
            example=Option("ordered", "size=S<M<L"),
            missing=Option("missing", ...),
        )
    return map_cells(cells, found, found.cast(pl.Enum(levels)))


def _levels(order: str, found: Column) -> list[str]:
    parts = [part.replace(r"\<", "<") for part in _PART.findall(order.replace("＜", "<"))]
    listed = {part.strip() for part in parts}
    longest = 1 + max((str(level).count("<") for level in found.levels), default=0)
    levels: list[str] = []
    while parts:
        # Parts that together spell a cell, such as `0<=x<200`, are one level.
        for n in range(longest, 0, -1):
            text = "<".join(parts[:n]).strip()
            if (spelt := level_spelt(text, found, by_value=True)) is not None:
                break
        level = text if spelt is None or (n == 1 and spelt in listed) else str(spelt)
        if level in levels:
            template = "{option} lists {level} twice for {name!r}. List each level once."
            raise ParameterError(
                template, option=Option("ordered"), level=Cell(level), name=found.name
            )
        levels.append(level)
        del parts[:n]
    return levels
