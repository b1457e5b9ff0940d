"""An option for each parameter of the estimators."""

from dataclasses import dataclass
from typing import Annotated, Literal

from gaintree.cli.groups import option
from gaintree.data.reading.options import match_names
from gaintree.data.values import some_names
from gaintree.errors import ParameterError
from gaintree.learn.settings import Algorithm, Criterion, Prune, Settings
from gaintree.tree.schema import Label, Schema

_LEARNING, _SIZE = "Learning", "The tree's size"
_USUAL = Settings()


@dataclass(frozen=True, kw_only=True)
class LearningOptions:
    """For any command that grows a tree."""

    algorithm: Annotated[
        Algorithm,
        option(
            _LEARNING,
            "auto (the best small tree), id3, c45 or cart.",
            "--algorithm",
            "-a",
            metavar="NAME",
        ),
    ] = _USUAL.algorithm
    criterion: Annotated[
        Criterion | None,
        option(
            _LEARNING,
            "gini, entropy, gain_ratio or squared_error, in place of the algorithm's own.",
            metavar="NAME",
        ),
    ] = None
    class_weight: Annotated[
        list[str] | None,
        option(_LEARNING, "balanced, or weights such as yes=3,no=1.", metavar="WEIGHTS"),
    ] = None
    max_features: Annotated[
        str | None,
        option(
            _LEARNING, "Columns tried at each node: a count, a fraction, sqrt or log2.", metavar="N"
        ),
    ] = None
    random_state: Annotated[
        int, option(_LEARNING, "Seeds the folds and the columns tried.", metavar="N")
    ] = 0
    n_jobs: Annotated[
        int | None, option(_LEARNING, "Threads; all cores unless given.", metavar="N")
    ] = None
    max_depth: Annotated[int | None, option(_SIZE, "The most tests on a path.", metavar="N")] = None
    max_leaf_nodes: Annotated[int | None, option(_SIZE, "The most leaves.", metavar="N")] = None
    min_samples_split: Annotated[
        str, option(_SIZE, "The fewest rows to split: a count or a fraction.", metavar="N")
    ] = str(_USUAL.min_samples_split)
    min_samples_leaf: Annotated[
        str | None, option(_SIZE, "The fewest rows in a leaf: a count or a fraction.", metavar="N")
    ] = None
    min_weight_fraction_leaf: Annotated[
        float, option(_SIZE, "The least share of all the weight in a leaf.", metavar="X")
    ] = _USUAL.min_weight_fraction_leaf
    min_impurity_decrease: Annotated[
        float, option(_SIZE, "The least that a split must gain.", metavar="X")
    ] = _USUAL.min_impurity_decrease
    prune: Annotated[
        Literal[Prune, "none"],
        option(
            _SIZE,
            "none, pessimistic, cost_complexity or reduced_error, in place of the algorithm's own.",
            metavar="NAME",
            show_default=False,
        ),
    ] = "default"
    ccp_alpha: Annotated[
        float | None,
        option(
            _SIZE,
            "The price of a leaf in cost-complexity pruning; cross-validated unless given.",
            metavar="X",
        ),
    ] = None
    confidence: Annotated[
        float, option(_SIZE, "For pessimistic pruning; lower prunes more.", metavar="X")
    ] = _USUAL.confidence

    def settings(self, schema: Schema) -> Settings:
        """These options as the learner takes them. The learner checks their ranges."""
        from gaintree.learn.recipes import RECIPES

        if schema.is_regression and not RECIPES[self.algorithm].suits_regression:
            raise ParameterError(
                f"{self.algorithm} learns classes only. Give --algorithm auto or cart, or "
                f"--task classification if the numbers of {schema.target.name!r} are classes."
            )
        leaf, features = self.min_samples_leaf, self.max_features
        named: dict[str | None, Literal["sqrt", "log2"] | None] = {
            "sqrt": "sqrt",
            "log2": "log2",
            None: None,
        }
        return Settings(
            algorithm=self.algorithm,
            criterion=self.criterion,
            prune=None if self.prune == "none" else self.prune,
            max_depth=self.max_depth,
            max_leaf_nodes=self.max_leaf_nodes,
            min_samples_split=_amount(self.min_samples_split, "--min-samples-split"),
            min_samples_leaf=None if leaf is None else _amount(leaf, "--min-samples-leaf"),
            min_weight_fraction_leaf=self.min_weight_fraction_leaf,
            min_impurity_decrease=self.min_impurity_decrease,
            max_features=named[features]
            if features in named
            else _amount(str(features), "--max-features"),
            ccp_alpha=self.ccp_alpha,
            confidence=self.confidence,
            class_weight=_class_weight(self.class_weight, schema),
            n_jobs=self.n_jobs,
            random_state=self.random_state,
        )


def _amount(text: str, name: str) -> int | float:
    """A count if it is written as one, else a fraction, as scikit-learn tells them apart."""
    try:
        return int(text) if text.strip().lstrip("+-").isdecimal() else float(text)
    except ValueError:
        raise ParameterError(f"{name} takes a number, not {text!r}.") from None


def _class_weight(
    given: list[str] | None, schema: Schema
) -> dict[Label, float] | Literal["balanced"] | None:
    if not given:
        return None
    if schema.is_regression:
        raise ParameterError("--class-weight needs classes. For regression, give --weight COL.")
    if given == ["balanced"]:
        return "balanced"
    classes = {str(label): label for label in schema.classes}
    weights = {}
    for entry in given:
        # A class may itself hold a comma or an equals sign, as <=50K does.
        for pair in [entry] if entry.rpartition("=")[0] in classes else entry.split(","):
            typed, _, weight = pair.rpartition("=")
            if not (found := match_names([typed], classes)):
                raise ParameterError(
                    f"--class-weight takes balanced or CLASS=WEIGHT, not {pair!r}. "
                    f"The classes are {some_names(schema.classes)}."
                )
            weights[classes[found[typed]]] = float(_amount(weight, "--class-weight"))
    return weights
