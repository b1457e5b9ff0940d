"""Puts a table's rows into a workbook's first sheet, a column at a time.

XlsxWriter takes a Python call for each cell, which is several times slower. So it writes all but
the rows, and a last row of blank cells from which the others take their places and styles.
"""

import re
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import polars as pl

_SHEET = "xl/worksheets/sheet1.xml"
_SLICE_CELLS = 500_000
# ECMA-376 writes a character that XML forbids as _xHHHH_. XML would also change a carriage return.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}


def write_with_rows(
    book: IO[bytes],
    columns: Sequence[tuple[pl.Series, pl.Series]],
    heights: pl.Series,
    output: IO[bytes],
) -> None:
    """Copy a workbook, given each column's numbers and texts, and each row's height or null."""
    with (
        zipfile.ZipFile(book) as given,
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as archive,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    ):
        for name in given.namelist():
            part = Path(given.extract(name, folder))
            if name == _SHEET and len(heights):
                start, _, rest = part.read_bytes().rpartition(b"<row ")
                blanks, _, end = rest.partition(b"</row>")
                places = re.findall(r'<c r="([A-Z]+)\d+" s="(\d+)"', blanks.decode())
                with part.open("wb") as sheet:
                    sheet.write(start)
                    sheet.writelines(_rows(columns, places, heights))
                    sheet.write(end)
            archive.write(part, name)


def _rows(
    columns: Sequence[tuple[pl.Series, pl.Series]],
    places: Sequence[tuple[str, str]],
    heights: pl.Series,
) -> Iterator[bytes]:
    row = pl.col("row")
    table = {"row": pl.int_range(2, len(heights) + 2, eager=True).cast(pl.String), "ht": heights}
    parts = [
        pl.format('<row r="{}"', row),
        pl.format(' ht="{}" customHeight="1"', "ht"),
        pl.lit(">"),
    ]
    for (letters, style), kinds in zip(places, columns, strict=True):
        for cells in filter(pl.Series.count, kinds):
            table[key := str(len(table))] = cells
            content = _content(pl.col(key), cells.dtype)
            parts.append(pl.format(f'<c r="{letters}{{}}" s="{style}"{{}}</c>', row, content))
    rows = pl.concat_str(*parts, pl.lit("</row>"), ignore_nulls=True).str.join()
    for some in pl.DataFrame(table).iter_slices(_SLICE_CELLS // len(table) + 1):
        yield some.select(rows.cast(pl.Binary)).item()


def _content(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """The rest of each cell's element. A text is never a formula or a link."""
    if dtype == pl.Boolean:
        return pl.format(' t="b"><v>{}</v>', cells.cast(pl.Int8))
    if dtype != pl.String:
        return pl.format("><v>{}</v>", cells.cast(pl.String).str.strip_suffix(".0"))
    texts = cells.str.replace_all("_x[0-9A-Fa-f]{4}_", "_x005F${0}").str.replace_many(_ESCAPES)
    return pl.format(' t="inlineStr"><is><t xml:space="preserve">{}</t></is>', texts)
