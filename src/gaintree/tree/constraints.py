"""What all the tests on a path ask of one column, merged."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from gaintree.tree.conditions import Comparison, Membership
from gaintree.tree.schema import Column, Label
from gaintree.tree.views import Branch, Decision


@dataclass(frozen=True)
class Constraint:
    """The cells of one column that can reach a node, whole. The default lets all through.

    Attributes:
        lower: The tightest `>` test.
        upper: The tightest `<=` test.
        allowed: The only levels that pass. If None, any does that is not `excluded`, even one
            that training never saw.
        takes_known: False below an `is blank` branch.
        takes_blank: Whether a blank passes. One that is shared among branches does not.
        saw_blank: Whether training saw a blank at any of these tests.
    """

    column: Column
    lower: Comparison | None = None
    upper: Comparison | None = None
    allowed: frozenset[Label] | None = None
    excluded: frozenset[Label] = frozenset()
    takes_known: bool = True
    takes_blank: bool = True
    saw_blank: bool = False

    @property
    def levels(self) -> tuple[Label, ...]:
        """The training levels that pass, in the column's order."""
        if not self.takes_known:
            return ()
        if self.allowed is None:
            return tuple(level for level in self.column.levels if level not in self.excluded)
        return self.in_order(self.allowed)

    def in_order(self, levels: frozenset[Label]) -> tuple[Label, ...]:
        """Some of the column's levels, in its order."""
        return tuple(sorted(levels, key=self.column.codes.__getitem__))

    def narrowed(self, branch: Branch, others: list[Branch]) -> "Constraint":
        """This constraint, once a row has also taken `branch` and none of the `others`."""
        lower, upper, allowed, excluded = self.lower, self.upper, self.allowed, self.excluded
        takes_known, condition = self.takes_known, branch.condition
        if isinstance(condition, Comparison):
            if condition.above and (lower is None or condition.threshold > lower.threshold):
                lower = condition
            if not condition.above and (upper is None or condition.threshold < upper.threshold):
                upper = condition
        elif not isinstance(condition, Membership):
            takes_known &= not condition.blank
        elif branch.takes_other:
            lost = listed_levels(others)
            excluded = excluded.union(lost)
            allowed = None if allowed is None else allowed.difference(lost)
        else:
            listed = frozenset(condition.levels)
            allowed = listed - excluded if allowed is None else listed & allowed
        takes_blank = self.takes_blank and branch.takes_blank
        saw_blank = self.saw_blank or branch.saw_blank
        return Constraint(
            self.column, lower, upper, allowed, excluded, takes_known, takes_blank, saw_blank
        )


# The constraint on each tested column, by name, in the order in which they were first tested.
Path = Mapping[str, Constraint]


def listed_levels(branches: list[Branch]) -> list[Label]:
    """Every level that these branches list."""
    conditions = (branch.condition for branch in branches)
    return [level for each in conditions if isinstance(each, Membership) for level in each.levels]


def paths_below(decision: Decision, path: Path) -> Iterator[tuple[Branch, Path]]:
    """Each branch of a decision, with `path` extended along it."""
    column, branches = decision.column, decision.branches
    before = path.get(column.name) or Constraint(column)
    for branch in branches:
        others = [each for each in branches if each is not branch] if branch.takes_other else []
        yield branch, {**path, column.name: before.narrowed(branch, others)}
