"""How far a segment's rate may be from the truth, or from training's, by chance alone.

A figure that cannot be worked out is NaN here.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from gaintree.arrays import Floats
from gaintree.show.segments.totals import Totals

_ALPHA = 0.05
# A leaf exists because its training rows stood out from their parent's, partly by luck, so on new
# rows its rate falls back. They count as this many times fewer against a move towards the parent's
# rate, and against one away from it. Trials on halves of real tables gave the figures.
_TOWARDS, _AWAY = 5.0, 2.0
# Counts whose variance is over this many times their mean are plainly not Poisson.
_OVERDISPERSED = 1.5
# A tree is cut to fit its training rows, so a fair sample's shares stray more than theory says.
_SHIFT_ALPHA = 0.001


class Trained(NamedTuple):
    """Each segment's training rows or exposure, their rate or mean, and a number's variance."""

    size: Floats
    rate: Floats
    variance: Floats
    parent_rate: Floats

    def evidence(self, rate: Floats) -> Floats:
        """The size of a fresh sample that would be as sure of a change to this rate."""
        falls_back = (rate - self.rate) * (self.parent_rate - self.rate) > 0
        return self.size / np.where(falls_back, _TOWARDS, _AWAY)


class Judgement(NamedTuple):
    """A 95% interval, and how likely a change from training as large as this one is by chance."""

    low: Floats
    high: Floats
    p_value: Floats

    @property
    def moved(self) -> Floats:
        """1 where the change is beyond chance, among so many segments (Bonferroni), or else 0."""
        is_blank = np.isnan(self.p_value)
        return np.where(is_blank, np.nan, self.p_value * (~is_blank).sum() < _ALPHA)


def judge_shares(new: Totals, old: Trained) -> Judgement:
    """Wilson's interval, and a binomial likelihood-ratio test."""
    n, rate = new.known / new.unit, (new.total / new.known).clip(0, 1)
    z = special.ndtri(1 - _ALPHA / 2)
    reach = z * np.sqrt(n * rate * (1 - rate) + z**2 / 4)
    low, high = ((n * rate + z**2 / 2 + each) / (n + z**2) for each in (-reach, reach))
    m = old.evidence(rate) / new.unit
    deviance = _deviance(n, rate, m, old.rate) + _deviance(n, 1 - rate, m, 1 - old.rate)
    # Rounding must not leave 0% or 100% outside its own interval.
    return Judgement(low.clip(0, rate), high.clip(rate, 1), special.chdtrc(1, deviance))


def judge_rates(new: Totals, old: Trained) -> Judgement:
    """The exact Poisson interval and a likelihood-ratio test, which allow for overdispersion."""
    rate, expected = new.total / new.known, new.total * new.unit
    overall = new.squares.sum() / expected.sum()
    dispersion = np.fmax(np.fmax(new.squares / expected, overall), 1)
    exposure = new.known / new.unit / (dispersion if overall > _OVERDISPERSED else 1)
    events = rate * exposure
    low = np.where(events > 0, special.gammaincinv(events, _ALPHA / 2), 0) / exposure
    high = special.gammaincinv(events + 1, 1 - _ALPHA / 2) / exposure
    deviance = _deviance(new.known, rate, old.evidence(rate), old.rate) / new.unit / dispersion
    return Judgement(low, high, special.chdtrc(1, deviance))


def judge_means(new: Totals, old: Trained) -> Judgement:
    """Student's interval and test."""
    n, mean = new.known / new.unit, new.total / new.known
    # Rounding may leave one weighted row a little over 1.
    freedom = np.where(n > 1 + 1e-6, n - 1, np.nan)
    variance = new.squares / (new.known * new.unit) * n / freedom
    reach = special.stdtrit(freedom, 1 - _ALPHA / 2) * np.sqrt(variance / n)
    # A few rows may all be alike, or miss a long tail, so they lean on the other segments' spread.
    overall = np.nansum(variance * freedom) / np.nansum(freedom)
    m = old.evidence(mean) / new.unit
    variance = np.fmax(variance, old.variance) + overall / np.minimum(n, old.size / new.unit)
    change = np.where(np.isclose(mean, old.rate, 1e-9, 0), 0, abs(mean - old.rate))
    t = np.where(change == 0, 0, change / np.sqrt(variance * (1 / n + 1 / m)))
    return Judgement(mean - reach, mean + reach, 2 * special.stdtr(freedom, -t))


def stability(share: Floats, trained: Floats, n_rows: float) -> Floats:
    """Each segment's term of the population stability index. An empty one gets half a row."""
    least = np.minimum(0.5 / n_rows, share + trained)
    new, old = (np.where(each == 0, least, each) for each in (share, trained))
    return np.where(np.isclose(new, old, 1e-9, 0), 0.0, (new - old) * np.log(new / old))


def chance_stability(n_segments: int, n_rows: float, n_trained: float) -> float:
    """The index that two samples of one population may reach, which is high if either is small."""
    return float(special.chdtri(n_segments - 1, _SHIFT_ALPHA)) * (1 / n_rows + 1 / n_trained)


def _deviance(n: Floats, rate: Floats, m: Floats, other: Floats) -> Floats:
    """Twice the log likelihood that two Poisson samples, of these sizes, lose by one rate."""
    both = (n * rate + m * other) / (n + m)
    terms = n * special.kl_div(rate, both) + m * special.kl_div(other, both)
    return np.asarray(2 * terms.clip(0))
