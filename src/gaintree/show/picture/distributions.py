"""Counts how a table's rows are spread over the column of each test."""

import math
from dataclasses import dataclass

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.encode import encode_columns
from gaintree.data.matching import match_table
from gaintree.data.series import Native
from gaintree.data.tables import TableLike, open_table
from gaintree.data.target import encode_target
from gaintree.data.values import as_code, some_names
from gaintree.errors import DataError
from gaintree.messages import Cell
from gaintree.show.picture.folding import Folding
from gaintree.tree.nodes import THRESHOLD, Model
from gaintree.tree.routing import branches_of, split_rows
from gaintree.tree.schema import BLANK_CODE, Schema

_BINS = 22
# So that a few far values do not squeeze the rest into one bar, the end bins take them in.
_TAIL = 0.005


@dataclass(frozen=True)
class Histogram:
    """A number column at one test.

    Attributes:
        tallies: A row for each bin: its weight per class, or its weight and its sum of targets.
        cut: How many bins lie at or below the threshold; None where there is no threshold.
        span: The lowest and highest values on the axis.
        clipped: Whether rows lie beyond each of them.
        blanks: The weight of the rows that have no value.
    """

    tallies: Floats
    cut: int | None
    span: tuple[float, float]
    clipped: tuple[bool, bool]
    blanks: float


@dataclass(frozen=True)
class LevelCounts:
    """A category at one test: each code that occurs, its branch, and tallies as in `Histogram`."""

    tallies: Floats
    codes: list[int]
    branches: list[int]


Distribution = Histogram | LevelCounts


def distributions(
    model: Model, folding: Folding, X: TableLike, y: Native
) -> tuple[dict[int, Distribution], dict[int, Array]]:
    """The distribution at each open test that a value reaches, and the columns that were read."""
    nodes, schema = model.nodes, model.schema
    positions = sorted({int(nodes.column[node]) for node in folding.opened})
    columns = dict(zip(positions, encode_columns(schema, X, positions), strict=True))
    target = encoded_target(schema, y, n_rows := match_table(schema, X, []).n_rows)

    found: dict[int, Distribution] = {}
    reaching = {0: (np.arange(n_rows), _exposures(schema, X, n_rows))}
    for node, children in folding.opened.items():
        rows, weights = reaching.pop(node)
        cells = columns[int(nodes.column[node])][rows]
        if schema.columns[nodes.column[node]].is_categorical:
            codes, bins = np.unique(cells, return_inverse=True)
            if (codes != BLANK_CODE).any():
                tallies = _tally(schema, bins, len(codes), target[rows], weights)
                ways = branches_of(model, node, codes).tolist()
                found[node] = LevelCounts(tallies, codes.tolist(), ways)
        elif np.isfinite(cells).any():
            found[node] = _histogram(model, node, cells.astype(np.float64), target[rows], weights)
        if opened := [child for child in children if child in folding.opened]:
            reaching.update(
                zip(opened, split_rows(model, opened, cells, rows, weights), strict=True)
            )
    return found, columns


def _exposures(schema: Schema, X: TableLike, n_rows: int) -> Floats:
    """What each row weighs: for rates, its exposure if the table has that column."""
    if schema.exposure and schema.exposure.name in (open_table(X).names or ()):
        [cells] = encode_columns(Schema((schema.exposure,), schema.target), X, [0])
        return np.nan_to_num(cells.astype(np.float64))
    return np.ones(n_rows)


def encoded_target(schema: Schema, y: Native, n_rows: int) -> Array:
    """The tree's code for each class, or the numbers."""
    given, target = encode_target(y, regression=schema.is_regression)
    if n_rows != len(target):
        raise DataError("X has {rows:,} rows, but y has {n:,} values.", rows=n_rows, n=len(target))
    if schema.is_regression:
        return target
    codes = [as_code(level, schema.target) for level in given.levels]
    if strangers := [level for level, code in zip(given.levels, codes, strict=True) if code < 0]:
        raise DataError(
            "The target holds {cells}, but the tree's classes are {classes}. Give the table that "
            "the tree was learnt from.",
            cells=some_names(strangers, Cell),
            classes=some_names(schema.classes),
        )
    return np.asarray(np.array(codes)[target])


def _histogram(model: Model, node: int, cells: Floats, target: Array, weights: Floats) -> Histogram:
    known = ~np.isnan(cells)
    values = cells[known]
    finite = values[np.isfinite(values)]
    low = float(np.quantile(finite, _TAIL, method="lower"))
    high = float(np.quantile(finite, 1 - _TAIL, method="higher"))
    lowest, highest, margin = float(finite.min()), float(finite.max()), high / 4 - low / 4
    low = lowest if low - lowest <= margin or not margin else low
    high = highest if highest - high <= margin or not margin else high
    has_threshold = model.nodes.split[node] == THRESHOLD
    anchor = float(model.nodes.threshold[node]) if has_threshold else low
    low, high = min(low, anchor), max(high, anchor)
    step = high / _BINS - low / _BINS or 1.0
    if (finite % 1 == 0).all():
        step = float(math.ceil(step))  # else some bins would hold one more whole number than others

    def bin_of(numbers: Floats) -> Array:
        """Counted from the threshold, so that it falls between two bins."""
        return np.asarray(np.ceil((np.clip(numbers, low, high) / 2 - anchor / 2) / step * 2))

    bins = np.where(values > anchor, np.maximum(bin_of(values), 1), bin_of(values))
    first, last = bin_of(np.array([low, high])).astype(int).tolist()
    size = max(last, int(bins.max())) - first + 1
    return Histogram(
        _tally(model.schema, bins.astype(np.int64) - first, size, target[known], weights[known]),
        cut=1 - first if has_threshold else None,
        span=(low, high),
        clipped=(bool(values.min() < low), bool(values.max() > high)),
        blanks=float(weights[~known].sum()),
    )


def _tally(schema: Schema, bins: Array, n_bins: int, target: Array, weights: Floats) -> Floats:
    if schema.is_regression:
        sums = [np.bincount(bins, each, n_bins) for each in (weights, weights * target)]
        return np.column_stack(sums).astype(np.float64)
    width = len(schema.classes)
    flat = np.bincount(bins * width + target, weights, n_bins * width)
    return flat.reshape(n_bins, width).astype(np.float64)
