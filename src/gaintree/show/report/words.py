"""The words that only the report uses. It takes the rest from the shared phrases.

In a sentence, `**this**` is bold, and `[this](key)` opens the explanation of a term.
"""

import re

from markupsafe import Markup, escape

from gaintree.catalogues import translate
from gaintree.messages import Message, Option
from gaintree.show.phrases import Language, Phrases
from gaintree.show.report.terms import TERMS
from gaintree.show.scores import GAINS_HEADINGS, HEADINGS

# A key follows this in its entry's context in the catalogues.
CONTEXT = "report: "
# The script fills in these, so their fields have no format.
SCRIPT_WORDS = {
    "fold": "Fold",
    "unfold": "Unfold",
    "root": "All rows",
    "tests": "Tests {column}",
    "answers": "Answers {answer}",
    "more classes": "and {n} more classes",
    "edit split": "This question was chosen by hand.",
    "edit cut": "The branches below were cut by hand.",
    "edit grow": "The branches below were grown on request.",
    "no step": (
        "Steps are worked out for the {n} nodes with the most rows, and this is not one of them."
    ),
    "try hint": "Fill in what you know, and the row's path lights up. The rest counts as blank.",
    "bad value": "Finish or clear {column}.",
    "bad number": "{column} cannot be read. Write {example}.",
    "blank seen": "{column} is blank, so it goes where blanks went in training: {branch}.",
    "blank unseen": (
        "{column} is blank. Training had no blanks here, so it takes the larger branch: {branch}."
    ),
    "blank shared": "{column} is blank, so the answers of all its branches are blended.",
    "value not binary": "Training saw only 0 and 1 in {column}. This value is taken as {branch}.",
    "value unseen": (
        "Training never saw this {column} here, so it takes the larger branch: {branch}."
    ),
    "stayed": "{column} has no branch for this value, so the row gets that node's own answer.",
    "shown": "{shown} of {n} segments",
}
_FINDINGS = {
    "what": "What is predicted",
    "predicts event": "This [tree](tree) predicts how likely **{target}** is to be **{event}**.",
    "predicts classes": "This [tree](tree) predicts **{target}**, which has {n} classes.",
    "predicts number": "This [tree](tree) predicts the number **{target}**.",
    "predicts rate": "This [tree](tree) predicts **{target}** per unit of [exposure](exposure).",
    "overall event": "In training, that was so in **{figure}** of rows: {n} of {rows}.",
    "overall number": "Its mean over the {rows} training rows is **{figure}**.",
    "overall rate": "In training, the rate was **{figure}**: {n} in an exposure of {rows}.",
    "commonest": "The commonest is **{answer}**, with **{share}** of the training rows.",
    "sorts rows": "The tree sorts rows into **{n}** [segments](segment).",
    "was edited": "It was edited by hand at {nodes}, marked ✎.",
    "was refitted": "Its figures were counted again on other rows than chose its questions.",
    "has weights": (
        "A [weighted](weights) percentage is not how often something comes about: read the counts."
    ),
    "no finding": "No segments were found",
    "no split held": (
        "**No split held up.** Each one that was found could well be chance, so every "
        "row gets the same prediction."
    ),
    "no split made": "**The tree has no split**, so every row gets the same prediction.",
    "what to try": (
        "Check that {target} is the column to predict. Then try more rows, columns that bear on "
        "it, or looser limits on the tree's size."
    ),
    "force a split": "To see the splits that did not hold, give {option}.",
    "stands out": "What stands out",
    "one segment": "segment {nodes}",
    "some segments": "segments {nodes}",
    "cases of": "cases of {target} = {event}",
    "highest event": (
        "In training, **{share}** of the rows held **{figure}** of all {subject}. They are in "
        "{nodes}."
    ),
    "highest rate": (
        "In training, **{share}** of the exposure held **{figure}** of all {subject}. It is in "
        "{nodes}."
    ),
    "highest number": (
        "In training, **{share}** of the rows had a mean {subject} of **{figure}**. They are in "
        "{nodes}."
    ),
    "largest hold": "**{share}** of the training rows are in {nodes}.",
    "one answer": "Every segment's answer is {answer}, so go by the rates, not the answers.",
    "holds": "How well it holds",
    "on folds": "It was tried on rows kept back from learning, by [cross-validation](validation).",
    "on later": (
        "It tests a date, which may flatter it, so it was also tried on the latest rows by "
        "{column}."
    ),
    "on test": "It was tried on the {rows} of {file}.",
    "on given": "It was tried on the {rows} of {file}, **which it may have learned from**.",
    "event there": "There, {figure} of rows were {subject}.",
    "rate there": "There, the rate was {figure}.",
    "number there": "There, the mean was {figure}.",
    "found in rows": (
        "The {top} of rows that it ranked highest held **{share}** of all {subject}, where a "
        "random pick would hold {top}."
    ),
    "found in exposure": (
        "The {top} of exposure that it ranked highest held **{share}** of all {subject}, where a "
        "random pick would hold {top}."
    ),
    "was right": (
        "Its answer was right for **{own}** of rows; always answering {answer} gives {baseline}."
    ),
    "was costly": (
        "Its mistakes [cost](cost) **{own}** per row; always answering {answer} costs {baseline}."
    ),
    "was off": (
        "Its predictions were off by **{own}** on average; guessing those rows' own mean is off "
        "by {baseline}."
    ),
    "no scores": "There are too few rows to validate on.",
    "none moved": "No segment [moved](moved) by more than chance in {file}.",
    "take care": "Take care",
    "leaks": "There may be a [leak](leak). {notice}",
    "is weak": (
        "**The tree did little or no better than guessing** ({trial}). Do not act on its segments."
    ),
    "is far off": (
        "**The predictions missed by more than the rows' own average would** ({trial}). Do not "
        "rely on their figures."
    ),
    "some moved": "In {file}, the outcome has [moved](moved) by more than chance in {nodes}.",
    "mix shifted": (
        "The mix of rows has changed: segment {node} was {before} of training, and is **{after}** "
        "of {file}. The [stability index](stability) is {index}."
    ),
    "leading": "The segments that matter most",
    "of rows": "{share} of all",
    "in training": "In training, unweighted: **{figure}**",
    "in test": "In {file}: **{figure}** of {size}",
}
WORDS = {
    **SCRIPT_WORDS,
    **_FINDINGS,
    **{f"term {key}": text for key, text in TERMS.items()},
    # Headings
    "title": "Predicting {target}",
    "about": "Decision tree report",
    "beside": "tested on {file}",
    "findings": "Findings",
    "segments": "Segments",
    "charts": "Charts",
    "tree": "Tree",
    "scores": "Scores",
    "size": "Size and importance",
    "data": "Data",
    "terms": "Terms",
    "explain": "What does this mean?",
    "footer": "Made by gaintree. This page holds counts, not rows, and uses no network.",
    # Segments
    "segments hint": "A row is in the [segment](segment) whose [rule](rule) it meets.",
    "node heading": "node",
    "rule heading": "rule",
    "answer heading": "answer",
    "per exposure": "{target} per unit of exposure",
    "predicted number": "predicted {target}",
    "probability": "probability",
    "probability of": "probability of {answer}",
    "weighted": "weighted {figure}",
    "cases": "cases",
    "right": "right",
    "spread heading": "spread",
    "share": "share",
    "actual rate": "actual rate",
    "actual mean": "actual mean",
    "interval": "likely range",
    "moved mark": "moved",
    "filter": "Rule contains",
    "any answer": "any",
    "least rows": "Least rows",
    "least exposure": "Least exposure",
    "show more": "Show more",
    # Charts
    "gains title": "How much does the top of the ranking catch?",
    "gains hint": "The higher a curve of [gains](gains) rises above the diagonal, the better.",
    "calibration title": "Can the predictions be taken at face value?",
    "calibration hint": "Dots near the diagonal mean good [calibration](calibration).",
    # The tree
    "tree hint": (
        "Start at the top, and follow the branch that fits. Each box is a [node](node); the "
        "coloured ones are [segments](segment)."
    ),
    "rate hint": "A box gives its [prediction](prediction), its [lift](lift) and its cases.",
    "number hint": "A box gives its [prediction](prediction); ± is the [spread](sd) of its rows.",
    "class hint": "A segment's box counts the rows that its answer is [right](right) for.",
    "outline": "The tree, node by node",
    "zoom in": "Zoom in",
    "zoom out": "Zoom out",
    "fit": "Fit",
    "unfold all": "Unfold all",
    "reset": "Reset",
    "hint": "Drag to pan, Ctrl + scroll to zoom. Arrow keys move, Enter folds, + and − zoom.",
    "touch hint": "Swipe sideways or use two fingers to move the tree. Pinch to zoom.",
    "node": "Selected node",
    "step": "Worked step",
    "see step": "Worked step ↓",
    "about step": (
        "For analysts: how each column would lower the selected node's [impurity](impurity), and "
        "what [pruning](pruning) decided."
    ),
    "lower": "(lower)",
    "higher": "(higher)",
    "group": "(group {n})",
    "try": "Try a row",
    "other value": "(any other value)",
    "clear": "Clear",
    # Scores
    **{f"score {heading}": heading for heading in (*HEADINGS.values(), *GAINS_HEADINGS)},
    "trial folds": "Cross-validation",
    "trial later": "Latest rows",
    "trial given": "Rows given",
    "folds": "{n}-fold cross-validation: each row was answered by a tree that never saw it.",
    "given": (
        "These figures are of the rows given, not of unseen ones. If the tree learned from them, "
        "expect worse on new rows; {option} scores it on another table."
    ),
    "this tree": "This tree",
    "baseline": "Baseline",
    "spread": "± is the standard deviation over the folds.",
    "gains": "Gains by tenths, likeliest rows first",
    "confusion": "Confusion matrix",
    "mistakes": "Commonest mistakes",
    "by class": "Each class",
    "new class": "(new class {n})",
    "actual": "actual",
    "predicted": "predicted",
    "class": "class",
    "precision": "precision",
    "recall": "recall",
    # The size
    "pruning": "Pruning curve",
    "pruned": "Grew {grown}, pruned to {kept}.",
    "unpruned": "Grew {grown}, and pruned none.",
    "curve": "These errors chose the size, so they may flatter it; the scores above do not.",
    "advice": "The curve did not choose this size. It shows what {option} would keep.",
    "no curve": "There are no sizes to compare.",
    "importance": "Importance",
    "importance hint": "Each column's part of the fall in [impurity](impurity), in training.",
    "no importance": "No test lowers the impurity.",
    # Data
    "assumed": "What was read and assumed",
    "read": "Learned from {rows} of {file}, by the algorithm {algorithm}.",
    "read for": "The tree was saved or edited. It was given {rows} of {file}.",
    "options": "Options given",
    "columns": "Columns",
    "column heading": "column",
    "read as": "read as",
    "blanks": "blanks",
    "tested": "tested",
    "kind number": "numbers",
    "kind date": "dates",
    "kind datetime": "dates with times",
    "kind category": "{n} categories",
    "kind ordered": "{n} ordered categories",
}
# The page words options as the command does, whoever asks for it.
_OPTIONS = {
    "advice": Option("prune", "cost_complexity"),
    "force a split": Option("prune", None),
    "given": Option("test", ...),
}


