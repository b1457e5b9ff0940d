"""A tree as a list of rules, one for each leaf."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, get_args, overload

from gaintree.errors import ParameterError
from gaintree.messages import Option
from gaintree.show.checks import check_choice, check_limit
from gaintree.show.columns import for_notebook, html_table
from gaintree.show.phrases import Language, Phrases
from gaintree.show.rule import Rule, RuleWriter, figures_text
from gaintree.show.wording import answer_text, count_text
from gaintree.tree.conditions import levels_text
from gaintree.tree.constraints import Path, paths_below
from gaintree.tree.nodes import BLEND, VARIANCE, Model
from gaintree.tree.schema import Label
from gaintree.tree.views import Decision, node_at

if TYPE_CHECKING:
    import polars as pl

Sort = Literal["tree", "rows", "support", "confidence", "lift", "prediction"]

_MOST_IN_NOTEBOOK = 200
_MIXED = -1


@dataclass(frozen=True, repr=False, eq=False)
class Rules(Sequence[Rule]):
    """A sequence of rules that prints itself."""

    _model: Model
    _rules: tuple[Rule, ...]
    _say: Phrases
    _all_blanks: bool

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
        names = self._figure_names()
        headings = ["", say["if heading"], say["then heading"]]
        headings += [say["rows heading" if name == "rows" else name] for name in names]
        rows = []
        for number, rule in enumerate(shown, 1):
            figures = {"rows": count_text(rule.rows), **figures_text(rule)}
            words = [
                str(number),
                writer.conditions(rule),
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
        answers = pl.Series(self._model.schema.classes or [0.0], strict=False).dtype
        return pl.DataFrame(
            [
                pl.Series("conditions", [writer.conditions(rule) for rule in rules], pl.String),
                pl.Series("prediction", [rule.prediction for rule in rules], answers, strict=False),
                *(
                    pl.Series(name, [getattr(rule, name) for rule in rules], pl.Float64)
                    for name in self._figure_names()
                ),
                pl.Series("leaves", [rule.leaves for rule in rules], pl.List(pl.Int64)),
            ]
        )

    def _figure_names(self) -> tuple[str, ...]:
        if not self._model.has_counts:
            return ()
        own = ("sd",) if self._model.schema.is_regression else ("confidence", "lift")
        return ("rows", "support", *own)

    def _writer(self) -> RuleWriter:
        return RuleWriter(self._say, all_blanks=self._all_blanks)

    def _notes(self) -> list[str]:
        if not self._rules:
            return [self._say["no rules"]]
        nodes = self._model.nodes
        shared = (nodes.blank_branch == BLEND) & (nodes.saw_blank | self._all_blanks)
        return [self._say["blanks are shared"]] if shared.any() else []


def rules(
    model: Model,
    *,
    for_class: Label | None = None,
    sort: Sort = "tree",
    merge: bool = False,
    max_depth: int | None = None,
    all_blanks: bool = False,
    lang: Language = "en",
) -> Rules:
    """A rule for each leaf.

    Args:
        model: The tree.
        for_class: Keep only the rules that answer this class.
        sort: The tree's order, or the figure to put the highest of first. `prediction` puts the
            highest number first, and classes in their order.
        merge: Join sibling leaves of one class, again and again, into one rule.
        max_depth: Take the nodes at this depth as leaves.
        all_blanks: Print `or blank` wherever a blank would go, even if training saw none.
        lang: The language of the words.
    """
    say = Phrases(lang)
    check_limit(Option("max_depth"), max_depth, 0)
    _check_options(model, for_class, sort, merge=merge)
    found = list(_rules(model, max_depth, merge=merge))
    if for_class is not None:
        found = [rule for rule in found if rule.prediction == for_class]
    if sort == "prediction" and not model.schema.is_regression:
        found.sort(key=lambda rule: model.schema.target.codes[rule.prediction])
    elif sort != "tree":
        found.sort(key=lambda rule: (getattr(rule, sort) or 0.0, rule.rows), reverse=True)
    return Rules(model, tuple(found), say, all_blanks)


def _check_options(model: Model, for_class: Label | None, sort: Sort, *, merge: bool) -> None:
    check_choice(Option("sort"), sort, get_args(Sort))
    schema = model.schema
    if schema.is_regression and (for_class is not None or merge or sort in {"confidence", "lift"}):
        raise ParameterError(
            "A regression tree has no classes, so its rules cannot be chosen by class, merged, "
            "or sorted by confidence or lift. Sort them by rows or by prediction."
        )
    if for_class is not None and for_class not in schema.classes:
        classes = levels_text(schema.classes, 20)
        raise ParameterError(
            "{label!r} is no class of this tree. Choose from {classes}.",
            label=for_class,
            classes=classes,
        )


def _rules(model: Model, max_depth: int | None, *, merge: bool) -> Iterator[Rule]:
    sole_class = _sole_classes(model, max_depth) if merge else [_MIXED] * len(model.nodes)
    pending: list[tuple[tuple[int, ...], Path]] = [((0,), {})]
    while pending:
        nodes, path = pending.pop()
        node = node_at(model, nodes[0])
        is_mixed = sole_class[node.index] == _MIXED
        if not (isinstance(node, Decision) and is_mixed and node.depth != max_depth):
            answer = (
                model.schema.classes[sole_class[node.index]] if not is_mixed else node.prediction
            )
            yield _rule(model, nodes, path, answer)
            continue
        below = [(branch.node.index, longer) for branch, longer in paths_below(node, path)]
        pending += reversed(_joined(below, node.column.name, sole_class))


def _sole_classes(model: Model, max_depth: int | None) -> list[int]:
    """For each node, the class that every leaf below it answers, or `_MIXED`."""
    nodes = model.nodes
    classes: list[int] = model.node_class.tolist()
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


def _rule(model: Model, nodes: tuple[int, ...], path: Path, answer: Label) -> Rule:
    counts, all_rows = model.nodes.counts, model.rows.item(0)
    rows = sum(map(model.rows.item, nodes))
    common = (model, tuple(path.values()), nodes, answer, rows, rows and rows / all_rows)
    if not rows:
        return Rule(*common)
    if model.schema.is_regression:
        return Rule(*common, sd=math.sqrt(counts.item(nodes[0], VARIANCE)))
    code = model.schema.target.codes[answer]
    right = sum(counts.item(node, code) for node in nodes)
    confidence = right / rows
    lift = confidence * all_rows / counts.item(0, code) if right else 0.0
    return Rule(*common, confidence=confidence, lift=lift)
