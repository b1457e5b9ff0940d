"""Sends the training rows down the tree as it was grown, and asks again at each chosen node."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import itemgetter
from typing import get_args

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.data.encoded import TrainingTable
from gaintree.errors import DataError
from gaintree.learn.config import BY_GAIN, BY_NET_GAIN, BY_RATIO
from gaintree.learn.criteria import CRITERIA
from gaintree.learn.fitting import FitResult, observations_of, prepare_rows
from gaintree.learn.growth import branching
from gaintree.learn.growth.grower import WeightedRows
from gaintree.learn.learner import Learner
from gaintree.learn.preparation import has_weight
from gaintree.learn.rows import LocalRows
from gaintree.learn.settings import Settings
from gaintree.learn.stages import empty_branches
from gaintree.learn.steps.fingerprint import OTHER_ROWS, check_tally, matching_schema
from gaintree.learn.steps.scoring import Scorer
from gaintree.learn.steps.selection import select
from gaintree.learn.steps.subtrees import subtrees_of
from gaintree.learn.table_order import as_met
from gaintree.learn.tallies import empty_tallies
from gaintree.learn.teacher.rows import student_columns, student_rows
from gaintree.learn.verdicts import ALPHA
from gaintree.threads import Threads, thread_count
from gaintree.tree.nodes import LEAF, Model
from gaintree.tree.routing import split_rows
from gaintree.tree.steps import (
    Impurity,
    Measure,
    Method,
    NodeSteps,
    Outcome,
    Score,
    Search,
    Stop,
    Subtree,
    Trial,
    Verdict,
    Working,
)
from gaintree.tree.views import Branch, Decision, node_at

# A table is small, and worked in full, up to these rows and these cells.
SMALL_ROWS, SMALL_CELLS = 40, 400

_IMPURITIES: dict[str, Impurity] = {
    "entropy": "entropy",
    "gini": "gini",
    "squared_error": "variance",
    "poisson": "poisson",
}
_SCORES: dict[int, Score] = {BY_GAIN: "gain", BY_RATIO: "gain ratio", BY_NET_GAIN: "net gain"}
_STOPS: dict[int, Stop] = {
    branching.PURE: "pure",
    branching.TOO_DEEP: "too deep",
    branching.TOO_SMALL: "too small",
    branching.SCATTERED: "scattered",
    branching.SMALL_GAIN: "small gain",
    branching.OUT_OF_PATIENCE: "out of patience",
    branching.UNCLEAR_GAIN: "unclear gain",
}
_MEASURES, _OUTCOMES = get_args(Measure), get_args(Outcome)


def work_out(
    table: TrainingTable,
    settings: Settings,
    fitted: FitResult,
    *,
    max_depth: int | None = None,
    nodes: Iterable[int] | None = None,
    row_numbers: Longs | None = None,
) -> Working:
    """The worked steps of a fit.

    Args:
        table: The rows that it was made from.
        settings: The settings that it was made with.
        fitted: The fit.
        max_depth: The deepest level to work; by default all of a small tree, and the top of a
            large one. With `nodes`, the levels below each of them; by default none.
        nodes: Numbers of nodes in the final tree.
        row_numbers: Given these, a small table's steps list rows, thresholds and groupings, from
            which the table could be rebuilt.
    """
    if not fitted.is_learned:
        settings = replace(settings, first=None)  # an edit may have replaced the given root
    rows, recipe = prepare_rows(table, settings)[0], fitted.recipe
    row_numbers = _listed_numbers(table, rows, row_numbers)
    table = replace(rows.table, schema=matching_schema(rows.schema, fitted.model))
    # Without a `random_state`, only the root knows which seed was drawn.
    rows = LocalRows(table, rows.prepared._replace(seed=int(fitted.grown.nodes["seed"][0])))
    row_weight, distinct = observations_of(rows, recipe)
    order = as_met(table.target) if table.schema.classes else np.empty(0, np.int64)
    deals_cases = distinct and recipe.held_out and distinct.case_weight is not None
    if distinct and (fitted.taught is not None or deals_cases):
        rows, row_numbers = distinct, None  # copies are merged
    with Threads(thread_count(settings.n_jobs)) as threads:
        scorer = searcher = Scorer(
            rows, Learner(rows, recipe, settings, threads, row_weight), order, row_numbers
        )
        if fitted.taught is not None:
            if len(fitted.taught) != rows.table.n_rows:
                raise DataError(OTHER_ROWS)
            columns = student_columns(rows, row_weight)
            student = student_rows(rows, scorer.learner.config, fitted.taught, columns)
            recipe = replace(recipe, config=student.prepared.config)
            learner = replace(scorer.learner, rows=student, recipe=recipe)
            searcher = Scorer(student, learner, order[:0])
        is_weighted = table.weights is not None or (rows.prepared.class_weights != 1).any()
        subtrees = subtrees_of(fitted, scorer.learner) if nodes is None else ()
        return _Replay(scorer, searcher, fitted, max_depth, nodes).run(
            subtrees, is_weighted=bool(is_weighted)
        )


def _listed_numbers(given: TrainingTable, rows: LocalRows, numbers: Longs | None) -> Longs | None:
    """The numbers of the rows that have weight, if the table is small."""
    n_rows = rows.table.n_rows
    if numbers is None or n_rows > SMALL_ROWS or n_rows * len(given.columns) > SMALL_CELLS:
        return None
    return numbers[has_weight(given, rows.prepared.class_weights)]


class _Paths:
    """The ways out of a model's nodes and the way to each, found once."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._branches: dict[int, tuple[Branch, ...]] = {}

    def out_of(self, node: int) -> tuple[Branch, ...]:
        if node not in self._branches:
            view = node_at(self.model, node)
            self._branches[node] = tuple(view.branches) if isinstance(view, Decision) else ()
        return self._branches[node]

    def to(self, node: int) -> tuple[Branch, ...]:
        nodes = self.model.nodes
        tests = ((nodes.parent.item(child), child) for child in nodes.path_to(node))
        return tuple(self.out_of(at)[child - nodes.first_child.item(at)] for at, child in tests)


