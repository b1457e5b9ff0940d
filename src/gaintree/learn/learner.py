"""The learner of one tree, and the recipe that it follows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gaintree.arrays import Array, Flags, Floats
from gaintree.learn.config import BY_NET_GAIN, NO_LIMIT, Config
from gaintree.learn.conversion import to_model
from gaintree.learn.criteria import weighted_impurities
from gaintree.learn.draft import Draft
from gaintree.learn.folds import Fold
from gaintree.learn.leaf_values import LeafValues, plain_values
from gaintree.learn.routing import NodeTallies, tally_nodes
from gaintree.learn.rows import Progress, TrainingRows
from gaintree.learn.settings import Settings
from gaintree.learn.tallies import SUM
from gaintree.learn.thresholds import Placement, short_midpoints
from gaintree.learn.validation import ValidationRows, validation_rows
from gaintree.learn.verdicts import Trials, verdicts_of
from gaintree.threads import Threads
from gaintree.tree.nodes import Model
from gaintree.tree.results import PruningPath

# A stage takes a draft tree and its learner, and gives a draft tree.
Stage = Callable[[Draft, "Learner"], Draft]
# Patience in nodes under this part of a table would grow mostly noise, and take most of the time.
_MINOR_SHARE = 0.001
_ROWS_PER_EVENT = 50


def impurity_costs(config: Config, draft: Draft) -> Floats:
    """Each node's weighted impurity."""
    return weighted_impurities(config, draft.tallies)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The choices that make an algorithm.

    Attributes:
        config: How a node's split is found.
        criteria: The values of the `criterion` parameter that suit it; its own comes first.
        costs: What each node loses as a leaf, to cost-complexity pruning and a limit on leaves.
        has_variants: Whether validation may choose another way to grow it; see `variants`.
        most_repeats: How often a small table's folds may be dealt, to validate alpha.
        has_one_fold: Whether one fold validates alpha, however few the rows.
        min_leaf_rows: The fewest observations in a leaf, unless `min_samples_leaf` is given.
        min_class_rows: The observations that one class must have in a node, for it to be split.
        chance_bits: If given, a tree that saves no more on held-out rows becomes a leaf, and one
            under a limit on leaves stays as large as validation allows.
        own_size: Given the observations, its place on the path, if that is not the best validated.
        stages: What is done to the grown tree, in order, before it is pruned.
        prune: Its pruning, as the `prune` parameter names it.
        own_pruners: The stages that it has in place of the usual ones of these names.
        tie_keeps_split: Whether reduced-error pruning keeps a split that only equals a leaf.
        finisher: What is done to the pruned tree.
        criterion: The one in use. `recipe_for` sets this, and the two below.
        pruner: The stage that prunes.
        held_out: The rows that its pruning needs kept back from growing.
        placement: Where in its gap a threshold lies.
    """

    config: Config
    criteria: tuple[str, ...]
    costs: Callable[[Config, Draft], Floats] = impurity_costs
    has_variants: bool = False
    most_repeats: int = 3
    has_one_fold: bool = False
    min_leaf_rows: float = 0.0
    min_class_rows: float = 0.0
    chance_bits: float = 0.0
    own_size: Callable[[PruningPath, float], int] | None = None
    stages: tuple[Stage, ...]
    prune: str | None
    own_pruners: Mapping[str | None, Stage] = field(default_factory=dict)
    tie_keeps_split: bool = False
    finisher: Stage | None = None
    criterion: str = ""
    pruner: Stage | None = None
    held_out: Fold | None = None
    placement: Placement = short_midpoints
    leaf_values: LeafValues = plain_values

    @property
    def counts_observations(self) -> bool:
        """Whether it must tell a row's copies from other rows, to hold out or weigh evidence."""
        holds_out = self.prune in {"cost_complexity", "reduced_error", "early_stopping"}
        return holds_out or self.config.ranking == BY_NET_GAIN

    @property
    def suits_regression(self) -> bool:
        """Whether it can predict a number."""
        return "squared_error" in self.criteria


