"""The largest tables that gaintree accepts. Anything past these is refused before learning."""

from gaintree.errors import DataError

MAX_COLUMNS = 100_000
MAX_CLASSES = 1_000
MAX_LEVELS = 5_000_000
# A sparse matrix is read as a dense one, so its empty cells count too.
MAX_SPARSE_CELLS = 250_000_000


def check_width(n_columns: int) -> None:
    """Refuse a table with too many columns."""
    if n_columns > MAX_COLUMNS:
        raise DataError(
            "The table has {n_columns:,} columns; the limit is {limit:,}. Select fewer.",
            n_columns=n_columns,
            limit=MAX_COLUMNS,
        )


def check_levels(name: str, n_levels: int, how: str = "") -> None:
    """Refuse a category of too many levels. `how` may say how to leave it out."""
    if n_levels > MAX_LEVELS:
        raise DataError(
            "Column {name!r} has {n:,} levels; the limit is {limit:,}. Leave it out{how}, or group "
            "its values.",
            name=name,
            n=n_levels,
            limit=MAX_LEVELS,
            how=how,
        )
