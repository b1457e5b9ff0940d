"""Worked steps as plain text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len

from gaintree.show.columns import aligned
from gaintree.show.steps.blocks import (
    Aside,
    Block,
    Conclusion,
    Formula,
    Fraction,
    Name,
    Section,
    Table,
    Term,
)

_INDENT = "  "
_LONGEST_RULE = 80
_LONGEST_LABEL = 48


def as_text(sections: Iterable[Section]) -> str:
    """Sections with a blank line between them."""
    return "\n\n".join("\n".join(_section(each)).rstrip("\n") for each in sections)


def _section(section: Section) -> Iterator[str]:
    if section.heading:
        yield section.heading
        yield "─" * min(cell_len(section.heading), _LONGEST_RULE)
    yield from _lines(section.blocks, spaced=True)


def _lines(blocks: Sequence[Block], *, spaced: bool) -> Iterator[str]:
    for _, run in groupby(blocks, type):
        formulas = []
        for block in run:
            match block:
                case Formula(label, terms):
                    formulas.append([label, "".join(map(_term, terms))])
                case Aside(title, inner, _):
                    yield from ("", title)
                    yield from (_INDENT + line for line in _lines(inner, spaced=False))
                case Table():
                    gap = [""] * spaced
                    yield from (*gap, *_table(block), *gap)
                case Conclusion(text):
                    yield f"⇒ {text}"
                case _:
                    yield block
        yield from aligned(formulas)


def _table(table: Table) -> Iterator[str]:
    """A long label gets a line to itself, so that the figures stay in line."""
    rows = [table.headings, *table.rows]
    short = [row if cell_len(row[0]) <= _LONGEST_LABEL else ["", *row[1:]] for row in rows]
    for row, shortened, line in zip(rows, short, aligned(short, table.right), strict=True):
        if shortened is not row:
            yield row[0]
        yield line


def _term(term: Term) -> str:
    if isinstance(term, Fraction):
        return f"{term.above}/{term.below}"
    return term.text if isinstance(term, Name) else term
