"""The files in `format2/` stand for users' saved models and pickles: never write them again."""

import json
import pickle
from pathlib import Path
from typing import get_args
from urllib.parse import parse_qs

import pytest
from sklearn.base import clone

import gaintree
from gaintree.data.notation import Notation
from gaintree.tree.nodes import Edit
from gaintree.tree.records import Record
from gaintree.tree.schema import Kind
from gaintree.tree.storage import _Column, _File, dumps
from tests.support import ROOT

SAVED = Path(__file__).parent / "format2"
ANSWERS = json.loads((SAVED / "answers.json").read_bytes())
LOANS = json.loads((SAVED / "loans.answers.json").read_bytes())
MODELS = sorted(path for path in SAVED.glob("*.json") if "answers" not in path.name)


def answers(model, rows=SAVED / "rows.csv"):
    found = {"prediction": model.predict(rows).tolist()}
    if isinstance(found["prediction"][0], str):
        found["value"] = model.predict_proba(rows).tolist()
    return found


def unpickled(name):
    return pickle.loads((SAVED / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ["groups", "blend", "regression", "uncounted"])
def test_files_read_rows_in_their_notation(name):
    assert answers(gaintree.load(SAVED / f"{name}.json")) == ANSWERS[name]


@pytest.mark.parametrize("name", ["edited", "refitted", "rates", "textbook"])
def test_files_with_optional_fields_answer(name):
    assert answers(gaintree.load(SAVED / f"{name}.json"), SAVED / "loans.csv") == LOANS[name]


def test_an_imported_tree_gives_the_answers_that_scikit_learn_gave():
    assert answers(gaintree.load(SAVED / "imported.json"), LOANS["X"]) == LOANS["imported"]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_files_open_whole(path):
    assert json.loads(dumps(gaintree.load(path).model)) == json.loads(path.read_bytes())


def test_some_file_has_each_field_and_each_kind():
    files = [json.loads(path.read_bytes()) for path in MODELS]
    columns = [column for file in files for column in file["columns"]]
    nodes = [node for file in files for node in file["nodes"]]
    notations = [parse_qs(column.get("notation", "")) for column in columns]
    found = {_File: files, _Column: columns, Notation: notations}
    for record in get_args(Record):
        found[record] = [node for node in nodes if node["split"] == record.__struct_config__.tag]
    for layout, entries in found.items():
        assert set(layout.__struct_fields__) <= set().union(*entries), layout
    assert {column["kind"] for column in columns} == set(get_args(Kind))
    edits = {edit for file in files for edit in file.get("edits", {}).values()}
    assert edits == set(get_args(Edit))
    assert any(node["share"] == 0 for node in nodes), "an empty branch"


def test_the_manual_describes_every_field():
    page = (ROOT / "docs" / "model-format.md").read_text("utf-8")
    layouts = [_File, _Column, Notation, *get_args(Record)]
    fields = {name for layout in layouts for name in layout.__struct_fields__}
    assert [name for name in fields if f"`{name}`" not in page] == []


def test_a_pickled_tree_and_fit_open():
    fit = unpickled("fit")
    assert answers(unpickled("tree")) == answers(fit.tree) == ANSWERS["groups"]
    assert list(fit.notices) == ANSWERS["notices"]
    assert "--decimal" in fit.notices[0].text(command=True)
    assert f"pruned to {fit.tree.n_leaves} by 5-fold" in str(fit)
    assert "Training RMSE" in str(unpickled("regression"))


@pytest.mark.parametrize("name", ["classifier", "regressor"])
def test_pickled_estimators_open(name):
    estimator = unpickled(name)
    assert answers(estimator, ANSWERS["X"]) == ANSWERS[name]
    path = estimator.pruning_path_
    assert path.leaves[path.chosen] == estimator.get_n_leaves()
    assert clone(estimator).get_params()["monotonic_cst"] is None


@pytest.mark.parametrize(
    ("name", "words"), [("edited", "by hand"), ("validated", "Validation accuracy")]
)
def test_steered_fits_open(name, words):
    fit = unpickled(name)
    assert answers(fit.tree, SAVED / "loans.csv") == LOANS[name]
    assert words in str(fit)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("steered_classifier", {"monotonic_cst": [1, 0, 0], "textbook": True, "costs": {"bad": 3}}),
        ("steered_regressor", {"monotonic_cst": {"x0": 1}, "first": 1, "criterion": "poisson"}),
    ],
)
def test_steered_estimators_open(name, given):
    estimator = unpickled(name)
    assert answers(estimator, LOANS["X"]) == LOANS[name]
    assert given.items() <= clone(estimator).get_params().items()
