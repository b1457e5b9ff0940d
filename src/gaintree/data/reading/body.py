"""Clears away the rows and columns of a table that are not data."""

import re
from dataclasses import replace

import polars as pl

from gaintree.data.places import and_more, labelled_row
from gaintree.data.reading.grid import Expected, Grid, is_expected
from gaintree.data.reading.headers import is_figure, says_nothing
from gaintree.data.reading.layout import NOTE
from gaintree.data.reading.totals import TOTAL, find_sums, signs_of_total, text_of
from gaintree.data.spelling import PADDING
from gaintree.messages import Joined, Message

_STATISTIC = re.compile(r"(?i)(average|avg|mean|median|count|min(imum)?|max(imum)?|平均值?)\b")
# A report's totals lie within this many filled rows of its end.
_FOOTER_ROWS = 8
_MOST_ROWS_NAMED = 10


def without_non_data_rows(grid: Grid, expected: Expected | None) -> Grid:
    """The grid without empty margins, repeated headers or a footer. Scoring keeps empty rows."""
    if grid.unnamed and grid.cells.height and (grid.header or not grid.separator):
        used = [each for each in grid.cells if each.name not in grid.unnamed or _filled(each).any()]
        stored = {each.name: grid.stored[each.name] for each in used if each.name in grid.stored}
        grid = replace(grid, cells=pl.DataFrame(used), stored=stored)
    grid = _without_repeated_header(grid)
    is_empty, height = _empty_rows(grid.cells), grid.cells.height
    grid = _without_totals(grid, (~is_empty).arg_true(), expected or {})
    if grid.cells.height < height:
        is_empty = _empty_rows(grid.cells)
    if expected is None:
        return grid.without(is_empty)
    if not len(rows := is_empty.arg_true()) or grid.cells.width == 1:
        return grid
    notice = Message(
        "Every cell is empty in {place}, which is read as a row.", place=grid.places(rows)
    )
    return replace(grid, notices=(*grid.notices, notice))


