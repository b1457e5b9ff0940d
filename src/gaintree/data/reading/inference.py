"""Judges the type of each column of a grid, on all of its cells."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from gaintree.data.missing import WIDE_BLANK
from gaintree.data.notation import Notation, assumption
from gaintree.data.places import Place
from gaintree.data.reading.blanks import (
    Distinct,
    as_texts,
    distinct_texts,
    first_blank_lookalike,
    number_blanks,
    vague_blanks,
)
from gaintree.data.reading.choice import FileNotation
from gaintree.data.reading.dates import (
    MONTH_NAME,
    USUAL_CENTURY,
    WHOLE_MONTH,
    century_around,
    plain_dates,
    read_durations,
)
from gaintree.data.reading.grid import Grid
from gaintree.data.reading.numbers import (
    FEW_LEVELS,
    are_amounts,
    are_padded_amounts,
    first_code,
    first_twin,
    plain_numbers,
)
from gaintree.data.reading.options import ReadOptions, find_columns
from gaintree.data.reading.orders import in_order
from gaintree.data.reading.quantities import (
    Attempt,
    ColumnReader,
    TypedColumn,
    notices_of,
    quantity_of,
    read_columns,
)
from gaintree.data.reading.words import Case, are_clean_labels, read_words
from gaintree.data.spelling import PADDING
from gaintree.data.values import some_names
from gaintree.errors import ParameterError
from gaintree.messages import Cell, Message, Option
from gaintree.tree.schema import Column, Schema

_INFINITY = r"^(?i)[-+]?(?:inf|infinity|∞)$"
# Digits with a word or two, a currency or a period. A word and a whole number is a code.
_QUANTITY_LIKE = (
    rf"^\W{{0,2}}\d[\d\W]*(?:\p{{L}}+[\d\W]*){{0,2}}$|^\D{{1,5}}\d+[.,]\d+\W*$"
    rf"|^(?:{MONTH_NAME}|Q[1-4]|FY)\W*\d[\d\W]*$"
)
_MONTH_AND_NUMBER = rf"^(?:{MONTH_NAME}\W*\d\d?|\d\d?\W*{MONTH_NAME})$"
_NUMERIC, _CATEGORICAL = Option("numeric", ...), Option("categorical", ...)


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
    notices: tuple[Message, ...]
    spellings: Mapping[str, Mapping[str, str]]
    notations: Mapping[str, Notation]
    place: Place

    def with_notation(self, schema: Schema) -> Schema:
        """A schema learned from this frame, with how the file wrote each of its columns."""
        columns = tuple(map(self.noted, schema.columns))
        target = self.noted(schema.target)
        exposure, weight = (each and self.noted(each) for each in (schema.exposure, schema.weight))
        return replace(schema, columns=columns, target=target, exposure=exposure, weight=weight)

    def noted(self, column: Column) -> Column:
        """One column with its spellings and notation."""
        spellings = self.spellings[column.name]
        return replace(
            column,
            spellings={text: level for text, level in spellings.items() if level in column.codes},
            notation=self.notations[column.name].text(),
        )


def infer_types(grid: Grid, options: ReadOptions) -> TypedTable:
    """The grid with numbers, dates and blanks as such, and one spelling for each category."""
    names = grid.cells.columns
    if coded := [name for name, dtype in grid.cells.schema.items() if dtype == pl.Categorical]:
        grid = replace(grid, cells=grid.cells.cast(dict.fromkeys(coded, pl.String)))
    ignored = find_columns(options.ignore, names, Option("ignore"))
    categorical, orders = options.text_columns(names), options.orders(names)
    numeric = find_columns(options.numeric, names, Option("numeric"))
    if both := sorted(categorical & numeric):
        raise ParameterError(
            "{names} cannot be both categorical and numeric.", names=some_names(both)
        )
    case: dict[str, Case] = {
        **{name: "declared" for name, kind in grid.declared.items() if kind == "category"},
        **dict.fromkeys(find_columns(options.merge_case, names, Option("merge_case")), "merge"),
        **dict.fromkeys(find_columns(options.keep_case, names, Option("keep_case")), "keep"),
    }
    kinds = {
        **grid.declared,
        **dict.fromkeys(categorical, "text"),
        **dict.fromkeys(numeric, "number"),
    }
    missing = options.missing_by_column(names)

    def read(name: str, file_notation: FileNotation | None) -> TypedColumn:
        reader = ColumnReader(grid, name, options, missing[name], file_notation)
        if column := _quickly_typed(reader, kinds.get(name)):
            return _with_century(column)
        if kinds.get(name) == "number":
            return reader.demand("number", lenient=name in numeric)
        return _with_century(_from_text(reader, case.get(name), may_be_numeric=name not in kinds))

    columns = read_columns(grid, [name for name in names if name not in ignored], read)
    for name in filter(orders.__contains__, columns):
        cells = columns[name].values.cast(pl.String)
        describe = partial(replace(grid, cells=cells.to_frame()).cell, name)
        columns[name] = replace(columns[name], values=in_order(cells, orders[name], describe))
    return TypedTable(
        pl.DataFrame([column.values for column in columns.values()]),
        (*grid.notices, *notices_of(columns)),
        {name: column.spellings for name, column in columns.items()},
        {
            name: each.notation.but(missing=(*missing[name], *each.notation.missing))
            for name, each in columns.items()
        },
        grid.place,
    )


def _quickly_typed(reader: ColumnReader, kind: str | None) -> TypedColumn | None:
    """A column that the file typed, or of plain numbers or ISO dates; None for any other."""
    cells = reader.cells
    if reader.name in reader.grid.stored:
        return None
    values: pl.Series | None = cells
    is_text = kind not in {None, "number"}
    if cells.dtype == pl.String:
        if is_text:
            return None
        values = None if reader.options.decimal == "comma" else plain_numbers(cells)
        if values is None:
            values = None if kind or reader.missing else plain_dates(cells)
        elif values.dtype.is_float() and not kind and first_twin(cells):
            return None
    if values is None:
        return None
    values = reader.without_blanks(values)
    if is_text and values.dtype != pl.Enum:
        return TypedColumn(as_texts(values))
    # Only text has a decimal mark.
    shown = {"point": True} if values.dtype.is_float() and reader.grid.separator else {}
    word = reader.grid.blank_words.get(reader.name)
    notation = Notation(clock=quantity_of(values) == "time", forms=(word,) if word else ())
    return TypedColumn(values, notation, shown)


def _with_century(column: TypedColumn) -> TypedColumn:
    """Dates with the century that holds their years, should a later file write only two digits."""
    values, notation = column.values, column.notation
    if quantity_of(values) != "date" or not values.count():
        return column
    years = values.dt.year().alias("year").to_frame()
    first, last = years.select(pl.min("year"), last=pl.max("year")).row(0)
    is_usual = first >= USUAL_CENTURY and last < USUAL_CENTURY + 100
    if notation.century is None and (notation.order or not is_usual):
        return replace(column, notation=notation.but(century=century_around(first, last)))
    if notation.century is None or is_usual:
        return column
    first, last = notation.century, notation.century + 99
    window = assumption(
        "Read two-digit years as {first} to {last} in {columns}.", first=first, last=last
    )
    return replace(column, assumptions=(*column.assumptions, window))


def _from_text(reader: ColumnReader, case: Case | None, *, may_be_numeric: bool) -> TypedColumn:
    """A text column as numbers or dates if it may hold them and does, or else as categories."""
    cells, stored = reader.cells, reader.grid.stored.get(reader.name)
    if not reader.missing and are_clean_labels(cells):
        return TypedColumn(cells)
    distinct = distinct_texts(cells, reader.missing)
    if not may_be_numeric:
        return _words(reader, distinct, case)
    if distinct.raw.is_empty() or (
        stored is not None
        and not cells.filter(stored.is_null()).is_in(distinct.raw.implode()).any()
    ):
        typed = pl.Series(dtype=pl.Float64).clear(len(cells)) if stored is None else stored
        notation = Notation(clock=quantity_of(typed) == "time")
        return TypedColumn(reader.without_blanks(typed).alias(reader.name), notation)
    judged = _judge(reader, distinct) if distinct.text.str.contains(r"\d").any() else None
    if isinstance(judged, TypedColumn):
        return judged
    words = _words(reader, distinct, case)
    return words if judged is None else replace(words, notice=judged)


def _as_categories(cause: Message, remedy: Message | None = None) -> Message:
    options = Message(
        "{numeric} to read numbers, {missing} for a blank",
        numeric=_NUMERIC,
        missing=Option("missing", ...),
    )
    template = "{cause}, so the column is read as categories ({remedy})."
    return Message(template, cause=cause, remedy=remedy or options)


def _judge(reader: ColumnReader, distinct: Distinct) -> TypedColumn | Message | None:
    """A column's numbers or dates; or else, if it only looks like them, a notice of why not."""
    known = distinct.where(~number_blanks(distinct.text))
    if len(known.text) > FEW_LEVELS or known.text.str.contains(r"\d[-/.,:]\d").any():
        known = known.where(~vague_blanks(known.text))
    stored = reader.grid.stored.get(reader.name)
    is_time = (
        quantity_of(stored) == "time" if stored is not None else _are_times(reader, known.text)
    )
    attempt = reader.attempt("time" if is_time else "date", known)
    remedy = Message(
        "{missing}, or {option} to keep text",
        missing=Option("missing", "TEXT"),
        option=_CATEGORICAL,
    )
    if attempt.n_values and 2 * attempt.n_values >= len(known.text):
        return reader.finish(attempt, remedy)

    attempt = reader.attempt("number", known)
    strays = attempt.strays
    numbers = known.text.filter(~known.text.is_in(strays.implode()))
    notice = None
    if len(numbers) and (code := first_code(numbers)):
        if not are_padded_amounts(numbers, reader.cells.count()):
            cause = Message("{cell}, which is a code", cell=reader.cell(code))
            return _as_categories(cause) if len(known.text) > FEW_LEVELS else None
        notice = Message(
            "{cell}, which is read as a number ({option} to keep codes).",
            cell=reader.cell(code),
            option=_CATEGORICAL,
        )
    elif twin := first_twin(numbers):
        notice = Message(
            "{cell}, and the same number written otherwise. They are read as one ({option} to keep "
            "them apart).",
            cell=reader.cell(twin),
            option=_CATEGORICAL,
        )
    if len(strays) and not _are_slips(reader, attempt, numbers):
        return _why_not_read(reader, known, strays)
    foreign, given = attempt.choice.foreign, reader.options.decimal
    if given and len(foreign) and len(known.text) <= min(FEW_LEVELS, reader.cells.count() / 2):
        # A few texts that repeat, such as the choices 1,4 and 2,5, may well be levels.
        option = Option("decimal", given)
        cell = reader.cell(foreign[0])
        cause = Message("{cell}, which does not fit {option}", cell=cell, option=option)
        return _as_categories(cause, Message("change the option to read numbers"))
    remedy = Message("{option} to blank it, {others}", option=_NUMERIC, others=remedy)
    return replace(reader.finish(attempt, remedy), notice=notice)


