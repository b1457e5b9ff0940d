import pytest

from tests.support import library


@pytest.fixture(scope="package")
def client():
    """Two worker processes on loopback."""
    distributed = library("distributed")
    from gaintree.workflow.cluster.session import local_cluster

    cluster = local_cluster(n_workers=2, threads_per_worker=1)
    with cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture
def spread_out(client, monkeypatch):
    """Makes a small table take the paths of a huge one."""
    from gaintree.learn import copies
    from gaintree.learn.distributed import narrowing, rows

    monkeypatch.setattr(narrowing, "FETCH_ROWS", 150)
    monkeypatch.setattr(copies, "MOST_DISTINCT_ROWS", 400)
    # Few samples make wide bins, so that the best cut is seldom at an edge.
    monkeypatch.setattr(rows, "SAMPLE_ROWS", 9)
    with library("dask.config").set({"gaintree.worker-rows": 500}):
        yield client
