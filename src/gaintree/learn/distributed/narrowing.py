"""Searches the bins that could hold the best cut, while most of their rows stay on the workers.

The workers cut those bins into slices and count them. The slices that could still hold the best
cut are cut again, until few enough rows are left to fetch.
"""

from functools import partial

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.learn.config import Config
from gaintree.learn.distributed.workers import Futures, Workers
from gaintree.learn.growth.histogram.partition import Fetched
from gaintree.learn.growth.histogram.search import HistogramSearch
from gaintree.learn.growth.histogram.slice_kernels import HIGH, LOW, ROWS, Slicing
from gaintree.learn.growth.histogram.slices import (
    concatenate_rows,
    group_by_request,
    mark_spans,
    slice_rows,
    slicing_of,
    spans_as_rows,
    spans_from_bins,
    split_spans,
)

# Rows that are cheaper to fetch than to ask about again.
FETCH_ROWS = 200_000
# The size of one answer, in numbers, unless there are so many spans that each gets the fewest.
_ANSWER_NUMBERS = 250_000
_FEWEST_SLICES, _LEAST_SLICE_ROWS = 4, 16


def refine_by_slices(
    workers: Workers,
    fetched: Futures,
    search: HistogramSearch,
    config: Config,
    requests: Longs,
    n_rows: Longs,
) -> None:
    """Score the requests, given each partition's `Fetched`."""
    spans = spans_from_bins(search, requests, n_rows)
    while (rows := spans.summaries[spans.wanted, ROWS]).sum() > max(
        FETCH_ROWS, _FEWEST_SLICES * len(rows)
    ):
        per_slice = max(_LEAST_SLICE_ROWS, rows.sum() * spans.summaries.shape[1] / _ANSWER_NUMBERS)
        n_slices = np.maximum(_FEWEST_SLICES, rows // per_slice).astype(np.int64)
        summarise = partial(_summarise, config, slicing_of(spans, n_slices))
        spans = split_spans(spans, n_slices, workers.total(summarise, _merge_summaries, fetched))
        search.score(
            config,
            requests,
            group_by_request([spans_as_rows(config, spans, ~spans.in_histogram)], spans),
        )
        search.raise_floors(config)
        spans = mark_spans(search, config, requests, spans)
    if len(rows):
        select = partial(_select, config, slicing_of(spans, np.ones(len(rows), np.int64)))
        owners, selected = workers.total(select, concatenate_rows, fetched)
        others = spans_as_rows(config, spans, ~spans.in_histogram & ~spans.wanted)
        lists = [others, (spans.request[spans.wanted][owners], selected)]
        search.score(config, requests, group_by_request(lists, spans))


def _summarise(config: Config, slicing: Slicing, fetched: Fetched) -> Floats:
    return slice_rows(config, slicing, fetched)[1]


def _merge_summaries(answers: list[Floats]) -> Floats:
    total = answers[0].copy()
    for each in answers[1:]:
        low, high = (
            np.minimum(total[:, LOW], each[:, LOW]),
            np.maximum(total[:, HIGH], each[:, HIGH]),
        )
        with np.errstate(all="ignore"):  # the sums of the ends are not used
            total += each
        total[:, LOW], total[:, HIGH] = low, high
    return total


def _select(config: Config, slicing: Slicing, fetched: Fetched) -> tuple[Array, Floats]:
    """The rows that lie in the spans, and the span of each."""
    spans = slice_rows(config, slicing, fetched)[0]
    inside = np.flatnonzero(spans >= 0)
    return spans[inside], fetched.rows.take(inside, axis=0)
