"""Reads delimited text into a grid."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from gaintree.data.places import labelled_row, line_place
from gaintree.data.reading.blanks import is_blank_marker
from gaintree.data.reading.grid import Expected, Grid, Record
from gaintree.data.reading.layout import NOTE, Layout, column_names, find_layout, is_rule
from gaintree.data.reading.options import ReadOptions
from gaintree.data.reading.quotes import with_double_quotes
from gaintree.data.reading.strict import StrictText
from gaintree.data.reading.tokenizer import (
    SPACES,
    choose_separator,
    head_of,
    lines_of,
    split_records,
    usual_length,
)
from gaintree.data.spelling import PADDING
from gaintree.errors import DataError
from gaintree.messages import Cell, Joined, Message, Option

_MOST_LINES_NAMED = 5
_FOOTER_BYTES = 1 << 13


def read_delimited(data: bytes, options: ReadOptions, expected: Expected | None) -> Grid:
    """The grid of UTF-8 text. Given the `expected` names of a model, every cell stays text."""
    data = _without_doubled_returns(data)
    separator, skip = choose_separator(data, options.separator, options.skip_rows)
    if options.separator is None and next(lines_of(data), "").strip(PADDING) in (expected or ()):
        separator = "\t"  # a lone column, whose commas and spaces belong to its values
    data = with_double_quotes(data, separator, skip, expected or {})
    head = head_of(split_records(lines_of(data), separator, skip))
    data, notes = _without_notes(data, separator, usual_length(head)[0])
    if notes:
        head = head_of(split_records(lines_of(data), separator, skip))
    layout = find_layout(head, options, "line", expected or {})
    names = column_names(layout.names)
    body = [record for record in head if layout.start and record.line >= layout.start]
    rows = _Rows(
        data, separator, layout, body, joins=_last_column_has_spaces(layout, body, separator)
    )
    cells = None
    strict = StrictText(data, separator, (layout.start or 1) - 1, names, rows.may_trail)
    if layout.start is not None:
        if expected is None and not options.missing and options.decimal != "comma":
            cells = strict.parse_with_numbers(body, options.text_columns(names))
        else:
            cells = strict.parse()
        if cells is None and (line := strict.doubtful_line):
            # If it is ragged, that is an error: raise it before tidying all that lies above.
            next(iter(replace(rows, layout=replace(layout, start=line))), None)
    n_strict = None if cells is None else cells.height
    if cells is None:
        cells = _parse_tidied(rows, names)

    def place(row: int) -> Message:
        if n_strict and (lines := strict.lines) is not None and len(lines) == n_strict:
            return line_place(int(lines[row]))
        return line_place(next(islice(rows, row, None)).line)

    notices = (*layout.notices, *notes)
    if rows.joins:
        notices += (
            Message(
                "Took the words at the end of each line as one value of {name!r}.", name=names[-1]
            ),
        )
    return Grid(
        cells,
        place,
        notices,
        separator=separator,
        blank_words={
            name: cell
            for record in body
            for name, cell in zip(names, record.cells, strict=False)
            if cell and is_blank_marker(cell)
        },
        unnamed=frozenset(
            name for name, given in zip(names, layout.names, strict=True) if not given
        ),
        header=layout.header.cells if layout.header else None,
    )


def _without_doubled_returns(data: bytes) -> bytes:
    """Python's csv module ends each line with CR CR LF, in a text file on Windows."""
    is_doubled = data.endswith(b"\r\r\n", 0, data.find(b"\n") + 1)
    return data.replace(b"\r\r\n", b"\r\n") if is_doubled else data


def _without_notes(data: bytes, separator: str, width: int) -> tuple[bytes, list[Message]]:
    """The text less the notes at its end, if they would be ragged rows, and a notice of each."""
    lines = data[-_FOOTER_BYTES:].splitlines(keepends=True)[1:]
    notes, n_cut = {}, 0
    for back, line in enumerate(reversed(lines), 1):
        # An odd quote ends a cell of several lines.
        if width < 2 or line.count(b'"') % 2:
            break
        cells = next(split_records([line.decode()], separator)).cells
        if text := " ".join(cells).strip(PADDING):
            if not NOTE.match(text):
                break
            notes[back] = text
            n_cut = back if len(cells) != width else n_cut
    if not n_cut:
        return data, []
    data = data[: -sum(map(len, lines[-n_cut:]))]
    end = data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n") + n_cut + 1
    rows = (
        labelled_row(text, line_place(end - back))
        for back, text in reversed(notes.items())
        if back <= n_cut
    )
    return data, [Message("Skipped the row {row}, below the table.", row=row) for row in rows]


