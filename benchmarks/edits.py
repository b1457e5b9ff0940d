"""Times edits of a tree of 100,000 rows, as parts of the time of its fit.

Run `python benchmarks/edits.py`.
"""

import logging
import tempfile
from functools import partial
from pathlib import Path

from tables import generated
from timing import best_time

import gaintree

ROWS = 100_000
EDITS = {
    "candidates": lambda fit: fit.candidates(0),
    "split": lambda fit: fit.split(0, "x0"),
    "split at": lambda fit: fit.split(1, "x2", 0.5),
    "cut": lambda fit: fit.cut(1),
    "grow": lambda fit: fit.grow(1),
}


def first_edit(edit, fit):
    """A fit prepares its rows for the first edit, and keeps them for the next."""
    vars(fit).pop("_editor", None)
    edit(fit)


def saved_edit(edit, tree, path):
    edit(gaintree.reopen(tree, path))


if __name__ == "__main__":
    logging.getLogger("gaintree").setLevel("ERROR")
    X, y = generated("mixed", ROWS)
    table = X.assign(y=y)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "t.csv"), index=False)
        for algorithm in ("auto", "cart", "c45"):
            fit = gaintree.fit(table, algorithm=algorithm)
            in_memory, from_file = (
                best_time(partial(gaintree.fit, data, algorithm=algorithm))
                for data in (table, path)
            )
            print(f"{algorithm}: a fit takes {in_memory:.2f} s, and {from_file:.2f} s from CSV")
            for name, edit in EDITS.items():
                own = best_time(partial(first_edit, edit, fit)) / in_memory
                saved = best_time(partial(saved_edit, edit, fit.tree, path)) / from_file
                print(f"  {name:<12}{own:.2f}× of a fit   {saved:.2f}× from CSV")
            refit = best_time(partial(gaintree.refit, fit, table[1:])) / in_memory
            print(f"  {'refit':<12}{refit:.2f}× of a fit")
