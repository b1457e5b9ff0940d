"""Clears away the rows and columns of a table that are not data."""

import re
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from gaintree.data.reading.blanks import is_blank_marker
from gaintree.data.reading.grid import PADDING, Grid
from gaintree.data.reading.options import match_names

_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|итого"
    r"|合\s*[计計]|总\s*计|總\s*計|総計)[:：]?",
    re.IGNORECASE,
)
_NOTE = re.compile(r"(sources?|notes?|(数据|资料)?来源|备?注|说明)\s*[:：]|[*#] |©", re.IGNORECASE)


def only_data(grid: Grid, expected: Collection[str] | None) -> Grid:
    """The grid without empty margins and rows, repeated headers, or a footer."""
    if grid.unnamed and grid.cells.height and (grid.header or not grid.separator):
        used = [each for each in grid.cells if each.name not in grid.unnamed or _filled(each).any()]
        stored = {each.name: grid.stored[each.name] for each in used if each.name in grid.stored}
        grid = replace(grid, cells=pl.DataFrame(used), stored=stored)
    # Where a file has nothing but a model's columns, a row of blanks is a row to score.
    names = grid.cells.columns
    if expected is None or len(match_names(names, expected)) < len(names):
        grid = grid.without(_empty_rows(grid.cells))
    return _without_footer(_without_repeated_header(grid))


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
    return grid.without(repeats, f"Skipped the header where it is repeated, first in {place}.")


def _without_footer(grid: Grid) -> Grid:
    """The grid less the totals and source notes that end a report."""
    while grid.cells.height > 2 and grid.cells.width > 1 and (label := _footer_label(grid.cells)):
        is_last = pl.int_range(grid.cells.height, eager=True) == grid.cells.height - 1
        grid = grid.without(is_last, f"Skipped the row {label[:40]!r} below the table.")
    return grid


def _footer_label(cells: pl.DataFrame) -> str | None:
    """The first text of the last row, if that row is no data."""
    texts = ["" if cell is None else str(cell).strip(PADDING) for cell in cells.row(-1)]
    label, *others = [text for text in texts if text] or [""]
    is_total = _TOTAL.fullmatch(label) and all(
        re.search(r"\d", text) or is_blank_marker(text) for text in others
    )
    if not (is_total or (_NOTE.match(label) and not others)):
        return None
    column = cells.to_series(texts.index(label))
    return label if (column == column[-1]).sum() == 1 else None
