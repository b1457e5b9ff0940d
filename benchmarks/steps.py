"""Times the default worked steps, printed, beside the fit that they explain.

Run `python benchmarks/steps.py FILE`. The file's last column holds the classes.
"""

import sys

from timing import best_time

from gaintree import TreeClassifier, read_table


def report(algorithm, X, y):
    model = TreeClassifier(algorithm=algorithm)
    fitting = best_time(lambda: model.fit(X, y), seconds=0.5)
    working = best_time(lambda: str(model.steps(X, y)), seconds=0.5)
    print(f"{algorithm:5} fit {fitting:.3f} s   steps {working:.3f} s")


if __name__ == "__main__":
    table = read_table(sys.argv[1])
    for name in ("auto", "id3", "c45", "cart"):
        report(name, table[:, :-1], table[:, -1])
