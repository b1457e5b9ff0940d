"""Pruning on the user's own rows, against a search that scores whole trees."""

import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gaintree
from gaintree import DataError, ParameterError, TreeClassifier, TreeRegressor
from tests.learn.brute_force import random_table

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.UnseenValueWarning")


def tables(seed, n_classes, n_rows=60, *, blanks=False):
    return [
        random_table(it, n_rows, n_classes, blanks=blanks, weighted=True) for it in (seed, seed + 1)
    ]


def error_with(tree, splits, X, y, weights):
    """The mean error of an unpruned tree, if only some of its splits are made."""
    model, answers = tree.model, []
    for node in tree.apply(X):
        path = [node]
        while path[-1]:
            path.append(model.nodes.parent[path[-1]])
        end = next((each for each in reversed(path) if each not in splits), node)
        answers.append(model.prediction(model.nodes.value[end]))
    errors = (answers - y) ** 2 if model.schema.is_regression else np.array(answers) != y
    return np.average(errors, weights=weights)


@settings(max_examples=25)
@given(
    st.integers(0, 10**6),
    st.sampled_from([("id3", 3), ("id3", 0), ("cart", 2), ("cart", 0), ("c45", 2)]),
    st.sampled_from(["reduced_error", "early_stopping"]),
    st.booleans(),
)
def test_each_decision_is_that_of_scoring_the_whole_tree(seed, recipe, prune, textbook):
    (algorithm, n_classes), top_down = recipe, prune == "early_stopping"
    training, validation = tables(seed, n_classes)
    if n_classes:
        validation[1][:2] = 9
    kind = TreeClassifier if n_classes else TreeRegressor
    options = {"algorithm": algorithm, "textbook": textbook, "max_depth": 3}
    whole = kind(prune=None, **options).fit(*training).tree_
    nodes = whole.model.nodes
    order = np.flatnonzero(nodes.n_children).tolist()
    splits, expected = set() if top_down else set(order), []
    for node in order if top_down else sorted(order, key=lambda at: -nodes.depth[at]):
        if not top_down or node == 0 or nodes.parent[node] in splits:
            before, after = (error_with(whole, it, *validation) for it in (splits, splits ^ {node}))
            expected.append((before, after))
            if after < before + (-1e-9 if top_down or textbook else 1e-9):
                splits ^= {node}
    model = kind(prune=prune, **options).fit(*training, validation=validation)
    steps = model.steps(*training, max_depth=3).nodes
    trials = sorted(it.trial for each in steps for it in each.verdicts if it.trial)
    np.testing.assert_allclose([trial[1:] for trial in trials], expected, atol=1e-9)
    everything = range(len(model.tree_.model.nodes))
    found = error_with(model.tree_, everything, *validation)
    assert found == pytest.approx(error_with(whole, splits, *validation))
    assert model.tree_.root.rows == pytest.approx(training[2].sum())


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_they_choose_alpha(algorithm):
    (X, y, _), (other, answers, _) = tables(0, 0, 400, blanks=True)
    model = TreeRegressor(algorithm=algorithm).fit(X, y, validation=(other, answers))
    path = model.pruning_path_
    assert path.n_folds == 1
    assert path.errors[path.chosen] == pytest.approx(np.mean((model.predict(other) - answers) ** 2))
    assert model.get_n_leaves() > 1
    assert model.fit(X, y, validation=(other, -answers)).get_n_leaves() == 1


def test_a_class_that_training_lacks_is_an_error_at_every_alpha():
    (X, y, _), (other, answers, _) = tables(0, 2)
    answers[:9] = 9
    model = TreeClassifier(algorithm="cart").fit(X, y, validation=(other, answers))
    path = model.pruning_path_
    assert path.errors[path.chosen] == pytest.approx(1 - model.score(other, answers))


@pytest.mark.parametrize("prune", ["reduced_error", "early_stopping"])
def test_a_node_grows_again_as_they_pruned_it(prune):
    table, other = (X.with_columns(y=y) for X, y, _ in tables(0, 0, 80))
    fit = gaintree.fit(table, algorithm="id3", prune=prune, validation=other, first="six")
    grown = fit
    for node in fit.tree.model.nodes.children(0):
        grown = grown.cut(node) if grown.tree.model.nodes.n_children[node] else grown
        grown = grown.grow(node)
    assert fit.tree.depth > 1
    assert grown.tree.to_dict() == fit.tree.to_dict()
    assert grown.summary().splitlines()[-1] in fit.summary()


