"""What exported code must know to read cells that another program loaded.

It reads a cell as `predict` does, or else gives no answer.
"""

import math
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from gaintree.data.missing import BLANKS, missing_texts
from gaintree.data.notation import Notation
from gaintree.data.units import unitless_sizes
from gaintree.data.values import EXACT_INTEGERS
from gaintree.export.levels import holds_text
from gaintree.export.walk import Check
from gaintree.messages import Cell, Joined, Message, Option
from gaintree.tree.schema import TRUTHS, Column, Label

# What `predict` drops from the ends of a file's text, to find the level that it spells.
PADDING = " .\t\n\r\xa0\u3000"
# Inside a text, it takes any run of these for one space.
SPACES = " \xa0"

# Numbers, times and dates, which a loader may give a type of their own.
_TYPABLE = re.compile(r"[-+. ]*[0-9][-+.,:/0-9eETZ ]*(?:[aApP][mM])?")
# Whole numbers that every type holds exactly, and writes in one of two ways.
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,14})(?:\.0)?")
_WORD = re.compile(r"[^\W\d_]{3}")
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("!"), ord("~") + 1)}
_DATE_PARTS = {"d": Message("day"), "m": Message("month"), "y": Message("year")}
_NO_SPACES = str.maketrans("", "", SPACES)
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def has_decimal_commas(column: Column) -> bool:
    """Whether the text `1.234` may mean 1234."""
    return Notation.parse(column.notation).decimal == "comma"


def has_only_thousands_points(column: Column) -> bool:
    """Whether the file had whole numbers such as `1.200`, of which a loader makes fractions."""
    return has_decimal_commas(column) and Notation.parse(column.notation).whole


def doubtful_sizes(column: Column, checks: Sequence[Check]) -> tuple[float, float] | None:
    """The open range of sizes at which a number is likely in another unit than the tree's."""
    cuts, notation = [abs(check.threshold) for check in checks], Notation.parse(column.notation)
    if notation.clock:
        # pandas and Arrow store a duration as an integer of microseconds or nanoseconds.
        return max(1e6, 1000 * max(cuts)), math.inf
    return unitless_sizes(notation, cuts)


def is_read_as_text(column: Column) -> bool:
    """Whether the levels are text, booleans in their many spellings, or too long for doubles."""
    return holds_text(column) or any(
        isinstance(level, str | bool) or (isinstance(level, int) and abs(level) >= EXACT_INTEGERS)
        for level in column.levels
    )


@dataclass(frozen=True)
class Vocabulary:
    """The texts that a category's cells may have, whatever type a loader gave them.

    Those of a boolean column are compared in lower case.
    """

    column: Column

    @cached_property
    def levels(self) -> dict[str, Label]:
        """The level that each text stands for."""
        column = self.column
        levels = {str(level): level for level in column.levels} | dict(column.spellings)
        if column.is_boolean:
            levels = {text.lower(): level for text, level in levels.items()}
        for text in TRUTHS:
            if (meant := column.level_meant(text)) is not None:
                levels.setdefault(text, meant)
        if all(_TYPABLE.fullmatch(str(level)) for level in column.levels):
            for level in column.levels:
                for text in _whole_forms(str(level)):
                    levels.setdefault(text, level)
        return levels

    @cached_property
    def texts(self) -> dict[Label, list[str]]:
        """The reverse of `levels`."""
        texts: dict[Label, list[str]] = {level: [] for level in self.column.levels}
        for text, level in self.levels.items():
            texts[level].append(text)
        return texts

    @cached_property
    def blanks(self) -> list[str]:
        """The texts that stand for a blank."""
        named = (form for text in missing_texts(self.column) for form in _whole_forms(text))
        texts = (text.lower() if self.column.is_boolean else text for text in (*BLANKS, *named))
        return [text for text in dict.fromkeys(texts) if text not in self.levels]

    @cached_property
    def folds_case(self) -> bool:
        """Whether a level in another letter case may be that level."""
        return self.column.is_boolean or any(map(_WORD.search, self.levels))

    def key(self, text: str) -> str:
        """What is left of a text without its padding and spaces, and perhaps its letter case."""
        return _bare(text.lower() if self.folds_case else text)

    def lookalikes(self, levels: Iterable[Label]) -> list[str]:
        """The keys of unknown texts that may mean one of `levels`, or a blank.

        `predict` would take such a text for the level, so it must not pass for an unseen value.
        """
        texts = [text for level in levels for text in self.texts[level]]
        # Some engines hold booleans as integers.
        keys = [digit for word, digit in (("true", "1"), ("false", "0")) if word in texts]
        for text in (*texts, *self.blanks):
            forms = list(_whole_forms(text))
            if not text.isascii():
                forms += [unicodedata.normalize(form, text) for form in ("NFD", "NFKC")]
                forms.append(text.translate(_FULL_WIDTH))
            if text.startswith(tuple("=+-@")):
                # As the command writes it, lest a spreadsheet run it.
                forms.append(f"'{text}")
            keys += map(self.key, forms)
            if self.folds_case:
                # Some engines change the case of ASCII letters only.
                keys += [
                    _bare(each.translate(_ASCII_LOWER))
                    for each in (*forms, text.upper(), text.title())
                ]
        return list(dict.fromkeys(keys))

    @cached_property
    def has_numbers(self) -> bool:
        """Whether a loader may take some levels for numbers, dates or times."""
        return any(_TYPABLE.fullmatch(str(level)) for level in self.column.levels)

    @cached_property
    def lost_level(self) -> Label | None:
        """A level that a loader would change by giving it a type, such as `007`; None if none."""
        for level in self.column.levels if holds_text(self.column) else ():
            text, typed = str(level), _typed(level)
            is_kept = _WHOLE.fullmatch(text) or text.lower() in TRUTHS
            if typed is not None and (self._typed_counts[typed] > 1 or not is_kept):
                return level
        return None

    @cached_property
    def sure_texts(self) -> list[str]:
        """The texts that leave no doubt even if the cell is a number, a time or a boolean."""
        counts = self._typed_counts
        sure = [text for text, level in self.levels.items() if counts[_typed(level)] <= 1]
        return [*sure, *self.blanks]

    @cached_property
    def _typed_counts(self) -> Counter[object]:
        return Counter(each for each in map(_typed, self.column.levels) if each is not None)


