"""Charts that take more learning: how a fit does on held-out rows, and at other sizes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, get_args

from gaintree.errors import DataError, ParameterError
from gaintree.files import PathLike
from gaintree.learn import fitting
from gaintree.messages import Option
from gaintree.show.checks import check_choice
from gaintree.show.labelling import labelled
from gaintree.show.phrases import Phrases
from gaintree.show.picture import Captions, Options, Picture, file_kind, subjects
from gaintree.show.picture.performance import size_chart
from gaintree.tree.results import PruningPath
from gaintree.workflow.experiment import Experiment

FitChart = Literal["gains", "calibration", "size"]


def fit_chart(
    experiment: Experiment,
    fitted: fitting.FitResult,
    name: FitChart,
    path: PathLike | None,
    method: Mapping[str, Any],
    captions: Captions,
) -> Picture:
    """One chart, written to any `path`. `method` has the keywords that choose the tested rows."""
    check_choice("name", name, get_args(FitChart))
    options = Options(**captions)
    say, shown = Phrases(options.lang), labelled(fitted.model, options.labels, options.class_labels)
    if path is not None:
        file_kind(path)
    if not fitted.is_learned:
        raise ParameterError(
            "This chart learns the tree again, which cannot replay edits, a refit or a saved tree. "
            "Chart it on other rows, with tree.plot(chart=..., data=...)."
        )
    if name == "size":
        for option in (each for each, value in method.items() if value is not None):
            template = "The size chart has pruning's own held-out rows. Drop {option}."
            raise ParameterError(template, option=Option(option))
        if (sizes := validated_sizes(experiment, fitted)) is None:
            raise DataError("There are too few rows or splits to compare sizes. Give more rows.")
        scene = size_chart(shown, sizes, say, is_kept=sizes is fitted.pruning_path)
    else:
        subjects.require_ranking(shown)
        found = experiment.evaluate(model=fitted.model, **method)
        tested = {say["later rows" if found.split else "held-out rows"]: found.scores}
        scene = subjects.ranking_chart(shown, name, tested, say)
    picture = Picture(subjects.titled(scene, options.title))
    if path is not None:
        picture.save(path)
    return picture


def validated_sizes(experiment: Experiment, fitted: fitting.FitResult) -> PruningPath | None:
    """The sizes that pruning compared; or for a tree that was sized otherwise, that it would."""
    validating = replace(experiment.settings, prune="cost_complexity", ccp_alpha=None)
    return fitted.pruning_path or fitting.fit_table(experiment.table, validating).pruning_path
