"""The books' conventions, as changes to any algorithm's recipe."""

import math
from dataclasses import replace

from gaintree.learn.learner import Recipe
from gaintree.learn.settings import Settings
from gaintree.learn.stages import collapse, empty_branches

# The books split any node of fractional rows. Without a floor, many blanks would multiply nodes
# without end.
LEAST_FRACTION = 0.01


def by_the_book(recipe: Recipe, settings: Settings) -> Recipe:
    """The recipe without what programs add to the books' algorithms."""
    # A plain gain ratio has no charge for the cuts tried, and no average gain to reach.
    config = recipe.config._replace(
        c45_thresholds=False, average_slack=math.inf, many_levels_ratio=math.inf
    )
    has_least_leaf = settings.min_samples_leaf not in {None, 1} or settings.min_weight_fraction_leaf
    if config.blends_blanks and not has_least_leaf:
        # C4.5's two rows a side stay for cuts alone: a plain ratio favours cutting off one row.
        config = config._replace(min_large_branches=0, min_samples_split=LEAST_FRACTION)
    stages = tuple(stage for stage in recipe.stages if stage is not collapse.collapse)
    recipe = replace(recipe, config=config, stages=stages, tie_keeps_split=True)
    if not config.branch_per_level:
        return recipe
    return replace(recipe, finisher=empty_branches.add, leaf_values=empty_branches.values)
