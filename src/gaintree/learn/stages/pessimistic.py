"""Pessimistic pruning, on C4.5's estimate of a leaf's errors on new rows."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Floats, Floats2D
from gaintree.compiler import Kernel, jitable
from gaintree.learn.config import J48_TIE
from gaintree.learn.draft import Draft
from gaintree.learn.learner import Learner
from gaintree.learn.stages.subtrees import cheapest_subtree
from gaintree.learn.tallies import tally_errors
from gaintree.learn.verdicts import ESTIMATED_ERRORS

# A simpler tree is preferred unless it is expected to make this many more errors.
SLACK = 0.1 + J48_TIE


def prune(draft: Draft, learner: Learner) -> Draft:
    """Prune each split whose subtree is not expected to make fewer errors than a leaf."""
    estimates = estimates_of(draft.tallies, learner.settings.confidence)
    keeps, below = cheapest_subtree(draft, estimates, SLACK)
    return learner.prune(draft, ESTIMATED_ERRORS, keeps, estimates, below)


class Confidence(NamedTuple):
    """The chance that the estimate is too low, and the normal deviate with that upper tail."""

    level: float
    deviate: float

    @classmethod
    def at(cls, level: float) -> "Confidence":
        """The pair for a level."""
        return cls(float(level), -NormalDist().inv_cdf(level))


@jitable
def estimated_errors(tally: Floats, confidence: Confidence) -> float:
    """The upper confidence limit of the errors that a leaf with these counts makes."""
    weight, errors = 0.0, tally_errors(tally)
    for count in tally:
        weight += count
    if weight < J48_TIE:
        return 0.0
    if errors >= 1:
        return _upper_limit(weight, errors, confidence.deviate)
    # The normal approximation fails below one error: go in a line from the exact limit for none.
    for_none = weight * (1 - math.pow(confidence.level, 1 / weight))
    return for_none + errors * (_upper_limit(weight, 1.0, confidence.deviate) - for_none)


@jitable
def _upper_limit(weight: float, errors: float, z: float) -> float:
    """Wilson's bound, with half an error added for continuity."""
    if errors + 0.5 >= weight:
        return max(weight, errors)
    rate = (errors + 0.5) / weight
    spread = math.sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
    return weight * (rate + z * z / (2 * weight) + z * spread) / (1 + z * z / weight)


@Kernel
def _estimate_all(tallies: Floats2D, confidence: Confidence, estimates: Floats) -> None:
    for index, tally in enumerate(tallies):
        estimates[index] = estimated_errors(tally, confidence)


def estimates_of(tallies: Floats, confidence: float) -> Floats:
    """`estimated_errors` for each of many tallies."""
    estimates = np.empty(len(tallies))
    _estimate_all(tallies, Confidence.at(confidence), estimates)
    return estimates
