"""Scores as text for a terminal, as tables for a notebook, and as JSON for a program."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from rich.cells import cell_len

from gaintree.messages import Message
from gaintree.show.columns import aligned, for_notebook, html_table
from gaintree.show.phrases import Phrases
from gaintree.show.wording import count_text, measure_text, percent_text, rows_text
from gaintree.tree.conditions import label_text
from gaintree.tree.scores import ClassScores, RegressionScores, Scores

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


@dataclass(frozen=True, repr=False)
class Evaluation:
    """A tree's scores on rows that it did not learn from. It prints and displays as tables.

    Attributes:
        leaves: Those of the saved tree, or of the tree learned from all the rows.
        n_folds: The folds whose answers were pooled; None for a test table.
        notices: What a reader of the scores should know.
    """

    algorithm: str
    leaves: int
    scores: Scores
    n_folds: int | None = None
    notices: tuple[Message, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Every figure, unrounded, as the command's JSON has it. One that is undefined is None."""
        scores = self.scores
        about = {
            "task": "regression" if isinstance(scores, RegressionScores) else "classification",
            "algorithm": self.algorithm,
            "leaves": self.leaves,
            "folds": self.n_folds,
            "rows": scores.rows,
        }
        if isinstance(scores, RegressionScores):
            names = ("rmse", "mae", "r2", "baseline_rmse", "baseline_mae")
            return about | {name: getattr(scores, name) for name in names}
        return about | {
            "accuracy": scores.accuracy,
            "baseline_accuracy": scores.baseline,
            "baseline_class": scores.majority,
            "classes": list(scores.classes),
            "precision": scores.precision,
            "recall": scores.recall,
            "support": scores.support.tolist(),
            "confusion": scores.confusion.tolist(),
        }

    def _tables(self) -> list["_Table"]:
        tables = [_headline([self])]
        if isinstance(self.scores, ClassScores):
            by_class = [["class", "precision", "recall", "rows"], *class_rows(self.scores)]
            tables += [_confusion(self.scores), _Table("", by_class)]
        return tables

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self._tables()))

    def _repr_html_(self) -> str:
        return for_notebook("".join(table.html() for table in self._tables()))


class Evaluations(tuple[Evaluation, ...]):
    """Several algorithms' scores on the same folds. They print and display side by side."""

    __slots__ = ()

    def to_dict(self) -> list[dict[str, Any]]:
        """The `to_dict` of each."""
        return [each.to_dict() for each in self]

    def __repr__(self) -> str:
        return str(_headline(self))

    def _repr_html_(self) -> str:
        return for_notebook(_headline(self).html())


class _Table(NamedTuple):
    """Rows under their headings. The first `n_texts` columns hold words, and the rest figures."""

    title: str
    rows: Sequence[Sequence[str]]
    n_texts: int = 1

    def __str__(self) -> str:
        lines = aligned(self.rows, right=range(self.n_texts, len(self.rows[0])))
        return "\n".join([self.title] * bool(self.title) + lines)

    def html(self) -> str:
        headings, *body = self.rows
        table = html_table(headings, body, (), right=range(self.n_texts, len(headings)))
        return f"<p><b>{html.escape(self.title.strip())}</b></p>{table}"


def _headline(evaluations: Sequence[Evaluation]) -> _Table:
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
    return _Table(f"{how} on {rows}\n", lines)


def _confusion(scores: ClassScores) -> _Table:
    if len(scores.classes) > MOST_IN_MATRIX:
        title = "Commonest mistakes (the JSON has the whole confusion matrix)"
        return _Table(title, [["actual", "predicted", "rows"], *mistake_rows(scores)], n_texts=2)
    names = headings = list(map(label_text, scores.classes))
    if needs_numbers(scores):
        headings = [str(number) for number in range(1, len(names) + 1)]
        names = [f"{number:>2} {name}" for number, name in enumerate(names, 1)]
    rows = zip(names, scores.confusion.tolist(), strict=True)
    body = [[name, *map(count_text, counts)] for name, counts in rows]
    return _Table("Confusion matrix", [["actual \\ predicted", *headings], *body])
