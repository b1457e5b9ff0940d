"""Kernels come built, refuse wrong types, never run stale, and survive any state of the cache."""

import importlib
import itertools
import os
import pkgutil
import subprocess
import sys
import threading
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree.arrays import Floats, Floats2D, Ints, StridedFloats
from gaintree.cells import locate
from gaintree.compiler import Kernel
from gaintree.learn.folds import _hash
from tests.support import ROOT, library, unavailable

MODE = "gaintree.compiler.kernel.MODE"


@pytest.fixture
def without_numba(tmp_path):
    """An environment in which importing Numba is an error."""
    for module in pkgutil.walk_packages(gaintree.learn.__path__, "gaintree.learn."):
        values = vars(importlib.import_module(module.name)).values()
        if not all(each.built for each in values if isinstance(each, Kernel)):
            unavailable("needs the extension, built from this source")
    (tmp_path / "numba.py").write_text("raise SystemExit('Numba was imported')")
    paths = [str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def test_no_fit_or_prediction_imports_numba(without_numba):
    script = [sys.executable, ROOT / "tests" / "every_kernel.py"]
    assert b"numbers 120000" in subprocess.check_output(script, env=without_numba)


def test_a_build_finds_the_kernels_with_numpy_alone():
    script = """
import sys
from importlib.metadata import packages_distributions
from unittest.mock import Mock
for name in ("hatchling.builders.hooks.plugin.interface", "setuptools.errors"):
    sys.modules[name] = Mock(BuildHookInterface=object)
before = set(sys.modules)
from tools.build_kernels import find_kernels
assert find_kernels()
print(*(sys.modules.keys() - before) & packages_distributions().keys() - {"gaintree", "tools"})
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).split() == [b"numpy"]


def test_no_worker_of_a_cluster_imports_numba(without_numba, tmp_path):
    library("distributed")
    rows, path = np.random.default_rng(0).integers(50, size=(2000, 3)), tmp_path / "rows.parquet"
    pl.DataFrame(rows, ["a", "b", "y"]).write_parquet(path)
    command = [sys.executable, "-m", "gaintree", "fit", path, "--scheduler=local"]
    environment = without_numba | {"DASK_GAINTREE__WORKER_ROWS": "500"}
    assert b"(cart)" in subprocess.check_output([*command, "--algorithm=cart"], env=environment)


def test_a_kernel_lets_other_threads_run():
    column, hashes = np.ones(100_000), np.zeros(100_000, np.int64)
    places, calls = locate([column]), itertools.count()
    _hash(places, hashes, 0)
    begun, seen = threading.Event(), threading.Event()

    def work():
        begun.set()
        while not seen.is_set() and next(calls) < 5000:
            _hash(places, hashes, 0)

    # With so long an interval, a thread loses the GIL only by giving it up.
    interval, worker = sys.getswitchinterval(), threading.Thread(target=work)
    sys.setswitchinterval(100)
    try:
        worker.start()
        begun.wait()
        seen.set()
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert next(calls) < 5000


class Limits(NamedTuple):
    count: int = 1
    rate: float = 0.5
    strict: bool = False


class Twin(NamedTuple):
    count: int = 1
    rate: float = 0.5
    strict: bool = False


class Room(NamedTuple):
    cells: Floats2D = np.ones((2, 3))
    limits: Limits = Limits()


@Kernel
def total(room: Room, pair: tuple[Ints, Floats], column: StridedFloats) -> float:
    return room.cells[1, 2] * room.limits.rate + room.limits.count + pair[0][1] + column[1]


PAIR, COLUMN = (np.arange(2, dtype=np.int32), np.ones(2)), np.arange(6.0)[::3]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ((Room(np.ones((2, 3), np.int64)), PAIR, COLUMN), "total.room.cells"),
        ((Room(np.ones((2, 3), ">f8")), PAIR, COLUMN), "total.room.cells"),
        ((Room(np.ones(6)), PAIR, COLUMN), "total.room.cells"),
        ((Room(np.ones((3, 2)).T), PAIR, COLUMN), "total.room.cells"),
        ((Room([[1.0]]), PAIR, COLUMN), "total.room.cells"),
        ((Room(limits=Limits(count=1.5)), PAIR, COLUMN), "total.room.limits.count"),
        ((Room(limits=Limits(rate=None)), PAIR, COLUMN), "total.room.limits.rate"),
        ((Room(limits=Limits(strict="no")), PAIR, COLUMN), "total.room.limits.strict"),
        ((Room(limits=Twin()), PAIR, COLUMN), "total.room.limits"),
        ((tuple(Room()), PAIR, COLUMN), "total.room"),
        ((Room(), PAIR[::-1], COLUMN), "total.pair.0"),
        ((Room(), PAIR[:1], COLUMN), "total.pair"),
        ((Room(), PAIR, COLUMN.astype(np.float32)), "total.column"),
        ((Room(), PAIR), "total"),
    ],
)
def test_a_wrong_type_is_refused_by_name(arguments, named):
    assert total(Room(), PAIR, COLUMN) == 5.5
    with pytest.raises(TypeError, match=f"^{named} must be"):
        total(*arguments)


def test_numbers_convert_and_arrays_may_be_read_only():
    cells = np.frombuffer(np.ones(6).tobytes()).reshape(2, 3)
    assert total(Room(cells, Limits(np.int8(2), 3, np.True_)), PAIR, np.ones(2)) == 7


def test_an_array_needs_a_layout():
    @Kernel
    def vague(cells: np.ndarray) -> int:
        return len(cells)

    with pytest.raises(TypeError, match=r"vague\.cells"):
        vague(np.ones(1))


SOURCES = {
    "settings": """
import typing
import numpy
SCALE, SHIFT, UNUSED = 2.0, 3, 4
TABLE = numpy.array([5.0, 6.0])
CELL = numpy.dtype([("a", "f8"), ("b", "i8")])
class Pair(typing.NamedTuple):
    low: int
    high: int
""",
    "helper": """
from gaintree.compiler import jitable
from gaintree.trial_settings import SCALE, TABLE
@jitable
def scaled(cells, at):
    return cells[at]["a"] * SCALE + TABLE[1]
""",
    "kernel": """
import typing
from gaintree import trial_settings
from gaintree.arrays import Array, Layout
from gaintree.compiler import Kernel, switch
from gaintree.trial_helper import scaled
from gaintree.trial_settings import CELL, Pair
chosen = switch([scaled])
@Kernel
def answer(cells: typing.Annotated[Array, Layout(CELL)], at: int) -> float:
    return chosen(0, cells, at) + trial_settings.SHIFT + Pair(0, 10).high
""",
}


@pytest.fixture
def trial(tmp_path, monkeypatch):
    """Imports the kernel of `SOURCES` anew, perhaps edited, and gives it with some cells."""
    monkeypatch.setattr(gaintree, "__path__", [*gaintree.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")

    def load(old="", new=""):
        for name, source in SOURCES.items():
            path, text = tmp_path / f"trial_{name}.py", source.replace(old, new)
            if not path.exists() or path.read_text() != text:
                path.write_text(text)
            sys.modules.pop(f"gaintree.trial_{name}", None)
            vars(gaintree).pop(f"trial_{name}", None)
        importlib.invalidate_caches()
        module = importlib.import_module("gaintree.trial_kernel")
        return module.answer, np.ones(2, module.CELL)

    return load


def answer_of(kernel, cells):
    return kernel(cells, 1)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Pair(0, 10)", "Pair(0, 20)", 31),
        ("* SCALE", "/ SCALE", 19.5),
        ("2.0, 3", "4.0, 3", 23),
        ("2.0, 3", "2.0, 4", 22),
        ("6.0", "7.0", 22),
        ("low: int\n    high: int", "high: int\n    low: int", 11),
        ('("a", "f8"), ("b", "i8")', '("b", "i8"), ("a", "f8")', 21),
    ],
)
def test_an_edit_never_meets_old_code(trial, old, new, expected):
    before, cells = trial()
    assert before(cells, 1) == 21
    after, cells = trial(old, new)
    assert after.symbol != before.symbol
    assert after(cells, 1) == expected


def test_an_edit_that_no_kernel_reaches_keeps_the_code(trial):
    assert trial()[0].symbol == trial("3, 4", "3, 5")[0].symbol


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("content", [b"", b"\x80\x04 not a pickle"])
def test_a_damaged_cache_is_written_again(trial, tmp_path, suffix, content):
    assert answer_of(*trial()) == 21
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(content)
    assert answer_of(*trial()) == 21
    assert (written := file.stat()).st_size > len(content)
    assert answer_of(*trial()) == 21
    assert file.stat().st_mtime_ns == written.st_mtime_ns


def test_kernels_compile_with_a_notice_where_nothing_can_be_written(
    trial, tmp_path, monkeypatch, caplog
):
    (tmp_path / "__pycache__").touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "__pycache__"))
    monkeypatch.setattr("gaintree.compiler.jit._Notice.given", False)
    assert answer_of(*trial()) == 21
    assert caplog.text.count("Compiling") == 1


def test_checked_kernels_check_their_helpers_indices(trial, monkeypatch):
    assert answer_of(*trial()) == 21
    monkeypatch.setattr(MODE, "checked")
    kernel, cells = trial()
    with pytest.raises(IndexError):
        kernel(cells, 2)
