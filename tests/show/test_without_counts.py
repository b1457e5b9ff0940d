"""A tree from a dict shows no counts, and a branch that no row took shows none of its own."""

import json
import re

import pytest

import gaintree
from gaintree import Tree
from gaintree.tree.storage import dumps, loads
from tests.trees import random_model

CLASSES = {"sky": {"rain": "in", "sunny": {"wind": {"<= 20": "out", "> 20": "in"}}}}
NUMBERS = {"sky": {"rain": 1.5, "sunny": {"wind": {"<= 20": 7.25, "> 20": 3.0}}}}


def views(tree, row):
    pictures = tree.plot(), tree.plot(max_depth=1), tree.plot(highlight=row)
    drawn = [re.findall(r">([^<]+)</(?:text|title)>", each._repr_svg_()) for each in pictures]
    tables = [tree.rules(sort="rows"), tree.explain(row)]
    pages = [re.sub("<style>.*</style>", "", each._repr_html_()) for each in tables]
    diagrams = [tree.export("dot"), tree.export("mermaid")]
    return list(
        map(str, [tree, *tables, *pages, *drawn, *diagrams, tree.rules().to_frame().columns])
    )


@pytest.mark.parametrize("nested", [CLASSES, NUMBERS])
def test_no_view_invents_counts(nested, tmp_path):
    Tree.from_dict(nested).save(tmp_path / "tree.json")
    for view in views(gaintree.load(tmp_path / "tree.json"), {"sky": "sunny", "wind": 3}):
        assert not re.search(r"\d rows?|[Rr]ows|%|support|mean|±|p =", view), view


def test_the_printout_is_just_the_tree():
    assert str(Tree.from_dict(CLASSES)).splitlines() == [
        "class",
        "├─ sky = rain → in",
        "└─ sky = sunny",
        "   ├─ wind <= 20 → out",
        "   └─ wind > 20 → in",
    ]


@pytest.mark.parametrize("regression", [False, True])
def test_an_empty_branch_loads_answers_and_shows(regression):
    file = json.loads(dumps(random_model(0, regression=regression, n_leaves=1)))
    [root] = file["nodes"]
    test = {"split": "values", "column": "x", "children": [1, 2], "levels": ["a", "b"]}
    empty = {"node": 2, "share": 0.0, "counts": [0.0] * 3}
    file["columns"][0] |= {"kind": "category", "levels": ["a", "b"]}
    file["nodes"] = [root | test | {"blank": "blend", "saw_blank": False}]
    file["nodes"] += [root | {"node": 1}, root | empty]
    tree = Tree(loads(json.dumps(file)))
    assert tree.predict_one({"x": "b"}) == tree.root.prediction
    assert str(tree).endswith(" 0 rows")
    assert not re.search(r"\b(nan|inf)\b", " ".join(views(tree, {"x": "b"})))