@dataclass(frozen=True)
class _Rows:
    """The rows of data, each with one cell per column. A ragged row is an error."""

    data: bytes
    separator: str
    layout: Layout
    head: Sequence[Record]
    joins: bool

    @property
    def may_trail(self) -> bool:
        """Spare separators are harmless, unless a shifted blank last cell would look the same."""
        width = len(self.layout.names)
        return usual_length(self.head)[0] > width or all(
            record.cells[width - 1 : width] != [""] for record in self.head if any(record.cells)
        )

    def __iter__(self) -> Iterator[Record]:
        width, may_trail = len(self.layout.names), self.may_trail
        blank_lines: list[Record] = []
        for record in self._records():
            line, cells = record
            if not cells:
                # In a lone column, a blank line between values is a blank cell.
                blank_lines += [Record(line, [""])] * (width == 1)
                continue
            yield from blank_lines
            blank_lines.clear()
            if len(cells) == width:
                yield record
            elif not "".join(cells).strip(PADDING):
                yield Record(line, [""] * width)
            elif len(cells) > width and self.joins:
                yield Record(line, [*cells[: width - 1], " ".join(cells[width - 1 :])])
            elif len(cells) > width and may_trail and not "".join(cells[width:]).strip(PADDING):
                yield Record(line, cells[:width])
            elif not is_rule(record):
                raise self._ragged(record)

    def _records(self) -> Iterator[Record]:
        if self.layout.start is None:
            return iter(())
        return split_records(lines_of(self.data), self.separator, self.layout.start - 1)

    def _ragged(self, record: Record) -> DataError:
        width, length = len(self.layout.names), len(record.cells)
        fault = Message(
            "Ragged row: line {line:,} has {fields}, but the table has {columns}",
            line=record.line,
            fields=Message("{n:,} fields", n=length) if length > 1 else Message("1 field"),
            columns=Message("{n:,} columns", n=width) if width > 1 else Message("1 column"),
        )
        if length > width:
            extra = Cell(record.cells[width][:40])
            fault = Message("{fault}; the first extra field is {cell}", fault=fault, cell=extra)
        alike = (each.line for each in self.head if len(each.cells) == length)
        if others := [line for line in alike if line > record.line]:
            lines: object = Joined(others[:_MOST_LINES_NAMED])
            if len(others) > _MOST_LINES_NAMED:
                lines = Message("{lines} and more", lines=lines)
            fault = Message("{fault}. Lines like it: {lines}", fault=fault, lines=lines)
        names = Option("names", ...)
        if self.layout.header is None and usual_length(self.head)[0] != width:
            remedy = Message("Give {option} a name for each field", option=names)
        elif self.separator == SPACES:
            remedy = Message(
                "Quote values that hold spaces and write ? for a blank, or give {option}",
                option=names,
            )
        elif length > width:
            remedy = Message(
                "Remove the field, or quote the value that holds {mark!r}", mark=self.separator
            )
        else:
            remedy = Message("Give every column a field, even an empty one, or remove the line")
        return DataError("{fault}. {remedy}.", fault=fault, remedy=remedy)


def _last_column_has_spaces(layout: Layout, body: Sequence[Record], separator: str) -> bool:
    """Whether the extra words of some lines surely belong to the last of the named columns."""
    width = len(layout.names)
    if separator != SPACES or not all(layout.names):
        return False
    longer = [record.cells for record in body if len(record.cells) > width]
    last_values = {record.cells[-1] for record in body if len(record.cells) == width}
    # A space in an earlier column would push that row's real last value along.
    shifted = any(
        cells[-1] in last_values or re.fullmatch(r"[-+\d.,]+", cells[-1]) for cells in longer
    )
    return bool(longer) and bool(last_values) and not shifted


def _parse_tidied(rows: _Rows, names: list[str]) -> pl.DataFrame:
    """Write the rows out as strict CSV, which holds them in far less memory than lists do."""
    tidy = io.BytesIO()
    text = io.TextIOWrapper(tidy, "utf-8", newline="")
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(range(len(names)))
    writer.writerows(record.cells for record in rows)
    text.flush()
    cells = pl.read_csv(tidy.getvalue(), infer_schema=False)
    cells.columns = names
    return cells
