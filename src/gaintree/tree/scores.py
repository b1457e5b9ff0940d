"""Plain records of how well a tree answers. Every count is by weight."""

from dataclasses import dataclass

import numpy as np

from gaintree.arrays import Floats
from gaintree.tree.schema import Label


@dataclass(frozen=True, eq=False)
class ClassScores:
    """A confusion matrix, and what follows from it.

    Attributes:
        classes: The tree's, then any that only the scored rows have.
        confusion: A row for each actual class, and a column for each predicted one.
    """

    classes: tuple[Label, ...]
    confusion: Floats

    @property
    def support(self) -> Floats:
        """The rows of each class."""
        return np.asarray(self.confusion.sum(axis=1))

    @property
    def rows(self) -> float:
        """All the scored rows."""
        return float(self.support.sum())

    @property
    def accuracy(self) -> float:
        """The share of rows that were answered rightly."""
        return float(self.confusion.trace()) / self.rows

    @property
    def majority(self) -> Label:
        """The commonest class among the scored rows."""
        return self.classes[self.support.argmax()]

    @property
    def baseline(self) -> float:
        """The accuracy of always answering `majority`."""
        return float(self.support.max()) / self.rows

    @property
    def precision(self) -> list[float | None]:
        """For each class, the share of its predictions that were right; None if it had none."""
        return self._right_among(self.confusion.sum(axis=0))

    @property
    def recall(self) -> list[float | None]:
        """For each class, the share of its rows that were found; None if it has none."""
        return self._right_among(self.support)

    def _right_among(self, totals: Floats) -> list[float | None]:
        pairs = zip(self.confusion.diagonal().tolist(), totals.tolist(), strict=True)
        return [right / total if total else None for right, total in pairs]


@dataclass(frozen=True)
class RegressionScores:
    """The errors of predicted numbers, beside those of always answering the scored rows' mean."""

    rows: float
    rmse: float
    mae: float
    baseline_rmse: float
    baseline_mae: float

    @property
    def r2(self) -> float | None:
        """The share of the targets' variance that is explained; None if they do not vary."""
        return 1 - (self.rmse / self.baseline_rmse) ** 2 if self.baseline_rmse else None


Scores = ClassScores | RegressionScores
