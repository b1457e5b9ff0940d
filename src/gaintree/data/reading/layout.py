"""Finds the table among the first rows of a file or sheet: its header, start and width."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gaintree.data.limits import check_width
from gaintree.data.places import line_place, row_place
from gaintree.data.reading.blanks import is_blank_marker
from gaintree.data.reading.grid import Expected, Record, is_expected
from gaintree.data.reading.headers import is_doubtful, is_figure, says_nothing, weigh
from gaintree.data.reading.options import ReadOptions
from gaintree.data.reading.tokenizer import usual_length
from gaintree.data.spelling import PADDING, name_key
from gaintree.errors import DataError
from gaintree.messages import Message, Option

# Titles and export notes lie within this many filled rows.
_MOST_PREAMBLE = 50
_UNNAMED = re.compile(r"column_[0-9]+")
_RULE = re.compile(r"[:+]?[-=_─]{3,}[-=_+:]*")
NOTE = re.compile(r"(sources?|notes?|(数据|资料)?来源|备?注|说明)\s*[:：]|[*#] |©", re.IGNORECASE)
NO_HEADER = Message(
    "No header: {place} looks like data, so the columns are column_1, column_2, ... ({names} to "
    "name them, {header} if it is one).",
    place="",
    names=Option("names", ...),
    header=Option("header", True),
)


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
    notices: tuple[Message, ...]


def find_layout(
    head: Sequence[Record], options: ReadOptions, unit: str, expected: Expected
) -> Layout:
    """The layout of a table that starts with `head`.

    Args:
        head: The first records.
        options: What the user has said.
        unit: What the records' numbers count: `line` or `row`.
        expected: What a model knows; empty for training.
    """
    trimmed = (Record(line, [cell.strip(PADDING) for cell in cells]) for line, cells in head)
    rows = [row for row in trimmed if any(row.cells) and not is_rule(row)]
    if not rows:
        raise DataError("The file holds no table: it is empty.")
    check_width(usual_length(rows)[0])
    named = None
    if options.header is not False:
        named = _row_naming(rows, options.names or expected, in_full=bool(options.names))
    top = 0 if options.skip_rows is not None else _top(rows, expected) if named is None else named

    def place(row: Record) -> Message:
        return line_place(row.line) if unit == "line" else row_place(row.line - 1)

    notices = []
    if top:
        span = Message("the {n} lines", n=top) if unit == "line" else Message("the {n} rows", n=top)
        notices.append(
            Message(
                "Skipped {span} above the table, which starts in {place} ({option} to say where it "
                "starts).",
                span=span if top > 1 else place(rows[0]),
                place=place(rows[top]),
                option=Option("skip_rows", ...),
            )
        )
    rows = rows[top:]
    has_header = options.header
    if has_header is None:
        has_header = named == top or _has_header(rows, options, notices, place(rows[0]), expected)
    header, body = (rows[0], rows[1:]) if has_header else (None, rows)
    is_units = _is_units(body) or (not expected and _is_dashes(body))
    if header and is_units and not _holds_a_value(body[0], header, expected, options):
        notices.append(
            Message("Skipped {place}, which holds units or notes, not data.", place=place(body[0]))
        )
        body = body[1:]
    elif expected and body and not _words(body[0]):
        notices.append(
            Message("Took {place}, which holds only blanks, for a row.", place=place(body[0]))
        )
    names = list(options.names) or _names(header, body)
    check_width(len(names))
    # Rows of bare separators are rows too, for whoever wants them.
    above = rows[-len(body) - 1].line if header else rows[0].line - 1 if top else 0
    start = next((each.line for each in head if each.line > above and not is_rule(each)), None)
    if expected and (rules := [each for each in head if above < each.line < (start or 0)]):
        notices.append(
            Message("Skipped {place}, which is a rule, not data.", place=place(rules[0]))
        )
    return Layout(names, start, header, tuple(notices))


def column_names(names: Sequence[str]) -> list[str]:
    """The names made distinct, with `column_3` for a third column that has none."""
    taken, last_number = set(names), Counter[str]()
    distinct: dict[str, None] = {}
    for position, given in enumerate(names, 1):
        name = stem = given or f"column_{position}"
        if given.startswith("^") and given.endswith("$"):  # polars would take it for a pattern
            name = stem = f"{given}_"
        while name in distinct or (name != given and name in taken):
            last_number[stem] += 1
            name = f"{stem}_{last_number[stem] + 1}"
        distinct[name] = None
    return list(distinct)


def is_rule(row: Record) -> bool:
    """Whether the row is a line drawn under a header, as Markdown and database shells do."""
    filled = [cell.strip() for cell in row.cells if cell.strip()]
    return bool(filled) and all(map(_RULE.fullmatch, filled))


def _filled(row: Record) -> int:
    return len(row.cells) - row.cells.count("")


def _reach(row: Record) -> int:
    """The number of cells up to the last one that is filled."""
    return next(at for at in range(len(row.cells), 0, -1) if row.cells[at - 1])


def _row_naming(rows: Sequence[Record], names: Collection[str], *, in_full: bool) -> int | None:
    """The first of the rows that hold the most of `names`, if that is too many for chance."""
    if not names:
        return None
    keys = set(map(name_key, names))
    counts = [len(keys.intersection(map(name_key, row.cells))) for row in rows[:_MOST_PREAMBLE]]
    best = counts.index(max(counts))
    chance = len(keys) - 1 if in_full else min(len(keys), len(rows[best].cells)) / 2
    enough = counts[best] > chance
    return best if enough and (best == 0 or not weigh(rows[best:]).is_data) else None


def _top(rows: Sequence[Record], expected: Expected) -> int:
    """The position of the table's first row, below any titles, notes or group headings."""
    length, _ = usual_length(rows)
    fullest = max(_filled(row) for row in rows if len(row.cells) == length)
    start = rows[:_MOST_PREAMBLE]
    top = next((at for at, row in enumerate(start) if 2 * _filled(row) > fullest), 0)
    # A note with commas in it can be as long as a row, but a better header then follows it.
    for at in range(top + 1, min(len(start), len(rows) - 1)):
        if _outranks(rows[at], rows[top], length):
            if weigh(rows[at:]).is_surely_header and not _is_units(rows[at:]):
                top = at
        elif _filled(rows[at]) == fullest:
            break
    # Sparse rows just above data are the header with names missing, or data with blanks.
    while top and _is_sparse_row(rows[top - 1 :], length, expected) and weigh(rows[top:]).is_data:
        top -= 1
    return top


