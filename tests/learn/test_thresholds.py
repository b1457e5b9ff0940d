"""A tree has one threshold: the number that it prints is the number that it uses."""

import datetime as dt
import re
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from gaintree import TreeClassifier, gains
from gaintree.learn.draft import NODE
from gaintree.learn.thresholds import round_numbers, short_midpoints
from gaintree.tree.nodes import THRESHOLD
from gaintree.tree.schema import Column, Schema
from tests.support import shared

DOUBLES = st.floats(allow_nan=False, allow_infinity=False)
PRICES = st.integers(-(10**9), 10**9).map(lambda cents: cents / 100)


def placed(low, high, placement):
    nodes = np.zeros(1, NODE)
    nodes["split"], nodes["low"], nodes["high"] = THRESHOLD, low, high
    return placement(Schema((Column("x"),), Column("y")), nodes).item()


@given(DOUBLES, DOUBLES, st.booleans(), st.sampled_from([short_midpoints, round_numbers]))
def test_any_gap_holds_its_threshold(one, other, adjacent, placement):
    with np.errstate(over="ignore"):
        low, high = sorted((one, np.nextafter(one, other) if adjacent else other))
    assume(low < high)
    assert low <= placed(low, high, placement) < high


@given(PRICES, PRICES)
def test_a_midpoint_has_six_digits_or_as_few_more_as_fit(one, other):
    low, high = sorted((one, other))
    assume(low < high)
    middle, threshold = (
        (Decimal(repr(low)) + Decimal(repr(high))) / 2,
        placed(low, high, short_midpoints),
    )
    written = Decimal(repr(threshold)).normalize()
    digits = max(6, len(written.as_tuple().digits))
    assert digits <= 12
    assert abs(written - middle) <= Decimal(10) ** (middle.adjusted() + 1 - digits) / 2


@pytest.mark.parametrize(
    ("low", "high", "midpoint", "round_number"),
    [
        (0.36, 0.403, 0.3815, 0.38),
        (89.87, 90.59, 90.23, 90),
        (48_700, 51_200, 49_950, 50_000),
        (10, 20, 15, 15),
        (2, 3, 2.5, 2),
        (4.1, 4.2, 4.15, 4.1),
        (-3, 2, -0.5, 0),
        (1_234_567, 1_234_568, 1_234_567.5, 1_234_567),
        (1 / 3, 2 / 3, 0.5, 0.5),
        # Neither 4.3 nor 4.4 would send a row that is typed so the way that its float32 went.
        (np.float32(4.3), np.float32(4.4), 4.35, 4.35),
    ],
)
def test_examples(low, high, midpoint, round_number):
    assert placed(low, high, short_midpoints) == midpoint
    assert placed(low, high, round_numbers) == round_number


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
def test_every_view_and_export_has_the_number_that_predict_uses(algorithm):
    X, y = {"x": [0.1, 0.243, 0.36, 0.403, 0.51, 0.6] * 4}, list("aaabbb") * 4
    model = TreeClassifier(algorithm=algorithm).fit(X, y)
    tree = model.tree_
    threshold = tree.root.branches[0].condition.threshold
    assert threshold == {"auto": 0.38, "c45": 0.36}.get(algorithm, 0.3815)
    assert tree.predict([[threshold], [np.nextafter(threshold, 1)]]).tolist() == ["a", "b"]
    views = [tree, tree.rules(), tree.explain([0.2]), tree.to_dict()]
    views += [tree._repr_svg_(), *map(tree.export, ["sql", "python", "octave", "dot", "mermaid"])]
    for view in map(str, views):
        assert set(re.findall(r"(?:<=|≤|>) (0\.\d+)", view)) == {str(threshold)}
    # The steps also list a candidate in each other gap.
    listed = set(re.findall(r"(?:<=|≤|>) (0\.\d+)", str(model.steps(X, y))))
    assert {each for each in listed if 0.36 <= float(each) < 0.403} == {str(threshold)}


def test_the_watermelons_density():
    table = pl.read_csv(shared("textbooks", "watermelon3.csv")).drop("编号")
    X, y = table[:, :-1], table[:, -1]
    tree = TreeClassifier(algorithm="id3").fit(X, y).tree_
    assert "密度 <= 0.3815" in str(tree)
    assert [each["threshold"] for each in gains(X, y)][-2:] == [0.3815, 0.126]


@pytest.mark.parametrize(
    ("minutes", "threshold"),
    [(2000, "2024-01-02 00:00:00"), (200, "2024-01-01 11:00:00"), (6, "2024-01-01 09:23:00")],
)
def test_a_time_is_cut_at_a_whole_unit(minutes, threshold):
    start = dt.datetime.fromisoformat("2024-01-01 09:20:11")
    X = {"at": [start, start + dt.timedelta(minutes=minutes)]}
    tree = TreeClassifier(algorithm="cart", prune=None).fit(X, ["a", "b"]).tree_
    assert tree.to_dict() == {"at": {f"<= {threshold}": "a", f"> {threshold}": "b"}}
