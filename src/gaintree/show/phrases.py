"""Every word that printouts use. The catalogues translate them."""

from typing import TYPE_CHECKING, Literal

from gaintree.catalogues import LANGUAGES, translate
from gaintree.show.checks import checked_language

# None is the language of the command, or of `GAINTREE_LANG`.
if TYPE_CHECKING:
    Language = str | None
else:
    Language = Literal[LANGUAGES] | None

# Templates for `str.format`. A key is its entry's context in the catalogues.
PHRASES = {
    # Figures
    "row": "{n} row",
    "rows": "{n} rows",
    "leaf": "{n} leaf",
    "leaves": "{n} leaves",
    "more": "+{n:,} more",
    "moments": "mean {mean}, sd {sd}",
    "out of": "{n} of {total}",
    "event": "{n} event",
    "events": "{n} events",
    "exposure": "exposure {n}",
    "rate": "rate",
    "rate of": "rate of {event}",
    "weights in force": (
        "Class weights ({weights}) are in the percentages, but not in counts or lifts."
    ),
    "smoothed": "Predictions are smoothed, so they differ from the rows' own figures beside them",
    "increasing": "The prediction of {target} never falls as these rise: {columns}.",
    "decreasing": "The prediction of {target} never rises as these rise: {columns}.",
    "pooled": "Leaves are pooled where their own figures would go the other way.",
    "costs in force": "Costs ({costs}) choose each answer: the one of least expected cost.",
    "cut-off": "Costs ({costs}) make the answer {event} where its rate is above {rate}.",
    "cost of missing": "{cost} for missing {actual}",
    "cost of answer": "{cost} for taking {actual} as {answer}",
    "comma": ", ",
    "colon": ": ",
    "remark": "{text} ({remark})",
    # The summary of a fit
    "size": "{leaves}, depth {depth:,} ({algorithm})",
    "by hand": "written by hand",
    "edited": "Edited by hand: {edits}",
    "edit: split": "split node {n}",
    "edit: cut": "cut node {n}",
    "edit: grow": "grew below node {n}",
    "refitted": "Refitted: its counts and values are of other rows than chose its tests",
    "pruned": "Grew {grown}, pruned to {n:,}{how}",
    "stopped early": "Stopped early; the full tree has {grown}",
    "by folds": " by {n}-fold cross-validation ({figure})",
    "by hold-out": " on held-out rows ({figure})",
    "by teacher": " by a teacher's predictions, and checked on held-out rows ({figure})",
    "error rate": "error {figure}",
    "rmse": "RMSE {figure}",
    "mean deviance": "deviance {figure}",
    "log loss": "log loss {figure}",
    "smaller trees": "Smaller trees, validated; give {limit.name} ({limit.flag}) for one:",
    "under limit: validated": (
        "Fewer than the {n:,} leaves allowed: more did worse on held-out rows"
    ),
    "under limit: no gain": (
        "Fewer than the {n:,} leaves allowed: no other split gained enough within the limits on "
        "depth and leaf size"
    ),
    "one leaf: validated": "One leaf: no split did better on held-out rows than chance would",
    "one leaf: no split": (
        "One leaf: no split was possible within the limits, or none gains anything"
    ),
    "split anyway": (
        'To split anyway, give algorithm="id3" or prune="none" (-a id3 or {prune.flag} none)'
    ),
    "split anyway: numbers": 'To split anyway, give prune="none" ({prune.flag} none)',
    "importance": "Importance: {columns}",
    "and more": "and {n:,} more",
    "training accuracy": "Training accuracy: {figure}",
    "training deviance": "Training deviance: {figure}",
    "explained": "{part} explained",
    "training rmse": "Training RMSE: {figure}",
    "validation accuracy": "Validation accuracy: {figure}",
    "validation deviance": "Validation deviance: {figure}",
    "validation rmse": "Validation RMSE: {figure}",
    "pruned on them": "{score}, on the rows that pruned it",
    "expect worse": "{score}; expect worse on new rows",
    # Scores
    "scored event": "The event is {event}: {share} of these rows.",
    "cheapest answer": "The baseline's cost is that of the cheapest constant answer, {answer}.",
    # Conditions
    "in": "{column} in {levels}",
    "not in": "{column} not in {levels}",
    "is blank": "{column} is blank",
    "is not blank": "{column} is not blank",
    "or blank": "{condition} or blank",
    # Rules
    "if": "if {conditions}",
    "and": " and ",
    "always": "always",
    "then": "then {answer}",
    "if heading": "if",
    "then heading": "then",
    "rows heading": "rows",
    "events heading": "events",
    "exposure heading": "exposure",
    "support": "support",
    "confidence": "confidence",
    "lift": "lift",
    "sd": "sd",
    "no rules": "No leaf answers that class, or is above its base rate.",
    "rules left out": "{n:,} more rules: print them, or take a slice.",
    "blanks are shared": (
        "A row with a blank in a tested column is shared among the rules that it might meet."
    ),
    # One row
    "test": "Test",
    "this row": "This row",
    "start": "(start)",
    "blank": "blank",
    "known": "not blank",
    "weight": "weight {weight}",
    "unseen": "unseen in training",
    "unlisted": "unseen at this node",
    "larger branch": "so the larger branch",
    "no branch": "{column} has no such branch",
    "probabilities": "Probabilities",
    "answer": "Answer",
    # Questions
    "how to answer": "Answer each question. If you don't know, type ? or just press Enter.",
    "number": "a number",
    "date": "a date, such as 2024-01-31",
    "datetime": "a time, such as 2024-01-31 09:30",
    "unreadable": "{value} does not fit this question. Try again, or type ? if you don't know.",
    "not a choice": "Training never saw {value}. Type it again to use it anyway.",
    "input ended": "The input ended before the question about {column} was answered.",
    # Pictures
    "folded": "{hidden:,} of {total:,} leaves folded",
    "box entropy": "entropy {figure}",
    "box gini": "Gini {figure}",
    "box variance": "variance {figure}",
    "box gain": "gain {figure}",
    # Charts
    "regions chart": "Decision regions",
    "rows drawn": "Rows drawn: {n:,} of {total:,}.",
    "later rows": "Later rows",
    "new rows": "New rows",
    "gains chart": "Gains chart",
    "calibration chart": "Calibration chart",
    "size chart": "Error by size of tree",
    "training": "Training",
    "held-out rows": "Held-out rows",
    "top rows": "Share of rows, highest prediction first",
    "top exposure": "Share of exposure, highest rate first",
    "share found": "Share found: {subject}",
    "in top": "{share} in the top {top}",
    "at random": "At random",
    "predicted of": "Predicted: {subject}",
    "actual of": "Actual: {subject}",
    "as predicted": "As predicted",
    "weights tilt": "Class weights tilt the predictions, not the actual rates",
    "dots by rows": "A larger dot has more rows",
    "dots by exposure": "A larger dot has more exposure",
    "leaves axis": "Leaves",
    "error axis": "Error rate (lower is better)",
    "log loss axis": "Log loss (lower is better)",
    "rmse axis": "RMSE (lower is better)",
    "deviance axis": "Deviance (lower is better)",
    "size kept": "Kept: {leaves}, {figure}",
    "size suggested": "Suggested: {leaves}, {figure}",
    # Worked steps: terms
    "entropy": "entropy",
    "entropy left": "conditional entropy",
    "entropy gain": "information gain",
    "gini": "Gini impurity",
    "gini left": "Gini index",
    "gini gain": "Gini gain",
    "variance": "variance",
    "variance left": "remaining variance",
    "variance gain": "variance reduction",
    "poisson": "Poisson impurity",
    "poisson left": "remaining impurity",
    "poisson gain": "Poisson gain",
    "sd reduction": "sd reduction",
    "split information": "split information",
    "gain ratio": "gain ratio",
    "search cost": "search cost",
    "net gain": "net gain",
    "known share": "known share",
    "column": "column",
    "branch": "branch",
    "mean": "mean",
    "list": ", ",
    "last of list": "{others} and {last}",
    # Worked steps: the method
    "method": (
        "Worked steps for {target} ({algorithm}). The column with the highest {term} wins a node."
    ),
    "least gini index": "That is the column with the lowest Gini index.",
    "about cost": (
        "Net gain is gain less a search cost, which grows with a column's number of splits."
    ),
    "about teacher: classes": (
        "Splits are chosen on a teacher's predictions, not on the rows' own classes. The "
        "teacher is a small boosted model of the same rows, and y is its log-odds of {it}."
    ),
    "about teacher: numbers": (
        "Splits are chosen on a teacher's predictions, y, not on the rows' own targets. The "
        "teacher is a small boosted model of the same rows."
    ),
    "about teacher: rates": (
        "Splits are chosen on a teacher's predictions. The teacher is a small boosted model of the "
        "same rows, and y is the logarithm of its rate. A row's weight is its exposure."
    ),
    "taught alpha": (
        "Pruning's price of a leaf, α, is in what the teacher expects a split to save. It was "
        "checked on held-out rows."
    ),
    "teacher": "The teacher's predictions",
    "about blanks": "In split information, a column's blanks count as one more branch.",
    "about rates": (
        "A row has exposure w and rate y. Poisson impurity is half the deviance per unit of w."
    ),
    "about not allowed": (
        "A split that is not allowed breaks a limit, such as the least rows in a branch."
    ),
    "about sds": "The reduction in standard deviation is shown too. It may rank columns otherwise.",
    "about monotone": "Cuts that go the wrong way are passed over in monotone columns: {columns}.",
    "about weights": "Rows are counted by their weights.",
    "about held out": "Held out for pruning, and not counted below: {rows}.",
    "alpha by folds": "Pruning's price of a leaf, α, was chosen by {n}-fold cross-validation.",
    "alpha by hold-out": "Pruning's price of a leaf, α, was chosen on held-out rows.",
    "nodes left out": "Not shown: {n:,} of the tree's {total:,} nodes.",
    "removed left out": "Not shown: {n:,} of the nodes that pruning removed.",
    "how to see more": (
        "To see more, give {depth.name} or {node.name} ({depth.flag} or {node.flag})."
    ),
    # Worked steps: a node's search
    "node": "Node {n}",
    "removed node": "Removed by pruning",
    "root": "the root",
    "column working": "Column {column}",
    "best cut": "The best cut is between {low} and {high}, at {threshold}.",
    "best grouping": "The best grouping gives these branches.",
    "shared blanks": "Blank in {rows}: left out of these counts, then shared among the branches.",
    "branches left out": "Branches not listed: {n:,}.",
    "columns left out": "Columns that did no better, and are not listed: {n:,}.",
    "redacted": (
        "This page leaves out the values of untested columns, and thresholds that are not in the "
        "tree. gaintree fit {option} prints them."
    ),
    "row numbers": "row numbers",
    "threshold": "threshold",
    "grouping": "grouping",
    "squared error": "squared error",
    "not allowed": "not allowed",
    "wrong way": "wrong way",
    "winner": "best",
    "tied": "tied",
    "ruled out": "Ruled out, {reason}: {columns}.",
    "one value": "with only one value or none here",
    "no split": "with no split into branches large enough",
    "no split of events": "with no split that leaves both branches enough exposure and events",
    "no monotone split": "with no cut that goes the right way into branches large enough",
    "not drawn": "not drawn by max_features",
    "not worth cost": "gain not above its cost",
    "below average": "gain below average",
    "negligible": "next to no gain",
    "redrawn": "No column that max_features drew could split the node, so all were tried.",
    "average gain": "Only columns that reach the average {term}, {average}, are compared by ratio.",
    "not averaged": "Left out of the average for having so many values: {columns}.",
    "best": "The highest {term} is {score}, for {column}.",
    "tie": "{columns} tie for the highest {term}, {score}. The earliest column wins: {column}.",
    "given": "given",
    "given root": "{column} was given as the root's column: it need not win, and is never pruned.",
    "not replayed": (
        "This tree was edited, refitted or loaded, so its growth is not replayed. Each test is set "
        "beside the best splits of the rows that reach it."
    ),
    "split by hand": "Edited by hand: {branches}",
    "cut by hand": "Edited by hand: cut to a leaf.",
    "grown afresh": "Grown afresh by the recipe: {branches}",
    "split as it stands": "The tree's test: {branches}",
    "split on": "Split on {column} into {n:,} branches",
    "children": "nodes {first}–{last}",
    # Worked steps: a leaf
    "stop: pure": "All its rows are of one class.",
    "stop: constant": "All its rows have the same target.",
    "stop: too deep": "It is at max_depth, {limit}.",
    "stop: too small": "It has too few rows: a split needs {limit}.",
    "stop: scattered": "Its rows are scattered among classes: a split needs {limit} of one.",
    "stop: too little exposure": "It has too little exposure: a split needs {limit}.",
    "stop: no candidate": "No column gives a usable split.",
    "stop: small gain": (
        "Its gain is under the {limit} that min_impurity_decrease asks of a node of this size."
    ),
    "stop: out of patience": (
        "That does not repay its search cost, and nor did the {limit} splits above it."
    ),
    "stop: unclear gain": (
        "In so small a part of the table, a split must beat its search cost by {limit} bits."
    ),
    "stop: little to explain": "Too little is left to gain on the teacher's predictions.",
    "stop: leaf limit": "There is no room for its split within max_leaf_nodes, {limit}.",
    "stop: added by raising": (
        "Subtree raising added it, for a value that the raised split had no branch for."
    ),
    "stop: empty": "No row has this value here, so it takes its parent's answer.",
    "leaf answers": "Leaf: {answer}",
    "classes tie": "The largest classes tie, and the first in sorted order is taken.",
    "classes tie: as met": "The largest classes tie, and the first in the table is taken.",
    "pooled answer": "To keep a column monotone, its prediction is pooled with other leaves'.",
    "by costs": "The costs choose the answer: it is the class of least expected cost.",
    "shrunk to teacher": (
        "The answer weighs the rows' own targets together with the teacher's mean."
    ),
    "shrunk": "The answer is the mean, drawn towards those of the nodes above.",
    # Worked steps: pruning
    "verdict": "Pruning: {figures}, so {outcome}.",
    "pruning: training errors": "training errors are {leaf} as a leaf, {kept} with the split",
    "pruning: estimated errors": "estimated errors are {leaf} as a leaf, {kept} with the split",
    "pruning: held-out errors": "held-out errors are {leaf} as a leaf, {kept} with the split",
    "pruning: held-out squared error": (
        "held-out squared error is {leaf} as a leaf, {kept} with the split"
    ),
    "pruning: held-out deviance": (
        "half the held-out deviance is {leaf} as a leaf, {kept} with the split"
    ),
    "pruning: alpha": "the split is worth keeping while α is under {leaf}, and α is {kept}",
    "pruning: pooled": "to keep a column monotone, all its leaves would predict alike",
    "pruning: gain": "the split and those below it gain next to nothing",
    "pruning: leaf limit": "max_leaf_nodes is better spent on other splits",
    "as raised": ", {n} with its largest branch raised",
    "raised lost": ", more with its largest branch raised",
    "kept": "the split stays",
    "kept so far": "the split stays for now",
    "cut": "it becomes a leaf",
    "raised": "that branch takes its place",
    "on a tie": "the rule for a tie",
    "within slack": "the simpler tree wins within 0.1",
    "by chance": (
        "No size of tree beat one leaf on held-out rows by more than chance might, so α was raised "
        "until the smallest tree was left."
    ),
    "pre-pruning": "Pre-pruning",
    "post-pruning": "Post-pruning",
    "about pre": (
        "From the root down: the whole tree's validation {measure} ({rows}), before and after a "
        "split."
    ),
    "about post": (
        "From the bottom up: the whole tree's validation {measure} ({rows}), before and after a "
        "cut."
    ),
    "tested in part": "A row with a blank counts in each branch, by the branch's share.",
    "pre: whole tree": "The whole tree's {measure} is {before} before the split, {after} after.",
    "post: whole tree": "The whole tree's {measure} is {before} with the split, {after} without.",
    "accuracy": "accuracy",
    "node heading": "node",
    "before": "before",
    "after": "after",
    "decision": "decision",
    "pre: kept": "split",
    "pre: cut": "stop",
    "post: kept": "keep",
    "post: cut": "cut",
    "subtrees": "Cost-complexity pruning",
    "about subtrees": "From its α up, each subtree has the least R(T) + α·leaves. R(T) is {cost}.",
    "cost: impurity": "its leaves' mean {impurity}",
    "cost: estimated": "its estimated error, plus a part of its log loss",
    "cost: taught": "what the teacher expects it to lose",
    "leaves heading": "leaves",
    "in training": "training {measure}",
    "validated": "validated {measure}",
    "kept subtree": "kept",
    "given alpha": "α was given as {alpha}.",
    "best validated": (
        "The one kept loses least on held-out rows, with a small price on each doubling of leaves."
    ),
    "teacher's size": (
        "The one kept has the splits that the teacher expects to save enough, or fewer if fewer "
        "clearly did better on held-out rows."
    ),
    "largest validated": "The one kept is the largest that no smaller one clearly beats.",
    "heir": "Node {n} now stands here.",
    "moved": (
        "Subtree raising moved it here, where it has {now}. It was grown at {path}, as follows."
    ),
}


class Phrases:
    """The phrases of one language: `say = Phrases("zh")`, then `say("rows", n=3)`."""

    def __init__(self, lang: Language = None) -> None:
        self.lang = checked_language(lang)

    def __getitem__(self, key: str) -> str:
        return translate(PHRASES[key], self.lang, key)

    def __call__(self, key: str, /, **fields: object) -> str:
        """A phrase with its fields filled in."""
        return self[key].format_map(fields)
