"""One rule: its merged conditions, its answer and its figures."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from gaintree.arrays import Array, Flags
from gaintree.show.figures import Rate, size_text
from gaintree.show.phrases import Language, Phrases
from gaintree.show.wording import (
    MOST_LEVELS,
    answer_text,
    count_text,
    lift_text,
    measure_text,
    membership_text,
    percent_text,
)
from gaintree.tree.conditions import label_text, levels_text, value_text
from gaintree.tree.constraints import Constraint
from gaintree.tree.nodes import Model
from gaintree.tree.schema import BLANK_CODE, Label

if TYPE_CHECKING:
    from gaintree.data.tables import TableLike


@dataclass(frozen=True, repr=False)
class Rule:
    """If a row meets every one of `conditions`, the answer is `prediction`.

    Attributes:
        conditions: One for each tested column, in the order of the path.
        nodes: The node that the rule describes, or the siblings merged into it.
        rows: The training rows covered, by weight; for a Poisson tree, their exposure. If there
            are none, the figures after `support` are None.
        support: Their share of all training rows.
        confidence: The share of them in the class asked for, or else in the predicted class.
        lift: The predicted rate of `event` here, over the root's.
        sd: For regression, the standard deviation of their targets.
        event: The class asked for, or else the tree's event, or else the predicted class.
        rate: The probability of `event` that the tree gives, or a Poisson tree's rate. None, as
            are `event` and `events`, where there is no event and `confidence` says the same.
        events: The training rows of `event`, or a Poisson tree's count.
    """

    model: Model = field(compare=False)
    conditions: tuple[Constraint, ...] = field(hash=False)
    nodes: tuple[int, ...]
    prediction: Label
    rows: float
    support: float
    confidence: float | None = None
    lift: float | None = None
    sd: float | None = None
    event: Label | None = None
    rate: float | None = None
    events: float | None = None

    def __repr__(self) -> str:
        return self.text()

    @property
    def leaves(self) -> list[int]:
        """The leaves that the rule covers, numbered as `apply` reports them."""
        nodes, below = self.model.nodes, list(self.nodes)
        for node in below:
            below += nodes.children(node)
        return [node for node in below if not nodes.n_children[node]]

    def matches(self, X: "TableLike") -> Flags:
        """Which rows of a table meet the rule."""
        from gaintree.data.encode import encode_columns
        from gaintree.data.tables import open_table

        schema = self.model.schema
        positions = [schema.positions[each.column.name] for each in self.conditions]
        if not positions:
            return np.ones(open_table(X).n_rows, np.bool_)
        cells = encode_columns(schema, X, positions)
        return np.asarray(np.logical_and.reduce(list(map(_passes, self.conditions, cells))))

    def text(self, lang: Language = None) -> str:
        """The rule on one line."""
        writer = RuleWriter(Phrases(lang))
        return f"{writer.premise(self)} {writer.conclusion(self)}"


def _passes(constraint: Constraint, cells: Array) -> Flags:
    column = constraint.column
    if column.is_categorical:
        blank = cells == BLANK_CODE
        is_open = constraint.allowed is None
        levels = constraint.excluded if constraint.allowed is None else constraint.allowed
        known = np.isin(cells, [column.codes[level] for level in levels], invert=is_open)
    else:
        # NumPy would round a plain threshold to the precision of a float32 column.
        cells = cells.astype(np.float64, copy=False)
        blank = np.isnan(cells)
        low = constraint.lower.threshold if constraint.lower else -math.inf
        high = constraint.upper.threshold if constraint.upper else math.inf
        known = (cells <= high) & ((cells > low) | (constraint.lower is None))
    return np.where(blank, constraint.takes_blank, known & constraint.takes_known)


class RuleWriter:
    """Words rules. Rules share most of their conditions, so each is worded once."""

    def __init__(self, say: Phrases, *, all_blanks: bool = False) -> None:
        self._say = say
        self._all_blanks = all_blanks
        # Holding each constraint keeps its id from being used again.
        self._worded: dict[tuple[int, str], tuple[Constraint, str]] = {}

    def conditions(self, constraints: Collection[Constraint], *others: str) -> str:
        """Such as `30 < age <= 45 and (sky = rain or blank)`, with `others` at the end."""
        texts = self.each(constraints, "({})" if len(constraints) + len(others) > 1 else "{}")
        return self._say["and"].join([*texts, *others]) or self._say["always"]

    def each(self, constraints: Collection[Constraint], brackets: str = "{}") -> list[str]:
        """The conditions one by one. One that holds an `or` is put in `brackets`."""
        for each in constraints:
            if (id(each), brackets) not in self._worded:
                self._worded[id(each), brackets] = each, self._condition(each, brackets)
        return [self._worded[id(each), brackets][1] for each in constraints]

    def premise(self, rule: Rule) -> str:
        """The `if` half."""
        conditions = self.conditions(rule.conditions)
        return self._say("if", conditions=conditions) if rule.conditions else conditions

    def conclusion(self, rule: Rule) -> str:
        """The `then` half, with the rule's figures."""
        say, target = self._say, label_text(rule.model.schema.target.name)
        answer = f"{target} = {answer_text(rule.model, rule.prediction)}"
        text = say("then", answer=answer) if rule.conditions else answer
        if not rule.model.has_counts:
            return text
        figures, named = figures_text(rule, say), ["support"]
        if rate := _rate(rule):
            parts = rate.texts(say, beside_answer=True)
        else:
            parts = [size_text(rule.model, rule.rows, say)]
            named += ["confidence", "lift", "sd"]
        parts += [f"{say[name]} {figures[name]}" for name in named if name in figures]
        return f"{text}  [{say['comma'].join(filter(None, parts))}]"

    def _condition(self, constraint: Constraint, brackets: str) -> str:
        say, name = self._say, label_text(constraint.column.name)
        if not constraint.takes_known or constraint.allowed == frozenset():
            if constraint.takes_blank:
                return say("is blank", column=name)
            return membership_text(name, (), say, None)
        text = self._known(constraint, name)
        if constraint.takes_blank and (constraint.saw_blank or self._all_blanks):
            return brackets.format(say("or blank", condition=text))
        return text

    def _known(self, constraint: Constraint, name: str) -> str:
        column, lower, upper = constraint.column, constraint.lower, constraint.upper
        if lower and upper:
            return f"{value_text(column, lower.threshold)} < {name} {upper.text()}"
        if bound := lower or upper:
            return f"{name} {bound.plain_text()}"
        if constraint.allowed is None:
            n_excluded = len(constraint.excluded)
            if not n_excluded:
                return self._say("is not blank", column=name)
            if len(column.levels) - n_excluded > max(MOST_LEVELS, n_excluded):
                levels = levels_text(constraint.in_order(constraint.excluded))
                return self._say("not in", column=name, levels=levels)
        return membership_text(name, constraint.levels, self._say, None)


def _rate(rule: Rule) -> Rate | None:
    if rule.rate is None or rule.events is None:
        return None
    return Rate(rule.event, rule.rate, rule.events, rule.rows, rule.lift)


def figures_text(rule: Rule, say: Phrases) -> dict[str, str]:
    """Whichever figures a rule has, as the cells of a table."""
    wordings: dict[str, Callable[[float], str]] = {
        "events": count_text,
        "rows": count_text,
        "support": percent_text,
        "confidence": percent_text,
        "lift": lift_text,
        "sd": measure_text,
    }
    figures = {name: getattr(rule, name) for name in wordings}
    texts = {name: wordings[name](each) for name, each in figures.items() if each is not None}
    if rate := _rate(rule):
        texts["rate"] = rate.headline(say)
    return texts
