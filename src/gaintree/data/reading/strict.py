"""The fast way through a file: polars parses it as it lies, numbers included.

polars pads a short row, reads `007` as 7 and `1.10` as 1.1, all in silence, so each result is
checked against the bytes. Any doubt gives None, and the caller takes the tolerant way.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from gaintree.arrays import Bytes, Longs
from gaintree.data.reading.blanks import is_blank_marker
from gaintree.data.reading.fields import CHUNK_BYTES, FieldCounts, count_fields
from gaintree.data.reading.grid import Record
from gaintree.data.reading.numbers import MAYBE_THOUSANDS

_HEAD_BYTES = 1 << 16
_LONE_RETURN = re.compile(rb"\r(?!\n|\Z)")
_WHOLE = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,14})?(?:\.[0-9]+|(?<=[0-9]))(?:[eE][-+]?[0-9]+)?")
_SHORT_FRACTION = re.compile(r"[0-9]+(?:\.[0-9]{1,3})?")
_PADDED_END = re.compile(rb"\.[0-9]{1,2}0\Z")


@dataclass(frozen=True)
class StrictText:
    """UTF-8 text whose rows of data start after `skip` lines.

    It may have blank lines, and if it `may_trail`, spare separators at the ends of rows.
    """

    data: bytes
    separator: str
    skip: int
    names: list[str]
    may_trail: bool

    def parse(
        self,
        numbers: Mapping[str, type[pl.DataType]] | None = None,
        blanks: dict[str, str] | None = None,
    ) -> pl.DataFrame | None:
        """The cells, as text except in the columns of `numbers`; None unless the text is strict."""
        if not self._may_be_strict:
            return None
        schema = {name: (numbers or {}).get(name, pl.String) for name in self.names}
        if (cells := self._read(schema, blanks)) is not None:
            rows = cells.head(cells.height - self._blank_lines_at_end())
            if self._rows_are_full(rows):
                return rows
        if self.lines is None:
            return None
        n_fields = self._counts.n_fields
        if n_fields.max() > len(schema):
            cells = self._read(schema, blanks, n_spare=max(0, n_fields[0] - len(schema)))
        if cells is None or cells.height != len(n_fields):
            return None
        return cells.filter(n_fields > 1)

    @cached_property
    def lines(self) -> Longs | None:
        """Each row's line; None unless the text is strict."""
        if not self._may_be_strict or self.doubtful_line is not None:
            return None
        return self.skip + 1 + self._counts.lines[self._counts.n_fields > 1]

    @cached_property
    def doubtful_line(self) -> int | None:
        """The first line that looks ragged, if the text may be strict otherwise."""
        if not self._may_be_strict:
            return None
        lines, n_fields, is_doubtful = self._counts
        doubtful = lines[is_doubtful | ((n_fields > len(self.names)) & (not self.may_trail))]
        return self.skip + 1 + int(doubtful[0]) if len(doubtful) else None

    def parse_with_numbers(
        self, head: Sequence[Record], as_text: Collection[str]
    ) -> pl.DataFrame | None:
        """Like `parse`, but a column that is plain numbers in `head` and below it is typed."""
        if not self._may_be_strict:
            return None
        numbers, blanks, dotted = {}, {}, set()
        # Without quotes, a comma cannot be anything but the separator.
        points_only = self.separator == "," and not self._has_quotes
        for at, name in enumerate(self.names):
            cells = {record.cells[at] for record in head if len(record.cells) >= len(self.names)}
            marks = set(filter(is_blank_marker, cells))
            dtype = _plain_type(cells - marks, points_only=points_only)
            if dtype and name not in as_text and len(marks - {""}) < 2:
                numbers[name] = dtype
                blanks[name] = max(marks, default="")
                if dtype == pl.Float64 and _may_be_codes(cells - marks, len(head)):
                    dotted.add(name)
        codes = dotted | {name for name, dtype in numbers.items() if dtype == pl.Int64}
        if not (codes and self._has_leading_zero()):
            codes = dotted if dotted and self._has_trailing_zero() else set()
        numbers = {name: dtype for name, dtype in numbers.items() if name not in codes}
        typed = self.parse(numbers, {name: blanks[name] for name in numbers if blanks[name]})
        return self.parse() if typed is None and numbers else typed

    def _read(
        self,
        schema: dict[str, type[pl.DataType]],
        blanks: dict[str, str] | None,
        n_spare: int | None = None,
    ) -> pl.DataFrame | None:
        """A row for each record. Long ones are cut, given the spare fields of the first."""
        # No name of a column has a line break.
        spare = {f"\n{at}": pl.String for at in range(n_spare or 0)}
        try:
            return pl.read_csv(
                self.data,
                has_header=False,
                separator=self.separator,
                skip_lines=self.skip,
                schema=schema | spare,
                columns=list(range(len(schema))) if spare else None,
                null_values=blanks or None,
                truncate_ragged_lines=n_spare is not None,
            )
        except (pl.exceptions.PolarsError, OSError):  # OSError: text that starts like zlib data
            return None

    @cached_property
    def _counts(self) -> FieldCounts:
        return count_fields(self.data, self._start, self.separator, len(self.names))

    @cached_property
    def _start(self) -> int:
        start = 0
        for _ in range(self.skip):
            start = self.data.find(b"\n", start) + 1
        return start

    @cached_property
    def _has_quotes(self) -> bool:
        return b'"' in self.data

    @cached_property
    def _may_be_strict(self) -> bool:
        padded_quote = self._has_quotes and f'{self.separator} "'.encode() in self.data
        return (
            len(self.names) > 1
            and self.separator.isascii()
            and not self.separator.startswith(" ")
            and not padded_quote
            and not _LONE_RETURN.search(self.data[:_HEAD_BYTES])
        )

    def _blank_lines_at_end(self) -> int:
        tail = self.data[-_HEAD_BYTES:]
        return max(0, tail[len(tail.rstrip(b"\r\n")) :].count(b"\n") - 1)

    def _rows_are_full(self, cells: pl.DataFrame) -> bool:
        """Whether no row was padded. polars itself refuses long rows."""
        if not cells.to_series(-1).has_nulls():
            return True
        mark = ord(self.separator)
        found = sum(int(np.count_nonzero(chunk == mark)) for chunk in self._chunks(overlap=0))
        if self._has_quotes:
            texts = (column for column in cells if column.dtype == pl.String)
            found -= sum(
                int(each.str.count_matches(self.separator, literal=True).sum()) for each in texts
            )
        return bool(found == cells.height * (cells.width - 1))

    def _has_leading_zero(self) -> bool:
        """Whether any field may start like `007`."""
        mark = ord(self.separator)
        for chunk in self._chunks(overlap=3):
            before = chunk[: min(CHUNK_BYTES, max(len(chunk) - 2, 0))]
            # Line ends, tabs, spaces, quotes and commas all sort no later than the comma.
            starts = before <= ord(",")
            if mark > ord(","):
                starts |= before == mark
            starts &= chunk[1 : 1 + len(before)] == ord("0")
            starts &= chunk[2 : 2 + len(before)] - ord("0") < 10
            if starts.any():
                # The hour of a time is the exception: a colon follows it.
                after = chunk.take(np.flatnonzero(starts) + 3, mode="clip")
                if (after != ord(":")).any():
                    return True
        return False

    def _has_trailing_zero(self) -> bool:
        """Whether any field may end like `1.10` or `1.120`."""
        for chunk in self._chunks(overlap=4):
            is_point, is_digit = chunk == ord("."), chunk - ord("0") < 10
            ends = is_point[1:-3] | (is_point[:-4] & is_digit[2:-2])
            ends &= chunk[3:-1] == ord("0")
            if (ends > is_digit[4:]).any():
                return True
        return bool(_PADDED_END.search(self.data[-4:]))

    def _chunks(self, overlap: int) -> Iterator[Bytes]:
        """The bytes of the rows of data."""
        array = np.frombuffer(self.data, np.uint8)
        for at in range(self._start, len(array), CHUNK_BYTES):
            yield array[at : at + CHUNK_BYTES + overlap]


def _may_be_codes(cells: Collection[str], n_rows: int) -> bool:
    """Whether distinct decimals may be codes such as `1.10`, unlike amounts such as `12.50`."""
    if not all(map(_SHORT_FRACTION.fullmatch, cells)):
        return False
    fractions = {cell.partition(".")[2] for cell in cells}
    is_padded = len(set(map(len, fractions))) == 1 and any(each[-1] == "0" for each in fractions)
    return not is_padded or 10 * len(cells) <= n_rows


def _plain_type(cells: Collection[str], *, points_only: bool) -> type[pl.DataType] | None:
    """The type of cells that are all numbers with only one reading."""
    if not cells:
        return None
    if all(map(_WHOLE.fullmatch, cells)):
        return pl.Int64
    is_sure = points_only or not all(re.match(MAYBE_THOUSANDS, cell) for cell in cells)
    return pl.Float64 if is_sure and all(map(_DECIMAL.fullmatch, cells)) else None
