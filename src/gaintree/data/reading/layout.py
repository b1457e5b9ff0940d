"""Finds the table among the first rows of a file or sheet: its header, start and width."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gaintree.data.reading.blanks import BLANKS, is_number_blank
from gaintree.data.reading.grid import PADDING, Record
from gaintree.data.reading.limits import check_width
from gaintree.data.reading.options import ReadOptions, name_key
from gaintree.data.reading.records import usual_length
from gaintree.errors import DataError

# Titles and export notes lie within this many filled rows.
_MOST_PREAMBLE = 50
# Columns beyond these add time and no more evidence.
_WITNESS_COLUMNS = 200
_FIGURE = re.compile(
    r"[-+−(]?[$€£¥]?[.,]?\d[\d.,:/' \xa0\u202f-]*(?:[eE][-+]?\d+|T[\d:.+Z-]+)? ?[%€)]?"
)
_RULE = re.compile(r":?[-=_─]{3,}[-=_+:]*")


@dataclass(frozen=True)
class Layout:
    """Where a table lies.

    Attributes:
        names: One for each column; empty where the header has none.
        start: The line or sheet row of the first row of data; None if there is none.
        header: The row that names the columns, if the file has one.
    """

    names: list[str]
    start: int | None
    header: Record | None
    notices: tuple[str, ...]


class _Evidence(NamedTuple):
    """How many cells of a row speak for each reading of it."""

    over_figures: int  # words that head numbers or dates
    apart: int  # words unlike a column that otherwise repeats itself
    alike: int  # cells like those beneath them

    @property
    def is_header(self) -> bool:
        return self.over_figures > 0 or self.apart > self.alike

    @property
    def is_data(self) -> bool:
        return self.over_figures == 0 and self.alike > self.apart


def find_layout(
    head: Sequence[Record], options: ReadOptions, unit: str, expected: Collection[str] = ()
) -> Layout:
    """The layout of a table that starts with `head`.

    Args:
        head: The first records.
        options: What the user has said.
        unit: What the records' numbers count: `line` or `row`.
        expected: Names that the header probably holds.
    """
    trimmed = (Record(line, [cell.strip(PADDING) for cell in cells]) for line, cells in head)
    rows = [row for row in trimmed if any(row.cells) and not _is_rule(row)]
    if not rows:
        raise DataError("The file holds no table: it is empty.")
    check_width(usual_length(rows)[0])
    named = _row_naming(rows, options.names or expected) if options.header is not False else None
    top = 0 if options.skip_rows is not None else _top(rows) if named is None else named
    notices = []
    if top:
        span = f"{unit} {rows[0].line}" if top == 1 else f"the {top} {unit}s"
        notices.append(
            f"Skipped {span} above the table, which starts in {unit} {rows[top].line} "
            "(--skip-rows to say where it starts)."
        )
    rows = rows[top:]
    has_header = options.header
    if has_header is None:
        has_header = named == top or _has_header(rows, options, notices, unit)
    header, body = (rows[0], rows[1:]) if has_header else (None, rows)
    if header and _is_units(body):
        notices.append(f"Skipped {unit} {body[0].line}, which holds units or notes, not data.")
        body = body[1:]
    names = list(options.names) or _names(header, body)
    check_width(len(names))
    start = body[0].line if body else None
    if header and (skipped := rows[-len(body) - 1].line) and start:
        # Rows of bare separators are rows too, for whoever wants them.
        start = next(each.line for each in head if each.line > skipped and not _is_rule(each))
    return Layout(names, start, header, tuple(notices))


def column_names(names: Sequence[str]) -> list[str]:
    """The names made distinct, with `column_3` for a third column that has none."""
    taken, last_number = set(names), Counter[str]()
    distinct: dict[str, None] = {}
    for position, given in enumerate(names, 1):
        name = stem = given or f"column_{position}"
        while name in distinct or (name != given and name in taken):
            last_number[stem] += 1
            name = f"{stem}_{last_number[stem] + 1}"
        distinct[name] = None
    return list(distinct)


def _is_rule(row: Record) -> bool:
    """Whether the row is a line drawn under a header, as Markdown and database shells do."""
    filled = [cell.strip() for cell in row.cells if cell.strip()]
    return bool(filled) and all(map(_RULE.fullmatch, filled))


def _filled(row: Record) -> int:
    return len(row.cells) - row.cells.count("")


def _reach(row: Record) -> int:
    """The number of cells up to the last one that is filled."""
    return next(at for at in range(len(row.cells), 0, -1) if row.cells[at - 1])


def _row_naming(rows: Sequence[Record], names: Collection[str]) -> int | None:
    """The first of the rows that hold the most of `names`, if that is too many for chance."""
    if not names:
        return None
    keys = set(map(name_key, names))
    counts = [len(keys.intersection(map(name_key, row.cells))) for row in rows[:_MOST_PREAMBLE]]
    best = counts.index(max(counts))
    enough = 2 * counts[best] > min(len(keys), len(rows[best].cells))
    return best if enough and (best == 0 or not _evidence(rows[best:]).is_data) else None


def _top(rows: Sequence[Record]) -> int:
    """The position of the table's first row, below any titles, notes or group headings."""
    length, _ = usual_length(rows)
    fullest = max(_filled(row) for row in rows if len(row.cells) == length)
    start = rows[:_MOST_PREAMBLE]
    top = next((at for at, row in enumerate(start) if 2 * _filled(row) > fullest), 0)
    # A note with commas in it can be as long as a row, but a better header then follows it.
    for at in range(top + 1, min(len(start), len(rows) - 1)):
        if _outranks(rows[at], rows[top], length):
            evidence = _evidence(rows[at:])
            if evidence.is_header and not evidence.alike and not _is_units(rows[at:]):
                top = at
        elif _filled(rows[at]) == fullest:
            break
    # Sparse rows just above data are the header with names missing, or data with blanks.
    while top and _is_sparse_row(rows[top - 1], length) and _evidence(rows[top:]).is_data:
        top -= 1
    return top


