"""Gini impurity: the chance that two rows drawn at random differ in class."""

from gaintree.arrays import Floats
from gaintree.compiler import inlined
from gaintree.learn.criteria.criterion import Criterion, chi_squared_bit, class_shares, corner_bound


@inlined
def _term(count: float, weight: float) -> float:
    return count * count / weight if weight > 0 else 0.0


@inlined
def _constant(_tally: Floats, weight: float) -> float:
    return weight


@inlined
def _screen_scale(_rate: float) -> float:
    return 2.0


@inlined
def _count_term(count: float) -> float:
    return count * count


@inlined
def _reaches(left: float, n_left: float, right: float, n_right: float, needed: float) -> bool:
    return left * n_right + right * n_left >= needed * n_left * n_right


GINI = Criterion(
    name="gini",
    for_classes=True,
    leaf_values=class_shares,
    term=_term,
    constant=_constant,
    gain_per_bit=chi_squared_bit,
    screen_scale=_screen_scale,
    count_term=_count_term,
    reaches=_reaches,
    bound=corner_bound(_term),
)
