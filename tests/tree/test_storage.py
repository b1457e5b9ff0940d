import dataclasses
import datetime as dt
import gc
import json
import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaintree import Tree, TreeClassifier
from gaintree.errors import ModelFileError
from gaintree.show.rules import rules
from gaintree.show.text import tree_text
from gaintree.tree import storage
from gaintree.tree.nested import from_dict
from gaintree.tree.schema import Column
from gaintree.tree.storage import dumps, load, loads, save
from tests.support import AWKWARD_NAMES
from tests.trees import SAVED, SAVED_NAMES, chain_model, random_model, saved_model

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")


def assert_same(first, second):
    assert repr(first.schema) == repr(second.schema)
    assert (first.algorithm, first.criterion) == (second.algorithm, second.criterion)
    assert first.importances.tobytes() == second.importances.tobytes()
    for field in dataclasses.fields(first.nodes):
        one, other = getattr(first.nodes, field.name), getattr(second.nodes, field.name)
        assert (one.dtype, one.shape, one.tobytes()) == (other.dtype, other.shape, other.tobytes())


def document(name):
    return json.loads((SAVED / f"{name}.json").read_bytes())


@given(st.integers(0, 10**6), st.booleans(), st.booleans(), st.integers(1, 60), st.booleans())
def test_round_trip_keeps_every_bit(seed, regression, blend, n_leaves, awkward):
    names = AWKWARD_NAMES * awkward
    model = random_model(seed, regression=regression, blend=blend, n_leaves=n_leaves, names=names)
    assert_same(loads(dumps(model)), model.without_unused_values())


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_double_survives(threshold):
    model = from_dict({"x": {f"<= {threshold!r}": "a", f"> {threshold!r}": "b"}})
    assert loads(dumps(model)).nodes.threshold[0].hex() == threshold.hex()


@pytest.mark.parametrize("labels", [(0, 1), (False, True), ("0", "1"), (0.0, 1.0), (-1, 10**30)])
def test_labels_and_levels_keep_their_type(labels):
    model = from_dict({"x": dict(zip(labels, labels, strict=True))}, regression=False)
    schema = loads(dumps(model)).schema
    assert repr(schema.classes) == repr(schema.columns[0].levels) == repr(labels)


def test_a_node_is_a_line_with_real_names(tmp_path):
    save(from_dict({"纹理": {"模糊": "否", "清晰": "是"}}), tmp_path / "新" / "瓜.json")
    lines = (tmp_path / "新" / "瓜.json").read_text(encoding="utf-8").splitlines()
    nodes = [json.loads(line.rstrip(",")) for line in lines if '"split"' in line]
    assert [node["split"] for node in nodes] == ["values", "leaf", "leaf"]
    assert (nodes[0]["column"], nodes[0]["levels"]) == ("纹理", ["模糊", "清晰"])


def test_deep_trees_and_many_levels():
    assert_same(loads(dumps(chain_model(2000))), chain_model(2000))
    wide = from_dict({"x": {tuple(range(0, 100_000, 2)): "a", tuple(range(1, 100_000, 2)): "b"}})
    assert_same(loads(dumps(wide)), wide)


def documented_value(file, row, node=0):
    """Scores a row from the JSON alone, as docs/model-format.md says to."""
    entry = file["nodes"][node]
    if entry["split"] == "leaf":
        return np.array(entry["value"])
    position = [column["name"] for column in file["columns"]].index(entry["column"])
    cell, kind = row[position], file["columns"][position]["kind"]
    shares = [file["nodes"][child]["share"] for child in entry["children"]]
    values = [documented_value(file, row, child) for child in entry["children"]]
    if cell is None:
        return np.dot(shares, values) if entry["blank"] == "blend" else values[entry["blank"]]
    if kind in {"date", "datetime"}:
        unit = dt.timedelta(days=1) if kind == "date" else dt.timedelta(microseconds=1)
        cell = (dt.datetime.fromisoformat(cell) - dt.datetime.fromisoformat("1970-01-01")) // unit
    if entry["split"] == "values":
        return dict(zip(entry["levels"], values, strict=True)).get(cell, np.array(entry["value"]))
    if entry["split"] == "groups":
        sides = [side for side, group in enumerate(entry["groups"]) if cell in group]
        return values[sides[0] if sides else np.argmax(shares)]
    return values[entry["split"] == "threshold" and cell > entry["threshold"]]


@pytest.mark.parametrize("name", SAVED_NAMES)
def test_format_1_files_keep_their_answers(name):
    """These files stand for users' saved models, and must never be written again."""
    tree = Tree(saved_model(name))
    cases = list(map(json.loads, (SAVED / f"{name}.answers.jsonl").read_text().splitlines()))
    assert len(cases) == 20
    for case in cases:
        assert repr(tree.predict_one(case["row"])) == repr(case["prediction"])
        assert documented_value(document(name), case["row"]) == pytest.approx(case["value"])
        if tree.classes:
            assert tree.predict_proba([case["row"]])[0] == pytest.approx(case["value"])


