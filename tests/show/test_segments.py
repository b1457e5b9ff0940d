"""Segments, against group-bys, SciPy's intervals and simulation."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from scipy import stats

import gaintree
from gaintree import Tree
from gaintree.data.row import encode_row
from gaintree.errors import GaintreeError
from gaintree.tree.routing import trace
from tests.trees import random_model, random_rows

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")
SHARES = ["node", "rule", "rows", "share", "train_share"]
OPTIONS = {"event": {}, "mean": {}, "rate": {"exposure": "years"}}


def table(kind, seed, n=2000, drift=1.0):
    """Two telling columns and four of noise. `drift` multiplies the risk where `a` is high."""
    rng = np.random.default_rng(seed)
    columns = dict(zip("abcdef", rng.random((6, n)).round(3), strict=True))
    risk = 0.05 + 0.2 * drift * (columns["a"] > 0.7) + 0.1 * (columns["b"] > 0.5)
    if kind == "event":
        columns["y"] = np.where(rng.random(n) < risk, "bad", "good")
    elif kind == "mean":
        columns["y"] = risk * rng.lognormal(0, 1, n)
    else:
        columns["years"] = rng.uniform(0.1, 4, n)
        columns["y"] = rng.poisson(risk * columns["years"])
    return pl.DataFrame(columns)


def fitted(kind, rows, **options):
    options = {"algorithm": "cart", "prune": "none", "max_leaf_nodes": 4, **options}
    return gaintree.fit(rows, target="y", **OPTIONS[kind], **options).tree


def by_node(tree, rows):
    """Each segment's figures, with its own rows."""
    ends = tree.apply(rows)
    return [(each, rows.filter(ends == each["node"])) for each in tree.segments(rows).to_dicts()]


def test_an_events_figures():
    old, new = table("event", 0), table("event", 1, 900)
    tree, captured = fitted("event", old), 0
    figures = ["train_rate", "rate", "low", "high", "lift", "captured", "moved", "psi"]
    assert tree.segments(new).columns == [*SHARES, *figures]
    probabilities = []
    for found, rows in by_node(tree, new):
        trained = old.filter(tree.apply(old) == found["node"])
        events, all_events = (rows["y"] == "bad").sum(), (new["y"] == "bad").sum()
        share, before, captured = len(rows) / 900, len(trained) / 2000, captured + events
        assert found.pop("rule") == tree.node_rules()[found.pop("node")]
        low, high = stats.binomtest(events, len(rows)).proportion_ci(method="wilson")
        assert found == pytest.approx(
            {
                "rows": len(rows),
                "share": share,
                "train_share": before,
                "moved": False,
                "train_rate": (trained["y"] == "bad").mean(),
                "rate": events / len(rows),
                "low": low,
                "high": high,
                "lift": events / all_events / share,
                "captured": captured / all_events,
                "psi": (share - before) * np.log(share / before),
            }
        )
        probabilities.append(tree.predict_proba(rows)[0, 0])
    assert probabilities == sorted(probabilities, reverse=True)


@pytest.mark.parametrize("offset", [0, 1e6, -5])
def test_a_means_interval_is_students(offset):
    old, new = (table("mean", seed).with_columns(pl.col("y") + offset) for seed in (0, 1))
    for found, rows in by_node(fitted("mean", old, min_samples_leaf=50), new):
        expected = [rows["y"].mean(), *stats.ttest_1samp(rows["y"], 0).confidence_interval()]
        assert [found["mean"], found["low"], found["high"]] == pytest.approx(expected, abs=1e-8)
        assert (found["lift"] is None) == (offset < 0)


def test_a_rates_interval_is_exact_and_its_shares_are_of_exposure():
    new = table("rate", 1)
    for found, rows in by_node(fitted("rate", table("rate", 0), min_samples_leaf=50), new):
        events, years = rows["y"].sum(), rows["years"].sum()
        assert (found["rows"], found["events"]) == (len(rows), events)
        expected = years, years / new["years"].sum(), events / years
        assert (found["exposure"], found["share"], found["rate"]) == pytest.approx(expected)
        assert stats.poisson.sf(events - 1, found["low"] * years) == pytest.approx(0.025)
        assert stats.poisson.cdf(events, found["high"] * years) == pytest.approx(0.025)


