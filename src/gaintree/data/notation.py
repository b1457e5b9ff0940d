"""How a file wrote a column's numbers, dates and blanks. A model keeps this for scoring."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal
from urllib.parse import parse_qs, urlencode

import msgspec

from gaintree.errors import ModelFileError
from gaintree.messages import Message, Option
from gaintree.quotations import quoted

Decimal = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]

_ORDER_WORDS = {
    "dmy": Message("day, month, year"),
    "mdy": Message("month, day, year"),
    "ymd": Message("year, month, day"),
}


class Notation(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the cells showed; None or empty for what they did not.

    Attributes:
        decimal: The decimal mark that the cells had, or that their thousands mark implies.
        grouped: Whether thousands were marked.
        whole: Whether that was their only mark.
        unit: A percent sign, currency or unit that was written beside the numbers.
        scaled: How many of the numbers had a multiplier, as in `125K`.
        century: The first of the hundred years that two digits stand for, if not the usual one.
        clock: Whether the cells were times of day or durations.
        forms: A cell that was no plain number or ISO date, and a word that stood for a blank,
            with 9 for every digit.
        lenient: Whether `numeric` blanked cells that were no numbers.
        missing: The texts that `missing` named, and `？` if it stood for a blank among words.
    """

    decimal: Decimal | None = None
    grouped: bool = False
    whole: bool = False
    unit: str = ""
    scaled: Literal["some", "all"] | None = None
    order: DateOrder | None = None
    century: int | None = None
    clock: bool = False
    forms: tuple[str, ...] = ()
    lenient: bool = False
    missing: tuple[str, ...] = ()

    def text(self) -> str:
        """Such as `decimal=comma&unit=kg`; empty for plain numbers and ISO dates."""
        is_plain = self.decimal == "point" and not self.grouped
        return urlencode(msgspec.to_builtins(self.but(decimal=None) if is_plain else self), True)

    @staticmethod
    @lru_cache
    def parse(text: str) -> "Notation":
        """The reverse of `text`."""
        fields = {
            key: each if key in {"forms", "missing"} else each[0]
            for key, each in parse_qs(text).items()
        }
        try:
            return msgspec.convert(fields, Notation, strict=False)
        except msgspec.ValidationError as error:
            raise ModelFileError(
                "The model's notation is damaged: {fault}. Fit it again.", fault=quoted(str(error))
            ) from None

    def but(self, **changes: object) -> "Notation":
        """A copy with other values in some fields."""
        return msgspec.structs.replace(self, **changes)

    def assumptions(self) -> Iterator[Message]:
        """A notice for each thing that could be taken otherwise."""
        decimal, as_text = Option("decimal", ...), Option("categorical", ...)
        if self.decimal == "comma":
            yield assumption(
                "Read decimal commas in {columns} ({option} to override).", option=decimal
            )
        elif self.grouped:
            yield assumption(
                "Read commas as thousands marks in {columns} ({option} to override).",
                option=decimal,
            )
        if self.unit == "%":
            yield assumption("Read percentages as fractions in {columns}: 5% is 0.05.")
        elif self.unit:
            yield assumption(
                "Read the numbers in {columns} without their unit ({option} to keep text).",
                option=as_text,
            )
        if self.scaled:
            yield assumption(
                "Multiplied out the numbers in {columns}: 5K is 5000 ({option} to keep text).",
                option=as_text,
            )
        if self.order:
            yield assumption(
                "Read dates as {order} in {columns} ({option} to override).",
                order=_ORDER_WORDS[self.order],
                option=Option("date_order", ...),
            )


def assumption(template: str, /, **values: object) -> Message:
    """A notice that several columns may share. Its field `columns` is filled in later."""
    return Message(template, columns="", **values)
