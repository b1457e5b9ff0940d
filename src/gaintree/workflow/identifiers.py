"""Tells the columns that only label rows. They separate any classes, and predict nothing."""

import math
import re
from collections.abc import Callable
from enum import StrEnum
from typing import Any, Protocol

import polars as pl

from gaintree.catalogues import english
from gaintree.data.raw import GLANCE_ROWS
from gaintree.data.values import plain, some_names
from gaintree.messages import Message, Option

_THING = (
    "account|acct|applicant|application|booking|card|case|claim|client|contract|cust|customer"
    "|emp|employee|invoice|item|loan|member|order|passenger|patient|person|policy|product|receipt"
    "|record|roll|sample|serial|session|student|subject|ticket|transaction|user"
)
_INDEX = r"idx|index|unnamed: 0( \d+)?|level 0"
_ROW_NAME = re.compile(
    rf"{_INDEX}|id|no|nr|#|№|nº|n°|row ?(id|index|no|num|number)?|(s|sl|sr) ?no|序[号號]"
)
_ID_NAME = re.compile(
    rf"{_INDEX}|(.*[^a-z])?(id|uid|uuid|guid|identifier)|id .*"
    rf"|(.* )?({_THING}) ?(id|no|nr|nbr|number|#|key|ref)"
    r"|.*([编編序学學工单單卡账帳番][号號]|번호)"
)
# These may also be counts or codes, as `order_num` and `week_no` are.
_VAGUE_NAME = re.compile(rf"(.* )?(no|nr|idx|key|serial)|num|number|({_THING}) ?(code|num)")
_MEASURE_NAME = re.compile(
    r"\b(age|year|month|week|hour|minute|second|date|time|timestamp|amount|price|cost|income|salary"
    r"|balance|total|count|quantity|size|area|height|weight|length|distance|dose|score|temperature"
    r")s?\b|\b(days|sales|(no|num|number) of)\b|年龄|年份|金额|价格|收入|数量"
)
_WORD_BREAK = re.compile(r"[\s_.-]+|(?<=[a-z])(?=[A-Z])")
_TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum, pl.Binary)
# In fewer rows than this, any column may differ on every row by chance.
_FEWEST_ROWS = 4
# This many values speak for a column, however many of its cells are blank.
_AMPLE_ROWS = 20
# A code, such as a shop's, has up to the root of the rows in values, within these bounds.
_FEWEST_CODES, _MOST_CODES = 15, 50


class Reason(StrEnum):
    """What gives an identifier away."""

    DISTINCT = english("different on every row")
    NEARLY_DISTINCT = english("different on nearly every row")
    INDEX = english("a numbering of the rows")
    MANY_VALUES = english("named as a label, with many values")


class WholeColumn(Protocol):
    """What is asked of all of a column's rows, wherever they are. A polars Series answers."""

    def count(self) -> int:
        """The cells that are not blank."""

    def min(self) -> Any:  # noqa: ANN401
        """The least value."""

    def max(self) -> Any:  # noqa: ANN401
        """The greatest value."""

    def n_unique(self) -> int:
        """The distinct values. Only this is costly, so it is asked last."""


def find_identifiers(
    frame: pl.DataFrame,
    index: str | None = None,
    whole: Callable[[str], WholeColumn] | None = None,
) -> dict[str, Reason]:
    """The columns that label rows, each with what shows it.

    Args:
        frame: The table, or with `whole` its first `GLANCE_ROWS` rows.
        index: A first column that had no name, as pandas and R write row labels.
        whole: Gives a column, less its blanks, of a table that is not in memory.
    """
    frame = pl.DataFrame(list(map(_unwrapped, frame)))
    reasons = {
        top.name: _reason(
            top,
            whole(top.name) if whole else frame[top.name].drop_nulls(),
            "index" if top.name == index else _words(top.name),
        )
        for top in frame.head(GLANCE_ROWS)
        if isinstance(top.dtype, _TEXT_TYPES) or is_whole(top)
    }
    return {name: reason for name, reason in reasons.items() if reason}


def without_identifiers(
    inputs: list[str], found: dict[str, Reason], notices: list[Message]
) -> list[str]:
    """The inputs less the identifiers that were `found`, unless that leaves none."""
    if len(found) == len(inputs):
        kept = [name for name in inputs if not _ID_NAME.fullmatch(_words(name))] or inputs
        template = "Kept {names}, though like an identifier: there is no other column."
        notices.append(Message(template, names=some_names(kept)))
        found = {name: reason for name, reason in found.items() if name not in kept}
    template = "Left out {names}: {reason}, like an identifier ({option} to use)."
    notices.extend(
        Message(
            template,
            names=some_names(names),
            reason=Message(reason.value),
            option=Option("keep", ...),
        )
        for reason in Reason
        if (names := [name for name in found if found[name] is reason])
    )
    return [name for name in inputs if name not in found]


