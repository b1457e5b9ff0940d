"""Times `segments` beside `predict`, as commands and in Python.

Run `python benchmarks/segments.py`.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import polars as pl
from tables import generated
from timing import best_time

import gaintree

ROWS, TRAINING_ROWS, DEPTH = 1_000_000, 50_000, 8


def command(*arguments):
    subprocess.run([sys.executable, "-m", "gaintree", *arguments], check=True, capture_output=True)


def report(work, segments, predict):
    ours, theirs = best_time(segments), best_time(predict)
    print(f"{work:<28}segments {ours:.3f} s   predict {theirs:.3f} s   {ours / theirs:.1f}×")


if __name__ == "__main__":
    X, y = generated("mixed", ROWS)
    table = X.assign(y=y)
    options = {"algorithm": "cart", "prune": "none", "max_depth": DEPTH}
    tree = gaintree.fit(table[:TRAINING_ROWS], **options).tree
    report("a pandas frame", partial(tree.segments, table), partial(tree.predict, table))
    with tempfile.TemporaryDirectory() as folder:
        model, data, output = (Path(folder, name) for name in ("m.json", "t.csv", "out.csv"))
        tree.save(model)
        pl.from_pandas(table).write_csv(data)
        report("a CSV file, in Python", partial(tree.segments, data), partial(tree.predict, data))
        commands = (
            partial(command, name, model, data, "-o", output) for name in ("segments", "predict")
        )
        report("a CSV file, as commands", *commands)
