"""Reads values in single quotes, as Weka saves CSV, where they cannot be apostrophes."""

import re
from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np

from gaintree.data.reading.arff import unescaped
from gaintree.data.reading.grid import Expected, Record, is_expected
from gaintree.data.reading.tokenizer import HEAD_RECORDS, lines_of, split_records, usual_length

_QUOTED = rb"'(?:[^'\\\r\n]|\\.|'')*+'"
_DOUBLE_QUOTED = rb'"(?:[^"]|"")*+"'
# Any other backslash shows a program that has no escapes, as in a Windows path.
_WEKA_TEXT = re.compile(r"""(?:[^\\]|\\[\\'"%nrt])*+""")


def with_double_quotes(data: bytes, separator: str, skip: int, expected: Expected) -> bytes:
    """The text with double quotes for single ones, if it quotes its values with those."""
    mark = separator[0].encode()
    if b"'" not in data or not _may_open_a_value(data, mark):
        return data
    before = rb"(?:\A|(?<=[\r\n])|(?<=%s)) *+" % re.escape(mark)
    after = rb"(?= *(?:[\r\n]|\Z)| *%s)" % re.escape(mark)
    field = re.compile(rb"%s(?:%s|(%s)%s)" % (before, _DOUBLE_QUOTED, _QUOTED, after))

    def requoted(text: bytes) -> bytes:
        return field.sub(lambda found: _in_double_quotes(found[1]) if found[1] else found[0], text)

    def split(line: bytes) -> Record:
        return next(split_records([line.decode()], separator))

    lines = islice(lines_of(data), skip, None)
    sample = [line.encode() for line in islice(lines, HEAD_RECORDS)]
    later = (line.encode() for line in lines if line.count("'") > 1)
    sample += islice((line for line in later if any(field.findall(line))), HEAD_RECORDS)
    quoted = {each.decode() for line in sample for each in field.findall(line) if each}
    if not quoted or is_expected(min(quoted), expected.values()):
        return data
    plain, ours = list(map(split, sample)), [split(requoted(line)) for line in sample]
    return requoted(data) if _are_quotes(plain, ours, quoted) else data


def _may_open_a_value(data: bytes, mark: bytes) -> bool:
    """A quick look at what comes before each apostrophe, which clears a file full of O'Briens."""
    array = np.frombuffer(data, np.uint8)
    before = array[:-1][array[1:] == ord("'")]
    return data.startswith(b"'") or bool(np.isin(before, [mark[-1], *b" \r\n"]).any())


def _are_quotes(plain: Sequence[Record], ours: Sequence[Record], quoted: Collection[str]) -> bool:
    """Whether `ours`, the rows with the `quoted` values read as such, make the better table."""
    length, n_even = usual_length(ours)
    # Apostrophes that happen to pair up swallow a separator, and so fall short of the header.
    if length < len(ours[0].cells) == usual_length(plain)[0]:
        return False
    rows = [record.cells for record in plain if len(record.cells) == length]
    if len(rows) != n_even:
        return len(rows) < n_even
    # A program that quotes at all quotes every value that holds a space.
    columns = ({cell.strip() for cell in cells} for cells in zip(*rows[1:], strict=True))
    return not any(
        " " in value and value not in quoted
        for values in columns
        if not values.isdisjoint(quoted)
        for value in values
    )


def _in_double_quotes(field: bytes) -> bytes:
    text = re.sub(r"(\\.)|'(')", r"\1\2", field[1:-1].decode())
    text = unescaped(text) if _WEKA_TEXT.fullmatch(text) else text
    return ('"' + text.replace('"', '""') + '"').encode()
