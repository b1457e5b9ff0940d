"""Times prediction beside one tree of each peer, from the same pandas frame.

Run `python benchmarks/predict.py [SHAPE ...]`. Each ratio is the peer's time over gaintree's.
"""

import contextlib
import sys
from functools import partial

import polars as pl
from peers import coded, extreme, light, scikit_learn, ydf_cart
from sklearn.tree import DecisionTreeClassifier
from tables import generated
from timing import best_time

import gaintree

SHAPES = ("numeric", "categorical", "mixed")
ROWS = 1_000_000
# Enough to fill a tree of this depth; only prediction is timed.
TRAINING_ROWS = 50_000
DEPTH = 8
SINGLE_ROWS = 50


def peer_predictors(X, y, depth):
    """Each peer's quickest way from a frame to its answers."""
    learned = scikit_learn(X, y, depth)
    has_categories = coded(X) is not X
    return {
        "scikit-learn": (lambda X: learned.predict(coded(X)))
        if has_categories
        else learned.predict,
        "YDF": ydf_cart(X, y, depth).predict,
        "LightGBM": light(X, y, depth).predict,
        "XGBoost": extreme(X, y, depth).inplace_predict,
    }


def time_each(predict, inputs):
    """Seconds per call, over different inputs."""
    return best_time(lambda: [predict(each) for each in inputs]) / len(inputs)


def time_frames(predictors, frames):
    """The time of each that takes such frames. Not all take polars's categories."""
    times = {}
    for name, predict in predictors.items():
        with contextlib.suppress(Exception):
            times[name] = time_each(predict, frames)
    return times


def report(work, ours, theirs):
    ratios = ", ".join(f"{name} {seconds / ours:.1f}×" for name, seconds in theirs.items())
    spent = f"{ours * 1e3:.1f} ms" if ours >= 1e-3 else f"{ours * 1e6:.1f} µs"
    print(f"{work:<44}{spent:>10}   {ratios}", flush=True)


def compare_table(work, model, peers, X):
    theirs = {name: best_time(partial(predict, X)) for name, predict in peers.items()}
    report(work, best_time(partial(model.predict, X)), theirs)


def compare(shape):
    X, y = generated(shape, ROWS)
    sample, labels = X[:TRAINING_ROWS], y[:TRAINING_ROWS]
    model = gaintree.TreeClassifier(algorithm="cart", prune=None, max_depth=DEPTH)
    model.fit(sample, labels)
    peers = peer_predictors(sample, labels, DEPTH)

    compare_table(f"{shape}: {ROWS:,} rows", model, peers, X)

    frames = [X[at : at + 1].copy() for at in range(SINGLE_ROWS)]
    for library, each in (("pandas", frames), ("polars", list(map(pl.from_pandas, frames)))):
        ours = time_each(model.predict, each)
        report(f"{shape}: a one-row {library} frame", ours, time_frames(peers, each))

    matrix = coded(sample).to_numpy(float)
    on_arrays = DecisionTreeClassifier(max_depth=DEPTH, random_state=0).fit(matrix, labels)
    theirs = {"scikit-learn": time_each(on_arrays.predict, list(matrix[:1000, None]))}
    rows = sample[:1000].to_dict("records")
    report(f"{shape}: predict_one", time_each(model.tree_.predict_one, rows), theirs)

    model.set_params(max_depth=None).fit(sample, labels)
    peers = peer_predictors(sample, labels, None)
    if coded(X) is not X:
        del peers["YDF"]  # it takes thirty times as long as the others
    compare_table(f"{shape}: {ROWS:,} rows, no depth limit", model, peers, X)


if __name__ == "__main__":
    for chosen in sys.argv[1:] or SHAPES:
        compare(chosen)
