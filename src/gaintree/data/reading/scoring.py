"""Reads a file, or typed text, by a model's column types, with no new guesses."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from gaintree.data.notation import Notation, assumption
from gaintree.data.reading.blanks import BLANKS, as_texts, distinct_texts, map_cells, number_blanks
from gaintree.data.reading.choice import FileNotation
from gaintree.data.reading.formats import read_grid, refuse_a_forked_process
from gaintree.data.reading.grid import Grid
from gaintree.data.reading.layout import NO_HEADER
from gaintree.data.reading.numbers import MARKS, plain_numbers
from gaintree.data.reading.options import FileOptions, ReadOptions, find_column
from gaintree.data.reading.quantities import (
    ColumnReader,
    Quantity,
    TypedColumn,
    notices_of,
    quantity_of,
    read_columns,
)
from gaintree.data.spelling import PADDING, as_text, level_spelt, match_names, sources_among
from gaintree.data.units import Doubt, Settled, doubt_about
from gaintree.data.values import some_names
from gaintree.errors import DataError
from gaintree.files import PathLike
from gaintree.messages import Cell, Message, Option
from gaintree.options import values_of
from gaintree.tree.schema import Column, Schema


@dataclass(frozen=True)
class ScoringTable:
    """A file that a model is to score.

    Attributes:
        as_typed: Every column of the file, with its cells as they were written.
        frame: The wanted columns, under the model's names and in its types.
        notices: What was assumed or skipped, a line each.
        unnamed: The columns of `as_typed` whose header cell is empty.
        grid: The cells of `as_typed`, with what the file says of their types.
    """

    as_typed: pl.DataFrame
    frame: pl.DataFrame
    notices: tuple[Message, ...]
    unnamed: frozenset[str]
    grid: Grid


def read_for(
    schema: Schema,
    path: PathLike | ScoringTable,
    options: FileOptions | None = None,
    wanted: Sequence[Column] | None = None,
    doubts: Mapping[str, Doubt] | None = None,
    optional: Sequence[Column] = (),
) -> ScoringTable:
    """A file, read as the model's training file was.

    Args:
        schema: The model's.
        path: As for `read_table`; or an earlier answer for the same columns, to use again.
        options: Overrides for the reader.
        wanted: The columns that the file must have, the target among them if it is needed. By
            default, whichever of the model's columns it has.
        doubts: The model's; by default, what its columns tell without its thresholds.
        optional: More columns to read, if the file has them.
    """
    options = ReadOptions(**values_of(options, FileOptions))
    known = {each.name: _known_cells(each) for each in schema.columns}
    grid = path.grid if isinstance(path, ScoringTable) else read_grid(path, options, known)
    grid = _named_by_position(grid, schema)
    sources = sources_among([*schema.positions, schema.target.name], grid.cells.columns)
    if wanted is None:
        wanted = [column for column in schema.columns if column.name in sources]
    if lacking := [column.name for column in wanted if column.name not in sources]:
        is_named = grid.header or (grid.typed and not grid.unnamed)
        naming = Message("Name its columns with {option}", option=Option("names", ...))
        raise DataError(
            "The model needs {lacking}, which the file lacks: its columns are {names}. {remedy}.",
            lacking=some_names(lacking),
            names=some_names(grid.cells.columns),
            remedy=Message("Add or rename them") if is_named else naming,
        )
    if isinstance(path, ScoringTable):
        return path
    columns = {sources[each.name]: each for each in (*wanted, *optional) if each.name in sources}
    missing = options.missing_by_column(grid.cells.columns)

    def read(source: str, file_notation: FileNotation | None) -> TypedColumn:
        column = columns[source]
        trained = Notation.parse(column.notation)
        blanks = [*trained.missing, *missing[source]]
        reader = ColumnReader(grid, source, options, blanks, file_notation, trained)
        doubt = doubt_about(column) if doubts is None else doubts.get(column.name)
        return _read_as(reader, column, trained, doubt)

    typed = read_columns(grid, list(columns), read)
    frame = pl.DataFrame([typed[source].values.alias(columns[source].name) for source in columns])
    unnamed = grid.unnamed if grid.header else frozenset()
    return ScoringTable(grid.cells, frame, (*grid.notices, *notices_of(typed)), unnamed, grid)


def parse_row(
    schema: Schema, cells: Mapping[str, str], tested: Collection[int] | None = None
) -> dict[str, Any]:
    """Typed texts, by column name, as the values that they would be in a file.

    Given the positions of the `tested` columns, any other is left out, whatever it holds.
    """
    row = {}
    for typed, text in cells.items():
        at = schema.positions[find_column(typed.strip(), [*schema.positions], Message("The row"))]
        if tested is None or at in tested:
            row[schema.columns[at].name] = parse_cell(schema.columns[at], as_text(text))
    return row


def parse_cell(column: Column, text: str, *, lenient: bool = False) -> object:
    """One text as a file's. Someone who types it would rather hear of a slip than be `lenient`."""
    refuse_a_forked_process()
    grid = Grid(pl.DataFrame({column.name: [text]}), lambda _: Message("the row"))
    trained = Notation.parse(column.notation)
    trained = trained.but(lenient=lenient and trained.lenient)
    reader = ColumnReader(grid, column.name, ReadOptions(), trained.missing, {}, trained)
    try:
        value = _read_as(reader, column, trained, doubt_about(column)).values.item()
    except DataError:
        # The reader's own remedies are options that only a file has.
        raise DataError(
            "Column {name!r} holds {cell} in the row. Write {example}, or ? for a blank.",
            name=column.name,
            cell=Cell(text[:60]),
            example=example_of(column, trained),
        ) from None
    return Settled(value) if isinstance(value, float) else value


