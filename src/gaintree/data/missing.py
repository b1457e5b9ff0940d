"""The cells that stood for a blank when a tree was fitted, and so do wherever it is used."""

import datetime as dt
import math
import re
from collections.abc import Sequence
from contextlib import suppress

from gaintree.data.notation import Notation
from gaintree.data.spelling import bare, number_spelt
from gaintree.data.values import Value, as_code, as_number
from gaintree.tree.schema import Column

BLANKS = ("", "?")
# Exports know this one only from a column that held it in training, so that most stay ASCII.
WIDE_BLANK = "？"


def missing_texts(column: Column) -> tuple[str, ...]:
    """What `missing` named when the tree was fitted."""
    return Notation.parse(column.notation).missing


def missing_values(column: Column) -> list[float | dt.date]:
    """The numbers, dates or times that `missing` named."""
    values: list[float | dt.date] = []
    for text in missing_texts(column):
        with suppress(ValueError, KeyError):
            if column.kind in {"date", "datetime"}:
                time = _time(text, Notation.parse(column.notation).order)
                values.append(time.date() if column.kind == "date" else time)
            elif math.isfinite(float(text)):
                values.append(float(text))
    return values


def missing_numbers(column: Column) -> list[float]:
    """The `missing_values` as the tree holds them."""
    values = missing_values(column)
    return [as_number(each, column) if isinstance(each, dt.date) else each for each in values]


def _time(text: str, order: str | None) -> dt.datetime:
    if not order or text[:4].isdigit():
        return dt.datetime.fromisoformat(text.replace("/", "-")).replace(tzinfo=None)
    parts = dict(zip(order, re.split("[-/.]", text), strict=True))
    return dt.datetime.fromisoformat("{y}-{m:0>2}-{d:0>2}".format_map(parts))


def level_codes(values: Sequence[Value], column: Column) -> list[int]:
    """Each value's position among a category's levels, `BLANK_CODE` or `UNSEEN_CODE`."""
    marks = {*BLANKS, WIDE_BLANK, *missing_texts(column), *missing_values(column)}

    def is_blank(value: Value) -> bool:
        if not isinstance(value, str):
            return value in marks
        return (text := bare(value)) in marks or number_spelt(text) in marks

    return [
        as_code(None if value not in column.codes and is_blank(value) else value, column)
        for value in values
    ]
