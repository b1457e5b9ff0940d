"""Searches an ods file's XML for what calamine omits."""

import datetime as dt
import io
import re
from collections.abc import Iterator
from itertools import product
from xml.etree import ElementTree as ET
from zipfile import ZipFile

import msgspec

from gaintree.data.reading.limits import MAX_SHEET_CELLS, check_cells
from gaintree.data.reading.sheets.cells import ERROR, UNSAVED, Cells, Code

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
    rb':formula="[^"]*"(?![^>]*value-type)',
    rb'<text:p>(?<!"string"><text:p>)[^<\d]*+0\d[^<.,/:]*+<',
)


def mend(cells: Cells, archive: ZipFile, position: int) -> None:
    """Give the cells of the sheet at a position their codes, durations, errors and merges."""
    content = archive.read(CONTENT)
    if not any(re.search(sign, content) for sign in _SIGNS):
        return
    top = 0
    for row in _rows(content, position):
        bottom, left = top + int(row.get(f"{_TABLE}number-rows-repeated", 1)), 0
        for cell in row:
            right = left + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if (value := _value(cell)) is not None:
                check_cells(bottom, right, MAX_SHEET_CELLS)
                for place in product(range(top, bottom), range(left, right)):
                    cells.put(*place, value)
            if (span := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                cells.merge(left, top, top + span - 1)
            left = right
        top = bottom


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
    if kind == "time":
        return msgspec.convert(cell.get(f"{_OFFICE}time-value"), dt.timedelta)
    if kind == "float":
        shown = cell.findtext("{*}p", "")
        digits = re.sub(r"\D", "", shown)
        is_padded = re.match(r"0\d", digits) and not re.search("[.,]", shown)
        return Code(shown) if is_padded and float(digits) == float(cell.attrib[_VALUE]) else None
    # A formula that gives an empty text has no type either, but it has a paragraph.
    return UNSAVED if kind is None and not len(cell) and cell.get(f"{_TABLE}formula") else None