def example_of(column: Column, trained: Notation) -> Message:
    """What a cell of a column should look like, such as `a number such as 12.5%`."""
    if column.kind in {"date", "datetime"}:
        return Message("a date such as {it}", it="2024-01-31" + " 09:30" * (column.kind != "date"))
    if column.levels and isinstance(column.levels[0], bool):
        return Message("true or false")
    if trained.clock:
        return Message("a time such as 09:30")
    suffix = "%" if trained.unit == "%" else "K" * bool(trained.scaled)
    number = f"12.5{suffix}" if suffix else "1234.5"
    return Message(
        "a number such as {it}", it=number.replace(".", MARKS[trained.decimal or "point"][0])
    )


def _known_cells(column: Column) -> tuple[object, ...]:
    return (*column.levels, *Notation.parse(column.notation).missing)


def _named_by_position(grid: Grid, schema: Schema) -> Grid:
    """A file with no names, or a model with none, matched by position if that is safe."""
    names, n_inputs = grid.cells.columns, len(schema.columns)
    if (schema.named and grid.unnamed != set(names)) or match_names(schema.positions, names):
        return grid
    ends_with_classes = len(names) == n_inputs + 1 and set(
        distinct_texts(as_texts(grid.cells.to_series(-1)), ()).text
    ) <= set(map(str, schema.target.codes))
    if len(names) != n_inputs and not ends_with_classes:
        return grid
    new = dict(zip(names, [*schema.positions, schema.target.name], strict=False))
    notices = [notice for notice in grid.notices if notice.kind != NO_HEADER.kind]
    notices.append(
        Message(
            "Took the columns by position as {names} ({option} to override).",
            names=some_names(list(new.values())),
            option=Option("names", ...),
        )
    )
    return replace(grid.renamed(new), notices=tuple(notices))


