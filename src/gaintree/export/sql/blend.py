"""One class's probability where blanks take every branch: a weighted sum over children.

The sum nests as deeply as the tree. Engines limit that, so a part that has grown too deep becomes
a column of an earlier subquery, or stage.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import count

from gaintree.export.names import Names
from gaintree.export.sql.cells import Reader
from gaintree.export.walk import Arm, Walk
from gaintree.tree.nodes import Model

Lines = list[str]

# Parsers nest each term of a sum inside the next, so long sums are bracketed in groups.
_MOST_TERMS = 8


def indented(lines: Lines) -> Lines:
    """Lines moved one level in. A line break within a line is inside quotes, and is left alone."""
    return [f"  {line}" for line in lines]


@dataclass(frozen=True)
class Sum:
    """An expression, how deeply it nests, and how many stages must come before it."""

    lines: Lines
    nesting: int = 0
    stage: int = 0


@dataclass
class Stages:
    """Named expressions, by stage. Each may use the columns of earlier stages."""

    names: Names
    columns: dict[int, dict[str, Lines]] = field(default_factory=lambda: defaultdict(dict))
    _numbers: "count[int]" = field(default_factory=lambda: count(1))

    def store(self, total: Sum, wanted: str = "") -> Sum:
        """Make an expression a column, and give a reference to it."""
        name = self.names.fresh(wanted or f"blend_part_{next(self._numbers)}")
        self.columns[total.stage][name] = total.lines
        return Sum([name], stage=total.stage + 1)


def weighted_sum(model: Model, position: int, read: Reader, stages: Stages) -> Sum:
    """The blended value at `position` among each node's values."""
    values = model.nodes.value[:, position]
    walk = Walk(model, values)
    sums = {0: Sum([read.spell.double(float(values[0]))])}

    def shallow(total: Sum) -> Sum:
        return stages.store(total) if total.nesting >= read.spell.dialect.nesting else total

    for node, arms in reversed(walk.arms.items()):
        answers = [(arm, float(values[arm.node])) for arm in arms if arm.action == "answer"]
        terms = _answers_term(read, [(arm, value) for arm, value in answers if value])
        terms += [
            _child_term(read, arm, shallow(sums.pop(arm.node)))
            for arm in arms
            if arm.action == "enter"
        ]
        while len(terms) > _MOST_TERMS:
            starts = range(0, len(terms), _MOST_TERMS)
            groups = (shallow(_added(terms[start : start + _MOST_TERMS])) for start in starts)
            terms = [_wrapped("(", group, ")") for group in groups]
        sums[node] = _added(terms or [Sum([read.spell.double(0.0)])])
    return sums[0]


def _answers_term(read: Reader, answers: list[tuple[Arm, float]]) -> list[Sum]:
    """What a decision's leaves add, as one term; none if they add nothing."""
    if not answers:
        return []
    cases = [f"WHEN {read.condition(arm.check)} THEN {read.spell.double(v)}" for arm, v in answers]
    if for_blank := sum(arm.blank_share * value for arm, value in answers):
        blank = read.blank(answers[0][0].check.column)
        cases.insert(0, f"WHEN {blank} THEN {read.spell.double(for_blank)}")
    return [Sum(["CASE", *indented([*cases, "ELSE 0"]), "END"])]


def _child_term(read: Reader, arm: Arm, child: Sum) -> Sum:
    """A child's sum times its weight. It is not worked out for the rows that don't reach it."""
    if not arm.blank_share:
        return _wrapped(f"CASE WHEN {read.condition(arm.check)} THEN (", child, ") ELSE 0 END")
    reaches = read.condition(replace(arm.check, or_blank=True))
    blank, share = read.blank(arm.check.column), read.spell.double(arm.blank_share)
    closing = f") * CASE WHEN {blank} THEN {share} ELSE 1 END ELSE 0 END"
    return _wrapped(f"CASE WHEN {reaches} THEN (", child, closing)


def _wrapped(opening: str, inner: Sum, closing: str) -> Sum:
    return Sum([opening, *indented(inner.lines), closing], inner.nesting + 1, inner.stage)


def _added(terms: list[Sum]) -> Sum:
    lines = list(terms[0].lines)
    for term in terms[1:]:
        lines += [f"+ {term.lines[0]}", *term.lines[1:]]
    return Sum(lines, max(term.nesting for term in terms), max(term.stage for term in terms))
