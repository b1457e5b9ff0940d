"""Awkward numbers, text and dates take the model's branch in every engine."""

import datetime as dt
import math
import sys

import numpy as np
import polars as pl
import pytest

from gaintree.export import FORMATS, export
from gaintree.export.sql.dialects import DIALECTS
from gaintree.tree.nested import from_dict
from tests.export.shapes import staircase, with_column
from tests.support import AWKWARD_NAMES
from tests.trees import random_model, random_rows

MORE_NAMES = [
    "class",
    "纹理 🍉",
    'a"b`c',
    "%s ${x} {0} ?",
    "end\\",
    "'; --",
    "\r\t*/",
    "prediction",
]


def beside(numbers):
    numbers = np.asarray(numbers)
    with np.errstate(over="ignore"):
        return np.concatenate(
            [np.nextafter(numbers, -np.inf), numbers, np.nextafter(numbers, np.inf)]
        )


def hard_numbers():
    rng = np.random.default_rng(0)
    return sorted(
        {
            *(rng.normal(size=150) * 10.0 ** rng.integers(-300, 300, 150)).tolist(),
            *rng.random(100).tolist(),
            *rng.random(100).round(6).tolist(),
            *(0.0, 5e-324, sys.float_info.min, sys.float_info.max, (0.1 + 0.7) / 2, 2.0**53, 1e22),
            # SQLite 3.40 on x86 reads each of these one bit off.
            *(0.002877, 0.011227, 0.023859),
        }
    )


def test_thresholds_keep_every_bit(agrees):
    thresholds = hard_numbers()
    agrees(staircase(thresholds), pl.DataFrame({"x": beside(thresholds)}))


def test_predicted_numbers_keep_every_bit(agrees):
    numbers = [each for each in hard_numbers() if abs(each) < 1e100]
    model = staircase(range(len(numbers) - 1), numbers=numbers)
    agrees(model, pl.DataFrame({"x": np.arange(len(numbers), dtype=float)}))


def test_a_float32_column_is_compared_as_stored(agrees):
    cells = pl.Series(beside(np.float32([0.1, 0.2, 0.3])))
    agrees(staircase([0.1, 0.2, 0.3]), pl.DataFrame({"x": cells}))


def test_integers_are_compared_as_doubles(agrees):
    agrees(staircase([2.5, 2.0**53]), pl.DataFrame({"x": [2, 3, 2**53 + 1, 2**53 + 2, None]}))


@pytest.mark.parametrize("blend", [False, True])
def test_nan_is_a_blank_and_infinity_is_not(agrees, blend):
    model = random_model(2, blend=blend, n_leaves=60)
    rows = random_rows(model, 150, 2).with_columns(
        pl.col("x", "grade").cast(pl.Float64).fill_null(math.nan),
        pl.Series("amount", [math.inf, -math.inf, math.nan] * 50),
    )
    agrees(model, rows)


@pytest.mark.parametrize("blend", [False, True])
@pytest.mark.parametrize("names", [AWKWARD_NAMES, MORE_NAMES])
def test_names_levels_and_classes_stay_text(agrees, names, blend):
    model = random_model(3, blend=blend, n_leaves=80, names=names)
    agrees(model, random_rows(model, 150, 3))


def test_text_compares_exactly(agrees):
    model = from_dict({"key": {"a": "x", "A": "X", "a ": "y", "": "z", "é": "y", "NULL": "z"}})
    cells = ["a", "A", "a ", "aa", "", "é", "e", "NULL", "NaN", None]
    agrees(model, pl.DataFrame({"key": cells}))


@pytest.mark.parametrize("keys", [("yes", "no", "maybe"), (("yes",), ("no",), ())])
def test_spellings_from_the_training_file(agrees, keys):
    model = from_dict({"key": {key: f"went {at}" for at, key in enumerate(keys) if key}})
    model = with_column(model, spellings={"YES": "yes", "no ": "no", "No": "no"})
    agrees(model, pl.DataFrame({"key": ["yes", "YES", "no", "no ", "No", "never", None]}))


@pytest.mark.parametrize("levels", [("yes", "no"), ("T", "F"), (True, False)])
@pytest.mark.parametrize("cells", [[True, False], [1, 0], [1.0, 0.0], ["TRUE", "false"]])
def test_booleans_in_any_type(engine, agrees, levels, cells):
    if engine == "onnx" and isinstance(levels[0], str) != isinstance(cells[0], str):
        # An ONNX input has one type, and the runtime refuses any other.
        cells = list(levels)
    model = from_dict({"key": dict(zip(levels, "ab", strict=True))})
    agrees(model, pl.DataFrame({"key": [*cells, None]}))


CONTROLS = ["\x1b[31mred", "a\x7f\x9b\u202e", "\x07", "'\r\n\\"]


def test_levels_with_control_characters(agrees):
    agrees(from_dict({"key": {each: each for each in CONTROLS}}), pl.DataFrame({"key": CONTROLS}))


@pytest.mark.parametrize(
    ("form", "dialect"),
    [
        *(("sql", each) for each in DIALECTS),
        *((each, "") for each in FORMATS[1:] if each != "onnx"),
    ],
)
def test_control_characters_are_escaped(form, dialect):
    model = from_dict({"key": {each: each for each in CONTROLS}})
    assert export(model, form, dialect=dialect, probabilities=True).replace("\n", "").isprintable()


@pytest.mark.parametrize("classes", [(False, True), (-3, 7, 2**40), (0.1, 0.002877, 2.5)])
@pytest.mark.parametrize("blend", [False, True])
def test_classes_that_are_not_text(agrees, classes, blend):
    model = random_model(4, blend=blend, classes=sorted(classes))
    agrees(model, random_rows(model, 50, 4))


def test_levels_that_are_fractions(agrees):
    model = from_dict({"key": {0.1: "a", 0.002877: "b", 2.5: "c", -1e-30: "b"}})
    agrees(model, pl.DataFrame({"key": [*beside([0.1, 0.002877, 2.5, -1e-30]), math.nan, None]}))


def test_a_tie_within_rounding_goes_to_the_first_class(agrees):
    model = from_dict({"key": {"p": "a", "q": "b", "r": "b", "s": "c"}})
    model.nodes.share[1:] = [0.3, 0.1 + 1e-14, 0.2, 0.3 - 1e-14]
    agrees(model, pl.DataFrame({"key": [None, "q"]}))


def test_times_long_before_and_after_1970(agrees):
    cuts = [-3e16, -1_000_001.0, 0.0, 59_999_600.0, 1.7e15 + 1, 1.3e17]
    model = with_column(staircase(cuts), kind="datetime")
    cells = pl.Series([int(cut) + step for cut in cuts for step in range(-9, 11)])
    agrees(model, pl.DataFrame({"x": cells.cast(pl.Datetime("us"))}))


def test_a_date_column_may_hold_times(agrees):
    model = with_column(staircase([-1.0, 0.0]), kind="date")
    start = dt.datetime.fromisoformat("1969-12-30 23:59:59.999")
    agrees(model, pl.DataFrame({"x": [start + dt.timedelta(hours=12 * n) for n in range(7)]}))
