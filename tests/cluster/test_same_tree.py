"""A cluster learns the tree that memory does, however the rows are partitioned."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gaintree
from gaintree.data.encode import training_table
from gaintree.learn import fitting
from gaintree.learn.settings import Settings
from gaintree.learn.stages import cost_complexity
from gaintree.learn.verdicts import RAISED
from tests.cluster.tables import assert_as_in_memory, frame, partitioned
from tests.learn.brute_force import as_rates
from tests.learn.test_exactness import assert_same_tree
from tests.support import dataset, library

pytestmark = pytest.mark.usefixtures("spread_out")
UNPRUNED = {"algorithm": "cart", "prune": None}


@pytest.fixture
def one_fold(monkeypatch):
    """Validates on one fold, as a large table does."""
    monkeypatch.setattr(cost_complexity, "HOLD_OUT_ROWS", 0)


@pytest.mark.parametrize("n_partitions", [1, 7, 64])
def test_sorted_rows_an_empty_partition_and_a_late_level_and_class(n_partitions):
    table = frame(1, 1500, 2).drop(columns="w").sort_values(["y", "smooth"])
    table.iloc[-12:, table.columns.get_loc("four")] = "a late level"
    table.iloc[-9:, table.columns.get_loc("y")] = -1
    sizes = 1
    if n_partitions > 1:
        sizes = np.diff(np.linspace(0, 1500, n_partitions).astype(int)).tolist()
        sizes.insert(n_partitions // 2, 0)
    model = assert_as_in_memory(table, sizes, **UNPRUNED)
    assert model.classes_.tolist() == [-1, 0, 1]
    assert model.tree_.columns[4].levels[0] == "a late level"


@pytest.mark.usefixtures("one_fold")
@pytest.mark.parametrize(
    ("n_classes", "weighted", "options"),
    [
        (2, False, {"algorithm": "auto"}),
        (0, True, {"algorithm": "auto"}),
        (5, True, {"algorithm": "cart", "class_weight": "balanced"}),
        (0, False, {"algorithm": "cart", "prune": "reduced_error"}),
        (2, False, {"algorithm": "auto", "monotonic_cst": {"hint": 1, "smooth": -1}, "event": 1}),
        (0, True, {**UNPRUNED, "max_depth": 5, "monotonic_cst": {"hint": 1}, "first": "noise"}),
        (3, False, {"algorithm": "id3"}),
        (0, False, {"algorithm": "id3", "prune": "early_stopping", "max_depth": 2}),
        (2, True, {"algorithm": "id3", "criterion": "gain_ratio", "max_depth": 4}),
        (3, False, {**UNPRUNED, "max_leaf_nodes": 12, "min_samples_leaf": 40}),
        (3, False, {**UNPRUNED, "max_features": 2, "class_weight": {1: 0, 2: 3}}),
    ],
)
def test_recipes(n_classes, weighted, options):
    table = frame(2, 2500, n_classes, weighted=weighted)
    table["whole"] = np.where(table.index < 2000, table.index % 3, 7)
    table["hint"] = table["y"] * np.sign(table["noise"] + 0.5) + np.sin(table.index)
    assert_as_in_memory(table, 3, regression=not n_classes, **options)


@pytest.mark.usefixtures("one_fold")
@pytest.mark.parametrize("options", [UNPRUNED, {"algorithm": "auto"}], ids=str)
def test_rates(options):
    table = frame(2, 2500, 0, weighted=True)
    table["y"], table["w"] = as_rates(table["y"], table["w"], 2, mean=5)
    assert_as_in_memory(table, 3, regression=True, criterion="poisson", **options)


@settings(max_examples=4)
@given(
    seed=st.integers(0, 10**6),
    cuts=st.lists(st.integers(0, 900), max_size=3),
    n_classes=st.sampled_from([0, 2, 4]),
)
def test_any_partitioning(seed, cuts, n_classes):
    table, sizes = frame(seed, 900, n_classes, weighted=True), np.diff([0, *sorted(cuts), 900])
    assert_as_in_memory(table, sizes, regression=not n_classes, **UNPRUNED)


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
@pytest.mark.parametrize("n_distinct", [380, 900])
def test_copies_in_other_partitions_are_no_evidence(algorithm, n_distinct):
    table = frame(3, n_distinct, 2, weighted=True).sample(3000, replace=True, random_state=0)
    table["y"] = (table["noise"] > 0.5) ^ (table["six"] < "c") & (table["four"] != "x")
    assert_as_in_memory(table, 2, algorithm=algorithm, max_depth=3)


def test_a_frequency_tables_cases_are_dealt_across_partitions():
    table = frame(3, 3000, 2)[["six", "four"]]
    table["y"] = (table["six"] < "c") ^ (table["four"] == "x") ^ (table.index % 7 == 0)
    assert_as_in_memory(table, 3, algorithm="cart")


def test_weightless_partitions_and_their_levels_are_dropped():
    table = frame(4, 1200, 2, weighted=True)
    table.loc[:399, "w"], table.loc[:99, "four"] = 0.0, "weightless"
    model = assert_as_in_memory(table.assign(w=table["w"] / 100), 3, **UNPRUNED)
    assert "weightless" not in model.tree_.columns[4].levels


def test_small_differences_of_large_targets():
    table = frame(5, 3000, 0)
    table["y"] = 1e9 + table["y"] * 1e-3
    assert_as_in_memory(table, 3, regression=True, max_depth=4, **UNPRUNED)


def test_neighbouring_doubles_and_the_widest_range():
    steps = np.random.default_rng(0).integers(400, size=3000)
    table = pd.DataFrame({"near": 1 + steps * 2.0**-52, "far": (steps - 200) * 8e305})
    table["y"] = (steps > 133) ^ (steps > 301) ^ (np.arange(3000) % 9 == 0)
    for column in ("near", "far"):
        assert_as_in_memory(table[[column, "y"]], 2, max_depth=2, **UNPRUNED)


def test_kinds_of_column():
    random, sizes = np.random.default_rng(0), ["S", "M", "L", "XL"]
    rank, code, day = random.integers([[4], [400], [900]], size=(3, 1800))
    rank[:600] = 3
    table = pd.DataFrame(
        {
            "size": pd.Categorical.from_codes(rank, sizes, ordered=True),
            "code": code,
            "day": np.datetime64("2020-01-01") + day,
            "late": pd.Series(["p", "q"] * 900, dtype=object).where(np.arange(1800) > 700, None),
            "flag": day % 2 == 0,
        }
    )
    table["y"] = np.where((rank % 2 == 0) ^ (day > 400) ^ (code % 7 == 0), "yes", "no")
    model = assert_as_in_memory(table, 3, categorical_features=["code"], **UNPRUNED)
    assert model.tree_.columns[0].levels == tuple(sizes)


def test_nodes_gathered_whole_are_binned_on_their_worker():
    table = frame(6, 100_000, 2)
    with library("dask.config").set({"gaintree.worker-rows": 99_000}):
        assert_as_in_memory(table, 2, max_features=4, min_samples_leaf=500, **UNPRUNED)


def test_a_table_that_suits_one_worker():
    assert_as_in_memory(frame(7, 450, 3), [200, 0, 250], algorithm="c45")


@pytest.mark.parametrize("name", ["soybean", "hypothyroid"])
def test_c45_raises_subtrees(name):
    X, y = dataset(name)
    learned = fitting.fit_table(training_table(X, y, regression=False), Settings(algorithm="c45"))
    assert (np.concatenate(learned.verdicts)["outcome"] == RAISED).any()
    assert_as_in_memory(X.to_pandas().assign(y=y.to_pandas()), 2, algorithm="c45")


def test_the_tables_order_and_validation_rows():
    table, other = (frame(seed, 600, 3).drop(columns="w") for seed in (4, 5))
    options = {"algorithm": "c45", "textbook": True, "prune": "reduced_error", "max_depth": 3}
    expected, found = (
        gaintree.fit(each, validation=other, **options) for each in (table, partitioned(table, 7))
    )
    assert found.tree.classes == tuple(table["y"].unique())
    assert found.summary() == expected.summary()
    assert_same_tree(found.tree, expected.tree)
