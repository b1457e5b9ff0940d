"""The learner's parameters. The estimators, `gaintree.fit` and the commands take them from here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from numbers import Integral, Real
from typing import Literal, cast, get_args

import numpy as np

from gaintree.data.encoded import TrainingTable
from gaintree.messages import Joined, Message
from gaintree.options import Check, check_options, option, plain_name, types_of, whole
from gaintree.tree.schema import Label

Algorithm = Literal["auto", "id3", "c45", "cart"]
Criterion = Literal["gini", "entropy", "log_loss", "gain_ratio", "squared_error", "poisson"]
Prune = Literal[
    "default", "none", "pessimistic", "cost_complexity", "reduced_error", "early_stopping"
]
Costs = Mapping[Label, float | Mapping[Label, float]]

_learning, _size = partial(option, "Learning"), partial(option, "The tree's size")
knowledge_option = partial(option, "What you know")


def _between(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) < high


def _fraction(value: object, most: float = 1.0) -> bool:
    return not isinstance(value, Integral) and _between(value, math.ulp(0), math.nextafter(most, 2))


def _count_or_fraction(least: int, of: Message, most: float = 1.0, *words: str) -> Check:
    is_count, count = whole(least)
    others = Joined([Message("a fraction of the {of}", of=of), *map(repr, words)], Message(" or "))
    return Check(
        lambda value: is_count(value) or _fraction(value, most) or str(value) in words,
        Message("{count}, or {others}", count=count, others=others),
    )


def _class_weights(value: object) -> bool:
    if isinstance(value, Mapping):
        return all(map(_NOT_NEGATIVE.accepts, value.values()))
    return isinstance(value, str) and value == "balanced"


def _costs(value: object) -> bool:
    return isinstance(value, Mapping) and all(
        all(map(_NOT_NEGATIVE.accepts, each.values() if isinstance(each, Mapping) else [each]))
        for each in value.values()
    )


def _directions(value: object) -> bool:
    given = list(value.values()) if isinstance(value, Mapping) else value
    listed = np.array(given, object)
    return listed.ndim == 1 and all(each in (-1, 0, 1) for each in listed)


_NOT_NEGATIVE = Check(lambda value: _between(value, 0, math.inf), "a number from 0 up")


@dataclass(kw_only=True, eq=False, repr=False)
class Parameters:
    """What to learn and when to stop, for classes and for regression."""

    algorithm: Algorithm = _learning(
        "auto", "NAME", "auto (the best small tree), id3, c45 or cart.", flags="--algorithm -a"
    )
    criterion: Criterion | None = _learning(
        None,
        "NAME",
        "gini, entropy, gain_ratio, squared_error or poisson, in place of the algorithm's own.",
    )
    textbook: bool = _learning(
        False,
        "",
        "Follow the books: the table's own order, empty branches, plain gain ratio and their ties.",
        Check(lambda value: isinstance(value, bool | np.bool_), "True or False"),
    )
    prune: Prune | None = _size(
        "default",
        "NAME",
        "none, pessimistic, cost_complexity, reduced_error or early_stopping, in place of the "
        "algorithm's own.",
    )
    first: str | int | None = knowledge_option(
        None, "COL", "The column that the root tests.", Check(np.isscalar, "a column")
    )
    monotonic_cst: Mapping[str, int] | Sequence[int] | None = _learning(
        None,
        "",
        "1 for each column with which the prediction may never fall, and -1 for never rise.",
        Check(_directions, "1, -1 or 0 for each column, by name or in a list"),
        flags=None,
    )
    max_depth: int | None = _size(None, "N", "The most tests on a path.", whole(1))
    max_leaf_nodes: int | None = _size(None, "N", "The most leaves.", whole(2))
    min_samples_split: int | float = _size(
        2,
        "N",
        "The fewest rows to split: a count or a fraction.",
        _count_or_fraction(2, Message("rows")),
    )
    min_samples_leaf: int | float | None = _size(
        None,
        "N",
        "The fewest rows in a leaf: a count or a fraction. Else the algorithm's own.",
        _count_or_fraction(1, Message("rows"), math.nextafter(1, 0)),
    )
    min_weight_fraction_leaf: float = _size(
        0.0,
        "X",
        "The least share of all the weight in a leaf, class weights included.",
        Check(lambda value: _between(value, 0, math.nextafter(0.5, 1)), "a number from 0 to 0.5"),
    )
    min_impurity_decrease: float = _size(
        0.0, "X", "The least that a split must gain, times its share of the rows.", _NOT_NEGATIVE
    )
    max_features: int | float | Literal["sqrt", "log2"] | None = _learning(
        None,
        "N",
        "Columns tried at each node: a count, a fraction, sqrt or log2; all unless given.",
        _count_or_fraction(1, Message("columns"), 1.0, "sqrt", "log2"),
    )
    ccp_alpha: float | None = _size(
        None,
        "X",
        "The price of a leaf in cost-complexity pruning; cross-validated unless given.",
        _NOT_NEGATIVE,
    )
    confidence: float = _size(
        0.25,
        "X",
        "For pessimistic pruning; lower prunes more.",
        Check(lambda value: _fraction(value, 0.5), "above 0 and at most 0.5"),
    )
    n_jobs: int | None = option("Other", None, "N", "Threads; all cores unless given.")
    random_state: int | None = option(
        "Other", 0, "N", "Seeds the folds and the columns tried.", whole(0)
    )


@dataclass(kw_only=True, eq=False, repr=False)
class ClassifierParameters(Parameters):
    """With those that only classes have."""

    class_weight: Mapping[Label, float] | Literal["balanced"] | None = _learning(
        None,
        "yes=3,no=1",
        "A weight for each class, or balanced.",
        Check(_class_weights, "'balanced', or each class's weight from 0 up"),
    )
    event: Label | None = _learning(
        None,
        "CLASS",
        "The class of interest; of two classes, the rarer unless given.",
        Check(np.isscalar, "one of the classes"),
    )
    costs: Costs | None = knowledge_option(
        None,
        "bad=5",
        "The cost of missing a row of each class; 1 unless given. It changes only the answers.",
        Check(_costs, "each class's cost from 0 up"),
    )


@dataclass(kw_only=True)
class Settings(ClassifierParameters):
    """The parameters of one fit.

    Attributes:
        numeric: The columns of whole numbers that ID3 must cut, though they look like codes.
        validation: The rows that pruning is judged on, in place of some of the table's own.
    """

    numeric: frozenset[str] = frozenset()
    validation: TrainingTable | None = None

    def __post_init__(self) -> None:
        if (name := plain_name(str(self.algorithm))) in get_args(Algorithm):
            self.algorithm = cast("Algorithm", name)
        check_options(self, Settings)
        if self.prune == "none":
            self.prune = None

    def given(self) -> dict[str, Label | None]:
        """Those that are not the defaults, and that a model holds in no other way."""
        found = {}
        for field in fields(Parameters):
            if (value := getattr(self, field.name)) is field.default:
                continue
            value = value.item() if isinstance(value, np.generic) else value
            if isinstance(value, Label | None) and value != field.default:
                is_float = types_of(field)[0] is float and value is not None
                found[field.name] = float(value) if is_float else value  # type: ignore[arg-type]
        held = {"algorithm", "n_jobs", *["criterion"] * (self.algorithm != "auto")}
        return {name: value for name, value in found.items() if name not in held}
