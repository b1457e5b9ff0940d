"""The colours of a picture, as `#rrggbb`."""

import math

import numpy as np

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
_RAMP = ("#f2d45c", "#8fc870", "#35a893", "#2775a8", "#33357f")


def class_colour(position: int) -> str:
    """The colour of the class at `position` in the schema."""
    return CLASS_COLOURS[position % len(CLASS_COLOURS)]


def ramp_colour(fraction: float) -> str:
    """The colour of a number that lies `fraction` of the way from lowest to highest."""
    place = fraction * (len(_RAMP) - 1)
    below = min(int(place), len(_RAMP) - 2)
    return mix(_RAMP[below], _RAMP[below + 1], place - below)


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
        return ramp_colour(_fraction(value, *self.answers))

    def place(self, value: float) -> float:
        """Where `value` lies on the track, from 0 to 1."""
        return _fraction(value, *self.track)


def _fraction(value: float, low: float, high: float) -> float:
    fraction = (value - low) / (high - low) if high > low else math.nan
    return 0.5 if math.isnan(fraction) else min(max(fraction, 0.0), 1.0)
