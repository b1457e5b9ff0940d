"""Names and literals in one dialect."""

import csv
import datetime as dt
import math
import re
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import groupby

import sqlglot
from sqlglot import exp

from gaintree.data.values import EXACT_INTEGERS
from gaintree.errors import ExportError, ParameterError
from gaintree.export.sql.dialects import Dialect
from gaintree.messages import Cell
from gaintree.tree.conditions import number_text
from gaintree.tree.schema import Label

# The alias of the scored table. Unqualified, SQLite would take a missing column's name for text.
ROW = "t"

_EXACT_POWERS_OF_TEN = 22
_INTEGER_BITS = 62
# Few engines have escapes in names. A heading's line breaks and tabs are harmless as they are.
_CONTROLS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]"


class Spelling:
    """Writes the small pieces of a query, so that text stays text and numbers keep every bit."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._generator = sqlglot.Dialect.get_or_raise(dialect.name).generator()
        self.name = cache(self._name)
        self.text = cache(self._text)

    def _name(self, name: str) -> str:
        """A quoted identifier."""
        # Spark fills in ${...} before it parses a query.
        if (
            not name
            or re.search(_CONTROLS, name)
            or (self.dialect.name == "spark" and "${" in name)
        ):
            raise ExportError(
                "{dialect} cannot have the name {name!r}. Use another.",
                dialect=self.dialect.name,
                name=name,
            )
        return self._generator.generate(exp.to_identifier(name, quoted=True))

    def _text(self, text: str) -> str:
        """A text literal."""
        if "\0" in text:
            raise ExportError(
                "SQL cannot hold the NUL character in {text}. Remove it.", text=Cell(text)
            )
        if self.dialect.name == "mysql" and ("\\" in text or not text.isprintable()):
            # What a backslash means depends on the server's sql_mode.
            return f"_utf8mb4 X'{text.encode().hex()}'"
        if text.isprintable():
            return self._printable(text)
        if not self.dialect.character:
            inside = (
                self._printable("".join(run))[1:-1]
                if is_printable
                else "".join(f"\\U{ord(each):08x}" for each in run)
                for is_printable, run in groupby(text, str.isprintable)
            )
            return f"'{''.join(inside)}'"
        pieces: list[str] = []
        for is_printable, run in groupby(text, str.isprintable):
            if is_printable:
                pieces.append(self._printable("".join(run)))
            else:
                pieces += [self.dialect.character.format(ord(each)) for each in run]
        return f"({' || '.join(pieces)})" if pieces[1:] else pieces[0]

    def _printable(self, text: str) -> str:
        literal = self._generator.generate(exp.Literal.string(text))
        if self.dialect.name == "mysql" and not text.isascii():
            return f"_utf8mb4{literal}"
        return literal.replace("${", r"\u0024{") if self.dialect.name == "spark" else literal

    def table(self, path: str) -> str:
        """A table's name, whose parts are parted by any dots outside double quotes."""
        parts = next(csv.reader([path], delimiter=".")) if path.isprintable() else [path]
        if not (parts and all(parts)):
            raise ParameterError(
                "{path!r} is no table's name. Write melons or shop.melons.", path=path
            )
        return ".".join(map(self.name, parts))

    def star(self, without: list[str]) -> str:
        """All of the scored table's columns but some."""
        star = exp.Star(except_=[exp.column(name) for name in without])
        return f"{ROW}.{self._generator.generate(star)}"

    def double(self, number: float) -> str:
        """A double, to within the last bit or so."""
        text = repr(number)
        if self.dialect.double:
            return self.dialect.double.format(text)
        return text if "e" in text else f"{text}e0"

    def literal(self, value: Label | dt.date) -> str:
        """Exactly `value`."""
        if isinstance(value, dt.datetime):
            return self.dialect.time_literal.format(value.isoformat(" ", "microseconds"))
        if isinstance(value, dt.date):
            return self.dialect.date_literal.format(value)
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, int):
            return str(value).upper()
        if self.dialect.name == "sqlite" and not _is_easy_to_read(value):
            return f"{_fraction(value)} /* {value!r} */"
        return self.double(value)

    def comparand(self, value: Label | dt.date, cell: str) -> str:
        """Exactly `value`, to compare with `cell`. Beside a double, a number needs no type."""
        if not isinstance(value, float):
            return self.literal(value)
        text = number_text(value)
        if self.dialect.name == "sqlite":
            if _is_easy_to_read(value):
                return text
            # A cell of text goes through the same parser, and is misread alike.
            return f"IIF(TYPEOF({cell}) = 'text', {text}, {_fraction(value)})"
        # Snowflake does not say how it rounds a decimal to a double.
        is_exact = _decimal(value) and (value.is_integer() or self.dialect.name != "snowflake")
        return text if is_exact else self.double(value)


def _decimal(number: float) -> tuple[int, int] | None:
    """A number's digits and decimal places, if one division of two doubles gives it back."""
    decimal = Decimal(number_text(number))
    places = -int(decimal.as_tuple().exponent)
    digits = int(decimal.scaleb(places))
    is_short = 0 <= places <= _EXACT_POWERS_OF_TEN and abs(digits) < EXACT_INTEGERS // 2
    return (digits, places) if is_short else None


def _is_easy_to_read(number: float) -> bool:
    """Whether a parser that divides digits by a power of ten, and may round twice, reads it right.

    SQLite's does so, and misreads some other numbers by one bit.
    """
    error = abs(Fraction(repr(number)) - Fraction(number))
    return _decimal(number) is not None and error <= 0.49 * math.ulp(number)


def _fraction(number: float) -> str:
    """A number as a whole one over a power of ten, or else times or over powers of two."""
    if decimal := _decimal(number):
        return "{} / 1e{}".format(*decimal)
    fraction, exponent = math.frexp(number)
    whole, denominator = fraction.as_integer_ratio()
    exponent -= denominator.bit_length() - 1
    full, rest = divmod(abs(exponent), _INTEGER_BITS)
    factors = [f"{whole} * 1.0", *[str(2**_INTEGER_BITS)] * full, str(2**rest)]
    return (" * " if exponent > 0 else " / ").join(factors)


def alias_text(dialect: Dialect, wanted: str) -> str:
    """As much of a name as the dialect allows, with room left for a number."""
    allowed = r"[^A-Za-z0-9_]" if dialect.name == "bigquery" else rf"{_CONTROLS}|[\t\n\r]|\$(?=\{{)"
    name = re.sub(allowed, "_", wanted)
    return name.encode()[: dialect.name_bytes - 6].decode(errors="ignore")


def name_key(dialect: Dialect, name: str) -> str:
    """What the engine looks at to tell two names apart."""
    name = name.encode()[: dialect.name_bytes].decode(errors="ignore")
    return name.lower() if dialect.folds_case else name
