"""`gaintree predict`: score a file with a saved tree."""

from dataclasses import replace
from typing import Annotated

import typer

from gaintree.cli.console import guard_output, notice
from gaintree.cli.options import DataFile, ModelFile, OutputFile
from gaintree.cli.reading_options import FileOptions
from gaintree.errors import ParameterError

_NOT_CSV = {".xlsx", ".xls", ".ods", ".parquet", ".arff", ".json", ".gz"}


def predict(
    model: ModelFile,
    data: DataFile,
    *,
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    output: OutputFile = None,
    file: FileOptions,
) -> None:
    """Score a table: write it as CSV, with a prediction for each row.

    Columns are found by name, and are read as they were in training.
    """
    import polars as pl

    from gaintree.cli.spreadsheet import write_csv
    from gaintree.data.matching import match_table
    from gaintree.data.reading import read_for
    from gaintree.data.reading.layout import column_names
    from gaintree.tree.batch import BatchPredictor
    from gaintree.tree.storage import load

    if output is not None:
        guard_output(output, model, data)
        if output.suffix.lower() in _NOT_CSV:
            raise ParameterError(f"predict writes CSV. Give -o a name such as {output.stem}.csv.")
    tree = load(model)
    schema, predictor = tree.schema, BatchPredictor(tree)
    if proba and schema.is_regression:
        raise ParameterError("--proba needs classes, and this tree predicts numbers.")
    table = read_for(
        schema, data, file.for_reader(), [schema.columns[at] for at in predictor.tested]
    )
    notice(*table.notices)
    # The reader has named the columns, and knows the rows even if the tree tests nothing.
    batch = match_table(replace(schema, named=True), table.frame, predictor.tested)
    batch = batch._replace(n_rows=table.as_typed.height)
    if schema.is_regression:
        answers = {"prediction": pl.Series(predictor.values(batch, None)[:, 0])}
    else:
        labels = predictor.labels(batch, None).tolist()
        answers = {"prediction": pl.Series(list(map(str, labels)), dtype=pl.String)}
    if proba:
        shares = predictor.values(batch, None).T
        answers |= {
            f"probability_{label}": pl.Series(each)
            for label, each in zip(schema.classes, shares, strict=True)
        }

    given = table.as_typed.columns
    added = column_names([*given, *answers])[len(given) :]
    if added[0] != "prediction":
        notice(f"The file has a column 'prediction' already, so the new one is {added[0]!r}.")
    header = ["" if name in table.unnamed else name for name in given] + added
    write_csv(header, [*table.as_typed, *answers.values()], output)
