"""Fitting is safe from threads, after a fork, and where nothing can be cached."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gaintree import TreeClassifier
from gaintree.compiler import Kernel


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


def test_a_kernel_called_in_a_loop_ends_up_compiled(monkeypatch):
    monkeypatch.setattr("gaintree.compiler.COLD_PATIENCE_SECONDS", 1.2)

    def total(numbers):
        result = 0.0
        for number in numbers:
            result += number
        return result

    kernel, numbers = Kernel(total), np.ones(50_000)
    assert not hasattr(kernel.sized(1), "signatures")
    for _ in range(5000):
        assert kernel.sized(1)(numbers) == len(numbers)
    assert kernel.sized(1).signatures


def test_kernels_compile_with_a_notice_where_nothing_can_be_written(tmp_path):
    script = (
        "import gaintree; print(gaintree.Tree.from_dict({'x': {'a': 1, 'b': 2}}).predict([['b']]))"
    )
    (tmp_path / "file").touch()
    options = {
        "GAINTREE_COMPILE": "always",
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
    }
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | options,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == "[2]\n"
    assert done.stderr.count("Compiling") == 1