def test_without_them_early_stopping_holds_out_a_third():
    (X, y, _), _ = tables(0, 0, 600)
    tree = TreeRegressor(algorithm="cart", prune="early_stopping").fit(X, y).tree_
    assert tree.n_leaves > 1
    assert 360 < tree.root.rows < 440


def test_a_pickle_holds_none_of_them_and_its_steps_take_them_again():
    training, (X, y, _) = tables(0, 2)
    X = X.with_columns(X["six"].scatter(0, "a secret"))
    model = TreeClassifier(algorithm="id3", prune="reduced_error").fit(*training, validation=(X, y))
    fit = gaintree.fit(training[0].with_columns(y=training[1]), validation=(X, y))
    assert b"secret" not in pickle.dumps((model, fit))
    copied, copied_fit = pickle.loads(pickle.dumps((model, fit)))
    assert str(copied.steps(*training, validation=(X, y))) == str(model.steps(*training))
    assert "Validation accuracy" in copied_fit.summary()


def test_the_file_is_read_as_the_training_file_was(tmp_path):
    """Alone, its days would be months, and its prices a thousand times too small."""
    training, validation = tmp_path / "training.csv", tmp_path / "validation.csv"
    rows = ["13/01/2024;1.200,5;a;1", "14/01/2024;900,5;b;1", "15/03/2024;1.300,5;c;2"] * 2
    training.write_text("\n".join(["day;price;kind;n", *rows]))
    validation.write_text("n;kind;day;price\n3;a;05/01/2024;1.250\n1;z;06/01/2024;1.250\n1;;;1")
    options = {"target": "kind", "weight": "n", "algorithm": "cart", "prune": "reduced_error"}
    fit = gaintree.fit(training, validation=validation, **options)
    assert "Validation accuracy: 75%" in fit.summary()
    assert "In the validation rows: Dropped 1 row with no 'kind'." in fit.notices


def test_rates_are_judged_by_their_exposure():
    training = pl.DataFrame({"x": [0.5, 1.5] * 4, "claims": [1, 4] * 4, "years": 2.0})
    agrees = pl.DataFrame({"x": [0.5, 1.5], "claims": [4, 2], "years": [8.0, 1.0]})
    options = {"exposure": "years", "algorithm": "cart", "prune": "early_stopping"}
    sizes = [
        gaintree.fit(training, "claims", validation=each, **options).tree.n_leaves
        for each in (agrees, agrees.with_columns(years=3.0))
    ]
    assert sizes == [2, 1]


def test_an_event_where_a_rate_of_zero_is_predicted_has_an_infinite_deviance():
    table = pl.DataFrame({"k": list("ab") * 20, "n": [0, 1] * 20, "years": [1.0] * 40})
    options = {"exposure": "years", "algorithm": "cart", "validation": table.with_columns(n=1)}
    fit = gaintree.fit(table, target="n", **options).split(0, "k", ["a"])
    assert "Validation deviance: ∞" in fit.summary()


def test_they_prune_each_fold_and_a_pruning_that_ignores_them_says_so():
    (X, y, _), (other, answers, _) = tables(0, 0, 200)
    table, opposite = X.with_columns(y=y), other.with_columns(y=-10 * answers)
    fit = gaintree.fit(table, algorithm="cart", prune="early_stopping", validation=opposite)
    assert fit.evaluate(3).to_dict()["r2"] < 0.01
    assert not any("do not shape" in notice for notice in fit.notices)
    assert "do not shape" in gaintree.fit(table, algorithm="id3", validation=opposite).notices[-1]


X = pl.DataFrame({"a": [1.5, 2.5], "b": ["p", "q"]})


@pytest.mark.parametrize(
    ("validation", "error", "cause"),
    [
        (X, ParameterError, r"must be \(X, y\)"),
        ((X, ["u"]), DataError, "validation rows: X has 2 rows, and y has 1"),
        ((X[:0], []), DataError, "validation rows: X has 0 rows"),
        ((X.drop("b"), ["u", "v"]), DataError, "validation rows: .*'b'"),
        ((X, [0, 1]), DataError, "training's are 'u'"),
        ((X, ["u", None]), DataError, "validation rows: .*blank"),
    ],
)
def test_unusable_rows_are_refused(validation, error, cause):
    with pytest.raises(error, match=cause):
        TreeClassifier().fit(X, ["u", "v"], validation=validation)
