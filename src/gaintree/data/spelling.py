"""Finds the column or the level that a text means, however it is padded or capitalised."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from numbers import Integral
from typing import cast

from gaintree.tree.schema import Column, Label

# Spaces of every kind, with the invisible characters that exports and web pages leave.
PADDING = " \t\r\n\v\f\0\x1a\xa0\u2002\u2003\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"
# The apostrophe that `predict` writes where a spreadsheet would take a text for a formula.
GUARD = r"^'(\s*[-+=@＝＋－＠])"
SPACING = r"\s{2,}|[\t\r\n]"
LETTERS = re.compile(r"[^\W\d_]+")
# Genotypes and ratings: AAbb, aaa.
_DOUBLED = re.compile(r"(?:(.)\1+)+")
_SHORTEST_WORD = 3
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")

_ByKey = tuple[dict[object, Label | None], bool]


def as_text(argument: str) -> str:
    """A command's argument as UTF-8, where an ASCII locale has left its bytes undecoded."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def name_key(name: str) -> str:
    """A name without its letter case, spacing, Unicode form or guard."""
    name = re.sub(GUARD, r"\1", as_text(name))
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def match_names(wanted: Iterable[str], names: Collection[str]) -> dict[str, str]:
    """For each wanted name, the same one in `names`, or else the only one that is spelt alike."""
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(name_key(name), []).append(name)
    matches = {}
    for name in wanted:
        found = alike.get(name_key(name), [])
        if name in found or len(found) == 1:
            matches[name] = name if name in found else found[0]
    return matches


def column_meant(given: object, names: Sequence[str]) -> str | None:
    """The column of this name, or else at this position if it is an integer."""
    if found := match_names([str(given)], names):
        return found[str(given)]
    if isinstance(given, Integral) and -len(names) <= int(given) < len(names):
        return names[int(given)]
    return None


def sources_among(known: Collection[str], names: Collection[str]) -> dict[str, str]:
    """`match_names` for a model's columns. If it has both x and X, neither stands for the other."""
    exact, matches = set(known), match_names(known, names).items()
    return {name: found for name, found in matches if found == name or found not in exact}


def is_word(text: str) -> bool:
    """Whether a text is long enough that its letter case is surely not its meaning."""
    runs = LETTERS.findall(text.lower())
    return any(len(run) >= _SHORTEST_WORD and not _DOUBLED.fullmatch(run) for run in runs)


def bare(text: str) -> str:
    """A cell without its padding or guard."""
    text = text.strip(PADDING)
    return re.sub(GUARD, r"\1", text) if text.startswith("'") else text


def number_spelt(text: str) -> Decimal | None:
    """The exact value of a text that is a plain number."""
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def level_spelt(text: str, column: Column, *, by_value: bool) -> Label | None:
    """The only level of text that a cell spells, if there is one.

    `by_value` is for a typed number, which has lost any zeros that its level has.
    """
    if text in column.codes:
        return column.levels[column.codes[text]]
    # Kept on the column, as its own cached properties are: it cannot be a cache's key.
    if "by_key" not in vars(column):
        vars(column)["by_key"] = _levels_by_key(column)
    known, folds_case = cast("_ByKey", vars(column)["by_key"])
    for key in _keys(text := bare(text), folds_case=folds_case, by_value=by_value):
        if (level := known.get(key)) is not None:
            return level
    return column.level_meant(text)


def _levels_by_key(column: Column) -> _ByKey:
    """The level that has each key, or None if several have; and whether case is no meaning."""
    known: dict[object, Label | None] = {}
    levels = column.levels
    folds_case = any(is_word(str(level)) for level in levels[:1000])
    for text, level in (*zip(levels, levels, strict=True), *column.spellings.items()):
        for key in _keys(str(text).strip(), folds_case=folds_case, by_value=True):
            known[key] = level if known.get(key, level) == level else None
    return known, folds_case


def _keys(text: str, *, folds_case: bool, by_value: bool) -> Iterator[object]:
    """Ever looser forms of a text. The first is that by which training merges spellings."""
    text = re.sub(SPACING, " ", unicodedata.normalize("NFKC", text))
    if text.endswith((".", "。")) and text[-2:-1].isalpha():
        text = text[:-1]
    yield "form", text
    if folds_case:
        yield "case", text.lower()
    # A tool that took the levels for numbers writes 2 as 2.0.
    yield "whole", re.sub(r"^([-0-9: ]+)\.0+$", r"\1", text) if "." in text else text
    if by_value and (number := number_spelt(text)) is not None:
        yield number
