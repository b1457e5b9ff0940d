"""`gaintree predict`: score a file with a saved tree."""

from typing import Annotated

import typer

from gaintree.cli.console import guard_input, guard_output, notice
from gaintree.cli.options import DataFile, ModelFile, OutputFile, Scheduler
from gaintree.data.reading.options import FileOptions
from gaintree.errors import ParameterError
from gaintree.messages import Message

_NOT_CSV = {".xlsx", ".xls", ".ods", ".parquet", ".arff", ".json", ".gz"}


def predict(
    model: ModelFile,
    data: DataFile,
    *,
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    raw: Annotated[
        bool,
        typer.Option("--raw", help="Put no apostrophe before text that a spreadsheet would run."),
    ] = False,
    output: OutputFile = None,
    scheduler: Scheduler = None,
    file: FileOptions,
) -> None:
    """Score a table: write it as CSV, with a prediction for each row.

    Columns are found by name, and are read as they were in training.
    With --scheduler, -o names a new folder, which gets a Parquet file for each partition.
    """
    import polars as pl

    from gaintree.cli.spreadsheet import plain_wholes, write_csv
    from gaintree.data.reading.tested import answer_names, read_batch
    from gaintree.tree.batch import BatchPredictor
    from gaintree.tree.storage import load

    guard_input(model, data)
    if output is not None and scheduler is None:
        guard_output(output, model, data)
        if output.suffix.lower() in _NOT_CSV:
            raise ParameterError(
                "predict writes CSV. Give -o a name such as {stem}.csv.", stem=output.stem
            )
    tree = load(model)
    schema, predictor = tree.schema, BatchPredictor(tree)
    if proba and schema.is_regression:
        raise ParameterError("--proba needs classes, and this tree predicts numbers.")
    if scheduler is not None:
        from gaintree.workflow.cluster.scoring import predict_on_cluster

        predict_on_cluster(scheduler, tree, data, file, output, proba=proba)
        notice(Message("Wrote the predictions to {path}.", path=output))
        return
    table, batch = read_batch(tree, data, file)
    if schema.is_regression:
        answers = [pl.Series(predictor.values(batch, None)[:, 0])]
    else:
        labels = predictor.labels(batch, None).tolist()
        answers = [pl.Series(list(map(str, labels)), dtype=pl.String)]
    if proba:
        answers += map(pl.Series, predictor.values(batch, None).T)

    given = table.as_typed.columns
    added = answer_names(given, schema.classes if proba else ())
    header = ["" if name in table.unnamed else name for name in given] + added
    write_csv(header, [*map(plain_wholes, table.as_typed), *answers], output, raw=raw)
