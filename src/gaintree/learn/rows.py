"""What learning asks of its rows, and the answers for rows in memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np

from gaintree.arrays import Floats, Longs
from gaintree.cells import locate
from gaintree.data.encoded import TrainingTable
from gaintree.learn import folds
from gaintree.learn.config import Config
from gaintree.learn.draft import Draft
from gaintree.learn.features import Features
from gaintree.learn.folds import Fold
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
    """A prepared table in memory, or a part of one.

    Attributes:
        table: Its weights are scaled, positive, and without class weights.
        known_hashes: The rows' `hashes`, if they need not be worked out.
        case_weight: In a frequency table, the weight of one case of a row. Folds are dealt cases.
    """

    table: TrainingTable
    prepared: Prepared
    known_hashes: Longs | None = None
    case_weight: Floats | None = None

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
        return self._with_weight(None if fold is None else self.weights_outside(fold))

    def weights_outside(self, fold: Fold | None) -> Floats:
        """Every row's weight, less what is in a fold, and without class weights."""
        whole = self.table.row_weights()
        return whole if fold is None else whole - self._in_fold(fold)

    @cached_property
    def hashes(self) -> Longs:
        """Of each row's cells and target."""
        if self.known_hashes is not None:
            return self.known_hashes
        if self.prepared.config.is_rate:
            return folds.hash_with_rate(self.table, self.prepared.weight_scale)
        return folds.hash_with_target(self.table, self.prepared.class_totals)

    def _in_fold(self, fold: Fold) -> Floats:
        first = folds.fold_of(self.hashes, self.prepared.seed, fold)
        weights = self.weights_outside(None)
        if self.case_weight is None:
            return np.asarray(weights * (first == 0))
        cases = weights / self.case_weight
        held = folds.cases_in_fold(first, cases, fold.n_folds)
        return np.where(held == cases, weights, held * self.case_weight)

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
