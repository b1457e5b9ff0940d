"""The default tree is small, accurate and honest about chance."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import log_loss, roc_auc_score

import gaintree
from gaintree import TreeClassifier, TreeRegressor
from tests.support import CLASSIFICATION_SETS, REGRESSION_SETS, dataset, shared


def test_flipped_labels_leave_one_cut():
    x = np.arange(1000)
    tree = TreeClassifier().fit(x[:, None], (x >= 500) ^ (x % 20 == 10)).tree_
    assert tree.n_leaves == 2
    assert tree.root.branches[0].condition.threshold == 499


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_tree_is_found_through_noise_with_no_other_split(seed):
    random = np.random.default_rng(seed)
    X = random.random((2000, 8))
    y = np.where(X[:, 0] > 0.43, X[:, 1] > 0.3, 0.5 * (X[:, 2] > 0.77))
    model = TreeRegressor().fit(X, y + 0.3 * random.standard_normal(2000))
    assert model.get_n_leaves() == 4
    assert np.abs(model.predict(X) - y).mean() < 0.03


@pytest.mark.parametrize("n_rows", [120, 500])
def test_an_exact_rule_is_learned_exactly(n_rows):
    random = np.random.default_rng(0)
    for _ in range(8):
        X = random.random((n_rows, 3))
        y = (X[:, 0] > random.uniform(0.2, 0.7)) & (X[:, 1] > random.uniform(0.2, 0.5))
        model = TreeClassifier().fit(X, y)
        assert (model.get_n_leaves(), model.score(X, y)) == (3, 1)


def test_a_split_that_only_moves_probabilities_is_kept():
    model = TreeClassifier().fit([[0]] * 100 + [[1]] * 100, [0] * 170 + [1] * 30)
    low, high = model.predict_proba([[0], [1]])[:, 1]
    assert 0 < low < 0.02
    assert high == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_is_found(seed):
    random = np.random.default_rng(seed)
    X = random.standard_normal((5000, 8))
    model = TreeClassifier().fit(X, random.random(5000) < np.where(X[:, 3] > 1.1, 0.085, 0.01))
    assert 2 <= model.get_n_leaves() <= 4
    assert model.tree_.root.column.name == "x3"


@pytest.mark.parametrize("kind", [TreeClassifier, TreeRegressor])
@pytest.mark.parametrize("n_rows", [300, 3000])
def test_noise_gives_one_leaf(kind, n_rows):
    for seed in range(10):
        random = np.random.default_rng(seed)
        X, y = random.standard_normal((n_rows, 8)), random.standard_normal(n_rows)
        assert kind().fit(X, y > 0 if kind is TreeClassifier else y).get_n_leaves() == 1


def test_noise_in_many_classes_gives_one_leaf():
    random = np.random.default_rng(0)
    X, y = random.integers(8, size=(5000, 6)).astype(str), random.integers(26, size=5000)
    assert TreeClassifier().fit(X, y).get_n_leaves() == 1


@pytest.mark.parametrize("kind", [TreeClassifier, TreeRegressor])
def test_many_levels_of_noise_lose_to_a_weak_signal(kind):
    random = np.random.default_rng(0)
    X = pl.DataFrame(
        {"noise": random.integers(1000, size=5000).astype(str), "weak": random.random(5000)}
    )
    y = 0.3 * (X["weak"].to_numpy() > 0.5) + random.standard_normal(5000)
    tree = kind().fit(X, y > 0 if kind is TreeClassifier else y).tree_
    assert tree.importances == {"noise": 0, "weak": 1}


def test_an_unpruned_tree_passes_over_a_split_that_gains_nothing():
    table = pl.read_csv(shared("business", "lending.csv")).drop("int_rate")
    X, y = table.drop("Class"), table["Class"]
    model = TreeClassifier(max_depth=4, prune=None).fit(X, y)
    nodes = model.tree_.model.nodes
    rates = (nodes.counts[:, 0] / nodes.counts.sum(axis=1)).round(3)
    first = nodes.first_child[nodes.n_children > 0]
    assert (rates[first] != rates[first + 1]).all()
    assert "next to no gain" in str(model.steps(X, y, node=6))


def test_a_split_that_gains_nothing_is_made_only_for_those_below_it():
    X, y = np.indices((2, 2)).reshape(2, -1).T, [0, 1, 1, 0]
    assert TreeClassifier(prune=None).fit(X, y).score(X, y) == 1
    stump = TreeClassifier(prune=None, max_depth=1).fit(X, y)
    assert stump.get_n_leaves() == 1
    assert "gain next to nothing, so it becomes a leaf" in str(stump.steps(X, y))


def test_shrinking_keeps_each_class_and_claims_no_certainty():
    model = TreeClassifier(prune=None).fit(*dataset("glass")).tree_.model
    assert (model.node_class == model.nodes.counts.argmax(axis=1)).all()
    assert model.nodes.value.max() < 1
    np.testing.assert_allclose(model.nodes.value.sum(axis=1), 1)


def test_steps_without_noise_are_not_shrunk():
    x = np.arange(40.0)[:, None]
    assert set(TreeRegressor().fit(x, 1 + 4.0 * (x[:, 0] > 19)).predict(x)) == {1, 5}


def test_validation_chooses_the_criterion_for_many_classes():
    X, y = dataset("glass")
    model = TreeClassifier().fit(X, y)
    assert model.tree_.model.criterion == "gini"
    assert str(model.tree_) == str(TreeClassifier(criterion="gini").fit(X, y).tree_)
    assert "Gini" in str(model.steps(X, y))


def test_the_path_marks_the_tree_that_was_kept():
    model = TreeClassifier().fit(*dataset("heart-c"))
    path = model.pruning_path_
    assert path.leaves[path.chosen] == model.get_n_leaves()
    assert path.leaves[-1] == 1
    assert (np.diff(path.leaves) < 0).all()
    assert path.errors[path.chosen] < path.errors[-1]


def cross_validated(kind, name):
    X, y = dataset(name)
    folds, y = np.random.RandomState(0).permutation(len(y)) % 10, y.to_numpy()
    answers, leaves = y.copy(), []
    for fold in range(10):
        model = kind().fit(X.filter(folds != fold), y[folds != fold])
        answers[folds == fold] = model.predict(X.filter(folds == fold))
        leaves.append(model.get_n_leaves())
    is_class = kind is TreeClassifier
    score = (answers == y).mean() if is_class else 1 - ((answers - y) ** 2).mean() / y.var()
    return score, np.log(np.mean(leaves))


def peer(name, tables):
    results = json.loads(shared("reference", "cv.json").read_text())
    figures = [(results[t][name]["score"], np.log(results[t][name]["leaves"])) for t in tables]
    return np.mean(figures, axis=0)


@pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")
def test_classes_match_c50_with_fewer_leaves():
    score, size = np.mean([cross_validated(TreeClassifier, t) for t in CLASSIFICATION_SETS], axis=0)
    peer_score, peer_size = peer("c50", CLASSIFICATION_SETS)
    assert score >= peer_score
    assert np.exp(size - peer_size) <= 0.7


@pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")
def test_regression_beats_rpart_with_fewer_leaves_than_ydf():
    score, size = np.mean([cross_validated(TreeRegressor, t) for t in REGRESSION_SETS], axis=0)
    assert score >= peer("rpart", REGRESSION_SETS)[0] + 0.05
    assert size <= peer("ydf", REGRESSION_SETS)[1]


def churn(seed, n_rows=3000):
    """A rare event that rises smoothly with four of eight columns, and its true probability."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((n_rows, 8))
    chance = 1 / (1 + np.exp(2.8 - X[:, :4] @ [0.7, -0.5, 0.4, 0.3]))
    return X, random.random(n_rows) < chance, chance


