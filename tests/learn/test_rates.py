"""The Poisson criterion is exact, and the default tree weighs events, not exposure."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mean_poisson_deviance
from sklearn.tree import DecisionTreeRegressor

from gaintree import DataError, ParameterError, TreeClassifier, TreeRegressor
from gaintree.learn.config import Config
from gaintree.learn.criteria.poisson import POISSON
from gaintree.learn.growth import grower
from gaintree.learn.tallies import tally_of
from tests.learn.brute_force import as_rates, check_tree, losses, random_table, row_sums
from tests.learn.test_exactness import assert_same_tree
from tests.support import shared

UNPRUNED = {"algorithm": "cart", "prune": None}


def fitted(X, rates, exposure=None, **options):
    return TreeRegressor(criterion="poisson", **options).fit(X, rates, exposure).tree_


def policies(n_rows, seed=0):
    """Two zones and ten ages. Half the policies run a full year, so many rows are alike."""
    random = np.random.default_rng(seed)
    zone, age = random.integers(2, size=n_rows), random.integers(10, size=n_rows)
    years = np.minimum(random.integers(1, 730, n_rows), 365) / 365
    truth = 0.03 * (1 + 2 * zone) * (1 + 2 * (age < 3))
    X = pl.DataFrame({"zone": np.array(["a", "b"])[zone], "age": age})
    return X, random.poisson(truth * years), years, truth


@pytest.mark.usefixtures("path")
@settings(max_examples=8)
@given(
    seed=st.integers(0, 10**6),
    n_rows=st.integers(40, 120),
    blanks=st.booleans(),
    weighted=st.booleans(),
    min_leaf=st.sampled_from([0, 0, 3, 7]),
    mean=st.sampled_from([0.4, 3, 1000]),
)
def test_splits_equal_brute_force(seed, n_rows, blanks, weighted, min_leaf, mean):
    X, y, weights = random_table(seed, n_rows, 0, blanks=blanks, weighted=weighted)
    rates, exposure = as_rates(y, weights, seed, mean)
    tree = fitted(X, rates, exposure, **UNPRUNED, min_samples_leaf=min_leaf or None)
    check_tree(tree, "poisson", X, rates, exposure, multiway=False, min_leaf=min_leaf)


@pytest.mark.parametrize("weighted", [False, True])
def test_large_tables_equal_brute_force(weighted):
    X, y, weights = random_table(1, 80_000, 0, blanks=True, weighted=weighted)
    rates, exposure = as_rates(y, weights, 1, mean=0.01)
    tree = fitted(X, rates, exposure, **UNPRUNED, max_depth=3)
    check_tree(tree, "poisson", X, rates, exposure, multiway=False, max_depth=3)


@given(seed=st.integers(0, 10**6), mean=st.sampled_from([0.05, 1, 1e4]), start=st.integers(0, 20))
def test_no_cut_in_a_bin_passes_its_bound(seed, mean, start):
    random = np.random.default_rng(seed)
    rates, exposure = as_rates(random.normal(0, 3, 30), random.lognormal(size=30), seed, mean)
    parts = slice(start), slice(start, start + 10), slice(None)
    tallies = [tally_of(Config(is_rate=True), rates[part], exposure[part]) for part in parts]
    sums = row_sums("poisson", rates, exposure)
    best = max(
        sums[:, 2].sum() - losses("poisson", np.add.reduceat(sums, [0, cut])).sum()
        for cut in range(start + 1, start + 10)
    )
    assert POISSON.upper_bound(*tallies) >= best - 1e-12 * (1 + abs(best))


def test_counted_and_sorted_rows_give_one_default_tree(monkeypatch):
    X, y, weights = random_table(2, 70_000, 0, blanks=True, weighted=True)
    rates, exposure = as_rates(y, weights, 2, mean=0.1)
    tree = fitted(X, rates, exposure)
    monkeypatch.setattr(grower, "LEAST_BINNED_CELLS", np.inf)
    assert_same_tree(tree, fitted(X, rates, exposure))


@pytest.mark.parametrize("n_rows", [3_000, 110_000])
@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 4},
        {"max_leaf_nodes": 12, "min_weight_fraction_leaf": 0.01},
        {"min_impurity_decrease": 0.002},
        {"max_depth": 5, "ccp_alpha": 0.002},
    ],
    ids=str,
)
def test_cart_gives_the_tree_of_scikit_learn(n_rows, options):
    """Exposures are powers of two, or rounding lets scikit-learn keep a child with no events."""
    random = np.random.default_rng(4)
    X = random.integers(-(2**19), 2**19, (n_rows, 4)) / 2**18
    exposure = 2.0 ** random.integers(-2, 4, n_rows)
    rates = random.poisson(exposure * np.exp(X[:, 0] * X[:, 1] / 2 + X[:, 2] - 2)) / exposure
    peer = DecisionTreeRegressor(criterion="poisson", **options).fit(X, rates, exposure)
    prune = "default" if "ccp_alpha" in options else None
    tree = fitted(X, rates, exposure, algorithm="cart", prune=prune, **options)
    assert tree.n_leaves == peer.get_n_leaves()
    np.testing.assert_allclose(tree.predict(X), peer.predict(X))


def test_a_full_tree_is_that_of_scikit_learn():
    """With one column, no two tie."""
    random = np.random.default_rng(5)
    X, exposure = random.permutation(400)[:, None], random.integers(2**8, 2**12, 400) / 2**10
    rates = random.poisson(exposure / 2) * random.integers(2**8, 2**12, 400) / 2**10
    expected = DecisionTreeRegressor(criterion="poisson").fit(X, rates, exposure).predict(X)
    np.testing.assert_allclose(fitted(X, rates, exposure, **UNPRUNED).predict(X), expected)


def test_rows_of_one_rate_are_not_split():
    exposure = np.random.default_rng(0).integers(1, 9, 50_000) / 10
    X = np.arange(len(exposure))[:, None]
    assert fitted(X, np.where(X[:, 0] < 99, 7, 0.3), exposure, **UNPRUNED).n_leaves == 2


def test_the_default_parts_off_rows_with_no_events_yet_never_predicts_zero():
    X, claims, years, _ = policies(4000)
    claims[X["zone"] == "a"] = 0
    tree = fitted(X, claims / years, years)
    closed = tree.root.branches[0].node
    assert (tree.root.column.name, closed.mean) == ("zone", 0)
    assert 0 < tree.predict(X).min() < 0.01


@pytest.mark.parametrize("prune", ["default", "reduced_error"])
def test_a_lone_event_is_learned_from_in_whichever_fold_it_lies(prune):
    X = np.arange(12)[:, None]
    for counts in np.eye(12):
        model = TreeRegressor(criterion="poisson", prune=prune).fit(X, counts)
        assert model.predict(X).min() > 0
        assert "1 event," in str(model.steps(X, counts))


@pytest.mark.parametrize("options", [{}, {"min_samples_leaf": 400}, {"algorithm": "cart"}], ids=str)
@pytest.mark.parametrize("per_year", [365, 1e-4])
def test_the_unit_of_exposure_changes_only_the_unit_of_rates(per_year, options):
    X, y, weights = random_table(3, 3000, 0, blanks=True, weighted=True)
    rates, years = as_rates(y, weights, 3)
    counts, exposure = (rates * years).round(), years * per_year
    np.testing.assert_allclose(
        fitted(X, counts / exposure, exposure, **options).predict(X) * per_year,
        fitted(X, rates, years, **options).predict(X),
    )


@pytest.mark.parametrize("as_cells", [False, True])
def test_policies_and_their_cells_give_the_true_segments(as_cells):
    X, claims, years, truth = policies(20_000)
    table = X.with_columns(claims=claims, years=years)
    if as_cells:
        table = table.group_by(X.columns).sum()
    tree = fitted(table[X.columns], table["claims"] / table["years"], table["years"])
    assert 4 <= tree.n_leaves <= 5
    # The quietest segment has some 150 claims, so this is three standard errors.
    np.testing.assert_allclose(tree.predict(X), truth, rtol=0.25)


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize(("mean", "shape"), [(0.02, 1000), (3, 1000), (500, 1)])
def test_noise_gives_one_leaf_however_rare_dispersed_or_repeated(mean, shape, copies):
    random = np.random.default_rng(6)
    X, exposure = random.random((3000, 5)), random.uniform(0.01, 1, 3000)
    rates = random.poisson(exposure * random.gamma(shape, mean / shape, 3000)) / exposure
    assert fitted(*(each.repeat(copies, axis=0) for each in (X, rates, exposure))).n_leaves == 1


def test_the_default_explains_more_of_the_claims_than_rpart():
    """By default rpart 4.1.27 explains 8.2% on these folds, and 8.6% on others."""
    X = pl.read_csv(shared("business/claims.csv"))
    years = X.drop_in_place("exposure").to_numpy()
    rates = X.drop_in_place("claims").to_numpy() / years
    folds, predicted = np.random.RandomState(0).permutation(len(X)) % 5, np.empty((2, len(X)))
    for held in (folds == fold for fold in range(5)):
        tree = fitted(X.filter(~held), rates[~held], years[~held])
        predicted[0, held], predicted[1, held] = tree.predict(X.filter(held)), tree.root.mean
    own, root = (mean_poisson_deviance(rates, each, sample_weight=years) for each in predicted)
    assert 1 - own / root > 0.1


@pytest.mark.parametrize(
    ("learner", "y", "error", "words"),
    [
        (TreeRegressor(), [1, -1, 0], DataError, "negative values"),
        (TreeRegressor(), [0, 0, 0], DataError, "needs some events"),
        (TreeRegressor(algorithm="c45"), [1, 2, 0], ParameterError, "classes only"),
        (TreeClassifier(), [1, 2, 0], ParameterError, "does not suit auto for classes"),
    ],
)
def test_what_is_no_rate_is_refused(learner, y, error, words):
    with pytest.raises(error, match=words):
        learner.set_params(criterion="poisson").fit([[0], [1], [2]], y)
