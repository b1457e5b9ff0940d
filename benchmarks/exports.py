"""Times loading, saving, dicts and each export on generated trees of two sizes.

Run `python -m benchmarks.exports [blending]`, from the checkout. Times are the processor's.
"""

import gc
import logging
import sys
import time
from functools import partial

from gaintree.export import FORMATS, export
from gaintree.tree.nested import from_dict, to_dict
from gaintree.tree.storage import dumps, loads
from tests.trees import random_model

SIZES = (10_000, 100_000)
# What makes each job's input from a model file, and the job.
JOBS = {
    "load": (bytes, loads),
    "save": (loads, dumps),
    "to_dict": (loads, to_dict),
    "from_dict": (lambda file: to_dict(loads(file)), from_dict),
    **{form: (loads, partial(export, format=form, dialect="duckdb")) for form in FORMATS},
}


def seconds(prepare, job, file):
    """The lesser time of two, each on a fresh input."""
    times = []
    for given in map(prepare, [file] * 2):
        gc.collect()
        start = time.process_time()
        job(given)
        times.append(time.process_time() - start)
    return min(times)


def main():
    logging.disable()  # Mermaid's notice of a large chart
    files = [dumps(random_model(0, blend="blending" in sys.argv, n_leaves=n)) for n in SIZES]
    print(f"| Seconds | {SIZES[0]:,} leaves | {SIZES[1]:,} leaves | Ratio |")
    print("| --- " * 4 + "|")
    for name, steps in JOBS.items():
        seconds(*steps, dumps(random_model(0)))  # so that imports are not timed
        small, large = (seconds(*steps, file) for file in files)
        print(f"| {name} | {small:.2f} | {large:.2f} | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    main()