@pytest.mark.parametrize("name", ["tree", "typed", "classifier", "regressor"])
def test_format_1_pickles_keep_their_answers(name):
    """Like the files, these were made by the first release, and must never be written again."""
    model = pickle.loads((SAVED / f"{name}.pickle").read_bytes())
    cases = list(map(json.loads, (SAVED / f"{name}.answers.jsonl").read_text().splitlines()))
    rows = [case["row"] for case in cases]
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert each.predict(rows).tolist() == [case["prediction"] for case in cases]
        if name != "regressor":
            assert each.predict_proba(rows).tolist() == [case["value"] for case in cases]
    if name in {"classifier", "regressor"}:
        path = model.pruning_path_
        assert path.leaves[path.chosen] == model.get_n_leaves()
        assert model.get_params()["max_depth"] == {"classifier": 4, "regressor": None}[name]


@pytest.mark.parametrize("name", SAVED_NAMES)
def test_format_1_files_open_whole(name):
    old, model = document(name), saved_model(name)
    assert [list(each.levels) for each in model.schema.columns] == [
        each.get("levels", []) for each in old["columns"]
    ]
    for node in old["nodes"]:
        node.pop("gap", None)
    new = json.loads(dumps(model))
    assert new == old | {"gaintree_format": 2, "columns": new["columns"]}


def test_a_format_1_tree_from_a_dict_loses_its_invented_counts():
    assert "row" not in str(pickle.loads((SAVED / "typed.pickle").read_bytes()))


@pytest.mark.parametrize("blanks", [False, True])
def test_values_that_no_test_needs_are_not_kept(blanks):
    """The addresses are not tested at all, or are only asked whether they are blank."""
    mails = [None if blanks and at < 100 else f"user{at}@example.org" for at in range(200)]
    X, y = {"mail": mails, "x": [0 if blanks else at for at in range(200)]}, np.arange(200) < 100
    model = TreeClassifier(algorithm="cart" if blanks else "auto").fit(X, y)
    assert model.tree_.root.column.name == ("mail" if blanks else "x")
    assert model.tree_.columns[0] == Column("mail", "category")
    assert b"example.org" not in pickle.dumps(model)
    with warnings.catch_warnings(action="error"):
        assert model.score(X, y) == 1
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert "user" in str(each.steps(X, y)) or blanks


def test_a_format_1_file_loses_unused_values_when_it_is_saved_again():
    assert b'"NL"' in (SAVED / "classifier.pickle").read_bytes()
    assert b'"NL"' not in pickle.dumps(pickle.loads((SAVED / "classifier.pickle").read_bytes()))


def test_layout_and_key_order_do_not_matter():
    text = json.dumps(document("groups"), indent=4, sort_keys=True)
    assert_same(loads(text), saved_model("groups"))


def test_every_truncation_is_refused():
    data = dumps(random_model(0, n_leaves=3))
    for length in range(len(data) - 1):
        with pytest.raises(ModelFileError, match="cut short"):
            loads(data[:length])


@pytest.mark.parametrize(
    "data", [b"a,b\n1,2\n", b"{}", b"[1]", b"\x80\x04\x95", b'{"a":' * 100_000, b'{"\xff":1}']
)
def test_other_files_are_refused(data):
    with pytest.raises(ModelFileError, match="no gaintree model file"):
        loads(data)


def test_a_newer_file_says_so_whatever_it_holds():
    with pytest.raises(ModelFileError, match=r"format 3, which is newer.*Upgrade"):
        loads(b'{"forest": [], "gaintree_format": 3}')


