"""Why a tree gives one row its answer."""

import datetime as dt
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from gaintree.data.row import Row, encode_row, row_cells
from gaintree.data.values import Value, plain
from gaintree.show.columns import aligned, for_notebook, html_table
from gaintree.show.figures import all_notes, count_cells, leads_with_rate, node_cells
from gaintree.show.phrases import Language, Phrases
from gaintree.show.text import BOX_STROKES
from gaintree.show.wording import (
    MOST_LEVELS,
    branch_text,
    classes_text,
    count_text,
    percent_text,
)
from gaintree.tree.binary import worded_for
from gaintree.tree.conditions import Membership, label_text, levels_text
from gaintree.tree.constraints import listed_levels
from gaintree.tree.nodes import Model
from gaintree.tree.routing import Visit, answer, trace
from gaintree.tree.schema import Label
from gaintree.tree.views import Branch, Decision, Node, node_at


@dataclass(frozen=True)
class Step:
    """One test that a row met.

    Attributes:
        decision: The node that made the test.
        branch: The branch taken; None if there is none for the value, so that the node answers.
        value: The row's value, as the tree reads it; None for a blank.
        unseen: Whether the column never held that value in training.
        weight: The part of the row that went this way: under 1 only below a blended blank.
    """

    decision: Decision
    branch: Branch | None
    value: Value
    unseen: bool
    weight: float


@dataclass(frozen=True, repr=False)
class Explanation:
    """A row's way through a tree. It prints itself, and its last line gives the answer.

    Attributes:
        steps: The tests met, depth first.
        prediction: What `predict` answers.
        probabilities: What `predict_proba` answers, by class; empty for regression.
    """

    steps: tuple[Step, ...]
    prediction: Label
    probabilities: dict[Label, float]
    _model: Model = field(compare=False)
    _say: Phrases = field(compare=False)

    def __repr__(self) -> str:
        lines = aligned([self._headings(), *self._table()], self._counts())
        return "\n".join([*lines, *self._ending()])

    def _repr_html_(self) -> str:
        return for_notebook(
            html_table(self._headings(), self._table(), self._ending(), self._counts())
        )

    def _counts(self) -> set[int]:
        return {2 + at for at in count_cells(self._model)}

    def _headings(self) -> list[str]:
        say, model = self._say, self._model
        training = [say["rows heading"].capitalize(), label_text(model.schema.target.name)]
        if leads_with_rate(model):
            training = [training[1], *[""] * (len(self._training(node_at(model, 0))) - 1)]
        return [say["test"], say["this row"], *training * model.has_counts]

    def _table(self) -> list[list[str]]:
        say, strokes = self._say, BOX_STROKES
        table = [[say["start"], "", *self._training(node_at(self._model, 0))]]
        # Lines are indented only where a blank forks the path.
        margins = {0: ""}
        for step in self.steps:
            decision, branch = step.decision, step.branch
            margin = below = margins[decision.index]
            if branch is None:
                test = say("no branch", column=label_text(decision.column.name))
                table.append([margin + test, _value_text(step, say), *self._training(decision)])
                continue
            if step.value is None and decision.blends_blanks:
                is_last = branch.node.index == self._model.nodes.children(decision.index)[-1]
                margin += strokes.last if is_last else strokes.fork
                below += strokes.clear if is_last else strokes.trunk
            margins[branch.node.index] = below
            test = _test_text(step, branch, say)
            table.append([margin + test, _value_text(step, say), *self._training(branch.node)])
        return table

    def _training(self, node: Node) -> list[str]:
        cells = node_cells(node, self._say)
        if cells and not leads_with_rate(self._model):
            cells[0] = count_text(node.rows)  # the heading says that they are rows
        return cells

    def _ending(self) -> list[str]:
        say, colon, model = self._say, self._say["colon"], self._model
        lines = all_notes(model, say)
        if self.probabilities and model.has_counts:
            classes, shares = zip(*self.probabilities.items(), strict=True)
            listed = classes_text(classes, shares, say, counted=False)
            lines.append(say["probabilities"] + colon + listed)
        return [*lines, say["answer"] + colon + label_text(self.prediction)]


def explain(model: Model, row: Row, *, lang: Language = None) -> Explanation:
    """The path of one row, given as a dict or as a list in column order."""
    say, schema = Phrases(lang), model.schema
    cells = row_cells(model, row)
    encoded = encode_row(model, cells)
    model = worded_for(model, enumerate(encoded))
    visits = trace(model, encoded)
    values = answer(model, visits)
    steps = tuple(_steps(model, visits, cells, encoded))
    probabilities = dict(zip(schema.classes, values.tolist(), strict=False))
    return Explanation(steps, model.prediction(values), probabilities, model, say)


def _steps(
    model: Model, visits: list[Visit], cells: Sequence[object], encoded: list[float]
) -> Iterator[Step]:
    ways_in: dict[int, tuple[Decision, Branch]] = {}

    def step(decision: Decision, branch: Branch | None, weight: float) -> Step:
        column = decision.column
        position = model.schema.positions[column.name]
        cell = encoded[position]
        if not column.is_categorical:
            value = None if math.isnan(cell) else column.decode(cell)
            return Step(decision, branch, value, False, weight)
        level = column.levels[int(cell)] if cell >= 0 else plain(cells[position], column.name)
        return Step(decision, branch, level, column.is_unseen(cell), weight)

    for visit in visits:
        if visit.node:
            yield step(*ways_in[visit.node], visit.weight)
        node = node_at(model, visit.node)
        if isinstance(node, Decision):
            ways_in.update((branch.node.index, (node, branch)) for branch in node.branches)
            if visit.answers:
                yield step(node, None, visit.weight)


def _test_text(step: Step, branch: Branch, say: Phrases) -> str:
    """The branch's condition, worded so that it is true of the row."""
    decision = step.decision
    if step.value is None:
        return branch_text(replace(branch, saw_blank=True), say)
    if _is_unlisted(step):
        others = listed_levels([each for each in decision.branches if not each.takes_other])
        levels = levels_text(others, MOST_LEVELS, say["more"])
        return say("not in", column=label_text(decision.column.name), levels=levels)
    return branch_text(branch, say)


def _is_unlisted(step: Step) -> bool:
    condition = step.branch and step.branch.condition
    return isinstance(condition, Membership) and step.value not in condition.levels


def _value_text(step: Step, say: Phrases) -> str:
    """The row's value, and why it went this way if the condition does not say so."""
    value, branch, remarks = step.value, step.branch, []
    if value is None:
        text = say["blank"]
        if step.decision.blends_blanks:
            remarks.append(say("weight", weight=percent_text(step.weight)))
        elif not step.decision.saw_blank:
            remarks += [say["unlisted"], say["larger branch"]]
    else:
        text = label_text(str(value) if isinstance(value, dt.date) else value)
        is_unlisted = _is_unlisted(step)
        if step.unseen or is_unlisted or branch is None:
            remarks.append(say["unseen" if step.unseen else "unlisted"])
        if is_unlisted:
            remarks.append(say["larger branch"])
    return say("remark", text=text, remark=say["comma"].join(remarks)) if remarks else text
