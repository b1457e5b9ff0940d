"""The words that only the report uses. It takes the rest from the shared phrases."""

from gaintree.catalogues import translate
from gaintree.messages import Message, Option, Variants
from gaintree.show.phrases import Language, Phrases
from gaintree.show.scores import GAINS_HEADINGS, HEADINGS

# A key follows this in its entry's context in the catalogues.
CONTEXT = "report: "
# The script fills in fields too, so they have no format.
WORDS = {
    # Headings
    "title": "Predicting {target}",
    "about": "Decision tree report",
    "tree": "Tree",
    "rules": "Rules",
    "scores": "Scores",
    "size": "Size and importance",
    "data": "Data",
    "needs script": "The tree and its rules need JavaScript.",
    "footer": "Made by gaintree. This page holds counts, not rows, and uses no network.",
    # Headline figures
    **{f"score {heading}": heading for heading in (*HEADINGS.values(), *GAINS_HEADINGS)},
    "RMSE": "RMSE",
    "validated": "Validated {score}",
    "against": "baseline {score}",
    "leaves heading": "Leaves",
    "depth": "depth {n}",
    "tested columns": "Columns tested",
    "of": "of {n}",
    # The tree
    "zoom in": "Zoom in",
    "zoom out": "Zoom out",
    "fit": "Fit",
    "unfold all": "Unfold all",
    "reset": "Reset",
    "fold": "Fold",
    "unfold": "Unfold",
    "hint": "Drag to pan, Ctrl + scroll to zoom. Arrow keys move, Enter folds, + and − zoom.",
    "node": "Selected node",
    "numbered": "node {n}",
    "root": "All rows",
    "tests": "Tests {column}",
    "answers": "Answers {answer}",
    "step": "Worked step",
    "see step": "Worked step ↓",
    "no step": (
        "Steps are worked out for the {n} nodes with the most rows, and this is not one of them."
    ),
    "step hint": (
        "Splits that are not in the tree may have their values hidden. fit {option} prints them."
    ),
    "lower": "(lower)",
    "higher": "(higher)",
    "group": "(group {n})",
    # The form
    "try": "Try a row",
    "try hint": "Fill in what you know, and the row's path lights up. The rest counts as blank.",
    "other value": "(any other value)",
    "clear": "Clear",
    "bad value": "Finish or clear {column}.",
    "blended": "A blank is shared among the branches, and their answers are blended.",
    "stayed": "{column} has no branch for this value, so the row gets that node's own answer.",
    # Rules
    "rules hint": (
        "One for each leaf, with figures from the training rows. Choose one to see its leaf."
    ),
    "filter": "Filter rules",
    "shown": "{shown} of {n} rules",
    "show more": "Show more",
    # Scores
    "folds": "{n}-fold cross-validation: each row was answered by a tree that never saw it.",
    "no scores": "There are too few rows to validate on.",
    "this tree": "This tree",
    "spread": "Standard deviation over the folds",
    "later rows": "On later rows",
    "gains": "Gains by tenths, likeliest rows first",
    "guess": "Always {answer}",
    "the mean": "the mean",
    "error left": "Error beside the baseline's",
    "confusion": "Confusion matrix",
    "mistakes": "Commonest mistakes",
    "actual": "actual",
    "predicted": "predicted",
    "class": "class",
    "precision": "precision",
    "recall": "recall",
    # The plots
    "pruning": "Pruning curve",
    "pruned": "Grew {grown}, pruned to {kept}.",
    "unpruned": "Grew {grown}, and pruned none.",
    "curve": "These errors chose the size, so they may flatter it; the scores above do not.",
    "advice": "The curve did not choose this size. It shows what {option} would keep.",
    "no curve": "There are no sizes to compare.",
    "suggested": "suggested",
    "error": "error",
    "kept": "kept",
    "importance": "Importance",
    "importance hint": "Each column's part of the fall in impurity, on the training rows.",
    "no importance": "No test lowers the impurity.",
    # Data
    "assumed": "What was read and assumed",
    "read": "Learned from {rows} of {file}, by the algorithm {algorithm}.",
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
    "step hint": Variants(command=Option("steps")),
    "advice": Option("prune", "cost_complexity"),
}


class Words(Phrases):
    """The shared phrases, and the report's own."""

    def __init__(self, lang: Language = None) -> None:
        super().__init__(lang)
        self._own = {key: translate(text, lang, CONTEXT + key) for key, text in WORDS.items()}
        for key, option in _OPTIONS.items():
            self._own[key] = self(key, option=Message("{it}", it=option).text(command=True))

    def __getitem__(self, key: str) -> str:
        return self._own.get(key) or super().__getitem__(key)

    def all(self) -> dict[str, str]:
        """The report's own words, for its script."""
        return self._own