class Words(Phrases):
    """The shared phrases, and the report's own.

    Attributes:
        terms: The id of the explanation of each term that has been marked so far.
    """

    def __init__(self, lang: Language = None) -> None:
        super().__init__(lang)
        self.terms: dict[str, str] = {}
        self._own = {key: translate(text, lang, CONTEXT + key) for key, text in WORDS.items()}
        for key, option in _OPTIONS.items():
            self._own[key] = self(key, option=Message("{it}", it=option).text(command=True))

    def __getitem__(self, key: str) -> str:
        return self._own.get(key) or super().__getitem__(key)

    def html(self, key: str, /, **fields: object) -> Markup:
        """A sentence with its bold words and its terms. The fields stay text."""
        text = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", str(escape(self[key])))
        text = re.sub(r"\[(.+?)\]\((.+?)\)", lambda it: self.term(it[2], it[1]), text)
        return Markup(text).format(**fields)  # noqa: S704 - the template was escaped

    def term(self, key: str, text: str = "") -> Markup:
        """`text`, or else a question mark, as a button that opens a term's explanation."""
        target = self.terms.setdefault(key, f"term-{len(self.terms)}")
        if text:
            return Markup('<button class="term" popovertarget="{}">{}</button>').format(
                target, text
            )
        button = Markup('<button class="help" popovertarget="{}" aria-label="{}">?</button>')
        return button.format(target, self["explain"])
