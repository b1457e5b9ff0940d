"""Times reports: `python benchmarks/report.py [leaves|classes|noise|wide]`.

`leaves` has a tree of 5,000 leaves; `classes` and `noise` 500 classes, which the columns tell
roughly or not at all; and `wide` 5,000 columns. Each page is then used in Chromium, which needs
Playwright, and `chromium` on the PATH.
"""

import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

import gaintree

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Each runs in the page, where `by` finds an element by its id.
ACTIONS = {
    "fold or unfold the root": "document.querySelector('#node-0 .toggle').click()",
    "unfold all": "by('unfold-all').click()",
    "fit all": "by('fit').click()",
    "select a rule's leaf": "by('rule-rows').rows[turn % 2].querySelector('a').click()",
    "move by a key": "by('viewport').dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowUp'}))",
    "enter a value": "by('field-0').value = turn / 7; by('row').dispatchEvent(new Event('input'))",
    "filter segments": "by('filter').value = turn; by('filters').dispatchEvent(new Event('input'))",
    "sort segments": "document.querySelector('[data-sort=share]').click()",
}
# From the action until the next frame has been painted.
TIMED = """async turn => {{
    const [by, start] = [id => document.getElementById(id), performance.now()];
    {action};
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}}"""


def table_and_options(shape):
    random = np.random.default_rng(0)
    if shape == "leaves":
        X, y = random.random((40_000, 8)), random.integers(3, size=40_000)
        return X, y, {"algorithm": "cart", "prune": None, "max_leaf_nodes": 5000}
    X = random.standard_normal((1000, 5000) if shape == "wide" else (50_000, 8))
    score = (X[:, 0] + X[:, 1] * X[:, 2]) * (shape != "noise") + random.normal(0, 0.05, len(X))
    return X, score.argsort().argsort() // (500 if shape == "wide" else 100), {}


def write(page, shape):
    X, y, options = table_and_options(shape)
    frame = pl.DataFrame(X).with_columns(y=pl.Series(np.char.add("c", y.astype(str))))
    fit = gaintree.fit(frame, target="y", **options)
    start = time.perf_counter()
    fit.evaluate()
    middle = time.perf_counter()
    fit.report(page)
    seconds, fits = time.perf_counter() - middle, middle - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{shape}: {fit.tree.n_leaves:,} leaves, a page of {page.stat().st_size / 1e6:.1f} MB")
    print(f"{seconds:.1f} s, {seconds / fits:.2f}× its validation alone; peak {peak:,.0f} MB")
    return fit.tree.n_leaves


def use(path, actions):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("#node-0")
        print(f"{'open':26} {1000 * (time.perf_counter() - start):5.0f} ms")
        for name, action in actions.items():
            times = [page.evaluate(TIMED.format(action=action), turn) for turn in range(6)]
            print(f"{name:26} {max(times):5.0f} ms at worst")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        n_leaves = write(path, sys.argv[1] if sys.argv[1:] else "leaves")
        use(path, ACTIONS if n_leaves > 1 else {})
