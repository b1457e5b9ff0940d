"""NumPy's arrays of text, whose levels are searched for from a sample."""

import numpy as np
import pytest

from gaintree.data.series import read_series


@pytest.mark.parametrize("n_levels", [1, 3, 60, 5000])
@pytest.mark.parametrize("arrange", [np.asarray, np.sort, np.flip])
def test_every_cell_keeps_its_text(n_levels, arrange):
    texts = np.random.default_rng(0).integers(n_levels, size=1000).astype(str)
    texts[[1, 2, 999]] = "", "rare", "é"
    cells = read_series(arrange(texts), "text")
    assert [cells.distinct[code] for code in cells.codes] == arrange(texts).tolist()
    assert len(cells.distinct) == len(set(texts))