def test_the_taught_tree_ranks_better_than_the_labels_own_and_has_true_counts():
    (X, y, _), (new, outcomes, _) = churn(0), churn(1, 50_000)
    taught, own = (TreeClassifier(criterion=each).fit(X, y) for each in (None, "entropy"))
    areas = [roc_auc_score(outcomes, each.predict_proba(new)[:, 1]) for each in (taught, own)]
    assert areas[0] > areas[1] + 0.03
    nodes, ends = taught.tree_.model.nodes, taught.apply(X)
    assert nodes.value[0, 1] == pytest.approx(y.mean())
    for leaf in np.unique(ends):
        assert nodes.counts[leaf].tolist() == np.bincount(y[ends == leaf], minlength=2).tolist()
        assert nodes.counts[leaf].sum() >= 10
        assert nodes.value[leaf].argmax() == nodes.counts[leaf].argmax()


def test_perturbed_copies_are_never_counted():
    X, _, chance = churn(5, 400)
    y = chance + 0.05 * np.random.default_rng(0).standard_normal(400)
    model = TreeRegressor(min_samples_leaf=7).fit(X, y)
    assert "teacher" in str(model.steps(X, y))
    counts, ends = model.tree_.model.nodes.counts, model.apply(X)
    for leaf in np.unique(ends):
        assert counts[leaf, 0] == (ends == leaf).sum() >= 7
        assert counts[leaf, 1] == pytest.approx(y[ends == leaf].mean())


