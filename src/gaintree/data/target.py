"""Encodes what a tree is to predict, and how much each row counts."""

from dataclasses import replace

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.columns import training_column
from gaintree.data.encoded import blank_cells
from gaintree.data.limits import MAX_CLASSES
from gaintree.data.raw import Cells, Coded, Numbers, as_coded, numbers_of, used_values
from gaintree.data.series import Native, read_vector
from gaintree.data.tables import open_table
from gaintree.errors import DataError
from gaintree.messages import Cell, Message, Option
from gaintree.tree.schema import Column

# Whole doubles within a span this short are counted as integers, with no sort.
_SHORT_SPAN = 127
_WEIGHT = Option("sample_weight", flag="weight")


def encode_target(y: Native, *, regression: bool) -> tuple[Column, Array]:
    """The target's description, and its class codes as int32 or its values as doubles."""
    if y is None:
        raise DataError("Learning requires y to be passed, but the target y is None.")
    name, cells = _read_target(y)
    if regression:
        values = _real_numbers(
            cells, Message("The target {name!r} of a regression tree", name=name)
        )
        _refuse_non_finite(values, name)
        return Column(name), values
    coded = _coded_labels(cells, name)
    column, codes = training_column(coded, name, categorical=True)
    _refuse_blanks(blank_cells(column, codes), name)
    if len(column.levels) > MAX_CLASSES:
        raise DataError(
            "The target {name!r} has {n:,} classes; the limit is {limit:,}. Group the classes, or "
            "use regression if they are amounts.",
            name=name,
            n=len(column.levels),
            limit=MAX_CLASSES,
        )
    if {type(label) for label in coded.distinct} - {type(None)} == {float}:
        column = replace(column, levels=tuple(map(float, column.levels)))
    return replace(column, kind="category"), codes.astype(np.int32)


def encode_weights(sample_weight: Native, n_rows: int) -> Floats | None:
    """A weight for each row, or None if there are none. A lone number weighs every row."""
    if sample_weight is None:
        return None
    if isinstance(sample_weight, int | float | np.number):
        sample_weight = np.full(n_rows, sample_weight)
    weights = _real_numbers(read_vector(sample_weight, "sample_weight"), "sample_weight")
    if len(weights) != n_rows:
        raise DataError(
            "X has {rows:,} rows, but sample_weight has {n:,} values.", rows=n_rows, n=len(weights)
        )
    _refuse_rows(~np.isfinite(weights), Message("{weight} is blank or infinite", weight=_WEIGHT))
    _refuse_rows(weights < 0, Message("{weight} is negative", weight=_WEIGHT))
    if not weights.any():
        raise DataError(
            "Every {weight} is zero. Give at least one row a positive weight.", weight=_WEIGHT
        )
    return weights


def _read_target(y: Native) -> tuple[str, Cells]:
    if hasattr(y, "columns") and (table := open_table(y)).n_columns == 1:
        name = table.names[0] if table.names else "y"
        return name, table.read(0, name)
    given = getattr(y, "name", None)
    return str(given) if given and isinstance(given, str) else "y", read_vector(y, "y")


def _coded_labels(cells: Cells, name: str) -> Coded:
    if isinstance(cells, Numbers) and cells.kind == "number" and cells.values.dtype.kind == "f":
        values = cells.values
        _refuse_non_finite(values, name)
        if (fractional := values != np.rint(values)).any():
            raise _continuous(name, float(values[fractional.argmax()]))
        if len(values) and np.abs(values).max() <= _SHORT_SPAN:
            whole = as_coded(Numbers(values.astype(np.int8)), name)
            return whole._replace(distinct=np.array(whole.distinct, np.float64).tolist())
    coded = as_coded(cells, name)
    labels = [label for label in used_values(coded) if label is not None]
    if len({isinstance(label, str) for label in labels}) > 1:
        raise DataError(
            "The target {name!r} mixes text with other values. Give labels one type.", name=name
        )
    if coded.kind is None:
        for label in labels:
            if isinstance(label, float) and not label.is_integer():
                raise _continuous(name, label)
    # Classes are sorted even if their column has an order of its own.
    return coded._replace(kind="category")


def _continuous(name: str, example: float) -> DataError:
    return DataError(
        "The target {name!r} is continuous: it holds {cell}. Use a regression tree, or give the "
        "classes as text.",
        name=name,
        cell=Cell(example),
    )


def _real_numbers(cells: Cells, subject: str) -> Floats:
    if isinstance(cells, Numbers):
        if cells.kind != "number":
            raise DataError("{subject} must hold numbers, but holds dates.", subject=subject)
        return np.ascontiguousarray(cells.values, np.float64)
    for value in used_values(cells):
        if not isinstance(value, int | float | None):
            raise DataError(
                "{subject} must hold numbers, but holds {cell}.", subject=subject, cell=Cell(value)
            )
    return numbers_of(cells, Column(subject))


def _refuse_non_finite(values: Floats, name: str) -> None:
    if not np.isfinite(values).all():
        _refuse_blanks(np.isnan(values), name)
        _refuse_rows(np.isinf(values), Message("The target {name!r} is infinity", name=name))


def _refuse_blanks(blank: Array, name: str) -> None:
    if blank.any():
        _refuse_rows(blank, Message("The target {name!r} is blank (NaN)", name=name))


def _refuse_rows(faulty: Array, fault: Message) -> None:
    if faulty.any():
        raise DataError(
            "{fault} in {n:,} of {total:,} rows, first in row {row}. Mend or drop those rows.",
            fault=fault,
            n=np.count_nonzero(faulty),
            total=len(faulty),
            row=faulty.argmax(),
        )
