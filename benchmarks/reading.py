"""Times the reader beside polars.read_csv, and whole commands beside their targets.

    python benchmarks/reading.py csv [--shape mixed|numbers|text|blanks|records] [--megabytes 200]
    python benchmarks/reading.py untidy [--shape ...] [--megabytes 50]
    python benchmarks/reading.py commands ADULT_CSV

Each reading runs in a process of its own, so that the peak memory is its own.
"""

import argparse
import contextlib
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from timing import best_time

EXAMPLES = Path(__file__).parent.parent / "examples"
# Columns of decimals, of integers and of words.
SHAPES = {"mixed": (7, 7, 6), "numbers": (14, 6, 0), "text": (0, 0, 20), "blanks": (7, 7, 6)}
# As mixed, with a text id and a time that differ on every row.
SHAPES["records"] = SHAPES["mixed"]
BLOCK_ROWS = 100_000
REPEATS = 3


def block(shape, rng):
    decimals, integers, words = SHAPES[shape]
    levels = pl.Series([f"level {letter}" for letter in "abcdefghijkl"])
    columns = [pl.Series(rng.normal(0, 100, BLOCK_ROWS).round(4)) for _ in range(decimals)]
    columns += [pl.Series(rng.integers(0, 10_000, BLOCK_ROWS)) for _ in range(integers)]
    columns += [levels.gather(rng.integers(0, len(levels), BLOCK_ROWS)) for _ in range(words)]
    if shape == "blanks":
        columns = [each.set(pl.Series(rng.random(BLOCK_ROWS) < 0.05), None) for each in columns]
    if shape == "records":
        draws = pl.Series(rng.integers(0, 10**9, BLOCK_ROWS))
        columns += ["user_" + draws.cast(pl.String), (draws * 10**6).cast(pl.Datetime("us"))]
    return pl.DataFrame({f"c{at}": each for at, each in enumerate(columns)})


def write_table(path, shape, megabytes):
    rng = np.random.default_rng(0)
    with path.open("wb") as stream:
        while (size := path.stat().st_size) < megabytes * 1e6:
            block(shape, rng).write_csv(stream, include_header=size == 0, datetime_format="%F %T")
            stream.flush()


def read_once(reader, path, shape):
    """Print the seconds and peak memory of one reading."""
    from gaintree.data.reading import read_table, source

    detect, detecting = source.detect_encoding, []

    def timed_detect(data):
        start = time.perf_counter()
        encoding = detect(data)
        detecting.append(time.perf_counter() - start)
        return encoding

    source.detect_encoding = timed_detect
    types = [*np.repeat([pl.Float64, pl.Int64, pl.String], SHAPES[shape])]
    types += [pl.String, pl.Datetime("us")] * (shape == "records")
    schema = pl.Schema({f"c{at}": each for at, each in enumerate(types)})
    start = time.perf_counter()
    frame = read_table(path) if reader == "gaintree" else pl.read_csv(path, schema=schema)
    seconds = time.perf_counter() - start - sum(detecting)
    if frame.schema != schema:
        sys.exit(f"{reader} read the types as {frame.schema}")
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    print(json.dumps({"seconds": seconds, "chardet": sum(detecting), "peak": peak}))


def time_csv(shape, megabytes):
    runs = {"polars": [], "gaintree": []}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        write_table(path, shape, megabytes)
        print(f"{shape}: {path.stat().st_size / 1e6:.0f} MB, median of {REPEATS}")
        for _ in range(REPEATS):
            for reader, results in runs.items():
                command = [sys.executable, __file__, "once", reader, str(path), shape]
                results.append(json.loads(subprocess.check_output(command)))
    medians = {}
    for reader, results in runs.items():
        seconds, chardet, peak = (
            statistics.median(each[key] for each in results) for key in results[0]
        )
        medians[reader] = seconds
        print(f"  {reader:9}{seconds:6.2f} s  chardet {chardet:5.2f} s  peak {peak:5.0f} MB")
    print(f"  ratio {medians['gaintree'] / medians['polars']:.2f} (target 1.5)")


def time_untidy(shape, megabytes):
    """The same rows as other programs write them, against the clean file."""
    from gaintree import read_table
    from gaintree.errors import DataError

    def read():
        with contextlib.suppress(DataError):
            return read_table(path)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        write_table(path, shape, megabytes)
        text, table, clean = path.read_bytes(), read(), best_time(read)
        half = text.index(b"\n", len(text) // 2)
        forms = {
            "a blank line after each row": text.replace(b"\n", b"\n\n"),
            "one blank line": text[:half] + b"\n" + text[half:],
            "trailing separators": text.replace(b"\n", b",\n"),
            "trailing separators in the second half": text[:half]
            + text[half:].replace(b"\n", b",,\n"),
            "both, with CRLF": text.replace(b"\n", b",\r\n\r\n"),
            "both, with quotes": text.replace(b"\n", b",\n\n").replace(b"level a", b'"level a"'),
            "CR CR LF": text.replace(b"\n", b"\r\r\n"),
            "a short last row": text + b"1,2\n",
        }
        print(f"{shape}: {len(text) / 1e6:.0f} MB, clean in {clean:.2f} s (target 3×)")
        for name, form in forms.items():
            path.write_bytes(form)
            found = read()
            result = "refused" if found is None else "same" if found.equals(table) else "DIFFERENT"
            print(f"  {name:40}{best_time(read) / clean:5.1f}×  {result}", flush=True)


def process_seconds(*arguments):
    """The median time of a whole process, after one run that fills the caches.

    pip compiles bytecode as it installs, and uv does not: leave PYTHONDONTWRITEBYTECODE unset.
    """
    seconds = []
    for _ in range(REPEATS + 1):
        start = time.perf_counter()
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def time_commands(adult):
    lenses = process_seconds("-m", "gaintree", "fit", EXAMPLES / "lenses.csv")
    print(f"gaintree fit lenses.csv  {lenses:.2f} s (target 1 s)")
    peer = process_seconds("-c", "import sklearn.tree")
    print(f"import sklearn.tree      {peer:.2f} s")
    seconds = process_seconds("-m", "gaintree", "fit", adult)
    print(f"gaintree fit adult.csv   {seconds:.2f} s, ratio {seconds / peer:.2f} (target 2)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(required=True)
    for name, job, megabytes in (("csv", time_csv, 200), ("untidy", time_untidy, 50)):
        table = jobs.add_parser(name)
        table.add_argument("--shape", choices=SHAPES, default="mixed")
        table.add_argument("--megabytes", type=int, default=megabytes)
        table.set_defaults(job=job)
    commands = jobs.add_parser("commands")
    commands.add_argument("adult")
    commands.set_defaults(job=time_commands)
    once = jobs.add_parser("once")
    for name in ("reader", "path", "shape"):
        once.add_argument(name)
    once.set_defaults(job=read_once)
    arguments = vars(parser.parse_args())
    arguments.pop("job")(**arguments)


if __name__ == "__main__":
    main()