@pytest.mark.parametrize("kind", [TreeClassifier, TreeRegressor])
def test_the_order_of_rows_and_the_threads_change_nothing(kind):
    X, y, _ = churn(2, 1500)
    order = np.random.default_rng(0).permutation(len(y))
    one, other = kind(n_jobs=1).fit(X, y + 0), kind(n_jobs=2).fit(X[order], y[order] + 0)
    assert one.get_n_leaves() > 4
    assert str(one.tree_) == str(other.tree_)
    assert one.tree_.model.nodes.value.tolist() == other.tree_.model.nodes.value.tolist()


def test_steps_show_the_teachers_figures_beside_the_true_counts():
    X, y, chance = churn(3)
    model = TreeClassifier().fit(X, y)
    steps = model.steps(X, y, max_depth=1)
    root = steps.nodes[0]
    assert "Splits are chosen on a teacher's predictions" in str(steps)
    assert sorted(root.rows.counts) == sorted(np.bincount(y))
    assert root.searched.mean == pytest.approx(np.log(chance / (1 - chance)).mean(), abs=0.2)
    scores = {each.column.name: each.split.score for each in root.search.candidates}
    assert max(scores, key=scores.get) == model.tree_.root.column.name


@pytest.mark.parametrize("limit", [3, 8, 12])
def test_a_limit_on_leaves_is_met_where_splits_do_not_hurt(limit):
    assert TreeClassifier(max_leaf_nodes=limit).fit(*churn(4)[:2]).get_n_leaves() == limit


def test_a_stray_label_does_not_cost_the_teacher():
    X, y, _ = churn(6)
    y = np.where(np.arange(len(y)) == 7, "typo", np.where(y, "left", "a stayer"))
    model = TreeClassifier().fit(X, y)
    assert "log-odds of left" in str(model.steps(X, y, node=0))
    assert model.predict_proba(X).min() > 0
    assert model.tree_.model.nodes.counts[0, 2] == 1


def test_levels_of_noise_do_not_fit_the_teachers_scores():
    X, y, _ = churn(7, 10_000)
    noise = np.random.default_rng(0).integers(100, size=len(y)).astype(str)
    assert (
        TreeClassifier().fit(pl.DataFrame(X).with_columns(z=noise), y).tree_.importances["z"] == 0
    )


def test_a_few_events_in_many_rows_are_validated_on_every_fold():
    random = np.random.default_rng(0)
    X = random.standard_normal((30_000, 3))
    model = TreeClassifier().fit(X, random.random(len(X)) < 1 / (1 + np.exp(6.3 - X[:, 0])))
    assert model.pruning_path_.n_folds == 5
    assert model.tree_.root.column.name == "x0"


def test_answers_stay_within_the_targets():
    for seed in range(4):
        random = np.random.default_rng(seed)
        X = random.standard_normal((500, 3))
        y = np.maximum(0, X @ [10, 5, 0] + 3 * random.standard_normal(500))
        assert TreeRegressor().fit(X, y).tree_.model.nodes.value.min() >= 0


def test_the_summary_explains_a_surprising_size():
    random = np.random.default_rng(0)
    x, noise = random.random((2, 2000))

    def summary(y, **options):
        return gaintree.fit({"x": x, "z": noise, "y": y}, **options).summary()

    assert "Fewer than the 9 leaves allowed" in summary(x > 0.5, max_leaf_nodes=9)
    assert "-a id3 or --prune none" in summary(random.random(2000) > 0.5)
    many = summary(np.sin(9 * x) + np.sin(9 * noise)).split("(--max-leaf-nodes)")[1].splitlines()
    errors = [float(line.split("RMSE ")[1]) for line in many[1:5]]
    assert errors == sorted(errors, reverse=True)


