"""How often `segments` marks a move on fresh rows of a table, and on rows that did drift.

Run `python -m benchmarks.moved`. In the drifted rows, the leaf with the greatest total has twice
its rate, or half of a rate that is over a third.
"""

import json
import logging
import warnings

import numpy as np
import polars as pl

import gaintree
from tests.support import SHARED

SEEDS = range(10, 14)
TREES = {
    "`auto`": {},
    "`cart`, 16 leaves, unpruned": {"algorithm": "cart", "prune": "none", "max_leaf_nodes": 16},
    "`cart`, unpruned": {"algorithm": "cart", "prune": "none"},
}


def drifted(tree, new, target, found, rng):
    """New targets, and the leaf in which they differ."""
    rate = found["rate" if "rate" in found else "mean"]
    at = (rate * found["rows"]).arg_max()
    node, values = found["node"][at], new[target].to_numpy().copy()
    inside = tree.apply(new) == node
    if tree.classes:
        is_event = rng.random(inside.sum()) < rate[at] * (0.5 if rate[at] > 1 / 3 else 2)
        values[inside] = np.take(
            tree.classes, np.where(is_event, tree.model.event, 1 - tree.model.event)
        )
    else:
        values[inside] *= 2
    return values, node


def trial(table, about, options, seed):
    """Whether any fresh segment is marked, and whether the drifted one is."""
    rows = table.sample(fraction=1, shuffle=True, seed=seed)
    cut, target = len(rows) // (2 if seed % 2 else 4), about["target"]
    tree = gaintree.fit(rows[:cut], target=target, exposure=about.get("exposure"), **options).tree
    found = tree.segments(new := rows[cut:])
    values, node = drifted(tree, new, target, found, np.random.default_rng(seed))
    after = tree.segments(new, values).filter(pl.col("node") == node)
    return found["moved"].any(), after["moved"].any()


if __name__ == "__main__":
    logging.disable()
    warnings.simplefilter("ignore")
    index = json.loads((SHARED / "business" / "index.json").read_text())
    index["claims"] = {"target": "claims", "exposure": "exposure"}
    tables = {name: gaintree.read_table(SHARED / "business" / f"{name}.csv") for name in index}
    for label, options in TREES.items():
        marks = [
            trial(tables[name], index[name], options, seed) for name in index for seed in SEEDS
        ]
        false, true = np.sum(marks, axis=0)
        print(f"| {label} | {false} of {len(marks)} | {true} of {len(marks)} |", flush=True)
