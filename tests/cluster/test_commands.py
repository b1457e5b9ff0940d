"""Prediction of a Dask DataFrame, and the commands' --scheduler option."""

import os
import re

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import gaintree
from gaintree.cli import main
from gaintree.errors import DataError
from tests.cluster.tables import fitted, frame, partitioned
from tests.support import library


@pytest.fixture
def table():
    rows = pl.from_pandas(frame(1, 900, 3, weighted=True)).with_row_index("id")
    return rows.select(
        pl.exclude("y"),
        count=pl.when(pl.col("id") < 800).then(pl.col("id") % 17),
        day=(pl.col("id") % 40).cast(pl.Date),
        flag=pl.when(pl.col("id") > 5).then(pl.col("smooth") > 0),
        size=(pl.col("id") // 100 % 3).cast(pl.UInt8).cat.to(pl.Enum(["S", "M", "L"])),
        y=pl.when(pl.col("id") % 100 > 0).then(pl.col("y")),
    )


@pytest.fixture
def run(table, tmp_path, monkeypatch, capfd):
    """Runs a command in a folder that has the table whole, and in parts."""
    monkeypatch.chdir(tmp_path)
    table.write_parquet("whole.parquet")
    for number, part in enumerate([*table.iter_slices(400), table.clear()]):
        part.write_parquet(f"parts/{number}.parquet", mkdir=True)

    def run(command):
        return main(command.split()), *capfd.readouterr()

    return run


@pytest.mark.usefixtures("client")
def test_prediction_is_lazy_and_keeps_the_index():
    table = frame(1, 300, 3).set_index(np.arange(300) * 2)
    table["y"] = table["y"].map({0: "a", 1: "b", 2: "c"})
    model = fitted(table, algorithm="id3", max_depth=3, costs={"b": 4})
    spread = partitioned(table, [100, 0, 200])
    labels, shares, nodes = library("dask").compute(
        model.predict(spread), model.predict_proba(spread), model.apply(spread)
    )
    assert labels.index.equals(table.index)
    assert labels.tolist() == model.predict(table).tolist()
    assert shares.columns.tolist() == ["a", "b", "c"]
    np.testing.assert_array_equal(shares, model.predict_proba(table))
    np.testing.assert_array_equal(nodes, model.apply(table))
    with pytest.raises(DataError, match="which the table lacks"):
        model.predict(spread[["w"]])


@pytest.mark.parametrize("options", ["--event 1 --costs 2=5", "--target noise --ignore y"])
def test_fit_prints_what_it_does_in_memory(spread_out, run, options):
    options += " --weight w --algorithm cart --prune none --max-depth 5"
    address = spread_out.scheduler.address
    status, printed, notices = run(f"fit parts/*.parquet --scheduler {address} {options}")
    assert (status, printed) == run(f"fit whole.parquet {options}")[:2], notices
    assert "Left out 'id'" in notices
    assert ("Dropped 9 rows" in notices) == ("noise" not in options)


def test_counts_and_their_exposure(spread_out, run):
    options = "--target count --exposure w --algorithm cart --prune none --max-depth 3"
    address = spread_out.scheduler.address
    status, printed, notices = run(f"fit parts --scheduler {address} {options} -o model.json")
    assert (status, printed) == run(f"fit whole.parquet {options}")[:2], notices
    assert gaintree.load("model.json").model.schema.exposure.name == "w"


def test_predict_writes_partitioned_parquet(client, run, table, tmp_path):
    run("fit whole.parquet --algorithm cart --prune none -o model.json")
    command = f"predict model.json parts --scheduler {client.scheduler.address} --proba --leaf -o"
    assert run(f"{command} new/scored")[0] == 0
    assert len(list(tmp_path.glob("new/*/*"))) == 4
    scored, tree = pl.read_parquet("new/scored"), gaintree.load("model.json")
    as_text = pl.col("size").cast(pl.String)
    assert_frame_equal(scored[table.columns].with_columns(as_text), table.with_columns(as_text))
    assert scored["prediction"].to_list() == tree.predict(table).tolist()
    np.testing.assert_array_equal(scored[:, -5:-2], tree.predict_proba(table))
    rules = tree.node_rules()
    assert scored["node", "rule"].rows() == [(node, rules[node]) for node in tree.apply(table)]
    for taken in ("new/scored", "parts", "model.json"):
        assert "Give -o a new folder" in run(f"{command} {taken}")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere/*.parquet", "no Parquet table"),
        ("text.csv", "needs sound Parquet files"),
        ("parts --steps", "Drop --scheduler"),
        ("parts --separator ;", "read as it is typed"),
        ("parts --numeric size", "cannot make numbers of 'size'"),
        ("parts --exposure noise", "negative or infinite in row"),
        ("parts --target nose", "Did you mean 'noise'"),
    ],
)
def test_mistakes(client, run, tmp_path, arguments, message):
    (tmp_path / "text.csv").write_text("a,b\n1,2\n3,4\n5,6\n")
    status, _, notices = run(f"fit {arguments} --scheduler {client.scheduler.address}")
    assert status == 1
    assert message in notices


def test_a_local_cluster_is_started_and_stopped(run):
    library("distributed")
    children = library("psutil").Process().children
    before = set(children())
    status, printed, _ = run("fit parts --scheduler local --max-depth 2")
    assert (status, printed) == run("fit whole.parquet --max-depth 2")[:2]
    assert not [each for each in set(children()) - before if "spawn_main" in str(each.cmdline())]


def test_a_local_cluster_listens_on_loopback_only(client):
    psutil = library("psutil")
    ours = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
    sockets = [each for process in ours for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_predict_warns_once_of_the_whole_table(client, run):
    pl.DataFrame({"sky": ["sun", "rain"] * 2, "y": ["a", "b"] * 2}).write_parquet("t.parquet")
    run("fit t.parquet -a id3 -o m.json")
    for number, cells in enumerate([["sun", "fog"], [None, None], ["fog", "hail"]]):
        pl.DataFrame({"sky": cells}, {"sky": pl.String}).write_parquet(
            f"new/{number}.pq", mkdir=True
        )
    assert run("predict m.json new --scheduler local -o scored")[2].splitlines() == [
        "Never seen in training: 'fog', 'hail' in column 'sky'.",
        "Wrote the predictions to scored.",
    ]
    emptied = run(f"predict m.json new/1.pq --scheduler {client.scheduler.address} -o other")[2]
    assert emptied.count("Every row is blank in 'sky'") == 1


def test_identifiers_are_judged_on_all_the_partitions(client, run):
    rng, n = np.random.default_rng(0), 12_000
    columns = {
        "shuffled": rng.permutation(n),
        "amount": rng.integers(n, size=n),
        "user_id": np.arange(n) // 200,
        "store_id": np.arange(n) % 12,
        "contact": [f"{at % 11_900}@example.com" for at in range(n)],
        "town": [f"town {at % 5000}" for at in range(n)],
        "y": rng.integers(2, size=n),
    }
    for number, part in enumerate(pl.DataFrame(columns).iter_slices(3000)):
        part.write_parquet(f"ids/{number}.parquet", mkdir=True)
    notices = run(
        f"fit ids --max-depth 1 -a cart --prune none --scheduler {client.scheduler.address}"
    )[2]
    assert re.findall(r"Left out (.*?):", notices) == ["'shuffled'", "'contact'", "'user_id'"]


def test_id3_names_its_codes_and_numeric_cuts_them(client, run):
    pl.DataFrame({"grade": [1, 2, 3, 4] * 2, "y": list("aabb") * 2}).write_parquet("t.parquet")
    command = f"fit t.parquet -a id3 --scheduler {client.scheduler.address}"
    assert "whole numbers of 'grade' as categories" in run(command)[2]
    assert "grade <= 2" in run(f"{command} --numeric grade")[1]


def test_fit_takes_a_dask_frame_or_a_scheduler(client, run):
    printed = run("fit whole.parquet --max-depth 2 --ignore size")[1]
    options = {"max_depth": 2, "ignore": "size"}
    spread = gaintree.fit(
        library("dask.dataframe").read_parquet("parts", dtype_backend="pyarrow"), **options
    )
    assert f"{spread}\n" == printed
    assert "Left out 'id'" in spread.notices[1]
    assert str(gaintree.fit("parts", scheduler=client.scheduler.address, **options)) == str(spread)
    with pytest.raises(DataError, match="needs the training rows"):
        spread.steps()


@pytest.mark.usefixtures("client")
def test_a_leak_is_noticed_as_in_memory():
    table = frame(1, 300, 3)
    table["paid"] = table["y"] * 2.5
    whole, spread = (
        gaintree.fit(each, "y", algorithm="cart", max_depth=2, prune=None).notices[-1]
        for each in (table, partitioned(table, [100, 0, 200]))
    )
    assert spread == whole
    assert "from 'paid', which may leak" in whole


@pytest.mark.usefixtures("client")
def test_a_declared_order_gives_the_tree_that_it_gives_in_memory(table):
    ordered = {"size": ["M", "XS", "L", "S"], "count": range(16, -1, -1)}
    rows = table.select(
        "size", "count", y=pl.col("count").fill_null(0) + pl.col("size").to_physical()
    )
    spread = library("dask.dataframe").from_pandas(rows.to_pandas(), npartitions=3)
    options = {"ordered": ordered, "algorithm": "cart", "max_depth": 4}
    assert str(gaintree.fit(spread, **options).tree) == str(gaintree.fit(rows, **options).tree)
    with pytest.raises(DataError, match="'size' holds 'M', which is not among"):
        gaintree.fit(spread, ordered="size=S<L")