def test_levels_of_three_rows_that_determine_the_class_are_learned():
    random = np.random.default_rng(0)
    levels, classes = np.repeat(np.arange(1000), 3), random.integers(20, size=1000)
    for X in ({"code": levels.astype(str)}, {"code": levels.astype(str), "z": random.random(3000)}):
        assert TreeClassifier().fit(X, classes[levels]).score(X, classes[levels]) > 0.95


def test_no_leaf_is_made_for_one_outlier():
    random = np.random.default_rng(0)
    x = random.random(500)
    y = np.where(x == x.max(), 300, 10 * x + random.standard_normal(500))
    assert TreeRegressor().fit(x[:, None], y).tree_.model.rows.min() >= 3


@pytest.mark.filterwarnings("ignore::gaintree.errors.UnseenValueWarning")
def test_rare_events_are_ranked_better_than_by_a_tuned_peer():
    peers, found = json.loads(shared("business", "peers.json").read_text()), []
    for name, about in json.loads(shared("business", "index.json").read_text()).items():
        if about["event"] is None:
            continue
        X = pl.read_csv(shared("business", f"{name}.csv"), infer_schema_length=None)
        y = (X.drop_in_place(about["target"]) == about["event"]).to_numpy()
        folds, scores = np.random.RandomState(0).permutation(len(y)) % 5, []
        for held in (folds == fold for fold in range(5)):
            model = TreeClassifier().fit(X.filter(~held), y[~held])
            chance = model.predict_proba(X.filter(held))[:, 1]
            figures = roc_auc_score(y[held], chance), log_loss(y[held], chance)
            scores.append([*figures, model.get_n_leaves()])
        found.append(np.mean(scores, axis=0))
        assert found[-1][0] > peers[name]["sklearn_tuned"]["auc"] - 0.01, name
    areas, losses, leaves = np.transpose(found)
    assert areas.mean() >= 0.783
    assert losses.mean() <= 0.3
    assert np.exp(np.log(leaves).mean()) <= 16


def test_columns_that_tell_only_together_are_found():
    X = np.random.default_rng(0).random((3000, 3))
    y = (X[:, 0] > 0.5) ^ (X[:, 1] > 0.5)
    assert TreeClassifier().fit(X, y).score(X, y) > 0.9


def test_strays_of_many_classes_are_not_parted_and_their_steps_say_so():
    X, y = np.random.default_rng(0).random((2000, 1)), np.arange(2000) % 100
    steps = TreeClassifier().fit(X, y).steps(X, y, max_depth=100)
    scattered = [each for each in steps.nodes if each.stop == "scattered"]
    assert max(max(each.rows.counts) for each in scattered) == 2
    assert all(max(each.rows.counts) >= 3 for each in steps.nodes if each.search)
    assert "a split needs 3 of one" in repr(steps)


@pytest.mark.parametrize("kind", [TreeClassifier, TreeRegressor])
@pytest.mark.parametrize("signal", [0, 1])
def test_a_huge_tables_held_out_rows_are_counted_too(kind, signal):
    random = np.random.default_rng(0)
    X = random.standard_normal((250_000, 3))
    y = 1 * (signal * X[:, 0] + random.standard_normal(len(X)) > 1)
    model = kind().fit(X, y)
    tree, ends = model.tree_.model, model.apply(X)
    assert (tree.nodes.n_leaves > 4) == signal
    assert tree.rows[ends].tolist() == np.bincount(ends)[ends].tolist()
    assert "Held out for pruning" in str(model.steps(X, y, node=0))


def test_steps_say_why_a_minor_node_stops():
    random = np.random.default_rng(0)
    X = random.standard_normal((12_000, 2))
    y = X[:, 0] + random.standard_normal(len(X)) > 0
    steps = TreeClassifier(criterion="entropy").fit(X, y).steps(X, y, max_depth=8)
    assert "a split must beat its search cost by 2 bits" in str(steps)
