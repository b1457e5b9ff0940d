"""A program that runs every kernel, and prints a hash of each model and of its answers."""

import hashlib
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import gaintree


def table(n_rows):
    rng = np.random.default_rng(0)
    x, noise = rng.random((6, n_rows)), rng.normal(size=n_rows)
    columns = {
        "double": x[0],
        "single": x[1].astype(np.float32),
        "whole": (x[2] * 1000).astype(np.int16),
        "blanks": np.where(x[3] < 0.1, np.nan, x[3]),
        "few": (x[4] * 4).astype(int).astype(str),
        "many": (x[5] * 300).astype(int).astype(str),
    }
    return pl.DataFrame(columns), x[:5].sum(axis=0) + noise / 2


def show(name, tree, X):
    answers = tree.predict(X) if name == "numbers" else tree.predict_proba(X)
    with tempfile.TemporaryDirectory() as folder:
        tree.save(path := Path(folder, "tree.json"))
        saved = path.read_bytes()
    print(name, len(X), tree.n_leaves, hashlib.sha256(saved + answers.tobytes()).hexdigest())


def main():
    for n_rows in (600, 120_000):
        X, y = table(n_rows)
        classes = X.with_columns(y=y > 2.5)
        for algorithm in ("id3", "c45", "cart", "auto"):
            fit = gaintree.fit(classes, target="y", algorithm=algorithm, max_depth=3)
            show(algorithm, fit.tree, X)
            print(fit.tree.segments(classes)["rate"].to_list())
            if n_rows < 1000:
                print(fit.steps())
        show("numbers", gaintree.fit(X.with_columns(y=y), target="y", max_depth=3).tree, X)
    X, y = table(600)
    monotone = gaintree.fit(X.with_columns(y=y), algorithm="cart", prune=None, increasing="double")
    show("numbers", monotone.tree, X)
    # Where no cut stands out, bins are cut into slices.
    X = pl.DataFrame(np.random.default_rng(1).random((400_000, 4)), list("abcy"))
    noise = X.with_columns(pl.col("y") < 0.5)
    show(
        "noise", gaintree.fit(noise, target="y", algorithm="cart", prune=None, max_depth=3).tree, X
    )


if __name__ == "__main__":
    main()
