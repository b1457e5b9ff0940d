"""Reads one column as numbers, dates or durations, and names the cell that stands in the way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import polars as pl

from gaintree.data.notation import Notation
from gaintree.data.places import cell_in
from gaintree.data.reading.blanks import (
    Distinct,
    as_texts,
    distinct_texts,
    map_cells,
    missing_numbers,
    number_blanks,
    vague_blanks,
)
from gaintree.data.reading.choice import Choice, FileNotation, choose
from gaintree.data.reading.dates import ISO, read_dates, read_durations
from gaintree.data.reading.grid import AmbiguityError, Grid
from gaintree.data.reading.numbers import PERCENT, Reading, read_numbers
from gaintree.data.reading.options import ReadOptions
from gaintree.data.spelling import PADDING
from gaintree.data.values import some_names
from gaintree.errors import DataError
from gaintree.messages import Cell, Message, Option
from gaintree.threads import Threads, thread_count

Quantity = Literal["number", "date", "time"]

_THREADED_ROWS = 50_000
_KINDS = {"number": Message("a number"), "date": Message("a date"), "time": Message("a time")}


@dataclass(frozen=True)
class TypedColumn:
    """A column in its type, and how it was written.

    Attributes:
        shown: What it tells of the file's notation.
        assumptions: Notices that other columns may share.
        notice: One that is about this column alone.
        spellings: The level that each other spelling was read as.
    """

    values: pl.Series
    notation: Notation = field(default_factory=Notation)
    shown: FileNotation = field(default_factory=dict)
    assumptions: tuple[Message, ...] = ()
    notice: Message | None = None
    spellings: Mapping[str, str] = field(default_factory=dict)


class Attempt(NamedTuple):
    """An attempt to read a column.

    Attributes:
        known: The distinct text cells, which `choice` is about.
        stored: The cells that the file typed, if they are of the kind that was tried.
    """

    kind: Quantity
    known: Distinct
    choice: Choice
    stored: pl.Series | None

    @property
    def strays(self) -> pl.Series:
        """The texts that no notation fits."""
        unread = self.known.text.filter(self.choice.values.is_null())
        return unread.filter(~unread.is_in(self.choice.foreign.implode()))

    @property
    def n_values(self) -> int:
        """How many distinct cells fit some notation or are stored."""
        n_stored = 0 if self.stored is None else self.stored.drop_nulls().n_unique()
        return self.choice.values.count() + len(self.choice.foreign) + n_stored


class ColumnReader(NamedTuple):
    """Reads one column of a grid.

    Attributes:
        missing: More texts that mean a blank in it.
        file_notation: What the file's other columns show; None until they have been read.
        trained: In scoring, how the training file wrote the column.
    """

    grid: Grid
    name: str
    options: ReadOptions
    missing: Sequence[str]
    file_notation: FileNotation | None
    trained: Notation | None = None

    @property
    def cells(self) -> pl.Series:
        """The column as the file has it."""
        return self.grid.cells[self.name]

    def cell(self, text: str) -> Message:
        """Names the first cell that holds a distinct text, for the start of a message."""
        is_guarded = not as_texts(self.cells).str.strip_chars(PADDING).eq_missing(text).any()
        return self.grid.cell(self.name, "'" * is_guarded + text)

    def without_blanks(self, column: pl.Series) -> pl.Series:
        """Typed cells with NaN, and the values of `missing`, as blanks. Refuses infinity."""
        if column.dtype.is_nested():
            remedy = Message(" Leave it out with {option}.", option=Option("ignore", ...))
            raise DataError(
                "Column {name!r} holds lists or records, not single values.{remedy}",
                name=self.name,
                remedy="" if self.trained else remedy,
            )
        if self.missing:
            is_missing = (
                column.cast(pl.Float64).is_in(missing_numbers(self.missing))
                if column.dtype.is_numeric()
                else as_texts(column).is_in(self.missing)
            )
            column = column.clear(len(column)).zip_with(is_missing.fill_null(False), column)
        if not column.dtype.is_float() or column.is_finite().all():
            return column
        if len(rows := column.is_infinite().arg_true()):
            raise DataError(
                "Column {name!r} holds infinity in {place}. Give a finite number, or read it as a "
                "blank with {option}.",
                name=self.name,
                place=self.grid.place(rows[0]),
                option=Option("missing", Cell(str(column[rows[0]]))),
            )
        return column.fill_nan(None)

    def demand(self, kind: Quantity, *, lenient: bool = False) -> TypedColumn:
        """A text column that must hold `kind`. If `lenient`, cells that do not are blanks."""
        distinct = distinct_texts(self.cells, self.missing)
        known = distinct.where(~(number_blanks(distinct.text) | vague_blanks(distinct.text)))
        attempt = self.attempt(kind, known, is_sure=self.trained is None)
        lenient = lenient and (self.trained is not None or attempt.n_values > 0)
        return self.finish(attempt, Option("missing", "TEXT"), lenient=lenient)

    def attempt(self, kind: Quantity, known: Distinct, *, is_sure: bool = False) -> Attempt:
        """Those of the distinct cells that the file did not type, read as `kind`."""
        stored = self.grid.stored.get(self.name)
        if stored is not None and quantity_of(stored) == kind:
            known = known.where(known.raw.is_in(self.cells.filter(stored.is_null()).implode()))
        else:
            stored = None
        readings = self._readings(kind, known.text, is_sure=is_sure)

        def n_cells(among: pl.Series) -> int:
            return int(self.cells.is_in(known.raw.filter(among).implode()).sum())

        given = self.options.date_order if kind == "date" else self.options.decimal
        choice = choose(
            known.text,
            readings,
            given,
            self.trained,
            self.file_notation,
            self.grid.separator,
            n_cells,
        )
        return Attempt(kind, known, choice, stored)

    def finish(
        self, attempt: Attempt, remedy: Message | Option, *, lenient: bool = False
    ) -> TypedColumn:
        """The column that an attempt reads, unless a cell is in doubt."""
        kind, known, choice, stored = attempt
        self._refuse_doubts(kind, choice)
        notation, notice = choice.notation, None
        if len(strays := attempt.strays):
            if not lenient:
                wanted = _KINDS[kind]
                if self.trained and self.trained.unit:
                    wanted = Message("{kind} in {unit}", kind=wanted, unit=Cell(self.trained.unit))
                raise DataError(
                    "{cells}, where {wanted} should be. Mend the cell, or give {remedy}.",
                    cells=self._cells(strays),
                    wanted=wanted,
                    remedy=remedy,
                )
            n = self.cells.is_in(known.raw.filter(choice.values.is_null()).implode()).sum()
            notation = notation.but(lenient=True)
            notice = Message(
                "{cell}, which is no number. Read {count} as blank, by {option}.",
                cell=self.cell(strays[0]),
                count=Message("{n:,} such cells", n=n) if n > 1 else Message("1 such cell"),
                option=Option("numeric", ...),
            )
        if notation.unit == "%":
            self._check_percentages(attempt)
        column = map_cells(self.cells, known.raw, choice.values)
        if stored is not None:
            stored = stored.cast(pl.Duration("us")) if kind == "time" else stored
            column = pl.select(pl.coalesce(stored, column).alias(self.name)).to_series()
        if not self.trained and kind != "time":
            notation = notation.but(forms=self._forms(attempt, column))
        assumptions = (*notation.assumptions(),)
        return TypedColumn(self.without_blanks(column), notation, choice.shown, assumptions, notice)

    def check_fractions(
        self, numbers: pl.Series, among: Message, *, strictly: bool = False
    ) -> None:
        """Refuse bare numbers that stand for percentages, unless they are plainly fractions.

        A workbook stores 120% as 1.2, so of typed numbers only most need be no more than 1.
        """
        is_over = numbers != 0 if strictly and numbers.dtype.is_integer() else numbers.abs() > 1
        if is_over.sum() > (0 if strictly else (numbers != 0).sum() / 2):
            row = is_over.arg_true()[0]
            cell = cell_in(self.name, numbers[row], self.grid.place(row))
            template = "{cell}, {among}. Write 12% with its sign, or as 0.12."
            raise DataError(template, cell=cell, among=among)

    def _refuse_doubts(self, kind: Quantity, choice: Choice) -> None:
        if kind == "date":
            option = Option("date_order", "dmy", "mdy")
            doubt = Message("whose day and month cannot be told apart")
        else:
            option = Option("decimal", "point", "comma")
            doubt = Message("where the mark may part thousands or decimals")
        if choice.doubt is not None:
            cell = self.cell(choice.doubt)
            raise AmbiguityError(
                "{cell}, {doubt}. Give {option}.", cell=cell, doubt=doubt, option=option
            )
        if len(choice.foreign):
            if given := getattr(self.options, option.name):
                raise DataError(
                    "{cells}, which does not fit {given}. Mend the cell, change the option, or "
                    "give {remedy}.",
                    cells=self._cells(choice.foreign),
                    given=Option(option.name, given),
                    remedy=Option("missing" if self.trained else "categorical", ...),
                )
            is_whole_column = self.trained and not choice.shown
            raise DataError(
                "{cells}, {kind} in another notation than {others}. Mend the cell, or give "
                "{option} if the whole column is written so.",
                cells=self._cells(choice.foreign),
                kind=_KINDS[kind],
                others=Message("the training file") if is_whole_column else Message("other cells"),
                option=option,
            )

    def _forms(self, attempt: Attempt, column: pl.Series) -> tuple[str, ...]:
        """The first value and the first blank that only this reader would take as it did."""
        raw, values = attempt.known.raw, attempt.choice.values
        blanks = self.cells.filter(column.is_null()).unique(maintain_order=True)
        # What `numeric` blanked is the user's own text, and may be private.
        blanks = blanks.filter(~blanks.is_in(raw.implode())).str.strip_chars(PADDING)
        if attempt.kind == "date":
            is_plain, is_value = (each.str.contains(ISO.pattern) for each in (raw, blanks))
        else:
            is_plain = raw.str.strip_chars(" ").cast(pl.Float64, strict=False).eq_missing(values)
            is_value = blanks.cast(pl.Float64, strict=False).is_finite().fill_null(False)
        odd = raw.filter(~is_plain & values.is_not_null()).head(1).str.replace_all(r"\d", "9")
        return (*odd, *blanks.filter((blanks != "") & ~is_value).head(1))

    def _check_percentages(self, attempt: Attempt) -> None:
        texts, values = attempt.known.text, attempt.choice.values
        has_sign = texts.str.contains(PERCENT)
        if self.trained and self.trained.unit != "%":
            raise DataError(
                "{cells}, but had no percentages in training. Write the numbers as they were then, "
                "without %: 12% as 0.12, if they were fractions.",
                cells=self._cells(texts.filter(has_sign)),
            )
        if len(bare := texts.filter(~has_sign & (values != 0))):
            raise DataError(
                "{cells}, among percentages. Write % after every number of the column, or after "
                "none.",
                cells=self._cells(bare),
            )
        if attempt.stored is not None:
            self.check_fractions(attempt.stored, Message("among percentages"))

    def _readings(self, kind: Quantity, texts: pl.Series, *, is_sure: bool) -> dict[str, Reading]:
        trained = self.trained
        if kind == "number":
            return read_numbers(texts, trained, is_sure=is_sure)
        if kind == "time":
            return read_durations(texts)
        is_ymd = (self.options.date_order or (trained and trained.order)) == "ymd"
        return read_dates(texts, ["dmy", "mdy", "ymd"] if is_ymd else ["dmy", "mdy"], trained)

    def _cells(self, texts: pl.Series) -> Message:
        first, n = self.cell(texts[0]), len(texts) - 1
        return Message("{first} (and {n:,} more like it)", first=first, n=n) if n else first


def quantity_of(column: pl.Series) -> Quantity | None:
    """What a typed column holds."""
    if column.dtype in (pl.Time, pl.Duration):
        return "time"
    if column.dtype.is_temporal():
        return "date"
    return "number" if column.dtype.is_numeric() else None


def read_columns(
    grid: Grid, names: Sequence[str], read: Callable[[str, FileNotation | None], TypedColumn]
) -> dict[str, TypedColumn]:
    """Call `read` on each column. Those with two readings go last, and are told of the others."""

    def attempt(name: str) -> TypedColumn | None:
        try:
            return read(name, None)
        except AmbiguityError:
            return None

    with Threads(thread_count(None) if grid.cells.height >= _THREADED_ROWS else 1) as threads:
        attempts = dict(zip(names, threads.map(attempt, names), strict=True))
    file_notation: dict[str, bool] = {}
    for column in filter(None, attempts.values()):
        file_notation |= {
            way: is_plain or file_notation.get(way, False) for way, is_plain in column.shown.items()
        }
    return {name: column or read(name, file_notation) for name, column in attempts.items()}


def notices_of(columns: Mapping[str, TypedColumn]) -> list[Message]:
    """What was assumed: a line for all the columns that share an assumption, and then their own."""
    sharing: dict[Message, list[str]] = {}
    for name, column in columns.items():
        for assumption in column.assumptions:
            sharing.setdefault(assumption, []).append(name)
    shared = [assumption.but(columns=some_names(names)) for assumption, names in sharing.items()]
    return shared + [column.notice for column in columns.values() if column.notice]
