"""`edit` and `gains --model`, on files as their programs save them."""

import json
from pathlib import Path

import pytest

import gaintree
from gaintree.tree.storage import dumps

CHURN, LATER = (Path(__file__).parents[2] / "examples" / f"churn{it}.csv" for it in ("", "_later"))
GERMAN = "Tag;Betrag;a:b;Zone;Schulden;Anteil;ok\n" + "".join(
    f"{13 + at % 15}.01.2024;1.{at:03},5;{at % 7};{at % 3:02};"
    f"{-999 if at % 5 else at};1,5;{at < 20}\n"
    for at in range(40)
)


@pytest.fixture(scope="module")
def fit():
    return gaintree.fit(CHURN, algorithm="cart", prune="none", max_depth=3, costs={"yes": 3})


@pytest.fixture
def edit(run, fit):
    fit.tree.save("m.json")
    return lambda *arguments, data=CHURN: run("edit", "m.json", data, *arguments, "-o", "m.json")


def test_every_number_is_that_of_the_saved_tree(edit, run, fit):
    numbered = run("show", "m.json", "--nodes").out
    assert numbered.splitlines() == fit.tree.numbered().splitlines()
    done = edit("--cut", 1, "--split", "5:joined:2023-01-01", "--grow", 6, "--max-depth", 4)
    expected = fit.cut(1).split(3, "joined", "2023-01-01").grow(4, max_depth=4)
    assert Path("m.json").read_bytes() == dumps(expected.tree.model)
    assert "cut node 1, split node 3, grew below node 4" in done.out
    assert "#5 joined <= 2023-01-01" in done.out


def test_a_refit_comes_before_the_edits(edit, fit):
    assert "--refit" in edit("--cut", 2, data=LATER).err
    assert edit("--cut", 2, "--refit", data=LATER).status == 0
    assert Path("m.json").read_bytes() == dumps(gaintree.refit(fit, LATER).cut(2).tree.model)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Give an edit"),
        (["--cut", 99], "no node 99"),
        (["--split", "bill"], "takes NODE:COL"),
        (["--split", "0:bil"], "Did you mean 'bill'"),
        (["--cut", 2, "--split", "1:plan:gold"], "no level 'gold'"),
        (["--split", "0:bill:1e9"], "empty"),
        (["--split", "0:bill:"], "Give a number"),
        (["--split", "0:bill", "--split", "0:plan"], "split twice"),
        (["--split", "0:plan", "--grow", 1], "--split 0 replaces node 1"),
        (["--cut", 1, "--max-depth", 9], "is for --grow"),
    ],
)
def test_a_wrong_edit_leaves_the_model_file_alone(edit, fit, arguments, words):
    done = edit(*arguments)
    assert (done.status, done.out) == (1, "")
    assert words in done.err
    assert Path("m.json").read_bytes() == dumps(fit.tree.model)


@pytest.mark.parametrize(
    ("split", "first", "rows"),
    [
        ("Betrag:1.010,5", "Betrag <= 1010.5", 11),
        ("Tag:13.01.2024", "Tag <= 2024-01-13", 3),
        ("a:b:2", "a:b <= 2", 18),
        ("Zone:00,02", "Zone in {00, 02}", 27),
        ("Schulden:?", "Schulden is not blank", 8),
    ],
)
def test_columns_and_values_are_read_as_in_training(run, split, first, rows):
    options = ["--missing", "Schulden=-999", "--weight", "Anteil", "--max-depth", 1]
    assert run("fit", GERMAN, *options, "-o", "m.json").status == 0
    assert first in run("edit", "m.json", GERMAN, "--split", f"0:{split}", "-o", "e.json").out
    assert gaintree.load("e.json").root.branches[0].node.rows == 1.5 * rows


def test_gains_at_a_node_are_the_candidates(run, fit):
    fit.tree.save("m.json")
    found = json.loads(run("gains", CHURN, "-m", "m.json", "--node", 2, "--format", "json").out)
    assert found == fit.candidates(2).to_dicts()
    assert found[0]["column"] == fit.tree.root.branches[1].node.column.name
    assert found[0]["branches"][1] in run("gains", CHURN, "-m", "m.json", "--node", 2).out
    n_rows = gaintree.refit(fit, LATER).tree.model.rows[2]
    assert f"Node 2: {n_rows:.0f} rows" in run("gains", LATER, "-m", "m.json", "--node", 2).out
    assert "--model" in run("gains", CHURN, "--node", 2).err
