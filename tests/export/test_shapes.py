"""Generated, deep and wide trees score in every engine as they do in the model."""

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
def test_ten_thousand_leaves(agrees, blend):
    model = staircase(range(9999), blend=blend)
    agrees(model, random_rows(model, 30, 0))


def test_thousands_of_branches(agrees):
    model = fan(2100)
    agrees(model, random_rows(model, 30, 0))


def test_hundreds_of_classes(agrees):
    model = from_dict({"key": {f"k{at}": at for at in range(201)}})
    agrees(model, random_rows(model, 30, 0))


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
