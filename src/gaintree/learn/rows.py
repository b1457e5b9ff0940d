"""Training rows in memory, and everything that fitting asks of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from gaintree.arrays import Array, Floats, Longs
from gaintree.cells import locate
from gaintree.data.encoded import TrainingTable
from gaintree.learn import folds
from gaintree.learn.config import Config, Features
from gaintree.learn.draft import Draft
from gaintree.learn.growth.grower import WeightedRows, grow, single_leaf
from gaintree.learn.preparation import Prepared, Whole, prepare
from gaintree.learn.pruning.held_out import tally_nodes
from gaintree.learn.pruning.raising import prune_with_raising
from gaintree.learn.recipes import Recipe
from gaintree.learn.settings import Settings
from gaintree.threads import Threads
from gaintree.tree.nodes import Model
from gaintree.tree.schema import Schema

# Each row's hash, and the weight of the identical rows that are dealt before it.
FoldKeys = tuple[Longs, Floats]


class Fold(NamedTuple):
    """One of `n_folds` parts of the rows, in the dealing numbered `repeat`."""

    number: int
    n_folds: int
    repeat: int = 0


class TrainingRows(Protocol):
    """All that fitting asks of the rows, wherever they are."""

    @property
    def recipe(self) -> Recipe:
        """The algorithm's choices."""

    @property
    def config(self) -> Config:
        """Those choices as kernels read them."""

    @property
    def table(self) -> Features:
        """The columns as kernels know them. Their cells may be elsewhere."""

    @property
    def class_totals(self) -> Floats:
        """The weight of each class, without class weights."""

    @property
    def weight_scale(self) -> float:
        """What the user's weights were multiplied by."""

    @property
    def schema(self) -> Schema:
        """The columns and target, as the model will have them."""

    def grow(
        self,
        config: Config,
        threads: Threads,
        without: Fold | None = None,
        most_splits: int | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> Draft:
        """Grow a tree on all the rows, or on those outside a fold."""

    def held_out(self, model: Model, fold: Fold) -> Floats:
        """`tally_nodes` for the rows of a fold."""

    def values_below(self, columns: Longs, thresholds: Floats) -> Floats:
        """The highest value in each column that is at most its threshold."""

    def prune_with_raising(self, draft: Draft, confidence: float) -> tuple[Draft, Array]:
        """C4.5's pruning, which sends rows down branches that they were not grown on."""


@dataclass(frozen=True, eq=False)
class LocalRows:
    """A prepared table. Its `data.weights` are scaled, positive, and without class weights."""

    data: TrainingTable
    recipe: Recipe
    config: Config
    table: Features
    class_weights: Floats
    class_totals: Floats
    weight_scale: float
    seed: int
    dealt: FoldKeys | None = None

    @classmethod
    def prepare(cls, data: TrainingTable, settings: Settings) -> "LocalRows":
        """Check the settings, and ready the table for their recipe."""
        whole, prepared = prepare(Whole(data), settings)
        return cls.of(whole.table, prepared)

    @classmethod
    def of(
        cls, data: TrainingTable, prepared: Prepared, dealt: FoldKeys | None = None
    ) -> "LocalRows":
        """Rows that are prepared already: a whole table, or a part of one with its dealing."""
        recipe, config, columns, by_class, totals, scale, seed = prepared
        places = locate([*data.columns, data.target])
        table = Features(places, columns, 1 / np.where(by_class > 0, by_class, 1.0))
        return cls(data, recipe, config, table, by_class, totals, scale, seed, dealt)

    @property
    def schema(self) -> Schema:
        """The columns and target, as the model will have them."""
        return self.data.schema

    @property
    def n_cells(self) -> int:
        """The size of the table."""
        return self.data.n_rows * len(self.data.columns)

    def grow(
        self,
        config: Config,
        threads: Threads,
        without: Fold | None = None,
        most_splits: int | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> Draft:
        """Grow a tree on all the rows, or on those outside a fold."""
        rows = self.rows_outside(without)
        root = single_leaf(rows.tally(config, self.data), self.seed)
        return grow(config, self.table, self.data, rows, root, threads, most_splits, progress)

    def held_out(self, model: Model, fold: Fold) -> Floats:
        """`tally_nodes` for the rows of a fold."""
        return tally_nodes(self.config, self.table, model, self.rows(self._held(fold)))

    def values_below(self, columns: Longs, thresholds: Floats) -> Floats:
        """The highest value in each column that is at most its threshold."""
        found = np.empty(len(columns))
        for column in np.unique(columns):
            asked = columns == column
            values = np.sort(np.concatenate(([-np.inf], self.data.columns[column])))
            found[asked] = values[np.searchsorted(values, thresholds[asked], side="right") - 1]
        return found

    def prune_with_raising(self, draft: Draft, confidence: float) -> tuple[Draft, Array]:
        """C4.5's pruning, which sends rows down branches that they were not grown on."""
        return prune_with_raising(self.config, self.table, draft, self.rows(), confidence)

    def rows(self, weights: Floats | None = None) -> WeightedRows:
        """The rows that have weight, all of them by default, with class weights applied."""
        if weights is None:
            numbers, weights = np.arange(self.data.n_rows), self.data.weights
        else:
            numbers = np.flatnonzero(weights > 0)
            weights = None if self.data.weights is None else weights[numbers]
        if (self.class_weights != 1).any():
            by_class = self.class_weights[self.data.target[numbers]]
            weights = by_class if weights is None else by_class * weights
        return WeightedRows(numbers, weights)

    def rows_outside(self, fold: Fold | None) -> WeightedRows:
        """The rows that a tree is grown on when a fold is held out."""
        return self.rows() if fold is None else self.rows(self._weights - self._held(fold))

    @property
    def _weights(self) -> Floats | float:
        return 1.0 if self.data.weights is None else self.data.weights

    def _held(self, fold: Fold) -> Floats:
        fold_keys, seed = self.dealt or self.fold_keys, self.seed + fold.repeat * 2**32
        return folds.fold_weights(*fold_keys, self.data.weights, seed, fold.number, fold.n_folds)

    @cached_property
    def fold_keys(self) -> FoldKeys:
        """The dealing of these rows alone."""
        ranks = np.cumsum(self.class_totals > 0, dtype=np.int64)
        hashes = folds.hash_rows(self.config, self.table, self.data.n_rows, ranks, Threads(1))
        return hashes, folds.weight_before(hashes, self.data.weights)
