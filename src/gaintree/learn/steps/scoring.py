"""Asks the learner to score and compare every column at one node, and records its answers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gaintree.arrays import Flags, Floats, Longs, Record
from gaintree.learn.best_splits import BestSplit, best_splits
from gaintree.learn.config import BY_RATIO
from gaintree.learn.conversion import to_model
from gaintree.learn.criteria import CRITERIA, CRITERION_IDS, weighted_impurities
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
from gaintree.learn.splitter.sums import ParentInfo, describe_parent, large_enough, new_scratch
from gaintree.learn.steps.alternatives import two_way_splits
from gaintree.learn.tallies import SUM, means_of, tally_size, tally_weight
from gaintree.tree.conditions import Presence
from gaintree.tree.nodes import BLEND, THRESHOLD, Model
from gaintree.tree.routing import branches_of
from gaintree.tree.steps import (
    Alternative,
    Candidate,
    Members,
    Part,
    Search,
    Split,
    Standing,
    Status,
    mean_impurity,
)
from gaintree.tree.views import Branch, Decision

_STATUSES: dict[int, Status] = {
    statuses.VALID: "valid",
    statuses.NO_SPLIT: "no split",
    statuses.ONE_VALUE: "one value",
    statuses.NOT_DRAWN: "not drawn",
    statuses.NOT_WORTH_COST: "not worth cost",
    statuses.BELOW_AVERAGE: "below average",
    statuses.NEGLIGIBLE: "negligible",
}


@dataclass(frozen=True)
class Scorer:
    """Scores the nodes of one learner. Given each row's number, it lists rows and alternatives."""

    rows: LocalRows
    learner: Learner
    class_order: Longs
    row_numbers: Longs | None = None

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

    def members(self, rows: WeightedRows) -> Members:
        """The weight of each of some rows, by its number."""
        if self.row_numbers is None:
            return None
        weights = rows.batch().weights / self.rows.prepared.weight_scale
        return dict(zip(self.row_numbers[rows.indices].tolist(), weights.tolist(), strict=True))

    def parent(self, tally: Floats) -> ParentInfo:
        """What the learner holds fixed while it searches a node."""
        config, features = self.learner.config, self.rows.features
        scratch = new_scratch(config, features, 1)
        return describe_parent(config, features.size_per_weight, tally, scratch.sums, scratch.rank)

    def search(
        self, parent: ParentInfo, rows: WeightedRows, node: Record, printed: tuple[Branch, ...]
    ) -> tuple[Search, Record | None]:
        """A node's search, and its winner's `CANDIDATE`, whose branches read as `printed`."""
        config, columns = self.learner.config, self.rows.features.columns
        splits = best_splits(self.rows, config, rows, self.learner.threads) if len(columns) else []
        scored = np.array([best.candidate for best in splits], statuses.CANDIDATE)
        found, drawn = scored.copy(), np.empty(len(columns), np.bool_)
        with np.errstate(over="ignore"):  # its hash wraps around
            draw_columns(int(node["seed"]), min(config.max_features, len(columns)), drawn)
        drawn |= (given := is_given(config, node))
        found["status"][~drawn] = statuses.NOT_DRAWN
        with np.errstate(invalid="ignore"):  # no average, less an endless slack
            winner = winning_column(config, parent, node, columns, found)
            if redrawn := winner < 0 and not drawn.all():
                found = scored
                winner = choose_column(config, parent, columns, found)
        candidates = []
        for at, (column, best) in enumerate(zip(self.rows.schema.columns, splits, strict=True)):
            status, split = _STATUSES[int(found[at]["status"])], None
            if status == "no split" and columns[at]["direction"]:
                status = "no monotone split"
            if status != "not drawn" and len(best.stump.nodes) > 1:
                split = self._split(parent, best, rows, printed if at == winner else ())
            candidates.append(Candidate(column, status, split, bool(columns[at]["averaged"])))
        is_plain = given or math.isinf(config.average_slack)
        average = math.inf if is_plain else average_gain(columns, found) / parent.weight
        rivals = candidates[winner : winner + 1 if given else None]
        search = Search(
            tuple(candidates),
            self._tied(parent, rivals) if winner >= 0 else (),
            float(average) if config.ranking == BY_RATIO and math.isfinite(average) else None,
            redrawn,
            given,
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

    def _stump_model(self, stump: Draft) -> Model:
        """A model of the one column, since a wide table has a stump for each."""
        schema, nodes = self.rows.schema, stump.nodes.copy()
        schema = replace(schema, columns=(schema.columns[nodes["column"][0]],))
        nodes["column"] = 0
        values, placement = plain_values(self.learner.config, stump), self.learner.recipe.placement
        stump = stump._replace(nodes=nodes)
        return to_model(stump, schema, self.rows.prepared, values, placement, ("", ""))

    def _split(
        self, parent: ParentInfo, best: BestSplit, rows: WeightedRows, printed: tuple[Branch, ...]
    ) -> Split:
        config, found, weight = self.learner.config, best.candidate, float(parent.weight)
        root, model = best.stump.nodes[0], self._stump_model(best.stump)
        shared = float(tally_weight(config, best.blanks)) if config.blends_blanks else 0.0
        whole, *parts = map(self.part, best.stump.tallies)
        is_number = not self.rows.schema.columns[root["column"]].is_categorical
        ratio = gain_ratio(parent, found) if self.has_ratios else 0.0
        split = Split(
            branches=printed or tuple(Decision(model, 0).branches),
            parts=tuple(parts),
            known=whole,
            shared=shared / self.rows.prepared.weight_scale,
            gap=(float(root["low"]), float(root["high"]))
            if is_number and root["split"] == THRESHOLD
            else None,
            gain=float(found["gain"]) / weight,
            cost=float(found["cost"]) / weight,
            split_information=float(found["split_information"]) / weight * self.has_ratios,
            gain_ratio=ratio,
            score=ratio if config.ranking == BY_RATIO else net_gain(found) / weight,
        )
        if not shared and self.row_numbers is None:
            return split
        # The stump's tallies include the shared blanks, and name no rows.
        column = int(root["column"])
        branches = branches_of(model, 0, self.rows.table.columns[column][rows.indices])
        is_known, order = branches != BLEND, branches.argsort(kind="stable")
        _, *by_branch = np.split(order, branches[order].searchsorted(range(len(parts))))
        split = replace(
            split,
            parts=tuple(self._counted(_some(rows, each)) for each in by_branch),
            known=self._counted(known := _some(rows, is_known)),
            shared_members=self.members(_some(rows, ~is_known)),
        )
        if self.row_numbers is None or (config.branch_per_level and not split.gap):
            return split
        others = self._alternatives(split, parent, column, known, branches[is_known] == 0)
        return replace(split, alternatives=tuple(others))

    def _counted(self, rows: WeightedRows) -> Part:
        part = self.part(rows.tally(self.learner.config, self.rows.table))
        return part._replace(members=self.members(rows))

    def _alternatives(
        self, best: Split, parent: ParentInfo, column: int, rows: WeightedRows, is_first: Flags
    ) -> Iterator[Alternative]:
        """Every two-way split of the `rows` that are not shared, of which `is_first` is `best`."""
        config, table, share = self.learner.config, self.rows.table, best.known.weight
        share /= share + best.shared
        cells, margin = table.columns[column][rows.indices], parent.tolerance / parent.weight
        ways = two_way_splits(table.schema.columns[column], cells, self.learner.recipe.placement)
        printed = best.branches[0].condition, best.branches[1].condition
        for conditions, blank_side, side in ways:
            tallies = [_some(rows, each).tally(config, table) for each in (side, ~side)]
            parts = tuple(map(self.part, tallies))
            gain = max(0.0, share * (best.known.impurity - mean_impurity(parts)))
            standing: Standing = "tied" if gain >= best.gain - margin else "worse"
            if (side == is_first).all():
                standing = "best"
            elif not isinstance(conditions[0], Presence) and self._goes_against(column, tallies):
                standing = "wrong way"
            elif gain > best.gain + margin or not all(self._suffices(parent, it) for it in tallies):
                standing = "not allowed"
            # C4.5 may have moved the best threshold.
            said = printed if standing == "best" and best.gap else conditions
            yield Alternative(said, blank_side, parts, mean_impurity(parts), gain, standing)

    def _goes_against(self, column: int, tallies: list[Floats]) -> bool:
        criterion = CRITERIA[self.learner.config.criterion]
        left, right = criterion.leaf_values(np.stack(tallies))[:, -1]
        return bool(self.rows.features.columns[column]["direction"] * (right - left) < 0)

    def _suffices(self, parent: ParentInfo, tally: Floats) -> bool:
        config = self.learner.config
        size = tally_size(config, tally, self.rows.features.size_per_weight)
        size = tally[SUM] if config.is_rate else size
        return large_enough(parent, size, tally_weight(config, tally))


def _some(rows: WeightedRows, chosen: Flags | Longs) -> WeightedRows:
    return WeightedRows(
        rows.indices[chosen], None if rows.weights is None else rows.weights[chosen]
    )
