"""`gaintree gains`: how much each column tells about the target."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gaintree.catalogues import english, translate
from gaintree.cli.console import emit, emit_json, guard_input
from gaintree.cli.options import DataFile
from gaintree.errors import ParameterError
from gaintree.messages import Message
from gaintree.options import values_of
from gaintree.tree.conditions import label_text
from gaintree.workflow.options import DataOptions

_HEADINGS = {
    "column": english("column"),
    "gain": english("gain"),
    "gain_ratio": english("gain ratio"),
    "gini_index": english("gini index"),
    "conditional_entropy": english("conditional entropy"),
    "split_information": english("split information"),
    "variance_reduction": english("variance reduction"),
    "poisson_gain": english("poisson gain"),
}


def gains(
    data: DataFile,
    *,
    form: Annotated[
        Literal["text", "json"],
        typer.Option("--format", help="A table to read, or a list with an object per column."),
    ] = "text",
    model: Annotated[
        Path | None,
        typer.Option("--model", "-m", metavar="MODEL", help="Score a node of this saved tree."),
    ] = None,
    node: Annotated[
        int | None, typer.Option(metavar="N", help="That node; the root, 0, unless given.")
    ] = None,
    options: DataOptions,
) -> None:
    """Print each column's information gain, gain ratio and Gini index.

    A column of numbers is scored at its best threshold. For regression, the score is the fall in
    variance. With --model: each column's best split at a node, by the tree's own criterion.
    """
    from gaintree import measures
    from gaintree.workflow.gains import dataset_gains

    if model is not None:
        guard_input(model, data)
        _print_candidates(model, data, node or 0, form, options)
        return
    if node is not None:
        raise ParameterError("--node is a node of a saved tree. Name that with --model.")
    dataset, scores = dataset_gains(data, options)
    if form == "json":
        emit_json(scores)
        return
    heading = Message("{target}: {n:,} rows", target=label_text(dataset.y.name), n=len(dataset.y))
    if not dataset.regression:
        entropy = measures.entropy(dataset.y, sample_weight=dataset.weights)
        gini = measures.gini(dataset.y, sample_weight=dataset.weights)
        template = "{start}, entropy {entropy:.4f}, Gini {gini:.4f}"
        heading = Message(template, start=heading, entropy=entropy, gini=gini)
    emit(f"{heading}\n\n{_table(scores, regression=dataset.regression)}")


def _print_candidates(model: Path, data: Path, node: int, form: str, options: DataOptions) -> None:
    from gaintree.tree.views import node_number
    from gaintree.workflow.candidates import candidate_frame, candidates_text
    from gaintree.workflow.reopening import open_editor

    editor, _ = open_editor(model, data, values_of(options, DataOptions))
    frame = candidate_frame(editor, node_number(editor.model, node), None)
    if form == "json":
        emit_json(frame.to_dicts())
    else:
        emit(candidates_text(editor, node, frame))


def _table(scores: Sequence[Mapping[str, Any]], *, regression: bool) -> str:
    from gaintree.show.columns import aligned
    from gaintree.show.wording import measure_text

    keys = [key for key in scores[0] if key not in {"column", "threshold"}]
    figure = measure_text if regression else "{:.4f}".format
    has_cuts = any(each["threshold"] is not None for each in scores)
    rows = [[translate(_HEADINGS[key]) for key in ("column", *keys)]]
    rows[0].append(translate("threshold") * has_cuts)
    rows += [
        [label_text(each["column"]), *(figure(each[key]) for key in keys), _cut(each["threshold"])]
        for each in scores
    ]
    return "\n".join(aligned(rows, right=range(1, len(keys) + 1)))


def _cut(threshold: object) -> str:
    if isinstance(threshold, float):
        return f"<= {threshold:.15g}"
    return "" if threshold is None else f"<= {threshold}"
