"""Times a report on a 5,000-leaf tree: writing it, and using it in Chromium.

Run `python benchmarks/report.py [LEAVES]`. It needs Playwright, and `chromium` on the PATH.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

from gaintree.cli import main

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Each runs in the page, where `by` finds an element by its id.
ACTIONS = {
    "fold or unfold the root": "document.querySelector('#node-0 .toggle').click()",
    "unfold all": "by('unfold-all').click()",
    "fit all": "by('fit').click()",
    "select a rule's leaf": "by('rule-rows').children[turn].click()",
    "move by a key": "by('viewport').dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowUp'}))",
    "enter a value": "by('field-0').value = turn / 7; by('row').dispatchEvent(new Event('input'))",
    "filter the rules": "by('filter').value = turn; by('filter').dispatchEvent(new Event('input'))",
}
# From the action until the next frame has been painted.
TIMED = """async turn => {{
    const [by, start] = [id => document.getElementById(id), performance.now()];
    {action};
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}}"""


def write(folder, leaves):
    random, table, page = np.random.default_rng(0), folder / "table.csv", folder / "report.html"
    rows = 8 * leaves
    frame = pl.DataFrame(random.random((rows, 8)))
    frame.with_columns(y=random.choice(["a", "b", "c"], rows)).write_csv(table)
    options = ["-a", "cart", "--prune", "none", "--max-leaf-nodes", str(leaves)]
    start = time.perf_counter()
    main(["report", str(table), "-o", str(page), *options])
    seconds, megabytes = time.perf_counter() - start, page.stat().st_size / 1e6
    print(f"{rows:,} rows, {leaves:,} leaves: {megabytes:.1f} MB in {seconds:.1f} s")
    return page


def use(path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("#node-0")
        print(f"{'open':26} {1000 * (time.perf_counter() - start):5.0f} ms")
        for name, action in ACTIONS.items():
            times = [page.evaluate(TIMED.format(action=action), turn) for turn in range(6)]
            print(f"{name:26} {max(times):5.0f} ms at worst")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        use(write(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 5000))
