"""What a user can tell the reader, and how the column names that they type are found."""

import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from numbers import Integral

from gaintree.data.notation import DateOrder, Decimal
from gaintree.data.reading.orders import order_text
from gaintree.data.spelling import as_text, column_meant, match_names
from gaintree.data.values import some_names
from gaintree.errors import ParameterError
from gaintree.messages import Message, Option
from gaintree.options import check_options, option, whole

_file = partial(option, "Reading the file")
column_option = partial(option, "Columns (COLS is a list with commas; options may repeat)")


@dataclass(kw_only=True)
class FileOptions:
    """Overrides for where a file's cells are, and how they are written."""

    names: Sequence[str] = _file((), "A,B,C", "Name the columns, if the file does not.")
    header: bool | None = _file(None, "", "Whether the first row names the columns.")
    sheet: str | int | None = _file(None, "SHEET", "A workbook's sheet, by name or from 1.")
    skip_rows: int | None = _file(None, "N", "Lines above the table.", whole(0))
    separator: str | None = _file(None, "MARK", "One character, or tab, or space.")
    encoding: str | None = _file(None, "NAME", "Such as utf-8, gbk or cp1252.")
    missing: Sequence[str] | Mapping[str, object] = _file(
        (), "TEXTS", "More texts that mean a blank; COL=TEXTS for one column."
    )
    decimal: Decimal | None = _file(None, "MARK", "The decimal mark: point or comma.")
    date_order: DateOrder | None = _file(None, "ORDER", "How to read 01/02/03: dmy, mdy or ymd.")

    def __post_init__(self) -> None:
        if isinstance(given := self.missing, Mapping):
            self.missing = [f"{name}={text}" for name in given for text in _listed(given[name])]
        for name in (each.name for each in fields(self) if each.default == ()):
            items = _listed(getattr(self, name))
            setattr(self, name, tuple(as_text(str(item)).strip() for item in items))
        check_options(self, FileOptions)

    def missing_by_column(self, names: Sequence[str]) -> dict[str, list[str]]:
        """The texts that mean a blank in each column. `=TEXT` is for any, and may hold `=`."""
        texts: dict[str, list[str]] = {name: [] for name in names}
        for entry in self.missing:
            start = _before_equals(entry, texts)
            for name in find_columns([start], names, Option("missing")) if start else names:
                texts[name].append(entry.removeprefix(f"{start}=").strip())
        return texts


def _before_equals(entry: str, names: Collection[str]) -> str:
    """The column of `COL=TEXT`, where either may hold `=`; empty if there is none."""
    starts = [entry[:at] for at, sign in enumerate(entry) if sign == "="] or [""]
    return next(filter(names.__contains__, starts), starts[0])


def _listed(given: object) -> Iterable[object]:
    if given is None:
        return ()
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]


@dataclass(kw_only=True)
class ReadOptions(FileOptions):
    """With overrides for the columns' types."""

    ignore: Sequence[str] = column_option((), "COLS", "Leave these out.")
    categorical: Sequence[str] = column_option((), "COLS", "Read these as categories.")
    numeric: Sequence[str] = column_option(
        (), "COLS", "Read these as numbers, and any other cell in them as a blank."
    )
    ordered: Sequence[str] | Mapping[str, object] = column_option(
        (), "COL=A<B<C", "Read a column as categories in this order. Put it in quotes."
    )
    merge_case: Sequence[str] = column_option((), "COLS", "In these, AA and aa are the same.")
    keep_case: Sequence[str] = column_option((), "COLS", "In these, AA and aa differ.")

    def __post_init__(self) -> None:
        if isinstance(given := self.ordered, Mapping):
            self.ordered = [
                f"{name}={levels if isinstance(levels, str) else order_text(_listed(levels))}"
                for name, levels in given.items()
            ]
        super().__post_init__()

    def orders(self, names: Sequence[str]) -> dict[str, str]:
        """The text that lists each ordered column's levels, by the column's exact name."""
        orders, option = {}, Option("ordered")
        for entry in self.ordered:
            start = _before_equals(entry, names)
            if not start or not (levels := entry.removeprefix(f"{start}=")):
                raise ParameterError(
                    "{option} takes a column and its levels, as in {example}, not {text!r}.",
                    option=option,
                    example=Option("ordered", "size=S<M<L"),
                    text=entry,
                )
            if (name := find_column(start, names, option)) in orders:
                raise ParameterError("{option} names {name!r} twice.", option=option, name=name)
            orders[name] = levels
        return orders

    def text_columns(self, names: Sequence[str]) -> set[str]:
        """The columns that are categories, whatever their cells look like."""
        return {*find_columns(self.categorical, names, Option("categorical")), *self.orders(names)}


def find_column(given: object, names: Sequence[str], option: Option | Message) -> str:
    """The column that `option` gives by name or position."""
    if not isinstance(given, str | Integral):
        template = "{option} must name a column of the table. The estimators take X and y apart."
        raise ParameterError(template, option=option)
    if (name := column_meant(given, names)) is not None:
        return name
    typed = str(given)
    hint = Message("The columns are {names}.", names=some_names(names))
    if close := difflib.get_close_matches(typed, names, n=1):
        hint = Message("Did you mean {name!r}?", name=close[0])
    raise ParameterError(
        "{option}: there is no column {name!r}. {hint}", option=option, name=typed, hint=hint
    )


def find_columns(typed: Sequence[str], names: Sequence[str], option: Option | Message) -> set[str]:
    """The columns that `option` means. An entry that is no name is a list with commas."""
    if not typed:
        return set()
    whole = match_names(typed, names)
    lists = (entry.replace("，", ",").split(",") for entry in typed if entry not in whole)
    parts = [part for each in lists for part in each if part.strip()]
    return {*whole.values(), *(find_column(part, names, option) for part in parts)}
