"""Finds the marks of a sheet in an xls file: BIFF8 records in a compound file."""

import struct
from collections.abc import Iterator, Sequence

from gaintree.data.reading.sheets.marks import ERROR, UNSAVED, Marks, Merge, code_mask, shown_code

_FORMULA, _END, _SHEET, _MULRK, _STYLE, _MERGES = 0x06, 0x0A, 0x85, 0xBD, 0xE0, 0xE5
_NUMBER, _BOOLEAN_OR_ERROR, _RK, _FORMAT = 0x203, 0x205, 0x27E, 0x41E
# A formula's result is a double, unless it ends so. Its first byte then says what it is.
_NO_DOUBLE, _ERROR_RESULT, _EMPTY_RESULT = b"\xff\xff", 2, 3
_MINI_SECTOR, _SMALLEST_STREAM = 64, 4096


def read_marks(data: bytes, position: int) -> Marks:
    """The marks of the sheet at a position."""
    stream, marks = _workbook_stream(data), Marks()
    if not stream:
        return marks
    starts, masks = _sheets_and_masks(stream)
    results = {}
    for kind, body in _records(stream, starts[position]):
        if kind == _MERGES:
            areas = struct.iter_unpack("<4H", body[2:])
            marks.merges += [Merge(left, top, bottom) for top, bottom, left, _ in areas]
        elif kind == _BOOLEAN_OR_ERROR and body[7]:
            marks.put(*_place(body), ERROR)
        elif kind == _FORMULA:
            results[_place(body)] = body[6] if body[12:14] == _NO_DOUBLE else None
        for place, style, number in _numbers(kind, body) if masks else ():
            if style in masks:
                marks.put(*place, shown_code(number, masks[style]))
    # A program that cannot calculate leaves every result empty.
    is_stale = set(results.values()) == {_EMPTY_RESULT}
    for place, result in results.items():
        marks.put(*place, UNSAVED if is_stale else ERROR if result == _ERROR_RESULT else None)
    return marks


def _sheets_and_masks(stream: bytes) -> tuple[list[int], dict[int, str]]:
    """Where each sheet starts, and the mask of each style that shows numbers as codes."""
    starts, styles, formats = [], [], {}
    for kind, body in _records(stream, 0):
        if kind == _SHEET:
            starts.append(int.from_bytes(body[:4], "little"))
        elif kind == _STYLE:
            styles.append(body[2:4])
        elif kind == _FORMAT:
            formats[body[:2]] = code_mask(body[5:].decode("utf-16-le" if body[4] else "latin-1"))
    return starts, {at: mask for at, style in enumerate(styles) if (mask := formats.get(style))}


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<2H", stream, at)
        if kind == _END:
            return
        at += 4 + size
        yield kind, stream[at - size : at]


def _place(body: bytes) -> tuple[int, int]:
    return struct.unpack_from("<2H", body)


def _numbers(kind: int, body: bytes) -> Iterator[tuple[tuple[int, int], int, float]]:
    """The place, style and value of each number in a record."""
    if kind == _NUMBER or (kind == _FORMULA and body[12:14] != _NO_DOUBLE):
        style, number = struct.unpack_from("<Hd", body, 4)
        yield _place(body), style, number
    elif kind in {_RK, _MULRK}:
        row, left = _place(body)
        cells = struct.iter_unpack("<Hi", body[4:] if kind == _RK else body[4:-2])
        for column, (style, bits) in enumerate(cells, left):
            # Thirty bits of an integer or of a double, and a flag for hundredths.
            (double,) = struct.unpack("<d", struct.pack("<ii", 0, bits & ~3))
            yield (row, column), style, (bits >> 2 if bits & 2 else double) / 100 ** (bits & 1)


def _workbook_stream(data: bytes) -> bytes:
    """The records of the workbook; none for the formats before Excel 97."""
    size = 1 << data[30]
    first_entries, _, _, first_mini_link, _, more, n_more = struct.unpack_from("<7i", data, 48)
    sectors = data[size:]
    link_sectors = _integers(data[76:512])
    for _ in range(min(n_more, len(data) // size)):
        *listed, more = _integers(sectors[more * size : (more + 1) * size])
        link_sectors += listed
    in_use = dict.fromkeys(at for at in link_sectors if at >= 0)
    links = _integers(b"".join(sectors[at * size : (at + 1) * size] for at in in_use))
    directory = _chain(sectors, size, links, first_entries)
    entries = list(struct.iter_unpack("<64s52xiI4x", directory))
    for name, first, length in entries:
        if name.lower().startswith("workbook\0".encode("utf-16-le")):
            if length >= _SMALLEST_STREAM:
                return _chain(sectors, size, links, first)
            mini_sectors = _chain(sectors, size, links, entries[0][1])
            mini_links = _integers(_chain(sectors, size, links, first_mini_link))
            return _chain(mini_sectors, _MINI_SECTOR, mini_links, first)
    return b""


def _integers(data: bytes) -> list[int]:
    return list(struct.unpack_from(f"<{len(data) // 4}i", data))


def _chain(sectors: bytes, size: int, links: Sequence[int], at: int) -> bytes:
    parts: dict[int, bytes] = {}
    while at >= 0 and at not in parts:
        parts[at] = sectors[at * size : (at + 1) * size]
        at = links[at]
    return b"".join(parts.values())
