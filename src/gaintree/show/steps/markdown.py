"""Worked steps as Markdown, with formulas in LaTeX between dollar signs."""

import re
from collections.abc import Iterable, Iterator, Sequence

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
from gaintree.show.steps.formulas import KNOWN, MINUS, RHO, TIMES

_LATEX = {
    "log₂": r"\log_2",
    "ln": r"\ln",
    KNOWN: r"\tilde{D}",
    MINUS: "-",
    TIMES: r" \cdot ",
    RHO: r"\rho",
    "Σ": r"\sum ",
    "²": "^2",
    "…": r"\cdots",
    "|": r"\mid",
    "(": r"\left(",
    ")": r"\right)",
}
_SYMBOL = re.compile("|".join([*map(re.escape, _LATEX), r"[A-Z][A-Za-z_]+"]))
_EXPONENT = re.compile(rf"e\+?([{MINUS}-]?)0*(\d+)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d)")
# KaTeX and MathJax disagree on escapes inside \text, so any other name is written as `a`.
_PLAIN_NAME = re.compile(r"(?:[^\W_]|[ .-])+")
# Whatever could start markup, a formula, or a link made from an address.
_MARKUP = re.compile(r"[\\`*_\[\]|~#@]|<(?!= )|&|\$|:(?=\S)|(?<=www)\.|^[-+>]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)] )")


def as_markdown(sections: Iterable[Section]) -> str:
    """A heading for each node, with tables as GitHub and Pandoc read them."""
    paragraphs = []
    for heading, blocks in sections:
        paragraphs += [f"## {_escaped(heading)}"] if heading else []
        paragraphs += _paragraphs(blocks)
    return "\n\n".join(paragraphs) + "\n"


def _paragraphs(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Formula(label, terms):
                yield f"{label} ${''.join(map(_latex, terms))}$"
            case Aside(title, inner, _):
                yield f"### {_escaped(title)}"
                yield from _paragraphs(inner)
            case Table(headings, rows, right):
                rule = ["---:" if at in right else "---" for at in range(len(headings))]
                lines = [map(_escaped, headings), rule, *(map(_escaped, row) for row in rows)]
                yield "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
            case Conclusion(text):
                yield f"**{_escaped(text)}**"
            case _:
                yield _escaped(block)


def _escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", text.strip()))


def _latex(term: Term) -> str:
    if isinstance(term, Fraction):
        return rf"\frac{{{_latex(term.above)}}}{{{_latex(term.below)}}}"
    if isinstance(term, Name):
        return rf"\text{{{term.text}}}" if _PLAIN_NAME.fullmatch(term.text) else "a"
    text = _SYMBOL.sub(_symbol, _THOUSANDS.sub("{,}", term))
    return _EXPONENT.sub(r" \\times 10^{\1\2}", text)


def _symbol(found: re.Match[str]) -> str:
    words = found[0].replace("_", r"\ ")
    return _LATEX.get(found[0], rf"\mathrm{{{words}}}")
