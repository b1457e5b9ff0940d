"""Describes one column's working at a node: its ways to split, its branches and its score."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from gaintree.show.phrases import Phrases
from gaintree.show.steps.blocks import Block, Name, Table
from gaintree.show.steps.formulas import MOST_TERMS, TIMES, Formulas
from gaintree.show.wording import branch_text, count_text, rows_text
from gaintree.tree.conditions import (
    Comparison,
    Membership,
    Presence,
    label_text,
    levels_text,
    value_text,
)
from gaintree.tree.schema import Column, Label
from gaintree.tree.steps import Alternative, Members, Part, Split
from gaintree.tree.views import Branch

_MOST_CLASS_COLUMNS = 10
_SHORTEST_RUN = 4


def members_text(members: Members) -> str:
    """Rows by their numbers, such as `{1–6, 15} + 0.47·{8, 10}`."""
    by_weight: dict[str, list[int]] = {"1": []}
    for number, weight in (members or {}).items():
        by_weight.setdefault(count_text(weight), []).append(number)
    return " + ".join(
        f"{weight}{TIMES}" * (weight != "1") + f"{{{', '.join(_runs(numbers))}}}"
        for weight, numbers in by_weight.items()
        if numbers
    )


def _runs(numbers: list[int]) -> Iterator[str]:
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        yield from run if len(run) < _SHORTEST_RUN else [f"{run[0]}–{run[-1]}"]


def column_blocks(
    column: Column, split: Split, classes: Sequence[Label], write: Formulas
) -> Iterator[Block]:
    """From the splits that were tried to the best one's score."""
    say = write.say
    if split.shared:
        rows = f"{rows_text(split.shared, say)} {members_text(split.shared_members)}"
        yield say("shared blanks", rows=rows.strip())
    if len(split.alternatives) > 1:
        yield _alternatives(split.alternatives, classes, write)
    if split.gap and isinstance(cut := split.branches[0].condition, Comparison):
        low, high, threshold = (value_text(column, each) for each in (*split.gap, cut.threshold))
        yield say("best cut", low=low, high=high, threshold=threshold)
    elif len(split.alternatives) > 1:
        yield say["best grouping"]
    shown = split.parts[:MOST_TERMS]
    figures = _counts(shown, classes, write)
    figures.append([say[write.method.impurity], *(write.figure(part.impurity) for part in shown)])
    if write.method.has_sds:
        figures.append([say["sd"], *(write.figure(part.sd) for part in shown)])
    columns = [[say["branch"], *(branch_text(each, say) for each in split.branches[:MOST_TERMS])]]
    columns += figures
    if split.parts[0].members is not None:
        columns.append([say["row numbers"], *(members_text(part.members) for part in shown)])
    yield table_of(columns, len(figures))
    if hidden := len(split.parts) - len(shown):
        yield say("branches left out", n=hidden)
    yield from write.of_split(split, Name(label_text(column.name)))


def table_of(columns: list[list[str]], n_figures: int) -> Table:
    """From columns that begin with their headings. Those of figures come after the first."""
    headings, *rows = map(list, zip(*columns, strict=True))
    return Table(headings, rows, range(1, n_figures + 1))


def _counts(parts: Sequence[Part], classes: Sequence[Label], write: Formulas) -> list[list[str]]:
    """Columns of the parts' weights, and of their means or of the node's classes."""
    say, is_rate = write.say, write.method.impurity == "poisson"
    heading = say["exposure heading" if is_rate else "rows heading"]
    columns = [[heading, *(count_text(part.weight) for part in parts)]]
    present = [at for at, count in enumerate(write.node.counts) if count > 0]
    if not classes:
        columns.append([say["rate" if is_rate else "mean"], *map(write.mean, parts)])
    elif len(present) <= _MOST_CLASS_COLUMNS:
        columns += (
            [label_text(classes[at]), *(count_text(part.counts[at]) for part in parts)]
            for at in present
        )
    return columns


def _alternatives(found: Sequence[Alternative], classes: Sequence[Label], write: Formulas) -> Table:
    """A line for each threshold or grouping, with its two sides' counts as `left | right`."""
    say, kind, figures = write.say, write.method.impurity, []
    sides = (_counts([each.parts[side] for each in found], classes, write) for side in (0, 1))
    for (heading, *lefts), (_, *rights) in zip(*sides, strict=True):
        width = max(map(len, rights))
        pairs = zip(lefts, rights, strict=True)
        figures.append([heading, *(f"{left} | {right:>{width}}" for left, right in pairs)])
    if kind == "variance":
        errors = (sum(part.weight * part.impurity for part in each.parts) for each in found)
        figures.append([say["squared error"], *map(write.figure, errors)])
    figures.append([say[f"{kind} left"], *(write.figure(each.remainder) for each in found)])
    figures.append([say[f"{kind} gain"], *(write.figure(each.gain) for each in found)])
    heading = say["grouping" if found[0].conditions[0].column.is_categorical else "threshold"]
    labels = [heading, *(_alternative_text(each, say) for each in found)]
    marks = {"best": say["winner"], "worse": ""}
    remarks = [
        "",
        *(marks[it.standing] if it.standing in marks else say[it.standing] for it in found),
    ]
    return table_of([labels, *figures, remarks], len(figures))


def _alternative_text(alternative: Alternative, say: Phrases) -> str:
    """Such as `<= 54`, or `{low, medium} | {high}`."""
    first, _ = conditions = alternative.conditions
    if isinstance(first, Presence):
        return f"{say['known']} | {say['blank']}"
    sides = [
        levels_text(it.levels) if isinstance(it, Membership) else it.text() for it in conditions
    ]
    if (side := alternative.blank_side) is not None:
        sides[side] = say("or blank", condition=sides[side])
    return sides[0] if isinstance(first, Comparison) else " | ".join(sides)


def path_text(path: Sequence[Branch], say: Phrases) -> str:
    """The conditions on the way to a node."""
    return say["and"].join(branch_text(each, say) for each in path) or say["root"]
