import polars as pl
import pytest

from gaintree.data.reading import read_typed
from gaintree.data.reading.grid import Grid
from gaintree.data.reading.options import ReadOptions


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda content, **options: read_typed(saved(content), ReadOptions(**options))


@pytest.fixture
def mixed():
    """The grid of a sheet's column `v`, whose cells other than text are typed."""

    def grid(cells):
        texts = pl.DataFrame({"v": [None if cell is None else str(cell) for cell in cells]})
        typed = pl.Series("v", [None if isinstance(cell, str) else cell for cell in cells])
        return Grid(
            texts, lambda row: f"row {row + 1}", stored={"v": typed} if typed.count() else {}
        )

    return grid
