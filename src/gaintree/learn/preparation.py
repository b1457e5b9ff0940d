"""Readies a training table for its recipe: weights, class weights and column types."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol, Self, TypeVar

import numpy as np

from gaintree.arrays import Array, Flags, Floats
from gaintree.data.encoded import TrainingTable
from gaintree.data.limits import MAX_LEVELS
from gaintree.errors import DataError, ParameterError
from gaintree.learn.config import BY_NET_GAIN, Config, with_limits
from gaintree.learn.constraints import first_column, monotone_terms
from gaintree.learn.features import COLUMN
from gaintree.learn.settings import Settings
from gaintree.learn.tallies import tally_classes
from gaintree.messages import Option
from gaintree.tree.binary import binary_columns, with_binary
from gaintree.tree.schema import BLANK_CODE, Column, Schema

# Under ID3, a column of at most this many consecutive whole numbers holds codes, not amounts.
FEW_VALUES = 10
# A column with more distinct values costs no more to search than one with this many.
MANY_VALUES = 256
_GLANCE_ROWS = 2048
_LARGEST_TARGET, _LARGEST_WEIGHT = 1e140, 1e140


M = TypeVar("M")


class Parts(Protocol):
    """A training table in one part or many, all with the same schema."""

    @property
    def schema(self) -> Schema:
        """The columns and the target."""

    def map(self, change: Callable[[TrainingTable], TrainingTable]) -> Self:
        """The table with a change made to each part."""

    def map_reduce(self, measure: Callable[[TrainingTable], M], merge: Callable[[list[M]], M]) -> M:
        """A measure of the whole table, merged from those of its parts."""


@dataclass(frozen=True)
class LocalTable:
    """A table in one part."""

    table: TrainingTable

    @property
    def schema(self) -> Schema:
        """The columns and the target."""
        return self.table.schema

    def map(self, change: Callable[[TrainingTable], TrainingTable]) -> Self:
        """The changed table."""
        return type(self)(change(self.table))

    def map_reduce(self, measure: Callable[[TrainingTable], M], merge: Callable[[list[M]], M]) -> M:  # noqa: ARG002
        """The table's measure, with nothing to merge."""
        return measure(self.table)


P = TypeVar("P", bound=Parts)


class Prepared(NamedTuple):
    """What preparation decides for a whole table.

    Attributes:
        columns: `COLUMN` records.
        weight_scale: What the user's weights were multiplied by.
    """

    config: Config
    columns: Array
    class_weights: Floats
    class_totals: Floats
    weight_scale: float
    seed: int

    @property
    def size_per_weight(self) -> Floats:
        """For each class, the inverse of its class weight."""
        return 1 / np.where(self.class_weights > 0, self.class_weights, 1.0)


def prepare(parts: P, settings: Settings, config: Config) -> tuple[P, Prepared]:
    """The table with weights that are scaled, positive and not yet by class, and its config."""
    weighing = parts.map_reduce(_weigh, _merge_weighings)
    if not 1 / _LARGEST_WEIGHT <= weighing.heaviest <= _LARGEST_WEIGHT:
        raise DataError("The largest weight is {it:g}. Use a unit nearer 1.", it=weighing.heaviest)
    by_class = class_weights(settings, parts.schema, weighing.totals)
    if weighing.lightest == 0 or weighing.totals[by_class == 0].any():
        parts = parts.map(partial(_without_weightless, by_class=by_class))
        present = parts.map_reduce(_present_codes, partial(_merge_values, most=MAX_LEVELS))
        parts = parts.map(partial(_with_levels, values=present))
        weighing = parts.map_reduce(_weigh, _merge_weighings)
    # Weights are frequencies, so those that average under 1 are scaled to average 1.
    scale = max(1.0, weighing.n_rows / weighing.totals.sum())
    if config.is_rate:
        # An exposure has a unit of the user's choosing, so the average row's is taken for it.
        scale = weighing.n_rows / weighing.totals.sum()
        # Rare events leave a row little deviance, yet a Poisson count's noise is half an event.
        config = config._replace(least_noise=float(scale * _event_size(parts) / 2))
    totals, lightest = weighing.totals * scale, weighing.lightest * scale
    all_one = lightest == weighing.heaviest * scale == 1
    parts = parts.map(partial(_with_scaled_weights, scale=None if all_one else scale))
    if config.integer_categories:
        pairs = zip(parts.schema.columns, number_values(parts, FEW_VALUES), strict=True)
        codes = [few if _are_codes(column, few, settings) else None for column, few in pairs]
        parts = parts.map(partial(_with_levels, values=codes))
    binary = parts.map_reduce(_binary_columns, _common)
    if binary != {at for at, column in enumerate(parts.schema.columns) if column.is_binary}:
        parts = parts.map(partial(_with_binary, positions=binary))
    weight = float(totals.sum())
    values = number_values(parts, MANY_VALUES) if config.ranking == BY_NET_GAIN else None
    columns = _describe_columns(parts.schema, config, weight, values)
    monotone, event = monotone_terms(settings, parts.schema, config, totals)
    for name, direction in monotone.items():
        columns["direction"][parts.schema.positions[name]] = -direction if event == 0 else direction
    config = with_limits(config, settings, len(columns), weight, float(lightest))
    first = first_column(settings, parts.schema)
    config = config._replace(n_classes=len(parts.schema.classes), first_column=first)
    return parts, Prepared(config, columns, by_class, totals, float(scale), seed_of(settings))


