"""How a file wrote a column's numbers, dates and blanks. A model keeps this for scoring."""

from typing import NamedTuple
from urllib.parse import parse_qs, urlencode

import polars as pl

from gaintree.data.reading.options import DateOrder, Decimal


class Notation(NamedTuple):
    """What the cells showed; None or empty for what they did not.

    Attributes:
        grouped: Whether thousands were marked.
        unit: A percent sign, currency or unit that was written beside the numbers.
        missing: The texts that --missing named.
    """

    decimal: Decimal | None = None
    grouped: bool = False
    unit: str = ""
    order: DateOrder | None = None
    missing: tuple[str, ...] = ()

    def text(self) -> str:
        """Such as `decimal=comma&unit=kg`; empty for plain numbers and ISO dates."""
        is_plain = self.decimal == "point" and not self.grouped
        fields = self._replace(decimal=None) if is_plain else self
        return urlencode({key: value for key, value in fields._asdict().items() if value}, True)

    @classmethod
    def parse(cls, text: str) -> "Notation":
        """The reverse of `text`."""
        fields = parse_qs(text)
        decimals: tuple[Decimal, ...] = ("point", "comma")
        orders: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
        return cls(
            decimal=next((each for each in decimals if [each] == fields.get("decimal")), None),
            grouped="grouped" in fields,
            unit=fields.get("unit", [""])[0],
            order=next((each for each in orders if [each] == fields.get("order")), None),
            missing=tuple(fields.get("missing", ())),
        )


class Reading(NamedTuple):
    """Texts read as numbers or dates.

    Attributes:
        values: Null for each text that is none.
        rival: A text whose value depends on a choice that the texts do not settle.
    """

    values: pl.Series
    notation: Notation = Notation()
    rival: str | None = None


def halfwidth(texts: pl.Series) -> pl.Series:
    """Full-width digits and signs, and typographic spaces and minus signs, as ASCII."""
    wide = "０１２３４５６７８９．，＋－％／：（）＄￥−–’\xa0\u2009\u202f\u3000"
    return texts.str.replace_many(list(wide), list("0123456789.,+-%/:()$¥--'    "))
