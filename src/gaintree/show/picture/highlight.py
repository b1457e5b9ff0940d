"""One row's way through a tree, as a picture marks it."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaintree.data.row import Row, encode_row
from gaintree.show.wording import answer_text
from gaintree.tree import routing
from gaintree.tree.nodes import Model


@dataclass(frozen=True)
class Highlight:
    """A row's encoded cells, the nodes that it reaches, and its answer. Empty without a row."""

    cells: Sequence[float] = ()
    path: frozenset[int] = frozenset()
    answer: str = ""


def follow(model: Model, shown: Model, row: Row) -> Highlight:
    """Route a row as `predict` does, and give its answer by the name that it has in `shown`."""
    cells = encode_row(model, row)
    visits = routing.trace(model, cells)
    value = routing.answer(model, visits)
    answer = shown.prediction(value)
    return Highlight(cells, frozenset(visit.node for visit in visits), answer_text(model, answer))
