"""A file's cells in named columns, before their types are judged."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import polars as pl

from gaintree.data.places import Place, and_more, cell_in
from gaintree.data.spelling import PADDING
from gaintree.errors import DataError
from gaintree.messages import Message

# For a file to be scored: the names of the model's columns, and the cells that each knows.
Expected = Mapping[str, Collection[object]]


def is_expected(text: str, columns: Iterable[Collection[object]]) -> bool:
    """Whether any of the columns knows a text, in any letter case, so that it is surely data."""
    known = (str(cell).casefold() for cells in columns for cell in cells)
    return text.casefold() in known


class Record(NamedTuple):
    """One row as it was written, and its line or sheet row, counted from 1."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """The rows of a table.

    Attributes:
        cells: Text as typed. A column that the file itself types may have that type.
        place: Says where a row is, such as `line 12`. It may be slow, and is meant for messages.
        declared: The kind of each text column whose file states it. A `category` has its levels
            listed, so that no two are one; those of `text` are cleaned as in any file.
        separator: Of delimited text.
        unnamed: The columns that neither the file nor the user named.
        header: The row that named the columns, if there was one.
        stored: For a text column in which the file types only some cells, those cells in their
            type, and null for the others. Their entries in `cells` are only for showing.
        blank_words: By column, a text such as `NA` that the parser may have made a blank.
        typed: Whether every column has a type, as in Parquet or a frame, so that `1` may be text.
    """

    cells: pl.DataFrame
    place: Place
    notices: tuple[Message, ...] = ()
    declared: Mapping[str, Literal["number", "text", "category"]] = field(default_factory=dict)
    separator: str = ""
    unnamed: frozenset[str] = frozenset()
    header: list[str] | None = None
    stored: Mapping[str, pl.Series] = field(default_factory=dict)
    typed: bool = False
    blank_words: Mapping[str, str] = field(default_factory=dict)

    def without(self, unwanted: pl.Series, *notices: Message) -> "Grid":
        """The grid less some rows, with the rest still known by their places."""
        if not unwanted.any():
            return self
        kept, place = (~unwanted).arg_true(), self.place
        return replace(
            self,
            cells=self.cells[kept],
            stored={name: cells[kept] for name, cells in self.stored.items()},
            place=lambda row: place(kept[row]),
            notices=(*self.notices, *notices),
        )

    def renamed(self, new: Mapping[str, str]) -> "Grid":
        """The grid with a `new` name for each of its columns."""
        return replace(
            self,
            cells=self.cells.rename(new),
            declared={new[name]: kind for name, kind in self.declared.items()},
            unnamed=frozenset(),
            stored={new[name]: cells for name, cells in self.stored.items()},
        )

    def places(self, rows: pl.Series) -> Message:
        """Says where the first of some rows is, and how many more there are."""
        return and_more(self.place(rows[0]), len(rows) - 1)

    def cell(self, name: str, text: str) -> Message:
        """Names the first cell of a column that holds `text`, for the start of a message."""
        row = self.cells[name].cast(pl.String).str.strip_chars(PADDING).index_of(text)
        return cell_in(name, text[:60], self.place(row or 0))


class AmbiguityError(DataError):
    """A column with two readings. Another column of the file may settle which is meant."""
