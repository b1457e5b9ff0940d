"""Trees learned from the shared tables score in every engine as they do in the model."""

import functools
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from gaintree.data.encode import training_table
from gaintree.learn.fitting import fit_table
from gaintree.learn.settings import Settings
from tests.learn.brute_force import random_table
from tests.support import CLASSIFICATION_SETS, DATASETS, REGRESSION_SETS, dataset
from tests.trees import random_rows

TRAINING_ROWS, SCORED_ROWS = 1000, 100
RECIPES = [
    *((name, algorithm) for name in DATASETS for algorithm in ("auto", "cart")),
    *((name, algorithm) for name in CLASSIFICATION_SETS for algorithm in ("id3", "c45")),
]


@functools.cache
def learned(name, algorithm):
    """A tree, and rows to score: real ones, real ones with gaps, and ones beside its thresholds."""
    X, y = dataset(name)
    rng = np.random.default_rng(0)
    chosen = rng.permutation(len(X))[:TRAINING_ROWS]
    table = training_table(X[chosen], y[chosen], regression=name in REGRESSION_SETS)
    prune = None if algorithm == "cart" else "default"
    model = fit_table(table, Settings(algorithm=algorithm, prune=prune)).model
    real = X.sample(SCORED_ROWS, with_replacement=True, seed=0)
    # The model keeps no levels for a column that it does not test.
    probes = random_rows(replace(model, schema=table.schema), SCORED_ROWS, 0).cast(X.schema)
    mixed = pl.DataFrame(
        real[each].zip_with(pl.Series(rng.random(SCORED_ROWS) < 0.7), probes[each])
        for each in X.columns
    )
    return model, pl.concat([real, mixed, probes[: SCORED_ROWS // 4]])


@pytest.mark.parametrize(("name", "algorithm"), RECIPES)
def test_learned_trees(agrees, name, algorithm):
    agrees(*learned(name, algorithm))


@pytest.mark.parametrize("n_classes", [0, 3])
def test_the_books_order_ties_and_empty_branches(agrees, n_classes):
    X, y, _ = random_table(3, 25, n_classes, blanks=True, weighted=False)
    table = training_table(X["six", "four"], -y[::-1], regression=not n_classes)
    model = fit_table(table, Settings(algorithm="id3", textbook=True, max_depth=2)).model
    assert not model.rows.all()
    assert not n_classes or list(model.schema.classes) != sorted(model.schema.classes)
    agrees(model, random_rows(replace(model, schema=table.schema), SCORED_ROWS, 0))
