"""Plain records of what learning found, for showing."""

from dataclasses import dataclass

from gaintree.arrays import Floats, Longs


@dataclass(frozen=True, eq=False)
class PruningPath:
    """The subtrees among which cost-complexity pruning chose, from the largest to the bare root.

    Attributes:
        leaves: Each one's number of leaves.
        alphas: The least cost per leaf that gives it.
        errors: Its validated error rate; or its mean squared error, or half its mean deviance.
        risks: What the choice was made on: for classes, the error rate plus some of the log loss.
        chosen: The position of the one that was kept.
        n_folds: The folds that it was validated on; 1 for a single hold-out.
        log_losses: For classes, each one's validated log loss.
        is_chance: Whether the bare root was kept because no size beat it by more than noise might.
    """

    leaves: Longs
    alphas: Floats
    errors: Floats
    risks: Floats
    chosen: int
    n_folds: int
    log_losses: Floats | None = None
    is_chance: bool = False