def _outranks(row: Record, above: Record, length: int) -> bool:
    """Whether `row` would make a better header than the one `above` it."""
    names = set(row.cells) - {""}
    if len(row.cells) != length or any(map(_FIGURE.fullmatch, names)):
        return False
    if above.cells[0].startswith("# ") or any(map(_FIGURE.fullmatch, above.cells)):
        return True
    # A table written with its row labels has no name for the first column.
    is_labelled = len(above.cells) == length and _filled(above) == length - 1 and not above.cells[0]
    has_fewer = len(set(above.cells) - {""}) < len(names)
    return len(above.cells) > length or (has_fewer and not is_labelled)


def _is_sparse_row(row: Record, length: int) -> bool:
    is_title = _filled(row) == 1 and row.cells[0] and not _FIGURE.fullmatch(row.cells[0])
    return len(row.cells) == length and not is_title


def _evidence(rows: Sequence[Record]) -> _Evidence:
    """What the rows beneath it say of the first row."""
    first = rows[0].cells
    body = [row.cells for row in rows[1:] if row.cells != first]
    numbered = _is_numbering(first)
    votes = Counter[str]()
    for at, cell in enumerate(first[:_WITNESS_COLUMNS]):
        below = [cells[at] for cells in body if at < len(cells)]
        below = [each for each in below if each not in BLANKS and not is_number_blank(each)]
        if cell in BLANKS or is_number_blank(cell):
            continue
        figures = sum(bool(_FIGURE.fullmatch(each)) for each in below)
        if _FIGURE.fullmatch(cell):
            votes["apart" if numbered else "alike"] += numbered or 2 * figures >= len(below)
        elif cell.casefold() in map(str.casefold, below):
            votes["alike"] += 1
        elif figures > 0.8 * len(below):
            votes["over_figures"] += 1
        elif 2 * len(set(below)) <= len(below) > 0:
            votes["apart"] += 1
    return _Evidence(votes["over_figures"], votes["apart"], votes["alike"])


def _is_numbering(cells: Sequence[str]) -> bool:
    """Whether a row's figures are years in a run, or the positions that pandas writes as names."""
    figures = [cell for cell in cells if _FIGURE.fullmatch(cell)]
    if len(figures) < 2 or not all(
        each.isascii() and each.isdigit() and len(each) < 7 for each in figures
    ):
        return False
    first = int(figures[0])
    in_a_run = figures == [str(first + step) for step in range(len(figures))]
    return in_a_run and (1900 <= first <= 2100 or (first == 0 and len(figures) > 3))


def _has_header(
    rows: Sequence[Record], options: ReadOptions, notices: list[str], unit: str
) -> bool:
    evidence, place = _evidence(rows), f"{unit} {rows[0].line}"
    if options.names:
        is_header = evidence.over_figures + evidence.apart // 2 > 0 and not evidence.alike
        if is_header:
            notices.append(f"--names replaces the header in {place} (--no-header if it is data).")
        return is_header
    # One stray word in a first row of figures is likelier than a header of figures.
    is_data = evidence.is_data or evidence.alike > 2 * (evidence.over_figures + evidence.apart)
    if is_data:
        notices.append(
            f"No header: {place} looks like data, so the columns are column_1, column_2, ... "
            "(--names to name them, --header if it is one)."
        )
    return not is_data


def _is_units(rows: Sequence[Record]) -> bool:
    """Whether the first row has words above the columns of figures, and little else."""
    if len(rows) < 3:
        return False
    evidence = _evidence(rows)
    others = [each for each in rows[0].cells if each not in BLANKS and not is_number_blank(each)]
    is_sparse = _filled(rows[0]) < max(map(_filled, rows[1:]))
    return is_sparse and not evidence.alike and 0 < evidence.over_figures == len(others)


def _names(header: Record | None, body: Sequence[Record]) -> list[str]:
    """The header's names, and an empty one for each further column in use."""
    length = len(header.cells) if header else usual_length(body)[0]
    if header is None and all(_reach(row) < length for row in body):
        length -= 1  # every row ends with a separator
    if header is None:
        return [""] * length
    width = max(min(_reach(row), length) for row in [header, *body])
    return [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in header.cells[:width]]
