"""Reads dates and times as people write them."""

import re

import polars as pl

from gaintree.data.reading.notation import Notation, Reading, halfwidth
from gaintree.data.reading.options import DateOrder

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {
    name[:length]: str(number) for number, name in enumerate(_MONTHS, 1) for length in (3, 4, None)
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_PIECE = r"[0-9]{1,4}|[a-z]{3,9}"
_PARTS = (
    rf"^{_WEEKDAY}(?<first>{_PIECE})(?:st|nd|rd|th)?(?<mark>[-/. 年년] ?)"
    rf"(?<second>{_PIECE})(?:st|nd|rd|th)?[-/., 月월] ?(?<third>[0-9]{{1,4}})[日号일.]?"
    r"(?:(?:t|,? +)(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})"
    r"(?::(?<seconds>[0-9]{2}(?:[.,][0-9]+)?))?"
    r" ?(?<half>[ap]m)? ?(?:z|utc|gmt)?"
    r"(?:(?<zone_hour>[-+][0-9]{2}):?(?<zone_minute>[0-9]{2})?)?)?$"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:(?P<mark>[T ])\d\d:\d\d:\d\d(?P<fraction>\.\d+)?)?")
_YEAR_AND_MONTH = r"^((?:19|20)[0-9]{2})[-/年](0?[1-9]|1[0-2])月?$"
# Spreadsheets take the two-digit years before this one for 20xx.
_CENTURY_PIVOT = 30


def plain_dates(column: pl.Series) -> pl.Series | None:
    """A column of ISO dates or times in one form, converted at once; None for any other."""
    first = next(iter(column.head(100).drop_nulls()), "")
    if not (match := _ISO.fullmatch(first)):
        return None
    if match["mark"]:
        form = f"%Y-%m-%d{match['mark']}%H:%M:%S" + "%.f" * bool(match["fraction"])
        values = column.str.to_datetime(form, time_unit="us", strict=False, cache=False)
    else:
        values = column.str.to_date("%Y-%m-%d", strict=False, cache=False)
    # A two-digit year would be taken for one of the first century.
    is_modern = not (values.dt.year() < 1000).any()
    return values if is_modern and values.null_count() == column.null_count() else None


def read_dates(texts: pl.Series, order: DateOrder | None) -> Reading | None:
    """Distinct texts as dates, or as UTC times if any has a time; None unless most look like dates.

    Dates that start with the year, or that name the month, need no `order`. For the others, None
    means the order under which the most are real dates.
    """
    if texts.str.contains(_YEAR_AND_MONTH).all():
        texts = texts.str.replace(_YEAR_AND_MONTH, "$1-$2-1")
    start = halfwidth(texts.head(100)).str.to_lowercase()
    if not start.str.contains(_PARTS).any():
        return None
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
    if not shaped.any():
        return None
    needs_order = shaped & ~(year_first | day_named | named_day)

    def days(order: DateOrder) -> pl.Series:
        pieces = {
            "ymd": _days(first, second, third),
            "mdy": _days(third, first, second),
            "dmy": _days(third, second, first),
        }
        chosen = pieces["dmy"].zip_with(day_named.fill_null(False), pieces[order])
        chosen = pieces["mdy"].zip_with(named_day.fill_null(False), chosen)
        return pieces["ymd"].zip_with(year_first.fill_null(False), chosen).set(~shaped, None)

    rival = None
    if order is None and needs_order.any():
        day_first, month_first = days("dmy"), days("mdy")
        order = "mdy" if month_first.count() > day_first.count() else "dmy"
        differ = day_first.ne_missing(month_first)
        if day_first.count() == month_first.count() and differ.any():
            rival = texts.filter(differ)[0]
    values = days(order or "ymd")
    if parts["hour"].count():
        values = values.cast(pl.Datetime("us")) + _time_of_day(parts)
    return Reading(values, Notation(order=order if needs_order.any() else None), rival)


def _days(year: pl.Series, month: pl.Series, day: pl.Series) -> pl.Series:
    number = year.cast(pl.Int32, strict=False)
    century = (number < _CENTURY_PIVOT).cast(pl.Int32) * 100 + 1900
    number += century * (year.str.len_bytes() == 2).cast(pl.Int32)
    number = number.set((number < 1).fill_null(False), None)
    text = number.cast(pl.String).str.zfill(4) + "-" + month.replace(_MONTH_NUMBERS) + "-" + day
    return text.str.to_date("%Y-%m-%d", strict=False)


def _time_of_day(parts: pl.DataFrame) -> pl.Series:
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
    is_real = (number("hour") < 24) & (number("minute") < 60) & (number("seconds") < 61)
    return parts.select(pl.when(is_real).then(microseconds).cast(pl.Duration("us"))).to_series()
