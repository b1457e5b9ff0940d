"""What a sheet's file says of its cells, and fastexcel does not pass on."""

import datetime as dt
import re
from dataclasses import dataclass, field
from typing import NamedTuple

# Stand-ins for cells with no value, while the table is being found. Both look like blanks.
UNSAVED, ERROR = "#UNSAVED_FORMULA!", "#CELL_ERROR!"

_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[[^]]*]|[_*].|(.)')
_NOT_LITERAL = re.compile(r"[^-+() 0]")
_DIGIT = "\0"


class Merge(NamedTuple):
    """The first column of a merged cell, and its first and last rows."""

    column: int
    top: int
    bottom: int


@dataclass
class Marks:
    """Rows and columns count from 0.

    Attributes:
        cells: By column and row, a code as it is shown, a duration, `UNSAVED` or `ERROR`.
    """

    cells: dict[int, dict[int, str | dt.timedelta]] = field(default_factory=dict)
    merges: list[Merge] = field(default_factory=list)

    def put(self, row: int, column: int, value: str | dt.timedelta | None) -> None:
        """Note a cell's value, if it has one to note."""
        if value is not None:
            self.cells.setdefault(column, {})[row] = value


def code_mask(number_format: str) -> str | None:
    """The mask of a format that pads whole numbers with zeros, such as `00000-0000`."""
    parts = _FORMAT_PART.findall(number_format.split(";", maxsplit=1)[0])
    if any(_NOT_LITERAL.match(bare) for _, _, bare in parts):
        return None
    mask = "".join(quoted + escaped + bare.replace("0", _DIGIT) for quoted, escaped, bare in parts)
    return mask if mask.count(_DIGIT) > 1 else None


def shown_code(number: float, mask: str) -> str | None:
    """A number as a `code_mask` shows it; None if showing would change it."""
    if number < 0 or number % 1:
        return None
    before, *afters = mask.split(_DIGIT)
    digits = f"{number:0{len(afters)}.0f}"
    spare = len(digits) - len(afters)
    return before + digits[:spare] + "".join(map(str.__add__, digits[spare:], afters))
