"""Lays out rows of cells, for a terminal and for a notebook."""

import html
from collections.abc import Collection, Iterable, Sequence

from rich.cells import cell_len

# One long cell must not push every other line's figures off the screen.
_WIDEST = 64
_GAP = "  "
_WORDS = ' class="words"'
TABLE_STYLE = (
    "table.gaintree :is(th,td){text-align:right;padding:.2em .6em;white-space:pre-wrap}"
    "table.gaintree :is(th,td).words{text-align:left}"
)


def aligned(
    rows: Sequence[Sequence[str]], right: Collection[int] = (), margins: Sequence[str] = ()
) -> list[str]:
    """A text for each row, whose cells start in line, or end in line in the `right` columns.

    After a very long cell, a row goes on in a second line, which starts with its margin.
    """
    sizes = [[len(cell) if cell.isascii() else cell_len(cell) for cell in row] for row in rows]
    widest = max(_WIDEST, max(map(len, margins), default=0) + _WIDEST // 2)
    widths = [
        max((size for size in column if size <= widest), default=max(column))
        for column in zip(*sizes, strict=True)
    ]
    texts = []
    for row, row_sizes, margin in zip(rows, sizes, margins or [""] * len(rows), strict=True):
        text, start = "", 0
        for position, (cell, size, width) in enumerate(zip(row, row_sizes, widths, strict=True)):
            pad, start = " " * (width - size), start + width + len(_GAP)
            text += pad + cell + _GAP if position in right else cell + pad + _GAP
            if size > width and any(row[position + 1 :]):
                text = f"{text.rstrip(' ')}\n{margin:{start}}"
        texts.append(text.rstrip(" "))
    return texts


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
