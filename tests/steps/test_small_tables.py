"""What steps add on a small table, and the table of subtrees: against books and brute force."""

from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import gaintree
from gaintree import TreeClassifier, TreeRegressor
from gaintree.tree.views import depth_first
from tests.steps.test_figures import entropy, mixed
from tests.support import dataset


def book(name, **options):
    return gaintree.fit(gaintree.example(name), **options)


def split_of(fit, column, node=0):
    candidates = fit.steps(node=node).nodes[0].search.candidates
    return next(each.split for each in candidates if each.column.name == column)


def test_mitchells_cuts():
    cuts = split_of(book("temperature", algorithm="id3"), "Temperature").alternatives
    gains = {each.conditions[0].threshold: round(each.gain, 3) for each in cuts}
    assert (len(gains), gains[54], gains[85]) == (5, 0.459, 0.191)


def test_hans_groupings():
    fit = book("buys_computer", algorithm="cart", prune=None)
    ways = split_of(fit, "income").alternatives
    indices = {min((it.levels for it in each.conditions), key=len): each for each in ways}
    rounded = {level: round(each.remainder, 3) for (level,), each in indices.items()}
    assert rounded == {"high": 0.443, "medium": 0.458, "low": 0.45}
    assert "{middle_aged} | {senior, youth}  4 | 10  0 | 5  4 | 5       0.357" in str(fit.steps())


def test_tans_cuts():
    cuts = split_of(book("tan_default", algorithm="cart"), "Annual Income").alternatives
    indices = [0.4, 0.375, 0.343, 0.417, 0.4, 0.3, 0.343, 0.375, 0.4]
    assert [round(each.remainder, 3) for each in cuts] == indices


def test_zhous_fractional_rows():
    text = str(book("watermelon2a", algorithm="id3").steps(max_depth=1))
    assert "Blank in 2 rows {8, 10}" in text
    assert "D = {1–6, 15} + 0.47·{8, 10}\n" in text
    assert "D = {7, 9, 13, 14, 17} + 0.33·{8, 10}\n" in text


def test_a_table_that_numbers_its_rows():
    navel = split_of(book("watermelon2_train", algorithm="id3"), "脐部")
    assert sorted([*part.members] for part in navel.parts) == [
        [1, 2, 3, 14],
        [6, 7, 15, 17],
        [10, 16],
    ]


def test_rows_that_are_left_out_keep_their_places():
    table = pl.DataFrame(
        {"x": [*"aabbabb"], "w": [1.0, 1, 0, 2.5, 1, 1, 1], "y": [*"ppqq", None, *"rq"]}
    )
    fit = gaintree.fit(table, algorithm="id3", weight="w", class_weight={"r": 0})
    members = [steps.rows.members for steps in fit.steps().nodes]
    assert members == [{1: 1, 2: 1, 4: 2.5, 7: 1}, {1: 1, 2: 1}, {4: 2.5, 7: 1}]


def impurity(y, members, criterion):
    """Times the rows' weight."""
    targets, weights = y[[number - 1 for number in members]], np.array([*members.values()])
    if criterion == "squared_error":
        return weights @ (targets - np.average(targets, weights=weights)) ** 2
    shares = np.bincount(targets, weights) / weights.sum()
    return weights.sum() * (1 - shares @ shares if criterion == "gini" else entropy(shares))


def two_way_gains(cells, y, members, criterion, places_blanks):
    known = {n: weight for n, weight in members.items() if cells[n - 1] is not None}
    values = cells[[n - 1 for n in known]].unique().sort().to_list()
    firsts = [values[:size] for size in range(1, len(values))]
    if cells.dtype == pl.String:
        sizes = range(len(values) - 1)
        firsts = [[values[0], *it] for size in sizes for it in combinations(values[1:], size)]
    if places_blanks and known != members:
        known, firsts = members, [*firsts, *([*it, None] for it in firsts), values]
    for first in firsts:
        sides = [{n: w for n, w in known.items() if (cells[n - 1] in first) == on} for on in (0, 1)]
        left = sum(impurity(y, side, criterion) for side in sides)
        yield (impurity(y, known, criterion) - left) / sum(members.values())


@settings(max_examples=20)
@given(
    st.integers(0, 999),
    st.sampled_from(
        [("id3", "entropy"), ("c45", "entropy"), ("cart", "gini"), ("auto", "squared_error")]
    ),
    st.sampled_from([None, 3]),
)
def test_rows_and_alternatives_by_brute_force(seed, method, least):
    algorithm, criterion = method
    X, y = mixed(seed, 18, regression=algorithm == "auto")
    weights = np.random.default_rng(seed).choice([0, 1, 1, 2.5], len(y))
    estimator = TreeRegressor if algorithm == "auto" else TreeClassifier
    model = estimator(algorithm=algorithm, criterion=criterion, min_samples_leaf=least, prune=None)
    is_binary = algorithm in {"cart", "auto"}
    for steps in model.fit(X, y, weights).steps(X, y, weights, max_depth=1).nodes:
        members = steps.rows.members
        assert impurity(y, members, criterion) / steps.rows.weight == pytest.approx(
            steps.rows.impurity
        )
        for each in steps.search.candidates if steps.search else ():
            if not (split := each.split):
                continue
            listed = [*(part.members for part in split.parts), split.shared_members]
            assert sum(map(Counter, listed), Counter()) == members
            sizes = [sum(it.values()) for it in listed]
            assert sizes == pytest.approx([*(part.weight for part in split.parts), split.shared])
            if not is_binary and not split.gap:
                continue
            expected = two_way_gains(X[each.column.name], y, members, criterion, is_binary)
            found = split.alternatives
            assert sorted(it.gain for it in found) == pytest.approx(sorted(expected), abs=1e-9)
            assert [it.gain for it in found if it.standing == "best"] == pytest.approx([split.gain])
            if algorithm != "c45":
                small = [
                    min(part.weight for part in it.parts) < (least or 0) - 1e-6 for it in found
                ]
                assert [it.standing == "not allowed" for it in found] == small


