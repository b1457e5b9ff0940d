"""Asks the learner to score and compare every column at one node, and records its answers."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gaintree.arrays import Floats, Longs, Record
from gaintree.learn.best_splits import BestSplit, best_splits
from gaintree.learn.config import BY_RATIO
from gaintree.learn.conversion import to_model
from gaintree.learn.criteria import CRITERION_IDS, weighted_impurities
from gaintree.learn.draft import Draft
from gaintree.learn.growth.grower import WeightedRows
from gaintree.learn.leaf_values import plain_values
from gaintree.learn.learner import Learner
from gaintree.learn.rows import LocalRows
from gaintree.learn.splitter import candidates as statuses
from gaintree.learn.splitter.choice import (
    average_gain,
    choose_column,
    draw_columns,
    gain_ratio,
    is_given,
    net_gain,
    winning_column,
)
from gaintree.learn.splitter.sums import ParentInfo, describe_parent, new_scratch
from gaintree.learn.tallies import means_of, tally_weight
from gaintree.tree.nodes import THRESHOLD, Model
from gaintree.tree.steps import Candidate, Part, Search, Split, Status, Turn
from gaintree.tree.views import Decision

_STATUSES: dict[int, Status] = {
    statuses.VALID: "valid",
    statuses.NO_SPLIT: "no split",
    statuses.ONE_VALUE: "one value",
    statuses.NOT_DRAWN: "not drawn",
    statuses.NOT_WORTH_COST: "not worth cost",
    statuses.BELOW_AVERAGE: "below average",
    statuses.NEGLIGIBLE: "negligible",
}
# Less than this part of a count is what rounding leaves when shared blanks are taken back out.
_NOISE = 1e-12


def turns_of(decision: Decision) -> tuple[Turn, ...]:
    """The ways out of a decision."""
    return tuple(Turn(branch, decision.saw_blank) for branch in decision.branches)


def class_order(rows: LocalRows) -> Longs:
    """The classes that have rows, in the order that the table first has them."""
    target, n_classes = rows.table.target, rows.prepared.config.n_classes
    if not n_classes:
        return np.empty(0, np.int64)
    first = np.full(n_classes, len(target))
    np.minimum.at(first, target, np.arange(len(target)))
    return np.argsort(first)[: np.count_nonzero(first < len(target))]


@dataclass(frozen=True)
class Scorer:
    """Scores the nodes of one learner."""

    rows: LocalRows
    learner: Learner
    class_order: Longs

    @property
    def has_ratios(self) -> bool:
        """Whether the learner works out split information."""
        return (
            self.learner.config.branch_per_level
            and self.learner.config.criterion == CRITERION_IDS["entropy"]
        )

    def model(self, grown: Draft) -> Model:
        """An unpruned tree as a model, whose branches can be worded."""
        return self.learner.model(grown, plain_values(self.learner.config, grown))

    def part(self, tally: Floats) -> Part:
        """The record of a tally, in the units of the user's weights."""
        config, scale = self.learner.config, self.rows.prepared.weight_scale
        weight = float(tally_weight(config, tally))
        mean = math.nan if config.n_classes else float(means_of(tally[None])[0])
        counts = tuple((tally[self.class_order] / scale).tolist())
        impurity = weighted_impurities(config, tally[None]).item() / weight if weight else 0.0
        return Part(weight / scale, counts, mean, impurity)

    def parent(self, tally: Floats) -> ParentInfo:
        """What the learner holds fixed while it searches a node."""
        config, features = self.learner.config, self.rows.features
        scratch = new_scratch(config, features, 1)
        return describe_parent(config, features.size_per_weight, tally, scratch.sums, scratch.rank)

    def search(
        self, parent: ParentInfo, rows: WeightedRows, node: Record, printed: tuple[Turn, ...]
    ) -> tuple[Search, Record | None]:
        """A node's search, and its winner's `CANDIDATE`, whose branches read as `printed`."""
        config, columns = self.learner.config, self.rows.features.columns
        splits = best_splits(self.rows, config, rows, self.learner.threads) if len(columns) else []
        scored = np.array([best.candidate for best in splits], statuses.CANDIDATE)
        found, drawn = scored.copy(), np.empty(len(columns), np.bool_)
        with np.errstate(over="ignore"):  # its hash wraps around
            draw_columns(int(node["seed"]), min(config.max_features, len(columns)), drawn)
        drawn |= is_given(config, node)
        found["status"][~drawn] = statuses.NOT_DRAWN
        winner = winning_column(config, parent, node, columns, found)
        if redrawn := winner < 0 and not drawn.all():
            found = scored
            winner = choose_column(config, parent, columns, found)
        candidates = []
        for at, (column, best) in enumerate(zip(self.rows.schema.columns, splits, strict=True)):
            status, split = _STATUSES[int(found[at]["status"])], None
            if status != "not drawn" and len(best.stump.nodes) > 1:
                split = self._split(parent, best, printed if at == winner else ())
            candidates.append(Candidate(column, status, split, bool(columns[at]["averaged"])))
        average = average_gain(columns, found) / parent.weight
        rivals = candidates[winner : winner + 1 if is_given(config, node) else None]
        search = Search(
            tuple(candidates),
            self._tied(parent, rivals) if winner >= 0 else (),
            float(average) if config.ranking == BY_RATIO and math.isfinite(average) else None,
            redrawn,
        )
        return search, found[winner] if winner >= 0 else None

    def _tied(self, parent: ParentInfo, from_winner: list[Candidate]) -> tuple[Candidate, ...]:
        config, margin = self.learner.config, parent.tolerance / parent.weight
        if config.ranking == BY_RATIO:
            margin = config.tie
        scores = [
            (each, each.split.score)
            for each in from_winner
            if each.split and (each.status == "valid" or each is from_winner[0])
        ]
        return tuple(each for each, score in scores if score >= scores[0][1] - margin)

    def _turns(self, stump: Draft) -> tuple[Turn, ...]:
        """The branches, from a model of the one column: a wide table has a stump for each."""
        schema, nodes = self.rows.schema, stump.nodes.copy()
        schema = replace(schema, columns=(schema.columns[nodes["column"][0]],))
        nodes["column"] = 0
        values, placement = plain_values(self.learner.config, stump), self.learner.recipe.placement
        stump = stump._replace(nodes=nodes)
        model = to_model(stump, schema, self.rows.prepared, values, placement, ("", ""))
        return turns_of(Decision(model, 0))

    def _split(self, parent: ParentInfo, best: BestSplit, printed: tuple[Turn, ...]) -> Split:
        config, found, weight = self.learner.config, best.candidate, float(parent.weight)
        nodes, tallies, _ = best.stump
        shared = float(best.blanks.sum()) if config.blends_blanks else 0.0
        if shared:
            known = tallies - nodes["share"][:, None] * best.blanks
            tallies = np.where(known > _NOISE * tallies, known, 0.0)
        whole, *parts = map(self.part, tallies)
        root = nodes[0]
        is_number = not self.rows.schema.columns[root["column"]].is_categorical
        ratio = gain_ratio(parent, found) if self.has_ratios else 0.0
        return Split(
            turns=printed or self._turns(best.stump),
            parts=tuple(parts),
            known=whole,
            shared=shared / self.rows.prepared.weight_scale,
            gap=(float(root["low"]), float(root["high"]))
            if is_number and root["split"] == THRESHOLD
            else None,
            remainder=sum(part.weight * part.impurity for part in parts) / whole.weight,
            gain=float(found["gain"]) / weight,
            cost=float(found["cost"]) / weight,
            split_information=float(found["split_information"]) / weight * self.has_ratios,
            gain_ratio=ratio,
            score=ratio if config.ranking == BY_RATIO else net_gain(found) / weight,
        )
