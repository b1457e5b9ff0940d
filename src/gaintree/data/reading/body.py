"""Clears away the rows and columns of a table that are not data."""

import re
from dataclasses import replace

import polars as pl

from gaintree.data.reading.grid import PADDING, Expected, Grid, is_expected
from gaintree.data.reading.headers import is_figure, says_nothing
from gaintree.data.reading.tokenizer import HEAD_RECORDS
from gaintree.messages import Cell, Message

_TOTAL = re.compile(
    r"(?i)((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|итого"
    r"|合\s*[计計]|总\s*计|總\s*計|総計)[:：]?"
)
_NOTE = re.compile(r"(sources?|notes?|(数据|资料)?来源|备?注|说明)\s*[:：]|[*#] |©", re.IGNORECASE)
# A report adds its figures before it rounds them.
_ROUNDING = 0.01


def without_non_data_rows(grid: Grid, expected: Expected | None) -> Grid:
    """The grid without empty margins, repeated headers or a footer. Scoring keeps empty rows."""
    if grid.unnamed and grid.cells.height and (grid.header or not grid.separator):
        used = [each for each in grid.cells if each.name not in grid.unnamed or _filled(each).any()]
        stored = {each.name: grid.stored[each.name] for each in used if each.name in grid.stored}
        grid = replace(grid, cells=pl.DataFrame(used), stored=stored)
    grid = _without_repeated_header(grid)
    is_empty = _empty_rows(grid.cells)
    grid = _without_footer(grid, (~is_empty).arg_true(), expected or {})
    is_empty = is_empty.head(grid.cells.height)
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


def _without_footer(grid: Grid, rows: pl.Series, expected: Expected) -> Grid:
    """The grid less the totals and source notes that end a report, among its filled `rows`."""
    while grid.cells.width > 1 and len(rows) > 2:
        texts, above = [_text(cell) for cell in grid.cells.row(rows[-1])], rows[:-1]
        others = [text for text in texts if not says_nothing(text)]
        is_note = others == texts[:1] and _NOTE.match(texts[0])
        label = texts[0] if is_note else next(filter(_TOTAL.fullmatch, texts), None)
        if label is None or is_expected(label, expected.values()):
            break
        others.remove(label)
        column = grid.cells.to_series(texts.index(label))
        # Total may be a name like any other, above all if it recurs or stands among words.
        is_like_data = (column[above] == column[rows[-1]]).any() or not all(
            re.search(r"\d", text) for text in others
        )
        row = Message("{label} in {place}", label=Cell(label[:40]), place=grid.place(rows[-1]))
        signs = _signs_of_totals(grid.cells[above], texts, label) if others else 1
        if signs < 1 + is_like_data:
            kept = Message(
                "Kept the row {row} as data: its figures are not the sums of those above.", row=row
            )
            return grid if is_like_data else replace(grid, notices=(*grid.notices, kept))
        is_below = pl.int_range(grid.cells.height, eager=True) > above[-1]
        skipped = Message("Skipped the row {row}, below the table.", row=row)
        grid, rows = grid.without(is_below, skipped), above
    return grid


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).strip(PADDING)


def _signs_of_totals(above: pl.DataFrame, texts: list[str], label: str) -> int:
    """How many of two signs a row shows: it adds up a column, and it is unlike the rows above."""
    label_at = texts.index(label)
    is_part = ~above.to_series(label_at).str.contains(rf"{_TOTAL.pattern}\s*$").fill_null(False)
    adds_up = is_unlike = False
    for at, (column, text) in enumerate(zip(above, texts, strict=True)):
        parts = column.filter(is_part)
        cells = list(map(_text, parts.head(HEAD_RECORDS)))
        has_figures = 2 * sum(map(is_figure, cells)) > len(cells)
        if at == label_at:
            is_unlike |= has_figures
        elif says_nothing(text):
            is_unlike |= not has_figures and not any(map(says_nothing, cells))
        elif not adds_up:
            adds_up = _is_sum(text, parts) or _is_sum(text, column)
    return adds_up + is_unlike


def _is_sum(text: str, column: pl.Series) -> bool:
    """Whether a figure is the sum of a column, under either decimal mark."""
    texts = pl.concat([pl.Series([text]), column.cast(pl.String)])
    for mark in ".,":
        digits = texts.str.replace_all(f"[^-0-9{mark}]", "").str.replace(",", ".")
        numbers = digits.cast(pl.Float64, strict=False).fill_null(0)
        total, parts = numbers[0], numbers[1:]
        if (parts != 0).sum() > 1 and abs(total - parts.sum()) <= _ROUNDING * abs(total):
            return True
    return False
