"""Copies a scored file's own columns to a format that has types, where no cell may be altered."""

import polars as pl

from gaintree.cli.spreadsheet import OutputColumn
from gaintree.data.reading.grid import Grid
from gaintree.data.reading.inference import infer_types
from gaintree.data.reading.numbers import first_twin
from gaintree.data.reading.options import FileOptions, ReadOptions
from gaintree.data.reading.scoring import ScoringTable
from gaintree.data.spelling import sources_among
from gaintree.errors import DataError
from gaintree.tree.schema import Schema

# What a number would lose: leading zeros, a telephone number's plus, a 16th digit, or a unit.
_MORE_THAN_A_NUMBER = r"^\s*(?:0\d|\+[\d ]{8,}$)|^\D*\d{16,}\s*$|[\p{L}\p{So}--eE]"
_ZONE = r":\d\d(?:[.,]\d+)? ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)\s*$"


def typed_columns(table: ScoringTable, schema: Schema, file: FileOptions) -> list[OutputColumn]:
    """Typed cells stay as they are. Text files give numbers and dates, as the tree read them."""
    grid = table.grid
    known = {column.name: column for column in (*schema.columns, schema.target)}
    names = {source: name for name, source in sources_among(known, grid.cells.columns).items()}
    options = ReadOptions(decimal=file.decimal, date_order=file.date_order)
    columns = []
    for cells in grid.cells:
        name = names.get(cells.name, "")
        column = OutputColumn(cells, grid.stored.get(cells.name))
        is_untyped = grid.separator or grid.declared.get(cells.name) == "number"
        has_words = name and any(isinstance(level, str) for level in known[name].levels[:1])
        if is_untyped and cells.dtype == pl.String and not has_words:
            is_read = name in table.frame.columns
            values = table.frame[name] if is_read else _inferred(grid, cells, options)
            column = _with_values(cells.replace("", None), values)
        columns.append(column._replace(is_named=cells.name not in table.unnamed))
    return columns


def _inferred(grid: Grid, cells: pl.Series, options: ReadOptions) -> pl.Series:
    """A column as learning would read it; as it is, if that is in doubt."""
    alone = Grid(cells.to_frame(), lambda _: grid.place(0), separator=grid.separator)
    try:
        values = infer_types(alone, options).frame.to_series()
    except DataError:
        return cells
    # Versions such as 1.1 and 1.10 would become one.
    return cells if values.dtype.is_float() and first_twin(cells) else values


def _with_values(cells: pl.Series, values: pl.Series) -> OutputColumn:
    read = cells.filter(values.is_not_null())
    if values.dtype == pl.Datetime and read.str.contains(_ZONE).any():
        return OutputColumn(cells, values.dt.replace_time_zone("UTC"))
    if values.dtype.is_temporal() or values.dtype == pl.Boolean:
        return OutputColumn(cells, values)
    if not values.dtype.is_numeric() or read.str.contains(_MORE_THAN_A_NUMBER).any():
        return OutputColumn(cells)
    # A number that the tree takes for a blank, such as -999, is still the file's.
    values = values.fill_null(cells.cast(values.dtype, strict=False))
    return OutputColumn(cells, values, _number_format(read, whole=values.dtype.is_integer()))


def _number_format(texts: pl.Series, *, whole: bool) -> str:
    """One that shows the percent sign or the currency, if the texts have one."""
    signed = texts.filter(texts.str.contains(r"[%％\p{Sc}]")).head(1)
    if signed.is_empty():
        return ""
    currency, digits = signed.str.extract(r"(\p{Sc})").item(), "#,##0" if whole else "#,##0.00"
    if currency is None:
        return "0.00%"
    is_before = signed.str.contains(r"\p{Sc}.*\d").item()
    return f'"{currency}"{digits}' if is_before else f'{digits} "{currency}"'
