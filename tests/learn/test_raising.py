"""Raising by passes over the rows, as on a cluster, decides as raising in memory does."""

import numpy as np
import pandas as pd
import pytest

from gaintree.data.encode import training_table
from gaintree.learn.fitting import prepare_rows
from gaintree.learn.learner import Learner
from gaintree.learn.settings import Settings
from gaintree.learn.stages import subtree_raising
from gaintree.learn.verdicts import RAISED
from gaintree.threads import Threads


@pytest.mark.parametrize("blanks", [0.0, 0.03])
def test_passes_equal_rows(blanks):
    n_raised = n_added = 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        codes = np.minimum(random.geometric(0.55, (500, 7)), 6)
        y = (codes[:, 0] + codes[:, 1] * codes[:, 2] + (random.random(500) < 0.3)) % 3
        X = pd.DataFrame(np.where(random.random(codes.shape) < blanks, np.nan, codes))
        table = training_table(X, y, regression=False, categorical_features=range(1, 6))
        settings = Settings(algorithm="c45")
        learner = Learner(*prepare_rows(table, settings), settings, Threads(1))
        draft = learner.grow()
        found, expected = (
            subtree_raising.prune_by_passes(draft, learner),
            subtree_raising.prune(draft, learner),
        )
        for field in ("origin", "split", "n_children"):
            np.testing.assert_array_equal(found.nodes[field], expected.nodes[field])
        np.testing.assert_allclose(found.tallies, expected.tallies, rtol=1e-9, atol=1e-12)
        np.testing.assert_allclose(found.nodes["share"], expected.nodes["share"], rtol=1e-9)
        n_raised += (learner.verdicts[0]["outcome"] == RAISED).sum()
        n_added += (expected.nodes["origin"] < 0).sum()
    assert n_raised > 5
    assert n_added > 0
