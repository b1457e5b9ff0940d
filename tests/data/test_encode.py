"""Tables of every library become the same encoded columns, and bad ones are refused by name."""

import datetime as dt
import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import gaintree
from gaintree.cells import DTYPES
from gaintree.data.encode import encode_columns, training_table
from gaintree.data.limits import MAX_CLASSES, MAX_COLUMNS
from gaintree.errors import DataError, ParameterError
from gaintree.tree.schema import BLANK_CODE

DAY = dt.date(2024, 2, 29)
NOON = dt.datetime.combine(DAY, dt.time(12, 0, 0, 7))
TABLES = {
    "pandas": lambda cells: pd.DataFrame({"a": cells}),
    "pandas objects": lambda cells: pd.DataFrame({"a": pd.Series(cells, dtype=object)}),
    "pandas nullable": lambda cells: pd.DataFrame({"a": pd.array(cells)}),
    "pandas on Arrow": lambda cells: pa.table({"a": cells}).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda cells: pl.DataFrame({"a": cells}),
    "Arrow": lambda cells: pa.table({"a": cells}),
    "Arrow in chunks": lambda cells: pa.Table.from_batches(pa.table({"a": cells}).to_batches(2)),
    "Arrow batch": lambda cells: pa.record_batch({"a": cells}),
    "object array": lambda cells: np.array(cells, object)[:, None],
    "rows": lambda cells: [[cell] for cell in cells],
    "dicts": lambda cells: [{"a": cell} for cell in cells],
    "columns": lambda cells: {"a": cells},
}


def encoded(X, y=None, **options):
    if y is None:
        y = np.zeros(len(X["a"]) if isinstance(X, dict) else np.shape(X)[0], int)
    return training_table(X, y, **({"regression": False} | options))


def decoded(column, cells):
    assert cells.dtype in DTYPES
    if column.is_categorical:
        return [None if code == BLANK_CODE else column.levels[code] for code in cells]
    return [None if np.isnan(cell) else column.decode(float(cell)) for cell in cells]


def only_column(X, **options):
    table = encoded(X, **options)
    return table.schema.columns[0], decoded(table.schema.columns[0], table.columns[0])


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([0.1, -2.5, 1e300], "number"),
        ([3, -(2**40), 3], "number"),
        (["none", "NA", "None", "", "清晰", "Z", "NA"], "category"),
        ([True, False, True], "category"),
        ([DAY, dt.date(1900, 1, 1)], "date"),
        ([NOON, NOON - dt.timedelta(days=30_000)], "datetime"),
    ],
)
@pytest.mark.parametrize("blanks", [[], [None]])
def test_cells_survive_encoding(make, cells, kind, blanks):
    X = make(cells + blanks)
    table = encoded(X)
    (column,) = table.schema.columns
    assert column.kind == kind
    assert repr(column.levels) == repr(tuple(sorted(set(cells))) if kind == "category" else ())
    assert decoded(column, table.columns[0]) == cells + blanks
    assert decoded(column, encode_columns(table.schema, X, [0])[0]) == cells + blanks


@given(
    st.lists(st.none() | st.text(max_size=3), min_size=1, max_size=30), st.sampled_from([*TABLES])
)
def test_any_text_survives_encoding(cells, library):
    assert only_column(TABLES[library](cells))[1] == cells


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_decimals_zones_and_durations(make):
    amounts = [Decimal("0.10"), None, Decimal("1234567.89")]
    assert only_column(make(amounts))[1] == [0.1, None, 1234567.89]
    east = dt.timezone(dt.timedelta(hours=8))
    in_utc = NOON - dt.timedelta(hours=8)
    assert only_column(make([NOON.replace(tzinfo=east), None]))[1] == [in_utc, None]
    assert only_column(make([dt.timedelta(minutes=1.5), None]))[1] == [90, None]


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_a_column_of_blanks(make):
    assert only_column(make([None, None]))[1] == [None, None]


def test_every_kind_of_blank():
    cells = ["a", None, float("nan"), pd.NA, pd.NaT, np.float32("nan"), np.datetime64("NaT")]
    assert only_column([[cell] for cell in cells], y=[0] * 7)[1] == ["a"] + [None] * 6


