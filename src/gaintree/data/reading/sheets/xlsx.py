"""Searches an xlsx file's XML for what calamine omits. Parsing it all again would be slow."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree import ElementTree as ET
from zipfile import ZipFile

from gaintree.data.reading.limits import MAX_SHEET_CELLS, check_cells
from gaintree.data.reading.sheets.cells import MAC_DAY_0, UNSAVED, Cells, code_mask

WORKBOOK = "xl/workbook.xml"

_STYLES = "xl/styles.xml"
_CHUNK_BYTES = 1 << 22
# Cells with a value, past column Z. Nearer ones cannot make a sheet too large.
_FAR_CELL = re.compile(rb'c r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')
_ROW = re.compile(rb'c r="[A-Z]+(\d+)"[^>]*(?<!/)>')
_CELL = rb'c r="([A-Z]+)(\d+)"'
_VALUE = rb"\s*<(?:\w+:)?v>([^<]+)"
_NEGATIVE = rb"\s*<(?:\w+:)?v>(-[^<]+)"
_FORMULA = rb"\s*<(?:\w+:)?f\b[^>]*+(?:(?<=/)>|>[^<]*<[^>]*>)"
_FORMULA_CELL = re.compile(_CELL + rb"([^>]*+)>" + _FORMULA + rb"(?:" + _VALUE + rb")?")
_NEGATIVE_CELL = re.compile(_CELL + rb'(?![^>]* t="[^n])[^>]*>(?:%s)?%s' % (_FORMULA, _NEGATIVE))
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')


def check_size(archive: ZipFile) -> None:
    """Refuse a workbook that would fill the memory: a sheet is loaded as a full rectangle."""
    for part in archive.namelist():
        if not part.startswith("xl/worksheets/"):
            continue
        n_rows = n_columns = 0
        for chunk in _chunks(archive, part):
            n_columns = max([n_columns, *(_column(far) + 1 for far in {*_FAR_CELL.findall(chunk)})])
            if n_columns:
                n_rows = max([n_rows, *map(int, _ROW.findall(chunk))])
        check_cells(n_rows, n_columns, MAX_SHEET_CELLS)


def mend(cells: Cells, archive: ZipFile, position: int) -> None:
    """Give the cells of the sheet at a position their codes, unsaved formulas and merges."""
    book, masks = _parsed(archive, WORKBOOK), _masks(archive)
    cells.day_0 = MAC_DAY_0 if _is_set(book, "workbookPr", "date1904") else cells.day_0
    # A program that cannot calculate may write 0 for each result, and ask for a recalculation.
    is_stale = _is_set(book, "calcPr", "fullCalcOnLoad")
    zeros: list[tuple[bytes, bytes]] = []
    calculated: set[bytes] = set()
    styled = re.compile(
        _CELL
        + rb'(?![^>]* t="[^n])[^>]* s="(%s)"[^>]*>(?:%s)?%s' % (b"|".join(masks), _FORMULA, _VALUE)
    )
    for chunk in _chunks(archive, _sheet_part(archive, book, position)):
        for letters, row, style, value in styled.findall(chunk) if masks else ():
            cells.mend_number(int(row) - 1, _column(letters), float(value), masks[style])
        is_early = b"v>-" in chunk and cells.has_times
        for letters, row, value in _NEGATIVE_CELL.findall(chunk) if is_early else ():
            cells.mend_number(int(row) - 1, _column(letters), float(value), None)
        has_formulas = b"<f" in chunk or b":f>" in chunk
        for letters, row, attributes, value in _FORMULA_CELL.findall(chunk) if has_formulas else ():
            if is_stale and value == b"0":
                zeros.append((letters, row))
            elif value or b't="str"' in attributes or b't="inlineStr"' in attributes:
                calculated.add(letters)
            else:
                cells.put(int(row) - 1, _column(letters), UNSAVED)
        for letters, top, bottom in _MERGE.findall(chunk) if b"mergeCell" in chunk else ():
            cells.merge(_column(letters), int(top) - 1, int(bottom) - 1)
    for letters, row in zeros:
        if letters not in calculated:
            cells.put(int(row) - 1, _column(letters), UNSAVED)


def _is_set(book: ET.Element, tag: str, flag: str) -> bool:
    return any(each.get(flag) in {"1", "true"} for each in book.iterfind(f"{{*}}{tag}"))


def _parsed(archive: ZipFile, part: str) -> ET.Element:
    return ET.fromstring(archive.read(part))  # noqa: S314 - expat bounds entities, and fetches none


def _sheet_part(archive: ZipFile, book: ET.Element, position: int) -> str:
    sheet = book.findall("{*}sheets/{*}sheet")[position]
    ids = [value for key, value in sheet.items() if key.endswith("}id")]
    links = _parsed(archive, "xl/_rels/workbook.xml.rels")
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    part = posixpath.join("/xl", targets[ids[0]]).lower()
    return {f"/{name.lower()}": name for name in archive.namelist()}[part]


def _masks(archive: ZipFile) -> dict[bytes, str]:
    """The mask of each style that shows numbers as codes, by the style's number."""
    if _STYLES not in archive.namelist():
        return {}
    styles = _parsed(archive, _STYLES)
    masks = {
        each.get("numFmtId"): code_mask(each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return {
        b"%d" % number: mask
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (mask := masks.get(style.get("numFmtId")))
    }


def _chunks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """A sheet's XML in pieces that cut no cell in two."""
    pieces: list[bytes] = []
    with archive.open(part) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            whole, row_end, rest = chunk.rpartition(b"row>")
            if row_end:
                yield b"".join([*pieces, whole])
                pieces = []
            pieces.append(rest)
    yield b"".join(pieces)


def _column(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1
