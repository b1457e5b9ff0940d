"""What a single Python value means as a cell: a blank, a number, a moment or a level."""

import datetime as dt
import inspect
import math
import sys
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from gaintree.data.spelling import level_spelt
from gaintree.errors import CellTypeError, DataError, UnseenValueWarning
from gaintree.messages import Cell, Joined, Message
from gaintree.tree.conditions import label_text, number_text
from gaintree.tree.schema import BLANK_CODE, EPOCH, UNSEEN_CODE, Column, Kind, Label

# Past this, neighbouring integers are the same double.
EXACT_INTEGERS = 2**53
MICROSECONDS_A_DAY = 86_400_000_000
KIND_WORDS = {
    "number": Message("numbers"),
    "date": Message("dates"),
    "datetime": Message("dates with times"),
}

_MOST_NAMED = 5
_PACKAGE = str(Path(__file__).parent.parent)

Value = Label | dt.date | None


def plain(value: Any, name: str) -> Value:  # noqa: ANN401
    """A cell of column `name` as text, a boolean, a number, a date or time, or None for a blank.

    Durations and times of day become seconds. Other objects, such as intervals, become their text.
    """
    if type(value) in {str, int, bool} or value is None:
        return value  # type: ignore[no-any-return]
    if isinstance(value, np.generic):
        value = _from_numpy(value)
    if _is_blank(value):
        return None
    if isinstance(value, bool | dt.date):
        return value
    if (number := _number(value)) is not None:
        return number
    if isinstance(value, complex | Collection) and not isinstance(value, str | bytes):
        raise CellTypeError(
            "Column {name!r} holds a {type}. Each cell of the argument must be a string, a number, "
            "a boolean or a date.",
            name=name,
            type=type(value).__name__,
        )
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    # A member of a text enumeration stands for its value, though it prints as its name.
    return str.__str__(value) if isinstance(value, str) else str(value)


def _from_numpy(value: np.generic) -> object:
    if isinstance(value, np.datetime64 | np.timedelta64) and isinstance(value.item(), int):
        # Python has no unit finer than a microsecond.
        return value.astype(f"{value.dtype.kind}8[us]").item()
    return value.item()


def _is_blank(value: object) -> bool:
    if isinstance(value, float | Decimal):
        return math.isnan(value)
    pandas = sys.modules.get("pandas")
    markers = (None, pandas.NA, pandas.NaT) if pandas else (None,)
    return any(value is marker for marker in markers) or type(value).__name__ == "MaskedConstant"


def _number(value: object) -> int | float | None:
    if isinstance(value, int):
        return int(value)
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, dt.timedelta):
        return value.total_seconds()
    if isinstance(value, dt.time):
        return value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    return None


def kind_of(values: Sequence[Value]) -> Kind:
    """The kind of column that holds these values."""
    types = set(map(type, values)) - {type(None)}
    if types <= {int, float} or (types <= {int, float, bool} and types != {bool}):
        return "number"
    if all(issubclass(each, dt.date) for each in types):
        return "datetime" if any(issubclass(each, dt.datetime) for each in types) else "date"
    return "category"


def as_levels(values: Sequence[Value]) -> Sequence[Label | None]:
    """Values as levels of one type: whole numbers as integers, and any mixture as text."""
    types = set(map(type, values)) - {type(None)}
    if types in ({str}, {int}, {bool}):
        return values  # type: ignore[return-value]
    numbers = [value for value in values if isinstance(value, int | float)]
    if types <= {int, float, bool} and all(map(math.isfinite, numbers)):
        number = int if all(each == int(each) for each in numbers) else float
        return [None if value is None else number(value) for value in values]  # type: ignore[arg-type]
    return [None if value is None else _text(value) for value in values]


def _text(value: Label | dt.date) -> str:
    return number_text(value) if isinstance(value, float) else str(value)


def as_number(value: Value, column: Column) -> float:
    """A value as a column of numbers, dates or times holds it; NaN for a blank."""
    if value is None:
        return math.nan
    if column.kind == "number":
        if isinstance(value, int | float):
            try:
                return float(value)
            except OverflowError:
                return math.inf if value > 0 else -math.inf
    elif (moment := _moment(value)) is not None:
        microseconds = (moment - EPOCH) // dt.timedelta(microseconds=1)
        return float(microseconds // MICROSECONDS_A_DAY if column.kind == "date" else microseconds)
    raise wrong_type(column, Cell(value))


def _moment(value: Value) -> dt.datetime | None:
    if isinstance(value, str):
        try:
            value = dt.datetime.fromisoformat(value)
        except ValueError:
            return None
    if isinstance(value, dt.datetime):
        return value.astimezone(dt.UTC).replace(tzinfo=None) if value.tzinfo else value
    return dt.datetime.combine(value, dt.time()) if isinstance(value, dt.date) else None


def as_code(value: Value, column: Column) -> int:
    """A value's position among a category's levels, `BLANK_CODE` or `UNSEEN_CODE`."""
    if value is None:
        return BLANK_CODE
    if not isinstance(value, dt.date) and value in column.codes:
        return column.codes[value]
    if not isinstance(value, dt.date) and (level := column.level_meant(value)) is not None:
        return column.codes[level]
    if column.levels and type(column.levels[0]) in {int, float}:
        if not isinstance(value, int | float):
            raise wrong_type(column, Cell(value))
        return UNSEEN_CODE
    level = level_spelt(_text(value), column, by_value=isinstance(value, int | float))
    if level is None and column.levels and isinstance(column.levels[0], bool):
        raise wrong_type(column, Cell(value))
    return UNSEEN_CODE if level is None else column.codes[level]


def wrong_type(column: Column, found: Cell | Message) -> DataError:
    """The error for cells of another type than the column held in training."""
    is_boolean = column.levels and isinstance(column.levels[0], bool)
    trained = Message("booleans") if is_boolean else KIND_WORDS["number"]
    return CellTypeError(
        "Column {name!r} held {trained} in training, but now holds {found}. Give {trained} or "
        "blanks.",
        name=column.name,
        trained=KIND_WORDS.get(column.kind, trained),
        found=found,
    )


def warn_unseen(unseen: Mapping[str, Sequence[Value]]) -> None:
    """Raise one warning for all the values, listed by column, that training never saw."""
    if not unseen:
        return
    parts = tuple(
        Message(
            "{cells} in column '{name}'", cells=some_names(values, _as_typed), name=label_text(name)
        )
        for name, values in unseen.items()
    )
    warn_unusual(Message("Never seen in training: {parts}.", parts=Joined(parts, Message("; "))))


def _as_typed(value: Value) -> Cell:
    """A blank makes floats of a column's whole numbers."""
    return Cell(int(value) if isinstance(value, float) and repr(value).endswith(".0") else value)


def warn_unusual(message: Message) -> None:
    """Warn the caller of cells unlike any in training."""
    warnings.warn(message, UnseenValueWarning, stacklevel=_caller_level())


def some_names(names: Sequence[object], form: Callable[[Any], object] = repr) -> Message:
    """The first few of `names`, quoted or in another `form`, and a count of the rest."""
    first, rest = Joined([*map(form, names[:_MOST_NAMED])]), len(names) - _MOST_NAMED
    if rest > 0:
        return Message("{first} and {rest:,} more", first=first, rest=rest)
    return Message("{first}", first=first)


def _caller_level() -> int:
    """How far up the stack the user's own code is, so that a warning points at their line."""
    frame, level = inspect.currentframe(), 0
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    return level
