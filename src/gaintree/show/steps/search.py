"""Describes the comparison of the columns at one node."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gaintree.show.phrases import Phrases
from gaintree.show.steps.blocks import Aside, Block, Name, Table
from gaintree.show.steps.formulas import MOST_TERMS, Formulas
from gaintree.show.wording import branch_text, count_text, rows_text
from gaintree.tree.conditions import Comparison, label_text, value_text
from gaintree.tree.schema import Label
from gaintree.tree.steps import Candidate, Part, Search, Split, Turn

_MOST_EXTRA_DIGITS = 9
_MOST_CLASS_COLUMNS = 10


def turn_text(turn: Turn, say: Phrases) -> str:
    """A branch as the printed tree has it."""
    return branch_text(turn.branch, say, saw_blank=turn.saw_blank)


def score_term(write: Formulas) -> str:
    """The name of what columns are compared on."""
    method = write.method
    return write.say[f"{method.impurity} gain" if method.score == "gain" else method.score]


def with_enough_digits(write: Formulas, search: Search | None) -> Formulas:
    """Add digits until a score that lost reads differently from the one that won."""
    if not search or not search.best or (won := search.best[0].split) is None:
        return write
    tied = {each.column.name for each in search.best}
    lost = [
        each.split.score
        for each in search.candidates
        if each.split and each.status == "valid" and each.column.name not in tied
    ]
    while lost and write.extra < _MOST_EXTRA_DIGITS:
        if write.figure(max(lost)) != write.figure(won.score):
            break
        write = replace(write, extra=write.extra + 1)
    return write


def search_blocks(search: Search, classes: Sequence[Label], write: Formulas) -> Iterator[Block]:
    """Each column's working, a table of their scores, and which of them is best."""
    say = write.say
    scored = [(each, each.split) for each in search.candidates if each.split]
    for candidate, split in scored:
        blocks = list(_working(candidate, split, classes, write))
        is_winner = bool(search.best) and candidate is search.best[0]
        yield Aside(say("column working", column=_name(candidate)), blocks, is_winner)
    if scored:
        yield _scores(search, scored, write)
    yield from [say("columns left out", n=search.n_left_out)] * bool(search.n_left_out)
    if search.redrawn:
        yield say["redrawn"]
    unscored = defaultdict(list)
    for candidate in search.candidates:
        if candidate.split is None:
            unscored[candidate.status].append(candidate)
    for status, candidates in unscored.items():
        lacks_events = status == "no split" and write.method.impurity == "poisson"
        reason = say["no split of events" if lacks_events else status]
        yield say("ruled out", columns=_names(candidates, say), reason=reason)
    if search.average_gain is not None:
        term = say["net gain" if any(split.cost for _, split in scored) else "entropy gain"]
        yield say("average gain", term=term, average=write.figure(search.average_gain))
        if apart := [each for each, _ in scored if not each.averaged]:
            yield say("not averaged", columns=_names(apart, say))
    if search.best and (won := search.best[0].split):
        yield say(
            "tie" if len(search.best) > 1 else "best",
            columns=_names(search.best, say),
            column=_name(search.best[0]),
            term=score_term(write),
            score=write.figure(won.score),
        )


def _name(candidate: Candidate) -> str:
    return label_text(candidate.column.name)


def _names(candidates: Sequence[Candidate], say: Phrases) -> str:
    *others, last = map(_name, candidates)
    return say("last of list", others=say["list"].join(others), last=last) if others else last


def _working(
    candidate: Candidate, split: Split, classes: Sequence[Label], write: Formulas
) -> Iterator[Block]:
    say, column = write.say, candidate.column
    if split.gap and isinstance(cut := split.turns[0].branch.condition, Comparison):
        low, high, threshold = (value_text(column, each) for each in (*split.gap, cut.threshold))
        yield say("best cut", low=low, high=high, threshold=threshold)
    if split.shared:
        yield say("shared blanks", rows=rows_text(split.shared, say))
    shown = list(zip(split.turns, split.parts, strict=True))[:MOST_TERMS]
    present = [at for at, count in enumerate(write.node.counts) if count > 0]
    if len(present) > _MOST_CLASS_COLUMNS:
        present = []

    def targets(part: Part) -> list[str]:
        return [count_text(part.counts[at]) for at in present] if classes else [write.mean(part)]

    headings = [label_text(classes[at]) for at in present] if classes else [say["mean"]]
    headings = [say["branch"], say["rows heading"], *headings]
    if write.method.impurity == "poisson":
        headings[1:] = say["exposure heading"], say["rate"]
    rows = [
        [turn_text(turn, say), count_text(part.weight), *targets(part), write.figure(part.impurity)]
        for turn, part in shown
    ]
    yield Table([*headings, say[write.method.impurity]], rows, range(1, len(headings) + 1))
    if hidden := len(split.parts) - len(shown):
        yield say("branches left out", n=hidden)
    yield from write.of_split(split, Name(_name(candidate)))


def _scores(search: Search, scored: list[tuple[Candidate, Split]], write: Formulas) -> Table:
    say, kind, splits = write.say, write.method.impurity, [split for _, split in scored]
    figures = {
        f"{kind} left": [each.remainder for each in splits],
        f"{kind} gain": [each.gain for each in splits],
    }
    if write.method.score == "net gain" or any(each.cost for each in splits):
        figures["search cost"] = [each.cost for each in splits]
        figures["net gain"] = [each.gain - each.cost for each in splits]
    if write.method.has_ratios:
        figures["split information"] = [each.split_information for each in splits]
        figures["gain ratio"] = [each.gain_ratio for each in splits]
    marks = {each.column.name: "tied" if at else "winner" for at, each in enumerate(search.best)}
    rows = []
    for (candidate, _), *numbers in zip(scored, *figures.values(), strict=True):
        mark = marks.get(candidate.column.name, candidate.status)
        remark = "" if mark == "valid" else say[mark]
        rows.append([_name(candidate), *map(write.figure, numbers), remark])
    return Table([say["column"], *map(say, figures), ""], rows, range(1, len(figures) + 1))
