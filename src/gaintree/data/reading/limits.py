"""The largest files that the reader takes."""

from gaintree.errors import DataError
from gaintree.messages import Message

MAX_CELL_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 16_000_000
# Of a sheet's used range, blanks included, and of a Parquet or sparse ARFF table.
MAX_SHEET_CELLS = 50_000_000
MAX_PACKED_CELLS = 1_000_000_000

MAX_UNPACKED_BYTES = 4 << 30
# Tables pack to between a half and a fiftieth. Past the small ones, a far better ratio is refused.
SMALL_UNPACKED_BYTES = 256 << 20
MAX_PACKING_RATIO = 200


def check_unpacked(unpacked: int, packed: int) -> None:
    """Refuse a compressed file that grows too much."""
    limit = min(MAX_UNPACKED_BYTES, max(SMALL_UNPACKED_BYTES, MAX_PACKING_RATIO * packed))
    if unpacked > limit:
        raise DataError(
            "The file unpacks to over {limit:,} MiB, the limit for a file of its size. Give the "
            "table as uncompressed CSV.",
            limit=limit >> 20,
        )


def check_cells(n_rows: int, n_columns: int, limit: int) -> None:
    """Refuse a table that is small only while its blanks and repeats are left out."""
    if n_rows * n_columns > limit:
        raise DataError(
            "The table spans {n_rows:,} rows by {n_columns:,} columns; the limit for this kind of "
            "file is {limit:,} cells. Delete stray cells far from the table, or use a part of it.",
            n_rows=n_rows,
            n_columns=n_columns,
            limit=limit,
        )


def cell_too_long(place: Message) -> DataError:
    """The error for an overlong cell."""
    return DataError(
        "A cell in {place} is over the limit of {limit:,} characters. Shorten it, or close the "
        "quote that it opens.",
        place=place,
        limit=MAX_CELL_CHARACTERS,
    )
