"""Later rows, groups, and the notices of what may flatter a score."""

import datetime as dt
import json

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree.cli import main
from gaintree.errors import DataError
from tests.support import EXAMPLES, shared

QUICK = {"algorithm": "cart", "prune": None}


def daily(n=200):
    """Shuffled days of a target that drifts."""
    random = np.random.default_rng(0)
    days = [dt.date(2024, 1, 1) + dt.timedelta(day) for day in range(n)]
    x, noise = random.normal(size=(2, n))
    table = pl.DataFrame({"day": days, "x": x, "y": np.arange(n) / 20 + x + noise})
    return table[random.permutation(n)]


def leaks(notices):
    return [list(each.values["names"].values["first"].parts) for each in notices if "leak" in each]


@pytest.mark.parametrize("ignore", [(), "day"])
def test_the_later_rows_are_scored_by_a_tree_of_the_earlier(ignore):
    table = daily()
    found = gaintree.fit(table, ignore=ignore, **QUICK).evaluate(split_by="Day").to_dict()
    assert found["split"] == {"column": "day", "first": "2024-05-30", "earlier_rows": 150}
    is_later = pl.col("day") >= dt.date(2024, 5, 30)
    earlier = gaintree.fit(table.filter(~is_later), ignore=ignore, **QUICK)
    apart = gaintree.evaluate(earlier, table.filter(is_later)).to_dict()
    assert (found["rows"], found["r2"]) == (50, pytest.approx(apart["r2"]))


def test_an_ignored_column_is_read_by_the_options_and_its_blanks_are_left_out(tmp_path, capsys):
    path = tmp_path / "days.csv"
    path.write_text(
        "day,x,y\n01/04/2024,5,a\n02/03/2024,9,b\n05/05/2024,5,\n03/02/2024,5,a\nsoon,9,b\n"
    )
    fit = gaintree.fit(path, ignore="day", date_order="dmy", missing={"day": "soon"})
    found = fit.evaluate(split_by="day")
    assert found.split == ("day", "2024-04-01", 2)
    assert "no 'day', 1 in all" in found.notices[0]
    typed = "--ignore day --date-order dmy --missing day=soon --split-by day --format json"
    assert main(["evaluate", str(path), *typed.split()]) == 0
    assert json.loads(capsys.readouterr().out) == found.to_dict()


@pytest.mark.parametrize(
    "times",
    [
        [-1.5, 2, 9, 10],
        ["2023-Q3", "2023-Q4", "2024-Q1", "2024-Q2"],
        ["Q3 2023", "Q4 2023", "Q1 2024", "Q2 2024"],
        ["FY23 H1", "FY23 H2", "FY24 H1", "FY24 H2"],
        ["wave 8", "wave 9", "wave 10", "wave 11"],
        ["Jan", "March", "Apr", "Aug"],
        pl.Series(["old", "mid", "new", "next"], dtype=pl.Enum(["old", "mid", "new", "next"])),
    ],
)
def test_times_are_put_in_order(times):
    fit = gaintree.fit({"t": times, "x": [5, 9, 5, 9], "y": list("abab")}, **QUICK)
    assert [fit.evaluate(n, split_by="t").split.first for n in (2, 4)] == list(times[2:])


@pytest.mark.parametrize("times", [["north", "south"], ["Q4 23", "Q1 24"], ["2023 H1", "later"]])
def test_texts_with_no_plain_order_are_refused(times):
    fit = gaintree.fit({"t": times, "x": [5, 9], "y": list("ab")}, **QUICK)
    with pytest.raises(DataError, match="cannot tell the order"):
        fit.evaluate(split_by="t")


def test_a_tree_that_tests_a_date_is_scored_on_later_rows_too(tmp_path):
    fit = gaintree.fit(daily(), algorithm="cart", max_depth=3, prune=None)
    found = fit.evaluate(3)
    assert found.to_dict()["later"] == fit.evaluate(split_by="day").to_dict()
    assert found.later.scores.r2 < found.scores.r2 - 0.3
    assert "flatter" in found.notices[-1]
    assert "on later rows" in str(found)
    fit.report(tmp_path / "page.html", folds=3)
    assert f"{found.later.scores.r2:.3f}" in (tmp_path / "page.html").read_text("utf-8")
    assert gaintree.fit(daily(), ignore="day", **QUICK).evaluate(3).later is None


