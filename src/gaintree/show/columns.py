"""Lays out rows of cells, for a terminal and for a notebook."""

import html
from collections.abc import Collection, Iterable, Sequence

from rich.cells import cell_len

# One long cell must not push every other line's figures off the screen.
_WIDEST = 64
# Even with accents as marks of their own, a longer cell is wider than that.
_MEASURED = 4 * _WIDEST
_WORDS = ' class="words"'
TABLE_STYLE = (
    "table.gaintree :is(th,td){text-align:right;padding:.2em .6em;white-space:pre-wrap}"
    "table.gaintree :is(th,td).words{text-align:left}"
)


def aligned(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[str]:
    """Lines whose cells start in line, or end in line in the `right` columns."""
    columns = []
    for position, cells in enumerate(zip(*rows, strict=True)):
        sizes = [len(cell) if cell.isascii() else cell_len(cell[:_MEASURED]) for cell in cells]
        width = min(max(sizes), _WIDEST)
        pads = (" " * (width - size) for size in sizes)
        pairs = (
            zip(pads, cells, strict=True) if position in right else zip(cells, pads, strict=True)
        )
        columns.append(list(map("".join, pairs)))
    return ["  ".join(cells).rstrip(" ") for cells in zip(*columns, strict=True)]


def html_table(
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    notes: Iterable[str],
    right: Collection[int] = (),
) -> str:
    """A table with notes beneath it, for a page that has `TABLE_STYLE`."""

    def line(cells: Sequence[str], tag: str) -> str:
        return "".join(
            f"<{tag}{'' if position in right else _WORDS}>{html.escape(cell)}</{tag}>"
            for position, cell in enumerate(cells)
        )

    body = "".join(f"<tr>{line(cells, 'td')}</tr>\n" for cells in rows)
    below = "".join(f"<p>{html.escape(note)}</p>\n" for note in notes)
    return (
        '<div><table class="gaintree">\n'
        f"<thead><tr>{line(headings, 'th')}</tr></thead>\n<tbody>\n{body}</tbody></table>\n"
        f"{below}</div>"
    )


def for_notebook(body: str) -> str:
    """HTML as one element that needs no script, style sheet or network."""
    # These classes stop a notebook from typesetting a name such as $x$.
    return f'<div class="tex2jax_ignore mathjax_ignore"><style>{TABLE_STYLE}</style>\n{body}</div>'
