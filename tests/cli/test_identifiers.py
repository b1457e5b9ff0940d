"""Which columns the commands leave out as labels of rows, and which they must not."""

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree.workflow.identifiers import find_identifiers
from tests.support import EXAMPLES, shared


def drawn(low, high, n, seed=0):
    return np.random.default_rng(seed).integers(low, high + 1, n).tolist()


def shuffled(cells):
    return np.random.default_rng(0).permutation(list(cells)).tolist()


def emails(numbers):
    return [f"person{number}@example.com" for number in numbers]


LABELS = {
    "names": ("who", ["ann", "bo", "cy", "di"]),
    "a short counter": ("n", [1, 2, 3, 4]),
    "a short counter with a gap": ("n", [1, 2, 3, 5, 6, 7, 8]),
    "a short counter with a repeat": ("n", [*range(1, 11), 10]),
    "a counter of floats with a blank": ("n", [*map(float, range(30)), None]),
    "a shuffled counter": ("n", shuffled(range(1, 21))),
    "a long shuffled counter": ("n", shuffled(range(50_000))),
    "a quarter of a shuffled counter": ("n", shuffled(range(800))[:200]),
    "a filtered counter": ("n", sorted(shuffled(range(1, 201))[:100])),
    "a counter from 5001, twice entered": ("n", shuffled([*range(5001, 5101), 5007, 5050])),
    "a falling counter": ("n", list(range(60, 0, -1))),
    "an index that restarts": ("Unnamed: 0", [*range(8)] * 4),
    "an id that restarts": ("No.", [*range(1, 11)] * 3),
    "a few named ids": ("PassengerId", [9, 2, 70, 4]),
    "a few named ids in Chinese": ("学号", [9, 2, 70, 4]),
    "repeating text ids": ("customer_id", [f"C{n}" for n in drawn(1, 60, 400)]),
    "ids that change late": ("user_id", [n // 1000 for n in range(60_000)]),
    "addresses with repeats": ("contact", emails([*range(180), *range(20)])),
    "addresses with blanks": ("contact", emails(range(120)) + [None] * 80),
    **{
        name: (name, drawn(1000, 1080, 400))
        for name in (
            "customer_id",
            "userId",
            "Order No.",
            "编号",
            "CUSTOMERID",
            "用户ID",
            "InvoiceNo",
        )
    },
}
INPUTS = {
    "a few words": ("who", ["ann", "bo", "cy", "ann"]),
    "a few notes": ("note", ["a", "b", "c", "d"] + [None] * 96),
    "towns that only start distinct": ("town", [f"t{n % 5000}" for n in range(50_000)]),
    "a dozen shops": ("store_id", drawn(1, 12, 400)),
    "a dozen shops in turn": ("store_id", [*range(1, 13)] * 2),
    "45 shops in a long table": ("store_id", drawn(1, 45, 6000)),
    "a repeating id in a tiny table": ("id", [9, 2, 9, 4]),
    "a few amounts": ("paid", [9, 2, 70, 4]),
    "fractions": ("x", [0.5, 1.5, 2.5, 3.5]),
    "sorted temperatures": ("t", [40, 48, 60, 72, 80, 90]),
    "sorted amounts": ("v", sorted(drawn(1, 5000, 1000))),
    "years": ("v", list(range(1990, 2024))),
    "ages": ("v", shuffled(range(18, 66))),
    "ages from birth": ("Age", list(range(100))),
    "hours of a day": ("hour", list(range(24))),
    "a cycle": ("v", [*range(1, 32)] * 12),
    "even steps": ("v", list(range(0, 1000, 5))),
    "blanks": ("id", pl.Series([None] * 30, dtype=pl.Float64)),
    **{
        name: (name, drawn(0, 150, 400))
        for name in ("paid", "no_of_kids", "humid", "air_quality_index", "NO", "order_num", "bid")
    },
}


@pytest.mark.parametrize(("name", "cells"), LABELS.values(), ids=LABELS)
def test_labels_are_found(name, cells):
    assert name in find_identifiers(pl.DataFrame({name: cells}))


@pytest.mark.parametrize(("name", "cells"), INPUTS.values(), ids=INPUTS)
def test_inputs_stay(name, cells):
    assert not find_identifiers(pl.DataFrame({name: cells}))


def test_measurements_are_hardly_ever_taken_for_counters():
    """Flat distributions repeat least, so they are the likeliest to be mistaken."""
    alarms = [
        find_identifiers(pl.DataFrame({f"v{at}": drawn(1, n * k, n, at) for at in range(100)}))
        for n in (10, 20, 50, 100, 300)
        for k in (1, 2, 4, 8)
    ]
    assert sum(map(len, alarms)) <= 2000 / 400


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -3), slice(7, 9)])
def test_the_row_number_is_not_the_tree(run, rows):
    table = pl.read_csv(EXAMPLES / "watermelon.csv")[rows].write_csv()
    _, out, err = run("fit", table, "-a", "id3")
    assert "编号" not in out
    assert "Left out '编号'" in err
    assert "Left out" not in run("fit", table, "--keep", "编号").err


def test_one_repeated_row_does_not_make_the_id_the_tree(run):
    err = run("fit", shared("faults", "id_one_duplicate.csv"), "-o", "m.json").err
    assert "Left out 'id': different on nearly every row" in err
    rows = run("predict", "m.json", shared("faults", "id_new.csv")).rows
    assert [row[-1] for row in rows[1:]] == ["b", "b", "a"]


def test_a_counter_with_gaps_is_left_out(run):
    assert "Left out 'Rank'" in run("fit", shared("faults", "counter_with_gaps.csv")).err


def test_a_nameless_index_that_restarts_is_left_out(run):
    table = ",x,y\n" + "".join(f"{n % 10},{n % 3},{n % 10 < 5}\n" for n in range(30))
    assert "a numbering of the rows, like an identifier (--keep" in run("gains", table).err


def test_the_only_input_is_kept_though_it_counts(run):
    table = "id,x,y\n" + "".join(f"{n + 70},{n},{n // 6}.5\n" for n in range(1, 11))
    _, out, err = run("fit", table, "-a", "cart", "--prune", "none")
    assert ("x <= 5" in out, "Kept 'x'" in err, "Left out 'id'" in err) == (True, True, True)


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("datasets", set()),
        ("business", {"instant"}),
        ("textbooks", {"编号", "RID", "ID", "Day", "x"}),
    ],
)
def test_real_tables_lose_only_their_labels(folder, expected):
    tables = map(gaintree.read_table, shared(folder).glob("*.csv"))
    found = {name for table in tables for name in find_identifiers(table[:, :-1])}
    assert found == expected


@pytest.mark.parametrize("dtype", [pl.Enum(emails(range(40))), pl.Binary, pl.Object])
def test_labels_of_any_type_stay_out_of_the_model(dtype):
    who = pl.Series(emails(range(40)), dtype=dtype, strict=False)
    fit = gaintree.fit(pl.DataFrame({"who": who, "g": [0, 1] * 20, "y": ["a"] * 20 + ["b"] * 20}))
    assert "example.com" not in str(fit.tree)
    assert any("Left out 'who'" in notice for notice in fit.notices)
