"""The kernel that adds up new rows by the node where they end."""

import math

from gaintree.arrays import Floats, Floats2D, Longs, StridedFloats
from gaintree.compiler import Kernel
from gaintree.tree.schema import BLANK_CODE

N_SUMS = 9


@Kernel
def add_rows(
    ends: Longs,
    parts: Floats,
    weights: StridedFloats,
    exposures: StridedFloats,
    targets: StridedFloats,
    events: Longs,
    is_survey: bool,  # noqa: FBT001
    sums: Floats2D,
) -> None:
    """Add each row to its node's `N_SUMS`. Empty `parts`, `weights` or `exposures` are all 1.

    Targets are class codes if `events` names a class for each node. The last three sums give the
    squared errors about any rate. They are taken from a first target, so that no digits are lost.
    """
    for row in range(len(ends)):
        own = sums[ends[row]]
        weight = weights[row] if len(weights) else 1.0
        exposure = exposures[row] if len(exposures) else 1.0
        part = weight * parts[row] if len(parts) else weight
        squared = part * weight if is_survey else part
        own[0] += part
        own[1] += part * exposure
        own[2] += squared
        target = targets[row] if len(targets) else math.nan
        if math.isnan(target) or (len(events) and target == BLANK_CODE):
            continue
        if len(events):
            own[3] += part
            own[4] += part * (target == events[ends[row]])
            continue
        if own[3] == 0 and not len(exposures):
            own[5] = target
        error = target - own[5]
        own[3] += part * exposure
        own[4] += part * target
        own[6] += squared * error * error
        own[7] += squared * error * exposure
        own[8] += squared * exposure * exposure
