"""Finds the marks of a sheet in an ods file."""

import datetime as dt
import io
import re
from collections.abc import Iterator
from itertools import product
from xml.etree import ElementTree as ET
from zipfile import ZipFile

from gaintree.data.reading.limits import MAX_SHEET_CELLS, check_cells
from gaintree.data.reading.sheets.marks import ERROR, UNSAVED, Marks, Merge

CONTENT = "content.xml"

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_VALUE = f"{_OFFICE}value"
# Most files have none of these, and need not be parsed again.
_SIGNS = (
    rb"time-value=",
    rb"rows-spanned=",
    rb'value-type="error"',
    rb"table-cell (?![^>]*value-type)[^>]*:formula=",
    rb'value-type="float"[^>]*>\s*<text:p>[^<\d]*0\d[^<.,]*<',
)
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")


def read_marks(archive: ZipFile, position: int) -> Marks:
    """The marks of the sheet at a position."""
    content, marks = archive.read(CONTENT), Marks()
    if not any(re.search(sign, content) for sign in _SIGNS):
        return marks
    top = 0
    for row in _rows(content, position):
        bottom, left = top + int(row.get(f"{_TABLE}number-rows-repeated", 1)), 0
        for cell in row:
            right = left + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if (value := _value(cell)) is not None:
                check_cells(bottom, right, MAX_SHEET_CELLS)
                for place in product(range(top, bottom), range(left, right)):
                    marks.put(*place, value)
            if (span := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                marks.merges.append(Merge(left, top, top + span - 1))
            left = right
        top = bottom
    return marks


def _rows(content: bytes, position: int) -> Iterator[ET.Element]:
    sheets_passed = 0
    for _, element in ET.iterparse(io.BytesIO(content)):  # noqa: S314 - as for xlsx
        if element.tag == f"{_TABLE}table-row":
            if sheets_passed == position:
                yield element
            element.clear()
        elif element.tag == f"{_TABLE}table":
            sheets_passed += 1
            if sheets_passed > position:
                return


def _value(cell: ET.Element) -> str | dt.timedelta | None:
    kind = cell.get(f"{_OFFICE}value-type")
    if cell.get(f"{_CALC}value-type") == "error":
        return ERROR
    if kind == "time" and (parts := _DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
        days, hours, minutes, seconds = (float(part or 0) for part in parts.groups()[1:])
        duration = dt.timedelta(days, seconds, hours=hours, minutes=minutes)
        return -duration if parts[1] else duration
    if kind == "float":
        shown = cell.findtext("{*}p", "")
        digits = re.sub(r"\D", "", shown)
        is_padded = re.match(r"0\d", digits) and not re.search("[.,]", shown)
        return shown if is_padded and float(digits) == float(cell.attrib[_VALUE]) else None
    # A formula that gives an empty text has no type either, but it has a paragraph.
    return UNSAVED if kind is None and not len(cell) and cell.get(f"{_TABLE}formula") else None
