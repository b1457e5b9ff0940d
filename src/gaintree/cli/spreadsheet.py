"""Writes CSV that a spreadsheet opens rightly: no text becomes a formula, and none is garbled."""

import codecs
import io
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from gaintree.cli.console import emit
from gaintree.files import atomic_writer
from gaintree.tree.conditions import label_text

_FORMULA = r"^\s*[-+=@＝]"
# Signed numbers, in any country's notation, and signs that stand alone.
_HARMLESS = r"^\s*(?:[-+]+|[-+] ?\p{Sc}?[0-9.,' \u00a0\u202f]+(?:[eE][-+]?[0-9]+)? ?[%\p{Sc}]?)\s*$"
_BATCH_ROWS = 100_000


def write_csv(header: Sequence[str], columns: Sequence[pl.Series], output: Path | None) -> None:
    """Write the columns to a file, or to standard output."""
    names = _cells(pl.Series(header, dtype=pl.String))
    body = pl.DataFrame([_cells(each).alias(str(at)) for at, each in enumerate(columns)])
    # Excel reads UTF-8 only after this mark. Other programs stumble on it, so ASCII goes without.
    texts = [names, *(each for each in body if each.dtype == pl.String)]
    is_ascii = all(each.str.len_bytes().sum() == each.str.len_chars().sum() for each in texts)
    mark = b"" if is_ascii else codecs.BOM_UTF8
    if output is not None and str(output) != "-":
        with atomic_writer(output) as stream:
            stream.write(mark)
            stream.writelines(_batches(names, body))
    elif sys.stdout.isatty():
        for batch in _batches(names, body):
            emit("\n".join(map(label_text, batch.decode().removesuffix("\n").split("\n"))))
    else:
        stdout = sys.stdout.buffer
        is_new_file = stdout.seekable() and stdout.tell() == 0
        stdout.write(mark * is_new_file)
        stdout.writelines(_batches(names, body))
        stdout.flush()


def _cells(column: pl.Series) -> pl.Series:
    """The column as it is to be written. An apostrophe makes a spreadsheet take a cell as text."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        cells = [None if cell is None else str(cell) for cell in column.to_list()]
        column = pl.Series(cells, dtype=pl.String)
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    text = column.cast(pl.String).replace("", None)
    is_formula = text.str.contains(_FORMULA).fill_null(False)
    if not is_formula.any():
        return text
    return ("'" + text).zip_with(is_formula & ~text.str.contains(_HARMLESS).fill_null(True), text)


def _batches(names: pl.Series, body: pl.DataFrame) -> Iterator[bytes]:
    for frame in (names.to_frame().transpose(), *body.iter_slices(_BATCH_ROWS)):
        batch = io.BytesIO()
        frame.write_csv(batch, include_header=False)
        yield batch.getvalue()
