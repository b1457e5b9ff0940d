"""Reads one sheet of an xlsx, xls or ods workbook into a grid."""

import io
import struct
import zipfile
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from xml.etree.ElementTree import ParseError

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from gaintree.data.places import row_place
from gaintree.data.reading.body import without_non_data_rows
from gaintree.data.reading.grid import Expected, Grid, Record
from gaintree.data.reading.layout import Layout, column_names, find_layout
from gaintree.data.reading.limits import check_unpacked
from gaintree.data.reading.options import ReadOptions, find_columns
from gaintree.data.reading.sheets import ods, xls, xlsx
from gaintree.data.reading.sheets.cells import ERROR, UNSAVED, Cells
from gaintree.data.reading.sheets.columns import SheetColumn, columns_of
from gaintree.data.reading.tokenizer import HEAD_RECORDS
from gaintree.data.spelling import PADDING, match_names
from gaintree.data.values import some_names
from gaintree.errors import DataError, GaintreeError, ParameterError
from gaintree.messages import Message, Option

_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, struct.error, ParseError),
    *(RuntimeError, OSError, LookupError, ValueError, OverflowError),
)
_RECALCULATE = Message("Open the workbook in a spreadsheet program, recalculate it, and save it")
_GAPS = {UNSAVED: Message("a formula with no saved value"), ERROR: Message("an error")}


def read_sheet(data: bytes, options: ReadOptions, expected: Expected | None) -> Grid:
    """The grid of the chosen sheet, or of the first visible one that holds a table."""
    try:
        names, name, cells = _load(data, options.sheet, expected or {})
    except GaintreeError:
        raise
    except _DAMAGE:
        raise DataError(
            "The file is no readable workbook: it is damaged, has a password, or is an archive. "
            "Unpack it, or save it again as xlsx or CSV."
        ) from None
    grid = without_non_data_rows(
        _table(columns_of(cells), cells.merges, options, expected or {}), expected
    )
    if options.sheet is None and (others := [each for each in names if each != name]):
        chosen = Message(
            "Read sheet {name!r} ({option} for {others}).",
            name=name,
            option=Option("sheet", ...),
            others=some_names(others),
        )
        grid = replace(grid, notices=(chosen, *grid.notices))
    return _settled(_with_blanks(grid, options, expected))


def _load(
    data: bytes, wanted: str | int | None, expected: Expected
) -> tuple[list[str], str, Cells]:
    """The names of the sheets, and the name and cells of the chosen one."""
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    mend = None
    if archive:
        check_unpacked(sum(part.file_size for part in archive.infolist()), len(data))
        xlsx.check_size(archive)
        parts = archive.namelist()
        mend = xlsx.mend if xlsx.WORKBOOK in parts else ods.mend if ods.CONTENT in parts else None
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = book.sheet_names
    name = _first_table(book, expected) if wanted is None else _sheet_name(names, wanted)
    # calamine finds no merges in ods, and parses an xlsx sheet again for them.
    sheet = book.get_sheet_by_name(name, load_merged_cells=not mend)
    cells = Cells(sheet)
    if archive and mend:
        mend(cells, archive, names.index(name))
    else:
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            cells.merge(left, top, bottom)
    if not archive:
        xls.mend(cells, data, names.index(name))
    return names, name, cells


def _sheet_name(names: list[str], wanted: str | int) -> str:
    if isinstance(wanted, str) and (found := match_names([wanted], names)):
        return found[wanted]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise ParameterError(
        "{option}: there is no sheet {name!r}. There are {names}.",
        option=Option("sheet"),
        name=wanted,
        names=some_names(names),
    )


def _first_table(book: CalamineWorkbook, expected: Expected) -> str:
    """The first visible sheet that holds more than a cover's lone column of notes, if any does."""
    covers = []
    for about in book.sheets_metadata if len(book.sheet_names) > 1 else ():
        if about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        for first, *others in sheet.to_python(nrows=1):
            if others or match_names(expected, [str(first)]):
                return about.name
            covers.append(about.name)
    return [*covers, book.sheet_names[-1]][0]