@pytest.mark.parametrize("dtype", [float, int, np.uint8, bool, str])
def test_masked_cells_are_blank(dtype):
    X = np.ma.array([[1], [0], [1]], mask=[[0], [0], [1]]).astype(dtype)
    assert only_column(X)[1] == [*X.data[:2, 0].tolist(), None]


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "u8", "f2", ">f8", ">i8", ">i2"])
def test_other_number_types_keep_their_values(dtype):
    assert only_column(np.array([[0], [255]], dtype))[1] == [0, 255]


@pytest.mark.parametrize("dtype", DTYPES)
def test_numbers_are_not_copied(dtype):
    X = np.ones((5000, 3), dtype)
    X.flags.writeable = False
    assert all(np.shares_memory(column, X) for column in encoded(X).columns)
    for frame in (pd.DataFrame({"a": X[:, 0], "b": "text"}), pl.DataFrame({"a": X[:, 0].copy()})):
        assert np.shares_memory(encoded(frame).columns[0], frame["a"].to_numpy())


def test_other_arrays():
    assert only_column(sparse.csr_array([[0.0], [2.0]]))[1] == [0, 2]
    assert only_column(np.array([["b"], ["a"]]))[1] == ["b", "a"]
    records = np.array([(1.5, "a")], [("size", float), ("tag", "U1")])
    assert list(encoded(records).schema.positions) == ["size", "tag"]


@pytest.mark.parametrize("late", ["b", "a", "bb", "z"])
def test_a_long_array_of_text(late):
    cells = ["c", "b"] * 3000 + [late]
    assert only_column(np.array(cells)[:, None])[1] == cells


def test_a_mixture_is_text():
    assert only_column([[1], ["a"], [1.0], [True]], y=[0] * 4)[1] == ["1", "a", "1", "True"]


SIZES = ["S", "M", "L", "XL"]


@pytest.mark.parametrize(
    "make",
    [
        lambda cells, order: pd.DataFrame({"a": pd.Categorical(cells, SIZES, order)}),
        lambda cells, order: pa.table({"a": pd.Categorical(cells, SIZES, order)}),
        lambda cells, order: pl.DataFrame(
            {"a": pl.Series(cells, dtype=pl.Enum(SIZES) if order else pl.Categorical)}
        ),
    ],
)
def test_only_ordered_categoricals_keep_levels_that_do_not_occur(make):
    cells = ["XL", None, *["S"] * 5000, "L"]
    for order, kind, levels in [(True, "ordered", "S M L XL"), (False, "category", "L S XL")]:
        column, found = only_column(make(cells, order))
        assert (column.kind, column.levels, found) == (kind, tuple(levels.split()), cells)


def test_a_long_order_keeps_its_levels_too():
    levels = tuple(map(str, range(300, 0, -1)))
    frame = pl.DataFrame({"a": ["7", "200"]}, {"a": pl.Enum(levels)})
    for X in (frame, frame.to_pandas(), pa.table(frame.to_pandas())):
        assert only_column(X)[0].levels == levels


def test_intervals_are_ordered_text():
    column, _ = only_column(pd.DataFrame({"a": pd.cut([50, 7], [5, 10, 100])}))
    assert column.levels == ("(5, 10]", "(10, 100]")


@pytest.mark.parametrize("library", ["pandas", "polars", "Arrow"])
@pytest.mark.parametrize(("count", "dtype"), [(128, "i1"), (129, "i2"), (40_000, "i4")])
def test_codes_are_as_small_as_can_be(library, count, dtype):
    cells = [*map(str, range(count)), None]
    table = encoded(TABLES[library](cells))
    assert table.columns[0].dtype == dtype
    assert decoded(table.schema.columns[0], table.columns[0]) == cells