@dataclass
class Learner:
    """Grows one tree from its rows, and takes it through its recipe's stages.

    Attributes:
        row_weight: The mean weight of one observation.
        progress: Is told the fraction done.
        held_out: The rows that the tree was not grown on, if any.
        is_cv_fold: Whether the tree is grown only to validate another.
        verdicts: Arrays of `VERDICT` records, in the order that they were reached.
        pruning_path: The sizes that validation compared, if it did.
        trials: The course of pruning split by split on held-out rows, if it did that.
    """

    rows: TrainingRows
    recipe: Recipe
    settings: Settings
    threads: Threads
    row_weight: float = 1.0
    progress: Progress = None
    held_out: Fold | None = None
    is_cv_fold: bool = False
    verdicts: list[Array] = field(default_factory=list, init=False)
    pruning_path: PruningPath | None = None
    trials: Trials | None = None

    @cached_property
    def config(self) -> Config:
        """The rows' config, with this recipe's search and least leaf."""
        config, own = self.rows.prepared.config, self.recipe.config
        least = self.recipe.min_leaf_rows * self.row_weight * (1 - 1e-9)
        if least and self.settings.min_samples_leaf is None:
            split = max(config.min_samples_split, 2 * least)
            config = config._replace(min_samples_leaf=least, min_samples_split=split)
        weight = float(self.rows.prepared.class_totals.sum())
        return config._replace(
            criterion=own.criterion,
            ranking=own.ranking,
            patience=own.patience,
            row_weight=self.row_weight,
            minor_weight=(own.patience != NO_LIMIT) * _MINOR_SHARE * weight,
            min_class_size=self.recipe.min_class_rows * self.row_weight * (1 - 1e-9),
        )

    @cached_property
    def validation(self) -> ValidationRows | None:
        """The user's validation rows, if there are any."""
        table = self.settings.validation
        return validation_rows(table, self.rows) if table else None

    @property
    def n_observations(self) -> float:
        """How many rows count as evidence."""
        return round(float(self.rows.prepared.class_totals.sum()) / self.row_weight, 6)

    @property
    def effective_size(self) -> float:
        """The observations; or fewer, if one class has so many that they tell little more."""
        totals = self.rows.prepared.class_totals
        others = (totals.sum() - totals.max()) / self.row_weight if len(totals) > 1 else np.inf
        return min(self.n_observations, round(_ROWS_PER_EVENT * float(others), 6))

    def run(self) -> tuple[Draft, Draft]:
        """The tree as it was grown, and as the recipe's stages leave it."""
        self.held_out = self.recipe.held_out
        growing = part_of(self.progress, 0.0, 0.5 if self.recipe.prune else 1.0)
        grown = self.grow(growing)
        # Every row may have been held out, or every event.
        if not (grown.tallies[0, SUM] if self.config.is_rate else grown.tallies.any()):
            self.held_out = None
            grown = self.grow(growing)
        pruned = self.apply((*self.recipe.stages, self.recipe.pruner, self.recipe.finisher), grown)
        if self.progress:
            self.progress(1.0)
        return grown, pruned

    def grow(self, progress: Progress = None) -> Draft:
        """The unpruned tree, each of whose nodes has its own place as its `origin`."""
        draft = self.rows.grow(self.config, self.threads, self.held_out, progress)
        draft.nodes["origin"] = np.arange(len(draft.nodes))
        return draft

    def apply(self, stages: tuple[Stage | None, ...], draft: Draft) -> Draft:
        """The draft after each stage in turn. A single leaf needs none."""
        for stage in filter(None, stages):
            draft = stage(draft, self) if len(draft.nodes) > 1 else draft
        return draft

    def tally_held_out(self, model: Model) -> NodeTallies | None:
        """Where the validation rows go, or else those that were held out, if there are either."""
        if self.validation:
            return tally_nodes(self.validation.rows, model)
        return self.held_out and tally_nodes(self.rows, model, self.held_out)

    def prune(
        self,
        draft: Draft,
        measure: int,
        keeps: Flags,
        as_leaf: Floats | float = np.nan,
        as_subtree: Floats | float = np.nan,
    ) -> Draft:
        """The draft with only some of its splits, noting the figures that decided it."""
        keeps[0] |= self.config.first_column >= 0
        if not self.is_cv_fold:
            self.verdicts.append(verdicts_of(draft, measure, keeps, as_leaf, as_subtree))
        return draft.pruned(keeps)

    def model(
        self, draft: Draft, values: Floats | None = None, placement: Placement | None = None
    ) -> Model:
        """The model of a draft, with the recipe's values and thresholds unless others are given."""
        rows, recipe = self.rows, self.recipe
        values = recipe.leaf_values(self.config, draft) if values is None else values
        names = self.settings.algorithm, recipe.criterion
        return to_model(
            draft, rows.schema, rows.prepared, values, placement or recipe.placement, names
        )


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of a task that takes the whole from `start` to `stop`. It only ever rises."""
    most = 0.0

    def report(done: float) -> None:
        nonlocal most
        if progress and done > most:
            most = done
            progress(start + done * (stop - start))

    return progress and report
