"""Every view leads with the rate that the tree predicts, with the counts beside it."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gaintree
from gaintree import Tree, TreeClassifier
from gaintree.show.picture import plot
from gaintree.show.picture.shapes import Box, Words
from gaintree.show.rules import rules
from gaintree.show.wording import percent_text
from tests.trees import random_model


def loans(**options):
    """Four grades of 100 loans each, of which 1, 8, 30 and 0 are bad."""
    X, y = {"grade": list("aabbccd")}, ["bad", "good"] * 3 + ["good"]
    learner = TreeClassifier(algorithm="id3", **options)
    return learner.fit(X, y, sample_weight=[1, 99, 8, 92, 30, 70, 100]).tree_


def claims():
    table = pl.DataFrame({"age": [20, 20, 50], "years": [1.5, 2.5, 16.0], "claims": [0, 3, 1]})
    return gaintree.fit(table, exposure="years", algorithm="cart", prune="none").tree, table


def drawn(tree, role, **options):
    """The words and the fills of each box."""
    parts = [part for part in plot(tree.model, **options).scene.parts if part.role == role]
    shapes = [[shape for _, _, shape in part.block.marks] for part in parts]
    words = [[each.text for each in box if isinstance(each, Words)] for box in shapes]
    return words, [[each.fill for each in box if isinstance(each, Box)] for box in shapes]


def lightness(colour):
    return np.dot(list(bytes.fromhex(colour[1:])), [0.2126, 0.7152, 0.0722])


def test_a_printout_gives_the_rate_count_and_lift_and_the_other_count():
    assert str(loans()).splitlines() == [
        "y                    bad 9.8%  39 of 400  lift 1.00  good 361",
        "├─ grade = a → good  bad 1%     1 of 100  lift 0.10  good 99",
        "├─ grade = b → good  bad 8%     8 of 100  lift 0.82  good 92",
        "├─ grade = c → good  bad 30%   30 of 100  lift 3.08  good 70",
        "└─ grade = d → good  bad 0%     0 of 100  lift 0.00  good 100",
    ]
    assert "good 70%     70 of 100  lift 0.78  bad 30" in str(loans(event="good"))


def test_class_weights_are_in_the_headline_and_said_to_be():
    tree = loans(class_weight={"bad": 7})
    views = [tree, tree.explain(["c"]), tree.rules()]
    for text in [*map(str, views), " ".join(" ".join(each) for each in drawn(tree, "leaf")[0])]:
        assert re.search(r"bad 75%,? +30 of 100,? +lift 3.08", text)
        assert "30%" not in text
    note = "Class weights (bad=7, good=1) are in the percentages, but not in counts or lifts."
    assert all(note in str(view) for view in views)
    assert note in drawn(tree, "legend")[0][0]
    rows = {"grade": list("ac"), "y": ["good", "bad"]}
    assert "Class weights" in gaintree.chart("calibration", tree, rows).scene.text
    assert "weights" not in str(loans(class_weight={"bad": 2, "good": 2}))


@pytest.mark.parametrize(
    ("costs", "note"),
    [
        ({"bad": 4}, "Costs (4 for missing bad) make the answer bad where its rate is above 20%."),
        ({"bad": {"bad": 1, "good": 5}}, "(1 for taking bad as bad, 5 for taking bad as good)"),
        ({"good": 0}, "Costs (0 for missing good) choose each answer"),
    ],
)
def test_costs_show_in_the_answers_and_in_a_note(costs, note):
    tree = loans(costs=costs)
    assert "grade = c → bad" in str(tree)
    assert note in str(tree).splitlines()[-1]
    assert note in str(tree.explain(["c"]))
    assert str(tree.explain(["c"])).endswith("Answer: bad")
    assert tree.to_dict()["grade"]["c"] == "bad"
    assert "bad" in tree.rules(merge=True).to_frame()["prediction"]
    assert r"\nbad\nbad" in tree.export("dot")
    assert '("#35;3<br>bad' in tree.export("mermaid")


@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_the_headline_is_what_predict_proba_gives(classes):
    random = np.random.default_rng(0)
    X = random.normal(size=(90, 1))
    y = np.array(list(classes))[
        np.digitize(X[:, 0] + random.normal(size=90) / 2, [0.2, 1][: len(classes) - 1])
    ]
    tree = TreeClassifier().fit(X, y).tree_
    leaves, probabilities = tree.apply(X), tree.predict_proba(X)
    boxes = [" ".join(words) for words in drawn(tree, "leaf")[0]]
    assert not tree.model.predicts_shares
    for rule in tree.rules():
        rows = leaves == rule.nodes[0]
        rate = probabilities[rows][0, tree.classes.index(rule.event)]
        count = f"{(y[rows] == rule.event).sum()} of {rows.sum()}"
        assert rule.rate == rate
        for text in (str(tree), str(rule), str(tree.explain(X[rows][0]))):
            assert re.search(rf"{percent_text(rate)}\W+{count}", text)
        # With no event, a percentage would be of another class in each box.
        figure = f"{rule.event} {percent_text(rate)}" if len(classes) == 2 else rule.event
        assert f"{figure} {count}" in "\n".join(boxes)


def test_a_line_names_three_of_many_classes_with_the_event():
    tree = TreeClassifier(algorithm="id3", event="e").fit([[0]] * 8, list("aaabbcde")).tree_
    assert str(tree).endswith("e 12.5%  1 of 8  lift 1.00  a 3, b 2, +2 more")


def test_a_class_that_wins_no_leaf_still_has_rules():
    for merge in (False, True):
        [rule] = loans().rules(for_class="bad", merge=merge)
        assert str(rule) == (
            "if grade = c then y = good  [bad 30%, 30 of 100, lift 3.08, support 25%]"
        )
        assert rule.confidence == 0.3


@settings(max_examples=25)
@given(st.integers(0, 1000), st.booleans(), st.integers(0, 2))
def test_a_class_has_every_leaf_above_its_base_rate_or_that_answers_it(seed, merge, position):
    model = random_model(seed)
    rates, is_leaf = model.nodes.value[:, position], model.nodes.n_children == 0
    wanted = is_leaf & ((rates > rates[0] + 1e-12) | (model.node_class == position))
    found = rules(model, for_class=model.schema.classes[position], merge=merge)
    assert sorted(leaf for rule in found for leaf in rule.leaves) == np.flatnonzero(wanted).tolist()


def test_colour_darkens_with_the_rate_and_tells_small_rates_apart():
    words, fills = drawn(loans(), "leaf")
    assert words[1] == ["good", "bad 8%", "8 of 100", "lift 0.82", "#2"]
    one, eight, thirty, none = (lightness(box[1]) for box in fills)
    assert none > one > eight + 40 > thirty + 80
    assert drawn(loans(), "test")[0] == [["grade", "bad 9.8%", "39 of 400", "lift 1.00", "#0"]]
    assert {"rate of bad", "0%", "9.8%", "30%"} <= set(drawn(loans(), "legend")[0][0])


@pytest.mark.parametrize("worst", [10, 300, 990])
def test_a_tenth_of_a_percent_looks_unlike_four_tenths(worst):
    X, y = {"grade": list("aabbcc")}, ["bad", "good"] * 3
    weights = [1, 999, 4, 996, worst, 1000 - worst]
    tree = TreeClassifier(algorithm="id3").fit(X, y, sample_weight=weights).tree_
    words, fills = drawn(tree, "leaf")
    assert [box[1] for box in words[:2]] == ["bad 0.1%", "bad 0.4%"]
    assert lightness(fills[0][1]) > lightness(fills[1][1]) + 10


def test_a_tree_of_one_leaf_has_no_ramp():
    assert drawn(loans(min_samples_leaf=300), "legend")[0] == [["y", "bad", "good"]]


def test_a_picture_and_an_explanation_say_why_an_answer_is_not_the_rows_own():
    table = pl.DataFrame({"x": range(60), "y": [at // 20 + at % 3 / 10 for at in range(60)]})
    tree = gaintree.fit(table, increasing=["x"]).tree
    for text in tree.plot().scene.text, str(tree.explain([3])):
        assert "smoothed" in text
        assert "never falls" in text


def test_a_rate_tree_shows_events_exposure_and_rate():
    tree, table = claims()
    assert str(tree).splitlines() == [
        "claims          rate 0.2     4 events  exposure 20  lift 1.00",
        "├─ age <= 35 →  rate 0.75    3 events   exposure 4  lift 3.75",
        "└─ age > 35 →   rate 0.0625  1 event   exposure 16  lift 0.31",
    ]
    best = tree.rules(sort="rate")[0]
    assert str(best).endswith("claims = 0.75  [3 events, exposure 4, lift 3.75, support 20%]")
    assert "3 events   exposure 4" in str(tree.explain({"age": 20}))
    assert str(tree.explain({})).endswith(f"Answer: {tree.predict({'age': [None]})[0]}")
    assert '<br>0.75<br>3 events<br>exposure 4<br>lift 3.75"' in tree.export("mermaid")
    assert tree.rules().to_frame()["rate"].to_list() == [0.75, 0.0625]
    assert drawn(tree, "leaf")[0][0] == ["0.75", "3 events", "exposure 4", "lift 3.75", "#1"]
    # The bar of the young holds their exposure, so it has the colour of their leaf.
    [test] = [part for part in tree.plot(data=table).scene.parts if part.role == "test"]
    assert drawn(tree, "leaf")[1][0][1] in {shape.fill for _, _, shape in test.block.marks}


def test_an_empty_leaf_and_an_event_that_never_happened_give_blanks():
    model = loans().model
    counts = model.nodes.counts * [0, 1]
    counts[0], counts[1] = counts[2:].sum(axis=0), 0
    value = np.tile([0.0, 1.0], (len(counts), 1))
    tree = Tree(replace(model, nodes=replace(model.nodes, counts=counts, value=value)))
    assert re.fullmatch("├─ grade = a → good +0 rows", str(tree).splitlines()[1])
    for text in (str(tree), str(tree.rules(sort="lift")), str(drawn(tree, "leaf")[0])):
        assert not re.search("nan|inf|lift", text)
    assert str(tree.rules(for_class="bad")).startswith("No leaf answers")
