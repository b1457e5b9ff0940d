"""Puts the values of a column in the order of time."""

import re

import numpy as np

from gaintree.arrays import Array
from gaintree.data.reading.dates import MONTH_NAME, MONTH_NUMBERS
from gaintree.data.values import some_names
from gaintree.errors import DataError
from gaintree.messages import Cell, Option
from gaintree.tree.schema import Column, Label

_NUMBER = re.compile(rf"\d+|(?<![^\W\d_]){MONTH_NAME}(?![^\W\d_])")
_FIRST_YEAR, _FISCAL_YEAR = 1000, re.compile(r"fy\W?\d")


def times_of(column: Column, cells: Array) -> Array:
    """A number for each encoded cell, which is greater for a later one; NaN for a blank."""
    if not column.is_categorical:
        return cells
    places = np.arange(len(column.levels), dtype=np.float64)
    if column.kind == "category" and isinstance(column.levels[0], str):
        places = _places_of_texts(column)
    return np.where(cells < 0, np.nan, places[cells])


def time_label(column: Column, cell: float) -> Label:
    """An encoded cell as JSON and people can read it."""
    if column.is_categorical:
        return column.levels[int(cell)]
    if column.kind == "number":
        return int(cell) if cell % 1 == 0 else float(cell)
    return str(column.decode(float(cell)))


def _places_of_texts(column: Column) -> Array:
    """Texts that differ only in their numbers or months, as `Q3 2023` and `wave 10` do."""
    texts = [str(level).lower() for level in column.levels]
    if len({_NUMBER.sub("0", text) for text in texts}) > 1:
        raise _no_order(column)
    parts = [_NUMBER.findall(text) for text in texts]
    numbers = np.array([[MONTH_NUMBERS.get(it, it) for it in each] for each in parts], np.float64)
    varying = numbers[:, np.ptp(numbers, axis=0) > 0]
    if varying.shape[1] > 1:
        # Of `Q1 23` or `01/02/2023` there is no telling, but a year leads what follows it.
        is_year = (varying.min(axis=0) >= _FIRST_YEAR).tolist()
        if is_year == [False, True]:
            varying = varying[:, ::-1]
        elif not is_year[0] and not _FISCAL_YEAR.match(texts[0]):
            raise _no_order(column)
    return np.unique(varying, axis=0, return_inverse=True)[1].ravel().astype(np.float64)


def _no_order(column: Column) -> DataError:
    return DataError(
        "{option} cannot tell the order in time of {cells} in {column!r}. Name a column of dates, "
        "of numbers, or of texts such as 2024-Q1.",
        option=Option("split_by"),
        cells=some_names(column.levels, Cell),
        column=column.name,
    )
