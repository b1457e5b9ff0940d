"""What each term of art on the page means, for a reader who has never seen a tree."""

TERMS = {
    "tree": (
        "A **decision tree** asks a few questions about a row, such as one customer or one loan. "
        "Each answer leads to the next question, and the last to a prediction."
    ),
    "segment": (
        "A **segment**, or leaf, is a group of rows that give the same answers to the tree's "
        "questions. They all get one prediction."
    ),
    "rule": (
        "A **rule** lists a segment's conditions, and a row must meet them all. A list in braces "
        "means any one of its values."
    ),
    "node": (
        "A **node** is a box in the tree: a question, or a segment. It has the same number "
        "everywhere on this page."
    ),
    "prediction": (
        "The **prediction** is the figure that the tree gives a new row in this segment. It may "
        "be smoothed, which keeps a small group from being taken at face value, so it can differ "
        "from the counts beside it."
    ),
    "case": "A **case** is one occurrence of the outcome that is being predicted.",
    "right": "**Right** counts the segment's training rows whose class is its answer.",
    "lift": (
        "**Lift** is a group's rate over that of all rows. At 2.00 the outcome is twice as "
        "common as usual, and at 0.50 half as common."
    ),
    "share": "The **share** is the segment's size, as a part of the whole table.",
    "exposure": (
        "**Exposure** is the time or amount over which cases were counted, such as years insured."
    ),
    "sd": (
        "The **spread**, or standard deviation, is how far the rows' own values typically lie "
        "from their mean."
    ),
    "actual": "The **actual** figure is what really came about in these rows, as counted.",
    "interval": (
        "The **likely range** is a 95% confidence interval: the true figure is very likely "
        "within it. Few rows give a wide range."
    ),
    "moved": (
        "A segment has **moved** if its figure in the later table differs from training's by "
        "more than chance explains."
    ),
    "stability": (
        "The **stability index** (PSI) measures how far the segments' sizes have changed since "
        "training. Under 0.1 is stable, and over 0.25 is a large shift."
    ),
    "validation": (
        "In **cross-validation** the table is cut into parts, called folds. Each is predicted by "
        "a tree that was learned in the same way from the others."
    ),
    "baseline": (
        "The **baseline** gives every row the same prediction. A useful tree must do better."
    ),
    "leak": (
        "A **leak** is a column that gives the outcome away, often because it is filled in "
        "afterwards. The tree then looks excellent here and fails in use."
    ),
    "weights": (
        "**Class weights** make the rows of some classes count several times. The tree's "
        "percentages then rank the segments, but are not how often the outcome really comes about."
    ),
    "gains": (
        "**Gains** show how much of the outcome is reached by taking rows in the tree's order, "
        "highest prediction first."
    ),
    "calibration": (
        "**Calibration** is whether predictions can be taken at face value: of rows given 30%, "
        "about 30% should have the outcome."
    ),
    "confusion": (
        "A **confusion matrix** counts rows by their actual class and the class predicted. Those "
        "on the diagonal were right."
    ),
    "precision": "**Precision**: of the rows predicted to be of a class, the share that were.",
    "recall": "**Recall**: of the rows of a class, the share that the tree found.",
    "captured": "**Captured** is the share of all cases that lie in this band or above it.",
    "pruning": (
        "**Pruning** removes the questions that fit the training rows but do not help on others."
    ),
    "impurity": (
        "**Impurity** is how mixed the outcomes in a group are, measured by entropy, the Gini "
        "index or variance. A question's gain is how far it lowers the impurity."
    ),
    # Scores, by their headings
    "accuracy": "**Accuracy** is the share of rows that got the right answer.",
    "balanced accuracy": (
        "**Balanced accuracy** is the average of each class's own accuracy, so that a rare class "
        "counts as much as a common one."
    ),
    "AUC": (
        "**AUC** is the chance that a case is ranked above a row that is not one. Guessing gives "
        "0.5, and a perfect ranking 1."
    ),
    "KS": (
        "**KS** is the widest gap, at any cut-off, between the share of cases and the share of "
        "other rows above it. Guessing gives 0, and a perfect ranking 1."
    ),
    "avg precision": (
        "**Average precision** is how rich in cases the top of the ranking is. Guessing gives "
        "the overall rate, and a perfect ranking 1."
    ),
    "log loss": (
        "**Log loss** is the error of the probabilities, with a heavy penalty for being sure and "
        "wrong. Lower is better."
    ),
    "Brier": "The **Brier score** is the mean squared error of the probabilities. Lower is better.",
    "cost": "**Cost** is what the wrong answers cost per row, at the costs given. Lower is better.",
    "deviance": "**Deviance** is the error of predicted rates. Lower is better.",
    "explained": (
        "**Explained** is the part of the baseline's deviance that the tree removes. For rare "
        "events, a few percent can be useful."
    ),
    "RMSE": (
        "**RMSE** is the typical error, in the outcome's own unit, with large misses counting "
        "extra. Lower is better."
    ),
    "MAE": "**MAE** is the average error, in the outcome's own unit. Lower is better.",
    "R²": (
        "**R²** is the part of the variation that the tree accounts for. The baseline gives 0, "
        "and perfect predictions 1."
    ),
}
