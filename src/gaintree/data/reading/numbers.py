"""Reads numbers as people write them."""

import polars as pl

from gaintree.data.reading.notation import Notation, Reading, halfwidth
from gaintree.data.reading.options import Decimal

_CURRENCY = r"(?:US|R|HK|NT|[AC])?\p{Sc}"
_PARTS = (
    rf"^(?<sign>[-+(])? ?(?<before>{_CURRENCY})? ?(?<late_sign>[-(])?"
    r"(?<digits>[0-9.,' ]*[0-9][.,]?)(?:[eE](?<power>[-+]?[0-9]{1,3}))?"
    r" ?(?<after>%|\p{Sc}|[\p{L}\p{So}][\p{L}/²³]{0,9})?(?<close>\))?$"
)
# Groups of three, or of two and then three as in India.
_WHOLE = r"(?:[0-9]+|[1-9][0-9]{0,2}(?:[MARKS][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+[MARKS][0-9]{3})"
_GROUP_MARKS: dict[Decimal, str] = {"point": ", '", "comma": ". '"}
_SHAPES: dict[Decimal, str] = {
    "point": rf"^{_WHOLE}?(?:\.[0-9]*)?$".replace("MARKS", _GROUP_MARKS["point"]),
    "comma": r"^(?:[0-9]+|[1-9][0-9]{0,2}(?:[. '][0-9]{3})+)?(?:,[0-9]+)?$",
}
# Leaving one of these out would change the number.
_MULTIPLIERS = {"k", "K", "M", "B", "bn", "mn", "w", "千", "万", "萬", "亿", "億"}
_LEADING_ZERO = r"^0[0-9]"
_PLAIN_WHOLE = r"^[-+]?[0-9]+$"
# Which readings of a text with one mark and three digits after it both hold.
_MAYBE_THOUSANDS = r"^[-+]?(?:[1-9][0-9]{0,2}\.[0-9]{3}|[0-9]+)$"


def plain_numbers(column: pl.Series) -> pl.Series | None:
    """A column of bare numbers with one reading, converted at once; None for any other."""
    start = column.head(100).drop_nulls()
    if start.is_empty() or start.cast(pl.Float64, strict=False).has_nulls():
        return None
    whole = column.cast(pl.Int64, strict=False)
    if whole.null_count() == column.null_count():
        return None if column.str.contains(_LEADING_ZERO).any() else whole
    real = column.cast(pl.Float64, strict=False)
    is_sure = not start.str.contains(_MAYBE_THOUSANDS).all()
    return real if is_sure and real.null_count() == column.null_count() else None


def first_code(texts: pl.Series) -> str | None:
    """Among texts that are all whole numbers, one that would lose zeros or digits as a number."""
    digits = halfwidth(texts)
    if not digits.str.contains(_PLAIN_WHOLE).all():
        return None
    too_long = digits.cast(pl.Int64, strict=False).is_null()
    return next(iter(texts.filter(too_long | digits.str.contains(_LEADING_ZERO))), None)


def read_numbers(texts: pl.Series, decimal: Decimal | None, unit: str | None = None) -> Reading:
    """Distinct texts as numbers.

    Args:
        texts: Without padding or blanks.
        decimal: The decimal mark; None for the one under which the most texts are numbers.
        unit: What may stand beside the digits, besides a percent sign; None to find out.
    """
    parts = halfwidth(texts).str.extract_groups(_PARTS).struct.unnest()
    units = parts["before"].fill_null("") + parts["after"].fill_null("")
    unit = _unit_of(units.filter(parts["digits"].is_not_null())) if unit is None else unit
    opens = (parts["sign"].fill_null("") + parts["late_sign"].fill_null("")).str.contains(
        "(", literal=True
    )
    fits = units.is_in(["", "%", unit]) & (opens == parts["close"].is_not_null())
    rival = None
    values = {
        mark: _values(parts, mark).set(~fits, None) for mark in _SHAPES if decimal in {None, mark}
    }
    if decimal is None:
        point, comma = values["point"], values["comma"]
        decimal = "comma" if comma.count() > point.count() else "point"
        differ = (point != comma).fill_null(False)
        if comma.count() == point.count() and differ.any():
            rival = texts.filter(differ)[0]
    is_number = values[decimal].is_not_null()
    digits = parts["digits"].filter(is_number)
    numbers = values[decimal]
    # Through text, so that integers too large for a double keep every digit.
    exact = texts.cast(pl.Int64, strict=False)
    if exact.count() == numbers.count():
        numbers = exact
    elif _are_whole(parts.filter(is_number), numbers, decimal):
        numbers = numbers.cast(pl.Int64)
    notation = Notation(
        decimal=decimal if digits.str.contains("[.,]").any() else None,
        grouped=digits.str.contains("," if decimal == "point" else ".", literal=True).any(),
        unit="%" if (units.filter(is_number) == "%").any() else unit,
    )
    return Reading(numbers, notation, rival)


def _unit_of(units: pl.Series) -> str:
    """The one currency among numbers, or the one unit that most of them carry."""
    written = units.filter(~units.is_in(["", "%"]))
    if written.is_empty():
        return ""
    unit = str(written.mode().min())
    is_currency = pl.Series([unit]).str.contains(rf"^{_CURRENCY}$").item()
    # A few levels such as 2, 3 and 5more, or 4G and 5G, are words.
    is_usual = 2 * (written == unit).sum() > max(len(units), 20)
    return unit if is_currency or (is_usual and unit not in _MULTIPLIERS) else ""


def _values(parts: pl.DataFrame, decimal: Decimal) -> pl.Series:
    digits = parts["digits"]
    bare = digits.str.replace_all(f"[{_GROUP_MARKS[decimal]}]", "").str.replace(",", ".")
    # Moving the exponent gives the double nearest to a percentage; dividing may not.
    hundredths = parts["after"].eq_missing("%").cast(pl.Int64)
    power = parts["power"].cast(pl.Int64).fill_null(0) - 2 * hundredths
    values = (bare + "e" + power.cast(pl.String)).cast(pl.Float64, strict=False)
    negative = parts["sign"].is_in(["-", "("]).fill_null(False) | parts["late_sign"].is_not_null()
    values = (-values).zip_with(negative, values)
    return values.set(~digits.str.contains(_SHAPES[decimal]).fill_null(False), None)


def _are_whole(parts: pl.DataFrame, numbers: pl.Series, decimal: Decimal) -> bool:
    """Whether the numbers were written as integers, and a double holds them exactly."""
    mark = "." if decimal == "point" else ","
    has_fraction = parts["digits"].str.contains(mark, literal=True) | parts["after"].eq_missing("%")
    return not (has_fraction.any() or parts["power"].count() or (numbers.abs() > 2**53).any())