def _bare(text: str) -> str:
    return text.strip(PADDING).translate(_NO_SPACES)


def _typed(level: Label) -> object:
    """What a loader that guesses types may make of a level; None if it stays text."""
    text = str(level)
    if not _TYPABLE.fullmatch(text):
        return TRUTHS.get(text.lower())
    with suppress(ValueError):
        return float(text)
    return text


def _whole_forms(text: str) -> tuple[str, ...]:
    """A text and, for a whole number, how integers and doubles write it."""
    match = _WHOLE.fullmatch(text)
    return (text, match[1], f"{match[1]}.0") if match else (text,)


def cleaning_notices(columns: Iterable[Column]) -> Iterator[Message]:
    """A line for each column that exported code cannot read as the training file wrote it."""
    for column in columns:
        if needs := _needs(column):
            yield Message("Column {name!r} needs cleaning: {needs}.", name=column.name, needs=needs)


def _needs(column: Column) -> Message | None:
    if column.is_categorical:
        if (level := Vocabulary(column).lost_level) is None:
            return None
        return Message("load it as text, so that {level} stays as it is", level=Cell(level))
    notation = Notation.parse(column.notation)
    if notation.clock:
        return Message("the export reads a time of day or a duration as a number of seconds")
    parts = Joined([_DATE_PARTS[each] for each in notation.order or ""], "/")
    numeric = Option("numeric", ...)
    ways = {
        Message("{parts}", parts=parts): notation.order,
        Message("decimal commas"): notation.decimal == "comma" and not notation.whole,
        Message("multipliers (5K is 5000)"): notation.scaled,
        Message("the text that {option} made blank", option=numeric): notation.lenient,
        Message("thousands marks"): notation.grouped,
        Message("percentages (12% is 0.12)"): notation.unit == "%",
        Message("the unit {unit}", unit=Cell(notation.unit)): notation.unit not in {"", "%"},
    }
    used = Joined([way for way, is_used in ways.items() if is_used], Message(" or "))
    needs, but = Message("the export reads plain numbers"), Message("without {ways}", ways=used)
    if column.is_temporal:
        needs = Message("the export reads dates such as 2024-01-31")
        but = Message("not {ways}", ways=used)
    if used.parts:
        needs = Message("{needs}, {but}", needs=needs, but=but)
    if notation.forms:
        forms = Joined([*map(Cell, notation.forms)], Message(" and "))
        return Message("{needs}. Training had cells like {forms}", needs=needs, forms=forms)
    return needs if used.parts else None
