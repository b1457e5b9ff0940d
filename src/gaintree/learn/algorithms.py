"""The algorithms. Each is a recipe of choices over one grower, which settings may adjust."""

from dataclasses import replace

from gaintree.errors import ParameterError
from gaintree.learn.config import BY_NET_GAIN, BY_RATIO, J48_TIE, NO_LIMIT, Config
from gaintree.learn.criteria import CRITERIA, CRITERION_IDS
from gaintree.learn.leaf_values import shrunk_values
from gaintree.learn.learner import Recipe, Stage
from gaintree.learn.settings import Settings
from gaintree.learn.stages import (
    alpha_selection,
    collapse,
    cost_complexity,
    leaf_limit,
    pessimistic,
    reduced_error,
    subtree_raising,
)
from gaintree.learn.stages.snapping import snap_to_observed_values
from gaintree.learn.textbook import by_the_book
from gaintree.learn.thresholds import lower_values, round_numbers
from gaintree.messages import Message, Option

PRUNERS: dict[str | None, Stage] = {
    "pessimistic": pessimistic.prune,
    "reduced_error": reduced_error.prune,
    "early_stopping": reduced_error.stop_early,
    "cost_complexity": cost_complexity.prune,
}

_J48 = Config(
    branch_per_level=True,
    blends_blanks=True,
    c45_thresholds=True,
    tie=J48_TIE,
    size_slack=J48_TIE,
    average_slack=1e-3,
    many_levels_ratio=0.3,
    must_gain=True,
    min_errors=J48_TIE,
    min_large_branches=2,
    min_samples_leaf=2.0,
)

RECIPES = {
    "id3": Recipe(
        config=Config(branch_per_level=True, blends_blanks=True, integer_categories=True),
        criteria=("entropy", "gain_ratio", "gini", "squared_error"),
        stages=(leaf_limit.keep_best_first,),
        prune=None,
    ),
    "c45": Recipe(
        config=_J48,
        criteria=("gain_ratio", "entropy"),
        stages=(snap_to_observed_values, leaf_limit.keep_best_first, collapse.collapse),
        prune="pessimistic",
        own_pruners={"pessimistic": subtree_raising.prune},
        placement=lower_values,
    ),
    "cart": Recipe(
        config=Config(best_first=True, needs_events=True),
        criteria=("gini", "entropy", "squared_error", "poisson"),
        stages=(leaf_limit.keep_best_first,),
        prune="cost_complexity",
    ),
    "auto": Recipe(
        config=Config(ranking=BY_NET_GAIN, patience=2),
        criteria=("entropy", "gini", "squared_error", "poisson"),
        costs=alpha_selection.estimated_risks,
        has_variants=True,
        chance_bits=alpha_selection.CHANCE_BITS,
        stages=(leaf_limit.keep_least_risk,),
        prune="cost_complexity",
        own_pruners={
            None: collapse.drop_negligible_splits,
        },
        placement=round_numbers,
        leaf_values=shrunk_values,
    ),
}


def recipe_for(settings: Settings, *, regression: bool) -> Recipe:
    """The recipe of the settings' algorithm, with their criterion and pruning."""
    recipe = RECIPES[settings.algorithm]
    if settings.textbook:
        recipe = by_the_book(recipe, settings)
    if regression:
        _check_regression(settings, recipe)
    prune = _pruning(settings, recipe)
    criterion, config = _criterion(settings, recipe, regression=regression), recipe.config
    if criterion == "gain_ratio":
        config = config._replace(criterion=CRITERION_IDS["entropy"], ranking=BY_RATIO)
    else:
        config = config._replace(criterion=CRITERION_IDS[criterion], is_rate=criterion == "poisson")
    if prune is None and config.patience != NO_LIMIT:
        # Pruning would judge where splits that gain little lead. Without it, they are avoided.
        config = config._replace(patience=NO_LIMIT, avoids_negligible=True)
    needs_rows = prune in {"reduced_error", "early_stopping"}
    return replace(
        recipe,
        config=config,
        criterion=criterion,
        pruner=recipe.own_pruners.get(prune) or PRUNERS.get(prune),
        prune=prune,
        held_out=reduced_error.HELD_OUT if needs_rows and not settings.validation else None,
    )


def validation_notices(settings: Settings) -> list[Message]:
    """Says so if there are validation rows, and the pruning in force takes no account of them."""
    prune = _pruning(settings, RECIPES[settings.algorithm])
    is_unused = prune in {None, "pessimistic"} or settings.ccp_alpha is not None
    template = "The validation rows do not shape this tree. To prune on them, give {option}."
    notice = Message(template, option=Option("prune", "reduced_error", "early_stopping"))
    return [notice] if settings.validation and settings.prune and is_unused else []


def _criterion(settings: Settings, recipe: Recipe, *, regression: bool) -> str:
    for_numbers = {each.name for each in CRITERIA if not each.for_classes}
    suited = [name for name in recipe.criteria if (name in for_numbers) == regression]
    criterion = "entropy" if settings.criterion == "log_loss" else settings.criterion or suited[0]
    if criterion not in suited:
        raise ParameterError(
            "{given} does not suit {algorithm} for {task}. Use {suited}.",
            given=Option("criterion", settings.criterion),
            algorithm=settings.algorithm,
            task=Message("regression" if regression else "classes"),
            suited=Option("criterion", *suited),
        )
    return criterion


def _pruning(settings: Settings, recipe: Recipe) -> str | None:
    prune: str | None = settings.prune
    if prune == "default":
        prune = recipe.prune if settings.ccp_alpha is None else "cost_complexity"
    if settings.ccp_alpha and prune != "cost_complexity":
        raise ParameterError(
            "{alpha} applies to cost-complexity pruning, not to {prune}. Drop one.",
            alpha=Option("ccp_alpha"),
            prune=Option("prune", prune),
        )
    return prune


def _check_regression(settings: Settings, recipe: Recipe) -> None:
    if not recipe.suits_regression:
        template = "{algorithm} learns classes only. For regression use {others}."
        others = Option("algorithm", *(name for name in RECIPES if RECIPES[name].suits_regression))
        raise ParameterError(template, algorithm=settings.algorithm, others=others)
    if settings.prune == "pessimistic":
        template = "Pessimistic pruning counts wrong classes. For regression use {others}."
        others = Option("prune", "cost_complexity", "reduced_error", "early_stopping")
        raise ParameterError(template, others=others)
    for name in ("class_weight", "event", "costs"):
        if getattr(settings, name) is not None:
            template = "{option} applies to classes, not to regression."
            raise ParameterError(template, option=Option(name))
