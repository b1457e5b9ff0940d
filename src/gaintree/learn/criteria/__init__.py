"""The criteria, a module each. A kernel knows one by its *id*: its position in `CRITERIA`."""

import numpy as np

from gaintree.arrays import Floats, Floats2D
from gaintree.compiler import Kernel, jitable, switch
from gaintree.learn.config import Config
from gaintree.learn.criteria.entropy import ENTROPY
from gaintree.learn.criteria.gini import GINI
from gaintree.learn.criteria.poisson import POISSON
from gaintree.learn.criteria.squared_error import SQUARED_ERROR
from gaintree.learn.tallies import SUM, tally_weight

CRITERIA = (ENTROPY, GINI, SQUARED_ERROR, POISSON)
CRITERION_IDS = {criterion.name: code for code, criterion in enumerate(CRITERIA)}

# Each takes a criterion's id, and then the arguments of its function of that name.
term = switch([each.term for each in CRITERIA])
constant = switch([each.constant for each in CRITERIA])
gain_per_bit = switch([each.gain_per_bit for each in CRITERIA])
screen_scale = switch([each.screen_scale for each in CRITERIA])
count_term = switch([each.count_term for each in CRITERIA])
may_reach = switch([each.may_reach for each in CRITERIA])
purity_from = switch([each.purity_from for each in CRITERIA])
upper_bound = switch([each.upper_bound for each in CRITERIA])


@jitable
def minus_purity(config: Config, start: float, tally: Floats) -> float:
    """`start`, less the term of each class in a tally, or that of the targets' sum."""
    weight = tally_weight(config, tally)
    for amount in tally[: config.n_classes] if config.n_classes else tally[SUM : SUM + 1]:
        start -= term(config.criterion, amount, weight)
    return start


@jitable
def weighted_impurity(config: Config, tally: Floats) -> float:
    """A tally's impurity times its weight; exactly zero if it has one class."""
    n_present = 0
    for count in tally[: config.n_classes]:
        n_present += count > 0
    if config.n_classes and n_present < 2:
        return 0.0
    start = constant(config.criterion, tally, tally_weight(config, tally))
    return max(0.0, minus_purity(config, start, tally))


def weighted_impurities(config: Config, tallies: Floats, criterion: str | None = None) -> Floats:
    """`weighted_impurity` of many tallies, by the config's criterion unless another is named."""
    if criterion is not None:
        config = config._replace(criterion=CRITERION_IDS[criterion])
    losses = np.empty(len(tallies))
    _losses(config, tallies, losses)
    return losses


@Kernel
def _losses(config: Config, tallies: Floats2D, losses: Floats) -> None:
    for index, tally in enumerate(tallies):
        losses[index] = weighted_impurity(config, tally)
