"""Past a limit, the refusal is clear, and comes within a cap on memory and processor time."""

import gzip
import subprocess
import sys
import zipfile

import polars as pl
import pytest

from gaintree import read_table
from gaintree.data.limits import MAX_COLUMNS
from gaintree.data.reading.limits import MAX_CELL_CHARACTERS, MAX_LINE_CHARACTERS
from tests.support import library

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
from gaintree.cli import main
sys.exit(main(sys.argv[1:]))
"""


def many_columns(path):
    path.write_text(("1," * MAX_COLUMNS + "1\n") * 3)


def long_cell(path):
    path.write_text("a,b\n1," + "x" * (MAX_CELL_CHARACTERS + 1) + "\n")


def late_long_cell(path):
    path.write_text("a,b\n" + "1,x\n" * 1000 + "1," + "x" * (MAX_CELL_CHARACTERS + 1) + "\n")


def long_line(path):
    path.write_text("1," * MAX_LINE_CHARACTERS)


def swollen_gzip(path):
    path.write_bytes(gzip.compress(b"1,2\n" * (1 << 22)) * 128)


def swollen_workbook(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book,
        book.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(260):
            part.write(bytes(1 << 20))


def far_cell(path):
    book = library("openpyxl").Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


def sparse_arff(path):
    attributes = "".join(f"@attribute a{n} numeric\n" for n in range(10_000))
    path.write_text(f"@relation r\n{attributes}@data\n" + "{}\n" * 100_000)


def many_classes(path):
    path.write_text("x,y\n" + "".join(f"{n % 7},kind {n}\n" for n in range(50_000)))


@pytest.mark.parametrize(
    "write",
    [
        *(many_columns, long_cell, late_long_cell, long_line, many_classes),
        *(swollen_gzip, swollen_workbook, far_cell, sparse_arff),
    ],
)
def test_refusal(tmp_path, write):
    library("resource")
    write(path := tmp_path / "table")
    command = [sys.executable, "-c", CAPPED, "fit", path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: ")
    assert "limit" in done.stderr
    assert done.stderr.count("\n") == 1


def test_a_million_levels(tmp_path):
    frame = pl.select(level="level " + pl.int_range(1_000_000).cast(pl.String), n=1)
    frame.write_csv(path := tmp_path / "table.csv")
    assert read_table(path)["level"].equals(frame["level"])
