"""Times every command and public method as its input grows, to find what outgrows its job.

    python -m benchmarks.sizes [--cpu] [WORD ...]

Run it from the checkout. A job runs if its name, such as `table/fit id3`, `fit/split` or
`tree/gaintree ask`, holds any of the words, or if none is given. Each is run once unmeasured on
the smallest input, so imports are not counted. `--cpu` gives processor time, for a busy machine.
"""

import argparse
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

import numpy as np
import polars as pl
from sklearn.tree import DecisionTreeClassifier

import gaintree
from benchmarks.tables import generated
from gaintree.cli import main as run_command
from gaintree.export import FORMATS
from tests.export.shapes import staircase, zigzag
from tests.trees import random_rows

ROWS = {f"{rows:,} rows": rows for rows in (100, 10_000, 100_000)}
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


def learn(given, **options):
    return gaintree.fit(given.table, **options)


def afresh(given):
    """The fit, without the rows that it prepares for its first edit and keeps for the next."""
    vars(given.fit).pop("_editor", None)
    return given.fit


def chart(name, given):
    return given.fit.chart(name, "a.svg")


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
FIT_JOBS = {
    "fit": learn,
    "first": lambda given: learn(given, first="x1"),
    "monotone": lambda given: learn(given, monotonic_cst=dict.fromkeys(["x0", "x2", "x4"], 1)),
    "ordered": lambda given: learn(given, ordered={"x11": ["v01", "v00"]}),
    "costs": lambda given: learn(given, costs={1: 5}),
    "rates": lambda given: gaintree.fit(given.dated, exposure="years"),
    "textbook id3": lambda given: learn(given, algorithm="id3", textbook=True),
    "textbook c45": lambda given: learn(given, algorithm="c45", textbook=True),
    **{
        f"validation, {prune}": lambda given, prune=prune: learn(
            given, algorithm="cart", prune=prune, validation=given.later
        )
        for prune in ("cost_complexity", "reduced_error", "early_stopping")
    },
    "from_sklearn": lambda given: gaintree.Tree.from_sklearn(given.theirs),
    "segments": lambda given: given.fit.tree.segments(given.later),
    "evaluate": lambda given: gaintree.evaluate(given.fit, given.later),
    "evaluate split_by": lambda given: given.dated_fit.evaluate(split_by="day"),
    "evaluate group": lambda given: given.dated_fit.evaluate(3, group="customer"),
    "candidates": lambda given: afresh(given).candidates(0),
    "split": lambda given: afresh(given).split(0, "x2"),
    "cut": lambda given: afresh(given).cut(0),
    "grow": lambda given: afresh(given).grow(0),
    "refit": lambda given: gaintree.refit(given.fit, given.later),
    "steps": lambda given: str(given.fit.steps()),
    "steps, in Chinese": lambda given: str(given.fit.steps(lang="zh")),
    **{f"chart {name}": functools.partial(chart, name) for name in ("gains", "size")},
    "report test": lambda given: given.fit.report("a.html", test=given.later, folds=2),
    **commands(
        "fit {data}",
        "fit {data} --lang zh",
        "fit {data} --first x1 --increasing x0,x2,x4 --ordered x11=v01<v00 --costs 1=5",
        "fit {data} -a id3 --textbook --prune reduced_error --validation {test} --steps",
        "fit {dates} --exposure years",
        "evaluate {dates} --split-by day",
        "evaluate {dates} --group customer --folds 3",
        "segments {model} {test} -o a.xlsx",
        "gains {data} --model {model} --node 0",
        *(f"edit {{model}} {{data}} --{edit}" for edit in ("split 0:x2", "cut 0", "grow 0")),
        "edit {model} {test} --refit",
        "chart calibration {test} --model {model} -o a.svg",
        "chart regions {pair} -o a.svg",
        "report {data} --model {model} --test {test} -o a.html",
        *(f"predict {{model}} {{test}} --leaf -o a.{form}" for form in ("csv", "parquet", "xlsx")),
    ),
}
TREE_JOBS = {
    "print": lambda given: str(given.tree),
    "predict": lambda given: given.tree.predict(given.X),
    "predict_one": lambda given: given.tree.predict_one({"x": 0}),
    "explain": lambda given: str(given.tree.explain({"x": 0})),
    "rules": lambda given: str(given.tree.rules()),
    "rules, merged, as a frame": lambda given: given.tree.rules(merge=True).to_frame(),
    "node_rules": lambda given: given.tree.node_rules(),
    "segments": lambda given: given.tree.segments(given.X),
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
def fit_input(size):
    """A fit, as many later rows, and copies of its table with the columns that some jobs need."""
    rows, random = ROWS[size], np.random.default_rng(0)
    X, y = generated("mixed", 2 * rows)
    table, later = pl.from_pandas(X.assign(y=y)).iter_slices(rows)
    dated = table.select(
        pl.Series("day", random.integers(19_000, 20_000, rows)).cast(pl.Date),
        pl.Series("customer", random.integers(rows // 5, size=rows)),
        pl.Series("years", random.uniform(0.1, 1, rows)),
        pl.all(),
    )
    files = {"data": table, "test": later, "dates": dated, "pair": table.select("x2", "x6", "y")}
    given = SimpleNamespace(table=table, later=later, dated=dated, model=f"fit-{rows}.json")
    for name, frame in files.items():
        frame.write_csv(vars(given).setdefault(name, f"{name}-{rows}.csv"))
    given.fit, given.dated_fit = gaintree.fit(table), gaintree.fit(dated)
    given.fit.tree.save(given.model)
    given.theirs = DecisionTreeClassifier(random_state=0).fit(X[["x0", "x2"]][:rows], y[:rows])
    return given


@functools.cache
def tree_input(size):
    tree, path = gaintree.Tree(TREES[size]()), f"{size.replace(' ', '-')}.json"
    tree.save(path)
    return SimpleNamespace(tree=tree, model=path, X=random_rows(tree.model, SCORED_ROWS, 0))


def seconds(job, given, clock):
    """The time of one call, or if that is quick, the lesser of two."""
    times = []
    while len(times) < 2 and sum(times) < QUICK_SECONDS:
        start = clock()
        job(given)
        times.append(clock() - start)
    return min(times)


def print_table(kind, jobs, sizes, make_input, words, clock):
    chosen = [name for name in jobs if any(word in f"{kind}/{name}" for word in words)]
    if not chosen:
        return
    inputs = list(map(make_input, sizes))
    print(f"\n| Seconds, by {kind} | {' | '.join(sizes)} |")
    print("| --- " * (len(sizes) + 1) + "|")
    for name in chosen:
        jobs[name](inputs[0])
        figures = (f"{seconds(jobs[name], each, clock):.3f}" for each in inputs)
        print(f"| {name} | {' | '.join(figures)} |", flush=True)


def main():
    logging.disable()  # Mermaid's notice of a large chart
    warnings.simplefilter("ignore", gaintree.UnseenValueWarning)
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--cpu", action="store_true")
    arguments = parser.parse_args()
    words, clock = arguments.words, time.process_time if arguments.cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print_table("table", TABLE_JOBS, ROWS, table_input, words, clock)
        print_table("fit", FIT_JOBS, ROWS, fit_input, words, clock)
        print_table("tree", TREE_JOBS, TREES, tree_input, words, clock)


if __name__ == "__main__":
    main()
