"""Times pictures: 100 leaves beside scikit-learn's plot_tree, then very large trees.

Run `python benchmarks/pictures.py [peer] [large]`. Each time includes writing the file.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier, plot_tree
from timing import best_time

from gaintree import TreeClassifier
from gaintree.show.picture import plot


def grown(X, y, leaves=None):
    learner = TreeClassifier(algorithm="cart", prune=None, max_leaf_nodes=leaves)
    return learner.fit(X, y).tree_


def report(tree, path, **options):
    seconds = best_time(partial(plot, tree.model, path, **options), seconds=0.5)
    shape = f"{tree.n_leaves:,} leaves, {tree.depth:,} deep"
    print(f"{shape:28} {path.suffix} {options or 'folded'!s:22} {seconds:6.3f} s")


def draw_peer(learned, path):
    figure = Figure(figsize=(40, 20))
    FigureCanvasAgg(figure)
    plot_tree(learned, filled=True, ax=figure.add_subplot())
    # Text as text, as gaintree writes it.
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def peer(svg):
    X, y = make_classification(2000, 10, n_informative=6, flip_y=0.1, random_state=0)
    learned = DecisionTreeClassifier(max_leaf_nodes=100, random_state=0).fit(X, y)
    seconds = best_time(partial(draw_peer, learned, svg))
    print(f"plot_tree, {learned.get_n_leaves()} leaves: {seconds:.3f} s")
    tree = grown(X, y, 100)
    report(tree, svg, full=True)
    report(tree, svg)
    report(tree, svg.with_suffix(".png"))


def large(svg):
    rng = np.random.default_rng(0)
    wide = grown(rng.random((500_000, 4)), rng.integers(2, size=500_000), 100_000)
    report(wide, svg)
    report(wide, svg, max_leaves=5000)
    steps = np.arange(2001)
    deep = grown(steps[:, None], steps % 2)
    report(deep, svg)
    report(deep, svg, full=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or ["peer", "large"]:
            {"peer": peer, "large": large}[name](Path(folder, "tree.svg"))
