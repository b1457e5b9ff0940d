"""Names, literals and conditions in one dialect."""

import csv
import datetime as dt
import math
import re
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction
from functools import cache

import sqlglot
from sqlglot import exp

from gaintree.data.values import EXACT_INTEGERS
from gaintree.errors import ExportError, ParameterError
from gaintree.export.levels import holds_text
from gaintree.export.sql.dialects import Dialect
from gaintree.export.walk import Check
from gaintree.tree.schema import Column, Label

# The alias of the scored table. Unqualified, SQLite would take a missing column's name for text.
ROW = "t"

_EXACT_POWERS_OF_TEN = 22
_INTEGER_BITS = 62


class Spelling:
    """Writes the small pieces of a query, so that text stays text and numbers keep every bit."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._generator = sqlglot.Dialect.get_or_raise(dialect.name).generator()
        self.name = cache(self._name)
        self.text = cache(self._text)
        self._texts_by_column: dict[str, dict[Label, list[str]]] = {}
        # By column, the name of a copy made by `without_nan`, for tests to read in its place.
        self.copies: dict[str, str] = {}

    def _name(self, name: str) -> str:
        """A quoted identifier."""
        # Spark fills in ${...} before it parses a query.
        if not name or "\0" in name or (self.dialect.name == "spark" and "${" in name):
            raise ExportError(f"{self.dialect.name} cannot have the name {name!r}. Use another.")
        return self._generator.generate(exp.to_identifier(name, quoted=True))

    def _text(self, text: str) -> str:
        """A text literal."""
        if "\0" in text:
            raise ExportError(f"SQL cannot hold the NUL character in {text!r}. Remove it.")
        if self.dialect.name == "mysql" and ("\\" in text or not text.isprintable()):
            # What a backslash means depends on the server's sql_mode.
            return f"_utf8mb4 X'{text.encode().hex()}'"
        literal = self._generator.generate(exp.Literal.string(text))
        if self.dialect.name == "mysql" and not text.isascii():
            return f"_utf8mb4{literal}"
        return literal.replace("${", r"\u0024{") if self.dialect.name == "spark" else literal

    def table(self, path: str) -> str:
        """A table's name, whose parts are parted by any dots outside double quotes."""
        parts = next(csv.reader([path], delimiter=".")) if path.isprintable() else [path]
        if not (parts and all(parts)):
            raise ParameterError(f"{path!r} is no table's name. Write melons or shop.melons.")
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
            return f"{_binary_fraction(value)} /* {value!r} */"
        return self.double(value)

    def blank(self, column: Column) -> str:
        """Whether a cell is NULL or NaN."""
        null, nan = f"{self._cell(column)} IS NULL", self._nan(column)
        return f"{null} OR {nan}" if nan else null

    def condition(self, check: Check) -> str:
        """True for the rows that pass a check, and false or NULL for the others."""
        column, relation = check.column, check.relation
        if relation == "is blank":
            return self.blank(column)
        if relation == "is known":
            test = f"{self._cell(column)} IS NOT NULL"
        elif column.is_categorical:
            test = self._membership(check)
        else:
            read = {"number": self.dialect.number, "date": self.dialect.date}
            template = read.get(column.kind, self.dialect.time)
            cell = self.copies.get(column.name) or template.format(self._cell(column))
            test = f"{cell} {relation} {self.literal(check.bound)}"
        if check.or_blank:
            return f"{test} OR {self.blank(column)}"
        # NaN is above every number, or else is in no order at all.
        nan = self._nan(column)
        return f"{test} AND NOT {nan}" if nan and relation not in {"<=", "in"} else test

    def without_nan(self, column: Column) -> str:
        """A number column as doubles, with NULL for NaN."""
        number = self.dialect.number.format(self._cell(column))
        return f"CASE WHEN NOT {self._nan(column)} THEN {number} END"

    def _cell(self, column: Column) -> str:
        return self.copies.get(column.name) or f"{ROW}.{self.name(column.name)}"

    def _nan(self, column: Column) -> str:
        holds_numbers = column.levels and type(column.levels[0]) in {int, float}
        if (column.kind == "number" and column.name not in self.copies) or holds_numbers:
            return self.dialect.is_nan.format(self._cell(column))
        return ""

    def _membership(self, check: Check) -> str:
        column, cell = check.column, self._cell(check.column)
        values: list[Label] = list(check.levels)
        if holds_text(column):
            cell = self.dialect.text.format(cell)
            texts = self._texts(column)
            values = [text for level in check.levels for text in (level, *texts.get(level, ()))]
        elif float in map(type, values):
            cell = self.dialect.number.format(cell)
        if len(values) == 1:
            return f"{cell} {'=' if check.relation == 'in' else '<>'} {self.literal(values[0])}"
        return f"{cell} {check.relation.upper()} ({', '.join(map(self.literal, values))})"

    def _texts(self, column: Column) -> dict[Label, list[str]]:
        """The other spellings of each level that has any."""
        if column.name not in self._texts_by_column:
            texts = self._texts_by_column[column.name] = defaultdict(list)
            for text in column.spellings:
                texts[column.levels[column.codes[text]]].append(text)
        return self._texts_by_column[column.name]


def _is_easy_to_read(number: float) -> bool:
    """Whether a parser that divides digits by a power of ten, and may round twice, reads it right.

    SQLite's does so, and misreads some other numbers by one bit.
    """
    decimal = Decimal(repr(number))
    places = -int(decimal.as_tuple().exponent)
    return (
        0 <= places <= _EXACT_POWERS_OF_TEN
        and abs(decimal.scaleb(places)) < EXACT_INTEGERS
        and abs(Fraction(decimal) - Fraction(number)) < 0.49 * math.ulp(number)
    )


def _binary_fraction(number: float) -> str:
    """A number as a whole one times or over powers of two, in which nothing is rounded."""
    fraction, exponent = math.frexp(number)
    whole, denominator = fraction.as_integer_ratio()
    exponent -= denominator.bit_length() - 1
    full, rest = divmod(abs(exponent), _INTEGER_BITS)
    factors = [f"{whole} * 1.0", *[str(2**_INTEGER_BITS)] * full, str(2**rest)]
    return (" * " if exponent > 0 else " / ").join(factors)


def alias_text(dialect: Dialect, wanted: str) -> str:
    """As much of a name as the dialect allows, with room left for a number."""
    allowed = r"[^A-Za-z0-9_]" if dialect.name == "bigquery" else r"[\x00-\x1f]|\$(?=\{)"
    name = re.sub(allowed, "_", wanted)
    return name.encode()[: dialect.name_bytes - 6].decode(errors="ignore")


def name_key(dialect: Dialect, name: str) -> str:
    """What the engine looks at to tell two names apart."""
    name = name.encode()[: dialect.name_bytes].decode(errors="ignore")
    return name.lower() if dialect.folds_case else name
