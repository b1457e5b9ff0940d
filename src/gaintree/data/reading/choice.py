"""Chooses between a column's readings: decimal point or comma, and day or month first."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import polars as pl

from gaintree.data.notation import Notation
from gaintree.data.reading.numbers import MARKS, Reading

# The decimal marks and date orders that columns show, and whether they show them plainly.
FileNotation = Mapping[str, bool]

# Fewer texts than this may be slips of the pen.
_PLAIN_TEXTS = 3


class Choice(NamedTuple):
    """The reading of a column's distinct texts.

    Attributes:
        foreign: The texts that only another reading fits.
        shown: The mark or order that the texts prove, unless training had it too.
        doubt: A text whose value depends on a choice that nothing settles.
    """

    values: pl.Series
    notation: Notation
    foreign: pl.Series
    shown: FileNotation
    doubt: str | None = None


def choose(
    texts: pl.Series,
    readings: Mapping[str, Reading],
    given: str | None,
    trained: Notation | None,
    file_notation: FileNotation | None,
    separator: str,
    n_cells: Callable[[pl.Series], int],
) -> Choice:
    """The reading that fits the most texts; in scoring, the trained one unless another plainly is.

    Args:
        texts: The column's distinct texts.
        readings: Of `texts`, by decimal mark or date order.
        given: The mark or order that the user gave, which settles it.
        trained: In scoring, how the training file wrote the column.
        file_notation: What the file's other columns show; None until they have been read.
        separator: Of delimited text.
        n_cells: Counts the cells that hold the texts of a mask.
    """
    if len(readings) == 1:
        return Choice(*next(iter(readings.values())), texts.clear(), {})
    if given:
        values, notation = readings[given]
        fit_any = pl.select(pl.coalesce(each.values for each in readings.values())).to_series()
        return Choice(values, notation, texts.filter(values.is_null() & fit_any.is_not_null()), {})
    usual = None
    if trained:
        usual = (trained.decimal or "point") if "point" in readings else trained.order
    counts = {way: reading.values.count() for way, reading in readings.items()}
    best, rival = sorted(readings, key=lambda way: (-counts[way], way != usual))[:2]
    two_faced = texts.filter(readings[best].values != readings[rival].values)
    custom = _custom(two_faced, separator) if "point" in readings else None
    expected = usual if trained and (custom == usual or _has_seen(trained, two_faced)) else None

    way: str | None = best
    if counts[best] == counts[rival] and len(two_faced):
        way = _by_file_notation(
            (best, rival), file_notation, expected if trained else custom, scoring=bool(trained)
        )
    elif expected and best != expected:
        values, expected_values = readings[best].values, readings[expected].values
        gained = values.is_not_null() & expected_values.is_null()
        changed = expected_values.is_not_null() & values.ne_missing(expected_values)
        if changed.any() and (gained.sum() < _PLAIN_TEXTS or n_cells(gained) <= n_cells(changed)):
            way = expected
    values, notation = readings[way or best]
    others = readings[rival if (way or best) == best else best].values
    n_proofs = (values.is_not_null() & others.is_null()).sum()
    if not n_proofs and two_faced.is_empty():
        notation = notation.but(order=None)  # 01/01/2024 says nothing of the order
    return Choice(
        values,
        notation,
        foreign=texts.filter(values.is_null() & others.is_not_null()),
        shown={way: n_proofs >= _PLAIN_TEXTS} if way and n_proofs and way != usual else {},
        doubt=None if way else two_faced[0],
    )


def _custom(two_faced: pl.Series, separator: str) -> str | None:
    """The decimal mark that the kind of file suggests for texts such as `1,234` and `1.234`."""
    # A file with commas between its fields has points in its numbers. Elsewhere a point is a
    # decimal point too, except where semicolons show a country that has commas.
    has_comma = two_faced.str.contains("[,，]").any()
    return "point" if separator == "," or not (separator == ";" or has_comma) else None


def marks_seen(trained: Notation) -> str:
    """Which of the point and the comma a training column's numbers had."""
    decimal, group = MARKS[trained.decimal or "point"]
    return decimal * (not trained.whole) + group * trained.grouped


def _has_seen(trained: Notation, two_faced: pl.Series) -> bool:
    """Whether training showed what such texts mean: it speaks only for the marks that it had."""
    marks = marks_seen(trained)
    return bool(trained.order) or two_faced.is_empty() or two_faced.str.contains(f"[{marks}]").any()


def _by_file_notation(
    ways: tuple[str, str], file_notation: FileNotation | None, likely: str | None, *, scoring: bool
) -> str | None:
    """The way that other columns show, unless training or the kind of file makes another `likely`.

    Then only a column that is known to hold numbers or dates, and shows more than a slip, settles
    it. In training, `1,4` may be a list of choices.
    """
    if file_notation is None:
        return None
    shown = [way for way in ways if way in file_notation]
    if len(shown) != 1:
        return likely if likely in ways else None
    return shown[0] if likely in {None, shown[0]} or (scoring and file_notation[shown[0]]) else None
