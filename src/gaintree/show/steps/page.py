"""Worked steps as HTML."""

from collections.abc import Iterable, Sequence
from html import escape

from gaintree.show.columns import html_table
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


def as_html(sections: Iterable[Section]) -> str:
    """One element. Each column's working is folded, but for the winner's."""
    body = "".join(
        (f"<h4>{escape(heading)}</h4>\n" if heading else "") + _blocks(blocks)
        for heading, blocks in sections
    )
    return f'<div class="gaintree-steps">\n{body}</div>'


def _blocks(blocks: Sequence[Block]) -> str:
    return "".join(f"{_block(each)}\n" for each in blocks)


def _block(block: Block) -> str:
    match block:
        case Formula(label, terms):
            return f"<p><small>{escape(label)}</small>&#8194;{''.join(map(_term, terms))}</p>"
        case Aside(title, inner, matters):
            return (
                f"<details{' open' * matters}><summary>{escape(title)}</summary>"
                f'<div style="margin:.4em 0 .8em 1.2em">\n{_blocks(inner)}</div></details>'
            )
        case Table(headings, rows, right):
            return html_table(headings, rows, (), right)
        case Conclusion(text):
            return f"<p><strong>{escape(text)}</strong></p>"
        case _:
            return f"<p>{escape(block)}</p>"


def _term(term: Term) -> str:
    # Only fractions are MathML, because browsers do not wrap a long formula that is.
    if isinstance(term, Fraction):
        parts = f"<mn>{escape(term.above)}</mn><mn>{escape(term.below)}</mn>"
        return f'<math displaystyle="true"><mfrac>{parts}</mfrac></math>'
    return escape(term.text if isinstance(term, Name) else term)
