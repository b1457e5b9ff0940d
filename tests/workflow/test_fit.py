"""`gaintree.fit`, `Fit` and `gaintree.evaluate`, as a Python user meets them."""

import copy
import datetime as dt
import inspect
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gaintree
from gaintree import DataError, ParameterError
from tests.support import EXAMPLES

LENSES = EXAMPLES / "lenses.csv"
X = [0.5, 1.5, 7.5, 8.5]


def id3(data, *target, **options):
    return gaintree.fit(data, *target, algorithm="id3", **options)


@pytest.mark.parametrize("labels", [["1", "10"], [1, 10], [1.0, 10.0], [False, True], [" a", " b"]])
@pytest.mark.parametrize(
    "make", [dict, pl.DataFrame, lambda it: pd.DataFrame(it).astype({"y": "category"})]
)
def test_labels_come_back_as_they_were_given(make, labels):
    y = [labels[0]] * 2 + [labels[1]] * 2
    table = make({"x": X, "y": y})
    fit = id3(table)
    assert repr(fit.tree.predict(table).tolist()) == repr(y)
    assert gaintree.evaluate(fit, table).to_dict()["accuracy"] == 1


def test_integer_labels_with_a_blank_stay_integers():
    table = pd.DataFrame({"x": [*X, 3], "y": pd.array([1, 1, 2, 2, None], "Int64")})
    assert repr(id3(table).tree.classes) == "(1, 2)"


CELLS = {
    "digits": (["02", "2"], "category"),
    "text of integers": (["2", "10"], "category"),
    "dates": ([dt.date(2024, 1, 1), dt.date(2024, 3, 1)], "date"),
    "zoned": (pd.to_datetime(["2024-01-01 10:00+05:30", "2024-01-01 11:00+05:30"]), "datetime"),
    "durations": (pd.to_timedelta(["1h", "90s"]), "number"),
    "times": ([dt.time(9), dt.time(17, 30)], "number"),
    "integer categories": (pd.Categorical([100, 7]), "category"),
    "ordered": (pd.Categorical(["S", "L"], ["S", "M", "L"], ordered=True), "ordered"),
    "intervals": (pd.cut([1, 9], [0, 5, 10]), "ordered"),
    "a mixture": ([1, "one"], "category"),
    "booleans": (pd.array([True, False], "boolean"), "category"),
}


@pytest.mark.parametrize("name", CELLS)
def test_typed_cells_give_the_estimators_tree(name):
    cells, kind = CELLS[name]
    table = pd.DataFrame({"x": cells, "y": ["a", "b"]}).iloc[[0, 0, 1, 1]]
    tree = id3(table).tree
    assert tree.columns[0].kind == kind
    assert str(tree) == str(
        gaintree.TreeClassifier(algorithm="id3").fit(table[["x"]], table.y).tree_
    )
    assert tree.predict(table).tolist() == list("aabb")
    assert gaintree.evaluate(tree, table).scores.accuracy == 1


def test_reading_options_apply_to_a_frame_and_leave_it_alone():
    table = pd.DataFrame(
        {
            "tags": [[1], [], [2], []],
            "price": ["$1", "$2", "ask", "$9"],
            "n": [-999, 1, 1, 1],
            "y": list("aabb"),
        }
    )
    before = table.copy()
    fit = id3(table, ignore="tags", numeric="price", missing=-999)
    assert [(each.name, each.kind) for each in fit.tree.columns] == [
        ("price", "number"),
        ("n", "category"),
    ]
    assert gaintree.evaluate(fit, table).scores.rows == 4
    assert table.equals(before)
    with pytest.raises(DataError, match="'tags' holds lists"):
        id3(table)


def test_columns_without_names():
    rows = np.column_stack([[1, 1, 0, 0], X])
    assert id3(rows, 0).tree.predict([[2.0], [7.0]]).tolist() == [1, 0]
    assert id3(rows.tolist(), "y", names=["y", "x"]).tree.predict_one({"x": 7}) == 0
    frame = pd.DataFrame(rows)
    assert id3(frame, 0).tree.predict(frame).tolist() == [1, 1, 0, 0]


def test_pandas_needs_no_pyarrow_and_fit_no_scikit_learn(tmp_path):
    (tmp_path / "pyarrow.py").write_text("raise ModuleNotFoundError")
    code = (
        f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import gaintree, pandas as pd;"
        f"table = pd.read_csv({str(LENSES)!r}).astype({{'age': 'category'}});"
        "fit = gaintree.fit(table, algorithm='id3');"
        "assert gaintree.evaluate(fit, table).scores.accuracy == 1 and 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_dept": 2}, "no option 'max_dept'. Did you mean max_depth"),
        ({"max_depth": 0}, "^max_depth must be a whole number"),
        ({"algorithm": "c5"}, "^algorithm must be 'auto' or"),
        ({"task": "classes"}, "^task must be"),
        ({"sheet": 2}, "^sheet is for a file"),
        ({"header": False}, "^header is for a file"),
        ({"target": np.array(X)}, "^target must name a column"),
        ({"target": "x", "ignore": "x"}, "'x' is the target, so ignore cannot"),
        ({"weight": "w", "categorical": "w"}, "'w' is the weight, so categorical cannot"),
        ({"target": "x", "algorithm": "c45"}, 'task="classification"'),
        ({"class_weight": {"c": 2}}, "^class_weight names 'c'"),
        ({"class_weight": {"a": -2}}, "^class_weight must be"),
    ],
)
def test_mistakes_name_the_keyword(options, message):
    with pytest.raises(ParameterError, match=message):
        gaintree.fit({"x": X, "w": [1, 1, 2, 2], "y": list("aabb")}, **options)


