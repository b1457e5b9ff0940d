"""Scores as text for a terminal, as tables for a notebook, and as JSON for a program."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import stdev
from typing import Any, NamedTuple

import numpy as np
from rich.cells import cell_len

from gaintree.arrays import figures_without_noise
from gaintree.catalogues import translate
from gaintree.messages import Message, Option
from gaintree.show.columns import aligned, for_notebook, html_table
from gaintree.show.phrases import Phrases
from gaintree.show.wording import count_text, lift_text, measure_text, percent_text, rows_text
from gaintree.tree.conditions import label_text
from gaintree.tree.schema import Label
from gaintree.tree.scores import ClassScores, RegressionScores, Scores

# With more classes than this, a list of the commonest mistakes takes the matrix's place.
MOST_IN_MATRIX = 30
_MOST_MISTAKES = 20
# Class names that would make the matrix wider than this give way to numbers.
_WIDEST_HEADINGS = 72
_UNDEFINED = "-"
# Each figure's heading, by its name in JSON.
HEADINGS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "auc": "AUC",
    "ks": "KS",
    "average_precision": "avg precision",
    "log_loss": "log loss",
    "brier": "Brier",
    "cost": "cost",
    "deviance": "deviance",
    "deviance_explained": "explained",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}
_PERCENTAGES = {"accuracy", "balanced_accuracy", "deviance_explained"}
_AMOUNTS = {"cost", "deviance", "rmse", "mae"}
GAINS_HEADINGS = ("top", "events", "rate", "lift", "captured")
CLASS_HEADINGS = ("class", "precision", "recall", "rows")


class Shown(NamedTuple):
    """A figure as text, with the baseline's, and its standard deviation over the folds."""

    own: str
    baseline: str
    spread: str


def figures(evaluation: "Evaluation") -> dict[str, Shown]:
    """The headline scores, by their headings."""
    found, spread = evaluation.scores.figures, evaluation.spread
    if isinstance(evaluation.scores, ClassScores) and len(evaluation.scores.classes) <= 2:
        del found["balanced_accuracy"]
    return {
        HEADINGS[name]: Shown(*(_figure_text(name, it) for it in (*figure, spread.get(name))))
        for name, figure in found.items()
    }


def _figure_text(name: str, value: float | None) -> str:
    if value is None:
        return _UNDEFINED
    if name in _PERCENTAGES:
        return percent_text(value)
    return measure_text(value) if name in _AMOUNTS else f"{value:z.3f}"


def blank_notices(scores: Scores) -> list[Message]:
    """Says why a figure is blank, or stands for only some of the folds."""
    if isinstance(scores, RegressionScores):
        template = "The deviance is infinite, and blank: a rate of 0 was predicted for an event."
        return [Message(template)] if scores.deviance and scores.deviance.value is None else []
    n_folds, n_ranked = len(scores.tiers), sum(fold.has_both for fold in scores.tiers)
    if n_ranked == n_folds:
        return []
    if n_folds == 1:
        template = "AUC, KS and average precision are blank: they need both events and other rows."
        return [Message(template)]
    template = (
        "AUC, KS and average precision leave out the {n:,} of {total:,} folds that lack events or "
        "other rows ({option} for fewer)."
    )
    return [Message(template, n=n_folds - n_ranked, total=n_folds, option=Option("folds", ...))]


def gains_rows(scores: ClassScores) -> list[list[str]]:
    """The lines under `GAINS_HEADINGS`; none if nothing was ranked."""
    return [
        [
            percent_text(band.top),
            f"{band.events:,.1f}",
            percent_text(band.rate),
            lift_text(band.lift),
            percent_text(band.captured),
        ]
        for band in scores.gains
    ]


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


class Split(NamedTuple):
    """How a column parted the earlier rows from the later, whose least value is `first`."""

    column: str
    first: Label
    earlier_rows: float


@dataclass(frozen=True, repr=False)
class Evaluation:
    """A tree's scores on rows that it did not learn from. It prints and displays as tables.

    Attributes:
        leaves: Those of the saved tree, or of the tree learned from all the rows.
        by_fold: Each fold's own figures; none without cross-validation.
        group: The column whose equal values were kept in one fold.
        split: How the later rows were chosen, if they are the scored ones.
        later: The scores on later rows too, of a tree that tests a date.
        notices: What a reader of the scores should know.
        on_training_rows: Whether the tree has learned from the scored rows after all.
    """

    algorithm: str
    leaves: int
    scores: Scores
    by_fold: tuple[dict[str, float | None], ...] = ()
    group: str | None = None
    split: Split | None = None
    later: "Evaluation | None" = None
    notices: tuple[Message, ...] = ()
    on_training_rows: bool = False

    @property
    def n_folds(self) -> int | None:
        """The folds of cross-validation, if that was the method."""
        return len(self.by_fold) or None

    @property
    def spread(self) -> dict[str, float | None]:
        """Each figure's standard deviation over the folds that have it; None for fewer than two."""
        known = {
            name: [value for fold in self.by_fold if (value := fold[name]) is not None]
            for name in next(iter(self.by_fold), ())
        }
        return {name: stdev(values) if len(values) > 1 else None for name, values in known.items()}

    def to_dict(self) -> dict[str, Any]:
        """Every figure, unrounded, as the command's JSON has it. One that is undefined is None."""
        scores, found = self.scores, self.scores.figures
        about = {
            "task": "regression" if isinstance(scores, RegressionScores) else "classification",
            "algorithm": self.algorithm,
            "leaves": self.leaves,
            "folds": self.n_folds,
            "rows": scores.rows,
            **{name: figure.value for name, figure in found.items()},
            **{f"baseline_{name}": figure.baseline for name, figure in found.items()},
        }
        optional = {
            "exposure": isinstance(scores, RegressionScores) and scores.exposure,
            "on_training_rows": self.on_training_rows,
            "group": self.group,
            "split": self.split and self.split._asdict(),
            "spread": self.spread,
            "by_fold": list(map(dict, self.by_fold)),
            "later": self.later and self.later.to_dict(),
        }
        by_class = _by_class(scores) if isinstance(scores, ClassScores) else {}
        given = {name: value for name, value in optional.items() if value}
        return dict(figures_without_noise(about | by_class | given))

    def _tables(self) -> list["_Table"]:
        tables = [_headline([self])]
        if isinstance(self.scores, ClassScores):
            by_class = [[*map(translate, CLASS_HEADINGS)], *class_rows(self.scores)]
            tables += [_confusion(self.scores), _Table("", by_class)]
            if bands := gains_rows(self.scores):
                title = translate("Gains by tenths, likeliest rows first")
                tables.append(_Table(title, [[*map(translate, GAINS_HEADINGS)], *bands], n_texts=0))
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


