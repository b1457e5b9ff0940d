"""The names and types of a tree's columns and target. Everything else refers to them by number."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

Label = str | bool | int | float
Kind = Literal["number", "date", "datetime", "category", "ordered"]

# Codes of a categorical cell that is none of the column's levels.
BLANK_CODE = -1
UNSEEN_CODE = -2

# How tables write a boolean, in lower case. Programs that load them turn these into real ones.
TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
}

EPOCH = dt.datetime(1970, 1, 1)  # noqa: DTZ001 - times with a zone are held as UTC


@dataclass(frozen=True)
class Column:
    """One input column.

    Attributes:
        name: As the table had it; `x0`, `x1`, ... where it had none.
        kind: A `date` is held as days since 1970, and a `datetime` as microseconds.
        levels: A category's values, sorted, or in their own order if `ordered`. A cell's code is
            its position here. A model keeps them only if it splits on them.
        spellings: Other texts that meant a level in the training file, such as `YES` for `yes`.
        notation: How the training file wrote numbers or dates, so that another is read alike.
        is_binary: Whether it is a number column in which training held only 0, 1 and blanks.
    """

    name: str
    kind: Kind = "number"
    levels: tuple[Label, ...] = ()
    spellings: Mapping[str, Label] = field(default_factory=dict)
    notation: str = ""
    is_binary: bool = field(default=False, compare=False, repr=False)

    @property
    def is_categorical(self) -> bool:
        """Whether cells are level codes, not numbers."""
        return self.kind in {"category", "ordered"}

    @property
    def is_temporal(self) -> bool:
        """Whether cells are dates or times."""
        return self.kind in {"date", "datetime"}

    @cached_property
    def codes(self) -> dict[Label, int]:
        """The code of each level, and of each of its other spellings."""
        codes = {level: code for code, level in enumerate(self.levels)}
        return {text: codes[level] for text, level in self.spellings.items()} | codes

    @cached_property
    def booleans(self) -> dict[bool, Label]:
        """The level that a real boolean stands for: the only one that spells it, if one does."""
        spelt: dict[bool | None, list[Label]] = {True: [], False: [], None: []}
        for level in self.levels:
            spelt[TRUTHS.get(str(level).lower())].append(level)
        return {truth: spelt[truth][0] for truth in (False, True) if len(spelt[truth]) == 1}

    @property
    def is_boolean(self) -> bool:
        """Whether it has levels, and all are `booleans`."""
        return len(self.booleans) == len(self.levels) > 0

    def level_meant(self, value: Label) -> Label | None:
        """The level that a boolean stands for, in whatever form a loader gave it.

        Any column knows real booleans and the words `true` and `false`. One that `is_boolean`
        knows 1 and 0 too, and one of real booleans knows all of `TRUTHS`.
        """
        text = str(value).lower()
        is_known = text in {"true", "false"} or (
            self.is_boolean and (text[:1] in "01" or isinstance(self.levels[0], bool))
        )
        return self.booleans.get(TRUTHS[text]) if is_known and text in TRUTHS else None

    def is_unseen(self, code: float) -> bool:
        """Whether a cell is new to a category. One that kept no levels cannot tell."""
        return code == UNSEEN_CODE and bool(self.levels)

    def decode(self, number: float) -> float | dt.date | dt.datetime:
        """The date or time that an encoded number stands for; a plain number is itself."""
        if self.kind == "date":
            return EPOCH.date() + dt.timedelta(days=number // 1)
        if self.kind == "datetime":
            return EPOCH + dt.timedelta(microseconds=int(number // 1))
        return number


@dataclass(frozen=True)
class Schema:
    """What a tree reads and what it answers.

    Attributes:
        columns: Every training column, tested or not, in the table's order.
        target: A `category` whose levels are the sorted classes, or a `number` for regression.
        named: Whether the columns' names came from the user.
        exposure: The column that a table's counts of the target are divided by, to give rates.
        weight: The column that weighed the training rows.
        table_order: Whether levels and classes are as the table first had them, not sorted.
    """

    columns: tuple[Column, ...]
    target: Column
    named: bool = True
    exposure: Column | None = None
    weight: Column | None = None
    table_order: bool = False

    @property
    def is_regression(self) -> bool:
        """Whether the answer is a number, not a class."""
        return not self.target.is_categorical

    @property
    def classes(self) -> tuple[Label, ...]:
        """The classes, in order; none for regression."""
        return self.target.levels

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each column's position, by name."""
        return {column.name: position for position, column in enumerate(self.columns)}
