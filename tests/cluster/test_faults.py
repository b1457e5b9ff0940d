"""Lost workers, scarce memory and bad input."""

import os
import pickle
import signal
import time

import numpy as np
import pandas as pd
import pytest

from gaintree import TreeClassifier
from gaintree.errors import DataError, ParameterError
from gaintree.learn.stages import cost_complexity
from tests.cluster.tables import assert_as_in_memory, fitted, frame, partitioned
from tests.learn.test_exactness import assert_same_tree
from tests.support import library

UNPRUNED = {"algorithm": "cart", "prune": None}


def before_routing(monkeypatch, action):
    """Calls `action` with the level and its depth, each time that rows are about to be routed."""
    from gaintree.learn.distributed.partition import DistributedPartition

    route = DistributedPartition.route

    def spy(level, segments, splits):
        action(level, splits.nodes["depth"][0])
        return route(level, segments, splits)

    monkeypatch.setattr(DistributedPartition, "route", spy)


def test_killed_workers_change_nothing(spread_out, monkeypatch):
    """First one that holds rows dies, and later all of them at once."""
    client, killed = spread_out, {}

    def kill(level, depth):
        if depth in {1, 3} - killed.keys():
            client.wait_for_workers(2)
            pids = client.run(os.getpid)
            killed[depth] = [pids[level.workers.homes[0]]] if depth == 1 else list(pids.values())
            for pid in killed[depth]:
                os.kill(pid, signal.SIGKILL)

    monkeypatch.setattr(cost_complexity, "HOLD_OUT_ROWS", 0)
    before_routing(monkeypatch, kill)
    table = frame(1, 3000, 3, weighted=True)
    table["hint"] = table["y"] * np.sign(table["noise"] + 0.5) + np.sin(table.index)
    assert_as_in_memory(table, 5, algorithm="cart")
    client.wait_for_workers(2)
    assert not {*killed[1], *killed[3]} & {*client.run(os.getpid).values()}


def test_everything_may_be_spilled_between_passes(spread_out, monkeypatch):
    def spill(dask_worker):
        held = len(dask_worker.data.fast)
        while dask_worker.data.fast:
            dask_worker.data.evict()
        return held

    spilled = []
    before_routing(monkeypatch, lambda *_: spilled.extend(spread_out.run(spill).values()))
    assert_as_in_memory(frame(2, 2000, 0), 3, regression=True, **UNPRUNED)
    assert sum(spilled) > 20


def test_a_partition_that_comes_back_changed_is_refused(client):
    from gaintree.cluster.partitions import Partitions

    table = frame(1, 50, 2)
    ours, other = (partitioned(each, 1) for each in (table, table[::-1]))
    partitions = Partitions.read(ours[["smooth"]], ours["y"], regression=False)
    partitions.reads[:] = Partitions.read(other[["smooth"]], other["y"], regression=False).reads
    with pytest.raises(DataError, match="another order"):
        client.gather(partitions.store(50)[1])


@pytest.mark.usefixtures("client")
def test_what_reaches_the_client_does_not_grow_with_the_rows(monkeypatch, tmp_path):
    """Pure noise rules out no bin, so fetching the bins would bring every cell."""
    from gaintree.cluster import workers
    from gaintree.learn.distributed import narrowing

    total, sizes = workers.DaskWorkers.total, []

    def spy(*arguments):
        answer = total(*arguments)
        sizes.append(len(pickle.dumps(answer)))
        return answer

    monkeypatch.setattr(workers.DaskWorkers, "total", spy)
    monkeypatch.setattr(narrowing, "FETCH_ROWS", 20_000)
    for n_rows in (400_000, 3_200_000):
        random = np.random.default_rng(n_rows)
        table = pd.DataFrame({"x": random.random(n_rows), "y": random.random(n_rows) < 0.5})
        table.to_parquet(tmp_path / f"{n_rows}", row_group_size=400_000)
        spread = library("dask.dataframe").read_parquet(tmp_path / f"{n_rows}", split_row_groups=1)
        found, expected = (fitted(each, max_depth=1, **UNPRUNED) for each in (spread, table))
        assert_same_tree(found.tree_, expected.tree_)
        assert 0 < max(sizes) < 2_100_000


def test_a_fit_leaves_nothing_on_the_workers(spread_out):
    before = set(spread_out.who_has())
    fitted(partitioned(frame(1, 900, 2), 2), max_depth=2, **UNPRUNED)
    for _ in range(100):  # releases reach the scheduler in the background
        if not (left := set(spread_out.who_has()) - before):
            break
        time.sleep(0.02)
    assert not left


@pytest.mark.usefixtures("spread_out")
def test_c45_refuses_a_column_of_many_values_by_name():
    table = frame(1, 14_000, 2)
    with pytest.raises(DataError, match=r"more in 'smooth'\. Round them"):
        fitted(partitioned(table, 3), algorithm="c45")


@pytest.mark.usefixtures("client")
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"w": 0.0}, "Every sample_weight is zero"),
        ({"y": [0, 1, 0, None]}, "In partition 1: The target 'y' is blank"),
        ({"x": [1, 2, 3, np.inf]}, "In partition 1: Column 'x' holds infinity"),
        ({"x": [1, 2, "a", "b"]}, "'x' holds numbers in one partition and categories in another"),
        ({"y": [0, 1, "a", "b"]}, "mixes text with other values"),
    ],
)
def test_bad_tables(change, message):
    table = pd.DataFrame({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]}).assign(**change)
    with pytest.raises(DataError, match=message):
        fitted(partitioned(table, 2))


@pytest.mark.usefixtures("client")
def test_bad_arguments():
    table = frame(1, 40, 2)
    spread = partitioned(table, 2)
    with pytest.raises(DataError, match="y must be a Dask Series"):
        TreeClassifier().fit(spread[["smooth"]], table["y"])
    with pytest.raises(DataError, match="X has 2 partitions, but y has 3"):
        TreeClassifier().fit(spread[["smooth"]], partitioned(table, 3)["y"])
    with pytest.raises(DataError, match="no rows"):
        fitted(partitioned(table[:0], 2))
    with pytest.raises(ParameterError, match="max_depth"):
        fitted(spread, max_depth=0)


@pytest.mark.parametrize("dtype", ["int64", "Int64", "uint64"])
def test_integers_that_collide_only_across_partitions_are_refused(client, dtype):
    def learn(numbers):
        table = pd.DataFrame({"id": pd.array(numbers, dtype), "y": [0, 1] * 4})
        spread = library("dask.dataframe").from_pandas(table, npartitions=4)
        return TreeClassifier(**UNPRUNED).fit(spread[["id"]], spread["y"])

    assert client.status == "running"
    assert learn([2**53 + 2 * at for at in range(8)]).get_n_leaves() == 8
    with pytest.raises(DataError, match=r"'id' holds integers beyond 2\*\*53"):
        learn([2**53, 1, 2, 3, 4, 5, 6, 2**53 + 1])
