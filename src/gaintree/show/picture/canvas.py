"""Paints a scene with Matplotlib: on given axes, or as PNG or PDF. It never uses pyplot."""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontPath, FontProperties
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.text import Text

from gaintree.errors import ParameterError
from gaintree.show.picture import fonts
from gaintree.show.picture.palette import PAPER
from gaintree.show.picture.shapes import ANCHORS, Anchor, Box, Line, Scene, Words

_PIXELS_PER_INCH = 96
_SHARPEST = 2.5  # PNG pixels to each of the scene's
_MOST_PIXELS = 64e6
_LONGEST_PNG = 32_000
_LONGEST_PDF = 200 * _PIXELS_PER_INCH  # the largest page that PDF readers accept
_ALIGNMENTS: dict[Anchor, Literal["left", "center", "right"]] = {
    "start": "left",
    "middle": "center",
    "end": "right",
}
_EDGE_CODES = [Path.MOVETO, Path.LINETO, Path.CURVE4, Path.CURVE4, Path.CURVE4, Path.LINETO]


def render(scene: Scene, kind: Literal["png", "pdf"]) -> bytes:
    """A file whose page is just the size of the scene."""
    longest = max(scene.width, scene.height)
    if kind == "png":
        by_area = math.sqrt(_MOST_PIXELS / (scene.width * scene.height))
        scale, least = min(_SHARPEST, _LONGEST_PNG / longest, by_area), 0.75
    else:
        scale, least = min(1, _LONGEST_PDF / longest), 0.2
    if scale < least:
        raise ParameterError(
            "At {width:,.0f} by {height:,.0f} pixels, this picture is too large for a {kind} file. "
            "Write an .svg file, or draw fewer leaves or less depth.",
            width=scene.width,
            height=scene.height,
            kind=kind.upper(),
        )
    shrink, sharpness = (1, scale) if kind == "png" else (scale, 1)
    inches = shrink / _PIXELS_PER_INCH
    figure = Figure((scene.width * inches, scene.height * inches))
    figure.set_layout_engine("none")
    paint(scene, figure.add_axes((0, 0, 1, 1)))
    stream = io.BytesIO()
    figure.savefig(
        stream,
        format=kind,
        dpi=_PIXELS_PER_INCH * sharpness,
        facecolor=PAPER,
        transparent=False,
        bbox_inches=figure.bbox_inches.frozen(),
        metadata={"Title": scene.title} | ({"CreationDate": None} if kind == "pdf" else {}),
    )
    return stream.getvalue()


def paint(scene: Scene, ax: Axes) -> None:
    """Fill `ax` with the scene, whose text and lines then grow and shrink with the axes."""
    fonts.require_glyphs(scene.text)
    ax.set(xlim=(0, scene.width), ylim=(scene.height, 0), aspect="equal")
    ax.set_axis_off()
    marks = [mark for part in scene.parts for mark in part.block.at(part.x, part.y)]
    outlines = [_outline(x, y, shape) for x, y, shape in marks if not isinstance(shape, Words)]
    edges = _ScaledPaths(
        [Path(edge.points, _EDGE_CODES) for edge in scene.edges],
        [edge.thickness for edge in scene.edges],
        facecolors="none",
        edgecolors=[edge.colour for edge in scene.edges],
    )
    shapes = _ScaledPaths(
        [path for path, _ in outlines],
        [box.thickness if box.outline else 0 for _, box in outlines],
        facecolors=[box.fill for _, box in outlines],
        edgecolors=[box.outline or "none" for _, box in outlines],
        linestyles=[
            (0, (4 / box.thickness, 3 / box.thickness)) if box.dashed else "solid"
            for _, box in outlines
        ],
    )
    ax.add_collection(edges, autolim=False)
    ax.add_collection(shapes, autolim=False)
    for x, y, shape in marks:
        if isinstance(shape, Words):
            for text in _texts(x, y, shape):
                ax.add_artist(text)


def _texts(x: float, y: float, words: Words) -> Iterator[Text]:
    """A line as one text for each font in it, since a font given by its file has no fallback."""
    before = ANCHORS[words.anchor]
    x -= before * words.size * fonts.text_width(words.text, bold=words.bold)
    for run, family in fonts.runs(words.text):
        width = words.size * fonts.text_width(run, bold=words.bold)
        file = family.bold if words.bold else family.regular
        yield _ScaledText(x + before * width, y, replace(words, text=run), file)
        x += width


def _outline(x: float, y: float, shape: Box | Line) -> tuple[Path, Box]:
    """A shape's path, and a box in the style to draw it in."""
    if isinstance(shape, Line):
        path = Path([(x + across, y + down) for across, down in shape.points])
        return path, Box(0, 0, "none", 0, shape.colour, shape.thickness, shape.dashed)
    if shape.width == shape.height == 2 * shape.radius:
        return Path.circle((x + shape.radius, y + shape.radius), shape.radius), shape
    rounded = BoxStyle.Round(pad=0, rounding_size=shape.radius)
    return rounded(x, y, shape.width, shape.height, 1), shape


def _points_per_unit(ax: Any) -> float:  # noqa: ANN401 - an artist's axes are typed as optional
    return float(abs(ax.bbox.width / ax.viewLim.width) * 72 / ax.figure.dpi)


class _ScaledPaths(PathCollection):
    """Paths whose line widths are in the scene's units, not in points."""

    def __init__(self, paths: list[Path], thicknesses: list[float], **style: Any) -> None:  # noqa: ANN401
        super().__init__(paths, capstyle="butt", snap=False, **style)
        self._thicknesses = thicknesses

    def draw(self, renderer: RendererBase) -> None:
        if self._thicknesses:
            scale = _points_per_unit(self.axes)
            self.set_linewidth([scale * each for each in self._thicknesses])
            super().draw(renderer)


class _ScaledText(Text):
    """Plain text whose size is in the scene's units, so that it fits its box on any axes."""

    def __init__(self, x: float, y: float, words: Words, file: FontPath) -> None:
        super().__init__(
            x,
            y,
            words.text,
            color=words.fill,
            horizontalalignment=_ALIGNMENTS[words.anchor],
            verticalalignment="baseline",
            fontproperties=FontProperties(fname=file),
            usetex=False,
            parse_math=False,
        )
        self._size = words.size
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        size = self._size * _points_per_unit(self.axes)
        # Matplotlib enlarges anything under one point, which would spill out of its box.
        if size >= 1:
            self.set_fontsize(size)
            super().draw(renderer)
