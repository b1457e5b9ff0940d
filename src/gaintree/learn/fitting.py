"""Learns a model: prepares the rows, grows a tree, and takes it through its recipe's stages."""

from dataclasses import dataclass, replace

import numpy as np

from gaintree.arrays import Array, Longs
from gaintree.data.encoded import TrainingTable
from gaintree.learn.algorithms import RECIPES, recipe_for
from gaintree.learn.draft import Draft
from gaintree.learn.learner import Learner, Recipe, part_of
from gaintree.learn.preparation import LocalTable, prepare
from gaintree.learn.rows import LocalRows, Progress, TrainingRows
from gaintree.learn.settings import Settings
from gaintree.learn.stages import alpha_selection, cost_complexity
from gaintree.threads import Threads, thread_count
from gaintree.tree.nodes import Model
from gaintree.tree.results import PruningPath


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


def fit_table(table: TrainingTable, settings: Settings, progress: Progress = None) -> FitResult:
    """Learn from a table in memory. `progress` is told the fraction done."""
    return fit_rows(*prepare_rows(table, settings), settings, progress)


def prepare_rows(table: TrainingTable, settings: Settings) -> tuple[LocalRows, Recipe]:
    """The recipe that the settings ask for, and the table made ready for it."""
    recipe = recipe_for(settings, regression=table.schema.is_regression)
    local, prepared = prepare(LocalTable(table), settings, recipe.config)
    return LocalRows(local.table, prepared), recipe


def fit_rows(
    rows: TrainingRows, recipe: Recipe, settings: Settings, progress: Progress
) -> FitResult:
    """Learn from prepared rows, wherever they are."""
    recipes = [recipe]
    # With many classes, criteria grow quite different trees, and none is always the best.
    has_many_classes = np.count_nonzero(rows.prepared.class_totals) > 2
    if (
        recipe.alternative_criterion
        and has_many_classes
        and len(cost_complexity.folds(rows, recipe, settings)) > 1
    ):
        recipes.append(
            recipe_for(replace(settings, criterion=recipe.alternative_criterion), regression=False)
        )
    results = []
    with Threads(thread_count(settings.n_jobs)) as threads:
        for done, each in enumerate(recipes):
            report = part_of(progress, done / len(recipes), (done + 1) / len(recipes))
            learner = Learner(rows, each, settings, threads, report)
            grown, pruned = learner.run()
            model = learner.model(pruned).without_unused_values()
            origins = pruned.nodes["origin"].copy()
            results.append(FitResult(model, grown, origins, learner.verdicts, learner.pruning_path))
    return min(results, key=lambda result: alpha_selection.penalised_risk(result.pruning_path))


def integer_category_columns(table: TrainingTable, settings: Settings) -> list[str]:
    """The columns of numbers that learning will take as categories."""
    if not RECIPES[settings.algorithm].config.integer_categories:
        return []
    pairs = zip(table.schema.columns, prepare_rows(table, settings)[0].schema.columns, strict=True)
    return [given.name for given, taken in pairs if given.kind != taken.kind]