def _by_class(scores: ClassScores) -> dict[str, Any]:
    found: dict[str, Any] = {"baseline_class": scores.majority}
    if scores.costs is not None:
        found["baseline_cost_class"] = scores.cheapest
    if scores.event is not None:
        gains = [band._asdict() for band in scores.gains] or None
        found |= {"event": scores.classes[scores.event], "gains": gains}
    return found | {
        "classes": list(scores.classes),
        "precision": scores.precision,
        "recall": scores.recall,
        "support": scores.support.tolist(),
        "confusion": scores.confusion.tolist(),
    }


class _Table(NamedTuple):
    """Rows under their headings. The first `n_texts` columns hold words, and the rest figures."""

    title: str
    rows: Sequence[Sequence[str]]
    n_texts: int = 1
    notes: Sequence[str] = ()

    def __str__(self) -> str:
        lines = aligned(self.rows, right=range(self.n_texts, len(self.rows[0])))
        notes = ["", *self.notes] if self.notes else []
        return "\n".join([self.title] * bool(self.title) + lines + notes)

    def html(self) -> str:
        headings, *body = self.rows
        table = html_table(headings, body, self.notes, right=range(self.n_texts, len(headings)))
        return f"<p><b>{html.escape(self.title.strip())}</b></p>{table}"


def _headline(evaluations: Sequence[Evaluation]) -> _Table:
    """Lines for each algorithm, and one for the baseline. All were scored on the same rows."""
    scores, shown = evaluations[0].scores, figures(evaluations[0])
    lines = [["", *map(translate, shown), translate("leaves")]]
    for each in evaluations:
        own, _, spread = zip(*figures(each).values(), strict=True)
        lines.append([label_text(each.algorithm or translate("tree")), *own, f"{each.leaves:,}"])
        if each.by_fold:
            lines.append(["  " + translate("sd over folds"), *spread, ""])
        if each.later:
            later = (it.own for it in figures(each.later).values())
            lines.append(["  " + translate("on later rows"), *later, ""])
    answer = label_text(scores.majority) if isinstance(scores, ClassScores) else Message("the mean")
    baseline = Message("baseline (always {answer})", answer=answer)
    lines.append([baseline, *(it.baseline for it in shown.values()), "1"])
    return _Table(f"{_method(evaluations[0])}\n", lines, notes=notes(scores, Phrases()))


def _method(evaluation: Evaluation) -> str:
    rows = rows_text(evaluation.scores.rows, Phrases())
    if split := evaluation.split:
        return Message(
            "Tested on {rows} with {column} from {first} on, after learning from the {earlier} "
            "before",
            rows=rows,
            column=label_text(split.column),
            first=label_text(split.first),
            earlier=rows_text(split.earlier_rows, Phrases()),
        )
    if evaluation.on_training_rows:
        return Message(
            "Scored on its own training rows ({rows}): expect worse on new ones", rows=rows
        )
    if not evaluation.n_folds:
        return Message("Tested on {rows}", rows=rows)
    method = Message("{n}-fold cross-validation on {rows}", n=evaluation.n_folds, rows=rows)
    if group := evaluation.group:
        return Message("{method}, grouped by {group}", method=method, group=label_text(group))
    return method


def notes(scores: Scores, say: Phrases) -> list[str]:
    """Which class the event is, and which answer the baseline's cost is that of."""
    found = []
    if isinstance(scores, ClassScores) and scores.event is not None:
        event, share = scores.classes[scores.event], scores.support[scores.event] / scores.rows
        found.append(say("scored event", event=label_text(event), share=percent_text(share)))
    if isinstance(scores, ClassScores) and scores.costs is not None:
        found.append(say("cheapest answer", answer=label_text(scores.cheapest)))
    return found


def _confusion(scores: ClassScores) -> _Table:
    if len(scores.classes) > MOST_IN_MATRIX:
        title = translate("Commonest mistakes (the JSON has the whole confusion matrix)")
        headings = [translate("actual"), translate("predicted"), translate("rows")]
        return _Table(title, [headings, *mistake_rows(scores)], n_texts=2)
    names = headings = list(map(label_text, scores.classes))
    if needs_numbers(scores):
        headings = [str(number) for number in range(1, len(names) + 1)]
        names = [f"{number:>2} {name}" for number, name in enumerate(names, 1)]
    rows = zip(names, scores.confusion.tolist(), strict=True)
    body = [[name, *map(count_text, counts)] for name, counts in rows]
    corner = translate("actual \\ predicted")
    return _Table(translate("Confusion matrix"), [[corner, *headings], *body])
