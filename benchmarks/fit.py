"""Times fitting beside the peers, from the same pandas frame, with every core allowed.

Run `python benchmarks/fit.py [WORD ...]` for the cases whose names have any of the words. Each
ratio is the peer's time over gaintree's.
"""

import multiprocessing
import sys
from functools import partial
from typing import NamedTuple

import peers
import ydf
from accuracy import SHARED, one_hot, real_tables
from sklearn.tree import DecisionTreeClassifier
from tables import generated
from timing import best_time

import gaintree

# A peer is given up on after this long, and its ratio shown as a lower limit.
PATIENCE = 30
ALL = peers.EXACT | peers.BINNED
DEFAULT_YDF = {"YDF": lambda X, y, _: ydf.CartLearner(label="y").train(X.assign(y=y))}


class Case(NamedTuple):
    shape: str
    rows: int
    depth: int | None
    peers: dict
    algorithm: str = "cart"


CASES = {
    **{
        f"1M {shape}, depth 8": Case(shape, 10**6, 8, ALL)
        for shape in ("categorical", "numeric", "mixed", "regression")
    },
    "200k 26 classes, depth 12": Case("26-classes", 200_000, 12, peers.EXACT),
    **{
        f"200k {shape}, no limit": Case(shape, 200_000, None, ALL)
        for shape in ("categorical", "numeric")
    },
    **{
        f"1,000 rows {shape}, depth 8": Case(shape, 1000, 8, ALL)
        for shape in ("categorical", "numeric", "mixed")
    },
    "id3, 1M categorical, no limit": Case("categorical", 10**6, None, ALL, "id3"),
    "c45, 200k mixed": Case("mixed", 200_000, None, {"J48": peers.j48}, "c45"),
    "auto, 200k numeric": Case("numeric", 200_000, None, DEFAULT_YDF, "auto"),
    "auto, 200k mixed": Case("mixed", 200_000, None, DEFAULT_YDF, "auto"),
    **{
        f"200k {shape}, depth 8": Case(shape, 200_000, 8, ALL)
        for shape in ("skewed", "tied", "sorted", "many-levels", "noise")
    },
    "5,000 × 2,000 columns, depth 8": Case("wide", 5000, 8, ALL),
}


def ours(X, y, depth, algorithm="cart"):
    kind = gaintree.TreeRegressor if peers.is_regression(y) else gaintree.TreeClassifier
    prune = None if algorithm == "cart" else "default"
    return kind(algorithm=algorithm, prune=prune, max_depth=depth).fit(X, y)


def time_case(name, learner, answers):
    """Runs in a process of its own, which can be stopped. A first fit loads what it needs."""
    case = CASES[name]
    X, y = generated(case.shape, case.rows)
    fit = case.peers.get(learner, partial(ours, algorithm=case.algorithm))
    if learner == "J48":
        answers.send(None)
        answers.send(fit(X, y))
        return
    step = 1 if learner == "gaintree" else len(X) // 500
    fit(X[::step], y[::step], case.depth)
    answers.send(None)
    answers.send(best_time(lambda: fit(X, y, case.depth), seconds=1))


def seconds(name, learner):
    """The learner's time, or None past the limit."""
    context = multiprocessing.get_context("spawn")
    results, answers = context.Pipe()
    process = context.Process(target=time_case, args=(name, learner, answers))
    process.start()
    answers.close()
    results.recv()
    spent = results.recv() if results.poll(None if learner == "J48" else PATIENCE) else None
    process.kill()
    return spent


def report(name, own, theirs):
    ratios = [
        f"{peer} {spent / own:.1f}×" if spent else f"{peer} >{PATIENCE / own:.0f}×"
        for peer, spent in theirs.items()
    ]
    print(f"{name:<34}{own * 1e3:9.1f} ms   {', '.join(ratios)}", flush=True)


def compare_real_tables():
    for name, X, y in real_tables():
        theirs = {"scikit-learn": best_time(partial(peers.scikit_learn, X, y, None), seconds=0.3)}
        report(f"{name}, no limit", best_time(partial(ours, X, y, None), seconds=0.3), theirs)
        if name == "adult":
            theirs = {
                "scikit-learn": best_time(partial(DecisionTreeClassifier().fit, one_hot(X), y))
            }
            report(
                "adult, auto against one-hot", best_time(partial(ours, X, y, None, "auto")), theirs
            )


def compare_defaults():
    """The default tree, against one LightGBM tree of as many leaves."""
    for shape in ("mixed", "regression"):
        X, y = generated(shape, 10**6)
        fit = partial(ours, X, y, None, "auto")
        leaves = fit().get_n_leaves()
        theirs = {"LightGBM": best_time(partial(peers.light, X, y, None, leaves))}
        report(f"auto, 1M {shape}, {leaves:,} leaves", best_time(fit), theirs)


def main(words):
    for name, case in CASES.items():
        if not words or any(word in name for word in words):
            report(
                name, seconds(name, "gaintree"), {peer: seconds(name, peer) for peer in case.peers}
            )
    if not words or "default" in words:
        compare_defaults()
    if SHARED.is_dir() and (not words or "real" in words):
        compare_real_tables()


if __name__ == "__main__":
    main(sys.argv[1:])
