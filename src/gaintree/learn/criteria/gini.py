"""Gini impurity: the chance that two rows drawn at random differ in class."""

from gaintree.compiler import inlined
from gaintree.learn.criteria.criterion import Criterion, corner_bound


@inlined
def _term(count: float, weight: float) -> float:
    return count * count / weight if weight > 0 else 0.0


def _may_reach(left: float, n_left: float, right: float, n_right: float, needed: float) -> bool:
    return left * n_right + right * n_left >= needed * n_left * n_right


GINI = Criterion(
    name="gini",
    for_classes=True,
    term=_term,
    constant=lambda _tally, weight: weight,
    screen_scale=lambda _rate: 2.0,
    may_reach=_may_reach,
    upper_bound=corner_bound(_term),
)
