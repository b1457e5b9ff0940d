"""Predicts one ordinary row in a microsecond or two, with no array in its way.

Most rows hold only plain numbers, known levels and blanks, and end at one node. For those, each
test's outcomes are asked of `branch_taken` once and remembered. Any other row is declined, and
takes the general route with its checks and warnings.
"""

import math
from collections.abc import Callable, Sequence
from operator import contains, itemgetter
from typing import Any

import numpy as np

from gaintree.tree.nodes import BLEND, LEAF, Model
from gaintree.tree.routing import STAY, branch_taken, question_at, routes_of
from gaintree.tree.schema import BLANK_CODE, Label
from gaintree.tree.views import node_at

_PLAIN_NUMBERS = frozenset({float, int, type(None), np.float64, np.float32, np.int64, np.int32})
# A set finds a NaN only by identity. These are the ones that pandas and people use.
_BLANKS = (None, np.nan, math.nan)
# As the next node. Other negative numbers `n` mean that the row gets the answer of node `-n - 2`.
_DECLINED = -1

# The cell's place among the tested ones; then the threshold and the next node for a cell that is
# at most that, above it, or blank; then, for a category, the next node for each level met so far.
Step = tuple[int, float, int, int, int, dict[Any, int] | None]


class RowPredictor:
    """Answers for single rows, from one model.

    Each of `doubts` is a column's name, and a test for numbers not to be taken at face value.

    Attributes:
        names: Those of the tested columns.
        has_dates: Whether any of them holds dates, so that every row is declined.
    """

    def __init__(
        self, model: Model, doubts: Sequence[tuple[str, Callable[[float], bool]]] = ()
    ) -> None:
        self._model = model
        self._routes = routes_of(model)
        columns = model.schema.columns
        tested = sorted(self._routes.tested.tolist(), key=lambda at: not columns[at].is_categorical)
        self._place = {position: place for place, position in enumerate(tested)}
        self._known = [
            {*_BLANKS, *columns[at].codes} for at in tested if columns[at].is_categorical
        ]
        self._numbers = slice(len(self._known), None)
        self.has_dates = any(columns[at].is_temporal for at in tested)
        self._all_names = frozenset(model.schema.positions)
        self.names = [columns[at].name for at in tested]
        self._doubts = [
            (self.names.index(name), test)
            for name, test in doubts
            if name in self.names[self._numbers]
        ]
        self._by_name = _picker(self.names)
        self._by_position = _picker(tested)
        self._steps: list[Step | None] = [None] * len(model.nodes)
        self._answers: dict[int, Label] = {}
        self._root = self._arrive(0)

    def predict(self, row: Any) -> Label | None:  # noqa: ANN401
        """The row's class or number, or None if the row is declined."""
        return self._answers.get(self._walk(row))

    def end(self, row: Any) -> int | None:  # noqa: ANN401
        """The node at which the row ends, or None if it is declined."""
        return None if (end := self._walk(row)) == _DECLINED else -end - 2

    def _walk(self, row: Any) -> int:  # noqa: ANN401
        try:
            cells = self._ordinary_cells(row)
            if cells is None:
                return _DECLINED
            if self._doubts and any(
                cells[at] is not None and test(float(cells[at])) for at, test in self._doubts
            ):
                return _DECLINED
            steps, node = self._steps, self._root
            while node >= 0:
                place, threshold, low, high, blank, ways = steps[node] or self._learn_step(node)
                cell = cells[place]
                if cell is None:
                    node = blank
                elif ways is None:
                    cell = float(cell)
                    node = low if cell <= threshold else high if cell > threshold else blank
                else:
                    node = ways.get(cell) or self._learn_way(node, cell, ways)
        except (TypeError, OverflowError):  # an unhashable cell, or an integer past any double
            return _DECLINED
        return node

    def _ordinary_cells(self, row: Any) -> Sequence[Any] | None:  # noqa: ANN401
        names = self._all_names
        if type(row) is dict and names.issuperset(row):
            cells = self._by_name(row) if len(row) == len(names) else [*map(row.get, self.names)]
        elif type(row) is dict and all(map(row.__contains__, self.names)):
            cells = self._by_name(row)
        elif type(row) in {list, tuple} and len(row) == len(names):
            cells = self._by_position(row)
        elif type(row) is np.ndarray and row.shape == (len(names),) and row.dtype.kind in "fiOU":
            cells = self._by_position(row.tolist())
        else:
            return None
        if self.has_dates or (self._known and not all(map(contains, self._known, cells))):
            return None
        return cells if _PLAIN_NUMBERS.issuperset(map(type, cells[self._numbers])) else None

    def _learn_step(self, node: int) -> Step:
        position = int(self._model.nodes.column[node])
        place = self._place[position]
        step: Step
        if self._model.schema.columns[position].is_categorical:
            step = (place, math.nan, _DECLINED, _DECLINED, self._follow(node, BLANK_CODE), {})
        else:
            threshold = float(self._routes.threshold[node])
            low, high, blank = (
                self._follow(node, each) for each in (threshold, math.inf, math.nan)
            )
            step = (place, threshold, low, high, blank, None)
        self._steps[node] = step
        return step

    def _learn_way(self, node: int, level: Label, ways: dict[Any, int]) -> int:
        column = self._model.schema.columns[self._model.nodes.column[node]]
        ways[level] = self._follow(node, column.codes.get(level, BLANK_CODE))
        return ways[level]

    def _follow(self, node: int, cell: float) -> int:
        branch = branch_taken(self._routes, question_at(self._routes, node), cell)
        if branch == BLEND:
            return _DECLINED
        if branch == STAY:
            return self._end_at(node)
        return self._arrive(int(self._routes.first_child[node] + branch))

    def _arrive(self, node: int) -> int:
        return self._end_at(node) if self._model.nodes.split[node] == LEAF else node

    def _end_at(self, node: int) -> int:
        end = -node - 2
        self._answers[end] = node_at(self._model, node).prediction
        return end


def _picker(keys: Sequence[str] | Sequence[int]) -> Callable[[Any], Sequence[Any]]:
    """Like `itemgetter`, but gives a sequence however few the keys."""
    return itemgetter(*keys) if len(keys) > 1 else lambda row: [row[key] for key in keys]
