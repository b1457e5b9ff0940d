"""`gaintree predict`: score a file with a saved tree."""

from typing import TYPE_CHECKING, Annotated

import typer

from gaintree.cli.console import guard_input, notice
from gaintree.cli.options import DataFile, ModelFile, Raw, Scheduler, TableFile
from gaintree.data.reading.options import FileOptions
from gaintree.errors import ParameterError
from gaintree.messages import Message

if TYPE_CHECKING:
    from gaintree.arrays import Floats
    from gaintree.tree.nodes import Nodes


def predict(
    model: ModelFile,
    data: DataFile,
    *,
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    leaf: Annotated[
        bool, typer.Option("--leaf", help="Add the node where each row ends, and its rule.")
    ] = False,
    raw: Raw = False,
    output: TableFile = None,
    scheduler: Scheduler = None,
    file: FileOptions,
) -> None:
    """Score a table: write it with a prediction for each row.

    Columns are found by name, and are read as they were in training.
    With --scheduler, -o names a new folder, which gets a Parquet file for each partition.
    """
    import polars as pl

    from gaintree.cli.outputs import PARQUET, WORKBOOK, guard_table_output, suffix_of, write_table
    from gaintree.cli.spreadsheet import PERCENT, OutputColumn, plain_wholes
    from gaintree.data.reading.tested import answer_names, read_batch
    from gaintree.show.node_rules import RowRules
    from gaintree.tree.batch import BatchPredictor
    from gaintree.tree.storage import load

    guard_input(model, data)
    if scheduler is None:
        guard_table_output(output, model, data)
    tree = load(model)
    schema = tree.schema
    if proba and schema.is_regression:
        raise ParameterError("--proba needs classes, and this tree predicts numbers.")
    rules = RowRules(tree) if leaf else None
    if scheduler is not None:
        from gaintree.workflow.cluster.scoring import predict_on_cluster

        predict_on_cluster(scheduler, tree, data, file, output, proba=proba, rules=rules)
        notice(Message("Wrote the predictions to {path}.", path=output))
        return
    table, batch = read_batch(tree, data, file)
    is_typed = suffix_of(output) in {WORKBOOK, PARQUET}
    names = answer_names(table.as_typed.columns, schema.classes if proba else (), leaf=leaf)
    if suffix_of(output) == WORKBOOK:
        from gaintree.cli.workbook import refuse_oversize

        refuse_oversize(batch.n_rows, table.as_typed.width + len(names))
    if is_typed:
        from gaintree.cli.passthrough import typed_columns

        columns = typed_columns(table, schema, file)
    else:
        columns = [
            OutputColumn(plain_wholes(cells), is_named=cells.name not in table.unnamed)
            for cells in table.as_typed
        ]

    predictor = BatchPredictor(tree)
    if schema.is_regression:
        answers = [OutputColumn(pl.Series(_tidy(predictor.values(batch, None), tree.nodes)[:, 0]))]
    else:
        labels = predictor.labels(batch, None).tolist()
        dtype = pl.Series(schema.classes, strict=False).dtype if is_typed else pl.String
        answers = [
            OutputColumn(pl.Series(labels if is_typed else [*map(str, labels)], dtype=dtype))
        ]
    if proba:
        shares = _tidy(predictor.values(batch, None), tree.nodes).T
        answers += [OutputColumn(pl.Series(each), number_format=PERCENT) for each in shares]
    if rules:
        nodes = predictor.ends(batch, None)
        texts = pl.Series(rules.of(batch, nodes).tolist(), dtype=pl.String)
        answers += map(OutputColumn, [pl.Series(nodes), texts])
    columns += [
        each._replace(cells=each.cells.alias(name))
        for name, each in zip(names, answers, strict=True)
    ]
    write_table(columns, output, sheet="predictions", raw=raw)


def _tidy(values: "Floats", nodes: "Nodes") -> "Floats":
    """Without the rounding errors of blending. A node's own value keeps every digit."""
    import numpy as np

    from gaintree.arrays import without_noise

    if not nodes.blends:
        return values
    moved = (tidy := without_noise(values)) != values
    tidy[moved] = np.where(np.isin(values[moved], nodes.value), values[moved], tidy[moved])
    return tidy
