"""Searches the bins that could hold the best cut, while most of their rows stay on the workers.

A bin holds a fixed share of the rows, so fetching it would cost more with every row. Instead the
workers cut the bin into slices and count those. A slice is bounded as a bin is, and only the ones
that could still hold the best cut are cut again, until few enough rows are left to fetch:

    bins     |         |#########|#########|         |
    slices             | | | | |#|#| | | | |
    rows                       ...

The search then takes each slice that was ruled out as one row per class, as it takes a bin.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Flags, Floats, Ints, Longs, ranges
from gaintree.cluster import spans as kernels
from gaintree.cluster.spans import HIGH, LOW, ROWS, TALLY, Marking, Slicing
from gaintree.cluster.workers import Futures, Workers
from gaintree.learn.growth.layers import LayerSearch
from gaintree.learn.growth.shard import Fetched
from gaintree.learn.plan import Plan
from gaintree.learn.search.node import new_bench
from gaintree.learn.tallies import SUM, WEIGHT, weights_of

# Rows that are cheaper to fetch than to ask about again.
FETCH_ROWS = 200_000
# The size of one answer, in numbers, unless there are so many spans that each gets the fewest.
_ANSWER_NUMBERS = 250_000
_FEWEST_SLICES, _LEAST_SLICE_ROWS = 4, 16


class _Spans(NamedTuple):
    """The whole range of each request, in order.

    Attributes:
        summaries: As the kernel makes them; for a bin, its rows are an estimate.
        wanted: Whether the best cut may lie inside.
        in_histogram: Whether it stands for bins that the search has no need to look into.
    """

    request: Longs
    summaries: Floats
    wanted: Flags
    in_histogram: Flags


def narrow(
    workers: Workers,
    fetched: Futures,
    search: LayerSearch,
    plan: Plan,
    requests: Longs,
    n_rows: Longs,
) -> None:
    """Score the requests, given each partition's `Fetched`, with targets about their centres."""
    search.layer = search.layer._replace(centres=np.zeros(len(n_rows)))
    spans = _from_bins(search, requests, n_rows)
    while (rows := spans.summaries[spans.wanted, ROWS]).sum() > max(
        FETCH_ROWS, _FEWEST_SLICES * len(rows)
    ):
        per_slice = max(_LEAST_SLICE_ROWS, rows.sum() * spans.summaries.shape[1] / _ANSWER_NUMBERS)
        n_slices = np.maximum(_FEWEST_SLICES, rows // per_slice).astype(np.int64)
        summarise = partial(_summarise, plan, _slicing(spans, n_slices))
        spans = _sliced(spans, n_slices, workers.total(summarise, _merge_summaries, fetched))
        search.score(plan, requests, _listed([_as_rows(plan, spans, ~spans.in_histogram)], spans))
        search.raise_floors(plan)
        spans = _marked(search, plan, requests, spans)
    if len(rows):
        select = partial(_select, plan, _slicing(spans, np.ones(len(rows), np.int64)))
        owners, selected = workers.total(select, _concatenate, fetched)
        others = _as_rows(plan, spans, ~spans.in_histogram & ~spans.wanted)
        listed = [others, (spans.request[spans.wanted][owners], selected)]
        search.score(plan, requests, _listed(listed, spans))


def _from_bins(search: LayerSearch, requests: Longs, n_rows: Longs) -> _Spans:
    """A span for each wanted bin, for each run of the others, and for the blanks."""
    layer, bins, (nodes, columns) = search.layer, search.bins, requests.T
    n_slots = np.diff(bins.first_slot)[columns]
    request, code = np.repeat(np.arange(len(nodes)), n_slots), ranges(0 * n_slots, n_slots)
    slots = (nodes[request], bins.first_slot[columns][request] + code)
    wanted = layer.wanted[slots]
    is_end = (code == 0) | (code == n_slots[request] - 1)
    first = np.flatnonzero(wanted | np.roll(wanted, 1) | is_end)
    tallies = np.add.reduceat(layer.histograms[slots], first)
    request, code = request[first], code[first]
    below = np.nextafter(bins.edges[columns[request], code - 1], np.inf)
    rows_per_weight = n_rows / weights_of(search.plan, layer.tallies)
    summaries = np.column_stack(
        (
            np.where(code > 0, below, -np.inf),
            bins.edges[columns[request], code],
            weights_of(search.plan, tallies) * rows_per_weight[nodes[request]],
            tallies,
        )
    )
    return _Spans(request, summaries, wanted[first], ~wanted[first])


def _starts(owners: Longs, spans: _Spans) -> Longs:
    return np.searchsorted(owners, np.arange(spans.request[-1] + 2))


def _slicing(spans: _Spans, n_slices: Longs) -> Slicing:
    low, high = spans.summaries[spans.wanted][:, [LOW, HIGH]].T.copy()
    first_span = _starts(spans.request[spans.wanted], spans)
    return Slicing(first_span, low, high, np.concatenate(([0], np.cumsum(n_slices))))


def _sliced(spans: _Spans, n_slices: Longs, summaries: Floats) -> _Spans:
    """The spans with each wanted one replaced by those of its slices that have rows."""
    copies = np.ones(len(spans.wanted), np.int64)
    copies[spans.wanted] = n_slices
    spans = _Spans._make(np.repeat(each, copies, axis=0) for each in spans)
    spans.summaries[spans.wanted] = summaries
    kept = spans.in_histogram | (spans.summaries[:, ROWS] > 0)
    return _Spans._make(each[kept] for each in spans)


def _marked(search: LayerSearch, plan: Plan, requests: Longs, spans: _Spans) -> _Spans:
    summaries, wanted = spans.summaries, np.zeros_like(spans.wanted)
    settled = ~spans.wanted | (summaries[:, LOW] == summaries[:, HIGH])
    tallies = summaries[:, TALLY:].copy()
    marking = Marking(requests, _starts(spans.request, spans), tallies, settled, wanted)
    bench, room = new_bench(plan, search.table, 0), np.empty((3, tallies.shape[1]))
    kernels.MARK.sized(np.inf)(plan, search.table, search.layer, marking, bench, room)
    return spans._replace(wanted=wanted)


def _as_rows(plan: Plan, spans: _Spans, chosen: Flags) -> tuple[Longs, Floats]:
    """Rows that add up to the chosen spans, at their highest values; and their requests."""
    summaries, request = spans.summaries[chosen], spans.request[chosen]
    tallies = summaries[:, TALLY:]
    if plan.n_classes:
        span, labels = np.nonzero(tallies)
        return request[span], np.column_stack(
            (summaries[span, HIGH], labels, tallies[span, labels])
        )
    weights = tallies[:, WEIGHT]
    return request, np.column_stack((summaries[:, HIGH], tallies[:, SUM] / weights, weights))


def _listed(lists: list[tuple[Longs, Floats]], spans: _Spans) -> Fetched:
    request, rows = _concatenate(lists)
    order = np.argsort(request, kind="stable")
    return Fetched(_starts(request[order], spans), rows.take(order, axis=0))


def _slice_rows(plan: Plan, slicing: Slicing, fetched: Fetched) -> tuple[Ints, Floats]:
    slices = np.empty(len(fetched.rows), np.int32)
    summaries = np.zeros((slicing.first_slice[-1], TALLY + (plan.n_classes or 3)))
    summaries[:, LOW], summaries[:, HIGH] = np.inf, -np.inf
    kernels.SUMMARISE.sized(np.inf)(plan, fetched, slicing, slices, summaries)
    return slices, summaries


def _summarise(plan: Plan, slicing: Slicing, fetched: Fetched) -> Floats:
    return _slice_rows(plan, slicing, fetched)[1]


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


def _select(plan: Plan, slicing: Slicing, fetched: Fetched) -> tuple[Array, Floats]:
    """The rows that lie in the spans, and the span of each."""
    spans = _slice_rows(plan, slicing, fetched)[0]
    inside = np.flatnonzero(spans >= 0)
    return spans[inside], fetched.rows.take(inside, axis=0)


def _concatenate(lists: list[tuple[Array, Floats]]) -> tuple[Array, Floats]:
    owners, rows = zip(*lists, strict=True)
    return np.concatenate(owners), np.concatenate(rows)
