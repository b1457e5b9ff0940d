"""Reads the keys of one test in the nested form.

A key is a level; a condition such as `'<= 2.5'`, `'> 2.5 or blank'` or `'is blank'`; or a tuple of
levels, in which None stands for a blank.
"""

import datetime as dt
import math
import re
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaintree.errors import DataError
from gaintree.messages import Message
from gaintree.tree.records import (
    DecisionRecord,
    GroupsRecord,
    PresenceRecord,
    ThresholdRecord,
    ValuesRecord,
)
from gaintree.tree.schema import EPOCH, Kind, Label

Key = Label | tuple[Label | None, ...]

OR_BLANK = " or blank"

_PRESENCE = ["is not blank", "is blank"]
_COMPARISON = re.compile(rf"(?P<sign><=|>) ?(?P<bound>.+?)(?P<blank>{OR_BLANK})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?P<time> \d\d:[\d:.]+)?")


@dataclass(frozen=True)
class Split:
    """What a test's keys say.

    Attributes:
        record: The kind of record to make, whose own fields are `fields`.
        keys: The keys in branch order.
        kind: The kind of column, if the keys show it.
        blank: The branch that blanks take, if a key says so.
    """

    record: Callable[..., DecisionRecord]
    fields: tuple[Any, ...]
    keys: Sequence[Any]
    kind: Kind | None
    levels: Sequence[Label] = ()
    blank: int | None = None

    @property
    def could_blend(self) -> bool:
        """Whether ID3 or C4.5 could have made this test."""
        return self.blank is None and self.record is not GroupsRecord


def read_label(value: object, role: Message) -> Label:
    """A level or a leaf as a plain Python value."""
    label = value.item() if isinstance(value, np.generic) else value
    if isinstance(label, str | int) or (isinstance(label, float) and math.isfinite(label)):
        return label
    raise DataError(
        "{role} must be text, a boolean or a finite number, but one is {value}.",
        role=role,
        value=reprlib.repr(value),
    )


def read_split(name: str, keys: Sequence[Any]) -> Split:
    """The test that `keys` make of the column `name`."""
    role = Message("A value of the column {name!r}", name=name)
    if split := read_condition(keys):
        return split
    if not any(isinstance(key, tuple) for key in keys):
        if looks_like_threshold(keys):
            raise DataError(
                "The column {name!r} has the conditions {first!r} and {second!r}. Give both the "
                "same threshold, and blanks to one at most.",
                name=name,
                first=keys[0],
                second=keys[1],
            )
        levels = [read_label(key, role) for key in keys]
        return Split(ValuesRecord, (levels,), keys, "category", levels)
    members = [key if isinstance(key, tuple) else (key,) for key in keys]
    groups = [[read_label(each, role) for each in key if each is not None] for key in members]
    blanks = [branch for branch, key in enumerate(members) if None in key]
    levels = [level for group in groups for level in group]
    if len(groups) != 2 or not all(groups) or len(blanks) > 1 or len(set(levels)) < len(levels):
        raise DataError(
            "The column {name!r} has the groups {groups}. Give exactly two, each with a level, and "
            "with nothing in both.",
            name=name,
            groups=reprlib.repr(keys),
        )
    return Split(GroupsRecord, (tuple(groups),), keys, "category", levels, next(iter(blanks), None))


def read_condition(keys: Sequence[Any]) -> Split | None:
    """The test, if the keys are the two sides of a threshold, or blank and not blank."""
    if len(keys) != 2 or not all(isinstance(key, str) for key in keys):
        return None
    if set(keys) == set(_PRESENCE):
        return Split(PresenceRecord, (), _PRESENCE, None, blank=1)
    keys = sorted(keys)
    left, right = (_COMPARISON.fullmatch(key) for key in keys)
    if not (left and right and (left["sign"], right["sign"]) == ("<=", ">")):
        return None
    bound = _read_bound(left["bound"])
    if bound is None or bound != _read_bound(right["bound"]) or (left["blank"] and right["blank"]):
        return None
    kind, threshold = bound
    blank = 0 if left["blank"] else 1 if right["blank"] else None
    return Split(ThresholdRecord, (threshold,), keys, kind, blank=blank)


def looks_like_threshold(keys: Sequence[Any]) -> bool:
    """Whether there are two keys, `<=` one number and `>` another or the same."""
    found = [_COMPARISON.fullmatch(key) for key in keys[:3] if isinstance(key, str)]
    signs = [each["sign"] for each in found if each and _read_bound(each["bound"])]
    return len(keys) == 2 and sorted(signs) == ["<=", ">"]


def _read_bound(text: str) -> tuple[Kind, float] | None:
    try:
        if date := _DATE.fullmatch(text):
            since = dt.datetime.fromisoformat(text) - EPOCH
            if date["time"]:
                return "datetime", since / dt.timedelta(microseconds=1)
            return "date", float(since.days)
        return ("number", float(text)) if math.isfinite(float(text)) else None
    except ValueError:
        return None
