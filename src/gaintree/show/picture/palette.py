"""The colours of a picture, as `#rrggbb`."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from gaintree.show.figures import leads_with_rate
from gaintree.tree.nodes import MEAN, VARIANCE, Model

PAPER = "#ffffff"
INK = "#1c2530"
MUTED = "#566270"
OUTLINE = "#7d8996"
EDGE = "#c3cbd4"
TRACK = "#e9edf1"

# Okabe and Ito's seven. Each later colour was the farthest from all before it, in CAM02-UCS, by the
# worst of normal sight, protanopia, deuteranopia and tritanopia.
CLASS_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#552222", "#223366", "#bbddbb", "#993311", "#775566", "#33eeff", "#aabb77"),
    *("#556644", "#1144aa", "#9977ee", "#99bbaa", "#ccdd88", "#994488"),
)
# Past this many classes nobody can match colours by eye, so each also carries a number.
MOST_UNNUMBERED = 7

# Lightness falls all the way, so the order survives any colour blindness and a grey print.
NUMBER_RAMP = ("#f2d45c", "#8fc870", "#35a893", "#2775a8", "#33357f")
RATE_RAMP = ("#fff1c9", "#fdc576", "#f58a4b", "#c43f36", "#701a3c")
# A little over 100%, whose odds are infinite.
_ALL = 1.1
# Of two classes, the one that is not the event, and the event.
_TWO_CLASSES = ("#a9c3d9", "#c43f36")


def class_colour(position: int) -> str:
    """The colour of the class at `position` in the schema."""
    return CLASS_COLOURS[position % len(CLASS_COLOURS)]


def ramp_colour(fraction: float, ramp: Sequence[str]) -> str:
    """The colour of a number that lies `fraction` of the way from lowest to highest."""
    place = fraction * (len(ramp) - 1)
    below = min(int(place), len(ramp) - 2)
    return mix(ramp[below], ramp[below + 1], place - below)


@functools.lru_cache(maxsize=4096)
def mix(colour: str, other: str, amount: float) -> str:
    """`colour`, moved `amount` of the way to `other`."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(start + (end - start) * amount) for start, end in pairs).hex()


def legible_on(colour: str) -> str:
    """Ink or paper, whichever reads better on `colour`."""
    red, green, blue = ((each / 255) ** 2.2 for each in bytes.fromhex(colour[1:]))
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return INK if luminance > 0.27 else PAPER


class TargetScale:
    """What a regression tree's colours and spreads are drawn against.

    Attributes:
        answers: The lowest and highest answers, which get the ends of the colour ramp.
        track: A span that holds every mean, and a standard deviation either side of it.
    """

    def __init__(self, model: Model, nodes: list[int]) -> None:
        values, counts = model.nodes.value[nodes, 0], model.nodes.counts[nodes]
        mean = np.where(model.rows[nodes] > 0, counts[:, MEAN], values)
        deviation = np.sqrt(counts[:, VARIANCE])
        self.answers = float(values.min()), float(values.max())
        self.track = float((mean - deviation).min()), float((mean + deviation).max())

    def colour(self, value: float) -> str:
        """The colour of `value`."""
        return ramp_colour(_fraction(value, *self.answers), NUMBER_RAMP)

    def place(self, value: float) -> float:
        """Where `value` lies on the track, from 0 to 1."""
        return _fraction(value, *self.track)


class RateScale:
    """Colours the rates of a whole tree, so that a node looks the same however it is folded.

    The scale is that of log odds, or of the logarithm of a Poisson rate, so a small rate looks
    unlike one that is several times as large. It is eased at each end, to reach none and all.

    Attributes:
        marks: The lowest rate, the root's and the highest: the ramp's start, middle and end.
    """

    def __init__(self, model: Model) -> None:
        rates = model.nodes.value[:, model.event or 0]
        self._is_share = not model.is_rate
        self._ease = max(rates.min(initial=1, where=rates > 0) / 2, rates.item(0) / 1000)
        self.marks = float(rates.min()), rates.item(0), float(rates.max())
        self._places = [*map(self._place, self.marks)]

    def colour(self, rate: float) -> str:
        """The colour of `rate`."""
        low, _, high = self._places
        fraction = np.interp(self._place(rate), self._places, (0, 0.5, 1)) if low < high else 0.5
        return ramp_colour(float(fraction), RATE_RAMP)

    def _place(self, rate: float) -> float:
        return math.log((max(rate, 0) + self._ease) / (_ALL - rate if self._is_share else 1))


class Colours:
    """What the colours of one tree mean.

    Attributes:
        classes: Each class's colour; none for regression.
        rates: The scale of a tree that leads with a rate.
        numbers: That of any other regression tree, over `nodes`.
        targets: The scale that colours a row by its target; None if its class does.
    """

    def __init__(self, model: Model, nodes: list[int]) -> None:
        self._model = model
        self.rates = RateScale(model) if leads_with_rate(model) else None
        is_plain_number = model.schema.is_regression and not self.rates
        self.numbers = TargetScale(model, nodes) if is_plain_number else None
        self.targets = (self.rates or self.numbers) if model.schema.is_regression else None
        self.classes = [*map(class_colour, range(len(model.schema.classes)))]
        if self.rates and len(self.classes) == 2:
            self.classes = [_TWO_CLASSES[position == model.event] for position in range(2)]

    def of_node(self, node: int) -> str:
        """The colour of a node's rate, or else of its answer."""
        model = self._model
        if scale := self.rates or self.numbers:
            return scale.colour(model.nodes.value.item(node, model.event or 0))
        return self.classes[int(model.node_class[node])]


def _fraction(value: float, low: float, high: float) -> float:
    fraction = (value - low) / (high - low) if high > low else math.nan
    return 0.5 if math.isnan(fraction) else min(max(fraction, 0.0), 1.0)
