"""Times each export on generated trees: `python -m benchmarks.exports`, from the checkout."""

import logging
import time

from gaintree.export import FORMATS, export
from tests.trees import random_model

SIZES = (2_500, 10_000)


def seconds(model, form):
    start = time.perf_counter()
    export(model, form)
    return time.perf_counter() - start


def main():
    logging.disable()  # Mermaid's notice of a large chart
    kinds = [(blend, size) for blend in (False, True) for size in SIZES]
    models = [random_model(0, blend=blend, n_leaves=size) for blend, size in kinds]
    heads = [f"{size:,} leaves{', blending' * blend}" for blend, size in kinds]
    print(f"| Seconds | {' | '.join(heads)} |")
    print("| --- " * (len(heads) + 1) + "|")
    for form in FORMATS:
        export(random_model(0), form)  # so that imports are not timed
        print(f"| {form} | {' | '.join(f'{seconds(each, form):.2f}' for each in models)} |")


if __name__ == "__main__":
    main()
