"""What a row must hold to take a branch, and how that is said."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaintree.tree.schema import Column, Label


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


def level_text(level: Label) -> str:
    """A level in a list, where a comma of its own needs quotes."""
    text = label_text(level)
    return f'"{text}"' if "," in text else text


def levels_text(levels: Sequence[Label], most: int | None = None, more: str = "") -> str:
    """Such as `{rain, snow}`; past `most` levels, the rest are counted in the words of `more`."""
    names = list(map(level_text, levels[:most]))
    if hidden := len(levels) - len(names):
        names.append(more.format(n=hidden))
    return f"{{{', '.join(names)}}}"


def number_text(number: float) -> str:
    """The shortest text that reads back as `number`."""
    return repr(float(number) + 0.0).removesuffix(".0")


def value_text(column: Column, number: float) -> str:
    """An encoded number as its column's readers know it: a number, a date or a time."""
    value = column.decode(number)
    return number_text(value) if isinstance(value, float | int) else str(value)


@dataclass(frozen=True)
class Comparison:
    """A number, date or time is at most `threshold`, or `above` it."""

    column: Column
    threshold: float
    above: bool

    def text(self) -> str:
        """Such as `<= 30`."""
        return f"{'>' if self.above else '<='} {value_text(self.column, self.threshold)}"

    @property
    def parts_binary(self) -> bool:
        """Whether it only tells the 0 of a 0/1 column from the 1."""
        return self.column.is_binary and 0 <= self.threshold < 1

    def plain_text(self) -> str:
        """`= 0` or `= 1` where that says the same of the training rows, and otherwise `text`."""
        return f"= {self.above:d}" if self.parts_binary else self.text()


@dataclass(frozen=True)
class Membership:
    """A category is one of `levels`."""

    column: Column
    levels: tuple[Label, ...]

    def text(self) -> str:
        """Such as `= sunny` or `in {rain, snow}`."""
        if len(self.levels) == 1:
            return f"= {label_text(self.levels[0])}"
        return f"in {levels_text(self.levels)}"


@dataclass(frozen=True)
class Presence:
    """A cell is blank, or is not."""

    column: Column
    blank: bool

    def text(self) -> str:
        """`is blank` or `is not blank`."""
        return "is blank" if self.blank else "is not blank"


Condition = Comparison | Membership | Presence