@pytest.mark.parametrize("options", [{"weight": "n"}, {"target": "n", "task": "regression"}])
def test_a_bad_weight_or_amount_is_never_blanked(tmp_path, options):
    (tmp_path / "t.csv").write_text("x,n,y\n1,2,a\n2,lots,b\n3,4,b\n")
    with pytest.raises(DataError, match="'lots' in line 3"):
        gaintree.fit(tmp_path / "t.csv", **options)


def test_help_lists_every_option():
    parameters = inspect.signature(gaintree.fit).parameters
    assert list(parameters)[:2] == ["data", "target"]
    learning = gaintree.TreeClassifier().get_params().keys() - {"categorical_features"}
    assert learning | {"sheet", "keep", "scheduler"} <= parameters.keys()
    assert all(f"{name}:" in gaintree.fit.__doc__ for name in list(parameters)[1:])


def test_a_pickle_keeps_the_tree_and_no_rows():
    fit = id3({"x": X, "secret": ["Secretville"] * 4, "y": list("aabb")})
    saved = pickle.dumps(fit)
    again = pickle.loads(saved)
    assert b"Secretville" not in saved
    assert (str(again), again.notices) == (str(fit), fit.notices)
    assert again.notices[0].text(command=True) == fit.notices[0].text(command=True)
    with pytest.raises(DataError, match="needs the training rows"):
        again.evaluate()
    assert str(copy.deepcopy(fit).steps()) == str(fit.steps())


def test_notebook_displays_keep_text_as_text():
    fit = id3({"<b>": X, "y": ["<i>"] * 2 + ["b"] * 2})
    pages = [each._repr_html_() for each in (fit, fit.evaluate(), fit.evaluate(compare=True))]
    assert "<svg" in pages[0]
    assert "Importance: &lt;b&gt;" in pages[0]
    assert [page.count("<table") for page in pages] == [0, 3, 1]
    assert all("&lt;i&gt;" in page and "<i>" not in page for page in pages)


def test_evaluate_takes_any_holder_of_a_tree(tmp_path):
    table = pl.DataFrame({"x": X, "truth": list("aabb"), "n": [1, 1, 1, 5]})
    model = gaintree.TreeClassifier(algorithm="id3").fit(table[["x"]], list("aaba"))
    model.tree_.save(tmp_path / "m.json")
    for tree in (model, model.tree_, tmp_path / "m.json"):
        assert gaintree.evaluate(tree, table, "truth", weight="n").to_dict()["accuracy"] == 3 / 8
    with pytest.raises(ParameterError, match="a fitted estimator"):
        gaintree.evaluate(gaintree.TreeClassifier(), table)
    with pytest.raises(TypeError, match="no option 'max_depth'"):
        gaintree.evaluate(model, table, max_depth=2)


def test_a_report_takes_no_other_kind_of_name(tmp_path):
    with pytest.raises(ParameterError, match=r"such as t\.html"):
        id3(LENSES).report(tmp_path / "t.csv")


def test_gains_leave_out_identifiers_only_if_they_choose_the_columns():
    table = gaintree.read_table(EXAMPLES / "watermelon.csv")
    assert gaintree.gains(table.drop("好瓜"), table["好瓜"])[1:] == gaintree.gains(table, "好瓜")
    with pytest.raises(ParameterError, match="Drop y"):
        gaintree.gains(table, table["好瓜"], ignore="编号")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("cells", "missing"),
    [
        ([1.5, 9.5, -999.0], -999),
        ([dt.date(2024, 1, 1), dt.date(2024, 3, 1), dt.date(1900, 1, 1)], "1900-01-01"),
        (["low", "high", "unknown"], "unknown"),
        (["low", "high", " ?"], None),
        (["low", "high", ""], None),
    ],
)
def test_what_was_a_blank_in_the_frame_is_one_in_predicting(cells, missing):
    low, high, blank = cells
    table = pl.DataFrame({"x": [low] * 5 + [high] * 2 + [blank] * 2, "y": [*"aaaaabbbb"]})
    tree = gaintree.fit(table, algorithm="cart", prune=None, missing=missing).tree
    assert tree.predict(table).tolist() == table["y"].to_list()
    assert tree.predict_one({"x": blank}) == tree.explain({"x": blank}).prediction == "b"


def test_a_frame_of_text_is_scored_in_the_notation_of_training():
    path = EXAMPLES / "churn.csv"
    tree, as_text = gaintree.fit(path).tree, pd.read_csv(path, skiprows=2, nrows=300)
    assert tree.predict(as_text).tolist() == tree.predict(path).tolist()


def test_integers_too_large_for_polars_are_still_numbers():
    table = {"x": [2**200, 2**200, 1, 1], "y": list("aabb")}
    assert id3(table, np.int64(1)).tree.predict(table).tolist() == table["y"]
