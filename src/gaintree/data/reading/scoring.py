"""Reads a file, or typed text, by a model's column types, with no new guesses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from gaintree.data.reading.blanks import distinct_texts, number_blanks, spread
from gaintree.data.reading.formats import read_grid
from gaintree.data.reading.grid import Grid
from gaintree.data.reading.notation import Notation
from gaintree.data.reading.numbers import plain_numbers
from gaintree.data.reading.options import ReadOptions, as_text, find_column, match_names
from gaintree.data.reading.quantities import Quantities, QuantityReader, read_with_habit
from gaintree.data.reading.words import is_word, text_key
from gaintree.data.values import some_names
from gaintree.errors import DataError
from gaintree.files import PathLike
from gaintree.tree.schema import Column, Schema

_BOOLEANS = {"true": True, "false": False, "1": True, "0": False, "1.0": True, "0.0": False}


@dataclass(frozen=True)
class ScoringTable:
    """A file that a model is to score.

    Attributes:
        as_typed: Every column of the file, with its cells as they were written.
        frame: The wanted columns, under the model's names and in its types.
        notices: What was assumed or skipped, a line each.
        unnamed: The columns of `as_typed` whose header cell is empty.
    """

    as_typed: pl.DataFrame
    frame: pl.DataFrame
    notices: tuple[str, ...]
    unnamed: frozenset[str]


def read_for(
    schema: Schema,
    path: PathLike,
    options: ReadOptions | None = None,
    wanted: Sequence[Column] | None = None,
) -> ScoringTable:
    """A file, read as the model's training file was.

    Args:
        schema: The model's.
        path: As for `read_table`.
        options: Those about a column's type are not used.
        wanted: The columns that the file must have, the target among them if it is needed. By
            default, whichever of the model's columns it has.
    """
    options = options or ReadOptions()
    grid = read_grid(path, options, list(schema.positions))
    grid = _named_by_position(grid, schema)
    known = [*schema.positions, schema.target.name]
    sources = match_names(known, grid.cells.columns)
    # Where the model has both x and X, neither may stand in for the other.
    exact = set(known)
    sources = {
        name: found for name, found in sources.items() if found == name or found not in exact
    }
    if wanted is None:
        wanted = [column for column in schema.columns if column.name in sources]
    if lacking := [column.name for column in wanted if column.name not in sources]:
        remedy = "Add or rename them" if grid.header else "Name its columns with --names"
        raise DataError(
            f"The model needs {some_names(lacking)}, which the file lacks: its columns are "
            f"{some_names(grid.cells.columns)}. {remedy}."
        )
    frame = _typed(grid, {sources[column.name]: column for column in wanted}, options)
    unnamed = grid.unnamed if grid.header else frozenset()
    return ScoringTable(grid.cells, frame, grid.notices, unnamed)


def parse_row(schema: Schema, cells: Mapping[str, str]) -> dict[str, Any]:
    """Typed texts, by column name, as the values that they would be in a file."""
    names = list(schema.positions)
    texts = {find_column(typed.strip(), names, "The row"): text for typed, text in cells.items()}
    return {
        name: _parse_cell(schema.columns[schema.positions[name]], as_text(text))
        for name, text in texts.items()
    }


def _parse_cell(column: Column, text: str) -> object:
    grid = Grid(pl.DataFrame({column.name: [text]}), lambda _: "the row")
    try:
        return _typed(grid, {column.name: column}, ReadOptions()).item()
    except DataError:
        # The reader's own remedies are options that only a file has.
        raise DataError(
            f"Column {column.name!r} holds {text[:60]!r} in the row. "
            f"Write {_example(column)}, or ? for a blank."
        ) from None


def _example(column: Column) -> str:
    if column.kind in {"date", "datetime"}:
        return f"a date such as 2024-01-31{' 09:30' * (column.kind == 'datetime')}"
    if column.levels and isinstance(column.levels[0], bool):
        return "true or false"
    return f"a number such as {'12.5%' if Notation.parse(column.notation).unit == '%' else 1234.5}"


def _named_by_position(grid: Grid, schema: Schema) -> Grid:
    """A file with no names, or a model with none, matched by position if that is safe."""
    names, n_inputs = grid.cells.columns, len(schema.columns)
    if (schema.named and grid.unnamed != set(names)) or match_names(schema.positions, names):
        return grid
    ends_with_classes = len(names) == n_inputs + 1 and set(
        distinct_texts(grid.cells.to_series(-1).cast(pl.String), ()).text
    ) <= set(map(str, schema.target.codes))
    if len(names) != n_inputs and not ends_with_classes:
        return grid
    new = dict(zip(names, [*schema.positions, schema.target.name], strict=False))
    notices = [notice for notice in grid.notices if not notice.startswith("No header")]
    notices.append(
        f"Took the columns by position as {some_names(list(new.values()))} (--names to override)."
    )
    return replace(grid, cells=grid.cells.rename(new), notices=tuple(notices), unnamed=frozenset())


def _typed(grid: Grid, columns: Mapping[str, Column], options: ReadOptions) -> pl.DataFrame:
    """The grid's columns, each read as the model's column that it stands for."""
    typed: dict[str, pl.Series] = {}

    def read(reader: QuantityReader, source: str) -> Notation:
        column = columns[source]
        values, notation = _read_as(reader, grid.cells[source], column)
        typed[source] = values.alias(column.name)
        return notation

    read_with_habit(QuantityReader(grid, options), list(columns), read)
    return pl.DataFrame([typed[source] for source in columns])


def _read_as(reader: QuantityReader, cells: pl.Series, column: Column) -> Quantities:
    trained = Notation.parse(column.notation)
    missing = (*trained.missing, *reader.options.missing)
    level_type = type(column.levels[0]) if column.levels else float
    if cells.dtype != pl.String and not cells.dtype.is_nested():
        cells = reader.finite(cells, missing)
        if level_type is not str and cells.dtype not in (pl.Categorical, pl.Enum):
            return Quantities(cells, Notation())
        cells = cells.cast(pl.String)
    if cells.dtype != pl.String:
        raise DataError(f"Column {cells.name!r} holds lists or records, not single values.")
    if level_type is str:
        return Quantities(_levels(cells, column, missing), Notation())
    if level_type is bool:
        return Quantities(_booleans(reader.grid, cells, missing), Notation())
    is_date = column.kind in {"date", "datetime"}
    plain = None if is_date or reader.options.decimal == "comma" else plain_numbers(cells)
    if plain is not None:
        decimal = Notation("point" if plain.dtype.is_float() else None)
        return Quantities(reader.finite(plain, missing), decimal)
    reader = reader._replace(habit=_habit(reader, trained, cells))
    return reader.demand(cells.name, "date" if is_date else "number", missing, trained.unit or None)


def _habit(reader: QuantityReader, trained: Notation, cells: pl.Series) -> Notation:
    """What settles a column with two readings: the file's other columns, and then training."""
    if not reader.settled:
        return reader.habit
    # Training speaks only for the marks that it saw.
    own_mark = "," if trained.decimal == "comma" else "."
    speaks = trained.grouped or cells.str.contains(own_mark, literal=True).any()
    decimal = (trained.decimal or "point") if speaks else None
    return Notation(reader.habit.decimal or decimal, order=reader.habit.order or trained.order)