def test_counts_that_come_in_clumps_have_wider_intervals():
    old, new = (table("rate", seed).with_columns(pl.col("y") * 20) for seed in (0, 1))
    found = fitted("rate", old, min_samples_leaf=200).segments(new)
    plain = fitted("rate", table("rate", 0), min_samples_leaf=200).segments(table("rate", 1))
    assert not found["moved"].any()
    assert (found["high"] / 20).to_list() == pytest.approx(plain["high"].to_list(), rel=0.1)


def test_an_estimator_is_given_its_targets_and_weights():
    rows = table("rate", 0)
    X, rates = rows.drop("y", "years").to_numpy(), rows["y"] / rows["years"]
    estimator = gaintree.TreeRegressor(criterion="poisson", max_depth=2)
    tree = estimator.fit(X, rates, sample_weight=rows["years"]).tree_
    found = tree.segments(X, rates, weight=rows["years"])
    assert found["rate"].to_list() == pytest.approx(found["train_rate"].to_list())
    assert (found["rows"].sum(), found["events"].sum()) == (2000, rows["y"].sum())


@pytest.mark.parametrize("kind", OPTIONS)
@pytest.mark.parametrize("size", [{"algorithm": "auto"}, {"max_leaf_nodes": 24}], ids=str)
def test_moved_is_rare_on_fresh_rows_and_marks_real_drift(kind, size):
    alarms = 0
    for seed in range(6):
        tree = fitted(kind, table(kind, seed), **size)
        alarms += sum(tree.segments(table(kind, 10 * seed + at))["moved"].any() for at in (7, 8, 9))
    assert alarms <= 1
    tree, drifted = fitted(kind, table(kind, 0)), table(kind, 99, drift=3)
    moved = [
        (rows["a"].min(), each["rows"]) for each, rows in by_node(tree, drifted) if each["moved"]
    ]
    assert min(moved)[0] > 0.65
    assert sum(rows for _, rows in moved) > 250


@pytest.mark.parametrize("kind", OPTIONS)
def test_a_count_is_copies_but_a_surveys_weight_is_no_evidence(kind, tmp_path):
    def coarse(rows):
        return rows.select(pl.col("a", "b") > 0.6, pl.col("^years$").ceil(), "y")

    old, new = (coarse(table(kind, seed, 500)) for seed in (0, 1))
    if kind == "mean":
        old, new = (each.with_columns(pl.col("y").round(1)) for each in (old, new))
    tree, counts = fitted(kind, old), np.arange(500) % 4 * 10
    copies = new[np.repeat(np.arange(500), counts)]
    assert_frame_equal(tree.segments(new, weight=counts), tree.segments(copies))
    counts = new.with_columns(w=counts)
    counts.write_csv(tmp_path / "counts.csv")
    assert_frame_equal(tree.segments(tmp_path / "counts.csv", weight="w"), tree.segments(copies))

    tree, new = fitted(kind, table(kind, 0)), table(kind, 1, 500)
    whole, thirds = (tree.segments(new, weight=np.arange(500) / unit) for unit in (1, 3))
    assert_frame_equal(whole["low", "high"], thirds["low", "high"])
    old, new = (each.with_columns(w=2500.0) for each in (table(kind, 0), new))
    surveyed = fitted(kind, old, weight="w").segments(new, weight="w")
    sizes = ["rows", "exposure", "events"]
    assert_frame_equal(*(each.drop(sizes, strict=False) for each in (surveyed, tree.segments(new))))


@settings(max_examples=12, deadline=None)
@given(st.integers(0, 10**6), st.booleans(), st.booleans(), st.integers(1, 25), st.integers(1, 60))
def test_rows_are_shared_as_prediction_shares_them(seed, blend, regression, n_leaves, n_rows):
    model = random_model(seed, blend=blend, regression=regression, n_leaves=n_leaves)
    rows, expected = random_rows(model, n_rows, seed), np.zeros(len(model.nodes))
    for row in rows.to_dicts():
        for visit in trace(model, encode_row(model, row)):
            expected[visit.node] += visit.weight * visit.answers
    target = ([1.5, 0.0, None] if regression else ["no", "yes", None]) * n_rows
    found = Tree(model).segments(rows, target[:n_rows])
    assert found["rows"].to_list() == pytest.approx(expected[found["node"]])
    assert found["rows"].sum() == pytest.approx(n_rows)
    assert (model.nodes.n_children[found["node"]] == 0).sum() == n_leaves
    assert found.select(pl.selectors.float().is_finite().all()).row(0).count(False) == 0
    assert (found["psi"] >= 0).all()


