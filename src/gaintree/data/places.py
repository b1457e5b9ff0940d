"""Says where a row or a cell is, for a notice or an error."""

from collections.abc import Callable

from gaintree.messages import Cell, Message

# Says where a row is, given its position from 0.
Place = Callable[[int], Message]


def row_place(row: int) -> Message:
    """A row of a sheet or of a table in memory."""
    return Message("row {n:,}", n=row + 1)


def line_place(line: int) -> Message:
    """A line of text, counted from 1."""
    return Message("line {n:,}", n=line)


def and_more(place: object, n: int) -> Message:
    """With a count of any further places."""
    if n:
        return Message("{place} (and {n:,} more)", place=place, n=n)
    return Message("{first}", first=place)


def cell_in(name: str, cell: object, place: Message) -> Message:
    """Names a cell of a column, for the start of a message."""
    return Message(
        "Column {name!r} holds {cell} in {place}", name=name, cell=Cell(cell), place=place
    )


def labelled_row(label: str, place: Message) -> Message:
    """Names a row by the text that stands out in it."""
    return Message("{label} in {place}", label=Cell(label[:40]), place=place)