@pytest.mark.parametrize(
    "choice", [["b"], [1], [-1], [False, True], np.array([1]), pd.Index(["b"])]
)
def test_categorical_features(choice):
    table = encoded(pd.DataFrame({"a": [1, 2, 3], "b": [7, None, -3]}), categorical_features=choice)
    assert [repr(column.levels) for column in table.schema.columns] == ["()", "(-3, 7)"]
    assert table.columns[1].tolist() == [1, BLANK_CODE, 0]


@pytest.mark.parametrize("choice", [["c"], [2], [True], "a"])
def test_impossible_categorical_features(choice):
    with pytest.raises(ParameterError, match="categorical_features"):
        encoded(pd.DataFrame({"a": [1], "b": [2]}), categorical_features=choice)


@pytest.mark.parametrize("library", sorted(TABLES.keys() - {"pandas"}))
@pytest.mark.parametrize("blanks", [[], [None]])
def test_huge_integers_never_merge(library, blanks):
    close, apart = [2**60, 2**60 + 1, *blanks], [2**60, 2**61, *blanks]
    with pytest.raises(DataError, match=r"beyond 2\*\*53"):
        encoded(TABLES[library](close))
    assert only_column(TABLES[library](close), categorical_features=[0])[1] == close
    assert only_column(TABLES[library](apart))[1] == apart


@pytest.mark.parametrize("labels", [["yes", "no"], [7, -1], [True, False], [2.0, 1.0], [1e9, 1.0]])
@pytest.mark.parametrize(
    "wrap", [list, iter, np.array, pd.Series, pd.Categorical, pl.Series, pa.array]
)
def test_labels_are_sorted_and_keep_their_type(labels, wrap):
    table = encoded([[0], [1]], wrap(labels))
    assert repr(table.schema.classes) == repr(tuple(sorted(labels)))
    assert (table.target.tolist(), table.target.dtype) == ([1, 0], np.int32)


def test_ordered_labels_are_sorted_too():
    y = pd.DataFrame({"size": pd.Categorical(["S", "L"], SIZES, ordered=True)})
    target = encoded([[0], [1]], y).schema.target
    assert (target.name, target.kind, target.levels) == ("size", "category", ("L", "S"))


TWO_ROWS = [[0.0], [1.0]]


@pytest.mark.parametrize(
    ("X", "y", "options", "cause"),
    [
        ([], [], {}, "no rows"),
        (pl.DataFrame({"a": []}), [], {}, "no rows"),
        ([[], []], [0, 1], {}, "no columns"),
        ([0, 1], [0, 1], {}, "Reshape"),
        ("table.csv", [0], {}, "read_table"),
        (pl.LazyFrame({"a": [1]}), [0], {}, "Collect"),
        ([[0], [1, 2]], [0, 1], {}, "Row 1 of X has 2"),
        ([[[1]], [[2]]], [0, 1], {}, "'x0' holds a list"),
        (pl.DataFrame({"a": [[1]]}), [0], {}, "'a' holds a list"),
        (pd.DataFrame({"a": [0, -np.inf]}), [0, 1], {}, "'a' holds infinity, first in row 1"),
        ([[1], [np.inf]], [0, 1], {}, "'x0' holds infinity"),
        (pd.DataFrame([[0, 1]], columns=["a", "a"]), [0], {}, "named 'a'"),
        (pa.table([[0], [1]], names=["a", "a"]), [0], {}, "named 'a'"),
        (np.zeros((1, MAX_COLUMNS + 1)), [0], {}, "limit is 100,000"),
        (sparse.csr_array((10**5, 10**5)), [0], {}, "sparse"),
        (TWO_ROWS, [0, 1, 1], {}, "2 rows, but y has 3"),
        (TWO_ROWS, [[0, 1], [1, 0]], {}, "shape"),
        (TWO_ROWS, ["a", None], {}, "blank"),
        (TWO_ROWS, [None, None], {}, "blank"),
        (TWO_ROWS, pd.Series([1, None], dtype="Int64"), {}, "blank"),
        (TWO_ROWS, ["a", 1], {}, "mixes"),
        (TWO_ROWS, [0, 0.5], {}, "continuous"),
        (TWO_ROWS, np.array([0, 0.5]), {}, "continuous"),
        (np.zeros((MAX_CLASSES + 1, 1)), range(MAX_CLASSES + 1), {}, "1,001 classes"),
        (TWO_ROWS, ["a", "b"], {"regression": True}, "must hold numbers"),
        (TWO_ROWS, [1, None], {"regression": True}, "blank"),
        (TWO_ROWS, [1, np.inf], {"regression": True}, "infinity"),
        (TWO_ROWS, [0, 1], {"sample_weight": [1, -1]}, "negative"),
        (TWO_ROWS, [0, 1], {"sample_weight": [0, 0]}, "zero"),
        (TWO_ROWS, [0, 1], {"sample_weight": [1, np.nan]}, "blank"),
        (TWO_ROWS, [0, 1], {"sample_weight": [1]}, "sample_weight has 1"),
        (TWO_ROWS, [0, 1], {"feature_names": ["a", "b"]}, "2 names"),
        ([{"a": 1}], [0], {"feature_names": ["b"]}, "its own columns"),
    ],
)
def test_bad_input_names_its_cause(X, y, options, cause):
    with pytest.raises(DataError, match=cause):
        encoded(X, y, **options)


