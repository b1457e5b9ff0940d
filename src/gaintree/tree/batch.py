"""Predicts a whole table: prepares the kernels' arrays, and shares the rows among threads."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Ints, Longs
from gaintree.cells import locate
from gaintree.threads import Threads, thread_count
from gaintree.tree.descent import BLOCK_ROWS, NO_LOOKUP, Source, blend_answers, find_ends
from gaintree.tree.nodes import BLEND, CLASS_TIE, Model, winning_class
from gaintree.tree.routing import routes_of
from gaintree.tree.schema import BLANK_CODE, Label

# Rows that a thread takes at a time: enough to repay it, few enough to notice Ctrl-C.
_TASK_ROWS = 8 * BLOCK_ROWS
# Blended answers held at once by a thread, in cells.
_BLEND_CELLS = 1 << 20
# As a row's end: it met a blank that is blended, so it has several.
_MANY_ENDS = -1


class Batch(NamedTuple):
    """The tested columns of a table.

    Attributes:
        columns: Numbers, or codes into the column's lookup with `BLANK_CODE` for a blank.
        lookups: The tree's code for each of a category's codes; None for numbers.
    """

    n_rows: int
    columns: list[Array]
    lookups: list[list[int] | None]


class BatchPredictor:
    """Answers for tables, from one model."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._routes = routes_of(model)
        self._value = np.array(model.nodes.value, np.float64, order="C")
        self._blends = bool((model.nodes.blank_branch == BLEND).any())
        self._stop_at_blends = np.full(len(model.nodes), _MANY_ENDS, np.int32)
        self._classes = label_array(model.schema.classes)
        self.tested: list[int] = self._routes.tested.tolist()

    def ends(self, batch: Batch, n_jobs: int | None) -> Longs:
        """The node at which each row ends. A blended blank follows the heaviest branch."""
        blended = self._heaviest_child if self._blends else self._stop_at_blends
        return self._find_ends(_source(batch), batch.n_rows, blended, n_jobs).astype(np.int64)

    def values(self, batch: Batch, n_jobs: int | None) -> Floats:
        """Each row's probabilities, or its one number."""
        return self._answers(batch, n_jobs, self._value, lambda blended: blended)

    def labels(self, batch: Batch, n_jobs: int | None) -> Array:
        """Each row's class."""
        return self._answers(
            batch, n_jobs, self._node_label, lambda blended: self._classes[winning_class(blended)]
        )

    @cached_property
    def _node_label(self) -> Array:
        return self._classes.take(self._model.node_class)

    @cached_property
    def _heaviest_child(self) -> Ints:
        nodes = self._model.nodes
        parent, share = nodes.parent[1:], nodes.share[1:]
        greatest = np.zeros(len(nodes))
        np.maximum.at(greatest, parent, share)
        heavy = np.flatnonzero(share >= greatest[parent] - CLASS_TIE) + 1
        child = np.full(len(nodes), len(nodes), np.int32)
        np.minimum.at(child, nodes.parent[heavy], heavy)
        return child

    def _find_ends(self, source: Source, n_rows: int, blended: Ints, n_jobs: int | None) -> Ints:
        kernel = find_ends.sized(n_rows * len(self._model.nodes.layers))
        ends = np.empty(n_rows, np.int32)

        def descend(start: int, stop: int) -> None:
            scratch = np.empty((5, min(BLOCK_ROWS, stop - start)), np.int64)
            kernel(self._routes, source, blended, start, stop, scratch, ends)

        _share_out(descend, n_rows, _TASK_ROWS, n_jobs)
        return ends

    def _answers(
        self, batch: Batch, n_jobs: int | None, by_node: Array, of_blend: Callable[[Floats], Array]
    ) -> Array:
        source = _source(batch)
        ends = self._find_ends(source, batch.n_rows, self._stop_at_blends, n_jobs)
        answers = by_node.take(ends, axis=0)
        if not self._blends or not len(rows := np.flatnonzero(ends == _MANY_ENDS)):
            return answers
        n_nodes, n_outputs = self._value.shape
        kernel = blend_answers.sized(len(rows) * n_nodes)

        def blend(start: int, stop: int) -> None:
            blended = np.zeros((stop - start, n_outputs))
            stack = np.empty(n_nodes, np.int64), np.empty(n_nodes)
            kernel(self._routes, source, self._value, rows[start:stop], *stack, blended)
            answers[rows[start:stop]] = of_blend(blended)

        # A row of blanks visits every node, so the tasks of a large tree are short.
        task_rows = min(_BLEND_CELLS // n_outputs, BLOCK_ROWS, 32 * _BLEND_CELLS // n_nodes) + 1
        _share_out(blend, len(rows), task_rows, n_jobs)
        return answers


def label_array(labels: Sequence[Label]) -> Array:
    """Labels of one type, in an array that keeps each as it is."""
    # Fixed-width text is padded to the longest label, and integers past int64 may become floats.
    if any(
        isinstance(each, str) or (isinstance(each, int) and abs(each) >= 2**63) for each in labels
    ):
        return np.array(labels, object)
    return np.array(labels)


def _source(batch: Batch) -> Source:
    entries: list[int] = []
    starts = []
    for lookup in batch.lookups:
        starts.append(NO_LOOKUP if lookup is None else len(entries) - BLANK_CODE)
        if lookup is not None:
            entries += [BLANK_CODE, *lookup]
    return Source(locate(batch.columns), np.array(entries, np.float64), np.array(starts, np.int64))


def _share_out(work: Callable[[int, int], None], count: int, step: int, n_jobs: int | None) -> None:
    """Call `work(start, stop)` on runs of `step` that cover `count`."""
    starts = range(0, count, step)
    with Threads(thread_count(n_jobs) if len(starts) > 1 else 1) as threads:
        threads.map(lambda start: work(start, min(start + step, count)), starts)
