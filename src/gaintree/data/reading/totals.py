"""Finds the rows that add up the rows above them, and weighs whether chance would explain it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from gaintree.arrays import Floats
from gaintree.data.reading.headers import is_figure, says_nothing
from gaintree.data.reading.tokenizer import HEAD_RECORDS
from gaintree.data.spelling import PADDING

TOTAL = re.compile(
    r"(?i)((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|итого"
    r"|合\s*[计計]|总\s*计|總\s*計|総計)[:：]?"
)
# Such as `North Total`.
_WITH_TOTAL = rf"(?:\b{TOTAL.pattern}(?:\W|$))|[小合总總][计計]"
# Columns beyond these add time and no more evidence.
_WITNESS_COLUMNS = 30
# A subtotal may span this many lesser ones.
_MOST_GROUPS = 100
# Of totals within totals.
_MOST_LEVELS = 4
# A report adds its figures before it rounds them. A row that is named Total gets more leeway.
_ROUNDING, _NAMED_ROUNDING = 0.0005, 0.01
_FEWEST_PARTS = 3
_SURE_ODDS = 100_000


class Sums(NamedTuple):
    """Rows whose figures are the sums of those above, and whether that is beyond chance."""

    rows: Sequence[int] = ()
    is_sure: bool = False


def find_sums(cells: pl.DataFrame, last_rows: Sequence[int]) -> Sums:
    """The totals among the `last_rows`, whatever their labels, and the subtotals above them."""
    cells = cells[: last_rows[-1] + 1, :_WITNESS_COLUMNS]
    start = max(0, cells.height - HEAD_RECORDS)
    tail = cells[start:]
    columns = [each.name for each in tail if _has_figures(each.tail(20))]
    labels = [each.name for each in tail if each.dtype == pl.String]
    groups, figures = _with_total(tail, labels), _figures(tail, columns)
    n_sums = len(list(_adding_up(figures.copy(), sorted(groups), groups)))
    # The tail hides some parts of its first subtotal, and of the greater totals.
    if len(groups) > 2 * n_sums + _MOST_LEVELS:
        groups, labels = set(), []
    # Only a table whose last rows outweigh their group is worth adding up.
    last_rows = [row for row in last_rows if _outweighs(figures, row - start, groups)]
    if not last_rows:
        return Sums()
    named, figures = _with_total(cells, labels), _figures(cells, columns)
    odds = dict(_adding_up(figures, sorted(named.union(last_rows)), named))
    last = max(odds, default=0)
    odds = {row: each for row, each in odds.items() if row in named or row == last >= _FEWEST_PARTS}
    if 2 * len(named & odds.keys()) <= len(named):  # Total is a name like any other
        odds = {row: each for row, each in odds.items() if row not in named}
    # To be sure of a group of rows, the odds of each multiply.
    is_sure = sum(map(np.log, odds.values())) >= np.log(_SURE_ODDS)
    return Sums([*odds] if any(each > 1 for each in odds.values()) else (), bool(is_sure))


def signs_of_total(above: pl.DataFrame, texts: list[str], label: str) -> int:
    """How many of two signs a row shows: it adds up a column, and it is unlike the rows above."""
    label_at = texts.index(label)
    is_part = ~above.to_series(label_at).str.contains(rf"{TOTAL.pattern}\s*$").fill_null(False)
    adds_up = is_unlike = False
    for at, (column, text) in enumerate(zip(above, texts, strict=True)):
        parts = column.filter(is_part)
        head = parts.head(HEAD_RECORDS)
        if at == label_at:
            is_unlike |= _has_figures(head)
        elif says_nothing(text):
            is_unlike |= not _has_figures(head) and not any(map(says_nothing, map(text_of, head)))
        elif not adds_up:
            adds_up = _is_sum(text, parts) or _is_sum(text, column)
    return adds_up + is_unlike


def text_of(cell: object) -> str:
    """A cell without its padding."""
    return "" if cell is None else str(cell).strip(PADDING)


def _has_figures(column: pl.Series) -> bool:
    cells = [text for text in map(text_of, column) if text]
    return 2 * sum(map(is_figure, cells)) > len(cells)


def _with_total(cells: pl.DataFrame, labels: list[str]) -> set[int]:
    return {row for name in labels for row in cells[name].str.contains(_WITH_TOTAL).arg_true()}


def _numbers(column: pl.Series, mark: str) -> Floats:
    """The cells under one decimal mark, with 0 for any that is no number."""
    if not column.dtype.is_numeric():
        column = column.cast(pl.String).str.replace_all(f"[^-0-9{mark}]", "").str.replace(",", ".")
    numbers = column.cast(pl.Float64, strict=False).to_numpy()
    return np.where(np.abs(numbers) < 1e100, numbers, 0)


def _figures(cells: pl.DataFrame, columns: list[str]) -> Floats:
    """The numbers by decimal mark, column and row."""
    numbers = [_numbers(cells[name], mark) for mark in ".," for name in columns]
    return np.reshape(numbers, (2, len(columns), cells.height))


def _is_sum(text: str, column: pl.Series) -> bool:
    """Whether a figure is the sum of a column, under either decimal mark."""
    for mark in ".,":
        total, parts = _numbers(pl.Series([text]), mark)[0], _numbers(column, mark)
        if np.count_nonzero(parts) > 1 and abs(total - parts.sum()) <= _NAMED_ROUNDING * abs(total):
            return True
    return False


def _outweighs(figures: Floats, row: int, totals: set[int]) -> bool:
    """Whether half of a row's figures are no less than the sums since the last of the `totals`."""
    if row < 2:
        return False
    start = max((each + 1 for each in totals if each < row), default=0)
    own, sums = np.abs(figures[..., row]), np.abs(figures[..., start:row].sum(axis=-1))
    is_greater = (own > 0) & (own * (1 + _ROUNDING) >= sums)
    return bool(2 * is_greater.sum() >= np.count_nonzero(own) > 0)