def seed_of(settings: Settings) -> int:
    """The number behind every random choice."""
    state = settings.random_state
    return int(np.random.default_rng().integers(2**31) if state is None else state) % 2**62


def _event_size(parts: Parts) -> float:
    """What one event adds to a count: 1, unless some are less. Impossible rates are refused."""
    least = parts.map_reduce(_least_count, _least)
    name = parts.schema.target.name
    if least < 0:
        raise DataError(
            "The target {name!r} has negative values, so it is no count or rate. Mend those rows, "
            "or use {other}.",
            name=name,
            other=Option("criterion", "squared_error"),
        )
    if least == np.inf:
        raise DataError(
            "The target {name!r} is 0 in every row that is learned from. A rate needs some events.",
            name=name,
        )
    return min(1.0, least)


def _least(numbers: list[float]) -> float:
    return min(numbers)


def _least_count(table: TrainingTable) -> float:
    counts = table.target if table.weights is None else table.target * table.weights
    return float(counts.min(initial=np.inf, where=counts != 0))


class _Weighing(NamedTuple):
    totals: Floats
    n_rows: int
    lightest: float
    heaviest: float


def _weigh(table: TrainingTable) -> _Weighing:
    check_targets(table)
    if (weights := table.weights) is None:
        return _Weighing(class_totals(table), table.n_rows, 1.0, 1.0)
    extremes = weights.min(initial=np.inf), weights.max(initial=0.0)
    return _Weighing(class_totals(table), table.n_rows, *extremes)


def _merge_weighings(weighings: list[_Weighing]) -> _Weighing:
    totals, n_rows, lightest, heaviest = zip(*weighings, strict=True)
    return _Weighing(np.sum(totals, axis=0), sum(n_rows), min(lightest), max(heaviest))


def class_totals(table: TrainingTable) -> Floats:
    """The user's weight in each class; for regression, their one total."""
    if table.schema.is_regression:
        return np.array([table.n_rows if table.weights is None else table.weights.sum()], float)
    return tally_classes(table.target, table.weights, len(table.schema.classes))


def class_weights(settings: Settings, schema: Schema, totals: Floats) -> Floats:
    """Each class's weight, scaled so that the rows that are left weigh as much as before."""
    given, option = settings.class_weight, Option("class_weight")
    if given is None:
        return np.ones(len(totals))
    if isinstance(given, str):
        weights = 1 / np.where(totals > 0, totals, np.inf)
    else:
        unknown = [label for label in given if label not in schema.target.codes]
        # A part of the rows, such as a fold, may lack a class; a mistyped name is no such case.
        if unknown and not all(label in given for label in schema.classes):
            raise ParameterError(
                "{option} names {label!r}, which is none of the classes {classes}.",
                option=option,
                label=unknown[0],
                classes=list(schema.classes[:20]),
            )
        weights = np.array([given.get(label, 1.0) for label in schema.classes], float)
    if weights @ totals == 0:
        raise ParameterError("{option} gives every row a weight of zero.", option=option)
    return np.asarray(weights * totals[weights > 0].sum() / (weights @ totals))


def _with_scaled_weights(table: TrainingTable, scale: float | None) -> TrainingTable:
    if table.weights is None:
        return table
    return replace(table, weights=None if scale is None else table.weights * scale)


def has_weight(table: TrainingTable, by_class: Floats) -> Flags:
    """Whether each row's weight, and its class's, is above zero. Others are not learned from."""
    kept = table.row_weights() > 0
    return kept if by_class.all() else kept & (by_class > 0)[table.target]


def _without_weightless(table: TrainingTable, by_class: Floats) -> TrainingTable:
    return table.take(has_weight(table, by_class))


