"""Reads numbers as people write them."""

from typing import NamedTuple

import polars as pl

from gaintree.data.notation import Decimal, Notation

# Up to this many numbers may be levels, like 2 and 3 beside 5more, or 4G and 5G.
FEW_LEVELS = 10
PERCENT = "[%％]"

# Any three capitals would take in codes such as INV 1001.
_CODES = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|HKD|SGD|INR|KRW|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|AED"
_CURRENCY = rf"(?:(?:US|R|HK|NT|[AC])?\p{{Sc}}|{_CODES}|Rs\.?)"
# A spreadsheet's accounting format writes zero as a dash beside the currency.
_DASH = rf"^({_CURRENCY}) *-$|^- *({_CURRENCY})$"
POWERS = {
    "k": 3,
    "K": 3,
    "千": 3,
    "万": 4,
    "萬": 4,
    "M": 6,
    "mn": 6,
    "亿": 8,
    "億": 8,
    "B": 9,
    "bn": 9,
}
_PARTS = (
    rf"^(?<sign>[-+(])? ?(?<before>{_CURRENCY})? *(?<late_sign>[-(])?"
    r"(?<digits>[0-9.,' ]*[0-9][.,]?)(?:[eE](?<power>[-+]?[0-9]{1,3}))?"
    rf" ?(?:(?<times>{'|'.join(POWERS)}) ?(?<currency>\p{{Sc}})?"
    r"|(?<after>%|\p{Sc}|[\p{L}\p{So}][\p{L}/²³. ]{0,11}))?(?<close>\))?$"
)
# Groups of three, or of two and then three as in India.
_WHOLE = r"(?:[0-9]+|[1-9][0-9]{0,2}(?:[, '][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+[, '][0-9]{3})"
SHAPES: dict[Decimal, str] = {
    "point": rf"^{_WHOLE}?(?:\.[0-9]*)?$",
    "comma": r"^(?:[0-9]+|[1-9][0-9]{0,2}(?:[. '][0-9]{3})+)?(?:,[0-9]+)?$",
}
# The decimal mark, and the one that then parts thousands.
MARKS: dict[Decimal, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
_LEADING_ZERO = r"^0[0-9]"
# Which readings of a text with one mark and three digits after it both hold.
MAYBE_THOUSANDS = r"^[-+]?(?:[1-9][0-9]{0,2}\.[0-9]{3}|[0-9]+)$"


class Reading(NamedTuple):
    """Texts read in one notation: `values` is null for each that does not fit it."""

    values: pl.Series
    notation: Notation = Notation()


def halfwidth(texts: pl.Series) -> pl.Series:
    """Full-width digits and signs, and typographic spaces and minus signs, as ASCII."""
    wide = "０１２３４５６７８９．，＋－％／：（）＄￥−–’\xa0\u2009\u202f\u3000"
    return texts.str.replace_many(list(wide), list("0123456789.,+-%/:()$¥--'    "))


def plain_numbers(column: pl.Series) -> pl.Series | None:
    """A column of bare numbers with one reading, converted at once; None for any other."""
    start = column.head(100).drop_nulls()
    if start.is_empty() or start.cast(pl.Float64, strict=False).has_nulls():
        return None
    whole = column.cast(pl.Int64, strict=False)
    if whole.null_count() == column.null_count():
        return None if column.str.contains(_LEADING_ZERO).any() else whole
    real = column.cast(pl.Float64, strict=False)
    is_sure = not start.str.contains(MAYBE_THOUSANDS).all()
    return real if is_sure and real.null_count() == column.null_count() else None


def first_twin(texts: pl.Series) -> str | None:
    """A text that only spare zeros tell from another, as `03.1` from `3.1` or `1.10` from `1.1`."""
    padded = texts.filter(texts.str.contains(r"^0[0-9]|\.[0-9]*[1-9]0+$"))
    if padded.is_empty():
        return None
    padded = padded.unique(maintain_order=True)
    bare = padded.str.replace(r"^0+([0-9])", "$1").str.replace(r"(\.[0-9]*[1-9])0+$", "$1")
    written_bare = texts.filter(texts.is_in(bare.implode()))
    twins = padded.filter(bare.is_duplicated() | bare.is_in(written_bare.implode()))
    return next(iter(twins), None)


def first_code(texts: pl.Series) -> str | None:
    """Among distinct texts that are all numbers, one that would lose zeros or digits as such."""
    digits = halfwidth(texts)
    is_padded = digits.str.contains(_LEADING_ZERO)
    if not digits.str.contains(r"^[-+]?[0-9]+$").all():
        return next(iter(texts.filter(is_padded)), None) if first_twin(digits) else None
    return next(iter(texts.filter(is_padded | digits.cast(pl.Int64, strict=False).is_null())), None)


def are_amounts(texts: pl.Series, n_cells: int) -> bool:
    """Whether distinct texts are many, or seldom repeat, unlike the levels of a category."""
    return len(texts) > max(FEW_LEVELS, min(n_cells // 2, 100))


def are_padded_amounts(texts: pl.Series, n_cells: int) -> bool:
    """Whether distinct texts are amounts in a fixed width. Postcodes are not so padded."""
    return (
        are_amounts(texts, n_cells)
        and texts.str.starts_with("00").any()
        and 4 * texts.str.starts_with("0").sum() > len(texts)
        and texts.cast(pl.Int64, strict=False).drop_nulls().n_unique() == len(texts)
    )


def read_numbers(
    texts: pl.Series, trained: Notation | None, *, is_sure: bool
) -> dict[str, Reading]:
    """Distinct texts as numbers, under each decimal mark.

    Args:
        texts: Without padding or blanks.
        trained: Says which unit and multipliers may stand beside the digits; None to find out.
        is_sure: Whether the user called the texts numbers, so that even a few may have a unit.
    """
    spelt = halfwidth(texts).str.replace(_DASH, "${1}0${2}")
    parts = spelt.str.extract_groups(_PARTS).struct.unnest()
    if not parts["digits"].count():
        return {"": Reading(pl.Series(dtype=pl.Int64).clear(len(texts)))}
    after = parts["after"].fill_null(parts["currency"])
    units = parts["before"].fill_null("") + after.fill_null("")
    fewest = 0 if is_sure else FEW_LEVELS
    unit = trained.unit if trained else ""
    unit = unit or _unit_of(units.filter(parts["digits"].is_not_null()), fewest)
    opens = (parts["sign"] == "(").fill_null(False) | parts["late_sign"].eq_missing("(")
    has_unit = _singular(units) == _singular(pl.Series([unit]))
    fits = (has_unit | units.is_in(["", "%"])) & (opens == parts["close"].is_not_null())
    if not (trained.scaled if trained else _are_scaled(parts, units, fewest)):
        fits &= parts["times"].is_null()
    # Through text, so that integers too large for a double keep every digit.
    exact = texts.cast(pl.Int64, strict=False)
    readings: dict[str, Reading] = {}
    for decimal, marks in MARKS.items():
        numbers = _values(parts, decimal).set(~fits, None)
        read = parts.filter(numbers.is_not_null())
        has_fraction, grouped = (
            read["digits"].str.contains(mark, literal=True).any() for mark in marks
        )
        has_percent = (read["after"] == "%").any()
        if exact.count() == numbers.count():
            numbers = exact
        elif not (
            has_fraction or has_percent or read["power"].count() or (numbers.abs() > 2**53).any()
        ):
            numbers = numbers.cast(pl.Int64)
        n_scaled = read["times"].count()
        notation = Notation(
            decimal=decimal if has_fraction or grouped else None,
            grouped=grouped,
            whole=grouped and not has_fraction,
            unit="%" if has_percent else unit * has_unit.any(),
            scaled=("all" if n_scaled == len(read) else "some") if n_scaled else None,
        )
        readings[decimal] = Reading(numbers, notation)
    return readings


def _singular(units: pl.Series) -> pl.Series:
    """The same text for `years` and `year`, but not for `ms` and `m`."""
    return units.str.replace(r"(\p{L}{3})s\b", "$1")


def _unit_of(units: pl.Series, fewest: int) -> str:
    """The one currency among numbers, or the one unit that most of them carry."""
    # A w may stand for 万, and leaving that out would change the number.
    written = units.filter(~units.is_in(["", "%", "w"]))
    if written.is_empty():
        return ""
    unit = str(written.mode().min())
    is_currency = pl.Series([unit]).str.contains(rf"^{_CURRENCY}$").item()
    return unit if is_currency or (written == unit).sum() > max(len(units) / 2, fewest) else ""


def _are_scaled(parts: pl.DataFrame, units: pl.Series, fewest: int) -> bool:
    """Whether letters multiply: not in a few levels such as 4K and 8K, or in seat 12B."""
    is_scaled = parts["times"].is_not_null()
    is_amount = is_scaled & (
        ~parts["times"].is_in(["M", "B"]) | parts["digits"].str.contains("[.,]") | (units != "")
    )
    if is_scaled.sum() > max(len(parts) / 2, fewest):
        return True
    return is_amount.any() and is_scaled.sum() > fewest // 5 and len(parts) > fewest // 2


def _values(parts: pl.DataFrame, decimal: Decimal) -> pl.Series:
    digits = parts["digits"]
    bare = digits.str.replace_all(f"[{MARKS[decimal][1]} ']", "").str.replace(",", ".")
    # Moving the exponent gives the double nearest to a percentage; dividing may not.
    power = (
        parts["power"].cast(pl.Int64).fill_null(0)
        + parts["times"].replace_strict(POWERS, default=0, return_dtype=pl.Int64)
        - 2 * parts["after"].eq_missing("%").cast(pl.Int64)
    )
    values = (bare + "e" + power.cast(pl.String)).cast(pl.Float64, strict=False)
    negative = parts["sign"].is_in(["-", "("]).fill_null(False) | parts["late_sign"].is_not_null()
    values = (-values).zip_with(negative, values)
    return values.set(~digits.str.contains(SHAPES[decimal]).fill_null(False), None)