def _levels(cells: pl.Series, column: Column, missing: Sequence[str]) -> pl.Series:
    """Each cell as the level that it spells; one that spells none stays as it is."""
    raw, text, _ = distinct_texts(cells, missing)
    # A model fitted in Python may have a level that a file would take for a blank.
    blank_levels = pl.Series(
        [each for each in ("?", "？") if each in column.codes], dtype=pl.String
    )
    raw, text = pl.concat([raw, blank_levels]), pl.concat([text, blank_levels])
    levels = pl.Series(column.levels, dtype=pl.String)
    found = raw.set(~raw.is_in(levels.implode()), None)
    if found.has_nulls():
        spelt = pl.Series([*column.levels, *column.spellings], dtype=pl.String)
        meant = pl.Series([*column.levels, *column.spellings.values()], dtype=pl.String)
        keys, known = text_key(text), text_key(spelt).str.strip_chars()
        found = found.fill_null(_lookup(keys, known, meant))
        if any(map(is_word, levels.head(1000))):
            found = found.fill_null(
                _lookup(keys.str.to_lowercase(), known.str.to_lowercase(), meant)
            )
        found = found.fill_null(_lookup(_whole_text(keys), _whole_text(known), meant))
    return spread(cells, raw, found.fill_null(text))


def _whole_text(texts: pl.Series) -> pl.Series:
    """`2.0` as `2`, which is what a tool that took the levels for numbers makes of them."""
    return texts.str.replace(r"^(-?[0-9]+)\.0+$", "$1")


def _lookup(keys: pl.Series, known: pl.Series, levels: pl.Series) -> pl.Series:
    """The level of each key; null if none, or more than one, has that key."""
    pairs = pl.DataFrame({"key": known, "level": levels}).unique()
    pairs = pairs.filter(pl.col("key").is_unique())
    return spread(keys, pairs["key"], pairs["level"])


def _booleans(grid: Grid, cells: pl.Series, missing: Sequence[str]) -> pl.Series:
    distinct = distinct_texts(cells, missing)
    raw, text, _ = distinct.where(~number_blanks(distinct.text))
    values = pl.Series([_BOOLEANS.get(each.lower()) for each in text], dtype=pl.Boolean)
    if len(strays := text.filter(values.is_null())):
        raise DataError(f"{grid.cell(cells.name, strays[0])}. Give true, false or a blank.")
    return spread(cells, raw, values)