@pytest.mark.parametrize("name", ["ward", "patient_id"])
def test_neither_a_groups_rows_nor_its_number_teach_its_tree(name):
    random = np.random.default_rng(0)
    group = np.repeat(np.arange(80), 5)
    mark = random.random(80)[group] + random.random(400) / 1e4
    fit = gaintree.fit({name: group, "mark": mark, "y": group < 40}, **QUICK)
    assert fit.evaluate(5).scores.accuracy > 0.95
    found = fit.evaluate(5, group=name)
    assert found.scores.accuracy < 0.7
    assert found.to_dict()["group"] == name
    assert any("Learned without" in each for each in found.notices) == (name == "ward")


def test_blanks_are_one_group():
    table = {"g": ["u", "v", None, None], "x": [5, 9, 5, 9], "y": list("abab")}
    found = gaintree.fit(table, **QUICK).evaluate(group="g")
    assert found.n_folds == 3
    assert "2 in all, count as one group" in " ".join(found.notices)


def test_folds_without_events_are_marked_blanks():
    table = {"x": np.arange(40) % 7, "y": np.arange(40) < 2}
    fit = gaintree.fit(table, **QUICK)
    found = fit.evaluate(4)
    figures = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert [each["auc"] for each in figures["by_fold"]].count(None) == 2
    assert "leave out the 2 of 4 folds" in found.notices[-1]
    none = gaintree.evaluate(fit, {"x": [1, 2], "y": [False, False]})
    assert [none.to_dict()[name] for name in ("auc", "ks", "gains")] == [None] * 3
    assert "are blank" in none.notices[-1]
    assert str(none).splitlines()[3].split()[2:5] == ["-"] * 3


@pytest.mark.parametrize("options", [{}, {"max_depth": 2}, QUICK])
def test_the_parts_of_a_sum_are_said_to_leak(options):
    fit = gaintree.fit(shared("business", "bikes.csv"), **options)
    assert leaks(fit.notices) == leaks(fit.evaluate(2).notices) == [["'registered'", "'casual'"]]


def test_the_report_names_a_leak_once(tmp_path):
    gaintree.fit(shared("business", "bikes.csv")).report(tmp_path / "page.html", folds=2)
    assert (tmp_path / "page.html").read_text("utf-8").count("may leak") == 1


def test_a_cell_that_only_a_rare_event_fills_is_said_to_leak():
    random = np.random.default_rng(0)
    x, years = random.random((2, 20_000))
    n = random.poisson(years / 200)
    table = {"x": x, "years": years, "paid": np.where(n, random.random(len(n)), np.nan)}
    assert leaks(gaintree.fit(table | {"y": n > 0}, **QUICK).notices) == [["'paid'"]]
    rates = gaintree.fit(table | {"y": n}, exposure="years", max_leaf_nodes=4)
    assert leaks(rates.notices) == [["'paid'"]]


def test_a_large_generated_table_is_sampled_fairly():
    a, b = np.random.default_rng(0).random((2, 40_000))
    assert leaks(gaintree.fit({"a": a, "b": b, "y": a > 0.7}, **QUICK).notices) == [["'a'"]]


def test_noise_that_a_tree_learns_by_heart_is_no_leak():
    a, b, y = np.random.default_rng(0).random((3, 300))
    assert not leaks(gaintree.fit({"a": a, "b": b, "c": [1] * 300, "y": y}, **QUICK).notices)


@pytest.mark.parametrize("name", ["lenses", "watermelon", "churn"])
def test_the_examples_leak_nothing(name):
    assert not leaks(gaintree.fit(EXAMPLES / f"{name}.csv", algorithm="id3").notices)


def test_the_other_business_tables_leak_nothing():
    for name in json.loads(shared("business", "index.json").read_text()):
        fit = gaintree.fit(shared("business", f"{name}.csv"), max_depth=8, **QUICK)
        assert not leaks(fit.notices), name