def is_whole(column: pl.Series) -> bool:
    """Whether a column holds only whole numbers, however they are stored."""
    return column.dtype.is_integer() or (column.dtype.is_numeric() and (column % 1 == 0).all())


def _unwrapped(column: pl.Series) -> pl.Series:
    """A column in a type whose values polars can count."""
    if column.dtype == pl.Object:
        return pl.Series(column.name, [plain(cell, column.name) for cell in column], strict=False)
    return column.ext.storage() if isinstance(column.dtype, pl.BaseExtension) else column


def _words(name: str) -> str:
    return _WORD_BREAK.sub(" ", name).strip().lower()


def _reason(top: pl.Series, whole: WholeColumn, name: str) -> Reason | None:
    """The first rows clear most columns. The whole column must confirm what they suggest."""
    known, is_text = top.drop_nulls(), not top.dtype.is_numeric()
    is_id, is_row = bool(_ID_NAME.fullmatch(name)), bool(_ROW_NAME.fullmatch(name))
    is_measure = bool(_MEASURE_NAME.search(name))
    is_named = is_id or is_row or (bool(_VAGUE_NAME.fullmatch(name)) and not is_measure)
    if not is_named and not (
        _nearly_distinct(len(known), known.n_unique())
        and (is_text or (not is_measure and (_counts_up(known) or _may_be_counter(known, whole))))
    ):
        return None
    n_known = whole.count()
    if n_known < max(2 if is_named else _FEWEST_ROWS, min(_AMPLE_ROWS, len(top) / 2)):
        return None
    n_distinct = whole.n_unique()
    if _nearly_distinct(n_known, n_distinct) and (
        is_named or is_text or _counts_up(known) or _avoids_repeats(whole, n_distinct)
    ):
        return Reason.DISTINCT if n_distinct == n_known else Reason.NEARLY_DISTINCT
    if is_row and not is_text and _counts_up(known):
        return Reason.INDEX
    most_codes = min(max(math.sqrt(n_known), _FEWEST_CODES), _MOST_CODES)
    return Reason.MANY_VALUES if is_id and n_distinct > most_codes else None


def _nearly_distinct(n_known: int, n_distinct: int) -> bool:
    """No repeat in under ten values, and then one more in each five."""
    return n_known - n_distinct <= max(0, n_known // 5 - 1)


def _counts_up(numbers: pl.Series) -> bool:
    """Whether the rows count from 0 or 1, but for a few gaps, repeats or fresh starts."""
    if len(numbers) < 3 or numbers[0] not in {0, 1}:
        return False
    return (numbers.cast(pl.Float64).diff() == 1).sum() >= 0.75 * (len(numbers) - 1)


def _may_be_counter(top: pl.Series, whole: WholeColumn) -> bool:
    """Whether numbers fill their range as a counter's do, even if rows were dropped or shuffled."""
    if len(top) < _FEWEST_ROWS:
        return False
    low, high, n_known = float(whole.min()), float(whole.max()), whole.count()
    step = (high - low + 1) / n_known
    starts_low = 0 <= low <= 1 + 4 * step
    # A short run that starts elsewhere is more likely ages or years.
    is_far = (low > 100 or (low > 0 and n_known >= 100)) and not 1700 <= low <= high <= 2200
    if not 0.8 <= step <= (10 if starts_low else 2 if is_far else 0):
        return False
    # Even steps, such as 5, 10 and 15, are the settings of an experiment.
    return math.gcd(*(int(number) - int(low) for number in top.to_list())) == 1


def _avoids_repeats(whole: WholeColumn, n_distinct: int) -> bool:
    """Whether numbers repeat far less than measurements over their range would by chance.

    Even the flattest distribution repeats: 40 draws from 42 values give 14 repeats, and are
    allowed 2 here. By chance, under 1 in 400 columns passes.
    """
    n_known, span = whole.count(), int(whole.max()) - int(whole.min()) + 1
    expected = n_known - span * (1 - (1 - 1 / span) ** n_known)
    return bool(n_known - n_distinct <= (expected - 6) / 3)
