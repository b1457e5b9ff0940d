import pytest

from gaintree.learn.growth import grower
from gaintree.learn.growth.histogram import thinning


@pytest.fixture(params=["sorted", "binned", "sliced"])
def path(request, monkeypatch):
    """Sends even a small table down each way of growing."""
    if request.param == "sliced":
        monkeypatch.setattr(thinning, "SLICE_ROWS", 1)
    if request.param != "sorted":
        monkeypatch.setattr(grower, "LEAST_BINNED_CELLS", 0)
        monkeypatch.setattr(grower, "MOST_SORTED_CELLS", 0)
        monkeypatch.setattr(grower, "least_rows", lambda *_: 12)
        # Few samples make wide bins, so that the best cut is seldom at an edge.
        monkeypatch.setattr(grower, "SAMPLE_ROWS", 9)
    return request.param
