"""`gaintree plot`: draw a saved tree."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer

from gaintree.cli.console import emit, guard_input, guard_output, is_standard_output, notice
from gaintree.cli.explain import typed_row
from gaintree.cli.options import ModelFile
from gaintree.data.reading.options import FileOptions
from gaintree.options import option

_PANEL = "Size (a big tree is folded to fit a screen unless one of these is given)"


@dataclass(frozen=True)
class Size:
    """How much of the tree to draw."""

    max_depth: int | None = option(_PANEL, None, "N", "Fold below N tests.")
    max_leaves: int | None = option(_PANEL, None, "N", "Fold to N end boxes.")
    full: bool = option(_PANEL, False, "", "Draw every leaf.")


def plot(
    model: ModelFile,
    *,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="An .svg, .png or .pdf file, or - to print SVG."
        ),
    ],
    direction: Annotated[
        Literal["auto", "down", "right"],
        typer.Option(help="Top down, left to right, or whichever suits a screen."),
    ] = "auto",
    highlight: Annotated[
        list[str] | None,
        typer.Option(metavar="COL=VALUE", help="Mark a row's path. Repeat for each column."),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Show this table's distribution at each test."),
    ] = None,
    size: Size,
    file: FileOptions,
) -> None:
    """Draw a saved tree as SVG, PNG or PDF."""
    from gaintree.data.reading.tested import read_distributions
    from gaintree.show.picture import Options, Picture, file_kind
    from gaintree.tree.storage import load

    prints_svg = is_standard_output(output) and not output.suffix
    if not prints_svg:
        file_kind(output)
    guard_output(output, model, *([data] if data else []))
    guard_input(model, data)
    tree = load(model)
    row = typed_row(tree, highlight) if highlight else None
    tree, X, y = read_distributions(tree, data, file) if data else (tree, None, None)
    options = Options(direction=direction, highlight=row, X=X, y=y, **asdict(size))
    picture = Picture(tree, options)
    if prints_svg:
        emit(picture.svg)
    else:
        picture.save(output)
    if size == Size() and any(part.role == "folded" for part in picture.scene.parts):
        notice("The tree is folded to fit a screen. Use --full, --max-leaves or --max-depth.")
