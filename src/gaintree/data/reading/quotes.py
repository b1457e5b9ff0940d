"""Reads values in single quotes, as Weka saves CSV, where they cannot be apostrophes."""

import re
from collections.abc import Iterator
from itertools import islice

from gaintree.data.reading.arff import unescaped
from gaintree.data.reading.grid import Expected, is_expected
from gaintree.data.reading.records import HEAD_RECORDS, lines_of, split_records, usual_length

_QUOTED = rb"'(?:[^'\\\r\n]|\\.|'')*+'"
_DOUBLE_QUOTED = rb'"(?:[^"]|"")*+"'


def with_double_quotes(data: bytes, separator: str, skip: int, expected: Expected) -> bytes:
    """The text with double quotes for single ones, if it quotes its values with those."""
    mark = separator[0].encode()
    starts = (mark + b"'", mark + b" '", b"\n'", b"\r'")
    if b"'" not in data or not (data.startswith(b"'") or any(each in data for each in starts)):
        return data
    before = rb"(?:\A|(?<=[\r\n])|(?<=%s)) *+" % re.escape(mark)
    after = rb"(?= *(?:[\r\n]|\Z)| *%s)" % re.escape(mark)
    field = re.compile(rb"%s(?:%s|(%s)%s)" % (before, _DOUBLE_QUOTED, _QUOTED, after))

    def requoted(text: bytes) -> bytes:
        return field.sub(lambda found: _in_double_quotes(found[1]) if found[1] else found[0], text)

    sample = "".join(_sample(data, skip)).encode()
    quoted = {each.decode() for each in field.findall(sample) if each}
    if not quoted or is_expected(min(quoted), expected.values()):
        return data
    plain, ours = (
        list(split_records(lines_of(text), separator)) for text in (sample, requoted(sample))
    )
    length, n_even = usual_length(ours)
    n_plain = sum(len(record.cells) == length for record in plain)
    # Apostrophes that happen to pair up would swallow a separator, and so fall short of the header.
    if len(ours[0].cells) > length and len(plain[0].cells) == usual_length(plain)[0]:
        return data
    if n_even == n_plain:
        # A program that quotes at all quotes every value that holds a space.
        rows = [record.cells for record in plain if len(record.cells) == length]
        for cells in zip(*rows[1:], strict=True):
            values = set(map(str.strip, cells))
            if values & quoted and any(" " in value for value in values - quoted):
                return data
    return requoted(data) if n_even >= n_plain else data


def _sample(data: bytes, skip: int) -> Iterator[str]:
    """The first lines, and the next with a single quote. None leaves a double quote open."""
    lines: Iterator[str] = islice(lines_of(data), skip, None)
    lines = (line for line in lines if (line.count('"') - line.count('\\"')) % 2 == 0)
    yield from islice(lines, HEAD_RECORDS)
    yield from islice((line for line in lines if "'" in line), HEAD_RECORDS)


def _in_double_quotes(field: bytes) -> bytes:
    text = unescaped(re.sub(r"(\\.)|'(')", r"\1\2", field[1:-1].decode()))
    return ('"' + text.replace('"', '""') + '"').encode()
