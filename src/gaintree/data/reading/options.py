"""What a user can tell the reader, and how the column names that they type are found."""

import difflib
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from gaintree.data.values import some_names
from gaintree.errors import ParameterError

Decimal = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]

_LISTS = ("names", "categorical", "numeric", "ignore", "missing", "merge_case", "keep_case")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Overrides for what the reader would otherwise work out.

    Attributes:
        encoding: Of a text file, by any name that Python knows.
        separator: One character, `tab`, or `space` for runs of spaces.
        sheet: A sheet's name, or its position from 1.
        skip_rows: How many lines or sheet rows lie above the table.
        header: Whether the table's first row names the columns.
        names: A name for each column.
        categorical: Columns to keep as text.
        numeric: Columns to read as numbers.
        ignore: Columns to leave out.
        missing: More texts that mean a blank, in any column.
        decimal: The decimal mark.
        date_order: The order of day, month and year in dates written with digits.
        merge_case: Columns in which letter case makes no difference.
        keep_case: Columns in which it does.
    """

    encoding: str | None = None
    separator: str | None = None
    sheet: str | int | None = None
    skip_rows: int | None = None
    header: bool | None = None
    names: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    ignore: Sequence[str] = ()
    missing: Sequence[str] = ()
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    merge_case: Sequence[str] = ()
    keep_case: Sequence[str] = ()

    def __post_init__(self) -> None:
        for option in _LISTS:
            given = getattr(self, option)
            items = [] if given is None else [given] if isinstance(given, str) else given
            object.__setattr__(self, option, tuple(as_text(str(item)).strip() for item in items))
        for option, choices in (("decimal", Decimal), ("date_order", DateOrder)):
            if getattr(self, option) not in (None, *get_args(choices)):
                raise ParameterError(f"{option} must be one of {some_names(get_args(choices))}.")


class ReadKeywords(TypedDict, total=False):
    """`ReadOptions` as keyword arguments."""

    encoding: str | None
    separator: str | None
    sheet: str | int | None
    skip_rows: int | None
    header: bool | None
    names: Sequence[str]
    categorical: Sequence[str]
    numeric: Sequence[str]
    ignore: Sequence[str]
    missing: Sequence[str]
    decimal: Decimal | None
    date_order: DateOrder | None
    merge_case: Sequence[str]
    keep_case: Sequence[str]


def as_text(argument: str) -> str:
    """A command's argument as UTF-8, where an ASCII locale has left its bytes undecoded."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def name_key(name: str) -> str:
    """A name without its letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", as_text(name)).casefold().split())


def match_names(wanted: Iterable[str], names: Collection[str]) -> dict[str, str]:
    """For each wanted name, the same one in `names`, or else the only one that is spelt alike."""
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(name_key(name), []).append(name)
    matches = {}
    for name in wanted:
        found = alike.get(name_key(name), [])
        if name in found or len(found) == 1:
            matches[name] = name if name in found else found[0]
    return matches


def find_column(typed: str, names: Sequence[str], option: str) -> str:
    """The column that `option` means by `typed`."""
    if found := match_names([typed], names):
        return found[typed]
    close = difflib.get_close_matches(typed, names, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else f"The columns are {some_names(names)}."
    raise ParameterError(f"{option}: there is no column {typed!r}. {hint}")


def find_columns(typed: Sequence[str], names: Sequence[str], option: str) -> set[str]:
    """The columns that `option` means. An entry that is no name is a list with commas."""
    if not typed:
        return set()
    whole = match_names(typed, names)
    lists = (entry.replace("，", ",").split(",") for entry in typed if entry not in whole)
    parts = [part for each in lists for part in each if part.strip()]
    return {*whole.values(), *(find_column(part, names, option) for part in parts)}
