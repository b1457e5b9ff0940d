"""`gaintree plot`: draw a saved tree."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gaintree.cli.console import guard_output, notice
from gaintree.cli.explain import cells_by_column
from gaintree.cli.options import ModelFile
from gaintree.cli.reading_options import FileOptions
from gaintree.cli.show import Lang
from gaintree.tree.nodes import Model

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
        Path, typer.Option("--output", "-o", metavar="FILE", help="An .svg, .png or .pdf file.")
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

    file_kind(output)
    guard_output(output, model, *([data] if data else []))
    tree = load(model)
    row = None
    if highlight:
        from gaintree.data.reading import parse_row

        row = parse_row(tree.schema, cells_by_column(tree.schema, highlight))
    X, y = _labelled_rows(tree, data, file) if data else (None, None)
    options = Options(direction=direction, highlight=row, X=X, y=y, lang=lang, **asdict(size))
    picture = Picture(tree, options)
    picture.save(output)
    if size == Size() and any(part.role == "folded" for part in picture.scene.parts):
        notice("The tree is folded to fit a screen. Use --full, --max-leaves or --max-depth.")


def _labelled_rows(tree: Model, path: Path, file: FileOptions) -> tuple[Any, Any]:
    """The tested columns and the target, of the rows that have a target."""
    from gaintree.data.reading import read_for
    from gaintree.tree.routing import routes_of

    schema = tree.schema
    tested = (
        [schema.columns[at] for at in routes_of(tree).tested] if schema.named else schema.columns
    )
    table = read_for(schema, path, file.for_reader(), [*tested, schema.target])
    notice(*table.notices)
    frame = table.frame.drop_nulls(schema.target.name)
    if dropped := table.frame.height - frame.height:
        notice(f"Rows left out for having no {schema.target.name}: {dropped:,}.")
    return frame, frame[schema.target.name]