def _read_as(
    reader: ColumnReader, column: Column, trained: Notation, doubt: Doubt | None
) -> TypedColumn:
    cells = reader.cells
    is_text = cells.dtype in (pl.String, pl.Categorical, pl.Enum)
    if not is_text:
        cells = reader.without_blanks(cells)
    if column.is_categorical and not (column.levels and type(column.levels[0]) in {int, float}):
        if cells.dtype == pl.String and (trained.order or trained.century or trained.forms):
            cells = reader.demand("date").values  # classes that are dates
        return TypedColumn(_levels(reader, as_texts(cells), column))
    if not is_text:
        return _as_trained(reader, TypedColumn(cells), trained, doubt)
    cells = cells.cast(pl.String)
    reader = reader._replace(grid=replace(reader.grid, cells=cells.to_frame()))
    if column.kind in {"date", "datetime"}:
        return _as_trained(reader, reader.demand("date"), trained, doubt)
    has_points = (reader.options.decimal or trained.decimal) != "comma"
    is_plain = has_points and reader.name not in reader.grid.stored
    if is_plain and (numbers := plain_numbers(cells)) is not None:
        return _as_trained(reader, TypedColumn(reader.without_blanks(numbers)), trained, doubt)
    if not cells.head(100).str.contains("[0-9]").any():
        # A loader makes booleans of a column of 0 and 1, and writes them back as words.
        distinct = distinct_texts(cells, reader.missing)
        raw, text, _ = distinct.where(~number_blanks(distinct.text))
        if len(raw) and (words := text.str.to_lowercase()).is_in(["true", "false"]).all():
            return TypedColumn(map_cells(cells, raw, (words == "true").cast(pl.Int64)))
    kind: Quantity = "time" if trained.clock else "number"
    return _as_trained(reader, reader.demand(kind, lenient=trained.lenient), trained, doubt)


def _as_trained(
    reader: ColumnReader, column: TypedColumn, trained: Notation, doubt: Doubt | None
) -> TypedColumn:
    """Numbers or dates, with a notice of each way in which they are written unlike training's."""
    found, values = column.notation, column.values
    news = [each for each in column.assumptions if each not in set(trained.assumptions())]
    if found.decimal == "point" and trained.decimal == "comma":
        news.append(
            assumption(
                "Read decimal points in {columns} ({option} to override).",
                option=Option("decimal", ...),
            )
        )
    if quantity_of(values) == "number" and values.count():
        is_typed = reader.cells.dtype != pl.String or reader.name in reader.grid.stored
        if trained.unit == "%" and not found.unit:
            if not is_typed:
                among = Message("but held percentages in training")
                reader.check_fractions(values, among, strictly=True)
            news.append(assumption("Read the numbers in {columns} as fractions: 0.05 is 5%."))
        elif trained.unit and not found.unit and not is_typed:
            news.append(
                assumption(
                    "Took the numbers in {columns} to be in {unit}, as in training.",
                    unit=Cell(trained.unit),
                )
            )
        # Text settles the doubt if it shows the unit, or what its points are.
        shows_unit = found.unit == "%" or found.scaled
        if doubt and not shows_unit and (reader.cells.dtype != pl.String or doubt.share):
            numbers = values if values.dtype == pl.Int64 else values.cast(pl.Float64)
            doubt.check(reader.name, numbers.to_numpy(), reader.grid.place)
    return replace(column, assumptions=tuple(news))


def _levels(reader: ColumnReader, cells: pl.Series, column: Column) -> pl.Series:
    """Each cell as the level that it spells. One that spells none stays as it is."""
    distinct = distinct_texts(cells, reader.missing)
    if column.levels and isinstance(column.levels[0], bool):
        raw, text, _ = distinct.where(~number_blanks(distinct.text))
        truths = pl.Series(list(map(column.level_meant, text)), dtype=pl.Boolean)
        if len(strays := text.filter(truths.is_null())):
            raise DataError("{cell}. Give true, false or a blank.", cell=reader.cell(strays[0]))
        return map_cells(cells, raw, truths)

    def spelt(*, by_value: bool) -> pl.Series:
        found = [level_spelt(raw, column, by_value=by_value) for raw in distinct.raw]
        levels = pl.Series(found, dtype=pl.String).fill_null(distinct.text)
        return map_cells(cells, distinct.raw, levels)

    levels = spelt(by_value=False)
    stored = reader.grid.stored.get(reader.name, reader.cells)
    if stored.dtype.is_numeric():
        levels = spelt(by_value=True).zip_with(stored.is_not_null(), levels)
    if distinct.blanks.is_empty():
        return levels
    # A model fitted in Python may have a level that a file would take for a blank. Only in a
    # format that types its text does an empty one differ from none.
    is_typed = reader.name in reader.grid.declared or reader.cells.dtype == pl.Enum
    own = pl.Series(column.levels, dtype=pl.String)
    own = own.filter(own.str.strip_chars(PADDING).is_in(BLANKS) & ((own != "") | is_typed))
    own = own.filter(~own.is_in(reader.missing))
    return levels if own.is_empty() else cells.zip_with(cells.is_in(own.implode()), levels)