def test_too_many_levels(monkeypatch):
    monkeypatch.setattr("gaintree.data.limits.MAX_LEVELS", 2)
    with pytest.raises(DataError, match="'a' has 3 levels"):
        encoded({"a": ["x", "y", "z"]})


@pytest.mark.parametrize(
    ("levels", "scored"),
    [
        (["FALSE", "TRUE"], [False, True]),
        (["no", "yes"], [False, True]),
        (["F", "T"], [0, 1]),
        (["N", "Y"], ["false", "True"]),
        ([False, True], ["FALSE", "TRUE"]),
        ([False, True], ["no", "Yes"]),
        ([False, True], [0.0, 1.0]),
    ],
)
def test_booleans_match_however_they_were_loaded(levels, scored):
    tree = gaintree.Tree.from_dict({"x": dict(zip(levels, "ab", strict=True))})
    assert tree.predict(pl.DataFrame({"x": scored})).tolist() == ["a", "b"]
    assert [tree.predict_one({"x": each}) for each in scored] == ["a", "b"]


@pytest.mark.parametrize(("levels", "scored"), [(["F", "M"], 0), (["n", "y"], "t")])
def test_a_letter_that_may_mean_something_else_is_no_boolean(levels, scored):
    tree = gaintree.Tree.from_dict({"x": dict(zip(levels, "ab", strict=True))})
    with pytest.warns(gaintree.UnseenValueWarning):
        tree.predict([[scored]])


@pytest.mark.parametrize("trained", [[0, 1], [1, 0], [2, 1]])
def test_integer_labels_are_matched_by_label(trained):
    table = pd.DataFrame({0: [1, 1, 9, 9], 1: [9, 1, 9, 1], 2: [1, 1, 9, 9]})
    tree = (
        gaintree.TreeClassifier(algorithm="cart", prune=None)
        .fit(table[trained], list("aabb"))
        .tree_
    )
    for labels in (trained, trained[::-1]):
        assert tree.predict(table[labels]).tolist() == list("aabb")
        assert [tree.predict_one(row) for _, row in table[labels].iterrows()] == list("aabb")
    assert tree.predict(table[trained].to_numpy()).tolist() == list("aabb")


@pytest.mark.parametrize("cells", [[1.0, 2.0, 8.0, 9.0], list("aabb")])
def test_a_tested_column_that_is_newly_all_blank_is_warned_of(cells):
    learner = gaintree.TreeClassifier(algorithm="cart", prune=None)
    tree = learner.fit({"x": cells, "spare": [1] * 4}, list("ppqq")).tree_
    with pytest.warns(gaintree.UnseenValueWarning, match="Every row is blank in 'x'"):
        tree.predict(pd.DataFrame({"x": [None] * 3, "spare": [1] * 3}))
    with warnings.catch_warnings(action="error"):
        tree.predict({"x": [None, cells[0]], "spare": [None] * 2})
        learner.fit({"x": [*cells, None]}, list("ppqqq")).predict({"x": [None] * 3})
