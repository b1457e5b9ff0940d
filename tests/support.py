"""Paths and skips that many tests share."""

import functools
import importlib
import json
import os
import shutil
from pathlib import Path

import polars as pl
import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared"

REGRESSION_SETS = ["abalone", "auto-horsepower", "servo"]
CLASSIFICATION_SETS = [
    *("adult", "car", "credit-g", "glass", "heart-c", "hypothyroid"),
    *("labor", "mushroom", "segment", "soybean", "tic-tac-toe", "vote"),
]
DATASETS = CLASSIFICATION_SETS + REGRESSION_SETS
AWKWARD_NAMES = ["O'Brien", "a\\b", "</script>", "$x$", "[red]", "=1+1", "two\nlines"]


def unavailable(reason):
    """Skip in a lone clone, but fail in CI, which must have everything."""
    (pytest.fail if os.environ.get("GAINTREE_TEST_EVERYTHING") else pytest.skip)(reason)


def shared(*parts):
    if not SHARED.is_dir():
        unavailable("needs the shared data folder beside the checkout")
    return SHARED.joinpath(*parts)


def program(name):
    return shutil.which(name) or unavailable(f"needs the program {name}")


def library(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return unavailable(f"needs the package {name}")


@functools.cache
def dataset(name):
    """A shared table as (X, y) in polars, typed as its index declares."""
    about = json.loads(shared("datasets", "index.json").read_text())[name]
    table = pl.read_csv(shared("datasets", f"{name}.csv"), infer_schema=False)
    text = about["categorical"] + [about["target"]] * (about["task"] == "classification")
    table = table.with_columns(pl.exclude(text).cast(pl.Float64))
    return table.drop(about["target"]), table[about["target"]]