def _why_not_read(reader: ColumnReader, known: Distinct, strays: pl.Series) -> Message | None:
    """A notice of the cell that stands in the way, unless the texts are plainly categories."""
    n_cells, n_texts = reader.cells.count(), len(known.text)
    is_lone = len(strays) == 1 and n_texts > 2 and (reader.cells == strays[0]).sum() == 1
    n_alike = known.text.str.contains(_QUANTITY_LIKE).sum()
    are_many = n_alike > max(FEW_LEVELS, n_texts / 4) or n_alike == n_cells > FEW_LEVELS / 2
    if not (are_many or (is_lone and n_cells > FEW_LEVELS)):
        return None
    # Months are dates only if all the texts are, so the fault is another's.
    odd = strays[strays.str.contains(WHOLE_MONTH).arg_min() or 0]
    cell, alone = reader.cell(odd), known.where(known.text == odd)
    if alone.text.str.contains(_MONTH_AND_NUMBER).all():
        cause = Message("{cell}, whose number may be a day or a year", cell=cell)
        return _as_categories(cause, Message("write the year in full to read dates"))
    if read_durations(known.text)[""].values.count() == n_texts:
        cause = Message("{cell}, but its times often repeat or differ in form", cell=cell)
        return _as_categories(cause, Message("write them as numbers to read amounts"))
    if reader.attempt("number", alone, is_sure=True).n_values:
        return _as_categories(Message("{cell}, whose unit too few values share", cell=cell))
    return _as_categories(Message("{cell}, which is no number or date", cell=cell))


