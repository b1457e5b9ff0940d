"""`gaintree plot`: draw a saved tree."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from gaintree.cli.console import emit, guard_output, is_standard_output, notice
from gaintree.cli.explain import cells_by_column
from gaintree.cli.options import ModelFile
from gaintree.cli.reading_options import FileOptions
from gaintree.cli.show import Lang

_PANEL = "Size (a big tree is folded to fit a screen unless one of these is given)"


@dataclass(frozen=True)
class Size:
    """How much of the tree to draw."""

    max_depth: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Fold below N tests.", rich_help_panel=_PANEL),
    ] = None
    max_leaves: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Fold to N end boxes.", rich_help_panel=_PANEL),
    ] = None
    full: Annotated[
        bool, typer.Option("--full", help="Draw every leaf.", rich_help_panel=_PANEL)
    ] = False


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
    lang: Lang = "en",
    size: Size,
    file: FileOptions,
) -> None:
    """Draw a saved tree as SVG, PNG or PDF."""
    from gaintree.show.picture import Options, Picture, file_kind
    from gaintree.tree.storage import load

    prints_svg = is_standard_output(output) and not output.suffix
    if not prints_svg:
        file_kind(output)
    guard_output(output, model, *([data] if data else []))
    tree = load(model)
    row = None
    if highlight:
        from gaintree.data.reading import parse_row

        row = parse_row(tree.schema, cells_by_column(tree.schema, highlight))
    X = y = None
    if data:
        from gaintree.cli.labelled import read_answered

        X = read_answered(tree, data, file, tree.schema.target)
        y = X[tree.schema.target.name]
        # The reader has named the columns, even if training did not.
        tree = replace(tree, schema=replace(tree.schema, named=True))
    options = Options(direction=direction, highlight=row, X=X, y=y, lang=lang, **asdict(size))
    picture = Picture(tree, options)
    if prints_svg:
        emit(picture.svg)
    else:
        picture.save(output)
    if size == Size() and any(part.role == "folded" for part in picture.scene.parts):
        notice("The tree is folded to fit a screen. Use --full, --max-leaves or --max-depth.")
