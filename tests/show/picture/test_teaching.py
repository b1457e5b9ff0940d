"""Impurities and gains in the boxes, and decision regions."""

import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import gaintree
from gaintree.errors import GaintreeError
from gaintree.show.picture.shapes import Box, Words


def figures(tree, name):
    """The figure of this name in each box that has one, by node."""
    found = {}
    for part in tree.plot(impurity=True, full=True).scene.parts:
        for *_, shape in part.block.marks:
            if isinstance(shape, Words) and (match := re.fullmatch(f"{name} (.*)", shape.text)):
                found[part.node] = float(match[1])
    return found


@pytest.mark.parametrize("algorithm", ["id3", "c45"])
def test_a_saved_tree_has_the_books_gain_where_blanks_were_shared(algorithm, tmp_path):
    table = gaintree.example("watermelon2a")
    fit = gaintree.fit(table, algorithm=algorithm, first="纹理")
    fit.tree.save(tmp_path / "tree.json")
    tree = gaintree.load(tmp_path / "tree.json")
    assert (figures(tree, "entropy")[0], figures(tree, "gain")[0]) == (0.998, 0.424)


@pytest.mark.parametrize(
    ("criterion", "name"),
    [("gini", "Gini"), ("entropy", "entropy"), ("squared_error", "variance"), ("poisson", None)],
)
def test_impurities_and_gains_are_scikit_learns(criterion, name):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2)).astype(np.float32)
    y = random.poisson(np.exp(X[:, 0] / 2)).clip(0, 2)
    options, learners = {}, (gaintree.TreeRegressor, DecisionTreeRegressor)
    if criterion in {"gini", "entropy"}:
        options, learners = (
            {"class_weight": "balanced"},
            (gaintree.TreeClassifier, DecisionTreeClassifier),
        )
    options |= {"criterion": criterion, "max_depth": 1}
    ours = learners[0](algorithm="cart", prune="none", **options).fit(X, y).tree_
    theirs = learners[1](**options).fit(X, y).tree_
    losses = theirs.impurity * theirs.weighted_n_node_samples / theirs.weighted_n_node_samples[0]
    assert figures(ours, "gain") == pytest.approx({0: losses @ [1, -1, -1]}, abs=5e-4)
    if name:
        assert figures(ours, name) == pytest.approx(dict(enumerate(theirs.impurity)), abs=5e-4)


@given(st.integers(0, 1000), st.sampled_from(["cart", "c45"]))
@settings(max_examples=15)
def test_each_row_lies_in_a_region_of_its_answer(seed, algorithm):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, 40))
    table = pl.DataFrame(
        {"a": np.where(a > 1.5, np.nan, a), "b": b, "y": random.choice([*"pqr"], 40)}
    )
    tree = gaintree.fit(table, algorithm=algorithm, prune="none").tree
    rows = table.drop_nans("a").with_columns(y=tree.predict(table.drop_nans("a")))
    scene = gaintree.chart("regions", tree, rows).scene
    boxes = [mark for mark in scene.parts[0].block.marks if isinstance(mark[2], Box)]
    regions = [mark for mark in boxes if mark[2].thickness == 0.8]
    assert sum(box.width * box.height for *_, box in regions) == pytest.approx(560 * 420)
    # The first two classes are marked by boxes, which the key repeats at the end.
    marks = [mark for mark in boxes if mark[2].thickness == 10 / 14][:-2]
    assert len(marks) == rows["y"].is_in(tree.classes[:2]).sum()
    pairs = {
        (mark.fill, region.fill)
        for x, y, mark in marks
        for left, top, region in regions
        if 0 < x + 5 - left < region.width and 0 < y + 5 - top < region.height
    }
    assert len(pairs) == len({*rows["y"]} & {*tree.classes[:2]})


def test_figure_4_11():
    table = gaintree.example("watermelon3a")
    fit = gaintree.fit(table, algorithm="id3", textbook=True)
    marks = fit.chart("regions").scene.parts[0].block.marks
    at = {shape.text: (x, y) for x, y, shape in marks if isinstance(shape, Words)}
    assert at["0.3815"][1] == at["0.56"][1]
    assert at["0.126"][0] == at["0.2045"][0]
    assert at["含糖率"][1] < at["0.2045"][1] < at["0.126"][1] < at["密度"][1]


def test_a_column_that_is_not_tested_makes_up_the_two():
    table = gaintree.example("watermelon3").select("色泽", "密度", "含糖率", "好瓜")
    fit = gaintree.fit(table, algorithm="cart", prune="none", max_depth=1)
    picture = gaintree.chart("regions", fit, table.rename({"好瓜": "y"}), target="y")
    assert picture.svg == fit.chart("regions").svg
    assert "密度" in picture.scene.text


@pytest.mark.parametrize("columns", ["色泽 根蒂 敲声 纹理 脐部 触感", "纹理 密度 含糖率", "密度"])
def test_a_tree_that_has_no_regions(columns):
    fit = gaintree.fit(gaintree.example("watermelon3")[*columns.split(), "好瓜"], algorithm="id3")
    with pytest.raises(GaintreeError, match="two columns of numbers, and this one has"):
        fit.chart("regions")
