"""Predicts a whole table: prepares the kernels' arrays, and shares the rows among threads."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Ints, Longs
from gaintree.cells import locate
from gaintree.threads import Threads, thread_count
from gaintree.tree.descent import BLOCK_ROWS, NO_LOOKUP, Source, blend_answers, find_ends
from gaintree.tree.nodes import Model
from gaintree.tree.routing import routes_of
from gaintree.tree.schema import BLANK_CODE, UNSEEN_CODE, Label

# Rows that a thread takes at a time. The kernel numbers them in 16 bits.
_TASK_ROWS = 1 << 16
_FEWEST_TASK_ROWS = 1 << 10
# A row of blanks may add up every node's values. Tasks aim at no more than this many additions,
# so that Ctrl-C is soon noticed.
_TASK_ADDITIONS = 1 << 27
# As a row's end: it met a blank that is blended, so it has several.
_MANY_ENDS = -1


class Batch(NamedTuple):
    """The tested columns of a table.

    Attributes:
        columns: Numbers, or codes into the column's lookup, `BLANK_CODE` and `UNSEEN_CODE`.
        lookups: The tree's code for each of a category's codes; None for numbers.
    """

    n_rows: int
    columns: list[Array]
    lookups: list[list[int] | None]


# In place of a batch: the node at which a table's only row is known to end.
End = int


class BatchPredictor:
    """Answers for tables, from one model."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._routes = routes_of(model)
        self._value = np.array(model.nodes.value, np.float64, order="C")
        self._blends = model.nodes.blends
        self._stop_at_blends = np.full(len(model.nodes), _MANY_ENDS, np.int32)
        affordable = max(_TASK_ADDITIONS // self._value.size, _FEWEST_TASK_ROWS)
        self._task_rows = min(_TASK_ROWS, affordable) if self._blends else _TASK_ROWS
        self._classes = label_array(model.schema.classes)
        self.tested: list[int] = self._routes.tested.tolist()

    def ends(self, batch: Batch | End, n_jobs: int | None) -> Longs:
        """The node at which each row ends. A blended blank follows the heaviest branch."""
        blended = self._heaviest_child if self._blends else self._stop_at_blends
        return self._answers(batch, n_jobs, self._index, blended, np.asarray)

    def values(self, batch: Batch | End, n_jobs: int | None) -> Floats:
        """Each row's probabilities, or its one number."""
        return self._answers(batch, n_jobs, self._value, self._stop_at_blends, np.asarray)

    def labels(self, batch: Batch | End, n_jobs: int | None) -> Array:
        """Each row's class."""
        return self._answers(batch, n_jobs, self._node_label, self._stop_at_blends, self._label_of)

    @cached_property
    def _node_label(self) -> Array:
        return self._classes.take(self._model.node_class)

    @cached_property
    def _heaviest_child(self) -> Ints:
        nodes = self._model.nodes
        return nodes.first_child + nodes.heavier_branch

    @cached_property
    def _index(self) -> Longs:
        return np.arange(len(self._model.nodes), dtype=np.int64)

    def _label_of(self, probabilities: Floats) -> Array:
        return self._classes.take(self._model.best_class(probabilities))

    def _answers(
        self,
        batch: Batch | End,
        n_jobs: int | None,
        by_node: Array,
        blended: Ints,
        of_blend: Callable[[Floats], Array],
    ) -> Array:
        """Each row's entry of `by_node`, or what `of_blend` makes of its blended values."""
        if isinstance(batch, End):
            return by_node[batch : batch + 1].copy()
        source, n_rows = _source(batch), batch.n_rows
        answers = np.empty((n_rows, *by_node.shape[1:]), by_node.dtype)

        def answer(start: int) -> None:
            part = answers[start : start + self._task_rows]
            ends, block = np.empty(len(part), np.int32), min(BLOCK_ROWS, len(part))
            room = np.empty((3, block), np.uint16), np.empty((block, 4), np.int64)
            find_ends(self._routes, source, blended, start, *room, ends)
            # The default mode would write through a buffer.
            by_node.take(ends, axis=0, out=part, mode="wrap")
            if self._blends and len(rows := np.flatnonzero(ends == _MANY_ENDS)):
                part[rows] = of_blend(self._blend(source, start + rows))

        starts = range(0, n_rows, self._task_rows)
        with Threads(thread_count(n_jobs) if len(starts) > 1 else 1) as threads:
            threads.map(answer, starts)
        return answers

    def _blend(self, source: Source, rows: Longs) -> Floats:
        n_nodes, n_outputs = self._value.shape
        values = np.zeros((len(rows), n_outputs))
        room = np.empty(n_nodes, np.int64), np.empty(n_nodes)
        blend_answers(self._routes, source, self._value, rows, *room, values)
        return values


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
        starts.append(NO_LOOKUP if lookup is None else len(entries) - UNSEEN_CODE)
        if lookup is not None:
            entries += [UNSEEN_CODE, BLANK_CODE, *lookup]
    return Source(locate(batch.columns), np.array(entries, np.int32), np.array(starts, np.int64))
