"""Lays out the pruning curve: leaves, on a logarithmic axis, against validated error."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaintree.show.wording import measure_text, percent_text
from gaintree.tree.nodes import Model
from gaintree.tree.results import PruningPath

_MOST_POINTS = 150
_MOST_TICKS = 8


class Point(NamedTuple):
    """One size of tree. `x` and `y` run from 0 to 1, rightwards and upwards."""

    x: float
    y: float
    leaves: int
    error: str


@dataclass(frozen=True)
class Curve:
    """The points, the one that was kept, and each axis's ticks as a place and a label."""

    points: list[Point]
    chosen: Point
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def pruning_curve(path: PruningPath, model: Model) -> Curve:
    """The error rate, RMSE or deviance of the sizes that pruning compared."""
    schema, errors = model.schema, path.errors
    if schema.is_regression:
        errors = 2 * errors if model.is_rate else np.sqrt(errors)
    levels = _round_levels(float(errors.min()), float(errors.max()))
    low, span, most = levels[0], levels[-1] - levels[0], max(2, int(path.leaves.max()))

    def error_text(error: float) -> str:
        return measure_text(error) if schema.is_regression else percent_text(error)

    def point(at: int) -> Point:
        leaves, error = int(path.leaves[at]), float(errors[at])
        return Point(math.log(leaves, most), (error - low) / span, leaves, error_text(error))

    # Sizes too close to tell apart share one point.
    places = np.round(np.log(path.leaves) / math.log(most) * _MOST_POINTS)
    shown = {*np.unique(places, return_index=True)[1].tolist(), path.chosen}
    sizes = [lead * 10**power for power in range(len(str(most))) for lead in (1, 2, 5)]
    sizes = [size for size in sizes if size <= most]
    return Curve(
        points=[point(at) for at in sorted(shown)],
        chosen=point(path.chosen),
        x_ticks=[
            (math.log(size, most), f"{size:,}")
            for size in (sizes if len(sizes) <= _MOST_TICKS else sizes[::3])
        ],
        y_ticks=[((level - low) / span, error_text(level)) for level in levels],
    )


def _round_levels(low: float, high: float) -> list[float]:
    """A few round, evenly spaced numbers that enclose `low` and `high`."""
    rough = (max(high - low, high / 20) or 1.0) / 5
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(lead * unit for lead in (1, 2, 5, 10) if lead * unit >= rough)
    first = math.floor(low / step)
    return [step * count for count in range(first, max(math.ceil(high / step), first + 1) + 1)]
