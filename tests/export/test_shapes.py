"""Generated, deep and wide trees score in every engine as they do in the model."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaintree.data.encode import training_table
from gaintree.export import FORMATS, export
from gaintree.learn.fitting import fit_table
from gaintree.learn.settings import Settings
from gaintree.tree.nested import from_dict
from tests.export.shapes import fan, staircase, zigzag
from tests.trees import random_model, random_rows


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("blend", [False, True])
def test_every_kind_of_split(agrees, regression, blend):
    model = random_model(1, regression=regression, blend=blend, n_leaves=150)
    agrees(model, random_rows(model, 300, 1))


@pytest.mark.parametrize("blend", [False, True])
def test_costs_choose_the_answer(agrees, blend):
    plain = random_model(1, blend=blend, n_leaves=25)
    n_classes, rows = len(plain.schema.classes), random_rows(plain, 80, 1)
    model = replace(plain, costs=np.random.default_rng(0).integers(0, 9, (n_classes,) * 2) * 1.0)
    assert (model.node_class != plain.node_class).any()
    agrees(model, rows)


def test_expected_costs_that_tie_but_for_rounding_give_the_first_class(agrees):
    rows = pl.DataFrame({"x": ["p", "q", "q", "q"]})
    settings = Settings(algorithm="id3", costs={"a": 0.3, "b": 0.1})
    model = fit_table(training_table(rows, list("abbb"), regression=False), settings).model
    assert model.node_class[0] == 0
    agrees(model, pl.DataFrame({"x": [None, "p", "q"]}))


@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), blend=st.booleans(), n_leaves=st.integers(1, 40))
def test_generated_trees(agrees, seed, blend, n_leaves):
    model = random_model(seed, blend=blend, n_leaves=n_leaves)
    agrees(model, random_rows(model, 60, seed))


@pytest.mark.parametrize("regression", [False, True])
def test_a_tree_that_is_one_leaf(agrees, regression):
    model = random_model(0, regression=regression, n_leaves=1)
    agrees(model, random_rows(model, 5, 0))


def test_a_leaf_that_was_learned_from_text(agrees):
    rows = pl.DataFrame({"colour": ["red", "blue"]})
    agrees(fit_table(training_table(rows, ["a", "a"], regression=False), Settings()).model, rows)


@pytest.mark.parametrize("blend", [False, True])
def test_two_thousand_deep(agrees, blend):
    model = zigzag(2000, blend=blend)
    agrees(model, pl.DataFrame({"x": [None, 0.0, 1.5, -2.0, 777.0, -1500.5, 1e9]}))


@pytest.mark.parametrize("blend", [False, True])
def test_ten_thousand_leaves(engine, agrees, blend):
    # DuckDB plans slowly, and a query holds the tree again for each class, so it gets numbers.
    numbers = list(map(float, range(10_000))) if engine == "duckdb" else None
    model = staircase(range(9999), blend=blend, numbers=numbers)
    agrees(model, random_rows(model, 30, 0).unique(maintain_order=True))


def test_thousands_of_branches(agrees):
    model = fan(2100)
    agrees(model, random_rows(model, 30, 0))


def test_hundreds_of_classes(agrees):
    def halves(low, high):
        if low == high:
            return low
        cut = (low + high) // 2
        return {"x": {f"<= {cut}": halves(low, cut), f"> {cut}": halves(cut + 1, high)}}

    agrees(from_dict(halves(0, 200)), pl.DataFrame({"x": [None, *range(0, 201, 10)]}))


def test_a_group_of_thousands_of_levels(agrees):
    groups = [tuple(f"k{at}" for at in range(start, 10_000, 2)) for start in (0, 1)]
    model = from_dict({"key": dict(zip(groups, "ab", strict=True))})
    agrees(model, random_rows(model, 30, 0))


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("blend", [False, True])
def test_size_is_linear_in_depth(form, blend):
    models = [zigzag(n, blend=blend) for n in (200, 800)]
    small, large = (len(export(model, form)) for model in models)
    assert large < 5 * small
