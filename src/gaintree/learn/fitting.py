"""Learns a model: grows a tree by a recipe, prunes it, and gives its nodes their values."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaintree.arrays import Array, Flags, Floats, Longs
from gaintree.data.encoded import TrainingTable
from gaintree.learn.conversion import plain_values, to_model
from gaintree.learn.criteria import losses_of
from gaintree.learn.draft import Draft
from gaintree.learn.pruning import pessimistic, subtrees, validation
from gaintree.learn.pruning.held_out import errors_against
from gaintree.learn.pruning.shrinkage import shrunk_values
from gaintree.learn.pruning.verdicts import (
    ALPHA,
    ESTIMATED_ERRORS,
    GAIN,
    HELD_OUT_ERRORS,
    LEAF_LIMIT,
    TRAINING_ERRORS,
    verdicts_of,
)
from gaintree.learn.recipes import IMPURITIES
from gaintree.learn.rows import Fold, LocalRows, TrainingRows
from gaintree.learn.settings import Settings
from gaintree.learn.splitter.sums import TIE, negligible_gain
from gaintree.learn.tallies import weights_of
from gaintree.learn.thresholds import midpoints
from gaintree.threads import Threads, thread_count
from gaintree.tree.nodes import LEAF, THRESHOLD, Model
from gaintree.tree.results import PruningPath

N_FOLDS = 5
# From this many rows, one fold is validation enough.
HOLD_OUT_ROWS = 25_000
# A small table's folds are dealt again, up to this often, until this many rows have been tested.
MOST_REPEATS, REPEAT_ROWS = 3, 3_000
# Reduced-error pruning holds out one part in this many.
PRUNING_PARTS = 3


@dataclass(frozen=True, eq=False)
class FitResult:
    """A model, and how it came about.

    Attributes:
        grown: The tree before any pruning.
        origins: The place in `grown` of each of the model's nodes; -1 for a leaf added by raising.
        verdicts: Arrays of `VERDICT` records, in the order that they were reached.
        pruning_path: The sizes that validation compared, if it did.
    """

    model: Model
    grown: Draft
    origins: Longs
    verdicts: list[Array]
    pruning_path: PruningPath | None

    @property
    def grown_leaves(self) -> int:
        """The number of leaves before pruning."""
        return self.grown.n_leaves


def fit(
    table: TrainingTable, settings: Settings, progress: Callable[[float], None] | None = None
) -> FitResult:
    """Learn from a table in memory. `progress` is told the fraction done."""
    sample = LocalRows.prepare(table, settings)
    with Threads(thread_count(settings.n_jobs)) as threads:
        return fit_sample(sample, settings, threads, progress)


def fit_sample(
    sample: TrainingRows,
    settings: Settings,
    threads: Threads,
    progress: Callable[[float], None] | None,
) -> FitResult:
    """Learn from prepared rows, wherever they are.

    With many classes, Gini and entropy grow quite different trees, and neither is always the
    better. So on a small table `auto` validates both.
    """
    recipe, criteria = sample.recipe, [sample.recipe.criterion]
    is_open = recipe.cautious and settings.criterion is None and len(_folds(sample, settings)) > 1
    if is_open and np.count_nonzero(sample.class_totals) > 2:
        criteria.append("gini")

    def run(index: int) -> FitResult:
        report = progress and (lambda done: progress((index + done) / len(criteria)))
        return Fitter(sample, settings, criteria[index], threads, report).run()

    return min(map(run, range(len(criteria))), key=lambda fit: validation.price(fit.pruning_path))


def _folds(sample: TrainingRows, settings: Settings) -> list[Fold]:
    """The folds that validate the cost per leaf, if any do."""
    if sample.recipe.prune != "cost_complexity" or settings.ccp_alpha is not None:
        return []
    n_rows = round(sample.class_totals.sum(), 6)
    if n_rows >= HOLD_OUT_ROWS:
        return [Fold(0, N_FOLDS)]
    repeats = min(MOST_REPEATS, math.ceil(REPEAT_ROWS / n_rows))
    return [Fold(fold, N_FOLDS, repeat) for repeat in range(repeats) for fold in range(N_FOLDS)]


@dataclass
class Fitter:
    """The steps of one fit. Whatever needs the rows is asked of `sample`."""

    sample: TrainingRows
    settings: Settings
    criterion: str
    threads: Threads
    progress: Callable[[float], None] | None = None

    def __post_init__(self) -> None:
        self.config = self.sample.config._replace(impurity=IMPURITIES[self.criterion])
        self.recipe = self.sample.recipe
        self._done = 0.0
        self._verdicts: list[Array] = []

    def run(self) -> FitResult:
        """Grow and prune."""
        prune, path = self.recipe.prune, None
        folds = _folds(self.sample, self.settings)
        held = Fold(0, PRUNING_PARTS) if prune == "reduced_error" else None
        part = 1 / (1 + len(folds) + (prune == "pessimistic"))
        grown = self._grow(held, part)
        if held is not None and not grown.tallies.any():  # every row was held out
            held, grown = None, self._grow(None, part)
        grown.nodes["origin"] = np.arange(len(grown.nodes))
        if self.recipe.j48:
            self._snap_to_table(grown)
        tree = self._trim(grown, self._verdicts)
        if len(tree.nodes) == 1:
            pass
        elif prune == "pessimistic":
            tree = self._prune_pessimistic(tree)
        elif held is not None:
            tree = self._prune_on_held_out(tree, held)
        elif folds:
            tree, path = self._prune_by_validation(tree, folds)
        elif alpha := self.settings.ccp_alpha:
            alphas = self._alphas(tree, losses_of(self.config, tree.tallies))
            tree = _cut(tree, self._verdicts, ALPHA, alphas > alpha, alphas, alpha)
        self._report(1.0)
        model = self.model(tree, final=True).without_unused_values()
        return FitResult(model, grown, tree.nodes["origin"].copy(), self._verdicts, path)

    def _grow(self, without: Fold | None, part: float) -> Draft:
        """A tree as it is grown. That makes up `part` of the progress."""
        limit, recipe = self.settings.max_leaf_nodes, self.recipe
        most_splits = limit - 1 if limit and not (recipe.cautious or recipe.multiway) else None
        before = self._done
        report = (
            (lambda done: self._report(before + done * part)) if self.progress and part else None
        )
        return self.sample.grow(self.config, self.threads, without, most_splits, report)

    def _trim(self, grown: Draft, verdicts: list[Array]) -> Draft:
        """Cut back what even an unpruned tree does not keep."""
        limit = self.settings.max_leaf_nodes
        if limit and grown.n_leaves > limit:
            if self.recipe.cautious:
                keeps = subtrees.best_of_size(grown, self._costs(grown), limit)
            else:
                keeps = subtrees.best_first(grown, limit)
            grown = _cut(grown, verdicts, LEAF_LIMIT, keeps, np.nan, np.nan)
        if self.recipe.cautious and self.recipe.prune is None:
            losses = losses_of(self.config, grown.tallies)
            least = negligible_gain(self.config, losses, weights_of(self.config, grown.tallies))
            keeps = subtrees.cheapest_subtree(grown, losses, 0.0, least)[0]
            grown = _cut(grown, verdicts, GAIN, keeps, np.nan, np.nan)
        if self.recipe.j48:
            grown = _cut(grown, verdicts, TRAINING_ERRORS, *pessimistic.useful_splits(grown))
        return grown

    def values(self, grown: Draft) -> Floats:
        """What each node predicts."""
        if self.recipe.cautious:
            return shrunk_values(self.config, grown)
        return plain_values(self.config, grown.tallies)

    def model(self, grown: Draft, *, final: bool = False) -> Model:
        """The model of a tree. Only a `final` one has its thresholds placed for reading."""
        return to_model(
            self.sample.schema,
            self.config,
            grown,
            self.values(grown),
            self.sample.table.size_per_weight / self.sample.weight_scale,
            self.recipe.placement if final else "exact",
            (self.settings.algorithm, self.criterion),
        )

    def _report(self, done: float) -> None:
        if self.progress is not None and done > self._done:
            self._done = done
            self.progress(done)

    def _snap_to_table(self, grown: Draft) -> None:
        """Raise each cut's lower value to the whole table's last one before the midpoint."""
        nodes = grown.nodes
        cuts = np.flatnonzero(nodes["split"] == THRESHOLD)
        cuts = cuts[self.sample.table.columns["n_levels"][nodes["column"][cuts]] == 0]
        nodes["low"][cuts] = self.sample.values_below(nodes["column"][cuts], midpoints(nodes[cuts]))

    def _prune_pessimistic(self, grown: Draft) -> Draft:
        confidence = self.settings.confidence
        if not self.recipe.j48:
            estimates = pessimistic.estimates_of(grown.tallies, confidence)
            keeps, below = subtrees.cheapest_subtree(grown, estimates, pessimistic.SLACK)
            return _cut(grown, self._verdicts, ESTIMATED_ERRORS, keeps, estimates, below)
        grown, verdicts = self.sample.prune_with_raising(grown, confidence)
        self._verdicts.append(verdicts)
        # A raised split has more rows than it was chosen on.
        losses = losses_of(self.config, grown.tallies)
        gains = losses - np.bincount(grown.parents, losses[1:], len(losses))
        grown.nodes["gain"] = np.maximum(gains, 0.0) * (grown.nodes["split"] != LEAF)
        return grown

    def _prune_on_held_out(self, grown: Draft, fold: Fold) -> Draft:
        model = self.model(grown, final=True)
        as_leaf, kept = (
            errors_against(self.config, tallies, model.nodes.value)
            for tallies in self.sample.held_out(model, fold)
        )
        keeps, below = subtrees.cheapest_subtree(grown, as_leaf, TIE * as_leaf[0], kept)
        return _cut(grown, self._verdicts, HELD_OUT_ERRORS, keeps, as_leaf, below)

    @cached_property
    def _rate(self) -> float:
        weighted = self.sample.class_totals / self.sample.table.size_per_weight
        return validation.errors_per_bit(self.config, weighted)

    def _costs(self, grown: Draft) -> Floats:
        """What each node loses as a leaf, as this recipe's pruning sees it."""
        if self.recipe.cautious:
            return validation.estimated_risks(self.config, grown.tallies, self._rate)
        return losses_of(self.config, grown.tallies)

    def _alphas(self, grown: Draft, costs: Floats) -> Floats:
        alphas = subtrees.weakest_links(grown, costs)
        return np.asarray(
            alphas * (alphas > TIE * costs[0]) / weights_of(self.config, grown.tallies[:1])
        )

    def _prune_by_validation(
        self, grown: Draft, folds: list[Fold]
    ) -> tuple[Draft, PruningPath | None]:
        alphas = self._alphas(grown, self._costs(grown))
        critical = validation.critical_alphas(alphas)
        # A fold's tree has other critical values, so it is asked at a price inside each interval.
        asked = np.append(np.sqrt(critical[:-1] * critical[1:]), np.inf)
        results = self.threads.map(lambda fold: self._validate(fold, asked, len(folds)), folds)
        repeats = folds[-1].repeat + 1
        usable = [result for result in results if result is not None]
        if not usable:
            return grown, None
        validated, held = (np.sum(each, axis=0) / repeats for each in zip(*usable, strict=True))
        n_columns = len(self.sample.schema.columns)
        bits = validation.evidence(self.config, grown, n_columns) if self.recipe.cautious else None
        leaves, errors, risks, chosen = validation.choose_size(
            self.config, grown, alphas, asked, validated, held, bits
        )
        path = PruningPath(leaves, critical, errors, risks, chosen, len(folds) // repeats)
        alpha = critical[chosen]
        return _cut(grown, self._verdicts, ALPHA, alphas > alpha, alphas, alpha), path

    def _validate(self, fold: Fold, asked: Floats, n_trees: int) -> tuple[Floats, Floats] | None:
        """A fold's risks at each alpha, and weight by class; None if it has all rows or none."""
        part = 0.49 if n_trees == 1 else 0.0
        tree = self._trim(self._grow(fold, part), [])
        if not tree.tallies.any():
            return None
        model = self.model(tree)
        reached, ended = self.sample.held_out(model, fold)
        if not reached.any():
            return None
        # Log loss needs probabilities that are not zero, whatever the recipe predicts.
        is_plain = self.config.n_classes and not self.recipe.cautious
        values = shrunk_values(self.config, tree) if is_plain else model.nodes.value
        as_leaf, kept = (
            validation.risks(self.config, each, values, self._rate) for each in (reached, ended)
        )
        alphas = self._alphas(tree, self._costs(tree))
        self._report(self._done + (0.99 - 2 * part) / (1 + n_trees))
        held = reached[0, : self.config.n_classes or 1]
        return validation.along_path(tree, alphas, as_leaf, kept, asked), held


def _cut(
    grown: Draft,
    verdicts: list[Array],
    measure: int,
    keeps: Flags,
    as_leaf: Floats | float,
    as_is: Floats | float,
) -> Draft:
    """Keep some splits, and note why."""
    verdicts.append(verdicts_of(grown, measure, keeps, as_leaf, as_is))
    return grown.cut_back(keeps)
