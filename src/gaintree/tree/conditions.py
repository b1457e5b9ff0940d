"""What a row must hold to take a branch, and how that is said."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from gaintree.tree.schema import Column, Label

# Days, hours, minutes, seconds and milliseconds, in microseconds.
_TIME_UNITS = (86_400_000_000, 3_600_000_000, 60_000_000, 1_000_000, 1_000)
_MOST_DECIMALS = 340


def label_text(label: Label) -> str:
    """A name, level or class on one line, with line breaks and control codes spelt out."""
    if isinstance(label, float):
        return number_text(label)
    text = str(label)
    if text.isprintable():
        return text or "''"
    return "".join(
        each if each.isprintable() or each in "\u00a0\u3000\u200c\u200d" else repr(each)[1:-1]
        for each in text
    )


def number_text(number: float) -> str:
    """The shortest text that reads back as `number`."""
    return repr(float(number) + 0.0).removesuffix(".0")


def value_text(column: Column, number: float) -> str:
    """An encoded number as its column's readers know it: a number, a date or a time."""
    value = column.decode(number)
    return number_text(value) if isinstance(value, float | int) else str(value)


def shortest_threshold(column: Column, threshold: float, low: float, high: float) -> float:
    """The number in [low, high) with the fewest decimals that lies nearest to `threshold`."""
    if low >= high or column.kind == "date":
        return threshold
    if column.kind == "datetime":
        rounded = (round(threshold / unit) * float(unit) for unit in _TIME_UNITS)
        return next((each for each in rounded if low <= each < high), threshold)
    exact = Decimal(threshold)
    context = Context(prec=2 * _MOST_DECIMALS)
    for decimals in range(_MOST_DECIMALS):
        step = Decimal(1).scaleb(-decimals)
        around = (float(exact.quantize(step, way, context)) for way in (ROUND_FLOOR, ROUND_CEILING))
        if fitting := [each for each in around if low <= each < high]:
            return min(fitting, key=lambda each: math.fabs(each - threshold))
    return threshold


@dataclass(frozen=True)
class Comparison:
    """A number, date or time is at most `threshold`, or `above` it."""

    column: Column
    threshold: float
    gap: tuple[float, float]
    above: bool

    @property
    def shown(self) -> float:
        """The threshold as printed: as short as parts the training rows in the same way."""
        return shortest_threshold(self.column, self.threshold, *self.gap)

    def text(self, *, exact: bool = False) -> str:
        """Such as `<= 30`; with `exact`, every digit of the threshold."""
        number = self.threshold if exact else self.shown
        return f"{'>' if self.above else '<='} {value_text(self.column, number)}"


@dataclass(frozen=True)
class Membership:
    """A category is one of `levels`."""

    column: Column
    levels: tuple[Label, ...]

    def text(self, *, most: int | None = None) -> str:
        """Such as `= sunny` or `in {rain, snow}`; past `most` levels, the rest are counted."""
        names = [label_text(level) for level in self.levels[:most]]
        if len(self.levels) == 1:
            return f"= {names[0]}"
        names = [f'"{name}"' if "," in name else name for name in names]
        if hidden := len(self.levels) - len(names):
            names.append(f"… {hidden:,} more")
        return f"in {{{', '.join(names)}}}"


@dataclass(frozen=True)
class Presence:
    """A cell is blank, or is not."""

    column: Column
    blank: bool

    def text(self) -> str:
        """`is blank` or `is not blank`."""
        return "is blank" if self.blank else "is not blank"


Condition = Comparison | Membership | Presence
