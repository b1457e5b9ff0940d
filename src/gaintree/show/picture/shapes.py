"""The few shapes that a picture is made of, and blocks that arrange them. Units are CSS pixels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from gaintree.show.picture.fonts import text_width
from gaintree.show.picture.palette import INK, PAPER, mix

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]
Role = Literal["test", "leaf", "folded", "condition", "legend", "chart", "title"]

# How far along a line of text each anchor lies.
ANCHORS = {"start": 0.0, "middle": 0.5, "end": 1.0}

MARGIN = 16

_LINE_HEIGHT = 1.3
_BASELINE = 1.0


@dataclass(frozen=True, slots=True)
class Box:
    """A rectangle, placed by its top left corner."""

    width: float
    height: float
    fill: str
    radius: float = 0
    outline: str | None = None
    thickness: float = 1
    dashed: bool = False


@dataclass(frozen=True, slots=True)
class Words:
    """One line of text, placed by the start, middle or end of its baseline."""

    text: str
    size: float
    fill: str = INK
    bold: bool = False
    anchor: Anchor = "middle"


@dataclass(frozen=True, slots=True)
class Line:
    """Straight strokes through points, which are measured from its place."""

    points: Sequence[Point]
    colour: str
    thickness: float = 1
    dashed: bool = False


Mark = tuple[float, float, Box | Line | Words]


@dataclass(frozen=True, slots=True)
class Block:
    """Shapes, back to front, placed from the top left corner of the room that they take."""

    width: float = 0
    height: float = 0
    marks: Sequence[Mark] = ()

    @property
    def size(self) -> Point:
        """The width and height."""
        return self.width, self.height

    def at(self, x: float, y: float) -> list[Mark]:
        """The marks, with the block's corner at (x, y)."""
        return [(x + across, y + down, shape) for across, down, shape in self.marks]


@dataclass(frozen=True, slots=True)
class Part:
    """A block in its place on the page.

    Attributes:
        node: The node that it shows, or that its edge leads to. None if there is no one node.
        tip: What the block says, with nothing shortened.
    """

    role: Role
    x: float
    y: float
    block: Block
    node: int | None = None
    tip: str = ""


@dataclass(frozen=True, slots=True)
class Edge:
    """A line, a cubic curve and a line: six points, from a test to `node`."""

    node: int | None
    points: Sequence[Point]
    thickness: float
    colour: str


@dataclass(frozen=True)
class Scene:
    """A whole picture, ready for any painter. Edges lie under parts."""

    width: float
    height: float
    edges: list[Edge]
    parts: list[Part]
    title: str

    @classmethod
    def of(cls, chart: Block, title: str) -> "Scene":
        """One block, with a margin."""
        width, height = (round(each + 2 * MARGIN) for each in chart.size)
        return cls(width, height, [], [Part("chart", MARGIN, MARGIN, chart)], title)

    @property
    def text(self) -> str:
        """Every line that is drawn, run together."""
        shapes = (shape for part in self.parts for _, _, shape in part.block.marks)
        return "".join(shape.text for shape in shapes if isinstance(shape, Words))


def words(
    text: str,
    size: float,
    fill: str = INK,
    *,
    bold: bool = False,
    anchor: Anchor = "middle",
) -> Block:
    """One measured line. `anchor` is the point that stays put in a narrower font."""
    width = size * text_width(text, bold=bold)
    mark = ANCHORS[anchor] * width, size * _BASELINE, Words(text, size, fill, bold, anchor)
    return Block(width, size * _LINE_HEIGHT, [mark])


def solid(box: Box) -> Block:
    """A block of one box."""
    return Block(box.width, box.height, [(0, 0, box)])


def stack(blocks: Sequence[Block], gap: float = 0, align: float = 0.5) -> Block:
    """Blocks one under another: flush left with `align` 0, centred at 0.5, flush right at 1."""
    width = max(block.width for block in blocks)
    marks, y = [], 0.0
    for block in blocks:
        marks += block.at((width - block.width) * align, y)
        y += block.height + gap
    return Block(width, y - gap, marks)


def beside(blocks: Sequence[Block], gap: float = 0) -> Block:
    """Blocks from left to right, centred on one line."""
    height = max(block.height for block in blocks)
    marks, x = [], 0.0
    for block in blocks:
        marks += block.at(x, (height - block.height) / 2)
        x += block.width + gap
    return Block(x - gap, height, marks)


def framed(block: Block, frame: Box) -> Block:
    """`block` in the middle of `frame`, whose own width and height become the padding."""
    box = replace(frame, width=block.width + frame.width, height=block.height + frame.height)
    return Block(box.width, box.height, [(0, 0, box), *block.at(frame.width / 2, frame.height / 2)])


def faded(block: Block) -> Block:
    """A paler copy that can still be read."""
    return Block(block.width, block.height, list(_paler(block.marks)))


def _paler(marks: Iterable[Mark]) -> Iterable[Mark]:
    for x, y, shape in marks:
        if isinstance(shape, Words):
            # Light letters lay on a dark colour, which is now pale.
            fill = INK if shape.fill == PAPER else shape.fill
            yield x, y, replace(shape, fill=mix(fill, PAPER, 0.3))
        elif isinstance(shape, Box):
            outline = shape.outline and mix(shape.outline, PAPER, 0.6)
            yield x, y, replace(shape, fill=mix(shape.fill, PAPER, 0.6), outline=outline)
