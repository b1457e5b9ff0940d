"""The charts inside tests count the rows that routing sends there."""

import math
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaintree.data.row import encode_row
from gaintree.errors import DataError
from gaintree.show.picture import plot
from gaintree.show.picture.distributions import Histogram, distributions
from gaintree.show.picture.folding import fold
from gaintree.tree.routing import trace
from tests.trees import chain_model, random_model, random_rows

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")


@given(st.integers(0, 1000), st.booleans(), st.booleans())
def test_tallies_agree_with_tracing_each_row(seed, regression, blend):
    model = random_model(seed, regression=regression, blend=blend)
    X, codes = random_rows(model, 80, seed), np.random.default_rng(seed).integers(3, size=80)
    y = codes if regression else [model.schema.classes[code] for code in codes]
    seen = defaultdict(list)
    for row, code in zip(X.iter_rows(named=True), codes, strict=True):
        cells = encode_row(model, row)
        for node, weight, _ in trace(model, cells):
            tally = np.array([1, code]) if regression else np.eye(3)[code]
            seen[node].append((cells[model.nodes.column[node]], weight, weight * tally))

    found, _ = distributions(model, fold(model), X, y)
    assert 0 in found
    for node, chart in found.items():

        def total(wanted, node=node):
            zero = np.zeros(2 if regression else 3)
            return pytest.approx(sum((t for cell, _, t in seen[node] if wanted(cell)), zero))

        if not isinstance(chart, Histogram):
            assert set(chart.codes) == {cell for cell, _, _ in seen[node]}
            for code, tally in zip(chart.codes, chart.tallies, strict=True):
                assert tally == total(float(code).__eq__)
            continue
        assert chart.blanks == pytest.approx(sum(w for c, w, _ in seen[node] if math.isnan(c)))
        assert chart.tallies.sum(axis=0) == total(math.isfinite)
        if chart.cut is not None:
            threshold = float(model.nodes.threshold[node])
            assert chart.tallies[: chart.cut].sum(axis=0) == total(threshold.__ge__)


@pytest.mark.parametrize(
    "x",
    [[7, 7], [0.5, 0.5], [0.5, np.nextafter(0.5, 1)], [-1.7e308, 1.7e308], [0, 5e-324], [None] * 2],
)
def test_odd_columns_are_drawn(x):
    picture = plot(chain_model(2), X={"x": x}, y=["even", "odd"]).svg
    assert "nan" not in picture
    assert "inf" not in picture


def test_a_far_value_does_not_squeeze_the_rest():
    model, x = chain_model(1), [*np.linspace(0, 1, 999), 1e9]
    (chart,) = distributions(model, fold(model), {"x": x}, ["even"] * 1000)[0].values()
    assert chart.clipped == (False, True)
    assert chart.tallies.max() < 60


def test_a_target_that_does_not_match_is_refused():
    with pytest.raises(DataError, match="the tree's classes are"):
        plot(chain_model(1), X={"x": [1]}, y=["prime"])
    with pytest.raises(DataError, match="2 rows, but y has 1"):
        plot(chain_model(1), X={"x": [1, 2]}, y=["odd"])
