"""Fitting is safe from threads, and after a fork."""

import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gaintree import TreeClassifier


def fitted_text(_=None):
    X = np.random.default_rng(0).random((40_000, 12))
    return str(TreeClassifier(n_jobs=2).fit(X, X[:, 0] + X[:, 1] > 2 * X[:, 2]).tree_)


def test_fits_in_several_threads_agree():
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fitted_text, range(4))) == {fitted_text()}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_can_fit():
    expected = fitted_text()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fitted_text).get(timeout=120) == expected