@pytest.mark.parametrize(
    ("name", "part", "change", "message"),
    [
        ("groups", "root", {"children": [0, 1]}, "a cycle"),
        ("groups", "root", {"children": [1, 1]}, "must count up from 1"),
        ("groups", "root", {"children": [1, 10**30]}, "must count up from 1"),
        ("groups", "root", {"children": [1]}, "one child for each branch"),
        ("groups", "root", {"node": 4}, "node 0 is numbered 4"),
        ("groups", "root", {"share": 0.5}, "share must be 1"),
        ("groups", "root", {"column": "nowhere"}, "unknown column, 'nowhere'"),
        ("groups", "root", {"blank": 2}, "cannot send blanks"),
        ("groups", "root", {"split": "oblique"}, "oblique"),
        ("groups", "leaf", {"counts": [1, 2, 300]}, "counts do not add up"),
        ("groups", "leaf", {"counts": [-1, 2, 3]}, "negative count"),
        ("groups", "leaf", {"counts": [1, 2]}, "needs 3 counts"),
        ("groups", "leaf", {"share": 0.999}, "shares do not add up"),
        ("groups", "leaf", {"value": [0.5, 0.5, 0.5]}, "not probabilities"),
        ("groups", "leaf", {"value": [None, 0, 1]}, "Expected `float`"),
        ("groups", "leaf", {"value": [float("nan"), 0, 1]}, "no gaintree model file"),
        ("groups", "leaf", {"value": [10**400, 0, 1]}, "out of range"),
        ("groups", "leaf", {"code": "\x1b[2J"}, "later release.*unknown field `code`"),
        ("groups", "leaf", {"counts": []}, "needs 3 counts"),
        ("groups", "threshold", {"gap": [0, 1]}, "unknown field `gap`"),
        ("groups", "threshold", {"column": "colour"}, "wrong kind of split"),
        ("groups", "threshold", {"column": "day", "threshold": 1e9}, "no date"),
        ("groups", "groups", {"column": "x"}, "wrong kind of split"),
        ("groups", "groups", {"column": "size", "groups": [["S"], ["S"]]}, "'S' twice"),
        ("groups", "groups", {"column": "size", "groups": [["S"], ["XS"]]}, "no level of 'size'"),
        ("groups", "groups", {"column": "size", "groups": [["S"], []]}, "no levels"),
        ("groups", "presence", {"blank": 0}, "cannot send blanks"),
        ("blend", "values", {"levels": []}, "one child for each branch"),
        ("regression", "leaf", {"counts": [1, 0, -1]}, "negative weight or variance"),
        ("groups", "target", {"levels": ["yes", "no", "maybe"]}, "not sorted"),
        ("groups", "target", {"levels": [1, True, 2]}, "same level twice"),
        ("groups", "target", {"levels": []}, "have classes"),
        ("groups", "target", {"kind": "number"}, "has levels"),
        ("groups", "target", {"spellings": {"Y": "yep"}}, "of no level"),
        ("groups", "column", {"name": "colour"}, "same name"),
        ("groups", "file", {"importances": [1]}, "one importance for each"),
        ("groups", "file", {"importances": [0.5] * 8}, "do not add up"),
        ("groups", "file", {"nodes": []}, "node 0 is missing"),
        ("groups", "file", {"\x1b[2J": 1}, r"unknown field `\\x1b"),
    ],
)
def test_edits_are_refused(name, part, change, message):
    file = json.loads(dumps(saved_model(name))) | {"columns": document(name)["columns"]}
    parts = {node["split"]: node for node in file["nodes"]}
    parts |= {"root": file["nodes"][0], "target": file["target"], "column": file["columns"][0]}
    (parts | {"file": file})[part].update(change)
    with pytest.raises(ModelFileError, match=message):
        loads(json.dumps(file))


def test_an_edited_mean_is_refused():
    file = document("regression")
    file["nodes"][-1]["counts"][1] += 1
    with pytest.raises(ModelFileError, match="means do not add up"):
        loads(json.dumps(file))


@given(st.sampled_from(SAVED_NAMES), st.randoms(use_true_random=False))
def test_any_edit_is_refused_or_gives_a_working_tree(name, rng):
    for _ in range(10):
        file = owner = document(name)
        while True:
            key = rng.choice(list(owner) if isinstance(owner, dict) else range(len(owner)))
            if not isinstance(owner[key], dict | list):
                break
            owner = owner[key]
        owner[key] = rng.choice([-1, 0, 1, 0.5, 1e308, 2**70, "x", "blend", None, True, [], {}])
        try:
            model = loads(json.dumps(file))
        except ModelFileError:
            continue
        assert len(tree_text(model).splitlines()) == len(file["nodes"])
        assert str(rules(model)).count("then ") == Tree(model).n_leaves


def test_the_size_limit_holds_both_ways(tmp_path, monkeypatch):
    path = tmp_path / "model.json"
    save(random_model(0), path)
    before = path.read_bytes()
    monkeypatch.setattr(storage, "MOST_BYTES", 100)
    with pytest.raises(ModelFileError, match=r"model\.json' is over 100 bytes"):
        load(path)
    with pytest.raises(ModelFileError, match="over 100 bytes"):
        save(random_model(1), path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("target", [Column("\ud800"), Column("y", "category", (float("inf"),))])
def test_what_could_not_be_loaded_is_not_saved(target):
    model = random_model(0, regression=True)
    schema = dataclasses.replace(model.schema, target=target)
    with pytest.raises(ModelFileError, match="cannot be saved"):
        dumps(dataclasses.replace(model, schema=schema))


@pytest.mark.parametrize("switch", [gc.disable, gc.enable])
def test_the_collector_is_left_as_it_was_found(switch):
    switch()
    with pytest.raises(ModelFileError):
        loads(dumps(random_model(0))[:-9])
    is_enabled = gc.isenabled()
    gc.enable()
    assert is_enabled == (switch is gc.enable)
