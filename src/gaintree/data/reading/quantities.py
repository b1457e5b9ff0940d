"""Reads one column as numbers or dates, and names the cell that stands in the way."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal, NamedTuple

import polars as pl

from gaintree.data.reading.blanks import (
    Distinct,
    distinct_texts,
    missing_numbers,
    number_blanks,
    spread,
    vague_blanks,
)
from gaintree.data.reading.dates import read_dates
from gaintree.data.reading.grid import AmbiguityError, Grid
from gaintree.data.reading.notation import Notation, Reading
from gaintree.data.reading.numbers import first_code, read_numbers
from gaintree.data.reading.options import ReadOptions
from gaintree.errors import DataError
from gaintree.threads import Threads, thread_count

# Up to this many numbers may be levels, like 2 and 3 beside 5more.
FEW_LEVELS = 10
_THREADED_ROWS = 50_000
_INFINITY = r"^(?i)[-+]?(?:inf|infinity|∞)$"


class Quantities(NamedTuple):
    """A column of numbers or dates, and how they were written."""

    values: pl.Series
    notation: Notation


class Doubt(NamedTuple):
    """Why a column that looks like numbers was left as text."""

    text: str
    reason: str


class QuantityReader(NamedTuple):
    """Reads the columns of one grid.

    Attributes:
        habit: Settles a column that has two readings.
        settled: Whether there is no more to learn from other columns, so that custom must decide.
    """

    grid: Grid
    options: ReadOptions
    habit: Notation = Notation()
    settled: bool = False

    def judge(self, name: str, distinct: Distinct) -> Quantities | Doubt | None:
        """A text column as numbers or dates, if that is what it holds."""
        has_digit = distinct.text.str.contains(r"\d")
        if not has_digit.any():
            return None
        known = distinct.where(~number_blanks(distinct.text))
        if len(known.text) > FEW_LEVELS or known.text.str.contains(r"\d[-/.,]\d").any():
            known = known.where(~vague_blanks(known.text))
        reading = self._dates(known.text)
        if reading is None or 2 * reading.values.count() < len(known.text):
            reading = self._numbers(known.text, None)
        is_read = reading.values.is_not_null()
        strays = known.text.filter(~is_read)
        is_many = len(known.text) > FEW_LEVELS
        if reading.values.dtype.is_numeric() and (code := first_code(known.text.filter(is_read))):
            return Doubt(code, "which is a code") if is_many else None
        if len(strays) and not self._are_slips(name, reading, strays):
            starts_with_number = known.text.str.contains(r"^\W?[\d.,]+ ?\p{L}*$")
            is_lone = is_read.sum() > len(strays) == 1 and self._is_rare(name, strays[0])
            is_odd = is_lone or starts_with_number.sum() > FEW_LEVELS
            return Doubt(strays[0], "which is no number") if is_odd else None
        return self._finish(name, known, reading, "--missing TEXT, or --categorical to keep text")

    def demand(
        self, name: str, kind: Literal["number", "date"], missing: Collection[str], unit: str | None
    ) -> Quantities:
        """A text column that must hold numbers, or must hold dates."""
        distinct = distinct_texts(self.grid.cells[name], missing)
        known = distinct.where(~(number_blanks(distinct.text) | vague_blanks(distinct.text)))
        reading = self._dates(known.text) if kind == "date" else self._numbers(known.text, unit)
        no_dates = Reading(pl.Series(dtype=pl.Date).clear(len(known.text)))
        return self._finish(name, known, reading or no_dates, "--missing TEXT")

    def finite(self, column: pl.Series, missing: Collection[str]) -> pl.Series:
        """A typed column with NaN, and the numbers of --missing, as blanks. Refuses infinity."""
        if column.dtype.is_numeric() and (numbers := missing_numbers(missing)):
            column = column.set(column.cast(pl.Float64).is_in(numbers).fill_null(False), None)
        if not column.dtype.is_float() or column.is_finite().all():
            return column
        if len(rows := column.is_infinite().arg_true()):
            raise DataError(
                f"Column {column.name!r} holds infinity in {self.grid.place(rows[0])}. Give a "
                f"finite number, or read it as a blank with --missing={column[rows[0]]}."
            )
        return column.fill_nan(None)

    def _numbers(self, texts: pl.Series, unit: str | None) -> Reading:
        reading = read_numbers(texts, self.options.decimal, unit)
        if reading.rival is None:
            return reading
        decimal = self.habit.decimal
        if decimal is None and self.settled:
            # A file with commas between its fields has points in its numbers. Elsewhere a point
            # is a decimal point too, except where semicolons show a country that has commas.
            separator = self.grid.separator
            is_custom = separator == "," or (separator != ";" and "," not in reading.rival)
            decimal = "point" if is_custom else None
        return reading if decimal is None else read_numbers(texts, decimal, unit)

    def _dates(self, texts: pl.Series) -> Reading | None:
        reading = read_dates(texts, self.options.date_order)
        if reading and reading.rival and self.habit.order:
            return read_dates(texts, self.habit.order)
        return reading

    def _is_rare(self, name: str, text: str) -> bool:
        cells = self.grid.cells[name]
        return cells.count() > FEW_LEVELS and (cells == text).sum() == 1

    def _are_slips(self, name: str, reading: Reading, strays: pl.Series) -> bool:
        """Whether the texts that are no numbers are mistakes, not levels of a category."""
        values = reading.values.drop_nulls()
        if strays.str.contains(_INFINITY).all() or values.dtype.is_temporal():
            return len(values) > 0
        if len(values) > FEW_LEVELS:
            return len(strays) <= max(3, len(values) // 10) or _other_mark_reads(strays, reading)
        # Measurements have fractions and seldom repeat; levels do.
        is_measured = values.dtype.is_float() and 2 * len(values) > self.grid.cells[name].count()
        return (is_measured and len(values) > len(strays)) or _other_mark_reads(strays, reading)

    def _finish(self, name: str, known: Distinct, reading: Reading, options: str) -> Quantities:
        values, is_date = reading.values, reading.values.dtype.is_temporal()
        if reading.rival is not None:
            choice = (
                "whose day and month cannot be told apart. Give --date-order dmy or mdy"
                if is_date
                else "where the mark may part thousands or decimals. Give --decimal point or comma"
            )
            raise AmbiguityError(f"{self.grid.cell(name, reading.rival)}, {choice}.")
        if len(strays := known.text.filter(values.is_null())):
            more = f" (and {len(strays) - 1:,} more like it)" * (len(strays) > 1)
            raise DataError(
                f"{self.grid.cell(name, strays[0])}{more}, where a "
                f"{'date' if is_date else 'number'} should be. Mend the cell, or give {options}."
            )
        if reading.notation.unit == "%":
            bare = known.text.filter(~known.text.str.contains("[%％]") & (values.abs() > 1))
            if len(bare):
                raise DataError(
                    f"{self.grid.cell(name, bare[0])}, among percentages. "
                    "Write % after every number of the column, or after none."
                )
        column = spread(self.grid.cells[name], known.raw, values)
        return Quantities(self.finite(column, ()), reading.notation)


def _other_mark_reads(strays: pl.Series, reading: Reading) -> bool:
    """Whether the column mixes decimal points with decimal commas."""
    if reading.notation.decimal is None:
        return False
    other = read_numbers(strays, "comma" if reading.notation.decimal == "point" else "point")
    return not other.values.has_nulls()


def read_with_habit(
    reader: QuantityReader,
    names: Sequence[str],
    read: Callable[[QuantityReader, str], Notation],
) -> None:
    """Call `read` on each column. Those with two readings go last, and follow the others."""

    def attempt(name: str) -> Notation | None:
        try:
            return read(reader, name)
        except AmbiguityError:
            return None

    is_long = reader.grid.cells.height >= _THREADED_ROWS
    with Threads(thread_count(None) if is_long else 1) as threads:
        attempts = threads.map(attempt, names)
    notations = [each for each in attempts if each is not None]
    waiting = [name for name, each in zip(names, attempts, strict=True) if each is None]
    decimals = {each.decimal for each in notations} - {None}
    orders = {each.order for each in notations} - {None}
    habit = Notation(
        decimal=decimals.pop() if len(decimals) == 1 else None,
        order=orders.pop() if len(orders) == 1 else None,
    )
    for name in waiting:
        read(reader._replace(habit=habit, settled=True), name)