@pytest.mark.parametrize("alpha", [None, 0, 0.02])
@pytest.mark.parametrize("regression", [False, True])
def test_subtrees_are_scikit_learns(alpha, regression):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(120, 2)).astype(np.float32), rng.uniform(1, 2, 120)
    y = X[:, 0] + rng.normal(size=120)
    y = y if regression else y > 0
    ours, theirs = (
        (TreeRegressor, DecisionTreeRegressor)
        if regression
        else (TreeClassifier, DecisionTreeClassifier)
    )
    model = ours(algorithm="cart", ccp_alpha=alpha, max_depth=4).fit(X, y, weights)
    worked = model.steps(X, y, weights, max_depth=0)
    path = theirs(max_depth=4).cost_complexity_pruning_path(X, y, weights)
    assert [each.alpha for each in worked.subtrees] == pytest.approx(path.ccp_alphas[::-1])
    assert [each.cost for each in worked.subtrees] == pytest.approx(path.impurities[::-1])
    for each in worked.subtrees:
        pruned = theirs(max_depth=4, ccp_alpha=each.alpha * 1.000001).fit(X, y, weights)
        error = np.average((pruned.predict(X) * 1.0 - y) ** 2, weights=weights)
        assert (each.leaves, each.error) == (pruned.get_n_leaves(), pytest.approx(error))
    (kept,) = [line for line in str(worked).splitlines() if line.endswith("  kept")]
    assert int(kept.split()[1]) == model.get_n_leaves()


@pytest.mark.parametrize("options", [{}, {"max_leaf_nodes": 6}, {"algorithm": "cart"}], ids=str)
def test_subtrees_are_the_ones_that_were_validated(options):
    X, y = dataset("credit-g")
    model = TreeClassifier(**options).fit(X, y)
    worked, path = model.steps(X, y, max_depth=0), model.pruning_path_
    found = [(each.alpha, each.leaves, each.validated_error) for each in worked.subtrees]
    assert found[::-1] == list(zip(path.alphas, path.leaves, path.errors, strict=True))
    assert worked.subtrees[::-1][path.chosen].error == pytest.approx(1 - model.score(X, y))
    assert len(str(worked).partition("Cost-complexity pruning")[2].splitlines()) < 35
    assert worked.nodes[0].rows.members is None


def test_the_root_says_when_chance_made_it_a_leaf():
    for algorithm in ("auto", "cart"):
        fit = book("playtennis", algorithm=algorithm)
        assert ("more than chance might" in str(fit.steps(node=0))) == (algorithm == "auto")


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_a_given_root_does_not_claim_to_win(algorithm):
    fit = book("playtennis", algorithm=algorithm, first="Temperature")
    worked = fit.steps(max_depth=0)
    text = str(worked)
    assert "Temperature was given as the root's column" in text
    assert "The highest" not in text
    assert "Pruning:" not in text
    assert all(each.leaves > 1 for each in worked.subtrees)
    assert "was given" not in str(fit.split(0, "Wind").steps(max_depth=0))


def test_sayads_standard_deviation_reduction():
    fit = book("hours_played", algorithm="id3", task="regression", textbook=True)
    assert round(split_of(fit, "Outlook").sd_reduction, 2) == 1.66
    assert "SDR(D, Outlook) = 9.321 − (5/14·7.782 + 4/14·3.491 + 5/14·10.87) = 1.662" in str(
        fit.steps()
    )


def test_an_empty_branch_is_worked_in_its_place():
    fit = book("watermelon", algorithm="id3", textbook=True)
    worked = fit.steps()
    assert [each.index for each in worked.nodes[1:]] == [
        branch.node.index for branch in depth_first(fit.tree.model)
    ]
    assert [each.answer for each in worked.nodes if each.stop == "empty"] == ["是"]
    assert "Split on 色泽 into 3 branches" in str(worked)
    pruned = book("watermelon", algorithm="id3", textbook=True, ccp_alpha=1).steps()
    assert "Split on 色泽 into 3 branches" in str(pruned)


def test_monotone_columns():
    X = pl.DataFrame({"x": [1, 2, 3, 4, 5, 6], "z": [6, 5, 4, 3, 2, 1]})
    y = [15.0, 1, 2, 3, 20, 21]
    model = TreeRegressor(algorithm="cart", prune=None, monotonic_cst=[1, 0], max_depth=1)
    cuts = model.fit(X, y).steps(X, y).nodes[0].search.candidates[0].split.alternatives
    assert [each.standing for each in cuts] == ["wrong way", "worse", "worse", "best", "worse"]
    root = model.set_params(monotonic_cst=[1, 1]).fit(X, sorted(y)).steps(X, sorted(y)).nodes[0]
    assert root.search.candidates[1].status == "no monotone split"


def test_a_pooled_answer_is_marked():
    X, y = mixed(0, regression=True)
    model = TreeRegressor(algorithm="cart", prune=None, monotonic_cst={"x": 1}).fit(X, y)
    leaves = [each for each in model.steps(X, y, max_depth=99).nodes if each.stop]
    moved = [each.answer != pytest.approx(each.rows.mean) for each in leaves]
    assert any(moved)
    assert [each.is_pooled for each in leaves] == moved
