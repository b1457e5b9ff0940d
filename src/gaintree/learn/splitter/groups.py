"""The best way to part a column's levels into two groups. A blank counts as one more level."""

from gaintree.compiler import inlined, jitable
from gaintree.learn.criteria import count_term, purity_from
from gaintree.learn.splitter.levels import add_level, span_of
from gaintree.learn.splitter.orders import count_orders, order_levels
from gaintree.learn.splitter.sums import (
    AMOUNTS,
    LEFT,
    NO_GAIN,
    TOTAL,
    WEIGHT,
    ParentInfo,
    Scratch,
    leaves_enough,
    purity,
    set_sums,
    two_way_gain,
)

# Up to this many levels, every grouping can be tried.
FEW_LEVELS = 10
_MOST_SWEEPS = 4

# With many amounts, the sums of `count_term` in `LEFT` and in the rest. A level changes only those
# of its own classes, so a grouping is scored without a look at the others.
Terms = tuple[float, float]


@jitable
def best_groups(parent: ParentInfo, scratch: Scratch, n_levels: int) -> float:
    """The best grouping's gain, with its branches left in `scratch.level_branch`.

    With one amount, some cut through the levels ordered by their mean is the best of all
    groupings, unless a limit on leaves forbids that cut. With more, there is no such order: few
    levels are tried every way, and many in several orders, after which single levels change sides
    while that gains.
    """
    few, branches = n_levels <= FEW_LEVELS, scratch.level_branch
    gain, settled = NO_GAIN, False
    if parent.n_amounts == 1 or not few:
        for turn in range(count_orders(parent)):
            order_levels(parent, scratch, n_levels, turn)
            gain, settled = _cut_in_order(parent, scratch, n_levels, gain)
    if parent.n_amounts > 1 or not settled:
        if few:
            gain = _try_every_grouping(parent, scratch, n_levels)
        elif gain >= 0:
            gain = _move_single_levels(parent, scratch, n_levels, gain)
    # The first level always takes the first branch.
    flip = branches[0]
    for level in range(n_levels):
        branches[level] ^= flip
    return gain


@inlined
def _cut_in_order(
    parent: ParentInfo, scratch: Scratch, n_levels: int, best: float
) -> tuple[float, bool]:
    """Improve on `best` if a cut does. Also say whether a limit on leaves forbade no better one."""
    order, left, total = scratch.sorter.order, scratch.sums[LEFT], scratch.sums[TOTAL]
    set_sums(parent, left, total, 0.0)
    terms, best_cut, unlimited = _terms(parent, scratch), -1, NO_GAIN
    total_purity = _total_purity(parent, scratch, terms)
    for cut in range(n_levels - 1):
        gain, terms = _move(parent, scratch, order[cut], 1.0, terms, total_purity)
        unlimited = max(unlimited, gain)
        if _beats(parent, gain, best) and leaves_enough(parent, left, total):
            best, best_cut = gain, cut
    if best_cut >= 0:
        for place in range(n_levels):
            scratch.level_branch[order[place]] = place > best_cut
    return best, not _beats(parent, unlimited, best)


@inlined
def _beats(parent: ParentInfo, gain: float, best: float) -> bool:
    return best < 0 or gain > best + parent.tolerance


@inlined
def _terms(parent: ParentInfo, scratch: Scratch) -> Terms:
    left, total = scratch.sums[LEFT], scratch.sums[TOTAL]
    inside = outside = 0.0
    if parent.n_amounts > 1:
        for at in range(AMOUNTS, AMOUNTS + parent.n_amounts):
            inside += count_term(parent.criterion, left[at])
            outside += count_term(parent.criterion, total[at] - left[at])
    return inside, outside


@inlined
def _total_purity(parent: ParentInfo, scratch: Scratch, unparted: Terms) -> float:
    if parent.n_amounts == 1:
        return purity(parent, scratch.sums[TOTAL])
    return purity_from(parent.criterion, unparted[1], parent.weight)


@inlined
def _move(
    parent: ParentInfo, scratch: Scratch, level: int, sign: float, terms: Terms, total_purity: float
) -> tuple[float, Terms]:
    """Move a level into `LEFT`, or with a negative sign out of it, and score the grouping."""
    criterion, left, total = parent.criterion, scratch.sums[LEFT], scratch.sums[TOTAL]
    add_level(parent, scratch, left, level, sign)
    if parent.n_amounts == 1:
        return two_way_gain(parent, left, total, total_purity), terms
    inside, outside = terms
    for count in scratch.counts[span_of(scratch, level)]:
        own, moved = left[count["at"]], sign * count["amount"]
        rest = total[count["at"]] - own
        inside += count_term(criterion, own) - count_term(criterion, own - moved)
        outside += count_term(criterion, rest) - count_term(criterion, rest + moved)
    sides = purity_from(criterion, inside, left[WEIGHT])
    sides += purity_from(criterion, outside, parent.weight - left[WEIGHT])
    return max(sides - total_purity, 0.0), (inside, outside)


@inlined
def _try_every_grouping(parent: ParentInfo, scratch: Scratch, n_levels: int) -> float:
    """Walk the groupings in Gray-code order, so that each differs from the last by one level."""
    left, total = scratch.sums[LEFT], scratch.sums[TOTAL]
    total_purity = purity(parent, total)
    set_sums(parent, left, total, 0.0)
    best, best_members, members = NO_GAIN, 0, 0
    for step in range(1, 1 << (n_levels - 1)):
        level = 0
        while not (step >> level) & 1:
            level += 1
        members ^= 1 << level
        add_level(parent, scratch, left, level, 2.0 * ((members >> level) & 1) - 1.0)
        if leaves_enough(parent, left, total):
            gain = two_way_gain(parent, left, total, total_purity)
            if _beats(parent, gain, best):
                best, best_members = gain, members
    for level in range(n_levels):
        scratch.level_branch[level] = (best_members >> level) & 1
    return best


@inlined
def _move_single_levels(parent: ParentInfo, scratch: Scratch, n_levels: int, best: float) -> float:
    side, total, branches = scratch.sums[LEFT], scratch.sums[TOTAL], scratch.level_branch
    set_sums(parent, side, total, 0.0)
    total_purity = _total_purity(parent, scratch, _terms(parent, scratch))
    for level in range(n_levels):
        if branches[level]:
            add_level(parent, scratch, side, level, 1.0)
    terms = _terms(parent, scratch)
    for _ in range(_MOST_SWEEPS):
        before = best
        for level in range(n_levels):
            sign = 1.0 - 2.0 * branches[level]
            gain, moved = _move(parent, scratch, level, sign, terms, total_purity)
            if _beats(parent, gain, best) and leaves_enough(parent, side, total):
                best, terms = gain, moved
                branches[level] ^= 1
            else:
                add_level(parent, scratch, side, level, -sign)
        if best == before:
            break
    return two_way_gain(parent, side, total, purity(parent, total))
