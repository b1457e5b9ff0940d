"""A finished tree with the rows of a table in its nodes. Every edit and refit ends here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gaintree.arrays import Flags, Floats
from gaintree.data.encoded import TrainingTable
from gaintree.errors import DataError
from gaintree.learn.algorithms import RECIPES, recipe_for
from gaintree.learn.conversion import to_draft
from gaintree.learn.draft import Draft, Subtrees, join
from gaintree.learn.editing.alignment import settings_of
from gaintree.learn.fitting import FitResult, observations_of, prepare_rows
from gaintree.learn.growth.grower import WeightedRows
from gaintree.learn.learner import Learner
from gaintree.learn.monotone import with_monotone_values
from gaintree.learn.routing import NodeTallies, tally_nodes
from gaintree.learn.rows import LocalRows
from gaintree.learn.tallies import weights_of
from gaintree.learn.thresholds import lower_values
from gaintree.messages import Option, Variants
from gaintree.threads import Threads
from gaintree.tree.binary import with_binary
from gaintree.tree.nodes import GROUPS, MEAN, Edit, Model
from gaintree.tree.routing import branches_of, split_rows

# Counts that differ by less than this part are of the same rows.
_CLOSE = 1e-6


@dataclass(frozen=True, eq=False)
class Editor:
    """A tree and a table. Each change gives a new editor.

    Attributes:
        model: It has the rows' schema, with the levels that a saved model drops.
        rows: The table, prepared.
        learner: Gives new splits their thresholds, and new nodes their values.
        pooled: The leaves whose values the last change moved, to keep columns monotone.
    """

    model: Model
    table: TrainingTable
    rows: LocalRows
    learner: Learner
    pooled: tuple[int, ...] = ()

    @classmethod
    def of(
        cls,
        model: Model,
        table: TrainingTable,
        n_jobs: int | None,
        validation: TrainingTable | None = None,
    ) -> "Editor":
        """The editor of a model and a table that are `aligned`."""
        settings = replace(settings_of(model, n_jobs), validation=validation)
        rows, recipe = prepare_rows(table, settings)
        binary = (at for at, column in enumerate(rows.schema.columns) if column.is_binary)
        model = replace(model, schema=with_binary(model.schema, binary))
        if model.criterion in RECIPES[settings.algorithm].criteria:
            chosen = replace(settings, criterion=model.criterion)  # type: ignore[arg-type]
            recipe = recipe_for(chosen, regression=table.schema.is_regression)
        # Only `auto` shrinks values and charges for a search, which go by observations.
        row_weight = observations_of(rows, recipe).row_weight if recipe.has_variants else 1.0
        return cls(model, table, rows, Learner(rows, recipe, settings, Threads(1), row_weight))

    def with_limits(self, limits: Mapping[str, Any]) -> "Editor":
        """The editor of the same tree, whose recipe has other settings from now on."""
        settings = replace(self.learner.settings, **limits)
        others = {
            name: it for name, it in self.model.options.items() if not hasattr(settings, name)
        }
        model = replace(self.model, options=settings.given() | others)
        return Editor.of(model, self.table, settings.n_jobs, settings.validation)

    @cached_property
    def tallies(self) -> NodeTallies:
        """Where the rows go."""
        return tally_nodes(self.rows, self.model)

    @cached_property
    def draft(self) -> Draft:
        """The tree with the rows' tallies. A node's `origin` is its number."""
        draft = to_draft(self.model, self.learner.config, self.tallies.reached)
        draft.nodes["origin"] = np.arange(len(draft.nodes))
        return draft

    @cached_property
    def counts(self) -> Floats:
        """The rows at each node, as a model holds them."""
        return self.learner.model(self.draft, self.model.nodes.value).nodes.counts

    @property
    def dead_ends(self) -> list[int]:
        """The tests at which some rows end, for want of a branch for their level."""
        is_test = self.model.nodes.n_children > 0
        return np.flatnonzero(self.tallies.ended.any(axis=1) & is_test).tolist()

    @property
    def has_own_rows(self) -> bool:
        """Whether the rows are those that the model counted, as far as its counts tell."""
        own, given = self.model.nodes.counts, self.counts
        if not self.model.schema.is_regression:
            return bool(np.allclose(given, own, _CLOSE, 1e-3 * _CLOSE * self.model.rows[0]))
        scale = [1e-3 * self.model.rows[0], abs(own[0, MEAN]) * 1e-3 + self.model.target_sd]
        return bool((abs(given - own)[:, :2] <= _CLOSE * (abs(own[:, :2]) + scale)).all())

    def on_own_rows(self) -> "Editor":
        """Itself, unless the rows are others than the tree learned from.

        A tree that counted none of its rows, or not those that pruned it, now counts them all.
        """
        model = self.model
        if self.has_own_rows:
            return self
        nodes = replace(model.nodes, counts=self.counts)
        counted = replace(model, nodes=nodes, refitted=model.refitted or bool(self.dead_ends))
        is_part = self.learner.recipe.held_out or not model.has_counts
        if is_part and (model.rows <= counted.rows * (1 + _CLOSE)).all():
            return replace(self, model=counted)
        raise DataError(
            "These are not the rows that the tree was learned from: its counts differ. Give its "
            "training table, with any {weight}, or take counts and values from these with {refit}.",
            weight=Option("weight"),
            refit=Variants("gaintree.refit", Option("refit")),
        )

    def result(self) -> FitResult:
        """The tree as a fit that was not pruned."""
        model = self.model.without_unused_values()
        origins = np.where(model.rows > 0, self.draft.nodes["origin"], -1)
        recipe = replace(self.learner.recipe, held_out=None, prune=None)
        return FitResult(
            model,
            self.draft,
            origins,
            [],
            None,
            None,
            recipe,
            None,
            model.nodes.n_leaves,
            validation=self.learner.settings.validation,
            is_learned=False,
        )

    def rows_at(self, node: int, table: TrainingTable | None = None) -> WeightedRows:
        """The rows that reach a node, its own or another table's, without class weights."""
        table, nodes = table or self.rows.table, self.model.nodes
        rows, weights = np.arange(table.n_rows), table.row_weights()
        for child in nodes.path_to(node):
            cells = table.columns[nodes.column[nodes.parent[child]]][rows]
            [(rows, weights)] = split_rows(self.model, [child], cells, rows, weights)
        rows, weights = rows[weights > 0], weights[weights > 0]
        return WeightedRows(rows, None if (weights == 1).all() else weights)

    def grafted(self, node: int, subtree: Model, edit: Edit, *, keeps_values: bool) -> "Editor":
        """The tree with another subtree at a node. The node and all outside it keep their figures.

        The new nodes get the recipe's values, unless the subtree `keeps_values` of its own.
        """
        old, config = self.model.nodes, self.learner.config
        below = self.within_reach(node, subtree)
        draft = to_draft(below, config, np.zeros((len(below.nodes), self.draft.tallies.shape[1])))
        draft.nodes["origin"] = np.append(node, len(old) + np.arange(1, len(below.nodes)))
        draft.nodes["share"][0] = old.share[node]
        draft = join(self.draft, [Subtrees(0, np.array([node]), draft)])
        origins = draft.nodes["origin"]
        values = np.concatenate((old.value, below.nodes.value))[origins]
        is_new = origins >= len(old)
        places = dict(zip(origins.tolist(), range(len(origins)), strict=True))
        edits = {places[at]: kind for at, kind in self.model.edits.items() if at in places}
        gains = {
            places[at]: it for at, it in self.model.gains.items() if at in places and at != node
        }
        gains |= {places[len(old) + at] if at else node: it for at, it in subtree.gains.items()}
        nodes = self.learner.model(draft, values, lower_values).nodes
        edited = replace(self.model, nodes=nodes, edits=edits | {node: edit}, gains=gains)
        editor = replace(self, model=edited)
        counts = np.where(is_new[:, None], editor.counts, old.counts[origins * ~is_new])
        return editor.finished(counts, is_new & (not keeps_values))

    def within_reach(self, node: int, subtree: Model) -> Model:
        """The subtree without the levels that the tests above a node send elsewhere."""
        above, below = self.model.nodes, subtree.nodes
        columns = np.repeat(below.column, np.diff(below.level_start))
        kept = np.ones(len(columns), np.bool_)
        for child in above.path_to(node):
            parent = int(above.parent[child])
            if above.split[parent] == GROUPS and (same := columns == above.column[parent]).any():
                taken = branches_of(self.model, parent, below.level_code[same])
                kept[same] &= taken == child - above.first_child[parent]
        # Groups may lose levels, but a branch of its own needs its level.
        kept |= np.repeat(below.split != GROUPS, np.diff(below.level_start))
        nodes = replace(
            below,
            level_start=np.append(0, np.cumsum(kept))[below.level_start],
            level_code=below.level_code[kept],
            level_branch=below.level_branch[kept],
        )
        return replace(subtree, nodes=nodes)

    def refitted(self) -> "Editor":
        """The same tests with the rows' counts, shares and values. Its own rows change nothing."""
        if self.has_own_rows:
            return self
        editor = self
        # Blanks are shared by the known rows' shares, so each pass settles at least one more layer.
        for _ in self.model.nodes.layers:
            old, had_blanks = editor.model.nodes, editor.tallies.shared.any()
            nodes = replace(old, share=editor._shares())
            editor = replace(editor, model=replace(editor.model, nodes=nodes))
            if not had_blanks or np.allclose(nodes.share, old.share, 0, 1e-12):
                break
        editor = replace(editor, model=replace(editor.model, refitted=True, gains={}))
        editor = editor.finished(editor.counts, np.ones(len(self.model.nodes), np.bool_))
        # The rarer class of these rows may be the other.
        if self.model.has_counts and editor.model.event != self.model.event:
            editor = replace(editor, model=replace(editor.model, named_event=self.model.event))
        return editor

    def _shares(self) -> Floats:
        """The known rows' shares. A test keeps its own if no row decides, or a level would move."""
        nodes, config = self.model.nodes, self.learner.config
        reached, _, shared = (weights_of(config, each) for each in self.tallies[:3])
        parents = nodes.parent[1:]
        known = reached[1:] - nodes.share[1:] * shared[parents]
        known *= known > 1e-9 * reached[1:]
        totals = np.bincount(parents, known)[parents]
        share = np.append(1.0, known / np.where(totals > 0, totals, 1.0))
        is_turned = replace(nodes, share=share).heavier_branch != nodes.heavier_branch
        is_kept = (totals == 0) | (is_turned & (nodes.split == GROUPS))[parents]
        return np.where(np.append(True, is_kept), nodes.share, share)

    def finished(self, counts: Floats, is_revalued: Flags) -> "Editor":
        """The tree with these counts, and the recipe's values at some nodes.

        A node whose rows give no value takes its parent's. Monotone columns have the last word.
        """
        nodes, draft, config = self.model.nodes, self.draft, self.learner.config
        with np.errstate(divide="ignore", invalid="ignore"):
            own = self.learner.recipe.leaf_values(config, draft)
        value = np.where(is_revalued[:, None], own, nodes.value)
        is_lacking = (weights_of(config, draft.tallies) == 0) | np.isnan(value).any(axis=1)
        for layer in nodes.layers[1:]:
            inherits = (is_revalued & is_lacking)[layer, None]
            value[layer] = np.where(inherits, value[nodes.parent[layer]], value[layer])
        importances = self.learner.model(draft, value).importances
        nodes = replace(nodes, counts=counts, value=value)
        model = with_monotone_values(replace(self.model, nodes=nodes, importances=importances))
        is_moved = ~np.isclose(model.nodes.value, value, 1e-9, 1e-15).all(axis=1)
        pooled = np.flatnonzero(is_moved & (nodes.n_children == 0))
        is_same = (model.nodes.value == self.model.nodes.value).all(axis=1, keepdims=True)
        nodes = model.without_noise().nodes
        model = replace(
            model, nodes=replace(nodes, value=np.where(is_same, model.nodes.value, nodes.value))
        )
        return replace(self, model=model, pooled=tuple(pooled.tolist()))
