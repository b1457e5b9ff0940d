"""Readies a training table for its recipe: weights, class weights and column types."""

from dataclasses import replace

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.encoded import TrainingTable
from gaintree.errors import DataError, ParameterError
from gaintree.learn.plan import COLUMN
from gaintree.learn.recipes import Recipe
from gaintree.learn.settings import Settings
from gaintree.tree.schema import BLANK_CODE, Column, Schema

# Under ID3, a column of at most this many distinct whole numbers is a category.
FEW_VALUES = 10
# A column with more distinct values costs no more to search than one with this many.
MANY_VALUES = 256
# C4.5 leaves a column out of its average gain if it has this many levels per row.
_J48_LEVELS_PER_ROW = 0.3
_GLANCE_ROWS = 2048
_LARGEST_TARGET = 1e140


def class_totals(table: TrainingTable) -> Floats:
    """The user's weight in each class; for regression, their one total."""
    if table.schema.is_regression:
        return np.array([table.n_rows if table.weights is None else table.weights.sum()], float)
    return np.bincount(table.target, table.weights, len(table.schema.classes)).astype(float)


def class_weights(settings: Settings, schema: Schema, totals: Floats) -> Floats:
    """Each class's weight, scaled so that the rows that are left weigh as much as before."""
    given = settings.class_weight
    if given is None:
        return np.ones(len(totals))
    if isinstance(given, str):
        weights = 1 / np.where(totals > 0, totals, np.inf)
    else:
        unknown = [label for label in given if label not in schema.target.codes]
        # A part of the rows, such as a fold, may lack a class; a mistyped name is no such case.
        if unknown and not all(label in given for label in schema.classes):
            raise ParameterError(
                f"class_weight names {unknown[0]!r}, which is none of the classes "
                f"{list(schema.classes[:20])}."
            )
        weights = np.array([given.get(label, 1.0) for label in schema.classes], float)
    if weights @ totals == 0:
        raise ParameterError("class_weight gives every row a weight of zero.")
    return np.asarray(weights * totals[weights > 0].sum() / (weights @ totals))


def weight_scale(total: float, n_positive: int) -> float:
    """Weights are frequencies, so those that average under 1 are scaled to average 1."""
    return max(1.0, n_positive / total)


def without_weightless(table: TrainingTable, by_class: Floats) -> TrainingTable:
    """The table without the rows whose weight, or whose class's weight, is zero."""
    kept = np.True_ if table.weights is None else table.weights > 0
    if not by_class.all():
        kept = kept & (by_class > 0)[table.target]
    if kept.all():
        return table
    weights = None if table.weights is None else table.weights[kept]
    pairs = zip(table.schema.columns, table.columns, strict=True)
    columns = [_without_absent_levels(column, cells[kept]) for column, cells in pairs]
    return _with_columns(replace(table, target=table.target[kept], weights=weights), columns)


def _without_absent_levels(column: Column, cells: Array) -> tuple[Column, Array]:
    if column.kind != "category":
        return column, cells
    present = np.unique(cells[cells >= 0])
    levels = tuple(column.levels[code] for code in present.tolist())
    kept = set(levels)
    spellings = {text: level for text, level in column.spellings.items() if level in kept}
    codes = np.where(cells < 0, BLANK_CODE, np.searchsorted(present, cells)).astype(cells.dtype)
    return replace(column, levels=levels, spellings=spellings), codes


def few_values(cells: Array, most: int) -> Floats | None:
    """A column's distinct values, or None if there are more than `most`."""
    for some in (cells[:_GLANCE_ROWS], cells)[len(cells) <= _GLANCE_ROWS :]:
        ordered = np.sort(some)
        is_new = np.append(True, ordered[1:] > ordered[:-1])
        if np.count_nonzero(is_new) > most:
            return None
    values = ordered[is_new].astype(np.float64)
    return np.asarray(values[~np.isnan(values)])


def with_whole_numbers_as_levels(
    table: TrainingTable, values: list[Floats | None]
) -> TrainingTable:
    """The table with a category for each number column whose few `values` are all whole."""
    columns = []
    for column, cells, few in zip(table.schema.columns, table.columns, values, strict=True):
        if column.kind == "number" and few is not None and len(few) and (few % 1 == 0).all():
            codes = np.searchsorted(few, cells).astype(np.int8)
            codes[codes == len(few)] = BLANK_CODE
            levels = tuple(map(int, few))
            columns.append((replace(column, kind="category", levels=levels), codes))
        else:
            columns.append((column, cells))
    return _with_columns(table, columns)


def _with_columns(table: TrainingTable, columns: list[tuple[Column, Array]]) -> TrainingTable:
    schema = replace(table.schema, columns=tuple(column for column, _ in columns))
    return replace(table, schema=schema, columns=[cells for _, cells in columns])


def number_values(table: TrainingTable, most: int) -> list[Floats | None]:
    """`few_values` of each column; None for a category."""
    pairs = zip(table.schema.columns, table.columns, strict=True)
    return [None if column.is_categorical else few_values(cells, most) for column, cells in pairs]


def describe_columns(
    schema: Schema, recipe: Recipe, weight: float, values: list[Floats | None] | None
) -> Array:
    """A `COLUMN` record for each column. Only a cautious recipe needs their few `values`."""
    columns = np.zeros(len(schema.columns), COLUMN)
    n_levels = columns["n_levels"] = [len(column.levels) for column in schema.columns]
    by_level = {"category", "ordered"} if recipe.multiway else {"category"}
    columns["cut"] = [column.kind not in by_level for column in schema.columns]
    # A category that is all blank has no levels, yet its cells are codes.
    columns["n_levels"] += [
        not column.levels and column.is_categorical for column in schema.columns
    ]
    if values is not None:
        counts = [MANY_VALUES if few is None else len(few) for few in values]
        columns["n_values"] = np.where(n_levels, np.minimum(n_levels, MANY_VALUES), counts)
    crowded = recipe.j48 & (columns["n_levels"] >= _J48_LEVELS_PER_ROW * weight) & ~columns["cut"]
    columns["averaged"] = ~crowded | crowded.all()
    return columns


def check_targets(table: TrainingTable) -> None:
    """Refuse targets whose squares would overflow."""
    if table.schema.is_regression and np.abs(table.target).max(initial=0) > _LARGEST_TARGET:
        raise DataError(f"The target has values beyond {_LARGEST_TARGET:g}. Use a larger unit.")
