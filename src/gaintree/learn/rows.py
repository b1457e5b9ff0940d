"""What learning asks of its rows, and the answers for rows in memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np

from gaintree.arrays import Floats
from gaintree.cells import locate
from gaintree.data.encoded import TrainingTable
from gaintree.learn import folds
from gaintree.learn.config import Config
from gaintree.learn.draft import Draft
from gaintree.learn.features import Features
from gaintree.learn.folds import Fold, FoldKeys
from gaintree.learn.growth.grower import WeightedRows, grow, single_leaf
from gaintree.learn.preparation import Prepared
from gaintree.threads import Threads
from gaintree.tree.schema import Schema

A = TypeVar("A")
# Is given a part of the table, and those of its rows that it is about.
Question = Callable[["LocalRows", WeightedRows], A]
Progress = Callable[[float], None] | None


class TrainingRows(Protocol):
    """A prepared table, in memory or on workers."""

    @property
    def schema(self) -> Schema:
        """The columns and the target."""

    @property
    def prepared(self) -> Prepared:
        """What was decided for the whole table."""

    def grow(
        self, config: Config, threads: Threads, without: Fold | None, progress: Progress
    ) -> Draft:
        """Grow a tree on all the rows, or on those outside a fold."""

    def map_reduce(
        self, question: Question[A], merge: Callable[[list[A]], A], fold: Fold | None = None
    ) -> A:
        """The answer for all the rows, or for a fold's, merged from those of the table's parts."""


@dataclass(frozen=True, eq=False)
class LocalRows:
    """A prepared table in memory, or a part of one with its keys among all the parts.

    Its `table.weights` are scaled, positive, and without class weights.
    """

    table: TrainingTable
    prepared: Prepared
    shared_keys: FoldKeys | None = None

    @property
    def schema(self) -> Schema:
        """The columns and the target."""
        return self.table.schema

    @cached_property
    def features(self) -> Features:
        """The rows as kernels read them."""
        places = locate([*self.table.columns, self.table.target])
        return Features(places, self.prepared.columns, self.prepared.size_per_weight)

    def grow(
        self, config: Config, threads: Threads, without: Fold | None, progress: Progress
    ) -> Draft:
        """Grow a tree on all the rows, or on those outside a fold."""
        rows = self.outside(without)
        root = single_leaf(rows.tally(config, self.table), self.prepared.seed)
        return grow(config, self.features, self.table, rows, root, threads, progress)

    def map_reduce(
        self,
        question: Question[A],
        merge: Callable[[list[A]], A],  # noqa: ARG002
        fold: Fold | None = None,
    ) -> A:
        """The answer for all the rows, or for a fold's. There is nothing to merge."""
        return question(self, self.inside(fold))

    def inside(self, fold: Fold | None = None) -> WeightedRows:
        """The rows of a fold, or all, with class weights applied."""
        return self._with_weight(None if fold is None else self._in_fold(fold))

    def outside(self, fold: Fold | None) -> WeightedRows:
        """The rows that a tree is grown on when a fold is held out."""
        whole = 1.0 if self.table.weights is None else self.table.weights
        return self._with_weight(None if fold is None else whole - self._in_fold(fold))

    @cached_property
    def fold_keys(self) -> FoldKeys:
        """The keys of these rows alone."""
        ranks = np.cumsum(self.prepared.class_totals > 0, dtype=np.int64)
        hashes = folds.hash_rows(self.prepared.config, self.features, self.table.n_rows, ranks)
        return hashes, folds.weight_before(hashes, self.table.weights)

    def _in_fold(self, fold: Fold) -> Floats:
        keys = self.shared_keys or self.fold_keys
        return folds.fold_weights(keys, self.table.weights, self.prepared.seed, fold)

    def _with_weight(self, weights: Floats | None) -> WeightedRows:
        if weights is None:
            indices, weights = np.arange(self.table.n_rows), self.table.weights
        else:
            indices = np.flatnonzero(weights > 0)
            weights = None if self.table.weights is None else weights[indices]
        if (self.prepared.class_weights != 1).any():
            by_class = self.prepared.class_weights[self.table.target[indices]]
            weights = by_class if weights is None else by_class * weights
        return WeightedRows(indices, weights)
