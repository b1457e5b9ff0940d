"""`gaintree plot`: draw a saved tree."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gaintree.cli.console import emit, guard_input, guard_output, is_standard_output, notice
from gaintree.cli.explain import typed_row
from gaintree.cli.options import ModelFile
from gaintree.cli.show import LABELS_PANEL, Labels
from gaintree.data.reading.options import FileOptions
from gaintree.options import option

if TYPE_CHECKING:
    from gaintree.show import picture
    from gaintree.tree.schema import Schema

_PANEL = "Size (a big tree is folded to fit a screen unless one of these is given)"

PictureFile = Annotated[
    Path,
    typer.Option(
        "--output", "-o", metavar="FILE", help="An .svg, .png or .pdf file, or - to print SVG."
    ),
]


@dataclass(frozen=True)
class Size:
    """How much of the tree to draw."""

    max_depth: int | None = option(_PANEL, None, "N", "Fold below N tests.")
    max_leaves: int | None = option(_PANEL, None, "N", "Fold to N end boxes.")
    full: bool = option(_PANEL, False, "", "Draw every leaf.")


@dataclass(frozen=True)
class Captions(Labels):
    """The words that a user adds to a picture."""

    title: str | None = option(LABELS_PANEL, None, "TEXT", "A heading for the picture.")

    def keywords(self, schema: "Schema") -> "picture.Captions":
        """As Python takes them."""
        labels, classes = self.columns(schema), self.classes(schema)
        return {"title": self.title, "labels": labels, "class_labels": classes}


def plot(  # noqa: PLR0913
    model: ModelFile,
    *,
    output: PictureFile,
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
        typer.Option(metavar="FILE", help="Show how these rows are spread at each test."),
    ] = None,
    event: Annotated[
        str | None, typer.Option(metavar="CLASS", help="The class of interest, if not the tree's.")
    ] = None,
    impurity: Annotated[
        bool,
        typer.Option(
            "--impurity", help="Give each box's entropy, Gini or variance, and each test's gain."
        ),
    ] = False,
    captions: Captions,
    size: Size,
    file: FileOptions,
) -> None:
    """Draw a saved tree as SVG, PNG or PDF."""
    from gaintree.show.picture import Options, Picture
    from gaintree.tree.storage import load

    path = picture_path(output, model, data)
    guard_input(model, data)
    tree = load(model)
    options = Options(
        direction=direction,
        highlight=typed_row(tree, highlight) if highlight else None,
        data=data,
        file=file,
        event=event,
        impurity=impurity,
        **captions.keywords(tree.schema),
        **asdict(size),
    )
    picture = Picture.of(tree, options)
    if path is None:
        emit(picture.svg)
    else:
        picture.save(path)
    if size == Size() and any(part.role == "folded" for part in picture.scene.parts):
        notice("The tree is folded to fit a screen. Use --full, --max-leaves or --max-depth.")


def picture_path(output: Path, *inputs: Path | str | None) -> Path | None:
    """Where a picture can be written; None to print it as SVG."""
    from gaintree.show.picture import file_kind

    prints_svg = is_standard_output(output) and not output.suffix
    if not prints_svg:
        file_kind(output)
    guard_output(output, *inputs)
    return None if prints_svg else output
