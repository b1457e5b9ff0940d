"""A tree as a list of rules, one for each leaf."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, get_args, overload

import numpy as np

from gaintree.arrays import Flags
from gaintree.data.classes import class_position
from gaintree.errors import ParameterError
from gaintree.messages import Option
from gaintree.show.checks import check_choice, check_limit
from gaintree.show.columns import for_notebook, html_table
from gaintree.show.figures import leads_with_rate, model_notes, rate_of
from gaintree.show.phrases import Language, Phrases
from gaintree.show.rule import Rule, RuleWriter, figures_text
from gaintree.show.wording import answer_text
from gaintree.tree.constraints import Path, paths_below
from gaintree.tree.nodes import BLEND, CLASS_TIE, VARIANCE, Model
from gaintree.tree.schema import Label
from gaintree.tree.views import Decision, node_at

if TYPE_CHECKING:
    import polars as pl

Sort = Literal["tree", "rows", "support", "confidence", "rate", "lift", "prediction"]

_MOST_IN_NOTEBOOK = 200
_MIXED, _LEFT_OUT = -1, -2


@dataclass(frozen=True, repr=False, eq=False)
class Rules(Sequence[Rule]):
    """A sequence of rules that prints itself."""

    _model: Model
    _rules: tuple[Rule, ...]
    _say: Phrases
    _all_blanks: bool
    _has_rates: bool

    def __len__(self) -> int:
        return len(self._rules)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> "Rules": ...
    def __getitem__(self, index: int | slice) -> "Rule | Rules":
        if isinstance(index, slice):
            return replace(self, _rules=self._rules[index])
        return self._rules[index]

    def __repr__(self) -> str:
        writer, width = self._writer(), len(str(len(self)))
        lines = [
            f"{number:>{width}}. {writer.premise(rule)}\n{'':{width}}  {writer.conclusion(rule)}"
            for number, rule in enumerate(self._rules, 1)
        ]
        return "\n".join(lines + self._notes())

    def _repr_html_(self) -> str:
        say, writer, shown = self._say, self._writer(), self._rules[:_MOST_IN_NOTEBOOK]
        names = self.figure_headings()
        headings = ["", say["if heading"], say["then heading"], *names.values()]
        rows = []
        for number, rule in enumerate(shown, 1):
            figures = figures_text(rule, say)
            words = [
                str(number),
                writer.conditions(rule.conditions),
                answer_text(self._model, rule.prediction),
            ]
            rows.append(words + [figures.get(name, "") for name in names])
        hidden = len(self) - len(shown)
        notes = [say("rules left out", n=hidden)] * bool(hidden) + self._notes()
        return for_notebook(html_table(headings, rows, notes, right={0, *range(3, len(headings))}))

    def to_frame(self) -> "pl.DataFrame":
        """A polars table with a row for each rule, and its figures unrounded."""
        import polars as pl

        writer, rules = self._writer(), self._rules
        conditions = [writer.conditions(rule.conditions) for rule in rules]
        names = ["rate"] * self._model.is_rate + [*self.figure_headings()]
        if self._has_rates and self._model.schema.classes:
            names.append("confidence")
        answers = pl.Series(self._model.schema.classes or [0.0], strict=False).dtype
        return pl.DataFrame(
            [
                pl.Series("conditions", conditions, pl.String),
                pl.Series("prediction", [rule.prediction for rule in rules], answers, strict=False),
                *(
                    pl.Series(name, [getattr(rule, name) for rule in rules], pl.Float64)
                    for name in names
                ),
                pl.Series("leaves", [rule.leaves for rule in rules], pl.List(pl.Int64)),
            ]
        )

    def figure_headings(self) -> dict[str, str]:
        """The figures that a table of these rules shows, each with its heading."""
        model, say = self._model, self._say
        names = ["rows", "support", *(["confidence", "lift"] if model.schema.classes else ["sd"])]
        if self._has_rates:
            # A Poisson tree's answer is its rate.
            names = ["rate", "events", "rows", "lift", "support"][model.is_rate :]
        rows = "exposure heading" if model.is_rate else "rows heading"
        keys = {"rows": rows, "events": "events heading"}
        return {name: say[keys.get(name, name)] for name in names if model.has_counts}

    def _writer(self) -> RuleWriter:
        return RuleWriter(self._say, all_blanks=self._all_blanks)

    def _notes(self) -> list[str]:
        if not self._rules:
            return [self._say["no rules"]]
        nodes = self._model.nodes
        shared = (nodes.blank_branch == BLEND) & (nodes.saw_blank | self._all_blanks)
        notes = [self._say["blanks are shared"]] if shared.any() else []
        return [*notes, *model_notes(self._model, self._say)]


def rules(
    model: Model,
    *,
    for_class: Label | None = None,
    sort: Sort = "tree",
    merge: bool = False,
    max_depth: int | None = None,
    all_blanks: bool = False,
    lang: Language = None,
) -> Rules:
    """A rule for each leaf.

    Args:
        model: The tree.
        for_class: Keep only the rules that answer this class or are above its base rate, and give
            its figures.
        sort: The tree's order, or the figure to put the highest of first. `prediction` puts the
            highest number first, and classes in their order.
        merge: Join sibling leaves of one class, again and again, into one rule.
        max_depth: Take the nodes at this depth as leaves.
        all_blanks: Print `or blank` wherever a blank would go, even if training saw none.
        lang: The language of the words.
    """
    say = Phrases(lang)
    check_limit("max_depth", max_depth, 0)
    _check_options(model, for_class, sort, merge=merge)
    position, kept = model.event, np.ones(len(model.nodes), np.bool_)
    if for_class is not None:
        option = Option("for_class", flag="class")
        position = class_position(for_class, model.schema, option)
        rates = model.nodes.value[:, position]
        kept = (rates > rates[0] * (1 + CLASS_TIE)) | (model.node_class == position)
    has_rates = leads_with_rate(model) or (
        bool(model.has_counts and model.schema.classes)
        and (for_class is not None or not model.predicts_shares)
    )
    found = [
        _with_figures(rule, position, has_rates=has_rates, is_asked=for_class is not None)
        for rule in _rules(model, max_depth, kept, merge=merge)
    ]
    if sort == "prediction" and not model.schema.is_regression:
        found.sort(key=lambda rule: model.schema.target.codes[rule.prediction])
    elif sort != "tree":
        name = "confidence" if sort == "rate" and not has_rates else sort
        found.sort(key=lambda rule: (getattr(rule, name) or 0.0, rule.rows), reverse=True)
    return Rules(model, tuple(found), say, all_blanks, has_rates)


def _check_options(model: Model, for_class: Label | None, sort: Sort, *, merge: bool) -> None:
    check_choice(Option("sort"), sort, get_args(Sort))
    lacking = {"confidence"} if model.is_rate else {"confidence", "rate", "lift"}
    if model.schema.is_regression and (for_class is not None or merge or sort in lacking):
        raise ParameterError(
            "A regression tree has no classes, so its rules cannot be chosen by class, merged, "
            "or sorted by a class's figures. Sort them by rows or by prediction."
        )


def _rules(model: Model, max_depth: int | None, kept: Flags, *, merge: bool) -> Iterator[Rule]:
    """The rules of the leaves that are `kept`, with no figure but their size."""
    sole_class = _sole_classes(model, max_depth, kept) if merge else [_MIXED] * len(model.nodes)
    pending: list[tuple[tuple[int, ...], Path]] = [((0,), {})]
    while pending:
        nodes, path = pending.pop()
        node, sole = node_at(model, nodes[0]), sole_class[nodes[0]]
        if isinstance(node, Decision) and sole == _MIXED and node.depth != max_depth:
            below = [(branch.node.index, longer) for branch, longer in paths_below(node, path)]
            pending += reversed(_joined(below, node.column.name, sole_class))
        elif sole >= 0 or (sole == _MIXED and kept[node.index]):
            answer = node.prediction if sole == _MIXED else model.schema.classes[sole]
            rows = sum(map(model.rows.item, nodes))
            support = rows and rows / model.rows.item(0)
            yield Rule(model, tuple(path.values()), nodes, answer, rows, support)


def _sole_classes(model: Model, max_depth: int | None, kept: Flags) -> list[int]:
    """For each node, the class that every leaf below it answers, `_LEFT_OUT` or `_MIXED`."""
    nodes = model.nodes
    classes: list[int] = np.where(kept, model.node_class, _LEFT_OUT).tolist()
    inner = (nodes.n_children > 0) & (nodes.depth < (math.inf if max_depth is None else max_depth))
    for node in inner.nonzero()[0][::-1].tolist():
        below = {classes[child] for child in nodes.children(node)}
        classes[node] = below.pop() if len(below) == 1 else _MIXED
    return classes


def _joined(
    below: list[tuple[int, Path]], name: str, sole_class: list[int]
) -> list[tuple[tuple[int, ...], Path]]:
    """Children of one class become one. Only a branch-per-value test has any left to join."""
    groups: dict[tuple[int, int], list[tuple[int, Path]]] = {}
    for child, path in below:
        answer = sole_class[child]
        groups.setdefault((answer, child if answer == _MIXED else 0), []).append((child, path))
    joined = []
    for group in groups.values():
        children, paths = zip(*group, strict=True)
        path = paths[0]
        if len(paths) > 1:
            allowed = frozenset(level for each in paths for level in each[name].levels)
            blank = any(each[name].takes_blank for each in paths)
            path = {**path, name: replace(path[name], allowed=allowed, takes_blank=blank)}
        joined.append((children, path))
    return joined


def _with_figures(rule: Rule, position: int | None, *, has_rates: bool, is_asked: bool) -> Rule:
    """The rule with the figures of the class at `position`, or else of its own."""
    model, nodes = rule.model, rule.nodes
    if not rule.rows:
        return rule
    if model.is_rate:
        return replace(rule, **rate_of(model, nodes)._asdict())
    if model.schema.is_regression:
        return replace(rule, sd=math.sqrt(model.nodes.counts.item(nodes[0], VARIANCE)))
    own = model.schema.target.codes[rule.prediction]
    rate = rate_of(model, nodes, own if position is None else position)
    right = rate.events if is_asked else sum(model.nodes.counts.item(node, own) for node in nodes)
    figures = rate._asdict() if has_rates else {"lift": rate.lift}
    return replace(rule, confidence=right / rule.rows, **figures)
