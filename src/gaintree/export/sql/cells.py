"""How a query reads a tested column, whose type in the table it cannot know."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from gaintree.data.missing import missing_values
from gaintree.export.cells import (
    SPACES,
    Vocabulary,
    doubtful_sizes,
    has_decimal_commas,
    has_only_thousands_points,
    is_read_as_text,
)
from gaintree.export.levels import holds_text
from gaintree.export.sql.spelling import ROW, Spelling
from gaintree.export.walk import Check, Walk
from gaintree.tree.conditions import number_text
from gaintree.tree.schema import Column, Label

# A cut at one of these parts 0 from 1, and is exact at any precision.
_FLAG_CUTS = {0.0, 0.5}
_FEW_TEXTS = 16


@dataclass
class Cell:
    """Conditions on one column.

    Attributes:
        stored: The cell as the table has it.
        value: The cell as the tree compares it.
        unreadable: Conditions under which the query gives no answer, each a list of parts that
            must all hold. There are none where the engine raises an error by itself.
        vocabulary: For a column that is compared as text.
    """

    spell: Spelling
    stored: str
    value: str
    unreadable: list[list[str]] = field(default_factory=list)
    vocabulary: Vocabulary | None = None

    @property
    def blank(self) -> str:
        """Whether the cell is a blank."""
        if self.vocabulary and self.vocabulary.blanks:
            return f"{self._among(self.vocabulary.blanks)} OR {self._null}"
        return self._null

    def condition(self, check: Check) -> str:
        """True for the rows that pass a check, and false or NULL for the others."""
        relation = check.relation
        if relation in {"is blank", "is known"}:
            return self.blank if relation == "is blank" else f"NOT ({self.blank})"
        if check.column.is_categorical:
            values = list(check.levels)
            if self.vocabulary:
                values = [text for level in values for text in self.vocabulary.texts[level]]
                if check.or_blank == (relation == "in"):
                    values += self.vocabulary.blanks
            test = self._among(values, negated=relation == "not in")
        else:
            test = f"{self.value} {relation} {self.spell.comparand(check.bound, self.stored)}"
        return f"{test} OR {self._null}" if check.or_blank else test

    @property
    def _null(self) -> str:
        return f"{self.stored if self.vocabulary else self.value} IS NULL"

    def _among(self, values: Sequence[Label], *, negated: bool = False) -> str:
        literals = [self.spell.comparand(value, self.stored) for value in values]
        return _among(self.value, literals, negated=negated)


class Reader:
    """The cells that a tree tests, by their columns' names."""

    def __init__(self, walk: Walk, spell: Spelling) -> None:
        self.spell = spell
        self.cells = {
            column.name: _read(spell, column, walk.checks[column.name]) for column in walk.columns
        }

    def blank(self, column: Column) -> str:
        """Whether a cell is a blank."""
        return self.cells[column.name].blank

    def condition(self, check: Check) -> str:
        """True for the rows that pass a check, and false or NULL for the others."""
        return self.cells[check.column.name].condition(check)

    def refusals(self, columns: Sequence[Column]) -> list[str]:
        """The first lines of a `CASE`, for the rows that get no answer."""
        lines: list[str] = []
        for column in columns:
            for first, *others in self.cells[column.name].unreadable:
                lines += [f"WHEN {first}", *(f"  AND {each}" for each in others)]
                lines[-1] += " THEN NULL"
        return ["-- A cell that cannot be read gives no answer.", *lines] if lines else []


def _among(value: str, literals: Sequence[str], *, negated: bool = False) -> str:
    if len(literals) == 1:
        return f"{value} {'<>' if negated else '='} {literals[0]}"
    return f"{value} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"


def _read(spell: Spelling, column: Column, checks: Sequence[Check]) -> Cell:
    """How to read a column on which the tree makes these checks."""
    stored = f"{ROW}.{spell.name(column.name)}"
    if is_read_as_text(column):
        return _category(spell, stored, Vocabulary(column), checks)
    if column.is_temporal:
        cell = _date(spell, stored, column)
    else:
        cell = _number(spell, stored, column, checks)
    for value in missing_values(column):
        cell.value = f"NULLIF({cell.value}, {spell.comparand(value, stored)})"
    return cell