def _adding_up(figures: Floats, rows: list[int], named: set[int]) -> Iterator[tuple[int, float]]:
    """Those of the `rows` in which half of the figures are sums, each with the odds against that.

    A `named` row may add up only the rows since an earlier total; any other must add up them all.
    """
    starts, bases, running, done = [0], [np.zeros(figures.shape[:2])], 0.0, 0
    for row in rows:
        running, done = running + figures[..., done:row].sum(axis=-1), row
        own = figures[..., row].copy()
        tried = [0, *range(1, len(starts))[-_MOST_GROUPS:]] if row in named else [0]
        sums = running - np.array([bases[at] for at in tried])
        is_sum = (own != 0) & (np.abs(own - sums) <= _ROUNDING * np.abs(own))
        best, mark = np.unravel_index(is_sum.sum(axis=-1).argmax(), is_sum.shape[:2])
        columns = is_sum[best, mark]
        if 2 * columns.sum() >= np.count_nonzero(own[mark]) > 0:
            parts = figures[mark, :, starts[tried[best]] : row][columns]
            totals = np.abs(own[mark, columns])
            ratios = totals / np.maximum(np.abs(parts).max(axis=1, initial=0), totals / 1000)
            # Columns that are in proportion are one witness.
            witnesses = dict(zip(ratios.round(6), map(_odds, totals, ratios), strict=True))
            yield row, float(np.prod([*witnesses.values()]))
            if row in named:
                figures[..., row] = 0
                starts.append(row)
                bases.append(np.array(running))


def _odds(total: float, ratio: float) -> float:
    """Roughly, the odds against a sum by chance, given its `ratio` to its greatest part.

    Ordinary series such as 25, 50, 75 or 1, 1, 2, 4 reach twice their greatest part, and no more.
    """
    digits = int(f"{total:.2e}"[:4].replace(".", "").rstrip("0"))
    return digits * ratio**2 if ratio > 2.01 else max(ratio, 1)
