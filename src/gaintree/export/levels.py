"""What a typed target must know about a column's levels."""

from collections.abc import Iterable

from gaintree.data.values import EXACT_INTEGERS
from gaintree.errors import ExportError
from gaintree.messages import Cell
from gaintree.tree.schema import Column


def holds_text(column: Column) -> bool:
    """Whether the column is a category of text. One tested only for blanks has kept no levels."""
    return column.is_categorical and all(isinstance(level, str) for level in column.levels[:1])


def mixes_types(column: Column) -> bool:
    """Whether levels mix text with numbers, as only those of a tree written by hand can."""
    return len({isinstance(level, str) for level in column.levels}) > 1


def require_one_type(columns: Iterable[Column], target: str) -> None:
    """Refuse levels that mix text with numbers."""
    for column in columns:
        if mixes_types(column):
            raise ExportError(
                "In {target} a column has one type, but {name!r} mixes text and numbers. Write all "
                "of its values as text.",
                target=target,
                name=column.name,
            )


def require_doubles(columns: Iterable[Column], target: str) -> None:
    """Refuse integer levels that a double could not tell from their neighbours."""
    for column in columns:
        for level in column.levels:
            if isinstance(level, int) and abs(level) >= EXACT_INTEGERS:
                raise ExportError(
                    "{target} would round the value {level} of {name!r}. Fit the tree with that "
                    "column as text.",
                    target=target,
                    level=Cell(level),
                    name=column.name,
                )
