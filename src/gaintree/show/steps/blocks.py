"""What worked steps are made of, before any form is chosen. Every string is plain text."""

from typing import NamedTuple


class Fraction(NamedTuple):
    """One number over another."""

    above: str
    below: str


class Name(NamedTuple):
    """A column's name inside a formula."""

    text: str


Term = str | Fraction | Name


class Formula(NamedTuple):
    """An equation, and what it works out. Its strings never hold a user's text."""

    label: str
    terms: list[Term]


class Table(NamedTuple):
    """Rows of cells. The columns in `right` hold figures."""

    headings: list[str]
    rows: list[list[str]]
    right: range


class Conclusion(NamedTuple):
    """A sentence that stands out."""

    text: str


class Aside(NamedTuple):
    """One column's working, which a page may fold away unless it `matters`."""

    title: str
    blocks: "list[Block]"
    matters: bool


Block = str | Formula | Table | Conclusion | Aside


class Section(NamedTuple):
    """Blocks under a heading, if there is one."""

    heading: str
    blocks: list[Block]
