"""The interfaces of the Python, Octave and ONNX exports."""

import ast
import datetime as dt
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from gaintree.errors import ExportError, MissingExtraError, ParameterError
from gaintree.export import export
from gaintree.tree.nested import from_dict
from tests.export.engines import octave, python_functions, run_onnx
from tests.export.shapes import staircase, with_column
from tests.support import library
from tests.trees import random_model

WEATHER = from_dict({"sky": {"sun": "go", "rain": {"wind": {"<= 5": "go", "> 5": "stay"}}}})


def test_python_needs_only_the_standard_library(tmp_path):
    source = export(random_model(1, n_leaves=50), "python", tmp_path / "scorer.py")
    imports = [each for each in ast.walk(ast.parse(source)) if "Import" in type(each).__name__]
    assert list(map(ast.unparse, imports)) == ["import datetime"]
    command = [sys.executable, "-S", "-c", "import scorer; print(scorer.predict({}))"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert printed.stdout.strip() in {"maybe", "no", "yes"}


def test_python_takes_every_kind_of_blank_and_ignores_other_keys():
    module, pandas = python_functions(WEATHER), library("pandas")
    for wind in ({}, {"wind": None}, {"wind": float("nan")}, {"wind": pandas.NA}, {"other": 9}):
        assert module["predict_proba"]({"sky": "rain", **wind}) == {"go": 0.5, "stay": 0.5}


def test_python_reads_a_number_as_the_level_that_spells_it():
    predict = python_functions(from_dict({"doors": {"2": "a", "4": "b", "more": "a"}}))["predict"]
    assert [predict({"doors": each}) for each in ("4", 4, 4.0, 2)] == ["b", "b", "b", "a"]


def test_python_reads_times_of_day_and_durations_as_seconds():
    predict = python_functions(from_dict({"x": {"<= 5400": "a", "> 5400": "b"}}))["predict"]
    pandas = library("pandas")
    for minutes, answer in [(30, "a"), (31, "b")]:
        span = dt.timedelta(hours=1, minutes=minutes)
        for cell in (dt.time(1, minutes), span, pandas.Timedelta(span), np.timedelta64(span, "ns")):
            assert predict({"x": cell}) == answer


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ({"sky": "rain", "wind": "$41"}, r"Column 'wind' holds '\$41'"),
        ({"sky": "rain", "wind": np.datetime64(0, "ns")}, "a date, not a number"),
        ({"sky": "Rain "}, "a level in another spelling"),
    ],
)
def test_python_names_a_cell_that_it_cannot_read(row, reason):
    with pytest.raises(ValueError, match=reason):
        python_functions(WEATHER)["predict"](row)


def test_octave_reads_blanks_and_refuses_doubtful_cells(tmp_path):
    steps = from_dict({"x": {"<= 1": "low", "> 1": {"x": {"<= 5": "mid", "> 5": "high"}}}})
    export(with_column(steps, notation="missing=-999"), "octave", tmp_path / "steps.m")
    export(with_column(steps, notation="unit=%25"), "octave", tmp_path / "shares.m")
    export(with_column(steps, kind="date"), "octave", tmp_path / "days.m")
    export(from_dict({"x": {"007": "a", "red": "b", "12": "c"}}), "octave", tmp_path / "codes.m")
    script = """
        function p = chances(f, x), [~, p] = f({x}); end
        disp(isequal(chances(@steps, []), chances(@steps, ''), chances(@steps, -999)))
        disp(isequal(chances(@codes, []), chances(@codes, ''), chances(@codes, '?')))
        disp(codes({12}))
        try, codes({7}); catch failure, disp(failure.message), end
        try, codes({'Red '}); catch failure, disp(failure.message), end
        try, shares({12}); catch failure, disp(failure.message), end
        try, days({'2023-02-30'}); catch failure, disp(failure.message), end
    """
    assert octave(tmp_path, f"1;{script}").splitlines() == [
        *("1", "1", "c", "Expected text, not 7."),
        '"Red " may be a level in another spelling. Write it as in training.',
        "12 may be in another unit. Give seconds, 12% as 0.12, and 5K as 5000.",
        "There is no date or time 2023-02-30.",
    ]


def test_onnx_blanks_what_the_fit_named_as_missing():
    model = with_column(staircase([1, 2], blend=True), notation="missing=-999")
    _, (named, blank, low) = run_onnx(model, pl.DataFrame({"x": [-999.0, None, -998.0]}))
    assert named.tolist() == blank.tolist() != low.tolist()


def test_octave_takes_structs_maps_cells_and_vectors(tmp_path):
    export(WEATHER, "octave", tmp_path / "weather.m")
    export(from_dict({"x": {"<= 1": 10, "> 1": 20}}), "octave", tmp_path / "numbers.m")
    script = """
        disp(weather(struct('sky', 'rain', 'wind', 9)))
        disp(weather(containers.Map({'sky', 'wind'}, {'rain', 5})))
        [~, p, classes] = weather(struct('sky', 'rain')); printf('%s %g\\n', classes{2}, p(2))
        disp(numbers([2]))
        try, weather({'rain'}); catch failure, disp(failure.message), end
        try, weather({'rain', '9'}); catch failure, disp(failure.message), end
    """
    assert octave(tmp_path, script).splitlines() == [
        *("stay", "go", "stay 0.5", "20"),
        "A row needs 2 values, not 1.",
        'Expected a number, not the text "9".',
    ]


@pytest.mark.parametrize("name", ["my-tree.m", "end.m"])
def test_an_octave_function_always_has_a_valid_name(tmp_path, name):
    assert "= predict_tree(row)" in export(WEATHER, "octave", tmp_path / name)


def test_onnx_without_blending_is_one_tree_ensemble():
    graph = library("onnx").load_from_string(export(random_model(1), "onnx")).graph
    operators = [node.op_type for node in graph.node]
    assert operators.count("TreeEnsemble") == 1
    assert "Scan" not in operators
    assert [each.name for each in graph.output] == ["prediction", "probabilities"]


def test_onnx_has_a_version_that_faulty_runtimes_refuse():
    assert library("onnx").load_from_string(export(WEATHER, "onnx")).ir_version == 11


@pytest.mark.parametrize("blend", [False, True])
def test_onnx_takes_no_rows(blend):
    labels, probabilities = run_onnx(staircase([1], blend=blend), pl.DataFrame({"x": [1.0]})[:0])
    assert (labels, probabilities.shape) == ([], (0, 2))


def test_onnx_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "gaintree.export.onnx", None)
    with pytest.raises(MissingExtraError, match="'onnx' extra"):
        export(WEATHER, "onnx")


@pytest.mark.parametrize("form", ["octave", "onnx"])
def test_a_refusal_leaves_the_file_alone(tmp_path, form):
    path = tmp_path / "tree"
    path.write_text("before")
    with pytest.raises(ExportError, match="would round the value"):
        export(from_dict({"id": {2**53: "a", 2**53 + 1: "b"}}), form, path)
    assert path.read_text() == "before"


def test_an_unknown_format():
    with pytest.raises(ParameterError, match="Choose from sql, python"):
        export(WEATHER, "java")


def test_python_finds_a_column_that_pandas_names_by_a_number():
    predict = python_functions(from_dict({"3": {"<= 0": "a", "> 0": "b"}}))["predict"]
    assert [predict({name: x}) for name in (3, "3") for x in (0, 1)] == ["a", "b", "a", "b"]
