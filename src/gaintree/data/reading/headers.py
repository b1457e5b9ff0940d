"""Weighs whether a row names the columns beneath it, or is data like them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from gaintree.data.reading.blanks import VAGUE_BLANKS, is_blank_marker
from gaintree.data.reading.grid import Record

# Columns beyond these add time and no more evidence.
_WITNESS_COLUMNS = 200
_FIGURE = re.compile(
    r"[-+−(]?[$€£¥]?[.,]?\d[\d.,:/' \xa0\u202f-]*(?:[eE][-+]?\d+|T[\d:.+Z-]+)? ?[%€)]?"
)


class Evidence(NamedTuple):
    """How many cells of a row speak for each reading of it."""

    over_figures: int  # words that head numbers or dates
    apart: int  # words unlike a column that otherwise repeats itself
    figures: int  # numbers or dates above more of them
    repeated: int  # words that occur again beneath

    @property
    def for_header(self) -> int:
        """The weight of the signs of a header."""
        return 4 * self.over_figures + 2 * self.apart

    @property
    def for_data(self) -> int:
        """The weight of the signs of data. A name is more often a level than a number."""
        return 2 * self.figures + self.repeated

    @property
    def is_data(self) -> bool:
        """Whether the row looks like those beneath it."""
        return self.for_data > self.for_header

    @property
    def is_surely_header(self) -> bool:
        """Whether several signs, or a strong one, say header, and none says data."""
        return self.for_header >= 4 and not self.for_data


def is_figure(cell: str) -> bool:
    """Whether a cell looks like a number or a date, in any notation."""
    return _FIGURE.fullmatch(cell) is not None


def says_nothing(cell: str) -> bool:
    """Whether a cell may stand for a blank, and so is no name, unit or figure."""
    return is_blank_marker(cell) or cell.lower() in VAGUE_BLANKS


def weigh(rows: Sequence[Record]) -> Evidence:
    """What the rows beneath it say of the first row."""
    first = rows[0].cells
    body = [row.cells for row in rows[1:]]
    # Files joined end to end repeat their header, but not as often as a table of words does a row.
    others = [cells for cells in body if cells != first]
    if 5 * len(others) >= 4 * len(body) or any(map(is_figure, chain(*others[:1]))):
        body = others
    votes = Counter[str]()
    for at, cell in enumerate(first[:_WITNESS_COLUMNS]):
        if not says_nothing(cell):
            below = Counter(cells[at] for cells in body if at < len(cells))
            known = {text: count for text, count in below.items() if not is_blank_marker(text)}
            votes[_vote(cell, known)] += 1
    if _is_numbering(first, has_names=votes["over_figures"] + votes["apart"] > 0):
        votes["apart"] += votes.pop("figures", 0)
    return Evidence(*(votes[field] for field in Evidence._fields))


def is_doubtful(rows: Sequence[Record], evidence: Evidence) -> bool:
    """Whether a header may well be data. Among words alone, it may unless it is surely not."""
    if any(re.search(r"\d", "".join(row.cells)) for row in rows):
        return 4 * evidence.for_data > evidence.for_header
    return not evidence.is_surely_header


def _vote(cell: str, below: dict[str, int]) -> str:
    n_cells = sum(below.values())
    n_figures = sum(count for text, count in below.items() if is_figure(text))
    if is_figure(cell):
        return "figures" if 2 * n_figures >= n_cells else ""
    if cell.casefold() in map(str.casefold, below):
        return "repeated"
    if n_figures > 0.8 * n_cells:
        return "over_figures"
    return "apart" if n_cells >= max(3, 2 * len(below)) else ""


def _is_numbering(cells: Sequence[str], *, has_names: bool) -> bool:
    """Whether a row's figures are years in a run, or positions that stand for names."""
    figures = list(filter(is_figure, cells))
    if len(figures) < 2 or not re.fullmatch("[0-9]{1,4}", figures[0]):
        return False
    first = int(figures[0])
    if figures != [str(first + step) for step in range(len(figures))]:
        return False
    are_positions = (first == 0 and len(figures) > 3) or (
        first <= 1 and len(figures) > 2 and has_names
    )
    return are_positions or 1900 <= first <= 2100
