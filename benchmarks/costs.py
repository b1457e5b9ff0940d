"""What a fit costs beyond its time on a typed frame: other inputs, memory, size, load, start-up.

Run `python benchmarks/costs.py [inputs] [growth] [levels] [busy] [interrupt] [startup]`.
"""

import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
from tables import generated
from timing import best_time

import gaintree

ROWS = 1_000_000
ADULT = Path(__file__).resolve().parents[2] / "shared" / "datasets" / "adult.csv"


def fit(X, y):
    return gaintree.TreeClassifier(algorithm="cart", prune=None, max_depth=8).fit(X, y)


def inputs():
    for shape in ("numeric", "categorical"):
        X, y = generated(shape, ROWS)
        fit(X, y)
        typed = best_time(partial(fit, X, y))
        tables = {"polars": (pl.from_pandas(X), None), "Arrow": (pa.table(X), None)}
        if shape == "numeric":
            tables["row-major NumPy"] = np.ascontiguousarray(X), None
        else:
            text = X.astype("str")
            tables |= {
                "pandas strings": (text, lambda X: [X[name].factorize() for name in X]),
                "polars strings": (pl.from_pandas(text), lambda X: X.cast(pl.Categorical)),
                "Arrow strings": (pa.table(text), lambda X: [c.dictionary_encode() for c in X]),
            }
        for name, (table, encode) in tables.items():
            spent = best_time(partial(fit, table, y), seconds=0.5)
            allowed = best_time(partial(encode, table), seconds=0.5) if encode else 0.0
            print(
                f"{shape}, {name}: {spent:.3f} s, of which its own encoding {allowed:.3f} s; "
                f"the rest is {(spent - allowed) / typed:.2f}× a typed frame's time"
            )


def growth():
    for shape in ("numeric", "categorical"):
        figures = []
        for rows in (ROWS, 10 * ROWS):
            X, y = generated(shape, rows)
            spent = best_time(partial(fit, X, y))
            # Kernels allocate nothing, so NumPy's arrays are all the memory there is.
            tracemalloc.start()
            fit(X, y)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            figures.append((spent, peak))
            print(f"{shape}, {rows:,} rows: {spent:.3f} s, {peak / (8 * X.size):.2f} of the table")
        print(
            "  ten times the rows: {:.1f}× the time, {:.1f}× the memory".format(
                *np.divide(*figures[::-1])
            )
        )


def coded_classes(rows, n_levels, n_classes):
    """A column of levels that gives the class in four rows of five, and one of noise."""
    random = np.random.default_rng(0)
    codes = random.integers(n_levels, size=rows)
    y = np.where(
        random.random(rows) < 0.8, codes % n_classes, random.integers(n_classes, size=rows)
    )
    return pl.DataFrame({"code": codes.astype(str), "noise": random.random(rows)}), y


def levels():
    for algorithm in ("auto", "cart"):
        model = gaintree.TreeClassifier(algorithm=algorithm)
        for shape in ((30_000, 10_000, 250), (30_000, 10_000, 500), (60_000, 20_000, 500)):
            spent = best_time(partial(model.fit, *coded_classes(*shape)), most=1)
            print(
                "{}, {:,} rows, {:,} levels, {} classes: {:.1f} s".format(algorithm, *shape, spent)
            )
        wait = longest_wait(model, *coded_classes(300_000, 100_000, 500))
        print(f"  Ctrl-C at 100,000 levels: stops within {wait:.2f} s")


def busy():
    work = partial(fit, *generated("numeric", ROWS))
    idle = best_time(work)
    loops = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())
    ]
    try:
        loaded = np.median([best_time(work, most=1) for _ in range(7)])
    finally:
        for loop in loops:
            loop.kill()
    print(f"every core busy: {loaded / idle:.1f}× the time")


def longest_wait(model, X, y):
    """The seconds from Ctrl-C to the end of a fit."""
    waits = []
    for delay in (0.1, 0.5, 1.2):
        timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
        start = time.perf_counter()
        try:
            timer.start()
            model.fit(X, y)
            timer.cancel()
        except KeyboardInterrupt:
            waits.append(time.perf_counter() - start - delay)
    return max(waits)


def interrupt():
    X, y = generated("mixed", 2 * ROWS)
    for algorithm in ("auto", "cart", "id3", "c45"):
        model = gaintree.TreeClassifier(algorithm=algorithm).fit(X[:50_000], y[:50_000])
        print(f"Ctrl-C, {algorithm}: stops within {longest_wait(model, X, y):.2f} s")


def startup():
    run = partial(subprocess.run, capture_output=True, check=True)
    fitting = partial(run, [sys.executable, "-m", "gaintree", "fit", ADULT])
    began = time.perf_counter()
    fitting()
    first = time.perf_counter() - began
    peer = best_time(partial(run, [sys.executable, "-c", "import sklearn.tree"]), most=5)
    print(
        f"gaintree fit adult.csv: {first:.2f} s at first, then {best_time(fitting, most=5):.2f} s; "
        f"import sklearn.tree: {peer:.2f} s; the first fit takes {first / peer:.2f}× as long"
    )


if __name__ == "__main__":
    for part in (inputs, growth, levels, busy, interrupt, startup):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
