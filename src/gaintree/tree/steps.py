"""Plain records of how each node was decided. Scores are per row of the node, as in textbooks."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gaintree.tree.conditions import Condition
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Column, Label
from gaintree.tree.views import Branch

Impurity = Literal["entropy", "gini", "variance", "poisson"]
Score = Literal["gain", "gain ratio", "net gain"]
Status = Literal[
    "valid",
    "no split",
    "no monotone split",
    "one value",
    "not drawn",
    "not worth cost",
    "below average",
    "negligible",
]
Stop = Literal[
    "pure",
    "too deep",
    "too small",
    "scattered",
    "no candidate",
    "small gain",
    "out of patience",
    "unclear gain",
    "leaf limit",
    "added by raising",
    "empty",
    "as it stands",  # of a tree that was edited, refitted or loaded; it may be split
]
# The learner's codes are positions in these two.
Measure = Literal[
    "leaf limit",
    "training errors",
    "estimated errors",
    "held-out errors",
    "alpha",
    "gain",
    "pooled",
]
Outcome = Literal["kept", "cut", "raised"]
Standing = Literal["best", "tied", "worse", "not allowed", "wrong way"]
# In a small table, the weight of each of some rows by its number. Otherwise None.
Members = dict[int, float] | None


class Part(NamedTuple):
    """Some rows, by weight: `counts` follows `Working.classes`, and `mean` is for regression."""

    weight: float
    counts: tuple[float, ...]
    mean: float
    impurity: float
    members: Members = None

    @property
    def sd(self) -> float:
        """The standard deviation, where `impurity` is a variance."""
        return math.sqrt(self.impurity)


def mean_impurity(parts: tuple[Part, ...]) -> float:
    """Weighted by their rows."""
    return sum(part.weight * part.impurity for part in parts) / sum(part.weight for part in parts)


class Alternative(NamedTuple):
    """One threshold or two-way grouping. Its figures are as in a `Split`."""

    conditions: tuple[Condition, Condition]
    blank_side: int | None
    parts: tuple[Part, ...]
    remainder: float
    gain: float
    standing: Standing


@dataclass(frozen=True)
class Split:
    """A column's best split at a node.

    Attributes:
        parts: The rows of each of `branches`, without any blanks that are shared among them.
        known: All of `parts` together.
        shared: The weight of the blanks that are shared.
        gap: The values on either side of a number's cut.
        cost: What is charged against the gain for the number of splits tried.
        split_information: Zero, like `gain_ratio`, unless `Method.has_ratios`.
        score: The figure on which columns are compared.
        shared_members: The rows whose blanks are shared.
        alternatives: In a small table, all the column's two-way splits, with this one.
    """

    branches: tuple[Branch, ...]
    parts: tuple[Part, ...]
    known: Part
    shared: float
    gap: tuple[float, float] | None
    gain: float
    cost: float
    split_information: float
    gain_ratio: float
    score: float
    shared_members: Members = None
    alternatives: tuple[Alternative, ...] = ()

    @property
    def remainder(self) -> float:
        """The mean impurity of `parts`: the conditional entropy, or the Gini index."""
        return mean_impurity(self.parts)

    @property
    def sd_reduction(self) -> float:
        """Like `gain`, with standard deviations in place of variances."""
        fall = sum(part.weight * (self.known.sd - part.sd) for part in self.parts)
        return fall / (self.known.weight + self.shared)


@dataclass(frozen=True)
class Candidate:
    """What became of one column. `averaged` is whether it counts towards the average gain."""

    column: Column
    status: Status
    split: Split | None
    averaged: bool


@dataclass(frozen=True)
class Search:
    """The comparison of the columns at a node.

    Attributes:
        candidates: One for each column, in the table's order.
        best: Those tied for the best score, the winner first; empty if none will do.
        average_gain: What a gain had to reach before its ratio counted, if ratios decided.
        redrawn: None of the columns drawn would do, so all were tried.
        is_given: The user chose the column, which is alone in `best`, and is never pruned.
        n_left_out: The columns that were searched, but dropped from `candidates` for brevity.
        is_redacted: Whether some of the splits' values were taken out, for a report.
    """

    candidates: tuple[Candidate, ...]
    best: tuple[Candidate, ...]
    average_gain: float | None
    redrawn: bool
    is_given: bool
    n_left_out: int = 0
    is_redacted: bool = False


class Trial(NamedTuple):
    """A decision's turn, and the whole tree's mean held-out error without and with the change."""

    turn: int
    before: float
    after: float


class Verdict(NamedTuple):
    """One decision of pruning. For `alpha`, the figures are the split's own and the chosen one.

    `as_raised` is None if raising was not weighed, and infinite if it lost before the count ended.
    """

    measure: Measure
    outcome: Outcome
    as_leaf: float
    as_is: float
    as_raised: float | None
    trial: Trial | None = None


@dataclass(frozen=True)
class NodeSteps:
    """One node, as it was grown.

    Attributes:
        index: Its number in the final tree; None if pruning removed it.
        heir: For a split that raising removed, the number of the node that took its place.
        path: The way to it in the final tree, or for a removed node, in the grown one.
        grown_path: The way to it as it was grown, if raising has moved it since.
        searched: Its `rows` with the targets that were searched: their own, or a teacher's.
        search: None if it stopped before any column was tried.
        stop: Why it was grown as a leaf; None if it was split.
        limit: The setting that it stopped at, if any.
        answer: What it predicts.
        is_pooled: Whether its prediction was moved, to keep a column monotone.
    """

    index: int | None
    path: tuple[Branch, ...]
    rows: Part
    searched: Part
    stop: Stop | None
    answer: Label
    heir: int | None = None
    grown_path: tuple[Branch, ...] | None = None
    search: Search | None = None
    limit: float | None = None
    verdicts: tuple[Verdict, ...] = ()
    is_pooled: bool = False


class Subtree(NamedTuple):
    """A tree on the pruning path: from `alpha` up, it has the least `cost + alpha * leaves`.

    Its errors, in training and in any validation, are as in `PruningPath`.
    """

    alpha: float
    leaves: int
    cost: float
    error: float
    validated_error: float | None
    log_loss: float | None
    is_kept: bool


@dataclass(frozen=True)
class Method:
    """How the tree was learned.

    Attributes:
        has_ratios: Whether splits have a split information and a gain ratio.
        has_sds: Whether their standard deviation reduction is shown, as for ID3's regression.
        has_empty_branches: Whether a split by value gets a branch even for a value with no rows.
        weighted: Whether rows or classes have weights.
        held_out: The weight that was kept back from growing, to prune with.
        n_folds: The folds that chose alpha; 1 for a single hold-out, and 0 if none did.
        taught: Whether the tree was grown on a teacher's predictions.
        ccp_alpha: The alpha that was given, if any.
        is_chance: Whether it is one leaf because no size beat that by more than noise might.
        fills_limit: Whether it stays as large as validation allows, within `max_leaf_nodes`.
        tested: The weight of the rows that judged each `Trial`.
        top_down: Whether the change on trial was to make a split. Otherwise it was to cut one.
        tested_in_part: Whether one of those rows had a blank, and counted in several branches.
    """

    impurity: Impurity
    score: Score
    has_ratios: bool
    has_sds: bool
    has_empty_branches: bool
    weighted: bool
    held_out: float
    n_folds: int
    taught: bool
    ccp_alpha: float | None
    is_chance: bool
    fills_limit: bool
    tested: float
    top_down: bool
    tested_in_part: bool


@dataclass(frozen=True, eq=False)
class Working:
    """The worked steps of some of a tree's nodes.

    Attributes:
        columns: As they were learned from, with the levels that the model does not keep.
        classes: In the order that the table first has them, as one would count them by hand.
        nodes: Depth first.
        n_removed_unshown: The nodes that pruning removed, and that are not among `nodes`.
        subtrees: Those of cost-complexity pruning, the smallest first, unless nodes were chosen.
    """

    model: Model
    method: Method
    columns: tuple[Column, ...]
    classes: tuple[Label, ...]
    nodes: tuple[NodeSteps, ...]
    n_removed_unshown: int
    subtrees: tuple[Subtree, ...]

    @property
    def splits(self) -> list[Split]:
        """Every split that was scored, at any of the nodes."""
        searches = [steps.search for steps in self.nodes if steps.search]
        return [each.split for search in searches for each in search.candidates if each.split]