def test_a_blending_tree_finds_its_training_rows_unchanged():
    rows = table("event", 0, drift=4).with_columns(a=pl.when(pl.col("c") > 0.3).then("a"))
    found = gaintree.fit(rows, target="y", algorithm="c45", prune="none").tree.segments(rows)
    assert len(found) > 2
    assert found["rate"].to_list() == pytest.approx(found["train_rate"].to_list())
    assert found["psi"].sum() == pytest.approx(0)


def test_an_empty_leaf_is_blank_and_the_index_is_finite():
    old = table("event", 0)
    found = fitted("event", old).segments(old.filter(pl.col("a") < 0.6))
    first = found.row(0, named=True)
    assert (first["rows"], first["share"], first["captured"]) == (0, 0, 0)
    assert {first[name] for name in ("rate", "low", "high", "lift", "moved")} == {None}
    assert 0.25 < found["psi"].sum() < 5


def test_blank_targets_count_only_in_the_shares(caplog):
    tree, new = fitted("event", table("event", 0)), table("event", 1)
    some = new.with_columns(y=pl.when(pl.col("c") > 0.5).then("y"))
    found, bare = tree.segments(some), tree.segments(new.drop("y"))
    assert bare.columns == [*SHARES, "train_rate", "psi"]
    assert_frame_equal(found[bare.columns], bare)
    assert_frame_equal(found["rate", "low"], tree.segments(some.drop_nulls())["rate", "low"])
    assert_frame_equal(tree.segments(new.with_columns(y=None)), bare)
    assert "'y' is blank in 2,000 of 2,000 rows" in caplog.text


def test_with_more_classes_the_rate_is_of_the_event_or_of_each_answer(caplog):
    old = pl.DataFrame({"x": list("ppppqqq"), "y": list("aaabccc")})
    new = pl.DataFrame({"x": list("ppqqq"), "y": ["a", "b", "c", "b", "other"]})
    tree = gaintree.fit(old, algorithm="id3").tree
    with pytest.warns(UserWarning, match="'other'"):
        found = tree.segments(new)
    assert found["prediction", "train_rate", "rate"].rows() == [("c", 1, 1 / 3), ("a", 0.75, 0.5)]
    assert found["lift"].to_list() == pytest.approx([5 / 3, 2.5])
    assert "own answer (event=..." in caplog.text
    assert tree.segments(new, event="b")["rule", "rate"].rows() == [
        ("x = p", 0.5),
        ("x = q", 1 / 3),
    ]


def test_a_tree_without_counts_and_rows_that_end_at_a_test():
    tree = Tree.from_dict({"x": {"p": "no", "q": "yes"}})
    found = tree.segments({"x": ["p", "q", "r"]}, ["no", "no", "yes"])
    assert set(found["rule", "rate"].rows()) == {("x = p", 0), ("x = q", 0), ("x not in {p, q}", 1)}
    assert set(found["train_share", "train_rate", "psi", "moved"].rows()) == {(None,) * 4}


@pytest.mark.parametrize("as_file", [False, True])
@pytest.mark.parametrize(
    ("kind", "change", "options", "reason"),
    [
        ("event", {}, {"event": "ugly"}, "the classes are 'bad', 'good'"),
        ("event", {}, {"target": "z"}, "'z'"),
        ("event", {}, {"target": ["bad"]}, "has 20 rows, but target has 1"),
        ("event", {}, {"exposure": "f"}, "for a tree of rates"),
        ("event", {"y": pl.lit("B")}, {}, "none of the tree's classes"),
        ("event", {"w": -1}, {"weight": "w"}, "is negative"),
        ("mean", {}, {"event": "bad"}, "needs classes"),
        ("mean", {"y": np.inf}, {}, "infinity"),
        ("rate", {"years": -1}, {}, "'years' is blank, negative or infinite"),
        ("rate", {"years": 0, "y": 0}, {}, "exposure is zero"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(tmp_path, as_file, kind, change, options, reason):
    tree, new = (
        fitted(kind, table(kind, 0, 100), max_depth=1),
        table(kind, 1, 20).with_columns(**change),
    )
    new.write_parquet(path := tmp_path / "new.parquet")
    with pytest.raises(GaintreeError, match=reason):
        tree.segments(path if as_file else new, **options)
