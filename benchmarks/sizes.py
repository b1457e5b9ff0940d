"""Times every command and public method as its input grows, to find what outgrows its job.

    python -m benchmarks.sizes [WORD ...]

Run it from the checkout. A job runs if its name, such as `table/fit id3`, `tree/rules` or
`tree/gaintree ask`, holds any of the words, or if none is given. Each is run once unmeasured on
the smallest input, so imports are not counted.
"""

import contextlib
import functools
import io
import logging
import pickle
import shlex
import sys
import tempfile
import time
import warnings
from types import SimpleNamespace
from unittest.mock import patch

import polars as pl

import gaintree
from benchmarks.tables import generated
from gaintree.cli import main as run_command
from gaintree.export import FORMATS
from tests.export.shapes import staircase, zigzag
from tests.trees import random_rows

ROWS = {f"{rows:,} rows": rows for rows in (20, 10_000, 100_000)}
TREES = {
    **{
        f"{leaves:,} leaves": functools.partial(staircase, range(leaves - 1))
        for leaves in (10, 1_000, 10_000, 100_000)
    },
    **{f"{depth:,} deep": functools.partial(zigzag, depth) for depth in (200, 2_000)},
}
SCORED_ROWS = 1_000
QUICK_SECONDS = 0.3


def command(line):
    """A job that runs `gaintree LINE`, where {data} and {model} stand for the input's files."""

    def job(given):
        output, errors = io.TextIOWrapper(io.BytesIO()), io.StringIO()
        answers = io.StringIO("0\n")
        with patch.multiple(sys, stdin=answers, stdout=output, stderr=errors):
            status = run_command(shlex.split(line.format_map(vars(given))))
        if status:
            sys.exit(errors.getvalue())

    return job


def commands(*lines):
    return {f"gaintree {line.translate(dict.fromkeys(b'{}'))}": command(line) for line in lines}


def fit(algorithm, given):
    return gaintree.TreeClassifier(algorithm=algorithm).fit(given.X, given.y)


def export(form, given):
    return given.tree.export(form)


TABLE_JOBS = {
    "read_table": lambda given: gaintree.read_table(given.data),
    "entropy, gini": lambda given: (gaintree.entropy(given.y), gaintree.gini(given.y)),
    "gains": lambda given: gaintree.gains(given.X, given.y),
    **{f"fit {name}": functools.partial(fit, name) for name in ("auto", "id3", "c45", "cart")},
    "fit regression": lambda given: gaintree.TreeRegressor().fit(given.X, given.y),
    "predict": lambda given: given.fitted.predict(given.X),
    "predict_proba": lambda given: given.fitted.predict_proba(given.X),
    "apply": lambda given: given.fitted.apply(given.X),
    "score": lambda given: given.fitted.score(given.X, given.y),
    "steps": lambda given: str(given.fitted.steps(given.X, given.y)),
    **commands(
        "fit {data}",
        "fit {data} --steps",
        "gains {data}",
        "predict {model} {data} --proba",
        "evaluate {data}",
        "evaluate {data} --model {model}",
        "plot {model} --data {data} -o a.svg",
        "report {data} -o a.html",
    ),
}
TREE_JOBS = {
    "print": lambda given: str(given.tree),
    "predict": lambda given: given.tree.predict(given.X),
    "predict_one": lambda given: given.tree.predict_one({"x": 0}),
    "explain": lambda given: str(given.tree.explain({"x": 0})),
    "rules": lambda given: str(given.tree.rules()),
    "rules, merged, as a frame": lambda given: given.tree.rules(merge=True).to_frame(),
    "to_dict": lambda given: given.tree.to_dict(),
    "to_dict, from_dict": lambda given: gaintree.Tree.from_dict(given.tree.to_dict()),
    "save": lambda given: given.tree.save("a.json"),
    "load": lambda given: gaintree.load(given.model),
    "pickle": lambda given: pickle.dumps(given.tree),
    "plot svg": lambda given: given.tree.plot("a.svg"),
    **{f"export {form}": functools.partial(export, form) for form in FORMATS},
    **commands(
        "show {model}",
        "show {model} --format dict",
        "explain {model} x=0",
        "ask {model}",
        "plot {model} -o a.png",
        "export {model} --format sql",
    ),
}


@functools.cache
def table_input(size):
    X, y = generated("mixed", ROWS[size])
    given = SimpleNamespace(X=X, y=y, data=f"{ROWS[size]}.csv", model=f"{ROWS[size]}.json")
    pl.from_pandas(X.assign(y=y)).write_csv(given.data)
    given.fitted = fit("auto", given)
    given.fitted.tree_.save(given.model)
    return given


@functools.cache
def tree_input(size):
    tree, path = gaintree.Tree(TREES[size]()), f"{size.replace(' ', '-')}.json"
    tree.save(path)
    return SimpleNamespace(tree=tree, model=path, X=random_rows(tree.model, SCORED_ROWS, 0))


def seconds(job, given):
    """The time of one call, or if that is quick, the lesser of two."""
    times = []
    while len(times) < 2 and sum(times) < QUICK_SECONDS:
        start = time.perf_counter()
        job(given)
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(kind, jobs, sizes, make_input, words):
    chosen = [name for name in jobs if any(word in f"{kind}/{name}" for word in words)]
    if not chosen:
        return
    inputs = list(map(make_input, sizes))
    print(f"\n| Seconds, by {kind} | {' | '.join(sizes)} |")
    print("| --- " * (len(sizes) + 1) + "|")
    for name in chosen:
        jobs[name](inputs[0])
        figures = (f"{seconds(jobs[name], each):.3f}" for each in inputs)
        print(f"| {name} | {' | '.join(figures)} |", flush=True)


def main():
    logging.disable()  # Mermaid's notice of a large chart
    warnings.simplefilter("ignore", gaintree.UnseenValueWarning)
    words = sys.argv[1:] or [""]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print_table("table", TABLE_JOBS, ROWS, table_input, words)
        print_table("tree", TREE_JOBS, TREES, tree_input, words)


if __name__ == "__main__":
    main()
