"""The books' spellings and counts, and figures without rounding errors."""

import json
import math
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

import gaintree
from gaintree.arrays import without_noise
from gaintree.examples import example_path
from gaintree.tree.storage import dumps, loads

NOISE = re.compile(r"\d\.\d*(?:0{9}|9{9})\d*[1-9]\d*")


@pytest.mark.parametrize(("spelt", "name"), [("ID3", "id3"), ("C4.5", "c45"), ("CART", "cart")])
def test_algorithms_go_by_their_usual_names(spelt, name, run):
    path, table = example_path("golf"), gaintree.example("golf")
    assert run("fit", path, "-a", spelt, "-o", "-") == run("fit", path, "-a", name, "-o", "-")
    assert gaintree.fit(path, algorithm=spelt).tree.model.algorithm == name
    estimator = clone(gaintree.TreeClassifier(algorithm=spelt)).fit(table[:, :-1], table["class"])
    assert (estimator.algorithm, estimator.tree_.model.algorithm) == (spelt, name)


def test_impurities_of_counts():
    bits = -sum(n / 14 * math.log2(n / 14) for n in (9, 5))
    assert gaintree.entropy(counts=[9, 0, 5]) == pytest.approx(bits)
    assert gaintree.gini(counts=Counter("aaabbbbbbb")) == 0.42
    assert repr(gaintree.entropy(counts=np.array([4.5]))) == "0.0"


@pytest.mark.parametrize("counts", [None, [], [0, 0], [3, -1], [1, math.nan], "95", 9, [[9, 5]]])
def test_impossible_counts_are_refused(counts):
    with pytest.raises(gaintree.ParameterError, match="counts"):
        gaintree.entropy(counts=counts)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(1, 10**9 - 1), st.integers(-12, -1), st.integers(-50, 50), st.floats())
def test_noise_goes_and_other_digits_stay(digits, exponent, steps, other):
    short = float(f"{digits}e{exponent}")
    assert without_noise(short + steps * math.ulp(short)) == short
    np.testing.assert_allclose(without_noise([other, 1 / 3]), [other, 1 / 3], 1e-13)


def test_answers_that_differ_only_in_their_last_digits_stay_apart():
    y = [1e9 + 1e-5, 1e9 + 2e-5]
    model = gaintree.TreeRegressor(algorithm="cart", prune=None).fit([[0], [1]], y)
    assert model.predict([[0], [1]]).tolist() == y
    assert model.fit([[0], [1]], y, [2, 2]).predict([[0], [1]]).tolist() == y
    assert model.fit([[0], [1]], [0.1 + 0.2, 5]).predict([[0]]) == 0.1 + 0.2


@pytest.mark.parametrize("options", ["-a cart --exposure w", "-a c45 --weight w"])
def test_no_output_shows_noise(options, run):
    a, b, w, y = np.random.default_rng(0).integers(1, 9, (4, 40))
    rows = zip(a / 10, np.where(a == 3, "", b), w / 10, y % 3, strict=True)
    text = "a,b,w,y\n" + "".join("{},{},{},{}\n".format(*row) for row in rows)
    run("fit", text, *options.split(), "--prune", "none", "-o", "m.json")
    for command in [
        f"fit data.csv {options} --prune none -o -",
        "gains data.csv --weight w --format json",
        "evaluate data.csv --model m.json --format json",
        "show m.json --format dict",
        "predict m.json data.csv" + " --proba" * ("c45" in options),
        "segments m.json data.csv",
        "export m.json --format python",
    ]:
        status, output, _ = run(*command.split())
        assert (status, NOISE.findall(output)) == (0, []), command


def test_a_blend_of_equal_numbers_is_exact(run):
    text = "a,b,y\np,u,0.1\nq,v,1.3\nr,u,0.1\np,w,0.7\n,u,0.1\nq,w,0.7\n"
    fitted = run("fit", text, "-a", "id3", "--textbook", "--first", "a", "-o", "m.json")
    assert "Training RMSE: 0," in fitted.out
    assert ",u,0.1,0.1" in run("predict", "m.json", "data.csv").out.splitlines()


def test_an_unseen_whole_number_beside_a_blank_stays_whole(run):
    run("fit", "i,y\n0,a\n1,b\n1,b\n0,a\n", "-a", "id3", "-o", "m.json")
    assert "training: 2 in column 'i'" in run("predict", "m.json", "i,k\n2,1\n,1\n").err


@pytest.mark.parametrize(
    ("low", "high", "shown"), [(0.198, 0.211, 0.2045), (0.1, 0.7, (0.1 + 0.7) / 2)]
)
def test_an_old_threshold_loses_its_noise_unless_a_short_number_would_move(low, high, shown):
    file = json.loads(dumps(gaintree.Tree.from_dict({"x": {"<= 1": "a", "> 1": "b"}}).model))
    file["nodes"][0] |= {"threshold": (old := low / 2 + high / 2), "gap": [low, high]}
    tree = gaintree.Tree(loads(json.dumps(file | {"gaintree_format": 1})))
    assert NOISE.search(repr(old))
    assert f"x <= {shown} " in str(tree)
    assert tree.predict_one([round(old, 4)]) == "ab"[round(old, 4) > old]
