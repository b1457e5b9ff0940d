"""What each node of a draft predicts."""

from collections.abc import Callable

import numpy as np

from gaintree.arrays import Floats, Floats2D, Longs
from gaintree.compiler import Kernel
from gaintree.learn.config import Config
from gaintree.learn.criteria import CRITERIA, weighted_impurities
from gaintree.learn.draft import Draft
from gaintree.learn.tallies import squared_errors_of, weights_of
from gaintree.tree.nodes import CLASS_TIE, winning_class

LeafValues = Callable[[Config, Draft], Floats]

# The parent's value counts as this many observations; its rate, as this many events.
PRIOR_ROWS, PRIOR_EVENTS = 6.0, 5.0
# A node's class keeps at least this part of its lead over each other class.
_LEAD_KEPT = 0.1


def plain_values(config: Config, draft: Draft) -> Floats:
    """Each node's class shares, or its mean."""
    return CRITERIA[config.criterion].leaf_values(draft.tallies)


def shrunk_values(config: Config, draft: Draft) -> Floats:
    """Each value drawn towards its parent's, so that a few rows never claim certainty.

    A node's class stays that of its counts.
    """
    values = plain_values(config, draft)
    prior = np.full(len(values), PRIOR_ROWS * config.row_weight)
    if config.is_rate:
        prior[1:] = _prior_exposures(config, draft, values[:, 0])
    elif config.n_classes == 0:
        # A split that explains all its node's variance has no noise to discount.
        errors, parents = squared_errors_of(draft.tallies), draft.parents
        prior[1:] *= np.bincount(parents, errors[1:])[parents] / errors[parents]
    pulls = prior / (weights_of(config, draft.tallies) + prior)
    return drawn_towards(values, values, np.append(0, draft.parents), pulls)


def _prior_exposures(config: Config, draft: Draft, rates: Floats) -> Floats:
    """For each child, the exposure in which its parent has `PRIOR_EVENTS`, times the dispersion."""
    parents = draft.parents
    left = np.bincount(parents, weighted_impurities(config, draft.tallies)[1:])[parents]
    noise = np.maximum(left / weights_of(config, draft.tallies)[parents], config.least_noise)
    return np.asarray(PRIOR_EVENTS * 2 * noise * config.row_weight / rates[parents])


def drawn_towards(values: Floats, others: Floats, which: Longs, pulls: Floats) -> Floats:
    """Move each value in turn by its pull towards one of `others`, but not out of its class."""
    _draw(values, others, which, pulls, winning_class(values))
    return values


@Kernel
def _draw(values: Floats2D, others: Floats2D, which: Longs, pulls: Floats, classes: Longs) -> None:
    for node, own in enumerate(values):
        other, winner, pull = others[which[node]], classes[node], pulls[node]
        for label in range(len(own)):
            lead, other_lead = max(0.0, own[winner] - own[label]), other[winner] - other[label]
            if other_lead < -CLASS_TIE:
                pull = min(pull, (1 - _LEAD_KEPT) * lead / (lead - other_lead))
        for label in range(len(own)):
            own[label] += pull * (other[label] - own[label])
