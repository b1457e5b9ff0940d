"""Plain records of how well a tree answers. Every count is by weight."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats
from gaintree.tree.schema import Label

RANKING_FIGURES = ("auc", "ks", "average_precision")
_N_BANDS = 10


class Figure(NamedTuple):
    """A score, beside that of one answer for all the scored rows. None where it is undefined."""

    value: float | None = None
    baseline: float | None = None


class Gain(NamedTuple):
    """A line of a gains table: one band of the ranked rows.

    Attributes:
        top: The share of the rows that are in this band or above it.
        captured: The share of the events that are.
    """

    top: float
    rows: float
    events: float
    rate: float
    lift: float
    captured: float


class Tiers(NamedTuple):
    """The rows at each prediction that one tree gave, the highest first.

    Attributes:
        rows: Their weight, or their exposure.
        totals: Their events, or the sum of their targets.
    """

    predicted: Floats
    rows: Floats
    totals: Floats

    @classmethod
    def of(cls, predicted: Floats, rows: Floats, totals: Floats) -> "Tiers":
        """Sorted, with equal predictions pooled."""
        negated, tier = np.unique(-predicted, return_inverse=True)
        return cls(-negated, *(np.bincount(tier, each).astype(float) for each in (rows, totals)))

    @property
    def tops(self) -> Floats:
        """The share of the rows that are in each tier or above it."""
        running = self.rows.cumsum()
        return np.asarray(running / running[-1])

    def totals_in_top(self, shares: Floats) -> Floats:
        """The total in each top share of the rows. Tied rows share theirs evenly."""
        running = np.append(0.0, self.totals.cumsum())
        return np.asarray(np.interp(shares, np.append(0.0, self.tops), running))

    @property
    def has_both(self) -> bool:
        """Whether there are events to rank, and other rows to rank them above."""
        return bool(self.totals.any() and (self.rows > self.totals).any())

    @property
    def ranking_figures(self) -> dict[str, Figure]:
        """The `RANKING_FIGURES` of an event's probabilities, if it `has_both`."""
        events, others = self.totals, self.rows - self.totals
        found, mistaken = events.cumsum(), others.cumsum()
        events, others = events / found[-1], others / mistaken[-1]
        recall, precision = found / found[-1], found / (found + mistaken)
        return {
            # An event that ties with another row counts as half above it.
            "auc": Figure(float(others @ (recall - events / 2)), 0.5),
            "ks": Figure(float((recall - mistaken / mistaken[-1]).max()), 0.0),
            "average_precision": Figure(float(events @ precision), float(precision[-1])),
        }

    @property
    def squared_error(self) -> float:
        """That of an event's probabilities, summed over the rows."""
        chances, others = self.predicted, self.rows - self.totals
        return float(self.totals @ (1 - chances) ** 2 + others @ chances**2)


@dataclass(frozen=True, eq=False)
class ClassScores:
    """A confusion matrix and the tallies of probabilities, and what follows from them.

    Attributes:
        classes: The tree's, then any that only the scored rows have.
        confusion: A row for each actual class, and a column for each predicted one.
        event: The position of the class of interest, if there is one.
        tiers: The event's, for each fold. They are never pooled: a tree that learned without
            some events expects fewer, so the folds with the most would be ranked lowest.
        costs: If the tree has them: a row for each actual class, and a column for each of its own.
    """

    classes: tuple[Label, ...]
    confusion: Floats
    log_loss: float
    event: int | None
    tiers: tuple[Tiers, ...]
    costs: Floats | None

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
    def cheapest(self) -> Label:
        """The one answer for all the scored rows that would cost least."""
        if self.costs is None:
            return self.majority
        return self.classes[(self.support @ self.costs).argmin()]

    @property
    def precision(self) -> list[float | None]:
        """For each class, the share of its predictions that were right; None if it had none."""
        return self._right_among(self.confusion.sum(axis=0))

    @property
    def recall(self) -> list[float | None]:
        """For each class, the share of its rows that were found; None if it has none."""
        return self._right_among(self.support)

    @property
    def figures(self) -> dict[str, Figure]:
        """Those that apply, by their names in JSON."""
        shares = self.support / self.rows
        present = shares[shares > 0]
        recalls = [each for each in self.recall if each is not None]
        figures = {
            "accuracy": Figure(self.accuracy, self.baseline),
            "balanced_accuracy": Figure(fmean(recalls), 1 / len(recalls)),
        }
        if self.event is not None:
            ranked = [fold.ranking_figures for fold in self.tiers if fold.has_both]
            for name in RANKING_FIGURES:
                by_fold = zip(*(fold[name] for fold in ranked), strict=True)
                figures[name] = Figure(*map(fmean, by_fold))
        figures["log_loss"] = Figure(self.log_loss, abs(float(present @ np.log(present))))
        if self.event is not None:
            rate = float(shares[self.event])
            brier = sum(fold.squared_error for fold in self.tiers) / self.rows
            figures["brier"] = Figure(brier, rate * (1 - rate))
        if self.costs is not None:
            answered = self.confusion[:, : self.costs.shape[1]]
            cost = float((answered * self.costs).sum()) / self.rows
            figures["cost"] = Figure(cost, float((shares @ self.costs).min()))
        return figures

    @property
    def gains(self) -> list[Gain]:
        """Each tenth of the rows, likeliest first; none if no fold has both events and others.

        A tenth is that of each fold, by its own tree's ranking.
        """
        if not any(fold.has_both for fold in self.tiers):
            return []
        tops = np.arange(_N_BANDS + 1) / _N_BANDS
        found = np.sum([fold.totals_in_top(tops) for fold in self.tiers], axis=0)
        rows, total = self.rows / _N_BANDS, float(found[-1])
        bands = zip(tops[1:].tolist(), np.diff(found).tolist(), found[1:].tolist(), strict=True)
        return [
            Gain(top, rows, events, events / rows, _N_BANDS * events / total, so_far / total)
            for top, events, so_far in bands
        ]

    def _right_among(self, totals: Floats) -> list[float | None]:
        pairs = zip(self.confusion.diagonal().tolist(), totals.tolist(), strict=True)
        return [right / total if total else None for right, total in pairs]


@dataclass(frozen=True)
class RegressionScores:
    """The errors of predicted numbers, beside those of always answering the scored rows' mean.

    Attributes:
        exposure: For rates, the rows' weight. `rows` then counts each row once.
        deviance: For rates, the mean Poisson deviance; None where it would be infinite.
        tiers: Each fold's rows by their predicted number.
    """

    rows: float
    rmse: float
    mae: float
    baseline_rmse: float
    baseline_mae: float
    exposure: float | None = None
    deviance: Figure | None = None
    tiers: tuple[Tiers, ...] = field(default=(), compare=False, repr=False)

    @property
    def r2(self) -> float | None:
        """The share of the targets' variance that is explained; None if they do not vary."""
        return 1 - (self.rmse / self.baseline_rmse) ** 2 if self.baseline_rmse else None

    @property
    def figures(self) -> dict[str, Figure]:
        """Those that apply, by their names in JSON."""
        figures = {
            "rmse": Figure(self.rmse, self.baseline_rmse),
            "mae": Figure(self.mae, self.baseline_mae),
            "r2": Figure() if self.r2 is None else Figure(self.r2, 0.0),
        }
        if self.deviance is None:
            return figures
        own, baseline = self.deviance
        explained = Figure(1 - own / baseline, 0.0) if own is not None and baseline else Figure()
        return {"deviance": self.deviance, "deviance_explained": explained, **figures}


Scores = ClassScores | RegressionScores
