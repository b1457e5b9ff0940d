"""Writes a scene as SVG. Text stays text, and no id or style sheet can clash with a page's."""

from html import escape

from gaintree.show.picture.fonts import BASE, runs
from gaintree.show.picture.palette import PAPER
from gaintree.show.picture.shapes import Box, Edge, Line, Part, Scene, Words

_DASHES = ' stroke-dasharray="4 3"'


def svg_text(scene: Scene) -> str:
    """The whole document."""
    names = [BASE.name, "Helvetica", "Arial", *(family.name for _, family in runs(scene.text))]
    named = ", ".join(f"'{name}'" for name in dict.fromkeys(names))
    size = f'width="{scene.width:.0f}" height="{scene.height:.0f}"'
    lines = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} '
            f'viewBox="0 0 {scene.width:.0f} {scene.height:.0f}" role="img" '
            f'font-family="{escape(named)}, sans-serif" text-rendering="geometricPrecision">'
        ),
        f"<title>{escape(scene.title)}</title>",
        f'<rect {size} fill="{PAPER}"/>',
        *map(_edge, scene.edges),
        *map(_part, scene.parts),
        "</svg>\n",
    ]
    return "\n".join(lines)


def _edge(edge: Edge) -> str:
    route = "M{}L{}C{} {} {}L{}".format(*(f"{x:.1f},{y:.1f}" for x, y in edge.points))
    return (
        f'<path class="edge"{_node(edge.node)} d="{route}" fill="none" '
        f'stroke="{edge.colour}" stroke-width="{edge.thickness:.2f}"/>'
    )


def _part(part: Part) -> str:
    tip = f"<title>{escape(part.tip)}</title>" if part.tip else ""
    shapes = "".join(_shape(*mark) for mark in part.block.at(part.x, part.y))
    return f'<g class="{part.role}"{_node(part.node)}>{tip}{shapes}</g>'


def _node(node: int | None) -> str:
    return "" if node is None else f' data-node="{node}"'


def _shape(x: float, y: float, shape: Box | Line | Words) -> str:
    if not isinstance(shape, Line):
        return _box(x, y, shape) if isinstance(shape, Box) else _words(x, y, shape)
    points = " ".join(f"{x + across:.1f},{y + down:.1f}" for across, down in shape.points)
    return (
        f'<polyline points="{points}" fill="none" stroke="{shape.colour}" stroke-linejoin="round" '
        f'stroke-width="{shape.thickness:g}"{_DASHES * shape.dashed}/>'
    )


def _box(x: float, y: float, box: Box) -> str:
    style = f' rx="{box.radius:g}"' if box.radius else ""
    if box.outline:
        style += f' stroke="{box.outline}" stroke-width="{box.thickness:g}"'
    style += _DASHES * box.dashed
    return (
        f'<rect x="{x:.2f}" y="{y:.2f}" width="{box.width:.2f}" height="{box.height:.2f}" '
        f'fill="{box.fill}"{style}/>'
    )


def _words(x: float, y: float, words: Words) -> str:
    style = ' font-weight="bold"' if words.bold else ""
    if words.text != " ".join(words.text.split()):
        style += ' xml:space="preserve"'
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" font-size="{words.size:g}" text-anchor="{words.anchor}" '
        f'fill="{words.fill}"{style}>{escape(words.text, quote=False)}</text>'
    )
