"""Searches an xls file's BIFF8 records for what calamine omits."""

import io
import struct
from collections import defaultdict
from collections.abc import Iterator

from olefile import OleFileIO

from gaintree.data.reading.sheets.cells import MAC_DAY_0, UNSAVED, Cells, code_mask

_FORMULA, _END, _DATE_MODE, _SHEET, _MULRK, _STYLE = 0x06, 0x0A, 0x22, 0x85, 0xBD, 0xE0
_NUMBER, _RK, _FORMAT = 0x203, 0x27E, 0x41E
# A formula's result is a double, unless it ends so. Its first byte then says what it is.
_NO_DOUBLE, _EMPTY_RESULT = b"\xff\xff", 3


def mend(cells: Cells, data: bytes, position: int) -> None:
    """Give the cells of the sheet at a position their codes and unsaved formulas."""
    file = OleFileIO(io.BytesIO(data))
    if not file.exists("Workbook"):  # the formats before Excel 97
        return
    stream = file.openstream("Workbook").read()
    settings = defaultdict(list)
    for kind, body in _records(stream, 0):
        settings[kind].append(body)
    cells.day_0 = MAC_DAY_0 if b"\1\0" in settings[_DATE_MODE] else cells.day_0
    formats = {
        body[:2]: code_mask(body[5:].decode("utf-16-le" if body[4] else "latin-1"))
        for body in settings[_FORMAT]
    }
    masks = [formats.get(style[2:4]) for style in settings[_STYLE]]
    has_numbers_to_mend = any(masks) or cells.has_times
    if not has_numbers_to_mend and not any("" in row for row in cells.rows):
        return
    is_empty = {}
    for kind, body in _records(stream, int.from_bytes(settings[_SHEET][position][:4], "little")):
        if kind == _FORMULA:
            is_empty[_place(body)] = body[12:14] == _NO_DOUBLE and body[6] == _EMPTY_RESULT
        for place, style, number in _numbers(kind, body) if has_numbers_to_mend else ():
            cells.mend_number(*place, number, masks[style])
    # A program that cannot calculate leaves every result empty.
    for place in is_empty if all(is_empty.values()) else ():
        cells.put(*place, UNSAVED)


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