def _table(
    columns: dict[int, SheetColumn],
    merges: Mapping[int, Collection[tuple[int, int]]],
    options: ReadOptions,
    expected: Expected,
) -> Grid:
    """The table that lies in a sheet, as text, with the typed cells of every column stored."""
    filled = _filled(columns.values())
    rows = filled.arg_true()
    rows = rows.filter(rows >= (options.skip_rows or 0))
    first = rows.head(HEAD_RECORDS)
    sheet = [column.filled_down(merges.get(at, ())) for at, column in columns.items()]
    head = [
        Record(row + 1, [cell or "" for cell in cells])
        for row, *cells in zip(first, *(text[first] for text, _ in sheet), strict=True)
    ]
    layout = find_layout(head, options, "row", expected)
    rows = _rows_of_data(filled, sheet, layout)
    sheet = [SheetColumn(text[rows], stored[rows]) for text, stored in sheet]
    given = layout.names + [""] * (len(sheet) - len(layout.names))
    if options.names:
        sheet, given = _named_part(sheet, len(options.names)), layout.names
    named = dict(zip(column_names(given), sheet, strict=True))
    return Grid(
        pl.DataFrame([column.text.alias(name) for name, column in named.items()]),
        lambda row: row_place(rows[row]),
        layout.notices,
        unnamed=frozenset(name for name, text in zip(named, given, strict=True) if not text),
        header=layout.header.cells if layout.header else None,
        stored={name: column.stored.alias(name) for name, column in named.items()},
    )


def _rows_of_data(filled: pl.Series, sheet: list[SheetColumn], layout: Layout) -> pl.Series:
    """The rows from the table's start to the last that is `filled`, empty ones included."""
    rows = filled.arg_true()
    if layout.start is None:
        return rows.clear()
    above = rows.filter(rows < layout.start - 1)
    first = above[-1] + 1 if layout.header else layout.start - 1
    rows = pl.int_range(first, rows[-1] + 1, eager=True)
    # A row that holds nothing but the lower parts of merged cells is no row of its own.
    return rows.filter(filled[rows] | ~_filled(sheet)[rows])


def _filled(sheet: Iterable[SheetColumn]) -> pl.Series:
    filled = pl.Series([False])
    for text, _ in sheet:
        filled |= text.str.strip_chars(PADDING).fill_null("") != ""
    return filled


def _named_part(sheet: list[SheetColumn], n_names: int) -> list[SheetColumn]:
    """The columns that --names is for: all of them, or all that hold anything."""
    used = [column for column in sheet if column.text.count()]
    if n_names not in {len(sheet), len(used)}:
        raise ParameterError(
            "{option} gives {n_names} names, but the sheet has {n_columns} columns.",
            option=Option("names"),
            n_names=n_names,
            n_columns=len(used),
        )
    return sheet if len(sheet) == n_names else used


def _with_blanks(grid: Grid, options: ReadOptions, expected: Expected | None) -> Grid:
    """The grid with errors as blanks. A formula with no value is refused where it is needed."""
    names = grid.cells.columns
    if UNSAVED in names:
        raise DataError(
            "The header holds {gap}. {remedy}.", gap=_GAPS[UNSAVED], remedy=_RECALCULATE
        )
    needed = set(names if expected is None else match_names(expected, names).values())
    ignored = find_columns(options.ignore, names, Option("ignore"))
    notices, columns = list(grid.notices), []
    for column in grid.cells:
        for mark, gap in _GAPS.items():
            if column.name in ignored or not len(rows := (column == mark).arg_true()):
                continue
            place = grid.places(rows)
            found = Message(
                "Column {name!r} holds {gap} in {place}", name=column.name, gap=gap, place=place
            )
            if mark == UNSAVED and column.name in needed:
                raise DataError("{found}. {remedy}.", found=found, remedy=_RECALCULATE)
            notices.append(Message("{found}, read as a blank.", found=found))
        columns.append(column.replace([UNSAVED, ERROR], None))
    return replace(grid, cells=pl.DataFrame(columns), notices=tuple(notices))


def _settled(grid: Grid) -> Grid:
    """The grid with each column whose cells all have one type in that type."""
    columns, mixed = [], {}
    for column in grid.cells:
        cells, stored = column, grid.stored[column.name]
        if stored.count():
            cells, stored = SheetColumn(column, stored).settled()
            if cells.dtype == pl.String:
                mixed[column.name] = stored
        columns.append(cells.alias(column.name))
    return replace(grid, cells=pl.DataFrame(columns), stored=mixed)