def _number(spell: Spelling, stored: str, column: Column, checks: Sequence[Check]) -> Cell:
    dialect, string = spell.dialect, spell.dialect.string.format(stored)
    is_flag = {check.threshold for check in checks} <= _FLAG_CUTS and set(column.levels) <= {0, 1}
    source = dialect.flag.format(stored) if is_flag else stored
    cell = Cell(spell, stored, dialect.number.format(source))
    if dialect.no_number:
        cell.unreadable.append([dialect.no_number.format(stored, string)])
    if sizes := doubtful_sizes(column, checks):
        ends = zip("><", sizes, strict=True)
        cell.unreadable.append(
            [f"ABS({cell.value}) {sign} {number_text(end)}" for sign, end in ends if end < math.inf]
        )
    if has_only_thousands_points(column):
        cell.unreadable.append([f"{string} LIKE '%.%' AND ABS({cell.value}) < 1000"])
    elif has_decimal_commas(column):
        cell.unreadable.append([f"{dialect.is_text.format(stored)} AND {string} LIKE '%.___'"])
    return cell


def _date(spell: Spelling, stored: str, column: Column) -> Cell:
    dialect, string = spell.dialect, spell.dialect.string.format(stored)
    is_date = column.kind == "date"
    value = (dialect.date if is_date else dialect.time).format(stored)
    # Engines guess at other forms, and take a zoned time's date in the session's zone, not UTC.
    clock = "([ T][0-9:.]+ ?(Z|[+][0:]+)?)?" if is_date else ".*"
    is_iso = dialect.is_iso.format(string, f"'^....-..-..{clock}$'")
    return Cell(spell, stored, value, [[f"{string} <> ''", f"(NOT {is_iso} OR {value} IS NULL)"]])


def _category(spell: Spelling, stored: str, words: Vocabulary, checks: Sequence[Check]) -> Cell:
    dialect, string = spell.dialect, spell.dialect.string.format(stored)
    value = dialect.text.format(stored)
    if words.column.is_boolean:
        value = dialect.exact.format(f"LOWER({string})")
    elif dialect.name == "sqlite" and words.has_numbers:
        # Its `text` makes no cast, which plain words do not need.
        value = dialect.text.format(f"CAST({stored} AS TEXT)")

    def none_of(texts: Sequence[str]) -> str:
        return _among(value, list(map(spell.text, texts)), negated=True)

    known = [*words.levels, *words.blanks]
    if not holds_text(words.column):
        return Cell(spell, stored, value, [[none_of(known)]], words)

    # A level that no check names goes where an unseen value does, however it is spelt.
    named = dict.fromkeys(level for check in checks for level in check.levels)
    keys, trimmed = words.lookalikes(named), dialect.trim.format(string)
    if any(set(str(level)) & set(SPACES) for level in named):
        for space in SPACES:
            trimmed = f"REPLACE({trimmed}, {spell.text(space)}, '')"
    key = dialect.exact.format(f"LOWER({trimmed})" if words.folds_case else trimmed)
    alike, key_set = _among(key, list(map(spell.text, keys))), set(keys)
    # Each text that is listed here spares its rows the trimming.
    exact = [text for text in known if len(known) <= _FEW_TEXTS or words.key(text) in key_set]
    cell = Cell(spell, stored, value, [[none_of(exact), alike]] if keys else [], words)
    is_typed = f"NOT {dialect.is_text.format(stored)}"
    if words.lost_level is not None:
        cell.unreadable.append([is_typed, none_of(words.sure_texts)])
    elif not words.levels:
        cell.unreadable.append([is_typed, f"LOWER({string}) = 'nan'"])
    elif words.has_numbers:
        # A decimal type pads whole numbers with zeros, and NaN is no level.
        cell.unreadable.append([is_typed, f"({string} LIKE '%.00%' OR LOWER({string}) = 'nan')"])
    return cell
