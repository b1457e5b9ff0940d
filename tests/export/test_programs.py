"""The interfaces of the Python, Octave and ONNX exports."""

import ast
import subprocess
import sys

import polars as pl
import pytest

from gaintree.errors import ExportError, MissingExtraError, ParameterError
from gaintree.export import export
from gaintree.tree.nested import from_dict
from tests.export.engines import octave, python_functions, run_onnx
from tests.export.shapes import staircase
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
