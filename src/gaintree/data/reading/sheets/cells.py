"""A sheet's cells as calamine loads them, and the means to mend what it leaves out or misreads."""

import datetime as dt
import re
from functools import cached_property
from itertools import chain

from python_calamine import CalamineSheet

from gaintree.data.reading.limits import MAX_SHEET_CELLS, check_cells

# Stand-ins for cells with no value, while the table is being found. Both look like blanks.
UNSAVED, ERROR = "#UNSAVED_FORMULA!", "#CELL_ERROR!"
MAC_DAY_0 = dt.datetime.fromisoformat("1904-01-01")

_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[[^]]*]|[_*].|(.)')
_NOT_LITERAL = re.compile(r"[^-+() 0]")
_DIGIT = "\0"


class Code(str):
    """A number as it is shown, with leading zeros."""

    __slots__ = ()


class Cells:
    """Rows and columns count from 0, at A1.

    Attributes:
        merges: By column, the first and last rows of each merged cell that starts in it.
        day_0: Where the workbook's count of days starts.
    """

    def __init__(self, sheet: CalamineSheet) -> None:
        self._height, self._width = (last + 1 for last in sheet.end or (0, 0))
        check_cells(self._height, self._width, MAX_SHEET_CELLS)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        self.rows: list[list[object]] = rows  # type: ignore[assignment]
        self.merges: dict[int, list[tuple[int, int]]] = {}
        self.day_0 = dt.datetime.fromisoformat("1899-12-30")

    @cached_property
    def has_times(self) -> bool:
        """Whether any cell is a time of day, as calamine takes every date before day 0 to be."""
        return dt.time in map(type, chain.from_iterable(self.rows))

    def merge(self, column: int, top: int, bottom: int) -> None:
        """Note a merged cell."""
        self.merges.setdefault(column, []).append((top, bottom))

    def put(self, row: int, column: int, value: object) -> None:
        """Set a cell, which may lie beyond the others."""
        self._height, self._width = max(self._height, row + 1), max(self._width, column + 1)
        check_cells(self._height, self._width, MAX_SHEET_CELLS)
        self.rows += ([] for _ in range(len(self.rows), row + 1))
        self.rows[row] += [None] * (column + 1 - len(self.rows[row]))
        self.rows[row][column] = value

    def mend_number(self, row: int, column: int, number: float, mask: str | None) -> None:
        """Make a stored number the code that its mask shows, or the date or duration before 0."""
        if mask and number >= 0 and not number % 1:
            before, *afters = mask.split(_DIGIT)
            digits = f"{number:0{len(afters)}.0f}"
            spare = len(digits) - len(afters)
            shown = before + digits[:spare] + "".join(map(str.__add__, digits[spare:], afters))
            self.rows[row][column] = Code(shown)
        elif number < 0 and isinstance(self.rows[row][column], dt.time):
            span = dt.timedelta(milliseconds=round(number * 86_400_000))
            self.rows[row][column] = span if number > -1 else self.day_0 + span


def code_mask(number_format: str) -> str | None:
    """The mask of a format that pads whole numbers with zeros, such as `00000-0000`."""
    parts = _FORMAT_PART.findall(number_format.split(";", maxsplit=1)[0])
    if any(_NOT_LITERAL.match(bare) for _, _, bare in parts):
        return None
    mask = "".join(quoted + escaped + bare.replace("0", _DIGIT) for quoted, escaped, bare in parts)
    return mask if mask.count(_DIGIT) > 1 else None
