"""Writes CSV that a spreadsheet opens rightly: no text becomes a formula, and none is garbled."""

import codecs
import io
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from gaintree.cli.console import emit, notice
from gaintree.data.reading.blanks import as_texts, clock_texts
from gaintree.data.values import some_names
from gaintree.files import atomic_writer
from gaintree.messages import Message
from gaintree.tree.conditions import label_text

PERCENT = "0.0%"

_FORMULA = r"^\s*[-+=@＝]"
# Signed numbers, in any country's notation, and signs that stand alone.
_HARMLESS = r"^\s*(?:[-+]+|[-+] ?\p{Sc}?[0-9.,' \u00a0\u202f]+(?:[eE][-+]?[0-9]+)? ?[%\p{Sc}]?)\s*$"
_BATCH_ROWS = 100_000


class OutputColumn(NamedTuple):
    """A column to write.

    Attributes:
        cells: What CSV gets, under the name that Parquet gets.
        values: The numbers or dates that cells of text stand for, and null for the other cells.
        number_format: How a workbook shows it, if not as its type would be.
        is_named: Whether a spreadsheet's header shows its name.
    """

    cells: pl.Series
    values: pl.Series | None = None
    number_format: str = ""
    is_named: bool = True


def write_csv(
    header: Sequence[str], columns: Sequence[pl.Series], output: Path | None, *, raw: bool = False
) -> None:
    """Write the columns to a file, or to standard output. Formulas are guarded unless `raw`."""
    names, *cells = map(_flat, [pl.Series(header, dtype=pl.String), *columns])
    if not raw:
        names, cells = _guarded_table(names, cells)
    body = pl.DataFrame([each.alias(str(at)) for at, each in enumerate(cells)])
    if output is None and sys.stdout.isatty():
        for batch in _batches(names, body):
            emit("\n".join(map(label_text, batch.decode().removesuffix("\n").split("\n"))))
        return
    # Excel reads UTF-8 only after this mark. Other programs stumble on it, so ASCII goes without.
    texts = [names, *(each for each in body if each.dtype == pl.String)]
    is_ascii = all(each.str.len_bytes().sum() == each.str.len_chars().sum() for each in texts)
    with atomic_writer(output or "-") as stream:
        if not is_ascii and stream.seekable() and stream.seek(0, io.SEEK_END) == 0:
            stream.write(codecs.BOM_UTF8)
        stream.writelines(_batches(names, body))


def plain_wholes(column: pl.Series) -> pl.Series:
    """A whole number among fractions as it was typed: `3`, where polars would write `3.0`."""
    if not column.dtype.is_float() or not column.is_finite().all():
        return column
    is_whole = column == column.floor()
    is_mixed = is_whole.any() and not is_whole.all()
    return column.cast(pl.String).str.strip_suffix(".0") if is_mixed else column


def csv_texts(column: pl.Series) -> pl.Series:
    """Any cells as the text that CSV would hold."""
    return clock_texts(_flat(column)).cast(pl.String)


def _flat(column: pl.Series) -> pl.Series:
    """Anything but numbers, booleans and times as text."""
    dtype = column.dtype
    if dtype.is_nested():
        cells = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(cells, dtype=pl.String)
    if dtype in (pl.String, pl.Categorical, pl.Enum, pl.Binary):
        return as_texts(column).replace("", None)
    return column


def _guarded_table(names: pl.Series, cells: list[pl.Series]) -> tuple[pl.Series, list[pl.Series]]:
    """Put an apostrophe, which makes a spreadsheet take a cell as text, before each formula."""
    parts = [names, *cells]
    count = 0
    places: list[str] = []
    for at, part in enumerate(parts):
        if part.dtype == pl.String and (is_formula := _is_formula(part)).any():
            parts[at] = ("'" + part).zip_with(is_formula, part)
            count += int(is_formula.sum())
            places += [names[at - 1] or ""] if at else names.filter(is_formula).to_list()
    if count:
        template = (
            "Put an apostrophe before {cells} in {names} that a spreadsheet would run as a formula "
            "(--raw to write them as they are)."
        )
        some = Message("{n:,} cells", n=count) if count > 1 else Message("1 cell")
        notice(Message(template, cells=some, names=some_names(list(dict.fromkeys(places)))))
    return parts[0], parts[1:]


def _is_formula(text: pl.Series) -> pl.Series:
    starts_so = text.str.contains(_FORMULA).fill_null(False)
    return starts_so & ~text.str.contains(_HARMLESS) if starts_so.any() else starts_so


def _batches(names: pl.Series, body: pl.DataFrame) -> Iterator[bytes]:
    for frame in (names.to_frame().transpose(), *body.iter_slices(_BATCH_ROWS)):
        batch = io.BytesIO()
        pl.DataFrame(list(map(clock_texts, frame))).write_csv(batch, include_header=False)
        yield batch.getvalue()
