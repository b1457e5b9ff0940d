"""What a user can tell the reader, and how the column names that they type are found."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from gaintree.data.values import some_names
from gaintree.errors import ParameterError

Decimal = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]

# The apostrophe that `predict` writes where a spreadsheet would take a text for a formula.
GUARD = r"^'(\s*[-+=@＝＋－＠])"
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
        missing: More texts that mean a blank: `TEXT` in any column, or `COL=TEXT` in one.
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
            if isinstance(given, Mapping) and option == "missing":
                given = [f"{name}={text}" for name in given for text in _listed(given[name])]
            items = tuple(as_text(str(item)).strip() for item in _listed(given))
            object.__setattr__(self, option, items)
        for option, choices in (("decimal", Decimal), ("date_order", DateOrder)):
            if getattr(self, option) not in (None, *get_args(choices)):
                raise ParameterError(f"{option} must be one of {some_names(get_args(choices))}.")

    def missing_by_column(self, names: Sequence[str]) -> dict[str, list[str]]:
        """The texts that mean a blank in each column. `=TEXT` is for any, and may hold `=`."""
        texts: dict[str, list[str]] = {name: [] for name in names}
        for entry in self.missing:
            starts = [entry[:at] for at, sign in enumerate(entry) if sign == "="] or [""]
            start = next(filter(texts.__contains__, starts), starts[0])
            for name in find_columns([start], names, "--missing") if start else names:
                texts[name].append(entry.removeprefix(f"{start}=").strip())
        return texts


def _listed(given: object) -> Iterable[object]:
    if given is None:
        return ()
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]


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
    missing: Sequence[str] | Mapping[str, object]
    decimal: Decimal | None
    date_order: DateOrder | None
    merge_case: Sequence[str]
    keep_case: Sequence[str]


def as_text(argument: str) -> str:
    """A command's argument as UTF-8, where an ASCII locale has left its bytes undecoded."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def name_key(name: str) -> str:
    """A name without its letter case, spacing, Unicode form or guard."""
    name = re.sub(GUARD, r"\1", as_text(name))
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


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