def _outranks(row: Record, above: Record, length: int) -> bool:
    """Whether `row` would make a better header than the one `above` it."""
    names = set(row.cells) - {""}
    if len(row.cells) != length or any(map(is_figure, names)):
        return False
    if above.cells[0].startswith("# ") or any(map(is_figure, above.cells)):
        return True
    # A table written with its row labels has no name for the first column.
    is_labelled = len(above.cells) == length and _filled(above) == length - 1 and not above.cells[0]
    has_fewer = len(set(above.cells) - {""}) < len(names)
    return len(above.cells) > length or (has_fewer and not is_labelled)


def _is_sparse_row(rows: Sequence[Record], length: int, expected: Expected) -> bool:
    """Whether the first row is one of the table's, not a title."""
    row, first = rows[0], rows[0].cells[0]
    is_value = is_figure(first) or says_nothing(first) or is_expected(first, expected.values())
    return len(row.cells) == length and (_filled(row) > 1 or is_value or weigh(rows).repeated > 0)


def _has_header(
    rows: Sequence[Record],
    options: ReadOptions,
    notices: list[Message],
    place: Message,
    expected: Expected,
) -> bool:
    evidence, no_header = weigh(rows), Option("header", False)
    if options.names:
        if evidence.is_surely_header:
            notices.append(
                Message(
                    "{names} replaces the header in {place} ({option} if it is data).",
                    names=Option("names", ...),
                    place=place,
                    option=no_header,
                )
            )
        return evidence.is_surely_header
    # A model learned from a file with no header is likely to be given another.
    is_data = evidence.is_data or (
        bool(expected) and not evidence.for_header and all(map(_UNNAMED.fullmatch, expected))
    )
    is_data |= all(is_expected(word, expected.values()) for word in _words(rows[0]))
    if is_data:
        notices.append(NO_HEADER.but(place=place))
    elif is_doubtful(rows, evidence):
        notices.append(
            Message(
                "Took {place} for the header ({option} if it is data).",
                place=place,
                option=no_header,
            )
        )
    return not is_data


def _is_units(rows: Sequence[Record]) -> bool:
    """Whether the first row has words above the columns of figures, and nothing else."""
    if len(rows) < 3 or (n_words := len(_words(rows[0]))) >= max(map(_filled, rows[1:])):
        return False
    return 0 < weigh(rows).over_figures == n_words


def _is_dashes(rows: Sequence[Record]) -> bool:
    """Whether the first row holds only dashes for no unit. They would become levels in training."""
    if len(rows) < 3 or _words(rows[0]) or all(rows[0].cells):
        return False
    dashes = [(at, cell) for at, cell in enumerate(rows[0].cells) if not is_blank_marker(cell)]
    return bool(dashes) and not any(
        row.cells[at : at + 1] == [cell] for row in rows[1:] for at, cell in dashes
    )


def _holds_a_value(row: Record, header: Record, expected: Expected, options: ReadOptions) -> bool:
    """Whether a word of the row is known to be a level of its column, or a blank."""
    known = {name_key(name): cells for name, cells in expected.items()}
    return any(
        is_expected(cell, [known.get(name_key(name), ()), options.missing])
        for name, cell in zip(header.cells, row.cells, strict=False)
        if not says_nothing(cell)
    )


def _words(row: Record) -> list[str]:
    return [cell for cell in row.cells if not says_nothing(cell)]


def _names(header: Record | None, body: Sequence[Record]) -> list[str]:
    """The header's names, and an empty one for each further column in use."""
    if header is None:
        length, _ = usual_length(body)
        ends_with_separator = all(_reach(row) < length for row in body)
        return [""] * (length - ends_with_separator)
    names = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in header.cells]
    # R and pandas print row numbers under no heading at all.
    if len(body) > 1 and all(len(row.cells) == len(names) + 1 for row in body):
        labels = [row.cells[0] for row in body]
        is_counted = any(labels == list(map(str, range(n, n + len(body)))) for n in (0, 1))
        if is_counted and any(row.cells[-1] for row in body):
            names.insert(0, "")
    return names[: max(_reach(row) for row in [header, *body])]