def _are_times(reader: ColumnReader, texts: pl.Series) -> bool:
    """Whether texts are times or durations. Beside 1:02:03, 59:10 may be minutes or hours."""
    n_colons = texts.str.count_matches(":", literal=True)
    is_uniform = are_amounts(texts, reader.cells.count()) and n_colons.n_unique() == 1
    return is_uniform and n_colons[0] > 0 and read_durations(texts)[""].values.count() == len(texts)


def _are_slips(reader: ColumnReader, attempt: Attempt, numbers: pl.Series) -> bool:
    """Whether the texts that are no numbers are mistakes, not levels of a category."""
    strays = attempt.strays
    if strays.str.contains(_INFINITY).all():
        return len(numbers) > 0
    if len(numbers) > FEW_LEVELS:
        # A code of a fixed width may have an affix: C536379, 94107-1234. A range has equal ends.
        width = len(numbers[0])
        code = f"[0-9]{{{width}}}"
        affixed = f"^(?:[A-Z]{{1,4}}-?{code}|{code}(?:[A-Z]|[- ]\\w{{1,{width - 1}}}))$"
        if (
            width > 3
            and numbers.str.contains(f"^{code}$").all()
            and strays.str.contains(affixed).all()
        ):
            return False
        return len(strays) <= max(3, len(numbers) // 10)
    # Measurements have fractions and seldom repeat; levels do.
    is_measured = numbers.str.contains("[.,%]").any() and 2 * len(numbers) > reader.cells.count()
    return is_measured and len(numbers) > len(strays)


def _words(reader: ColumnReader, distinct: Distinct, case: Case | None) -> TypedColumn:
    levels, spellings = read_words(reader.cells, distinct, case, reader.grid.place)
    notation = Notation(missing=(WIDE_BLANK,) * (WIDE_BLANK in distinct.blanks.to_list()))
    column = TypedColumn(levels, notation, spellings=spellings)
    if case != "declared" and (text := first_blank_lookalike(distinct.text)):
        kept = assumption(
            "Read {cell} as a category in {columns} ({option} if it means a blank).",
            cell=Cell(text),
            option=Option("missing", Cell(text)),
        )
        column = replace(column, assumptions=(kept,))
    for spelt, level in spellings.items() if case is None else ():
        if (text := spelt.strip(PADDING)) != level and text.lower() == level.lower():
            notice = Message(
                "In column {name!r}, letter case makes no difference: {cell} is {level} ({option} "
                "to keep them apart).",
                name=reader.name,
                cell=Cell(text),
                level=Cell(level),
                option=Option("keep_case", ...),
            )
            return replace(column, notice=notice)
    return column
