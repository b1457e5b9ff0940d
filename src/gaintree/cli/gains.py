"""`gaintree gains`: how much each column tells about the target."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import typer

from gaintree.cli.console import emit
from gaintree.cli.options import DataFile
from gaintree.tree.conditions import label_text
from gaintree.workflow.options import DataOptions


def gains(
    data: DataFile,
    *,
    form: Annotated[
        Literal["text", "json"],
        typer.Option("--format", help="A table to read, or a list with an object per column."),
    ] = "text",
    options: DataOptions,
) -> None:
    """Print each column's information gain, gain ratio and Gini index.

    A column of numbers is scored at its best threshold. For regression, the score is the fall in
    variance.
    """
    from gaintree import measures
    from gaintree.workflow.gains import dataset_gains

    dataset, scores = dataset_gains(data, options)
    if form == "json":
        emit(json.dumps(scores, ensure_ascii=False, indent=2, default=str))
        return
    heading = f"{label_text(dataset.y.name)}: {len(dataset.y):,} rows"
    if not dataset.regression:
        entropy = measures.entropy(dataset.y, sample_weight=dataset.weights)
        gini = measures.gini(dataset.y, sample_weight=dataset.weights)
        heading += f", entropy {entropy:.4f}, Gini {gini:.4f}"
    emit(f"{heading}\n\n{_table(scores, regression=dataset.regression)}")


def _table(scores: Sequence[Mapping[str, Any]], *, regression: bool) -> str:
    from gaintree.show.columns import aligned
    from gaintree.show.wording import measure_text

    keys = [key for key in scores[0] if key not in {"column", "threshold"}]
    figure = measure_text if regression else "{:.4f}".format
    has_cuts = any(each["threshold"] is not None for each in scores)
    rows = [["column", *(key.replace("_", " ") for key in keys), "threshold" * has_cuts]]
    rows += [
        [label_text(each["column"]), *(figure(each[key]) for key in keys), _cut(each["threshold"])]
        for each in scores
    ]
    return "\n".join(aligned(rows, right=range(1, len(keys) + 1)))


def _cut(threshold: object) -> str:
    if isinstance(threshold, float):
        return f"<= {threshold:.15g}"
    return "" if threshold is None else f"<= {threshold}"
