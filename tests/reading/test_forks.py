"""polars's threads do not survive a fork. Nothing may wait for them."""

import datetime as dt
import multiprocessing
import os
from decimal import Decimal

import polars as pl
import pytest

from gaintree import GaintreeError, TreeClassifier, gains, read_table
from tests.support import EXAMPLES

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*fork"),
]


def in_a_fork(work, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(work, arguments).get(timeout=120)


def answers(X, y):
    model = TreeClassifier().fit(X, y)
    return model.predict(X).tolist(), model.score(X, y), str(model.tree_), str(gains(X, y))


def test_a_forked_process_fits_and_predicts_every_type():
    table = read_table(EXAMPLES / "watermelon.csv")
    pairs = {
        "whole": (1, 2),
        "truth": (True, False),
        "day": (dt.date(2024, 1, 1), dt.date(2024, 1, 2)),
        "moment": (dt.datetime(2024, 1, 1, tzinfo=dt.UTC), dt.datetime(2024, 1, 2, tzinfo=dt.UTC)),
        "time": (dt.time(1), dt.time(2)),
        "wait": (dt.timedelta(1), dt.timedelta(2)),
        "price": (Decimal("0.1"), Decimal("0.2")),
        "word": ("a", "b"),
    }
    X = table[:, :-1].with_columns(
        pl.Series(name, ([*pair, None] * 6)[: table.height]) for name, pair in pairs.items()
    )
    X = X.with_columns(
        pl.col("moment").dt.convert_time_zone("Asia/Kolkata"),
        ordered=pl.col("word").cast(pl.Enum(["b", "a"])),
        coded=pl.col("word").cast(pl.Categorical),
        many=pl.col("word").cast(pl.Enum(["a", "b", *map(str, range(300))])),
    )
    assert in_a_fork(answers, X, table[:, -1]) == answers(X, table[:, -1])


def test_a_forked_process_that_would_hang_reading_is_told_to_spawn():
    read_table(EXAMPLES / "lenses.csv")
    with pytest.raises(GaintreeError, match="spawn"):
        in_a_fork(read_table, EXAMPLES / "lenses.csv")
