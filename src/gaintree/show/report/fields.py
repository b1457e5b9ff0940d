"""How the form's fields read what is typed: as `predict` would, or not at all."""

import math
from typing import Any

import numpy as np

from gaintree.data.notation import Notation
from gaintree.data.reading.choice import marks_seen
from gaintree.data.reading.numbers import MARKS, POWERS, SHAPES
from gaintree.data.reading.scoring import example_of
from gaintree.data.units import unitless_sizes
from gaintree.show.report.redaction import MOST_LEVELS_NAMED
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model


def field_of(model: Model, position: int, lang: str) -> dict[str, Any]:
    """A tested column. A long list of levels is cut to those that the tree tells apart."""
    nodes, column = model.nodes, model.schema.columns[position]
    field = {"name": label_text(column.name), "kind": column.kind}
    if column.kind == "number":
        notation = Notation.parse(column.notation)
        cuts = abs(nodes.threshold[nodes.column == position])
        example = example_of(column, notation).text(lang=lang)
        return field | {"example": example} | _numbers(notation, cuts[np.isfinite(cuts)].tolist())
    if not column.is_categorical:
        return field
    codes = np.arange(len(column.levels))
    if len(codes) > MOST_LEVELS_NAMED:
        tests_it = np.repeat(nodes.column == position, np.diff(nodes.level_start))
        codes = np.unique(nodes.level_code[tests_it])
    levels = [(code, label_text(column.levels[code])) for code in codes.tolist()]
    return field | {"kind": "category", "levels": levels}


def _numbers(notation: Notation, cuts: list[float]) -> dict[str, Any]:
    """The digits' shape, the power of ten of what may follow them, and the doubtful bare sizes."""
    decimal, unit = notation.decimal or "point", notation.unit
    powers = {unit: -2 * (unit == "%")} | (POWERS if notation.scaled else {})
    low, high = unitless_sizes(notation, cuts) or (0.0, 0.0)
    if unit == "%":
        low = math.nextafter(1.0, 0.0)  # as text, a bare number must plainly be a fraction
    # 1,234 has two readings unless training had a comma. So has 1.234, among decimal commas.
    unseen = {",", MARKS[decimal][1]} - set(marks_seen(notation))
    unambiguous = "".join(rf"(?![1-9]\d?\d?[{mark}]\d{{3}}$)" for mark in sorted(unseen))
    return {
        "clock": notation.clock,
        "shape": unambiguous + SHAPES[decimal],
        "thousands": MARKS[decimal][1],
        "unit": "" if unit == "%" else unit,
        "powers": list(({"": 0} | powers).items()),
        "doubtful": [low, min(high, np.finfo(float).max)],
        "missing": notation.missing,
    }
