"""Pictures of a tree, and charts of how it does.

`folding`, `labels`, `palette`, `highlight`, `distributions`, `tidy` and `layout` neither measure
nor draw. `composing` turns them into a scene of plain shapes, as `regions` and `performance` do
their charts. `vector` writes SVG, and `canvas` paints.
"""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from gaintree.errors import ParameterError
from gaintree.files import PathLike, atomic_writer
from gaintree.show.picture.options import Captions, Options, PlotOptions
from gaintree.tree.nodes import Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from gaintree.show.picture.shapes import Scene

__all__ = ["Captions", "Options", "Picture", "PlotOptions", "file_kind", "plot"]

_KINDS: dict[str, Literal["svg", "png", "pdf"]] = {".svg": "svg", ".png": "png", ".pdf": "pdf"}


class Picture:
    """A tree or a chart that is laid out. A notebook displays it."""

    def __init__(self, scene: "Scene") -> None:
        self.scene = scene

    @classmethod
    def of(cls, model: Model, options: Options) -> "Picture":
        """A tree, as the options ask."""
        from gaintree.show.picture.composing import compose

        return cls(compose(model, options))

    @functools.cached_property
    def svg(self) -> str:
        """The picture as an SVG document."""
        from gaintree.show.picture.vector import svg_text

        return svg_text(self.scene)

    def save(self, path: PathLike) -> None:
        """Write an SVG, PNG or PDF file, as its name says."""
        kind = file_kind(path)
        if kind == "svg":
            content = self.svg.encode()
        else:
            from gaintree.show.picture.canvas import render

            content = render(self.scene, kind)
        with atomic_writer(path) as stream:
            stream.write(content)

    def draw(self, ax: "Axes") -> None:
        """Fill Matplotlib axes with the picture."""
        from gaintree.show.picture.canvas import paint

        paint(self.scene, ax)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture of {self.scene.title}: write it with .save('picture.svg')>"


def plot(
    model: Model,
    path: PathLike | None = None,
    *,
    ax: "Axes | None" = None,
    **options: Unpack[PlotOptions],
) -> "Picture | Axes":
    """Draw a tree: to an SVG, PNG or PDF file at `path`, on `ax`, or for a notebook to display.

    Returns:
        `ax` if one is given, and otherwise the picture.
    """
    picture = Picture.of(model, Options(**options))
    if path is not None:
        picture.save(path)
    if ax is None:
        return picture
    picture.draw(ax)
    return ax


def file_kind(path: PathLike) -> Literal["svg", "png", "pdf"]:
    """The format that a file's name asks for."""
    if kind := _KINDS.get(Path(path).suffix.lower()):
        return kind
    raise ParameterError(
        "Cannot tell what to write to {path}. End it in .svg, .png or .pdf.", path=path
    )
