"""The attributes of a `TreeEnsemble` operator, which knows only two-way tests."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto, numpy_helper

from gaintree.export.walk import Arm
from gaintree.tree.schema import UNSEEN_CODE

_BRANCH_LEQ, _BRANCH_MEMBER = 0, 6


@dataclass(frozen=True)
class Tip:
    """A leaf of the operator: it adds `weight` to the output column `target`."""

    target: int
    weight: float


@dataclass(frozen=True)
class Fork:
    """A two-way test: a cell is among `members` if there are any, or else at most `bound`."""

    feature: int
    yes: "Fork | Tip"
    no: "Fork | Tip"
    blank_is_yes: bool = False
    bound: float = 0.0
    members: Sequence[int] = ()


def decision_fork(feature: int, arms: list[Arm], onward: Callable[[Arm], Fork | Tip]) -> Fork | Tip:
    """Two-way tests that take each row to the `onward` of its arm."""
    known = [arm for arm in arms if arm.check.relation != "is blank"]
    first, codes = known[0].check, known[0].check.column.codes
    # Each span is (its greatest value, where it leads, whether blanks go with it).
    spans: list[tuple[float, Fork | Tip, bool]] = []
    if first.relation == "in" and len(known) == 2:
        members = [codes[level] for level in first.levels]
        fork = Fork(feature, onward(known[0]), onward(known[1]), first.or_blank, members=members)
        spans.append((math.inf, fork, False))
    elif first.relation == "in":
        *listed, other = known
        previous = UNSEEN_CODE - 1
        for arm in sorted(listed, key=lambda arm: codes[arm.check.levels[0]]):
            code = codes[arm.check.levels[0]]
            if code > previous + 1:
                spans.append((code - 1, onward(other), False))
            spans.append((code, onward(arm), arm.check.or_blank))
            previous = code
        spans.append((math.inf, onward(other), False))
    else:
        for arm in known:
            bound = arm.check.threshold if arm.check.relation == "<=" else math.inf
            spans.append((bound, onward(arm), arm.check.or_blank))
    spans.extend((math.nan, onward(arm), True) for arm in arms if arm.check.relation == "is blank")
    return _bisected(feature, spans)


def _bisected(feature: int, spans: list[tuple[float, Fork | Tip, bool]]) -> Fork | Tip:
    if len(spans) == 1:
        return spans[0][1]
    low, high = spans[: len(spans) // 2], spans[len(spans) // 2 :]
    blank_is_low = any(takes_blank for _, _, takes_blank in low)
    return Fork(
        feature, _bisected(feature, low), _bisected(feature, high), blank_is_low, low[-1][0]
    )


def ensemble_attributes(roots: Sequence[Fork | Tip], n_targets: int) -> dict[str, Any]:
    """The attributes of an operator that sums the tips reached from each of `roots`."""
    forks = [root if isinstance(root, Fork) else Fork(0, root, root) for root in roots]
    tips: list[Tip] = []

    def place(onward: Fork | Tip) -> int:
        among: list[Any] = tips if isinstance(onward, Tip) else forks
        among.append(onward)
        return len(among) - 1

    # Placing a fork appends it, so this reaches them all.
    places = [(place(fork.yes), place(fork.no)) for fork in forks]
    modes = [_BRANCH_MEMBER if fork.members else _BRANCH_LEQ for fork in forks]
    attributes = {
        "n_targets": n_targets,
        "tree_roots": list(range(len(roots))),
        "nodes_featureids": [fork.feature for fork in forks],
        "nodes_modes": numpy_helper.from_array(np.array(modes, np.uint8)),
        "nodes_splits": doubles([fork.bound for fork in forks]),
        "nodes_missing_value_tracks_true": [int(fork.blank_is_yes) for fork in forks],
        "nodes_truenodeids": [yes for yes, _ in places],
        "nodes_trueleafs": [int(isinstance(fork.yes, Tip)) for fork in forks],
        "nodes_falsenodeids": [no for _, no in places],
        "nodes_falseleafs": [int(isinstance(fork.no, Tip)) for fork in forks],
        "leaf_targetids": [tip.target for tip in tips],
        "leaf_weights": doubles([tip.weight for tip in tips]),
    }
    if members := [each for fork in forks if fork.members for each in (*fork.members, math.nan)]:
        attributes["membership_values"] = doubles(members)
    return attributes


def doubles(values: Sequence[float]) -> TensorProto:
    """A tensor attribute. A plain list of floats would be stored in single precision."""
    return numpy_helper.from_array(np.array(values, np.float64))
