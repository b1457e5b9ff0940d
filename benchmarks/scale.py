"""Large fits on a local Dask cluster. The tables are written once, into FOLDER.

python benchmarks/scale.py speed FOLDER [--rows N] [--shape S] [--peers xgboost spark]
python benchmarks/scale.py traffic FOLDER [--rows N]
python benchmarks/scale.py memory FOLDER --rows N [--limit BYTES]
"""

import argparse
import os
import pickle
import resource
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import polars as pl
from distributed import Client

from gaintree import TreeClassifier
from gaintree.cluster import workers
from gaintree.learn.distributed.partition import DistributedPartition
from gaintree.workflow.cluster.session import local_cluster

FILE_ROWS, DEPTH = 250_000, 8
CORES = len(os.sched_getaffinity(0))


def write(folder, shape, rows):
    """Parquet files of 20 columns and a class. A smaller table is the start of a larger one."""
    paths = [folder / f"{shape}-{number:05}.parquet" for number in range(rows // FILE_ROWS)]
    folder.mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(paths):
        if not path.exists():
            random = np.random.default_rng(number)
            x = random.standard_normal((20, FILE_ROWS))
            signal = x[0] + x[1] * x[2] + np.sin(2 * x[3]) + 0.8 * ((x[4] > 0.3) & (x[5] < 0))
            score = (signal + 0.3 * x[6]) * (shape != "noise") + random.standard_normal(FILE_ROWS)
            columns = {f"x{index}": values for index, values in enumerate(x)}
            table = pl.DataFrame({**columns, "y": (score > 0.2).astype(np.int64)})
            table.write_parquet(path, compression="snappy")
    return [str(path) for path in paths]


@contextmanager
def connected(**options):
    cluster = local_cluster(n_workers=CORES, threads_per_worker=1, **options)
    with cluster, Client(cluster) as client:
        yield client


def learner(**options):
    return TreeClassifier(**{"algorithm": "cart", "prune": None, "max_depth": DEPTH, **options})


def on_cluster(paths, **options):
    table = dd.read_parquet(paths)
    return learner(**options).fit(table.drop(columns="y"), table["y"]).tree_


def in_memory(paths, **options):
    table = pl.read_parquet(paths)
    return learner(**options).fit(table.drop("y"), table["y"]).tree_


def xgboost_tree(client, paths):
    from xgboost import collective
    from xgboost import dask as boosted

    table = dd.read_parquet(paths).persist()  # or Dask gives X and y different partitions
    matrix = boosted.DaskQuantileDMatrix(client, table.drop(columns="y"), table["y"])
    options = {"objective": "binary:logistic", "tree_method": "hist", "max_depth": DEPTH}
    config = collective.Config(tracker_host_ip="127.0.0.1")
    return boosted.train(client, options, matrix, num_boost_round=1, coll_cfg=config)


def time_spark(paths):
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    options = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "8g",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    with SparkSession.builder.master(f"local[{CORES}]").config(map=options).getOrCreate() as spark:

        def fit(some):
            table = spark.read.parquet(*some)
            rows = VectorAssembler(inputCols=table.columns[:-1], outputCol="features")
            return DecisionTreeClassifier(labelCol="y", maxDepth=DEPTH).fit(rows.transform(table))

        timed("Spark MLlib, 32 bins", fit, paths, repeats=1)


def timed(name, fit, paths, repeats=2):
    """Print the times of a fit with its reading, after a small one has loaded the code."""
    fit(paths[:CORES])
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = fit(paths)
        times.append(time.perf_counter() - start)
    print(f"{name:32}", *(f"{each:7.2f} s" for each in times), flush=True)
    return result


def speed(paths, arguments):
    options = {"algorithm": "auto", "prune": "default"} if arguments.auto else {}
    expected = timed("gaintree in memory", lambda some: in_memory(some, **options), paths)
    with connected() as client:
        found = timed("gaintree on Dask", lambda some: on_cluster(some, **options), paths)
        print(f"The same {found.n_leaves} leaves: {found.to_dict() == expected.to_dict()}")
        if "xgboost" in arguments.peers:
            timed("xgboost.dask, one tree", lambda some: xgboost_tree(client, some), paths)
    if "spark" in arguments.peers:
        time_spark(paths)


def traffic(paths, _):
    """Count, for each level, what `Workers` is asked to do and what crosses between processes."""
    counts, start_graph, total, route = Counter(), *_ORIGINALS

    def counting_start(self, graph, keys):
        counts["tasks"] += len(graph.tasks)
        counts["graphs"] += 1
        return start_graph(self, graph, keys)

    def counting_total(self, *arguments):
        answer = total(self, *arguments)
        counts["round trips"] += 1
        counts["MB to client"] += len(pickle.dumps(answer)) / 1e6
        return answer

    def reporting_route(self, segments, splits):
        routed = route(self, segments, splits)
        sent = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
        so_far.append(sum(sent.values()))
        counts["MB sent by workers"] = (so_far[-1] - so_far[-2]) / 1e6
        figures = (f"{name} {round(count, 1)}" for name, count in counts.items())
        print(f"depth {splits.nodes['depth'][0]}: nodes {len(segments)}", *figures, sep=", ")
        counts.clear()
        return routed

    workers.DaskWorkers._start, workers.DaskWorkers.total = counting_start, counting_total  # noqa: SLF001
    DistributedPartition.route, so_far = reporting_route, [0]
    with connected() as client:
        on_cluster(paths)


_ORIGINALS = workers.DaskWorkers._start, workers.DaskWorkers.total, DistributedPartition.route  # noqa: SLF001


def memory(paths, arguments):
    with connected(memory_limit=arguments.limit) as client:
        before, start = client.run(os.getpid), time.perf_counter()
        tree = on_cluster(paths)
        seconds, size = (
            time.perf_counter() - start,
            sum(Path(each).stat().st_size for each in paths),
        )
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        print(
            f"{size / 1e9:.2f} GB of Parquet, {size / CORES / arguments.limit:.1f} times the "
            f"workers' memory: {tree.n_leaves} leaves in {seconds:.0f} s; client and scheduler "
            f"peaked at {peak / 1e6:.0f} MB; a worker restarted: {client.run(os.getpid) != before}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("run", choices=["write", "speed", "traffic", "memory"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--shape", choices=["signal", "noise"], default="signal")
    parser.add_argument("--peers", nargs="*", choices=["xgboost", "spark"], default=[])
    parser.add_argument("--auto", action="store_true", help="the default recipe, with its pruning")
    parser.add_argument("--limit", type=int, default=700_000_000, help="a worker's memory in bytes")
    given = parser.parse_args()
    files = write(given.folder, given.shape, given.rows)
    if given.run != "write":
        {"speed": speed, "traffic": traffic, "memory": memory}[given.run](files, given)