def _present_codes(table: TrainingTable) -> list[Floats | None]:
    pairs = zip(table.schema.columns, table.columns, strict=True)
    return [
        np.unique(cells[cells >= 0]) if each.kind == "category" else None for each, cells in pairs
    ]


def _few_values(cells: Array, most: int) -> Floats | None:
    """A column's distinct values, or None if there are more than `most`."""
    for some in (cells[:_GLANCE_ROWS], cells)[len(cells) <= _GLANCE_ROWS :]:
        ordered = np.sort(some)
        is_new = np.append(True, ordered[1:] > ordered[:-1])[: len(ordered)]
        if np.count_nonzero(is_new) > most:
            return None
    values = ordered[is_new].astype(np.float64)
    return np.asarray(values[~np.isnan(values)])


def _are_codes(column: Column, values: Floats | None, settings: Settings) -> bool:
    if values is None or column.kind != "number" or column.name in settings.numeric:
        return False
    return bool(len(values) and values[0] % 1 == 0 and (np.diff(values) == 1).all())


def _with_levels(table: TrainingTable, values: list[Floats | None]) -> TrainingTable:
    """The table with each column that has `values` as a category of just those codes or numbers."""
    columns, arrays = list(table.schema.columns), list(table.columns)
    for at, (column, cells, kept) in enumerate(zip(columns, arrays, values, strict=True)):
        if kept is None:
            continue
        levels = tuple(column.levels[int(each)] if column.levels else int(each) for each in kept)
        known = set(levels)
        spellings = {text: level for text, level in column.spellings.items() if level in known}
        columns[at] = replace(column, kind="category", levels=levels, spellings=spellings)
        codes = np.where(
            cells >= (kept[0] if len(kept) else np.inf), np.searchsorted(kept, cells), BLANK_CODE
        )
        arrays[at] = codes.astype(cells.dtype if column.levels else np.int8)
    return replace(table, schema=replace(table.schema, columns=tuple(columns)), columns=arrays)


def _binary_columns(table: TrainingTable) -> set[int]:
    """The number columns that hold only 0, 1 and blanks. Those of a matrix are marked already."""
    return {
        at
        for at, (column, cells) in enumerate(zip(table.schema.columns, table.columns, strict=True))
        if column.kind == "number"
        and not any(0 < abs(it) != 1 for it in cells[:4].tolist())
        and (column.is_binary or len(binary_columns(cells[:, None])))
    }


def _common(sets: list[set[int]]) -> set[int]:
    return set.intersection(*sets)


def _with_binary(table: TrainingTable, positions: set[int]) -> TrainingTable:
    return replace(table, schema=with_binary(table.schema, positions))


def number_values(parts: Parts, most: int) -> list[Floats | None]:
    """Each column's distinct values; None for a category, or if there are more than `most`."""
    return parts.map_reduce(partial(_number_values, most=most), partial(_merge_values, most=most))


def _number_values(table: TrainingTable, most: int) -> list[Floats | None]:
    pairs = zip(table.schema.columns, table.columns, strict=True)
    return [None if column.is_categorical else _few_values(cells, most) for column, cells in pairs]


def _merge_values(parts: list[list[Floats | None]], most: int) -> list[Floats | None]:
    return [
        None if any(few is None for few in values) else _few_values(np.concatenate(values), most)
        for values in zip(*parts, strict=True)
    ]


def _describe_columns(
    schema: Schema, config: Config, weight: float, values: list[Floats | None] | None
) -> Array:
    """A `COLUMN` record for each column. Only a search cost needs their few `values`."""
    columns = np.zeros(len(schema.columns), COLUMN)
    n_levels = columns["n_levels"] = [len(column.levels) for column in schema.columns]
    by_level = {"category", "ordered"} if config.branch_per_level else {"category"}
    columns["by_threshold"] = [column.kind not in by_level for column in schema.columns]
    # A category that is all blank has no levels, yet its cells are codes.
    columns["n_levels"] += [
        not column.levels and column.is_categorical for column in schema.columns
    ]
    if values is not None:
        counts = [MANY_VALUES if few is None else len(few) for few in values]
        columns["n_values"] = np.where(n_levels, np.minimum(n_levels, MANY_VALUES), counts)
    crowded = (columns["n_levels"] >= config.many_levels_ratio * weight) & ~columns["by_threshold"]
    columns["averaged"] = ~crowded | crowded.all()
    return columns


def check_targets(table: TrainingTable) -> None:
    """Refuse targets whose squares would overflow."""
    if table.schema.is_regression and np.abs(table.target).max(initial=0) > _LARGEST_TARGET:
        raise DataError(
            "The target has values beyond {it:g}. Use a larger unit.", it=_LARGEST_TARGET
        )
