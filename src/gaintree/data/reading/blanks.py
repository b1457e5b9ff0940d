"""The texts that stand for a missing value."""

import re
from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from gaintree.data.raw import GLANCE_ROWS
from gaintree.data.spelling import GUARD, PADDING
from gaintree.data.values import plain

# In any column.
BLANKS = frozenset({"", "?", "？"})
# Among numbers and dates, in any letter case. Among words these are categories.
NUMBER_BLANKS = frozenset({"na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "<na>", "null", "\\n"})
# Among numbers and dates, unless there are so few that these may be one level more.
VAGUE_BLANKS = frozenset({"none", "nil", "missing", ".", "..", "-", "--", "–", "—", "/", "缺失"})
# Such as #N/A, #DIV/0!, #WERT! and LibreOffice's Err:502.
_SPREADSHEET_ERROR = re.compile(r"^(?:#n/[ad]|#nv|#[¡¿]?[\w/]+[!?]|err:\d{3})$")
_LOOKALIKES = map(re.escape, sorted(NUMBER_BLANKS | VAGUE_BLANKS - {"none", "nil"}))
_LOOKALIKE = f"(?i)^(?:{'|'.join(_LOOKALIKES)})$|{_SPREADSHEET_ERROR.pattern}"


def is_blank_marker(text: str) -> bool:
    """Whether one text, among numbers, would mean a missing value."""
    lower = text.lower()
    return lower in BLANKS or lower in NUMBER_BLANKS or bool(_SPREADSHEET_ERROR.match(lower))


def number_blanks(texts: pl.Series) -> pl.Series:
    """Which texts, among numbers, would mean a missing value."""
    lower = texts.str.to_lowercase()
    return lower.is_in(NUMBER_BLANKS) | lower.str.contains(_SPREADSHEET_ERROR.pattern)


def vague_blanks(texts: pl.Series) -> pl.Series:
    """Which texts mean a missing value in a column known to hold numbers or dates."""
    return texts.str.to_lowercase().is_in(VAGUE_BLANKS)


def first_blank_lookalike(levels: pl.Series) -> str | None:
    """A level that other programs write for a missing value. `none` is too often an answer."""
    alike = levels.filter(levels.str.contains(_LOOKALIKE))
    return next((text for text in alike if text.strip("-") or "+" not in levels), None)


class Distinct(NamedTuple):
    """The distinct cells that are not blank: `raw`, and as `text` with no padding or guard."""

    raw: pl.Series
    text: pl.Series
    blanks: pl.Series

    def where(self, wanted: pl.Series) -> "Distinct":
        """Only the wanted cells; the texts of the others join the `blanks`."""
        blanks = pl.concat((self.blanks, self.text.filter(~wanted)))
        return Distinct(self.raw.filter(wanted), self.text.filter(wanted), blanks)


def distinct_texts(column: pl.Series, missing: Collection[str]) -> Distinct:
    """The distinct cells of a text column, in the order in which they first occur."""
    raw = _unique(column).drop_nulls()
    text = raw.str.strip_chars(PADDING)
    if text.str.starts_with("'").any():
        text = text.str.replace(GUARD, "$1")
    is_blank = text.is_in(BLANKS.union(missing))
    if numbers := missing_numbers(missing):
        is_blank |= text.cast(pl.Float64, strict=False).is_in(numbers).fill_null(False)
    return Distinct(raw, text, text.clear()).where(~is_blank)


def _unique(column: pl.Series) -> pl.Series:
    # The first rows usually hold every level, and to confirm that is quicker than to keep order.
    first = column.head(GLANCE_ROWS).unique(maintain_order=True)
    if len(column) <= GLANCE_ROWS:
        return first
    is_complete = 8 * len(first) < GLANCE_ROWS and column.is_in(first.implode()).all()
    return first if is_complete else column.unique(maintain_order=True)


def as_texts(column: pl.Series) -> pl.Series:
    """Typed cells as text, with no fraction that is zero."""
    if isinstance(column.dtype, pl.BaseExtension):
        column = column.ext.storage()
    if column.dtype == pl.Duration:
        return column.dt.to_string("iso")
    if column.dtype in (pl.Binary, pl.Object):
        cells = [plain(cell, column.name) for cell in column]
        return pl.Series(column.name, cells, pl.String, strict=False)
    texts = column.cast(pl.String)
    has_fraction = column.dtype.is_float() or column.dtype == pl.Datetime
    return texts.str.replace(r"\.0+$", "") if has_fraction else texts


def clock_texts(column: pl.Series, hour_digits: int = 1) -> pl.Series:
    """Times and durations as a spreadsheet shows them, with a fraction only if they have one."""
    dtype = column.dtype
    if isinstance(dtype, pl.Datetime):
        return column.dt.to_string(f"%F %T%.f{'%:z' if dtype.time_zone else ''}")
    if dtype == pl.Time:
        return column.dt.to_string("%T%.f")
    if not isinstance(dtype, pl.Duration):
        return column
    length = pl.first().abs()
    hours = length.dt.total_hours()
    rest = (length - pl.duration(hours=hours, time_unit=dtype.time_unit)).dt.total_nanoseconds()
    sign = pl.when(pl.first().to_physical() < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    padded = hours.cast(pl.String).str.zfill(hour_digits)
    text = pl.concat_str(sign, padded, rest.cast(pl.Time).dt.to_string(":%M:%S%.f"))
    return column.to_frame().select(text.alias(column.name)).to_series()


def missing_numbers(missing: Collection[str]) -> list[float]:
    """The numbers among the texts of `missing`: -999 also stands for -999.0."""
    if not missing:
        return []
    return pl.Series(list(missing)).cast(pl.Float64, strict=False).drop_nulls().to_list()


def map_cells(column: pl.Series, raw: pl.Series, values: pl.Series) -> pl.Series:
    """The column with each of the `raw` cells replaced by its value, and any other left blank."""
    if raw.is_empty():
        return values.clear(len(column)).alias(column.name)
    return column.replace_strict(raw, values, default=None, return_dtype=values.dtype)
