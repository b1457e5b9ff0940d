"""Tells the columns that only label rows. They separate any classes, and predict nothing."""

import re

import polars as pl

from gaintree.data.raw import GLANCE_ROWS

_ID_NAME = re.compile(
    r"(.* )?(id|no|nr|idx|index|key|serial|uid|uuid|guid)|id .*"
    r"|#|№|nº|n°|num|number|row( ?num(ber)?)?"
    r"|(case|record|serial|sample|subject|patient|customer|account|order) ?(code )?(num(ber)?|no|#)"
    r"|(user|cust(omer)?|client|row|order|item|product|record|case|patient|student|emp(loyee)?)id"
    r"|unnamed: 0|.*([编編序学學工单單卡账帳番][号號]|번호|[^a-z]id)"
)
_WORD_BREAK = re.compile(r"[\s_.-]+|(?<=[a-z])(?=[A-Z])")
# In fewer rows than this, any column may differ on every row by chance.
_FEWEST_ROWS = 4
# From this many rows on, a run of numbers counts rows wherever it starts, unless it is years.
_LONG_RUN = 20


def is_identifier(column: pl.Series, *, is_index: bool) -> bool:
    """Whether a column differs on every row, and is text, a row counter, or named like an id.

    `is_index` says that it is a first column with no name, as pandas and R write row labels.
    """
    known = column.drop_nulls()
    if len(known) < max(2, 0.9 * len(column)) or known.head(GLANCE_ROWS).is_duplicated().any():
        return False
    name = _WORD_BREAK.sub(" ", column.name).strip().lower()
    is_named = is_index or _ID_NAME.fullmatch(name) is not None
    if column.dtype in (pl.String, pl.Categorical):
        is_label = is_named or len(known) >= _FEWEST_ROWS
    else:
        is_label = is_whole(known) and (is_named or _counts_rows(known))
    return is_label and known.n_unique() == len(known)


def is_whole(column: pl.Series) -> bool:
    """Whether a column holds only whole numbers, however they are stored."""
    return column.dtype.is_integer() or (column.dtype.is_numeric() and (column % 1 == 0).all())


def _counts_rows(numbers: pl.Series) -> bool:
    if len(numbers) < _FEWEST_ROWS or not (numbers.cast(pl.Float64).diff() == 1).all():
        return False
    are_years = numbers[0] >= 1700 and numbers[-1] <= 2200
    return numbers[0] in {0, 1} or (
        len(numbers) >= _LONG_RUN and numbers[0] > 100 and not are_years
    )
