"""Judges the type of each column of a grid, on all of its cells."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from gaintree.data.reading.blanks import Distinct, distinct_texts
from gaintree.data.reading.dates import plain_dates
from gaintree.data.reading.grid import PADDING, Grid
from gaintree.data.reading.notation import Notation
from gaintree.data.reading.numbers import plain_numbers
from gaintree.data.reading.options import ReadOptions, find_columns
from gaintree.data.reading.quantities import Doubt, Quantities, QuantityReader, read_with_habit
from gaintree.data.reading.words import Case, are_clean_labels, read_words
from gaintree.data.values import some_names
from gaintree.errors import DataError, ParameterError
from gaintree.tree.schema import Column, Schema

_ORDER_WORDS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}


@dataclass(frozen=True)
class TypedTable:
    """A file as a frame, with what the reader did to it.

    Attributes:
        notices: What was assumed or skipped, a line each.
        spellings: By column, the level that each other spelling was read as.
        notations: By column, how its numbers, dates and blanks were written.
        place: Says where a row is in the file, such as `line 12`.
    """

    frame: pl.DataFrame
    notices: tuple[str, ...]
    spellings: Mapping[str, Mapping[str, str]]
    notations: Mapping[str, Notation]
    place: Callable[[int], str]

    def describe(self, schema: Schema) -> Schema:
        """A schema learned from this frame, with how the file wrote each of its columns."""
        columns = tuple(map(self._describe, schema.columns))
        return replace(schema, columns=columns, target=self._describe(schema.target))

    def _describe(self, column: Column) -> Column:
        spellings = self.spellings.get(column.name, {})
        return replace(
            column,
            spellings={text: level for text, level in spellings.items() if level in column.codes},
            notation=self.notations[column.name].text(),
        )


def infer_types(grid: Grid, options: ReadOptions) -> TypedTable:
    """The grid with numbers, dates and blanks as such, and one spelling for each category."""
    names = grid.cells.columns
    ignored = find_columns(options.ignore, names, "--ignore")
    categorical = find_columns(options.categorical, names, "--categorical")
    numeric = find_columns(options.numeric, names, "--numeric")
    if both := sorted(categorical & numeric):
        raise ParameterError(f"{some_names(both)} cannot be both categorical and numeric.")
    case: dict[str, Case] = {
        **dict.fromkeys(find_columns(options.merge_case, names, "--merge-case"), "merge"),
        **dict.fromkeys(find_columns(options.keep_case, names, "--keep-case"), "keep"),
    }
    kinds = {
        **grid.declared,
        **dict.fromkeys(categorical, "category"),
        **dict.fromkeys(numeric, "number"),
    }
    kept = [name for name in names if name not in ignored]
    judge = _Judge(dict(zip(names, grid.cells, strict=True)), kinds, case)
    read_with_habit(QuantityReader(grid, options), kept, judge.read)
    notations = {
        name: judge.notations[name]._replace(missing=tuple(options.missing)) for name in kept
    }
    notices = (*grid.notices, *_conventions(notations), *filter(None, map(judge.notices.get, kept)))
    frame = pl.DataFrame([judge.columns[name] for name in kept])
    return TypedTable(frame, notices, judge.spellings, notations, grid.place)


@dataclass
class _Judge:
    """Replaces each of `columns` by its typed form, and notes how it was written."""

    columns: dict[str, pl.Series]
    kinds: Mapping[str, str]
    case: Mapping[str, Case]
    spellings: dict[str, Mapping[str, str]] = field(default_factory=dict)
    notations: dict[str, Notation] = field(default_factory=dict)
    notices: dict[str, str] = field(default_factory=dict)

    def read(self, reader: QuantityReader, name: str) -> Notation:
        self.columns[name], self.notations[name] = self._typed(reader, self.columns[name])
        return self.notations[name]

    def _typed(self, reader: QuantityReader, column: pl.Series) -> Quantities:
        name, missing, kind = column.name, reader.options.missing, self.kinds.get(column.name)
        column = _quickly_typed(reader, column, is_category=kind == "category")
        if column.dtype == pl.String and kind is None and not missing:
            column = column if (dates := plain_dates(column)) is None else dates
        if column.dtype != pl.String:
            return Quantities(column, Notation("point" if column.dtype.is_float() else None))
        if kind == "number":
            return reader.demand(name, "number", missing, None)
        if not missing and are_clean_labels(column):
            return Quantities(column, Notation())
        distinct = distinct_texts(column, missing)
        if kind is None and distinct.raw.is_empty():
            return Quantities(pl.Series(name, dtype=pl.Float64).clear(len(column)), Notation())
        judged = None if kind == "category" else reader.judge(name, distinct)
        if isinstance(judged, Quantities):
            return judged
        if isinstance(judged, Doubt):
            self.notices[name] = (
                f"{reader.grid.cell(name, judged.text)}, {judged.reason}, so the column is read "
                "as categories (--numeric to read numbers, --missing for a blank)."
            )
        return Quantities(self._words(reader.grid, column, distinct), Notation())

    def _words(self, grid: Grid, column: pl.Series, distinct: Distinct) -> pl.Series:
        name = column.name
        column, self.spellings[name] = read_words(column, distinct, self.case.get(name), grid.place)
        for text, level in self.spellings[name].items():
            if name not in self.case and _differ_in_case(text.strip(PADDING), level):
                self.notices[name] = (
                    f"In column {name!r}, letter case makes no difference: {text.strip()!r} is "
                    f"{level!r} (--keep-case to keep them apart)."
                )
                break
        return column


def _quickly_typed(reader: QuantityReader, column: pl.Series, *, is_category: bool) -> pl.Series:
    """A column that the file typed, or of plain numbers, in its final type; any other as text."""
    if column.dtype.is_nested():
        raise DataError(
            f"Column {column.name!r} holds lists or records. Leave it out with --ignore."
        )
    missing = reader.options.missing
    if column.dtype == pl.String:
        may_be_plain = not is_category and reader.options.decimal != "comma"
        numbers = plain_numbers(column) if may_be_plain else None
        return column if numbers is None else reader.finite(numbers, missing)
    column = reader.finite(column, missing)
    if is_category and column.dtype.is_numeric():
        return column.cast(pl.String).str.strip_suffix(".0")
    is_text = column.dtype == pl.Categorical or (is_category and column.dtype != pl.Enum)
    return column.cast(pl.String) if is_text else column


def _conventions(notations: Mapping[str, Notation]) -> list[str]:
    """A line for each way of writing numbers or dates that could have been taken otherwise."""
    columns: dict[str, list[str]] = {}
    for name, notation in notations.items():
        for way in _ways(notation):
            columns.setdefault(way, []).append(name)
    return [way.format(some_names(names)) for way, names in columns.items()]


def _ways(notation: Notation) -> Iterator[str]:
    if notation.decimal == "comma":
        yield "Read decimal commas in {} (--decimal to override)."
    elif notation.grouped:
        yield "Read commas as thousands marks in {} (--decimal to override)."
    if notation.unit == "%":
        yield "Read percentages as fractions in {}: 5% is 0.05."
    elif notation.unit:
        yield "Read the numbers in {} without their unit (--categorical to keep text)."
    if notation.order:
        yield f"Read dates as {_ORDER_WORDS[notation.order]} in {{}} (--date-order to override)."


def _differ_in_case(text: str, other: str) -> bool:
    return text != other and text.lower() == other.lower()
