"""The files in `format2/` stand for users' saved models and pickles: never write them again."""

import json
import pickle
from pathlib import Path
from typing import get_args

import pytest

import gaintree
from gaintree.data.notation import Notation
from gaintree.tree.records import Record
from gaintree.tree.storage import _Column, _File, dumps
from tests.support import ROOT

SAVED = Path(__file__).parent / "format2"
ANSWERS = json.loads((SAVED / "answers.json").read_bytes())


def answers(model, rows=SAVED / "rows.csv"):
    found = {"prediction": model.predict(rows).tolist()}
    if isinstance(found["prediction"][0], str):
        found["value"] = model.predict_proba(rows).tolist()
    return found


def unpickled(name):
    return pickle.loads((SAVED / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ["groups", "blend", "regression", "uncounted"])
def test_files_open_whole_and_read_rows_in_their_notation(name):
    tree = gaintree.load(SAVED / f"{name}.json")
    assert answers(tree) == ANSWERS[name]
    assert json.loads(dumps(tree.model)) == json.loads((SAVED / f"{name}.json").read_bytes())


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
