"""Describes the comparison of the columns at one node."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gaintree.messages import Message, Option, Variants
from gaintree.show.phrases import Phrases
from gaintree.show.steps.blocks import Aside, Block, Table
from gaintree.show.steps.column import column_blocks, table_of
from gaintree.show.steps.formulas import Formulas
from gaintree.tree.conditions import label_text
from gaintree.tree.schema import Label
from gaintree.tree.steps import Candidate, Method, Search, Split

_MOST_EXTRA_DIGITS = 9
# Only a report is redacted, and it words options as the command does.
_STEPS = Message("{it}", it=Variants(command=Option("steps"))).text(command=True)


def score_term(method: Method, say: Phrases) -> str:
    """The name of what columns are compared on."""
    return say[f"{method.impurity} gain" if method.score == "gain" else method.score]


def with_enough_digits(write: Formulas, search: Search | None) -> Formulas:
    """Add digits until a score that lost reads differently from the one that won."""
    if not search or search.is_given or not search.best or (won := search.best[0].split) is None:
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
        blocks = list(column_blocks(candidate.column, split, classes, write))
        is_winner = bool(search.best) and candidate is search.best[0]
        yield Aside(say("column working", column=_name(candidate)), blocks, is_winner)
    if scored:
        yield _scores(search, scored, write)
    yield from [say("columns left out", n=search.n_left_out)] * bool(search.n_left_out)
    yield from [say("redacted", option=_STEPS)] * search.is_redacted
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
            "tie" if len(search.best) > 1 else "given root" if search.is_given else "best",
            columns=_names(search.best, say),
            column=_name(search.best[0]),
            term=score_term(write.method, say),
            score=write.figure(won.score),
        )


def _name(candidate: Candidate) -> str:
    return label_text(candidate.column.name)


def _names(candidates: Sequence[Candidate], say: Phrases) -> str:
    *others, last = map(_name, candidates)
    return say("last of list", others=say["list"].join(others), last=last) if others else last


def _scores(search: Search, scored: list[tuple[Candidate, Split]], write: Formulas) -> Table:
    say, kind, splits = write.say, write.method.impurity, [split for _, split in scored]
    figures = {
        f"{kind} left": [each.remainder for each in splits],
        f"{kind} gain": [each.gain for each in splits],
    }
    if write.method.score == "net gain" or any(each.cost for each in splits):
        figures["search cost"] = [each.cost for each in splits]
        figures["net gain"] = [each.gain - each.cost for each in splits]
    if write.method.has_sds:
        figures["sd reduction"] = [each.sd_reduction for each in splits]
    if write.method.has_ratios:
        figures["split information"] = [each.split_information for each in splits]
        figures["gain ratio"] = [each.gain_ratio for each in splits]
    chosen = "given" if search.is_given else "winner"
    marks = {each.column.name: "tied" if at else chosen for at, each in enumerate(search.best)}
    standings = (marks.get(each.column.name, each.status) for each, _ in scored)
    columns = [
        [say["column"], *(_name(each) for each, _ in scored)],
        *([say[key], *map(write.figure, numbers)] for key, numbers in figures.items()),
        ["", *("" if each == "valid" else say[each] for each in standings)],
    ]
    return table_of(columns, len(figures))
