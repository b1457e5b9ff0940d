"""Scores as text for a terminal, and as JSON for a program."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.cells import cell_len

from gaintree.show.columns import aligned
from gaintree.show.phrases import Phrases
from gaintree.show.wording import count_text, measure_text, percent_text, rows_text
from gaintree.tree.conditions import label_text
from gaintree.tree.scores import ClassScores, Evaluation, RegressionScores, Scores

# With more classes than this, a list of the commonest mistakes takes the matrix's place.
MOST_IN_MATRIX = 30
_MOST_MISTAKES = 20
# Class names that would make the matrix wider than this give way to numbers.
_WIDEST_HEADINGS = 72
_UNDEFINED = "-"


def figures(scores: Scores) -> dict[str, tuple[str, str]]:
    """Each headline score by name, with its baseline's."""
    if isinstance(scores, ClassScores):
        return {"accuracy": (percent_text(scores.accuracy), percent_text(scores.baseline))}
    return {
        "RMSE": (measure_text(scores.rmse), measure_text(scores.baseline_rmse)),
        "MAE": (measure_text(scores.mae), measure_text(scores.baseline_mae)),
        "R²": (_UNDEFINED,) * 2 if scores.r2 is None else (f"{scores.r2:z.3f}", "0.000"),
    }


def class_rows(scores: ClassScores) -> list[list[str]]:
    """Each class's name, precision, recall and rows."""
    return [
        [
            label_text(label),
            *(_UNDEFINED if share is None else percent_text(share) for share in shares),
            count_text(rows),
        ]
        for label, rows, *shares in zip(
            scores.classes, scores.support.tolist(), scores.precision, scores.recall, strict=True
        )
    ]


def mistake_rows(scores: ClassScores) -> list[list[str]]:
    """The commonest mistakes: the actual class, the predicted one, and the rows."""
    wrong = scores.confusion - np.diag(scores.confusion.diagonal())
    ranked = np.argsort(-wrong, axis=None, kind="stable")[:_MOST_MISTAKES]
    return [
        [*(label_text(scores.classes[at]) for at in pair), count_text(wrong[pair])]
        for pair in zip(*np.unravel_index(ranked, wrong.shape), strict=True)
        if wrong[pair]
    ]


def needs_numbers(scores: ClassScores) -> bool:
    """Whether the classes' names are too wide to head the matrix's columns."""
    return sum(cell_len(label_text(each)) + 2 for each in scores.classes) > _WIDEST_HEADINGS


def evaluation_text(evaluation: Evaluation) -> str:
    """The headline scores beside the baseline; for classes, also the matrix and each class."""
    scores = evaluation.scores
    parts = [comparison_text([evaluation])]
    if isinstance(scores, ClassScores):
        heading = ["class", "precision", "recall", "rows"]
        parts += [_confusion_text(scores), _table([heading, *class_rows(scores)])]
    return "\n\n".join(parts)


def comparison_text(evaluations: Sequence[Evaluation]) -> str:
    """A line for each algorithm, and one for the baseline. All were scored on the same rows."""
    scores, n_folds = evaluations[0].scores, evaluations[0].n_folds
    rows, baselines = rows_text(scores.rows, Phrases()), figures(scores)
    answer = label_text(scores.majority) if isinstance(scores, ClassScores) else "the mean"
    lines = [
        ["", *baselines, "leaves"],
        *(
            [
                label_text(each.algorithm or "tree"),
                *(own for own, _ in figures(each.scores).values()),
                f"{each.leaves:,}",
            ]
            for each in evaluations
        ),
        [f"baseline (always {answer})", *(baseline for _, baseline in baselines.values()), "1"],
    ]
    how = "Tested" if n_folds is None else f"{n_folds}-fold cross-validation"
    return f"{how} on {rows}\n\n{_table(lines)}"


def _confusion_text(scores: ClassScores) -> str:
    if len(scores.classes) > MOST_IN_MATRIX:
        lines = aligned([["actual", "predicted", "rows"], *mistake_rows(scores)], right={2})
        return "\n".join(["Commonest mistakes (--format json has the confusion matrix)", *lines])
    names = headings = list(map(label_text, scores.classes))
    if needs_numbers(scores):
        headings = [str(number) for number in range(1, len(names) + 1)]
        names = [f"{number:>2} {name}" for number, name in enumerate(names, 1)]
    rows = zip(names, scores.confusion.tolist(), strict=True)
    body = [[name, *map(count_text, counts)] for name, counts in rows]
    return "Confusion matrix\n" + _table([["actual \\ predicted", *headings], *body])


def _table(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(aligned(rows, right=range(1, len(rows[0]))))


def evaluation_json(evaluation: Evaluation) -> dict[str, Any]:
    """Every figure, unrounded. One that is undefined is None."""
    scores = evaluation.scores
    about = {
        "task": "regression" if isinstance(scores, RegressionScores) else "classification",
        "algorithm": evaluation.algorithm,
        "leaves": evaluation.leaves,
        "folds": evaluation.n_folds,
        "rows": scores.rows,
    }
    if isinstance(scores, RegressionScores):
        names = ("rmse", "mae", "r2", "baseline_rmse", "baseline_mae")
        return about | {name: getattr(scores, name) for name in names}
    return about | {
        "accuracy": scores.accuracy,
        "baseline_accuracy": scores.baseline,
        "baseline_class": scores.majority,
        "classes": scores.classes,
        "precision": scores.precision,
        "recall": scores.recall,
        "support": scores.support.tolist(),
        "confusion": scores.confusion.tolist(),
    }
