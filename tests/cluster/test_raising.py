"""Raising by passes of counts decides as raising on the rows does. No cluster is needed."""

import numpy as np
import pandas as pd
import pytest

from gaintree.data.encode import training_table
from gaintree.learn.preparation import Whole, prepare
from gaintree.learn.pruning.verdicts import RAISED
from gaintree.learn.rows import LocalRows
from gaintree.learn.settings import Settings
from gaintree.threads import Threads
from tests.support import library


@pytest.mark.parametrize("blanks", [0.0, 0.03])
def test_passes_equal_rows(blanks):
    library("distributed")
    from gaintree.cluster.context import Context
    from gaintree.cluster.partitions import Part
    from gaintree.cluster.raising import SpreadRaising
    from gaintree.cluster.recounting import count_part

    n_raised = n_added = 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        codes = np.minimum(random.geometric(0.55, (500, 7)), 6)
        y = (codes[:, 0] + codes[:, 1] * codes[:, 2] + (random.random(500) < 0.3)) % 3
        X = pd.DataFrame(np.where(random.random(codes.shape) < blanks, np.nan, codes))
        table = training_table(X, y, regression=False, categorical_features=range(1, 6))
        whole, prepared = prepare(Whole(table), Settings(algorithm="c45"))
        sample, part = LocalRows.of(whole.table, prepared), Part.of(whole.table)
        context, draft = (
            Context(whole.table, prepared, None),
            sample.grow(sample.config, Threads(1)),
        )
        draft.nodes["origin"] = np.arange(len(draft.nodes))

        def count(tree, walked, context=context, part=part):
            return count_part(tree, walked, context, part)

        found, _ = SpreadRaising(sample.config, draft, 0.25, count).run()
        expected, verdicts = sample.prune_with_raising(draft, 0.25)
        for field in ("origin", "split", "n_children"):
            np.testing.assert_array_equal(found.nodes[field], expected.nodes[field])
        np.testing.assert_allclose(found.tallies, expected.tallies, rtol=1e-9, atol=1e-12)
        np.testing.assert_allclose(found.nodes["share"], expected.nodes["share"], rtol=1e-9)
        n_raised += (verdicts["outcome"] == RAISED).sum()
        n_added += (expected.nodes["origin"] < 0).sum()
    assert n_raised > 5
    assert n_added > 0
