"""Reads dates and times as people write them."""

import re
from collections.abc import Iterable
from itertools import pairwise
from math import inf
from typing import get_args

import polars as pl

from gaintree.data.notation import DateOrder, Notation
from gaintree.data.reading.numbers import Reading, halfwidth
from gaintree.data.values import MICROSECONDS_A_DAY

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
MONTH_NUMBERS = {
    name[:length]: str(number) for number, name in enumerate(_MONTHS, 1) for length in (3, 4, None)
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_PIECE = r"[0-9]{1,4}|[a-z]{3,9}"
_CLOCK = r"(?<minute>[0-9]{2})(?::(?<seconds>[0-9]{2}(?:[.,][0-9]+)?))? ?(?<half>[ap]m)?"
_DURATION = (
    rf"^(?:(?<days>-?[0-9]{{1,6}}) days?,? ?)?(?:(?<sign>[-+])?(?<hour>[0-9]{{1,6}}):{_CLOCK})?$"
)
_PARTS = (
    rf"^{_WEEKDAY}(?<first>{_PIECE})(?:st|nd|rd|th)?(?<mark>[-/. 年년] ?)"
    rf"(?<second>{_PIECE})(?:st|nd|rd|th)?[-/., 月월] ?(?<third>[0-9]{{1,4}})[日号일.]?"
    rf"(?:(?:t|,? +)(?<hour>[0-9]{{1,2}}):{_CLOCK} ?(?:z|utc|gmt)?"
    r"(?:(?<zone_hour>[-+][0-9]{2}):?(?<zone_minute>[0-9]{2})?)?)?$"
)
ISO = re.compile(
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}(?:(?P<mark>[T ])[0-9]{2}:[0-9]{2}"
    r"(?::[0-9]{2}(?P<fraction>\.[0-9]+)?)?(?:Z|[-+][0-9]{2}:[0-9]{2})?)?$"
)
MONTH_NAME = f"(?i:{'|'.join(MONTH_NUMBERS)})"
_YEAR, _MONTH = "((?:19|20)[0-9]{2})", f"(0?[1-9]|1[0-2]|{MONTH_NAME})"
WHOLE_MONTH = f"^{_YEAR}[-/年]{_MONTH}月?$|^{_MONTH}[-/ ]{_YEAR}$"
# Spreadsheets take two digits for a year from this one on.
USUAL_CENTURY = 1930
# As in POSIX, they never stand for a later year than this.
_LAST_YEAR = 2068
_NEIGHBOURS = 10
_SPARE_YEARS = 20


def plain_dates(column: pl.Series) -> pl.Series | None:
    """A column of ISO dates or times in one form, converted at once; None for any other."""
    first = next(iter(column.head(100).drop_nulls()), "")
    if not (match := ISO.match(first)):
        return None
    if match["mark"]:
        form = f"%Y-%m-%d{match['mark']}%H:%M:%S" + "%.f" * bool(match["fraction"])
        values = column.str.to_datetime(form, time_unit="us", strict=False, cache=False)
    else:
        values = column.str.to_date("%Y-%m-%d", strict=False, cache=False)
    # The parser also takes 2024-1-5, and 24-01-05 for a day of the first century.
    is_full = not ((column.str.len_bytes() < len(first[:19])) | (values.dt.year() < 1000)).any()
    return values if is_full and values.null_count() == column.null_count() else None


def read_dates(
    texts: pl.Series, orders: Iterable[DateOrder], trained: Notation | None
) -> dict[str, Reading]:
    """Distinct texts as dates in each order, or as UTC times if any has a time.

    Dates that start with the year, or that name the month, are the same in every order.
    """
    if texts.str.contains(WHOLE_MONTH).all():
        texts = texts.str.replace(WHOLE_MONTH, "${1}${4}-${2}${3}-1")
    if not halfwidth(texts.head(100)).str.to_lowercase().str.contains(_PARTS).any():
        return {"": Reading(pl.Series(dtype=pl.Date).clear(len(texts)))}
    parts = halfwidth(texts).str.to_lowercase().str.extract_groups(_PARTS).struct.unnest()
    first, second, third = parts["first"], parts["second"], parts["third"]
    year_first = first.str.contains("^[0-9]{4}$")
    day_named, named_day = second.str.contains("^[a-z]"), first.str.contains("^[a-z]")
    # Version numbers such as 1.2.10, and scores such as 3-4-12, are no dates.
    padded = (first.str.len_bytes() == 2) & (second.str.len_bytes() == 2)
    year_last = (third.str.len_bytes() == 4) | (
        (third.str.len_bytes() == 2) & (padded | (parts["mark"] == "/") | day_named | named_day)
    )
    spaced_digits = (parts["mark"] == " ") & ~day_named & ~named_day
    shaped = ((year_first | year_last) & ~spaced_digits).fill_null(False)
    needs_order = (shaped & ~(year_first | day_named | named_day)).any()
    arranged = {
        order: pl.DataFrame(dict(zip(order, (first, second, third), strict=True)))
        .select(pl.struct("y", "m", "d"))
        .to_series()
        for order in get_args(DateOrder)
    }
    time = _time_of_day(parts) if parts["hour"].count() else None

    def read(order: DateOrder | None) -> Reading:
        pieces = arranged[order or "ymd"]
        for own, is_own in (("dmy", day_named), ("mdy", named_day), ("ymd", year_first)):
            pieces = arranged[own].zip_with(is_own.fill_null(False), pieces)
        year, month, day = pieces.struct.unnest()
        years, century = _years(year.set(~shaped, None), trained)
        text = years.cast(pl.String).str.zfill(4) + "-" + month.replace(MONTH_NUMBERS) + "-" + day
        days = text.str.to_date("%Y-%m-%d", strict=False)
        values = days if time is None else days.cast(pl.Datetime("us")) + time
        return Reading(values, Notation(order=order, century=century))

    return {order: read(order) for order in orders} if needs_order else {"": read(None)}


def century_around(first: int, last: int) -> int | None:
    """Where a hundred years start that hold these, with room to spare; None for the usual start."""
    start = min(
        range(last - 99, first + 1),
        key=lambda year: (
            year % 10 > 0,
            -min(first - year, year + 99 - last, _SPARE_YEARS),
            abs(year - USUAL_CENTURY),
        ),
        default=USUAL_CENTURY,
    )
    return None if start == USUAL_CENTURY else start


def _years(texts: pl.Series, trained: Notation | None) -> tuple[pl.Series, int | None]:
    """The years in full, and the century that those of two digits were put in."""
    written, is_short = texts.cast(pl.Int32, strict=False), texts.str.len_bytes().eq_missing(2)
    century = trained.century if trained else _century_of(written.filter(is_short))
    start = century or USUAL_CENTURY
    years = (start + (written - start) % 100).zip_with(is_short, written)
    return years.set((years < 1).fill_null(False), None), century


def _century_of(short_years: pl.Series) -> int | None:
    """The usual century, unless its ends would part neighbours: then the widest gap parts them."""
    years = sorted(
        USUAL_CENTURY + (year - USUAL_CENTURY) % 100 for year in short_years.drop_nulls().unique()
    )
    if not years:
        return None
    first, last = years[0], years[-1]
    before, after = max(pairwise(years), key=lambda pair: pair[1] - pair[0], default=(0, 0))
    if first + 100 - last <= _NEIGHBOURS and after - before > 2 * (first + 100 - last):
        first, last = (after, before + 100) if before + 100 <= _LAST_YEAR else (after - 100, before)
    return century_around(first, last)


def read_durations(texts: pl.Series) -> dict[str, Reading]:
    """Distinct texts as durations, as pandas and spreadsheets write them or times of day."""
    parts = halfwidth(texts).str.to_lowercase().str.extract_groups(_DURATION).struct.unnest()
    clock = _time_of_day(parts.with_columns(zone_hour=pl.lit("0"), zone_minute=pl.lit("0")), inf)
    days = parts["days"].cast(pl.Int64).fill_null(0) * MICROSECONDS_A_DAY
    values = (-clock).zip_with(parts["sign"].eq_missing("-"), clock) + days.cast(pl.Duration("us"))
    is_none = parts["days"].is_null() & parts["hour"].is_null()
    return {"": Reading(values.set(is_none, None), Notation(clock=True))}


def _time_of_day(parts: pl.DataFrame, hours: float = 24) -> pl.Series:
    """The time since midnight, less the zone's offset; null where the clock has no such time."""

    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64).fill_null(0)

    half = pl.col("half")
    hour = (
        pl.when(half.is_null())
        .then(number("hour"))
        .otherwise(number("hour") % 12 + 12 * (half == "pm"))
    )
    zone_sign = pl.when(pl.col("zone_hour").str.starts_with("-")).then(-1).otherwise(1)
    minutes = (
        (hour - number("zone_hour")) * 60 + number("minute") - zone_sign * number("zone_minute")
    )
    microseconds = ((minutes * 60 + number("seconds")) * 1e6).round().cast(pl.Int64)
    is_real = (number("hour") < hours) & (number("minute") < 60) & (number("seconds") < 61)
    return parts.select(pl.when(is_real).then(microseconds).cast(pl.Duration("us"))).to_series()