class _Replay:
    """A *place* is a position in the grown tree, and a *number* is one in the final tree.

    The `scorer` has the rows' own targets, and the `searcher` those that the tree was grown on.
    """

    def __init__(
        self,
        scorer: Scorer,
        searcher: Scorer,
        fitted: FitResult,
        max_depth: int | None,
        nodes: Iterable[int] | None,
    ) -> None:
        self.scorer, self.settings, self.fitted = scorer, scorer.learner.settings, fitted
        self.rows, self.config, self.grown = scorer.rows, scorer.learner.config, fitted.grown
        self.searcher, self.is_taught = searcher, searcher is not scorer
        self.scale = self.rows.prepared.weight_scale
        self.after = _Paths(fitted.model)
        self.before = _Paths(scorer.model(self.grown)) if fitted.is_learned else self.after
        origins = fitted.origins
        self.chosen = select(fitted.model, self.before.model.nodes, origins, max_depth, nodes)
        self.numbers = np.full(len(self.grown.nodes), -1)
        self.numbers[origins[origins >= 0]] = np.flatnonzero(origins >= 0)
        self.stops_early = bool(fitted.trials and fitted.trials.top_down)
        if self.stops_early:
            self.chosen.shown[self.numbers < 0] = False  # it never got that far
        self.verdicts, self.pooled = self._verdicts(), self._pooled()

    def run(self, subtrees: tuple[Subtree, ...], *, is_weighted: bool) -> Working:
        config, path = self.searcher.learner.config, self.fitted.pruning_path
        rows, held_out = self.rows.inside(), 0.0
        fold = self.scorer.learner.recipe.held_out
        kept = self.rows.outside(fold)
        targets = self.rows.table.target[kept.indices]
        if fold and (targets.any() if self.config.is_rate else len(targets)):
            rows, held_out = kept, rows.batch().weights.sum() - kept.batch().weights.sum()
        method = Method(
            _IMPURITIES[CRITERIA[config.criterion].name],
            _SCORES[config.ranking],
            self.scorer.has_ratios,
            config.branch_per_level and not config.n_classes,
            self.fitted.recipe.finisher is empty_branches.add,
            is_weighted,
            float(held_out) / self.scale,
            path.n_folds if path else 0,
            self.is_taught,
            self.settings.ccp_alpha,
            bool(path and path.is_chance),
            bool(self.fitted.recipe.chance_bits and self.settings.max_leaf_nodes),
            trials.weight / self.scale if (trials := self.fitted.trials) else 0.0,
            self.stops_early,
            bool(trials and trials.has_shared),
        )
        n_unshown = int(np.count_nonzero((self.numbers < 0) & ~self.chosen.shown))
        return Working(
            self.fitted.model,
            method,
            self.rows.schema.columns,
            tuple(self.rows.schema.classes[at] for at in self.scorer.class_order),
            self._with_added_leaves(tuple(self._walk(rows))),
            0 if self.stops_early or not self.fitted.is_learned else n_unshown,
            subtrees,
        )

    def _verdicts(self) -> dict[int, list[Verdict]]:
        by_place = defaultdict(list)
        for records in self.fitted.verdicts:
            for each in records[self.chosen.shown[records["origin"]]]:
                unit = 1.0 if each["measure"] == ALPHA else self.scale
                as_leaf, as_subtree, raised = (
                    float(each[f"as_{x}"]) / unit for x in ("leaf", "subtree", "raised")
                )
                # Raising a branch that is a leaf is the same as making a leaf.
                as_raised = None if math.isnan(raised) or raised == as_leaf else raised
                measure, outcome = _MEASURES[each["measure"]], _OUTCOMES[each["outcome"]]
                by_place[int(each["origin"])].append(
                    Verdict(measure, outcome, as_leaf, as_subtree, as_raised)
                )
        if trials := self.fitted.trials:
            for turn in np.flatnonzero(self.chosen.shown[trials.origins]).tolist():
                own = by_place[trials.origins.item(turn)]
                own[-1] = own[-1]._replace(trial=Trial(turn, *trials.errors[turn].tolist()))
        return by_place

    def _pooled(self) -> set[int]:
        """The numbers of the nodes whose values were moved to keep a column monotone."""
        model, recipe = self.fitted.model, self.fitted.recipe
        # An edit may move any value, and so may counting the rows that chose the size.
        is_as_grown = self.fitted.is_learned and not (recipe.held_out and self.fitted.pruning_path)
        if not model.monotone or not is_as_grown:
            return set()
        own = recipe.leaf_values(self.config, self.grown)[self.fitted.origins]
        is_moved = ~np.isclose(own, model.nodes.value, rtol=1e-12, atol=0).all(axis=1)
        return set(np.flatnonzero(is_moved).tolist())

    def _walk(self, rows: WeightedRows) -> Iterator[NodeSteps]:
        pending = [(0, rows)]
        while pending:
            place, rows = pending.pop()
            check_tally(
                self.config, rows.tally(self.config, self.rows.table), self.grown.tallies[place]
            )
            if self.chosen.shown[place]:
                yield self._steps(place, rows)
            pending += reversed(list(self._children(place, rows)))

    def _children(self, place: int, rows: WeightedRows) -> Iterator[tuple[int, WeightedRows]]:
        """The rows of each child that leads to a chosen node."""
        model = self.before.model
        children = (each for each in model.nodes.children(place) if model.rows[each])
        if wanted := [each for each in children if self.chosen.on_the_way[each]]:
            cells = self.rows.table.columns[model.nodes.column[place]][rows.indices]
            parts = split_rows(model, wanted, cells, rows.indices, rows.batch().weights)
            yield from zip(wanted, map(WeightedRows._make, parts), strict=True)

    def _steps(self, place: int, rows: WeightedRows) -> NodeSteps:
        number, path = int(self.numbers[place]), self.before.to(place)
        paths, at = (self.after, number) if number >= 0 else (self.before, place)
        final_path = self.after.to(number) if number >= 0 else path
        printed = self.before.out_of(place)
        if len(paths.out_of(at)) == len(printed):
            printed = paths.out_of(at)
        tally, searcher = self.grown.tallies[place], self.searcher
        own = self.scorer.part(tally)._replace(members=self.scorer.members(rows))
        if self.is_taught:
            rows = WeightedRows(rows.indices, searcher.rows.weights_outside(None)[rows.indices])
            tally = rows.tally(searcher.learner.config, searcher.rows.table)
        search, stop = self._decide(place, rows, tally, printed)
        part = searcher.part(tally) if self.is_taught else own
        return NodeSteps(
            index=number if number >= 0 else None,
            heir=self.chosen.heirs.get(place),
            path=final_path,
            grown_path=path if len(path) != len(final_path) else None,
            rows=own,
            searched=part,
            search=search,
            stop=stop,
            limit=self._limit(stop, part.weight),
            verdicts=tuple(self.verdicts.get(place, ())),
            answer=node_at(paths.model, at).prediction,
            is_pooled=number in self.pooled,
        )

    def _decide(
        self, place: int, rows: WeightedRows, tally: Floats, printed: tuple[Branch, ...]
    ) -> tuple[Search | None, Stop | None]:
        node, searcher = self.grown.nodes[place], self.searcher
        config = searcher.learner.config
        if not self.fitted.is_learned:
            is_searched = node["split"] != LEAF and searcher.part(tally).impurity > 0
            found = (
                searcher.search(searcher.parent(tally), rows, node, ())[0] if is_searched else None
            )
            return found, "as it stands"
        depth = int(self.before.model.nodes.depth[place])
        size_per_weight = searcher.rows.features.size_per_weight
        stop = branching.stop_before_search(config, size_per_weight, tally, depth)
        if stop == branching.TOO_DEEP and depth != self.settings.max_depth:
            return None, "leaf limit"
        if stop != branching.OPEN:
            return None, _STOPS[stop]
        parent = searcher.parent(tally)
        search, winner = searcher.search(parent, rows, node, printed)
        if node["split"] != LEAF:
            if winner is None or search.best[0].column.name != printed[0].condition.column.name:
                raise DataError(OTHER_ROWS)
            return search, None
        if winner is None:
            return search, "no candidate"
        # A leaf that nothing else stopped was never reached, for want of leaves.
        stop = branching.stop_after_search(config, parent, node, winner)
        return search, _STOPS.get(stop, "leaf limit")

    def _limit(self, stop: Stop | None, weight: float) -> float | None:
        config, scale = self.config, self.scale
        limits: dict[Stop | None, float | None] = {
            "too small": round(config.min_samples_split, 5) / scale,
            "scattered": round(config.min_class_size, 5) / scale,
            "too deep": config.max_depth,
            "small gain": config.min_gain / scale / weight,
            "out of patience": config.patience,
            "unclear gain": branching.CLEAR_BITS,
            "leaf limit": self.settings.max_leaf_nodes,
        }
        return limits.get(stop)

    def _with_added_leaves(self, walked: tuple[NodeSteps, ...]) -> tuple[NodeSteps, ...]:
        """Each in its place, depth first. A removed node goes with its heir, or the one before."""
        way: list[int] = []
        placed = []
        for steps in (*walked, *map(self._added_leaf, self.chosen.added)):
            if (number := steps.heir if steps.index is None else steps.index) is not None:
                way = [branch.node.index for branch in self.after.to(number)]
            placed.append((way, steps))
        return tuple(steps for _, steps in sorted(placed, key=itemgetter(0)))

    def _added_leaf(self, number: int) -> NodeSteps:
        empty: Stop = "as it stands" if self.fitted.model.nodes.n_children[number] else "empty"
        model, tally = self.fitted.model, empty_tallies(self.config, 1)[0]
        if model.rows[number]:
            tally = model.nodes.counts[number] * self.rows.prepared.class_weights * self.scale
        rows, answer = self.scorer.part(tally), node_at(model, number).prediction
        stop = "added by raising" if tally.any() else empty
        return NodeSteps(number, self.after.to(number), rows, rows, stop, answer)