def _filled(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column.is_not_null()
    return (column.str.strip_chars(PADDING) != "").fill_null(False)


def _empty_rows(cells: pl.DataFrame) -> pl.Series:
    empty = pl.repeat(True, cells.height, eager=True)
    for column in sorted(cells, key=lambda column: column.dtype == pl.String):
        empty &= ~_filled(column)
        if not empty.any():
            break
    return empty


def _without_repeated_header(grid: Grid) -> Grid:
    """Files joined end to end keep each one's header."""
    header = [cell for cell in grid.header or () if cell]
    columns = [column for column in grid.cells if column.name not in grid.unnamed]
    if len(header) != len(columns) or len(header) < 2:
        return grid
    if any(column.dtype != pl.String for column in columns):
        return grid
    repeats = pl.repeat(True, grid.cells.height, eager=True)
    for name, column in zip(header, columns, strict=True):
        # Searching is quicker than trimming, and seldom finds anything.
        if not column.str.contains(name, literal=True).any():
            return grid
        repeats &= column.str.strip_chars(PADDING).eq_missing(name)
        if not repeats.any():
            return grid
    place = grid.place(repeats.arg_true()[0])
    notice = Message("Skipped the header where it is repeated, first in {place}.", place=place)
    return grid.without(repeats, notice)


def _without_totals(grid: Grid, rows: pl.Series, expected: Expected) -> Grid:
    """The grid less the totals and notes among its filled `rows`. A doubtful total is named."""
    if grid.cells.width < 2 or len(rows) < 3:
        return grid
    footer = rows.tail(_FOOTER_ROWS).to_list()
    found, is_sure = find_sums(grid.cells, footer)
    sums = [row for row in found if _may_be_total(grid, row, expected)]
    below = [row for row in footer if sums and row > sums[-1]]
    asides = [row for row in below if _is_aside(grid, row, expected)]
    if sums and is_sure:
        grid, sums = _without(grid, rows, sums + asides), []
        rows = (~_empty_rows(grid.cells)).arg_true()
    elif len(sums) == 1 and below != asides:
        sums = []  # so does the third row of any counter
    grid = _without_footer(grid, rows, expected)
    if not (sums := [row for row in sums if row < grid.cells.height]):
        return grid
    kept = Message(
        "Kept the row {rows} as data, though it adds up those above. Delete it if it is a total.",
        rows=_named(grid, sums),
    )
    return replace(grid, notices=(*grid.notices, kept))


def _without(grid: Grid, rows: pl.Series, unwanted: list[int]) -> Grid:
    """The grid less the `unwanted` of its filled `rows`, and less the gaps in its footer."""
    end = rows.filter(~rows.is_in(unwanted))[-1]
    notices = []
    if within := [row for row in unwanted if row < end]:
        notices.append(
            Message("Skipped the row {row}, within the table.", row=_named(grid, within))
        )
    if below := [row for row in unwanted if row > end]:
        notices.append(Message("Skipped the row {row}, below the table.", row=_named(grid, below)))
    numbers = pl.int_range(grid.cells.height, eager=True)
    return grid.without(numbers.is_in(unwanted) | ((numbers > end) & (end < rows[-1])), *notices)


def _texts(grid: Grid, row: int) -> list[str]:
    return list(map(text_of, grid.cells.row(row)))


def _label(grid: Grid, row: int) -> str:
    """A row's first cell that is no figure; empty if it has none."""
    texts = _texts(grid, row)
    return next((text for text in texts if not says_nothing(text) and not is_figure(text)), "")


def _named(grid: Grid, rows: list[int]) -> Message:
    names = [labelled_row(_label(grid, row), grid.place(row)) for row in rows[:_MOST_ROWS_NAMED]]
    return and_more(Joined(names), len(rows) - len(names))


def _may_be_total(grid: Grid, row: int, expected: Expected) -> bool:
    """Whether a row's label is new to the model, and to the table too unless it says Total."""
    texts = _texts(grid, row)
    if total := next(filter(TOTAL.search, texts), None):
        return not is_expected(total, expected.values())
    return not _label(grid, row) or _has_own_label(grid, row, expected)


def _is_aside(grid: Grid, row: int, expected: Expected) -> bool:
    """Whether a row below the totals is a statistic or a lone remark, under a label of its own."""
    label, n_filled = _label(grid, row), sum(map(bool, _texts(grid, row)))
    is_remark = label and (_STATISTIC.match(label) or n_filled == 1)
    return bool(is_remark) and _has_own_label(grid, row, expected)


def _has_own_label(grid: Grid, row: int, expected: Expected) -> bool:
    label = _label(grid, row)
    column = grid.cells.to_series(_texts(grid, row).index(label))
    return (column == column[row]).sum() == 1 and not is_expected(label, expected.values())


def _without_footer(grid: Grid, rows: pl.Series, expected: Expected) -> Grid:
    """The grid less the totals and source notes that end a report, among its filled `rows`."""
    while grid.cells.width > 1 and len(rows) > 2:
        texts, above = _texts(grid, rows[-1]), rows[:-1]
        others = [text for text in texts if not says_nothing(text)]
        is_note = others == texts[:1] and NOTE.match(texts[0])
        label = texts[0] if is_note else next(filter(TOTAL.fullmatch, texts), None)
        if label is None or is_expected(label, expected.values()):
            break
        others.remove(label)
        column = grid.cells.to_series(texts.index(label))
        # Total may be a name like any other, above all if it recurs or stands among words.
        is_like_data = (column[above] == column[rows[-1]]).any() or not all(
            re.search(r"\d", text) for text in others
        )
        row = labelled_row(label, grid.place(rows[-1]))
        signs = signs_of_total(grid.cells[above], texts, label) if others else 1
        if signs < 1 + is_like_data:
            kept = Message(
                "Kept the row {row} as data: its figures are not the sums of those above.", row=row
            )
            return grid if is_like_data else replace(grid, notices=(*grid.notices, kept))
        is_below = pl.int_range(grid.cells.height, eager=True) > above[-1]
        skipped = Message("Skipped the row {row}, below the table.", row=row)
        grid, rows = grid.without(is_below, skipped), above
    return grid
