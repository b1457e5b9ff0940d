"""Lays out rows of cells, for a terminal and for a notebook."""

import html
from collections.abc import Collection, Iterable, Sequence

from rich.cells import cell_len

# One long cell must not push every other line's figures off the screen.
_WIDEST = 64


def aligned(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[str]:
    """Lines whose cells start in line, or end in line in the `right` columns."""
    columns = []
    for position, cells in enumerate(zip(*rows, strict=True)):
        sizes = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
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
    """A table with notes beneath it, which needs no script, style sheet or network."""

    def line(cells: Sequence[str], tag: str) -> str:
        return "".join(
            f'<{tag} style="text-align:{"right" if position in right else "left"};'
            f'padding:.2em .6em;white-space:pre-wrap">{html.escape(cell)}</{tag}>'
            for position, cell in enumerate(cells)
        )

    body = "".join(f"<tr>{line(cells, 'td')}</tr>\n" for cells in rows)
    below = "".join(f"<p>{html.escape(note)}</p>\n" for note in notes)
    # These classes stop a notebook from typesetting a name such as $x$.
    return (
        '<div class="tex2jax_ignore mathjax_ignore"><table>\n'
        f"<thead><tr>{line(headings, 'th')}</tr></thead>\n<tbody>\n{body}</tbody></table>\n"
        f"{below}</div>"
    )
