"""The spans by which a cluster narrows its search, while the rows stay on the workers.

As in `thinning`, a wanted bin is cut into slices, which are counted, and bounded as a bin is. Here
each slice also notes its lowest and highest values, so that it can be cut again.
"""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Flags, Floats, Ints, Longs, ranges
from gaintree.learn.config import Config
from gaintree.learn.growth.histogram import slice_kernels as kernels
from gaintree.learn.growth.histogram.partition import Fetched
from gaintree.learn.growth.histogram.search import HistogramSearch
from gaintree.learn.growth.histogram.slice_kernels import HIGH, LOW, ROWS, TALLY, Marking, Slicing
from gaintree.learn.splitter.sums import new_scratch
from gaintree.learn.tallies import SUM, WEIGHT, weights_of


class Spans(NamedTuple):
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


def spans_from_bins(search: HistogramSearch, requests: Longs, n_rows: Longs) -> Spans:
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
    rows_per_weight = n_rows / weights_of(search.config, layer.tallies)
    summaries = np.column_stack(
        (
            np.where(code > 0, below, -np.inf),
            bins.edges[columns[request], code],
            weights_of(search.config, tallies) * rows_per_weight[nodes[request]],
            tallies,
        )
    )
    return Spans(request, summaries, wanted[first], ~wanted[first])


def _starts(owners: Longs, spans: Spans) -> Longs:
    return np.searchsorted(owners, np.arange(spans.request[-1] + 2))


def slicing_of(spans: Spans, n_slices: Longs) -> Slicing:
    """The wanted spans, each to be cut into so many slices."""
    low, high = spans.summaries[spans.wanted][:, [LOW, HIGH]].T.copy()
    first_span = _starts(spans.request[spans.wanted], spans)
    return Slicing(first_span, low, high, np.concatenate(([0], np.cumsum(n_slices))))


def split_spans(spans: Spans, n_slices: Longs, summaries: Floats) -> Spans:
    """The spans with each wanted one replaced by those of its slices that have rows."""
    copies = np.ones(len(spans.wanted), np.int64)
    copies[spans.wanted] = n_slices
    spans = Spans._make(np.repeat(each, copies, axis=0) for each in spans._asdict().values())
    spans.summaries[spans.wanted] = summaries
    kept = spans.in_histogram | (spans.summaries[:, ROWS] > 0)
    return Spans._make(each[kept] for each in spans._asdict().values())


def mark_spans(search: HistogramSearch, config: Config, requests: Longs, spans: Spans) -> Spans:
    """The spans, wanting only those that could still hold the best cut."""
    summaries, wanted = spans.summaries, np.zeros_like(spans.wanted)
    settled = ~spans.wanted | (summaries[:, LOW] == summaries[:, HIGH])
    tallies = summaries[:, TALLY:].copy()
    marking = Marking(requests, _starts(spans.request, spans), tallies, settled, wanted)
    scratch, room = new_scratch(config, search.features, 0), np.empty((3, tallies.shape[1]))
    kernels.mark(config, search.features, search.layer, marking, scratch, room)
    return spans._replace(wanted=wanted)


def spans_as_rows(config: Config, spans: Spans, chosen: Flags) -> tuple[Longs, Floats]:
    """Rows that add up to the chosen spans, at their highest values; and their requests."""
    summaries, request = spans.summaries[chosen], spans.request[chosen]
    tallies = summaries[:, TALLY:]
    if config.n_classes:
        span, labels = np.nonzero(tallies)
        return request[span], np.column_stack(
            (summaries[span, HIGH], labels, tallies[span, labels])
        )
    weights = tallies[:, WEIGHT]
    return request, np.column_stack((summaries[:, HIGH], tallies[:, SUM] / weights, weights))


def group_by_request(lists: list[tuple[Longs, Floats]], spans: Spans) -> Fetched:
    """Lists of rows with their requests, grouped by request."""
    request, rows = concatenate_rows(lists)
    order = np.argsort(request, kind="stable")
    return Fetched(_starts(request[order], spans), rows.take(order, axis=0))


def slice_rows(config: Config, slicing: Slicing, fetched: Fetched) -> tuple[Ints, Floats]:
    """Each row's slice, or -1, and each slice's summary."""
    slices = np.empty(len(fetched.rows), np.int32)
    summaries = np.zeros((slicing.first_slice[-1], TALLY + (config.n_classes or 3)))
    summaries[:, LOW], summaries[:, HIGH] = np.inf, -np.inf
    kernels.summarise(config, fetched, slicing, slices, summaries)
    return slices, summaries


def concatenate_rows(lists: list[tuple[Array, Floats]]) -> tuple[Array, Floats]:
    """Several lists of rows with their owners, as one."""
    owners, rows = zip(*lists, strict=True)
    return np.concatenate(owners), np.concatenate(rows)
