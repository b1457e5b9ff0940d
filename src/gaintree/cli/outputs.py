"""Writes a table in the format that its file's name asks for: a workbook, Parquet, or else CSV."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from gaintree.cli.console import guard_output
from gaintree.cli.spreadsheet import OutputColumn, write_csv
from gaintree.data.reading.blanks import distinct_texts, number_blanks, vague_blanks
from gaintree.errors import ParameterError
from gaintree.files import atomic_writer

WORKBOOK, PARQUET = ".xlsx", ".parquet"
_NOT_WRITTEN = {".xls", ".xlsm", ".xlsb", ".ods", ".arff", ".json", ".gz"}


def suffix_of(output: Path | None) -> str:
    """What decides the format."""
    return output.suffix.lower() if output else ""


def guard_table_output(output: Path | None, *inputs: Path) -> None:
    """`guard_output`, and refuse a name that promises a format which is not written."""
    if output is not None:
        guard_output(output, *inputs)
        if suffix_of(output) in _NOT_WRITTEN:
            raise ParameterError(
                "Tables are written as CSV, xlsx or Parquet. Give -o a name such as {stem}.xlsx.",
                stem=output.stem,
            )


def write_table(
    columns: Sequence[OutputColumn],
    output: Path | None,
    *,
    sheet: str,
    notes: Sequence[str] = (),
    raw: bool = False,
) -> None:
    """Write the file whole or not at all. Only a workbook has a place for `notes`."""
    header = [column.cells.name * column.is_named for column in columns]
    if output and suffix_of(output) == WORKBOOK:
        from gaintree.cli.workbook import write_workbook

        write_workbook(header, columns, output, sheet, notes)
    elif output and suffix_of(output) == PARQUET:
        with atomic_writer(output) as stream:
            pl.DataFrame(list(map(_of_one_type, columns))).write_parquet(stream)
    else:
        write_csv(header, [column.cells for column in columns], output, raw=raw)


def _of_one_type(column: OutputColumn) -> pl.Series:
    """The values, unless that would lose a text which is no blank."""
    cells, values = column.cells, column.values
    if values is None:
        return cells
    others = distinct_texts(cells.filter(values.is_null()), ()).text
    is_whole = (number_blanks(others) | vague_blanks(others)).all()
    return values.alias(cells.name) if is_whole else cells
