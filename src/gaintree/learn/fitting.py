"""Learns a model: prepares the rows, grows a tree, and takes it through its recipe's stages."""

from dataclasses import dataclass, replace

from gaintree.arrays import Array, Floats, Longs
from gaintree.data.encoded import TrainingTable
from gaintree.learn.algorithms import RECIPES, recipe_for
from gaintree.learn.constraints import check_first
from gaintree.learn.conversion import gains_with_blanks
from gaintree.learn.copies import Observations, count_observations
from gaintree.learn.decisions import decision_terms
from gaintree.learn.draft import Draft
from gaintree.learn.learner import Learner, Recipe, part_of
from gaintree.learn.monotone import with_monotone_values
from gaintree.learn.preparation import LocalTable, prepare
from gaintree.learn.routing import tally_nodes
from gaintree.learn.rows import LocalRows, Progress, TrainingRows
from gaintree.learn.settings import Settings
from gaintree.learn.stages.collapse import without_pooled_splits
from gaintree.learn.stages.empty_branches import leaf_count
from gaintree.learn.table_order import codes_met, in_order_met
from gaintree.learn.tallies import merge_alike
from gaintree.learn.teacher.rows import TaughtRows
from gaintree.learn.variants import best_variant, variants
from gaintree.learn.verdicts import Trials
from gaintree.threads import Threads, thread_count
from gaintree.tree.nodes import Model
from gaintree.tree.results import PruningPath
from gaintree.tree.schema import Schema


@dataclass(frozen=True, eq=False)
class FitResult:
    """A model, and how it came about.

    Attributes:
        grown: The tree before any pruning.
        origins: The place in `grown` of each of the model's nodes; -1 for a leaf added since.
        verdicts: Arrays of `VERDICT` records, in the order that they were reached.
        pruning_path: The sizes that validation compared, if it did.
        leaf_limit: The most leaves that it was allowed.
        recipe: The variant that it was grown by.
        taught: What a teacher predicts for each distinct row, if the tree was grown on that.
        grown_leaves: The number of leaves before pruning.
        trials: The course of pruning split by split on held-out rows, if it did that.
        validation: The user's validation rows, if any.
        is_learned: Whether the recipe and the rows alone gave it. If not, `grown` is the model.
    """

    model: Model
    grown: Draft
    origins: Longs
    verdicts: list[Array]
    pruning_path: PruningPath | None
    leaf_limit: int | None
    recipe: Recipe
    taught: Floats | None
    grown_leaves: int
    trials: Trials | None = None
    validation: TrainingTable | None = None
    is_learned: bool = True


def fit_table(table: TrainingTable, settings: Settings, progress: Progress = None) -> FitResult:
    """Learn from a table in memory. `progress` is told the fraction done."""
    return fit_rows(*prepare_rows(table, settings), settings, progress)


def prepare_rows(table: TrainingTable, settings: Settings) -> tuple[LocalRows, Recipe]:
    """The recipe that the settings ask for, and the table made ready for it."""
    recipe = recipe_for(settings, regression=table.schema.is_regression)
    local, prepared = prepare(LocalTable(arranged(table, settings)), settings, recipe.config)
    return LocalRows(local.table, prepared), recipe


def needs_table_order(schema: Schema, settings: Settings) -> bool:
    """Whether levels and classes are to be listed as the rows have them, and are not yet."""
    return bool(settings.textbook) and not schema.table_order


def arranged(table: TrainingTable, settings: Settings) -> TrainingTable:
    """The table with its levels and classes in the order that its tree will have them."""
    is_needed = needs_table_order(table.schema, settings)
    return in_order_met(table, [codes_met(table)]) if is_needed else table


def fit_rows(
    rows: TrainingRows, recipe: Recipe, settings: Settings, progress: Progress
) -> FitResult:
    """Learn from prepared rows, wherever they are."""
    terms = decision_terms(settings, rows.schema, rows.prepared)
    row_weight, distinct = observations_of(rows, recipe)
    if distinct and distinct.case_weight is not None:
        rows = distinct
    with Threads(thread_count(settings.n_jobs)) as threads:
        learners = variants(Learner(rows, recipe, settings, threads, row_weight), distinct)
        drafts = []
        for done, learner in enumerate(learners):
            learner.progress = part_of(progress, done / len(learners), (done + 1) / len(learners))
            drafts.append(learner.run())
    at = best_variant(learners, [pruned for _, pruned in drafts])
    best, (grown, pruned) = learners[at], drafts[at]
    check_first(settings, rows.schema, pruned)
    if best.held_out and best.recipe.prune == "cost_complexity":
        pruned = _with_held_out_rows(pruned, best)
    model = replace(best.model(pruned), **terms)
    if model.monotone:
        pruned, values = without_pooled_splits(pruned, best, with_monotone_values(model).nodes)
        model = replace(best.model(pruned, values), **terms)
    gains = gains_with_blanks(best.config, grown, pruned)
    return FitResult(
        replace(model, gains=gains, options=settings.given())
        .without_unused_values()
        .without_noise(),
        grown,
        pruned.nodes["origin"].copy(),
        best.verdicts,
        best.pruning_path,
        settings.max_leaf_nodes,
        best.recipe,
        best.rows.row_scores() if isinstance(best.rows, TaughtRows) else None,
        leaf_count(grown, best),
        best.trials,
        settings.validation,
    )


def _with_held_out_rows(draft: Draft, learner: Learner) -> Draft:
    """The tree with all the table's rows counted, once those held out have chosen its size."""
    held = tally_nodes(learner.rows, learner.model(draft), learner.held_out).reached
    return draft._replace(tallies=merge_alike(learner.config, [draft.tallies, held]))


def observations_of(rows: TrainingRows, recipe: Recipe) -> Observations:
    """What the rows amount to, if that matters to the recipe."""
    return count_observations(rows) if recipe.counts_observations else Observations(1.0, None)


def integer_category_columns(table: TrainingTable, settings: Settings) -> list[str]:
    """The columns of numbers that learning will take as categories."""
    if not RECIPES[settings.algorithm].config.integer_categories:
        return []
    pairs = zip(table.schema.columns, prepare_rows(table, settings)[0].schema.columns, strict=True)
    return [given.name for given, taken in pairs if given.kind != taken.kind]
