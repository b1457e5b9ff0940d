"""Splits text into records that know their lines, and finds the separator.

polars parses strict CSV. This slower, more tolerant splitter surveys the start of a file, and
tidies what polars would refuse or misread.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from gaintree.data.places import line_place
from gaintree.data.reading.grid import Record
from gaintree.data.reading.limits import MAX_CELL_CHARACTERS, MAX_LINE_CHARACTERS, cell_too_long
from gaintree.data.spelling import PADDING
from gaintree.errors import DataError, ParameterError
from gaintree.messages import Option

# Runs of spaces part the fields; or only gaps of two or more do, so that a value may hold a space.
SPACES, GAPS = " ", "  "
HEAD_RECORDS = 300

_HEAD_CHARACTERS = 1 << 20
# In order of preference: commas also occur inside numbers and prose.
_MARKS = ("\t", ";", "|", ",", "，", "；")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
_FIELDS = {
    SPACES: re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)'),
    GAPS: re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+(?: \S+)*)'),
}
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)
_FENCE = re.compile(r"```\w*\s*")
_WORDY_COMMA = re.compile(r"(?<!\d),|,(?!\d)")


def lines_of(data: bytes) -> Iterator[str]:
    """The lines of UTF-8 text, with their ends, whichever kind those are."""
    stream = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    while line := stream.readline(MAX_LINE_CHARACTERS + 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise DataError(
                "A line is over the limit of {limit:,} characters. Give a table with a line for "
                "each row.",
                limit=MAX_LINE_CHARACTERS,
            )
        yield line


def split_records(lines: Iterable[str], separator: str, skip: int = 0) -> Iterator[Record]:
    """The records after the first `skip` lines. A blank line is a record with no cells."""
    lines = islice(lines, skip, None)
    if separator in _FIELDS:
        return _split_at_spaces(lines, separator, skip)
    return _split_at_mark(lines, separator, skip)


def _split_at_spaces(lines: Iterable[str], separator: str, skip: int) -> Iterator[Record]:
    for number, line in enumerate(lines, skip + 1):
        fields = [] if _FENCE.fullmatch(line) else _FIELDS[separator].findall(line.strip(PADDING))
        yield Record(number, [bare or quoted.replace('""', '"') for quoted, bare in fields])


def _split_at_mark(lines: Iterable[str], separator: str, skip: int) -> Iterator[Record]:
    # The limit is the process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    spanned: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            spanned.append(line)
            yield line

    number = skip + 1
    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(spanned) > 1:
                _check_quotes(spanned, separator, number)
            is_blank = len(cells) == 1 and (
                not spanned[0].strip(PADDING) or _FENCE.fullmatch(spanned[0])
            )
            yield Record(number, [] if is_blank else cells)
            number += len(spanned)
            spanned.clear()
    except csv.Error:
        raise cell_too_long(line_place(number)) from None


def _check_quotes(lines: list[str], separator: str, number: int) -> None:
    """A record may span lines only if its quotes pair up. A stray one would swallow rows."""
    padded_end = re.compile(rf'" +(?=[{re.escape(separator)}\r\n]|$)')
    tight = [padded_end.sub('"', line) for line in lines]
    try:
        next(csv.reader(tight, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise DataError(
            'A quote (") in line {line:,} is never closed. Close it, or remove it.', line=number
        ) from None


def head_of(records: Iterable[Record]) -> list[Record]:
    """Enough of the first records to judge a file's layout by."""
    head, size = [], 0
    for record in records:
        if record.cells:
            head.append(record)
            size += len(record.cells) + sum(map(len, record.cells))
        if len(head) == HEAD_RECORDS or (size > _HEAD_CHARACTERS * min(len(head), 3) > 0):
            break
    return head


def usual_length(records: Iterable[Record]) -> tuple[int, int]:
    """The commonest number of fields, the greater if two are tied, and how many records have it."""
    lengths = Counter(len(record.cells) for record in records)
    return max(lengths.items(), key=lambda pair: pair[::-1], default=(0, 0))


def choose_separator(data: bytes, given: str | None, skip: int | None) -> tuple[str, int]:
    """The separator, and how many lines to pass over: those asked for, or Excel's `sep=` line."""
    stated = _SEP_LINE.match(next(lines_of(data), ""))
    skip = int(bool(stated)) if skip is None else skip
    if given is not None:
        separator = _SEPARATOR_NAMES.get(given.lower(), given)
        if len(separator) != 1 or separator in '"\r\n':
            raise ParameterError(
                "{option} takes one character, or tab, or space.", option=Option("separator")
            )
        return separator, skip
    return stated[1] if stated else _likeliest_separator(data, skip), skip


def _likeliest_separator(data: bytes, skip: int) -> str:
    numbered = enumerate(islice(lines_of(data), skip, None))
    head = head_of(Record(number, [line]) for number, line in numbered if line.strip())
    lines = [record.cells[0] for record in head]
    lines = [line for line in lines if not line.startswith("# ")] or lines
    evenness = {mark: _evenness(lines, mark) for mark in _MARKS}
    mark = max(evenness, key=evenness.__getitem__)
    if evenness[mark] == 0:
        return _spacing(lines) or ","
    are_decimals = mark == "," and not any(map(_WORDY_COMMA.search, lines))
    if mark in lines[0] or (evenness[mark] >= 0.5 and not are_decimals):
        return mark
    return _spacing(lines) or mark


def _evenness(lines: list[str], separator: str) -> float:
    """The share of records that `separator` splits into the usual number of fields."""
    if not any(separator in line for line in lines):
        return 0.0
    records: list[Record] = []
    try:
        records.extend(each for each in split_records(lines, separator) if each.cells)
    except DataError:  # under the wrong separator, or cut short, quotes need not pair
        records.append(Record(0, []))
    _, count = usual_length(each for each in records if len(each.cells) > 1)
    return count / max(len(records), 1)


def _spacing(lines: list[str]) -> str | None:
    """The spacing that parts the fields; None for a lone column whose values hold spaces."""
    spacing = max((SPACES, GAPS), key=lambda each: _evenness(lines, each))
    widths = sorted(len(record.cells) for record in split_records(lines, spacing))
    # Only a title may be a single word.
    return spacing if widths and (widths[0] > 1 or widths[len(widths) // 4] > 2) else None
