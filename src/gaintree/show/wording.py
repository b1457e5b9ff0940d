"""How printouts word a branch, a count, a share and a list of classes."""

import heapq
import math
from collections.abc import Callable, Sequence

from gaintree.show.phrases import Phrases
from gaintree.tree.conditions import Comparison, Presence, label_text, levels_text
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Label
from gaintree.tree.views import Branch

MOST_LEVELS = 6
MOST_CLASSES = 3

_DIGITS = 4
# Less than this is what rounding leaves of a count or share that should be nothing.
_NOISE = 1e-12


def count_text(count: float) -> str:
    """Such as `1,204` or `3.25`. A small fraction of a row never reads as none."""
    if _NOISE < count < 0.01:
        return f"{count:.1g}"
    return f"{count:,.2f}".rstrip("0").removesuffix(".")


def percent_text(share: float) -> str:
    """Such as `62.5%` or `0.004%`. Only none and all read as `0%` and `100%`."""
    margin = min(share, 1 - share)
    decimals = -1 - math.floor(math.log10(margin)) if _NOISE < margin < 0.01 else 1
    return f"{100 * share:.{decimals}f}".rstrip("0").removesuffix(".") + "%"


def lift_text(lift: float) -> str:
    """Such as `2.31`."""
    return f"{lift:,.2f}"


def measure_text(number: float, spread: float = 0.0) -> str:
    """Four significant digits, or more if differences the size of `spread` would not show."""
    if not number or number == math.inf:
        return "∞" if number else "0"
    magnitude = math.floor(math.log10(abs(number)))
    finest = min(magnitude, math.floor(math.log10(spread))) if spread else magnitude
    digits = min(_DIGITS + magnitude - finest, 15)
    return f"{number:.{max(digits, magnitude + 1) if magnitude < 15 else digits}g}"


def answer_text(model: Model, answer: Label) -> str:
    """A class, or a predicted number with as many digits as tell the tree's answers apart."""
    if model.schema.is_regression:
        return measure_text(float(answer), model.target_sd)
    return label_text(answer)


def rows_text(rows: float, say: Phrases) -> str:
    """Such as `1 row` or `1,204 rows`."""
    count = count_text(rows)
    return say("row" if count == "1" else "rows", n=count)


def leaves_text(count: int, say: Phrases) -> str:
    """Such as `1 leaf` or `1,204 leaves`."""
    return say("leaf" if count == 1 else "leaves", n=f"{count:,}")


def by_importance(model: Model) -> list[int]:
    """The positions of the columns that lower impurity, the most important first."""
    ranked = (-model.importances).argsort(kind="stable").tolist()
    return [position for position in ranked if model.importances[position]]


def classes_text(
    classes: Sequence[Label], amounts: Sequence[float], say: Phrases, *, counted: bool
) -> str:
    """Each class that is present, with its share; of many, only the largest."""
    total = sum(amounts)

    def word(at: int) -> str:
        share = percent_text(amounts[at] / total)
        figures = f"{count_text(amounts[at])} ({share})" if counted else share
        return f"{label_text(classes[at])} {figures}"

    return listed_classes(amounts, say, word)


def listed_classes(
    amounts: Sequence[float], say: Phrases, word: Callable[[int], str], most: int = MOST_CLASSES
) -> str:
    """`word` of the position of each class that is present; of many, the `most` largest."""
    least = _NOISE * sum(amounts)
    shown = present = [at for at, amount in enumerate(amounts) if amount > least]
    if len(present) > most + 1:
        shown = heapq.nlargest(most, present, key=amounts.__getitem__)
    parts = list(map(word, shown))
    if hidden := len(present) - len(shown):
        parts.append(say("more", n=hidden))
    return say["comma"].join(parts)


def membership_text(name: str, levels: Sequence[Label], say: Phrases, most: int | None) -> str:
    """Such as `sky = sunny` or `sky in {rain, snow}`, with at most about `most` levels."""
    if len(levels) == 1:
        return f"{name} = {label_text(levels[0])}"
    # Counting one hidden level would take as much room as naming it.
    most = None if most is None or len(levels) <= most + 1 else most
    return say("in", column=name, levels=levels_text(levels, most, say["more"]))


def branch_text(branch: Branch, say: Phrases) -> str:
    """A branch's condition with its column's name, and `or blank` if training sent blanks here."""
    condition = branch.condition
    name = label_text(condition.column.name)
    if isinstance(condition, Presence):
        return say(condition.text(), column=name)
    if isinstance(condition, Comparison):
        text = f"{name} {condition.plain_text()}"
    else:
        text = membership_text(name, condition.levels, say, MOST_LEVELS)
    return say("or blank", condition=text) if branch.saw_blank and branch.takes_blank else text
